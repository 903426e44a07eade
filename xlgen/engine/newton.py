"""Newton's method for the maximum-likelihood fit. docs/developers/fit-method.md explains it.

Each iteration tries one point. If the loss has fallen enough, it takes a Newton step from that
point. If not, it halves the step and tries again. The exact Hessian is dear, so while progress is
quick the last one is updated by the BFGS rule (Nocedal and Wright, sections 3.1 and 6.1).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import logistic, matrices

# Under quasi-separation the loss nears its limit by a factor of e per iteration, which takes
# about 30. The rest are for step halving.
MOST_ITERATIONS = 55
# Added to the Hessian's scaled diagonal, so that it always has an inverse. The optimum stays put.
RIDGE = 1e-13
# Armijo's condition: the loss must fall by this share of what the slope promised.
SUFFICIENT_DECREASE = 0.25
# Two losses that differ by less than this share differ only by rounding.
LOSS_SLACK = 1e-10
# One sample on the wrong side costs ln 2, so a lower loss proves that the classes are separated.
SEPARATED_LOSS = 0.69
# The method has converged when the Newton decrement is below this, per thousand samples.
LAST_DECREMENT = 1e-12
# A step that changes no z by this much can do no harm, so the loss after it is not measured.
SHORT_STEP = 0.5
# The Hessian is updated for as long as the decrement falls so many times in two iterations.
QUICK_PROGRESS = 100
# Updates take more iterations. A problem that is not solved by this one may need all the rest.
LAST_UPDATE = 14
# Wolfe's condition: an update is sound if the step took away this share of the slope along it.
LEAST_SLOPE_DROP = 0.1
# After a step that changes no z by this much, the Hessian is the fit's to at least nine digits.
LAST_Z_CHANGE = 1e-9
# The step after one of this size is nearly always that short, so updates end here.
NEARLY_LAST_Z_CHANGE = 1e-8
# The first step is made at most twice as long. Longer ones overshoot on separable data.
LEAST_UNEXPLAINED = 0.5
# Higher than any loss, decrement or change, for the iteration before the first.
NOT_YET = 1e100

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

    def z_change(self, step: Floats) -> float:
        """No row's z changes by more."""
        return float(self.reach @ np.abs(step))

    def gradient(self, beta: Floats) -> Floats:
        score = logistic.score(self.design, self.count, self.ones, self.design @ beta)
        return np.asarray(self.free * (self.penalty * beta - score))

    def hessian(self, beta: Floats) -> Floats:
        """A term that is not fitted has a 1 on the diagonal, so its step is 0."""
        information = logistic.information(self.design, self.count, self.design @ beta)
        return information * np.outer(self.free, self.free) + np.diag(1 - self.free + self.penalty)


@dataclass(frozen=True)
class Iteration:
    number: int
    # The point that was tried, and its loss.
    trial: Floats
    loss: float
    accepted: bool
    # The best point so far, and its loss.
    beta: Floats
    lowest_loss: float
    # These five are 0 unless the trial was accepted. The slope's drop is also 0 unless the
    # iteration before allowed an update, and `is_exact` is false if the Hessian was updated.
    gradient: Floats
    slope_drop: float
    is_exact: bool
    hessian: Floats
    decrement: float
    # The next trial is beta + step_length * direction. No z changes by more than `z_change`.
    direction: Floats
    step_length: float
    z_change: float
    # How much the loss would fall along that step, if it kept its slope.
    promise: float
    # Whether the decrement is small enough to stop, by the exact Hessian.
    is_settled: bool
    running: bool
    # Whether the next iteration may update this Hessian, and the decrement that it should reach.
    allows_update: bool
    goal: float


def last_decrement(samples: float) -> float:
    return LAST_DECREMENT * max(1, samples / 1000)


def _unobserved(name: str, value: Floats | float) -> Floats:
    return np.asarray(value)


def iterations(problem: Problem, observe: Observer = _unobserved) -> Iterator[Iteration]:
    """Unless the last one is still `running`, its `beta + direction` is the fit, and its Hessian
    is exact."""
    last = before_the_start(problem)
    for _ in range(MOST_ITERATIONS):
        trial = observe("trial", last.beta + last.step_length * last.direction)
        is_short = last.z_change < SHORT_STEP
        loss = float(observe("loss", last.lowest_loss if is_short else problem.loss(trial)))
        enough = last.lowest_loss - SUFFICIENT_DECREASE * last.promise
        if is_short or loss <= enough + LOSS_SLACK * (1 + last.lowest_loss):
            last = newton_step(problem, last, trial, loss, observe)
        else:
            last = halved_step(problem, last, trial, loss, observe)
        yield last
        if not last.running:
            return


def before_the_start(problem: Problem) -> Iteration:
    zeros = np.zeros(len(problem.start))
    return Iteration(
        number=0,
        trial=problem.start,
        loss=NOT_YET,
        accepted=False,
        beta=problem.start,
        lowest_loss=NOT_YET,
        gradient=zeros,
        slope_drop=0,
        is_exact=False,
        hessian=np.diag(zeros),
        decrement=NOT_YET,
        direction=zeros,
        step_length=1,
        z_change=NOT_YET,
        promise=0,
        is_settled=False,
        running=True,
        allows_update=False,
        goal=NOT_YET,
    )


def newton_step(
    problem: Problem, last: Iteration, beta: Floats, loss: float, observe: Observer
) -> Iteration:
    number, gradient = last.number + 1, observe("gradient", problem.gradient(beta))
    drop = 1 + gradient @ last.direction / last.decrement if last.allows_update else 0
    slope_drop = float(observe("slope_drop", drop))
    is_exact = slope_drop < LEAST_SLOPE_DROP
    hessian = problem.hessian(beta) if is_exact else bfgs_update(last, gradient, slope_drop)
    hessian = observe("hessian", hessian)
    direction = observe("direction", -matrices.solve(hessian, gradient, RIDGE))
    decrement = float(observe("decrement", -gradient @ direction))
    length = first_step_length(problem, decrement) if number == 1 else 1
    length = float(observe("step_length", length))
    z_change = float(observe("z_change", problem.z_change(length * direction)))
    is_settled = is_exact and decrement < problem.last_decrement
    # Under quasi-separation some z never stop changing, so being settled twice is enough.
    has_converged = is_settled and (z_change < LAST_Z_CHANGE or last.is_settled)
    is_quick = 0 < decrement < last.goal and number < LAST_UPDATE
    return Iteration(
        number=number,
        trial=beta,
        loss=loss,
        accepted=True,
        beta=beta,
        lowest_loss=loss,
        gradient=gradient,
        slope_drop=slope_drop,
        is_exact=is_exact,
        hessian=hessian,
        decrement=decrement,
        direction=direction,
        step_length=length,
        z_change=z_change,
        promise=float(observe("promise", length * decrement)),
        is_settled=is_settled,
        running=not has_converged and loss >= problem.separated_loss,
        allows_update=is_quick and not (is_settled or z_change < NEARLY_LAST_Z_CHANGE),
        goal=last.decrement / QUICK_PROGRESS,
    )


def bfgs_update(last: Iteration, gradient: Floats, slope_drop: float) -> Floats:
    """The last Hessian, but with the curvature along the last step as the gradients showed it."""
    change = gradient - last.gradient
    across = last.hessian - np.outer(last.gradient, last.gradient) / last.decrement
    along = np.outer(change, change) / (last.step_length * last.decrement * slope_drop)
    # The first step spreads z out, which scales the mean of y(1 - y) and so every curvature. If z
    # is about normal, the curvature along that step ends at scale² times its mean on the way.
    scale = slope_drop / last.step_length if last.number == 1 else 1
    return np.asarray(scale * across + scale**2 * along)


def first_step_length(problem: Problem, decrement: float) -> float:
    """The first step is the least-squares fit, and its decrement is N·R². Divided by 1 - R² it is
    Fisher's linear discriminant, which usually lies much nearer to the optimum."""
    return 1 / max(1 - decrement / max(float(problem.count.sum()), 1), LEAST_UNEXPLAINED)


def halved_step(
    problem: Problem, last: Iteration, trial: Floats, loss: float, observe: Observer
) -> Iteration:
    """A step can be a million times too long. Far out, the loss grows in proportion to the step,
    so the square root of the loss's growth makes up half of those halvings at once."""
    divisor = max(2, np.sqrt(loss / (1 + last.lowest_loss)))
    length = float(observe("step_length", last.step_length / divisor))
    z_change = float(observe("z_change", problem.z_change(length * last.direction)))
    promise = float(observe("promise", last.promise * length / last.step_length))
    step = replace(without_a_step(last), step_length=length, z_change=z_change, promise=promise)
    return replace(step, trial=trial, loss=loss)


def without_a_step(last: Iteration) -> Iteration:
    """An iteration that stays where the last one was."""
    return replace(
        last,
        number=last.number + 1,
        accepted=False,
        gradient=np.zeros_like(last.gradient),
        slope_drop=0,
        is_exact=False,
        hessian=np.zeros_like(last.hessian),
        decrement=0,
        z_change=0,
        promise=0,
        is_settled=False,
        allows_update=False,
        goal=last.decrement / QUICK_PROGRESS,
    )


def lowest_loss(design: Floats, count: Floats, ones: Floats) -> float:
    """The lowest loss that any coefficients reach or approach, with no penalty."""
    terms, reach = design.shape[1], np.abs(design).max(axis=0)
    stops = last_decrement(count.sum()), SEPARATED_LOSS
    problem = Problem(design, count, ones, np.ones(terms), np.zeros(terms), reach, *stops)
    *_, last = iterations(problem)
    return problem.loss(last.beta) if last.lowest_loss >= SEPARATED_LOSS else 0
