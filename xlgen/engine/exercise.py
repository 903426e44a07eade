"""A student's own small problem, and how an attempt at it is marked."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from xlgen.engine import logistic, order
from xlgen.engine.logistic import Floats

UPDATES = 3
QUANTITIES = ("z", "y", "error", "residual", "w1", "w2", "b")
# eta, three start weights, and x1, x2 and t for each update.
DRAWS = 4 + 3 * UPDATES
LARGEST_ANSWER = 1_000_000
# Lets an answer at exactly the tolerance pass, however the subtraction rounds.
SLACK = 1e-9


class Problem(NamedTuple):
    eta: float
    start: Floats
    x: Floats
    t: Floats


class Mark(IntEnum):
    BLANK = 0
    RIGHT = 1
    FOLLOWS = 2
    WRONG = 3
    NOT_NUMBER = 4


def problem(student: int) -> Problem:
    states = order.states(student % order.MIX_MODULUS, DRAWS)
    per_update = states[4:].reshape(UPDATES, 3)
    x = order.draw(per_update[:, :2], 5) - 2
    t = order.draw(per_update[:, 2], 2)
    # Both targets occur, and no input is 0, so every answer takes some working.
    t[1] = 1 - t[0]
    eta = float(order.draw(states[0], 4) + 2) / 10
    start = (order.draw(states[1:4], 11) - 5) / 10
    return Problem(eta, start, (x + (x >= 0)).astype(float), t.astype(float))


def is_usable(answer: object) -> bool:
    return isinstance(answer, float) and abs(answer) < LARGEST_ANSWER


def work(task: Problem, answers: list[float | str | None]) -> tuple[Floats, Floats]:
    """Each quantity as it follows from the answers before it, and the value carried on from it.

    With no answers, both are the key.
    """
    follows: list[float] = []
    carried: list[float] = []

    def take(value: float | Floats) -> float:
        answer = answers[len(follows)]
        follows.append(float(value))
        carried.append(float(answer or 0) if is_usable(answer) else follows[-1])
        return carried[-1]

    weights = task.start
    for x, t in zip(task.x, task.t, strict=True):
        z = take(logistic.weighted_sum(x, weights))
        y = take(logistic.sigmoid(z))
        likelihood = y if t else 1 - y
        take(-math.log(likelihood) if likelihood > SLACK else logistic.error(np.asarray(z), t))
        change = task.eta * take(t - y) * np.append(x, 1)
        weights = np.array([take(value) for value in weights + change])
    return np.array(follows), np.array(carried)


def mark(answer: float | str | None, key: float, follows: float, tolerance: float) -> Mark:
    if answer is None or answer == "":
        return Mark.BLANK
    if not is_usable(answer):
        return Mark.NOT_NUMBER
    if abs(float(answer) - key) <= tolerance + SLACK:
        return Mark.RIGHT
    return Mark.FOLLOWS if abs(float(answer) - follows) <= tolerance + SLACK else Mark.WRONG
