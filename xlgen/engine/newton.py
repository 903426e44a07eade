"""Newton's method for the maximum-likelihood fit, and the tests for when there is none.

`design` holds a column of ones and then the standardised inputs, so the intercept comes first.
"""

from enum import IntEnum

import numpy as np

from xlgen.engine.logistic import Floats, sigmoid

ITERATIONS = 20
# Added per row to a matrix's diagonal before it is inverted for a step or a check. Programs
# differ on what a singular matrix gives; with this there is none, and the optimum stays put.
RIDGE = 1e-13
COLLINEAR_INFLATION = 1e8
SEPARATING_MARGIN = 1e-6
FINISHED_STEP = 1e-9
CONVERGED_STEP = 1e-6
# Past this, the likelihood is flat in some direction, and a small step proves nothing.
FLAT_INFLATION = 1e10
# A message names the last input whose variance is at least this share of the largest.
SUSPECT_SHARE = 0.71


class Status(IntEnum):
    """Why there is no fit. The first that applies is reported."""

    OK = 0
    BAD_DATA = 1
    ONE_CLASS = 2
    CONSTANT = 3
    COLLINEAR = 4
    SEPARATED = 5
    NOT_CONVERGED = 6


def score(design: Floats, t: Floats, beta: Floats) -> Floats:
    return (t - sigmoid(design @ beta)) @ design


def information(design: Floats, beta: Floats) -> Floats:
    y = sigmoid(design @ beta)
    return (design * (y * (1 - y))[:, None]).T @ design


def _guarded(matrix: Floats, rows: int) -> Floats:
    return matrix + RIDGE * rows * np.eye(len(matrix))


def step(matrix: Floats, scores: Floats, rows: int) -> Floats:
    return np.asarray(np.linalg.solve(_guarded(matrix, rows), scores), dtype=float)


def inflation(matrix: Floats, rows: int) -> Floats:
    """Each variance, relative to that of an input unrelated to all others."""
    return np.diag(np.linalg.inv(_guarded(matrix, rows))) * rows


def margin(design: Floats, t: Floats, beta: Floats) -> float:
    """Above 0 if every sample lies on its own side of the boundary."""
    return float(((2 * t - 1) * (design @ beta)).min())


def status_before(t: Floats, constant: Floats, inflations: Floats) -> Status:
    if t.min() == t.max():
        return Status.ONE_CLASS
    if constant.any():
        return Status.CONSTANT
    return Status.COLLINEAR if inflations.max() > COLLINEAR_INFLATION else Status.OK


def status_after(last_margin: float, last_step: float, inflations: Floats) -> Status:
    if last_margin > SEPARATING_MARGIN:
        return Status.SEPARATED
    if last_step > CONVERGED_STEP or np.abs(inflations).max() > FLAT_INFLATION:
        return Status.NOT_CONVERGED
    return Status.OK
