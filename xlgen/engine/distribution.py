"""The logistic function and the logistic distribution."""

import math

import numpy as np
from numpy.typing import ArrayLike

from xlgen.arrays import Floats
from xlgen.engine.logistic import logit, sigmoid


def logistic_function(x: ArrayLike, height: float, rate: float, midpoint: float) -> Floats:
    return height * sigmoid(rate * np.subtract(x, midpoint))


def cdf(x: ArrayLike, mu: float, s: float) -> Floats:
    return sigmoid(np.subtract(x, mu) / s)


def density(x: ArrayLike, mu: float, s: float) -> Floats:
    tail = np.exp(-np.abs(np.subtract(x, mu)) / s)
    return np.asarray(tail / (s * (1 + tail) ** 2))


def quantile(p: ArrayLike, mu: float, s: float) -> Floats:
    return mu + s * logit(p)


def deviation(s: float) -> float:
    """The standard deviation."""
    return s * math.pi / math.sqrt(3)
