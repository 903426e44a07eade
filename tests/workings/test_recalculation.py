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
from xlgen.xlsx.resolve import Resolver, names_used

PROGRAMS = ("ironcalc", "libreoffice", "gnumeric")
TRIALS = {"dose": [1, 2, 3, 4], "died": [1, 3, 6, 8], "n": [9, 9, 8, 9]}


SHORT = {"steps": 30, "batch_steps": 4}
EVERYTHING = {"sheets": ALL_SHEETS, **SHORT}
# With the blank workbook, which has tests of its own in each program, these hold every kind of
# formula.
EVERY_FORMULA = [
    ("article", {"lang": "ja", **EVERYTHING}),
    ("study-hours", {"order": "sequential", **EVERYTHING}),
    ("penguins", {"lang": "ja", "holdout": 0.3, "sheets": "fit,lesson", "steps": 30}),
    ("or", {"room": 0, "steps": 30}),
    (TRIALS, {"target": "died", "trials": "n", "holdout": 0.3, **SHORT}),
    # Wide and long enough for Gram matrices in bands.
    (random_data(7, 220, 9), {"steps": 3, "holdout": 0.1, "sheets": "fit"}),
    (random_data(5, 1100, 1), {"steps": 30, "holdout": 0.2, "penalty": 2, "sheets": "fit"}),
    # Long enough for a list of the samples' places, where the one above has a search.
    (random_data(6, 1500, 1), {"steps": 30, "holdout": 0.2, "sheets": "sgd"}),
]
OTHER_SHAPES = [
    (random_data(1, 30, 1), {"sheets": ALL_SHEETS, "steps": 1, "batch_steps": 1}),
    (random_data(2, 40, 3), {"initial_w": [0.3, -0.2, 0], **EVERYTHING}),
]


@pytest.mark.parametrize("program", PROGRAMS)
def test_stored_values_are_what_a_program_computes(program, build, tmp_path):
    # Many other tests put the built-in examples through ironcalc.
    books = {"ironcalc": EVERY_FORMULA[-2:] + OTHER_SHAPES, "gnumeric": EVERY_FORMULA[:-1]}
    books = books.get(program, EVERY_FORMULA)
    paths = [build(source, **options) for source, options in books]
    for path, fresh in zip(paths, recalculate_all(program, paths, tmp_path / "fresh"), strict=True):
        assert differences(stored(path), fresh)[:3] == [], path.name
        assert fresh.errors() == []


@pytest.mark.parametrize("sheet", ALL_SHEETS.split(","))
def test_a_sheet_alone_brings_every_name_that_its_formulas_use(sheet):
    options = {"sheets": sheet, "steps": 2, "batch_steps": 2, "room": 2}
    described = sheets.describe(plan_book(load_source("xor", options))).sheets()
    templates = [text for page in described for block in page.blocks for text in block.templates]
    assert {name for name, _ in names_used(*templates)} <= Resolver(described).areas.keys()


@pytest.mark.parametrize("program", ["ironcalc", "gnumeric"])
def test_editing_the_inputs_equals_building_with_them(program, build, tmp_path):
    base = {"target": "pass", "eta": 0.1, "order": "sequential", "batch_eta": 1, **EVERYTHING}
    alike = {"eta": 0.3, "holdout": 0.3, "penalty": 1, "batch_eta": 2, "threshold": 0.8}
    alike |= {"seed": 999_999_999, "initial_b": -1, "shown_step": 23}
    path = build({"hours": HOURS, "pass": PASSED}, **base)
    edit(path, **alike, sample_order="random", initial_w=0.4, data_x=0.1, data_t=1)
    (fresh,) = recalculate_all(program, [path], tmp_path / "fresh")
    table = {"hours": [0.1, *HOURS[1:]], "pass": [1, *PASSED[1:]]}
    rebuilt = stored(build(table, **base | alike | {"order": "random", "initial_w": [0.4]}))
    # About and the reference record the build, so they must differ.
    del rebuilt.sheets["About"]
    assert differences(rebuilt, fresh, ignored="reference_")[:3] == []
    assert "out of date" in fresh["reference_check"]


@pytest.mark.parametrize(
    "typed", [{"eta": 0.3}, {"initial_w": 0.4}, {"data_x": 0.1}, {"data_t": 1}, {"shown_step": 3}]
)
def test_any_edit_but_the_shown_update_makes_the_reference_out_of_date(build, typed):
    check = recalculated(edit(build(steps=9), **typed))["reference_check"]
    assert ("out of date" in check) == ("shown_step" not in typed)


def test_switching_order_in_japanese(build):
    fresh = recalculated(edit(build(lang="ja"), sample_order="ランダム", seed=7))
    assert fresh["sgd_n"] == stored(build(order="random", seed=7))["sgd_n"]


@pytest.mark.usefixtures("no_trial")
@pytest.mark.parametrize("program", ["ironcalc", "libreoffice"])
def test_extreme_runs_give_no_error_cells_and_no_false_alarm(program, build, tmp_path):
    books = [
        (([1e5 * hours for hours in HOURS], PASSED), {"scale": False, "eta": 0.1, **EVERYTHING}),
        (([2e7 + hours for hours in HOURS], PASSED), {"sheets": "fit,sgd", **SHORT}),
        ("study-hours", {"eta": 2, "steps": 200, "sheets": "sgd"}),
        *[("article", {"eta": 100, "batch_eta": 100, **EVERYTHING})] * (program == "ironcalc"),
    ]
    paths = [build(source, **options) for source, options in books]
    for path, fresh in zip(paths, recalculate_all(program, paths, tmp_path / "fresh"), strict=True):
        assert fresh.errors() == []
        assert min(fresh["sgd_error"]) >= 0
        assert fresh["reference_check"].startswith("OK")
        saved = path if program == "ironcalc" else tmp_path / "fresh" / "out" / path.name
        assert xlgen.verify(saved).first_mismatch is None


def test_the_comparison_notices_a_wrong_stored_value(build, tmp_path):
    path = build(steps=20)
    kept = stored(path)
    kept.sheets["SGD"][20, 7] = 999
    (fresh,) = recalculate_all("ironcalc", [path], tmp_path / "fresh")
    assert [found[:4] for found in differences(kept, fresh)] == [("SGD", 20, 7, 999)]


@pytest.mark.parametrize("source", ["penguins", "blank"])
def test_no_array_formula_can_give_a_single_value(source):
    """LibreOffice would leave the earlier values in all of its cells but the first."""
    options = {"sheets": ALL_SHEETS, "steps": 2, "batch_steps": 2, "eta": 0.1, "room": 3}
    for sheet in sheets.describe(plan_book(load_source(source, options))).sheets():
        for block in sheet.blocks:
            if block.array_rows * (1 if block.array_columns else block.area.width) > 1:
                for template in block.templates:
                    while (inner := re.sub(r"(?<!^IF)\([^()]*\)", "~", template)) != template:
                        template = inner
                    assert not re.fullmatch(r"IF\([^,]*,(\d+,.*|.*,\d+)\)", template), block.name
