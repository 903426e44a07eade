"""Which samples are held out.

Each row draws a random key from its line number and the seed, and each class holds out its rows
with the smallest keys. A row that stands for several samples first gives the whole part of its
share. The samples that are still wanted then come from the rows with the smallest ratio of key to
remainder, which is sequential Poisson sampling. All the arithmetic is exact in doubles.
"""

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import order

# A share is counted in ten-thousandths. A half rounds up, even if binary puts it just below.
WHOLE, ROUNDING = 10_000, 0.5001
# One more than it is a multiple of 3, so no two numbers have the same cube modulo this prime.
PRIME = 2_999_999
# Added to a divisor. It changes no whole number, but puts a row with no remainder last.
ALMOST_ZERO = 1e-20


def parts(share: float) -> int:
    return int(share * WHOLE + ROUNDING)


def draws(lines: Floats, seed: int) -> Floats:
    """A linear map of each row's line number. A row without one uses minus its position."""
    _, offset, scrambled = order.mixed(seed)
    numbers = np.where(np.abs(lines) < PRIME, np.floor(lines), -np.arange(1, len(lines) + 1))
    return np.asarray((numbers * (scrambled % (PRIME - 1) + 1) + offset) % PRIME)


def keys(drawn: Floats) -> Floats:
    """Cubing scatters the draws. The position sets apart rows with the same line number."""
    rows = len(drawn)
    return np.asarray(drawn * drawn % PRIME * drawn % PRIME * rows + np.arange(1, rows + 1))


def quota(size: float, share: float) -> int:
    """How many of a class's samples are held out. At least one is left to train on."""
    return int(min((size * parts(share) + WHOLE // 2) // WHOLE, max(size - 1, 0)))


def held_out(samples: Floats, key: Floats, share: float) -> tuple[Floats, float]:
    """How many of each row's samples of one class are held out, and the largest ratio of key to
    remainder that gave one, or 0."""
    held, remainder = np.divmod(samples * parts(share), WHOLE)
    wanted = quota(samples.sum(), share) - int(held.sum())
    if wanted <= 0:
        return held, 0
    ratio = key / (remainder + ALMOST_ZERO)
    cutoff = float(np.partition(ratio, wanted - 1)[wanted - 1])
    return held + (ratio <= cutoff), cutoff
