"""From cells as they are typed to model columns, for the Data sheet's rows and a new case alike."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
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
from xlgen.workings.workarounds import are_numbers, zeros_like
from xlgen.xlsx.description import Cells
from xlgen.xlsx.resolve import quote


class Mark(IntEnum):
    """Why a cell gives no number."""

    NONE = 0
    EMPTY = 1
    BAD = 2
    # A listed level that has no term.
    UNSEEN = 3


_SIGNS = np.array(["", "–", "✗", "…"], dtype=object)
EMPTY, BAD, UNSEEN = (quote(_SIGNS[mark]) for mark in list(Mark)[1:])
# The no-break space and the ideographic one, which TRIM leaves in.
_OTHER_SPACES = "\u00a0\u3000"
_AS_SPACES = str.maketrans(dict.fromkeys(_OTHER_SPACES, " "))
# Stands around each text in the list of those that mean "missing".
_BAR = "¦"
TARGET = "target"


class Coded(NamedTuple):
    """Numbers, with NaN and a mark wherever there is none."""

    values: Floats
    marks: Ints

    def admitting(self, good: NDArray[np.bool_]) -> "Coded":
        marks = np.where((self.marks == Mark.NONE) & ~good, Mark.BAD, self.marks)
        return Coded(np.where(marks == Mark.NONE, self.values, np.nan), marks)


def trimmed(cell: object) -> str:
    return as_text(cell.translate(_AS_SPACES) if isinstance(cell, str) else cell)


def trimmed_formula(cells: str) -> str:
    for space in _OTHER_SPACES:
        cells = f'SUBSTITUTE({cells},"{space}"," ")'
    return f"TRIM({cells})"


def _missing_codes(field: Field) -> list[float]:
    return [code for code in field.missing if not isinstance(code, str)]


def _missing_texts(field: Field) -> str:
    """The empty text and the others that mean "missing", between bars. No level is one of them."""
    listed = set(map(as_text, field.levels))
    texts = (text for text in map(as_text, field.missing) if text not in listed)
    return _BAR.join(["", "", *texts, ""])


def _missing_formula(field: Field, cells: str) -> str:
    """Not 0 where a cell is empty, or says that its value is missing."""
    test = f'FIND("{_BAR}"&{trimmed_formula(cells)}&"{_BAR}",{quote(_missing_texts(field))})'
    for code in _missing_codes(field):
        test = f"IF({cells}={code:.15G},1,{test})"
    return f"IFERROR({test},0)"


def numbers(field: Field, cells: NDArray[Any]) -> Coded:
    if cells.dtype != object:
        values, marks = cells, np.isnan(cells) * int(Mark.EMPTY)
    else:
        typed, missing = cells.tolist(), _missing_texts(field)
        values = np.array([cell if type(cell) in (float, int) else np.nan for cell in typed], float)
        marks = np.zeros(len(typed), dtype=int)
        for row in np.flatnonzero(np.isnan(values)).tolist():
            marks[row] = Mark.EMPTY if f"{_BAR}{trimmed(typed[row])}{_BAR}" in missing else Mark.BAD
    for code in _missing_codes(field):
        marks[values == code] = Mark.EMPTY
    return Coded(values, marks).admitting(np.abs(values) <= limits.MAGNITUDE)


def level_keys(field: Field, cells: Sequence[object]) -> list[str]:
    """Cells in the form in which they are compared with a field's levels: "" if missing."""
    fold, missing = str.lower if ignores_case(field.levels) else str, _missing_texts(field)

    # By type too, since True equals 1.
    @lru_cache(maxsize=None, typed=True)
    def key(cell: object) -> str:
        text = trimmed(cell)
        return "" if f"{_BAR}{text}{_BAR}" in missing else fold(text)

    return list(map(key, cells))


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
        marks[row] = Mark.BAD if keys[row] else Mark.EMPTY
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
        x, mark = found[feature].numbers if level else numbers(features[feature], columns[feature])
        if level:
            x = np.where(mark == Mark.NONE, x == level, np.nan)
        values.append(x if on[feature] else np.zeros(len(x)))
        marks.append(mark * int(on[feature]))
    return Encoded(found, Coded(np.column_stack(values), np.column_stack(marks)))


def signs(coded: Coded) -> Cells:
    """What stands in the cells that hold no number."""
    return _SIGNS[coded.marks]


def _where(field: Field, cells: str, *tests: str) -> str:
    """The numbers that pass some tests and are no code for "missing". The rest become errors."""
    codes = (f"({cells}<>{code:.15G})" for code in _missing_codes(field))
    return f"{cells}/({'*'.join([are_numbers(cells), *tests, *codes])})"


def number_formula(field: Field, cells: str, valid: str) -> str:
    gap = f"IF({_missing_formula(field, cells)},{EMPTY},{BAD})"
    return f"IFERROR({_where(field, cells, valid)},{gap})"


def key_formula(field: Field, cells: str) -> str:
    """Cells in the form in which they are compared with a field's levels."""
    text = trimmed_formula(cells)
    return f"LOWER({text})" if ignores_case(field.levels) else text


def level_key(levels: tuple[str | float, ...], cell: str) -> str:
    return f"LOWER(TRIM({cell}))" if ignores_case(levels) else f"TRIM({cell})"


def which(key: str, keys: Sequence[str], otherwise: str, first: int = 1) -> str:
    """Which of some keys one is. MATCH would ignore case, and expand * and ?."""
    place = "+".join(f"{i}*EXACT({key},{other})" for i, other in enumerate(keys, 1))
    # Dividing twice makes an error of 0 without spelling the sum out again.
    return f"IFERROR(INT(1/(1/({place})){first - 0.5:+}),{otherwise})"


def level_formula(
    section: Section, scope: str, tag: object, field: Field, cells: str, found: Levels
) -> str:
    """Add a category's cells as they are compared. Returns the array formula that numbers their
    levels, from 1, or from 0 for the target."""
    key = key_formula(field, cells)
    formula = f'IFERROR(IF({_missing_formula(field, cells)},"",{key}),{BAD})'
    compared = np.array(found.keys, dtype=object)
    # Programs lower a few letters, and write a few numbers, in their own ways.
    texts = Calc(f"{scope}_text_{tag}", formula, compared, magnitude=np.inf, array="whole")
    section.add(texts)
    keys, unknown = f"keys_{tag}", BAD
    if field.unseen:
        # There may be thousands of these, and MATCH takes no array in ironcalc.
        formula = f'IF([{texts}]="",0,IF(ISNUMBER(MATCH([{texts}],{keys},0)),1,0))'
        is_listed = np.isin(found.numbers.marks, [Mark.NONE, Mark.UNSEEN])
        unknown = f"IF({section.calc(f'{scope}_listed_{tag}', formula, is_listed)},{UNSEEN},{BAD})"
    seen = [f"[{keys}({i + 1})]" for i in range(len(field.levels) - field.unseen)]
    return which(texts.name, seen, f'IF({texts}="",{EMPTY},{unknown})', int(tag != TARGET))


def model_columns(
    book: Book,
    section: Section,
    scope: str,
    cells: Sequence[str],
    encoded: Encoded,
    plain: Calc | None = None,
) -> Calc:
    """Add each category's columns to a section. Returns `<scope>_x`, for the caller to place.
    `plain` is 1 for each feature whose cells need no search for texts and huge numbers."""
    features = book.data.features
    for i, found in encoded.levels.items():
        formula = level_formula(section, scope, i + 1, features[i], cells[i], found)
        name, coded = f"{scope}_level_{i + 1}", found.numbers
        section.add(Calc(name, formula, coded.values, otherwise=signs(coded), array="whole"))
    formulas = []
    for j, (i, level) in enumerate(terms_of(features), 1):
        if level:
            own = f"{scope}_level_{i + 1}"
            # 1 at the term's level. A sign is a text, so the subtraction fails and it passes on.
            value = f"IFERROR(1-ABS(SIGN({own}-[term_level({j})])),{own})"
        else:
            valid = f"(ABS({cells[i]})<={limits.MAGNITUDE:G})"
            value = number_formula(features[i], cells[i], valid)
            if plain:
                quick = f"IFERROR({_where(features[i], cells[i])},{EMPTY})"
                value = f"IF([{plain}({i + 1})],{quick},{value})"
        formulas.append(f"IF([feature_on({i + 1})],{value},{zeros_like(cells[i])})")
    x = encoded.x
    return book.calc(
        f"{scope}_x",
        formulas,
        x.values,
        magnitude=0,
        by_column=True,
        otherwise=signs(x),
        array="columns",
    )
