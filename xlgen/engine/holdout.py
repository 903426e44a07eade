"""Which samples are held out.

The samples, in their order, are cut into runs of 1/share, and the seed picks one from each run.
So the share is exact, no pattern in the rows can fall in step with the choice, and a row that
stands for many samples is split just as those samples would be.
"""

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import order

WHOLE = 10_000
ROUNDING = 0.5001


def parts(share: float) -> int:
    """A share in ten-thousandths, so that all that follows is exact."""
    return int(share * WHOLE + ROUNDING)


def held_among_first(samples: Floats, share: float, seed: int) -> Floats:
    run, progress = np.divmod(samples.astype(np.int64) * parts(share), WHOLE)
    mixed = (run * order.MULTIPLIER + order.mixed(seed)[-1]) % order.MIX_MODULUS
    pick = (mixed * mixed + order.MIX_OFFSET) % order.MIX_MODULUS // 1000 + 1
    return np.asarray(run + (progress >= np.maximum(parts(share), pick)), dtype=float)
