"""The Lesson and Concepts sheets, recalculated."""

import math

import numpy as np
import pytest
from books import edit, random_data, recalculated, stored
from pytest import approx
from scipy import stats

import xlgen


def test_the_shown_update_is_that_row_of_the_table(build):
    cells = recalculated(edit(build(order="random"), shown_step=37))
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
    path = edit(
        build(steps=4),
        eta=0,
        initial_w={(0, 0): w[0], (1, 0): w[1]},
        initial_b=b,
        threshold=threshold,
    )
    cells = recalculated(path)
    ends = np.c_[cells["plot_after_x"], cells["plot_after_y"]]
    assert cells.errors() == []
    assert (ends >= -0.15 - 1e-12).all() and (ends <= 1.15 + 1e-12).all()
    assert (np.ptp(ends, axis=0).max() > 0.1) == is_drawn
    if is_drawn:
        assert ends @ w + b == approx([math.log(threshold / (1 - threshold))] * 2, abs=1e-9)
    assert xlgen.verify(path).ok


@pytest.mark.parametrize("inputs", [1, 2, 5])
def test_nothing_that_moves_with_the_step_can_move_an_axis(build, inputs):
    path, extents = build(random_data(3, 30, inputs), eta=3, steps=300, sheets="lesson"), set()
    across = [
        "plot_class0_x",
        "plot_class1_x",
        "plot_current_x",
        "plot_grid",
        "plot_frame_x",
        "plot_after_x",
    ]
    up = ["curve_error", "marker_line", "marker_point"]
    for step in (1, 2, 77, 151, 300):
        cells = recalculated(edit(path, shown_step=step))
        values = [np.hstack([cells[n] for n in axis if n in cells.names]) for axis in (across, up)]
        extents.add(tuple(round(f(v), 9) for v in values for f in (min, max)))
    assert len(extents) == 1


def test_charts_stay_light_on_a_long_run(build):
    cells = stored(build(random_data(1, 2000, 2), steps=20_000, eta=0.1, sheets="lesson"))
    assert max(row for row, _ in cells.sheets["Plots"]) < 320


def test_concepts_match_scipy(build):
    typed = {"odds_p": 0.2, "odds_logit": 3, "quantile_p": 0.3}
    typed |= {"function_l": 5, "function_rate": -2, "function_x0": 9, "function_x": 8}
    typed |= {"distribution_mu": 4, "distribution_s": 2.5, "distribution_a": 1, "distribution_b": 6}
    path = edit(build(sheets="concepts"), **typed)
    cells, law = recalculated(path), stats.logistic(4, 2.5)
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
    assert recalculated(edit(path, distribution_s=-1))["quantile_value"] == "#N/A"
