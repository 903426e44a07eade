"""Each mistake is made by a small program, whose log is then compared."""

import json
import math
import random
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import HOURS, PASSED, differences, random_data, recalculate_all, recalculated, stored

import xlgen

AND = [([0, 0], 0), ([0, 1], 0), ([1, 0], 0), ([1, 1], 1)]
STUDENTS = [([hours], passed) for hours, passed in zip(HOURS, PASSED, strict=True)]


def program(data=AND, mistake=None, eta=0.1, steps=120, shuffled=False, start=0.0, number=float):
    """Yields n, the weights and the bias after each update."""
    *w, b = map(number, np.broadcast_to(start, len(data[0][0]) + 1).tolist())
    draw = random.Random(4)

    def predict(x):
        y = number(1 / (1 + math.exp(-(sum(xj * wj for xj, wj in zip(x, w, strict=True)) + b))))
        return float(y >= 0.5) if mistake == "thresholded_y" else y

    rate = {"flipped_sign": -eta, "divided_by_n": eta / len(data), "other_eta": 0.25}.get(
        mistake, eta
    )
    for k in range(1, steps + 1):
        n = draw.randint(1, len(data)) if shuffled else (k - 1) % len(data) + 1
        x, t = data[n % len(data) if mistake == "counted_from_zero" else n - 1]
        y = predict(x)
        for j in range(len(w)):
            w[j] += rate * (t - y) * (1 if mistake == "missing_x" else x[j])
            y = predict(x) if mistake == "y_recomputed" else y
        if mistake != "bias_not_updated":
            b += rate * (t - y) + 0.01 * (mistake == "unknown" and k == 50)
        yield n, *w, b


def write_log(rows, style="{:.6f}", with_n=False, first_n=1):
    rows = list(rows)
    header = ["n", *(f"w{j}" for j in range(1, len(rows[0]) - 1)), "b"]
    lines = [header, *([str(n - 1 + first_n), *map(style.format, rest)] for n, *rest in rows)]
    Path("log.csv").write_text("".join(",".join(line[not with_n :]) + "\n" for line in lines))
    return "log.csv"


MISTAKES = [
    "flipped_sign",
    "other_eta",
    "divided_by_n",
    "bias_not_updated",
    "y_recomputed",
    "missing_x",
    "counted_from_zero",
    "thresholded_y",
    "unknown",
]


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize(
    ("source", "data", "style", "shuffled"),
    [
        ("article", AND, "{:.6f}", False),
        ("article", AND, "{}", True),
        ("study-hours", STUDENTS, "{:.5g}", True),
    ],
)
def test_each_mistake_is_named_at_its_first_step(mistake, source, data, style, shuffled):
    wrong = list(program(data, mistake, shuffled=shuffled))
    right = list(program(data, shuffled=shuffled))
    first = 1 + next(k for k in range(120) if not np.allclose(wrong[k], right[k], atol=1e-9))
    result = xlgen.compare(write_log(wrong, style, with_n=shuffled), source)
    assert (result.ok, result.cause, result.first_wrong_step) == (False, mistake, first)
    assert result.log_eta == (0.25 if mistake == "other_eta" else None)
    assert recalculated(result.path)["log_first"] == first


@pytest.mark.parametrize("style", ["{}", "{:.2f}", "{:.3f}", "{:.10f}", "{:.4g}", "{:.3e}"])
@pytest.mark.parametrize("number", [float, np.float32])
def test_a_correct_program_agrees_however_it_prints(style, number):
    log = write_log(
        program(STUDENTS, eta=0.5, steps=600, shuffled=True, number=number), style, True
    )
    assert xlgen.compare(log, "study-hours", eta=0.5).ok


def test_a_small_slip_shows_once_there_are_digits_for_it():
    assert xlgen.compare(write_log(program(eta=0.1001))).log_eta == 0.1001


def test_a_rate_that_changes_along_the_way_is_named():
    fast = list(program(data=STUDENTS, steps=40))
    slow = list(program(data=STUDENTS, eta=0.05, steps=40, start=fast[-1][1:]))
    result = xlgen.compare(write_log(fast + slow), "study-hours")
    assert (result.first_wrong_step, result.cause, result.log_eta) == (41, "other_eta", 0.05)
    sheet = openpyxl.load_workbook(result.path)["Compare"]
    assert sheet.cell(int(sheet.sheet_view.selection[-1].activeCell[1:]), 1).value == 41


def test_round_numbers_are_not_taken_for_coarse_printing():
    rows = [
        (n, *(round(value, 6) for value in rest)) for n, *rest in program(mistake="thresholded_y")
    ]
    assert xlgen.compare(write_log(rows, "{}")).cause == "thresholded_y"
    with pytest.raises(xlgen.XlgenError, match="too few digits"):
        xlgen.compare(write_log(program(), "{:.1f}"))


def test_causes_outside_the_update_rule():
    from_zero = write_log(program(shuffled=True), with_n=True, first_n=0)
    assert xlgen.compare(from_zero).cause == "counted_from_zero"
    assert xlgen.compare(write_log(program(shuffled=True))).cause == "other_order"
    assert xlgen.compare(write_log(program(start=0.3))).cause == "other_start"
    overflowed = xlgen.compare(write_log([*program(steps=9), (2, math.nan, math.inf, math.nan)]))
    assert (overflowed.cause, overflowed.first_wrong_step) == ("overflow", 10)
    own = ({"hours": HOURS}, PASSED)
    assert xlgen.compare(write_log(program(STUDENTS)), own, eta=0.1).cause == "unscaled_sequential"


@pytest.mark.parametrize("start", [0.0, 0.3])
def test_a_first_row_may_hold_the_start(start):
    log = pd.DataFrame(
        [(0, start, start, start), *program(start=start)], columns=["n", "x1", "x2", "bias"]
    )
    assert xlgen.compare(log.assign(k=range(121))).steps == 120
    assert xlgen.compare(log.assign(k=range(121))).ok
    assert xlgen.compare(log[1:].assign(k=range(120)), initial_w=[start] * 2, initial_b=start).ok


def test_a_log_is_read_like_any_data_file():
    rows = "".join(f"{w:.5f};{b:.5f}\r\n".replace(".", ",") for _, w, b in program(STUDENTS))
    Path("de.csv").write_text(f"Mein Lauf\r\nHours;B\r\n{rows}", "cp1252", newline="")
    assert xlgen.compare("de.csv", "study-hours").ok
    assert xlgen.compare(np.array(list(program()))[:, 1:]).ok


def test_standardised_training_on_ones_own_data():
    x, t = random_data(2, 30, 3)
    data = list(zip(((x - x.mean(axis=0)) / x.std(axis=0)).tolist(), t, strict=True))
    assert xlgen.compare(write_log(program(data, shuffled=True), with_n=True), (x, t), eta=0.1).ok


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("w1,b\n0.1,0.2\n", "no column w2"),
        ("w1,w2,w3,b\n0,0,0,-0.05\n", "only 2 inputs"),
        ("n,w1,w2,b\n9,0,0,-0.05\n", "n is 9"),
        ("w1,w2,b\n0,0,-0.05\n0,x,1\n", "line 3, column 'w2'"),
        ("w1,w2,b\n0,0,-0.05\n0,,1\n", "is empty"),
        ("k,w1,w2,b\n10,0,0,-0.05\n20,0,1,1\n", "after every update"),
    ],
)
def test_a_bad_log_exits_2_and_writes_nothing(run, text, complaint):
    Path("log.csv").write_text(text)
    status, _, err = run("compare", "log.csv")
    assert (status, complaint in err) == (2, True), err
    assert not Path("output").exists()


def test_exit_status_and_json(run):
    assert run("compare", write_log(program()))[0] == 0
    status, out, _ = run("compare", write_log(program(mistake="other_eta")), "--json")
    assert (status, json.loads(out)["log_eta"], json.loads(out)["first_wrong_step"]) == (1, 0.25, 1)
    assert "No known mistake" in run("compare", write_log(program(mistake="unknown")))[1]


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
def test_the_workbook_follows_their_order_and_is_live(engine, tmp_path):
    rows = list(program(mistake="unknown", shuffled=True))
    path = xlgen.compare(write_log(rows, with_n=True), output=tmp_path / "c.xlsx", lang="ja").path
    (fresh,) = recalculate_all(engine, [path], tmp_path / "fresh")
    assert differences(stored(path), fresh) == []
    assert fresh["sgd_n"] == [row[0] for row in rows]
    assert [k for k, off in enumerate(fresh["log_off"], 1) if off] == [50]
    assert fresh["log_difference"][49] == pytest.approx([0, 0, 0.01], abs=2e-6)
    assert xlgen.verify(path).first_mismatch is None
