"""Stored values are what real spreadsheet programs compute from the formulas."""

import re

import pytest
from books import (
    ALL_SHEETS,
    HOURS,
    PASSED,
    differences,
    edit,
    random_data,
    recalculate_all,
    recalculated,
    stored,
)

import xlgen
from xlgen import sheets
from xlgen.defaults import plan_book
from xlgen.source import load_source

PROGRAMS = ("ironcalc", "libreoffice", "gnumeric")
TRIALS = {"dose": [1, 2, 3, 4], "died": [1, 3, 6, 8], "n": [9, 9, 8, 9]}


def assert_recalculation_agrees(program, paths, folder):
    for path, fresh in zip(paths, recalculate_all(program, paths, folder), strict=True):
        assert differences(stored(path), fresh)[:3] == [], path.name
        assert fresh.errors() == []


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_example_order_and_language(program, build, tmp_path):
    paths = [
        build(example, order=order, lang=lang, sheets=ALL_SHEETS, steps=60, batch_steps=8)
        for example, order, lang in (
            ("article", "sequential", "ja"),
            ("xor", "random", "en"),
            ("study-hours", "sequential", "en"),
            ("penguins", "random", "ja"),
        )
    ]
    assert_recalculation_agrees(
        program, [*paths, build("or", room=0), build("blank", steps=9)], tmp_path / "fresh"
    )


@pytest.mark.parametrize("program", PROGRAMS)
def test_other_shapes(program, build, tmp_path):
    paths = [
        build(random_data(1, 30, 1), steps=1, batch_steps=1, sheets=ALL_SHEETS),
        build(
            random_data(2, 40, 2), steps=20, batch_steps=4, sheets=ALL_SHEETS, initial_w=[0.3, -0.2]
        ),
        build(random_data(3, 120, 12), steps=20, batch_steps=4),
        build(random_data(4, 30, 3), steps=60, sheets="sgd"),
        build(
            TRIALS,
            target="died",
            trials="n",
            holdout=0.3,
            steps=30,
            batch_steps=4,
            sheets=ALL_SHEETS,
        ),
        build(random_data(5, 1500, 1), steps=30, holdout=0.2, penalty=2, sheets="fit"),
    ]
    if program == "ironcalc":
        paths += [build("xor", sheets=one, steps=9, batch_steps=3) for one in ALL_SHEETS.split(",")]
    assert_recalculation_agrees(program, paths, tmp_path / "fresh")


@pytest.mark.parametrize("program", PROGRAMS)
def test_editing_each_input_equals_building_with_it(program, build, tmp_path):
    base = {"sheets": ALL_SHEETS, "eta": 0.1, "steps": 40, "order": "sequential", "shown_step": 9}
    base |= {"batch_eta": 1, "batch_steps": 4}
    table = {"hours": HOURS, "pass": PASSED}
    rates = {"eta": 0.3, "holdout": 0.3, "penalty": 1, "batch_eta": 2, "threshold": 0.8}
    edits = [
        (rates, rates, table),
        (
            {"sample_order": "random", "seed": 999_999_999, "initial_w": 0.4, "initial_b": -1},
            {"order": "random", "seed": 999_999_999, "initial_w": [0.4], "initial_b": -1},
            table,
        ),
        ({"shown_step": 33}, {"shown_step": 33}, table),
        ({"data_x": 0.1, "data_t": 1}, {}, {"hours": [0.1, *HOURS[1:]], "pass": [1, *PASSED[1:]]}),
    ]
    edited = [edit(build(table, target="pass", **base), **typed) for typed, _, _ in edits]
    results = recalculate_all(program, edited, tmp_path / "fresh")
    for (typed, options, data), fresh in zip(edits, results, strict=True):
        rebuilt = stored(build(data, target="pass", **base | options))
        # The reference records the build, so it must differ.
        assert differences(rebuilt, fresh, ignored="reference_")[:3] == [], typed
        assert ("out of date" in fresh["reference_check"]) == ("shown_step" not in typed)


def test_switching_order_in_japanese(build):
    fresh = recalculated(edit(build(lang="ja"), sample_order="ランダム", seed=7))
    assert fresh["sgd_n"] == stored(build(order="random", seed=7))["sgd_n"]


@pytest.mark.parametrize("program", PROGRAMS)
def test_extreme_runs_give_no_error_cells_and_no_false_alarm(program, build, tmp_path):
    large = ([[1e5 * hours] for hours in HOURS], PASSED)
    paths = [
        build(eta=100, steps=60, batch_steps=9, sheets=ALL_SHEETS),
        build("study-hours", eta=100, steps=100, batch_eta=100, batch_steps=9),
        build("study-hours", eta=2, steps=500, sheets="lesson"),
        build(large, scale=False, eta=0.1, steps=60, batch_steps=9, sheets=ALL_SHEETS),
        build(
            ([2e7 + hours for hours in HOURS], PASSED), steps=60, batch_steps=9, sheets=ALL_SHEETS
        ),
    ]
    for path, fresh in zip(paths, recalculate_all(program, paths, tmp_path / "fresh"), strict=True):
        assert fresh.errors() == []
        assert min(fresh["sgd_error"]) >= 0
        assert fresh["reference_check"].startswith("OK")
        if program == "ironcalc":
            assert xlgen.verify(path, engine=program).first_mismatch is None
    if program == "libreoffice":
        for saved in (tmp_path / "fresh" / "out").iterdir():
            assert xlgen.verify(saved).first_mismatch is None


def test_the_comparison_notices_a_wrong_stored_value(build, tmp_path):
    path = build()
    kept = stored(path)
    kept.sheets["SGD"][20, 7] = 999
    (fresh,) = recalculate_all("ironcalc", [path], tmp_path / "fresh")
    assert [found[:4] for found in differences(kept, fresh)] == [("SGD", 20, 7, 999)]


def test_no_array_formula_can_give_a_single_value():
    """LibreOffice would leave the earlier values in all of its cells but the first."""
    options = {"sheets": ALL_SHEETS, "steps": 2, "batch_steps": 2, "eta": 0.1}
    for sheet in sheets.describe(plan_book(load_source("penguins", options))).sheets():
        for block in sheet.blocks:
            if block.array_rows * (1 if block.array_columns else block.area.width) > 1:
                for template in block.templates:
                    while (inner := re.sub(r"(?<!^IF)\([^()]*\)", "~", template)) != template:
                        template = inner
                    assert not re.fullmatch(r"IF\([^,]*,(\d+,.*|.*,\d+)\)", template), block.name
