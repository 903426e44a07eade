"""Where a line of equal probability, such as the decision boundary, crosses a chart."""

import numpy as np

from xlgen.arrays import Floats

# Slopes and overlaps below this count as none. Programs differ on whether 1e-17 equals 0.
NEGLIGIBLE = 1e-12


def crosses_square(across: Floats, up: Floats, offset: Floats) -> Floats:
    """1 for each line across*u + up*v + offset = 0 that enters the square |u|, |v| < 1."""
    return np.asarray(np.abs(across) + np.abs(up) - np.abs(offset) > NEGLIGIBLE, dtype=float)


def ends_in_square(across: float, up: float, offset: float) -> tuple[Floats, Floats]:
    """The u and the v of the two points at which such a line leaves the square."""
    sides = np.array([-1.0, 1.0])
    v = sides if abs(up) < NEGLIGIBLE else np.clip(-(offset + across * sides) / up, -1, 1)
    if abs(across) < NEGLIGIBLE:
        return sides, v
    return np.where(np.abs(v) < 1, sides, np.clip(-(offset + up * v) / across, -1, 1)), v
