"""Stochastic gradient descent."""

from array import array
from collections.abc import Iterable
from math import exp

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.engine.logistic import LOWEST_Z, with_bias_input

# Rounding of 1e-16 that grows by no more than this stays far below any tolerance in use.
_HARMLESS_GROWTH = 1e4


def train(x: Floats, t: Floats, samples: Ints, start: Floats, eta: float) -> Floats:
    """The weights at the start and after each update.

    The loop runs on Python floats in the formulas' order of operations, which NumPy's dot
    product would not keep. It records only each step's size; the weights are summed afterwards.
    """
    visits: Iterable[tuple[list[float], float]]
    if len(samples) < len(t):
        visits = zip(x[samples - 1].tolist(), t[samples - 1].tolist(), strict=True)
    else:
        rows = list(zip(x.tolist(), t.tolist(), strict=True))
        visits = map(rows.__getitem__, (samples - 1).tolist())
    *w, b = start.tolist()
    inputs = tuple(range(len(w)))
    moves = array("d")
    for row, target in visits:
        z = 0.0
        for j in inputs:
            z += row[j] * w[j]
        z += b
        move = eta * (target - 1.0 / (1.0 + exp(-z if z > LOWEST_Z else -LOWEST_Z)))
        for j in inputs:
            w[j] += move * row[j]
        b += move
        moves.append(move)
    path = np.empty((len(samples) + 1, len(start)))
    path[0] = start
    np.multiply(np.asarray(moves)[:, None], with_bias_input(x[samples - 1]), out=path[1:])
    return np.cumsum(path, axis=0, out=path)


def fill_gaps(
    x: Floats, t: Floats, samples: Ints, start: Floats, eta: float, logged: Floats
) -> Floats:
    """A logged path from the start, with each run of NaN rows trained from the row before it."""
    path = np.vstack([start, logged])
    edges = np.flatnonzero(np.diff(np.isnan(path[:, 0]), append=False))
    for known, last in edges.reshape(-1, 2).tolist():
        path[known : last + 1] = train(x, t, samples[known:last], path[known], eta)
    return path


def change(x: Floats, residual: Floats, eta: float) -> Floats:
    """What updates add to the weights, given each one's inputs and t - y."""
    return (eta * residual)[..., None] * with_bias_input(x)


def reproducible_steps(x: Floats, y: Floats, eta: float) -> int:
    """How many updates any two correct programs must agree on, however they round.

    An update stretches a difference in the weights by at most |1 - eta*y*(1-y)*(|x|²+1)|. With
    large steps those factors compound, and whole runs part ways.
    """
    curvature = y * (1 - y) * (np.einsum("ij,ij->i", x, x) + 1)
    growth = np.cumsum(np.log(np.maximum(eta * curvature - 1, 1)))
    return max(1, int(np.searchsorted(growth, np.log(_HARMLESS_GROWTH))))
