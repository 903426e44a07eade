"""Finds the row that a table starts on, and whether that is a header or a sample."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import dropwhile, zip_longest
from typing import NamedTuple

from xlgen.data import numerals
from xlgen.data.files.grid import Grid, Row
from xlgen.data.table import JOINER
from xlgen.data.text import could_be_missing, fold, is_filled, tidy
from xlgen.dataset import DASHES

_HEADER_WITHIN = 60
_ROWS_COMPARED, _COLUMNS_COMPARED = 60, 300
_MOST_HEADER_ROWS = 4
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
        numerals.looks_numeric(folded)
        or numerals.looks_like_date(folded)
        or folded.lstrip("+-") in ("inf", "infinity")
    )


class _Top:
    """The first rows of a grid, tidied, with "" for what could be missing."""

    def __init__(self, grid: Grid) -> None:
        self.rows = [
            ["" if could_be_missing(cell) else tidy(cell) for cell in row[:_COLUMNS_COMPARED]]
            for row in grid.rows[: _HEADER_WITHIN + _ROWS_COMPARED]
        ]
        self.quantities = {cell for cell in set().union(*self.rows) if is_quantity(fold(cell))}

    def votes(self, position: int, names: Collection[str] = ()) -> _Votes:
        row, heading, value = self.rows[position], 0, 0
        above = self.rows[position - 1] if position else []
        rest = [other for other in self.rows[position + 1 :][:_ROWS_COMPARED] if other != row]
        for j, cell in enumerate(row):
            below = [other[j] for other in rest if j < len(other) and other[j]]
            # A heading that is merged downwards repeats in the next rows, but is no level.
            if fold(cell) in names or [cell] == above[j : j + 1]:
                below = list(dropwhile(cell.__eq__, below)) or below
            holds_numbers = 2 * sum(each in self.quantities for each in below) > len(below)
            if cell in self.quantities:
                value += holds_numbers or not below
            elif cell and cell in below and not holds_numbers:
                value += 1
            elif cell:
                heading += holds_numbers or fold(cell) in names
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
    top, names = _Top(grid), [key for key in keys if not _MADE_UP_NAME.fullmatch(key)]
    named = [i for i in (*wide, *filled) if _holds(rows[i], keys)]
    if named and header is not False:
        i = named[0]
        if header or _heads(top, i, names, wide):
            return Start(i, True, True)
        if _heads(top, i, keys, wide):
            # Only a name such as c3 speaks for a header, and that could be a cabin.
            return Start(i, None, True)
    if header:
        return Start(max(wide[:5], key=lambda i: top.votes(i).heading), True)
    for i in filled:
        heading, value = top.votes(i)
        if header is False:
            if i == full or value > heading:
                return Start(i, False)
        elif value and not heading:
            return Start(i, None if _numbers_columns(top.rows[i]) else False)
        elif i in wide and heading > value:
            best = max(wide[wide.index(i) :][:2], key=lambda each: top.votes(each).heading)
            return Start(best, True)
        elif i == full or (i in wide and not value):
            break
    # Only a user who asks for c3 thinks that there may be no header.
    return Start(i, None if len(names) < len(keys) else True)


def header_rows(grid: Grid, position: int) -> range:
    """The fewest rows around a header's row that give each column a name of its own."""
    below = grid.rows[position + _MOST_HEADER_ROWS :][:_ROWS_COMPARED] or grid.rows[-1:]
    in_use = {j for row in below for j, cell in enumerate(row) if is_filled(cell)}

    def lacking(rows: range) -> int:
        names = joined_names([grid.rows[i] for i in rows])
        return len(in_use) - len({names[j] for j in in_use if j < len(names)} - {""})

    first = last = position
    if not lacking(alone := range(position, position + 1)):
        return alone
    top = _Top(grid)

    def is_heading_above(i: int) -> bool:
        # A title is one cell, and the details of an export hold its date.
        texts = list(filter(None, top.rows[i]))
        is_title = len(texts) < 2 or any(numerals.looks_like_date(fold(text)) for text in texts)
        return not is_title and grid.lines[i] + 1 == grid.lines[i + 1]

    while first > max(position - _MOST_HEADER_ROWS + 1, 0) and is_heading_above(first - 1):
        first -= 1
    while last + 2 < len(top.rows) and last - position < _MOST_HEADER_ROWS - 1:
        if top.votes(last + 1).value:
            break
        last += 1
    spans = [
        range(a, b + 1) for a in range(position, first - 1, -1) for b in range(position, last + 1)
    ]
    return min(spans, key=lambda rows: (lacking(rows), len(rows)))


def joined_names(rows: Sequence[Row]) -> list[str]:
    """Each column's headings, from the top down. A group's heading may stand only on its left."""
    names, left = [], [""] * len(rows)
    for cells in zip_longest(*rows):
        parts = list(map(tidy, cells))
        # A dash in a row of units says that the column has none.
        parts[1:] = ["" if part in DASHES else part for part in parts[1:]]
        own = next((level for level, part in enumerate(parts) if part), 0)
        if any(left[own:]):
            parts[:own] = left[:own]
        names.append(JOINER.join(dict.fromkeys(filter(None, parts))))
        left = parts
    return names


def _holds(row: Row, keys: Collection[str]) -> bool:
    return any(fold(cell) in keys for cell in row if cell)


def _heads(top: _Top, position: int, names: Collection[str], wide: list[int]) -> bool:
    """Whether a row that holds a wanted name is a header, not a sample with that value."""
    heading, value = top.votes(position, names)
    # Years and other numbers can be headings, but only in the first row of the table.
    return not value or heading > value or (heading > 0 and position == wide[0])


def _numbers_columns(row: list[str]) -> bool:
    """Whether a row is 0, 1, 2, … as pandas writes above an array."""
    cells = list(filter(None, row))
    return len(cells) > 2 and cells == [str(j) for j in range(len(cells))]
