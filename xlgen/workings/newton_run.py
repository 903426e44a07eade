"""The engine's run of Newton's method, as values for the cells that `newton.py` describes."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import logistic, newton
from xlgen.engine.matrices import equilibration, scaled_inverse
from xlgen.engine.newton import MOST_ITERATIONS, Iteration, Problem
from xlgen.results import Recurrence, Result, Witness
from xlgen.workings import matrices


def z_magnitude(problem: Problem, beta: Floats) -> Floats:
    return np.asarray(1 + np.abs(problem.design) @ np.abs(beta))


def _information_magnitude(problem: Problem, beta: Floats) -> Floats:
    # 1 - tanh² keeps an absolute accuracy, not a relative one, hence the constant.
    weights = logistic.variance(problem.design @ beta) * z_magnitude(problem, beta) + 1e-4
    sizes = np.sqrt((problem.count * weights) @ problem.design**2)
    return np.outer(sizes, sizes)


class NewtonRun:
    """The engine's iterations as columns of results.

    In `verify`, the engine goes on from the workbook's own value of each quantity where that is
    right. So it takes the same turns as the workbook, however the spreadsheet program rounds.
    """

    def __init__(self, witness: Witness, problem: Problem, starts: bool) -> None:
        own = {field.name for field in fields(Iteration)}
        keys = own - {"number", "hessian"} | {"half_hessian", "factors"}
        self._columns = {key: Recurrence(witness, f"newton_{key}", MOST_ITERATIONS) for key in keys}
        self._problem = problem
        self._now: dict[str, Floats] = {}
        self._gradient_sizes = np.zeros(len(problem.start))
        self.last = replace(newton.before_the_start(problem), running=starts)
        for iteration in newton.iterations(problem, self._observe) if starts else ():
            self._record(iteration)
        # The last one that did any work.
        self.final = self.last
        while self.last.number < MOST_ITERATIONS:
            last = self.last
            trial = last.beta + last.step_length * last.direction
            self._record(replace(newton.without_a_step(last), trial=trial, loss=0, step_length=1))

    def result(self, key: str) -> Result:
        return self._columns[key].result

    def _observe(self, key: str, value: Floats | float) -> Floats:
        magnitude = self._magnitude(key, exact := np.asarray(value))
        if key == "hessian":
            half = self._columns["half_hessian"].add(matrices.lower_half(exact), magnitude)
            self._now[key] = half + half.T
        else:
            self._now[key] = self._columns[key].add(exact, magnitude)
        return self._now[key]

    def _record(self, iteration: Iteration) -> None:
        """The quantities that were not observed: decisions, and copies of other values."""
        values = vars(iteration) | {
            "half_hessian": matrices.lower_half(iteration.hessian),
            "factors": equilibration(iteration.hessian) * iteration.accepted,
        }
        for key, column in self._columns.items():
            if len(column) < iteration.number:
                column.add(values[key], np.abs(iteration.beta) if key == "trial" else 0)
        self.last = iteration

    def _magnitude(self, key: str, value: Floats) -> Any:
        problem, now, last = self._problem, self._now, self.last
        match key:
            case "trial":
                return 1e-3 / np.maximum(problem.reach, 1) + np.abs(last.beta)
            case "loss":
                return 1e-2 * problem.count @ z_magnitude(problem, now["trial"])
            case "gradient":
                slopes = logistic.variance(problem.design @ now["trial"])
                weights = problem.count * (1 + z_magnitude(problem, now["trial"]) * slopes)
                sizes = weights @ np.abs(problem.design) + np.abs(problem.penalty * now["trial"])
                self._gradient_sizes = sizes
                return sizes
            case "slope_drop" if last.allows_update:
                return 1 + self._slope_magnitude(last.direction) / last.decrement
            case "hessian" if now["slope_drop"] < newton.LEAST_SLOPE_DROP:
                return _information_magnitude(problem, now["trial"])
            case "hessian":
                sizes = np.sqrt(np.abs(np.diag(value)) + np.abs(np.diag(last.hessian)))
                return np.outer(sizes, sizes) * (1 + now["slope_drop"])
            case "direction":
                factors = equilibration(now["hessian"])
                inverse = np.abs(scaled_inverse(now["hessian"], factors, newton.RIDGE))
                terms = (inverse @ np.abs(factors * now["gradient"])).max()
                # Where the Hessian is nearly singular, the direction is itself mostly rounding.
                size = np.abs(value / factors).sum() + 1e-3 * terms
                return factors * (terms + 1e-3 * inverse.sum(axis=1) * size)
            case "decrement":
                return self._slope_magnitude(now["direction"]) + problem.last_decrement
        return 0

    def _slope_magnitude(self, direction: Floats) -> float:
        """LibreOffice works out the gradient again on opening, but keeps the stored value of a
        single cell that reads it. So the gradient's own rounding counts here too."""
        return float(
            (np.abs(self._now["gradient"]) + 1e-4 * self._gradient_sizes) @ np.abs(direction)
        )
