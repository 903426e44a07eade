"""The numbers of a log in columns, with the digits that they were printed to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats
from xlgen.data.text import tidy
from xlgen.errors import XlgenError

_DIGITS = re.compile(r"(?m)^[^\d.,\n]*(\d*)[.,]?(\d*)(?:e([-+]?\d{1,3}))?.*$")
_SAMPLED_ROWS = 2000


def number(cell: object) -> float | None:
    try:
        return float(str(cell).replace(",", "."))
    except ValueError:
        return None


@dataclass(frozen=True, eq=False)
class LogColumn:
    # Folded, and empty if there is none. Each number of a printed list has the list's label.
    label: str
    cells: Sequence[object]

    @cached_property
    def values(self) -> Floats:
        """NaN for whatever is no number."""
        try:
            return np.array(self.cells, dtype=float)
        except (ValueError, TypeError):
            return np.array([number(cell) for cell in self.cells], dtype=float)

    @cached_property
    def is_whole(self) -> bool:
        """Whether it could be a counter. A start row need not have one."""
        values = self.values[int(len(self.cells) > 1) :]
        return bool(((values % 1 == 0) & (values >= 0) & (values < 1e15)).all())

    @cached_property
    def digits(self) -> tuple[int, int, bool]:
        """The most decimals, the most significant digits, and whether exponents come and go."""
        cells = self.cells[:: len(self.cells) // _SAMPLED_ROWS + 1]
        printed = _DIGITS.findall("\n".join(map(str, cells)).lower())
        plain = [each for each in printed if not each[2]]
        # A lone 0 among exponents says nothing about their digits.
        usual = plain if any(fraction.strip("0") for _, fraction, _ in plain) else printed
        decimals = max(len(fraction) - int(exponent or 0) for _, fraction, exponent in usual)
        significant = max(len((whole + fraction).lstrip("0")) for whole, fraction, _ in usual)
        return decimals, max(significant, 1), len(usual) < len(printed)


class ParsedLog(NamedTuple):
    label: str
    columns: list[LogColumn]
    lines: Sequence[int]
    row_word: str = "line"

    def weights(self, columns: Sequence[LogColumn]) -> tuple[Floats, Floats]:
        """The values, with NaN for an overflow, and how far printing may have moved each."""
        values = np.column_stack([column.values for column in columns])
        for row, j in np.argwhere(np.isnan(values))[:_SAMPLED_ROWS].tolist():
            if number(cell := columns[j].cells[row]) is None:
                state = f"holds '{tidy(cell)}', which is no number" if tidy(cell) else "is empty"
                place = f"{self.row_word} {self.lines[row]}, column '{columns[j].label}'"
                raise XlgenError(f"{self.label}, {place} {state}.")
        values[np.abs(values) > limits.MAGNITUDE] = np.nan
        return values, _print_error(columns, np.nan_to_num(values))


def _print_error(columns: Sequence[LogColumn], weights: Floats) -> Floats:
    """Half a unit in the last printed place, whether decimals or significant digits were fixed.

    Trailing zeros are often dropped, so the most digits seen in a column stand for all its cells.
    """
    digits = np.array([column.digits[:2] for column in columns])
    if not digits[:, 0].any():
        # Nobody rounds weights to whole numbers: these are integers.
        return np.zeros_like(weights)
    # A column that hardly varies says little about the format, so it borrows from the others.
    varied = np.array([len(np.unique(cells[:_SAMPLED_ROWS])) > 3 for cells in weights.T])
    lent = digits[varied].min(axis=0) if varied.any() else digits.max(axis=0)
    decimals, significant = np.where(varied[:, None], digits, np.maximum(digits, lent)).T
    magnitude = np.floor(np.log10(np.abs(weights)))
    units = np.maximum(10.0**-decimals, 10.0 ** (magnitude - significant + 1))
    for j, column in enumerate(columns):
        # NumPy turns a whole array to exponents, with fewer digits, when its values lie far apart.
        for row, cell in enumerate(column.cells if column.digits[2] else ()):
            if isinstance(cell, str) and "e" in cell and (found := _DIGITS.match(cell)):
                own = 10.0 ** min(int(found[3] or 0) - len(found[2]), 99)
                units[row, j] = max(units[row, j], own)
    return np.asarray(units / 2)
