"""The SGD run: the columns of its table, and where it ends."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.arrays import Floats, Ints
from xlgen.engine import logistic, order, sgd
from xlgen.plan import Log, Plan
from xlgen.results import Result, Witness
from xlgen.study.samples import Samples

# The textbook form of E keeps only nine digits just before the other form takes over.
ERROR_SCALE = 100


def start_weights(witness: Witness, plan: Plan) -> Floats:
    given = (witness.typed(each.within(plan)) for each in (inputs.INITIAL_W, inputs.INITIAL_B))
    return np.array(np.append(*given), dtype=float)


def drawn(samples: Samples, chosen_order: str, steps: int) -> Ints:
    """The sample that each update takes."""
    if not samples.count:
        return np.zeros(steps, dtype=np.int64)
    seed = int(samples.witness.typed(inputs.SEED))
    return order.samples(chosen_order, seed, steps, samples.count)


class Predictions(NamedTuple):
    """For each row of the Data sheet. Only z is a number where the inputs are incomplete."""

    z: Result
    y: Result
    predicted: Result


class Training:
    def __init__(self, samples: Samples, plan: Plan, log: Log | None) -> None:
        self._samples, self._witness = samples, samples.witness
        result, typed = self._witness.result, self._witness.typed
        self.eta: float = typed(inputs.ETA)
        self.order: str = typed(inputs.ORDER.within(plan))
        self.start = start_weights(self._witness, plan)
        logged = log and samples.count and self.order == inputs.LOGGED_ORDER
        self.n = log.samples if log and logged else drawn(samples, self.order, plan.steps)
        self.visits = visits = samples.visits(self.n)
        raw = visits.x[visits.places - 1]
        self.x = result("sgd_x", samples.to_model(raw), samples.model_blur(raw))
        self.t = result("sgd_t", visits.t[visits.places - 1])
        # Row k holds the weights after update k; row 0 holds the start.
        self.path = self._path(plan)
        x, before = self.x.values, self.path[:-1]
        sizes = logistic.weighted_sum(np.abs(x), np.abs(before))
        self.z = result("sgd_z", logistic.weighted_sum(x, before), sizes)
        self.y = result("sgd_y", logistic.sigmoid(self.z.values), 1e-3)
        error = logistic.row_errors(self.z.values, np.ones(plan.steps), self.t.values)
        self.loglik = result("sgd_loglik", 0 - error, ERROR_SCALE)
        self.error = result("sgd_error", error, ERROR_SCALE)
        self.residual = result("sgd_residual", self.t.values - self.y.values)
        after = sgd.change(x, self.residual.values, self.eta)
        after += before
        # For each weight, the size of the terms in an update.
        self.weight_scale = self.eta * samples.largest_x
        self.w = result("sgd_w", after[:, :-1], self.weight_scale[None, :-1])
        self.b = result("sgd_b", after[:, -1], self.weight_scale[-1])
        self.final = self.path[-1]

    def _path(self, plan: Plan) -> Floats:
        w = self._witness.seen("sgd_w", plan.steps * plan.inputs)
        b = self._witness.seen("sgd_b", plan.steps)
        if w is None or b is None:
            return self.whole_run()
        # A cell that is no number is reported under its own name; here it must only not spread.
        after = np.column_stack([w.reshape(len(b), -1), b])
        return np.asarray(np.nan_to_num(np.vstack([self.start, after])))

    def whole_run(self) -> Floats:
        """The weights by NumPy alone, from the start to the end."""
        _, places, x, t = self.visits
        return sgd.train(self._samples.to_model(x), t, places, self.start, self.eta)

    @cached_property
    def reproducible_steps(self) -> int:
        return sgd.reproducible_steps(self.x.values, self.y.values, self.eta)

    def predictions(self, scope: str, weights: Floats) -> Predictions:
        samples, result = self._samples, self._witness.result
        z = result(f"{scope}_z", samples.z(weights), samples.z_scale(weights))
        complete = samples.rows.complete.values == 1
        y = result(f"{scope}_y", np.where(complete, logistic.sigmoid(z.values), np.nan))
        classes = logistic.classify(y.values, self._witness.typed(inputs.THRESHOLD))
        return Predictions(z, y, result(f"{scope}_class", np.where(complete, classes, np.nan)))

    @cached_property
    def final_predictions(self) -> Predictions:
        return self.predictions("trained", self.final)

    @cached_property
    def mean_error(self) -> Result:
        """NaN while there are no samples."""
        samples = self._samples
        error = samples.mean_errors(self.path[-1:])[0] if samples.count else np.nan
        return self._witness.result("mean_error", error, samples.error_scale(self.final))

    def curve(self, plan: Plan) -> Ints:
        """Evenly spaced updates to measure the error at. Each costs a pass over the data."""
        cells = plan.room * (plan.inputs + 1)
        most = 100 if cells <= 4000 else 40 if cells <= 10_000 else 20 if cells <= 50_000 else 10
        intervals = min(plan.steps, most)
        return np.arange(intervals + 1) * plan.steps // intervals
