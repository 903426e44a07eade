"""Reads numbers as people write them: either decimal mark, separators, units, dates."""

import datetime
import re
from collections.abc import Iterable

_MARKS = (".", ",")
_UNIT = re.compile(r"[%$€£¥\\円]|eur")
# Shift JIS has the yen sign where ASCII has the backslash.
_SAME_UNIT = {"円": "¥", "\\": "¥", "eur": "€"}
# A power, a footnote mark or a fraction: meant as a number, but not readable as one.
_RAISED = re.compile(r"[⁰¹²³⁴-⁹⁺⁻*†‡¼-¾⅐-⅞]+")
_TIME = r"(?:[ t](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年](\d\d?)[-/.月](\d\d?)日?{_TIME}")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"{_YEAR_FIRST.pattern}|\d\d?(?P<mark>[-/.])\d\d?(?P=mark)\d\d(\d\d)?{_TIME}"
    rf"|\d\d?:\d\d(:\d\d)?( ?[ap]m)?|\d\d?[- ]{_MONTH}([- ]\d+)?|{_MONTH} \d\d?, \d{{4}}"
    rf"|\d\d?月\d\d?日|(19|20)\d\d[-/年](0?[1-9]|1[0-2])月?"
)
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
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


def is_meant_as_number(folded: str) -> bool:
    return looks_numeric(_RAISED.sub("", folded))


def unit(folded: str) -> str:
    """The percent or currency sign of a number, if it has one."""
    found = _UNIT.search(folded)
    return _SAME_UNIT.get(found[0], found[0]) if found else ""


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


def looks_like_date(folded: str) -> bool:
    return bool(_DATE.fullmatch(folded))


def day_number(folded: str) -> float | None:
    """A date written year first, as Excel counts it."""
    if not (found := _YEAR_FIRST.fullmatch(folded)):
        return None
    year, month, day, hour, minute, second = (float(part or 0) for part in found.groups()[:6])
    if found[7]:
        hour = hour % 12 + 12 * (found[7] == "pm")
    try:
        days = (datetime.date(int(year), int(month), int(day)) - _EXCEL_EPOCH).days
    except ValueError:
        return None
    return days + (hour * 3600 + minute * 60 + second) / 86_400
