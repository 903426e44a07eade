"""A workbook prints as a short handout, and no line on the screen runs through its text."""

import re
import subprocess

import openpyxl
import pytest
from books import ALL_SHEETS, parts, random_data
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from programs import need

import xlgen
from xlgen.audit.engines import find_libreoffice


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    path = tmp_path_factory.mktemp("printing") / "wide.xlsx"
    xlgen.build(random_data(1, 70, 5), path, sheets=ALL_SHEETS, steps=52, batch_steps=52, room=1)
    return openpyxl.load_workbook(path)


def printed(sheet):
    return range_boundaries(sheet.print_area.split("!")[1])


@pytest.mark.parametrize(("title", "heading"), [("SGD", "k"), ("Batch", "k"), ("Data", "x1")])
def test_a_long_table_prints_its_top_under_repeated_headings(wide, title, heading):
    sheet = wide[title]
    _, _, right, bottom = printed(sheet)
    repeated = int(sheet.print_title_rows.split("$")[-1])
    assert 50 <= bottom - repeated <= 51
    headings = {cell.value for row in sheet.iter_rows(1, repeated, 1, right) for cell in row}
    assert heading in headings and "generator" not in headings
    assert "50 rows" in sheet.oddFooter.left.text


def test_the_workings_are_hidden_and_so_do_not_print(wide):
    hidden = [sheet.title for sheet in wide if sheet.sheet_state == "hidden"]
    by_row = ["Codes", "Values", "Rows", "Samples", "Design", "Predictions"]
    assert hidden == [*by_row, "Newton", "Plots"]


def test_a_long_summary_prints_upright_on_one_page_and_hidden_sgd_does_not_print(build, wide):
    table = {"kind": [f"k{i % 29}" for i in range(58)], "t": [0] * 29 + [1] * 29}
    table["other"] = [f"o{i // 2}" for i in range(58)]
    path = build(table, target="t", features="kind,other", sheets="fit", steps=1, eta=0.1, room=1)
    sheets = parts(path)
    setup = re.search("<pageSetup [^>]*", sheets["xl/worksheets/sheet1.xml"])[0]
    assert 'orientation="portrait"' in setup and 'fitToHeight="1"' in setup
    # The forest plot stays in line with its rows only if none of them can grow.
    rows = re.findall("<row [^>]*", sheets["xl/worksheets/sheet1.xml"])
    assert all("customHeight" in row for row in rows)
    assert wide["Summary"].page_setup.orientation == "landscape"
    assert not re.search("_xlnm.Print_Area[^<]*SGD", sheets["xl/workbook.xml"])


def test_no_freeze_line_cuts_a_text_or_a_chart(wide):
    assert coordinate_to_tuple(wide["SGD"].freeze_panes)[1] == 2
    for sheet in wide:
        row, column = coordinate_to_tuple(sheet.freeze_panes or "A1")
        boxes = [merged.bounds for merged in sheet.merged_cells]
        for chart in sheet._charts:
            first, last = chart.anchor._from, chart.anchor.to
            boxes.append((first.col + 1, first.row + 1, last.col, last.row))
        for left, top, right, bottom in boxes:
            assert not (left < column <= right or top < row <= bottom), (sheet.title, left, top)


def test_fills_hide_the_page_breaks(wide):
    for title in ("Lesson", "Surface", "Summary", "Fit", "Batch"):
        sheet = wide[title]
        columns = sheet.column_dimensions.values()
        covered = {
            i for each in columns if each.fill.fill_type for i in range(each.min, each.max + 1)
        }
        assert covered >= set(range(1, sheet.max_column + 10))
        assert all(cell.fill.fill_type for row in sheet.rows for cell in row if cell.value)


def test_libreoffice_prints_a_page_for_each_visible_sheet(build, tmp_path):
    need("libreoffice")
    path = build("study-hours", lang="ja", sheets="fit", steps=3)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [find_libreoffice(), profile, "--headless", "--convert-to", "pdf", path]
    subprocess.run(command, check=True, capture_output=True, cwd=tmp_path)
    pages = re.findall(rb"/Type\s*/Page\b", path.with_suffix(".pdf").read_bytes())
    assert len(pages) == 6
