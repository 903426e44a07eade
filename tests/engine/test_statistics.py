"""Errors, tests and the AUC, against SciPy, statsmodels and scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from sklearn import metrics

from xlgen.engine import classification, inference, logistic


def test_the_error_neither_overflows_nor_is_clipped():
    z = np.array([-1e6, -40, 0, 3, 800])
    expected = -3 * special.log_expit(z) - 2 * special.log_expit(-z)
    assert logistic.row_errors(z, np.full(5, 5), np.full(5, 3)) == approx(expected, rel=1e-14)


@pytest.mark.parametrize("degrees", [1, 2, 7, 100])
def test_the_chi_square_tail(degrees):
    for statistic in (0, 0.3, degrees, 10 * degrees):
        expected = stats.chi2.sf(statistic, degrees)
        assert inference.chi_square_tail(statistic, degrees) == approx(expected, rel=1e-11)


def test_the_summary_of_the_twenty_students():
    found = inference.summarise(-8.029878464, samples=20, ones=10, degrees=1)
    expected = 0.000636483, 0.420766708, 20.059756929
    assert (found.chi_square_p, found.mcfadden, found.aic) == approx(expected)


def test_edges_at_every_row_of_one_class_give_the_exact_auc():
    generator = np.random.default_rng(0)
    z, t = generator.integers(0, 30, 200) / 7, generator.integers(0, 2, 200)
    keys = classification.keys(z)
    limits = classification.limits_around(classification.distinct_edges(keys[t == 1]))
    zeros, ones = (classification.tally(keys, each, limits) for each in (1 - t, t))
    assert classification.area_under_curve(zeros, ones) == approx(metrics.roc_auc_score(t, z))


@pytest.mark.parametrize("total", [1, 57, 99, 100])
def test_a_few_numbers_are_all_picked(total):
    assert set(classification.stratified_picks(total, 100)) == set(range(total))


@pytest.mark.parametrize("period", [2, 3, 4, 5, 10, 12])
@pytest.mark.parametrize("runs", [1, 2, 6])
def test_picks_do_not_fall_in_step_with_a_period(period, runs):
    picks = classification.stratified_picks(1000 * period * runs, 1000)
    assert np.bincount(picks % period) == approx([1000 / period] * period, rel=0.1)
