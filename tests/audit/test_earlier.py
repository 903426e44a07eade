"""In another release's workbook, every number and term name that people read is checked."""

import json
import re
import shutil
from html import escape, unescape
from pathlib import Path

import numpy as np
import pytest
from books import ROOT, edit, overwrite, rewrite, stored

import xlgen
from xlgen import inputs, words
from xlgen.audit.comparison import Audit
from xlgen.book import HIDDEN_SHEETS
from xlgen.saved.cells import NamedCells
from xlgen.saved.package import Package
from xlgen.saved.restore import restore
from xlgen.saved.values import Stored, open_within_limits

RELEASED = ROOT / "tests" / "released"
# Format 3's homework shows no number until a student fills it in.
EARLIER = set(RELEASED.glob("*/*.xlsx")) - {RELEASED / "3/homework.xlsx"}
BOOKS = sorted(path.relative_to(RELEASED).as_posix() for path in EARLIER)
WORKINGS = {"Rows", "Newton", "Plots", "About", "行の計算", "ニュートン法", "グラフ用", "説明"}
WORKINGS |= {words.words_in(lang)(f"{key}.tab") for lang in ("en", "ja") for key in HIDDEN_SHEETS}
# By format, the visible numbers that today's code does not work out.
NOT_WORKED_OUT = {
    "1": "data_n data_scaled sample_bin sample_rank sample_start_z log_gap exercise_score "
    "nudge_h nudge_up nudge_down nudge_slope nudge_gradient",
    "2": "derivation_guarded derivation_logs derivation_pulls derivation_sums "
    "derivation_rest_likelihood derivation_rest_log derivation_rest_pulls",
}


class Planted:
    """A file's stored values, with other values in some cells."""

    def __init__(self, values, faults):
        self.values, self.faults, self.last_row = values, faults, values.last_row

    def read(self, area):
        cells = self.values.read(area).astype(object)
        for (row, column), value in self.faults.get(area.sheet, {}).items():
            if area.row <= row <= area.last_row and area.column <= column <= area.last_column:
                cells[row - area.row, column - area.column] = value
        return cells


def opened(path):
    package = Package(path)
    with open_within_limits(path) as book:
        return NamedCells(package, Stored(book).whole(package.own_titles))


def audit_with(cells, faults):
    return Audit(cells, NamedCells(cells.package, Planted(cells.values, faults)))


def planted(book, name, change, row=0):
    """The first mismatch, once one cell has been changed."""
    cells = opened(RELEASED / book)
    area = cells.package.area(name)
    fault = {(area.row + row, area.column): change(float(cells.raw(name)[row, 0]))}
    return audit_with(cells, {area.sheet: fault}).first_mismatch()


def places(area):
    rows, columns = range(area.row, area.last_row + 1), range(area.column, area.last_column + 1)
    return {(area.sheet, row, column) for row in rows for column in columns}


def copy_of(book):
    return shutil.copyfile(RELEASED / book, Path("book.xlsx"))


@pytest.mark.parametrize("book", BOOKS)
def test_a_fault_in_any_visible_number_is_found_or_named_as_unchecked(book):
    cells, shown = opened(RELEASED / book), stored(RELEASED / book).sheets
    names = cells.package.names
    numbers = {
        (title, row, column): value
        for title in set(shown) - WORKINGS
        for hidden in [cells.package.hidden_columns(title)]
        for row, column in cells.package.formula_cells(title).tolist()
        if type(value := shown[title].get((row, column))) in (int, float) and column not in hidden
    }
    sound = Audit(cells)
    assert sound.first_mismatch() is None
    named = {name for name in sound.coverage().unchecked if places(names[name]) & numbers.keys()}
    assert named <= set(NOT_WORKED_OUT.get(book[0], "").split())
    # These are followed even when wrong, so their faults would spread. They go in a second round.
    paths = {"sgd_w", "sgd_b", "log_carried"} & names.keys()
    followed = set().union(*(places(names[name]) for name in paths))
    checked = numbers.keys() - set().union(*(places(names[name]) for name in named))
    assert len(checked) > 100
    for spoilt in (checked - followed, checked & followed):
        faults = {}
        for title, row, column in spoilt:
            wrong = numbers[title, row, column] * 1.01 + 0.37 * row
            faults.setdefault(title, {})[row, column] = wrong
        found = {
            each.found.area.cell(each.found.rows[k], each.found.columns[j])[:3]
            for each in audit_with(cells, faults).findings
            for k, j in np.argwhere(each.bad.reshape(each.found.cells.shape)).tolist()
        }
        assert spoilt - found == set()


@pytest.mark.parametrize("name", ["fit_odds_spread", "shown_y"])
def test_a_fault_in_the_sixth_digit_is_found(name):
    row = int(name.startswith("fit"))
    assert planted("2/every-sheet.xlsx", name, lambda value: value * 1.00001, row).name == name


@pytest.mark.parametrize(
    ("name", "row", "text"),
    [
        ("fit_terms", 2, "room = 9"),
        ("weight_labels", 0, "w1  room"),
        ("sgd_input_names", 0, "something else"),
        ("feature_labels", 1, ""),
        ("data_class_heading", 1, "C"),
    ],
)
def test_a_wrong_term_name_is_found(name, row, text):
    cells = opened(RELEASED / "2/edited-in-libreoffice.xlsx")
    cell = cells.package.area(name).cell(row, 0)
    audit = audit_with(cells, {cell.sheet: {(cell.row, cell.column): text}})
    assert audit.first_mismatch().cell == cell.place()


@pytest.mark.parametrize(
    ("book", "name", "typed", "kind"),
    [
        ("1/one-input.xlsx", "scored_y", "=eta", "value"),
        ("2/trials.xlsx", "fit_auc", "={}", "not_live"),
        ("2/homework.xlsx", "sgd_y", 0.5, "typed_over"),
    ],
)
def test_a_changed_formula_is_named(book, name, typed, kind):
    if typed == "={}":
        typed = typed.format(stored(RELEASED / book)[name])
    bad = xlgen.verify(edit(copy_of(book), **{name: typed})).first_mismatch
    assert (bad.name, bad.kind) == (name, kind)


def test_what_is_unchecked_is_named_in_the_terminal(run):
    path = rewrite(copy_of("1/compare.xlsx"), lambda _, xml: xml.replace('"sgd_error"', '"gone"'))
    path = rewrite(path, lambda _, xml: re.sub('<definedName name="gone".*?Name>', "", xml))
    status, out, _ = run("verify", path)
    assert status == 0
    assert re.search(r"were not checked.*: SGD!\w+6:\w+17, .*log_gap", out)


def test_a_message_that_differs_is_named_as_unchecked():
    cells = opened(RELEASED / "2/trials.xlsx")
    area = cells.package.area("fit_status")
    audit = audit_with(cells, {area.sheet: {(area.row, area.column): "Fine"}})
    assert (audit.wrong, "fit_status" in audit.coverage().unchecked) == (0, True)


def test_workings_are_not_followed():
    cells = opened(RELEASED / "2/held-out.xlsx")
    nonsense = {
        title: dict.fromkeys(map(tuple, cells.package.formula_cells(title).tolist()), 7.0)
        for title in ("Newton", "About")
    }
    assert audit_with(cells, nonsense).wrong == 0
    assert restore(cells).witness.seen("fitted_z", 66) is None


def test_the_hold_out_of_format_2_is_read_from_the_workbook():
    cells, shown = opened(RELEASED / "2/held-out.xlsx"), stored(RELEASED / "2/held-out.xlsx")
    count, ones = restore(cells).witness.training_split(66)
    assert (count.sum(), ones.sum()) == (shown["fit_rows"], shown["fit_positives"])
    assert count.sum() == 42
    assert restore(opened(RELEASED / "2/article.xlsx")).witness.training_split(104) is None


def test_a_fit_that_the_release_did_not_find_is_named_as_unchecked():
    cells = opened(RELEASED / "2/trials.xlsx")
    area, status = cells.package.area("fit_coef"), cells.package.area("fit_status")
    faults = {place[1:]: "–" for place in places(area)} | {status[1:3]: "It did not converge."}
    audit = Audit(NamedCells(cells.package, Planted(cells.values, {area.sheet: faults})))
    assert audit.wrong == 0
    assert {"fit_coef", "fit_se"} <= set(audit.coverage().unchecked)
    assert "sgd_w" not in audit.coverage().unchecked


def test_an_input_that_the_release_lacked_takes_its_default():
    witness = restore(opened(RELEASED / "1/one-input.xlsx")).witness
    assert witness.typed(inputs.PENALTY) == 0


@pytest.mark.parametrize("book", ["1/one-input.xlsx", "2/trials.xlsx"])
@pytest.mark.parametrize("name", ["confidence", "new_case_1"])
def test_a_deleted_input_is_an_error(book, name):
    path = rewrite(copy_of(book), lambda _, xml: xml.replace(f'name="{name}"', 'name="gone"'))
    with pytest.raises(xlgen.XlgenError, match=f"{name} have been deleted"):
        Audit(opened(path))


def test_a_later_release_checks_todays_workbook(every_sheet, monkeypatch):
    english = words.words_in("en")
    kept = ("sample_order.", "show_key.")
    reworded = {k: t if k.startswith(kept) else f"{t} now" for k, t in english.texts.items()}
    monkeypatch.setattr(english, "texts", reworded)
    monkeypatch.setattr("xlgen.manifest.__version__", "9.0.0")
    monkeypatch.setattr("xlgen.engine.newton.LAST_DECREMENT", 1e-11)
    result = xlgen.verify(every_sheet)
    assert (result.first_mismatch, result.unchecked) == (None, ())
    assert result.cells_skipped > 1000
    assert f"{result.cells_skipped:,} cells" in result.notes[-1]
    spoilt = overwrite(every_sheet, "book.xlsx", "fit_coef", "=1.5", 1)
    assert xlgen.verify(spoilt).first_mismatch.name == "fit_coef"


@pytest.mark.parametrize(
    "claim",
    [
        {"format": 2},
        {"format": 2, "blocks": ""},
        {"format": 1},
        {"release": "0.1.9"},
        {"inputs": []},
        {"plan": {"sheets": ["sgd", "inputs", "data", "about"]}},
    ],
    ids=str,
)
def test_a_new_workbook_cannot_have_checks_skipped_through_its_manifest(build, claim):
    def changed(found):
        record = json.loads(unescape(found[1]))
        record |= claim | {"plan": record["plan"] | claim.get("plan", {})}
        return f">|{escape(json.dumps(record))}|<"

    path = build(steps=3, sheets="concepts")
    rewrite(path, lambda _, xml: re.sub(r">\|(\{.*?\})\|<", changed, xml))
    with pytest.raises(xlgen.XlgenError, match="has been changed"):
        xlgen.verify(path)
