"""Each row of the Data sheet as numbers, and what kind of row it is."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgen.book import ROWS, Book
from xlgen.dataset import Field
from xlgen.inputs import USE_INPUT
from xlgen.layout.page import Calc, Fixed
from xlgen.rules import COUNT
from xlgen.workings import encoding, formulas
from xlgen.workings.encoding import Coded, Mark
from xlgen.workings.names import Names
from xlgen.workings.workarounds import count_equal


class Kind(IntEnum):
    EMPTY = 1
    LABELLED = 2
    TO_PREDICT = 3
    INCOMPLETE = 4
    UNSEEN = 5
    BAD = 6


def padded(cells: NDArray[Any], rows: int) -> NDArray[Any]:
    return np.append(cells, np.full(rows - len(cells), None if cells.dtype == object else np.nan))


class Rows:
    def __init__(self, book: Book) -> None:
        self._book, self._section, data = book, book.section("values", ROWS), book.data
        self.has_trials = bool(data.counter and data.counter.role == "trials")
        self.terms = encoding.terms_of(data.features)
        # The Data column behind each model column, the target, and the count if there is one.
        self.value_fields = [data.features[term.feature] for term in self.terms]
        self.value_fields += [data.target, *filter(None, [data.counter])]
        self._find_columns_in_use()
        self._read_values()
        self._classify()

    def value_column(self, field: Field) -> int:
        return self.value_fields.index(field) + 1

    def _find_columns_in_use(self) -> None:
        """A feature is in use if its switch is on and its column holds something."""
        book, names, section = self._book, self._book.ask(Names), self._book.section("columns")
        switches = book.checked(USE_INPUT)
        self.switches = np.array(switches.values, dtype=float)
        features = len(self.switches)
        below = [f"COUNTA(data_column_{i})-COUNTA([data_head(:,{i})])" for i in names.places]
        for i in range(features):
            below[i] = f"IF([{switches}({i + 1})]=0,0,{below[i]})"
        counts = np.array([field.filled.sum() for field in names.fields], dtype=float)
        counts[:features] *= self.switches
        self.filled = section.add(Calc("column_filled", below, counts))
        on = [f"SIGN([{self.filled}({i + 1})])" for i in range(features)]
        self.on = section.calc("feature_on", on, counts[:features] > 0)
        own = [term.feature for term in self.terms]
        on = [f"[{self.on}({i + 1})]" for i in own]
        self.term_on = section.calc("term_on", on, self.on.values[None, own], by_column=True)
        d = book.inputs
        self._terms_off = section.calc(
            "terms_off", f"{d}-SUM({self.term_on})", d - self.term_on.values.sum()
        )

    def _read_values(self) -> None:
        book, section, data, room = self._book, self._section, self._book.data, self._book.plan.room
        number, top = Fixed("row_number", np.arange(1, room + 1)), book.ask(Names).heading_row
        section.add(number)
        at = section.add(Calc("row_at", f"{top}+[{number}]", number.values + top.values))
        # By address, since LibreOffice would spell a name out again in every cell on opening.
        cell = {
            field: f"INDEX([data_column_{i}(:,1)],[{at}])" for i, field in enumerate(data.fields, 1)
        }
        columns = [padded(field.cells, room) for field in data.features]
        encoded = encoding.encode(data.features, self.on.values, columns)
        self.x = encoding.model_columns(
            book, section, "row", [cell[field] for field in data.features], encoded
        )

        target, counter = data.target, data.counter
        counts = [_whole_numbers(padded(counter.cells, room))] if counter else []
        if self.has_trials:
            t = _whole_numbers(padded(target.cells, room))
            t = t.admitting(~(t.values > counts[0].values))
            at_most = f"IF(ISNUMBER([row_counted]),{cell[target]}<=[row_counted],TRUE)"
            formula = _whole_formula(cell[target], at_most)
        else:
            labels = encoding.levels(target, padded(target.cells, room))
            t = labels.numbers._replace(values=labels.numbers.values - 1)
            tag = encoding.TARGET
            formula = encoding.level_formula(section, "row", tag, target, cell[target], labels)
        self.marks = np.column_stack([each.marks for each in (encoded.x, t, *counts)])
        # The start row stands in while there are no samples. It is of neither class.
        section.add(self.x, start=Fixed("", np.zeros((1, book.inputs))))
        self.t = section.calc("row_t", formula, t.values, start=0.5, otherwise=encoding.signs(t))
        self.x_with_start = section.with_start("path_x", self.x)
        self.t_with_start = section.with_start("path_t", self.t)
        self.counted = None
        if counter:
            formula, signs = _whole_formula(cell[counter]), encoding.signs(counts[0])
            self.counted = section.calc("row_counted", formula, counts[0].values, otherwise=signs)
        self.values = section.span("row_values", self.x, self.counted or self.t)

    def _classify(self) -> None:
        section, marks, d = self._book.section("kinds", ROWS), self.marks, self._book.inputs
        values, width = f"[{self.values}(k,:)]", marks.shape[1]
        # Only the signs that these columns can hold are looked for.
        has_unseen = any(field.unseen for field in self.value_fields)
        has_spaces = any(field.levels for field in self.value_fields[:-1])
        signs = [encoding.EMPTY, *[encoding.SPACE] * has_spaces, *[encoding.UNSEEN] * has_unseen]
        first_gap = ",".join(f"IFERROR(MATCH({sign},{values},0),{width})" for sign in signs)
        gaps, bad = marks != Mark.NONE, marks == Mark.BAD
        first = np.where(bad.any(axis=1), bad.argmax(axis=1), gaps.argmax(axis=1))
        # The first bad column, or else the first with a gap; 0 if there is none.
        self.gap = section.calc(
            "row_gap",
            f"IF(COUNT({values})={width},0,"
            f"IFERROR(MATCH({encoding.BAD},{values},0),MIN({first_gap})))",
            (first + 1) * gaps.any(axis=1),
        )
        gap, mark = f"[{self.gap}]", marks[np.arange(len(marks)), first]
        sign, off = f"INDEX({values},1,{gap})", self._terms_off
        rules = {
            Kind.LABELLED: (f"{gap}=0", mark == Mark.NONE),
            Kind.BAD: (f"{sign}={encoding.BAD}", mark == Mark.BAD),
            Kind.EMPTY: (f"COUNT({values})={off}", (~gaps).sum(axis=1) == off.number),
            Kind.TO_PREDICT: (f"{gap}={d + 1}", first == d),
        }
        if has_unseen:
            rules[Kind.UNSEEN] = f"{sign}={encoding.UNSEEN}", mark == Mark.UNSEEN
        kind = np.select([holds for _, holds in rules.values()], list(rules), Kind.INCOMPLETE)
        tests = {code: test for code, (test, _) in rules.items()}
        self.kind = section.calc(
            "row_kind", formulas.first_that_holds(tests, Kind.INCOMPLETE), kind
        )
        filled = f"IF(COUNT([{self.x}(k,:)])={d},1,0)"
        # 1 if the row has every input. The design places it, as its column for the intercept.
        self.complete = self._book.calc(
            "row_one",
            f"IF([{self.kind}]={Kind.LABELLED},1,IF([{self.kind}]={Kind.EMPTY},0,{filled}))",
            ~gaps[:, :d].any(axis=1) & (kind != Kind.EMPTY),
        )
        left_out = (Kind.INCOMPLETE, Kind.UNSEEN)
        self.incomplete = self._book.section("counts").calc(
            "rows_incomplete",
            "+".join(count_equal(self.kind, each) for each in left_out),
            np.isin(kind, left_out).sum(),
        )


def _whole_numbers(cells: NDArray[Any]) -> Coded:
    coded = encoding.numbers(cells)
    size = coded.values
    return coded.admitting((size >= 0) & (size <= COUNT.high) & (size % 1 == 0))


def _whole_formula(cell: str, also: str = "TRUE") -> str:
    valid = f"AND({cell}>=0,{cell}<={COUNT.high},{cell}=INT({cell}),{also})"
    return encoding.number_formula(cell, f"IF({valid},{cell},{encoding.BAD})")
