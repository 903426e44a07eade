"""Rules that Excel enforces and other programs overlook."""

import math
import re
import zipfile
from functools import lru_cache
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from books import ALL_SHEETS, names, parts, random_data
from openpyxl.formula import Tokenizer
from openpyxl.utils import coordinate_to_tuple, range_boundaries

import xlgen

# All in Excel 2007, none volatile. Each maps to the arguments that may be ranges.
ANY = range(255)
TAKE_NO_RANGE = """ABS AND ASINH CHIDIST CHOOSE COLUMN COS EXACT EXP FIND FIXED IF IFERROR INT
    ISBLANK ISERROR ISNUMBER LEN LN LOG10 LOWER MID MOD N NA NORMSDIST NORMSINV NOT OR PI ROUND ROW
    SIGN SIN SQRT SUBSTITUTE TANH TRIM"""
TAKE_ANY_RANGE = """AVERAGE COUNT COUNTA FREQUENCY MAX MEDIAN MIN MINVERSE MMULT PRODUCT ROWS SUM
    SUMPRODUCT SUMSQ TRANSPOSE"""
FUNCTIONS = {
    **dict.fromkeys(TAKE_NO_RANGE.split(), ()),
    **dict.fromkeys(TAKE_ANY_RANGE.split(), ANY),
    **{"COUNTIF": (0,), "INDEX": (0,), "MATCH": (1,), "SMALL": (0,)},
}
ADDRESS = re.compile(r"\$?[A-Z]{1,3}\$?\d+\b(?!\()")
CATEGORIES = {
    "kind": [f"level {i % 25}, long enough" for i in range(400)],
    "t": [0, 1, 1] * 133 + [0],
}
TRIALS = {"dose": [1, 2, 3, 4], "died": [1, 3, 6, 8], "n": [9, 9, 8, 9]}
BOOKS = {
    "article": lambda path: xlgen.build("article", path, sheets=ALL_SHEETS),
    "plain": lambda path: xlgen.build("article", path, steps=9),
    "japanese": lambda path: xlgen.build(
        "study-hours", path, sheets=ALL_SHEETS, lang="ja", eta=100, steps=50
    ),
    "categories": lambda path: xlgen.build(
        CATEGORIES, path, target="t", steps=5, eta=0.1, room=1, batch_steps=2
    ),
    "widest": lambda path: xlgen.build(
        random_data(1, 30, 100), path, steps=3, eta=0.1, room=1, sheets="lesson"
    ),
    "long": lambda path: xlgen.build(random_data(1, 1100, 1), path, steps=3, eta=0.1, sheets="fit"),
    "trials": lambda path: xlgen.build(TRIALS, path, target="died", trials="n", steps=3, room=3),
    "blank": lambda path: xlgen.build("blank", path, steps=3, room=3),
    "one class": lambda path: xlgen.build(([1, 2], [1, 1]), path, steps=3),
    "homework": lambda path: xlgen.build("article", path, sheets="homework"),
    "compare": lambda path: xlgen.compare(
        np.array([[0, 0, -0.05], [0, -0.04875, 1.5]]), output=path
    ),
}


# One worker takes all the tests of a workbook, so that it is built once.
@pytest.fixture(
    scope="module", params=[pytest.param(key, marks=pytest.mark.xdist_group(key)) for key in BOOKS]
)
def path(request, tmp_path_factory):
    return BOOKS[request.param](tmp_path_factory.mktemp("rules") / "book.xlsx").path


@lru_cache(maxsize=2)
def trees(path, folder):
    return [
        ElementTree.fromstring(xml)
        for name, xml in parts(path).items()
        if re.fullmatch(rf"xl/{folder}/\w+\.xml", name)
    ]


def formula_faults(formula, is_array, ranges):
    faults = ["too long"] * (len(formula) > 8192)
    # For each open bracket: its function, the argument reached, and whether it maps over arrays.
    stack = []
    # The tokenizer does not know a range between two INDEX results.
    formula = re.sub(r"INDEX\([^()]+\):INDEX\((?:[^()]|\([^()]+\))+\)", "A1:A2", formula)
    tokens = Tokenizer(f"={formula}").items
    for i, token in enumerate(tokens):
        if token.type == "FUNC" and token.subtype == "OPEN":
            stack.append([token.value[:-1], 0])
            faults += [token.value] * (stack[-1][0] not in FUNCTIONS) + ["too deep"] * (
                len(stack) > 64
            )
        elif token.type == "FUNC":
            faults += ["too many arguments"] * (stack.pop()[1] >= 255)
        elif token.type == "SEP":
            stack[-1][1] += 1
        elif token.subtype == "TEXT":
            faults += ["long string"] * (len(token.value) > 257)
        elif (
            token.subtype == "RANGE"
            and (":" in token.value or token.value in ranges)
            and not is_array
        ):
            function, argument = stack[-1] if stack else ("", 0)
            is_bare = bool(stack) and {tokens[i - 1].type, tokens[i + 1].type} <= {"FUNC", "SEP"}
            if function != "SUMPRODUCT" and not (
                is_bare and argument in FUNCTIONS.get(function, ())
            ):
                faults.append(f"{token.value} in a scalar position")
    return faults


@pytest.mark.parametrize(
    "formula",
    [
        "RAND()",
        "SUMPRODUCT(EXP(A1:A3))",
        "SUM(A1:A3*2)",
        "wide+1",
        "INDEX(A1,wide)",
        f'"{"a" * 256}"',
        "ABS(" * 65 + "1" + ")" * 65,
    ],
)
def test_the_formula_check_can_fail(formula):
    assert formula_faults(formula, False, {"wide"})


def test_formulas(path):
    ranges = {name for name, (_, box) in names(path).items() if box[:2] != box[2:]}
    for sheet in trees(path, "worksheets"):
        formulas = (*sheet.iterfind(".//{*}f"), *sheet.iterfind(".//{*}formula"))
        # Of the formulas that differ only in their addresses, the last stands for all.
        kinds = {(f.get("t"), ADDRESS.sub("A1", f.text)): f.text for f in formulas if f.text}
        for (kind, _), formula in kinds.items():
            assert formula_faults(formula, kind == "array", ranges) == [], formula


def needs_braces(formula, ranges):
    """Without braces, SUMPRODUCT still works on arrays, unless these functions stand in it."""
    inside = re.findall(r"SUMPRODUCT(\(.*)", formula)
    if any(re.search(r"\b(IF|IFERROR|INDEX|TRANSPOSE|CHOOSE)\(", text) for text in inside):
        return True
    return bool(formula_faults(formula.partition("SUMPRODUCT")[0].rstrip("(+-"), False, ranges))


def test_no_visible_result_changes_when_excel_drops_its_braces(path):
    """Before 365, that happens when a one-cell array formula is entered again."""
    assert needs_braces("SUM(A1:A3*2)", ())
    assert needs_braces("SUMPRODUCT(IF(A1:A3,1))", ())
    ranges = {name for name, (_, box) in names(path).items() if box[:2] != box[2:]}
    tabs = ElementTree.fromstring(parts(path)["xl/workbook.xml"]).iterfind(".//{*}sheet")
    for tab, sheet in zip(tabs, trees(path, "worksheets"), strict=True):
        for formula in sheet.iterfind(".//{*}f[@t='array']"):
            if tab.get("state") != "hidden" and ":" not in formula.get("ref"):
                assert not needs_braces(formula.text, ranges), formula.text


def test_shared_formulas_hold_no_relative_reference_to_another_sheet(path):
    for sheet in trees(path, "worksheets"):
        for formula in sheet.iterfind(".//{*}f[@t='shared'][@ref]"):
            for cells in re.findall(r"'!([$A-Z\d:]+)", formula.text):
                assert re.fullmatch(r"(\$[A-Z]+\$\d+:?)+|\$[A-Z]+:\$[A-Z]+", cells), formula.text


def test_no_two_validations_share_a_cell(path):
    for sheet in trees(path, "worksheets"):
        boxes = np.array(
            [
                range_boundaries(cells)
                for rule in sheet.iterfind(".//{*}dataValidation")
                for cells in rule.get("sqref").split()
            ]
        ).reshape(-1, 4)
        meets = (boxes[:, None, :2] <= boxes[:, 2:]).all(axis=2)
        assert (meets & meets.T).sum() == len(boxes)


def test_font_0_is_off_the_themes_scheme(build):
    styles = ElementTree.fromstring(parts(build())["xl/styles.xml"])
    assert styles.find("{*}fonts/{*}font/{*}name") is not None
    assert styles.find(".//{*}scheme") is None


def test_names(path):
    book = ElementTree.fromstring(parts(path)["xl/workbook.xml"])
    defined = [
        n.get("name").lower()
        for n in book.iterfind(".//{*}definedName")
        if not n.get("localSheetId")
    ]
    assert len(set(defined)) == len(defined)
    for name in defined:
        assert re.fullmatch(r"[a-z_][a-z\d_]*", name)
        assert not re.fullmatch(r"[a-z]{1,3}\d+|r\d*|c\d*|r\d*c\d*", name)
    for sheet in book.iterfind(".//{*}sheet"):
        assert re.fullmatch(r"[^\\/?*\[\]:]{1,31}", sheet.get("name"))


def test_cells(path):
    assert zipfile.ZipFile(path).testzip() is None
    for sheet in trees(path, "worksheets"):
        cells = sheet.findall(".//{*}c")
        places = [coordinate_to_tuple(cell.get("r")) for cell in cells]
        assert places == sorted(set(places))
        corner = max(column for _, column in places), places[-1][0]
        assert range_boundaries(sheet.find("{*}dimension").get("ref")) == (1, 1, *corner)
        for cell in cells:
            value, kind = cell.findtext("{*}v"), cell.get("t")
            assert value is not None or cell.find("{*}f") is None
            if kind is None and value is not None:
                assert math.isfinite(float(value))
            assert kind in (None, "str", "inlineStr") or (kind, value) == ("e", "#N/A")
        merged = [range_boundaries(merge.get("ref")) for merge in sheet.iterfind(".//{*}mergeCell")]
        covered = [
            (r, c)
            for left, top, right, bottom in merged
            for r in range(top, bottom + 1)
            for c in range(left, right + 1)
        ]
        assert len(set(covered)) == len(covered)
        arrays = {
            p
            for p, cell in zip(places, cells, strict=True)
            if cell.find("{*}f[@t='array']") is not None
        }
        assert not arrays & set(covered)
        for validation in sheet.iterfind(".//{*}dataValidation"):
            assert max(len(validation.findtext("{*}formula1")), len(validation.get("error"))) <= 255


def test_charts(path):
    charts = trees(path, "charts")
    assert charts or "Homework" in parts(path)["xl/workbook.xml"]
    for chart in charts:
        assert chart.find(".//{*}scatterStyle") is not None
        assert [axis.find("{*}delete").get("val") for axis in chart.iterfind(".//{*}valAx")] == [
            "0",
            "0",
        ]
        for axis in chart.iterfind(".//{*}valAx"):
            # An axis that follows the cells gets its numbers and its title from labels.
            is_live = axis.find("{*}tickLblPos").get("val") == "none"
            assert is_live or axis.find("{*}title") is not None
        assert all(
            title.find("{*}overlay").get("val") == "0" for title in chart.iterfind(".//{*}title")
        )
        assert all(
            ref.find("{*}numCache/{*}ptCount") is not None for ref in chart.iterfind(".//{*}numRef")
        )


def test_inputs_are_marked_and_validated(build):
    path = build(sheets=ALL_SHEETS)
    book, where = openpyxl.load_workbook(path), names(path)
    for name in (
        "eta",
        "seed",
        "threshold",
        "sample_order",
        "shown_step",
        "initial_w",
        "initial_b",
        "data_x",
        "data_t",
    ):
        title, (left, top, _, _) = where[name]
        cell = book[title].cell(top, left)
        assert cell.fill.fgColor.rgb == "FFFFF8D6"
        (rule,) = (
            r for r in book[title].data_validations.dataValidation if cell.coordinate in r.sqref
        )
        assert rule.type == "list" or rule.imeMode == "off"
        assert book["SGD"].freeze_panes[1:] in "56"


def test_a_chart_stores_the_points_that_its_cells_hold(every_sheet):
    book, checked = openpyxl.load_workbook(every_sheet, data_only=True), 0
    for xml in (text for name, text in parts(every_sheet).items() if "charts/" in name):
        for ref in ElementTree.fromstring(xml).iterfind(".//{*}numRef"):
            title, address = ref.findtext("{*}f").split("!")
            left, top, right, bottom = range_boundaries(address)
            rows = book[title.strip("'")].iter_rows(top, bottom, left, right, values_only=True)
            cells = enumerate(cell for row in rows for cell in row)
            points = {int(pt.get("idx")): float(pt[0].text) for pt in ref.iterfind(".//{*}pt")}
            assert points == {i: cell for i, cell in cells if isinstance(cell, int | float)}
            checked += len(points)
    assert checked > 1000
