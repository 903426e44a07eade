"""Tables from surveys and offices: codes, headings on several rows, ranges and private details."""

import openpyxl
import pytest
from tables import cells, load, notes, read, save, survey

from xlgen import XlgenError

ROWS = range(60)
BODY = "54,123,86,1\n60,118,73,1\n23,111,84,0\n31,131,74,0\n"


def inputs(data):
    return [field.name for field in data.features]


def test_a_code_for_one_column_is_a_value_in_the_others():
    data = read("a,b,ok\n99,99,0\n2,80,1\nNA,70,1\n3,91,0\n1,75,1\n", missing="A=99")
    assert (cells(data)["a"], cells(data)["b"][0]) == ([None, 2, None, 3, 1], 99)
    assert "a: 99, NA" in notes(data)
    with pytest.raises(XlgenError, match=r"--missing.*no column 'c'"):
        load("table.csv", missing="c=99")


def test_a_number_that_fills_nearly_a_whole_column_is_no_code():
    assert inputs(load(survey() | {"days": [3, 6, 9, *[999] * 57]})) == ["age", "days"]


def test_rows_to_predict_have_the_codes_of_the_training_rows():
    data = load(survey(), missing="age=999", predict={"Age": [999, 30]})
    assert cells(data)["age"][60:] == [None, 30]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("age,BP,,ok\n,high,low,\n", ["age", "BP / high", "BP / low"]),
        ("age,BP,,ok\n-,high,low,-\n", ["age", "BP / high", "BP / low"]),
        ("age,BP,BP,ok\nage,high,low,ok\n", ["age", "BP / high", "BP / low"]),
        ("Survey,,,\nQ1,Q2,,Q3\nage,BP,,\n,high,low,ok\n", ["age", "BP / high", "BP / low"]),
        ("2023,2024,2025,\nBP,BP,BP,ok\n", ["2023 / BP", "2024 / BP", "2025 / BP"]),
        ("age,high,low,ok\nyears,mmHg,mmHg,\n", ["age", "high", "low"]),
        ("Survey,,,\n,high,low,ok\n", ["high", "low"]),
        ("Exported,2024-01-31,,\n,high,low,ok\n", ["high", "low"]),
    ],
)
def test_headings_on_several_rows_are_joined_where_one_row_is_not_enough(header, names):
    data = read(header + BODY)
    assert (inputs(data), data.used.sum()) == (names, 4)


def test_an_option_names_a_column_by_any_part_that_is_unique():
    content = "left,,right,ok\nhigh,low,low,\n" + BODY
    assert inputs(read(content, features="right,HIGH")) == ["right / low", "left / high"]
    with pytest.raises(XlgenError, match="'left / low' or 'right / low'"):
        read(content, exclude="low")


def test_merged_headings_over_texts():
    book = openpyxl.Workbook()
    for row in [["sex", "Q1"], [None, "used"], [None, "gym", "ok"]]:
        book.active.append(row)
    for row in ["fyn", "myy", "fnn", "mny", "fyy"]:
        book.active.append(list(row))
    for merged in ("A1:A3", "B1:C1", "B2:C2"):
        book.active.merge_cells(merged)
    book.save("a.xlsx")
    assert inputs(load("a.xlsx")) == ["sex", "gym"]
    data = load("a.xlsx", "sex", positive="m")
    assert ([name[-3:] for name in inputs(data)], data.used.sum()) == (["gym", " ok"], 5)


@pytest.mark.parametrize("cell_range", ["B2:C5", "$b$2:$c$5", "B:C"])
def test_a_range_reads_a_part_of_a_text_file_or_a_tab(cell_range):
    rows = [["a", "", ""], ["b", "x", "ok", "x"], ["c", 1, 0, 9], ["d", 4, 1], ["e", 2, 1], ["f"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active.column_dimensions["A"].hidden = True
    book.save("a.xlsx")
    for path in ("a.xlsx", save("".join(",".join(map(str, row)) + "\n" for row in rows))):
        data = load(path, range=cell_range)
        assert (cells(data), len(data.fields)) == ({"x": [1, 4, 2], "ok": [0, 1, 1]}, 2)
        assert data.lines.tolist() == [3, 4, 5]


@pytest.mark.parametrize(
    ("cell_range", "complaint"),
    [("A1", "two corners"), ("A1-B9", "two corners"), (":", "two corners"), ("H1:K9", "in H1:K9")],
)
def test_a_bad_range_is_refused(cell_range, complaint):
    with pytest.raises(XlgenError, match=complaint):
        read("x,ok\n1,0\n3,1\n", range=cell_range)
    with pytest.raises(XlgenError, match="not in one"):
        load(survey(), range=cell_range)


@pytest.mark.parametrize(
    ("name", "values", "is_input"),
    [
        ("x", [6_068_440_269 + i**5 for i in ROWS], False),
        ("x", [f"090{12_345_671 + (i // 3) ** 5}" for i in ROWS], False),
        ("x", [0, None, 606_844_026, *(6_068_440_269 + i**5 for i in range(57))], False),
        ("mrn", [4_887_339 + i**3 for i in ROWS], False),
        ("電話", [312_345_671 + i**6 for i in ROWS], False),
        ("name", [f"Ann {'ABCD'[i % 4]}" for i in ROWS], False),
        ("x", [f"p{i % 4}@example.com" for i in ROWS], False),
        ("x", [f"Patient {chr(65 + i // 3)}" for i in ROWS], False),
        ("x", [f"Branch {chr(65 + i // 5)}" for i in ROWS], True),
        ("年収", [3_456_789 + i**3 for i in ROWS], True),
        ("population", [112_345_671 + i**4 for i in ROWS], True),
        ("x", [215_000 + 500 * i * i % 90_000 for i in ROWS], True),
        ("x", [81_234 + i**4 for i in ROWS], True),
        ("phone", ["iOS", "Android", "none"] * 20, True),
    ],
)
def test_private_details_stay_out_and_amounts_stay_in(name, values, is_input):
    column = load(survey() | {name: values}).fields[2]
    assert (column.role == "feature", column.filled.any()) == (is_input, is_input)


def test_a_table_of_counts_has_samples_enough_for_many_levels():
    table = {"town": [f"town {i // 4}" for i in ROWS], "ok": [0, 1] * 30, "n": [9] * 60}
    assert inputs(load(table | {"sex": [0, 0, 1, 1] * 15}, count="n")) == ["town", "sex"]


@pytest.mark.parametrize(
    "levels",
    [("なし", "あり"), ("無", "不明", "有"), ("no", "maybe", "yes"), ("-", "+"), (0, 1, "2+")],
)
def test_the_absence_is_the_reference_level(levels):
    (field,) = load({"v": levels[::-1] * 2, "ok": [0, 1] * len(levels)}).features
    assert (field.levels, field.reference) == (levels, 0)


def test_a_probability_and_its_complement_are_no_workings():
    share = [age / 100 for age in survey()["age"]]
    table = {"p": share, "q": [1 - p for p in share], "ok": sorted(survey()["ok"])}
    assert inputs(load(table)) == ["p", "q"]
