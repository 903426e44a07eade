"""The problems, and the rule by which answers earn marks."""

import random
from itertools import pairwise

import pytest
from attempts import NAMED, UNNAMED, slip, worked

from xlgen.homework import rule
from xlgen.homework.problems import EXERCISE, HOMEWORK, problem
from xlgen.homework.solution import MISTAKES

STUDENTS = [str(20270000 + n) for n in range(400)]
SLIPS = [slip, lambda v: -v, lambda v: 10 * v, lambda v: v - 0.1, lambda v: v + 0.03]
# The answers that each habit spoils. A student has one habit at most for the same answers.
Z_HABITS = ("no_bias", "bias_sign", "start_weights")
Y_HABITS = ("sigmoid_sign", "power_of_ten")
ERROR_HABITS = ("log10", "error_sign", "log2")
WEIGHT_HABITS = (
    *("subtracted", "no_eta", "swapped_inputs", "no_input", "fixed_bias", "other_step"),
    "bias_no_eta",
)


@pytest.fixture(scope="module", params=[HOMEWORK, EXERCISE], ids=lambda each: each.name)
def tasks(request):
    return [problem(request.param, student) for student in STUDENTS]


def score(task, answers):
    return rule.mark(task, answers).score


def test_released_problems_never_change():
    assert problem(EXERCISE, "20270042") == (
        0.4,
        [0.5, -0.4, 0.4],
        [[-2.0, 2.0, 1.0], [2.0, 3.0, 0.0], [2.0, 2.0, 0.0]],
    )
    assert problem(HOMEWORK, "20270042") == (
        0.5,
        [-0.03, 0.13, -0.45],
        [[1.4, -2.5, 1.0], [-0.5, -2.0, 0.0], [2.3, 2.2, 1.0]],
    )


def test_students_get_different_problems():
    students = [f"23{letter}{n}" for letter in "ABE" for n in range(1000, 1040)]
    for problems in (EXERCISE, HOMEWORK):
        assert len({str(problem(problems, student)) for student in students}) == len(students)


def test_no_exercise_gives_the_key_to_any_homework():
    assert not set(EXERCISE.start_weights) & set(HOMEWORK.start_weights)
    for student in STUDENTS:
        key, _ = worked(problem(EXERCISE, student))
        assert score(problem(HOMEWORK, student), key) <= 3


@pytest.mark.parametrize("wrong", [slip, lambda v: -v - 0.1, lambda v: 0 if abs(v) > 0.1 else 1])
def test_one_slip_anywhere_costs_one_mark(tasks, wrong):
    for task in tasks[:5]:
        right, _ = worked(task)
        for at in range(21):
            answers, _ = worked(task, {at: wrong})
            assert score(task, answers) == 21 - (abs(answers[at] - right[at]) > 0.005)


def test_a_slip_in_z_and_subtracted_updates_cost_their_sum():
    task = problem(EXERCISE, "20270042")
    assert score(task, worked(task, {0: slip})[0]) == 20
    assert score(task, worked(task, habits=["subtracted"])[0]) == 12
    assert score(task, worked(task, {0: slip}, ["subtracted"])[0]) == 11


def test_honest_work_with_up_to_three_mistakes_is_never_capped(tasks):
    chance = random.Random(1)
    for task in tasks * 3:
        count = chance.randint(1, 3)
        kinds = [Z_HABITS, Y_HABITS, ERROR_HABITS, ("residual_sign",), WEIGHT_HABITS]
        habits = [chance.choice(kind) for kind in chance.sample(kinds, chance.randint(0, count))]
        slips = {at: chance.choice(SLIPS) for at in chance.sample(range(21), count - len(habits))}
        answers, following = worked(task, slips, habits, carries_digits=chance.random() < 0.3)
        marking = rule.mark(task, answers)
        assert not marking.cap, (task, habits, list(slips))
        for answer, follows, counted in zip(answers, following, marking.counted, strict=True):
            assert counted or abs(answer - follows) > 0.001, (task, habits, list(slips))


def test_unfinished_work_with_three_slips_is_not_capped(tasks):
    for task in tasks[:20]:
        answers, _ = worked(task, {0: slip, 4: slip, 5: slip})
        assert score(task, answers[:7] + [None] * 14) == 4


def test_a_mistake_with_no_name_and_a_slip_are_not_capped(tasks):
    for at, task in enumerate(tasks[:42]):
        for habit in UNNAMED:
            assert not rule.mark(task, worked(task, {at % 21: slip}, [habit])[0]).cap


def test_a_strict_tolerance_costs_marks_but_caps_nobody(tasks):
    for task in tasks[:20]:
        marking = rule.mark(task, worked(task, digits=2)[0], 0.000001)
        assert (marking.cap, marking.score < 21) == (rule.Cap.NONE, True)


def test_each_repeated_mistake_is_named():
    assert tuple(MISTAKES) == NAMED
    for student in STUDENTS[:8]:
        task = problem(HOMEWORK, student)
        for habit in NAMED:
            assert rule.mark(task, worked(task, habits=[habit])[0]).mistakes == [habit]
        answers, _ = worked(task, habits=["log10", "subtracted", "no_bias"])
        assert set(rule.mark(task, answers).mistakes) == {"log10", "subtracted", "no_bias"}
        assert rule.mark(task, worked(task, {2: lambda error: -error})[0]).mistakes == []


def test_constant_and_impossible_answers_score_three_at_most(tasks):
    for task in tasks[:30]:
        guesses = [[value] * 21 for value in (0.0, 0.001, 0.01, 0.1, 0.5, 0.659, 1.0, -0.5)]
        guesses += [[0.0, 0.5, 0.693, 0.5, 0.0, 0.0, 0.0] * 3, [0.0, 0.5, 0.693, *[None] * 4] * 3]
        guesses += [worked(task)[0][:7] * 3, [0.0] * 14 + [None] * 7]
        for places, value in (((1, 8, 15), 0), ((1, 8, 15), 5), ((3, 10, 17), 0)):
            guesses.append(worked(task, dict.fromkeys(places, lambda _, v=value: v))[0])
        assert max(score(task, guess) for guess in guesses) <= 3, task


def test_a_neighbours_answers_score_three_at_most(tasks):
    passed = sum(score(task, worked(other)[0]) > 3 for task, other in pairwise(tasks))
    # The exercise has so few numbers that about one pair of its problems in 300 is nearly alike.
    assert passed <= (0 if tasks[0] == problem(HOMEWORK, STUDENTS[0]) else len(tasks) / 100)


def test_filling_up_with_guesses_earns_little_and_loses_nothing():
    for student in STUDENTS[:40]:
        task = problem(HOMEWORK, student)
        first = worked(task)[0][:7]
        assert score(task, first + [None] * 14) == 7
        assert 7 <= score(task, first + [0.0] * 14) <= 9
        assert 7 <= score(task, first * 2 + [None] * 7) <= 9
