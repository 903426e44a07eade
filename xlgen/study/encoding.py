"""From cells as they are typed to model columns, for the Data sheet's rows and a new case alike."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen import limits
from xlgen.arrays import Floats, Ints
from xlgen.dataset import Field
from xlgen.rules import as_text, ignores_case


class Mark(IntEnum):
    """Why a cell gives no number."""

    NONE = 0
    EMPTY = 1
    # Spaces alone, in a column of levels. They count as empty, except to COUNTA.
    SPACE = 2
    BAD = 3
    # A listed level that has no term.
    UNSEEN = 4


class Coded(NamedTuple):
    """Numbers, with NaN and a mark wherever there is none."""

    values: Floats
    marks: Ints

    def admitting(self, good: NDArray[np.bool_]) -> "Coded":
        marks = np.where((self.marks == Mark.NONE) & ~good, Mark.BAD, self.marks)
        return Coded(np.where(marks == Mark.NONE, self.values, np.nan), marks)


def numbers(cells: NDArray[Any]) -> Coded:
    if cells.dtype != object:
        coded = Coded(cells, np.isnan(cells) * int(Mark.EMPTY))
    else:
        values = [cell if type(cell) in (float, int) else np.nan for cell in cells.tolist()]
        marks = [
            Mark.NONE if v == v else _gap(c, Mark.EMPTY) for v, c in zip(values, cells, strict=True)
        ]
        coded = Coded(np.array(values, dtype=float), np.array(marks))
    return coded.admitting(np.abs(coded.values) <= limits.MAGNITUDE)


def _gap(cell: object, spaces: Mark) -> Mark:
    return Mark.EMPTY if cell is None else Mark.BAD if as_text(cell) else spaces


def level_keys(field: Field, cells: Sequence[object]) -> list[str]:
    """Cells in the form in which they are compared with a field's levels."""
    fold = str.lower if ignores_case(field.levels) else str
    # By type too, since True equals 1.
    keys = {(type(cell), cell): fold(as_text(cell)) for cell in dict.fromkeys(cells)}
    return [keys.get((type(cell), cell)) or fold(as_text(cell)) for cell in cells]


class Levels(NamedTuple):
    """A category's cells: as they are compared, and as their levels' numbers from 1."""

    keys: list[str]
    numbers: Coded


def levels(field: Field, cells: NDArray[Any]) -> Levels:
    typed = [None if cell != cell else cell for cell in cells.tolist()]
    keys = level_keys(field, typed)
    listed = {key: i for i, key in enumerate(level_keys(field, field.levels), 1)}
    found = np.array([listed.get(key, 0) for key in keys])
    marks = np.where(found > len(field.levels) - field.unseen, Mark.UNSEEN, Mark.NONE)
    for row in np.flatnonzero(found == 0).tolist():
        marks[row] = _gap(typed[row], Mark.SPACE)
    return Levels(keys, Coded(np.where(marks == Mark.NONE, found, np.nan), marks))


class Term(NamedTuple):
    """A model column: its feature, from 0, and for a category the level that it marks, from 1."""

    feature: int
    level: int = 0


def terms_of(features: Sequence[Field]) -> list[Term]:
    return [
        Term(i, j + (j > field.reference) if field.levels else 0)
        for i, field in enumerate(features)
        for j in range(1, field.width + 1)
    ]


def term_names(features: Sequence[Field]) -> list[str]:
    def name(field: Field, level: int) -> str:
        return f"{field.name} = {as_text(field.levels[level - 1])}" if level else field.name

    return [name(features[term.feature], term.level) for term in terms_of(features)]


class Encoded(NamedTuple):
    # For each category, by its place among the features.
    levels: dict[int, Levels]
    x: Coded


def encode(features: Sequence[Field], on: Floats, columns: Sequence[NDArray[Any]]) -> Encoded:
    """A feature that is not `on` gives 0, whatever its cells hold."""
    found = {i: levels(f, columns[i]) for i, f in enumerate(features) if f.levels}
    values, marks = [], []
    for feature, level in terms_of(features):
        x, mark = found[feature].numbers if level else numbers(columns[feature])
        if level:
            x = np.where(mark == Mark.NONE, x == level, np.nan)
        values.append(x if on[feature] else np.zeros(len(x)))
        marks.append(mark * int(on[feature]))
    return Encoded(found, Coded(np.column_stack(values), np.column_stack(marks)))
