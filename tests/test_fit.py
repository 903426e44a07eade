"""The recalculated report against statsmodels, scikit-learn and SciPy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from books import HOURS, PASSED, ROOT, edit, random_data, recalculate_all, recalculated
from pytest import approx
from scipy.optimize import linprog
from sklearn import metrics
from sklearn.calibration import calibration_curve

import xlgen
from xlgen import sheets
from xlgen.commands.build.planning import plan_study
from xlgen.commands.build.sources import load_source
from xlgen.xlsx.dependencies import dependencies
from xlgen.xlsx.resolve import Resolver

QUICK = {"steps": 20, "eta": 0.1, "sheets": "fit"}


def with_ties(seed, rows):
    x, t = random_data(seed, rows, 2)
    return np.round(x / x.std(axis=0)), t


@pytest.mark.parametrize(
    ("x", "t"),
    [
        (np.c_[HOURS], np.array(PASSED)),
        random_data(1, 150, 3),
        random_data(2, 300, 9),
        with_ties(3, 400),
    ],
)
def test_the_report_matches_statsmodels_and_scikit_learn(build, x, t):
    case = x[3] + 0.25
    typed = {f"new_case_{j}": value for j, value in enumerate(case, 1)}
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
    curve = np.unique(np.c_[cells["roc_false_rate"], cells["roc_true_rate"]].round(10), axis=0)
    assert curve == approx(np.c_[metrics.roc_curve(t, y, drop_intermediate=False)[:2]], abs=1e-9)
    drawn = np.array([cells["calibration_observed"], cells["calibration_predicted"]])
    assert drawn[:, drawn[0] >= 0] == approx(
        np.array(calibration_curve(t, y, n_bins=drawn.shape[1]))
    )


def test_the_twenty_students(build):
    cells = recalculated(edit(build("study-hours"), new_case_1=2))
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


@pytest.mark.parametrize(
    ("rows", "label", "tolerance"), [(5000, "AUC", 1e-12), (5001, "AUC (approximate)", 1e-4)]
)
def test_auc_of_a_long_table(build, rows, label, tolerance):
    x, t = with_ties(7, rows) if rows == 5000 else random_data(7, rows, 2)
    path = build((x, t), **QUICK)
    cells = recalculated(path)
    assert cells["fit_auc_label"] == label
    assert cells["fit_auc"] == approx(
        metrics.roc_auc_score(t, x @ cells["fit_coef"][1:]), abs=tolerance
    )
    assert rows == 5000 or xlgen.verify(path).ok


def test_a_new_case_takes_categories_from_a_list(build):
    path = edit(build("penguins", steps=20), new_case_1="Gentoo", new_case_2=15, new_case_3=5000)
    data = pd.read_csv(ROOT / "templates" / "penguins.csv").dropna()
    model = sm.formula.logit(
        "I((sex == 'male') * 1) ~ species + bill_depth_mm + body_mass_g", data
    ).fit(disp=False)
    expected = model.predict(
        pd.DataFrame({"species": ["Gentoo"], "bill_depth_mm": [15], "body_mass_g": [5000]})
    )
    assert recalculated(path)["case_probability"] == approx(expected[0], abs=1e-8)
    assert xlgen.verify(path).ok
    unknown = recalculated(edit(path, new_case_1="Emperor"))
    assert (unknown["case_probability"], unknown["case_heading"][:7]) == ("#N/A", "Fill in")


DEGENERATE = [
    ({"x": HOURS, "t": [1] * 20}, "one class"),
    ({"x": HOURS, "c": [0.1] * 20, "t": PASSED}, "c is constant"),
    ({"x": HOURS, "minutes": [60 * h for h in HOURS], "t": PASSED}, "collinear. minutes"),
    ({"x": [1, 2, 3, 4], "t": [0, 0, 1, 1]}, "perfectly separated"),
    ({"x": [0, 0, 1, 1], "t": [0, 1, 1, 1]}, "some values of x"),
    ({"rare": [0] * 18 + [1] * 2, "x": HOURS, "t": PASSED}, "some values of rare"),
]


@pytest.mark.parametrize("program", ["ironcalc", "libreoffice", "gnumeric"])
def test_each_degenerate_kind_gets_its_reason(program, tmp_path):
    results = [
        xlgen.build(table, f"{i}.xlsx", target="t", features=list(table)[:-1], steps=20)
        for i, (table, _) in enumerate(DEGENERATE)
    ]
    fresh = recalculate_all(
        program, [result.path.resolve() for result in results], tmp_path / "fresh"
    )
    for (_, reason), result, cells in zip(DEGENERATE, results, fresh, strict=True):
        assert reason in cells["fit_status"] == result.fit.status
        assert set(cells["fit_coef"]) == {""}
        assert result.fit.coefficients == ()
        assert cells["mean_error"] == approx(result.mean_error)
        assert reason == "one class" or cells.errors() == []
        if program != "gnumeric":
            assert xlgen.verify(result.path, engine=program).first_mismatch is None


def test_an_edit_that_separates_the_data_trips_the_status(build):
    path = edit(build("study-hours", steps=20), data_t={(i, 0): int(i >= 10) for i in range(20)})
    assert "separated" in recalculated(path)["fit_status"]
    assert xlgen.verify(path).ok


def has_a_fit(x, t):
    """By linear programming: full rank, and no direction that only ever helps."""
    design = sm.add_constant(x, has_constant="add")
    signed = design * (2 * t - 1)[:, None]
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(t)), bounds=(-1, 1))
    return np.linalg.matrix_rank(design) == design.shape[1] and -best.fun < 1e-7


@pytest.mark.parametrize("seed", range(4))
def test_no_false_ok_in_a_random_sweep(build, seed):
    generator, outcomes = np.random.default_rng(seed), set()
    for _ in range(30):
        rows, inputs = generator.integers(4, 16), generator.integers(1, 4)
        x = generator.integers(0, generator.choice([2, 3, 50]), (rows, inputs)) ** generator.choice(
            [1, 3]
        )
        t = (generator.random(rows) < 0.5) * 1
        path = build((x, t), features=[f"x{j + 1}" for j in range(inputs)], **QUICK)
        is_ok = recalculated(path)["fit_status"] == "OK"
        assert is_ok == has_a_fit(x, t), (x, t)
        outcomes.add(is_ok)
    assert outcomes == {True, False}


def test_eta_reaches_no_part_of_the_fit_or_of_batch_descent():
    described = sheets.in_order(sheets.describe(plan_study(load_source("penguins", {"steps": 20}))))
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
