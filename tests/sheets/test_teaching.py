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
from xlgen import sheets
from xlgen.defaults import plan_book
from xlgen.layout import theme
from xlgen.source import load_source
from xlgen.workings.model_chart import LEVELS

# A learning rate that leaves the start weights as they are.
STILL = 1e-40
GATE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


@pytest.fixture
def build(build):
    """With few spare rows, which are most of what a small workbook costs."""
    return lambda *source, **options: build(*source, **{"room": 3, **options})


@pytest.fixture(scope="module")
def gate_path(tmp_path_factory):
    return xlgen.build(
        "article", tmp_path_factory.mktemp("gate") / "and.xlsx", steps=40, room=3
    ).path


@pytest.fixture
def gate(gate_path):
    """The article's workbook with a short run, open for typing."""
    return OpenBook(gate_path)


def chances(x, weights):
    return special.expit(np.c_[x, np.ones(len(x))] @ weights)


def filled(values):
    return [value for value in values if value != ""]


def in_data_units(cells, places):
    """From the chart's frame, which runs from -1 to 1."""
    return np.array(cells["plot_centre"]) + np.array(cells["plot_reach"]) * places


def test_the_shown_update_is_that_row_of_the_table(build):
    cells = OpenBook(build(order="random", steps=40)).type(shown_step=37)
    for name in ("n", "z", "y", "error", "residual"):
        assert cells[f"shown_{name}"] == approx(cells[f"sgd_{name}"][36])
    assert cells["shown_before"] == [*cells["sgd_w"][35], cells["sgd_b"][35]]
    assert cells["shown_products"] == approx(np.multiply(cells["shown_x"], cells["shown_before"]))
    assert cells["shown_after"] == approx([*cells["sgd_w"][36], cells["sgd_b"][36]])
    assert in_data_units(cells, cells["plot_current"]) == approx(cells["sgd_x"][36])


def test_a_workbook_opens_in_the_middle_of_its_run(build):
    assert stored(build(steps=9))["shown_step"] == 5
    # This recipe names a later update than the shorter run has.
    assert stored(build("or", steps=8))["shown_step"] == 4


@pytest.mark.parametrize(
    ("w", "b", "threshold", "lines"),
    [
        ((1, 1), -1.5, 0.5, 6),
        ((2, -7), 1, 0.8, 6),
        ((2, 0), -1, 0.5, 6),
        ((0, 2), -1, 0.5, 6),
        ((1, 1e-12), -0.5, 0.5, 4),
        ((0, 0), 0, 0.5, 0),
        ((1, 1), 9, 0.5, 0),
        ((1, 1), -1, 1, 4),
    ],
)
def test_each_line_lies_where_y_is_its_level(gate, w, b, threshold, lines):
    start = {"initial_w": {(0, 0): w[0], (1, 0): w[1]}, "initial_b": b}
    cells = gate.type(eta=0, threshold=threshold, **start)
    assert cells.errors("Lesson", "Plots") == []
    levels, drawn = [*LEVELS, threshold, threshold], 0
    for level, u, v in zip(levels, cells["line_u"], cells["line_v"], strict=True):
        ends = np.c_[u, v]
        if np.abs(ends).max() <= 1:
            assert np.abs(ends).max(axis=1).tolist() == [1, 1]
            assert chances(in_data_units(cells, ends), [*w, b]) == approx([level] * 2)
            drawn += 1
    assert drawn == lines


def test_the_boundary_is_labelled_before_and_after_the_update(gate):
    cells = gate.type(eta=2, shown_step=20)
    assert cells["line_labels"][-2:] == ["before", "after"]
    for row, moment in ((-2, "before"), (-1, "after")):
        place = in_data_units(cells, [cells["line_label_places"][row]])
        assert chances(place, cells[f"shown_{moment}"]) == approx([0.5])


@pytest.mark.parametrize(("low", "high"), [(140, 195), (-0.003, 0.001), (2e7, 2e7 + 40)])
def test_the_data_fill_the_chart_wherever_they_lie(gate, low, high):
    cells = gate.type(data_rows={(i, 0): (low, high)[i // 2] for i in range(4)})
    assert np.ptp(np.array(cells["plot_points"])[:, 0]) > 1.6
    numbers = [
        (at[0], label[0])
        for at, label in zip(cells["plot_ticks"], cells["plot_tick_labels"], strict=True)
        if not isinstance(label[0], str)
    ]
    assert len(numbers) >= 3
    for place, label in numbers:
        assert abs(place) <= 1
        assert in_data_units(cells, place)[0] == approx(label, abs=(high - low) * 1e-6)


def test_the_axes_are_named_after_the_headings_as_typed(gate):
    titles = gate.type(data_headings={(0, 0): "height"})["plot_titles"]
    assert [title.strip() for title in titles] == ["height", "x2"]


def test_a_long_table_whose_classes_alternate_shows_both(build):
    x, _ = random_data(1, 600, 2)
    cells = stored(build((x, np.arange(600) % 2), steps=600, eta=0.1, sheets="lesson"))
    assert len(set(cells["plot_n"])) == 300
    assert 140 < sum(cells["plot_t"]) < 160
    assert len(cells["curve_k"]) == 101


def test_the_error_chart_shows_the_swing_within_a_pass(build):
    cells = stored(build("study-hours", eta=1, sheets="lesson", room=30))
    assert (min(cells["curve_error"][-20:]), max(cells["curve_error"][-20:])) == approx(
        (0.82, 1.79), abs=0.005
    )


def test_the_keys_name_only_what_is_drawn(gate):
    def named(key):
        return [text.strip()[2:] for text in gate[key] if text.strip()]

    assert (named("plot_key"), named("error_key")) == (
        ["t = 0", "t = 1", "sample n = 4"],
        ["training"],
    )
    gate.type(data_rows={(3, 2): 0}, holdout=0.5, shown_step=1)
    assert (named("plot_key"), named("error_key")) == (
        ["t = 0", "sample n = 1"],
        ["training", "held out"],
    )


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("inputs", [1, 2, 3, 8])
def test_lesson_fits_a_projector(inputs, scale):
    options = {"sheets": "lesson", "lang": "ja", "scale": scale, "steps": 2, "eta": 0.1, "room": 1}
    book = sheets.describe(plan_book(load_source(random_data(1, 12, inputs), options)))
    sheet = book.pages["lesson"].sheet
    foot = max(block.area.last_row for block in sheet.blocks if block.area.column > 5)
    assert sum(sheet.widths.values()) <= theme.SCREEN_PIXELS
    assert sum(sheet.heights[row] for row in range(3, foot + 1)) <= 535


def test_no_result_needs_its_braces():
    """Older Excel drops them when one cell is entered again. SUMPRODUCT needs none."""
    options = {"sheets": "derivation,surface,concepts", "steps": 2, "batch_steps": 1}
    pages = sheets.describe(plan_book(load_source("study-hours", options))).pages
    own = ("lesson", "derivation", "sgd", "surface", "batch", "concepts")
    blocks = (block for key in own for block in pages[key].sheet.blocks)
    arrays = [each.formula for each in blocks if each.array_rows * each.area.width == 1]
    assert arrays
    for text in arrays:
        assert "SUMPRODUCT(" in text and not re.search(r"SUM\(|MMULT|,IF\(", text)


@pytest.mark.parametrize(("step", "accuracy"), [(2, 0.75), (40, 1)])
def test_results_and_predictions_follow_the_shown_update(gate, step, accuracy):
    cells = gate.type(shown_step=step, eta=1)
    y = chances(GATE, cells["shown_after"])
    likelihood = np.prod([*(1 - y[:3]), y[3]])
    assert filled(cells["listed_y_after"]) == approx(y)
    assert cells["listed_y_before"][cells["listed_n"].index(cells["shown_n"])] == approx(
        cells["shown_y"]
    )
    assert cells["shown_likelihood"] == approx(likelihood)
    assert cells["shown_mean_error"] == approx(-math.log(likelihood) / 4)
    assert cells["shown_accuracy"] == accuracy
    assert cells["accuracy"] == 1


@pytest.mark.parametrize(
    ("b", "threshold", "predicted"),
    [
        (0, 0.5, 1),
        (-1e-9, 0.5, 0),
        (-800, 0, 1),
        (20, 1, 0),
        (40, 1, 1),
        (math.log(4), 0.8, 1),
        # Rounded to 12 decimals, 1/3 falls short of itself and 2/3 does not.
        (-math.log(2), 1 / 3, 0),
        (math.log(2), 2 / 3, 1),
    ],
)
def test_the_last_update_is_classified_as_the_final_weights_are(gate, b, threshold, predicted):
    cells = gate.type(eta=0, initial_b=b, threshold=threshold, shown_step=40)
    assert filled(cells["listed_class"]) == [predicted] * 4
    assert cells["shown_accuracy"] == cells["accuracy"] == (0.25 if predicted else 0.75)


@pytest.mark.parametrize(
    "start", [{"initial_w": [0, 1e-8]}, {"initial_w": [1, -1]}, {"initial_b": 2}]
)
def test_the_gradient_is_checked_at_a_start_that_is_not_zero(build, start):
    assert xlgen.verify(build(steps=4, batch_steps=2, sheets="batch", **start)).ok


@pytest.mark.parametrize(
    "start", [{"initial_b": -800, "threshold": 0}, {"initial_w": [1, 1e-12], "initial_b": -0.5}]
)
def test_the_engine_agrees_at_the_extremes(build, start):
    assert xlgen.verify(build(steps=4, eta=STILL, **start)).ok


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
    assert cells["listed_x1"] == [np.array(HOURS)[~held][int(n) - 1] for n in cells["listed_n"]]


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
def test_a_gate_is_named_only_while_the_data_are_its_truth_table(gate, rows, title):
    assert gate.type(data_rows=rows)["lesson_title"] == title


@pytest.mark.parametrize(("example", "lang"), [("or", "en"), ("xor", "ja"), ("or", "ja")])
def test_every_built_in_gate_loses_its_title_with_its_data(build, example, lang):
    path = build(example, steps=4, sheets="lesson", lang=lang)
    assert re.search("AND|OR", stored(path)["lesson_title"])
    assert not re.search("AND|OR", OpenBook(path).type(data_t=1)["lesson_title"])


def test_a_users_own_title_stays(build):
    assert OpenBook(build(title="My AND", steps=4)).type(data_t=1)["lesson_title"] == "My AND"


def test_the_list_takes_added_samples_and_turns_to_the_current_one(gate):
    assert gate["listed_n"] == [1, 2, 3, 4, ""]
    added = {(row, j): value for row in (4, 5, 6) for j, value in enumerate((row, 0, 1))}
    cells = gate.type(data_rows=added | {(6, 0): None}, shown_step=6)
    assert (cells["listed_n"], cells["listed_x1"]) == ([2, 3, 4, 5, 6], [0, 1, 1, 4, 5])
    assert (cells["listed_heading"], cells["results_incomplete"]) == ("Predictions: 2–6 of 6", 1)


def test_derivation_reaches_the_articles_steps(gate):
    cells = gate.type(shown_step=4)
    before, t = np.array(cells["shown_before"]), np.array([0, 0, 0, 1])
    y = chances(GATE, before)
    slopes = -(t - y) @ np.c_[GATE, np.ones(4)] / 4
    assert cells["derivation_likelihood"] == approx(np.prod(y**t * (1 - y) ** (1 - t)))
    assert cells["derivation_error"] == approx(-math.log(cells["derivation_likelihood"]) / 4)
    assert cells["derivation_batch_after"] == approx(before - 0.1 * slopes)
    assert cells["derivation_sgd_after"] == approx([0.00850136754, 0.00728435492, -0.0902488928])
    assert cells["derivation_other_label"] == ""
    assert np.ravel(cells["derivation_gap"]) == approx(
        [cells["shown_z"], y[3], cells["shown_z"], 1]
    )


def test_the_error_and_the_gradient_have_one_sign_on_every_sheet(gate):
    assert gate["derivation_errors"][3] == approx(gate["shown_error"]) and gate["shown_error"] > 0
    assert gate["derivation_log_likelihoods"][3] == approx(gate["sgd_loglik"][19])
    assert np.mean(gate["derivation_gradients"], axis=0) == approx(gate["derivation_gradient"])


@pytest.mark.parametrize("b", [0.3, 14.9, -15, 40, -800, 800])
@pytest.mark.parametrize("step", [3, 4])
def test_the_chain_rule_gives_the_gradient_however_sure_the_model_is(gate, step, b):
    cells = gate.type(eta=0, initial_b=b, shown_step=step)
    assert cells.errors("Derivation") == []
    assert cells["chain_error_by_w"] == approx(cells["derivation_gradients"][step - 1], abs=1e-9)


def test_derivation_does_not_ask_for_an_update_after_the_last(gate):
    assert "Raise k" in gate["derivation_repeat"]
    assert "Lower k" in gate.type(shown_step=40)["derivation_repeat"]


@pytest.mark.parametrize(("rows", "size"), [(30, 1), (4, 90), (9, 90)])
def test_derivation_totals_cover_what_it_does_not_list(build, rows, size):
    x, t = random_data(4, rows, 3)
    start = {"initial_w": [0.1 * size, 0, -0.05], "shown_step": 3}
    path = build((x, t), sheets="derivation", steps=10, eta=0.001, scale=False, **start)
    cells = OpenBook(path)
    z = np.c_[x, np.ones(rows)] @ cells["shown_before"]
    assert cells["derivation_error"] == approx(np.logaddexp(0, (1 - 2 * t) * z).mean())
    slopes = (special.expit(z) - t) @ np.c_[x, np.ones(rows)] / rows
    assert cells["derivation_gradient"] == approx(slopes)
    assert (f"({rows - 4}), together" in cells["derivation_other_label"]) == (rows > 4)
    assert (f"of {rows} are listed" in cells["derivation_banner"]) == (rows > 4)
    assert xlgen.verify(path).ok


def test_derivation_shows_only_plain_formulas(gate_path):
    sheet = openpyxl.load_workbook(gate_path)["Derivation"]
    cells = [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    assert not sheet.array_formulae
    assert not [cell for cell in cells if re.search("MMULT|TANH|SUMPRODUCT", cell.value)]
    assert "F6^D6*(1-F6)^(1-D6)" in sheet["G6"].value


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
