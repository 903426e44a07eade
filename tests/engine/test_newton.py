"""Newton's method, step by step and against statsmodels."""

from itertools import pairwise

import numpy as np
import pytest
import statsmodels.api as sm
from books import HOURS, PASSED
from pytest import approx
from scipy.optimize import approx_fprime

from xlgen.engine import inference, logistic, matrices, newton


def problem(x, t, count=None, penalty=0, free=None):
    design = sm.add_constant(np.c_[x].astype(float), has_constant="add")
    count = np.ones(len(design)) if count is None else np.asarray(count, dtype=float)
    terms = design.shape[1]
    return newton.Problem(
        design,
        count,
        count * t,
        free=np.ones(terms) if free is None else np.array(free),
        penalty=penalty * np.sign(np.arange(terms)),
        reach=np.abs(design).max(axis=0),
        last_decrement=newton.last_decrement(count.sum()),
        separated_loss=0 if penalty else newton.SEPARATED_LOSS,
    )


def fit(own):
    *_, last = newton.iterations(own)
    assert not last.running
    return last.beta + last.direction


def normal_table(rows, inputs, seed=0):
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(rows, inputs))
    return x, (generator.logistic(size=rows) < x.sum(axis=1) / inputs**0.5) * 1


def test_the_gradient_and_the_hessian_are_the_derivatives_of_the_loss():
    own, beta = problem(*normal_table(30, 2), np.arange(30) % 4, penalty=2), np.array([1, -2, 0.5])
    assert own.gradient(beta) == approx(approx_fprime(beta, own.loss), rel=1e-5)
    assert own.hessian(beta) == approx(approx_fprime(beta, own.gradient), rel=1e-5)


def test_the_twenty_students():
    own = problem(HOURS, PASSED)
    beta = fit(own)
    information = logistic.information(own.design, own.count, own.design @ beta)
    covariance = inference.covariance(information, matrices.equilibration(information))
    assert beta == approx([-4.07771343, 1.50464543])
    assert np.sqrt(np.diag(covariance)) == approx([1.76099431, 0.62872085])
    assert own.loss(beta) == approx(8.029878464)


def test_updating_the_hessian_costs_no_digits():
    x, t = normal_table(2000, 8)
    steps = list(newton.iterations(problem(x, t)))
    # The first needs no pass over the rows, and the standard errors need the last.
    assert [each.is_exact for each in steps] == [True, *[False] * (len(steps) - 2), True]
    exact = sm.Logit(t, sm.add_constant(x)).fit(disp=False, tol=1e-14)
    assert fit(problem(x, t)) == approx(exact.params, abs=1e-14)
    assert np.sqrt(np.diag(np.linalg.inv(steps[-1].hessian))) == approx(exact.bse, rel=1e-10)


def test_an_updated_hessian_explains_the_change_in_the_gradient():
    steps = list(newton.iterations(problem(*normal_table(500, 3))))
    for before, after in pairwise(steps[1:5]):
        assert not after.is_exact
        assert after.hessian @ (after.beta - before.beta) == approx(
            after.gradient - before.gradient
        )


def test_the_first_update_finds_the_curvature_at_the_end_of_the_step():
    own = problem(*normal_table(20_000, 5))
    first, second, *_ = newton.iterations(own)
    step = second.beta - first.beta
    at_the_end = step @ own.hessian(second.beta) @ step
    assert step @ second.hessian @ step == approx(at_the_end, rel=0.15)
    assert step @ (second.gradient - first.gradient) > 1.3 * at_the_end


def test_an_updated_hessian_that_is_far_too_large_does_not_end_the_search():
    # The outlier rules the first Hessian, and has no part in the fit's.
    x, t = normal_table(300, 2)
    own = problem(np.vstack([x, [1e12, 1e4]]), np.append(t, 1))
    assert fit(own) == approx(fit(problem(x, t)), rel=1e-9)


def test_the_first_step_has_the_slopes_of_fishers_discriminant():
    x, t = normal_table(4000, 3)
    means = [x[t == own].mean(axis=0) for own in (0, 1)]
    pooled = np.cov((x - np.array(means)[t]).T, bias=True)
    _, second, *_ = newton.iterations(problem(x, t))
    assert second.trial[1:] == approx(np.linalg.solve(pooled, means[1] - means[0]), rel=1e-3)


def test_a_step_that_raises_the_loss_is_halved():
    x = [[-4, -4], [8, 6], [-8, 2], [0, 93], [-6, -2]]
    own = problem(x, np.array([0, 0, 0, 1, 1]), [10, 100, 1, 1, 1000])
    steps = list(newton.iterations(own))
    halved = next(i for i, each in enumerate(steps) if not each.accepted)
    assert steps[halved].step_length <= steps[halved - 1].step_length / 2
    assert (steps[halved].beta == steps[halved - 1].beta).all()
    assert own.gradient(fit(own)) == approx([0, 0, 0], abs=1e-8)


def test_tables_with_very_unequal_counts_converge():
    # On these, some steps are thousands of times too long.
    generator, halvings = np.random.default_rng(0), 0
    for _ in range(120):
        rows, inputs = generator.integers(6, 24), generator.integers(1, 5)
        x, t = generator.integers(0, 50, (rows, inputs)), np.arange(rows) % 2
        steps = list(newton.iterations(problem(x - 25, t, 10 ** generator.integers(0, 5, rows))))
        halvings += sum(not each.accepted for each in steps)
        assert not steps[-1].running, (x, t)
    assert halvings > 20


def test_a_term_that_is_not_free_stays_at_zero():
    x = np.c_[HOURS, np.arange(20) % 3]
    assert fit(problem(x, PASSED, free=[1, 1, 0])) == approx([-4.07771343, 1.50464543, 0])


@pytest.mark.parametrize(
    ("x", "t", "lowest"),
    [
        (HOURS, PASSED, 8.029878464),
        (np.c_[HOURS, HOURS], PASSED, 8.029878464),
        ([1, 2, 3, 4], [0, 0, 1, 1], 0),
        ([0, 0, 1], [0, 1, 1], 2 * np.log(2)),
    ],
    ids=["plain", "redundant", "separated", "quasi-separated"],
)
def test_the_lowest_loss(x, t, lowest):
    own = problem(x, t)
    assert newton.lowest_loss(own.design, own.count, own.ones) == approx(lowest)
