"""What each row of the Data sheet is, and how many samples it stands for."""

from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen.arrays import Floats
from xlgen.dataset import Dataset, Field
from xlgen.engine import holdout
from xlgen.inputs import HOLDOUT, SEED, USE_INPUT
from xlgen.plan import Plan
from xlgen.results import Result, Witness
from xlgen.rules import COUNT
from xlgen.study import encoding
from xlgen.study.encoding import Coded, Mark


class Kind(IntEnum):
    EMPTY = 1
    LABELLED = 2
    TO_PREDICT = 3
    INCOMPLETE = 4
    UNSEEN = 5
    BAD = 6


class Weights(NamedTuple):
    """How many samples each row stands for, and how many of those have t = 1."""

    count: Result  # type: ignore[assignment]
    ones: Result

    @property
    def values(self) -> tuple[Floats, Floats]:
        return self.count.values, self.ones.values


def padded(cells: NDArray[Any], rows: int) -> NDArray[Any]:
    return np.append(cells, np.full(rows - len(cells), None if cells.dtype == object else np.nan))


class Rows:
    def __init__(self, plan: Plan, data: Dataset, witness: Witness) -> None:
        self.room, self.data, self.witness = plan.room, data, witness
        result, features = witness.result, data.features
        self.has_trials = bool(data.counter and data.counter.role == "trials")
        self.terms = encoding.terms_of(features)
        self.switches = np.array(witness.typed(USE_INPUT.within(plan)), dtype=float)
        self.on = result("feature_on", self.switches * [field.filled.any() for field in features])
        self.term_on = result("term_on", [[self.on.values[term.feature] for term in self.terms]])
        columns = [padded(field.cells, plan.room) for field in features]
        self.encoded = encoding.encode(features, self.on.values, columns)
        self.x = result("row_x", self.encoded.x.values, 0)
        outcomes = self._outcomes()
        # The model columns, the target, and the count if there is one.
        self.marks = np.column_stack([self.encoded.x.marks, *(each.marks for each in outcomes)])
        self.t = result("row_t", outcomes[0].values)
        self.counted = result("row_counted", outcomes[1].values) if data.counter else None
        self._classify()
        self._weigh()

    @cached_property
    def value_fields(self) -> list[Field]:
        """The Data column behind each column of `marks`."""
        data = self.data
        features = [data.features[term.feature] for term in self.terms]
        return [*features, data.target, *filter(None, [data.counter])]

    def value_column(self, field: Field) -> int:
        return self.value_fields.index(field) + 1

    def _outcomes(self) -> list[Coded]:
        def whole(cells: NDArray[Any]) -> Coded:
            coded = encoding.numbers(padded(cells, self.room))
            size = coded.values
            return coded.admitting((size >= 0) & (size <= COUNT.high) & (size % 1 == 0))

        target, counter = self.data.target, self.data.counter
        counts = [whole(counter.cells)] if counter else []
        if self.has_trials:
            successes = whole(target.cells)
            return [successes.admitting(~(successes.values > counts[0].values)), *counts]
        self.labels = encoding.levels(target, padded(target.cells, self.room))
        return [self.labels.numbers._replace(values=self.labels.numbers.values - 1), *counts]

    def _classify(self) -> None:
        result, marks, d = self.witness.result, self.marks, len(self.terms)
        gaps, bad = marks != Mark.NONE, marks == Mark.BAD
        first = np.where(bad.any(axis=1), bad.argmax(axis=1), gaps.argmax(axis=1))
        found = marks[np.arange(len(marks)), first]
        rules = {
            Kind.LABELLED: found == Mark.NONE,
            Kind.BAD: found == Mark.BAD,
            Kind.EMPTY: (~gaps).sum(axis=1) == d - self.term_on.values.sum(),
            Kind.TO_PREDICT: first == d,
            Kind.UNSEEN: found == Mark.UNSEEN,
        }
        kind = np.select(list(rules.values()), list(rules), Kind.INCOMPLETE)
        # The first bad column, or else the first with a gap; 0 if there is none.
        self.gap = result("row_gap", (first + 1) * gaps.any(axis=1))
        self.kind = result("row_kind", kind)
        self.complete = result("row_one", ~gaps[:, :d].any(axis=1) & (kind != Kind.EMPTY))
        left_out = np.isin(kind, (Kind.INCOMPLETE, Kind.UNSEEN)).sum()
        self.incomplete = result("rows_incomplete", left_out)

    def _weigh(self) -> None:
        result, typed = self.witness.result, self.witness.typed
        share, seed = typed(HOLDOUT), int(typed(SEED))
        labelled = self.kind.values == Kind.LABELLED
        samples = np.where(labelled, self.counted.values if self.counted else 1.0, 0)
        t, seen = np.where(labelled, self.t.values, 0), np.cumsum(samples)
        held_seen = holdout.held_among_first(seen, share, seed)
        held = np.diff(held_seen, prepend=0)
        if self.has_trials:
            # A row's successes come before its failures.
            held_ones = holdout.held_among_first(seen - samples + t, share, seed)
            held_ones -= held_seen - held
            ones = t - held_ones
        else:
            held_ones, ones = held * t, (samples - held) * t
        self.samples, self.seen = result("row_samples", samples), result("row_seen", seen)
        self.held_seen = result("row_held_seen", held_seen)
        self.held = Weights(result("row_held", held), result("row_held_ones", held_ones))
        self.training = Weights(result("row_count", samples - held), result("row_ones", ones))
        self.before = result("row_before", seen - held_seen - (samples - held))
        self.count = result("sample_count", (samples - held).sum())
        self.divisor = result("sample_divisor", max(self.count.number, 1))
        self.positives = result("sample_positives", ones.sum())
        self.held_count = result("held_count", held.sum())
        self.held_positives = result("held_positives", held_ones.sum())
