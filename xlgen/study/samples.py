"""The data as the model sees them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from xlgen.engine import logistic
from xlgen.engine.logistic import Floats
from xlgen.engine.scaling import Scaling, spread_about
from xlgen.model import Dataset
from xlgen.study.witness import Witness


@dataclass(frozen=True)
class Samples:
    data: Dataset
    scale: bool
    witness: Witness = field(default_factory=Witness)

    @property
    def t(self) -> Floats:
        return self.data.t

    @property
    def count(self) -> int:
        return len(self.data.t)

    @cached_property
    def scaling(self) -> Scaling:
        x, follow = self.data.x, self.witness.follow
        mean = follow("data_mean", x.mean(axis=0), np.abs(x).mean(axis=0))
        return Scaling(mean, follow("data_spread", spread_about(x, mean), np.abs(mean) * 1e-4))

    @cached_property
    def standardised(self) -> Floats:
        scaling = self.scaling
        # A file saved with 15 digits blurs a large mean, and that shows in what is left of x.
        blur = 1 + 1e-3 * np.abs(scaling.mean) / scaling.spread
        return self.witness.follow("data_scaled", scaling.apply(self.data.x), blur)

    @property
    def model_x(self) -> Floats:
        """The inputs that SGD and batch descent train on."""
        return self.standardised if self.scale else self.data.x

    @cached_property
    def typical_x(self) -> Floats:
        """The mean size of each model input, and 1 for the bias."""
        return np.append(np.abs(self.model_x).mean(axis=0), 1.0)

    def mean_errors(self, path: Floats) -> Floats:
        return np.array([logistic.mean_error(self.model_x, self.t, weights) for weights in path])

    def error_scale(self, weights: Floats) -> Floats:
        """The size of the terms behind a mean error."""
        return 1 + np.abs(weights) @ self.typical_x
