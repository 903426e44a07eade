"""Standardised inputs, and the way back to the user's units."""

from typing import NamedTuple

import numpy as np

from xlgen.engine.logistic import Floats


class Scaling(NamedTuple):
    mean: Floats
    spread: Floats

    def apply(self, x: Floats) -> Floats:
        return (x - self.mean) / self.spread

    def original_weights(self, weights: Floats) -> Floats:
        slopes = weights[:-1] / self.spread
        return np.append(slopes, weights[-1] - slopes @ self.mean)

    def original_sizes(self, weights: Floats) -> Floats:
        """How large the terms of `original_weights` are, for judging their rounding."""
        return Scaling(-np.abs(self.mean), self.spread).original_weights(np.abs(weights) + 1)


def is_constant(x: Floats) -> Floats:
    return np.asarray(x.min(axis=0) == x.max(axis=0), dtype=float)


def spread_about(x: Floats, mean: Floats) -> Floats:
    """The population standard deviation, or 1 where there is nothing to divide by."""
    spread = np.sqrt(((x - mean) ** 2).mean(axis=0))
    return np.where((is_constant(x) == 1) | (spread == 0), 1.0, spread)
