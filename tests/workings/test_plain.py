"""Fixed tables, and the plain workbook in which SGD reads Data itself."""

import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from books import ROOT, edit, names, overwrite, random_data, stored
from open_book import OpenBook

import xlgen

AND = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]]
STEPS = 10
# The documented names of what a plain workbook leaves out.
LACKING = {"holdout", "held_error", "shown_held_error", "use_input", "row_count", "row_probability"}


@pytest.fixture(scope="module")
def article(tmp_path_factory):
    return xlgen.build("article", tmp_path_factory.mktemp("plain") / "article.xlsx").path


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "short.xlsx"
    return xlgen.build("article", path, steps=STEPS, shown_step=1).path


def trained(rows, eta=0.1):
    weights = np.zeros(len(rows[0]))
    for k in range(STEPS):
        *x, t = rows[k % len(rows)]
        weights += eta * (t - 1 / (1 + np.exp(-weights @ [*x, 1]))) * np.array([*x, 1])
    return pytest.approx(list(weights))


def is_plain(path):
    return "row_count" not in names(path)


def test_the_articles_workbook_is_small_and_can_be_traced(article):
    book = openpyxl.load_workbook(article)
    visible = [sheet.title for sheet in book if sheet.sheet_state == "visible"]
    assert visible == ["Lesson", "Derivation", "SGD", "Data", "About"]
    assert book.sheetnames == [*visible, "Plots"]
    assert len(book.defined_names) <= 120
    result = xlgen.verify(article)
    assert result.ok and result.inputs_varied and result.cells_checked <= 8000
    assert result.weights == pytest.approx((1.81802156692, 1.79301853705), abs=1e-10)

    for sgd, data in zip("CDE", "EFG", strict=True):
        assert book["SGD"][f"{sgd}7"].value == f"=INDEX('Data'!${data}:${data},data_top+B7)"
    _, (_, top, _, _) = names(article)["initial_w"]
    starts = [book["SGD"][f"{column}6"].value for column in "KLM"]
    assert starts == [f"='Lesson'!$B${top + i}" for i in range(3)]
    shown = " ".join(str(cell.value) for row in book["Lesson"] for cell in row)
    assert not re.search("(?i)h[eo]ld.out|switch|reference|incomplete", shown)


def test_documented_names_stay_defined(build):
    options = {"sheets": "derivation,exercise,concepts", "steps": 4, "scale": True}
    usual, plain = (names(build(room=room, **options), indexed=False) for room in (2, 0))
    pages = [*(ROOT / "docs" / "guide").glob("*.md"), *(ROOT / "docs" / "reference").glob("*.md")]
    tables = re.findall(
        r"(?m)^\| (?:Name|Panel) \|.*\n(?:\|.*\n)+", "\n".join(p.read_text("utf-8") for p in pages)
    )
    documented = set(re.findall(r"`(\w+)`", "".join(tables))) & usual.keys()
    assert len(documented) > 60 and documented - plain.keys() <= LACKING


@pytest.mark.parametrize(
    "table",
    [
        {"x": ["a", "b", "a", "b"], "t": [0, 0, 1, 1]},
        {"x": [1, None, 3, 2], "t": [0, 0, 1, 1]},
        {"x": [1, 4, 3, 2], "t": [0, None, 1, 1]},
        {"x": [1, 4, 3, 2], "t": ["no", "no", "yes", "yes"]},
        {"x": [1, 4, 3, 2], "t": [0, 0, 1, 1], "n": [2, 1, 2, 3]},
    ],
    ids=["category", "gap", "to predict", "labels", "counts"],
)
def test_a_table_that_needs_rows_is_fixed_but_not_plain(build, table):
    counts = {"count": "n"} if "n" in table else {}
    path = build(table, target="t", room=0, steps=4, sheets="sgd", **counts)
    assert not is_plain(path) and len(stored(path)["data_rows"]) == 4
    assert "--room 100" in stored(path)["data_banner"]
    assert xlgen.verify(path).ok


@pytest.mark.parametrize(
    ("options", "rows"),
    [({"holdout": 0.4}, 4), ({"sheets": "fit"}, 4), ({"predict": {"x1": [2], "x2": [3]}}, 5)],
    ids=["holdout", "fit", "predict"],
)
def test_an_option_on_the_article_brings_what_it_needs(options, rows):
    result = xlgen.build(**{"sheets": "sgd", "steps": 4} | options)
    assert not is_plain(result.path) and len(stored(result.path)["data_rows"]) == rows
    assert result.rows == (3 if "holdout" in options else 4)


@pytest.mark.parametrize(("rows", "inputs", "scale"), [(2, 1, False), (40, 5, True)])
def test_a_plain_workbook_trains_as_the_usual_one_does(build, rows, inputs, scale):
    x, t = random_data(3, rows, inputs)[0], np.arange(rows) % 2
    options = {"sheets": "derivation", "steps": 12, "eta": 0.01, "scale": scale}
    plain, usual = (build((x, t), room=room, **options) for room in (0, 1))
    assert is_plain(plain) and xlgen.verify(plain).ok
    live, expected = OpenBook(plain), stored(usual)
    for name in ("final_weights", "mean_error", "shown_accuracy", "derivation_gradient"):
        assert live[name] == pytest.approx(expected[name])


def test_a_fixed_table_needs_rows():
    with pytest.raises(xlgen.XlgenError, match="at least two rows"):
        xlgen.build("blank", room=0)


@pytest.mark.parametrize(
    ("name", "typed", "kind"),
    [
        ("sgd_x", "=INDEX(Data!$F:$F,data_top+B9)", "value"),
        ("listed_y_after", 0.5, "typed_over"),
        ("plot_sigmoid", "=eta", "value"),
    ],
)
def test_verify_names_a_fault_in_a_block_that_has_no_defined_name(short, name, typed, kind):
    assert name not in names(short, indexed=False)
    found = xlgen.verify(overwrite(short, "bad.xlsx", name, typed, row=2)).first_mismatch
    assert (found.name, found.kind) == (name, kind)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"eta": -1}, "Learning rate"),
        ({"eta": None}, "Learning rate"),
        ({"initial_b": None}, "must be a number"),
        ({"data_x": {(2, 1): "one"}}, "row 8: x2 needs a number"),
        ({"data_x": {(0, 0): None}}, "row 6: x1 needs a number"),
        ({"data_x": 1e200}, "row 6: x1 needs a number"),
        ({"data_t": {(3, 0): 2}}, "row 9: t needs a number"),
        ({"data_t": {(4, 0): 1}}, "--room 100"),
        ({"data_t": {(1, 1): 1}}, "under no heading"),
    ],
)
def test_a_bad_value_gets_a_message_and_no_result(short, typed, message):
    cells = OpenBook(short).type(**typed)
    assert message in cells["lesson_banner"]
    results = [cells["final_b"], cells["mean_error"], cells["shown_y"], cells["shown_accuracy"]]
    results += [*cells["sgd_y"], *cells["listed_y_before"], *cells["derivation_y"]]
    results += [cells["derivation_likelihood"], *cells["sample_y"]]
    assert all(str(cell).startswith("#") for cell in results)


def test_building_again_takes_in_the_samples_under_the_table(build):
    path = edit(build(room=0, steps=STEPS), data_rows={(4, j): 2 - j // 2 for j in range(3)})
    with pytest.raises(xlgen.XlgenError, match=r"E10 lies below .* --room 100"):
        xlgen.verify(path)
    roomy, fixed = xlgen.build(path, "roomy.xlsx", room=100), xlgen.build(path, "fixed.xlsx")
    for again in (roomy, fixed):
        assert [*again.weights, again.bias] == trained([*AND, [2, 2, 1]])
    assert is_plain(fixed.path) and not is_plain(roomy.path)
    assert len(stored(roomy.path)["data_rows"]) == 105


def test_real_edits_give_the_right_result_or_a_message(office, short):
    def move(source, destination):
        office.do(f"Data!{source}", "Cut")
        office.do(f"Data!{destination}", "Paste")

    def assert_trains_on(rows):
        assert (office["alert"], office.read("Data!E6:G9")) == ("", rows)
        assert [w for w in office["final_weights"] if w != ""] == trained(rows)

    def assert_stops(message):
        assert message in office["Data!A2"] and office["final_b"] is None

    office.open(short)
    office.paint("eta")
    office.put("Data!E6", [[3, -1, 1]])
    assert_trains_on([[3, -1, 1], *AND[1:]])
    office.do("Data!F7", "SortDescending")
    assert_trains_on(rows := [AND[1], AND[3], AND[2], [3, -1, 1]])
    assert office["Data!B6:B9"] == [1, 2, 3, 4]

    move("E6:G6", "E10")
    assert_stops("--room 100")
    move("E9:G9", "E6")
    move("E10:G10", "E9")
    assert_trains_on(rows := [rows[3], *rows[1:3], rows[0]])

    office.do("Data!E7", "InsertRowsBefore")
    office.put("Data!E7", [[5, 5, 1]])
    assert_stops("--room 100")
    office.do("Data!E6", "DeleteRows")
    assert_trains_on(rows := [[5, 5, 1], *rows[1:]])
    office.do("Data!E7", "DeleteRows")
    assert_stops("row 9: x1 needs a number")
    office.put("Data!E9", [[2, 0, 0]])
    assert_trains_on(rows := [rows[0], *rows[2:], [2, 0, 0]])

    # Blocks with no defined name move, and a learner adds a column among them.
    for place in ("Derivation!C7", "Lesson!S27", "SGD!E9", "Plots!F2"):
        office.do(place, "InsertColumnsBefore")
    office.formula("SGD!E9", "=C9*2")
    for place in ("Derivation!A4", "Lesson!A15", "SGD!A9"):
        office.do(place, "InsertRowsBefore")
    assert_trains_on(rows)
    office.save(saved := Path("saved.xlsx").resolve())

    result = xlgen.verify(saved)
    assert result.ok, result.first_mismatch
    assert [*result.weights, result.bias] == trained(rows)
