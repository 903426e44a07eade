"""Finds the user's table on a saved Data sheet, apart from the columns that xlgen fills."""

import re
from itertools import count

import numpy as np

from xlgen import limits, manifest
from xlgen.arrays import Floats
from xlgen.data.table.frames import Rows
from xlgen.data.text import fold
from xlgen.dataset import Field, with_next_lines
from xlgen.errors import XlgenError
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import column_under, heading_text
from xlgen.saved.package import Package
from xlgen.saved.values import Stored, as_floats, open_within_limits
from xlgen.xlsx.description import Area

_OWN_HEADING = re.compile(r"data_corner|data_\w+_heading")


class DataSheet:
    """The table is read as the formulas read it: by the rows' distance from the heading row, in
    named columns. So a column that was cut and pasted is found, even on another sheet."""

    def __init__(self, cells: NamedCells, least_rows: int = 1) -> None:
        self._cells, names = cells, cells.package.names
        if "data_corner" not in names:
            raise XlgenError(
                "the heading row or the first column of the Data sheet has been deleted."
            )
        self._corner = corner = names["data_corner"]
        # The heading of each column that still exists, by its number in the plan.
        self.tops = {
            int(found[1]): Area(area.sheet, corner.row, area.column)
            for name, area in names.items()
            if (found := re.fullmatch(r"data_column_(\d+)", name))
        }
        self.title = _table_sheet(cells.package) or corner.sheet
        last = max(map(cells.values.last_row, {self.title, *(t.sheet for t in self.tops.values())}))
        self.rows = max(last - corner.row, least_rows)
        remedy = "Delete the unused ones."
        limits.require(self.rows, 2 * limits.DATA_ROWS, "rows on the Data sheet", remedy)

    def column(self, top: Area) -> Field:
        heading = heading_text(self._cells.values.read(top)[0, 0])
        return Field(heading, "kept", column_under(self._cells, top, self.rows))

    @property
    def lines(self) -> Floats:
        return as_floats(column_under(self._cells, self._corner, self.rows))

    def added(self) -> list[Area]:
        """The headings of the columns that the user has inserted, or started beside the table."""
        names = self._cells.package.names
        known = [*self.tops.values(), *map(names.get, filter(_OWN_HEADING.fullmatch, names))]
        own = {area.column for area in known if area and area.sheet == self.title}
        tops = []
        for column in count(1):
            if column in own:
                continue
            added = self.column(top := Area(self.title, self._corner.row, column))
            if not added.name and column > max(own):
                break
            tops += [top] * bool(added.filled.any())
        return tops


def _table_sheet(package: Package) -> str | None:
    """The sheet on which most of the table's columns stand."""
    titles = [a.sheet for name, a in package.names.items() if name.startswith("data_column_")]
    return max(titles, key=titles.count, default=None)


def numbered(lines: Floats) -> Floats:
    """A table that has no line numbers at all keeps none."""
    return lines if np.isnan(lines).all() else with_next_lines(lines)


def table_alone(package: Package, tab: str | None) -> Rows | None:
    """The user's columns, if `tab` is the Data sheet, or if there is no About sheet to say more."""
    title = _table_sheet(package)
    if not title or (fold(tab) != fold(title) if tab else manifest.NAME in package.names):
        return None
    with open_within_limits(package.path) as book:
        sheet = DataSheet(NamedCells(package, Stored(book)))
        tops = [*map(sheet.tops.__getitem__, sorted(sheet.tops)), *sheet.added()]
        fields, lines = list(map(sheet.column, tops)), sheet.lines
    filled = np.any([field.filled for field in fields], axis=0)
    rows = zip(*(field.cells[filled].tolist() for field in fields), strict=True)
    lines = numbered(lines[filled])
    known = None if np.isnan(lines).all() else lines.astype(int).tolist()
    return Rows([field.name for field in fields], list(rows), known)
