"""From Data's cells to the model's columns, the target and the count.

This is the only working that reads the table's values. Each column is one array formula, since a
spreadsheet takes its time over every formula that it loads.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgen import limits
from xlgen.book import CODES, VALUES, Book
from xlgen.dataset import Field
from xlgen.inputs import USE_INPUT
from xlgen.layout.page import Calc, Fixed
from xlgen.rules import COUNT
from xlgen.workings import encoding
from xlgen.workings.encoding import Coded, Term
from xlgen.workings.names import Names, below_headings


def padded(cells: NDArray[Any], rows: int) -> NDArray[Any]:
    return np.append(cells, np.full(rows - len(cells), None if cells.dtype == object else np.nan))


class Values:
    """`x`, `t` and `counted` stand side by side, and `span` names them as one. A cell that gives
    no number holds a sign, and `marks` says which."""

    def __init__(self, book: Book) -> None:
        self._book, self._section, data = book, book.section("values", VALUES), book.data
        self.counter_role = data.counter.role if data.counter else None
        self.terms = encoding.terms_of(data.features)
        # The Data column behind each column of the span.
        self.fields = [data.features[term.feature] for term in self.terms]
        self.fields += [data.target, *filter(None, [data.counter])]
        self._find_features_in_use()
        self._read()

    def cells(self, field: Field) -> str:
        """A column of the table, as a formula."""
        return below_headings(self._book, f"data_column_{self._book.data.fields.index(field) + 1}")

    def is_switched_off(self, term: Term) -> tuple[str, bool]:
        """As a formula, and now."""
        switch = f"[{self._book.checked(USE_INPUT)}({term.feature + 1})]"
        return f"IFERROR({switch}=0,FALSE)", not self.switches[term.feature]

    def _find_features_in_use(self) -> None:
        """A feature is in use if its switch is on. In the blank workbook, its column must also
        hold something."""
        book, section, features = (
            self._book,
            self._book.section("columns"),
            self._book.data.features,
        )
        switches = book.checked(USE_INPUT)
        self.switches = on = np.array(switches.values, dtype=float)
        formulas = [f"[{switches}({i})]" for i in range(1, len(on) + 1)]
        if not book.plan.rows:
            filled = (f"SIGN(COUNTA({self.cells(field)}))" for field in features)
            formulas = list(map("*".join, zip(formulas, filled, strict=True)))
            on = on * [field.filled.any() for field in features]
        self.on = section.calc("feature_on", formulas, on)
        own = [term.feature for term in self.terms]
        formulas = [f"[{self.on}({i + 1})]" for i in own]
        self.term_on = section.calc("term_on", formulas, self.on.values[None, own], by_column=True)

    def _read(self) -> None:
        book, section, data, room = self._book, self._section, self._book.data, self._book.plan.room
        book.ask(Names)
        columns = [padded(field.cells, room) for field in data.features]
        encoded = encoding.encode(data.features, self.on.values, columns)
        cells = list(map(self.cells, data.features))
        codes = book.section("codes", CODES)
        self.x = encoding.model_columns(book, codes, "row", cells, encoded, self._plain(cells))

        target, counter = data.target, data.counter
        counts = [_whole_numbers(counter, room)] if counter else []
        if target.levels:
            labels = encoding.levels(target, padded(target.cells, room))
            t = labels.numbers._replace(values=labels.numbers.values - 1)
            tag, own = encoding.TARGET, self.cells(target)
            formula = encoding.level_formula(codes, "row", tag, target, own, labels)
        elif self.counter_role == "trials":
            t = _whole_numbers(target, room)
            t = t.admitting(~(t.values > counts[0].values))
            # Any number is less than a sign, so a row without its trials sets no limit.
            formula = self._whole_formula(target, f"*({self.cells(target)}<=row_counted)")
        else:
            t, formula = _whole_numbers(target, room), self._whole_formula(target)
        self.marks = np.column_stack([each.marks for each in (encoded.x, t, *counts)])
        # The start row stands in while there are no samples. It is of neither class.
        section.add(self.x, start=Fixed("", np.zeros((1, book.inputs))))
        self.t = section.calc(
            "row_t", formula, t.values, start=0.5, otherwise=encoding.signs(t), array="whole"
        )
        self.x_with_start = section.with_start("path_x", self.x)
        self.t_with_start = section.with_start("path_t", self.t)
        self.counted = counter and section.calc(
            "row_counted",
            self._whole_formula(counter),
            counts[0].values,
            otherwise=encoding.signs(counts[0]),
            array="whole",
        )
        self.span = section.span("row_values", self.x, self.counted or self.t)

    def _plain(self, columns: list[str]) -> Calc:
        """1 for each feature whose column holds nothing but numbers well within the limit."""
        largest, features = f"{limits.MAGNITUDE**2 / 2:G}", self._book.data.features
        formulas = [
            "0"
            if field.levels
            else f"IFERROR(IF(COUNTA({c})=COUNT({c}),IF(SUMSQ({c})<{largest},1,0),0),0)"
            for field, c in zip(features, columns, strict=True)
        ]
        now = [not field.levels for field in features]
        # It only chooses the quicker of two formulas, so `verify` accepts either answer.
        return self._book.section("columns").add(
            Calc("feature_is_plain", formulas, np.array(now), magnitude=np.inf)
        )

    def _whole_formula(self, field: Field, also: str = "") -> str:
        cells = self.cells(field)
        valid = f"({cells}>=0)*({cells}<={COUNT.high})*({cells}=INT({cells})){also}"
        return encoding.number_formula(field, cells, valid)


def _whole_numbers(field: Field, room: int) -> Coded:
    coded = encoding.numbers(field, padded(field.cells, room))
    size = coded.values
    return coded.admitting((size >= 0) & (size <= COUNT.high) & (size % 1 == 0))
