"""A class hands in workbooks and logs, in every state."""

import json
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from attempts import answers_of, shown_problem, slip, typed, worked
from books import ROOT, edit, parts, recalculated, resave, rewrite, stored
from learners import STUDENTS, program, table
from programs import need

import xlgen
from xlgen.audit.engines import find_libreoffice
from xlgen.homework.problems import EXERCISE


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    path = tmp_path_factory.mktemp("homework") / "blank.xlsx"
    return xlgen.build("article", path, sheets="homework").path


def hand_in(blank, name, student, answers, **more):
    path = Path("class", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(blank, path)
    return edit(path, student_number=student, exercise_answers=typed(answers), **more)


def by_name(result):
    return {each.file.name: each for each in result.files}


def test_homework_from_an_earlier_release_is_marked_and_verifies():
    path = hand_in(ROOT / "tests/released/3/homework.xlsx", "old.xlsx", 101, answers_of("101"))
    assert xlgen.mark(path).files[0].score == 21
    assert xlgen.verify(path).first_mismatch is None


def test_a_class_is_marked_and_bad_files_stop_nothing(blank, build, run):
    hand_in(blank, "full.xlsx", 101, answers_of("101"))
    hand_in(blank, "Sato/slip.xlsx", "23B1234", answers_of("23B1234", {8: slip}))
    hand_in(blank, "again.xlsx", "23b-1234", answers_of("23B1234")[:7])
    hand_in(blank, "copy.xlsx", 102, answers_of("101"))
    hand_in(blank, "nameless.xlsx", None, answers_of("1"))
    Path("class/cut.xlsx").write_bytes(blank.read_bytes()[:3000])
    Path("class/essay.txt").write_text("In 2026 I got 3 of 4 right, and 2 wrong.\n")
    Path("class/photo.png").write_bytes(bytes(range(256)) * 9)
    Path("class/~$full.xlsx").write_bytes(b"lock")
    shutil.copy(build(steps=4), "class/lesson.xlsx")
    Path("class/20270001.csv").write_text(table(program()))
    Path("class/sgd_20270002.csv").write_text(table(program(kind="sigmoid_sign")))
    Path("class/batch.csv").write_text(table(program(kind="batch")))

    result = xlgen.mark("class", "class/marks.xlsx")
    files = by_name(result)
    assert {
        name: (f.student, f.verdict, f.score, f.step, f.cause) for name, f in files.items()
    } == {
        "full.xlsx": ("101", "marked", 21, None, None),
        "slip.xlsx": ("23B1234", "marked", 20, 2, "y"),
        "again.xlsx": ("23b-1234", "marked", 7, 2, "z"),
        "copy.xlsx": ("102", "marked", 0, 1, "z"),
        "20270001.csv": ("20270001", "right", None, None, None),
        "sgd_20270002.csv": ("20270002", "wrong", None, 2, "sigmoid_sign"),
        "batch.csv": (None, "other_method", None, 1, "batch"),
        **dict.fromkeys(
            ("nameless.xlsx", "cut.xlsx", "essay.txt", "photo.png", "lesson.xlsx"),
            (None, "unreadable", None, None, None),
        ),
    }
    assert files["copy.xlsx"].mistakes == ()
    assert files["slip.xlsx"].notes == ("The same student number is in again.xlsx.",)
    assert files["full.xlsx"].notes == ("The answers are the same as those of 102.",)
    cells = stored(result.path)
    assert cells["marks_score"] == ["" if f.score is None else f.score for f in result.files]
    assert "Sato/slip.xlsx" in cells["marks_file"]

    status, out, _ = run("mark", "class", "-o", "class/marks.xlsx")
    assert (status, len(out.splitlines())) == (1, len(files) + 3)
    assert "Marked 7 of 12 files." in out


def test_repeated_mistakes_are_named_and_counted_for_the_class(blank, run):
    habits = {"a": ["log10"], "b": ["log10", "subtracted"], "c": ["no_bias", "log10"], "d": []}
    for student, own in habits.items():
        hand_in(blank, f"{student}.xlsx", student, answers_of(student, {3: slip}, own))
    result = xlgen.mark("class")
    assert [set(each.mistakes) for each in result.files] == list(map(set, habits.values()))
    assert (result.ok, result.mistakes) == (True, {"log10": 3, "subtracted": 1, "no_bias": 1})
    cells = stored(result.path)
    assert cells["marks_mistakes"][0] == cells["mistakes_name"][0] == "the error uses log10 for LN"
    assert cells["mistakes_count"] == [3, 1, 1]
    assert "   3  the error uses log10 for LN\n" in run("mark", "class")[1]


def test_other_kinds_of_file_are_told_what_to_hand_in(blank):
    path = hand_in(blank, "20270001.xlsx", 20270001, answers_of("20270001"))
    rows = openpyxl.load_workbook(path, data_only=True).active.values
    text = "\n".join(",".join(str(cell or "") for cell in row) for row in rows)
    for encoding in ("utf-8", "utf-16", "cp932"):
        Path(f"class/{encoding}.csv").write_bytes(text.encode(encoding, "replace"))
    Path("class/answers.csv").write_text("\n".join(map(str, answers_of("20270002"))))
    for name in ("20270001.pdf", "no suffix"):
        Path("class", name).write_bytes(b"%PDF-1.7\n" + bytes(range(256)))
    Path("class/noise.csv").write_bytes(bytes(range(256)) * 9)
    files = by_name(xlgen.mark("class"))
    assert (files.pop(path.name).notes, files["20270001.pdf"].student) == ((), "20270001")
    for each in files.values():
        assert (each.verdict, "--encoding" in each.explanation) == ("unreadable", False), each
        assert "Hand in the homework workbook" in each.explanation
    # With no homework beside it, a text file was meant as a log.
    log, pdf = xlgen.mark(["class/answers.csv", "class/20270001.pdf"]).files
    assert ("w1" in log.explanation, "Hand in" in pdf.explanation) == (True, True)


def test_the_exercise_does_not_pass_for_the_homework(blank):
    old = shutil.copyfile(ROOT / "tests/released/2/homework.xlsx", "old.xlsx")
    assert [(each.score, each.notes) for each in xlgen.mark(old).files] == [(21, ())]
    key = answers_of("7", of=EXERCISE)
    copied = hand_in(blank, "copied.xlsx", 7, key)
    disguised = hand_in(blank, "disguised.xlsx", 8, answers_of("8", of=EXERCISE))
    rewrite(disguised, lambda _, xml: xml.replace("homework_drawn", "other"))
    result = xlgen.mark([copied, disguised])
    assert result.files[0].score <= 3
    assert "not the homework" in result.files[1].notes[0]


def test_nothing_in_the_file_is_trusted(build):
    book = build(sheets="exercise", steps=4)
    answers = answers_of("7", of=EXERCISE)
    answers[0] += 0.02
    forged = {"exercise_tolerance": 0.1, "exercise_score": 21, "exercise_truth": typed(answers)}
    path = hand_in(book, "a.xlsx", 7, answers, exercise_eta=0, **forged)
    assert xlgen.mark(path).files[0].score == 20
    assert xlgen.mark([path], tolerance=0.05).files[0].score == 21
    with pytest.raises(xlgen.XlgenError, match="tolerance must be"):
        xlgen.mark(path, tolerance=5)


def test_format_1_and_other_programs_files(blank, tmp_path):
    old = hand_in(ROOT / "tests/released/1/categories-ja.xlsx", "old.xlsx", 20270042, [])
    edit(old, exercise_answers=typed(worked(shown_problem(recalculated(old)), {3: slip})[0]))
    new = hand_in(blank, "new.xlsx", "23E12", answers_of("23E12", {3: slip}))
    rewrite(new, lambda _, xml: xml.replace("Homework", "My work"))
    saved = [old, new, *resave("gnumeric", [new], tmp_path / "g")]
    need("libreoffice")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [find_libreoffice(), profile, "--headless", "--convert-to", "ods", new]
    subprocess.run(command, check=True, capture_output=True)
    result = xlgen.mark([*saved, "new.ods"])
    assert [(each.score, each.cause) for each in result.files] == [(20, "residual")] * 4


def test_numbers_typed_as_text_count(blank):
    wide = str.maketrans("0123456789.-", "０１２３４５６７８９．ー")
    texts = [str(answer).translate(wide) for answer in answers_of("5")[:10]]
    texts += [f" {answer}".replace(".", ",") for answer in answers_of("5")[10:]]
    assert xlgen.mark(hand_in(blank, "a.xlsx", "５", texts)).files[0].score == 21


def test_students_text_stays_text(blank, run):
    path = hand_in(blank, "=1+1.xlsx", "PLACE1", ["PLACE2"])
    hand_in(blank, "0.xlsx", "007", ["+1+1"])
    rewrite(path, lambda _, xml: xml.replace("PLACE1", "=SUM(1)").replace("PLACE2", "@A1"))
    _, out, _ = run("mark", "class")
    assert "'=SUM(1)' is not valid" in out
    assert (
        "<f" not in parts("output/marks.xlsx")["xl/worksheets/sheet1.xml"].split("</sheetData>")[0]
    )
    sheet = openpyxl.load_workbook("output/marks.xlsx").active
    assert [sheet[cell].value for cell in ("A5", "B4", "H4")] == ["=1+1.xlsx", "007", "+1+1"]


def test_logs_take_a_source_and_results_a_language(blank, run):
    Path("a.csv").write_text(table(program(STUDENTS, eta=0.3)))
    status, out, _ = run("mark", "*.csv", "--source", "study-hours", "--eta", "0.3", "--json")
    assert (status, json.loads(out)["files"][0]["verdict"]) == (0, "right")
    path = hand_in(blank, "a.xlsx", 9, answers_of("9", {2: slip}))
    status, out, _ = run("mark", path, "a.csv", "--source", "study-hours", "--lang", "ja")
    assert (status, "1 回目の「誤差」" in out, "学習率が異なる (0.3)" in out) == (0, True, True)


def test_nothing_is_lost_or_written_on_bad_input(blank, run):
    path = hand_in(blank, "a.xlsx", 9, answers_of("9"))
    before = path.read_bytes()
    assert run("mark", "class", "-o", path, "--force")[0] == 2
    assert path.read_bytes() == before
    Path("empty").mkdir()
    assert [run("mark", name)[0] for name in ("empty", "missing")] == [2, 2]
    assert not Path("output").exists()
    heard = []
    result = xlgen.mark([path, "class", "gone.xlsx"], progress=lambda *each: heard.append(each))
    assert ([f.verdict for f in result.files], heard) == (
        ["marked", "unreadable"],
        [(1, 2), (2, 2)],
    )
