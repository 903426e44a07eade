"""Runs the engine for one workbook. Each result is computed once, when a sheet first asks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlgen.engine.logistic import Floats, Ints
from xlgen.model import Log, Plan, Settings
from xlgen.study.descent import Descent
from xlgen.study.fitting import Fit
from xlgen.study.samples import Samples
from xlgen.study.training import Training


@dataclass(frozen=True)
class Study:
    plan: Plan
    settings: Settings
    samples: Samples
    log: Log | None = None
    # The fit, if choosing eta has already needed it.
    known_fit: Fit | None = None

    @cached_property
    def training(self) -> Training:
        return Training(self.samples, self.settings, self.plan.steps, self.log)

    @cached_property
    def learning_curve(self) -> tuple[Ints, Floats]:
        """Evenly spaced updates, and the mean error after each. Each costs a pass over the data."""
        steps, cells = self.plan.steps, self.plan.rows * self.plan.inputs
        intervals = min(steps, 100 if cells <= 2000 else 50 if cells <= 20_000 else 20)
        k = np.arange(intervals + 1) * steps // intervals
        return k, self.samples.mean_errors(self.training.path[k])

    @cached_property
    def descent(self) -> Descent:
        return Descent(self.samples, self.settings, self.plan.batch_steps)

    @cached_property
    def fit(self) -> Fit:
        return self.known_fit or Fit(self.samples)
