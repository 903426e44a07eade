"""The draw of the hold-out."""

import numpy as np
import pytest

from xlgen.engine import holdout


def held(samples, share, seed, lines=None):
    lines = np.arange(2.0, len(samples) + 2) if lines is None else lines
    key = holdout.keys(holdout.draws(lines, seed))
    return holdout.held_out(np.asarray(samples, dtype=float), key, share)[0]


@pytest.mark.parametrize("lines", [np.arange(50.0), np.full(50, np.nan)], ids=["numbered", "not"])
def test_every_row_and_every_pair_has_the_same_chance(lines):
    splits = np.array([held(np.ones(50), 0.6, seed, lines) for seed in range(2000)])
    assert (splits.sum(axis=1) == 30).all()
    # Both bounds are about four and a half standard errors.
    assert splits.mean(axis=0) == pytest.approx(np.full(50, 0.6), abs=0.05)
    together = (splits.T @ splits / len(splits))[np.triu_indices(50, 1)]
    assert together == pytest.approx(np.full(len(together), 0.6 * 29 / 49), abs=0.05)


def test_a_row_keeps_its_side_in_any_order():
    samples, lines = np.arange(300) % 4, np.arange(300.0) * 5
    order = np.random.default_rng(1).permutation(300)
    assert (held(samples[order], 0.3, 1, lines[order]) == held(samples, 0.3, 1, lines)[order]).all()


def test_rows_with_the_same_line_still_give_the_exact_share():
    assert held(np.ones(40), 0.25, 1, np.repeat([7.0, np.nan, 1e20, 2.5], 10)).sum() == 10


@pytest.mark.parametrize(
    ("size", "share", "wanted"),
    [(200, 0.6, 120), (9, 0.2, 2), (2, 0.2, 0), (3, 0.9, 2), (0, 0.5, 0)],
)
def test_a_class_gives_its_share_and_keeps_a_sample(size, share, wanted):
    assert held(np.arange(300) < size, share, 1).sum() == wanted


def test_each_row_of_counts_gives_its_share_to_within_one_sample():
    counts = np.array([0, 1, 2, 3, 7, 10, 55, 10**8 + 1] * 5)
    splits = np.array([held(counts, 0.3, seed) for seed in range(500)])
    assert (np.abs(splits - 0.3 * counts) < 1).all()
    assert (splits.sum(axis=1) == round(0.3 * counts.sum() + 0.01)).all()
    assert splits.mean(axis=0) == pytest.approx(0.3 * counts, abs=0.12)
