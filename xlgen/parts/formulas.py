"""The pieces of maths that several sheets write, as formula templates.

The forms never overflow and never hide an error. An argument is a template, or cells that stand
for their name.
"""

from xlgen.engine import order
from xlgen.inputs import THRESHOLD

SIGMOID_EQUATION = "1/(1+EXP(−z))"
UNDEFINED, INFINITE = "–", "∞"


def each_input(inputs: int, template: str) -> list[str]:
    """A template for each input, where # stands for its number."""
    return [template.replace("#", str(j)) for j in range(1, inputs + 1)]


def weighted_sum(inputs: int, x: str, w: str, b: str) -> str:
    """x1*w1+x2*w2+…+b, where # in `x` and `w` stands for the input's number."""
    return "+".join([*each_input(inputs, f"{x}*{w}"), b])


def sigmoid(z: object) -> str:
    return f"1/(1+EXP(-(MAX({z},-700))))"


def logit(p: object) -> str:
    return f"LN({p}/(1-{p}))"


def log_likelihood(z: object, y: object, t: object) -> str:
    """The article's E. Far from 0, LN(1-y) loses its digits, so an equal form takes over."""
    textbook = f"{t}*LN({y})+(1-{t})*LN(1-{y})"
    return f"IF(ABS({z})<15,{textbook},{t}*{z}-MAX({z},0)-LN(1+EXP(-ABS({z}))))"


def predicted_class(y: object) -> str:
    return f"IF(ROUND({y},12)>={THRESHOLD.name}_checked,1,0)"


def count_equal(cells: object, value: object) -> str:
    """For a long column. With COUNTIF, ironcalc would first go through the whole sheet."""
    return f"SUMPRODUCT(({cells}={value})*1)"


def clamp(value: object, low: object, high: object) -> str:
    return f"MAX({low},MIN({high},{value}))"


def mixed_seed(seed: object, own_name: str) -> list[str]:
    """The three rows of a block that scatters a seed."""
    offset, modulus = order.MIX_OFFSET, order.MIX_MODULUS
    again = f"MOD([{own_name}(k-1)]*[{own_name}(k-1)]+{offset},{modulus})"
    return [f"MOD({seed}*{order.MULTIPLIER}+{offset},{modulus})", again, f"{again}+1"]


def next_state(previous: str) -> str:
    return f"MOD({order.MULTIPLIER}*{previous},{order.MODULUS})"


def draw(state: str, options: object) -> str:
    return f"INT({state}*{options}/{order.MODULUS})"
