"""Describes how each weight really moves, by regressing its changes on the terms of an update."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.logs.programs import Residual
from xlgen.logs.rates import predictions
from xlgen.logs.run import FLOAT32, Run

# A regression needs this many different rows beyond its coefficients before its fit means anything.
_SPARE_ROWS = 3


class Movement(NamedTuple):
    """change = factor * eta * (t - y) * x[input] + growth * weight + carry * previous change"""

    input: int
    factor: float = 1.0
    growth: float = 0.0
    carry: float = 0.0


class _Term(NamedTuple):
    """A regressor, with a column for each weight, and how far the printed digits may move it."""

    values: Floats
    errors: Floats


def previous_change(run: Run) -> Floats:
    return np.roll(run.change, 1, axis=0) * run.continues[:, None]


def movements(run: Run, eta: float, residual: Residual) -> Iterator[Movement | None]:
    """The simplest movement that explains all rows of each weight. Rows are single updates."""
    x, t, _ = predictions(run)
    z, z_error = (x * run.before).sum(axis=1), (np.abs(x) * run.start_error).sum(axis=1)
    residuals = residual(z, t)
    errors = np.abs(residual(z + z_error, t) - residual(z - z_error, t)) / 2 + FLOAT32
    step = _Term(eta * residuals[:, None] * x, eta * errors[:, None] * np.abs(x))
    weight = _Term(run.before, run.start_error)
    # After a gap or an unknown start, the previous change could be anything.
    is_unknown = ~run.continues & (run.begin > 0)
    unknown = 10 * np.abs(run.change).max() * is_unknown[:, None]
    carried = _Term(previous_change(run), np.roll(run.rounding, 1, axis=0) + unknown)
    in_epoch = (run.begin % len(run.t) > 0)[:, None]
    carried_in_epoch = _Term(carried.values * in_epoch, carried.errors * in_epoch)
    extras: tuple[dict[str, _Term], ...] = (
        {"growth": weight},
        {"carry": carried},
        {"carry": carried_in_epoch},
        {"growth": weight, "carry": carried},
    )
    change, rounding = run.change, run.rounding
    sizes = np.linalg.norm(step.values, axis=0) + 1e-300
    nearest_inputs = np.abs(change.T @ step.values / sizes).argmax(axis=1).tolist()

    def movement(j: int) -> Movement | None:
        if (np.abs(change[:, j] - step.values[:, j]) <= rounding[:, j] + step.errors[:, j]).all():
            return Movement(j)
        for source, extra in ((j, {}), (nearest_inputs[j], {}), *((j, each) for each in extras)):
            terms = [(step, source), *((term, j) for term in extra.values())]
            values = np.column_stack([term.values[:, at] for term, at in terms])
            errors = np.column_stack([term.errors[:, at] for term, at in terms])
            if found := _regression(change[:, j], rounding[:, j], values, errors):
                return Movement(source, found[0], **dict(zip(extra, found[1:], strict=True)))
        return None

    return map(movement, range(x.shape[1]))


def _regression(change: Floats, rounding: Floats, terms: Floats, errors: Floats) -> list[float]:
    """The roundest coefficients that explain every change within its rounding, if there are any."""
    if not np.isfinite(terms).all():
        return []
    # A weight that is exactly 0 must not outweigh the rest.
    scale = rounding + errors.sum(axis=1) + 1e-9 * np.abs(change).max()
    best = np.linalg.lstsq(terms / scale[:, None], change / scale, rcond=None)[0]

    def fits(coefficients: Floats) -> bool:
        allowed = rounding + errors @ np.abs(coefficients)
        return bool((np.abs(change - terms @ coefficients) <= 1.5 * allowed).all())

    if not fits(best) or len(np.unique(terms[terms.any(axis=1)], axis=0)) < len(best) + _SPARE_ROWS:
        return []
    rounded = ([float(f"{each:.{digits}g}") for each in best] for digits in range(1, 18))
    return next(each for each in rounded if fits(np.array(each)))
