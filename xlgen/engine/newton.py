"""Newton's method for the maximum-likelihood fit.

`design` holds a column of ones and then the centred inputs, so the intercept comes first. Each
row stands for `count` samples, `ones` of them with t = 1.
"""

import numpy as np

from xlgen.arrays import Floats

ITERATIONS = 45
# Added to the unit diagonal before a step. Programs differ on what a singular matrix gives; with
# this there is none, and the optimum stays put.
RIDGE = 1e-13
# The same for the covariance, where it must not show in the result.
FINAL_RIDGE = 1e-15
# A trial whose error is higher by more than this share is given up for a step at least this much
# shorter.
SLACK, RETREAT = 1e-10, 4
# One sample on the wrong side costs LN(2), so a lower total proves the classes separated.
SEPARATED_ERROR = 0.69
# A step that promises less than this, per thousand samples, is the last.
LAST_GAIN = 1e-12
# The information matrix is the dearest part of an iteration. It is kept for the next if the step
# changes no z by this much, and then for as long as each step is this many times shorter.
NEAR, SHRINKING = 0.5, 30
# A step from a kept matrix is less exact, so it is the last only if it changes no z by this much.
LAST_MOVE = 1e-11
# The first step is the least-squares fit. Divided by 1 - R², though never by less than this, it
# is Fisher's discriminant, which usually lies much nearer the optimum.
LEAST_UNEXPLAINED = 0.25
# A row whose error is below this many last gains is predicted perfectly.
SETTLED = 10_000
# Stands for an infinite z: the probability is then 0 or 1 to every digit shown.
DECIDED_Z = 700
# Beyond any input.
FAR = 1e99


def score(design: Floats, count: Floats, ones: Floats, z: Floats) -> Floats:
    return np.asarray((ones - count * (1 + np.tanh(z / 2)) / 2) @ design)


def curvature(z: Floats) -> Floats:
    """y(1 - y)."""
    return np.asarray((1 - np.tanh(z / 2) ** 2) / 4)


def products(design: Floats, weights: Floats) -> Floats:
    return np.asarray((design * weights[:, None]).T @ design)


def units(matrix: Floats) -> Floats:
    """The factors that bring a matrix's diagonal to 1, wherever it is not 0."""
    diagonal = np.diag(matrix)
    return np.asarray(1 / np.sqrt(np.where(diagonal > 0, diagonal, 1)))


def scaled_inverse(matrix: Floats, unit: Floats, added: Floats | float) -> Floats:
    """The inverse, once the matrix is scaled by `unit` and its diagonal raised by `added`."""
    scaled = matrix * np.outer(unit, unit) + np.eye(len(matrix)) * added
    return np.asarray(np.linalg.inv(scaled), dtype=float)


def class_extremes(x: Floats, count: Floats, ones: Floats) -> tuple[Floats, Floats]:
    """Each column's largest value where t = 0, and its smallest where t = 1.

    If the first is not above the second, the column alone decides every row away from them.
    """
    return x[count > ones].max(axis=0, initial=-FAR), x[ones > 0].min(axis=0, initial=FAR)


def sides(x: Floats, cut: Floats, sign: Floats) -> Floats:
    """1 or -1 for each row that a column alone puts in a class, and 0 for the rest."""
    deciding = sign != 0
    return np.asarray(np.sign(np.sign(x[..., deciding] - cut[deciding]) @ sign[deciding]))
