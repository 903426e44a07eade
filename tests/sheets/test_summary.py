"""Summary and Calculator, recalculated, against statsmodels and scikit-learn."""

import re
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from books import HOURS, PASSED, STORED_VALUE, edit, names, overwrite, parts, rewrite, stored
from books import recalculated as with_stored_values
from pytest import approx
from sklearn import metrics

import xlgen

QUICK = {"steps": 3, "eta": 0.1, "sheets": "fit", "room": 2}
VISIBLE = ("Summary", "Calculator", "Data", "Fit", "Report", "About")


def recalculated(path):
    bare = path.with_name("bare.xlsx")
    return with_stored_values(rewrite(path, lambda _, xml: STORED_VALUE.sub(r">\2<v/>", xml), bare))


def patients():
    """Sorted by ward, with a rare first ward, a column in large units and two gaps."""
    generator = np.random.default_rng(4)
    ward = np.repeat(["east", "north", "west"], [6, 44, 40])
    age, cost = generator.integers(20, 90, 90) * 1.0, generator.normal(5e6, 2e6, 90).round()
    z = (age - 55) / 25 + (cost - 5e6) / 3e6 + (ward == "west")
    outcome = np.where(generator.logistic(size=90) < z, "relapse", "well")
    age[[20, 70]] = np.nan
    return pd.DataFrame({"age": age, "ward": ward, "cost": cost, "outcome": outcome})


def fitted(table, terms="age + ward + cost"):
    table = table.assign(t=(table.outcome == "relapse") * 1, cost=table.cost / 1e6)
    return smf.logit(f"t ~ {terms}", table).fit(disp=False, tol=1e-13)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("summary") / "patients.xlsx"
    return xlgen.build(patients(), path, target="outcome", positive="relapse", **QUICK)


@pytest.fixture
def book(built, tmp_path):
    return shutil.copyfile(built.path, tmp_path / "patients.xlsx")


def assert_prints(text, model, term, alpha=0.05):
    """Each of the three numbers is the right one, rounded to the decimals that it shows."""
    shown = re.fullmatch(r"([\d.]+) \(([\d.]+) to ([\d.]+)\)", text).groups()
    exact = np.exp([model.params[term], *model.conf_int(alpha).loc[term]])
    assert shown == tuple(
        f"{x:.{len(s.split('.')[1])}f}" for x, s in zip(exact, shown, strict=True)
    )
    assert len(set(shown)) == 3


def test_the_table_is_what_a_journal_prints(book):
    cells, used = recalculated(book), patients().dropna()
    model, events = fitted(used), (used.outcome == "relapse").groupby(used.ward).sum()
    total = events.sum()
    assert cells["summary_sentence"] == (
        f"The model predicts outcome = relapse from 88 samples, with {total} events. "
        "2 incomplete rows are left out."
    )
    heading, *rows = cells["summary_table"]
    assert heading == ["Input", "Samples", "Events", "OR (95% CI)", "p"]
    assert [row[:3] for row in rows] == [
        ["age", 88, total],
        ["ward", "", ""],
        ["east", 6, events.east],
        ["north", 43, events.north],
        ["west", 39, events.west],
        ["cost, per 1,000,000", 88, total],
    ]
    assert [row[3:] for row in rows[1:3]] == [["", ""], ["1 (reference)", ""]]
    terms = {0: "age", 3: "ward[T.north]", 4: "ward[T.west]", 5: "cost"}
    for i, term in terms.items():
        assert_prints(rows[i][3], model, term)
        assert rows[i][4] == approx(model.pvalues[term])
    assert "reference level ward = east has few" in cells["summary_status"]

    # The plot's x is in proportion to the logarithm, for the ticks and the estimates alike.
    ticks, places = np.array(cells["forest_tick_label"], float), np.array(cells["forest_grid_x"])
    per_log = places[-1, 0] / np.log(ticks[-1])
    assert places[:, 0] == approx(np.log(ticks) * per_log)
    for i, term in terms.items():
        x, y = cells["forest_x"][i], cells["forest_square"][i]
        ends = x - cells["forest_left"][i], x + cells["forest_right"][i]
        assert (x, y) == approx((model.params[term] * per_log, -i - 0.5))
        assert ends == approx(tuple(model.conf_int().loc[term] * per_log))


def test_the_table_follows_the_switches_and_the_reference_level(book):
    cells = recalculated(edit(book, use_input=0, reference_level_2="north", confidence=0.9))
    model = fitted(patients(), "C(ward, Treatment('north')) + cost")
    heading, *rows = cells["summary_table"]
    assert heading[3] == "OR (90% CI)"
    assert [row[:2] for row in rows[:4]] == [["ward", ""], ["east", 6], ["north", 44], ["west", 40]]
    assert (rows[2][3], rows[-1]) == ("1 (reference)", [""] * 5)
    for i, term in zip((1, 3, 4), model.params.index[1:], strict=True):
        assert_prints(rows[i][3], model, term, alpha=0.1)
    assert cells["summary_status"].startswith("The fit converged")
    assert cells["calculator_hints"][0] == "switched off on Fit"
    assert cells["forest_foot"] == -5


def test_held_out_samples_judge_the_model_and_its_costs(book):
    cells, table = recalculated(edit(book, holdout=0.3, seed=3, threshold=0.4)), patients()
    states = np.array(cells["data_state"][:90])
    model, held = fitted(table[states == "used"]), table[states == "held out"]
    y, t = model.predict(held.assign(cost=held.cost / 1e6)), held.outcome == "relapse"
    assert f"Another {len(held)} samples, with {t.sum()} events" in cells["summary_sentence"]
    assert (cells["test_negatives"], cells["test_positives"]) == ((~t).sum(), t.sum())
    assert "held-out" in cells["summary_tested_on"] and "held-out" in cells["cost_heading"]
    assert cells["summary_auc"] == approx(metrics.roc_auc_score(t, y))
    assert cells["summary_accuracy"] == approx(metrics.accuracy_score(t, y >= 0.4))
    assert cells["summary_confusion"] == metrics.confusion_matrix(t, y >= 0.4).tolist()
    assert cells["summary_actual"] == ["well", "relapse"]
    assert cells["test_error"] == approx(metrics.log_loss(t, y))
    assert cells["cost_total"] == [((y >= c) != t).sum() for c in cells["cost_threshold"]]
    assert cells["roc_key_1"] == "held out"


def test_the_calculator_gives_a_probability_with_its_interval(book):
    cells = recalculated(edit(book, new_case_1=95, new_case_2="west", new_case_3=4e6))
    used, case = patients().dropna(), pd.DataFrame({"age": [95], "ward": ["west"], "cost": [4]})
    expected = fitted(used).get_prediction(case)
    found = [cells[f"case_{key}"] for key in ("probability", "low", "high")]
    assert found == approx([*expected.predicted, *expected.conf_int()[0]])
    assert cells["calculator_heading"] == "Chance of outcome = relapse"
    assert cells["calculator_class"] == "relapse"
    assert cells["calculator_lowest"] == [used.age.min(), "", used.cost.min()]
    assert cells["calculator_highest"] == [used.age.max(), "", used.cost.max()]
    assert cells["calculator_hints"] == ["outside the data's range", "choose from the list", ""]
    assert "outside" in cells["case_heading"]

    cells = recalculated(edit(book, new_case_1="old", new_case_2="south"))
    assert (cells["case_probability"], cells["case_heading"][:7]) == ("", "Fill in")
    assert cells["calculator_hints"][0] == "enter a number"
    assert cells.errors() == []


def test_a_bad_reference_level_stops_the_model(book):
    cells = recalculated(edit(book, reference_level_2="south"))
    assert cells["summary_status"].startswith("There is no model until")
    assert {*cells["summary_odds_ratios"], cells["case_probability"]} == {""}


def test_a_penalty_leaves_the_odds_ratios_without_intervals(book):
    cells = recalculated(edit(book, penalty=2))
    heading, first, *_ = cells["summary_table"]
    assert (heading[3], first[3:]) == ("OR", [f"{cells['fit_odds'][1]:.3f}", ""])
    assert "penalty" in cells["summary_status"] and "penalty" in cells["case_heading"]


@pytest.mark.parametrize(
    ("counts", "lang", "expected"),
    [
        # An odds ratio of exactly 1.125 lies on a tie.
        ([8, 8, 8, 9], "en", "1.13 (0.29 to 4.41)"),
        ([4e6, 4e6, 4e6, 4.012e6], "ja", "1.0030 (1.0010 – 1.0050)"),
        ([1, 900, 900, 1], "en", "<0.001 (<0.001 to <0.001)"),
        ([90, 1, 3, 9], "en", "270.00 (25.38 to >999)"),
        # With two decimals the lower limit would read as 1.00.
        ([100, 100, 100, 146], "en", "1.460 (1.002 to 2.127)"),
    ],
)
def test_an_odds_ratio_has_the_digits_that_it_needs(build, counts, lang, expected):
    table = {"dose": list("aabb"), "t": [0, 1, 0, 1], "n": counts}
    path = build(table, target="t", count="n", lang=lang, **QUICK)
    assert recalculated(path)["summary_odds_ratios"][2] == expected
    assert stored(path)["summary_odds_ratios"][2] == expected


def test_a_rare_indicator_is_counted_and_not_rescaled(build):
    """`share` also lies from 0 to 1, and `trace` spans much less than 1."""
    table = {"smoker": [0, 0, 1, 1, 0, 0], "share": [0, 1, 0, 0, 0.5, 0], "t": [0, 1, 0, 1, 0, 1]}
    table |= {"trace": [0.01, 0.02, 0.02, 0.01, 0.05, 0.06], "n": [300, 200, 2, 3, 200, 200]}
    cells = recalculated(build(table, target="t", count="n", **QUICK))
    assert [row[:3] for row in cells["summary_table"][1:]] == [
        ["smoker = 1 (against 0)", 5, 3],
        ["share", 905, 403],
        ["trace, per 0.01", 905, 403],
    ]


def test_a_line_with_no_estimate_says_why(build):
    kind = ["a", "a", "b"] * 6 + ["c"] * 2
    table = {"hours": HOURS, "twice": np.multiply(HOURS, 2), "kind": kind, "t": PASSED}
    cells = recalculated(build(table, target="t", features="hours,twice,kind", **QUICK))
    texts = dict(zip(cells["summary_labels"], cells["summary_odds_ratios"], strict=True))
    assert texts["twice"] == "no estimate: repeats others"
    assert texts["c"] == "no finite estimate"
    assert "kind = c alone predicts 2 of the samples" in cells["summary_status"]
    assert [y < 0 for y in cells["forest_y"]] == [True, False, False, False, True, False]


def test_with_no_fit_nothing_is_predicted(build):
    table = {"hours": HOURS, "score": np.multiply(PASSED, 9) + HOURS, "t": PASSED}
    cells = recalculated(build(table, target="t", features="hours,score", **QUICK))
    assert "no model, because score alone" in cells["summary_status"]
    shown = (*cells["data_probability"], *cells["summary_odds_ratios"], cells["case_probability"])
    assert (set(shown), cells["data_source"], cells.errors()) == (
        {""},
        "no fit: Summary says why",
        [],
    )


def test_verify_checks_every_digit_in_a_text(book):
    """A German reader's decimal commas are no fault."""
    text = stored(book)["summary_odds_ratios"][5]

    def mismatch(shown):
        copy = rewrite(book, lambda _, xml: xml.replace(f"<v>{text}<", f"<v>{shown}<"), "copy.xlsx")
        return xlgen.verify(copy).first_mismatch

    assert mismatch(text.replace(".", ",")) is None
    assert mismatch(text[:-2] + str(9 - int(text[-2])) + ")").name == "summary_odds_ratios"


def test_a_reader_of_the_fit_sees_no_sgd_even_after_a_rebuild(built):
    again = xlgen.build(built.path)
    assert built.sheets == again.sheets == VISIBLE
    cells, where = stored(again.path), names(again.path)
    (_, (_, manifest, _, _)) = where["xlgen_manifest"]
    for title in VISIBLE:
        rows = cells.sheets[title].items()
        shown = " ".join(str(v) for (row, _), v in rows if title != "About" or row < manifest)
        assert not re.search(r"SGD|η|\bt = [01]|class [01]|[Mm]ean error", shown), title
    assert (where["seed"][0], where["new_case_1"][0]) == ("Fit", "Calculator")
    assert cells["reference_check"].startswith("OK: the coefficients")
    assert "SGD" in xlgen.build(built.path, sheets="fit,sgd", force=True).sheets


def test_about_notices_a_coefficient_that_was_typed_over(book):
    spoilt = overwrite(book, "spoilt.xlsx", "fit_coef", 0.5, row=1)
    assert recalculated(spoilt)["reference_check"].startswith("FAILED")


def test_no_result_that_people_read_is_an_array_formula(built):
    """Before Excel 365, editing such a cell drops its braces and changes its value."""
    titles = openpyxl.load_workbook(built.path, read_only=True).sheetnames
    for title in VISIBLE:
        assert (
            't="array"'
            not in parts(built.path)[f"xl/worksheets/sheet{titles.index(title) + 1}.xml"]
        )


def test_the_terminal_gives_each_name_and_then_its_interval(run):
    patients().to_csv("d.csv", index=False)
    options = ("--target", "outcome", "--positive", "relapse", "--steps", 3, "--room", 2)
    _, out, _ = run("build", "d.csv", *options, "--sheets", "fit", "--batch-eta", 2)
    low, high = np.exp(fitted(patients()).conf_int().loc["ward[T.west]"])
    table = [line for line in out.splitlines() if line.startswith("  ")]
    assert table[4].startswith("  ward = west") and f"{low:#.4g} to {high:#.4g}" in table[4]
    assert len(set(map(len, table))) == 1
    assert "SGD" not in out and "log loss" in out
    assert "batch_eta has no effect in this workbook. To use it, add batch" in out


@pytest.mark.parametrize(("example", "first"), [("overfitting", "Fit"), ("study-hours", "Lesson")])
def test_a_teaching_example_opens_on_the_sheet_that_it_teaches_from(example, first):
    assert xlgen.build(example, steps=3, batch_steps=2, room=1, shown_step=1).sheets[0] == first
