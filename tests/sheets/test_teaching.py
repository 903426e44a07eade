"""The Lesson, Derivation and Concepts sheets, recalculated."""

import math
import re

import numpy as np
import openpyxl
import pytest
from books import HOURS, PASSED, edit, random_data, stored
from open_book import OpenBook
from pytest import approx
from scipy import special, stats

import xlgen

# A learning rate that leaves the start weights as they are.
STILL = 1e-40
GATE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


@pytest.fixture
def build(build):
    """With few spare rows, which are most of what a small workbook costs."""
    return lambda *source, **options: build(*source, **{"room": 3, **options})


def chances(x, weights):
    return special.expit(np.c_[x, np.ones(len(x))] @ weights)


def filled(values):
    return [value for value in values if value != ""]


def test_the_shown_update_is_that_row_of_the_table(build):
    cells = OpenBook(build(order="random")).type(shown_step=37)
    for name in ("n", "z", "y", "error", "residual"):
        assert cells[f"shown_{name}"] == approx(cells[f"sgd_{name}"][36])
    assert cells["shown_before"] == [*cells["sgd_w"][35], cells["sgd_b"][35]]
    assert cells["shown_after"] == approx([*cells["sgd_w"][36], cells["sgd_b"][36]])
    assert [cells["plot_current_x"], cells["plot_current_y"]] == cells["sgd_x"][36]


@pytest.mark.parametrize(
    ("w", "b", "threshold", "is_drawn"),
    [
        ((1, 1), -1.5, 0.5, True),
        ((2, -7), 1, 0.8, True),
        ((2, 0), -1, 0.5, True),
        ((0, 2), -1, 0.5, True),
        ((1, 1e-12), -0.5, 0.5, True),
        ((0, 0), 0, 0.5, False),
        ((1, 1), 9, 0.5, False),
        ((1, 1), -1, 1, False),
    ],
)
def test_the_boundary_lies_where_y_is_the_threshold(build, w, b, threshold, is_drawn):
    path = build(steps=4, eta=STILL, initial_w=w, initial_b=b, threshold=threshold)
    cells = OpenBook(path)
    ends = np.c_[cells["plot_after_x"], cells["plot_after_y"]]
    assert cells.errors("Lesson", "Plots") == []
    assert (ends >= -0.15 - 1e-12).all() and (ends <= 1.15 + 1e-12).all()
    assert (np.ptp(ends, axis=0).max() > 0.1) == is_drawn
    if is_drawn:
        assert ends @ w + b == approx([math.log(threshold / (1 - threshold))] * 2, abs=1e-9)
    assert xlgen.verify(path).ok


@pytest.mark.parametrize("inputs", [1, 2, 5])
def test_nothing_that_moves_with_the_step_can_move_an_axis(build, inputs):
    path, extents = build(random_data(3, 30, inputs), eta=3, steps=300, sheets="lesson"), set()
    book = OpenBook(path)
    across = [
        "plot_class0_x",
        "plot_class1_x",
        "plot_current_x",
        "plot_grid",
        "plot_frame_x",
        "plot_after_x",
    ]
    up = ["curve_error", "marker_line"]
    for step in (1, 2, 77, 151, 300):
        cells = book.type(shown_step=step)
        values = [np.hstack([cells[n] for n in axis if n in cells.names]) for axis in (across, up)]
        assert max(cells["marker_point"]) <= max(cells["marker_line"])
        extents.add(tuple(round(f(v), 9) for v in values for f in (min, max)))
    assert len(extents) == 1


def test_charts_stay_light_on_a_long_run(build):
    cells = stored(build(random_data(1, 600, 2), steps=5000, eta=0.1, sheets="lesson"))
    assert max(row for row, _ in cells.sheets["Plots"]) < 320


@pytest.mark.parametrize(("step", "accuracy"), [(2, 0.75), (100, 0.75), (400, 1)])
def test_results_and_predictions_follow_the_shown_update(build, step, accuracy):
    cells = OpenBook(build()).type(shown_step=step)
    y = chances(GATE, cells["shown_after"])
    likelihood = np.prod([*(1 - y[:3]), y[3]])
    assert filled(cells["listed_y_after"]) == approx(y)
    assert cells["listed_y_before"][cells["listed_n"].index(cells["shown_n"])] == cells["shown_y"]
    assert cells["shown_likelihood"] == approx(likelihood)
    assert cells["shown_mean_error"] == approx(-math.log(likelihood) / 4)
    assert cells["shown_accuracy"] == accuracy
    assert (cells["mean_error"], cells["accuracy"]) == (approx(0.25568342459), 1)


@pytest.mark.parametrize(
    ("b", "threshold", "predicted"),
    [(0, 0.5, 1), (-1e-9, 0.5, 0), (-800, 0, 1), (20, 1, 0), (40, 1, 1), (math.log(4), 0.8, 1)],
)
def test_the_last_update_is_classified_as_the_final_weights_are(build, b, threshold, predicted):
    path = build(steps=4, eta=STILL, initial_b=b, threshold=threshold)
    cells = OpenBook(path)
    assert filled(cells["listed_class"]) == [predicted] * 4
    assert cells["shown_accuracy"] == cells["accuracy"] == (0.25 if predicted else 0.75)
    assert xlgen.verify(path).ok


def test_the_held_out_error_is_that_of_the_held_out_rows(build):
    path = build("study-hours", sheets="lesson", steps=60)
    cells = OpenBook(path).type(holdout=0.3, shown_step=25)
    held = np.array(cells["row_count"][:20]) == 0
    for name, weights in (
        ("shown_held_error", cells["shown_after"]),
        ("held_error", [cells["final_w"], cells["final_b"]]),
    ):
        y = chances(HOURS, weights)
        assert cells[name] == approx(-np.log(np.where(PASSED, y, 1 - y))[held].mean())
    assert cells["curve_held_error"][-1] == approx(cells["held_error"])
    assert filled(cells["listed_x1"]) == np.array(HOURS)[~held].tolist()


@pytest.mark.parametrize("step", [1, 100, 400])
def test_every_tile_has_the_shade_of_its_probability(build, step):
    cells = OpenBook(build()).type(shown_step=step, eta=0.5)
    edges, drawn = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1], 0
    for shade in range(6):
        places = np.c_[cells[f"tile_shade{shade}_x"], cells[f"tile_shade{shade}_y"]]
        places = places[(places != cells["shown_x"][:2]).any(axis=1)]
        y = chances(places, cells["shown_after"])
        assert ((edges[shade] <= y) & (y < edges[shade + 1])).all()
        drawn += len(places)
    assert drawn == len(cells["tile_y"])


@pytest.mark.parametrize(
    ("rows", "title"),
    [
        ({}, "Logistic regression learns AND"),
        ({(1, 2): 1, (2, 2): 1}, "Logistic regression learns OR"),
        ({(1, 2): 1, (2, 2): 1, (3, 2): 0}, "Logistic regression cannot learn XOR"),
        ({(0, 2): 1}, "Logistic regression: t"),
        ({(0, 2): None}, "Logistic regression: t"),
        ({(4, 0): 2, (4, 1): 0, (4, 2): 1}, "Logistic regression: t"),
        ({(4, 0): 1, (4, 1): 1, (4, 2): 0}, "Logistic regression: t"),
        ({(0, 0): "oops"}, "Logistic regression: t"),
    ],
)
def test_a_gate_is_named_only_while_the_data_are_its_truth_table(build, rows, title):
    assert OpenBook(build(steps=4)).type(data_rows=rows)["lesson_title"] == title


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("gate", ["article", "or", "xor"])
def test_every_built_in_gate_loses_its_title_with_its_data(build, gate, lang):
    path = build(gate, steps=4, sheets="lesson", lang=lang)
    assert re.search("AND|OR", stored(path)["lesson_title"])
    assert not re.search("AND|OR", OpenBook(path).type(data_t=1)["lesson_title"])


def test_a_users_own_title_stays(build):
    assert OpenBook(build(title="My AND", steps=4)).type(data_t=1)["lesson_title"] == "My AND"


def test_the_list_takes_added_samples_and_turns_to_the_current_one(build):
    path = build("study-hours", sheets="lesson", steps=60, room=30)
    cells = OpenBook(path).type(data_rows={(20, 0): 6, (20, 1): 0, (21, 0): None, (21, 1): 1})
    assert filled(cells["listed_x1"]) == [*HOURS, 6]
    assert cells["results_incomplete"] == 1
    more = {(row, j): value for row in range(21, 50) for j, value in enumerate((row, 1))}
    cells = cells.type(data_rows=more, shown_step=25)
    assert cells["listed_n"] == list(range(21, 44))
    assert cells["listed_heading"] == "At update k: 21–43 of 50"


def test_derivation_reaches_the_articles_steps(build):
    cells = OpenBook(build()).type(shown_step=4)
    before, t = np.array(cells["shown_before"]), np.array([0, 0, 0, 1])
    y = chances(GATE, before)
    slopes = -(t - y) @ np.c_[GATE, np.ones(4)] / 4
    assert cells["derivation_likelihood"] == approx(np.prod(y**t * (1 - y) ** (1 - t)))
    assert cells["derivation_error"] == approx(-math.log(cells["derivation_likelihood"]) / 4)
    assert cells["derivation_batch_after"] == approx(before - 0.1 * slopes)
    assert cells["derivation_sgd_after"] == approx([0.00850136754, 0.00728435492, -0.0902488928])
    assert cells["derivation_rest_label"] == ""


@pytest.mark.parametrize(
    ("rows", "size", "says"),
    [(30, 1, "(22), together"), (5, 90, "What the guard"), (9, 90, "(1), and what the")],
)
def test_derivation_totals_cover_what_it_does_not_list(build, rows, size, says):
    x, t = random_data(4, rows, 3)
    start = {"initial_w": [0.1 * size, 0, -0.05], "shown_step": 3}
    path = build((x, t), sheets="derivation", steps=40, eta=0.001, scale=False, **start)
    cells = OpenBook(path)
    z = np.c_[x, np.ones(rows)] @ cells["shown_before"]
    assert cells["derivation_error"] == approx(np.logaddexp(0, (1 - 2 * t) * z).mean())
    slopes = (special.expit(z) - t) @ np.c_[x, np.ones(rows)] / rows
    assert cells["derivation_gradient"] == approx(slopes)
    assert says in cells["derivation_rest_label"]
    assert ("Only samples" in cells["derivation_banner"]) == (rows > 8)
    assert xlgen.verify(path).ok


def test_derivation_shows_only_plain_formulas(build):
    sheet = openpyxl.load_workbook(build(steps=4))["Derivation"]
    cells = [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    assert not sheet.array_formulae
    assert not [cell for cell in cells if re.search("MMULT|TANH|SUMPRODUCT", cell.value)]
    assert sheet["H6"].value == '=IF(A6="","",G6^D6*(1-G6)^(1-D6))'


@pytest.mark.parametrize("counter", ["count", "trials"])
def test_counted_rows_teach_as_the_expanded_table_does(build, tmp_path, counter):
    groups = [(1, 1, 5), (2, 2, 4), (4, 3, 4)]
    outcomes = [(x, t, size) for x, ones, n in groups for t, size in ((1, ones), (0, n - ones))]
    lines = [",".join(map(str, row)) for row in (groups if counter == "trials" else outcomes)]
    (tmp_path / "counted.csv").write_text("\n".join(["x,t,n", *lines]))
    expanded = np.array([(x, t) for x, t, size in outcomes for _ in range(size)])
    options = {"sheets": "derivation", "steps": 30, "eta": 0.3, "shown_step": 11}
    short = OpenBook(build(tmp_path / "counted.csv", target="t", **{counter: "n"}, **options))
    long = OpenBook(build((expanded[:, :1], expanded[:, 1]), **options))
    for name in ("listed_t", "listed_y_after", "shown_accuracy", "derivation_gradient"):
        assert short[name] == approx(long[name]), name


def test_an_empty_table_shows_no_error(build):
    cells = OpenBook(build("blank", sheets="derivation", steps=10, room=10))
    assert cells.errors("Lesson", "Derivation", "Plots") == []
    assert cells["shown_mean_error"] == cells["shown_accuracy"] == "–"


def test_concepts_match_scipy(build):
    typed = {"odds_p": 0.2, "odds_logit": 3, "quantile_p": 0.3}
    typed |= {"function_l": 5, "function_rate": -2, "function_x0": 9, "function_x": 8}
    typed |= {"distribution_mu": 4, "distribution_s": 2.5, "distribution_a": 1, "distribution_b": 6}
    path = edit(build(sheets="concepts", steps=4), **typed)
    cells, law = OpenBook(path), stats.logistic(4, 2.5)
    expected = {
        "odds_from_p": 0.25,
        "odds_logit_from_p": math.log(0.25),
        "odds_p_from_logit": stats.logistic.cdf(3),
        "function_value": 5 / (1 + math.exp(-2)),
        "distribution_between": law.cdf(6) - law.cdf(1),
        "distribution_grid_cdf": law.cdf(cells["distribution_grid"]),
        "distribution_table_density": law.pdf(cells["distribution_table"]),
        "quantile_value": law.ppf(0.3),
        "quantile_table_q": law.ppf(cells["quantile_table"]),
        "quantile_deviation": law.std(),
    }
    for name, value in expected.items():
        assert cells[name] == approx(value), name
    assert xlgen.verify(path).ok
    assert OpenBook(path).type(distribution_s=-1)["quantile_value"] == "#N/A"
