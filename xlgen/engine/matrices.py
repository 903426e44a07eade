"""Linear algebra on symmetric matrices whose columns differ widely in size.

Each matrix is first equilibrated, which means that it is scaled to have 1s on its diagonal.
"""

import numpy as np

from xlgen.arrays import Floats, Mask

# A column depends on the earlier ones if they leave less than this share of its square.
LEAST_PIVOT = 1e-10
# A smaller component of a null vector is rounding.
LEAST_COMPONENT = 1e-5


def gram(design: Floats, weights: Floats) -> Floats:
    """XᵀWX."""
    return np.asarray((design * weights[:, None]).T @ design)


def equilibration(matrix: Floats) -> Floats:
    """The factors that bring the diagonal to 1, wherever it is not 0."""
    diagonal = np.diag(matrix)
    return np.asarray(1 / np.sqrt(np.where(diagonal > 0, diagonal, 1)))


def scaled_inverse(matrix: Floats, factors: Floats, ridge: Floats | float) -> Floats:
    """The inverse, once the matrix is scaled by `factors` and its diagonal is raised by `ridge`."""
    scaled = matrix * np.outer(factors, factors) + np.eye(len(matrix)) * ridge
    return np.asarray(np.linalg.inv(scaled), dtype=float)


def solve(matrix: Floats, vector: Floats, ridge: float) -> Floats:
    factors = equilibration(matrix)
    return np.asarray(factors * (scaled_inverse(matrix, factors, ridge) @ (factors * vector)))


def cholesky_pivot(scaled: Floats, factor: Floats, k: int) -> float:
    """What the earlier columns leave of column k, given the first k rows of the factor."""
    return float(scaled[k, k] - factor[:k, k] @ factor[:k, k])


def cholesky_row(scaled: Floats, factor: Floats, k: int, pivot: float) -> Floats:
    """Zeros for a dependent column, so that the factorisation passes over it, as R's does."""
    if pivot <= LEAST_PIVOT:
        return np.zeros(len(scaled))
    return np.asarray((scaled[k] - factor[:k, k] @ factor[:k]) / np.sqrt(pivot))


def null_space(scaled: Floats, inverse: Floats, independent: Floats, dependent: Floats) -> Floats:
    """A column for each dependent term: a change in the coefficients that changes no row's z.
    `inverse` is that of the independent terms."""
    return np.asarray((np.eye(len(scaled)) - (inverse * independent[:, None]) @ scaled) * dependent)


def without_rounding(vectors: Floats) -> Floats:
    return vectors * (np.abs(vectors) > LEAST_COMPONENT)


def changes_z(rows: Floats, vectors: Floats) -> Mask:
    """Whether a row's z changes along a vector, for each row and each vector."""
    return np.asarray(np.abs(rows @ vectors) > LEAST_COMPONENT * (np.abs(rows) @ np.abs(vectors)))
