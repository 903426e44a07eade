"""Picks learning rates and numbers of steps for data that come without them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats

_RATES = (0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0002)
_LENGTHS = (500, 1000, 2000, 3000, 5000, 10_000, 15_000, 20_000)
LONGEST_RUN = _LENGTHS[-1]
_BATCH_LENGTHS = (10, 15, 20, 30, 50, 100, 200)
# These keep the default tables small enough to recalculate while a class watches.
_MOST_CELLS, _MOST_BATCH_WORK = 400_000, 300_000
_CLOSE, _BATCH_CLOSE = 0.03, 0.005


class Goal(NamedTuple):
    """The lowest mean error that any weights reach or approach, and that of the base rate."""

    best: float
    null: float

    def within(self, share: float) -> float:
        # Separated classes never reach their 0, and a weak model must still beat a guess.
        near = self.best * (1 + share) if self.best else self.null / 10
        return min(near, (self.best + self.null) / 2)


def tune_sgd(
    run: Callable[[Floats, float, int, int], Floats],
    errors: Callable[[Floats], Floats],
    start: Floats,
    goal: Goal,
    mean_square: float,
    eta: float | None,
    steps: int | None,
) -> tuple[float, int]:
    """The shortest run, at the largest rate, that settles near the goal; or else the closest.

    `run(weights, rate, done, length)` gives the path from one update to a later one. A given eta
    or number of steps is kept. Rates shrink by a power of ten where unscaled inputs are large.
    """
    digits = len(str(int(mean_square))) - 1
    rates = (eta,) if eta else tuple(float(f"{rate}e-{digits}") for rate in _RATES)
    longest = max(_MOST_CELLS // (2 * len(start) + 9), _LENGTHS[2])
    lengths = [min(steps, longest, LONGEST_RUN)] if steps else [k for k in _LENGTHS if k <= longest]
    weights = dict.fromkeys(rates, start)
    tried = []
    for done, length in zip([0, *lengths], lengths, strict=False):
        for rate in rates:
            path = run(weights[rate], rate, done, length)
            weights[rate] = path[-1]
            # Three points, so that one lucky wobble does not pass for settling.
            last = errors(path[-1 - np.arange(3) * (length // 10)])
            if last.max() <= goal.within(_CLOSE):
                return rate, steps or length
            tried.append((last[0] > goal.null, last.max(), rate, length))
    *_, rate, length = min(tried)
    return rate, steps or length


def tune_batch(
    gradients: Callable[[Floats], Floats],
    errors: Callable[[Floats], Floats],
    start: Floats,
    goal: Goal,
    curvature: float,
    work: int,
    eta: float | None,
    steps: int | None,
) -> tuple[float, int]:
    """The same for batch descent, among the rates at which the error never rises.

    `curvature` is the most that the error can have, so the rate 1/curvature is always safe. `work`
    is what one step costs.
    """
    power = int(np.floor(-np.log10(curvature)))
    rounds = (float(f"{digit}e{power + i}") for i in range(3) for digit in (1, 1.5, 2, 3, 5, 7))
    rates = np.array([eta] if eta is not None else [r for r in rounds if r * curvature < 12][-8:])
    lengths = [k for k in _BATCH_LENGTHS if k * work <= _MOST_BATCH_WORK] or [_BATCH_LENGTHS[0]]
    weights = np.tile(start, (len(rates), 1))
    error, steady = errors(weights), np.ones(len(rates), dtype=bool)
    last = min(steps, _BATCH_LENGTHS[-1]) if steps else lengths[-1]
    for step in range(1, last + 1):
        weights = weights - rates[:, None] * gradients(weights)
        error, before = errors(weights), error
        steady &= error <= before * (1 + 1e-12)
        best = int(np.where(steady, error, np.inf).argmin())
        if not steps and step in lengths and error[best] <= goal.within(_BATCH_CLOSE):
            break
    return float(rates[best]), steps or step
