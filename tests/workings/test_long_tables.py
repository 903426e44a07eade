"""What saves time on a long table changes no result."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from books import edit, parts, random_data, recalculated
from pytest import approx

import xlgen
from xlgen.xlsx import rows

QUICK = {"steps": 9, "eta": 0.1, "batch_steps": 2}


@pytest.mark.parametrize("inputs", [4, 10], ids=["a whole Gram matrix", "one in bands"])
def test_newton_updates_the_hessian_and_keeps_every_digit(build, inputs):
    x, t = random_data(3, 400, inputs)
    cells = recalculated(build((x, t), sheets="fit", **QUICK))
    exact = sm.Logit(t, sm.add_constant(x)).fit(disp=False, tol=1e-14)
    assert sum(cells["newton_is_exact"]) < sum(cells["newton_accepted"]) / 2
    assert cells["fit_coef"] == approx(exact.params, rel=1e-11)
    assert cells["fit_se"] == approx(exact.bse, rel=1e-11)


@pytest.mark.parametrize("asked", [[], [1e6]], ids=["every row trains", "one is to predict"])
def test_a_column_is_measured_over_the_training_samples(build, asked):
    x, t = 2e7 + np.array([0, 1, 1, 2, 9.5]), [0, 1, 0, 1, 1]
    table = {"x": [*x, *asked], "t": t + [None] * len(asked)}
    cells = recalculated(build(table, target="t", sheets="sgd", **QUICK))
    assert cells["rows_idle"] == len(asked)
    assert cells["data_spread"] == approx(x.std(), rel=1e-14)
    assert [cells[f"term_{end}"] + cells["term_centre"] for end in ("low", "high")] == [x[0], x[-1]]


@pytest.mark.parametrize("asked", [[], [1e9] * 9], ids=["near the median", "far from it"])
def test_the_spread_from_the_gram_matrix_keeps_every_digit(build, asked):
    x, t = np.array([0.1, 1.3, 1.4, 2.7, 9.5]), [0, 1, 0, 1, 1]
    table = {"x": [*x, *asked], "t": t + [None] * len(asked)}
    cells = recalculated(build(table, target="t", sheets="fit", **QUICK))
    # Centring on a median of 1e9 leaves seven digits. Subtracting squares would leave none.
    assert cells["data_spread"] == approx(x.std(), rel=1e-6 if asked else 1e-14)


@pytest.mark.parametrize(
    ("groups", "low", "high"),
    [("aabbcc", [0, 0], [1, 1]), ("aabbbb", [0, 0], [1, 0]), ("cccccc", [0, 1], [0, 1])],
)
def test_a_levels_range_is_that_of_the_training_samples(build, groups, low, high):
    table = {"group": list("aabbccabc"), "t": [0, 1] * 3 + [None] * 3}
    path = build(table, target="t", sheets="fit", **QUICK)
    cells = recalculated(edit(path, data_rows={(i, 0): each for i, each in enumerate(groups)}))
    for name, expected in (("term_low", low), ("term_high", high)):
        assert np.add(cells[name], cells["term_centre"]).tolist() == expected


def test_the_ends_of_a_narrow_range_far_from_the_median_lie_within_it(build):
    x = [1e9 + 0.001 * i for i in (1, 2, 4, 7)]
    table = {"x": [*x, x[0], x[-1], *[0] * 7], "t": [0, 1, 0, 1] + [None] * 9}
    states = recalculated(build(table, target="t", sheets="sgd", **QUICK))["data_state"]
    assert ["out of range" in state for state in states[4:7]] == [False, False, True]


@pytest.mark.usefixtures("no_trial")
def test_rounding_alone_has_no_stored_values_audited_again(build, monkeypatch):
    # Long sums of equal terms, and late BFGS updates, round the most differently in a spreadsheet.
    x, t = random_data(4, 4000, 4)
    path = build((1 * (x > 2), t * (x[:, 3] > 0.8)), sheets="fit,batch", **QUICK)
    monkeypatch.delattr("xlgen.audit.stored.Audit")
    assert xlgen.verify(path).first_mismatch is None


def test_a_long_sheet_states_every_rows_height(build, monkeypatch):
    monkeypatch.setattr(rows, "_MOST_ROWS_MEASURED", 100)
    sheets = [xml for name, xml in parts(build(room=100, **QUICK)).items() if '<row r="101"' in xml]
    assert sheets
    assert not any(re.search(r'<row r="\d+">', xml) for xml in sheets)


@pytest.mark.parametrize("short_rows", [0, 10])
def test_a_sheet_is_the_same_however_it_is_cut_into_chunks(build, monkeypatch, short_rows):
    # A run of a few cells spells its numbers in another way, so all are made to.
    monkeypatch.setattr(rows, "_FEW", 10**9)
    whole = parts(build("xor", sheets="fit", **QUICK))
    monkeypatch.setattr(rows, "_CHUNK_CELLS", 150)
    monkeypatch.setattr(rows, "_SHORT_ROWS", short_rows)
    assert parts(build("xor", sheets="fit", **QUICK)) == whole
