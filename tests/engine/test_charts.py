"""The geometry behind the charts, and the slopes of the chain rule."""

import numpy as np
import pytest
from pytest import approx

from xlgen.engine import axes, boundary, contours, logistic


def test_a_line_ends_on_the_edge_of_the_square():
    lines = np.random.default_rng(0).normal(size=(200, 3)).round(1)
    corners = lines @ np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, 1, 1, 1]])
    crosses = boundary.crosses_square(*lines.T) == 1
    assert (crosses == ((corners.min(axis=1) < -1e-9) & (corners.max(axis=1) > 1e-9))).all()
    for across, up, offset in lines[crosses]:
        u, v = boundary.ends_in_square(across, up, offset)
        assert across * u + up * v + offset == approx([0, 0], abs=1e-12)
        assert np.maximum(abs(u), abs(v)) == approx([1, 1])
        assert np.hypot(np.ptp(u), np.ptp(v)) > 0.01


def test_a_size_rounds_up_to_the_next_unit():
    sizes = np.array([0.013, 0.2, 4.9, 77, 1000])
    assert axes.round_up(sizes, (1, 2, 5, 10)) == approx([0.02, 0.5, 5, 100, 2000])


@pytest.mark.parametrize("period", [2, 4, 10, 20])
def test_the_drawn_steps_meet_every_place_in_a_pass(period):
    steps = axes.drawn_steps(2000, 100)
    assert (steps[0], steps[-1], len(steps)) == (0, 2000, 101)
    assert (np.diff(steps) > 0).all()
    assert len(set(steps % period)) == period


@pytest.mark.parametrize("steps", [1, 100, 101])
def test_a_short_run_draws_no_step_twice(steps):
    assert len(set(axes.drawn_steps(steps, 100))) == min(steps, 100) + 1


def test_whitening_puts_a_circle_at_distance_1_in_the_metric():
    points = contours.circle(12) @ contours.whitening(np.array([4.0, 1.5, 2.0]))
    assert np.einsum("ij,jk,ik->i", points, [[4, 1.5], [1.5, 2]], points) == approx(np.ones(12))


def test_a_newton_step_reaches_the_bottom_of_a_bowl():
    at = np.array([3.0, -2.0])
    step = contours.newton_step(np.array([[4, 1.5], [1.5, 2]]) @ at, np.array([4, 1.5, 2]))
    assert at + step == approx([0, 0], abs=1e-12)


def test_the_spline_passes_through_each_ray():
    weights = contours.spline(8, 32)
    assert weights[:-1:4] == approx(np.eye(8))
    assert weights.sum(axis=1) == approx(np.ones(33))


@pytest.mark.parametrize("t", [0.0, 1.0])
def test_the_chain_rule_gives_y_minus_t(t):
    z = np.array([-900, -40, -1, 0, 2, 40, 900.0])
    slope = logistic.error_slope(z, np.asarray(t)) * logistic.sigmoid_slope(z)
    assert slope == approx(logistic.sigmoid(z) - t, abs=1e-15)
