"""How well probabilities sort and match the two classes."""

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.engine.logistic import distinct

# Keys are rounded to 12 decimals, so a limit this far from one falls between it and the next.
KEYS_PER_UNIT, BESIDE = 1e12, 3e-13
# Beyond any key, on either side.
FAR = 1000
# A group whose variance is lower holds only perfect predictions, and tests nothing.
LEAST_VARIANCE = 1e-9
# As a fraction of Fibonacci numbers, which every program works out alike.
GOLDEN_RATIO = 987, 1597


def keys(z: Floats) -> Floats:
    """In the order of z, but small, and tied in every program wherever z is tied exactly."""
    return np.asarray(np.floor(np.arcsinh(z) * KEYS_PER_UNIT + 0.5) / KEYS_PER_UNIT)


def stratified_picks(total: int, picks: int) -> Ints:
    """One number from each of `picks` equal runs of 0 … total-1, or every number if there are few.

    The place within a run follows the golden ratio, which no period in a table's rows can match.
    """
    starts = np.arange(picks + 1) * total // picks
    numerator, denominator = GOLDEN_RATIO
    return (
        starts[:-1] + np.diff(starts) * (np.arange(picks) * numerator % denominator) // denominator
    )


def distinct_edges(picked: Floats) -> Floats:
    """The different values in order, then values beyond any key to make up the number."""
    edges = distinct(picked)
    return np.append(edges, FAR + np.arange(1, len(picked) - len(edges) + 1))


def limits_around(edges: Floats) -> Floats:
    """Bands that hold each edge alone, and what lies between. The first band stays empty."""
    return np.concatenate([[-FAR], (edges[:, None] + [-BESIDE, BESIDE]).ravel(), [FAR**2]])


def tally(key: Floats, weights: Floats, limits: Floats) -> Floats:
    """The samples in each band, which runs up to its limit."""
    return np.bincount(np.searchsorted(limits, key), weights, len(limits)).astype(float)


def confusion(predicted: Floats, count: Floats, ones: Floats) -> Floats:
    """Samples by actual class, down, and by predicted class, across."""
    return np.asarray(np.array([count - ones, ones]) @ np.column_stack([1 - predicted, predicted]))


def area_under_curve(zeros: Floats, ones: Floats) -> float:
    """From each class's samples by band. Pairs within a band count as ties."""
    pairs = zeros.sum() * ones.sum()
    return float(ones @ (np.cumsum(zeros) - zeros / 2) / pairs) if pairs else np.nan


def hosmer_lemeshow(count: Floats, ones: Floats, expected: Floats) -> Floats:
    """Each group's part of the statistic, or NaN if it has none."""
    variance = expected * (1 - expected / np.maximum(count, 1))
    testable = variance > LEAST_VARIANCE
    return np.where(testable, (ones - expected) ** 2 / np.where(testable, variance, 1), np.nan)
