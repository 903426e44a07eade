"""Workbooks as input: merged and hidden cells, and small files that could take gigabytes."""

import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
import xlwt
from books import ROOT
from odf import table as ods
from odf.opendocument import OpenDocumentSpreadsheet
from tables import cells, load, notes, save

from xlgen import XlgenError

ROWS = [
    ["Trial 3", None, None, None],
    ["group", "salary", "hours", "ok"],
    ["A", 731, 1, 0],
    [None, 802, 2, 1],
    ["B", 655, 5, 0],
    [None, 990, 3, 1],
]
# Top row, bottom row, left column and right column, from 0.
MERGES = [(0, 0, 0, 3), (2, 3, 0, 0), (4, 5, 0, 0)]
HIDDEN_ROW, HIDDEN_COLUMN = 4, 1


def xlsx(stray=None):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    for top, bottom, left, right in MERGES:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.active.row_dimensions[HIDDEN_ROW + 1].hidden = True
    book.active.column_dimensions["ABCD"[HIDDEN_COLUMN]].hidden = True
    if stray:
        book.active.cell(*stray, 1)
    book.save("a.xlsx")
    return "a.xlsx"


def xls(stray=None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("成績")
    for r, row in enumerate(ROWS):
        for c, value in enumerate(row):
            if value is not None:
                sheet.write(r, c, value)
    sheet.merged_ranges.extend(MERGES)
    sheet.row(HIDDEN_ROW).hidden = sheet.col(HIDDEN_COLUMN).hidden = True
    if stray:
        sheet.write(stray[0] - 1, stray[1] - 1, 1)
    book.save("a.xls")
    return "a.xls"


def open_document(stray=None):
    book, sheet = OpenDocumentSpreadsheet(), ods.Table(name="Sheet")
    for c in range(4):
        sheet.addElement(ods.TableColumn(visibility=["visible", "collapse"][c == HIDDEN_COLUMN]))
    spans = {(t, left): (b - t + 1, right - left + 1) for t, b, left, right in MERGES}
    for r, values in enumerate(ROWS):
        sheet.addElement(row := ods.TableRow(visibility=["visible", "filter"][r == HIDDEN_ROW]))
        for c, value in enumerate(values):
            down, across = spans.get((r, c), (1, 1))
            content = {"valuetype": "float", "value": value}
            if isinstance(value, str):
                content = {"valuetype": "string", "stringvalue": value}
            row.addElement(
                ods.CoveredTableCell()
                if value is None
                else ods.TableCell(numberrowsspanned=down, numbercolumnsspanned=across, **content)
            )
    if stray:
        sheet.addElement(gap := ods.TableRow(numberrowsrepeated=stray[0] - len(ROWS) - 1))
        gap.addElement(ods.TableCell())
        sheet.addElement(row := ods.TableRow())
        row.addElement(ods.TableCell(numbercolumnsrepeated=stray[1] - 1))
        row.addElement(ods.TableCell(valuetype="float", value=1))
    book.spreadsheet.addElement(sheet)
    book.save("a.ods")
    return "a.ods"


@pytest.mark.parametrize("write", [xlsx, xls, open_document])
def test_merged_cells_hold_their_value_and_hidden_columns_stay_out(write):
    data = load(write())
    assert cells(data) == {"group": list("AABB"), "hours": [1, 2, 5, 3], "ok": [0, 1, 0, 1]}
    assert "as hidden: salary" in notes(data)
    assert "like the others: 1 (line 5)" in notes(data)
    for named in ({"features": "salary"}, {"keep": "salary"}):
        assert cells(load(write(), **named))["salary"] == [731, 802, 655, 990]


def test_a_header_of_two_merged_rows():
    book = openpyxl.Workbook()
    for row in [["ok", "marks"], [None, "maths", "art"], [0, 4, 7], [1, 9, 2]]:
        book.active.append(row)
    book.active.merge_cells("A1:A2")
    book.active.merge_cells("B1:C1")
    book.save("a.xlsx")
    assert cells(load("a.xlsx")) == {"ok": [0, 1], "marks / maths": [4, 9], "marks / art": [7, 2]}


def test_only_values_on_the_tab_that_is_read_count_for_size():
    book = openpyxl.load_workbook(xlsx())
    book.active["XFD1048576"].number_format = "0.00"
    book.create_sheet("Scratch")["XFD1048576"] = 1
    book.save("a.xlsx")
    assert cells(load("a.xlsx"))["hours"] == [1, 2, 5, 3]
    with pytest.raises(XlgenError, match=r"'Scratch'.*row 1048576 and column XFD"):
        load("a.xlsx", tab="scratch")


def test_the_content_says_what_a_file_is():
    for write, name in [(xlsx, "b.xls"), (xls, "b.csv"), (open_document, "b.XLSX")]:
        assert cells(load(Path(write()).rename(name)))["hours"] == [1, 2, 5, 3]
    assert cells(load(save("x\tok\n1\t0\n3\t1\n", "export.xls")))["x"] == [1, 3]
    for write in (xlsx, xls, open_document):
        path = Path(write())
        for damaged in (path.read_bytes()[:600], b""):
            with pytest.raises(XlgenError, match=f"{path}: it is damaged"):
                load(save(damaged, path))


@pytest.mark.skipif(sys.platform != "linux", reason="needs limits on a process")
def test_small_files_take_little_memory_and_time():
    rows = "".join(f"{i % 97},{i % 2}\n" for i in range(60_000))
    files = {
        xlsx((1_000_000, 24)): "nearly empty",
        xls((65_536, 256)): "nearly empty",
        open_document((90_000, 1000)): "nearly empty",
        save(f"x,ok\n1,0{',' * 10_000}\n{rows}", "row.csv"): "60001",
        save(f"x,ok{',' * 10_000}\n1,0{',' * 10_000}5\n{rows}", "header.csv"): "60001",
        save(f"ok,{','.join(f'x{j}' for j in range(10_000))}\n{rows}", "wide.csv"): "Too many",
        save("abcdefghij" * 100_000, "letters.csv"): "not a table",
        save(',"a' * 300_000, "quotes.csv"): "quotes.csv",
        save("1" * 100_000 + "x,ok\n" + "1 " * 60_000 + "x,1\n", "digits.csv"): "digits.csv",
    }
    script = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, (500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, ({2 * len(files)},) * 2)
from tables import load
from xlgen import XlgenError
for name in {list(map(str, files))}:
    try:
        print(len(load(name).lines))
    except XlgenError as error:
        print(error)
"""
    paths = os.pathsep.join([str(ROOT), str(ROOT / "tests" / "support")])
    environment = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    said = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    for line, expected in zip(said.splitlines(), files.values(), strict=True):
        assert expected in line
