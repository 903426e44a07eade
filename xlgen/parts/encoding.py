"""Formulas that turn typed cells into model columns, for the Data sheet and a new case alike."""

from collections.abc import Sequence

import numpy as np

from xlgen.dataset import Field
from xlgen.layout import theme
from xlgen.layout.page import Calc
from xlgen.layout.table import Table
from xlgen.parts.book import Book
from xlgen.results import Result
from xlgen.rules import ignores_case
from xlgen.study.encoding import Coded, Encoded, Levels, Mark
from xlgen.xlsx.description import Cells
from xlgen.xlsx.resolve import quote

_SIGNS = np.array(["", "–", "␣", "✗", "…"], dtype=object)
EMPTY, SPACE, BAD, UNSEEN = (quote(_SIGNS[mark]) for mark in list(Mark)[1:])
# Either stands for a missing value, and a workbook from another release may hold the other.
EMPTY_SIGNS = {_SIGNS[Mark.EMPTY], _SIGNS[Mark.SPACE]}
TARGET = "target"
# LibreOffice's CHOOSE fails beyond 30 values.
_MOST_CHOICES = 29


def signs(coded: Coded) -> Cells:
    """What stands in the cells that hold no number."""
    return _SIGNS[coded.marks]


def number(cell: str, value: str = "") -> str:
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


def add_levels(
    book: Book, table: Table, scope: str, tag: object, field: Field, cell: str, found: Levels
) -> str:
    """A column with a category's cells as they are compared. Returns the formula that numbers
    their levels, from 1, or from 0 for the target."""
    formula = f"IFERROR({level_key(field.levels, cell)},{BAD})"
    # Programs lower a few letters, and write a few numbers, in their own ways.
    texts = Calc(f"{scope}_text_{tag}", formula, np.array(found.keys, dtype=object), scale=np.inf)
    table.add(field.name, book.words("rows.compared"), theme.PLAIN, texts, theme.PLAIN.word)
    key, keys, seen = f"[{texts}]", f"keys_{tag}", len(field.levels) - field.unseen
    listed = [f"[{keys}({i})]" for i in range(1, seen + 1)]
    unknown = f"IF(ISNUMBER(MATCH({key},{keys},0)),{UNSEEN},{BAD})" if field.unseen else BAD
    gap = f"IF(ISBLANK({cell}),{EMPTY},{SPACE})"
    return f'IF({key}="",{gap},{which(key, listed, unknown, int(tag != TARGET))})'


def model_columns(
    book: Book, table: Table, scope: str, cells: Sequence[str], encoded: Encoded, x: Result
) -> Calc:
    """Add each category's columns to a table, and return the model columns, to be placed."""
    for i, found in encoded.levels.items():
        field = book.data.features[i]
        formula = add_levels(book, table, scope, i + 1, field, cells[i], found)
        coded = found.numbers
        levels = Calc(f"{scope}_level_{i + 1}", formula, coded.values, otherwise=signs(coded))
        table.add(field.name, book.words("rows.level"), theme.PLAIN, levels, theme.WHOLE)
    formulas = []
    for j, (i, level) in enumerate(book.rows.terms, 1):
        own = f"[{scope}_level_{i + 1}]"
        indicator = f"IF(ISNUMBER({own}),IF({own}=[term_level({j})],1,0),{own})"
        value = indicator if level else number(cells[i])
        formulas.append(f"IF([{book.rows.on}({i + 1})],{value},0)")
    return Calc.of(x, formulas, by_column=True, otherwise=signs(encoded.x))
