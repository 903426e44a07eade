"""Finds the columns that were calculated from the target, and so would give it away."""

from collections.abc import Mapping

import numpy as np

from xlgen.arrays import Floats
from xlgen.dataset import Field

# Enough rows of each class to rule out a chance likeness, and few enough to cost no time.
_FEWEST_ROWS, _MOST_ROWS = 2, 25


def restates_successes(values: Floats, successes: Floats, trials: Floats) -> bool:
    """Whether a column is the trials, the failures, or the rate to two decimals or in percent."""
    known = ~np.isnan(values + successes + trials) & (trials > 0)
    values, successes, trials = values[known], successes[known], trials[known]
    rate = successes / trials
    return len(values) > 2 and (
        np.array_equal(values, trials - successes)
        or np.array_equal(values, trials)
        or np.allclose(values, rate, rtol=0, atol=0.0051)
        or np.allclose(values, 100 * rate, rtol=0, atol=0.051)
    )


def model_workings(columns: Mapping[int, Floats], target: Field) -> list[int]:
    """The columns of a logistic regression that was worked out beside the data.

    The evidence is a column of probabilities p, and another that is calculated from p and t.
    """
    classes = [np.flatnonzero(target.cells == label)[:_MOST_ROWS] for label in target.levels]
    if min(map(len, classes)) < _FEWEST_ROWS:
        return []
    rows = np.concatenate(classes)
    t = (target.cells[rows] == target.levels[1]).astype(float)
    sample = np.array([values[rows] for values in columns.values()])

    def matching(*formulas: Floats) -> set[int]:
        # The columns may have been saved with only three decimals.
        close = np.isclose(sample[:, None], formulas, rtol=0.01, atol=0.002)
        return set(np.flatnonzero(np.any(close.all(axis=2), axis=1)).tolist())

    found: set[int] = set()
    for position, p in enumerate(sample):
        if not ((p > 0) & (p < 1)).all() or np.ptp(p) < 0.1:
            continue
        likelihood, odds = np.where(t == 1, p, 1 - p), p / (1 - p)
        logarithm = np.log(likelihood)
        if leaking := matching(likelihood, logarithm, -logarithm, t - p, p - t, (t - p) ** 2):
            found |= {position, *leaking, *matching(np.log(odds), odds, 1 - p)}
    return [index for position, index in enumerate(columns) if position in found]
