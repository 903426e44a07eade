"""The data as the models see them.

Every pass over the data reads one matrix, the design: a 1 and the inputs, each less its median.
That keeps every digit under a large offset or beside an outlier. `mapping` turns SGD's weights,
bias last, into coefficients for it, intercept first.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.engine import logistic
from xlgen.study.rows import Rows, Weights

# Of a standard deviation: a value no further than this beyond the training data is within them.
RANGE_SLACK = 1e-9
# A column that spans less counts as constant, since the square of its spread would come to 0.
LEAST_RANGE = 1e-140


class Visits(NamedTuple):
    """Some samples: for each, its Data row from 1, and its place from 1 in `x` and `t`."""

    rows: Ints
    places: Ints
    x: Floats
    t: Floats


class Samples:
    def __init__(self, rows: Rows, scale: bool) -> None:
        self.rows, self.scale, self.witness = rows, scale, rows.witness
        result, x, count = self.witness.result, rows.x.values, rows.training.count.values
        self.count, self.divisor = int(rows.count.number), rows.divisor.number
        columns = (column[~np.isnan(column)] for column in x.T)
        medians = [[_median(column) if len(column) else 0 for column in columns]]
        size = np.fmax.reduce(np.abs(x), axis=0, initial=0)[None]
        self.centre = result("term_centre", medians, size * 1e-4)
        centre = self.centre.values
        # A file saved with 15 digits blurs a large centre, and that shows in what is left of x.
        exact = np.nan_to_num(x - centre)
        self.centred = result("row_centred", exact, np.abs(centre) * 1e-4)
        self.design = np.column_stack([rows.complete.values, self.centred.values])
        centred = self.centred.values
        self.least = result("term_least", [centred.min(axis=0)], 0)
        self.most = result("term_most", [centred.max(axis=0)], 0)
        used = centred[count > 0] if self.count else 0 * centre
        self.low = result("term_low", [used.min(axis=0)], 0)
        self.high = result("term_high", [used.max(axis=0)], 0)
        self.varies = result("term_varies", self.high.values - self.low.values > LEAST_RANGE)
        typical = count @ np.abs(centred) / self.divisor
        self.offset = result("term_offset", [count @ centred / self.divisor], typical)
        self.mean = result("data_mean", centre + self.offset.values, np.abs(centre) + typical)
        self.squares = result("term_squares", [(centred**2).sum(axis=0)], 0)
        spread = np.sqrt(count @ (centred - self.offset.values) ** 2 / self.divisor)
        spread = np.where(self.varies.values == 1, spread, 1)
        self.spread = result("data_spread", spread, typical * 1e-4)
        # SGD's inputs are gain * design + shift, with the bias's 1 first.
        spread = self.spread.values[0]
        gain = 1 / spread if scale else np.ones(len(spread))
        shift = -self.offset.values[0] / spread if scale else centre[0]
        self.gain = result("term_gain", [np.append(1, gain)], 0)
        self.shift = result("term_shift", [np.append(0, shift)], 0)
        reach = np.maximum(self.high.values, -self.low.values)
        self.reach = result("term_reach", [np.append(1, reach)], 0)
        extent = np.maximum(self.most.values, -self.least.values)
        self.extent = result("term_extent", [np.append(1, extent)], 0)
        exact = np.diag(self.gain.values[0])
        exact[0] += self.shift.values[0]
        self.mapping = result("weights_mapping", np.roll(exact, -1, axis=1), 0)
        self._typical = np.append(1, typical)

    def to_model(self, x: Floats) -> Floats:
        """Inputs as SGD and batch descent train on them."""
        return (x - self.mean.values[0]) / self.spread.values[0] if self.scale else x

    def model_blur(self, x: Floats) -> Floats | float:
        """The size of the terms behind `to_model`."""
        return 1e-4 * np.abs(x) / self.spread.values[0] if self.scale else 0

    def outside(self, centred: Floats) -> Floats:
        """How many of each row's inputs lie beyond the training data's."""
        beyond = np.maximum(self.low.values - centred, centred - self.high.values)
        return np.asarray((beyond / self.spread.values > RANGE_SLACK).sum(axis=1))

    def visits(self, n: Ints) -> Visits:
        """Sample 0 stands in while there are none: it has no inputs, and is of neither class."""
        rows = np.searchsorted(self.rows.before.values, n - 0.5)
        x = np.vstack([0 * self.centre.values, np.nan_to_num(self.rows.x.values)])
        if not self.rows.has_trials:
            return Visits(rows, rows + 1, x, np.append(0.5, self.rows.t.values))
        last_one = np.append(-1, self.rows.before.values + self.rows.training.ones.values)
        places = 2 * rows + (n <= last_one[rows]) + 1
        return Visits(rows, places, np.repeat(x, 2, axis=0), np.arange(2.0 * len(x)) % 2)

    def listed(self, n: Ints) -> tuple[Floats, Floats]:
        """Some samples' inputs, in the data's units, and their targets."""
        _, places, x, t = self.visits(n)
        return x[places - 1], t[places - 1]

    def z(self, weights: Floats) -> Floats:
        """Each row's z, for one set of weights or, a row each, for several."""
        return np.asarray(weights @ self.mapping.values.T @ self.design.T)

    def z_scale(self, weights: Floats) -> Floats:
        return np.asarray(1 + np.abs(weights) @ np.abs(self.mapping.values.T) @ self._sizes.T)

    @cached_property
    def _sizes(self) -> Floats:
        return np.abs(self.design)

    def mean_errors(self, path: Floats, among: Weights | None = None) -> Floats:
        count, ones = (among or self.rows.training).values
        chunks = np.array_split(path, len(path) * len(count) // 1_000_000 + 1)
        totals = [logistic.row_errors(self.z(part), count, ones).sum(axis=1) for part in chunks]
        return np.asarray(np.concatenate(totals) / max(count.sum(), 1))

    def gradients(self, weights: Floats) -> Floats:
        """The slope of the mean error along each weight."""
        count, ones = self.rows.training.values
        excess = count * logistic.sigmoid(self.z(weights)) - ones
        return np.asarray(excess @ self.design @ self.mapping.values / self.divisor)

    @cached_property
    def typical_x(self) -> Floats:
        """About the mean size of each of SGD's inputs, and 1 for the bias."""
        return np.asarray(self._typical @ np.abs(self.mapping.values))

    @cached_property
    def largest_x(self) -> Floats:
        return np.asarray(self.reach.values[0] @ np.abs(self.mapping.values))

    def error_scale(self, weights: Floats) -> Floats:
        """The size of the terms behind a mean error."""
        return 1 + np.abs(weights) @ self.typical_x

    def in_data_units(self, weights: Floats) -> tuple[Floats, Floats]:
        """Weights for the inputs as typed, and the size of the terms behind them."""
        if not self.scale:
            return weights, np.ones(len(weights))
        slopes, mean = weights[:-1] / self.spread.values[0], self.mean.values[0]
        sizes = np.abs(slopes) + 1 / self.spread.values[0]
        return np.append(slopes, weights[-1] - slopes @ mean), np.append(
            sizes, 1 + abs(weights[-1]) + sizes @ np.abs(mean)
        )


def _median(values: Floats) -> float:
    # np.median would import numpy.ma, which is slow to load.
    middle = [(len(values) - 1) // 2, len(values) // 2]
    return float(np.partition(values, middle)[middle].sum() / 2)
