"""A table as people save it reads as the clean one does, or is refused with the cause."""

import csv
import datetime
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import load, matrix, notes, read

from xlgen import XlgenError, limits

X, T = [[0.5], [1250], [-2.25], [3], [0.125], [7.5]], [0, 1, 0, 1, 1, 0]
BODY = "0.5,0\n1250,1\n-2.25,0\n3,1\n0.125,1\n7.5,0\n"
CLEAN = "dose,ok\n" + BODY
GERMAN = "Größe;ok\n0,5;0\n1.250;1\n-2,25;0\n3;1\n0,125;1\n7,5;0\n"


def samples(data):
    return matrix(data)[1:]


def columns(data):
    return matrix(data)[0]


def numbered(header, pattern):
    return header + "".join(pattern.format(i, line) for i, line in enumerate(BODY.splitlines(), 1))


FORMS = {
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "bare cr": CLEAN.replace("\n", "\r"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "german": GERMAN.encode("cp1252"),
    "shift jis": CLEAN.replace("dose", "投与量")
    .replace(",0", ",不合格")
    .replace(",1", ",合格")
    .encode("cp932"),
    "full width": CLEAN.translate({ord(c): ord(c) + 0xFEE0 for c in "0123456789.-"}),
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "aligned columns": "".join(
        f"{a:>9}   {b}  \n" for a, b in (line.split(",") for line in CLEAN.split())
    ),
    "titles and gaps": "Trial 3,,\nExported,2024-01-31,\n,,\n" + CLEAN.replace("\n", ",\n,,\n"),
    "typed labels": CLEAN.replace("dose,ok", " Dose , OK")
    .replace(",0", ", No ")
    .replace(",1", ",YES"),
    "minus one": CLEAN.replace(",0", ",-1").replace(",1", ",+1"),
    "pandas index": numbered(",dose,ok\n", "{},{}\n"),
    "r row names": numbered("dose,ok\n", "r{},{}\n"),
    "row number": numbered("line,dose,ok\n", "{},{}\n"),
    "identifiers": numbered("studentId,who,dose,ok\n", "7{0}3,person {0},{1}\n"),
    "dates": numbered("seen,Datum,dose,ok\n", "0{0}/02/2024,4530{0},{1}\n"),
    "constant": numbered("site,dose,ok\n", "A,{1}\n"),
    "thousands": CLEAN.replace("1250", '"1,250"'),
    "currency": CLEAN.replace("1250", '"$1,250.00"').replace("-2.25", "($2.25)"),
    "percentages": "dose,ok\n50%,0\n125000%,1\n-225%,0\n300%,1\n12.5 %,1\n750%,0\n",
    "true minus sign": CLEAN.replace("-", "−").replace("dose", "Köln"),
    "labelled total": CLEAN + "Total,3\n",
    "unlabelled total": CLEAN + "1258.875,3\n",
    "total that looks like a sample": numbered("name,dose,ok\n", "p{},{}\n") + "合計,1258.875,1\n",
    "footnote": CLEAN + "Source: the 2024 survey\n",
    "repeated header": CLEAN.replace("3,1\n", "dose,ok\n3,1\n"),
    "units row": CLEAN.replace("ok\n", "ok\nmg,-\n"),
    "copied column": "dose,dose,ok\n" + re.sub(r"(?m)^(.*),", r"\1,\1,", BODY),
    "missing and error cells": CLEAN + "#DIV/0!,1\nNA,0\n4,\n,1\n#NV,0\n",
    "nul": CLEAN.replace("dose", "dose\0"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    data = read(FORMS[form])
    assert samples(data) == (X, T)


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [
        (CLEAN.replace("3,1", "3o,1"), {}, "line 5, column 'dose': '3o' is not a number"),
        (
            "a;ok\n1,000;0\n1,250;1\n",
            {},
            "line 3, column 'a': '1,250' could be 1.25 or 1250.*--decimal",
        ),
        ("a\tok\n1.250\t0\n980\t1\n", {}, "could be 1.25 or 1250"),
        ("a;ok\n1,5;0\n2,5;1\n3.5;1\n", {}, "line 4.*decimal mark"),
        (CLEAN + "9,2\n", {}, r"0 \(3×\), 1 \(3×\), 2 \(1×\).*line 8"),
        (CLEAN.replace(",0", ",A").replace(",1", ",B"), {}, "A and B.*--positive"),
        (CLEAN, {"positive": "yes"}, "only 0 and 1"),
        (CLEAN, {"target": None}, r"--target.*ok \(0 / 1\)"),
        (CLEAN, {"target": "okk"}, "Did you mean 'ok'"),
        (CLEAN, {"features": "dos"}, "Did you mean 'dose'"),
        (CLEAN, {"features": "ok"}, "is the target"),
        (CLEAN, {"encoding": "klingon"}, "--encoding klingon"),
        (CLEAN.replace("7.5", "7,5"), {}, "line 7: 3 fields"),
        (CLEAN.replace("1250", '"1250'), {}, "line 3: a quote"),
        (CLEAN.replace("1250", "1e999"), {}, "line 3.*beyond"),
        ("a b ok\n1 2 0\n3 1\n4 5 1\n6 7 0\n", {}, "line 3: 2 fields"),
        ("ok,x,ok\n0,1,1\n1,2,1\n", {}, "two different columns named 'ok'"),
        ("w,ok\n" + "".join(f"{60 + i} kg,{i % 2}\n" for i in range(9)), {}, "number with a unit"),
        ("id,ok\n1,0\n2,1\n", {}, "no column to predict from.*id"),
        (BODY, {}, "no header, so its columns are: c1, c2"),
        ("dose,ok\n", {}, "no rows"),
        ("", {}, "no table"),
    ],
)
def test_refusals(content, options, complaint):
    with pytest.raises(XlgenError, match=complaint):
        read(content, **options)


def test_options_settle_what_is_ambiguous():
    table = "a;ok\n1,250;A\n2,000;B\n"
    assert samples(read(table, decimal=",", positive="a"))[0] == [[1.25], [2]]
    assert samples(read(table, decimal=".", positive="a"))[0] == [[1250], [2000]]
    assert samples(read(table, decimal=".", positive="a"))[1] == [1, 0]
    assert samples(read("a;b;ok\n1,250;0,5;0\n2,000;1;1\n"))[0] == [[1.25, 0.5], [2, 1]]
    assert columns(read("Длина,ok\n1,0\n3,1\n".encode("cp1251"), encoding="cp1251")) == ["Длина"]


@pytest.mark.parametrize("rows", [4, 20, 200, 3000])
@pytest.mark.parametrize(
    ("encoding", "name", "labels"),
    [
        ("cp1252", "Größe", ("0", "1")),
        ("cp1252", "Höhe", ("0", "1")),
        ("cp932", "dose", ("×", "○")),
        ("utf-8", "x", ("×", "○")),
    ],
)
def test_few_letters_beyond_ascii_are_read_in_a_table_of_any_length(encoding, name, labels, rows):
    outcomes = [int(row % 4 < 3) for row in range(rows)]
    body = "".join(f"{row * 37 % 89 + 10}\t{labels[t]}\r\n" for row, t in enumerate(outcomes))
    data = read(f"{name}\tok\r\n{body}".encode(encoding))
    assert (columns(data), samples(data)[1]) == ([name], outcomes)


@pytest.mark.parametrize(("encoding", "city"), [("cp932", "東京"), ("cp1252", "Köln")])
def test_letters_beyond_ascii_may_start_far_down(encoding, city):
    cities = [city if row > 150 and row % 3 == 0 else "Bonn" for row in range(400)]
    body = "".join(f"{row * 37 % 91},{name},{row % 2}\n" for row, name in enumerate(cities))
    assert columns(read(f"x,city,ok\n{body}".encode(encoding))) == ["x", f"city = {city}"]


def test_an_error_names_the_encoding_only_if_it_was_guessed():
    with pytest.raises(XlgenError, match=r"(?s)no column 'Tiefe'.*read as cp1252.*--encoding"):
        read(GERMAN.encode("cp1252"), features="Tiefe")
    with pytest.raises(XlgenError, match=r"Its columns are: Größe, ok\.$"):
        read(GERMAN, features="Tiefe")


def test_categories_and_what_is_reported():
    rows = "1,North,10,1,yes\n2,south,2,1,no\n3,SOUTH ,2.0,1,yes\n"
    rows += "4,,9,1,no\n5,south.,9,1,no.\n6,East,9,1,no\n"
    data = read("id,area,grade,site,ok\n" + rows, categorical="grade")
    assert columns(data) == ["area = North", "area = south", "grade = 9", "grade = 10"]
    assert samples(data)[0] == [
        [1, 0, 0, 1],
        [0, 1, 0, 0],
        [0, 1, 0, 0],
        [0, 1, 1, 0],
        [0, 0, 1, 0],
    ]
    for said in (
        "5 of 6 rows",
        "(line 5)",
        "identifiers: id",
        "constant: site",
        "is yes",
        "area = East, grade = 2",
    ):
        assert said in notes(data)


def test_named_features_are_kept_whatever_they_look_like():
    table = numbered("id,day,dose,ok\n", "{0},2024-01-0{0},{1}\n")
    assert samples(read(table, features="id,day"))[0][0] == [1, 45292]
    assert columns(read("x,ok\n" + "".join(f"{i},{i % 2}\n" for i in range(1, 9)))) == ["x"]
    assert columns(read("a,a,ok\n1,5,0\n4,2,1\n")) == ["a", "a (2)"]
    assert columns(read("test,x,ok\n+,1,0\n-,5,1\n-,2,1\n")) == ["test = +", "x"]


def test_a_workbook_with_an_offset_table_and_several_tabs():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["B1"] = "Read", "me"
    sheet = book.create_sheet("Results")
    sheet["A1"] = "Trial 3"
    rows = [
        [str(x) if i % 2 else x, datetime.date(2024, 1, i + 1), bool(t)]
        for i, ((x,), t) in enumerate(zip(X, T, strict=True))
    ]
    for r, row in enumerate([["dose", "when", "ok"], *rows, ["#N/A", None, True]], 4):
        for c, value in enumerate(row, 2):
            sheet.cell(r, c, value)
    book.save("a.xlsx")
    data = load("a.xlsx")
    assert samples(data) == (X, T)
    assert "(line 11)" in notes(data)
    book.copy_worksheet(sheet)
    book.save("a.xlsx")
    with pytest.raises(XlgenError, match="--tab"):
        load("a.xlsx")
    assert samples(load("a.xlsx", tab="Results"))[0] == X


def test_arrays_and_frames_take_the_same_path():
    frame = pd.DataFrame(
        {"id": range(7), "dose": [*np.ravel(X), None], "ok": pd.array([*map(bool, T), pd.NA])}
    )
    frame["when"] = pd.to_datetime(["2024-01-02"] * 3 + ["2024-01-03"] * 3 + [None])
    for source, target in [
        (frame, "ok"),
        (frame.to_dict("list"), "ok"),
        (frame[["dose"]], frame["ok"]),
        ((np.array(X, dtype=np.float32), np.array(T)), None),
        (np.ravel(X), T),
    ]:
        data = load(source, target)
        assert samples(data) == (X, T)
    for source in [
        (X, T[1:]),
        (np.zeros((2, 2, 2)), [0, 1]),
        5,
        ([[1, 2], [3]], [0, 1]),
        ([np.inf, 1], [0, 1]),
    ]:
        with pytest.raises(XlgenError):
            load(source, None)


def test_limits_are_met_with_what_to_reduce(monkeypatch):
    with pytest.raises(XlgenError, match=r"model columns: 119.*--features"):
        read("town,ok\n" + "".join(f"t{i % 120},{i % 2}\n" for i in range(600)))
    with pytest.raises(XlgenError, match=r"rows in table\.csv: 300,001, and the limit is 200,000"):
        read("a,ok\n" + "1,0\n" * 300_000)
    monkeypatch.setattr(limits, "INPUT_BYTES", 20)
    with pytest.raises(XlgenError, match="bytes in table"):
        read(CLEAN)


def save_text(rows, delimiter, decimal, encoding, ending):
    with Path("saved.csv").open("w", encoding=encoding, newline="") as file:
        cells = [
            [f"{c:.2f}".replace(".", decimal) if isinstance(c, float) else c for c in row]
            for row in rows
        ]
        csv.writer(file, delimiter=delimiter, lineterminator=ending).writerows(cells)
    return "saved.csv"


def save_workbook(rows, suffix):
    if suffix != "xls":
        pd.DataFrame(rows[1:], columns=rows[0]).to_excel(f"saved.{suffix}", index=False)
        return f"saved.{suffix}"
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            sheet.write(r, c, value)
    book.save("saved.xls")
    return "saved.xls"


LEVELS = ["a, b", "New York", 'say "x"', "x;y", "東京"]
numbers = st.integers(-(10**7), 10**7).map(lambda n: n / 100)
tables = st.lists(
    st.tuples(numbers, numbers, st.sampled_from(LEVELS), st.sampled_from([0, 1])),
    min_size=3,
    max_size=12,
)
text_forms = st.tuples(
    st.sampled_from(",;\t "),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp932"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)


@settings(max_examples=150)
@given(tables, text_forms | st.sampled_from(["xlsx", "xls", "ods"]))
def test_a_table_saved_in_any_form_reads_back_the_same(rows, form):
    rows = [(1.5, 2.5, "New York", 0), (2.5, 1.5, "東京", 1), *rows]
    table = [["身長", "net gain", "place", "ok"], *rows]
    path = save_workbook(table, form) if isinstance(form, str) else save_text(table, *form)
    data = load(path, categorical="place", missing="")
    levels = sorted({row[2] for row in rows}, key=str.casefold)[1:]
    assert columns(data) == ["身長", "net gain", *(f"place = {level}" for level in levels)]
    assert samples(data)[0] == [
        [a, b, *(place == level for level in levels)] for a, b, place, _ in rows
    ]
    assert samples(data)[1] == [row[3] for row in rows]


@settings(max_examples=200)
@given(st.text('ab01.,;\t "\n-e%ok', max_size=60) | st.binary(max_size=40))
def test_any_file_is_read_or_refused_in_words(content):
    try:
        data = read(content)
    except XlgenError as error:
        assert "table.csv" in str(error)
    else:
        assert np.isfinite(samples(data)[0]).all()


def test_paragraphs_in_a_quoted_cell_are_not_taken_for_swallowed_rows():
    note = '"Seen on May 3, 2020, at home.\nWell, on the whole, and calm.\nNext, a scan, then tea."'
    Path("t.csv").write_text(f"x,ok,note\n1,0,a\n2,1,{note}\n3,0,b\n4,1,c\n")
    assert load(Path("t.csv"), exclude="note").features[0].cells.tolist() == [1, 2, 3, 4]
