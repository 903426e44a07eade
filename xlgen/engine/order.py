"""Which sample each update takes. Every product here is exact in a spreadsheet's doubles."""

import numpy as np

from xlgen.arrays import Ints

MULTIPLIER, MODULUS = 48_271, 2_147_483_647
MIX_OFFSET, MIX_MODULUS = 12_345, 9_999_991


def mixed(seed: int) -> list[int]:
    """Three rounds that scatter neighbouring seeds. The last starts the generator."""
    first = (seed * MULTIPLIER + MIX_OFFSET) % MIX_MODULUS
    second = (first * first + MIX_OFFSET) % MIX_MODULUS
    return [first, second, (second * second + MIX_OFFSET) % MIX_MODULUS + 1]


def states(seed: int, count: int) -> Ints:
    """The Lehmer generator's first states, found by jumping ahead in doubling strides."""
    found = np.array([mixed(seed)[-1] * MULTIPLIER % MODULUS], dtype=np.int64)
    while len(found) < count:
        jump = pow(MULTIPLIER, len(found), MODULUS)
        found = np.concatenate([found, found[: count - len(found)] * jump % MODULUS])
    return found


def draw(state: Ints, options: int | Ints) -> Ints:
    """One of 0 … options-1 for each state."""
    return state * options // MODULUS


def samples(order: str, seed: int, steps: int, rows: int) -> Ints:
    if order == "random":
        return draw(states(seed, steps), rows) + 1
    return np.arange(steps) % rows + 1
