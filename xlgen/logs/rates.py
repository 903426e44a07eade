"""Measures each row's own learning rate, and tells a schedule from a rate that depends on y."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.engine.logistic import sigmoid
from xlgen.logs import programs
from xlgen.logs.programs import Program, Rule
from xlgen.logs.run import Run

# Any three rates may fall by chance.
_FEWEST_ROWS = 4
# Most runs that have no schedule fail within this many rows.
_SCREENED_ROWS = 16


class Rates(NamedTuple):
    values: Floats
    # How far each may be off, because of the printed digits.
    errors: Floats

    def known_within(self, share: float) -> Ints:
        """The rows whose rate is at least this precise."""
        return np.flatnonzero(self.errors < share * np.abs(self.values))


class Schedule(NamedTuple):
    first: float
    last: float
    starts_at_eta: bool
    # Whether the rate rises again at the start of each epoch.
    restarts: bool
    # The L2 penalty that comes with it, or 0.
    alpha: float
    # False if it fits only because the digits are too few to rule it out.
    evident: bool


def falling_schedule(run: Run, eta: float, *, is_whole: bool) -> Schedule | None:
    """A rate that never rises, or rises only between epochs. `is_whole`: no row was left out."""
    if len(run) < _FEWEST_ROWS:
        return None
    for alpha, rule in _rules(run, eta):
        if len(run) > _SCREENED_ROWS and not row_rates(run.spread(_SCREENED_ROWS), eta, rule):
            continue
        if rates := row_rates(run, eta, rule):
            return _schedule(run, eta, rates, alpha, is_whole)
    return None


def _schedule(run: Run, eta: float, rates: Rates, alpha: float, is_whole: bool) -> Schedule | None:
    floor, highest = rates.values - rates.errors, rates.values + rates.errors
    ceiling = np.minimum.accumulate(highest)
    restarts = bool((ceiling < floor).any())
    if restarts and run.stride == 1:
        ceiling = _ceiling_by_epoch(highest, *np.divmod(run.begin, len(run.t)))
    if (ceiling < floor).any() or ceiling.min() <= 0:
        return None
    if ceiling[:-1].min() >= eta >= floor.max() and not (is_whole and _falls_unseen(run, eta)):
        return None
    starts_at_eta, falls = floor.max() <= eta <= ceiling[0], floor.max() > ceiling.min()
    if not (starts_at_eta or falls):
        return None
    precise = rates.known_within(0.05)
    evident = bool(falls and len(precise) >= max(_FEWEST_ROWS, len(run) // 3 + 1))
    if run.stride == 1 and factor_of_y(run, rates):
        if len(rates.known_within(0.005)) > len(run) / 2:
            return None
        evident = False
    first, last = (
        float(f"{r:.3g}") for r in rates.values[precise[[0, -1]] if evident else [0, -1]]
    )
    return Schedule(first, last, bool(starts_at_eta), restarts, alpha, evident)


def _ceiling_by_epoch(rates: Floats, epochs: Ints, positions: Ints) -> Floats:
    """For each row, the lowest rate at its position or an earlier one, in its epoch or before."""
    lowest, ceiling = np.full(positions.max() + 1, np.inf), np.empty_like(rates)
    for rows in np.split(np.arange(len(rates)), np.flatnonzero(np.diff(epochs)) + 1):
        at = positions[rows]
        lowest[at] = np.minimum(lowest[at], rates[rows])
        lowest = np.minimum.accumulate(lowest)
        ceiling[rows] = lowest[at]
    return ceiling


def _falls_unseen(run: Run, eta: float) -> bool:
    """Whether a rate that falls too slowly for any one row to show it suits longer spans."""
    longer = next(run.thinned(), None)
    if longer is None or not (rates := row_rates(longer, eta)):
        return False
    return bool((rates.values - rates.errors).max() <= eta and rates.values.mean() < eta)


def predictions(run: Run) -> tuple[Floats, Floats, Floats]:
    """x, t and y of each row's first update."""
    n = run.samples()[:, 0]
    return run.x[n], run.t[n], sigmoid((run.x[n] * run.before).sum(axis=1))


def factor_of_y(run: Run, rates: Rates) -> str | None:
    """The function of y that the rates follow, up to a factor. It is given as a formula."""
    _, t, y = predictions(run)
    for formula, factor in (
        ("y(1−y)", y * (1 - y)),
        ("y", y),
        ("1−y", 1 - y),
        ("|t−y|", np.abs(t - y)),
        ("1/(y(1−y))", 1 / (y * (1 - y))),
        ("1/|t−y|", 1 / np.abs(t - y)),
    ):
        # The factor itself comes from rounded weights, so the rates' errors are doubled.
        low, high = ((rates.values + side * rates.errors) / factor for side in (-2, 2))
        if np.fmax.reduce(low) <= np.fmin.reduce(high):
            return formula
    # Two coefficients fit a few or imprecise rates by chance.
    is_precise = len(rates.known_within(0.005)) > max(len(run) / 2, 2 * _FEWEST_ROWS)
    for name, term in (("y", y), ("|t−y|", np.abs(t - y))) if is_precise else ():
        terms = np.column_stack([np.ones(len(y)), term]) / rates.errors[:, None]
        line = np.linalg.lstsq(terms, rates.values / rates.errors, rcond=None)[0]
        is_sloped = abs(line[1]) * np.ptp(term) > 20 * np.median(rates.errors)
        if is_sloped and (np.abs(terms @ line - rates.values / rates.errors) <= 2).all():
            return f"{line[0]:.3g} {'+' if line[1] > 0 else '−'} {abs(line[1]):.3g}·{name}"
    return None


def _rules(run: Run, eta: float) -> Iterator[tuple[float, Rule]]:
    """Plain SGD, and then SGD with the L2 penalty that best suits the rows' directions."""
    yield 0, programs.right
    if run.stride > 1:
        return
    run = run.spread(8 * _SCREENED_ROWS)
    x, t, y = predictions(run)
    for bias in (False, True):
        penalised = run.before * np.append(np.ones(x.shape[1] - 1), bias)
        alpha = 0.0
        # Gauss-Newton on alpha. Each row's rate absorbs whatever lies along its own step.
        for _ in range(4):
            step = (t - y)[:, None] * x - alpha * penalised
            rate = _coefficient(run.change, step)
            slope = -rate * (penalised - _coefficient(penalised, step) * step)
            alpha += float(((run.change - rate * step) * slope).sum() / (slope**2).sum())
        if 0 < alpha * eta < programs.MOST_SHRINKAGE:
            yield float(f"{alpha:.3g}"), programs.penalised(eta, alpha, bias=bias).rule


def _coefficient(vectors: Floats, along: Floats) -> Floats:
    """The multiple of each row of `along` that comes nearest to that row of `vectors`."""
    return np.asarray((vectors * along).sum(axis=1) / ((along**2).sum(axis=1) + 1e-300))[:, None]


def slopes(
    run: Run, program: Program, nearby: Program, step: float | Floats
) -> tuple[Floats, Floats]:
    """Each weight's difference from a program, and its slope, in units of its rounding."""
    expected, precision = run.advance(program, run.before), 1 / run.rounding
    # A weight that is exactly 0 must not outweigh the rest.
    precision = np.minimum(precision, 1e9 / (np.abs(run.after).max() + 1e-300))
    slope = (run.advance(nearby, run.before) - expected) / step
    return (run.after - expected) * precision, slope * precision


def row_rates(run: Run, eta: float, rule: Rule = programs.right) -> Rates | None:
    """Each row's learning rate, if some rate fits every row."""
    rates, step = np.full((len(run), 1), eta), eta * 1e-7
    # One update is linear in its rate. Several need Gauss-Newton steps.
    for attempt in range(1 if run.stride == 1 else 8):
        residual, slope = slopes(run, Program(rates, rule), Program(rates + step, rule), step)
        change = _coefficient(residual, slope)
        left = ((residual - change * slope) ** 2).sum()
        if attempt and left > max((residual**2).sum() / 4, 100 * residual.size):
            return None
        rates = rates + change
    check = run.check(Program(rates, rule))
    # Least squares can leave one weight a little further off than the best rate would.
    if (check.excess > 2).any() or check.chaotic.any():
        return None
    slope = (run.advance(Program(rates + step, rule), run.before) - check.expected) / step
    return Rates(rates[:, 0], 2 / ((np.abs(slope) / check.allowed).max(axis=1) + 1e-300))
