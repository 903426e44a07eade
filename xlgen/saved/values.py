"""A workbook's values by position, whoever worked them out."""

import datetime
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats
from xlgen.data.files.workbook import Workbook
from xlgen.xlsx.description import Area, Cells

_NUMBERS = {float, int}
_TIMES = {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}


class Values(Protocol):
    def read(self, area: Area) -> Cells:
        """Floats if the area holds nothing else; otherwise objects."""

    def last_row(self, sheet: str) -> int: ...


def from_rows(cells: Sequence[object], width: int) -> Cells:
    """`cells` holds one row after another."""
    kinds = set(map(type, cells))
    if kinds & _TIMES:
        from openpyxl.utils.datetime import to_excel

        # A number is still a number when it is formatted as a date.
        serial: Callable[[object], object] = to_excel
        return from_rows([serial(c) if type(c) in _TIMES else c for c in cells], width)
    return np.array(cells, dtype=float if kinds <= _NUMBERS else object).reshape(-1, width)


def as_floats(cells: Cells) -> Floats:
    """The numbers among some cells, and NaN for anything else."""
    if cells.dtype != object:
        return np.asarray(cells, dtype=float)
    numbers = [cell if type(cell) in _NUMBERS else np.nan for cell in cells.ravel().tolist()]
    return np.array(numbers, dtype=float).reshape(cells.shape)


def is_blank(cells: Cells) -> Cells:
    return np.equal(cells, np.array(None))  # type: ignore[no-any-return]


def open_within_limits(path: Path) -> Workbook:
    return Workbook(path, limits.VERIFY_BYTES, limits.VERIFY_CELLS)


class Stored:
    """The values in a file as it stands. A sheet is read when first needed."""

    def __init__(self, book: Workbook) -> None:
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
        cells = [cell for part in parts for cell in part + (None,) * (area.height - len(part))]
        return from_rows(cells, area.height).T
