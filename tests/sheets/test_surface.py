"""The Surface sheet, against errors worked out here from the raw table."""

import numpy as np
import pytest
from books import HOURS, PASSED, edit, random_data, stored
from open_book import OpenBook

import xlgen
from xlgen import sheets
from xlgen.defaults import plan_book
from xlgen.source import load_source
from xlgen.xlsx.dependencies import dependencies
from xlgen.xlsx.resolve import Resolver

SMALL = {"sheets": "surface", "steps": 20, "batch_steps": 10, "room": 2}
STUDENTS = (np.array(HOURS)[:, None], np.array(PASSED))
AND = (np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 0, 0, 1]))
APART = (np.arange(6.0)[:, None], np.array([0, 0, 0, 1, 1, 1]))
SQUARES = np.array([12, 8])


def described(source, **options):
    return sheets.describe(plan_book(load_source(source, SMALL | options))).sheets()


def formula_blocks(pages):
    return {block.name: block for page in pages for block in page.blocks if block.formula}


def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def mean_error(x, t, weights):
    z = weights[..., :-1] @ x.T + weights[..., -1:]
    return np.mean(np.logaddexp(0, z) - t * z, axis=-1)


def as_weights(cells, places):
    """From the chart's grid, by the numbers along its axes."""
    ticks = np.array(cells["surface_ticks"])
    return ticks[0] + np.array(places) * (ticks[1] - ticks[0])


def in_view(places):
    return ((places >= 0) & (places <= SQUARES)).all(axis=-1)


def rings(cells):
    return np.stack([cells["surface_x"], cells["surface_y"]], axis=-1).swapaxes(0, 1)


def assert_contours_hold(cells, x, t, allowed=0.03):
    """Each point in view has its contour's error, to a share of its height above the centre."""
    held = cells["surface_place"]
    pair = [held.index("across →"), held.index("up ↑")]
    weights = np.array([0 if isinstance(each, str) else each for each in held], dtype=float)
    drawn, floor = rings(cells), cells["surface_floor"]
    assert drawn[:, 0] == pytest.approx(drawn[:, -1])
    assert in_view(drawn).sum() > 50
    for i, ring in enumerate(drawn, 1):
        points = np.tile(weights, (in_view(ring).sum(), 1))
        points[:, pair] = as_weights(cells, ring[in_view(ring)])
        level = cells[f"surface_level_{i}"]
        assert np.abs(mean_error(x, t, points) - level).max(initial=0) < allowed * (level - floor)


def test_the_students_contours_paths_and_optimum(build):
    cells = OpenBook(build("study-hours", sheets="surface", steps=100)).type(shown_step=77)
    assert_contours_hold(cells, *STUDENTS)
    assert in_view(rings(cells)[:3]).all()
    # The published coefficients.
    assert as_weights(cells, cells["surface_best"]) == pytest.approx([1.5046, -4.0777], abs=1e-4)
    assert cells["surface_level_5"] == pytest.approx(np.log(2))
    run = np.array(cells["sgd_path"])
    assert as_weights(cells, cells["surface_sgd"]) == pytest.approx(run)
    assert as_weights(cells, cells["surface_update"]) == pytest.approx(run[76:78])
    ends = as_weights(cells, cells["surface_batch"])[[0, -1]]
    assert ends == pytest.approx(np.array(cells["batch_path"])[[0, -1]])


@pytest.mark.parametrize("scale", [True, False])
def test_a_chosen_pair_with_the_others_held_at_the_optimum(build, scale):
    x, t = random_data(5, 60, 3)
    cells = OpenBook(build((x, t), scale=scale, **SMALL)).type(surface_across="b", surface_up="w2")
    inputs = standardised(x) if scale else x
    assert_contours_hold(cells, inputs, t)
    best = np.array(cells["surface_optimum"])
    assert cells["surface_place"] == pytest.approx([best[0], "up ↑", best[2], "across →"])
    assert mean_error(inputs, t, best) == pytest.approx(cells["fit_error"])
    assert [title.strip() for title in cells["surface_titles"]] == ["b  (bias)", "w2"]
    assert "held at the optimum" in cells["surface_holding"]
    cells.type(surface_up="b")
    assert "two different weights" in cells["surface_banner"]
    assert cells["surface_pair"] == [4, 1]


def test_counts_and_trials_draw_the_surface_of_their_samples(build):
    doses, killed, tried = [1, 2, 3, 4], [1, 2, 5, 6], [7, 6, 8, 7]
    x = np.repeat(doses, tried)[:, None]
    t = np.concatenate([np.arange(n) < k for k, n in zip(killed, tried, strict=True)])
    trials = build({"x": doses, "k": killed, "n": tried}, target="k", trials="n", **SMALL)
    table = {"x": doses * 2, "t": [1] * 4 + [0] * 4, "n": [*killed, 6, 4, 3, 1]}
    for path in (trials, build(table, target="t", count="n", **SMALL)):
        assert_contours_hold(stored(path), standardised(x), t)


def test_held_out_samples_are_no_part_of_it(build):
    x, t = random_data(6, 50, 2)
    cells = stored(build((x, t), scale=False, holdout=0.3, **SMALL))
    used = np.array(cells["row_count"][:50]) == 1
    assert used.sum() == 35
    assert_contours_hold(cells, x[used], t[used])


def test_a_penalty_moves_neither_the_contours_nor_the_optimum(build):
    cells = OpenBook(build(STUDENTS, scale=False, **SMALL)).type(penalty=100)
    assert_contours_hold(cells, *STUDENTS)
    assert cells["surface_optimum"] == pytest.approx([1.5046, -4.0777], abs=0.002)
    assert "penalty" in cells["surface_banner"]


@pytest.mark.parametrize(("table", "allowed"), [(AND, 0.03), (APART, 0.25)])
def test_separated_classes_have_contours_but_no_optimum(build, table, allowed):
    cells = stored(build(table, scale=False, **SMALL))
    assert_contours_hold(cells, *table, allowed)
    assert set(cells["surface_optimum"]) == {"–"}
    assert "optimum" not in cells["surface_name"]
    assert "no optimum" in cells["surface_banner"]


def test_a_large_table_takes_a_coarser_grid(build):
    x, t = random_data(7, 3001, 1)
    cells = stored(build((x, t), **SMALL))
    assert np.size(cells["surface_errors"]) < 120
    assert_contours_hold(cells, standardised(x), t)


def test_zooming_out_finds_a_run_that_left_the_chart(build):
    path = build("study-hours", eta=5, **SMALL)
    assert "off the chart" in stored(path)["surface_banner"]
    cells = OpenBook(path).type(surface_zoom=0.05)
    assert in_view(np.array(cells["surface_update"])).all()
    assert_contours_hold(cells, *STUDENTS, allowed=0.1)


def test_eta_and_the_shown_update_leave_the_contours_alone():
    pages = described("study-hours")
    upstream = dependencies(formula_blocks(pages), Resolver(pages))
    assert {"eta_checked", "shown_step_checked"} <= upstream("surface_update")
    for name in ("surface_x", "surface_y", "surface_ticks"):
        assert "surface_errors" in upstream(name)
        assert not {"eta_checked", "shown_step_checked", "sgd_w"} & upstream(name)


def test_more_weights_can_be_chosen_than_libreoffices_choose_takes():
    table = {"kind": [f"kind {i % 31}" for i in range(62)], "t": [0, 1] * 31}
    blocks = formula_blocks(described(table, target="t", features="kind", penalty=1, steps=2))
    assert "[surface_symbols(31)]" in blocks["surface_across_checked"].formula
    assert "CHOOSE" not in blocks["surface_across_checked"].formula


def test_a_workbook_with_one_class_and_wild_settings_verifies(build):
    wild = {"batch_eta": 1000, "eta": 1000, "surface_zoom": 100}
    path = edit(build("study-hours", **SMALL), data_t={(row, 0): 1 for row in range(20)}, **wild)
    assert xlgen.verify(path).first_mismatch is None
