"""The Exercise and Homework sheets, and what the other commands do with homework."""

import math
import random
import re
import shutil

import pytest
from attempts import NAMED, UNNAMED, answers_of, shown_problem, slip, typed, worked
from books import ROOT, differences, edit, parts, recalculate_all, recalculated, stored
from open_book import OpenBook
from pytest import approx

import xlgen
from xlgen.homework import rule
from xlgen.homework.problems import EXERCISE, HOMEWORK, problem
from xlgen.words import words_in

RELEASED = ROOT / "tests" / "released"
FIRST_SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    path = tmp_path_factory.mktemp("exercise") / "blank.xlsx"
    return xlgen.build("article", path, sheets="exercise", steps=1, room=1).path


def practice(student, slips=None, habits=()):
    return answers_of(student, slips, habits, of=EXERCISE)


def test_the_formulas_apply_the_rule_to_honest_work_and_to_guesses(exercise):
    book, chance, caps = OpenBook(exercise), random.Random(2), set()
    for i, student in enumerate(map(str, range(100, 190))):
        task, habits = problem(EXERCISE, student), (NAMED + UNNAMED)[i % 17 :][:1]
        answers = [
            practice(student, {chance.randrange(21): slip}, habits),
            practice(student, {chance.randrange(21): lambda v: 10 * v}, habits),
            chance.choice(
                [
                    practice("99"),
                    practice(student)[:7] * 3,
                    [0.5] * 9 + [None] * 12,
                    practice(student, dict.fromkeys((3, 10, 17), lambda _: 0)),
                    practice(student)[:7] + [0.0] * 14,
                    practice(student, dict.fromkeys((1, 8, 15), lambda _: 5)),
                    [chance.choice([None, "?", 1e7, each]) for each in practice(student)],
                ]
            ),
        ][i % 3]
        tolerance = chance.choice([0.005, 0.0001, 0.05])
        book.type(
            student_number=student, exercise_answers=typed(answers), exercise_tolerance=tolerance
        )
        marking = rule.mark(task, answers, tolerance)
        assert book["exercise_slip"] == marking.slips, student
        assert book["exercise_code"] == marking.marks, student
        assert (book["exercise_cap"], book["exercise_score"]) == (marking.cap, marking.score)
        caps.add(marking.cap)
    assert caps == set(rule.Cap)


@pytest.fixture(scope="module")
def attempts(exercise, tmp_path_factory):
    """Filled-in workbooks, and the score that each should get."""
    folder = tmp_path_factory.mktemp("attempts")
    cases = [
        (999_999_999_999, practice("999999999999", {3: slip}), 20),
        ("２３ｂ-1234 ", practice("23B1234", {0: slip}, ["subtracted"]), 11),
        ("23C1234", [*practice("23B1234")[:20], "=1/0"], 0),
        ("山田", practice("1"), 0),
    ]
    paths = [
        edit(
            shutil.copy(exercise, folder / f"{i}.xlsx"),
            student_number=student,
            exercise_answers=typed(answers),
        )
        for i, (student, answers, _) in enumerate(cases)
    ]
    return paths, [score for *_, score in cases]


@pytest.mark.parametrize("engine", ["libreoffice", "gnumeric"])
def test_other_programs_give_the_same_problems_and_marks(engine, attempts, build, tmp_path):
    paths, scores = attempts
    homework = edit(build(sheets="homework"), student_number="23B1234")
    *fresh, drawn = recalculate_all(engine, [*paths, homework], tmp_path / "fresh")
    assert shown_problem(drawn) == problem(HOMEWORK, "23B1234")
    assert [cells["exercise_score"] for cells in fresh] == scores
    for path, cells in zip(paths, fresh, strict=True):
        assert differences(recalculated(path), cells) == []
    assert [i for i, hint in enumerate(fresh[0]["exercise_hints"]) if hint] == [3]
    assert "given numbers" in fresh[2]["exercise_banner"]
    assert "letters from A to Z" in fresh[3]["exercise_banner"]


def test_the_key_is_hidden_until_asked_for(exercise):
    path = shutil.copy(exercise, "book.xlsx")
    assert set(recalculated(path)["exercise_key"]) == {""}
    cells = recalculated(edit(path, show_key="yes", exercise_answers=typed(["abc", 5, "=1/0"])))
    assert cells["exercise_key"] == approx(worked(shown_problem(cells))[0], abs=0.004)
    assert cells["exercise_marks"][:4] == ["✗ not a number", "✗ try again", "✗ not a number", ""]
    assert xlgen.verify(path).ok


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_homework_is_one_sheet_that_solves_nothing(lang):
    table = {"secret": [1, 2, 3, 4], "t": [0, 1, 0, 1]}
    result = xlgen.build(table, target="t", sheets="homework", lang=lang)
    assert (result.weights, result.steps, math.isnan(result.bias)) == ((), 0, True)
    assert list(stored(result.path).sheets) == [words_in(lang)("homework.tab")]
    assert stored(result.path)["exercise_start"] == [""] * 3
    xml = "".join(parts(result.path).values())
    texts = words_in(lang).texts
    giveaways = [text for key, text in texts.items() if re.match(r"exercise.(hint|mark)_", key)]
    assert [text for text in (*giveaways, "secret") if text in xml] == []
    formulas = "".join(re.findall("<f[ >][^<]*</f>", xml))
    assert "INDEX" in formulas
    assert not re.search("EXP|LN|TANH|exercise_answers", formulas)


def test_homework_shows_the_problem_that_is_marked(build):
    book = OpenBook(build(sheets="homework"))
    for number, spelling in (
        ("0", 0),
        ("7", "007"),
        ("20270042", "２０２７-００４２"),
        ("B1", "b1"),
    ):
        assert shown_problem(book.type(student_number=spelling)) == problem(HOMEWORK, number)
    for spelling in (1.5, "山田", None):
        assert book.type(student_number=spelling)["exercise_eta"] == ""


def test_a_student_number_gets_no_green_triangle(build):
    for sheets in ("homework", "exercise"):
        path = build(sheets=sheets, steps=1)
        assert stored(path).names["student_number"][1] == (4, 4, 4, 4)
        ignored = '<ignoredErrors><ignoredError sqref="D4" numberStoredAsText="1"/></ignoredErrors>'
        assert parts(path)[FIRST_SHEET].endswith(f"</headerFooter>{ignored}</worksheet>")


def test_homework_is_refused_beside_any_other_sheet(build):
    for other in ("exercise", "lesson", "sgd"):
        with pytest.raises(xlgen.XlgenError, match="workbook of its own"):
            build(sheets=f"homework,{other}")


def test_homework_verifies_and_builds_again_without_giving_the_key(build, run):
    answers = answers_of("23B1234", {4: slip})
    path = edit(build(sheets="homework"), student_number="23B1234", exercise_answers=typed(answers))
    status, out, _ = run("verify", path)
    assert (status, "no model" in out, "w1 =" in out) == (0, True, False)
    status, out, _ = run("build", path, "--lang", "ja", "-o", "again.xlsx")
    assert (status, re.search(r"\d\.\d", out)) == (0, None)
    assert xlgen.mark("again.xlsx").files[0].score == 20
    status, _, error = run("build", path, "--sheets", "exercise")
    assert (status, "holds no data" in error) == (2, True)
    assert xlgen.verify(edit(path, exercise_eta=0.1)).first_mismatch.name == "exercise_eta"


def test_homework_built_from_an_exercise_starts_empty(attempts, build):
    cells = stored(build(attempts[0][0], sheets="homework"))
    assert (cells["student_number"], set(cells["exercise_answers"])) == ("", {""})


def test_released_homework_keeps_its_problem_only_if_it_has_answers(build):
    old = shutil.copyfile(RELEASED / "2/homework.xlsx", "old.xlsx")
    again = build(old)
    assert list(stored(again).sheets) == ["Homework"]
    assert shown_problem(stored(again)) == shown_problem(stored(old))
    assert xlgen.mark(again).files[0].score == 21
    again = build(edit(old, exercise_answers=typed([None] * 21)))
    assert shown_problem(stored(again)) == problem(HOMEWORK, "20270042")


@pytest.mark.parametrize("name", ["categories-ja.xlsx", "new-keys.toml"])
def test_released_homework_among_other_sheets_becomes_the_exercise(name):
    result = xlgen.build(RELEASED / "2" / name, lang="en", steps=9, batch_steps=3, shown_step=1)
    assert {"Exercise", "Homework"} & set(result.sheets) == {"Exercise"}
    assert "takes its place" in result.notes[-1]


def test_a_released_exercise_that_marked_by_another_rule_still_verifies():
    path = shutil.copyfile(RELEASED / "2/every-sheet.xlsx", "old.xlsx")
    answers = practice("7", {0: slip}, ["subtracted"])
    result = xlgen.verify(edit(path, student_number=7, exercise_answers=typed(answers)))
    assert (result.ok, "exercise_score" in result.unchecked) == (True, True)
