"""The workbook's own guards: bad input is announced, and never gives a number."""

import re

import pytest
from books import edit, parts, recalculated, rewrite
from clinic import typed_from

import xlgen

BAD_VALUE = "row 9: the value under"
BAD_DATA = [
    ({"data_x": {(3, 0): "2"}}, f"{BAD_VALUE} hours"),
    ({"data_x": {(3, 0): "=1/0"}}, f"{BAD_VALUE} hours"),
    ({"data_t": {(3, 0): 2}}, f"{BAD_VALUE} pass"),
    ({"data_x": {(23, 0): 6}, "data_t": {(23, 0): 1}}, "xlgen build BOOK"),
    ({"data_x": {(3, 0): -1e200}}, f"{BAD_VALUE} hours"),
    ({"data_t": {(3, 1): 1}}, "under no heading"),
    ({"data_x": dict.fromkeys((row, 0) for row in range(20))}, "hours of Data is empty"),
    ({"holdout": 1}, "held out"),
    ({"use_input": 2}, "must be"),
]
BAD_SETTINGS = [
    ({"eta": -1}, "Learning rate"),
    ({"sample_order": "any"}, "Sample order"),
    ({"initial_b": None}, "must be"),
]


@pytest.mark.parametrize("case", BAD_DATA + BAD_SETTINGS, ids=lambda case: str(case[0])[:40])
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


@pytest.mark.parametrize("gap", [None, " \u00a0", "NA"])
def test_a_gap_leaves_its_row_out_and_is_counted(build, gap):
    path = build("study-hours", steps=10, room=3, sheets="lesson,fit")
    cells = recalculated(edit(path, data_x={(3, 0): gap}, data_t={(4, 0): gap}))
    assert cells["data_state"][2:5] == ["used", "missing: hours", "to predict"]
    assert (cells["alert"], cells["fit_rows"]) == ("", 18)
    assert (cells["fit_incomplete"], cells["results_incomplete"]) == (1, 1)


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [({(3, 0): "low"}, "Data!E9 "), ({(3, 2): 1}, "Data!G9 lies beside the table")],
)
def test_verify_names_the_cell_that_stops_the_results(build, typed, refusal):
    path = edit(build("study-hours", steps=10, room=3, sheets="sgd"), data_rows=typed)
    with pytest.raises(xlgen.XlgenError, match=refusal):
        xlgen.verify(path)


def test_a_bad_row_to_predict_is_flagged_alone(build):
    typed = {(20, 0): "two", (21, 0): 1e200, (22, 0): 2}
    path = edit(build("study-hours", steps=10, room=3, sheets="fit"), data_x=typed)
    cells = recalculated(path)
    assert cells["data_state"][20:] == ["bad value: hours", "bad value: hours", "to predict"]
    assert cells["data_probability"][20:] == pytest.approx(["", "", 0.25570318])
    assert (cells["fit_status"], cells["fit_incomplete"], cells["rows_flagged"]) == ("OK", 0, 2)
    result = xlgen.verify(path)
    assert result.ok
    assert any("with a bad value: 2" in note for note in result.notes)


def test_a_column_has_its_own_missing_codes_and_a_level_is_never_missing(build):
    table = {"age": [30, 41, 999, 52, 38, 45], "ion": ["Na", "K"] * 3, "t": [0, 1, 1, 0, 1, 0]}
    path = build(table, target="t", missing="age=999", steps=5, room=4, sheets="sgd")
    rows = [[999, "K", 1], [40, "NA", 1], [40, "na", 1], [40, " Na", "-"]]
    cells = recalculated(edit(path, data_rows=typed_from(6, rows)))
    assert cells["data_state"][6:] == ["missing: age", "missing: ion", "missing: ion", "to predict"]
    assert xlgen.verify(path).ok
    assert xlgen.build(path, "again.xlsx").rows == 5


def test_the_reference_takes_no_sine_that_excel_would_refuse(build):
    table = {"x": [1, 2, 3], "t": [0, 1, 0], "n": [4 * 10**8] * 2 + [5]}
    path = build(table, target="t", count="n", steps=5, eta=0.1, room=1, sheets="sgd")
    # As in Excel, the sine fails from 2^27.
    rewrite(path, lambda _, xml: re.sub(r"SIN(\(\(.*?\)\+1\))", r"SIN(\1/(\1&lt;2^27))", xml))
    assert "2^27" in "".join(parts(path).values())
    assert recalculated(path)["reference_code"] == 0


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
