"""The marking rule. `workings/marks.py` has the same rule in formulas.

An answer counts if it is right, or if it follows from the student's earlier answers and its update
is not a repeat of the one before. Work that is constant, impossible or not based on the student's
own numbers scores 3 at most.
"""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from xlgen.homework.problems import (
    ANSWERS,
    QUANTITIES,
    RESIDUAL,
    W1,
    W2,
    Answer,
    B,
    Problem,
    Y,
    Z,
)
from xlgen.homework.solution import MISTAKES, Update, solve
from xlgen.rules import Interval

# Answers rounded to three decimals at each stage stay within this of what follows.
TOLERANCE = 0.005
TOLERANCES = Interval(0.000001, 0.1)
# Lets an answer at exactly the tolerance pass, however the subtraction rounds.
SLACK = 1e-9
# Anything larger is no answer, and could overflow in what follows from it.
LARGEST_ANSWER = 1_000_000
# The most that constant, impossible or copied work can score.
CAP = 3
# This many slips never make work count as copied.
FORGIVEN_SLIPS = 3
# A mistake is named, and taken for honest work, once it gives this many of the wrong answers.
REPEATED = 2
# The answers that need the student's own numbers. y, the error and t - y follow from any z.
PERSONAL = tuple(i for i in range(ANSWERS) if i % len(QUANTITIES) in (Z, W1, W2, B))
# The six of them that a copy is least likely to fit: each z, and the first update's weights.
TELLING = tuple(i for i in PERSONAL if i % len(QUANTITIES) == Z or i < len(QUANTITIES))


class Mark(IntEnum):
    BLANK = 0
    RIGHT = 1
    FOLLOWS = 2
    WRONG = 3
    NOT_NUMBER = 4
    # It follows from earlier answers, but in a repeated update or in capped work.
    UNEARNED = 5


class Cap(IntEnum):
    """Why the score is capped."""

    NONE = 0
    CONSTANT = 1
    IMPOSSIBLE = 2
    NOT_OWN = 3


class Marking(NamedTuple):
    """Each stage of the marking, which the Exercise sheet also has in its cells."""

    # Whether each answer is a number.
    given: list[bool]
    key: list[float]
    updates: list[Update]
    # How far each answer is from the key or from what follows, whichever is nearer.
    distances: list[float]
    # The distance beyond which an answer is a slip or a mistake.
    near: float
    # For each mistake, which wrong answers it gives.
    fits: dict[str, list[bool]]
    # The answers that neither follow nor come from a repeated mistake.
    slips: list[bool]
    # Whether each update has the same answers as the one before.
    repeats: list[bool]
    cap: Cap
    marks: list[Mark]
    score: int

    @property
    def counted(self) -> list[bool]:
        return [mark in (Mark.RIGHT, Mark.FOLLOWS) for mark in self.marks]

    @property
    def mistakes(self) -> list[str]:
        """The repeated mistakes, by how many answers they give. No answer is put down to two."""
        left = {key: {i for i, fit in enumerate(fits) if fit} for key, fits in self.fits.items()}
        named = []
        while not self.cap and len(left[most := max(left, key=lambda k: len(left[k]))]) >= REPEATED:
            named.append(most)
            left = {key: answers - left[most] for key, answers in left.items()}
        return named


def mark(problem: Problem, answers: Sequence[Answer], tolerance: float = TOLERANCE) -> Marking:
    numbers = [a if isinstance(a, float) and abs(a) < LARGEST_ANSWER else None for a in answers]
    key = [value for update in solve(problem, []) for value in update.own]
    updates = solve(problem, numbers)
    distances = _distances(updates, key)

    # A strict tolerance costs marks, but must not make rounded work look like a copy.
    near = max(tolerance, TOLERANCE) + SLACK
    wrong = [distance > near for distance in distances]
    fits = {mistake: _fits(mistake, updates, wrong, near) for mistake in MISTAKES}
    repeated = [fit for fit in fits.values() if sum(fit) >= REPEATED]
    slips = [wrong[i] and not any(fit[i] for fit in repeated) for i in range(ANSWERS)]

    typed = [numbers[at : at + len(QUANTITIES)] for at in range(0, ANSWERS, len(QUANTITIES))]
    repeats = [False, *(earlier == later for earlier, later in pairwise(typed))]
    given = [number is not None for number in numbers]
    if _is_constant(numbers, repeats):
        cap = Cap.CONSTANT
    elif _is_impossible(updates, slips):
        cap = Cap.IMPOSSIBLE
    else:
        cap = Cap.NOT_OWN if _is_not_own(given, slips) else Cap.NONE

    def mark_of(i: int) -> Mark:
        number, k = numbers[i], i // len(QUANTITIES)
        if number is None:
            return Mark.BLANK if answers[i] in (None, "") else Mark.NOT_NUMBER
        if abs(number - key[i]) <= tolerance + SLACK:
            return Mark.RIGHT
        if distances[i] > tolerance + SLACK:
            return Mark.WRONG
        # The same sample twice can honestly give the same answers twice.
        is_filler = repeats[k] and problem.samples[k] != problem.samples[k - 1]
        return Mark.UNEARNED if cap or is_filler else Mark.FOLLOWS

    marks = [mark_of(i) for i in range(ANSWERS)]
    earned = marks.count(Mark.RIGHT) + marks.count(Mark.FOLLOWS)
    score = min(earned, CAP) if cap else earned
    return Marking(given, key, updates, distances, near, fits, slips, repeats, cap, marks, score)


def _distances(updates: list[Update], key: list[float]) -> list[float]:
    """A missing answer has a distance of 0, since it is taken to be what follows."""
    distances, keys = [], iter(key)
    for update in updates:
        alternatives = update.alternatives
        for quantity, (own, follows) in enumerate(zip(update.own, update.follows, strict=True)):
            accepted = (next(keys), follows, alternatives.get(quantity, follows))
            distances.append(min(abs(own - value) for value in accepted))
    return distances


def _fits(mistake: str, updates: list[Update], wrong: list[bool], near: float) -> list[bool]:
    fits = [False] * ANSWERS
    for k, update in enumerate(updates):
        for quantity, value in MISTAKES[mistake](update).items():
            i = k * len(QUANTITIES) + quantity
            fits[i] = wrong[i] and abs(update.own[quantity] - value) <= near
    return fits


def _is_constant(numbers: list[float | None], repeats: list[bool]) -> bool:
    """One number throughout, or one update's answers three times."""
    given = [number for number in numbers if number is not None]
    return len(given) > CAP and (set(given) == {numbers[0]} or all(repeats[1:]))


def _is_impossible(updates: list[Update], slips: list[bool]) -> bool:
    """Whether every update has a y, or a size of t - y, that is not between 0 and 1. Right working
    may round to either end, so the values must be slips, unless they are the same y each time."""

    def has_impossible_slip(k: int) -> bool:
        own, slipped = updates[k].own, slips[k * len(QUANTITIES) :]
        # A t - y of nearly 0 would leave the weights as they are, and so earn their marks for free.
        is_residual = TOLERANCE < abs(own[RESIDUAL]) < 1
        return (slipped[Y] and not 0 < own[Y] < 1) or (slipped[RESIDUAL] and not is_residual)

    ys = [update.own[Y] for update in updates]
    is_one_impossible_y = len(set(ys)) == 1 and not 0 < ys[0] < 1
    return is_one_impossible_y or all(map(has_impossible_slip, range(len(updates))))


def _is_not_own(given: list[bool], slips: list[bool]) -> bool:
    """Half of the telling answers are enough to show that work is the student's own. So are two
    thirds of the personal ones, which spares work with the same unknown fault in every z."""

    def share_of_slips(answers: Sequence[int]) -> float:
        return sum(slips[i] for i in answers) / max(sum(given[i] for i in answers), 1)

    return (
        sum(slips) > FORGIVEN_SLIPS
        and share_of_slips(TELLING) > 1 / 2
        and share_of_slips(PERSONAL) > 1 / 3
    )
