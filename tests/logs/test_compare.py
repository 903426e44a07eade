"""Each verdict is earned by a small program, whose log is then compared."""

import io
import json
import math
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from books import HOURS, PASSED, differences, random_data, recalculate_all, stored
from learners import AND, FORMS, MISTAKES, STUDENTS, program, table
from sweep import FAULTS, outcome

import xlgen
from xlgen.words import words_in

# Seeds of the sweep at which another cause comes close to fitting.
HARD_CASES = (196, 635, 1058, 1698, 1886, 2206, 10175, 10286, 10415)


def compare(text, source="article", **options):
    Path("log.txt").write_text(text, "utf-8")
    return xlgen.compare("log.txt", source, **{"sheets": "sgd"} | options)


@pytest.mark.parametrize("kind", MISTAKES)
def test_each_mistake_is_named_at_its_first_step(kind):
    for source, data, style, order in (
        ("article", AND, "{:.6f}", "in turn"),
        ("study-hours", STUDENTS, "{:.7g}", "drawn"),
    ):
        wrong, right = (program(data, each, steps=60, order=order) for each in (kind, None))
        first = next(k for k in range(61) if not np.allclose(wrong[k], right[k], atol=1e-9))
        result = compare(table(wrong, style, with_n=order == "drawn"), source)
        assert (result.verdict, result.cause, result.first_wrong_step) == ("wrong", kind, first)
        assert result.log_eta == {"other_eta": 0.25, "flipped_other_eta": 0.05}.get(kind)
        assert stored(result.path)["log_first"] == first


@pytest.mark.parametrize("form", ["table", "epochs"])
@pytest.mark.parametrize(("kind", "parameter"), [("batch", 4), ("mini_batch", 2), ("l2", 0.01)])
def test_other_methods_are_named_with_their_parameter(form, kind, parameter):
    per_epoch = 4 if kind == "l2" else 4 // parameter
    result = compare(FORMS[form](program(kind=kind), "{:.6f}", per_epoch))
    assert (result.verdict, result.cause, result.parameter) == ("other_method", kind, parameter)


def test_a_falling_rate_is_a_method_and_a_rising_one_is_not():
    result = compare(table(program(kind="decay", steps=101, order="shuffled")))
    assert (result.verdict, result.cause, result.parameter) == ("other_method", "decay", 0.05)
    slow = program(STUDENTS, steps=40)
    fast = program(STUDENTS, eta=0.2, steps=40, start=slow[-1][1:])
    result = compare(table(slow + fast[1:]), "study-hours")
    assert (result.first_wrong_step, result.cause, result.log_eta) == (41, "other_eta", 0.2)
    sheet = openpyxl.load_workbook(result.path)["Compare"]
    assert sheet.cell(int(sheet.sheet_view.selection[-1].activeCell[1:]), 1).value == 41


def test_shuffled_batches_and_epochs_of_few_samples_are_followed():
    assert compare(table(program(kind="mini_batch", order="shuffled"))).cause == "mini_batch"
    result = compare(FORMS["epochs"](program(order="shuffled"), "{}", 4))
    assert result.ok and stored(result.path)["log_first"] == 0
    with pytest.raises(xlgen.XlgenError, match="after every update"):
        compare(FORMS["epochs"](program(STUDENTS, order="shuffled"), "{}", 20), "study-hours")


def test_no_false_accusation_in_a_sweep(tmp_path):
    outcomes = [outcome(seed, tmp_path) for seed in (*range(5000, 5030), *HARD_CASES)]
    assert [each for each in outcomes if each[0][-1] in FAULTS] == []
    assert sum(result[-1] in ("passed", "named") for result, _ in outcomes) > 22


@pytest.mark.parametrize("style", ["{}", "{:.2f}", "{:.4g}", "{:.3e}"])
def test_a_right_program_agrees_even_when_chaotic_and_in_float32(style):
    rows = program(STUDENTS, eta=0.5, steps=600, order="drawn", number=np.float32)
    assert compare(table(rows, style, True), "study-hours", eta=0.5).ok


def test_small_slips_add_up_past_coarse_printing():
    assert compare(table(program(eta=0.1001))).log_eta == 0.1001
    assert compare(table(program(eta=0.11), "{:.2f}")).log_eta == 0.11
    result = compare(table(program(eta=0.102), "{:.2f}"))
    assert not result.ok and stored(result.path)["log_first"] == result.first_wrong_step


def test_epochs_that_end_alike_are_not_taken_for_stuck_weights():
    data = STUDENTS * 60
    log = FORMS["epochs"](program(data, eta=0.2, steps=6000), "{:.6f}", len(data))
    result = compare(log, tuple(zip(*data, strict=True)), eta=0.1, scale=False)
    assert (result.cause, result.log_eta) == ("other_eta", 0.2)


def test_a_program_that_rounds_as_it_goes_is_right():
    rows = [(0, 0.0, 0.0, 0.0)]
    for k in range(200):
        *_, after = program([AND[k % 4]], steps=1, start=rows[-1][1:])
        rows.append((0, *(round(value, 3) for value in after[1:])))
    assert compare(table(rows, "{}")).ok


def test_rivals_are_listed_when_the_log_cannot_tell_them_apart():
    result = compare(table(program(kind="sigmoid_sign", steps=2)))
    assert (result.cause, result.first_wrong_step) == ("sigmoid_sign", 2)
    result = compare(table(program(kind="divided_by_n", steps=2), "{:.3f}"))
    assert result.cause == "unknown" and {"divided_by_n", "squared_error"} <= set(result.rivals)
    assert "6 decimals" in result.explanation


def test_round_numbers_are_not_taken_for_coarse_printing():
    rows = [(n, *(round(v, 6) for v in rest)) for n, *rest in program(kind="thresholded_y")]
    assert compare(table(rows, "{}")).cause == "thresholded_y"
    for zero in ("0", "0.000000"):
        assert compare(f"w=[{zero} {zero}] b={zero}\n" * 40).cause == "integer_weights"
    with pytest.raises(xlgen.XlgenError, match="too few digits"):
        compare(table(program(), "{:.1f}"))


def test_causes_outside_the_update_rule():
    drawn = program(order="drawn")
    renamed = [(n % 4 + 1, *rest) for n, *rest in drawn]
    assert compare(table(renamed, with_n=True)).cause == "counted_from_zero"
    renamed = [(5 - n, *rest) for n, *rest in drawn]
    assert compare(table(renamed, with_n=True)).cause == "other_order"
    assert compare(table(program(start=0.3))).cause == "other_start"
    assert compare(table(program() + program()[1:])).cause == "weights_reset"
    for order in ("in turn", "shuffled"):
        assert "sample 1 of 4" in compare(table(program(AND[1:], order=order))).explanation
        blip = compare(table(program(kind="blip", order=order)))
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
        Path("log.csv").write_text(table(program(kind=kind)))
        status, out, _ = run("compare", "log.csv", "--lang", "ja")
        assert status == expected
        assert all(not line.isascii() for line in out.splitlines() if line[:1].strip())
        assert ("不一致" in out) == (kind == "other_eta")
    result = json.loads(run("compare", "log.csv", "--json")[1])
    assert (result["log_eta"], result["working"]["y"], result["lang"]) == (0.25, 0.5, "en")


def test_every_cause_has_a_short_name():
    keys = [key.split(".") for key in words_in("en").texts]
    assert {k for s, k in keys if s == "cause"} == {k for s, k in keys if s == "brief"}


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
def test_the_workbook_follows_their_order_and_is_live(engine, tmp_path):
    rows = program(kind="blip", order="drawn")
    dense = compare(table(rows), output=tmp_path / "dense.xlsx", lang="ja", sheets=None).path
    sparse = compare(
        FORMS["tenths"](program(kind="blip"), "{}", 4), output=tmp_path / "s.xlsx"
    ).path
    fresh = recalculate_all(engine, [dense, sparse], tmp_path / "fresh")
    assert fresh[0]["sgd_n"] == [row[0] for row in rows[1:]]
    for path, cells in zip((dense, sparse), fresh, strict=True):
        assert differences(stored(path), cells) == []
        assert [k for k, off in enumerate(cells["log_off"], 1) if off] == [50]
        assert cells["log_difference"][49] == pytest.approx([0, 0, 0.01], abs=2e-6)
        assert engine != "ironcalc" or xlgen.verify(path).first_mismatch is None


def test_a_log_of_many_epochs_gets_a_workbook_of_the_first():
    result = compare(FORMS["epochs"](program(STUDENTS, steps=20_000), "{}", 20), "study-hours")
    assert (result.ok, result.steps) == (True, 20_000)
    assert result.notes == (
        f"The workbook shows the first {len(stored(result.path)['log_n']):,} updates.",
    )
