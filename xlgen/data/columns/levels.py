"""Reads a column as categories: which spellings are one level, and the order of the levels."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen.data import numerals
from xlgen.data.columns.column import SourceColumn
from xlgen.data.text import LONGEST_CELL, LONGEST_NAME, fold, narrow, tidy
from xlgen.dataset import KNOWN_PAIRS, Level, Note
from xlgen.errors import listing

_SHORT_ANSWERS = [*KNOWN_PAIRS, ("f", "m"), ("m", "w"), ("ng", "ok")]
_UNADORNED = re.compile(r"[-+]?(0|[1-9]\d{0,14})(\.\d+(?P<exponent>e[-+]\d+)?)?")
_GENOTYPE = re.compile(r"(([a-z])/?\2)+")
_BELOW = r"<=?|≤|≦|under|below|less than|up to|unter|bis|~|〜"
_ABOVE = r">=?|≥|≧|over|above|more than|über|ab"
_BAND = re.compile(
    rf"((?P<below>{_BELOW})|(?P<above>{_ABOVE}))? ?[\[(]?[$€£¥]?(?P<number>-inf|[-−]?\d+"
    r"(?P<groups>(,\d{3})+(?!\d))?([.,]\d+)?) ?(?P<times>k\b|千|万)?(?P<rest>.*)"
)
_AND_BELOW = re.compile(r"\D*(未満|以下|まで|(or|and) (less|under|below|younger|fewer))")
_TIMES = {None: 1, "k": 1e3, "千": 1e3, "万": 1e4}


class Categories(NamedTuple):
    # Each row's level, or None.
    cells: NDArray[Any]
    levels: tuple[Level, ...]
    # The other spellings that were read as a level.
    merged: dict[str, Level]


def shown(level: Level) -> str:
    return tidy(level)


def loose(text: str) -> str:
    """What is left of a label whatever its case, its width and a closing full stop."""
    folded = fold(text)
    return folded.rstrip(".。") or folded


def plain_number(text: str, mark: str | None) -> float | None:
    """The number that a label is, unless it says more than the number does, as 007 or 3.10."""
    text = narrow(text).lower().replace("−", "-")
    if mark != "." and numerals.is_ambiguous(text):
        return None
    found = _UNADORNED.fullmatch(text.replace(",", ".") if mark == "," else text)
    if not found:
        return None
    value = float(found[0]) + 0
    is_whole_story = value.is_integer() or found["exponent"] or found[0] == tidy(value)
    return value if is_whole_story and abs(value) < 1e15 else None


def read_categories(
    column: SourceColumn, same: Collection[str], blank: Collection[str] = ()
) -> Categories:
    """Spellings whose loose form is in `same` are one level, and texts in `blank` are missing."""
    _refuse_cut_texts(column)
    written = ["" if narrow(text) in blank else text for text in column.written]
    counts: Counter[str] = Counter()
    for text, count in zip(written, np.bincount(column.codes).tolist(), strict=True):
        counts[text] += count
    del counts[""]
    values = _plain_numbers(column, counts)
    keys = {
        text: values.get(text, loose(text) if loose(text) in same else narrow(text))
        for text in counts
    }
    spelt: dict[Level, Level] = {}
    for text, _ in counts.most_common():
        spelt.setdefault(keys[text], values.get(text, text))
    level_of = {text: spelt[key] for text, key in keys.items()}
    cells = np.array([level_of.get(text) for text in written], dtype=object)[column.codes]
    order = [level_of.get(tidy(each)) for each in column.table.declared.get(column.name, ())]
    levels = [*(each for each in order if each is not None), *in_order(spelt.values())]
    merged = {t: level for t, level in level_of.items() if t != level and t not in values}
    return Categories(cells, tuple(dict.fromkeys(levels)), merged)


def merging_notes(name: str, merged: dict[str, Level]) -> list[Note]:
    changes = listing(f"{text} → {shown(level)}" for text, level in merged.items())
    return [Note("spellings", {"column": name, "changes": changes})] if merged else []


def _plain_numbers(column: SourceColumn, texts: Iterable[str]) -> dict[str, float]:
    """The labels that are numbers: none, if one of them would lose how it was written."""
    stored = {tidy(cell) for cell in column.distinct if isinstance(cell, float)}
    values = {
        text: plain_number(text, "." if text in stored else column.mark)
        for text in texts
        if numerals.looks_numeric(fold(text)) and not numerals.unit(fold(text))
    }
    plain = {text: value for text, value in values.items() if value is not None}
    return plain if len(plain) == len(values) else {}


def _refuse_cut_texts(column: SourceColumn) -> None:
    whole: dict[str, str] = {}
    for code, (cell, text) in enumerate(zip(column.distinct, column.written, strict=True)):
        full = tidy(cell, LONGEST_CELL) if len(text) == LONGEST_NAME else text
        if whole.setdefault(text, full) != full:
            complaint = f"differs from another level only after {LONGEST_NAME} characters."
            raise column.fault(column.first_row(code), f"{complaint} Shorten them.")


def spellings(column: SourceColumn) -> dict[str, list[str]]:
    """The texts in a column that share each loose form."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for text in filter(None, column.written):
        groups[loose(text)].setdefault(narrow(text), text)
    return {key: list(texts.values()) for key, texts in groups.items()}


def is_genotype(key: str) -> bool:
    """In AA, Aa and aa, the case is the meaning."""
    return bool(_GENOTYPE.fullmatch(key))


def is_word(key: str, keys: Collection[str]) -> bool:
    """Whether a loose form means the same in any case. A code, such as mW or Co, may not."""
    if any(set(keys) == set(pair) for pair in _SHORT_ANSWERS) or (key == "no" and "yes" in keys):
        return True
    return sum(map(str.isalpha, key)) > 2 and not is_genotype(key)


def in_order(levels: Iterable[Level]) -> list[Level]:
    """Numbers and bands such as <20, 40-79 and 120+ by their numbers, and then words."""
    ordered = sorted(levels, key=_rank)
    # The absence comes first, and so is the reference. A third level may be "unknown".
    words = [level for level in ordered if isinstance(level, str)] if len(ordered) <= 3 else []
    keys = {loose(word): word for word in words}
    absent = [keys[no] for no, yes in KNOWN_PAIRS if {no, yes} <= keys.keys()]
    return list(dict.fromkeys([*absent, *ordered]))


def _rank(level: Level) -> tuple[bool, float, int, Sequence[object], str]:
    if not isinstance(level, str):
        return False, level, 0, [], ""
    text = fold(level)
    # Puts grade 2 before grade 10.
    parts = [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", text))]
    if not (band := _BAND.fullmatch(text)):
        return True, 0, 0, parts, level
    digits = band["number"].replace("−", "-")
    digits = digits.replace(",", "", (band["groups"] or "").count(",")).replace(",", ".")
    side = -1 if band["below"] or _AND_BELOW.match(band["rest"]) else int(bool(band["above"]))
    # In 10-20k, the k counts for both.
    times = band["times"] or next(iter(re.findall(r"\d ?(k\b|千|万)", band["rest"])), None)
    return False, float(digits) * _TIMES[times], side, parts, level


def matching(value: object, levels: Sequence[Level], mark: str | None = None) -> Level | None:
    """The level that a user means by a value, if just one fits."""
    text = tidy(value)
    if exact := [level for level in levels if narrow(shown(level)) == narrow(text)]:
        return exact[0]
    for each in (mark,) if mark and isinstance(value, str) else ".,":
        if (number := numerals.parse(fold(text), each)) is not None and number in levels:
            return number
    alike = [level for level in levels if loose(shown(level)) == loose(text)]
    return alike[0] if len(alike) == 1 else None
