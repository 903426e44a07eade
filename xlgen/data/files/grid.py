"""A file's rows as they were saved, before the table among them is found."""

from collections.abc import Sequence
from typing import NamedTuple

from xlgen import limits

TRIM = "Save a copy with fewer rows or columns."
# Titles, blank rows and totals may stand around the data.
_SPARE_ROWS = 1000

Row = Sequence[object]


class Grid(NamedTuple):
    label: str
    rows: Sequence[Row]
    # The line of the file that each row starts on.
    lines: Sequence[int]
    # Empty for a workbook.
    delimiter: str = ""
    # The encoding, where the bytes alone could not prove it.
    guess: str = ""
    # Positions in a row, and lines.
    hidden_columns: frozenset[int] = frozenset()
    hidden_lines: frozenset[int] = frozenset()
    # How many columns --range has cut off on the left.
    left: int = 0


def require_size(name: str, rows: int, cells: int) -> None:
    if rows > limits.DATA_ROWS + _SPARE_ROWS:
        limits.require(rows, limits.DATA_ROWS, f"rows in {name}", TRIM)
    limits.require(cells, limits.TABLE_CELLS, f"cells in {name}", TRIM)
