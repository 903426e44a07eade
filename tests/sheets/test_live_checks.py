"""The workbook's own guards: bad input is announced, and never gives a number."""

import pytest
from books import edit, recalculated

BAD_VALUE = "row 9: the value under"
BAD_DATA = [
    ({"data_x": {(3, 0): "2"}}, f"{BAD_VALUE} hours"),
    ({"data_x": {(3, 0): "=1/0"}}, f"{BAD_VALUE} hours"),
    ({"data_t": {(3, 0): 2}}, f"{BAD_VALUE} pass"),
    ({"data_x": {(23, 0): 6}, "data_t": {(23, 0): 1}}, "xlgen build BOOK"),
    ({"data_x": {(3, 0): -1e200}}, f"{BAD_VALUE} hours"),
    ({"holdout": 1}, "held out"),
    ({"use_input": 2}, "must be"),
]
BAD_SETTINGS = [
    ({"eta": -1}, "Learning rate"),
    ({"sample_order": "any"}, "Sample order"),
    ({"initial_b": None}, "must be"),
]


@pytest.mark.parametrize("case", BAD_DATA + BAD_SETTINGS, ids=lambda case: str(case[0]))
def test_bad_input_shows_a_message_and_no_result(build, case):
    typed, message = case
    cells = recalculated(edit(build("study-hours", steps=10, room=3, sheets="fit"), **typed))
    for banner in (name for name in cells.names if name.endswith("_banner")):
        assert message in cells[banner], banner
    for result in (*cells["final_weights"], cells["mean_error"], cells["accuracy"]):
        assert str(result).startswith("#")
    assert "out of date" in cells["reference_check"]
    has_fit = case in BAD_SETTINGS
    assert (cells["fit_status"] == "OK") == has_fit
    for result in (*cells["fit_coef"], cells["data_probability"][0], cells["case_probability"]):
        assert isinstance(result, float) == has_fit


@pytest.mark.parametrize("gap", [None, "  "])
def test_a_gap_leaves_its_row_out_and_is_counted(build, gap):
    path = build("study-hours", steps=10, room=3, sheets="lesson,fit")
    cells = recalculated(edit(path, data_x={(3, 0): gap}, data_t={(4, 0): gap}))
    assert cells["data_state"][2:5] == ["used", "missing: hours", "to predict"]
    assert (cells["alert"], cells["fit_rows"]) == ("", 18)
    assert (cells["fit_incomplete"], cells["results_incomplete"]) == (1, 1)


def test_a_bad_view_setting_stops_only_what_needs_it(build):
    cells = recalculated(edit(build(), shown_step=401, threshold=2))
    assert "must be" in cells["lesson_banner"]
    assert (cells["shown_y"], cells["accuracy"]) == ("#N/A", "#N/A")
    assert cells["mean_error"] == pytest.approx(0.25568342459)


def test_the_reference_fails_when_a_formula_is_typed_over(build):
    assert recalculated(edit(build(), sgd_b={(200, 0): 0}))["reference_check"].startswith("FAILED")


def test_swapping_two_samples_outdates_the_reference(build):
    cells = recalculated(edit(build(), data_x={(1, 0): 1, (1, 1): 0, (2, 0): 0, (2, 1): 1}))
    assert "xlgen verify" in cells["reference_check"]
    assert "out of date" in cells["reference_check"]
