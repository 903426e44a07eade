"""Decides which columns are no use as inputs, unless the user asks for them."""

import re

import numpy as np

from xlgen.data.columns import Column
from xlgen.data.text import fold
from xlgen.engine.logistic import Floats
from xlgen.errors import XlgenError

# These names mark an identifier whatever the column holds.
_IDENTIFIER = re.compile(
    r"(.*[\W_])?(id|uuid)|id[\W_].*|row ?names?|unnamed: \d+|.*(番号|[^\x00-\x7f]id)"
)
_CAMEL_CASE_IDENTIFIER = re.compile(r".*[a-z](Id|ID)")
# These do so only if hardly any value repeats.
_LIKELY_IDENTIFIER = re.compile(
    r"(.*[\W_])?(no|nr|number|nummer|name|code|key)\.?|.*[a-z](number|nummer)|#|index|idx|row|obs"
    r"|case|subject|participant|.*(氏名|名前|コード)|連番"
)
_DATE_NAME = re.compile(r"(?<![a-z])date|date$|datum|timestamp|日付|日時|日$")
_DAY_NUMBER = re.compile(r"[2-5]\d{4}([.,]\d+)?|(19|20)\d\d[01]\d[0-3]\d")
_WITH_UNIT = re.compile(r"[-+]?[\d.,]+ ?([^\d\s.,]{1,8})")
_FEW_LEVELS = 6
_LONG_RUN = 10


def reason_to_skip(column: Column) -> str | None:
    """Why a column is left out, as a key under [note], judging by the column alone."""
    name = fold(column.name)
    if not name:
        return "unnamed"
    if column.is_empty:
        return "empty"
    if _IDENTIFIER.fullmatch(name) or _CAMEL_CASE_IDENTIFIER.fullmatch(column.name):
        return "identifier"
    if column.is_date or (_DATE_NAME.search(name) and _holds_day_numbers(column)):
        return "date"
    if not _LIKELY_IDENTIFIER.fullmatch(name) and column.is_numeric:
        return None
    distinct, filled = len(column.counts), column.counts.total()
    if column.is_numeric:
        whole = not any(mark in text for text in column.counts for mark in ".,")
        return "identifier" if whole and distinct > 0.9 * filled else None
    _refuse_units(column)
    return "identifier" if distinct == filled > 2 or distinct > max(filled / 2, _LONG_RUN) else None


def _holds_day_numbers(column: Column) -> bool:
    """Dates that lost their format: 45306 as Excel counts them, or 20240115."""
    return all(map(_DAY_NUMBER.fullmatch, column.counts))


def _refuse_units(column: Column) -> None:
    """Measurements such as `70 kg` must not pass for names or categories."""
    units = {found[1] if (found := _WITH_UNIT.fullmatch(text)) else None for text in column.counts}
    if len(units) == 1 and None not in units and len(column.counts) > _FEW_LEVELS:
        row = next(row for row, text in enumerate(column.texts) if text)
        raise XlgenError(
            f"{column.table.place(row, column.index)}: '{column.texts[row]}' is a number with "
            "a unit. Remove the unit, leave the column out with --features, "
            "or name it in --categorical."
        )


def is_row_number(values: Floats, is_first: bool) -> bool:
    """Whether a column counts the rows: from 0 or 1, or as a first column of serial numbers."""
    if len(values) < 5 or not (np.diff(values) == 1).all() or values[0] % 1:
        return False
    return values[0] in (0, 1) or (is_first and len(values) >= _LONG_RUN and values[0] >= 100)
