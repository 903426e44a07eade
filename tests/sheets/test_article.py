"""The recalculated table is the article's, by four outside measures."""

import ironcalc
import mpmath
import numpy as np
import pytest
from books import HOURS, PASSED, random_data, recalculated
from open_book import OpenBook
from pytest import approx
from sklearn.linear_model import SGDClassifier

AND = [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 1)]


def test_the_articles_formulas_typed_literally(build):
    sheet = ironcalc.create("article", "en", "UTC")
    for column in (6, 7, 8):
        sheet.set_user_input(0, 1, column, "0")
    for r in range(2, 402):
        p = r - 1
        row = [
            *map(str, AND[(r - 2) % 4]),
            f"=1/(1+EXP(-(A{r}*F{p}+B{r}*G{p}+H{p})))",
            f"=((C{r})*LN(D{r})+(1-C{r})*LN(1-D{r}))",
            f"=F{p}+0.1*(C{r}-D{r})*A{r}",
            f"=G{p}+0.1*(C{r}-D{r})*B{r}",
            f"=H{p}+0.1*(C{r}-D{r})",
        ]
        for column, typed in enumerate(row, 1):
            sheet.set_user_input(0, r, column, typed)
    sheet.evaluate()
    literal = [[sheet.get_cell_value(0, r, c) for c in range(4, 9)] for r in range(2, 402)]
    ours = recalculated(build(sheets="sgd"))
    table = np.column_stack([ours[name] for name in ("sgd_y", "sgd_loglik", "sgd_w", "sgd_b")])
    assert table == approx(np.array(literal), abs=1e-14)


def test_reference_values(build):
    cells = OpenBook(build(sheets="batch"))
    table = np.column_stack([cells[f"sgd_{name}"] for name in ("n", "y", "error", "w", "b")])
    expected = [
        [1, 0.5, 0.69314718056, 0, 0, -0.05],
        [2, 0.487502603516, 0.668459648013, 0, -0.0487502603516, -0.0987502603516],
        [4, 0.439653847252, 0.82176757248, 0.00850136754132, 0.00728435492321, -0.0902488928103],
        [4, 0.637728089756, 0.449843278089, 1.81802156692, 1.79301853705, -2.93684159315],
    ]
    assert table[[0, 1, 3, 399]] == approx(np.array(expected), abs=1e-11)
    assert cells["mean_error"] == approx(0.25568342459, abs=1e-11)
    assert cells["likelihood"] == approx(np.exp(-4 * 0.25568342459))
    batch = [*cells["batch_w"][99], cells["batch_b"][99], cells["batch_error"][99]]
    assert batch == approx(
        [0.507051950439, 0.507051950439, -1.2456102605, 0.462401312592], abs=1e-10
    )
    assert cells["nudge_verdict"] == ["agrees"] * 3
    assert OpenBook(build("study-hours", sheets="sgd"))["final_weights"] == approx(
        [1.58026807458, -4.259419131], abs=1e-10
    )


@pytest.mark.parametrize(
    ("x", "t"), [(np.array(AND)[:, :2], np.array(AND)[:, 2]), random_data(5, 25, 4)]
)
def test_scikit_learn(build, x, t):
    x = x / np.abs(x).max()
    model = SGDClassifier(
        "log_loss",
        penalty=None,
        learning_rate="constant",
        eta0=0.1,
        shuffle=False,
        max_iter=20,
        tol=None,
    ).fit(x, t)
    cells = recalculated(
        build((x, t), eta=0.1, steps=20 * len(t), order="sequential", scale=False, sheets="sgd")
    )
    assert cells["final_weights"] == approx([*model.coef_[0], *model.intercept_], abs=1e-10)


def test_the_error_is_exact_where_the_textbook_form_overflows(build):
    cells = recalculated(
        build(([100 * h for h in HOURS], PASSED), eta=0.1, steps=60, scale=False, sheets="sgd")
    )
    assert max(np.abs(cells["sgd_z"])) > 750
    for z, t, error in zip(cells["sgd_z"], cells["sgd_t"], cells["sgd_error"], strict=True):
        assert error == approx(float(mpmath.log1p(mpmath.exp((1 - 2 * t) * z))), abs=1e-9)


def test_random_order_is_even_and_differs_by_seed(build):
    book = OpenBook(build(order="random", sheets="sgd"))
    streams = [book.type(seed=seed)["sgd_n"] for seed in range(1, 9)]
    assert len({stream[0] for stream in streams}) > 2
    assert np.bincount(np.ravel(streams).astype(int))[1:] == approx([800] * 4, rel=0.1)
    assert np.abs(np.corrcoef(streams) - np.eye(8)).max() < 0.2
