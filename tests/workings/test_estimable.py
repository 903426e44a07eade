"""Every term that has an estimate gets it, and the reason given for any other term is true."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from books import HOURS, PASSED, edit, random_data, recalculate_all, recalculated
from pytest import approx
from scipy.optimize import linprog
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import xlgen
from xlgen.defaults import plan_book
from xlgen.source import load_source
from xlgen.workings import scores
from xlgen.workings.covariance import Covariance
from xlgen.workings.decided_rows import DecidedRows
from xlgen.workings.fit import Fit, State
from xlgen.workings.samples import Samples
from xlgen.workings.terms import Status

pytestmark = pytest.mark.usefixtures("no_trial")

QUICK = {"steps": 5, "eta": 0.1, "sheets": "fit", "room": 3}
STUDENTS = [-4.07771343, 1.50464543]
MINUTES, LATE = [60 * h for h in HOURS], [0] * 18 + [1] * 2
# With the status, and for each term its coefficient or the note beside it.
DEGENERATE = [
    ({"x": HOURS, "t": [1] * 20}, "one class", ["", ""]),
    ({"x": [1, 2, 3, 4], "t": [0, 0, 1, 1]}, "penalty", ["", ""]),
    ({"x": HOURS, "c": [0.1] * 20, "t": PASSED}, "no estimate: 1", [*STUDENTS, "constant"]),
    ({"x": HOURS, "m": MINUTES, "t": PASSED}, "no estimate: 1", [*STUDENTS, "redundant"]),
    ({"x": [0, 0, 0, 1], "t": [0, 1, 1, 1]}, "x alone decides", [np.log(2), "no finite estimate"]),
    ({"x": [0, 1, 1, 1], "t": [0, 0, 1, 1]}, "x alone decides", ["no finite estimate"] * 2),
    # Only the sum of the two inputs decides any row, so neither is blamed alone.
    (
        {
            "a": [0, 1, 1, 2, 2, 0, 0, 2],
            "b": [2, 1, 1, 0, 0, 2, 0, 2],
            "t": [0, 0, 1, 0, 1, 1, 0, 1],
        },
        "the rest are fitted. Some terms",
        ["no finite estimate"] * 3,
    ),
]


@pytest.mark.parametrize("program", ["ironcalc", "libreoffice"])
def test_each_degenerate_kind_gets_its_reason(program, tmp_path):
    kinds = DEGENERATE if program == "ironcalc" else DEGENERATE[3::3]
    results = [
        xlgen.build(table, tmp_path / f"{i}.xlsx", target="t", features=list(table)[:-1], **QUICK)
        for i, (table, _, _) in enumerate(kinds)
    ]
    fresh = recalculate_all(program, [result.path for result in results], tmp_path / "fresh")
    for (_, reason, terms), result, cells in zip(kinds, results, fresh, strict=True):
        assert reason in cells["fit_status"] == result.fit.status
        shown = [
            b if b != "" else note
            for b, note in zip(cells["fit_coef"], cells["fit_note"], strict=True)
        ]
        assert shown == approx(terms, abs=1e-8)
        assert list(result.fit.estimated) == [
            not isinstance(term, str) for term in terms if term != ""
        ]
        assert cells.errors() == []
        assert program != "ironcalc" or xlgen.verify(result.path).first_mismatch is None


def test_dropped_terms_cost_no_degrees_of_freedom(build):
    cells = recalculated(build({"x": HOURS, "m": MINUTES, "t": PASSED}, target="t", **QUICK))
    assert (cells["fit_aic"], cells["fit_chi_square_p"]) == approx((20.059756929, 0.000636483))
    assert cells["fit_se"][:2] == approx([1.76099431, 0.62872085])


def test_the_other_terms_take_their_limits(build):
    path = build({"late": LATE, "x": HOURS, "t": PASSED}, target="t", **QUICK)
    cells, model = recalculated(path), logit(np.c_[HOURS][:18], PASSED[:18])
    assert cells["fit_coef"][::2] == approx(model.params, abs=1e-10)
    assert cells["fit_se"][::2] == approx(model.bse)
    assert (cells["fit_loglik"], cells["row_probability"][18:20]) == (approx(model.llf), [1, 1])
    cells = recalculated(edit(path, new_case_1=1))
    assert (cells["case_probability"], cells["case_low"], cells["case_logit"]) == (1, "", "")


def test_a_penalty_gives_separated_data_a_fit_without_tests(build):
    path = edit(build(sheets="fit", steps=5), penalty=0.5)
    cells, x = recalculated(path), np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    assert (cells["fit_status"], cells["fit_coef"]) == (
        "OK",
        approx(penalised(x, [0, 0, 0, 1], 0.5)),
    )
    for name in (
        "fit_se",
        "fit_p",
        "fit_odds_low",
        "fit_aic",
        "fit_chi_square_p",
        "case_low",
        "fit_hosmer_p",
    ):
        assert set(np.ravel(cells[name])) == {""}, name
    assert xlgen.verify(path).first_mismatch is None


def logit(x, t):
    with warnings.catch_warnings(action="ignore"):
        return sm.Logit(t, sm.add_constant(x, has_constant="add")).fit(disp=False, tol=1e-13)


def penalised(x, t, penalty):
    mean, spread = x.mean(axis=0), x.std(axis=0)
    model = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-13)
    slopes = model.fit((x - mean) / spread, t).coef_[0] / spread
    return np.append(model.intercept_ - slopes @ mean, slopes)


def book_of(x, t):
    features = [f"x{j + 1}" for j in range(x.shape[1])]
    return plan_book(load_source((x, t), {"features": features, **QUICK}))


def by_linear_programming(x, t):
    """Each term's state, or None if the classes can be separated completely."""
    design = sm.add_constant(x.astype(float), has_constant="add")
    ranks = [np.linalg.matrix_rank(design[:, : j + 1]) for j in range(design.shape[1])]
    kept = np.diff(ranks, prepend=0) == 1
    signed = (design / np.maximum(np.abs(design).max(axis=0), 1))[:, kept] * (2 * t - 1)[:, None]
    if linprog(0 * signed[0], -signed, -np.ones(len(t)), bounds=(None, None)).success:
        return None
    # A coefficient is unbounded if some direction that moves it hurts no row.
    moves = [
        max(-linprog(-way * unit, -signed, 0 * t, bounds=(-1, 1)).fun for way in (1, -1)) > 1e-7
        for unit in np.eye(kept.sum())
    ]
    states = np.where(np.ptp(design, axis=0) > 0, State.REDUNDANT, State.CONSTANT)
    states[kept] = np.where(moves, State.UNBOUNDED, State.ESTIMATED)
    return states.tolist()


def small_table(generator):
    rows, inputs = generator.integers(4, 24), generator.integers(1, 5)
    top, power = generator.choice([2, 3, 50]), generator.choice([1, 3])
    return generator.integers(0, top, (rows, inputs)) ** power, (generator.random(rows) < 0.5) * 1


def test_claims_about_separation_match_a_linear_program(build):
    generator, kinds = np.random.default_rng(0), {}
    for _ in range(60):
        x, t = small_table(generator)
        book, truth = book_of(x, t), by_linear_programming(x, t)
        fit = book.ask(Fit)
        if truth is None:
            assert fit.status in (Status.SEPARATED, Status.ONE_CLASS), (x, t)
        else:
            assert fit.states.values.tolist() == truth, (x, t)
        kinds[
            fit.status, book.ask(DecidedRows).samples.values.any(), State.UNBOUNDED in (truth or ())
        ] = x, t
    assert {(Status.PARTIAL, by_one, True) for by_one in (False, True)} < set(kinds)
    # The formulas say the same, on a table of each kind.
    for x, t in kinds.values():
        path = build((x, t), features=[f"x{j + 1}" for j in range(x.shape[1])], **QUICK)
        assert recalculated(path)["fit_state"] == (
            by_linear_programming(x, t) or [State.NO_FIT] * (x.shape[1] + 1)
        )


def test_a_peak_too_flat_to_find_is_not_called_infinite(build):
    # The two flagged samples pull opposite ways, but are both predicted perfectly already.
    x = np.c_[[*HOURS, -40, 50], [0] * 20 + [1] * 2]
    path = build((x, [*PASSED, 0, 1]), **QUICK)
    cells = recalculated(path)
    assert (cells["fit_coef"][:2], cells["fit_note"][2]) == (approx(STUDENTS), "not determined")
    assert xlgen.verify(path).first_mismatch is None


def test_it_converges_wherever_statsmodels_does(build):
    generator, checked = np.random.default_rng(1), 0
    for trial in range(45):
        rows, inputs = generator.integers(30, 150), generator.integers(1, 4)
        draws = generator.standard_cauchy((rows, inputs)), generator.lognormal(0, 3, (rows, inputs))
        x = (*draws, generator.normal(5, 1, (rows, inputs)))[trial % 3]
        t = (
            generator.logistic(size=rows) < np.clip((x - np.median(x, axis=0)).sum(axis=1), -3, 3)
        ) * 1
        x[0, 0] *= 10.0 ** generator.integers(0, 7)
        model = logit(x, t)
        if model.mle_retvals["converged"] and np.isfinite(model.bse).all():
            book, checked = book_of(x, t), checked + 1
            fit = book.ask(Fit)
            assert fit.status == Status.OK
            assert fit.coefficients.values == approx(model.params, rel=1e-7)
            assert book.ask(Covariance).standard_errors.values == approx(model.bse, rel=1e-6)
            if trial % 15 == 0:
                assert recalculated(build((x, t), **QUICK))["fit_coef"] == approx(
                    model.params, rel=1e-7
                )
    assert checked > 35


@pytest.mark.usefixtures("no_trial")
def test_a_step_that_is_mostly_rounding_verifies(build):
    # Too few rows are left undecided for these terms, so the Hessian is singular.
    marks = [[0, 1, 0, 0, 1, 0, 1, 1], [0, 0, 0, 0, 1, 0, 0, 0], [0, 1, 0, 0, 0, 1, 1, 0]]
    marks += [[0, 1, 0, 1, 0, 0, 1, 0], [0, 0, 0, 0, 1, 1, 0, 0]]
    x = np.c_[np.transpose(marks), random_data(0, 8, 2)[0]]
    path = build((x, [0, 1, 0, 0, 1, 0, 0, 1]), **QUICK)
    assert xlgen.verify(path).first_mismatch is None


def test_a_step_that_overshoots_is_halved(build):
    table = {"a": [-4, 8, -8, 0, -6], "b": [-4, 6, 2, 93, -2], "t": [0, 0, 0, 1, 1]}
    path = build(table | {"n": [10, 100, 1, 1, 1000]}, target="t", count="n", **QUICK)
    cells = recalculated(path)
    assert 0 in cells["newton_accepted"][: int(sum(cells["newton_running"]))]
    assert cells["fit_score"] == approx([0, 0, 0], abs=1e-8)
    assert xlgen.verify(path).first_mismatch is None


@pytest.mark.parametrize("seed", [0, 3, 5, 6])
def test_switches_counts_penalty_and_hold_out_together(build, seed):
    generator = np.random.default_rng(seed)
    x, t = random_data(seed, 70, 3)
    counts = generator.integers(0, 5, 70) if seed % 2 else np.ones(70, int)
    use, penalty = np.roll([seed % 4 < 2, 1, 1], seed), (0, 0, 0.3, 20)[seed // 2]
    share, table = generator.choice([0.2, 0.35]), {"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "t": t}
    options = {"count": "n"} if seed % 2 else {"exclude": "n"}
    path = build(table | {"n": counts}, target="t", **options, **QUICK)
    switches = {(j, 0): int(on) for j, on in enumerate(use)}
    cells = recalculated(edit(path, use_input=switches, penalty=penalty, holdout=share, seed=seed))
    trained = np.array(cells["row_count"][:70], dtype=int)
    (own_x, own_t), (held_x, held_t) = (
        (np.repeat(x[:, use == 1], n, axis=0), np.repeat(t, n)) for n in (trained, counts - trained)
    )
    assert len(held_t) == approx(share * counts.sum(), abs=1)
    beta = penalised(own_x, own_t, penalty) if penalty else logit(own_x, own_t).params
    assert [b for b in cells["fit_coef"] if b != ""] == approx(beta, rel=1e-7)
    assert cells["fit_status"] == "OK"
    assert np.array(cells["data_mean"])[use == 1] == approx(own_x.mean(axis=0))
    assert np.array(cells["final_w"])[use == 0].tolist() in ([], [0])
    for scope, inputs, targets in (("fit", own_x, own_t), ("test", held_x, held_t)):
        y = 1 / (1 + np.exp(-sm.add_constant(inputs) @ beta))
        assert cells[f"{scope}_error"] == approx(metrics.log_loss(targets, y))
        assert cells[f"{scope}_auc"] == approx(metrics.roc_auc_score(targets, y))
        assert cells[f"{scope}_accuracy"] == approx(metrics.accuracy_score(targets, y >= 0.5))
    assert seed % 3 or xlgen.verify(path).first_mismatch is None


def test_the_hold_out_follows_the_seed_and_no_pattern_in_the_rows():
    t = np.arange(400) % 4 == 0

    def held(seed):
        options = {"holdout": 0.25, "seed": seed, **QUICK}
        return (
            plan_book(load_source((np.arange(400) % 7, t), options))
            .ask(Samples)
            .held.count.values[:400]
        )

    picks = np.array([held(seed) for seed in range(30)])
    assert set(picks.sum(axis=1)) == {100}
    assert len(np.unique(picks, axis=0)) == 30
    assert np.abs(picks @ t - 25).max() < 16
    assert picks.reshape(-1, 4).mean(axis=0) == approx([0.25] * 4, abs=0.03)


@pytest.mark.parametrize("kind", ["rare levels", "rare event", "noise", "separated"])
def test_default_sgd_beats_the_base_rate(kind):
    generator = np.random.default_rng(3)
    x = generator.normal(size=(600, 3))
    lean = {"rare event": x[:, 0] / 2 - 4, "noise": 0, "separated": 1e9 * x[:, 0]}.get(
        kind, x[:, 0] - 2
    )
    t = (generator.logistic(size=600) < lean) * 1
    table = {"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "t": t}
    if kind == "rare levels":
        table["job"] = [f"job {i}" for i in generator.geometric(0.3, 600)]
    book = plan_book(load_source(table, {"target": "t", "sheets": "sgd"}))
    assert book.ask(scores.final).mean_error.number <= metrics.log_loss(t, np.full(600, t.mean()))


def test_a_run_that_ends_far_from_the_lowest_error_says_so():
    assert "SGD ends far" in xlgen.build("study-hours", sheets="fit,sgd", steps=20).fit.remarks
    assert xlgen.build("study-hours", sheets="fit,sgd").fit.remarks == ""


@pytest.mark.parametrize(
    ("column", "named"),
    [
        ([9 - 5 * t + i % 3 for i, t in enumerate(PASSED)], True),
        (
            [("left", "failed", "passed", "honours")[2 * t + i % 2] for i, t in enumerate(PASSED)],
            True,
        ),
        ([h - 9 * t for h, t in zip(np.multiply(HOURS, 10), PASSED, strict=True)], False),
    ],
    ids=["a number", "a category", "only together with the hours"],
)
def test_a_column_that_restates_the_target_is_named(run, column, named):
    pd.DataFrame({"hours": HOURS, "final grade": column, "t": PASSED}).to_csv("t.csv", index=False)
    command = ["build", "t.csv", "--target", "t", "--sheets", "fit", "--room", "3"]
    _, out, _ = run(*command)
    status = recalculated("output/t.xlsx")["fit_status"]
    assert status.startswith("No fit") and status in out
    assert ("final grade" in status, "--exclude 'final grade'" in out) == (named, named)
    if named:
        assert "1.50464" in run(*command, "--exclude", "final grade")[1]


def test_only_a_contradicted_separation_makes_the_held_out_error_infinite(build):
    # The flagged rows all pass, so the flag's coefficient has no finite estimate.
    x, t = np.c_[HOURS * 4, [0] * 70 + [1] * 10], np.array(PASSED * 3 + PASSED[:10] + [1] * 10)
    path = build((x, t), holdout=0.3, **QUICK)
    held = np.array(recalculated(path)["row_count"][:80]) == 0
    failed = int(np.flatnonzero(held & (t == 0))[0])
    # With this many hours, the failure is a bad prediction, but an ordinary one.
    cells = recalculated(edit(path, data_x={(failed, 0): 7}))
    y = np.array(cells["row_probability"][:80])
    assert (cells["fit_note"][2], y[failed] > 0.99) == ("no finite estimate", True)
    assert cells["test_error"] == approx(metrics.log_loss(t[held], y[held]))
    assert recalculated(edit(path, data_x={(failed, 1): 1}))["test_error"] == "∞"
    assert xlgen.verify(path).first_mismatch is None
