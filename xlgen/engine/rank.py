"""Which terms some rows can tell apart, from their products scaled to a unit diagonal.

A Cholesky factorisation in column order passes over each column that the earlier ones explain.
"""

import numpy as np
from numpy.typing import NDArray

from xlgen.arrays import Floats

# A column is explained once less than this share of its square is left.
LEAST_PIVOT = 1e-10
# A smaller part in a direction is rounding.
LEAST_PART = 1e-5


def pivot(scaled: Floats, factor: Floats, k: int) -> float:
    """What is left of column k, given the factor's first k rows."""
    return float(scaled[k, k] - factor[:k, k] @ factor[:k, k])


def factor_row(scaled: Floats, factor: Floats, k: int, left: float) -> Floats:
    if left <= LEAST_PIVOT:
        return np.zeros(len(scaled))
    return np.asarray((scaled[k] - factor[:k, k] @ factor[:k]) / np.sqrt(left))


def flat_directions(scaled: Floats, inverse: Floats, kept: Floats, lost: Floats) -> Floats:
    """For each lost column, the change in the coefficients that no row would notice."""
    return np.asarray((np.eye(len(scaled)) - (inverse * kept[:, None]) @ scaled) * lost)


def without_rounding(directions: Floats) -> Floats:
    return directions * (np.abs(directions) > LEAST_PART)


def moves(rows: Floats, directions: Floats) -> NDArray[np.bool_]:
    """Whether a row's logit changes along a direction, for each row and each direction."""
    return np.asarray(np.abs(rows @ directions) > LEAST_PART * (np.abs(rows) @ np.abs(directions)))
