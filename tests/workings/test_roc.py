"""The AUC is within 0.001, whatever the order of the rows."""

import numpy as np
import pytest
from books import recalculated
from pytest import approx
from sklearn import metrics

from xlgen.defaults import plan_book
from xlgen.source import load_source
from xlgen.workings.fit import Fit
from xlgen.workings.roc import Roc

QUICK = {"steps": 5, "eta": 0.1, "sheets": "fit", "room": 3}


def two_groups(rows):
    """Rows that alternate between a low and a high group, in pairs of either class."""
    generator, i = np.random.default_rng(0), np.arange(rows)
    t = i // 2 % 2
    return generator.normal(size=rows) + 8 * (i % 2) + t, t


def tight_majority(rows):
    """As in quality control, where good parts are nearly alike and bad ones vary."""
    generator, t = np.random.default_rng(1), (np.arange(rows) % 4 == 0) * 1
    return generator.normal(size=rows) * np.where(t, 1, 1e-5) + 0.4 * t, t


ORDERS = {
    "as made": lambda x, t: np.arange(len(t)),
    "sorted": lambda x, t: np.argsort(x),
    "grouped by class": lambda x, t: np.argsort(t, kind="stable"),
    "shuffled": lambda x, t: np.random.default_rng(2).permutation(len(t)),
}


@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
@pytest.mark.parametrize("table", [two_groups(4000), two_groups(12_000), tight_majority(8000)])
def test_the_auc_of_a_long_table(table, order):
    x, t = (column[order(*table)] for column in table)
    book = plan_book(load_source((x, t), QUICK))
    expected = metrics.roc_auc_score(t, x * np.sign(book.ask(Fit).beta.values[1]))
    assert book.ask(Roc).auc("fit_auc", held_out=False).number == approx(expected, abs=2e-4)


def test_the_formulas_sample_a_long_table_of_trials_fairly(build):
    dose, _ = two_groups(1200)
    cured = np.random.default_rng(3).binomial(6, 1 / (1 + np.exp(2 - dose / 2)))
    table = {"dose": dose, "cured": cured, "n": np.full(len(dose), 6)}
    cells = recalculated(build(table, target="cured", trials="n", **QUICK))
    t, weights = np.repeat([1, 0], len(dose)), np.append(cured, 6 - cured)
    expected = metrics.roc_auc_score(t, np.tile(dose, 2), sample_weight=weights)
    assert cells["fit_auc"] == approx(expected, abs=2e-4)
