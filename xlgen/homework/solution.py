"""Works a problem from a student's own answers: by the equations, and with common mistakes."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xlgen.engine import logistic
from xlgen.homework.problems import ERROR, RESIDUAL, W1, W2, B, Problem, Y, Z

# A probability below this has been rounded to 0, and has no logarithm.
LEAST_PROBABILITY = 1e-9
# The most that rounding to three decimals changes a number.
ROUNDING = 0.0005


class Update(NamedTuple):
    """One update, as the student has it."""

    eta: float
    # x1, x2 and the 1 that multiplies the bias.
    x: list[float]
    t: float
    # The weights at the start of the problem, and before this update.
    start: list[float]
    before: list[float]
    # For each quantity: what its equation gives from the student's earlier answers,
    follows: list[float]
    # and the student's own answer, or else that value, which the later quantities stand on.
    own: list[float]

    @property
    def step(self) -> float:
        return self.eta * self.own[RESIDUAL]

    def z(self, weights: Sequence[float]) -> float:
        return self.x[0] * weights[0] + self.x[1] * weights[1] + weights[2]

    def moved(self, weights: Sequence[float], step: float) -> dict[int, float]:
        """The new weights, by quantity."""
        return {W1 + j: weights[j] + step * x for j, x in enumerate(self.x)}

    @property
    def likelihood(self) -> float:
        return self.own[Y] if self.t else 1 - self.own[Y]

    @property
    def alternatives(self) -> dict[int, float]:
        """Other right working: the error from y before it was rounded, which matters when y is
        near 0 or 1, and the weights straight from y, whatever was written for t - y."""
        error = max(self.own[ERROR], -math.log(max(self.likelihood, 0) + ROUNDING))
        if self.likelihood - ROUNDING > LEAST_PROBABILITY:
            error = min(error, -math.log(self.likelihood - ROUNDING))
        return {ERROR: error} | self.moved(self.before, self.eta * (self.t - self.own[Y]))


def solve(problem: Problem, numbers: Sequence[float | None]) -> list[Update]:
    """With no numbers from the student, the result is the key."""
    answers, weights, updates = iter(numbers), problem.start, list[Update]()

    def take(value: float) -> float:
        answer = next(answers, None)
        updates[-1].follows.append(value)
        updates[-1].own.append(value if answer is None else answer)
        return updates[-1].own[-1]

    for x1, x2, t in problem.samples:
        update = Update(problem.eta, [x1, x2, 1.0], t, problem.start, weights, [], [])
        updates.append(update)
        z = take(update.z(weights))
        y = take(float(logistic.sigmoid(z)))
        has_logarithm = update.likelihood > LEAST_PROBABILITY
        take(
            -math.log(update.likelihood) if has_logarithm else float(logistic.error(np.array(z), t))
        )
        take(t - y)
        weights = [take(weight) for weight in update.moved(weights, update.step).values()]
    return updates


def _other_step(update: Update) -> dict[int, float]:
    """Each weight, moved by whatever step the student gave to another weight."""
    steps = [(update.own[W1 + j] - update.before[j]) / x for j, x in enumerate(update.x)]
    return {W1 + j: update.before[j] + steps[j - 1] * x for j, x in enumerate(update.x)}


# What each mistake gives, by quantity. Where two fit the same answers, the earlier one is named.
MISTAKES: dict[str, Callable[[Update], dict[int, float]]] = {
    "no_bias": lambda u: {Z: u.z(u.before) - u.before[2]},
    "bias_sign": lambda u: {Z: u.z(u.before) - 2 * u.before[2]},
    "start_weights": lambda u: {Z: u.z(u.start)} | u.moved(u.start, u.step),
    "sigmoid_sign": lambda u: {Y: 1 - u.follows[Y]},
    "log10": lambda u: {ERROR: u.follows[ERROR] / math.log(10)},
    "error_sign": lambda u: {ERROR: -u.follows[ERROR]},
    "residual_sign": lambda u: {RESIDUAL: -u.follows[RESIDUAL]},
    "subtracted": lambda u: u.moved(u.before, -u.step),
    "no_eta": lambda u: u.moved(u.before, u.own[RESIDUAL]),
    "swapped_inputs": lambda u: {
        W1: u.before[0] + u.step * u.x[1],
        W2: u.before[1] + u.step * u.x[0],
    },
    "no_input": lambda u: {W1: u.before[0] + u.step, W2: u.before[1] + u.step},
    "fixed_bias": lambda u: {B: u.before[2]},
    "other_step": _other_step,
}
