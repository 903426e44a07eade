"""The signs of sound methods that xlgen cannot check row by row. They prevent an accusation."""

import numpy as np

from xlgen.logs.movements import previous_change
from xlgen.logs.programs import MOST_SHRINKAGE
from xlgen.logs.rates import Rates, predictions
from xlgen.logs.run import Check, Run

# Adam's momentum, and nearly always Nesterov's.
_MOMENTUM = 0.9
# A rate that begins to rise more often than once in this many rows must do so in cycles.
_SHORT_CYCLE = 10


def is_clipped(run: Run, check: Check) -> bool:
    """Whether the wrong rows are those whose step would have passed some largest size."""
    meant = check.expected - run.before
    for norm in (2, np.inf):
        size, wanted = (np.linalg.norm(each, norm, axis=1) for each in (run.change, meant))
        is_cut = (size > 0.99 * size.max()) & (size < wanted)
        if (is_cut & (run.change * meant >= 0).all(axis=1))[~check.follows].all():
            return True
    return False


def is_schedule(run: Run, rates: Rates, *, is_inferred: bool) -> bool:
    """A schedule may rise in a warm-up, at one place in each epoch, or in cycles."""
    floor, ceiling = rates.values - rates.errors, rates.values + rates.errors
    rises = np.append(False, floor[1:] > ceiling[:-1])
    turns = rises & ~np.roll(rises, 1)
    by_position = np.bincount(run.begin[turns] % len(run.t), minlength=1)
    # Where the samples are inferred, an epoch may begin at any row.
    unscheduled = turns.sum() - (by_position.max() if is_inferred else by_position[0])
    rises_rarely = unscheduled <= max(len(run) / _SHORT_CYCLE, 2)
    periods = range(2, min(_SHORT_CYCLE, len(run) // 3) + 1)
    # In a cycle, no rate is higher than an earlier one at the same phase. Rows may be missing.
    has_cycles = any(
        all(
            (floor[at] <= np.minimum.accumulate(ceiling[at])).all()
            for at in (run.begin % period == phase for phase in range(period))
        )
        for period in periods
    )
    return bool((ceiling < 0).mean() <= 0.1 and (rises_rarely or has_cycles))


def is_penalised(run: Run, check: Check) -> bool:
    """Whether every difference from plain SGD is a small pull towards zero."""
    pull = run.after - check.expected
    shrinks = (pull * run.before < 0) | (pull * check.expected < 0)
    is_small = np.median(np.abs(pull)) < MOST_SHRINKAGE * np.median(np.abs(run.before))
    return bool(is_small and shrinks[np.abs(pull) > check.allowed].all())


def is_adaptive(run: Run, eta: float) -> bool:
    """AdaGrad, RMSProp and Adam give each weight a rate of its own, which changes slowly."""
    x, t, y = predictions(run)
    gradients, carried = (t - y)[:, None] * x, _MOMENTUM * previous_change(run)
    # Nesterov's momentum has a steady rate too, once its look-ahead is taken out.
    look_ahead = _MOMENTUM * eta * np.roll(gradients, 1, axis=0)
    for inherited in (0, carried, carried - look_ahead):
        rates = (run.change - inherited) / gradients
        own = [column[np.isfinite(column)] for column in rates.T]
        jumps = [np.median(np.abs(np.diff(r)) / np.abs(r[1:])) for r in own if len(r) > 2]
        if jumps and np.median(rates[:, -1]) > 0 and np.median(jumps) < 0.2:
            return True
    return False


def mixes_samples(run: Run, eta: float) -> bool:
    """One sample's t decides which way the bias moves. The first sample of a batch does not."""
    _, t, _ = predictions(run)
    bias = run.change[:, -1]
    is_mixed = 0.05 < np.mean((bias > 0) == (t == 1)) < 0.95 and 0.1 < np.mean(bias > 0) < 0.9
    return bool(is_mixed and np.abs(bias).max() < eta)
