"""Tests and summary figures for a fitted model."""

import math
from typing import NamedTuple

import numpy as np

from xlgen.engine.logistic import Floats


class Summary(NamedTuple):
    loglik: float
    null_loglik: float
    chi_square: float
    chi_square_p: float
    mcfadden: float
    aic: float
    bic: float


def summarise(loglik: float, t: Floats, inputs: int) -> Summary:
    rows, share = len(t), float(t.mean())
    null = rows * (share * math.log(share) + (1 - share) * math.log(1 - share))
    chi_square = max(2 * (loglik - null), 0)
    return Summary(
        loglik=loglik,
        null_loglik=null,
        chi_square=chi_square,
        chi_square_p=chi_square_tail(chi_square, inputs),
        mcfadden=1 - loglik / null,
        aic=2 * (inputs + 1) - 2 * loglik,
        bic=math.log(rows) * (inputs + 1) - 2 * loglik,
    )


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
