"""The mean error over all the samples, and its gradient, at any of SGD's weights.

Each formula passes over all the data, and must be array-entered. These are where a spreadsheet
spends its time, so each reads the design as seldom as it can.
"""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.layout.page import Calc
from xlgen.workings import formulas
from xlgen.workings.design import Design
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples, Weights

# NumPy works on no more values of z at once than this.
_MOST_AT_ONCE = 1_000_000


class Loss:
    def __init__(self, book: Book) -> None:
        self._rows, self._samples = book.ask(Rows), book.ask(Samples)
        self._book, self._design = book, book.ask(Design)

    def mean(self, path: Floats, among: Weights | None = None) -> Floats:
        """The mean error at each row of weights, by default of the training samples."""
        count, ones = (among or self._samples.training).values
        chunks = np.array_split(path, len(path) * len(count) // _MOST_AT_ONCE + 1)
        totals = [logistic.row_errors(self._design.z(part), count, ones).sum(1) for part in chunks]
        return np.asarray(np.concatenate(totals) / max(count.sum(), 1))

    def mean_formula(self, weights: object) -> str:
        """A column with the training samples' mean error at each row of weights."""
        design, samples = self._design, self._samples
        largest = design.largest_z_formula(design.coefficients_formula(weights))
        totals = self.totals_formula(design.z_formula(weights), samples.training, largest)
        return f"TRANSPOSE({totals})/{samples.divisor}"

    def magnitude(self, weights: Floats) -> Floats:
        """Of a mean error."""
        return 1 + np.abs(weights) @ self._design.typical_x

    def gradient(self, weights: Floats) -> Floats:
        """The slope of the training samples' mean error along each weight."""
        design, (count, ones) = self._design, self._samples.training.values
        excess = count * logistic.sigmoid(design.z(weights)) - ones
        sums = excess @ design.matrix.values
        return np.asarray(sums @ design.mapping.values / self._samples.divisor.number)

    def gradient_formula(self, weights: object) -> str:
        design = self._design
        expected = f"{design.weights}*{formulas.sigmoids(design.z_formula(weights))}"
        sums = f"MMULT(TRANSPOSE({expected}),{design.matrix})-TRANSPOSE({design.positive_sums})"
        return f"MMULT({sums},{design.mapping})/{self._samples.divisor}"

    def totals_formula(self, z: str, among: Weights, largest_z: str) -> str:
        """A row with the total error for each column of z. No row's z is larger in size than
        `largest_z`."""
        return self._plain_if_possible(z, among.count, largest_z, self._safe_totals(z, among))

    def split_totals(self, name: str, path: Floats, formula: str) -> Calc:
        """For each row of weights, the total error of the training samples and of the held-out
        ones. `formula` holds `split_totals_formula`."""
        sets = self._samples.training, self._samples.held
        counts = np.column_stack([each.count.values for each in sets])
        means = [
            self.mean(path, each) if each.count.values.any() else np.zeros(len(path))
            for each in sets
        ]
        return self._book.calc(
            name,
            formula,
            np.column_stack(means) * counts.sum(axis=0),
            magnitude=self._design.z_magnitude(path) @ counts,
            array="whole",
        )

    def split_totals_formula(self, z: str, largest_z: str) -> str:
        """A row of those two totals for each column of z. One pass serves for both."""
        samples = self._samples
        held = f"IF({samples.held_count}>0,{self._safe_totals(z, samples.held)},0)"
        safe = f"{self._safe_totals(z, samples.training)}*{{1;0}}+{held}*{{0;1}}"
        return f"TRANSPOSE({self._plain_if_possible(z, samples.both, largest_z, safe)})"

    def _safe_totals(self, z: str, among: Weights) -> str:
        return f"MMULT(TRANSPOSE({self._rows.complete}),{formulas.row_errors(z, *among)})"

    def _plain_if_possible(self, z: str, count: object, largest_z: str, safe: str) -> str:
        """The safe form needs z three times, so the plain one is used wherever it cannot overflow.
        The plain one takes each row to be of one class."""
        if self._rows.has_trials:
            return safe
        plain = f"MMULT(TRANSPOSE({count}),LN(1+EXP((1-2*({self._rows.t}=1))*{z})))"
        return f"IF({largest_z}<{logistic.LARGEST_EXPONENT},{plain},{safe})"
