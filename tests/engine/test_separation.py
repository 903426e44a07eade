"""The pieces of the search for separation and for redundant terms."""

import numpy as np
from pytest import approx

from xlgen.engine import matrices, separation


def pivots(design):
    gram = matrices.gram(design, np.ones(len(design)))
    factors = matrices.equilibration(gram)
    scaled, factor, found = gram * np.outer(factors, factors), np.zeros(gram.shape), []
    for k in range(len(gram)):
        found.append(matrices.cholesky_pivot(scaled, factor, k))
        factor[k] = matrices.cholesky_row(scaled, factor, k, found[-1])
    return scaled, factors, np.array(found)


def test_the_later_of_two_dependent_columns_is_passed_over():
    a, b, c = np.random.default_rng(0).normal(size=(3, 9))
    design = np.c_[a, 1e6 * b, a - 2 * b, c]
    scaled, factors, left = pivots(design)
    independent = (left > matrices.LEAST_PIVOT) * 1.0
    assert independent.tolist() == [1, 1, 0, 1]
    inverse = matrices.scaled_inverse(scaled, independent, 1 - independent)
    null = matrices.without_rounding(
        matrices.null_space(scaled, inverse, independent, 1 - independent)
    )
    assert null.any(axis=1).tolist() == [True, True, True, False]
    assert design @ (factors * null[:, 2]) == approx(np.zeros(9), abs=1e-12)


def test_an_input_decides_the_rows_on_either_side_of_the_boundary():
    x, count, ones = np.c_[[1, 2, 2, 3], [5, 1, 9, 3]], np.ones(4), np.array([0, 0, 1, 1])
    highest_zero, lowest_one = separation.class_extremes(x * 1.0, count, ones)
    assert (highest_zero.tolist(), lowest_one.tolist()) == ([2, 5], [2, 3])
    forced = separation.forced_classes(x, highest_zero, np.array([1, 0]))
    assert forced.tolist() == [-1, 0, 0, 1]


def test_a_row_with_both_classes_counts_for_both():
    x, count, ones = np.c_[[1.0, 2, 3]], np.full(3, 4), np.array([0, 1, 4])
    assert [each.item() for each in separation.class_extremes(x, count, ones)] == [2, 2]


def test_a_row_that_the_last_step_does_not_help_is_a_counterexample():
    design, count = np.array([[1.0, 0], [1, 1], [1, 1]]), np.ones(3)
    along = np.array([0.0, 1])
    assert separation.counterexamples(design, count, np.array([0, 1, 1]), along, along) == 0
    assert separation.counterexamples(design, count, np.array([0, 1, 0]), along, along) == 1
