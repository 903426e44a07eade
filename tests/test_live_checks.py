"""The workbook's own guards: bad input is announced, and never gives a number."""

import pytest
from books import ALL_SHEETS, edit, recalculate_all, recalculated

BAD_DATA = [
    ({"data_x": {(3, 0): "two"}}, "not a number"),
    ({"data_x": {(3, 0): "2"}}, "not a number"),
    ({"data_x": {(3, 0): None}}, "blank"),
    ({"data_t": {(3, 0): 2}}, "not 0 or 1"),
    ({"data_t": {(3, 0): None}}, "not 0 or 1"),
    ({"data_x": {(20, 0): 6}, "data_t": {(20, 0): 1}}, "below"),
    ({"data_scaled": {(3, 0): None}}, "lacks its formulas"),
]
BAD_SETTINGS = [
    ({"eta": None}, "Learning rate"),
    ({"eta": -1}, "Learning rate"),
    ({"sample_order": "any"}, "Sample order"),
    ({"sample_order": "random", "seed": 1.5}, "Seed"),
    ({"initial_b": None}, "start weight"),
]


@pytest.mark.parametrize("program", ["ironcalc", "libreoffice"])
def test_bad_input_shows_a_message_and_no_result(program, build, tmp_path):
    cases = BAD_DATA + BAD_SETTINGS
    paths = [edit(build("study-hours", steps=40, sheets=ALL_SHEETS), **typed) for typed, _ in cases]
    for case, cells in zip(cases, recalculate_all(program, paths, tmp_path / "fresh"), strict=True):
        for banner in ("lesson_banner", "sgd_banner", "data_banner", "fit_banner"):
            assert case[1] in cells[banner]
        for result in (*cells["final_weights"], cells["mean_error"], cells["accuracy"]):
            assert str(result).startswith("#"), case
        assert "out of date" in cells["reference_check"]
        assert (
            (cells["fit_coef"] == ["", ""])
            == (case[1] in cells["fit_status"])
            == (case in BAD_DATA)
        )


def test_a_bad_view_setting_stops_only_what_needs_it(build):
    cells = recalculated(edit(build(), shown_step=401, threshold=2))
    assert "Update shown" in cells["lesson_banner"]
    assert (cells["shown_y"], cells["accuracy"]) == ("#N/A", "#N/A")
    assert cells["mean_error"] == pytest.approx(0.25568342459)


def test_the_reference_fails_when_a_formula_is_typed_over(build):
    assert recalculated(edit(build(), sgd_b={(200, 0): 0}))["reference_check"].startswith("FAILED")


def test_swapping_two_samples_outdates_the_reference(build):
    cells = recalculated(edit(build(), data_x={(1, 0): 1, (1, 1): 0, (2, 0): 0, (2, 1): 1}))
    assert "xlgen verify" in cells["reference_check"]
    assert "out of date" in cells["reference_check"]
