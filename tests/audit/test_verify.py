import json
import re
import zipfile

import openpyxl
import pytest
from books import (
    HOURS,
    PASSED,
    STORED_VALUE,
    edit,
    names,
    overwrite,
    resave,
    rewrite,
    stored,
)
from clinic import HEADINGS, columns, patients
from openpyxl.utils import get_column_letter

import xlgen
from xlgen import limits


def address(path, name, row=0, column=0):
    sheet, (left, top, _, _) = names(path)[name]
    return f"{sheet}!{get_column_letter(left + column)}{top + row}"


def local(*place):
    return address(*place).partition("!")[2]


def test_a_wrong_formula_is_named(build, run):
    path = build(steps=120, sheets="sgd")
    right, cell = stored(path)["sgd_w"][99][0], address(path, "sgd_w", 99)
    above, residual, x = (
        local(path, *at) for at in (("sgd_w", 98), ("sgd_residual", 99), ("sgd_x", 99))
    )
    edit(path, sgd_w={(99, 0): f"={above}-eta*{residual}*{x}"})
    status, out, _ = run("verify", path)
    assert status == 1
    assert cell in out
    assert f"expected {right:.12g}" in out
    assert "actual" in out


def test_a_wrong_stored_value_is_named(build):
    path = build(steps=20, sheets="sgd")
    planted = re.compile(rf'(<c r="{local(path, "sgd_y", 14)}"[^>]*><f[^>]*/><v>)[^<]*')
    rewrite(path, lambda name, xml: planted.sub(r"\g<1>999", xml) if "sheet1" in name else xml)
    bad = xlgen.verify(path).first_mismatch
    assert (bad.cell, bad.kind, bad.actual) == (address(path, "sgd_y", 14), "stored", 999)


def scale_stored_value(path, name, factor):
    sheet, cell = address(path, name).split("!")
    own = f"sheet{list(stored(path).sheets).index(sheet) + 1}.xml"
    value = re.compile(rf'(<c r="{cell}".*?<v>)([^<]*)')

    def scaled(xml):
        return value.sub(lambda found: f"{found[1]}{float(found[2]) * factor!r}", xml, 1)

    rewrite(path, lambda part, xml: scaled(xml) if part.endswith(own) else xml)


@pytest.mark.parametrize(("error", "ok"), [(1e-9, True), (1e-5, False)])
def test_a_stored_value_may_differ_as_two_programs_fits_do(build, error, ok):
    path = build("study-hours", sheets="fit")
    scale_stored_value(path, "fit_odds_low", 1 + error)
    assert xlgen.verify(path).ok == ok


def test_stored_values_that_agree_with_the_recalculation_need_not_follow_each_other(
    build, monkeypatch
):
    # LibreOffice saves its own arrays beside the single cells that it found in the file.
    path = build("study-hours", sheets="fit")
    scale_stored_value(path, "newton_decrement", 1 + 1e-6)
    # Now any rounding has the stored values audited.
    monkeypatch.setattr("xlgen.audit.stored.UNFOLLOWED", 0)
    assert xlgen.verify(path).first_mismatch is None


def test_a_stale_value_is_traced_to_its_root_on_a_hidden_sheet(build):
    path = build(steps=8, sheets="sgd")
    typed = re.compile(rf'(<c r="{local(path, "data_x", 1)}"[^>]*><v>)[^<]*')
    own = f"sheet{list(stored(path).sheets).index('Data') + 1}.xml"
    rewrite(path, lambda name, xml: typed.sub(r"\g<1>7", xml) if name.endswith(own) else xml)
    bad = xlgen.verify(path).first_mismatch
    assert (bad.name, bad.kind, bad.expected, bad.actual) == ("row_x", "stored", 7, 0)


def test_a_formula_typed_over_with_its_own_value(build):
    path = build(steps=12, sheets="sgd")
    edit(path, sgd_y={(9, 0): stored(path)["sgd_y"][9]})
    bad = xlgen.verify(path).first_mismatch
    assert (bad.cell, bad.kind) == (address(path, "sgd_y", 9), "typed_over")


def test_a_formula_that_is_right_for_the_current_inputs_only(build):
    path = build(steps=20, sheets="sgd")
    typed = f"={local(path, 'sgd_b', 8)}+0.1*{local(path, 'sgd_residual', 9)}"
    bad = xlgen.verify(edit(path, sgd_b={(9, 0): typed})).first_mismatch
    assert (bad.cell, bad.kind) == (address(path, "sgd_b", 9), "not_live")


@pytest.mark.parametrize(
    ("name", "row", "typed"),
    [
        ("sgd_z", 15, "=1/0"),
        ("newton_loss", 2, "=-1"),
        ("fit_coef", 1, "=1.5"),
        ("fit_status", 0, '="Fine"'),
        ("row_count", 3, "=2"),
        ("exercise_truth", 8, "=0.1"),
    ],
)
def test_the_root_cause_is_named_on_every_sheet(every_sheet, name, row, typed):
    path = overwrite(every_sheet, "book.xlsx", name, typed, row)
    assert xlgen.verify(path).first_mismatch.cell == address(path, name, row)


def test_odds_ratios_too_large_to_show_verify(build):
    path = build(([[hours / 1000] for hours in HOURS], PASSED), sheets="fit", steps=9)
    assert stored(path)["fit_odds"] == [pytest.approx(0.01694617), "∞"]
    assert xlgen.verify(path).first_mismatch is None


def test_a_tiny_learning_rate_verifies(build):
    assert xlgen.verify(build(eta=1e-16, steps=9, sheets="sgd")).first_mismatch is None


def test_a_chaotic_run_passes_and_says_why(build):
    result = xlgen.verify(build("study-hours", eta=2, steps=400, sheets="sgd"))
    assert result.ok
    assert "drift apart" in result.notes[-1]


def test_edited_and_saved_in_gnumeric(build, tmp_path):
    table = columns(HEADINGS, patients(1, 30))
    path = build(table, target="outcome", steps=20, sheets="fit,lesson", lang="ja")
    (saved,) = resave("gnumeric", [edit(path, eta=2, sample_order="順番")], tmp_path / "saved")
    result = xlgen.verify(saved)
    assert (result.first_mismatch, result.cells_skipped) == (None, 0)
    assert "edited" in result.notes[0]


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({"data_x": {(2, 1): "one"}}, r"Data!F8 .*'one'"),
        ({"data_t": 2}, r"Data!G6 .*'2'"),
        ({"data_t": {(12, 0): 1}}, "below"),
        ({"eta": "fast"}, r"Inputs!\w+ \(eta\)"),
        ({"use_input": {(1, 0): 2}}, r"\(use_input\) holds '2'"),
        ({"sample_order": "shuffled"}, "sequential / random"),
        ({"xlgen_manifest": "{}"}, "has been changed"),
        ({"xlgen_manifest": {(0, 0): '{"format":99}', (1, 0): None, (2, 0): None}}, "newer xlgen"),
    ],
)
def test_bad_inputs_exit_2(build, run, typed, complaint):
    status, out, err = run("verify", edit(build(steps=9, sheets="sgd"), **typed))
    assert (status, out) == (2, "")
    assert re.search(complaint, err)


def test_formulas_saved_with_no_values_verify_in_silence(build, capfd):
    path = rewrite(build(steps=9, sheets="sgd"), lambda _, xml: STORED_VALUE.sub(r">\2", xml))
    assert xlgen.verify(path).ok
    assert capfd.readouterr().out == ""


def test_damaged_and_foreign_files_exit_2(build, run, tmp_path):
    whole = build(sheets="sgd").read_bytes()
    (tmp_path / "cut.xlsx").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "scrambled.xlsx").write_bytes(whole[:9000] + bytes(2000) + whole[11000:])
    (tmp_path / "text.xlsx").write_text("a,b")
    openpyxl.Workbook().save("foreign.xlsx")
    with zipfile.ZipFile("other.xlsx", "w") as package:
        package.writestr("a.txt", "a")
    rewrite(
        build(steps=3, sheets="sgd"),
        lambda _, xml: xml.replace('name="sgd_y"', 'name="gone"'),
        tmp_path / "nameless.xlsx",
    )
    causes = {
        "cut": "damaged",
        "scrambled": "damaged",
        "text": "not an xlsx",
        "foreign": "not made by xlgen",
        "other": "not an xlsx",
        "nameless": "sgd_y",
        "absent": "No such file",
    }
    for name, cause in causes.items():
        status, _, err = run("verify", f"{name}.xlsx")
        assert (status, cause in err) == (2, True), err


def test_a_workbook_past_the_limit_is_refused(build, monkeypatch):
    monkeypatch.setattr(limits, "VERIFY_BYTES", 100_000)
    with pytest.raises(xlgen.XlgenError, match="once unpacked"):
        xlgen.verify(build(sheets="sgd"))


def test_a_workbook_with_a_fit_reports_the_fits_coefficients(build, run):
    table = {"hours": HOURS, "minutes": [60 * hours for hours in HOURS], "pass": PASSED}
    status, out, _ = run("verify", build(table, target="pass", sheets="fit", steps=3))
    assert (status, "SGD" in out) == (0, False)
    assert re.search(r"intercept: -4.077713\d+\n  hours: 1.504645\d+\n  minutes: no estimate", out)


def test_a_users_formula_with_a_stale_value_makes_the_results_stale(build):
    path = build(steps=9, sheets="sgd")
    sheet = list(stored(path).sheets).index(names(path)["eta"][0]) + 1
    cell = re.compile(rf'(<c r="{local(path, "eta")}"[^>]*>)(<v>)')
    rewrite(path, lambda n, xml: cell.sub(r"\1<f>1/5</f>\2", xml) if f"t{sheet}." in n else xml)
    assert xlgen.verify(path).first_mismatch.kind == "stored"


def test_an_array_formula_with_too_many_cells_is_refused(build):
    path, array = build(steps=9, sheets="sgd"), re.compile(r'(t="array" ref="\w+:)\w+')
    rewrite(path, lambda _, xml: array.sub(r"\1ZZ1048576", xml, 1))
    with pytest.raises(xlgen.XlgenError, match="Too many cells in array formulas"):
        xlgen.verify(path)


def test_json(build, run):
    path = edit(build(steps=9, sheets="sgd"), sgd_y=0.25)
    status, out, _ = run("verify", path, "--json")
    report = json.loads(out)
    assert (status, report["ok"]) == (1, False)
    assert report["first_mismatch"] == {
        "cell": address(path, "sgd_y"),
        "name": "sgd_y",
        "expected": 0.5,
        "actual": 0.25,
        "kind": "typed_over",
    }
