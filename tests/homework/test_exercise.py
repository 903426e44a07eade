"""The Exercise and Homework sheets, and the rules by which answers earn marks."""

import re
import shutil
from itertools import pairwise

import pytest
from attempts import by_hand, shown_problem, slip, typed
from books import ROOT, differences, edit, names, parts, recalculate_all, recalculated, stored
from pytest import approx

import xlgen
from xlgen.engine import exercise
from xlgen.words import words_in

STUDENTS = [str(20270000 + n) for n in range(60)]
RELEASED = ROOT / "tests/released/1/categories-ja.xlsx"
FIRST_SHEET = "xl/worksheets/sheet1.xml"


def score(student, answers):
    return exercise.mark(exercise.problem(student), answers, 0.005).score


def answers_of(student, slips=None):
    return by_hand(*exercise.problem(student), slips)


@pytest.mark.parametrize("wrong", [slip, lambda v: -v - 0.1, lambda v: 0 if abs(v) > 0.1 else 1])
def test_one_slip_anywhere_costs_one_mark(wrong):
    for student in STUDENTS[:15]:
        right = answers_of(student)
        for at in range(21):
            answers = answers_of(student, {at: wrong})
            assert score(student, answers) == 21 - (abs(answers[at] - right[at]) > 0.005)


def test_a_habit_costs_a_mark_each_time():
    def thrice(at, habit):
        return dict.fromkeys((at, at + 7, at + 14), habit)

    for student in STUDENTS:
        assert score(student, answers_of(student, thrice(2, lambda error: -error))) == 18
        assert score(student, answers_of(student, thrice(3, lambda residual: -residual))) >= 18
        weights = thrice(4, slip) | thrice(5, slip) | thrice(6, slip)
        assert score(student, answers_of(student, weights)) >= 12


def test_constant_copied_and_impossible_answers_score_three_at_most():
    for student, neighbour in pairwise(STUDENTS):
        guesses = [[value] * 21 for value in (0.0, 0.001, 0.01, 0.1, 0.5, 0.659, 1.0, -0.5)]
        guesses += [[0.0, 0.5, 0.693, 0.5, 0.0, 0.0, 0.0] * 3, [0.0, 0.5, 0.693, *[None] * 4] * 3]
        guesses += [answers_of(neighbour), answers_of(student)[:7] * 3]
        guesses += [
            answers_of(student, dict.fromkeys((1, 8, 15), lambda _, y=y: y)) for y in (0, 5)
        ]
        assert max(score(student, guess) for guess in guesses) <= 3, student


def test_filling_up_with_guesses_neither_earns_nor_loses_marks():
    for student in STUDENTS:
        first = answers_of(student)[:7]
        assert score(student, first + [None] * 14) == 7
        assert 7 <= score(student, first + [0.0] * 14) <= 9
        assert 7 <= score(student, first * 2 + [None] * 7) <= 9


def test_numeric_students_keep_the_problems_of_format_1(build, tmp_path):
    old = shutil.copy(RELEASED, tmp_path)
    new = build(sheets="homework", steps=4)
    for number, spelling in (
        (0, 0),
        (7, "007"),
        (20270042, "２０２７-００４２"),
        (10**12 - 1,) * 2,
    ):
        before = shown_problem(recalculated(edit(old, student_number=number)))
        assert shown_problem(recalculated(edit(new, student_number=spelling))) == before


@pytest.fixture(scope="module")
def attempts(tmp_path_factory):
    """Filled-in workbooks, and the score that each should get."""
    tmp_path = tmp_path_factory.mktemp("attempts")
    blank = xlgen.build("article", tmp_path / "blank.xlsx", sheets="exercise", steps=1).path
    cases = [
        (999_999_999_999, answers_of("999999999999", {3: slip}), 20),
        ("23B1234", answers_of("23B1234", {0: slip}), 20),
        ("２３ｂ-1234 ", answers_of("23B1234"), 21),
        ("23C1234", answers_of("23B1234"), 0),
        (1, [0] * 21, 0),
        (5, answers_of("5")[:7] + [0] * 14, 7),
        (5, answers_of("5")[:7] * 3, 3),
        (5, answers_of("5")[:7] * 2, 7),
        ("山田", answers_of("1"), 0),
        (1.5, answers_of("1"), 0),
        (None, answers_of("0"), 0),
    ]
    paths = [
        edit(
            shutil.copy(blank, tmp_path / f"{i}.xlsx"),
            student_number=student,
            exercise_answers=typed(answers),
        )
        for i, (student, answers, _) in enumerate(cases)
    ]
    return paths, [score for *_, score in cases]


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
def test_the_sheet_marks_as_the_engine_does(engine, attempts, tmp_path):
    paths, scores = attempts
    fresh = recalculate_all(engine, paths, tmp_path / "fresh")
    assert [cells["exercise_score"] for cells in fresh] == scores
    for path, cells in zip(paths, fresh, strict=True):
        assert cells.errors() == []
        if engine == "ironcalc":
            assert xlgen.verify(path).first_mismatch is None
        else:
            assert differences(recalculated(path), cells) == []
    assert [i for i, hint in enumerate(fresh[0]["exercise_hints"]) if hint] == [3]


def test_students_get_different_numbers():
    students = [f"23{letter}{n}" for letter in "ABE" for n in range(1000, 1040)]
    assert len({tuple(answers_of(student)) for student in students}) == len(students)


def test_the_key_is_hidden_until_asked_for(build):
    path = build(sheets="exercise", steps=4)
    assert set(recalculated(path)["exercise_key"]) == {""}
    cells = recalculated(edit(path, show_key="yes", exercise_answers=typed(["abc", 5, "=1/0"])))
    assert cells["exercise_key"] == approx(by_hand(*shown_problem(cells)), abs=0.004)
    assert cells["exercise_marks"][:4] == ["✗ not a number", "✗ try again", "✗ not a number", ""]
    assert xlgen.verify(path).ok


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_homework_holds_no_marks_hints_or_key(build, lang):
    path = build(sheets="homework,lesson", steps=4, lang=lang)
    assert stored(path)["exercise_start"] == [""] * 3
    assert xlgen.verify(path).ok
    xml = "".join(parts(path).values())
    giveaways = [
        t for k, t in words_in(lang).texts.items() if re.match(r"exercise.(hint|mark)_", k)
    ]
    assert [text for text in giveaways if text in xml] == []
    assert not re.search("EXP|LN", "".join(re.findall("<f[ >][^<]*</f>", parts(path)[FIRST_SHEET])))
    assert not {"exercise_key", "exercise_score", "exercise_truth", "show_key"} & set(names(path))
    cells = recalculated(edit(path, student_number="23B1234"))
    numbers = [v for sheet in cells.sheets.values() for v in sheet.values() if type(v) is float]
    key = exercise.mark(exercise.problem("23B1234"), [None] * 21, 0.005).key
    assert not [v for v in numbers for answer in key[4:] if abs(v - answer) < 1e-9]
    assert xlgen.verify(path).ok


def test_homework_is_refused_beside_its_key(build):
    with pytest.raises(xlgen.XlgenError, match="holds the key"):
        build(sheets="homework,exercise")
