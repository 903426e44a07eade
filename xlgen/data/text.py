"""How cells' texts are tidied and compared."""

import re
import unicodedata

from xlgen.dataset import MISSING_AMONG_NUMBERS, MISSING_TEXTS

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_INVISIBLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff\ufffe\uffff]"
)
_OTHER_WIDTH = re.compile("[\uff00-\uffef]+")
LONGEST_NAME = 200
LONGEST_CELL = 32_767
_NO_NUMBER = frozenset(MISSING_TEXTS + MISSING_AMONG_NUMBERS)
ERROR_CELL = re.compile(r"#(n/a|nv|[\w/]+[!?])|err:\d+", re.IGNORECASE)


def tidy(value: object, longest: int = LONGEST_NAME) -> str:
    """A cell as one short line that is safe in a workbook and on a terminal."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    text = "" if value is None else str(value)
    if not text.isprintable():
        text = _INVISIBLE.sub(" ", _TERMINAL_CODES.sub("", text))
    return unicodedata.normalize("NFC", " ".join(text.split()))[:longest]


def narrow(text: str) -> str:
    """Full- and half-width characters in their usual width. Whole NFKC would make 102 of 10²."""
    if text.isascii():
        return text
    return _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def fold(value: object) -> str:
    """A form in which differences of case, width and spacing vanish."""
    return narrow(tidy(value)).casefold()


def is_filled(cell: object) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def could_be_missing(cell: object) -> bool:
    """Whether a cell would be missing among numbers, by default."""
    text = narrow(tidy(cell))
    return not text or text in _NO_NUMBER or bool(ERROR_CELL.fullmatch(text))
