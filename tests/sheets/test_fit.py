"""The recalculated report against statsmodels, scikit-learn and SciPy."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from books import HOURS, PASSED, ROOT, edit, parts, random_data, recalculated, stored
from pytest import approx
from scipy.stats import chi2
from sklearn import metrics
from statsmodels.stats.outliers_influence import variance_inflation_factor as vif

from xlgen import sheets
from xlgen.defaults import plan_book
from xlgen.source import load_source
from xlgen.xlsx.dependencies import dependencies
from xlgen.xlsx.resolve import Resolver

QUICK = {"steps": 3, "eta": 0.1, "sheets": "fit"}


def with_ties(seed, rows):
    x, t = random_data(seed, rows, 2)
    return np.round(x / x.std(axis=0)), t


@pytest.mark.parametrize(
    ("x", "t"),
    [
        (np.c_[HOURS], np.array(PASSED)),
        random_data(2, 120, 6),
        with_ties(3, 260),
    ],
)
def test_the_report_matches_statsmodels_and_scikit_learn(build, x, t):
    case = x[3] + 0.25
    typed = {f"new_case_{j}": value for j, value in enumerate(case, 1)}
    typed |= {"cost_false_positive": 3, "cost_false_negative": 8}
    cells = recalculated(edit(build((x, t), **QUICK), confidence=0.9, threshold=0.4, **typed))
    model = sm.Logit(t, sm.add_constant(x)).fit(disp=False, tol=1e-14)
    y = model.predict().round(13)
    predicted = y >= 0.4
    new = model.get_prediction(np.append(1, case)[None])
    low, high = np.exp(model.conf_int(0.1)).T
    expected = {
        "fit_coef": model.params,
        "fit_se": model.bse,
        "fit_z": model.tvalues,
        "fit_p": model.pvalues,
        "fit_odds": np.exp(model.params),
        "fit_odds_low": low,
        "fit_odds_high": high,
        "fit_score": 0 * model.params,
        "fit_loglik": model.llf,
        "fit_null_loglik": model.llnull,
        "fit_chi_square": model.llr,
        "fit_chi_square_p": model.llr_pvalue,
        "fit_mcfadden": model.prsquared,
        "fit_aic": model.aic,
        "fit_bic": model.bic,
        "fit_confusion": metrics.confusion_matrix(t, predicted),
        "fit_accuracy": metrics.accuracy_score(t, predicted),
        "fit_precision": metrics.precision_score(t, predicted),
        "fit_recall": metrics.recall_score(t, predicted),
        "fit_specificity": metrics.recall_score(t, predicted, pos_label=0),
        "fit_auc": metrics.roc_auc_score(t, y),
        "fit_sgd_excess": cells["mean_error"] / (-model.llf / len(t)) - 1,
        "case_probability": new.predicted[0],
        "case_odds": new.predicted[0] / (1 - new.predicted[0]),
        "case_low": new.conf_int(alpha=0.1)[0, 0],
        "case_high": new.conf_int(alpha=0.1)[0, 1],
    }
    assert cells["fit_status"] == "OK"
    for name, value in expected.items():
        assert np.array(cells[name]) == approx(value, rel=1e-8, abs=1e-8), name
    assert cells["fit_vif"][1:] == approx(
        [vif(sm.add_constant(x), j + 1) for j in range(x.shape[1])]
    )
    gain, null = 1 - np.exp(-model.llr / len(t)), 1 - np.exp(2 * model.llnull / len(t))
    assert cells["fit_nagelkerke"] == approx(gain / null)
    # The corners that the chart draws enclose the same area, and reach the top edge exactly.
    across, up = cells["roc_false_rate"], cells["roc_true_rate"]
    assert (max(up), min(up), max(across), min(across)) == (1, 0, 1, 0)
    assert metrics.auc(across, up) == approx(cells["fit_auc"], abs=1e-9 if len(t) < 200 else 0.003)
    tenths = pd.DataFrame({"t": t, "y": y}).groupby(
        np.searchsorted(np.quantile(y, np.arange(1, 10) / 10), y)
    )
    n, seen, due = tenths.size(), tenths.t.sum(), tenths.y.sum()
    statistic = ((seen - due) ** 2 / (due * (1 - due / n))).sum()
    assert (cells["fit_hosmer"], cells["fit_hosmer_p"]) == approx(
        (statistic, chi2.sf(statistic, len(n) - 2))
    )
    assert [share for share in cells["calibration_observed"] if share >= 0] == approx(
        list(seen / n)
    )
    costs = [
        3 * ((y >= c) & (t == 0)).sum() + 8 * ((y < c) & (t == 1)).sum()
        for c in cells["cost_threshold"]
    ]
    assert cells["cost_total"] == costs
    flagged = np.array([y >= c for c in cells["cost_threshold"]])
    assert cells["cost_flagged"] == list(flagged.sum(axis=1))
    assert cells["cost_recall"] == approx(flagged @ t / t.sum())
    assert cells["cost_precision"] == [approx(t[f].mean()) if f.any() else "–" for f in flagged]
    assert (cells["roc_threshold_x"], cells["roc_threshold_y"]) == approx(
        (predicted[t == 0].mean(), predicted[t == 1].mean())
    )
    assert [bool(mark) for mark in cells["cost_cheapest"]] == [cost == min(costs) for cost in costs]


def test_the_twenty_students(build):
    path = build("study-hours", steps=5, sheets="fit,concepts")
    cells = recalculated(edit(path, new_case_1=2))
    expected = {
        "fit_coef": [-4.07771343, 1.50464543],
        "fit_se": [1.76099431, 0.62872085],
        "fit_p": [0.02058152, 0.01670281],
        "fit_loglik": -8.029878464,
        "fit_chi_square_p": 0.000636483,
        "fit_mcfadden": 0.420766708,
        "fit_aic": 20.059756929,
        "fit_auc": 0.895,
        "fitted_mu": 2.710082624,
        "fitted_s": 0.664608406,
        "case_probability": 0.25570318,
    }
    for name, value in expected.items():
        assert cells[name] == approx(value, abs=1e-8), name
    assert cells["fit_confusion"] == [[8, 2], [2, 8]]
    assert "50% at 2.71 hours" in cells["fitted_sentence"]


def test_a_large_offset_costs_no_digits(build):
    cells = recalculated(build(([2e7 + hours for hours in HOURS], PASSED), **QUICK))
    assert (cells["fit_coef"][1], cells["fit_se"][1]) == approx((1.50464543, 0.62872085), abs=1e-8)


def test_extreme_inputs_leave_the_auc_and_the_tenths_exact(build):
    """Nearly all of z lies in a sliver of its range."""
    generator = np.random.default_rng(5)
    x = generator.normal(size=200)
    t = generator.logistic(size=200) < 2 * x
    x[:3], t[:3] = [1e7, -1e6, 1e5], [1, 0, 1]
    cells = recalculated(build((x[:, None], t * 1.0), **QUICK))
    assert cells["fit_auc"] == approx(metrics.roc_auc_score(t, x), abs=1e-12)
    assert cells["decile_samples"] == [20] * 10


@pytest.mark.parametrize("positives", [9, 11])
def test_the_roc_curve_keeps_its_top_edge(build, positives):
    t = np.arange(20) >= 20 - positives
    t[[2, -3]] = t[[-3, 2]]
    assert max(recalculated(build((HOURS, t), **QUICK))["roc_true_rate"]) == 1


def test_a_category_is_tested_as_a_whole_whatever_its_reference(build):
    data = pd.read_csv(ROOT / "templates" / "penguins.csv").dropna()
    terms = "C(species, Treatment('Gentoo')) + bill_depth_mm + body_mass_g"
    model = sm.formula.logit(f"I((sex == 'male') * 1) ~ {terms}", data).fit(disp=False)
    test = model.wald_test(np.eye(5)[1:3], scalar=True)
    typed = edit(build("penguins", **QUICK), reference_level_1="Gentoo")
    built = build("penguins", reference={"species": "Gentoo"}, **QUICK)
    for cells in (recalculated(typed), stored(built)):
        assert cells["fit_terms"][1:3] == ["species = Adelie", "species = Chinstrap"]
        assert cells["fit_coef"] == approx(list(model.params))
        found = cells["category_chi_square"], cells["category_df"], cells["category_p"]
        assert found == approx((test.statistic, 2, test.pvalue))


def test_near_collinearity_is_named(build):
    noise = np.random.default_rng(1).normal(size=20) * 0.02
    table = {"hours": HOURS, "minutes": 60 * np.array(HOURS) + noise, "t": PASSED}
    cells = recalculated(build(table, target="t", **QUICK))
    assert (cells["fit_status"], cells["fit_vif"][2] > 1e7) == ("OK", True)
    assert "minutes is nearly a combination" in cells["fit_remarks"]


def test_an_odds_ratio_in_small_units_does_not_print_as_1(run):
    Path("d.csv").write_text(
        "yen,t\n" + "".join(f"{h * 1e7:.0f},{t}\n" for h, t in zip(HOURS, PASSED, strict=True))
    )
    _, out, _ = run(
        "build", "d.csv", "--target", "t", "--steps", "9", "--room", "2", "--sheets", "fit,sgd"
    )
    assert "1.00000015" in out
    assert out.index("odds ratio") < out.index("SGD:")
    assert stored(Path("output/d.xlsx"))["fit_odds_spread"][1] == approx(
        np.exp(1.50464543 * np.std(HOURS))
    )
    assert "0.000000000000" in parts(Path("output/d.xlsx"))["xl/styles.xml"]


def test_eta_reaches_no_part_of_the_fit_or_of_batch_descent():
    described = sheets.describe(plan_book(load_source("penguins", {"steps": 20}))).sheets()
    blocks = {block.name: block for sheet in described for block in sheet.blocks if block.formula}
    stands_on = dependencies(blocks, Resolver(described))
    assert "eta" in stands_on("fit_sgd_excess")
    for name in (
        "fit_coef",
        "fit_se",
        "fit_status",
        "fit_auc",
        "case_class",
        "sgd_x",
        "batch_error",
    ):
        assert "eta" not in stands_on(name)
