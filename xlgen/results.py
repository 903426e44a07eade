"""Named results, and the seam through which `verify` checks a workbook one step at a time.

At build time nothing is witnessed, and a result holds the engine's own values. `verify`
substitutes the workbook's cells where they are right, so that each result is worked out from the
cells just before it. Rounding then cannot pile up, or tip a later comparison the other way.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgen.arrays import Floats, Ints
from xlgen.inputs import Input

# Of a value's size plus the size of its terms. Honest rounding stays below about 1e-14.
TOLERANCE = 1e-10
# A result whose workings are not followed step by step gets this many times that tolerance.
UNFOLLOWED = 1000


def close(actual: Floats, expected: Floats, magnitude: ArrayLike) -> NDArray[np.bool_]:
    size = np.abs(expected) + np.asarray(magnitude, dtype=float)
    return np.asarray(np.abs(actual - expected) <= TOLERANCE * size + 1e-300)


@dataclass(eq=False, repr=False)
class Result:
    """What some cells hold. In a formula template it stands for their name."""

    name: str
    # What later results stand on. NaN where a cell holds no number.
    values: Floats
    # What the engine worked out from earlier results, and the size of the terms behind that.
    expected: Floats
    magnitude: ArrayLike = 1.0

    def __str__(self) -> str:
        return self.name

    @property
    def number(self) -> float:
        return float(self.values)


class Witness:
    """`given` holds the values of inputs, by name. The rest come from an `earlier` workbook's
    witness, or take their defaults."""

    def __init__(self, given: Mapping[str, Any], earlier: "Witness | None" = None) -> None:
        self._given, self._earlier = given, earlier
        # Every name that has been witnessed, each of which some sheet must define.
        self.names: set[str] = set()

    def typed(self, cell: Input) -> Any:
        """An input's value, or list of values."""
        if cell.name in self._given:
            return self._given[cell.name]
        if self._earlier:
            return self._earlier.typed(cell)
        return [cell.default] * cell.size if cell.size else cell.default

    def offers(self, name: str) -> bool:
        """Whether an input has any value but its default."""
        return name in self._given or bool(self._earlier and self._earlier.offers(name))

    def seen(self, name: str, size: int) -> Floats | None:
        """The numbers in the workbook under a name, if it has that many cells there."""
        return None

    def training_split(self, rows: int) -> tuple[Floats, Floats] | None:
        """For a workbook whose hold-out was drawn by the method of 0.2.0: how many samples of
        each of Data's `rows` it trains on, and how many of those have t = 1. Otherwise None.

        The hold-out asks this first. If it gets a split, it holds out the rest of each row's
        samples, and does not draw its own.
        """
        return None

    def listed(self, name: str) -> Floats | None:
        """In another release's workbook, a list's column of sample numbers. Otherwise None."""
        return None

    def positions(self, name: str, counts: Ints) -> Ints:
        """Where, from 1, some counts stand in a column that counts up from 0."""
        return counts + 1

    def largest(self, name: str) -> float:
        """The largest number in a column that users may add to, if this is such a workbook."""
        return 0

    def filled(self, column: str, at_build: int) -> int:
        """How many cells show something in a whole column, which users may have edited."""
        return at_build

    def lines(self, at_build: Floats) -> Floats:
        """The line numbers on Data, which users may have sorted or erased."""
        return at_build

    def row_of(self, name: str, at_build: int) -> int:
        return at_build

    def stored(self, name: str, values: ArrayLike) -> Floats:
        """Numbers that the build wrote into the workbook as constants."""
        self.names.add(name)
        seen = self.seen(name, np.size(values))
        return np.asarray(values, dtype=float) if seen is None else seen.reshape(np.shape(values))

    def result(self, name: str, expected: ArrayLike, magnitude: ArrayLike = 1.0) -> Result:
        """`magnitude` is the size of the terms behind the values, which bounds their rounding."""
        exact = np.asarray(expected, dtype=float)
        self.names.add(name)
        return Result(
            name, _followed(self.seen(name, exact.size), exact, magnitude), exact, magnitude
        )


class Recurrence:
    """A result that is worked out one equal part at a time, each from those before."""

    def __init__(self, witness: Witness, name: str, parts: int) -> None:
        self._witness, self._name, self._parts = witness, name, parts
        self._added: list[tuple[Floats, Floats, Floats]] = []
        witness.names.add(name)

    def add(self, expected: ArrayLike, magnitude: ArrayLike = 1.0) -> Floats:
        exact = np.asarray(expected, dtype=float)
        seen = self._witness.seen(self._name, self._parts * exact.size)
        part = None if seen is None else seen.reshape(self._parts, -1)[len(self._added)]
        self._added.append(
            (_followed(part, exact, magnitude), exact, np.full(exact.shape, magnitude))
        )
        return self._added[-1][0]

    def __len__(self) -> int:
        return len(self._added)

    @property
    def result(self) -> Result:
        """The parts, one below another."""
        join: Any = np.concatenate if self._added[0][0].ndim else np.array
        return Result(self._name, *map(join, zip(*self._added, strict=True)))


def _followed(seen: Floats | None, exact: Floats, magnitude: ArrayLike) -> Floats:
    if seen is None:
        return exact
    seen = seen.reshape(exact.shape)
    # A wrong cell is not followed, so that it is reported and what stands on it is too.
    return np.where(close(seen, exact, magnitude), seen, exact)
