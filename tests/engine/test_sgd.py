"""SGD and its order of samples, against reference values from 50-digit arithmetic."""

import numpy as np
from pytest import approx

from xlgen.engine import order, sgd

AND = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0.0, 0, 0, 1])


def trained(steps):
    return sgd.train(*AND, order.samples("sequential", 1, steps, 4), np.zeros(3), 0.1)


def test_the_and_gate():
    path = trained(400)
    assert path[2] == approx([0, -0.0487502603516, -0.0987502603516], abs=1e-12)
    assert path[400] == approx([1.81802156692, 1.79301853705, -2.93684159315], abs=1e-10)


def test_a_gap_in_a_log_is_trained_from_the_row_before_it():
    logged = trained(8)[1:]
    logged[2:5] = np.nan
    samples = order.samples("sequential", 1, 8, 4)
    assert sgd.fill_gaps(*AND, samples, np.zeros(3), 0.1, logged) == approx(trained(8))


def test_jumping_ahead_gives_the_generators_own_states():
    state, expected = order.mixed(5)[-1], []
    for _ in range(37):
        expected.append(state := state * 48_271 % (2**31 - 1))
    assert order.states(5, 37).tolist() == expected


def test_neighbouring_seeds_start_on_different_samples():
    assert len({order.samples("random", seed, 1, 1000).item() for seed in range(1, 9)}) == 8
