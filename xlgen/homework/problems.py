"""The problem that a student number gives: three SGD updates, to work by hand."""

from typing import NamedTuple, TypeVar

from xlgen.engine import order
from xlgen.homework import student_numbers
from xlgen.words import Words

T = TypeVar("T")
UPDATES = 3
# What the student works out in each update, in order. The residual is t - y.
QUANTITIES = ("z", "y", "error", "residual", "w1", "w2", "b")
Z, Y, ERROR, RESIDUAL, W1, W2, B = range(len(QUANTITIES))
ANSWERS = UPDATES * len(QUANTITIES)
# A cell of the answers: a number, any other text, or nothing.
Answer = float | str | None


class Problem(NamedTuple):
    eta: float
    # w1, w2 and b before the first update.
    start: list[float]
    # Each update's x1, x2 and t.
    samples: list[list[float]]


class ProblemSet(NamedTuple):
    """The values from which a problem's numbers are drawn.

    Students' files are marked by drawing their problems again, so a released set never changes.
    """

    name: str
    start_weights: tuple[float, ...]
    # None of these is 0, so every weight changes in every update.
    inputs: tuple[float, ...]
    # How many of the generator's first states are passed over.
    skipped: int

    @property
    def draws_name(self) -> str:
        """The defined name of the drawn numbers, which tells `mark` what a workbook has set."""
        return f"{self.name}_drawn"

    @property
    def choices(self) -> list[tuple[float, ...]]:
        """For eta, for w1, w2 and b, and then for each update's x1, x2 and t."""
        sample = [self.inputs, self.inputs, (0, 1)]
        return [(0.2, 0.3, 0.4, 0.5), *[self.start_weights] * 3, *sample * UPDATES]


# Homework from xlgen 0.2.0 also set these.
EXERCISE = ProblemSet("exercise", tuple(n / 10 for n in range(-5, 6)), (-2, -1, 1, 2, 3), skipped=0)
# No start weight is one of the exercise's, so no exercise shows the key to any homework. The finer
# steps also make it rare for one student's answers to fit another student's numbers.
HOMEWORK = ProblemSet(
    "homework",
    tuple(n / 100 for n in range(-49, 50, 2)),
    tuple(n / 10 for n in range(-25, 26) if abs(n) >= 5),
    skipped=len(EXERCISE.choices),
)
SETS = {each.name: each for each in (EXERCISE, HOMEWORK)}
# Where the first two targets stand among the draws. The second is the opposite of the first, so
# that every problem has both classes.
FIRST_TARGET, SECOND_TARGET = 6, 9


def draws(problems: ProblemSet, student: str) -> list[float]:
    """A problem's numbers, in the order of `ProblemSet.choices`."""
    choices, seed = problems.choices, student_numbers.running_seeds(student)[-1]
    states = order.states(seed, problems.skipped + len(choices))[problems.skipped :]
    drawn = [
        float(values[order.draw(state, len(values))])
        for state, values in zip(states, choices, strict=True)
    ]
    drawn[SECOND_TARGET] = 1 - drawn[FIRST_TARGET]
    return drawn


def arranged(drawn: list[T]) -> tuple[T, list[T], list[list[T]]]:
    """The draws, or their cells, as the fields of a `Problem`."""
    eta, w1, w2, b, *rest = drawn
    return eta, [w1, w2, b], [rest[at : at + 3] for at in range(0, len(rest), 3)]


def problem(problems: ProblemSet, student: str) -> Problem:
    return Problem(*arranged(draws(problems, student)))


def quantity_name(quantity: int, words: Words) -> str:
    return {ERROR: words("term.error"), RESIDUAL: "t − y"}.get(quantity, QUANTITIES[quantity])
