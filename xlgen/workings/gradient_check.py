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
        self.up, self.down = up, down = self._error("nudge_up", 1), self._error("nudge_down", -1)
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

    def _error(self, name: str, sign: int) -> Calc:
        """The mean error with each start weight in turn moved by h, up or down."""
        book, start = self._book, self._batch.start
        design, loss, samples = book.ask(Design), book.ask(Loss), book.ask(Samples)
        beta, count = design.coefficients_formula(start), len(self._weights)
        x, gain, shift = (
            f"[{each}(:,1:{count})]" for each in (design.matrix, design.gain, design.shift)
        )
        moves = f"({x}*{gain}+{shift})*TRANSPOSE({self.h})"
        z = f"(MMULT({design.matrix},{beta}){'+' if sign > 0 else '-'}{moves})"
        totals = loss.totals_formula(z, samples.training, design.largest_z_formula(beta))
        nudges = np.eye(book.inputs + 1)[self._weights] * self.h.values[:, None]
        return book.calc(
            name,
            f"TRANSPOSE({totals})/{samples.divisor}",
            loss.mean(start.values + sign * nudges),
            magnitude=float(loss.magnitude(start.values[0])),
            array="whole",
        )
