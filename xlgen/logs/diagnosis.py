"""Decides how a log is to be read, and then whether its program is right, and if not, why."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from xlgen.errors import XlgenError
from xlgen.logs.candidates import FEWEST_ROWS_AFTER_START, Candidates, Finding
from xlgen.logs.causes import Cause
from xlgen.logs.programs import Program
from xlgen.logs.readings import Log, Reading
from xlgen.logs.run import Run
from xlgen.logs.sample_order import Match, Samples

_JUDGED_ROWS = 40
# A log that fits at these multiples of eta as well shows too little to be called right.
_GROSSLY_OFF = (0.8, 1.25)
# How far to look for the samples of a run that is known to be wrong.
_WIDEST_FOR_SHOW = 24
# In units of what rounding allows.
_FAR = 5


class Diagnosis(NamedTuple):
    reading: Reading
    # The reading's run with its samples filled in, and thinned if only that shows the fault.
    run: Run
    # The first of its rows that is wrong, from 0; past the last for an overflow.
    row: int | None = None
    cause: Cause | None = None
    # What the digits cannot tell apart from one another, or from a right program.
    rivals: tuple[str, ...] = ()
    # The scaling of the inputs under which the cause holds, if not the one that was meant.
    scaling: str = ""
    # Samples, from 0, that are never visited.
    skipped: tuple[int, ...] = ()


def diagnose(log: Log) -> Diagnosis:
    return _Examiner(log).diagnose()


class _Examiner:
    def __init__(self, log: Log) -> None:
        self.log, self.task, self.right = log, log.task, Program(log.task.eta)
        self.candidates = Candidates(log)
        self.ordered, self.shuffled = self.candidates.ordered, self.candidates.shuffled

    def diagnose(self) -> Diagnosis:
        # Readings under which each row checks, though the run as a whole may not.
        near = []
        for reading in chain(self.ordered, self.log.strided()):
            if reading.run.follows(self.right):
                if self._holds(reading.run) and self._is_decisive(reading):
                    return self._passed(reading)
                near.append(reading)
        if any(self._holds(r.run) or self._shows_no_update(r.run) for r in near):
            return self._exactly(near[0])
        self.log.require_sample_numbers()
        if found := self._outside_the_rule():
            return found
        if not any(reading.run.stride == 1 for reading in near) and (found := self._in_any_order()):
            return found
        return self._explained() or self._unexplained(near)

    def _holds(self, run: Run) -> bool:
        """Whether a run that checks row by row also does so as a whole."""
        if run.drift(self.right) is None:
            return True
        # A program that rounds its weights as it goes does drift, but from exact rows.
        exact = replace(run, before_blur=0 * run.before_blur)
        return run.stride == 1 and not self._shows_no_update(run) and exact.follows(self.right)

    def _is_decisive(self, reading: Reading) -> bool:
        if not reading.run.is_coarse:
            return True
        if not reading.menu and self._shows_no_update(reading.run):
            return False
        search = self.candidates.search(reading)
        return not any(search.fits(Program(self.task.eta * off)) for off in _GROSSLY_OFF)

    def _shows_no_update(self, run: Run) -> bool:
        """Whether most early updates are too small for the digits."""
        head = run[:_JUDGED_ROWS]
        check = head.check(self.right)
        hidden = (np.abs(check.expected - head.before) <= check.allowed).all(axis=1)
        return run.is_coarse and bool(hidden.mean() > 0.8)

    def _exactly(self, reading: Reading) -> Diagnosis:
        """Round numbers may be exact ones: a thresholded y moves in multiples of eta."""
        if reading.run.is_still:
            if not reading.run.fits(self.right) and (found := self._explained()):
                return found
            raise self._too_few_digits()
        for each in self.ordered:
            exact = replace(each, run=each.run.exact())
            for cause in self.candidates.search(exact).mistakes() if each.timing.stated else ():
                if cause.key == "thresholded_y":
                    return self._wrong(Finding(exact, cause))
        raise self._too_few_digits()

    def _too_few_digits(self) -> XlgenError:
        return XlgenError(
            f"{self.log.printed.label} has too few digits to show whether its updates are right. "
            "Print at least 6 decimals."
        )

    def _passed(self, reading: Reading, match: Match | None = None) -> Diagnosis:
        run = match.run if match else reading.run
        if reading.overflows:
            return Diagnosis(reading, run, len(run), Cause("overflow"))
        if run.stride == 1 and (match or reading.column):
            sure = np.ones(len(run), dtype=bool)
            skipped = self.task.samples.skipped(match or Match(run, sure, sure), self.right)
            if len(skipped):
                row = min(len(self.task.t) - len(skipped), len(run) - 1)
                cause = Cause("skipped_samples")
                return Diagnosis(reading, run, row, cause, skipped=tuple(skipped.tolist()))
        hidden = self.candidates.search(reading).mistakes() if run.is_coarse else ()
        return Diagnosis(reading, run, rivals=tuple(dict.fromkeys(cause.key for cause in hidden)))

    def _outside_the_rule(self) -> Diagnosis | None:
        """Programs whose updates are right, from the wrong weights or under the wrong number."""
        for reading in self.ordered:
            run = reading.run
            if len(run) <= FEWEST_ROWS_AFTER_START or not reading.timing.stated:
                continue
            rest = replace(reading, run=run[1:])
            # A small error in every row can show in the first alone, where the start is exact.
            is_far = not reading.has_start and run[:1].check(self.right).excess[0] > _FAR
            if is_far and rest.run.fits(self.right) and self._is_decisive(rest):
                return self._wrong(Finding(reading, Cause("other_start")))
            if self._resets(run):
                return self._wrong(Finding(reading, Cause("weights_reset")))
        for reading in self.ordered:
            run, rows = reading.run, len(self.task.t)
            if reading.samples == "column" and self.log.is_named(reading.column, "sample"):
                for shift in (1, -1) if len(run) > FEWEST_ROWS_AFTER_START else ():
                    if replace(run, order=(run.order + shift) % rows).fits(self.right):
                        return self._wrong(Finding(reading, Cause("counted_from_zero")))
        return None

    def _resets(self, run: Run) -> bool:
        """Whether the only wrong rows are those that begin again from the start."""
        again = np.flatnonzero((run.after[1:] == run.after[0]).all(axis=1)) + 1
        if not len(again) or len(again) > len(run) / 2:
            return False
        if (run[again].check(self.right).excess < _FAR).any():
            return False
        before = run.before.copy()
        before[again] = run.before[0]
        return replace(run, before=before).follows(self.right)

    def _in_any_order(self) -> Diagnosis | None:
        for reading in self.shuffled:
            assert reading.menu
            if not reading.menu.fits(reading.run, self.right):
                continue
            match = reading.menu.match(reading.run, self.right)
            if not match.found.all():
                continue
            # With few digits, the freedom to choose each row's sample can hide a mistake.
            is_loose = reading.run.is_coarse and not match.sure.all()
            if not self._is_decisive(reading) or (
                is_loose and any(self.candidates.findings(self.ordered))
            ):
                return self._exactly(reading)
            if claimed := self._claiming_other_samples(reading):
                return self._wrong(Finding(claimed, Cause("other_order")))
            return self._passed(reading, match)
        return None

    def _claiming_other_samples(self, inferred: Reading) -> Reading | None:
        """A column called n that does not merely count along the shuffled samples."""
        for reading in self.ordered:
            if reading.timing is inferred.timing and reading.column:
                steps = np.diff(reading.run.order.ravel()) % len(self.task.t)
                if reading.column.label in ("n", "sample") and (steps != 1).any():
                    return reading
        return None

    def _explained(self) -> Diagnosis | None:
        """A cause is named only if no rival that needs as few free numbers fits as well."""
        found = next(filter(None, self.candidates.rounds()), None)
        if not found:
            return None
        fewest = max(min(each.cause.freedom for each in found), 1)
        found = [each for each in found if each.cause.freedom <= fewest]
        keys = tuple(dict.fromkeys(each.cause.key.removesuffix("_sequential") for each in found))
        best = found[0]
        if len(keys) == 1 and best.cause.evident and not self._may_be_shuffled(best.reading):
            return self._wrong(best)
        if self._may_be_shuffled(best.reading):
            raise self._cannot_follow(best.reading.run)
        return self._wrong(best._replace(cause=best.cause._replace(key="unknown")))._replace(
            rivals=keys
        )

    def _may_be_shuffled(self, reading: Reading) -> bool:
        """Whether rows of several updates are so nearly right that another order could be why."""
        run = reading.run[:_JUDGED_ROWS]
        if run.stride == 1 or reading.menu or not run.is_coarse:
            return False
        check = run.check(self.right)
        backwards = replace(run, order=run.order[::-1]).check(self.right)
        order_matters = (np.abs(backwards.expected - check.expected) / check.allowed).max()
        return bool(check.excess.max() < min(3 * order_matters + 2, 6))

    def _cannot_follow(self, run: Run) -> XlgenError:
        return XlgenError(
            f"{self.log.printed.label}: its rows are up to {run.stride:,} updates apart, and do "
            "not follow from the samples in turn. The program may shuffle them, or be wrong. "
            "Print the weights after every update, to at least 6 decimals."
        )

    def _wrong(self, finding: Finding) -> Diagnosis:
        reading, cause, scaling = finding
        run, menu = reading.run, reading.menu
        if menu:
            run = menu.match(run, cause.program or self.right, _WIDEST_FOR_SHOW).run
            if cause.key == "decay" and isinstance(menu, Samples):
                head = menu.by_direction(run[:_JUDGED_ROWS]).order
                run = replace(run, order=np.vstack([head, run.order[len(head) :]]))
        run = replace(run, x=self.task.inputs)
        follows = run.check(self.right).follows
        if follows.all():
            run = run.drift(self.right) or run
            follows = run.check(self.right).follows
        return Diagnosis(reading, run, int(follows.argmin()), cause, scaling=scaling)

    def _unexplained(self, near: list[Reading]) -> Diagnosis:
        def share(reading: Reading) -> float:
            """How many rows check, less a handicap for each liberty that the reading takes."""
            head = reading.run[:_JUDGED_ROWS]
            if reading.menu:
                match = reading.menu.match(head, self.right, _WIDEST_FOR_SHOW)
                checked = match.found & match.sure
            else:
                check = head.check(self.right)
                checked = check.follows & ~check.chaotic
            liberties = (reading.menu, not reading.timing.stated, not reading.is_likely)
            return float(checked.mean()) - 0.1 * sum(map(bool, liberties))

        shares = {reading: share(reading) for reading in (*near, *self.ordered, *self.shuffled)}
        best = max(shares, key=shares.__getitem__)
        if best.run.stride > 1 and shares[best] < 0.8:
            raise self._cannot_follow(best.run)
        if shares[best] < 0.3:
            self._require_plain_form(best)
        if not best.menu:
            return self._wrong(Finding(best, Cause("unknown")))
        match = best.menu.match(best.run, self.right)
        if match.found.all():
            return self._wrong(Finding(best, Cause("unknown")))
        return Diagnosis(best, match.run, int(match.found.argmin()), Cause("unknown"))

    def _require_plain_form(self, best: Reading) -> None:
        """When hardly a row checks, the fault may lie in the reading and not in the program."""
        is_named = any(self.log.is_named(c, "weight", "bias", "input") for c in best.layout)
        is_bare = len(best.run) > FEWEST_ROWS_AFTER_START and not any(
            c.is_whole for c in best.layout
        )
        if len(set(map(frozenset, self.log.layouts))) > 1 or not (is_named or is_bare):
            raise XlgenError(
                f"{self.log.printed.label}: cannot tell which numbers are the weights, since no "
                "choice of them checks. Label them w1, w2, ... and b, and name the right SOURCE."
            )
        for reading in self.log.plain:
            if reading.timing.by_epoch and len(first := reading.run[:1]) and len(reading.run) > 2:
                epoch, single = (
                    np.abs(run.check(self.right).expected - first.after).max()
                    for run in (first, replace(first, end=first.begin + 1))
                )
                if reading.has_start == best.has_start and epoch < single / 3:
                    raise self._cannot_follow(reading.run)
