"""The blank workbook, with tables pasted as they are. statsmodels gives the expected fits."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from books import edit, overwrite, recalculate_all, stored
from open_book import OpenBook
from pytest import approx

import xlgen

ROOM, ROWS = 70, 60
INPUTS = ("target_column", "event_label", "reference_level_2", "holdout", "penalty")
MODEL = "y ~ C(plan) + age + C(city)"


def customers():
    generator = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "row": generator.permutation(ROWS) + 1.0,
            "plan": generator.choice(["plus", "basic"], ROWS),
            "name": [f"Person {i}" for i in range(ROWS)],
            "age": generator.integers(18, 80, ROWS).astype(float),
            "churn": generator.choice(["Yes", "No"], ROWS),
            "city": generator.choice(["Oslo", "Bern", "Rome"], ROWS),
        }
    ).astype(object)
    frame.loc[3, "age"] = frame.loc[8, "city"] = None
    return frame


def fitted(frame, model=MODEL):
    """The coefficients by statsmodels, under the workbook's names for the terms."""
    frame = frame.dropna(subset="churn").assign(y=lambda rows: 1 * (rows.churn == "Yes"))
    found = smf.logit(model, frame.infer_objects()).fit(disp=0).params
    names = found.index.str.replace(r"C\((\w+).*\)\[T\.(\w+?)(\.0)?\]", r"\1 = \2", regex=True)
    return approx(dict(zip(names.str.replace("Intercept", "intercept"), found, strict=True)))


def cells_of(frame):
    rows = [list(frame.columns), *frame.astype(object).where(frame.notna(), None).values.tolist()]
    return {(i, j): cell for i, row in enumerate(rows) for j, cell in enumerate(row)}


def coefficients(cells):
    return {t: b for t, b in zip(cells["fit_terms"], cells["fit_coef"], strict=True) if t}


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    path = tmp_path_factory.mktemp("blank") / "blank.xlsx"
    return xlgen.build("blank", path, room=ROOM, steps=3, sheets="data,fit").path


@pytest.fixture(scope="module")
def open_book(empty):
    return OpenBook(empty)


@pytest.fixture
def paste(open_book):
    def pasted(frame, roles=(), **typed):
        table = {(i, j): None for i in range(ROOM + 2) for j in range(21)} | cells_of(frame)
        chosen = {(0, j): dict(roles).get(j) for j in range(20)}
        usual = dict(zip(INPUTS, ("churn", None, None, 0, 0), strict=True))
        usual["use_input"] = {(i, 0): 1 for i in range(19)}
        return open_book.type(data_headings=table, data_roles=chosen, **usual | typed)

    return pasted


@pytest.fixture
def saved(empty):
    def filled(frame, **typed):
        path = Path(shutil.copy(empty, "filled.xlsx"))
        return edit(path, data_headings=cells_of(frame), **{"target_column": "churn"} | typed)

    return filled


def test_a_table_is_fitted_as_it_is(paste):
    frame = customers()
    frame.loc[5, "churn"] = None
    case = {"new_case_2": "plus", "new_case_4": 40, "new_case_5": " rome"}
    cells = paste(frame, **case)
    assert cells["data_roles_taken"][:7] == [
        *("ignored: an ID", "category", "ignored: free text", "number"),
        *("target; event: Yes", "category", ""),
    ]
    b = coefficients(cells)
    assert b == fitted(frame)
    z = b["intercept"] + b["plan = plus"] + 40 * b["age"] + b["city = Rome"]
    assert cells["case_probability"] == approx(1 / (1 + np.exp(-z)))
    assert cells["data_state"][2:6] == ["used", "missing: age", "used", "to predict"]
    assert cells["data_class"][5] == ("Yes" if cells["data_probability"][5] >= 0.5 else "No")
    assert cells["summary_sentence"].endswith("Columns not used: row, name.")
    lines = dict(zip(cells["summary_labels"], cells["summary_samples"], strict=True))
    assert {city: lines[city] for city in ("Bern", "Oslo", "Rome")} == dict(
        frame.dropna().city.value_counts()
    )
    assert cells["notice"] == cells["alert"] == ""


def test_choices_override_the_guesses(paste):
    frame = customers().assign(grade=[1.0, 2.0, 10.0] * 20)
    cells = paste(
        frame,
        roles={0: "number", 3: "ignore", 6: "category"},
        event_label="no",
        reference_level_2="plus",
        use_input={(i, 0): int(i != 4) for i in range(19)},
    )
    frame["churn"] = frame.churn.map({"Yes": "No", "No": "Yes"})
    assert coefficients(cells) == fitted(frame, "y ~ row + C(plan, Treatment('plus')) + C(grade)")
    assert cells["data_roles_taken"][3:6] == ["ignored", "target; event: No", "switched off on Fit"]


def test_a_guessed_target_or_event_is_never_reported_as_all_well(paste):
    cells = paste(customers(), target_column=None)
    assert "only a guess: plan" in cells["summary_status"]
    assert "only a guess: plan" in cells["calculator_banner"]
    assert "only a guess: plan = plus" in cells.type(target_column="plan")["summary_status"]
    assert cells.type(event_label="plus")["notice"] == ""


@pytest.mark.parametrize("labels", [("なし", "あり"), (-1.0, 1.0), ("False", "True")])
def test_the_positive_of_a_known_pair_is_the_event(paste, labels):
    frame = customers()
    cells = paste(
        frame.assign(churn=frame.churn.map(dict(zip(("No", "Yes"), labels, strict=True))))
    )
    assert (coefficients(cells), cells["notice"]) == (fitted(frame), "")


def test_a_level_that_no_sample_has_gets_no_term_and_no_prediction(paste):
    frame = customers()
    expected = fitted(frame.drop(index=0))
    frame.loc[0, ["churn", "city"]] = None, "Athens"
    frame.loc[3, "city"] = "Zug"
    frame.loc[1, "plan"] = f" {frame.plan[1].upper()}\u3000"
    cells = paste(frame)
    assert {term.lower(): b for term, b in coefficients(cells).items()} == {
        term.lower(): approx(b) for term, b in expected.expected.items()
    }
    assert (cells["data_state"][0], cells["data_probability"][0]) == ("no term for this city", "")


def changed(row, column, value):
    frame = customers()
    frame.loc[row, column] = value
    return frame


@pytest.mark.parametrize(
    ("frame", "typed", "message"),
    [
        (changed(6, "age", "4o"), {}, "row 12: the red cell under age"),
        (changed(6, "churn", "Yse"), {}, "Yse (row 12)"),
        (pd.concat([customers(), customers()[: ROOM - ROWS + 1]]), {}, "down to row 75"),
        (customers().assign(**{f"x{j}": 1.0 for j in range(15)}), {}, "room for 20 columns"),
        (customers(), {"roles": {2: "category"}}, "24 model columns, and name needs the most"),
        (customers().assign(a=[*"abcdefghijkl"] * 5, b=[*"abcdefghijkl"] * 5), {}, "and a needs"),
        (
            customers().set_axis(customers().iloc[0], axis=1),
            {"target_column": None},
            "not headings",
        ),
        (customers(), {"target_column": "gone"}, "exactly one column"),
        (customers(), {"event_label": "Maybe"}, "the event must be"),
        (customers(), {"reference_level_2": "gold"}, "reference level chosen for plan"),
        (customers(), {"roles": {3: "numeral"}}, "above age"),
        (customers()[["name", "churn"]], {}, "no column is an input"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_stops_the_results_and_is_named(paste, frame, typed, message):
    cells = paste(frame, **typed)
    assert message in cells["data_banner"]
    assert cells.errors("Data", "Summary", "Calculator") == []
    assert set(cells["fit_coef"]) == set(cells["data_probability"]) == {""}


def test_a_filled_workbook_verifies_and_is_built_again(saved):
    frame = changed(5, "churn", None)
    # A second column of the same name, which is ignored.
    twice = pd.concat([frame, frame.row.rename("age")], axis=1)
    path = saved(twice, reference_level_2="plus", new_case_4=33, data_roles={(0, 6): "ignore"})
    expected = fitted(frame, "y ~ C(plan, Treatment('plus')) + age + C(city)")
    result = xlgen.verify(path)
    assert (result.first_mismatch, result.inputs_varied) == (None, True)
    assert dict(zip(result.terms, result.coefficients, strict=True)) == expected
    cells = stored(xlgen.build(path, room=1).path)
    assert coefficients(cells) == expected
    assert (cells["data_rows"][0][2], cells["new_case_2"]) == ("Person 0", 33)
    assert "target_column" not in cells.names


def test_verify_finds_a_formula_that_is_right_only_while_the_workbook_is_empty(empty):
    planted = overwrite(empty, "planted.xlsx", "target_place", "=1+0*target_is_chosen")
    assert xlgen.verify(planted).first_mismatch.name == "target_place"


def test_too_many_rows_are_refused_by_verify_and_taken_by_build(saved):
    frame = pd.concat([customers(), customers()], ignore_index=True).drop(columns=["row", "name"])
    path = saved(frame)
    with pytest.raises(xlgen.XlgenError, match="down to row 75"):
        xlgen.verify(path)
    assert coefficients(stored(xlgen.build(path, room=1).path)) == fitted(frame)


def test_gnumeric_reads_a_pasted_table_alike(saved, tmp_path):
    (cells,) = recalculate_all("gnumeric", [saved(customers())], tmp_path / "fresh")
    assert coefficients(cells) == fitted(customers())


def test_a_recipe_with_columns_and_no_rows_keeps_them_fixed():
    Path("own.toml").write_text('target = "ill"\ncolumns = ["dose", "age", "ill"]\nrows = []\n')
    cells = OpenBook(xlgen.build("own.toml", room=9, steps=3, sheets="data").path)
    assert cells["data_headings"] == ["dose", "age", "ill"]
    cells.type(data_rows={(0, j): 1 for j in range(4)} | {(-1, 3): "more"})
    assert "room for 2 inputs" in cells["data_banner"]
