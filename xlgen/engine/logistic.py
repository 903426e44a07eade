"""The model: its weighted sum, probability, error and gradient."""

import numpy as np
from numpy.typing import ArrayLike

from xlgen.arrays import Floats
from xlgen.engine import matrices

# exp(-z) overflows not far below this, where y is already about 1e-304.
LOWEST_Z = -700.0
# EXP overflows a little beyond this.
LARGEST_EXPONENT = 700


def weighted_sum(x: Floats, weights: Floats) -> Floats:
    """z for each row, added left to right so that it rounds as a spreadsheet does."""
    z = x[..., 0] * weights[..., 0]
    for j in range(1, x.shape[-1]):
        z += x[..., j] * weights[..., j]
    return z + weights[..., -1]


def distinct(values: Floats) -> Floats:
    """In rising order. Asked for no counts, NumPy would import numpy.ma, which is slow to load."""
    return np.unique(values, return_counts=True)[0]


def sigmoid(z: ArrayLike) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(z, LOWEST_Z))))


def logit(p: ArrayLike) -> Floats:
    return np.asarray(np.log(np.divide(p, np.subtract(1, p))))


def error(z: Floats, t: ArrayLike) -> Floats:
    """Minus the log-likelihood of each sample, without overflow."""
    against = (1 - 2 * np.asarray(t)) * z
    return np.asarray(np.maximum(against, 0) + np.log1p(np.exp(-np.abs(z))))


def row_errors(z: Floats, count: Floats, ones: Floats) -> Floats:
    """The error of rows that each stand for `count` samples, `ones` of them with t = 1."""
    size = np.abs(z)
    wrong_side = (size * count + z * (count - 2 * ones)) / 2
    return np.asarray(count * np.log1p(np.exp(-size)) + wrong_side)


def score(design: Floats, count: Floats, ones: Floats, z: Floats) -> Floats:
    """Σ (t - y)·x, the gradient of the log-likelihood."""
    return np.asarray((ones - count * (1 + np.tanh(z / 2)) / 2) @ design)


def variance(z: Floats) -> Floats:
    """y(1 - y)."""
    return np.asarray((1 - np.tanh(z / 2) ** 2) / 4)


def information(design: Floats, count: Floats, z: Floats) -> Floats:
    """Fisher's information matrix, Σ y(1 - y)·x·xᵀ. It is the Hessian of the total error."""
    return matrices.gram(design, count * variance(z))


def with_bias_input(x: Floats) -> Floats:
    """The inputs followed by the 1 that multiplies the bias."""
    return np.concatenate([x, np.ones((*x.shape[:-1], 1))], axis=-1)


def classify(y: Floats, threshold: float) -> Floats:
    # Rounding keeps a probability of exactly the threshold in class 1 in every program.
    return (np.round(y, 12) >= threshold).astype(float)


def error_slope(z: Floats, t: Floats) -> Floats:
    """The slope of a sample's error along y, -t/y + (1-t)/(1-y), in a form that stays finite."""
    odds_against, odds = (np.exp(np.minimum(each, LARGEST_EXPONENT)) for each in (-z, z))
    return np.asarray(-t * (1 + odds_against) + (1 - t) * (1 + odds))


def sigmoid_slope(z: Floats) -> Floats:
    """y(1 - y), with all its digits however small it is."""
    odds = np.exp(-np.minimum(np.abs(z), LARGEST_EXPONENT))
    return np.asarray(odds / (1 + odds) ** 2)
