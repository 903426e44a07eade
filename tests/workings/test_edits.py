"""Real edits in LibreOffice. After each, the workbook matches statsmodels on the table as it then
stands and verifies once saved, or else shows a message and no result."""

import random
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from books import ALL_SHEETS, ROOT, differences, names, stored
from clinic import GROUPS, HEADINGS, columns, patients
from openpyxl.utils import get_column_letter

import xlgen

ROWS, SPARE, STEPS = 40, 20, 12
TOP, END, LAST = 6, 5 + ROWS, 5 + ROWS + SPARE
BANNERS = ("data_banner", "fit_banner", "sgd_banner", "lesson_banner", "report_banner")


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    path = tmp_path_factory.mktemp("edits") / "clinic.xlsx"
    options = {"steps": STEPS, "room": SPARE, "sheets": "fit,lesson,sgd"}
    return xlgen.build(columns(HEADINGS, patients(1, ROWS)), path, target="outcome", **options).path


@pytest.fixture
def book(office, clinic):
    return opened(office, clinic)


def opened(office, path):
    office.open(Path(path).resolve())
    office.paint("threshold")
    return office


def on_data(office):
    """The Data sheet's columns as a reader finds them: by their headings."""
    rows = office.read("Data!A1:T150")
    top = next(i for i, row in enumerate(rows) if "state" in row)
    return columns(rows[top], rows[top + 1 :])


def regression(design, t, weights=None):
    return sm.GLM(t, design, sm.families.Binomial(), freq_weights=weights).fit(tol=1e-13)


def as_read(cell):
    return cell.replace("\u00a0", " ").strip().replace("NA", "") if isinstance(cell, str) else cell


def assert_retrained(office):
    table = on_data(office)
    rows = [list(map(as_read, row)) for row in zip(*map(table.get, HEADINGS), strict=True)]
    # A row to predict with a bad value is flagged, and counted apart.
    flagged = [i for i, row in enumerate(rows) if row[0] not in ("", *GROUPS)]
    if any(rows[i][3] for i in flagged):
        assert_no_results(office, "the value under group")
        return
    assert office["rows_flagged"] == len(flagged)
    for i in flagged:
        assert table["state"][i] in ("bad value: group", "")
        rows[i] = [""] * 4
    complete = [i for i, row in enumerate(rows) if "" not in row[:3]]
    used = [i for i in complete if rows[i][3]]
    design = {
        i: [1, rows[i][0] == "b", rows[i][0] == "c", rows[i][1], rows[i][2]] for i in complete
    }
    x = np.array([design[i] for i in used], dtype=float)
    t = np.array([rows[i][3] == "yes" for i in used], dtype=float)
    fit = regression(x, t)
    assert (office["alert"], office["fit_status"], office["fit_rows"]) == ("", "OK", len(used))
    assert [cell for cell in office["fit_coef"] if cell != ""] == pytest.approx(list(fit.params))
    assert [office["fit_aic"], office["fit_bic"]] == pytest.approx([fit.aic, fit.bic_llf])
    started = sum(any(cell != "" for cell in row[:3]) or bool(row[3]) for row in rows)
    assert office["fit_incomplete"] == started - len(complete)

    # SGD, from the samples that it says it drew.
    scaled = np.column_stack([(x[:, 1:] - x[:, 1:].mean(0)) / x[:, 1:].std(0), x[:, 0]])
    weights = np.zeros(5)
    for n in [int(n) - 1 for n in office["sgd_n"] if n != ""]:
        weights += office["eta"] * (t[n] - 1 / (1 + np.exp(-scaled[n] @ weights))) * scaled[n]
    assert [w for w in office["final_weights"] if w != ""] == pytest.approx(list(weights))

    assert "maximum-likelihood" in office["data_source"]
    unlabelled = 0
    for i, (state, y) in enumerate(zip(table["state"], table["probability"], strict=True)):
        if i in design and y != "":
            assert y == pytest.approx(fit.predict([design[i]])[0])
            assert state.startswith("used" if i in used else "to predict")
        else:
            assert y == ""
            unlabelled += i in design
    assert not unlabelled or flagged or "no state" in office["data_banner"]
    assert_no_errors(office)


def assert_no_errors(office):
    # A chart's gaps have to be #N/A.
    assert not [each for each in office.errors() if each[1] != "#N/A" or "Plots" not in each[0]]


def saved(office):
    path = Path("saved.xlsx").resolve()
    office.save(path)
    return path


def assert_verifies(office):
    # This also fails if LibreOffice has missed a cell, and left its stored value stale.
    result = xlgen.verify(saved(office))
    assert result.ok, result.first_mismatch
    assert not result.cells_skipped


def assert_no_results(office, message):
    for banner in BANNERS:
        assert message in office[banner]
    assert not any(isinstance(cell, float) for cell in office["fit_coef"] + office["final_weights"])
    assert office["fit_status"] != "OK"


def assert_refused(office, message, refusal):
    assert_no_results(office, message)
    with pytest.raises(xlgen.XlgenError, match=refusal):
        xlgen.verify(saved(office))


def move(office, source, destination):
    office.do(f"Data!{source}", "Cut")
    office.do(f"Data!{destination}", "Paste")


def whole(first, last=None):
    return f"Data!A{first}:AMJ{last or first}"


def insert_row(office, name, down):
    sheet, row, _ = office.where(name)
    office.do(f"{sheet}!A{row + down}", "InsertRowsBefore")


def swap_two_rows(office):
    move(office, "E7:H7", f"E{END + 1}")
    move(office, "E20:H20", "E7")
    move(office, f"E{END + 1}:H{END + 1}", "E20")
    assert [office["Data!E7:H7"], office["Data!E20:H20"]] == [patients(1, ROWS)[i] for i in (14, 1)]


def move_the_first_row_with_its_formulas(office):
    move(office, f"A{TOP}:H{TOP}", f"A{END + 3}")


def move_the_whole_table_down(office):
    move(office, f"E{TOP}:H{END}", f"E{TOP + 4}")


def swap_two_columns_of_values(office):
    move(office, f"F{TOP}:F{LAST}", f"K{TOP}")
    assert_refused(office, "The column dose of Data is empty", "'dose' of the Data sheet is empty")
    move(office, f"G{TOP}:G{LAST}", f"F{TOP}")
    move(office, f"K{TOP}:K{LAST}", f"G{TOP}")


def sort_from_the_toolbar(office):
    office.do("Data!F10", "SortAscending")
    office.do("Data!E10", "SortDescending")
    by_dose = sorted(patients(1, ROWS), key=lambda row: row[1])
    rows = office.read(f"Data!E{TOP - 1}:H{END}")
    assert rows == [list(HEADINGS), *sorted(by_dose, key=lambda row: row[0], reverse=True)]


def sort_by_probability(office):
    office.do("Data!C10", "SortDescending")
    shown = [y for y in on_data(office)["probability"] if y != ""]
    assert shown == sorted(shown, reverse=True)
    assert "further down" in office["data_banner"]


def filter_and_delete_what_shows(office):
    office.filter(4, "a")
    shown = office.visible_rows(f"Data!E{TOP}:E{END}")
    assert len(shown) == sum(row[0] == "a" for row in patients(1, ROWS))
    assert_retrained(office)
    office.do(f"Data!E{shown[1]}", "DeleteRows")
    assert office["fit_rows"] == ROWS - 1


def insert_rows_and_type(office):
    for row, typed in zip((TOP, 15), patients(2, 2), strict=True):
        office.do(f"Data!E{row}", "InsertRowsBefore")
        office.put(f"Data!E{row}", [typed])
    assert office["fit_rows"] == ROWS + 2
    assert "no state" in office["data_banner"]


def delete_rows(office):
    office.do(f"Data!E{TOP}:E{TOP + 2}", "DeleteRows")
    office.do("Data!E20", "DeleteRows")
    assert office["fit_rows"] == ROWS - 4


def delete_every_row_and_paste(office):
    office.do(f"Data!A{TOP}:A{LAST + 5}", "DeleteRows")
    assert "no samples" in office["data_banner"]
    office.paste(f"Data!E{TOP}", patients(3, 50))


def insert_and_delete_cells(office):
    office.do(f"Data!F{TOP}:F{TOP + 1}", "InsertCell", {"Flags": "V"})
    office.do("Data!E12:H13", "DeleteCell", {"Flags": "U"})
    assert office["fit_incomplete"] == 4


def paste_more_rows(office):
    office.paste(f"Data!E{TOP - 1}", [HEADINGS, *patients(4, ROWS + SPARE)])
    assert office["fit_rows"] == ROWS + SPARE


def clear_and_paste_fewer(office):
    office.do("data_rows", "ClearContents")
    assert "no samples" in office["fit_banner"]
    office.paste(f"Data!E{TOP}", patients(5, 30))


def paste_rows_to_predict(office):
    office.paste(f"Data!E{END + 1}", [["b", 5, 40], ["c", 50, 40], ["a", None, 40]])
    states = ["to predict", "to predict: out of range", "missing: dose"]
    assert office[f"Data!B{END + 1}:B{END + 3}"] == states


def paste_missing_texts_and_bad_prospects(office):
    rows = [["b\u00a0", "NA", 40, "yes"], ["\u00a0c", 5, 40, " NA"], ["d", 5, 40, "\u00a0"]]
    office.paste(f"Data!E{END + 1}", rows)
    states = ["missing: dose", "to predict", "bad value: group"]
    assert office[f"Data!B{END + 1}:B{END + 3}"] == states
    assert "with a bad value: 1" in office["data_banner"]


def add_a_column_that_uses_the_results(office):
    office.put(f"Data!I{TOP - 1}", [["percent"]])
    office.formula(f"Data!I{TOP}", f"=100*N(C{TOP})")
    assert office[f"Data!I{TOP}"] == pytest.approx(100 * office[f"Data!C{TOP}"])


def insert_columns(office):
    for column in "HFB":
        office.do(f"Data!{column}10", "InsertColumnsBefore")
    office.put("Data!J5", [["remark"], ["phoned"], [3]])


def insert_rows_above_the_table(office):
    office.do("Data!A1", "InsertRowsBefore")
    office.do("Data!A6", "InsertRowsBefore")
    office.put("Data!A1", [["Checked in May"]])


def insert_blank_rows_on_other_sheets(office):
    for name, down in (("fit_coef", 2), ("sgd_z", 4), ("initial_w", 2)):
        insert_row(office, name, down)


# Each list is made in one workbook, one edit after another.
EDITS = [
    [swap_two_rows, move_the_first_row_with_its_formulas, swap_two_columns_of_values],
    [sort_from_the_toolbar, filter_and_delete_what_shows],
    [paste_rows_to_predict, clear_and_paste_fewer, sort_by_probability],
    [insert_rows_and_type, insert_blank_rows_on_other_sheets, insert_rows_above_the_table],
    [delete_rows, delete_every_row_and_paste],
    [insert_and_delete_cells, paste_more_rows, insert_columns],
    [
        add_a_column_that_uses_the_results,
        paste_missing_texts_and_bad_prospects,
        move_the_whole_table_down,
    ],
]


@pytest.mark.usefixtures("no_trial")
@pytest.mark.parametrize("edits", EDITS, ids=lambda edits: edits[0].__name__)
def test_ordinary_edits_retrain(book, edits):
    for edit in edits:
        edit(book)
        assert_retrained(book)
    assert_verifies(book)


def test_a_value_that_cannot_be_right_stops_everything_until_undone(book):
    for column, typed, heading in zip("EFGH", ("d", "low", "41", 1), HEADINGS, strict=True):
        book.paste(f"Data!{column}9", [[typed]])
        assert book["Data!B9"] == f"bad value: {heading}"
        assert_no_results(book, f"row 9: the value under {heading}")
        book.do("Data!E9", "Undo")
    assert_retrained(book)


def test_rows_pasted_out_of_line_stop_everything(book):
    for _ in range(2):
        book.paste(f"Data!E{END + 1}", [[502, *patients(2, 1)[0]]])
        assert_no_results(book, "under no heading")
        # The check outlasts the deletion of the column that it reads.
        book.do("Data!I9", "DeleteColumns")
        book.do(f"Data!E{END + 1}:H{END + 1}", "ClearContents")
    assert_retrained(book)


def test_an_input_cut_onto_another_gets_a_message(book):
    for source, destination in (("new_case_2", "new_case_3"), ("eta", "seed")):
        book.do(source, "Cut")
        book.do(destination, "Paste")
        assert all("share one cell" in book[name] for name in ("calculator_banner", *BANNERS))
        if source == "new_case_2":
            with pytest.raises(xlgen.XlgenError, match="new_case_2 and new_case_3 share"):
                xlgen.verify(saved(book))
            book.do(destination, "Undo")
            book.do(destination, "Undo")
            assert book["alert"] == ""


@pytest.mark.usefixtures("no_trial")
def test_more_of_an_export_is_pasted_as_it_is_and_keeps_its_side_when_sorted(office, build):
    headings = ["", "group", "name", "outcome", "dose", "age"]
    rows = [[i, g, f"Person {i}", t, x, age] for i, (g, x, age, t) in enumerate(patients(1, 55))]
    options = {"target": "outcome", "features": list(HEADINGS[:3]), "holdout": 0.3}
    options |= {"steps": STEPS, "room": SPARE, "sheets": "fit"}

    def exported(count):
        lines = (",".join(map(str, row)) + "\n" for row in [headings, *rows[:count]])
        Path("export.csv").write_text("".join(lines))
        return "export.csv"

    def sides():
        return {row[0]: row[1] for row in office.read(f"Data!A{TOP}:B{LAST}") if row[1]}

    opened(office, build(exported(ROWS), **options))
    office.paste(f"Data!E{END + 1}", rows[ROWS:])
    whole, before = xlgen.build(exported(55), "whole.xlsx", **options), sides()
    assert office["fit_coef"] == pytest.approx(whole.fit.coefficients)
    office.do("Data!J10", "SortDescending")
    assert office[f"Data!J{TOP}"] == max(row[-1] for row in rows)
    assert (sides(), office["held_count"]) == (before, list(before.values()).count("held out"))
    assert office["fit_coef"] == pytest.approx(whole.fit.coefficients)
    assert_verifies(office)
    again = xlgen.build("saved.xlsx", "again.xlsx")
    assert again.fit.coefficients == pytest.approx(whole.fit.coefficients)
    assert stored(again.path)["data_headings"] == headings
    assert "Person" not in stored(again.path).text()


def test_rows_beyond_the_room_get_a_message_and_a_way_out(book):
    rows = patients(6, ROWS + SPARE + 3)
    book.paste(f"Data!E{TOP}", rows)
    assert_refused(book, "xlgen build BOOK", f"Data!E{LAST + 1} lies below")
    opened(book, xlgen.build("saved.xlsx", "roomy.xlsx").path)
    assert book["fit_rows"] == len(rows)
    assert_retrained(book)


def test_a_number_beyond_the_room_is_noticed_though_its_column_has_a_gap(book):
    book.do(f"Data!F{TOP}", "EnterString", {"StringName": " "})
    assert (book["rows_incomplete"], book["fit_rows"], book["alert"]) == (1, ROWS - 1, "")
    book.do(f"Data!F{LAST + 4}", "EnterString", {"StringName": "3"})
    assert_refused(book, "xlgen build BOOK", f"Data!F{LAST + 4} lies below")


@pytest.mark.usefixtures("no_trial")
def test_a_deleted_column_is_left_out_of_the_next_build(office, build):
    table = {"id": [f"p{i}" for i in range(ROWS)], **columns(HEADINGS, patients(1, ROWS))}
    opened(office, build(table, target="outcome", keep="id", steps=STEPS, sheets="fit,lesson"))
    office.do("Data!E9", "DeleteColumns")
    assert_retrained(office)
    assert_verifies(office)
    office.do("Data!E9", "DeleteColumns")
    assert_refused(office, "has been deleted", "run xlgen build")
    assert xlgen.build("saved.xlsx", "narrow.xlsx").columns == ("dose", "age")


@pytest.mark.parametrize(("cell", "command"), [("H9", "DeleteColumns"), ("E5", "DeleteRows")])
def test_deleting_the_target_or_the_headings_gets_a_message(book, cell, command):
    book.do(f"Data!{cell}", command)
    assert_refused(book, "has been deleted", "deleted")


def test_filling_down_continues_the_training_and_says_where_the_results_stop(book):
    _, top, _ = book.where("sgd_k")
    before, foot = book["final_weights"], top + STEPS - 1
    book.do(f"SGD!A{foot}:Z{foot + 5}", "FillDown")
    _, _, left = book.where("sgd_w")
    weights = f"SGD!{get_column_letter(left)}{foot + 5}:{get_column_letter(left + 4)}{foot + 5}"
    table = columns(HEADINGS, patients(1, ROWS))
    longer = xlgen.build(table, "longer.xlsx", target="outcome", steps=STEPS + 5, eta=book["eta"])
    assert book[f"SGD!A{foot + 5}"] == STEPS + 5
    assert book[weights] == pytest.approx([*longer.weights, longer.bias])
    assert book["final_weights"] == pytest.approx(before, rel=1e-14)
    assert str(STEPS) in book["sgd_banner"]
    assert_verifies(book)


# On Data, row 2 is frozen, and so on screen however far one has scrolled.
@pytest.mark.parametrize(
    ("seen", "place", "size"), [("Data!H2", "Data!F8", "large"), ("eta", "eta", "small")]
)
def test_the_first_edit_after_opening_reaches_every_cell(
    office, build, seen, place, size, monkeypatch
):
    if size == "large":
        # In a large workbook, row heights work nothing out on loading.
        monkeypatch.setattr("xlgen.xlsx.rows._MOST_ROWS_MEASURED", 0)
    table = columns(HEADINGS, patients(1, ROWS))
    sheets = ALL_SHEETS if size == "large" else "lesson,sgd,batch"
    path = build(table, target="outcome", steps=STEPS, batch_steps=2, room=SPARE, sheets=sheets)
    office.open(path)
    assert office.paint(seen)
    office.do(place, "EnterString", {"StringName": "0.5"})
    edited = stored(saved(office), names(path))
    office.do(place, "CalculateHard")
    assert edited["reference_code"] == 1
    assert not differences(edited, stored(saved(office), names(path)))


@pytest.mark.usefixtures("no_trial")
def test_the_blank_workbook_takes_a_pasted_table_and_new_headings(office, build):
    opened(office, build("blank", steps=STEPS, room=ROWS + 5))
    assert "E5" in office["fit_banner"]
    rows = [[int(row[3] == "yes"), *row[1:3]] for row in patients(1, ROWS)]
    office.paste("Data!E5", [["t", "x", "age"], *rows])
    for place, heading in (("Data!E5", "ill"), ("Data!F5", "dose")):
        office.do(place, "EnterString", {"StringName": heading})
    office.do("Data!G9", "SortAscending")
    table = np.array(rows, dtype=float)
    fit = regression(sm.add_constant(table[:, 1:]), table[:, 0])
    assert (office["fit_status"], office["fit_terms"][1:3]) == ("OK", ["dose", "age"])
    assert office["fit_coef"] == pytest.approx([*fit.params, *[""] * 22])
    assert office["fit_aic"] == pytest.approx(fit.aic)
    assert office["fit_title"].endswith("ill")
    # The last term becomes a spare one, whose whole column must go back to 0.
    office.do("use_input", "EnterString", {"StringName": "0"})
    assert office["fit_aic"] == pytest.approx(
        regression(sm.add_constant(table[:, 2]), table[:, 0]).aic
    )
    assert_no_errors(office)
    assert_verifies(office)


def test_a_table_of_counts_is_edited_like_any_other(office, build):
    table = {"x": [1, 2, 3, 4, 5], "t": [0, 1, 0, 1, 1], "n": [5, 3, 4, 6, 2]}
    opened(office, build(table, target="t", steps=STEPS, room=4, sheets="fit", trials="n"))
    office.paste("Data!E11", [[6, 0, 7], [7, 0, 0]])
    office.do("Data!G7", "SortDescending")
    move(office, "E6:G6", "E14")
    x, t, n = np.array([row for row in office.read("Data!E6:G14") if row[2]]).T
    fit = regression(sm.add_constant(np.tile(x, 2)), np.repeat([1, 0], 6), [*t, *n - t])
    assert office["fit_rows"] == 27
    assert office["fit_coef"] + office["fit_se"] == pytest.approx([*fit.params, *fit.bse])
    assert_verifies(office)


def test_a_workbook_of_format_1_is_verified_and_upgraded_after_its_own_kind_of_edits(office):
    office.open(shutil.copyfile(ROOT / "tests/released/1/one-input.xlsx", Path.cwd() / "old.xlsx"))
    office.do("data_x", "CalculateHard")
    _, top, _ = office.where("data_x")
    office.do(f"Data!A{top + 4}", "InsertRowsBefore")
    office.do(f"Data!A{top + 3}:Z{top + 4}", "FillDown")
    office.put(f"Data!B{top + 4}", [[0.6, 1]])
    office.do(f"Data!C{top}", "InsertColumnsBefore")
    office.put(f"Data!C{office.where('data_names')[1]}", [["remark"]])
    assert xlgen.verify(saved(office)).ok
    upgraded = xlgen.build("saved.xlsx", "upgraded.xlsx", room=3)
    assert upgraded.rows == 21
    assert upgraded.fit.coefficients == pytest.approx(office["fit_coef"])


def stop_and_undo(office, edit, message):
    edit()
    assert_no_results(office, message)
    office.do("Data!E9", "Undo")


def random_edits(office, draw):
    row, other = draw.sample(range(TOP, END), 2)
    column, new = draw.choice("EFGH"), patients(draw.random(), draw.randint(1, 4))
    out_of_line = partial(office.paste, f"Data!F{row}", new)
    emptied = partial(office.do, f"Data!F{TOP}:F{LAST + 20}", "ClearContents")
    return [
        lambda: move(office, f"E{row}:H{row + 1}", f"E{other}"),
        lambda: move(office, f"{column}{row}", f"{column}{other}"),
        lambda: office.do(f"Data!{column}{row}", "SortAscending"),
        lambda: office.do(f"Data!{column}{row}", "SortDescending"),
        lambda: office.do(f"Data!E{row}", "InsertRowsBefore"),
        lambda: office.do(f"Data!E{row}", "DeleteRows"),
        lambda: office.do(f"Data!{column}{row}", "InsertCell", {"Flags": "V"}),
        lambda: office.do(f"Data!{column}{row}", "DeleteCell", {"Flags": "U"}),
        lambda: office.do(f"Data!{column}{row}", "ClearContents"),
        lambda: office.paste(f"Data!E{row}", new),
        lambda: office.paste(f"Data!E{END + 1}", new),
        lambda: office.do(f"Data!{column}{row}", "Undo"),
        lambda: office.paste(f"Data!{column}{row}", [["NA"], ["\u00a0"]]),
        lambda: office.paste(f"Data!E{row}", [["new", 5, 40, None], ["a\u00a0", 5, 40, None]]),
        lambda: stop_and_undo(office, out_of_line, "under no heading"),
        lambda: stop_and_undo(office, emptied, "is empty"),
    ]


def test_a_random_sequence_of_edits(book):
    draw = random.Random(1)
    kinds = range(len(random_edits(book, draw)))
    for kind in draw.sample(kinds, len(kinds)):
        random_edits(book, draw)[kind]()
        assert_retrained(book)
    assert_verifies(book)
