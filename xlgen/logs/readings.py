"""Every way in which a log's rows may stand for updates. The maths then decides among them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats
from xlgen.engine import order, sgd
from xlgen.errors import XlgenError
from xlgen.logs import sample_order
from xlgen.logs.layouts import Layout, layouts
from xlgen.logs.run import FLOAT32, Run
from xlgen.logs.sample_order import Alternatives
from xlgen.logs.task import Task
from xlgen.logs.text.columns import LogColumn, ParsedLog
from xlgen.logs.text.labels import Vocabulary
from xlgen.logs.timings import MOST_UPDATES, Counter, Timing, timings

# Each counter multiplies the readings, and no program prints more.
_MOST_COUNTERS = 6
# Without a counter, the next row is sought this many updates ahead.
_LONGEST_UNSTATED_STRIDE = 2000
# With this many single updates, a log prints every update, and its longer rows are gaps.
_FEWEST_SINGLE_UPDATES = 3


@dataclass(frozen=True, eq=False)
class Reading:
    # The rows that are judged, and all rows. They differ by the gaps, and perhaps the first row.
    run: Run
    logged: Run
    layout: Layout
    timing: Timing
    # meant: the first row follows from the task's start. printed: it holds the start.
    # unknown: it follows from weights that the log does not show, and is not judged.
    start: str
    # Whether that is what the first row looks like.
    is_likely: bool
    # Whether rows follow in which the weights are no longer numbers.
    overflows: bool
    # sequential, random, column, column_before or inferred.
    samples: str = "sequential"
    column: LogColumn | None = None
    first_sample: int = 1
    # What each row may have done, if the samples are inferred.
    alternatives: Alternatives | None = None

    @property
    def gaps(self) -> int:
        return len(self.logged) - len(self.run) - (self.start == "unknown")

    @property
    def counts_along(self) -> bool:
        """Whether the samples go 1, 2, 3, as a position among shuffled samples would also do."""
        steps = np.diff(self.run.samples()[:, 0])[self.run.continues[1:]]
        return bool((steps % len(self.run.t) == 1).all())

    @property
    def has_column_n(self) -> bool:
        """Whether the samples come from a column whose label can mean nothing else."""
        return self.column is not None and self.column.label in ("n", "sample")


class Readings:
    """The readings of one log, each list with its likeliest first."""

    def __init__(self, log: ParsedLog, task: Task, vocabulary: Vocabulary) -> None:
        self.log, self.task, self._vocabulary = log, task, vocabulary
        self.layouts = layouts(log, vocabulary)
        self._in_turn = [each for layout in self.layouts for each in self._of_layout(layout)]
        if not self._in_turn:
            raise XlgenError(f"{log.label}: a weight in its first row is not a finite number.")
        self._in_turn.sort(key=lambda reading: not reading.timing.stated)
        # The samples are known: from a column, from the task, or in turn.
        self.ordered = list(self._ordered())
        # The samples must be inferred.
        self.shuffled = list(self._shuffled())

    def role(self, column: LogColumn | None) -> str:
        return self._vocabulary.role(column.label) if column else ""

    def names_samples(self, reading: Reading) -> bool:
        """Whether the log itself says which sample each update took."""
        is_labelled = self.role(reading.column) == "sample"
        return reading.has_column_n or (is_labelled and not reading.counts_along)

    def _counters(self, layout: Layout) -> list[LogColumn]:
        """Columns of whole numbers, those with a counter's name first."""
        columns = [c for c in self.log.columns if c not in layout and self.role(c) != "input"]
        whole = [column for column in columns if column.is_whole]
        whole.sort(key=lambda column: self.role(column) not in ("step", "sample", "epoch"))
        return whole[:_MOST_COUNTERS]

    def _of_layout(self, layout: Layout) -> Iterator[Reading]:
        """A reading for each start and timing, with the samples in turn."""
        task, in_turn = self.task, np.arange(len(self.task.t))[:, None]
        weights, errors = self.log.weights(layout)
        counters = [Counter(self.role(column), column.values) for column in self._counters(layout)]
        rows = int(np.append(np.isnan(weights).any(axis=1), True).argmax())
        overflows = rows < len(weights)
        rows -= _repeats_last_row(weights[:rows], counters)
        starts = self._starts(weights[:rows], counters)
        for start in starts:
            path, error = weights[:rows], errors[:rows]
            if start != "printed":
                path, error = np.vstack([task.start, path]), np.vstack([0 * task.start, error])
            for timing in timings(counters, rows, len(task.t), start == "printed"):
                sides = (timing.done[:-1], timing.done[1:], path[:-1], path[1:])
                logged = Run(task.inputs, task.t, in_turn, *sides, error[:-1], error[1:])
                for run in _judged_rows(logged, start):
                    yield Reading(run, logged, layout, timing, start, start == starts[0], overflows)

    def _starts(self, weights: Floats, counters: list[Counter]) -> tuple[str, ...]:
        rows = len(weights)
        if rows < 2:
            return ("meant",) * rows
        is_uncounted = any(np.isnan(counter.values[0]) for counter in counters)
        if is_uncounted or np.allclose(weights[0], self.task.start, rtol=1e-6, atol=0):
            return ("printed", "meant")
        # Programs run for whole epochs or a round number of updates, and a start row is one more.
        if rows == 2 or (rows % len(self.task.t) and 1 in (rows % len(self.task.t), rows % 10)):
            return ("meant", "printed", "unknown")[:rows]
        return ("meant", "unknown", "printed")

    def _ordered(self) -> Iterator[Reading]:
        task = self.task
        for reading in self._in_turn:
            run = reading.run
            if run.stride == 1:
                yield from self._from_columns(reading)
            yield reading
            if task.order == "random" and run.end[-1] <= limits.STEPS:
                drawn = order.samples(task.order, task.seed, int(run.end[-1]), len(task.t))
                yield replace(reading, run=replace(run, order=drawn[:, None] - 1), samples="random")

    def _from_columns(self, reading: Reading) -> Iterator[Reading]:
        rows, samples = np.searchsorted(reading.logged.end, reading.run.end), len(self.task.t)
        has_start = reading.start == "printed"
        for column in self._counters(reading.layout):
            values, role = column.values, self.role(column)
            if role == "epoch" or (role != "sample" and len(np.unique(values[1:])) < 2):
                continue
            options = [("column_before" if has_start else "column", values[rows])]
            # A start row has no sample of its own, unless it holds the start that was meant.
            if has_start and (not values[0] >= 1 or reading.is_likely):
                options.append(("column", values[rows + 1]))
            for kind, n in options:
                for first in (1, 0):
                    if (n >= first).all() and (n < samples + first).all():
                        run = reading.run.with_samples(n.astype(np.int64)[:, None, None] - first)
                        yield replace(
                            reading, run=run, samples=kind, column=column, first_sample=first
                        )

    def _shuffled(self) -> Iterator[Reading]:
        samples = len(self.task.t)
        for reading in self._in_turn:
            lengths = reading.run.end - reading.run.begin
            if (lengths == 1).all():
                yield replace(reading, samples="inferred", alternatives=self.task.samples)
            elif (lengths == samples).all() and (orders := sample_order.epochs(samples)):
                yield replace(reading, samples="inferred", alternatives=orders)

    def strided(self) -> Iterator[Reading]:
        """Readings for a log that skips updates and has no counter: where its rows turn up."""
        task = self.task
        n = order.samples("sequential", 0, 2 * _LONGEST_UNSTATED_STRIDE, len(task.t))
        paths: dict[bytes, Floats] = {}
        for reading in self._in_turn:
            run, start = reading.run, reading.run.before[0]
            if run is not reading.logged or run.stride > 1 or len(run) < 3:
                continue
            if (key := start.tobytes()) not in paths:
                paths[key] = sgd.train(task.inputs[:, :-1], task.t, n, start, task.eta)
            first, second = (_nearest(paths[key], run, row) for row in (0, 1))
            if 0 < first < second and second > 2 and (second - first) * len(run) <= MOST_UPDATES:
                done = np.append(0, first + (second - first) * np.arange(len(run)))
                run = replace(run, begin=done[:-1], end=done[1:])
                yield replace(reading, run=run, logged=run, timing=Timing(done, False))

    def require_sample_numbers(self) -> None:
        """Refuse a column called n that can be neither the samples nor a counter."""
        samples, log = len(self.task.t), self.log
        for column in log.columns:
            n = column.values
            counts_up = len(n) > 1 and (np.diff(n[1:]) > 0).all()
            if column.label in ("n", "sample") and not counts_up and (n > samples).any():
                row = int((n > samples).argmax())
                raise XlgenError(
                    f"{log.label}, {log.row_word} {log.lines[row]}: n is {n[row]:g}, "
                    f"but the samples are numbered 1 to {samples:,}. Incomplete rows of the data "
                    "are left out before numbering."
                )


def _repeats_last_row(weights: Floats, counters: list[Counter]) -> bool:
    """Programs often print their final weights once more."""
    last = len(weights) - 1
    if last < 3 or any(values[last] != values[last - 1] for _, values in counters):
        return False
    return bool((weights[-1] == weights[-2]).all() and (weights[-2] != weights[-3]).any())


def _judged_rows(logged: Run, start: str) -> Iterator[Run]:
    """The whole run, and then its single updates alone, if there are gaps between those."""
    run = logged[1:] if start == "unknown" else logged
    yield run
    single = np.flatnonzero(run.end - run.begin == 1)
    # Without its first row, a run does not rest on the start that was meant.
    if spans_gaps(run) and (single[0] == 0 or start != "meant"):
        yield run[single]


def spans_gaps(run: Run) -> bool:
    """Whether a run still holds gaps. They can confirm a program, and never count against it."""
    return bool(_FEWEST_SINGLE_UPDATES <= (run.end - run.begin == 1).sum() < len(run))


def _nearest(path: Floats, run: Run, row: int) -> int:
    """The update of a path that a row matches, or 0."""
    error = (
        run.after_error[row] + run.before_error[0] + 100 * FLOAT32 * np.abs(run.after[row]).max()
    )
    excess = (np.abs(path - run.after[row]) / (error + 1e-30)).max(axis=1)
    return int(excess.argmin()) if excess.min() <= 2 else 0
