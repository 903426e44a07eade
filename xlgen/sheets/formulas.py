"""The pieces of maths that several sheets write, as formula templates.

The forms never overflow and never hide an error. Those for whole ranges must be array-entered.
"""

from string import Formatter

from xlgen.engine import order
from xlgen.xlsx.resolve import quote

SIGMOID_EQUATION = "1/(1+EXP(−z))"


def weighted_sum(inputs: int, x: str, w: str, b: str) -> str:
    """x1*w1+x2*w2+…+b, where # in `x` and `w` stands for the input's number."""
    return "+".join([*(f"{x}*{w}".replace("#", str(j)) for j in range(1, inputs + 1)), b])


def sigmoid(z: str) -> str:
    return f"1/(1+EXP(-(MAX({z},-700))))"


def logit(p: str) -> str:
    return f"LN({p}/(1-{p}))"


def log_likelihood(z: str, y: str, t: str) -> str:
    """The article's E. Far from 0, LN(1-y) loses its digits, so an equal form takes over."""
    textbook = f"{t}*LN({y})+(1-{t})*LN(1-{y})"
    return f"IF(ABS({z})<15,{textbook},{t}*{z}-MAX({z},0)-LN(1+EXP(-ABS({z}))))"


def predicted_class(y: str) -> str:
    return f"IF(ROUND({y},12)>=threshold_checked,1,0)"


def clamp(value: str, low: str, high: str) -> str:
    return f"MAX({low},MIN({high},{value}))"


def z_of_all(inputs: int, w_row: str, b: str) -> str:
    """Every sample's z, from a row of weights."""
    if inputs == 1:
        return f"(model_x*{w_row}+{b})"
    return f"(MMULT(model_x,TRANSPOSE({w_row}))+{b})"


def sigmoid_of_all(z: str) -> str:
    # MAX does not work element by element.
    return f"(1+TANH({z}/2))/2"


def total_error(z: str) -> str:
    """The plain form needs z once. The equal form that cannot overflow needs it three times, so
    it is kept for when the plain one does; on bad input it fails too, and nothing is hidden."""
    # Without ^1, ironcalc lets an overflow slip past IFERROR as infinity.
    plain = f"SUM(LN(1+EXP((1-2*data_t)*{z})))^1"
    return f"IFERROR({plain},SUM((ABS({z})+(1-2*data_t)*{z})/2+LN(1+EXP(-ABS({z})))))"


def mean_error(z: str) -> str:
    return f"{total_error(z)}/sample_count"


def mixed_seed(seed: str, own_name: str) -> list[str]:
    """The three rows of a block that scatters a seed."""
    offset, modulus = order.MIX_OFFSET, order.MIX_MODULUS
    again = f"MOD([{own_name}(k-1)]*[{own_name}(k-1)]+{offset},{modulus})"
    return [f"MOD({seed}*{order.MULTIPLIER}+{offset},{modulus})", again, f"{again}+1"]


def next_state(previous: str) -> str:
    return f"MOD({order.MULTIPLIER}*{previous},{order.MODULUS})"


def draw(state: str, options: str | int) -> str:
    return f"INT({state}*{options}/{order.MODULUS})"


def sentence(text: str, **fields: str) -> str:
    """A catalogue text whose {fields} are filled in by formulas."""
    pieces = []
    for literal, name, _, _ in Formatter().parse(text):
        pieces += [quote(literal)] * bool(literal) + ([fields[name]] if name else [])
    return "&".join(pieces)
