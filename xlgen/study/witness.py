"""The seam through which `verify` checks a workbook one step at a time.

At build time nothing is witnessed and every call returns the engine's own value. `verify`
substitutes the workbook's cells, so that each result is worked out from the cells just before it.
Rounding then cannot pile up, and cannot tip a later comparison the other way.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from xlgen.engine.logistic import Floats, Ints
from xlgen.rules import NUMBER, Interval, Rule


class Witness:
    def number(self, name: str, default: float, rule: Interval = NUMBER) -> float:
        """A number that is typed into the workbook."""
        return default

    def numbers(self, name: str, default: ArrayLike) -> Floats:
        """Numbers that are stored in the workbook as constants."""
        return np.asarray(default, dtype=float)

    def text(self, name: str, default: str, rule: Rule | None = None) -> str:
        """A text that is typed into the workbook."""
        return default

    def entries(self, name: str, count: int) -> list[float | str | None]:
        """Cells that start empty and may come to hold anything."""
        return [None] * count

    def positions(self, name: str, counts: Ints) -> Ints:
        """Where, from 1, some counts stand in a column that counts up from 0."""
        return counts + 1

    def recurrence(self, name: str, shape: tuple[int, int], run: Callable[[], Floats]) -> Floats:
        """A table in which each row comes from the row above."""
        return run()

    def follow(
        self, name: str, expected: ArrayLike, scale: ArrayLike = 1.0, part: tuple[int, int] = (0, 1)
    ) -> Floats:
        """A result on which later results stand.

        `scale` is the size of the terms behind it. `part` is (i, n) for the i-th of n equal parts.
        """
        return np.asarray(expected, dtype=float)
