"""A student's own small problem, and how an attempt at it is marked."""

import math
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import logistic, order, student

UPDATES = 3
QUANTITIES = ("z", "y", "error", "residual", "w1", "w2", "b")
ANSWERS = UPDATES * len(QUANTITIES)
# eta, three start weights, and x1, x2 and t for each update.
DRAWS = 4 + 3 * UPDATES
LARGEST_ANSWER = 1_000_000
TOLERANCE = 0.005
# Lets an answer at exactly the tolerance pass, however the subtraction rounds.
SLACK = 1e-9
# Within an update, z and the weights need the student's own numbers; the rest follow from any z.
PERSONAL = (0, 4, 5, 6)
# Of those, the ones that another student's working hardly ever fits: each z, the first weights.
TELLING = (*PERSONAL, len(QUANTITIES), 2 * len(QUANTITIES))
# What chance can give an attempt that does not use the student's numbers.
MOST_BY_CHANCE = 3

Answer = float | str | None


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
    # It follows from earlier answers, but those are no honest slip.
    UNEARNED = 5


class Marking(NamedTuple):
    key: Floats
    # Each quantity as it follows from the answers before it, and the value carried on from it.
    follows: Floats
    carried: Floats
    # For each update, whether its answers are those of the update before.
    repeats: list[bool]
    # Each answer taken alone, and how many of the answers down to it are impossible.
    fits: list[Mark]
    impossible: list[int]
    # Whether the answers are constant, impossible throughout, or for another student's numbers.
    foreign: bool
    marks: list[Mark]
    score: int


def problem(student_number: str) -> Problem:
    states = order.states(student.running_seeds(student_number)[-1], DRAWS)
    per_update = states[4:].reshape(UPDATES, 3)
    x = order.draw(per_update[:, :2], 5) - 2
    t = order.draw(per_update[:, 2], 2)
    # Both targets occur, and no input is 0, so every answer takes some working.
    t[1] = 1 - t[0]
    eta = float(order.draw(states[0], 4) + 2) / 10
    start = (order.draw(states[1:4], 11) - 5) / 10
    return Problem(eta, start, (x + (x >= 0)).astype(float), t.astype(float))


def mark(task: Problem, answers: Sequence[Answer], tolerance: float) -> Marking:
    """One slip costs one mark, since later answers may follow from it. Guesses may not."""
    numbers = [a if isinstance(a, float) and abs(a) < LARGEST_ANSWER else None for a in answers]
    key, _ = _work(task, [None] * ANSWERS)
    follows, carried = _work(task, numbers)
    near = tolerance + SLACK
    by_update = np.reshape([a if isinstance(a, float) else 0 for a in answers], (UPDATES, -1))
    repeats = [False, *(by_update[1:] == by_update[:-1]).all(axis=1).tolist()]
    # An update that was copied from the one above follows from nothing.
    sound = np.where(np.repeat(repeats, len(QUANTITIES)), key, follows)
    fits = [_fit(*each, near) for each in zip(answers, numbers, key, sound, strict=True)]
    impossible = list(
        accumulate(
            int(fit == Mark.WRONG and _is_impossible(quantity, value, near))
            for fit, quantity, value in zip(fits, QUANTITIES * UPDATES, carried, strict=True)
        )
    )
    foreign = _is_foreign(fits, [a for a in answers if isinstance(a, float)], near)
    foreign |= all(repeats[1:])
    foreign |= impossible[len(QUANTITIES) - 1] > 0 and impossible[-1] >= UPDATES

    def is_unearned(i: int) -> bool:
        first = i - i % len(QUANTITIES)
        borrowed = all(fits[first + j] == Mark.WRONG for j in PERSONAL)
        return foreign or borrowed or (impossible[i] > 0 and impossible[-1] > 1)

    marks = [
        Mark.UNEARNED if fit == Mark.FOLLOWS and is_unearned(i) else fit
        for i, fit in enumerate(fits)
    ]
    earned = marks.count(Mark.RIGHT) + marks.count(Mark.FOLLOWS)
    score = min(earned, MOST_BY_CHANCE if foreign else ANSWERS)
    return Marking(key, follows, carried, repeats, fits, impossible, foreign, marks, score)


def _work(task: Problem, answers: Sequence[float | None]) -> tuple[Floats, Floats]:
    """What follows, and what is carried on. With no answers, both are the key."""
    follows: list[float] = []
    carried: list[float] = []

    def take(value: float | Floats) -> float:
        answer = answers[len(follows)]
        follows.append(float(value))
        carried.append(follows[-1] if answer is None else answer)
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


def _fit(answer: Answer, number: float | None, key: float, follows: float, near: float) -> Mark:
    if number is None:
        return Mark.BLANK if answer in (None, "") else Mark.NOT_NUMBER
    if abs(number - key) <= near:
        return Mark.RIGHT
    return Mark.FOLLOWS if abs(number - follows) <= near else Mark.WRONG


def _is_impossible(quantity: str, value: float, near: float) -> bool:
    """Whether no z gives such a value. A wrong sign in the error or in t - y is an honest slip."""
    return {
        "y": value <= near or value >= 1,
        "error": abs(value) <= near,
        "residual": abs(value) <= near or abs(value) >= 1,
    }.get(quantity, False)


def _is_foreign(fits: list[Mark], numbers: list[float], near: float) -> bool:
    telling = [fits[i] for i in TELLING]
    held = telling.count(Mark.RIGHT) + telling.count(Mark.FOLLOWS)
    constant = len(numbers) > MOST_BY_CHANCE and max(numbers) - min(numbers) <= near
    return constant or telling.count(Mark.WRONG) > (len(TELLING) // 2 if held else 1)
