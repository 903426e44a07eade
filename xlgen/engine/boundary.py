"""Where a decision boundary crosses a chart."""

import numpy as np

from xlgen.arrays import Floats

# Slopes and overlaps below this count as none. Programs differ on whether 1e-17 equals 0.
NEGLIGIBLE = 1e-12


def ends_in_square(across: float, up: float, offset: float) -> tuple[Floats, Floats]:
    """The u and v at which across*u + up*v + offset = 0 leaves the square |u|, |v| <= 1.

    A line that misses the square shrinks to one corner.
    """
    sides = np.array([-1.0, 1.0])
    if abs(across) + abs(up) - abs(offset) <= NEGLIGIBLE:
        return -np.ones(2), -np.ones(2)
    v = sides if abs(up) < NEGLIGIBLE else np.clip(-(offset + across * sides) / up, -1, 1)
    if abs(across) < NEGLIGIBLE:
        return sides, v
    return np.where(np.abs(v) < 1, sides, np.clip(-(offset + up * v) / across, -1, 1)), v
