"""Round numbers for a chart's axes, and the updates that a chart of a long run draws."""

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.engine.classification import stratified_picks


def round_up(size: Floats, units: tuple[float, ...]) -> Floats:
    """The first of some units from 1 to 10, times a power of ten, that exceeds each size."""
    power = 10 ** np.floor(np.log10(size))
    place = np.searchsorted(units, size / power, side="right").clip(1, len(units) - 1)
    return np.asarray(power * np.array(units)[place])


def drawn_steps(steps: int, intervals: int) -> Ints:
    """Step 0, the last step, and one step from each of some equal stretches between them.

    Evenly spaced steps could all fall on the same sample, and so hide the swing within a pass.
    """
    if steps <= intervals:
        return np.arange(steps + 1)
    return np.concatenate([[0], 1 + stratified_picks(steps - 1, intervals - 1), [steps]])
