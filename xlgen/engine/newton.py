"""Newton's method for the maximum-likelihood fit. docs/developers/fit-method.md explains it.

Each iteration tries one point. If the loss there is no higher, it takes a Newton step from that
point. If it is higher, it halves the step and tries again.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import logistic, matrices

# Under quasi-separation the loss nears its limit by a factor of e per iteration, which takes
# about 30. The rest are for step halving.
MOST_ITERATIONS = 50
# Added to the Hessian's scaled diagonal, so that it always has an inverse. The optimum stays put.
RIDGE = 1e-13
# A loss that is higher by less than this share differs only by rounding.
LOSS_SLACK = 1e-10
# One sample on the wrong side costs ln 2, so a lower loss proves that the classes are separated.
SEPARATED_LOSS = 0.69
# The method has converged when the Newton decrement is below this, per thousand samples.
LAST_DECREMENT = 1e-12
# The Hessian is the dearest part of an iteration. It is reused after a step that changes no z by
# this much, and then for as long as each step is so many times shorter than the one before.
REUSE_BELOW, REUSE_SHRINKAGE = 0.5, 30
# A step from a reused Hessian is less exact, so it is the last only if it changes no z by this.
LAST_Z_CHANGE = 1e-11
# The first step is made at most four times as long. Longer ones overshoot on separable data.
LEAST_UNEXPLAINED = 0.25
# Higher than any loss, so that the start is accepted.
NO_LOSS_YET = 1e100

# Hears each quantity by name as it is worked out, and returns the value to go on with.
Observer = Callable[[str, Floats | float], Floats]


@dataclass(frozen=True)
class Problem:
    """`design` has a column of ones first. Each of its rows stands for `count` samples, of which
    `ones` have t = 1."""

    design: Floats
    count: Floats
    ones: Floats
    # For each term: 1 if it is fitted and 0 if it stays at zero, and its L2 penalty.
    free: Floats
    penalty: Floats
    # For each term, the largest size of its input.
    reach: Floats
    last_decrement: float
    # 0 under a penalty, which gives separated classes a finite fit.
    separated_loss: float

    @cached_property
    def start(self) -> Floats:
        """The base rate's logit, and no slopes."""
        ones, zeros = self.ones.sum(), self.count.sum() - self.ones.sum()
        return np.append(np.log((ones + 0.5) / (zeros + 0.5)), np.zeros(len(self.free) - 1))

    def loss(self, beta: Floats) -> float:
        """Minus the log-likelihood, plus the penalty."""
        errors = logistic.row_errors(self.design @ beta, self.count, self.ones)
        return float(errors.sum() + self.penalty @ beta**2 / 2)

    def gradient(self, beta: Floats) -> Floats:
        score = logistic.score(self.design, self.count, self.ones, self.design @ beta)
        return np.asarray(self.free * (self.penalty * beta - score))

    def hessian(self, beta: Floats) -> Floats:
        """A term that is not fitted has a 1 on the diagonal, so its step is 0."""
        information = logistic.information(self.design, self.count, self.design @ beta)
        return information * np.outer(self.free, self.free) + np.diag(1 - self.free + self.penalty)


@dataclass(frozen=True)
class Iteration:
    # The point that was tried, and its loss.
    trial: Floats
    loss: float
    accepted: bool
    # The best point so far, and its loss.
    beta: Floats
    lowest_loss: float
    # These three are 0 unless the trial was accepted.
    gradient: Floats
    hessian: Floats
    decrement: float
    # The next trial is beta + step_length * direction. No z changes by more than `z_change`.
    direction: Floats
    step_length: float
    z_change: float
    reuses_hessian: bool
    running: bool


def last_decrement(samples: float) -> float:
    return LAST_DECREMENT * max(1, samples / 1000)


def _unobserved(name: str, value: Floats | float) -> Floats:
    return np.asarray(value)


def iterations(problem: Problem, observe: Observer = _unobserved) -> Iterator[Iteration]:
    """The fit is the last one's `beta + direction`, unless that is still `running`."""
    last = before_the_start(problem)
    for _ in range(MOST_ITERATIONS):
        trial = observe("trial", last.beta + last.step_length * last.direction)
        # A step short enough to reuse the Hessian cannot overshoot, so its loss is not measured.
        loss = float(observe("loss", last.loss if last.reuses_hessian else problem.loss(trial)))
        if loss <= last.lowest_loss + LOSS_SLACK * (1 + last.lowest_loss):
            last = newton_step(problem, last, trial, loss, observe)
        else:
            last = halved_step(last, trial, loss, observe)
        yield last
        if not last.running:
            return


def before_the_start(problem: Problem) -> Iteration:
    zeros = np.zeros(len(problem.start))
    return Iteration(
        trial=problem.start,
        loss=NO_LOSS_YET,
        accepted=False,
        beta=problem.start,
        lowest_loss=NO_LOSS_YET,
        gradient=zeros,
        hessian=np.diag(zeros),
        decrement=0,
        direction=zeros,
        step_length=1,
        z_change=0,
        reuses_hessian=False,
        running=True,
    )


def newton_step(
    problem: Problem, last: Iteration, beta: Floats, loss: float, observe: Observer
) -> Iteration:
    gradient = observe("gradient", problem.gradient(beta))
    hessian = observe("hessian", last.hessian if last.reuses_hessian else problem.hessian(beta))
    direction = observe("direction", -matrices.solve(hessian, gradient, RIDGE))
    decrement = float(observe("decrement", -gradient @ direction))
    is_first = last.lowest_loss == NO_LOSS_YET
    length = first_step_length(problem, decrement) if is_first else 1
    length = float(observe("step_length", length))
    z_change = float(observe("z_change", length * (problem.reach @ np.abs(direction))))
    running = not has_converged(problem, decrement, z_change, last.reuses_hessian)
    running = running and loss >= problem.separated_loss
    near = last.z_change / REUSE_SHRINKAGE if last.reuses_hessian else REUSE_BELOW
    return Iteration(
        trial=beta,
        loss=loss,
        accepted=True,
        beta=beta,
        lowest_loss=loss,
        gradient=gradient,
        hessian=hessian,
        decrement=decrement,
        direction=direction,
        step_length=length,
        z_change=z_change,
        reuses_hessian=running and z_change < near,
        running=running,
    )


def first_step_length(problem: Problem, decrement: float) -> float:
    """The first step is the least-squares fit, and its decrement is N·R². Divided by 1 - R² it is
    Fisher's linear discriminant, which usually lies much nearer to the optimum."""
    return 1 / max(1 - decrement / max(float(problem.count.sum()), 1), LEAST_UNEXPLAINED)


def halved_step(last: Iteration, trial: Floats, loss: float, observe: Observer) -> Iteration:
    """A step can be a million times too long. Far out, the loss grows in proportion to the step,
    so the square root of the loss's growth makes up half of those halvings at once."""
    divisor = max(2, np.sqrt(loss / (1 + last.lowest_loss)))
    length = float(observe("step_length", last.step_length / divisor))
    return replace(without_a_step(last), trial=trial, loss=loss, step_length=length)


def without_a_step(last: Iteration) -> Iteration:
    """An iteration that stays where the last one was."""
    return replace(
        last,
        accepted=False,
        gradient=np.zeros_like(last.gradient),
        hessian=np.zeros_like(last.hessian),
        decrement=0,
        z_change=0,
        reuses_hessian=False,
    )


def has_converged(problem: Problem, decrement: float, z_change: float, reused: bool) -> bool:
    return decrement < problem.last_decrement and (not reused or z_change < LAST_Z_CHANGE)


def lowest_loss(design: Floats, count: Floats, ones: Floats) -> float:
    """The lowest loss that any coefficients reach or approach, with no penalty."""
    terms, reach = design.shape[1], np.abs(design).max(axis=0)
    stops = last_decrement(count.sum()), SEPARATED_LOSS
    problem = Problem(design, count, ones, np.ones(terms), np.zeros(terms), reach, *stops)
    *_, last = iterations(problem)
    return problem.loss(last.beta) if last.lowest_loss >= SEPARATED_LOSS else 0
