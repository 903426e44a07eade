"""A workbook's cells by name, standing witness while the engine works through it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgen.commands.verify.engines import Values
from xlgen.commands.verify.package import Package
from xlgen.data.text import tidy
from xlgen.engine.logistic import Floats, Ints
from xlgen.errors import XlgenError
from xlgen.rules import NUMBER, Interval, Rule
from xlgen.study.witness import Witness
from xlgen.words import words_in
from xlgen.xlsx.description import Area, Cells

# Of a value's size plus the size of its terms. Honest rounding stays below about 1e-14.
TOLERANCE = 1e-10


def as_floats(cells: Cells) -> Floats:
    """The numbers among some cells, and NaN for anything else."""
    if cells.dtype != object:
        return np.asarray(cells, dtype=float)
    numbers = [cell if type(cell) in (float, int) else np.nan for cell in cells.flat]
    return np.array(numbers, dtype=float).reshape(cells.shape)


def close(actual: Floats, expected: Floats, scale: ArrayLike) -> NDArray[np.bool_]:
    size = np.abs(expected) + np.asarray(scale, dtype=float)
    return np.asarray(np.abs(actual - expected) <= TOLERANCE * size + 1e-300)


class NamedCells(Witness):
    def __init__(self, package: Package, values: Values) -> None:
        self.package, self._values = package, values
        self._read: dict[str, Cells] = {}
        # For each followed name: what the engine expects there, and the scale of its terms.
        self.expected: dict[str, tuple[Floats, Floats]] = {}

    def raw(self, name: str) -> Cells:
        if name not in self._read:
            self._read[name] = self._values.read(self.package.area(name))
        return self._read[name]

    def rows(self, name: str, size: int) -> Ints:
        """Which rows of a name hold its `size` cells, passing over rows inserted and left blank."""
        cells = self.raw(name)
        rows = np.arange(len(cells))
        if cells.size > size:
            rows = rows[[any(cell is not None for cell in row) for row in cells]]
        if len(rows) * cells.shape[1] != size:
            raise XlgenError(
                f"{name} ({self.package.area(name).absolute()}) should cover {size:,} cells. "
                "Rows or columns have been added to it or deleted. Build it again."
            )
        return rows

    def cells(self, name: str, size: int) -> Cells:
        cells = self.raw(name)
        return cells if cells.size == size else cells[self.rows(name, size)]

    def place(self, name: str, row: int = 0, column: int = 0) -> str:
        area = self.package.area(name)
        return f"{area.sheet}!{Area('', area.row + row, area.column + column).address()}"

    def checked(self, name: str, rule: Interval = NUMBER) -> Floats:
        """Input cells, all of which must obey a rule."""
        values = as_floats(self.raw(name))
        good = (values >= rule.low) & (values <= rule.high) & ((values % 1 == 0) | (not rule.whole))
        if not good.all():
            raise self._refusal(name, rule, *np.argwhere(~good)[0])
        return values

    def _refusal(self, name: str, rule: Rule, row: int = 0, column: int = 0) -> XlgenError:
        found = tidy(self.raw(name)[row, column])
        state = f"holds '{found}'" if found else "is empty"
        place, wanted = self.place(name, row, column), words_in("en").rule(rule)
        return XlgenError(f"{place} ({name}) {state}, but must be {wanted}.")

    def number(self, name: str, default: float, rule: Interval = NUMBER) -> float:
        return float(self.checked(name, rule)[0, 0])

    def numbers(self, name: str, default: ArrayLike) -> Floats:
        return as_floats(self.cells(name, np.size(default))).reshape(np.shape(default))

    def text(self, name: str, default: str, rule: Rule | None = None) -> str:
        cell = self.raw(name)[0, 0]
        text = cell if isinstance(cell, str) else tidy(cell)
        if rule and not rule.admits(text):
            raise self._refusal(name, rule)
        return text

    def entries(self, name: str, count: int) -> list[float | str | None]:
        cells = self.cells(name, count).ravel().tolist()
        return [
            float(c) if type(c) in (int, float) else None if c is None else str(c) for c in cells
        ]

    def positions(self, name: str, counts: Ints) -> Ints:
        return np.flatnonzero(~np.isnan(as_floats(self.raw(name))))[counts] + 1

    def recurrence(self, name: str, shape: tuple[int, int], run: Callable[[], Floats]) -> Floats:
        # A cell that is no number is reported under its own name; here it must only not spread.
        return np.nan_to_num(as_floats(self.cells(name, shape[0] * shape[1])))

    def follow(
        self, name: str, expected: ArrayLike, scale: ArrayLike = 1.0, part: tuple[int, int] = (0, 1)
    ) -> Floats:
        exact = np.asarray(expected, dtype=float)
        if name not in self.package.names:
            return exact
        index, count = part
        if not index:
            self.expected[name] = np.empty((count, *exact.shape)), np.empty((count, *exact.shape))
        values, scales = self.expected[name]
        values[index], scales[index] = exact, scale
        seen = as_floats(self.cells(name, values.size).reshape(values.shape)[index, ...])
        # A wrong cell is not followed, so that it is reported once and what stands on it is too.
        return np.where(close(seen, exact, scale), seen, exact)
