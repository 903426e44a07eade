"""A value or a row is changed or dropped only on evidence, and a refusal's advice works."""

import csv
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import cells, load, notes, read

from xlgen import XlgenError

HOURS = [1.5, 7, 2, 9.25, 4, 3, 8, 6]
OK = [0, 1, 0, 1, 1, 0, 0, 1]


def table(values, name="v"):
    """A CSV with the values in its first column, repeated as far as needed."""
    values = (values.split("|") * len(OK))[: len(OK)]
    rows = zip(values, HOURS, OK, strict=True)
    return f'"{name}",hours,ok\n' + "".join(f'"{v}",{hours},{ok}\n' for v, hours, ok in rows)


BASE = "hours,ok\n" + "".join(f"{hours},{ok}\n" for hours, ok in zip(HOURS, OK, strict=True))
BODY = BASE.partition("\n")[2]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("operation", "Total gastrectomy|Subtotal gastrectomy|Wedge"),
        ("grade", "good|poor|good|poor|good|poor|good|Average"),
        ("結果", "合計|平均|小計"),
        ("genotype", "AA|Aa|aa"),
        ("loci", "AABB|AaBb|aabb"),
        ("element", "Na|K|Ca"),
        ("area", "m²|m2"),
        ("answer", "①|②|③"),
        ("therapy", "None|-|drug"),
        ("id_checked", "yes|no"),
        ("candidate", "20101|45000|31250"),
        ("ID score", "1.5|2.25"),
        ("smokers_no", "100|688|747|38|215|12|156|99"),
        ("year", "2001|2002|2003|2004|2005|2006|2007|2008"),
        ("count", "3|1|4|1|5|9|2|6"),
        ("balance", "-99|-70|40"),
        ("age", "25|99|61|48"),
        ("change", "-1|0|1"),
        ("contrast", "-3|-1|1|3"),
        ("opinion", "-2|-1|1|2"),
        ("score", "-1|2|3|4|5|40|41|78"),
        ("visits", "0|1|0|2|9|1|3|0"),
        ("pdays", "999|3|999"),
    ],
)
def test_what_only_looks_special_is_kept(name, values):
    data = read(table(values, name))
    saved = (values.split("|") * 8)[:8]
    assert cells(data)[name] in (saved, [float(v) for v in saved if re.fullmatch(r"-?[\d.]+", v)])
    assert "8 of 8 rows" in notes(data)


@pytest.mark.parametrize(
    ("name", "values", "why"),
    [
        ("row.names", "1|2|3|5|6|7|8|9", "identifiers"),
        ("student", "1|2|3|4|5|6|7|8", "identifiers"),
        ("ticket", "PC 500|1037|1074|1111|PC 504|1185|1222|1259", "identifiers"),
        ("seen", "2024-01-31|2024-02-01", "dates or times"),
    ],
)
def test_what_is_left_out_is_named(name, values, why):
    data = read(table(values, name))
    assert list(cells(data)) == ["hours", "ok"]
    assert f"as {why}: {name}" in notes(data)


@pytest.mark.parametrize(
    ("values", "expected", "said"),
    [
        ("south|SOUTH|south.|south|North", ["south"] * 4 + ["North"], "SOUTH → south"),
        ("m|M|f|m|f", ["m", "m", "f", "m", "f"], "M → m"),
        ("$12|15|0|$7|$8", [12, 15, 0, 7, 8], ""),
        ("12%|0|9 %|1%|2%", [0.12, 0, 0.09, 0.01, 0.02], ""),
        ("¥900|1,200円|\\30|5|6", [900, 1200, 30, 5, 6], "',' was read as a thousands"),
        ("1|-|None|4|5", [1, None, None, 4, 5], "v: -, None"),
        ("red|NA|blue|red|blue", ["red", None, "blue", "red", "blue"], "v: NA"),
    ],
)
def test_what_is_changed_on_evidence(values, expected, said):
    data = read(table(values))
    assert cells(data)["v"][:5] == expected
    assert said in notes(data)


@pytest.mark.parametrize(("first", "inputs"), [(1990, ["v", "x"]), (1001, ["x"]), (2100, ["x"])])
def test_a_first_column_that_counts_up_numbers_the_rows_unless_it_holds_years(first, inputs):
    data = load({"v": range(first, first + 24), "x": HOURS * 3, "ok": OK * 3})
    assert [field.name for field in data.features] == inputs


def test_other_columns_show_that_a_point_separates_thousands():
    data = read('a,z,ok\n1.250,"2,48",0\n950,"8,03",1\n')
    assert cells(data) == {"a": [1250, 950], "z": [2.48, 8.03], "ok": [0, 1]}
    assert cells(read("a,z,ok\n1.250,2,0\n950,8,1\n"))["a"] == [1.25, 950]


def test_a_named_date_keeps_its_time():
    data = read(table("2024-01-01 18:00|2024/1/2 6:00 AM"), features="v")
    assert cells(data)["v"][:2] == [45292.75, 45293.25]


def test_missing_replaces_the_list():
    data = read(table("-999.0|3|-999|4|n.b.|5"), missing="-999,N.B.")
    assert cells(data)["v"][:6] == [None, 3, None, 4, None, 5]
    assert cells(load({"v": [-999, 3, 4], "ok": [0, 1, 0]}, missing="-999"))["v"] == [None, 3, 4]
    assert cells(read(table("EU|NA||AS"), missing=""))["v"][:4] == ["EU", "NA", None, "AS"]


@pytest.mark.parametrize(
    ("content", "total"),
    [
        (BASE.replace("ok\n", 'ok\nHours of study,Did you pass?\n{"id":"Q1"},{"id":"Q2"}\n'), 10),
        (BASE.replace("ok\n", "ok\n-,-\n"), 9),
        (BASE.replace("\n", ";;;\n"), 8),
        (re.sub(r"(?m)^(.+)$", r'"\1"', BASE), 8),
        (BASE.replace("4,1\n", "Second term\n4,1\n"), 9),
        (BASE + "Mean,0.5\nSource: the 2024 survey\n", 10),
        ("Trial 3, spring\nRoom 2\n" + BASE.replace(",", ";") + "n = 8, all told\n", 9),
        (re.sub(r"(?m)^(.+),(.+)$", r"| \1 | \2 |", BASE.replace("ok\n", "ok\n---,---\n")), 9),
    ],
)
def test_lines_that_are_no_samples_are_skipped_and_counted(content, total):
    data = read(content)
    assert cells(data) == {"hours": HOURS, "ok": OK}
    assert f"8 of {total} rows" in notes(data)


def test_subtotals_must_add_up():
    rows = "a,1,0\na,4,1\nSubtotal,5,1\nb,2,1\nb,7,0\nb,3,0\nSubtotal,{},1\n"
    data = read("g,x,ok\n" + rows.format(12) + "Grand total,17,2\n")
    assert data.lines.tolist() == [2, 3, 5, 6, 7]
    assert "line 4, 8, 9" in notes(data)
    assert len(read("g,x,ok\n" + rows.format(11)).lines) == 7
    assert len(read("g,x,ok\na,1,0\nb,5,1\na,3,0\nAverage,3,1\n").lines) == 4
    assert len(read("g,x,ok\na,1,0\nb,5,1\na,3,0\nAverage,3,0.33\n").lines) == 3
    grouped = read("g,n,ok\na,10,2\nb,12,5\nc,9,6\nTotal,31,13\n", trials="n")
    assert cells(grouped)["g"] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("content", "options", "first"),
    [
        (BODY, {"target": "c2"}, {"c1": 1.5, "c2": 0}),
        ("Exams\n" + BODY.replace(",", " "), {"target": "c2"}, {"c1": 1.5, "c2": 0}),
        ("a,no\nb,no\na,yes\nb,yes\n", {"target": "c2"}, {"c1": "a", "c2": "no"}),
        (",,5,0\n1,2,3,1\n4,7,1,0\n", {"target": "c4"}, {"c1": None, "c2": None, "c3": 5, "c4": 0}),
        ("c2,0\nc1,1\nc1,0\nc2,1\n", {"target": "c2"}, {"c1": "c2", "c2": 0}),
        ("c1,c2\n" + BODY, {"target": "c2"}, {"c1": 1.5, "c2": 0}),
        ("2023,2024,ok\n5,6,0\n7,3,1\n", {}, {"2023": 5, "2024": 6, "ok": 0}),
        ("0,1\n" + BODY, {"target": "1", "header": True}, {"0": 1.5, "1": 0}),
        ("x,no\na,no\na,yes\n", {"target": "c2", "header": False}, {"c1": "x", "c2": "no"}),
        ("X,x,ok\n1,2,0\n3,5,1\n", {"features": "x"}, {"x": 2, "ok": 0}),
    ],
)
def test_headers(content, options, first):
    assert {name: column[0] for name, column in cells(read(content, **options)).items()} == first


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [
        (table("10²|10³|10⁴"), {}, "line 2, column 'v': '10²' holds a power"),
        (table("12.5|13¹|14"), {}, "line 3.*footnote"),
        (table("$12|€15"), {}, r"line 3.*'€15' is in another unit than '\$12'"),
        (table("12%|15"), {}, "line 3.*another unit"),
        (table("1|none|2"), {}, "line 3.*--missing v=none "),
        (table("ny|NY|CA"), {}, "line 3.*only in case"),
        (table(f"{'a' * 200}x|{'a' * 200}y"), {}, "line 3.*after 200 characters"),
        (table("1|2|3|4|5|6|7|8"), {}, "goes up by 1"),
        (BASE + "about 4\n", {}, "line 10.*not a number"),
        ("0,1,2\n5,6,0\n7,3,1\n", {"target": "c3"}, "line 1.*--header or --no-header"),
        ("1.7o,0\n" + BODY, {"target": "c2"}, "line 1.*--header or --no-header"),
        (BODY, {"target": "1"}, "no header.*c1, c2.*--header"),
        ("x,g\n1,well\n2,died\n3,well\n4,well\n", {"target": "died"}, "columns are: x, g"),
        ("% iris\n@RELATION t\n@data\n1,0\n", {}, "is an ARFF file.*CSV"),
        ("-1 1:1 2:7\n+1 2:0.5\n", {}, "is a LIBSVM file.*CSV"),
        (b"\x72\x02\x01\x00\x03\x00", {}, "is a Stata file.*CSV"),
        (b"$FL2@(#) SPSS DATA FILE", {}, "is an SPSS file.*CSV"),
        (b"\x1f\x8b\x08\x00", {}, "Unpack"),
    ],
)
def test_stops(content, options, complaint):
    with pytest.raises(XlgenError, match=complaint):
        read(content, **options)


FRAME = pd.DataFrame({"a": HOURS, "y": OK})
SORTED = FRAME.sort_values("a")


@pytest.mark.parametrize(
    ("source", "target", "complaint"),
    [
        ((SORTED[["a"]], FRAME["y"]), None, "different indexes"),
        (SORTED["a"], FRAME[["y"]], "different indexes"),
        ({"a": SORTED["a"]}, FRAME["y"], "different indexes"),
        ({"a": SORTED["a"], "y": FRAME["y"]}, "y", "different indexes"),
        (FRAME.to_dict(), "y", "of type dict"),
        ({"a": {1, 2}, "y": [0, 1]}, "y", "of type set"),
        ({"a": "12", "y": "01"}, "y", "of type str"),
        ({"a": [object(), object()], "y": [0, 1]}, "y", "of type object"),
        ({"a": [1j, 2j], "y": [0, 1]}, "y", "of type complex"),
        (FRAME.to_dict("records"), "y", "one value per cell"),
        (FRAME.groupby("y"), "y", "data"),
        (iter(HOURS), OK, "must be a data frame"),
        (None, "y", "must be a data frame"),
        (pd.DataFrame, "y", "must be a data frame"),
        (FRAME, 1, "target must be"),
        ({}, "y", "above 0"),
    ],
)
def test_objects_that_could_fit_the_wrong_model_are_refused(source, target, complaint):
    with pytest.raises(XlgenError, match=complaint):
        load(source, target)


def test_objects_that_line_up_are_read():
    expected = {"a": sorted(HOURS), "y": SORTED["y"].tolist()}
    assert cells(load((SORTED[["a"]], SORTED["y"]), None)) == expected
    assert cells(load(SORTED, SORTED["y"])) == expected
    masked = np.ma.masked_greater([[1], [9], [3]], 5)
    assert cells(load(masked, [0, 1, 1])) == {"x1": [1, None, 3], "t": [0, 1, 1]}


WORDS = "total Total TOTAL sum mean NA na Na None id ID date no No n count 合計 平均 番号 c1 c3 "
WORDS += "1 2 007 3.1 3.10 2024 -999 - AA aa Aa x X red Red. 10² 12% $5 2024-01-31 TRUE"
words = st.sampled_from([*WORDS.split(), "Subtotal gastrectomy", "a, b", "see note 1 below"])
ROWS = 9
columns = st.one_of(
    st.lists(st.integers(-3, 40).map(str) | st.just(""), min_size=ROWS, max_size=ROWS),
    st.lists(words | st.just(""), min_size=2, max_size=4).flatmap(
        lambda levels: st.lists(st.sampled_from(levels), min_size=ROWS, max_size=ROWS)
    ),
)


def is_as_saved(cell, text):
    if isinstance(cell, float):
        plain = text.removeprefix("$")
        return cell == (float(plain[:-1]) / 100 if text.endswith("%") else float(plain))
    return (cell or "") == text


@settings(max_examples=400)
@given(
    st.lists(words, min_size=4, max_size=4, unique=True),
    st.lists(columns, min_size=1, max_size=3),
    st.lists(words, min_size=2, max_size=2, unique=True),
    st.lists(st.sampled_from([0, 1, 0, 1, 2]), min_size=ROWS - 2, max_size=ROWS - 2),
    st.sampled_from([",", ",", ";", "\t", "xlsx"]),
)
def test_a_table_is_read_as_saved_or_refused_or_the_notes_say_where(
    names, inputs, labels, outcomes, form
):
    target = [[*labels, ""][outcome] for outcome in (0, 1, *outcomes)]
    saved = dict(zip(names, [*inputs, target], strict=False))
    rows = [list(saved), *zip(*saved.values(), strict=True)]
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path := Path("table.xlsx"))
    else:
        with (path := Path("table.csv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=form).writerows(rows)
    try:
        data = load(path, rows[0][-1], positive=labels[1])
    except XlgenError as error:
        assert path.name in str(error)
        return
    said = {note.key: note.fields for note in data.notes}
    assert "above_header" not in said
    if "no_header" in said:
        # Nothing tells a header from a sample if even the target's name is one of its labels.
        assert rows[0][-1] in labels
        return
    lines = data.lines.astype(int).tolist()
    filled = [line for line, row in enumerate(rows[1:], 2) if any(row)]
    skipped = said.get("not_samples", {"lines": ""})["lines"]
    assert ", ".join(str(line) for line in filled if line not in lines) == skipped
    assert said["read"]["total"] == len(filled)
    found = cells(data)
    assert found.keys() <= saved.keys()
    for name, texts in saved.items():
        if name not in found:
            assert re.search(rf"Left out, as [^:]*: ([^:]*, )?{re.escape(name)}[,.]", notes(data))
            continue
        for cell, text in zip(found[name], (texts[line - 2] for line in lines), strict=True):
            if cell is None and text:
                assert re.search(f"{re.escape(name)}: [^;]*{re.escape(text)}", notes(data))
            elif not is_as_saved(cell, text):
                assert f"{text} → {cell}" in notes(data)
