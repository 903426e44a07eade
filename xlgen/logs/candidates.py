"""The readings of one log, and the causes that fit under each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from xlgen.logs.causes import SLOW_STRIDE, Cause, Search
from xlgen.logs.programs import Program
from xlgen.logs.readings import Log, Reading
from xlgen.logs.sample_order import Samples

FEWEST_ROWS_AFTER_START = 3


class Finding(NamedTuple):
    reading: Reading
    cause: Cause
    scaling: str = ""


class Candidates:
    def __init__(self, log: Log) -> None:
        self.task, self.right = log.task, Program(log.task.eta)
        self.ordered, self.shuffled = list(log.ordered()), list(log.shuffled())

    def search(self, reading: Reading, first_row: int = 0) -> Search:
        return Search(reading.run[first_row:], self.task.eta, reading.menu)

    def findings(self, readings: list[Reading], first_row: int = 0) -> Iterator[Finding]:
        for reading in readings:
            # Slow rows get the usual reading only.
            is_usual = reading.is_likely and reading.samples != "random"
            if reading.run.stride > SLOW_STRIDE and (first_row or not is_usual):
                continue
            search, timing = self.search(reading, first_row), reading.timing
            # Epochs can end on the very same weights, though these move within each.
            is_plain = timing.stated and reading.run.stride == 1
            if search.run.is_still and not (is_plain or (reading.is_likely and not first_row)):
                continue
            # Many rules blow up alike, so rows that skip updates on the way single out none.
            if reading.overflows and not is_plain:
                continue
            causes = search.causes()
            # Gradients that cancel within a batch leave the weights as still as integers would.
            is_stuck = any(cause.key == "integer_weights" for cause in causes)
            is_settled = causes and not (reading.run.is_coarse or is_stuck)
            if reading.samples == "sequential" and not is_settled:
                causes += search.batches(timing.by_epoch)
                if not timing.by_epoch and not (timing.done % len(self.task.t)).any():
                    causes += search.batches(by_epoch=True)
            for cause in causes:
                # A stride that the log does not state is one more number chosen to fit.
                guessed = not timing.stated and cause.freedom > 0 and "batch" not in cause.key
                yield Finding(reading, cause._replace(freedom=cause.freedom + guessed))

    def _rescaled(self, readings: list[Reading]) -> Iterator[tuple[str, Reading, Reading]]:
        for key, x in self.task.other_inputs():
            menu = None
            for reading in readings:
                if reading.timing.stated and (not reading.menu or reading.run.stride == 1):
                    menu = menu or (Samples(x, self.task.t) if reading.menu else None)
                    run = replace(reading.run, x=x)
                    yield key, reading, replace(reading, run=run, menu=reading.menu and menu)

    def _sound_scalings(self, readings: list[Reading]) -> Iterator[Finding]:
        for key, _, rescaled in self._rescaled(readings):
            if self.search(rescaled).fits(self.right):
                in_turn = self.task.order == "random" and rescaled.samples == "sequential"
                name = f"{key}_sequential" if key == "unscaled" and in_turn else key
                yield Finding(rescaled, Cause(name, self.right))

    def rounds(self) -> Iterator[list[Finding]]:
        """Each round assumes more than the one before, and is tried only if that found nothing."""
        # Rows of many updates are slow to try, so a stride is guessed only as one epoch.
        unlikely = [
            r for r in (*self.ordered, *self.shuffled) if r.run.stride > 1 and not r.timing.stated
        ]
        guessed = [r for r in unlikely if r.run.stride == len(self.task.t)]
        found: list[Finding] = []
        for readings in (self.ordered, self.shuffled):
            likely = [r for r in readings if r not in unlikely]
            found += [*self.findings(likely), *self._sound_scalings(readings)]
            # Precise rows leave no room for a rival under another reading.
            if found and not any(each.reading.run.is_coarse for each in found):
                yield found
        yield [*found, *self.findings(guessed)]
        stated = [r for r in (*self.ordered, *self.shuffled) if r.timing.stated]
        # The first row also rests on start weights, which may be others.
        long_enough = [r for r in stated if len(r.run) > 2 * FEWEST_ROWS_AFTER_START]
        yield list(self.findings([r for r in long_enough if not r.has_start], first_row=1))
        yield [
            finding._replace(scaling=key)
            for key, _, rescaled in self._rescaled(long_enough)
            if key in ("unscaled", "scaled")
            for finding in self.findings([rescaled])
        ]
        yield list(self._late_rates(stated))

    def _late_rates(self, readings: list[Reading]) -> Iterator[Finding]:
        for reading in readings:
            if not reading.menu and reading.run[:1].follows(self.right):
                first = int(reading.run.check(self.right).follows.argmin())
                if len(reading.run) - first > FEWEST_ROWS_AFTER_START:
                    for cause in self.search(reading, first).other_rates():
                        yield Finding(reading, cause)
