"""Batch gradient descent, and a finite-difference check of its gradient."""

import numpy as np

from xlgen.engine import logistic
from xlgen.engine.logistic import Floats
from xlgen.model import Settings
from xlgen.study.samples import Samples


class Descent:
    def __init__(self, samples: Samples, settings: Settings, steps: int) -> None:
        self._samples, self._start = samples, settings.start
        x, t, typical = samples.model_x, samples.t, samples.typical_x
        follow = samples.witness.follow
        path, gradients = [settings.start], []
        for step in range(steps):
            weights, part = path[-1], (step, steps)
            exact = logistic.gradient(x, t, weights)
            gradient = follow("batch_gradient", exact, typical * samples.error_scale(weights), part)
            moved = weights - settings.eta * gradient
            path.append(follow("batch_weights", moved, np.abs(weights), part))
            gradients.append(gradient)
        self.path, self.gradients = np.array(path), np.array(gradients)
        self.errors = samples.mean_errors(self.path)

    def nudged_errors(self, nudges: Floats) -> Floats:
        """The mean error with each start weight, in turn, moved by its nudge."""
        return self._samples.mean_errors(self._start + np.diag(nudges))
