"""Update rules: the right one, other sound ones, and the usual mistakes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine.logistic import LOWEST_Z, sigmoid

# A penalty that takes this share of a weight in one update leaves nothing to learn with.
MOST_SHRINKAGE = 0.5

Rate = float | Floats
# From the weights, the inputs with the bias's 1, the target and eta: the weights afterwards.
# Rows are updates. The target, and a rate that differs by update, have one column.
Rule = Callable[[Floats, Floats, Floats, Rate], Floats]
# From z and t: what stands in the place of t - y.
Residual = Callable[[Floats, Floats], Floats]


def _z(w: Floats, x: Floats) -> Floats:
    return np.asarray(np.einsum("...j,...j->...", w, x))[..., None]


def right_residual(z: Floats, t: Floats) -> Floats:
    return t - sigmoid(z)


def right(w: Floats, x: Floats, t: Floats, eta: Rate) -> Floats:
    return w + eta * (t - sigmoid(_z(w, x))) * x


class Program(NamedTuple):
    eta: Rate
    rule: Rule = right


def _with_residual(residual: Residual) -> Rule:
    """The right update, but for what stands in the place of t - y."""
    return lambda w, x, t, eta: w + eta * residual(_z(w, x), t) * x


def _on_bias(w: Floats) -> Floats:
    return np.append(np.zeros(w.shape[-1] - 1), 1.0)


def _with_inputs(inputs: Callable[[Floats], Floats | float]) -> Rule:
    """The right update, but for what stands in the place of the last factor, x."""
    return lambda w, x, t, eta: w + eta * (t - sigmoid(_z(w, x))) * inputs(x)


def _no_bias_in_z(w: Floats, x: Floats, t: Floats, eta: Rate) -> Floats:
    return w + eta * (t - sigmoid(_z(w[..., :-1], x[..., :-1]))) * x


def _truncated(w: Floats, x: Floats, t: Floats, eta: Rate, *, bias: bool) -> Floats:
    moved = right(w, x, t, eta)
    whole = np.trunc(np.round(w) + (moved - w))
    return whole if bias else np.where(_on_bias(w), moved, whole)


def _in_turn(w: Floats, x: Floats, t: Floats, eta: Rate, *, groups: list[slice]) -> Floats:
    """y is worked out again for each group of weights."""
    w, z = w.copy(), _z(w, x)
    for group in groups:
        change = eta * (t - sigmoid(z)) * x[..., group]
        w[..., group] += change
        z = z + _z(change, x[..., group])
    return w


def _squared_error(z: Floats, t: Floats) -> Floats:
    y = sigmoid(z)
    return (t - y) * y * (1 - y)


_INPUTS: tuple[tuple[str, Callable[[Floats], Floats | float]], ...] = (
    ("bias_not_updated", lambda x: x * (1 - _on_bias(x))),
    ("missing_x", lambda x: 1.0),
    ("integer_weights", _on_bias),
    ("integer_weights", lambda x: 0.0),
)
WRONG_RESIDUALS: tuple[tuple[str, Residual], ...] = (
    ("thresholded_y", lambda z, t: t - (z >= 0)),
    ("thresholded_y", lambda z, t: t - (z > 0)),
    ("squared_error", _squared_error),
    ("squared_error", lambda z, t: 2 * _squared_error(z, t)),
    ("plus_minus_labels", lambda z, t: 2 * t - 1 - sigmoid(z)),
    ("sigmoid_sign", lambda z, t: t - sigmoid(-z)),
    ("sigmoid_brackets", lambda z, t: t - 1 - np.exp(-np.maximum(z, LOWEST_Z))),
    ("no_sigmoid", lambda z, t: t - z),
)


def misrated(eta: float, rows: int) -> Iterator[tuple[str, Program]]:
    """The mistakes that amount to another learning rate."""
    yield "flipped_sign", Program(-eta)
    yield "divided_by_n", Program(eta / rows)


def mistaken(eta: float, rows: int, inputs: int, *, singly: bool) -> Iterator[tuple[str, Program]]:
    """Each mistake that has no parameter, in each of its forms.

    `singly` adds the forms that recompute y after each single weight.
    """
    yield from misrated(eta, rows)
    for key, factor in _INPUTS:
        yield key, Program(eta, _with_inputs(factor))
    yield "no_bias_in_z", Program(eta, _no_bias_in_z)
    for key, residual in WRONG_RESIDUALS:
        yield key, Program(eta, _with_residual(residual))
    for bias in (False, True):
        yield "integer_weights", Program(eta, partial(_truncated, bias=bias))
    one_by_one = [slice(j, j + 1) for j in range(inputs)]
    for weights in ([slice(inputs)], one_by_one)[: 1 + (singly and inputs > 1)]:
        for groups in ([*weights, slice(inputs, None)], [slice(inputs, None), *weights]):
            yield "y_recomputed", Program(eta, partial(_in_turn, groups=groups))


def penalised(eta: float, alpha: float, *, bias: bool) -> Program:
    """With an L2 penalty of alpha/2 times the squared weights, and perhaps the squared bias."""

    def rule(w: Floats, x: Floats, t: Floats, rate: Rate) -> Floats:
        return right(w, x, t, rate) - rate * alpha * w * (1 if bias else 1 - _on_bias(w))

    return Program(eta, rule)


def batch_step(w: Floats, x: Floats, t: Floats, share: Floats, eta: Rate) -> Floats:
    """Each update's samples lie along the second axis of x, and `share` averages over them."""
    if len(x) == 1:
        return np.asarray(w + eta * (((t - sigmoid(w @ x[0].T)) * share) @ x[0]))
    residual = (t - sigmoid(np.einsum("...rj,rmj->...rm", w, x))) * share
    return np.asarray(w + eta * np.einsum("...rm,rmj->...rj", residual, x))
