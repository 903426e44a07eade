"""Students' answers to the exercise, worked without xlgen's marking."""

import math


def by_hand(eta, start, x, t, slips=None):
    """Answers rounded to three decimals at every stage. `slips` changes some, by position."""
    answers = []

    def write(value):
        answers.append(round((slips or {}).get(len(answers), float)(value), 3))
        return answers[-1]

    w1, w2, b = start
    for (x1, x2), target in zip(x, t, strict=True):
        z = write(x1 * w1 + x2 * w2 + b)
        exact = 1 / (1 + math.exp(-z))
        y = write(exact)
        likelihood = y if target else 1 - y
        write(-math.log(likelihood if likelihood > 0 else exact if target else 1 - exact))
        change = eta * write(target - y)
        w1, w2, b = write(w1 + change * x1), write(w2 + change * x2), write(b + change)
    return [float(answer) for answer in answers]


def shown_problem(cells):
    x = list(zip(cells["exercise_x1"], cells["exercise_x2"], strict=True))
    return cells["exercise_eta"], cells["exercise_start"], x, cells["exercise_t"]


def typed(answers):
    return {(i, 0): answer for i, answer in enumerate(answers)}


def slip(value):
    return value + 0.25
