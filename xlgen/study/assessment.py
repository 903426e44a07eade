"""How well the fit describes the training samples and the held-out ones."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import classification, logistic
from xlgen.inputs import THRESHOLD
from xlgen.plan import Plan
from xlgen.results import Result
from xlgen.study.fitting import Fit
from xlgen.study.rows import Weights

# Sorting takes time quadratic in the rows sorted, so no more than this many are.
MOST_EDGES = 1000
GROUPS = 10
# A sample this far on the wrong side of an unbounded coefficient has no finite error.
CONTRADICTED_Z = 15


class Tallies(NamedTuple):
    """Each class's samples by band of z, and their running totals."""

    zeros: Result
    ones: Result
    zeros_so_far: Result
    ones_so_far: Result


class Groups(NamedTuple):
    """The training samples in tenths by probability. Tied samples stay together."""

    cut: Result
    count: Result  # type: ignore[assignment]
    ones: Result
    expected: Result


class Assessment:
    """The ROC curve is drawn through some rows' z, the edges. It is exact if they include every
    row of either class, so they are taken from the rarer one. With counts, a row may hold both
    classes, and they are taken from all rows."""

    def __init__(self, fit: Fit, plan: Plan) -> None:
        self._fit, self._rows = fit, fit.samples.rows
        self._result = result = fit.witness.result
        rows, z = self._rows, fit.z.values
        known = (rows.complete.values == 1) & fit.ok
        self.y = result("row_probability", np.where(known, logistic.sigmoid(z), np.nan))
        classes = logistic.classify(self.y.values, fit.witness.typed(THRESHOLD))
        self.predicted = result("fitted_class", np.where(known, classes, np.nan))
        self.key = result("fitted_key", classification.keys(z))
        samples = rows.samples.values
        if rows.counted:
            size = min(2 * plan.room, 2 * MOST_EDGES)
            self.rule = result("edge_rule", (samples > 0).sum() / max(samples.sum(), 1), 0)
            # Each row gets a place, and a heavy row more, so that none of those is passed over.
            places = (samples > 0) * (1 + np.floor(samples * self.rule.number + 0.001))
        else:
            size = min(plan.room // 2 + 1, MOST_EDGES)
            ones = rows.positives.number + rows.held_positives.number
            self.rule = result("edge_rule", 2 * ones <= samples.sum())
            places = samples * (rows.t.values == self.rule.number)
        self.places = result("fitted_places", np.cumsum(places))
        i = np.arange(size)
        self.picks = result("edge_pick", i * int(places.sum()) // size + (i + 1) / (size + 1))
        passed = np.searchsorted(self.places.values, self.picks.values)
        self.passed = result("edge_passed", np.diff(passed, prepend=0))
        self.picked_rows = result("edge_row", passed + 1)
        self.picked = result("edge_key", np.append(self.key.values, 0)[passed] * fit.ok)
        self.ranked = result("edge_ranked", np.sort(self.picked.values))
        is_new = np.diff(self.ranked.values, prepend=-np.inf) > 0
        self.different = result("edge_different", np.cumsum(is_new))
        edges = classification.distinct_edges(self.ranked.values)
        self.edges = result("edge_sorted", edges)
        # Not followed: saved with 15 digits, a limit would fall back onto its edge.
        self.limits = classification.limits_around(edges)
        self.training = self.tallies("roc", rows.training, self.limits)
        self.held = self.tallies("roc_held", rows.held, self.limits)

    def tallies(self, scope: str, among: Weights, limits: Floats) -> Tallies:
        count, ones = among.values
        found = {
            key: classification.tally(self.key.values, weights, limits) * self._fit.ok
            for key, weights in (("zeros", count - ones), ("ones", ones))
        }
        return Tallies(
            *(self._result(f"{scope}_{key}", each) for key, each in found.items()),
            *(
                self._result(f"{scope}_{key}_so_far", np.cumsum(each))
                for key, each in found.items()
            ),
        )

    def confusion(self, among: Weights) -> Floats:
        """Counts with the actual class down and the predicted class across; NaN with no fit."""
        count, ones = among.values
        predicted = np.nan_to_num(self.predicted.values)
        found = np.array([count - ones, ones]) @ np.column_stack([1 - predicted, predicted])
        return np.asarray(found if self._fit.ok else found * np.nan)

    @cached_property
    def held_error(self) -> float:
        """Infinite if a held-out sample contradicts a term with no finite estimate."""
        fit, (count, ones) = self._fit, self._rows.held.values
        if not (fit.ok and count.any()):
            return np.nan
        z = fit.z.values
        worst = max((z * (count > ones)).max(), (-z * (ones > 0)).max())
        if fit.unbounded.number and worst > CONTRADICTED_Z:
            return np.inf
        return float(logistic.row_errors(z, count, ones).sum() / count.sum())

    @cached_property
    def groups(self) -> Groups:
        fit, key, (count, ones) = self._fit, self.key.values, self._rows.training.values
        places = (fit.samples.count - 1) * np.arange(1, GROUPS + 1) // GROUPS + 1
        if not fit.ok:
            cuts = np.zeros(GROUPS)
        elif self._rows.counted:
            so_far = self.training.zeros_so_far.values + self.training.ones_so_far.values
            cuts = self.limits[np.searchsorted(so_far, places)]
        else:
            cuts = np.sort(key[count > 0])[places - 1] + classification.BESIDE
        expected = count * logistic.sigmoid(fit.z.values)
        group = np.searchsorted(cuts, key)
        return Groups(
            self._result("group_cut", cuts),
            *(
                self._result(name, np.bincount(group, weights, GROUPS + 1)[:GROUPS] * fit.ok, size)
                for name, weights, size in (
                    ("group_count", count, 1),
                    ("group_ones", ones, 1),
                    ("group_expected", expected, 1 + count.sum() * 1e-4),
                )
            ),
        )
