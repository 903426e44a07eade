"""Batch gradient descent."""

import numpy as np

from xlgen.plan import Plan
from xlgen.results import Series
from xlgen.study.samples import Samples
from xlgen.study.training import start_weights


class Descent:
    def __init__(self, samples: Samples, plan: Plan, eta: float) -> None:
        witness, steps = samples.witness, plan.batch_steps
        gradients = Series(witness, "batch_gradient", steps)
        weights = Series(witness, "batch_weights", steps)
        path = [start_weights(witness, plan)[None]]
        for _ in range(steps):
            before = path[-1]
            sizes = samples.typical_x * samples.error_scale(before)[0]
            gradient = gradients.add(samples.gradients(before), sizes)
            path.append(weights.add(before - eta * gradient, np.abs(before)))
        self.gradients, self.weights = gradients.result, weights.result
        # Row k holds the weights after step k; row 0 holds the start.
        self.path = np.concatenate(path)
        errors, sizes = samples.mean_errors(self.path), samples.error_scale(self.path)
        self.start_error = witness.result("batch_start_error", errors[0], sizes[0])
        self.errors = witness.result("batch_error", errors[1:], sizes[1:])
