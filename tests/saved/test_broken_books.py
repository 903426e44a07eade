"""Building again after sheets were deleted, columns were cut away, or formulas were typed in."""

import re
import shutil
from pathlib import Path

import pytest
from books import ROOT, edit, names, rewrite, stored
from clinic import HEADINGS, patients, typed_from
from openpyxl.utils import get_column_letter as letter

import xlgen

RELEASED = ROOT / "tests" / "released"
ROWS = 30
SMALL = {"steps": 6, "batch_steps": 2, "room": 3}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Its table comes from a file, so its rows have line numbers. Tests must change only copies."""
    folder = tmp_path_factory.mktemp("clinic")
    lines = [HEADINGS, *patients(1, ROWS)]
    (folder / "t.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    options = {"target": "outcome", "positive": "no", "reference": "group=b", "eta": 0.07}
    return xlgen.build(folder / "t.csv", folder / "t.xlsx", **options, **SMALL)


def copy_of(path):
    return shutil.copyfile(path, Path("book.xlsx").resolve())


def without_sheets(path, keep):
    """As openpyxl deletes a sheet: its names stay, and point nowhere."""

    def kept(sheet):
        return sheet[0] if keep(sheet[1]) else ""

    return rewrite(copy_of(path), lambda _, xml: re.sub(r'<sheet name="([^"]+)"[^>]*>', kept, xml))


def note(result, words):
    (found,) = [text for text in result.notes if words in text]
    return found


def place(path, name, column=0):
    sheet, (left, top, _, _) = names(path)[name]
    return sheet, letter(left + column), top


def test_sheets_deleted_in_libreoffice_come_back_with_default_inputs(office, clinic):
    office.open(clinic.path)
    for title in ("Report", "Batch", "Lesson", "Plots"):
        office.delete_sheet(title)
    office.save(path := Path("book.xlsx").resolve())
    with pytest.raises(xlgen.XlgenError, match=r"have been deleted.*run xlgen build"):
        xlgen.verify(path)
    new = xlgen.build(path, "new.xlsx", seed=4)
    assert (new.sheets, new.columns) == (clinic.sheets, clinic.columns)
    assert new.fit.coefficients == pytest.approx(clinic.fit.coefficients)
    defaults = set(re.findall(r"\w+", note(new, "default values")))
    assert {"eta", "batch_eta", "cost_false_negative"} <= defaults
    assert not {"seed", "confidence"} & defaults


def test_a_column_cut_to_another_sheet_is_still_read(office, clinic):
    _, dose, _ = place(clinic.path, "data_rows", 1)
    office.open(clinic.path)
    office.add_sheet("Mine")
    office.do(f"Data!{dose}1:{dose}1048576", "Cut")
    office.do("Mine!A1", "Paste")
    office.save(path := Path("book.xlsx").resolve())
    new = xlgen.build(path, "new.xlsx")
    assert new.columns == clinic.columns
    assert new.fit.coefficients == pytest.approx(clinic.fit.coefficients)


def test_a_formula_on_data_becomes_values_with_a_note(office, clinic):
    (_, dose, top), (_, age, _) = (place(clinic.path, "data_rows", j) for j in (1, 2))
    office.open(clinic.path)
    for row in range(top, top + ROWS):
        office.formula(f"Data!{age}{row}", f"=LN({dose}{row}+1)")
    office.save(path := Path("book.xlsx").resolve())
    new = xlgen.build(path, "new.xlsx")
    assert note(new, "became fixed values").endswith(": age.")
    assert note(new, "unrelated").endswith(": age.")
    kept = xlgen.build(path, "kept.xlsx", keep="age", sheets="fit")
    assert [text for text in kept.notes if "unrelated" in text] == []
    assert note(kept, "became fixed values")


def test_an_edit_saved_with_automatic_calculation_off_fails_verify(office, clinic, run):
    office.open(clinic.path)
    office.calculate_automatically(False)
    office.do("threshold", "EnterString", {"StringName": "0.9"})
    office.save(path := Path("saved.xlsx").resolve())
    status, out, _ = run("verify", path)
    assert (status, "turn automatic calculation on" in out) == (1, True)


def test_formulas_saved_without_values_are_refused(clinic):
    path = edit(copy_of(clinic.path), data_rows={(row, 2): "=1+ROW()" for row in range(ROWS)})
    with pytest.raises(xlgen.XlgenError, match="'age' were saved without values"):
        xlgen.build(path, "new.xlsx")


@pytest.mark.parametrize("book", ["1/one-input.xlsx", "2/held-out.xlsx", "2/compare.xlsx"])
def test_data_and_about_of_an_earlier_release_are_enough(book):
    path = without_sheets(RELEASED / book, {"Data", "About"}.__contains__)
    new, old = xlgen.build(path, "new.xlsx", room=2, sheets="sgd"), stored(RELEASED / book)
    assert " eta," in note(new, "default values")
    cells = stored(new.path)
    assert cells["data_x"] == old["data_x"]
    if book[0] == "2":
        assert (cells["data_t"], cells["levels_target"]) == (old["data_t"], old["levels_target"])


def test_format_2_takes_its_levels_from_data():
    path = RELEASED / "2" / "categories-ja.xlsx"
    whole = xlgen.build(path, "whole.xlsx", sheets="fit")
    new = xlgen.build(without_sheets(path, "グラフ用".__ne__), "new.xlsx", sheets="fit")
    assert (new.columns, new.fit.coefficients) == (whole.columns, whole.fit.coefficients)


@pytest.mark.parametrize("has_about", [True, False])
def test_xlgens_own_columns_are_never_inputs(clinic, has_about):
    path = without_sheets(clinic.path, lambda title: has_about or title != "About")
    options = {"target": "outcome", "positive": "no", "reference": "group=b", "sheets": "fit"}
    new = xlgen.build(path, "new.xlsx", tab="data" if has_about else None, **options, **SMALL)
    assert (new.columns, new.rows) == (clinic.columns, ROWS)
    assert new.fit.coefficients == pytest.approx(clinic.fit.coefficients)
    assert note(new, "Only the table")
    if not has_about:
        with pytest.raises(xlgen.XlgenError, match="its About sheet is gone"):
            xlgen.verify(path)


def test_format_1_gives_only_the_users_columns_with_tab():
    new = xlgen.build(
        RELEASED / "1" / "one-input.xlsx", "new.xlsx", tab="Data", sheets="sgd", room=1
    )
    assert len(new.columns) == 1


def test_the_lines_called_incomplete_are_those_on_data(clinic):
    typed = typed_from(ROWS, [["a", 3, 40, "no"], ["b", None, 50, "no"]])
    path = edit(copy_of(clinic.path), data_rows=typed | {(4, 1): None})
    new = xlgen.build(path, "new.xlsx", sheets="sgd")
    cells = stored(new.path)
    shown = zip(cells["data_lines"], cells["data_rows"], strict=True)
    lines = [line for line, row in shown if row[0] and row[1] == ""]
    assert lines[0] == 6
    assert f"(line 6, {lines[1]:.0f})" in note(new, "Incomplete")
