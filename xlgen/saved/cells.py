"""A workbook's cells by name."""

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.data.text import tidy
from xlgen.errors import XlgenError
from xlgen.saved.package import Package
from xlgen.saved.values import Values, as_floats, is_blank
from xlgen.xlsx.description import Area, Cells


class NamedCells:
    def __init__(self, package: Package, values: Values) -> None:
        self.package, self.values = package, values
        self._read: dict[str, Cells] = {}
        self._numbers: dict[str, Floats] = {}

    def raw(self, name: str) -> Cells:
        if name not in self._read:
            self._read[name] = self.values.read(self.package.area(name))
        return self._read[name]

    def numbers(self, name: str) -> Floats:
        if name not in self._numbers:
            self._numbers[name] = as_floats(self.raw(name))
        return self._numbers[name]

    def own(self, name: str, size: int) -> tuple[Ints, Ints] | None:
        """The rows and columns of a name that hold its `size` cells, passing over those that have
        been inserted and left blank. None if it does not have that many."""
        cells = self.raw(name)
        rows, columns = (np.arange(length) for length in cells.shape)
        if cells.size > size:
            filled = ~is_blank(cells)
            rows, columns = rows[filled.any(axis=1)], columns[filled.any(axis=0)]
        return (rows, columns) if len(rows) * len(columns) == size else None

    def sized(self, name: str, size: int) -> Floats | None:
        """The numbers under a name, if it has that many cells."""
        numbers = self.numbers(name)
        if numbers.size == size:
            return numbers
        own = self.own(name, size)
        return own and numbers[np.ix_(*own)]

    def required(self, name: str, size: int) -> tuple[Ints, Ints]:
        found = self.own(name, size)
        if not found:
            raise XlgenError(
                f"{name} ({self.package.area(name).absolute()}) should cover {size:,} cells. "
                "Rows or columns have been added to it or deleted. Build it again."
            )
        return found

    def cells(self, name: str, size: int) -> Cells:
        return self.raw(name)[np.ix_(*self.required(name, size))]

    def places(self, name: str, size: int) -> list[Area]:
        area, (rows, columns) = self.package.area(name), self.required(name, size)
        return [area.cell(row, column) for row in rows.tolist() for column in columns.tolist()]


def refusal(cell: Area, name: str, found: object, wanted: str) -> XlgenError:
    state = f"holds '{tidy(found)}'" if tidy(found) else "is empty"
    return XlgenError(f"{cell.place()} ({name}) {state}, but must be {wanted}.")
