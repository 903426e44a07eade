"""Tests and summary figures for a fitted model."""

import math
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import matrices

# Programs differ on what a singular matrix gives. With this on its scaled diagonal there is none,
# and it is too small to show in a standard error.
COVARIANCE_RIDGE = 1e-15


class Summary(NamedTuple):
    loglik: float
    null_loglik: float
    chi_square: float
    chi_square_p: float
    mcfadden: float
    aic: float
    bic: float
    nagelkerke: float


def null_loglik(samples: float, ones: float) -> float:
    """The log-likelihood of guessing the base rate."""
    return sum(part * math.log(part / samples) for part in (ones, samples - ones) if part)


def summarise(loglik: float, samples: float, ones: float, degrees: int) -> Summary:
    null = null_loglik(samples, ones)
    chi_square = max(2 * (loglik - null), 0)
    return Summary(
        loglik=loglik,
        null_loglik=null,
        chi_square=chi_square,
        chi_square_p=chi_square_tail(chi_square, degrees) if degrees else math.nan,
        mcfadden=1 - loglik / null,
        aic=2 * (degrees + 1) - 2 * loglik,
        bic=math.log(samples) * (degrees + 1) - 2 * loglik,
        nagelkerke=math.expm1(-chi_square / samples) / math.expm1(2 * null / samples),
    )


def covariance(information: Floats, factors: Floats) -> Floats:
    """The inverse of the information matrix, whose diagonal holds the squared standard errors.

    `factors` equilibrates it, and is 0 for each term to leave out. The result is then a
    generalised inverse, which is right for whatever has an estimate.
    """
    inverse = matrices.scaled_inverse(information, factors, 1 - np.sign(factors) + COVARIANCE_RIDGE)
    return np.outer(factors, factors) * inverse


def standard_error(covariance: Floats, row: Floats) -> float:
    """That of a design row's z."""
    return math.sqrt(max(float(row @ covariance @ row), 0))


def wald(estimates: Floats, covariance: Floats) -> tuple[float, float]:
    """The chi-square statistic for some coefficients being 0 together, and its terms' size."""
    inverse, sizes = np.linalg.inv(covariance), np.abs(estimates)
    return float(estimates @ inverse @ estimates), float(1 + sizes @ np.abs(inverse) @ sizes)


def two_sided_p(z: Floats) -> Floats:
    return np.array([math.erfc(abs(value) / math.sqrt(2)) for value in z])


def critical_z(level: float) -> float:
    from statistics import NormalDist  # slow to import, and only a report needs it

    return NormalDist().inv_cdf((1 + level) / 2)


def chi_square_tail(statistic: float, degrees: int) -> float:
    """P(X > statistic), by the finite series that whole degrees of freedom allow."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = np.arange(degrees % 2 / 2, degrees / 2)
    series = sum(math.exp(p * math.log(half) - half - math.lgamma(p + 1)) for p in powers)
    return series + degrees % 2 * math.erfc(math.sqrt(half))
