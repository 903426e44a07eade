"""What kind of row each row of the Data sheet is."""

from enum import IntEnum

import numpy as np

from xlgen.book import ROWS, Book
from xlgen.dataset import Field
from xlgen.layout.page import Calc, Fixed
from xlgen.workings import encoding, formulas
from xlgen.workings.encoding import Mark
from xlgen.workings.values import Values
from xlgen.workings.workarounds import are_numbers, count_equal


class Kind(IntEnum):
    EMPTY = 1
    LABELLED = 2
    TO_PREDICT = 3
    INCOMPLETE = 4
    # A bad value in a row with no target affects that row alone. In any other, it stops everything.
    FLAGGED = 5
    BAD = 6


class Rows:
    def __init__(self, book: Book) -> None:
        self._book, self._section = book, book.section("kinds", ROWS)
        self.position = self._section.add(Fixed("row_number", np.arange(1, book.plan.room + 1)))
        self.values = values = book.ask(Values)
        self.x, self.t, self.counted = values.x, values.t, values.counted
        self.terms, self.switches = values.terms, values.switches
        self.on, self.term_on = values.on, values.term_on
        # Whether the target counts successes, so that a row may hold samples of both classes.
        self.has_trials = values.counter_role in ("trials", "failures")
        self._classify()
        self.incomplete = self._count("rows_incomplete", Kind.INCOMPLETE)
        self.flagged = self._count("rows_flagged", Kind.FLAGGED)

    def value_column(self, field: Field) -> int:
        return self.values.fields.index(field) + 1

    def _count(self, name: str, kind: Kind) -> Calc:
        rows = (self.kind.values == kind).sum()
        return self._book.section("counts").calc(name, count_equal(self.kind, kind), rows)

    def bad_formula(self, weights: object) -> str:
        """For each row, the total weight of the columns in which it has a bad value."""
        return f"MMULT(1*({self.values.span}={encoding.BAD}),{weights})"

    def _classify(self) -> None:
        section, marks, d = self._section, self.values.marks, self._book.inputs
        on, is_number = self.term_on, marks == Mark.NONE
        in_use = self._book.section("counts").calc("terms_in_use", f"SUM({on})", on.values.sum())
        found = section.calc(
            "row_inputs",
            f"MMULT(1*{are_numbers(self.x)},TRANSPOSE({on}))",
            is_number[:, :d] @ on.values[0],
            array="whole",
        )
        is_bad, no_target = (marks == Mark.BAD).any(axis=1), marks[:, d] == Mark.EMPTY
        empty = [f"({found}=0)"]
        empty += [f"({each}={encoding.EMPTY})" for each in (self.t, self.counted) if each]
        # A level that has no term is no number, but its row is not empty.
        unseen = {self.value_column(field) for field in self.values.fields if field.unseen}
        empty += [f"([{self.x}(:,{j})]<>{encoding.UNSEEN})" for j in sorted(unseen)]
        is_empty = (found.values == 0) & (marks[:, d:] == Mark.EMPTY).all(axis=1)
        has_inputs, is_whole = f"({found}={in_use})", found.values == in_use.number
        outcome = "*".join(are_numbers(each) for each in (self.t, self.counted) if each)
        # The commonest kind comes first, since LibreOffice goes through the tests row by row.
        rules = {
            Kind.LABELLED: (f"{has_inputs}*{outcome}", is_whole & is_number[:, d:].all(axis=1)),
            Kind.EMPTY: ("*".join(empty), is_empty & (marks != Mark.UNSEEN).all(axis=1)),
            Kind.TO_PREDICT: (f"{has_inputs}*({self.t}={encoding.EMPTY})", is_whole & no_target),
        }
        tests = {code: test for code, (test, _) in rules.items()}
        if_sound = formulas.first_that_holds(tests, Kind.INCOMPLETE)
        sound = np.select([holds for _, holds in rules.values()], list(rules), Kind.INCOMPLETE)
        if_bad = f"IF({self.t}={encoding.EMPTY},{Kind.FLAGGED},{Kind.BAD})"
        each = self._book.section("columns").add(Fixed("column_one", np.ones(marks.shape[1])))
        self.kind = kind = section.calc(
            "row_kind",
            f"IF({self.bad_formula(each)},{if_bad},{if_sound})",
            np.where(is_bad, np.where(no_target, Kind.FLAGGED, Kind.BAD), sound),
            array="whole",
        )
        # 1 if the row has every input. The design places it, as its column for the intercept.
        self.complete = self._book.calc(
            "row_one",
            f"{has_inputs}*({kind}>{Kind.EMPTY})",
            is_whole & (kind.values > Kind.EMPTY),
            array="whole",
        )
