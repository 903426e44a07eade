"""Reads numbers as people write them: either decimal mark, separators, percentages, currency."""

import re
from collections.abc import Iterable

_MARKS = (".", ",")
_ADORNED = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−▲△]?) ?[$€£¥\\]? ?(?P<late_sign>-?)(?P<digits>[\d.,'’ ]*\d[.,]?)"
    r"(?P<exponent>e[-+]?\d+)? ?(?:(?P<percent>%)|[€円]|eur)?(?(open)\))"
)
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}'’ ])\d{{3}}(\2\d{{3}})*)(\{mark}\d*)?")
    for mark, other in (_MARKS, _MARKS[::-1])
}


def parse(folded: str, decimal: str) -> float | None:
    """The number that a folded text stands for with the given decimal mark, if any."""
    found = _ADORNED.fullmatch(folded.removeprefix("'"))
    if not found or not _DIGITS[decimal].fullmatch(found["digits"]):
        return None
    digits = re.sub(rf"[^\d{decimal}]", "", found["digits"]).replace(",", ".")
    # Shifting the exponent, unlike dividing by 100, gives the same double as typing 0.123.
    exponent = int((found["exponent"] or "e0")[1:8]) - 2 * bool(found["percent"])
    negative = found["open"] or found["late_sign"] or found["sign"] not in ("", "+")
    return float(f"{'-' if negative else ''}{digits}e{exponent}")


def looks_numeric(folded: str) -> bool:
    return any(parse(folded, mark) is not None for mark in _MARKS)


def marks_shown(texts: Iterable[str]) -> list[str]:
    """For each text that is a number with one decimal mark only, that mark."""
    shown = []
    for text in texts:
        readable = [mark for mark in _MARKS if parse(text, mark) is not None]
        if len(readable) == 1:
            shown += readable
    return shown


def is_ambiguous(folded: str) -> bool:
    """Whether a text, such as 1,250, is a different number with each decimal mark."""
    with_point, with_comma = (parse(folded, mark) for mark in _MARKS)
    return None not in (with_point, with_comma) and with_point != with_comma
