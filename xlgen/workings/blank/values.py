"""From the pasted columns' codes to the model's columns, for Data's rows and a new case alike."""

import numpy as np

from xlgen.book import VALUES, Book
from xlgen.inputs import USE_INPUT
from xlgen.layout.page import Calc, Entry, Fixed
from xlgen.workings import encoding
from xlgen.workings.blank import keys
from xlgen.workings.blank.columns import Columns
from xlgen.workings.blank.model import Model, Target, live_choice
from xlgen.workings.encoding import UNSEEN, Coded, Mark, Term
from xlgen.workings.names import Names
from xlgen.workings.values import Values
from xlgen.workings.workarounds import are_numbers, remainders

# A case for the table of `audit/blank.py`.
_TRIAL_CASE = {2: 0.3, 3: "North", 4: 41.0, 5: 2.0}


class PastedValues(Values):
    """To what follows, each model column is an input of its own."""

    def __init__(self, book: Book) -> None:
        columns, target, model = book.ask(Columns), book.ask(Target), book.ask(Model)
        names, section = book.ask(Names), book.section("values", VALUES)
        self.counter_role = self.counted = None
        self.terms = [Term(j) for j in range(book.inputs)]
        self.fields = [*names.fields]
        self.on, self.switches = model.on, np.array(book.checked(USE_INPUT).values, dtype=float)
        self.term_on = book.section("columns").calc(
            "term_on", f"SIGN([{model.feature}(j)])", model.feature.values[None] > 0
        )
        codes = columns.codes_formula(f"[{model.term_column}(j)]")
        table = Coded(columns.codes.values, columns.table.marks)
        self.x, marks = _model_columns(book, "row_x", codes, "0*row_number", table)
        section.add(self.x, start=Fixed("", np.zeros((1, book.inputs))))

        own, (values, gaps) = columns.codes_formula(target.column), table
        values, gaps = values[:, target.index], gaps[:, target.index]
        t = Coded(np.where(gaps == Mark.NONE, values == target.code.number, np.nan), gaps)
        self.t = section.calc(
            "row_t",
            _indicator(own, target.code),
            t.values,
            start=0.5,
            otherwise=encoding.signs(t),
            array="whole",
        )
        self.marks = np.column_stack([marks, t.marks])
        self.x_with_start = section.with_start("path_x", self.x)
        self.t_with_start = section.with_start("path_t", self.t)
        self.span = section.span("row_values", self.x, self.t)

    def is_switched_off(self, term: Term) -> tuple[str, bool]:
        """An input that is switched off leaves its room to the others."""
        return "FALSE", False


def _indicator(codes: str, code: object) -> str:
    """1 or 0, and a sign where the codes have one."""
    return f"IFERROR(({codes}={code})/{are_numbers(codes)},{codes})"


def _model_columns(
    book: Book, name: str, codes: str, zeros: str, table: Coded
) -> tuple[Calc, np.ndarray]:
    """Also their marks. `codes` is a formula for term j's column of the table, and `zeros` one for
    the column of a spare term."""
    model = book.ask(Model)
    shape = len(table.values), book.inputs
    x = Coded(np.zeros(shape), np.zeros(shape, dtype=int))
    for j in np.flatnonzero(model.feature.values):
        column, level = int(model.term_column.values[j]) - 1, model.term_level.values[j]
        values, marks = table.values[:, column], table.marks[:, column]
        if level:
            is_unseen = np.isin(values, np.flatnonzero(model.is_unseen[:, column]) + 1)
            marks = np.where(is_unseen, Mark.UNSEEN, marks)
            values = np.where(marks == Mark.NONE, values == level, np.nan)
        x.values[:, j], x.marks[:, j] = values, marks
    level, unseen = f"[{model.term_level}(j)]", f"[{model.term_unseen}(j)]"
    bit, dummy = remainders(f"INT({unseen}/2^{codes})", 2), _indicator(codes, level)
    category = f"IF({unseen}=0,{dummy},IF(IFERROR({bit},0)=1,{UNSEEN},{dummy}))"
    formula = f"IF([{model.feature}(j)]=0,{zeros},IF({level}=0,{codes},{category}))"
    signs = encoding.signs(x)
    return book.calc(
        name, formula, x.values, magnitude=0, otherwise=signs, array="columns"
    ), x.marks


def typed_case(book: Book) -> list[Entry]:
    return [
        book.entry(live_choice(f"new_case_{i}", i, _TRIAL_CASE.get(i), "calculator.value"))
        for i in range(1, book.plan.features + 1)
    ]


def case_columns(book: Book) -> Calc:
    columns, model, section = book.ask(Columns), book.ask(Model), book.section("case")
    entries = book.ask(typed_case)
    typed = [keys.key_of(entry.values) for entry in entries]
    key = section.add(Calc("case_key", list(map(keys.key_formula, entries)), typed))
    each = [columns.coded(j, [own]) for j, own in zip(model.indexes, typed, strict=True)]
    coded = Coded(*map(np.concatenate, zip(*each, strict=True)))
    formula = columns.code_formula(f"[{key}]", f"[{model.column}]")
    code = section.calc(
        "case_code", formula, coded.values, magnitude=0, otherwise=encoding.signs(coded)
    )
    # As a row of the table, with a place for the target.
    place = book.ask(Target).index
    table = Coded(np.insert(coded.values, place, 0)[None], np.insert(coded.marks, place, 0)[None])
    codes = f"INDEX({code},[{model.feature}(j)])"
    return section.add(_model_columns(book, "case_x", codes, "0", table)[0])
