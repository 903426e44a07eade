"""A workbook's values by position, whoever worked them out."""

import datetime
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from openpyxl.utils.datetime import to_excel

from xlgen import limits
from xlgen.engine.logistic import Floats
from xlgen.xlsx import reading
from xlgen.xlsx.description import Area, Cells

_NUMBERS = {float, int}
_TIMES = {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}


class Values(Protocol):
    def read(self, area: Area) -> Cells:
        """Floats if the area holds nothing else; otherwise objects."""

    def last_row(self, sheet: str) -> int: ...


def from_columns(columns: Sequence[Sequence[object]]) -> Cells:
    kinds = set().union(*(map(type, column) for column in columns))
    if kinds & _TIMES:
        # A number is still a number when it is formatted as a date.
        serial: Callable[[object], object] = to_excel
        plain = [[serial(c) if type(c) in _TIMES else c for c in each] for each in columns]
        return from_columns(plain)
    return np.array(columns, dtype=float if kinds <= _NUMBERS else object).T


def as_floats(cells: Cells) -> Floats:
    """The numbers among some cells, and NaN for anything else."""
    if cells.dtype != object:
        return np.asarray(cells, dtype=float)
    numbers = [cell if type(cell) in _NUMBERS else np.nan for cell in cells.ravel().tolist()]
    return np.array(numbers, dtype=float).reshape(cells.shape)


def is_blank(cells: Cells) -> Cells:
    return np.equal(cells, np.array(None))  # type: ignore[no-any-return]


def open_within_limits(path: Path) -> reading.Workbook:
    return reading.Workbook(path, limits.VERIFY_BYTES, 2 * limits.WORKBOOK_CELLS)


class Stored:
    """The values in a file as it stands. A sheet is read when first needed."""

    def __init__(self, book: reading.Workbook) -> None:
        self._columns = cache(lambda title: list(zip(*book.rows(title), strict=True)))

    def whole(self, titles: Sequence[str]) -> "Stored":
        """Read some sheets now, so that the file can be closed."""
        for title in titles:
            self._columns(title)
        return self

    def last_row(self, sheet: str) -> int:
        return max(map(len, self._columns(sheet)), default=0)

    def read(self, area: Area) -> Cells:
        columns = self._columns(area.sheet)[area.column - 1 : area.last_column]
        parts = [column[area.row - 1 : area.last_row] for column in columns]
        parts += [()] * (area.width - len(parts))
        return from_columns([part + (None,) * (area.height - len(part)) for part in parts])
