"""Which of the candidate terms some rows can tell apart."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import newton, rank
from xlgen.results import Series, Witness


def inverse_scale(inverse: Floats) -> Floats:
    """The size of the terms behind the inverse of a matrix with a unit diagonal."""
    sums = np.abs(inverse).sum(axis=1)
    return np.asarray(1 + 1e-3 * np.outer(sums, sums))


class Rank:
    def __init__(self, witness: Witness, scope: str, products: Floats, candidates: Floats) -> None:
        size, result = len(products), witness.result
        self.unit = result(f"{scope}_unit", candidates * newton.units(products), 0)
        self.scaled = result(f"{scope}_scaled", products * np.outer(*[self.unit.values] * 2))
        pivots, rows = (Series(witness, f"{scope}_{key}", size) for key in ("pivot", "factor"))
        scaled, factor = self.scaled.values, np.zeros((size, size))
        for k in range(size):
            left = float(pivots.add(rank.pivot(scaled, factor, k), 1e-2))
            blur = 1 + 1e-3 / np.sqrt(max(left, rank.LEAST_PIVOT))
            factor[k] = rows.add(rank.factor_row(scaled, factor, k, left)[None], blur)
        self.pivots, self.factor = pivots.result, rows.result
        self.kept = result(f"{scope}_kept", self.pivots.values > rank.LEAST_PIVOT)
        inverse = newton.scaled_inverse(scaled, self.kept.values, 1 - self.kept.values)
        self.inverse = result(f"{scope}_inverse", inverse, inverse_scale(inverse))
