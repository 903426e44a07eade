"""Predicting, kept columns, counts and the blank workbook, end to end."""

import re
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from books import edit, names, random_data, recalculate_all, recalculated, stored
from clinic import HEADINGS, columns, patients

import xlgen

ROWS = 30
SMALL = {"steps": 8, "room": 4}


def write_csv(name, rows):
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return name


def coded(rows):
    return np.array([[1, row[0] == "b", row[0] == "c", row[1], row[2]] for row in rows], float)


def test_rows_to_predict_join_the_table_with_their_kept_columns(run):
    rows, cases = patients(1, ROWS), [["c", 4, 40], ["a", 90, 40], ["b", "", 40]]
    write_csv("old.csv", [["id", *HEADINGS], *([f"{i:03}", *row] for i, row in enumerate(rows))])
    write_csv("new.csv", [["age", "dose", "group", "id"], *([*row[::-1], "N"] for row in cases)])
    options = "--target outcome --keep id --predict new.csv --steps 8 --room 4 -o book.xlsx"
    assert run("build", "old.csv", *options.split())[0] == 0
    cells = recalculated("book.xlsx")
    assert cells["data_headings"] == ["id", *HEADINGS]
    assert cells["data_rows"][ROWS - 1 : ROWS + 1] == [["029", *rows[-1]], ["N", *cases[0], ""]]
    assert cells["data_lines"][ROWS - 1 : ROWS + 4] == [ROWS + 1, 2, 3, 4, ROWS + 2]
    states = ["to predict", "to predict: out of range", "missing: dose", ""]
    assert cells["data_state"][ROWS : ROWS + 4] == states
    fit = sm.Logit([row[3] == "yes" for row in rows], coded(rows)).fit(disp=0, tol=1e-13)
    expected = fit.predict(coded(rows + cases[:2]))
    for name in ("data_probability", "row_probability"):
        assert cells[name][: ROWS + 3] == pytest.approx([*expected, ""])
    assert cells["data_class"][: ROWS + 2] == np.where(expected >= 0.5, "yes", "no").tolist()
    assert xlgen.verify("book.xlsx").ok


def test_an_emptied_input_keeps_its_place_when_the_workbook_is_built_again(build):
    path = build(columns(HEADINGS, patients(1, ROWS)), target="outcome", sheets="sgd", **SMALL)
    edit(path, data_rows=dict.fromkeys((row, 1) for row in range(ROWS)))
    again = xlgen.build(path, "again.xlsx")
    assert again.columns == ("group = b", "group = c", "age")
    cells = stored(again.path)
    assert cells["data_headings"] == list(HEADINGS)
    # The inputs no longer stand side by side.
    assert "data_x" not in cells.names


@pytest.mark.parametrize(("rows", "room"), [(40, 290), (1200, 1500)])
def test_the_default_room_is_250_rows_or_a_quarter_of_the_table(build, rows, room):
    path = build(random_data(1, rows, 1), room=None, steps=2, eta=0.1, sheets="sgd")
    _, (_, top, _, bottom) = names(path)["data_rows"]
    assert bottom - top + 1 == room


def test_without_a_fit_the_probabilities_are_sgds_and_say_so(build):
    cells = recalculated(build(sheets="fit,lesson", **SMALL))
    assert "SGD" in cells["data_source"]
    z = np.array(cells["data_x"]) @ cells["final_w"] + cells["final_b"]
    assert cells["data_probability"][:4] == pytest.approx(1 / (1 + np.exp(-z)))


@pytest.mark.parametrize(("hours", "outside"), [(5.5, 0), (0.49, 1), (5.51, 1)])
def test_the_range_is_that_of_the_training_samples(build, hours, outside):
    # Neither another row to predict nor the case itself may widen it.
    path = build("study-hours", sheets="fit", **SMALL)
    cells = recalculated(edit(path, data_x={(20, 0): hours, (21, 0): 99}, new_case_1=hours))
    assert ("out of range" in cells["data_state"][20]) == outside
    assert ("outside" in cells["case_heading"]) == outside
    assert cells["case_probability"] == pytest.approx(cells["data_probability"][20])


# A group, a dose, and how many succeeded of how many.
TRIALS = [("a", 1, 1, 7), ("b", 1, 3, 8), ("a", 2, 0, 0), ("b", 2.5, 4, 9), ("a", 3, 5, 11)]
TRIALS += [("b", 4, 6, 6), ("a", 5, 0, 3), ("a", 6, 8, 10)]
COUNTED = [(g, x, t, n) for g, x, ones, all_ in TRIALS for t, n in ((1, ones), (0, all_ - ones))]
FAILURES = [(g, x, ones, all_ - ones) for g, x, ones, all_ in TRIALS]
RESULTS = re.compile(
    r"(sgd|batch)_(n|z|y|w|b|error|gradient)|final_\w+|(mean|held|fit|test)_(error|accuracy|auc)"
    r"|fit_(status|coef|se|p|odds\w*|\w*loglik|chi_square|.ic|confusion|vif|hosmer)|cost_total"
)


def test_counts_give_what_the_expanded_table_would(build):
    options = {"target": "t", "order": "random", "room": 2, "steps": 70}
    options |= {"eta": 0.2, "batch_eta": 1, "batch_steps": 3, "sheets": "fit,lesson,batch"}
    headings = ("group", "dose", "t", "n")
    samples = [row[:3] for row in COUNTED for _ in range(row[3])]
    expanded = stored(build(columns(headings[:3], samples), **options))
    # The new case starts at the median of the rows, however many samples each stands for.
    shared = list(filter(RESULTS.fullmatch, expanded.names))
    assert {"sgd_w", "batch_w", "fit_bic", "fit_hosmer", "fit_auc"} <= set(shared)
    for rows, option in ((COUNTED, "count"), (TRIALS, "trials"), (FAILURES, "failures")):
        path = build(columns(headings, rows), **options, **{option: "n"})
        cells = recalculated(path)
        for name in shared:
            found, wanted = (np.array(c[name], dtype=object).ravel() for c in (cells, expanded))
            assert found.tolist() == pytest.approx(wanted.tolist(), abs=1e-9), (option, name)


@pytest.mark.parametrize("typed", [{(0, 3): -1}, {(0, 3): 2.5}, {(0, 2): 8}, {(0, 2): 0.5}])
def test_an_impossible_count_is_a_bad_value(build, typed):
    table = columns(("group", "dose", "t", "n"), TRIALS)
    cells = recalculated(
        edit(build(table, target="t", trials="n", sheets="sgd", **SMALL), data_rows=typed)
    )
    assert "row 6: the value under" in cells["sgd_banner"]


def test_the_empty_blank_workbook_shows_how_to_begin_and_no_errors(build, tmp_path):
    path = build("blank", **SMALL)
    (cells,) = recalculate_all("ironcalc", [path], tmp_path / "fresh")
    assert cells.names["data_headings"][1][:2] == (5, 5)
    for name in ("data_banner", "fit_banner", "lesson_banner", "sgd_banner"):
        assert "E5" in cells[name]
    # A chart's gaps have to be #N/A.
    assert [each for each in cells.errors() if (each[0], each[2]) != ("Plots", "#N/A")] == []
