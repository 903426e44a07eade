"""Each verdict is earned by a small program, whose log is then compared."""

import io
import json
import math
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from books import HOURS, PASSED, differences, random_data, recalculate_all, stored
from learners import AND, FORMS, MISTAKES, STUDENTS, judged, program, table

import xlgen
from xlgen.words import words_in


def compare(text, source="article", **options):
    Path("log.txt").write_text(text, "utf-8")
    return xlgen.compare("log.txt", source, **{"sheets": "sgd", "room": 4} | options)


@pytest.mark.parametrize("kind", MISTAKES)
def test_each_mistake_is_named_at_its_first_step(kind):
    for data, style, order in ((AND, "{:.6f}", "in turn"), (STUDENTS, "{:.7g}", "drawn")):
        wrong, right = (program(data, each, steps=60, order=order) for each in (kind, None))
        first = next(k for k in range(61) if not np.allclose(wrong[k], right[k], atol=1e-9))
        result = judged(table(wrong, style, with_n=order == "drawn"), data)
        assert (result.verdict, result.cause, result.first_wrong_step) == ("wrong", kind, first)
        assert result.log_eta == {"other_eta": 0.25, "flipped_other_eta": 0.05}.get(kind)


@pytest.mark.parametrize("form", ["table", "epochs"])
@pytest.mark.parametrize(("kind", "parameter"), [("batch", 4), ("mini_batch", 2), ("l2", 0.01)])
def test_other_methods_are_named_with_their_parameter(form, kind, parameter):
    per_epoch = 4 if kind == "l2" else 4 // parameter
    result = judged(FORMS[form](program(kind=kind), "{:.6f}", per_epoch))
    assert (result.verdict, result.cause, result.parameter) == ("other_method", kind, parameter)


def test_a_falling_rate_is_a_method_and_a_rising_one_is_not():
    result = judged(table(program(kind="decay", steps=101, order="shuffled")))
    assert (result.verdict, result.cause, result.parameter) == ("other_method", "decay", 0.05)
    slow = program(STUDENTS, steps=40)
    fast = program(STUDENTS, eta=0.2, steps=40, start=slow[-1][1:])
    result = compare(table(slow + fast[1:]), "study-hours")
    assert (result.first_wrong_step, result.cause, result.log_eta) == (41, "other_eta", 0.2)
    sheet = openpyxl.load_workbook(result.path)["Compare"]
    assert sheet.cell(int(sheet.sheet_view.selection[-1].activeCell[1:]), 1).value == 41


def test_shuffled_batches_and_epochs_of_few_samples_are_followed():
    assert judged(table(program(kind="mini_batch", order="shuffled"))).cause == "mini_batch"
    result = compare(FORMS["epochs"](program(order="shuffled"), "{}", 4))
    assert result.ok and stored(result.path)["log_first"] == 0
    with pytest.raises(xlgen.XlgenError, match="after every update"):
        judged(FORMS["epochs"](program(STUDENTS, order="shuffled"), "{}", 20), STUDENTS)


@pytest.mark.parametrize("style", ["{}", "{:.2f}", "{:.4g}", "{:.3e}"])
def test_a_right_program_agrees_even_when_chaotic_and_in_float32(style):
    rows = program(STUDENTS, eta=0.5, steps=600, order="drawn", number=np.float32)
    assert judged(table(rows, style, True), STUDENTS, eta=0.5).ok


def test_small_slips_add_up_past_coarse_printing():
    assert judged(table(program(eta=0.1001))).log_eta == 0.1001
    assert judged(table(program(eta=0.11), "{:.2f}")).log_eta == 0.11
    result = compare(table(program(eta=0.105), "{:.2f}"))
    assert not result.ok and stored(result.path)["log_first"] == result.first_wrong_step


def test_epochs_that_end_alike_are_not_taken_for_stuck_weights():
    data = STUDENTS * 20
    log = FORMS["epochs"](program(data, eta=0.2, steps=1600), "{:.6f}", len(data))
    result = judged(log, data)
    assert (result.cause, result.log_eta) == ("other_eta", 0.2)


def test_a_program_that_rounds_as_it_goes_is_right():
    rows = [(0, 0.0, 0.0, 0.0)]
    for k in range(200):
        *_, after = program([AND[k % 4]], steps=1, start=rows[-1][1:])
        rows.append((0, *(round(value, 3) for value in after[1:])))
    assert judged(table(rows, "{}")).ok


def test_rivals_are_listed_when_the_log_cannot_tell_them_apart():
    result = judged(table(program(kind="sigmoid_sign", steps=2)))
    assert (result.cause, result.first_wrong_step) == ("sigmoid_sign", 2)
    result = judged(table(program(kind="divided_by_n", steps=2), "{:.3f}"))
    assert result.cause == "unknown" and {"divided_by_n", "squared_error"} <= set(result.rivals)
    assert "6 decimals" in result.explanation


def test_round_numbers_are_not_taken_for_coarse_printing():
    rows = [(n, *(round(v, 6) for v in rest)) for n, *rest in program(kind="thresholded_y")]
    assert judged(table(rows, "{}")).cause == "thresholded_y"
    for zero in ("0", "0.000000"):
        assert judged(f"w=[{zero} {zero}] b={zero}\n" * 40).cause == "integer_weights"
    with pytest.raises(xlgen.XlgenError, match="too few digits"):
        judged(table(program(), "{:.1f}"))


def test_causes_outside_the_update_rule():
    drawn = program(order="drawn")
    renamed = [(n % 4 + 1, *rest) for n, *rest in drawn]
    assert judged(table(renamed, with_n=True)).cause == "counted_from_zero"
    renamed = [(5 - n, *rest) for n, *rest in drawn]
    assert judged(table(renamed, with_n=True)).cause == "other_order"
    assert judged(table(program() + program()[1:])).cause == "weights_reset"
    for order in ("in turn", "shuffled"):
        assert "sample 1 of 4" in judged(table(program(AND[1:], order=order))).explanation
        blip = judged(table(program(kind="blip", order=order)))
        assert (blip.cause, blip.first_wrong_step, blip.rivals) == ("unknown", 50, ())
    overflowed = compare(table([*program(steps=9), (2, math.nan, math.inf, math.nan)]))
    assert (overflowed.cause, overflowed.first_wrong_step) == ("overflow", 10)


def test_own_data_however_they_are_scaled():
    own = ({"hours": HOURS}, PASSED)
    assert compare(table(program(STUDENTS)), own, eta=0.1).cause == "unscaled_sequential"
    forgetful = compare(table(program(STUDENTS, order="shuffled")), own, eta=0.3)
    assert (forgetful.log_eta, "--no-scale" in forgetful.explanation) == (0.1, True)
    x, t = random_data(2, 60, 3)
    for ddof, cause in ((0, None), (1, "sample_deviation")):
        data = list(zip(((x - x.mean(axis=0)) / x.std(axis=0, ddof=ddof)).tolist(), t, strict=True))
        assert compare(table(program(data, order="shuffled")), (x, t), eta=0.1).cause == cause


def test_the_terminal_shows_the_arithmetic(run, monkeypatch):
    log = table(program(kind="sigmoid_sign")).encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(log)))
    status, out, _ = run("compare", "-")
    assert status == 1
    assert "z = 0*0 + 1*0 + (-0.05) = -0.05\n  y = 1/(1 + exp(-z)) = 0.487502604\n" in out
    assert "b = -0.05 + 0.1*(-0.487502604) = -0.0987502604" in out


def test_exit_status_json_and_japanese(run):
    for kind, expected in ((None, 0), ("batch", 1), ("other_eta", 1)):
        Path("log.csv").write_text(table(program(kind=kind, steps=12)))
        status, out, _ = run("compare", "log.csv", "--lang", "ja", "--sheets", "sgd")
        assert status == expected
        assert all(not line.isascii() for line in out.splitlines() if line[:1].strip())
        assert ("不一致" in out) == (kind == "other_eta")
    result = json.loads(run("compare", "log.csv", "--json", "--sheets", "sgd")[1])
    assert (result["log_eta"], result["working"]["y"], result["lang"]) == (0.25, 0.5, "en")


def test_every_cause_has_a_short_name():
    keys = [key.split(".") for key in words_in("en").texts]
    assert {k for s, k in keys if s == "cause"} == {k for s, k in keys if s == "brief"}


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    """Workbooks for a mistake in a full log, in a sparse one, and in one with unchecked rows."""
    folder, drawn = tmp_path_factory.mktemp("books"), program(kind="blip", order="drawn", steps=60)
    lines = FORMS["k and n"](program(kind="blip", order="drawn", steps=60, start=0.3), "{}", 4)
    logs = {
        "ja": table(drawn),
        "sparse": FORMS["tenths"](program(kind="blip", steps=100), "{}", 4),
        "gaps": "\n".join(line for k, line in enumerate(lines.splitlines()) if not 9 < k < 20),
    }
    for name, text in logs.items():
        (folder / name).write_text(text)
        lang = name if name == "ja" else "en"
        xlgen.compare(folder / name, output=folder / f"{name}.xlsx", lang=lang, sheets="sgd")
    return [folder / f"{name}.xlsx" for name in logs], [row[0] for row in drawn[1:]]


@pytest.mark.parametrize("engine", ["libreoffice", "gnumeric"])
def test_the_workbook_follows_their_order_and_is_live(engine, books, tmp_path):
    paths, samples = books
    fresh = recalculate_all(engine, paths, tmp_path / "fresh")
    assert fresh[0]["sgd_n"] == samples
    assert fresh[2]["sgd_n"][:10] == samples[:10]
    assert [k for k, said in enumerate(fresh[2]["log_verdict"], 1) if said == "not checked"] == [
        1,
        21,
    ]
    for path, cells in zip(paths, fresh, strict=True):
        assert differences(stored(path), cells) == []
        assert [k for k, off in enumerate(cells["log_off"], 1) if off] == [50]
        assert cells["log_difference"][49] == pytest.approx([0, 0, 0.01], abs=2e-6)


def test_a_workbook_with_unchecked_rows_verifies_and_rebuilds(books):
    with_gaps = books[0][2]
    assert xlgen.verify(with_gaps).ok
    assert stored(xlgen.build(with_gaps).path)["log_verdict"] == stored(with_gaps)["log_verdict"]


def test_a_log_of_many_epochs_gets_a_workbook_of_the_first(monkeypatch):
    monkeypatch.setattr("xlgen.commands.compare._MOST_WEIGHTS_FILLED_IN", 100)
    result = compare(FORMS["epochs"](program(STUDENTS, steps=400), "{}", 20), "study-hours")
    assert (result.ok, result.steps, len(stored(result.path)["log_n"])) == (True, 400, 60)
    assert result.notes == ("The workbook shows the first 60 updates.",)
