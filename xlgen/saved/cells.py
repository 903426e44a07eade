"""A workbook's cells by name, standing witness while the engine works through it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.data.text import tidy
from xlgen.errors import XlgenError
from xlgen.inputs import Input
from xlgen.manifest import Manifest, fingerprint
from xlgen.results import Witness
from xlgen.rules import Choice, Interval
from xlgen.saved.package import Package
from xlgen.saved.values import Values, as_floats, is_blank
from xlgen.words import words_in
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


class CellWitness(Witness):
    """`renamed` gives the name under which the workbook holds an input, or None if it does not."""

    def __init__(
        self, cells: NamedCells, manifest: Manifest, renamed: Mapping[str, str | None]
    ) -> None:
        super().__init__({})
        self.cells, self._manifest, self.renamed = cells, manifest, dict(renamed)
        self._names, self.follows = cells.package.names, True
        self.words = words_in(manifest.plan.lang).reworded(manifest.wording)

    def home(self, name: str) -> str | None:
        """The name under which the workbook holds an input. One that it was built with must still
        be there; one from a later release takes its default."""
        own = self.renamed.get(name, name)
        known = own in self._names or (own and fingerprint(own) in self._manifest.blocks)
        return own if known else None

    def offers(self, name: str) -> bool:
        return self.home(name) is not None

    def typed(self, cell: Input) -> Any:
        name = self.home(cell.name)
        if name is None:
            return super().typed(cell)
        size, rule = cell.size or 1, cell.worded(self.words)
        found = self.cells.cells(name, size)
        values = [float(v) if type(v) is int else v for v in found.ravel().tolist()]
        for i, value in enumerate(values):
            if cell.free:
                continue
            if not rule.admits(value):
                place = self.cells.places(name, size)[i]
                raise refusal(place, name, value, words_in("en").rule(rule))
            if isinstance(rule, Choice) and isinstance(cell.rule, Choice):
                values[i] = cell.rule.options[rule.position(value) or 0]
            elif isinstance(rule, Interval) and rule.whole:
                values[i] = int(value)
        return values if cell.size else values[0]

    def seen(self, name: str, size: int) -> Floats | None:
        if not self.follows or name not in self._names:
            return None
        numbers = self.cells.numbers(name)
        if numbers.size == size:
            return numbers
        own = self.cells.own(name, size)
        return own and numbers[np.ix_(*own)]

    def positions(self, name: str, counts: Ints) -> Ints:
        filled = np.flatnonzero(~np.isnan(self.cells.numbers(name) if name in self._names else []))
        return filled[counts] + 1 if len(filled) > counts.max() else counts + 1

    def largest(self, name: str) -> float:
        return float(np.nanmax(self.cells.numbers(name), initial=0)) if name in self._names else 0

    def filled(self, column: str, at_build: int) -> int:
        if column not in self._names:
            return at_build
        area, values = self._names[column], self.cells.values
        cells = values.read(area._replace(height=values.last_row(area.sheet)))
        return sum(cell not in (None, "") for cell in cells.ravel().tolist())

    def row_of(self, name: str, at_build: int) -> int:
        return self._names[name].row if name in self._names else at_build
