"""Where a decision boundary crosses a chart."""

import numpy as np

from xlgen.engine.logistic import Floats


def crosses_square(across: float, up: float, offset: float) -> bool:
    """Whether the line across*u + up*v + offset = 0 passes through the square |u|, |v| <= 1."""
    return abs(offset) < abs(across) + abs(up)


def ends_in_square(across: float, up: float, offset: float) -> tuple[Floats, Floats]:
    """The u and v of the line's two ends. A line that misses shrinks to one corner."""
    sides = np.array([-1.0, 1.0])
    if not crosses_square(across, up, offset):
        return -np.ones(2), -np.ones(2)
    with np.errstate(all="ignore"):
        v = np.clip(-(offset + across * sides) / up, -1, 1) if up else sides
        return np.where(np.abs(v) < 1, sides, np.clip(-(offset + up * v) / across, -1, 1)), v
