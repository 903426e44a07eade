"""The SGD run: the columns of its table, and where it ends."""

from functools import cached_property

import numpy as np

from xlgen.engine import logistic, order, sgd
from xlgen.engine.logistic import Floats
from xlgen.model import LOGGED_ORDER, Log, Settings
from xlgen.study.samples import Samples


class Training:
    def __init__(self, samples: Samples, settings: Settings, steps: int, log: Log | None) -> None:
        self._samples, self._settings = samples, settings
        if log and settings.order == LOGGED_ORDER:
            self.n = log.samples
        else:
            self.n = order.samples(settings.order, settings.seed, steps, samples.count)
        witness, inputs = samples.witness, len(settings.start) - 1
        # Row k holds the weights after update k; row 0 holds the start.
        self.path = witness.recurrence("sgd_path", (steps + 1, inputs + 1), self.whole_run)
        before = self.path[:-1]
        self.x, self.t = samples.model_x[self.n - 1], samples.t[self.n - 1]
        self.z_scale = logistic.weighted_sum(np.abs(self.x), np.abs(before))
        self.z = witness.follow("sgd_z", logistic.weighted_sum(self.x, before), self.z_scale)
        self.y = witness.follow("sgd_y", logistic.sigmoid(self.z), 1e-3)
        self.error = logistic.error(self.z, self.t)
        self.residual = self.t - self.y
        self.after = sgd.change(self.x, self.residual, settings.eta)
        self.after += before
        self.final = self.path[-1]

    def whole_run(self) -> Floats:
        """The weights by NumPy alone, from the start to the end."""
        samples, settings = self._samples, self._settings
        return sgd.train(samples.model_x, samples.t, self.n, settings.start, settings.eta)

    @cached_property
    def weight_scale(self) -> Floats:
        """For each weight, the size of the terms in an update."""
        largest_x = np.append(np.abs(self._samples.model_x).max(axis=0), 1)
        return np.asarray(self._settings.eta * largest_x)

    @cached_property
    def reproducible_steps(self) -> int:
        return sgd.reproducible_steps(self.x, self.y, self._settings.eta)

    @cached_property
    def mean_error(self) -> float:
        samples = self._samples
        expected = samples.mean_errors(self.path[-1:])[0]
        return float(
            samples.witness.follow("mean_error", expected, samples.error_scale(self.final))
        )

    @property
    def final_in_original_units(self) -> Floats:
        samples = self._samples
        return samples.scaling.original_weights(self.final) if samples.scale else self.final

    @cached_property
    def predictions(self) -> tuple[Floats, Floats, Floats]:
        """Each sample's z, y and class under the final weights."""
        x, follow = self._samples.model_x, self._samples.witness.follow
        sizes = logistic.weighted_sum(np.abs(x), np.abs(self.final))
        z = follow("sample_z", logistic.weighted_sum(x, self.final), sizes)
        y = follow("sample_y", logistic.sigmoid(z))
        return z, y, logistic.classify(y, self._settings.threshold)
