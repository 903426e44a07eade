"""The search for separation, under which some coefficients have no finite estimate.

Before Newton's method, `class_extremes` and `forced_classes` find the rows that one input alone
decides, which are set aside. This is Stata's rule. After it, `is_perfect` finds the other rows that
are predicted perfectly. A coefficient is unbounded if the remaining rows do not pin it down, and
`counterexamples` checks that claim. docs/developers/fit-method.md has the reasons.
"""

import numpy as np

from xlgen.arrays import Floats, Mask
from xlgen.engine import matrices

# Stands for an infinite z: the probability is then 0 or 1 to every digit shown.
INFINITE_Z = 700
# Larger than any input, for the extreme of a class that has no rows.
BEYOND_ANY_INPUT = 1e99
# An association weaker than this may be rounding, whose sign differs between programs.
LEAST_ASSOCIATION = 1e-6
# When Newton's method stops, a separated row's error is about as small as the last decrement.
# A row counts as predicted perfectly if its error is within this factor of that.
PERFECT_WITHIN = 10_000
# Newton's step moves a separated row's z by about 1. A change below this is rounding.
LEAST_Z_GAIN = 1e-3


def directions(association: Floats) -> Floats:
    """For each input, 1 if its larger values go with t = 1, and -1 if they go with t = 0."""
    return np.where(association < -LEAST_ASSOCIATION, -1.0, 1.0)


def class_extremes(x: Floats, count: Floats, ones: Floats) -> tuple[Floats, Floats]:
    """Each input's highest value where t = 0, and its lowest where t = 1.

    If the first is not above the second, the classes do not overlap. The input then decides the
    class of every row that does not lie on the boundary between them.
    """
    highest_zero = x[count > ones].max(axis=0, initial=-BEYOND_ANY_INPUT)
    return highest_zero, x[ones > 0].min(axis=0, initial=BEYOND_ANY_INPUT)


def forced_classes(x: Floats, boundary: Floats, direction: Floats) -> Floats:
    """1 or -1 for each row that some input puts in class 1 or class 0, and 0 for the other rows.
    `direction` is 0 for an input that decides nothing."""
    deciding = direction != 0
    return np.asarray(np.sign(np.sign(x[..., deciding] - boundary[deciding]) @ direction[deciding]))


def mixed_pairs(count: Floats, ones: Floats) -> float:
    """Pairs of samples that share a level and differ in class. With none, a category separates the
    classes."""
    return float(ones @ (count - ones))


def is_perfect(errors: Floats, last_decrement: float) -> Mask:
    return errors <= PERFECT_WITHIN * last_decrement


def generic_weights(size: int) -> Floats:
    """Irrational, so that null vectors which are added with these weights never cancel."""
    return np.sqrt(np.arange(2, size + 2))


def counterexamples(
    design: Floats, count: Floats, ones: Floats, null_vector: Floats, last_step: Floats
) -> int:
    """The rows that the null space moves, but that Newton's last step does not move towards their
    own class. With none, the likelihood rises for ever along that step, which proves separation."""
    moved = matrices.changes_z(design, null_vector) & (count > 0)
    gains = np.sign(2 * ones - count) * (design @ last_step) > LEAST_Z_GAIN
    return int((moved & ~gains).sum())
