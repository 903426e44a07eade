"""A pasted cell in the form in which it is compared with others, and lists of such keys.

A key is a number, a trimmed text, or "" for a gap. A list of keys is one text, so that a single
FIND looks up a whole column, and no text is taken for a wildcard.
"""

from collections.abc import Iterable

from xlgen.dataset import MISSING_AMONG_NUMBERS, MISSING_TEXTS, Level
from xlgen.rules import as_text
from xlgen.workings import encoding
from xlgen.workings.workarounds import are_numbers
from xlgen.xlsx.resolve import quote

# The key of a cell such as #DIV/0!.
ERROR = "#error"
_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
# LibreOffice holds these as numbers, and Excel does not.
_LOGICAL = {"false": 0.0, "true": 1.0}
# Case counts in a code this short, such as the genotypes AA and Aa.
_CODE_LENGTH = 2
# A list of keys must fit in a cell.
_LONGEST = 255
# In a list, a key stands between these, after its number plus 10, which always has two digits.
_OPEN, _CLOSE, _TWO_DIGITS = "⟦", "⟧", 10


def key_of(cell: object) -> Level:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell) if cell == cell else ""
    text = encoding.trimmed(cell)
    if text in _ERRORS:
        return ERROR
    if text in MISSING_TEXTS:
        return ""
    is_word = len(text) > _CODE_LENGTH or text.lower() == "no"
    return _LOGICAL.get(text.lower(), text[:_LONGEST].lower() if is_word else text)


def key_formula(cells: object) -> str:
    text = encoding.trimmed_formula(str(cells))
    key = f'IF((LEN({text})>{_CODE_LENGTH})+({text}="no"),LOWER(MID({text},1,{_LONGEST})),{text})'
    for word, number in _LOGICAL.items():
        key = f'IF({text}="{word}",{number:g},{key})'
    key = f'IF({place_formula(text, listed(MISSING_TEXTS))},"",{key})'
    return f'IFERROR(IF({are_numbers(cells)},{cells},{key}),"{ERROR}")'


GAPS_AMONG_NUMBERS = tuple(dict.fromkeys(map(key_of, ("", *MISSING_AMONG_NUMBERS))))


def as_list(keys: Iterable[Level]) -> str:
    """A list of keys that have no numbers."""
    return "".join(f"{_OPEN}{as_text(key)}{_CLOSE}" for key in keys)


def listed(keys: Iterable[Level]) -> str:
    return quote(as_list(keys))


def item(number: int, key: Level) -> str:
    return f"{number + _TWO_DIGITS}{as_list([key])}"


def item_formula(number: str, key: str) -> str:
    return f'({number}+{_TWO_DIGITS})&"{_OPEN}"&{key}&"{_CLOSE}"'


def _found(keys: object, in_list: str) -> str:
    return f'FIND("{_OPEN}"&{keys}&"{_CLOSE}",{in_list})'


def place_formula(keys: object, in_list: str) -> str:
    """0 for a key that is not in the list."""
    return f"IFERROR({_found(keys, in_list)},0)"


def number_formula(keys: object, in_list: str, otherwise: object) -> str:
    return f"IFERROR(MID({in_list},{_found(keys, in_list)}-2,2)-{_TWO_DIGITS},{otherwise})"


def both_formula(first: str, second: str) -> str:
    """Two keys, to be looked for side by side."""
    return f'{first}&"{_CLOSE}{_OPEN}"&{second}'
