"""The maximum-likelihood fit: which terms have an estimate, and what those are.

Terms that earlier ones explain are dropped. Rows that a single column decides are set aside, and
Newton's method runs on the rest. The rows that are then not predicted perfectly bound some
coefficients; the others have no finite estimate. The intercept comes first throughout.
"""

from enum import IntEnum
from functools import cached_property

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import inference, logistic, newton, rank
from xlgen.results import Result, Witness
from xlgen.study.iterations import Iterations, Problem
from xlgen.study.rank import Rank, inverse_scale
from xlgen.study.rows import Weights
from xlgen.study.samples import Samples

# A column's lean towards a class, in standard deviations, counts as none below this.
LEAST_LEAN = 1e-6
NEARLY_AS_HIGH = 0.71
SCREENED_ROWS = 200
# A smaller change in z is rounding.
LEAST_MOVE = 1e-3


class Status(IntEnum):
    """The first that applies is reported. Up to PARTIAL there is a fit."""

    OK = 0
    PARTIAL = 1
    BAD_INPUT = 2
    NO_DATA = 3
    ONE_CLASS = 4
    SEPARATED = 5
    NOT_CONVERGED = 6


class State(IntEnum):
    """Of a term."""

    ESTIMATED = 0
    OFF = 1
    EMPTY = 2
    NO_FIT = 3
    CONSTANT = 4
    REDUNDANT = 5
    # Only samples that are predicted perfectly bear on it, so the likelihood is flat to every
    # digit. Whether it has a finite peak far out is not known.
    UNDETERMINED = 6
    UNBOUNDED = 7


class Fit:
    def __init__(self, samples: Samples, penalty: float, witness: Witness) -> None:
        self.samples, self.penalty, self.witness = samples, penalty, witness
        self._choose_terms()
        self._set_decided_rows_aside()
        self._iterate()
        self._find_unbounded_terms()
        self._prove_unbounded()
        self._judge()

    def _choose_terms(self) -> None:
        samples, result = self.samples, self.witness.result
        rows, status = samples.rows, Status.OK
        if rows.positives.number in (0, samples.count):
            status = Status.ONE_CLASS if samples.count else Status.NO_DATA
        self.precheck = result("newton_precheck", status)
        self.varies = result("newton_varies", np.append(1, samples.varies.values))
        self.products = self._products("newton_products", rows.training.count.values)
        self.rank = Rank(self.witness, "independent", self.products.values, self.varies.values)
        active = self.varies if self.penalty else self.rank.kept
        self.active = result("newton_active", active.values)
        weights = self.penalty * np.append(0, samples.spread.values**2) * active.values
        self.penalties = result("newton_penalty", weights, 0)

    def _products(self, name: str, weights: Floats) -> Result:
        exact = newton.products(self.samples.design, weights)
        sizes = np.sqrt(np.diag(exact))
        return self.witness.result(name, exact, np.outer(sizes, sizes))

    def _set_decided_rows_aside(self) -> None:
        samples, result = self.samples, self.witness.result
        x, (count, ones) = samples.centred.values, samples.rows.training.values
        tested = self.active.values[1:] * (not self.penalty and not self.precheck.number)
        spread, offset = samples.spread.values[0], samples.offset.values[0]
        lean = (ones @ x - ones.sum() * offset) / spread
        self.lean = result("decides_lean", lean, ones @ (np.abs(x) + np.abs(offset)) / spread)
        self.way = result("decides_way", np.where(self.lean.values < -LEAST_LEAN, -1, 1))
        way = self.way.values
        early = slice(SCREENED_ROWS)
        top, bottom = newton.class_extremes(x[early] * way, count[early], ones[early])
        self.tested = result("decides_tested", tested * (bottom >= top))
        tested = self.tested.values
        top, bottom = newton.class_extremes(x * way, count, ones)
        self.top = result("decides_top", top * tested, 0)
        self.bottom = result("decides_bottom", bottom * tested, 0)
        decides = tested * (self.bottom.values >= self.top.values)
        self.sign = result("decides_sign", way * decides)
        self.cut = result("decides_cut", way * self.top.values, 0)
        self.decided = result("decides_count", count @ (x != self.cut.values) * decides)
        side = newton.sides(x, self.cut.values, self.sign.values) * samples.rows.complete.values
        self.side = result("row_side", side)
        live = self.side.values == 0
        self.live = Weights(result("row_live", count * live), result("row_live_ones", ones * live))

    def _iterate(self) -> None:
        samples, result = self.samples, self.witness.result
        count, ones = self.live.values
        start = np.zeros(len(self.active.values))
        start[0] = np.log((ones.sum() + 0.5) / (count.sum() - ones.sum() + 0.5))
        self.start = result("newton_start", start)
        gain = newton.LAST_GAIN * max(1, samples.count / 1000)
        self.last_gain = result("newton_last_gain", gain, 0)
        self.floor = result("newton_floor", 0 if self.penalty else newton.SEPARATED_ERROR)
        terms = self.active.values, self.penalties.values, samples.reach.values[0]
        limits = self.last_gain.number, self.floor.number
        self._problem = Problem(samples.design, count, ones, *terms, *limits)
        starts = not self.precheck.number
        self.iterations = done = Iterations(self.witness, self._problem, self.start.values, starts)
        outcome = Status.SEPARATED if done.separated else Status.NOT_CONVERGED * done.unfinished
        self.outcome = result("newton_outcome", self.precheck.number or outcome)
        self.ok = not self.outcome.number
        self.exists = result("fit_exists", self.ok)
        # Whether tests and intervals hold.
        self.testable = result("fit_testable", self.ok and not self.penalty)
        self.beta = done.final
        beta, side = self.beta.values, self.side.values
        z = np.where(side == 0, samples.design @ beta, newton.DECIDED_Z * side)
        self.z = result("fitted_z", z * self.ok, self._problem.blur(beta))
        errors = logistic.row_errors(self.z.values, *samples.rows.training.values)
        self.errors = result("fitted_error", errors, 1e-4 * samples.rows.training.count.values)

    def _find_unbounded_terms(self) -> None:
        result, count = self.witness.result, self.samples.rows.training.count.values
        settled = self.errors.values <= newton.SETTLED * self.last_gain.number
        self.settled = result("newton_settled", count @ settled * self.testable.number)
        weights = count * ~settled if self.settled.number else count
        self.open_products = self._products("newton_open_products", weights)
        active = self.rank.kept.values
        self.bound = bound = Rank(self.witness, "bounded", self.open_products.values, active)
        kept, inverse = bound.kept.values, bound.inverse.values
        exact = rank.flat_directions(bound.scaled.values, inverse, kept, active - kept)
        self.flat_raw = result("newton_flat_raw", exact, 1 + np.abs(inverse).sum(axis=1)[:, None])
        self.flat = result("newton_flat", rank.without_rounding(self.flat_raw.values), 0)
        self.origin = result("newton_origin", np.append(1, -self.samples.centre.values), 0)

    def _prove_unbounded(self) -> None:
        """The flat directions are unbounded if Newton's last step takes every row that they
        touch further onto its own side."""
        result, design, (count, ones) = self.witness.result, self.samples.design, self.live.values
        blend = np.sqrt(np.arange(2, design.shape[1] + 2))
        flat, unit = self.flat.values, self.bound.unit.values
        self.drift = result("newton_drift", unit * (flat @ blend), unit * (np.abs(flat) @ blend))
        step = self.iterations.step.values[-len(blend) :]
        touched = rank.moves(design, self.drift.values) & (count > 0)
        gains = np.sign(2 * ones - count) * (design @ step) > LEAST_MOVE
        self.unproven = result("newton_unproven", (touched & ~gains).sum())

    def is_estimable(self, row: Floats) -> bool:
        """Whether the fit gives a design row a finite logit."""
        return not rank.moves(row * self.bound.unit.values, self.flat.values).any()

    def _judge(self) -> None:
        rows, result = self.samples.rows, self.witness.result
        unbounded = np.asarray(self.flat.values.any(axis=1))
        unbounded[0] = not self.is_estimable(self.origin.values)
        doubtful = (np.append(0, self.sign.values) == 0) & bool(self.unproven.number)
        reasons = {
            State.OFF: np.append(1, [rows.switches[term.feature] for term in rows.terms]) == 0,
            State.EMPTY: np.append(1, rows.term_on.values) == 0,
            State.NO_FIT: np.full(len(unbounded), not self.ok),
            State.CONSTANT: self.varies.values == 0,
            State.REDUNDANT: self.active.values == 0,
            State.UNDETERMINED: unbounded & doubtful,
            State.UNBOUNDED: unbounded,
        }
        self.states = result("fit_state", np.select(list(reasons.values()), list(reasons), 0))
        self.estimated = self.states.values == State.ESTIMATED
        self.lacking = result("fit_lacking", (self.states.values > State.NO_FIT).sum())
        self.unbounded = result("fit_unbounded", (self.states.values > State.REDUNDANT).sum())
        self.status = Status(int(self.outcome.number or min(self.lacking.number, 1)))
        self.code = result("fit_code", self.status)
        self.degrees = result("fit_degrees", self.active.values.sum() - 1)

    @cached_property
    def information(self) -> Result:
        blur = self._problem.blur(self.beta.values)
        matrix, sizes = self._problem.information(self.z.values, blur)
        return self.witness.result("newton_final_information", matrix * self.testable.number, sizes)

    @cached_property
    def final_unit(self) -> Result:
        unit = self.bound.kept.values * newton.units(self.information.values)
        return self.witness.result("newton_final_unit", unit * self.testable.number, 0)

    @cached_property
    def covariance(self) -> Result:
        """A generalised inverse: right for whatever is estimable. All 0 if tests do not hold."""
        unit = self.final_unit.values
        added = 1 - np.sign(unit) + newton.FINAL_RIDGE
        inverse = newton.scaled_inverse(self.information.values, unit, added)
        units = np.outer(unit, unit)
        sizes = units * inverse_scale(inverse)
        return self.witness.result("newton_covariance", units * inverse, sizes)

    def standard_error_at(self, row: Floats) -> tuple[float, float]:
        """That of a design row's logit, and the size of the terms behind it."""
        covariance = self.covariance.values
        error = float(np.sqrt(max(float(row @ covariance @ row), 0)))
        return error, float(np.abs(row) @ np.abs(covariance) @ np.abs(row)) / (error or 1)

    @cached_property
    def coefficients(self) -> Result:
        beta, origin = self.beta.values, self.origin.values
        exact = np.where(self.estimated, np.append(origin @ beta, beta[1:]), np.nan)
        sizes = np.append(1 + np.abs(origin) @ np.abs(beta), 1 / self.samples.spread.values)
        return self.witness.result("fit_coef", exact, sizes)

    @cached_property
    def standard_errors(self) -> Result:
        errors, sizes = (
            np.sqrt(np.abs(np.diag(self.covariance.values))),
            np.zeros(len(self.beta.values)),
        )
        errors[0], sizes[0] = self.standard_error_at(self.origin.values)
        shown = self.estimated & bool(self.testable.number)
        return self.witness.result("fit_se", np.where(shown, errors, np.nan), sizes)

    @cached_property
    def loglik(self) -> Result:
        exact = -self.errors.values.sum() if self.ok else np.nan
        return self.witness.result("fit_loglik", exact, self.samples.count)

    @cached_property
    def summary(self) -> inference.Summary:
        if not self.ok:
            return inference.Summary(*[np.nan] * len(inference.Summary._fields))
        counts = self.samples.count, self.samples.rows.positives.number
        return inference.summarise(self.loglik.number, *counts, int(self.degrees.number))

    @cached_property
    def lowest_error(self) -> Result:
        """The lowest mean error that any weights reach or approach; NaN if that is not known."""
        perfect = self.status in (Status.ONE_CLASS, Status.SEPARATED)
        lowest = -self.loglik.number / self.samples.divisor if self.testable.number else np.nan
        return self.witness.result("fit_lowest", 0 if perfect else lowest)

    @cached_property
    def inflation(self) -> Result:
        """Each input's variance inflation factor, or 0 if it is redundant."""
        scaled, kept = self.rank.scaled.values, self.rank.kept.values
        diagonal = np.diag(self.rank.inverse.values)
        exact = kept * diagonal * (1 - scaled[0] ** 2)
        return self.witness.result("newton_vif", exact[1:], diagonal[1:])

    @cached_property
    def most_inflated(self) -> Result:
        """The last input, from 1, whose inflation is about as high as any."""
        inflation = self.inflation.values
        last = np.flatnonzero(inflation >= NEARLY_AS_HIGH * inflation.max())[-1]
        return self.witness.result("newton_most_inflated", last + 1)

    @cached_property
    def decider(self) -> Result:
        """The input, from 1, that decides the most samples alone."""
        counts = self.decided.values
        return self.witness.result("newton_decider", np.flatnonzero(counts == counts.max())[-1] + 1)
