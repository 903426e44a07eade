"""`xlgen build BOOK.xlsx`: what was typed carries over, and the new workbook verifies."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from books import ALL_SHEETS, ROOT, edit, names, recalculated, stored
from clinic import HEADINGS, columns, patients, typed_from

import xlgen

pytestmark = pytest.mark.usefixtures("no_trial")

RELEASED = ROOT / "tests" / "released" / "1"
ROWS = 30
SMALL = {"steps": 8, "room": 5}


@pytest.fixture
def clinic(build):
    def make(**options):
        return build(columns(HEADINGS, patients(1, ROWS)), target="outcome", **SMALL | options)

    return make


def again(path, verify=False, **options):
    """Builds a workbook again, and returns the new one's cells."""
    before, new = path.read_bytes(), xlgen.build(path, "again.xlsx", force=True, **options).path
    assert path.read_bytes() == before
    if verify:
        result = xlgen.verify(new)
        assert result.ok and not result.cells_skipped, result.first_mismatch
    return stored(new)


def table(cells):
    rows = [row for row in cells["data_rows"] if any(cell != "" for cell in row)]
    return columns(cells["data_headings"], rows)


def flat(cells):
    return np.array(cells, dtype=object).ravel().tolist()


def released(name):
    return shutil.copyfile(RELEASED / name, Path(name))


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.glob("*.xlsx")))
def test_an_upgraded_workbook_gives_the_same_results(name):
    old, new = stored(RELEASED / name), again(released(name), room=3)
    kept = "eta seed threshold sample_order initial_w initial_b sgd_n sgd_w sgd_b mean_error "
    kept += "shown_step batch_w fit_coef fit_se case_probability log_n log_first exercise_key"
    for each in set(kept.split()) & set(old.names):
        assert flat(new[each]) == pytest.approx(flat(old[each])), each


def test_an_upgrade_brings_back_labels_levels_and_captions():
    cells = again(released("categories-ja.xlsx"), room=3, lang="en")
    lines = (RELEASED / "every-key.csv").read_text().splitlines()[1:]
    _, rooms, results = zip(*(line.split(";") for line in lines), strict=True)
    assert table(cells)["room"] == list(map(float, rooms))
    assert table(cells)["result"] == list(results)
    assert cells["levels_target"] == ["A", "B"]
    assert "すべてのキー" in cells.text()
    assert "テスト用の架空のデータです。" in cells.text()


def test_columns_that_no_longer_spell_a_category_stay_numbers():
    cells = again(edit(released("categories-ja.xlsx"), data_x={(0, 1): 3}), room=3, sheets="fit")
    assert list(table(cells)) == ["時間", "room = 2", "room = 3", "result"]
    assert table(cells)["room = 2"][0] == 3


def test_an_upgrade_takes_in_rows_typed_below_the_table():
    path = edit(released("one-input.xlsx"), data_x={(20, 0): 6.5}, data_t={(20, 0): 1})
    assert again(path, room=3, sheets="fit")["fit_rows"] == 21


def test_a_bad_target_in_an_old_workbook_is_named():
    path = edit(released("one-input.xlsx"), data_t={(3, 0): 2})
    with pytest.raises(xlgen.XlgenError, match=r"Data!C\d+ \(data_t\) holds '2'"):
        xlgen.build(path, "new.xlsx")


def test_every_input_carries_over_into_another_language(clinic):
    typed = {
        **{"eta": 0.07, "seed": 9, "threshold": 0.3, "holdout": 0.2, "penalty": 0.5},
        **{"batch_eta": 0.4, "nudge_size": 0.001, "initial_b": 0.2, "shown_step": 3},
        **{"reference_level_1": "c", "new_case_1": "b", "new_case_3": 33, "confidence": 0.9},
        **{"cost_false_negative": 4, "odds_p": 0.35, "student_number": "23B1234"},
    }
    lists = {"use_input": {(1, 0): 0}, "initial_w": {(2, 0): 0.5}, "exercise_answers": {(1, 0): 7}}
    worded = {"sample_order": "sequential", "show_key": "yes"}
    path = edit(clinic(sheets=ALL_SHEETS, batch_steps=2), **typed, **lists, **worded)
    old, new = recalculated(path), again(path, verify=True, lang="ja", steps=20)
    for name in (*typed, *lists, "fit_coef", "case_probability", "batch_w", "exercise_key"):
        assert flat(new[name]) == pytest.approx(flat(old[name])), name
    assert (new["sample_order"], new["show_key"]) == ("順番", "はい")
    assert (len(new["sgd_b"]), new["sgd_b"][:8]) == (20, pytest.approx(old["sgd_b"]))
    assert table(new) == table(old)


def test_options_override_what_was_typed_even_if_that_is_bad(clinic):
    path = edit(clinic(sheets="sgd"), eta="fast")
    with pytest.raises(xlgen.XlgenError, match=r"\(eta\) holds 'fast'"):
        xlgen.build(path, "new.xlsx")
    cells = again(path, eta=0.2, sheets="fit,batch", room=7, reference="group=b", positive="no")
    assert (cells["eta"], len(cells["data_rows"])) == (0.2, ROWS + 7)
    assert (cells["fit_terms"][1:3], cells["levels_target"][1]) == (
        ["group = a", "group = c"],
        "no",
    )


def test_a_features_inputs_follow_it_when_columns_go(clinic):
    path = edit(clinic(sheets="fit"), use_input={(2, 0): 0}, new_case_2=7.5, initial_w=0.3)
    cells = again(path, exclude="group")
    assert (cells["use_input"], cells["new_case_1"], cells["initial_w"]) == ([1, 0], 7.5, [0, 0])
    assert "start weights are 0 again" in cells.text()
    cells = again(path, keep="dose", predict={"group": ["b"], "age": [50]})
    assert cells["fit_terms"][1:] == ["group = b", "group = c", "age"]
    assert table(cells)["dose"][:ROWS] == table(stored(path))["dose"]
    assert cells["data_state"][ROWS] == "to predict"


def test_new_levels_and_rows_beyond_the_room_are_taken_in(clinic):
    new = [["d", 2, 30, "no"], [" d", 8, 50, "YES"], ["A", 4, 44, None]]
    cells = again(edit(clinic(sheets="fit"), data_rows=typed_from(ROWS + 4, new)), verify=True)
    assert table(cells)["group"][ROWS:] == ["d", "d", "a"]
    assert table(cells)["outcome"][ROWS:] == ["no", "yes", ""]
    assert (cells["fit_rows"], cells["fit_terms"][3]) == (ROWS + 2, "group = d")
    assert len(cells["data_rows"]) == ROWS + 3 + 5


@pytest.mark.parametrize(("column", "cell"), [(1, "F8"), (3, "H8")])
def test_a_bad_value_is_refused_by_its_cell(clinic, column, cell):
    path = edit(clinic(sheets="sgd"), data_rows={(2, column): "?!"})
    with pytest.raises(xlgen.XlgenError, match=f"Data!{cell} .* holds '\\?!'"):
        xlgen.build(path, "new.xlsx")


def test_a_bad_value_in_a_column_that_is_off_is_carried_along(clinic):
    path = edit(clinic(sheets="fit"), data_rows={(2, 1): "?!"}, use_input={(1, 0): 0})
    cells = again(path)
    assert (table(cells)["dose"][2], len(cells["fit_terms"])) == ("?!", 4)


def test_repeated_and_erased_headings_lose_no_column(clinic):
    path = clinic(sheets="fit")
    edit(path, data_headings={(0, 0): None, (0, 2): "Dose"}, use_input={(2, 0): 0})
    cells = again(path)
    assert cells["data_headings"] == ["c1", "dose", "Dose (3)", "outcome"]
    assert cells["use_input"] == [1, 1, 0]


def test_columns_started_beside_the_table_are_kept_and_can_become_inputs(clinic):
    weights = {(i, 4): 60 + i * 7 % 11 for i in range(ROWS)}
    added = weights | {(-1, 4): "weight", (-1, 5): "seen", (0, 5): True, (1, 5): "007"}
    path = edit(clinic(sheets="fit"), data_rows=added)
    kept = table(again(path))
    assert (kept["weight"], kept["seen"][:3]) == (list(weights.values()), ["TRUE", "007", ""])
    assert again(path, features="dose,weight")["fit_terms"][1:] == ["dose", "weight"]


def test_the_blank_workbook_is_built_again_empty_or_filled(build):
    path = build("blank", steps=8, room=40, sheets="data,fit")
    empty = again(path, lang="ja", room=9)
    assert np.shape(empty["data_rows"]) == (9, 20)
    assert "E5" in empty["data_banner"]
    rows = [["ill", "dose", "age"], *([int(r[3] == "yes"), *r[1:3]] for r in patients(1, ROWS))]
    edit(path, data_headings=typed_from(0, rows))
    filled = again(path, verify=True)
    assert table(filled) == columns(rows[0], rows[1:])
    assert filled["fit_coef"] == pytest.approx(recalculated(path)["fit_coef"][:3])


@pytest.mark.parametrize("option", ["count", "trials"])
def test_counts_carry_over(build, option):
    counted = {"x": [1, 2, 3, 4], "n": [5, 3, 4, 6], "t": [0, 1, 0, 1]}
    path = build(counted, target="t", sheets="fit", **{option: "n"}, **SMALL)
    cells = again(edit(path, data_rows={(0, 1): 9}))
    assert cells["fit_rows"] == 22
    assert cells["fit_coef"] == pytest.approx(recalculated(path)["fit_coef"])


@pytest.mark.parametrize(
    ("options", "reason"), [({"steps": 50}, "--steps"), ({"exclude": "x1"}, "other columns")]
)
def test_a_log_keeps_its_run(options, reason):
    with pytest.raises(xlgen.XlgenError, match=reason):
        xlgen.build(RELEASED / "compare.xlsx", "new.xlsx", **options)


def test_the_input_is_never_replaced_and_the_user_hears_what_is_lost(clinic, run):
    path = clinic(sheets="sgd")
    book = openpyxl.load_workbook(path)
    book.create_sheet("Mine")["A1"] = "my own"
    book.save(path)
    before = path.read_bytes()
    status, _, error = run("build", path, "-o", path, "--force")
    assert (status, "is an input" in error, path.read_bytes()) == (2, True, before)
    status, output, _ = run("build", path)
    assert (status, "not carried over" in output) == (0, True)
    assert "eta" in names(f"output/{path.stem}-rebuilt.xlsx")
