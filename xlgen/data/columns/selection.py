"""Decides which columns are no use as inputs, unless the user asks for them."""

import re
from collections import Counter

import numpy as np

from xlgen.arrays import Floats
from xlgen.data import numerals
from xlgen.data.columns.column import SourceColumn
from xlgen.data.text import fold

# These names mark an identifier, unless the column holds measurements or a yes and a no.
_IDENTIFIER = re.compile(
    r"(.*[\W_])?(id|uuid)|id[\W_].*|row[\W_]?names?|unnamed: \d+|\.\.\.1|.*(番号|[^\x00-\x7f]id)"
    r"|id(no|num)|.*氏名|お?名前"
    r"|(first|last|sur|full|patient|customer|student|employee|vor|nach)?[\W_]?name"
)
_CAMEL_CASE_IDENTIFIER = re.compile(r".*[a-z](Id|ID)")
# These do so only if hardly any value repeats.
_LIKELY_IDENTIFIER = re.compile(
    r"(.*[\W_])?(no|nr|number|nummer|name|code|key)\.?|.*[a-z](number|nummer)|#|index|idx|row|obs"
    r"|case|subject|participant|patient|student|person|respondent|customer|sample|record|serial"
    r"|line|.*コード|連番"
)
_DATE_NAME = re.compile(r"(?<![a-z])date|(?<!candi)date$|datum|timestamp|日付|日時|日$")
_DAY_NUMBER = re.compile(r"[2-5]\d{4}([.,]\d+)?|(19|20)\d\d[01]\d[0-3]\d")
_CODE = re.compile(r"(?!ca\b|approx|about|usd|eur|gbp|chf|jpy)[a-z].*\d{3}.*")
# Over many texts or long numbers, these headings mark private details, even ones that repeat.
_PERSONAL = re.compile(
    r"(?<![a-z])(tel|fax|mobile|ssn|mrn|zip|post(al)?.?code|account|passport)"
    r"(?![a-z])|phone|telefon|address|adresse|電話|携帯|住所|保険証|口座"
)
_AMOUNT = re.compile(
    r"income|salar|wage|pay|earn|price|cost|value|amount|sales|revenue|profit|asset|balance|budget"
    r"|loan|debt|spend|tax|gdp|pop|total|(?<!ac)count(?!r|y)|votes|area|size|volume"
    r"|einkommen|gehalt|preis|umsatz|einwohner|収|所得|給|価|額|金|費|売上|人口|数|円|面積"
)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
# Whole numbers of one length: amounts have up to 8 digits, and record numbers 6 or more.
_LONG_NUMBER, _LONGEST_AMOUNT = 6, 8
# A category may always have this many levels. Past that, it needs some samples for each.
_FEW_LEVELS, _SAMPLES_PER_LEVEL = 10, 5
_NEARLY_ALL = 0.9
# Amounts spread over several lengths, while only a mistyped record number differs in length.
_ONE_LENGTH = 0.97
# Enough to tell what a column holds, and few enough to cost no time in a long one.
_SAMPLED_CELLS = 300
# Fewer numbers than this, all different, could well be doses or days.
_SURE_COUNT = 20
_YEARS = range(1800, 2100)


def reason_to_skip(column: SourceColumn, samples: float = np.inf) -> str | None:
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
            len(column.distinct) < _FEW_LEVELS and len(column.counts) == 2 < column.counts.total()
        )
        if not is_flag and not _has_fractions(column):
            return "identifier"
    if column.is_date or (_DATE_NAME.search(name) and _holds_day_numbers(column)):
        return "date"
    if column.is_numeric:
        is_likely = _LIKELY_IDENTIFIER.fullmatch(name) and _holds_serial_numbers(column)
        is_sure = is_likely or _holds_codes(column) or _holds_personal_numbers(column)
        return "identifier" if is_sure else None
    levels = set(map(str.casefold, column.written)) - {""}
    rows = int(np.array([bool(text) for text in column.written])[column.codes].sum())
    has_many = len(levels) > _FEW_LEVELS
    is_names = len(levels) == rows > 2 or (has_many and len(levels) > rows / 2)
    if is_names or (has_many and _PERSONAL.search(name)) or any(map(_EMAIL.fullmatch, levels)):
        return "identifier"
    # Only the rows that have a level are samples of one.
    is_thin = samples * rows / len(column.cells) < _SAMPLES_PER_LEVEL * len(levels)
    return "many_levels" if has_many and is_thin else None


def _long_numbers(column: SourceColumn) -> list[str]:
    """Some of the column's different numbers, if nearly all are long and are bare digits."""
    if column.plain is not None and np.mean(column.plain > np.floor(column.plain)) > 0.5:
        return []
    cells = column.cells[:: len(column.cells) // _SAMPLED_CELLS + 1]
    texts = {fold(cell).removeprefix("+").removesuffix(".0") for cell in set(cells)} - {""}
    long = [text for text in texts if text.isdigit() and len(text) >= _LONG_NUMBER]
    return long if len(long) >= _NEARLY_ALL * len(texts) else []


def _common_length(column: SourceColumn) -> int:
    """The length that nearly all the long numbers have, or 0 if they look like amounts."""
    texts = [] if _AMOUNT.search(fold(column.name)) else _long_numbers(column)
    if len(texts) <= _FEW_LEVELS or sum(text.endswith("0") for text in texts) > len(texts) / 2:
        return 0
    length, count = Counter(map(len, texts)).most_common(1)[0]
    return length if count >= _ONE_LENGTH * len(texts) else 0


def _holds_personal_numbers(column: SourceColumn) -> bool:
    name = fold(column.name)
    if _PERSONAL.search(name) and not _AMOUNT.search(name):
        return bool(_long_numbers(column))
    return _common_length(column) > _LONGEST_AMOUNT


def could_be_identifier(column: SourceColumn) -> bool:
    """Whether numbers that were not left out could still be record numbers."""
    return bool(_common_length(column)) and _hardly_repeats(column)


def _hardly_repeats(column: SourceColumn) -> bool:
    return len(column.counts) > _NEARLY_ALL * column.counts.total()


def _has_fractions(column: SourceColumn) -> bool:
    if column.plain is not None:
        return bool((np.modf(column.plain)[0] > 0).any())
    return column.is_numeric and any(re.search(r"\d[.,]\d*[1-9]\d*$", t) for t in column.counts)


def _holds_serial_numbers(column: SourceColumn) -> bool:
    texts = list(column.counts)
    if not _hardly_repeats(column) or _has_fractions(column):
        return False
    # In a short table, counts and amounts seldom repeat either.
    values = [numerals.parse(text, ".") or 0 for text in texts[:_SURE_COUNT]]
    return (
        len(texts) >= _SURE_COUNT
        or values == sorted(values)
        or max(values) - min(values) < 2 * len(values)
        or len({len(text) for text in texts}) == 1
    )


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
