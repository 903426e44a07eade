"""The textbook pieces of maths, as formula templates. No form overflows or hides an error.

An argument is a template, or cells that stand for their name.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from xlgen.engine import order
from xlgen.inputs import THRESHOLD

SIGMOID_EQUATION = "1/(1+EXP(−z))"
UNDEFINED, INFINITE = "–", "∞"
# A chart does not draw a point at this height, since it lies below the axis.
OUT_OF_SIGHT = -1
# Within this distance of z = 0, 1 - y keeps nine digits, so the textbook's formulas can stand.
TEXTBOOK_Z = 15


def weighted_sum(pairs: Iterable[tuple[str, str]], bias: str) -> str:
    """x1*w1+x2*w2+…+b, from each input and its weight."""
    return "+".join([*(f"{x}*{w}" for x, w in pairs), bias])


def sigmoid(z: object) -> str:
    return f"1/(1+EXP(-(MAX({z},-700))))"


def sigmoids(z: object) -> str:
    """For an array formula, in which MAX does not work element by element."""
    return f"(1+TANH({z}/2))/2"


def exact_sigmoids(z: object) -> str:
    """As `sigmoids`, but slower, and with every digit of a tiny probability."""
    return f"1/(1+EXP(IF({z}<-700,700,-{z})))"


def variances(z: object) -> str:
    """y(1 - y), for an array formula."""
    return f"(1-TANH({z}/2)^2)/4"


def logit(p: object) -> str:
    return f"LN({p}/(1-{p}))"


def log_likelihood(z: object, y: object, t: object) -> str:
    """The article's E. Far from 0, LN(1-y) loses its digits, so an equal form takes over."""
    textbook = f"{t}*LN({y})+(1-{t})*LN(1-{y})"
    return f"IF(ABS({z})<{TEXTBOOK_Z},{textbook},{t}*{z}-MAX({z},0)-LN(1+EXP(-ABS({z}))))"


def row_errors(z: object, count: object, ones: object) -> str:
    """For an array formula: the error of rows that each stand for `count` samples, of which
    `ones` have t = 1."""
    return f"({count}*LN(1+EXP(-ABS({z})))+(ABS({z})*{count}+{z}*({count}-2*{ones}))/2)"


def predicted_class(y: object) -> str:
    return f"IF(ROUND({y},12)>={THRESHOLD.name}_checked,1,0)"


def largest_size(cells: object) -> str:
    """MAX(ABS(cells)), with no need for an array formula."""
    return f"MAX(MAX({cells}),-MIN({cells}))"


def clamp(value: object, low: object, high: object) -> str:
    return f"MAX({low},MIN({high},{value}))"


def first_that_holds(tests: Mapping[Any, str], otherwise: object) -> str:
    """Nested IFs that give the code of the first test that is true."""
    nested = "".join(f"IF({test},{code}," for code, test in tests.items())
    return f"{nested}{otherwise}{')' * len(tests)}"


def mixed_seed(seed: object, own_name: str) -> list[str]:
    """The three rows of a block that scatters a seed."""
    offset, modulus = order.MIX_OFFSET, order.MIX_MODULUS
    again = f"MOD([{own_name}(k-1)]*[{own_name}(k-1)]+{offset},{modulus})"
    return [f"MOD({seed}*{order.MULTIPLIER}+{offset},{modulus})", again, f"{again}+1"]


def next_state(previous: str) -> str:
    return f"MOD({order.MULTIPLIER}*{previous},{order.MODULUS})"


def draw(state: str, options: object) -> str:
    return f"INT({state}*{options}/{order.MODULUS})"
