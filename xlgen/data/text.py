"""How cells' texts are tidied and compared."""

import re
import unicodedata

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_LONGEST = 200
_MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "?", ".", "欠損", "k.a."}
# These mean "no value" among numbers, but could name a category.
DASHES = frozenset(("-", "--", "–", "—", "ー"))
_ERROR_CELL = re.compile(r"#(n/a|nv|[\w/]+[!?])|err:\d+")


def tidy(value: object) -> str:
    """A cell as one short line that is safe in a workbook and on a terminal."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    text = _INVISIBLE.sub(" ", _TERMINAL_CODES.sub("", "" if value is None else str(value)))
    return unicodedata.normalize("NFC", " ".join(text.split()))[:_LONGEST]


def fold(value: object) -> str:
    """A form in which differences of case, width and spacing vanish."""
    return unicodedata.normalize("NFKC", tidy(value)).casefold()


def is_missing(folded: str) -> bool:
    return folded in _MISSING or bool(_ERROR_CELL.fullmatch(folded))
