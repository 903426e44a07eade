"""Every way in which a log's rows may stand for updates. The maths then decides among them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats, Ints
from xlgen.engine import order, sgd
from xlgen.errors import XlgenError
from xlgen.logs import sample_order
from xlgen.logs.layouts import Layout, layouts
from xlgen.logs.run import FLOAT32, Run
from xlgen.logs.sample_order import Menu
from xlgen.logs.task import Task
from xlgen.logs.text.columns import Column, Printed
from xlgen.logs.text.labels import Names

# Rows that skip updates are checked all at once, so a log may span more than a workbook can.
MOST_UPDATES = 20 * limits.STEPS
_LONGEST_UNSTATED_STRIDE = 2000


class Timing(NamedTuple):
    """How many updates are done at each row, the start's 0 included."""

    done: Ints
    # Whether a counter in the log says so, or the lack of one.
    stated: bool
    by_epoch: bool = False


@dataclass(frozen=True, eq=False)
class Reading:
    run: Run
    layout: Layout
    timing: Timing
    # Whether the first row holds the start, and not an update.
    has_start: bool
    # Whether that is what the first row looks like.
    is_likely: bool
    # Whether rows follow in which the weights are no longer numbers.
    overflows: bool
    # sequential, random, column, column_before or inferred.
    samples: str = "sequential"
    column: Column | None = None
    first_sample: int = 1
    # What each row may have done, if the samples are inferred.
    menu: Menu | None = None


class Log:
    def __init__(self, printed: Printed, task: Task, names: Names) -> None:
        self.printed, self.task, self._names = printed, task, names
        self.layouts = layouts(printed, names)
        # A reading for each layout and timing, with the samples in turn.
        self.plain = [each for layout in self.layouts for each in self._plain(layout)]
        if not self.plain:
            raise XlgenError(f"{printed.label}: a weight in its first row is not a finite number.")
        self.plain.sort(key=lambda reading: not reading.timing.stated)

    def is_named(self, column: Column | None, *roles: str) -> bool:
        return column is not None and self._names.role(column.label) in roles

    def _counters(self, layout: Layout) -> list[Column]:
        """Columns of whole numbers, those with a counter's name first."""
        named = {c: self.is_named(c, "step", "sample", "epoch") for c in self.printed.columns}
        whole = [
            c for c in named if c not in layout and (named[c] or not self.is_named(c, "input"))
        ]
        return sorted((c for c in whole if c.is_whole), key=lambda column: not named[column])

    def _plain(self, layout: Layout) -> Iterator[Reading]:
        task = self.task
        weights, blur = self.printed.weights(layout)
        rows = int(np.append(np.isnan(weights).any(axis=1), True).argmax())
        overflows, counters = rows < len(weights), self._counters(layout)
        # Programs often print their final weights once more.
        if rows > 3 and (weights[rows - 1] == weights[rows - 2]).all():
            rows -= bool((weights[rows - 2] != weights[rows - 3]).any()) and not any(
                c.values[rows - 1] != c.values[rows - 2] for c in counters
            )
        at_start = rows > 1 and np.allclose(weights[0], task.start, rtol=1e-6, atol=0)
        opens = at_start or any(np.isnan(column.values[0]) for column in counters)
        for has_start in (opens, not opens):
            if rows <= has_start:
                continue
            path, blurs = weights[:rows], blur[:rows]
            if not has_start:
                path, blurs = np.vstack([task.start, path]), np.vstack([0 * task.start, blurs])
            for timing in self._timings(counters, slice(int(has_start), rows)):
                in_turn = np.arange(len(task.t))[:, None]
                sides = (timing.done[:-1], timing.done[1:], path[:-1], path[1:])
                run = Run(task.inputs, task.t, in_turn, *sides, blurs[:-1], blurs[1:])
                yield Reading(run, layout, timing, has_start, has_start == opens, overflows)

    def _timings(self, counters: list[Column], rows: slice) -> Iterator[Timing]:
        samples, each = len(self.task.t), np.arange(1, rows.stop - rows.start + 1)
        options: list[tuple[Ints, bool, bool]] = []
        counts = list(self._counts(counters, rows))
        for count, is_epoch in counts:
            stride = count[1] - count[0] if len(count) > 1 else count[0] + 1
            # A counter may start at 0, and a row may be printed before its update.
            for done in (count, count + 1, count - 1)[: 2 + rows.start]:
                if done[0] > 0 and (done[0] <= stride or not rows.start):
                    usual = done[0] == (stride if count[0] else 1) or done is count
                    options.append((done * (samples if is_epoch else 1), usual, is_epoch))
                    options.append((done * (1 if is_epoch else samples), False, not is_epoch))
        options.append((each, not counts, False))
        if not counts:
            options.append((each * samples, False, True))
        seen = set()
        for done, stated, by_epoch in sorted(options, key=lambda option: not option[1]):
            is_within = done[-1] <= (MOST_UPDATES if stated else limits.STEPS)
            is_within &= np.diff(done, prepend=0).max() <= limits.STEPS
            if is_within and (key := done.tobytes()) not in seen:
                seen.add(key)
                yield Timing(np.append(0, done), stated, by_epoch)

    def _counts(self, counters: list[Column], rows: slice) -> Iterator[tuple[Ints, bool]]:
        """The counters that go up at every row, and whether each is called an epoch."""
        for column in counters:
            if np.isnan(column.values[rows.start]):
                continue
            count = column.values[rows].astype(np.int64)
            rises = np.diff(count)
            if self.is_named(column, "step", "sample") and (rises <= 0).any():
                # It starts again in each epoch. Only even strides tell it from a shuffled sample.
                if len(set(rises[rises > 0].tolist())) != 1:
                    continue
                count = count + len(self.task.t) * np.cumsum(np.append(0, rises <= 0))
                rises = np.diff(count)
            is_even = len(count) > 2 and len(set(rises[1:-1].tolist())) <= 1 and count[0] < 1e5
            if (rises > 0).all() and (is_even or self.is_named(column, "step", "epoch")):
                yield count, self.is_named(column, "epoch")

    def ordered(self) -> Iterator[Reading]:
        """Readings whose samples are known: from a column, from the task, or in turn."""
        task = self.task
        for reading in self.plain:
            run = reading.run
            if run.stride == 1:
                yield from self._from_columns(reading)
            yield reading
            if task.order == "random" and run.end[-1] <= limits.STEPS:
                drawn = order.samples(task.order, task.seed, int(run.end[-1]), len(task.t))
                yield replace(reading, run=replace(run, order=drawn[:, None] - 1), samples="random")

    def _from_columns(self, reading: Reading) -> Iterator[Reading]:
        rows, samples = len(reading.run), len(self.task.t)
        for column in self._counters(reading.layout):
            values, is_sample = column.values, self.is_named(column, "sample")
            if not is_sample and (
                self.is_named(column, "epoch") or np.ptp(values[1:] if rows > 1 else 0) == 0
            ):
                continue
            options = [("column_before" if reading.has_start else "column", values[:rows])]
            # A start row has no sample of its own, unless it holds the start that was meant.
            if reading.has_start and (
                not values[0] >= 1 or np.allclose(reading.run.before[0], self.task.start)
            ):
                options.append(("column", values[1 : rows + 1]))
            for kind, n in options:
                for first in (1, 0):
                    if (n >= first).all() and (n < samples + first).all():
                        run = replace(reading.run, order=n.astype(np.int64)[:, None] - first)
                        yield replace(
                            reading, run=run, samples=kind, column=column, first_sample=first
                        )

    def shuffled(self) -> Iterator[Reading]:
        """Readings whose samples must be inferred."""
        samples = len(self.task.t)
        for reading in self.plain:
            lengths = reading.run.end - reading.run.begin
            if (lengths == 1).all():
                yield replace(reading, samples="inferred", menu=self.task.samples)
            elif (lengths == samples).all() and (menu := sample_order.epochs(samples)):
                yield replace(reading, samples="inferred", menu=menu)

    def strided(self) -> Iterator[Reading]:
        """Readings for a log that skips updates and has no counter: where its rows turn up."""
        task = self.task
        n = order.samples("sequential", 0, 2 * _LONGEST_UNSTATED_STRIDE, len(task.t))
        for reading in self.plain:
            run = reading.run
            if run.stride == 1 and len(run) > 2:
                path = sgd.train(task.inputs[:, :-1], task.t, n, run.before[0], task.eta)
                first, second = (_nearest(path, run, row) for row in (0, 1))
                if (
                    0 < first < second
                    and second > 2
                    and (second - first) * len(run) <= MOST_UPDATES
                ):
                    done = np.append(0, first + (second - first) * np.arange(len(run)))
                    run = replace(run, begin=done[:-1], end=done[1:])
                    yield replace(reading, run=run, timing=Timing(done, False))

    def require_sample_numbers(self) -> None:
        """Refuse a column called n that can be neither the samples nor a counter."""
        samples = len(self.task.t)
        for column in self.printed.columns:
            n = column.values
            counts_up = len(n) > 1 and (np.diff(n[1:]) > 0).all()
            if column.label in ("n", "sample") and not counts_up and (n > samples).any():
                row, printed = int((n > samples).argmax()), self.printed
                raise XlgenError(
                    f"{printed.label}, {printed.row_word} {printed.lines[row]}: n is {n[row]:g}, "
                    f"but the samples are numbered 1 to {samples:,}. Incomplete rows of the data "
                    "are left out before numbering."
                )


def _nearest(path: Floats, run: Run, row: int) -> int:
    """The update of a path that a row matches, or 0."""
    blur = run.after_blur[row] + run.before_blur[0] + 100 * FLOAT32 * np.abs(run.after[row]).max()
    excess = (np.abs(path - run.after[row]) / (blur + 1e-30)).max(axis=1)
    return int(excess.argmin()) if excess.min() <= 2 else 0
