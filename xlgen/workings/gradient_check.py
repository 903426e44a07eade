"""A check of batch descent's first gradient against central differences."""

import numpy as np

from xlgen.book import Book
from xlgen.inputs import Input
from xlgen.layout import phrases
from xlgen.layout.page import Calc
from xlgen.rules import Interval
from xlgen.workings.batch import Batch
from xlgen.workings.design import Design
from xlgen.workings.loss import Loss
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples

NUDGE = Input("nudge_size", Interval(0.00000001, 1), 0.00001, 0.0003)
# Each weight that is checked costs two passes over a column, and a row of the screen.
_MOST_CHECKED = 6
# Two slopes along z agree if they differ by less than this share of the error.
_AGREEMENT = 0.000001
# The rounding in an error, as a share of what `verify` allows for it. Dividing by h magnifies it.
_ROUNDING = 1e-4


class GradientCheck:
    """Columns for the Batch sheet to place. The bias comes first, as it does in the design."""

    def __init__(self, book: Book) -> None:
        self._book, self._batch, design = book, book.ask(Batch), book.ask(Design)
        size, count = book.checked(NUDGE), min(book.inputs + 1, _MOST_CHECKED)
        # For each row here, the weight's place among SGD's.
        self._weights = weights = [book.inputs, *range(count - 1)]
        labels = book.ask(Names).weight_labels("nudge_labels")
        self.labels = Calc(
            labels.name, [labels.formula[j] for j in weights], [labels.values[j] for j in weights]
        )
        largest_x = f"[{design.reach}(1,k)]*[{design.gain}(1,k)]+ABS([{design.shift}(1,k)])"
        self.h = h = book.calc(
            "nudge_h",
            f"{size}/MAX(1,{largest_x})",
            size.values / np.maximum(design.largest_x[weights], 1),
            magnitude=0,
        )
        self.up, self.down = up, down = self._errors()
        self.slope = slope = book.calc(
            "nudge_slope",
            f"([{up}]-[{down}])/(2*[{h}])",
            (up.values - down.values) / (2 * h.values),
            magnitude=_ROUNDING * np.asarray(up.magnitude) / h.values,
        )
        gradients = self._batch.gradients
        self.gradient = gradient = book.calc(
            "nudge_gradient",
            [f"[{gradients}(1,{j + 1})]" for j in weights],
            gradients.values[0, weights],
        )
        gaps = np.abs(slope.values - gradient.values) * h.values / size.values
        test = f"ABS([{slope}]-[{gradient}])*[{h}]/{size}<={_AGREEMENT:.6f}*(1+[{up}])"
        words = book.say("batch.agrees"), book.say("batch.differs")
        verdicts = [
            phrases.when(test, each, *words) for each in gaps <= _AGREEMENT * (1 + up.values)
        ]
        self.verdict = phrases.column("nudge_verdict", verdicts)

    def _errors(self) -> tuple[Calc, Calc]:
        """The mean error with each start weight in turn moved up by h, and with it moved down."""
        book, start, count = self._book, self._batch.start, len(self._weights)
        design, loss, samples = book.ask(Design), book.ask(Loss), book.ask(Samples)
        section, nudges = book.section("batch"), np.eye(book.inputs + 1)[self._weights]
        nudges = np.vstack([sign * nudges * self.h.values[:, None] for sign in (1, -1)])
        # Each nudge changes only the first few coefficients of the design, so one z serves for all.
        changes = section.calc(
            "nudge_changes",
            [
                f"{sign}[{self.h}({i})]*[{design.mapping}(1:{count},{weight + 1})]"
                for sign in ("", "-")
                for i, weight in enumerate(self._weights, 1)
            ],
            design.mapping.values[:count] @ nudges.T,
            magnitude=0,
            by_column=True,
            array="columns",
        )
        # The usual start is all 0, and then that z needs no pass.
        at_start = f"IF(OR({start}),{design.z_formula(start)},0)"
        z = f"({at_start}+MMULT([{design.matrix}(:,1:{count})],{changes}))"
        largest = design.largest_z_formula(design.coefficients_formula(start))
        magnitude = float(loss.magnitude(start.values[0]))
        errors = section.calc(
            "nudge_errors",
            f"TRANSPOSE({loss.totals_formula(z, samples.training, largest)})/{samples.divisor}",
            loss.mean(start.values + nudges),
            magnitude=magnitude,
            array="whole",
        )

        def part(name: str, rows: range) -> Calc:
            cells = [f"[{errors}({row + 1})]" for row in rows]
            return book.calc(name, cells, errors.values[rows], magnitude=magnitude)

        return part("nudge_up", range(count)), part("nudge_down", range(count, 2 * count))
