"""The part of a file that --range names, and the range that a message offers."""

from collections.abc import Sequence

from xlgen.addresses import column_letters
from xlgen.data.advice import option
from xlgen.data.files.grid import Grid
from xlgen.errors import XlgenError

# With no empty line above it, only a block this short is taken for notes, and one row for a slip.
_LONGEST_FOOT = 10
_FEWEST_ROWS = 3


def cropped(grid: Grid, cell_range: str) -> Grid:
    """A range such as B2:D25, B:D or 2:25. In a text file, its rows are the file's lines."""
    # It is slow to import, and `verify` never comes here.
    from openpyxl.utils import range_boundaries

    try:
        left, top, right, bottom = range_boundaries(cell_range.strip())
    except ValueError:
        left = top = right = bottom = None
    if ":" not in cell_range or not (left or top):
        raise XlgenError(f"--range must name two corners, as in A1:D25, not '{cell_range}'.")
    start = (left or 1) - 1
    inside = [i for i, line in enumerate(grid.lines) if (top or 1) <= line <= (bottom or line)]
    return grid._replace(
        rows=[grid.rows[i][start:right] for i in inside],
        lines=[grid.lines[i] for i in inside],
        hidden_columns=frozenset(j - start for j in grid.hidden_columns),
        left=start,
    )


def rows_above_block(lines: Sequence[int], row: int) -> int | None:
    """How many rows the table has, if a row that cannot be read may belong to a block below it."""
    after_gaps = (i for i in range(row, 0, -1) if lines[i] > lines[i - 1] + 1)
    end = next(after_gaps, row if 1 < len(lines) - row <= min(_LONGEST_FOOT, row / 2) else 0)
    return end if end >= _FEWEST_ROWS else None


def range_advice(corner: tuple[int, int], width: int, last_line: int) -> str:
    """`corner` is the table's first line, and its first column from 0."""
    top, left = corner
    cell_range = f"{column_letters(left + 1)}{top}:{column_letters(left + width)}{last_line}"
    return f"\nIf something else stands below the table, pass {option('--range', cell_range)}"
