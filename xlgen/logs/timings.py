"""How many updates may be done at each row of a log, going by its counters."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats, Ints

# Rows that skip updates are checked all at once, so a log may span more than a workbook can.
MOST_UPDATES = 20 * limits.STEPS
# An unnamed column that starts higher than this is a clock, and no counter.
_HIGHEST_FIRST_COUNT = 100_000


class Counter(NamedTuple):
    # step, sample, epoch, or nothing if its label is not known.
    role: str
    # Whole numbers. A start row may have NaN.
    values: Floats


class Timing(NamedTuple):
    # The updates that are done at each row, beginning with the start's 0.
    done: Ints
    # Whether this is what the counters say at face value, or the lack of any.
    stated: bool
    by_epoch: bool = False
    # Whether it comes from a counter.
    counted: bool = False
    # Whether that counter starts again in each epoch, and nothing says which epoch it is.
    wraps: bool = False


def timings(counters: list[Counter], rows: int, samples: int, has_start: bool) -> Iterator[Timing]:
    """Each possible timing of `rows` rows, stated ones first. The first row may be the start."""
    counters = [Counter(role, values[:rows]) for role, values in counters]
    counters = [each for each in counters if not np.isnan(each.values[int(has_start)])]
    running = list(_running_counts(counters, samples, has_start))
    nested = list(_counts_within_epochs(counters, samples, has_start))
    options = []
    for count, kind in (*running, *nested):
        is_epoch = kind == "epoch"
        stride = count[1] - count[0] if len(count) > 1 else count[0] + 1
        # A counter may start at 0, and a row may be printed before its update.
        for done in (count, count + 1, count - 1)[: 2 + has_start]:
            is_after_gap = done is count and done[0] > stride + 1
            if done[0] > 0 and (done[0] <= stride or not has_start or is_after_gap):
                usual = done[0] == (stride if count[0] else 1) or done is count
                updates = done * (samples if is_epoch else 1)
                options.append(
                    Timing(updates, usual, is_epoch, kind != "uneven", kind == "wrapped")
                )
                # Programs also call an epoch an iteration, and an update an epoch.
                if kind not in ("nested", "uneven"):
                    options.append(Timing(done * (1 if is_epoch else samples), False, not is_epoch))
    each = np.arange(1, rows - has_start + 1)
    options.append(Timing(each, not (running or nested)))
    if not running:
        options.append(Timing(each * samples, False, True))
    seen = set()
    for timing in sorted(options, key=lambda timing: not timing.stated):
        done = np.append(0, timing.done)
        is_within = done[-1] <= (MOST_UPDATES if timing.stated else limits.STEPS)
        if is_within and np.diff(done).max() <= limits.STEPS and done.tobytes() not in seen:
            seen.add(done.tobytes())
            yield timing._replace(done=done)


def _is_epoch_of_several_rows(counter: Counter, has_start: bool) -> bool:
    rises = np.diff(counter.values[int(has_start) :])
    return counter.role != "sample" and bool((rises >= 0).all() and rises.any() and not rises.all())


def _running_counts(
    counters: list[Counter], samples: int, has_start: bool
) -> Iterator[tuple[Ints, str]]:
    """The counts that go up at every row, each with its kind: step, epoch or wrapped."""
    has_epochs = any(
        c.role == "epoch" and _is_epoch_of_several_rows(c, has_start) for c in counters
    )
    for role, values in counters:
        count = values[int(has_start) :].astype(np.int64)
        rises, kind = np.diff(count), "epoch" if role == "epoch" else "step"
        if role in ("step", "sample") and (rises <= 0).any():
            # It starts again in each epoch. Only even strides tell it from a shuffled sample.
            if has_epochs or (rises == 0).any() or len(set(rises[rises > 0].tolist())) != 1:
                continue
            count = count + samples * np.cumsum(np.append(0, rises <= 0))
            rises, kind = np.diff(count), "wrapped"
        is_regular = len(set(rises[1:-1].tolist())) <= 1 or (rises == 1).mean() > 0.5
        is_plausible = len(count) > 2 and is_regular and count[0] < _HIGHEST_FIRST_COUNT
        if (rises > 0).all() and (is_plausible or role in ("step", "epoch")):
            yield count, kind


def _counts_within_epochs(
    counters: list[Counter], samples: int, has_start: bool
) -> Iterator[tuple[Ints, str]]:
    """Counts of updates for a log that has several rows in an epoch, and may leave epochs out.

    Their kind is nested, or uneven if some epoch lacks rows and nothing says which.
    """
    rows = slice(int(has_start), None)
    for counter in counters:
        if not _is_epoch_of_several_rows(counter, has_start):
            continue
        epoch, line = counter.values[rows].astype(np.int64), np.arange(len(counter.values))
        opens = np.append(True, np.diff(counter.values) != 0)
        position = (line - np.maximum.accumulate(line * opens) + 1)[rows]
        if position.max() > samples or (not counter.role and position.max() != samples):
            continue
        # Fewer rows than samples are the first updates of their epoch, or all its mini-batches.
        sizes = position[:-1][np.diff(epoch) > 0]
        kind = "nested" if (sizes == position.max()).all() else "uneven"
        options = [(position, samples, kind), (position, int(position.max()), kind)]
        for role, values in counters:
            inner, within = values[rows].astype(np.int64), np.diff(epoch) == 0
            rises = np.diff(inner)
            if role in ("step", "sample") and (rises[within] > 0).all() and (rises < 0).any():
                options.insert(0, (inner + (inner.min() == 0), samples, "nested"))
        for place, per_epoch, kind in options:
            for first_epoch in (1, 0) if epoch[0] > 1 else (epoch[0],):
                count = (epoch - first_epoch) * per_epoch + place
                if (np.diff(count) > 0).all():
                    yield count, kind
