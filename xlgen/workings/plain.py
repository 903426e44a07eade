"""The samples of a plain workbook, in which row n of Data is sample n.

Every row must be a complete training sample, so nothing is encoded, switched off, counted or held
out. Any edit that breaks this rule stops the results, and gets a message.
"""

import numpy as np

from xlgen import inputs, limits
from xlgen.arrays import Ints
from xlgen.book import VALUES, Book
from xlgen.dataset import Dataset, Field
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.section import Section
from xlgen.plan import Plan
from xlgen.results import Witness
from xlgen.workings import encoding
from xlgen.workings.encoding import Coded, Mark
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples, Visits, Weights
from xlgen.workings.values import Values
from xlgen.workings.workarounds import are_numbers

# The SGD table reads these yellow cells directly, so it cannot fail by itself if one is bad.
_READ_UNCHECKED = inputs.ETA, inputs.INITIAL_W, inputs.INITIAL_B
# The documented names of formula cells, which stay defined even if no visible formula spells them.
PUBLIC_NAMES = """
    sgd_n sgd_z sgd_y sgd_loglik sgd_error sgd_w sgd_b final_w final_b final_original
    shown_n shown_t shown_z shown_y shown_error shown_residual
    shown_x shown_before shown_change shown_after
    shown_mean_error shown_log_likelihood shown_likelihood shown_accuracy
    mean_error log_likelihood likelihood accuracy
    derivation_likelihood derivation_log_likelihood derivation_error derivation_gradient
    derivation_batch_change derivation_batch_after derivation_sgd_change derivation_sgd_after
    row_x row_t sample_y sample_class data_mean data_spread reference_check
    log_expected log_difference log_first
    exercise_eta exercise_start exercise_x1 exercise_x2 exercise_t
    exercise_marks exercise_hints exercise_key exercise_score
    odds_from_p odds_logit_from_p odds_from_logit odds_p_from_logit
    function_value distribution_between quantile_value
""".split()  # noqa: SIM905


def is_possible(plan: Plan, data: Dataset, witness: Witness) -> bool:
    """Whether a workbook has no use for anything that a plain one leaves out."""
    has_codes = any(not isinstance(code, str) for f in data.features for code in f.missing)
    is_numeric = data.target.levels == (0, 1) and not any(f.levels for f in data.features)
    is_complete = all(field.filled.all() for field in (*data.features, data.target))
    uses_all = all(witness.typed(inputs.USE_INPUT.within(plan)))
    is_weighted = data.counter or witness.typed(inputs.HOLDOUT)
    return (
        plan.is_fixed
        and is_numeric
        and is_complete
        and uses_all
        and not (has_codes or is_weighted or "fit" in plan.sheets)
    )


def simplify(book: Book) -> Book:
    """Give a plain workbook its own workings. Call this before anything is asked for."""
    if book.plan.plain:
        book.stand_ins = {Values: PlainValues, Rows: PlainRows, Samples: PlainSamples}
    return book


class PlainValues(Values):
    """A copy of the table, for the charts, the scores and the checks. SGD does not read it."""

    def __init__(self, book: Book) -> None:
        self._book, section, data = book, book.section("values", VALUES), book.data
        book.ask(Names)
        self.fields, self.counter_role = [*data.features, data.target], None
        values, marks = map(np.column_stack, zip(*map(_coded, self.fields), strict=True))
        # A gap is as bad as a text here.
        self.marks = np.where(marks == Mark.NONE, Mark.NONE, Mark.BAD)
        *x, t = map(self._formula, self.fields)
        self.x = section.calc(
            "row_x", x, values[:, :-1], magnitude=0, by_column=True, array="columns"
        )
        self.t = section.calc("row_t", t, values[:, -1], array="whole")
        self.span = section.span("row_values", self.x, self.t)

    def _formula(self, field: Field) -> str:
        cells = self.cells(field)
        valid = f"ABS({cells})<={limits.MAGNITUDE:G}"
        if field.role == "target":
            valid = f"({cells}=0)+({cells}=1)"
        return f"IFERROR({cells}/({are_numbers(cells)}*({valid})),{encoding.BAD})"


def _coded(field: Field) -> Coded:
    coded = encoding.numbers(field, field.cells)
    return coded.admitting(np.isin(coded.values, (0, 1))) if field.role == "target" else coded


class PlainRows(Rows):
    def __init__(self, book: Book) -> None:
        numbers = np.arange(1, book.plan.rows + 1)
        self.position = book.section("values", VALUES).add(Fixed("row_number", numbers))
        self.values = values = book.ask(Values)
        self.x, self.t, self.counted, self.has_trials = values.x, values.t, None, False
        # Every input is in use, and no row is left out. These need no cells.
        self.switches, self.terms = np.ones(book.inputs), encoding.terms_of(book.data.features)
        self.incomplete = self.flagged = Calc("0", "0", 0)
        self.complete = book.calc(
            "row_one", f"SIGN({self.position})", np.sign(numbers), array="whole"
        )


class PlainSamples(Samples):
    """A sample's place is its number."""

    def __init__(self, book: Book) -> None:
        self._book, self._rows = book, book.ask(Rows)
        rows, counts, self.size = self._rows, book.section("counts"), book.plan.rows
        self.per_row, self.training = rows.complete, Weights(rows.complete, rows.t)
        self.before = book.section("values", VALUES).calc(
            "row_before", f"{rows.position}-1", rows.position.values - 1, array="whole"
        )
        # Every result stands on N, so a fault in the table or in the training stops them all.
        valid = ",".join(book.checked(cell).name for cell in _READ_UNCHECKED)
        formula = f"IF(AND(data_fault=0,COUNT({valid})={book.inputs + 2}),{self.size},NA())"
        self.count = self.divisor = counts.calc("sample_count", formula, self.size)
        self.positives = counts.calc("sample_positives", f"SUM({rows.t})", rows.t.values.sum())

    def visits(self, n: Ints) -> Visits:
        return Visits(n, n, self._rows.x.values, self._rows.t.values)

    def places(self, section: Section, name: str, n: Calc) -> Calc:
        return n

    def row_formula(self, place: object) -> str:
        return str(place)

    def x_formula(self, place: object, j: int) -> str:
        return self._on_data(self._book.data.features[j - 1], place)

    def t_formula(self, place: object, n: object) -> str:
        return self._on_data(self._book.data.target, n)

    def _on_data(self, field: Field, n: object) -> str:
        """The column is given by its address, so that the formula bar shows where it is."""
        column = self._book.data.fields.index(field) + 1
        return f"INDEX([data_column_{column}(:,1)],data_top+{n})"
