"""Tries the known causes under each reading of a log, beginning with the plainest readings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from xlgen.logs.causes import SLOW_STRIDE, Cause, CauseSearch
from xlgen.logs.programs import Program
from xlgen.logs.readings import Reading, Readings, spans_gaps
from xlgen.logs.sample_order import SampleAlternatives
from xlgen.logs.task import Task

# A cause that also assumes another start or another scaling needs this many rows to bear it out.
_FEWEST_ROWS = 6


class Finding(NamedTuple):
    reading: Reading
    cause: Cause
    # The scaling of the inputs under which the cause holds, if not the one that was meant.
    scaling: str = ""


def search(reading: Reading, task: Task) -> CauseSearch:
    return CauseSearch(reading.run, task.eta, reading.alternatives)


def best_findings(readings: Readings) -> list[Finding]:
    """Each round assumes more than the one before, and is tried only if that found nothing."""
    task = readings.task
    ordered, shuffled = (_worth_trying(group) for group in (readings.ordered, readings.shuffled))
    # Rows of many updates are slow to try, so a stride is guessed only as one epoch.
    guessed = [r for r in (*ordered, *shuffled) if r.run.stride > 1 and not r.timing.stated]
    rounds = [[r for r in group if r not in guessed] for group in (ordered, shuffled)]
    rounds.append([reading for reading in guessed if reading.run.stride == len(task.t)])
    found: list[Finding] = []
    for group in rounds:
        for is_likely in (True, False):
            # A cause that explains the first row too has confirmed the start.
            is_confirmed = any(each.reading.start == "meant" for each in found)
            tried = [r for r in group if r.is_likely == is_likely]
            tried = [r for r in tried if r.start != "unknown" or not is_confirmed]
            found += [*findings(tried, task), *_sound_scalings(tried, task)]
            # Precise rows leave no room for a rival under another reading.
            if found and not any(each.reading.run.is_coarse for each in found):
                return found
    long_enough = [r for r in (*ordered, *shuffled) if len(r.run) >= _FEWEST_ROWS and _is_usual(r)]
    return found or [
        finding._replace(scaling=key)
        for key, rescaled in _rescaled(long_enough, task, ("unscaled", "scaled"))
        if rescaled.run.stride <= SLOW_STRIDE or rescaled.is_likely
        for finding in findings([rescaled], task)
    ]


def _is_usual(reading: Reading) -> bool:
    """Slow searches are made only under the readings that most logs have."""
    return (reading.is_likely or reading.start == "unknown") and (
        reading.samples != "random" or reading.run.stride == 1
    )


def _worth_trying(readings: list[Reading]) -> list[Reading]:
    """Those that can count against a program. Of readings that are alike, the first is enough."""
    distinct: dict[object, Reading] = {}
    for reading in readings:
        run = reading.run
        if not spans_gaps(run) and (reading.is_likely or len(run) >= _FEWEST_ROWS):
            # Inferred samples are the same wherever the count starts, within an epoch.
            steps = run.begin % len(run.t) if reading.alternatives else run.samples()
            rows = (run.before[0].tobytes(), (run.end - run.begin).tobytes(), steps.tobytes())
            distinct.setdefault((*rows, *reading.layout, reading.samples), reading)
    return list(distinct.values())


def findings(readings: list[Reading], task: Task) -> Iterator[Finding]:
    """Each cause that explains all the judged rows under one of these readings."""
    for reading in readings:
        run, timing = reading.run, reading.timing
        if run.stride > SLOW_STRIDE and not _is_usual(reading):
            continue
        is_plain = timing.stated and run.stride == 1
        # Epochs can end on the very same weights, though these move within each.
        if run.is_still and not (is_plain or reading.is_likely):
            continue
        if len(run) > 1 and run[1:].is_still and not (run.is_still or timing.stated):
            continue
        # Many rules blow up alike, so rows that skip updates on the way single out none.
        if reading.overflows and not is_plain:
            continue
        causes = (own := search(reading, task)).causes()
        # Gradients that cancel within a batch leave the weights as still as integers would.
        is_stuck = any(cause.key == "integer_weights" for cause in causes)
        if reading.samples == "sequential" and (not causes or run.is_coarse or is_stuck):
            causes += own.batches(timing.by_epoch)
            if not timing.by_epoch and not (timing.done % len(task.t)).any():
                causes += own.batches(by_epoch=True)
        for cause in causes:
            # A stride that the log does not state is one more number chosen to fit.
            guessed = not timing.stated and cause.freedom > 0 and "batch" not in cause.key
            yield Finding(reading, cause._replace(freedom=cause.freedom + guessed))


def _rescaled(
    readings: list[Reading], task: Task, keys: tuple[str, ...] = ()
) -> Iterator[tuple[str, Reading]]:
    """The readings with each other scaling of the inputs, or with those that `keys` name."""
    stated = [r for r in readings if r.timing.stated and (r.run.stride == 1 or not r.alternatives)]
    for key, x in task.other_inputs() if stated else ():
        samples = None
        for reading in stated if key in keys or not keys else ():
            if reading.alternatives:
                samples = samples or SampleAlternatives(x, task.t)
            run = replace(reading.run, x=x)
            yield key, replace(reading, run=run, alternatives=reading.alternatives and samples)


def _sound_scalings(readings: list[Reading], task: Task) -> Iterator[Finding]:
    right = Program(task.eta)
    quick = [r for r in readings if r.run.stride <= SLOW_STRIDE or r.is_likely or _is_usual(r)]
    for key, reading in _rescaled(quick, task):
        if search(reading, task).fits(right):
            in_turn = task.order == "random" and reading.samples == "sequential"
            name = f"{key}_sequential" if key == "unscaled" and in_turn else key
            # Three scalings share the last name, so it has more ways to fit than the others.
            yield Finding(reading, Cause(name, right, freedom=2 * (key == "other_scaling")))
