"""Decides which columns are no use as inputs, unless the user asks for them."""

import re

import numpy as np

from xlgen.arrays import Floats
from xlgen.data import numerals
from xlgen.data.columns.column import SourceColumn
from xlgen.data.text import fold

# These names mark an identifier, unless the column holds measurements or a yes and a no.
_IDENTIFIER = re.compile(
    r"(.*[\W_])?(id|uuid)|id[\W_].*|row[\W_]?names?|unnamed: \d+|\.\.\.1|.*(番号|[^\x00-\x7f]id)"
)
_CAMEL_CASE_IDENTIFIER = re.compile(r".*[a-z](Id|ID)")
# These do so only if hardly any value repeats.
_LIKELY_IDENTIFIER = re.compile(
    r"(.*[\W_])?(no|nr|number|nummer|name|code|key)\.?|.*[a-z](number|nummer)|#|index|idx|row|obs"
    r"|case|subject|participant|patient|student|person|respondent|customer|sample|record|serial"
    r"|line|.*(氏名|名前|コード)|連番"
)
_DATE_NAME = re.compile(r"(?<![a-z])date|(?<!candi)date$|datum|timestamp|日付|日時|日$")
_DAY_NUMBER = re.compile(r"[2-5]\d{4}([.,]\d+)?|(19|20)\d\d[01]\d[0-3]\d")
_CODE = re.compile(r"(?!ca\b|approx|about|usd|eur|gbp|chf|jpy)[a-z].*\d{3}.*")
_LONG_RUN = 10
# Fewer numbers than this, all different, could well be doses or days.
_SURE_COUNT = 20
_YEARS = range(1800, 2100)


def reason_to_skip(column: SourceColumn) -> str | None:
    """Why a column is left out, as a key under [note], judging by the column alone."""
    name = fold(column.name)
    if column.name in column.table.hidden:
        return "hidden"
    if column.name in column.table.copies:
        return "copy"
    if not name:
        return "unnamed"
    if column.is_empty:
        return "empty"
    if _IDENTIFIER.fullmatch(name) or _CAMEL_CASE_IDENTIFIER.fullmatch(column.name):
        is_flag = (
            len(column.distinct) < _LONG_RUN and len(column.counts) == 2 < column.counts.total()
        )
        if not is_flag and not _has_fractions(column):
            return "identifier"
    if column.is_date or (_DATE_NAME.search(name) and _holds_day_numbers(column)):
        return "date"
    if column.is_numeric:
        is_likely = _LIKELY_IDENTIFIER.fullmatch(name) and _holds_serial_numbers(column)
        return "identifier" if is_likely or _holds_codes(column) else None
    distinct, filled = len(column.counts), column.counts.total()
    is_names = distinct == filled > 2 or distinct > max(filled / 2, _LONG_RUN)
    return "identifier" if is_names and not _has_gaps_for_levels(column) else None


def _has_fractions(column: SourceColumn) -> bool:
    if column.plain is not None:
        return bool((np.modf(column.plain)[0] > 0).any())
    return column.is_numeric and any(re.search(r"\d[.,]\d*[1-9]\d*$", t) for t in column.counts)


def _holds_serial_numbers(column: SourceColumn) -> bool:
    texts = list(column.counts)
    if len(texts) <= 0.9 * column.counts.total() or _has_fractions(column):
        return False
    # In a short table, counts and amounts seldom repeat either.
    values = [numerals.parse(text, ".") or 0 for text in texts[:_SURE_COUNT]]
    return (
        len(texts) >= _SURE_COUNT
        or values == sorted(values)
        or max(values) - min(values) < 2 * len(values)
        or len({len(text) for text in texts}) == 1
    )


def _has_gaps_for_levels(column: SourceColumn) -> bool:
    """Words such as None and dashes are levels, though `counts` leaves them out."""
    filled = np.array([bool(text) for text in column.written])[column.codes].sum()
    return bool(filled > 2 * column.counts.total())


def _holds_day_numbers(column: SourceColumn) -> bool:
    """Dates that lost their format: 45306 as Excel counts them, or 20240115."""
    return all(map(_DAY_NUMBER.fullmatch, column.counts))


def _holds_codes(column: SourceColumn) -> bool:
    """Whether codes such as PC 17599 stand among the numbers, too often to be slips."""
    if column.plain is not None:
        return False
    codes = sum(bool(_CODE.fullmatch(text)) for text in column.counts)
    whole = [text for text in column.counts if numerals.looks_numeric(text)]
    return (
        codes >= max(2, len(column.counts) / 10)
        and all(map(str.isdigit, whole))
        and len(column.counts) > column.counts.total() / 2
    )


def counts_rows(values: Floats, is_first: bool) -> bool | None:
    """Whether a column numbers the rows; None if it does so in a table too short to tell."""
    if len(values) < 5 or not (np.diff(values) == 1).all() or values[0] % 1:
        return False
    if values[0] in (0, 1):
        return True if len(values) >= _SURE_COUNT else None
    is_serial = is_first and values[0] >= 100 and int(values[0]) not in _YEARS
    return bool(is_serial and len(values) >= _SURE_COUNT)
