"""What users stored with a release opens whole."""

import shutil

import pytest
from books import ROOT, edit, stored

import xlgen

RELEASED = [p for p in sorted((ROOT / "tests" / "released").glob("*/*")) if p.suffix != ".csv"]
FIRST = ROOT / "tests" / "released" / "1"


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_what_a_release_stored_still_opens(path, build):
    assert xlgen.verify(build(path) if path.suffix == ".toml" else path).first_mismatch is None


def test_format_1_says_how_many_workings_were_skipped():
    result = xlgen.verify(FIRST / "one-input.xlsx")
    assert min(result.cells_checked, result.cells_skipped) > 100
    assert f"{result.cells_skipped:,} cells" in result.notes[-1]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("sgd_y", "=0.4"),
        ("fit_aic", "=1"),
        ("fit_status", '="Fine"'),
        ("sample_y", "=eta"),
        ("batch_b", 0.5),
        ("fit_auc", None),
    ],
)
def test_a_fault_planted_in_format_1_is_named(name, typed):
    path = shutil.copyfile(FIRST / "one-input.xlsx", "book.xlsx")
    typed = typed or f"={stored(path)[name]}"
    assert xlgen.verify(edit(path, **{name: typed})).first_mismatch.name == name


def test_format_2_takes_spaces_for_an_empty_cell():
    path = shutil.copyfile(FIRST.with_name("2") / "every-sheet.xlsx", "book.xlsx")
    assert xlgen.verify(edit(path, data_x=" ")).first_mismatch is None


@pytest.mark.parametrize("name", ["fit_aic", "row_x"])
def test_a_fault_planted_in_format_2_is_named(name):
    path = shutil.copyfile(FIRST.with_name("2") / "every-sheet.xlsx", "book.xlsx")
    assert xlgen.verify(edit(path, **{name: "=eta"})).first_mismatch.name == name
