"""The maximum-likelihood fit: Newton's iterations, their verdict, and the estimates."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgen.engine import inference, logistic, newton
from xlgen.engine.logistic import Floats
from xlgen.engine.newton import Status
from xlgen.engine.scaling import is_constant
from xlgen.study.samples import Samples


class Iteration(NamedTuple):
    score: Floats
    information: Floats
    step: Floats
    beta: Floats
    step_size: float
    margin: float
    goes_on: bool


class Fit:
    """Coefficients here have the intercept first. `beta` is for standardised inputs."""

    def __init__(self, samples: Samples) -> None:
        self._samples, self._follow = samples, samples.witness.follow
        rows, t = samples.count, samples.t
        self.design = np.column_stack([np.ones(rows), samples.standardised])
        self.constant = is_constant(samples.data.x)
        self.products = self._follow("newton_products", self.design.T @ self.design, rows)
        self.inflation_before = self._inflation("newton_inflation_before", self.products)
        self.status_before = newton.status_before(t, self.constant, self.inflation_before)
        zeros = np.zeros(self.design.shape[1])
        start = Iteration(zeros, np.diag(zeros), zeros, zeros, 0, 0, not self.status_before)
        self.iterations = [start]
        for i in range(newton.ITERATIONS):
            self.iterations.append(self._iterate(self.iterations[-1], (i, newton.ITERATIONS)))
        last = self.iterations[-1]
        self.beta = last.beta
        at_end = newton.information(self.design, self.beta)
        self.information = self._follow("newton_final_information", at_end, rows)
        self.inflation_after = self._inflation("newton_inflation_after", self.information)
        self.status = self.status_before or newton.status_after(
            last.margin, last.step_size, self.inflation_after
        )
        self.ok = self.status == Status.OK

    def _inflation(self, name: str, matrix: Floats) -> Floats:
        values = newton.inflation(matrix, self._samples.count)
        return self._follow(name, values, np.abs(values) * _looseness(values))

    def _iterate(self, previous: Iteration, part: tuple[int, int]) -> Iteration:
        design, t, rows = self.design, self._samples.t, self._samples.count

        def follow(name: str, expected: Floats | float, scale: float = 1.0) -> Floats:
            return self._follow(f"newton_{name}", expected, scale, part)

        beta, live = previous.beta, previous.goes_on
        zeros, size = np.zeros(len(beta)), 1 + float(np.abs(beta).sum())
        score = follow("score", newton.score(design, t, beta) if live else zeros, rows * size)
        exact = newton.information(design, beta) if live else np.diag(zeros)
        information = follow("information", exact, rows * size)
        exact = newton.step(information, score, rows) if live else zeros
        looseness = _looseness(newton.inflation(information, rows)) if live else 1
        step = follow("step", exact, (1 + np.abs(exact).max()) * looseness)
        beta = follow("beta", beta + step, size)
        step_size = float(follow("size", np.sqrt(step @ step) if live else previous.step_size))
        least = newton.margin(design, t, beta) if live else previous.margin
        margin = float(follow("margin", least, 1 + np.abs(beta).sum()))
        goes_on = live and margin <= newton.SEPARATING_MARGIN and step_size > newton.FINISHED_STEP
        return Iteration(score, information, step, beta, step_size, margin, goes_on)

    @cached_property
    def suspect(self) -> int:
        """The input, from 1, that the status message names; 0 if it names none."""
        if self.status == Status.CONSTANT:
            flagged = self.constant == 1
        elif self.status == Status.COLLINEAR:
            flagged = self.inflation_before[1:] > newton.COLLINEAR_INFLATION / len(self.beta)
        elif self.status == Status.NOT_CONVERGED:
            inflation = np.abs(self.inflation_after[1:])
            flagged = inflation >= newton.SUSPECT_SHARE * inflation.max()
        else:
            return 0
        return int((flagged * np.arange(1, len(self.beta))).max())

    # What follows exists only where `ok` is true.

    @cached_property
    def covariance(self) -> Floats:
        exact = np.linalg.inv(self.information)
        scale = np.abs(exact).max() * _looseness(self.inflation_after)
        return self._follow("newton_covariance", exact, scale)

    def design_row(self, x: Floats) -> Floats:
        return np.append(1, self._samples.scaling.apply(x))

    def standard_error_at(self, row: Floats) -> float:
        return float(np.sqrt(row @ self.covariance @ row))

    @cached_property
    def origin(self) -> Floats:
        """The design row of a case whose inputs are all 0: its logit is the intercept."""
        return self.design_row(np.zeros(len(self.beta) - 1))

    @cached_property
    def coefficients(self) -> Floats:
        spread = self._samples.scaling.spread
        exact = np.append(self.origin @ self.beta, self.beta[1:] / spread)
        scale = np.append(1 + np.abs(self.origin) @ np.abs(self.beta), 1 / spread)
        return self._follow("fit_coef", exact, scale)

    @cached_property
    def standard_errors(self) -> Floats:
        slopes = np.sqrt(np.diag(self.covariance)[1:]) / self._samples.scaling.spread
        exact = np.append(self.standard_error_at(self.origin), slopes)
        return self._follow("fit_se", exact, exact * _looseness(self.inflation_after))

    @cached_property
    def z(self) -> Floats:
        # Rounded, so that samples tied in exact arithmetic are tied in every program.
        exact = np.round(self.design @ self.beta, 12)
        return self._follow("scored_z", exact, 1 + np.abs(self.design) @ np.abs(self.beta))

    @cached_property
    def y(self) -> Floats:
        return self._follow("scored_y", logistic.sigmoid(self.z))

    @cached_property
    def summary(self) -> inference.Summary:
        t = self._samples.t
        loglik = self._follow("fit_loglik", -logistic.error(self.z, t).sum(), len(t))
        return inference.summarise(float(loglik), t, len(self.beta) - 1)

    @property
    def best_error(self) -> float | None:
        """The lowest mean error that any weights reach or approach, if it is known."""
        if self.ok:
            return -self.summary.loglik / self._samples.count
        return 0.0 if self.status in (Status.ONE_CLASS, Status.SEPARATED) else None


def _looseness(inflation: Floats) -> float:
    """How much more rounding than usual to expect from inverting a near-singular matrix."""
    return 1 + 1e-3 * len(inflation) * float(np.abs(inflation).max())
