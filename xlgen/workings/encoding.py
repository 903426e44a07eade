"""From cells as they are typed to model columns, for the Data sheet's rows and a new case alike."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen import limits
from xlgen.arrays import Floats, Ints
from xlgen.book import Book
from xlgen.dataset import Field
from xlgen.layout.page import Calc
from xlgen.layout.section import Section
from xlgen.rules import as_text, ignores_case
from xlgen.xlsx.description import Cells
from xlgen.xlsx.resolve import quote


class Mark(IntEnum):
    """Why a cell gives no number."""

    NONE = 0
    EMPTY = 1
    # Spaces alone, in a column of levels. They count as empty, except to COUNTA.
    SPACE = 2
    BAD = 3
    # A listed level that has no term.
    UNSEEN = 4


_SIGNS = np.array(["", "–", "␣", "✗", "…"], dtype=object)
EMPTY, SPACE, BAD, UNSEEN = (quote(_SIGNS[mark]) for mark in list(Mark)[1:])
TARGET = "target"
# LibreOffice's CHOOSE fails beyond 30 values.
_MOST_CHOICES = 29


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


def signs(coded: Coded) -> Cells:
    """What stands in the cells that hold no number."""
    return _SIGNS[coded.marks]


def number_formula(cell: str, value: str = "") -> str:
    # LibreOffice copies this formula for every cell on opening, so each piece of it costs time.
    gap = f'IF(IFERROR(TRIM({cell}),0)="",{EMPTY},{BAD})'
    return f"IF(ISNUMBER({cell}),{value or cell},{gap})"


def level_key(levels: tuple[str | float, ...], cell: str) -> str:
    return f"LOWER(TRIM({cell}))" if ignores_case(levels) else f"TRIM({cell})"


def which(key: str, keys: Sequence[str], otherwise: str, first: int = 1) -> str:
    """Which of some keys one is. MATCH would ignore case, and expand * and ?."""
    place = "+".join(f"{i}*EXACT({key},{other})" for i, other in enumerate(keys, 1))
    if len(keys) > _MOST_CHOICES:
        return f"IFERROR(ROUND(1/(1/({place})),0){first - 1:+},{otherwise})"
    return f"CHOOSE(1+{place},{otherwise},{','.join(map(str, range(first, first + len(keys))))})"


def level_formula(
    section: Section, scope: str, tag: object, field: Field, cell: str, found: Levels
) -> str:
    """Add a category's cells as they are compared. Returns the formula that numbers their levels,
    from 1, or from 0 for the target."""
    formula = f"IFERROR({level_key(field.levels, cell)},{BAD})"
    compared = np.array(found.keys, dtype=object)
    # Programs lower a few letters, and write a few numbers, in their own ways.
    texts = section.add(Calc(f"{scope}_text_{tag}", formula, compared, magnitude=np.inf))
    key, keys, seen = f"[{texts}]", f"keys_{tag}", len(field.levels) - field.unseen
    listed = [f"[{keys}({i})]" for i in range(1, seen + 1)]
    unknown = f"IF(ISNUMBER(MATCH({key},{keys},0)),{UNSEEN},{BAD})" if field.unseen else BAD
    gap = f"IF(ISBLANK({cell}),{EMPTY},{SPACE})"
    return f'IF({key}="",{gap},{which(key, listed, unknown, int(tag != TARGET))})'


def model_columns(
    book: Book, section: Section, scope: str, cells: Sequence[str], encoded: Encoded
) -> Calc:
    """Add each category's columns to a section. Returns `<scope>_x`, for the caller to place."""
    for i, found in encoded.levels.items():
        formula = level_formula(section, scope, i + 1, book.data.features[i], cells[i], found)
        coded = found.numbers
        section.add(Calc(f"{scope}_level_{i + 1}", formula, coded.values, otherwise=signs(coded)))
    formulas = []
    for j, (i, level) in enumerate(terms_of(book.data.features), 1):
        own = f"[{scope}_level_{i + 1}]"
        indicator = f"IF(ISNUMBER({own}),IF({own}=[term_level({j})],1,0),{own})"
        value = indicator if level else number_formula(cells[i])
        formulas.append(f"IF([feature_on({i + 1})],{value},0)")
    x = encoded.x
    return book.calc(
        f"{scope}_x", formulas, x.values, magnitude=0, by_column=True, otherwise=signs(x)
    )
