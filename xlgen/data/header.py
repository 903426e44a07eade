"""Finds the row that a table starts on, and whether that is a header or a sample."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from xlgen.data import numbers
from xlgen.data.grid import Grid, Row
from xlgen.data.text import could_be_missing, fold, is_filled

_HEADER_WITHIN = 60
_ROWS_COMPARED, _COLUMNS_COMPARED = 60, 300
_MADE_UP_NAME = re.compile(r"c\d+")


class Start(NamedTuple):
    position: int
    # None if the row could be either.
    is_header: bool | None
    # Whether it holds a wanted name.
    is_named: bool = False


class _Votes(NamedTuple):
    """How many of a row's cells look like headings, and how many like the values below them."""

    heading: int
    value: int


def is_quantity(folded: str) -> bool:
    return (
        numbers.looks_numeric(folded)
        or numbers.looks_like_date(folded)
        or folded.lstrip("+-") in ("inf", "infinity")
    )


class _Top:
    """The first rows of a grid, folded, with "" for what could be missing."""

    def __init__(self, grid: Grid) -> None:
        self.rows = [
            ["" if could_be_missing(cell) else fold(cell) for cell in row[:_COLUMNS_COMPARED]]
            for row in grid.rows[: _HEADER_WITHIN + _ROWS_COMPARED]
        ]
        self.quantities = set(filter(is_quantity, {cell for row in self.rows for cell in row}))

    def votes(self, position: int, names: Collection[str] = ()) -> _Votes:
        row, heading, value = self.rows[position], 0, 0
        rest = [other for other in self.rows[position + 1 :][:_ROWS_COMPARED] if other != row]
        for j, cell in enumerate(row):
            below = [other[j] for other in rest if j < len(other) and other[j]]
            holds_numbers = 2 * sum(each in self.quantities for each in below) > len(below)
            if cell in self.quantities:
                value += holds_numbers or not below
            elif cell and cell in below and not holds_numbers:
                value += 1
            elif cell:
                heading += holds_numbers or cell in names
        return _Votes(heading, value)


def find_start(grid: Grid, keys: Collection[str], header: bool | None, least: int) -> Start | None:
    """`keys` are folded names that the header may hold; a table has at least `least` columns."""
    rows = grid.rows[:_HEADER_WITHIN]
    filled = {i: n for i, row in enumerate(rows) if (n := sum(map(is_filled, row))) >= least}
    if not filled:
        return None
    usual = Counter(filled.values()).most_common(1)[0][0]
    # Titles and export details are narrower than the table; an index column has no name.
    wide = [i for i in filled if filled[i] >= max(usual - 1, min(usual, 2))]
    full = next(i for i in wide if filled[i] >= usual)
    top = _Top(grid)
    if header is not False:
        for i in (*wide, *(i for i in filled if i not in wide)):
            if _holds(rows[i], keys) and (header or _heads(top, i, keys, i <= full)):
                # In a header of two rows, a merged name stands in both.
                lower = i + 1 in wide and _holds(rows[i + 1], keys) and not top.votes(i + 1).value
                return Start(i + lower, True, True)
    if header:
        return Start(max(wide[:5], key=lambda i: top.votes(i).heading), True)
    for i in filled:
        heading, value = top.votes(i)
        if header is False:
            if i == full or value > heading:
                return Start(i, False)
        elif value and not heading:
            return Start(i, None if _numbers_columns(top.rows[i]) else False)
        elif i in wide and heading and not value:
            best = max(wide[wide.index(i) :][:2], key=lambda each: top.votes(each).heading)
            return Start(best, True)
        elif i == full:
            break
    # Only a user who asks for c3 thinks that there may be no header.
    return Start(full, None if any(map(_MADE_UP_NAME.fullmatch, keys)) else True)


def _holds(row: Row, keys: Collection[str]) -> bool:
    return any(fold(cell) in keys for cell in row if cell)


def _heads(top: _Top, position: int, keys: Collection[str], is_first: bool) -> bool:
    """Whether a row that holds a wanted name is a header, not a sample with that value."""
    names = [key for key in keys if not _MADE_UP_NAME.fullmatch(key)]
    heading, value = top.votes(position, names)
    return not value or heading >= value or (is_first and heading > 0)


def _numbers_columns(row: list[str]) -> bool:
    """Whether a row is 0, 1, 2, … as pandas writes above an array."""
    cells = list(filter(None, row))
    return len(cells) > 2 and cells == [str(j) for j in range(len(cells))]
