"""Decides how a log is to be read, and then whether its program is right, and if not, why.

A program is called wrong only if the reading is certain. Either a known mistake reproduces the
whole log and no sound method does, or `observations` shows that a wrong row is a single update.
Any other log cannot be judged, and the error says what to print.
"""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from xlgen.errors import XlgenError
from xlgen.logs.candidates import Finding, best_findings, findings, search
from xlgen.logs.causes import Cause
from xlgen.logs.observations import CLEARLY_OFF, Observation, observations
from xlgen.logs.programs import Program
from xlgen.logs.readings import Reading, Readings, spans_gaps
from xlgen.logs.run import Run
from xlgen.logs.sample_order import Match, SampleAlternatives

LOGGING_LINE = 'print("k =", k, "n =", n, "w =", *w, "b =", b)'
# The early rows, whose updates are the largest.
_EARLY_ROWS = 40
# Fewer rows than this can fit a shifted order or a second run by chance.
_FEWEST_ROWS = 4
# A log that fits at these multiples of eta as well shows too little to be called right.
_GROSSLY_OFF = (0.8, 1.25)
# How far to look for the samples of a run that is known to be wrong.
_WIDEST_FOR_SHOW = 24


class UncertainLogError(XlgenError):
    """The file reads as a log, but it proves the program neither right nor wrong."""


class Diagnosis(NamedTuple):
    reading: Reading
    # The judged rows with their samples filled in, and thinned if only that shows the fault.
    run: Run
    # The first of those that is wrong, from 0; past the last for an overflow.
    row: int | None = None
    cause: Cause | None = None
    # What the digits cannot tell apart from one another, or from a right program.
    rivals: tuple[str, ...] = ()
    # The scaling of the inputs under which the cause holds, if not the one that was meant.
    scaling: str = ""
    # Samples, from 0, that are never visited.
    skipped: tuple[int, ...] = ()
    # What the log shows, if no known cause fits.
    observation: Observation | None = None


def diagnose(readings: Readings) -> Diagnosis:
    examiner = _Examiner(readings)
    return (
        examiner.weights_reset()
        or examiner.right_in_known_order()
        or examiner.off_by_one_sample()
        or examiner.right_in_any_order()
        or examiner.known_cause()
        or examiner.general_diagnosis()
    )


class _Examiner:
    """The steps of `diagnose`. Each gives a diagnosis, passes the log on, or refuses it."""

    def __init__(self, readings: Readings) -> None:
        self.readings, self.task = readings, readings.task
        self.right = Program(self.task.eta)
        # Readings under which each row follows, though the run as a whole may not.
        self.nearly_right: list[Reading] = []

    def weights_reset(self) -> Diagnosis | None:
        """The only wrong rows are those that begin again from the start."""
        for reading in self.readings.ordered:
            run = reading.run
            if len(run) < _FEWEST_ROWS or not reading.timing.stated:
                continue
            again = np.flatnonzero((run.after[1:] == run.after[0]).all(axis=1)) + 1
            if not 0 < len(again) <= len(run) / 2 or reading.start == "unknown":
                continue
            if (run[again].check(self.right).excess > CLEARLY_OFF).all():
                before = run.before.copy()
                before[again] = run.before[0]
                if replace(run, before=before).follows(self.right):
                    return self._departure(Finding(reading, Cause("weights_reset")))
        return None

    def right_in_known_order(self) -> Diagnosis | None:
        for reading in chain(self.readings.ordered, self.readings.strided()):
            if reading.run.follows(self.right):
                if self._holds(reading.run) and self._is_decisive(reading):
                    return self._passed(reading)
                self.nearly_right.append(reading)
        if any(self._holds(r.run) or self._shows_no_update(r.run) for r in self.nearly_right):
            return self._without_rounding(self.nearly_right[0])
        self.readings.require_sample_numbers()
        return None

    def off_by_one_sample(self) -> Diagnosis | None:
        for reading in self.readings.ordered:
            run, samples = reading.run, len(self.task.t)
            if reading.samples == "column" and self.readings.names_samples(reading):
                for shift in (1, -1) if len(run) >= _FEWEST_ROWS else ():
                    if replace(run, order=(run.order + shift) % samples).fits(self.right):
                        return self._departure(Finding(reading, Cause("counted_from_zero")))
        return None

    def right_in_any_order(self) -> Diagnosis | None:
        if any(r.run.stride == 1 and r.is_likely for r in self.nearly_right):
            return None
        for reading in self.readings.shuffled:
            assert reading.alternatives
            if not reading.alternatives.fits(reading.run, self.right):
                continue
            match = reading.alternatives.match(reading.run, self.right)
            if not match.found.all():
                continue
            # With few digits, the freedom to choose each row's sample can hide a mistake.
            is_loose = reading.run.is_coarse and not match.sure.all()
            ordered = [each for each in self.readings.ordered if not spans_gaps(each.run)]
            if not self._is_decisive(reading) or (is_loose and any(findings(ordered, self.task))):
                return self._without_rounding(reading)
            if claimed := self._claiming_other_samples(reading):
                return self._departure(Finding(claimed, Cause("other_order")))
            return self._passed(reading, match)
        return None

    def known_cause(self) -> Diagnosis | None:
        """A cause is named only if no rival that needs as few free numbers fits as well."""
        found = best_findings(self.readings)
        if not found:
            return None
        fewest = max(min(each.cause.freedom for each in found), 1)
        simplest = [each for each in found if each.cause.freedom <= fewest]
        keys = tuple(dict.fromkeys(each.cause.key.removesuffix("_sequential") for each in simplest))
        best, reading = simplest[0], simplest[0].reading
        if self._may_be_shuffled(reading):
            raise self._rows_apart(reading.run)
        # With few digits and missing rows, a lower rate may well be one that falls.
        if best.cause.key == "other_eta" and reading.run.is_coarse and reading.gaps:
            raise self._too_few_digits()
        if len(keys) == 1 and best.cause.evident:
            return self._departure(best)
        # One of several mistakes is still a mistake, if the rows are plainly single updates.
        is_plain = reading.run.stride == 1 and reading.timing.stated
        if any(each.cause.is_sound for each in found) or not is_plain:
            raise self._too_few_digits()
        unknown = best._replace(cause=best.cause._replace(key="unknown"))
        return self._departure(unknown)._replace(rivals=keys)

    def general_diagnosis(self) -> Diagnosis:
        seen = sorted(observations(self.readings), key=lambda each: -each.score)
        if self.nearly_right or (seen and not seen[0].is_clear):
            raise self._too_few_digits()
        # A reading that explains far less than the best one is not what the program did.
        plausible = [each for each in seen if each.score > seen[0].score - 0.25]
        best = next((each for each in plausible if each.is_certain), None)
        if best is None:
            raise self._uncertain(seen[0] if seen else None)
        cause, methods = best.cause(), (each.possible_method() for each in plausible)
        if cause.key == "unknown" and (method := next(filter(None, methods), "")):
            raise UncertainLogError(
                f"{self.readings.log.label} cannot be judged: its updates are not plain SGD's, but "
                f"they suit {method}, which xlgen cannot check. Turn that off, and compare again."
            )
        run = self._with_samples(best.reading, self.right, best.run)
        row = int(np.searchsorted(run.end, best.run.end[best.first]))
        return Diagnosis(best.reading, run, row, cause, observation=best)

    def _holds(self, run: Run) -> bool:
        """Whether a run that checks row by row also does so as a whole."""
        if run.drift(self.right) is None:
            return True
        # A program that rounds its weights as it goes does drift, but from exact rows.
        exact = replace(run, before_error=0 * run.before_error)
        return run.stride == 1 and not self._shows_no_update(run) and exact.follows(self.right)

    def _is_decisive(self, reading: Reading) -> bool:
        """Whether the judged rows would show a gross mistake."""
        if not reading.run.is_coarse and len(reading.run) == len(reading.logged):
            return True
        if not reading.alternatives and self._shows_no_update(reading.run):
            return False
        fits = search(reading, self.task).fits
        return not any(fits(Program(self.task.eta * off)) for off in _GROSSLY_OFF)

    def _shows_no_update(self, run: Run) -> bool:
        """Whether most early updates are too small for the digits."""
        head = run[:_EARLY_ROWS]
        check = head.check(self.right)
        hidden = (np.abs(check.expected - head.before) <= check.allowed).all(axis=1)
        return run.is_coarse and bool(hidden.mean() > 0.8)

    def _without_rounding(self, reading: Reading) -> Diagnosis:
        """Round numbers may be exact ones: a thresholded y moves in multiples of eta."""
        if reading.run.is_still:
            if not reading.run.fits(self.right) and (found := self.known_cause()):
                return found
            raise self._too_few_digits()
        for each in self.readings.ordered:
            exact = replace(each, run=each.run.exact())
            for cause in search(exact, self.task).mistakes() if each.timing.stated else ():
                if cause.key == "thresholded_y":
                    return self._departure(Finding(exact, cause))
        raise self._too_few_digits()

    def _passed(self, reading: Reading, match: Match | None = None) -> Diagnosis:
        """The diagnosis of a run whose judged updates are all right."""
        run = match.run if match else reading.run
        if reading.overflows:
            return Diagnosis(reading, run, len(run), Cause("overflow"))
        # Any sample may have been visited in a gap.
        if run.stride == 1 and not reading.gaps and (match or reading.column):
            sure = np.ones(len(run), dtype=bool)
            skipped = self.task.samples.skipped(match or Match(run, sure, sure), self.right)
            if len(skipped):
                row = min(len(self.task.t) - len(skipped), len(run) - 1)
                cause = Cause("skipped_samples")
                return Diagnosis(reading, run, row, cause, skipped=tuple(skipped.tolist()))
        # Only a start that the user has given is one to depart from.
        if reading.start == "unknown" and self.task.start.any() and reading.logged.end[0] == 1:
            return Diagnosis(reading, run, 0, Cause("other_start"))
        hidden = search(reading, self.task).mistakes() if run.is_coarse else ()
        return Diagnosis(reading, run, rivals=tuple(dict.fromkeys(cause.key for cause in hidden)))

    def _claiming_other_samples(self, inferred: Reading) -> Reading | None:
        """A column called n that does not merely count along the shuffled samples."""
        for reading in self.readings.ordered:
            is_same = reading.timing is inferred.timing and len(reading.run) == len(inferred.run)
            if is_same and reading.has_column_n and not reading.counts_along:
                return reading
        return None

    def _may_be_shuffled(self, reading: Reading) -> bool:
        """Whether rows of several updates are so nearly right that another order could be why."""
        run = reading.run[:_EARLY_ROWS]
        if run.stride == 1 or reading.alternatives or not run.is_coarse:
            return False
        check = run.check(self.right)
        backwards = replace(run, order=run.order[::-1]).check(self.right)
        order_matters = (np.abs(backwards.expected - check.expected) / check.allowed).max()
        return bool(check.excess.max() < min(3 * order_matters + 2, 6))

    def _with_samples(self, reading: Reading, program: Program, known: Run | None = None) -> Run:
        """The reading's run with its samples inferred, except in the rows where they are known."""
        run, alternatives = reading.run, reading.alternatives
        if not alternatives:
            return run
        run = alternatives.match(run, program, _WIDEST_FOR_SHOW).run
        if known is not None and run.stride == 1:
            run.order[np.searchsorted(run.end, known.end)] = known.samples()
        return run

    def _departure(self, finding: Finding) -> Diagnosis:
        """Where the run first parts from plain SGD."""
        reading, cause, scaling = finding
        head, known = reading.run[:_EARLY_ROWS], None
        if cause.key == "decay" and isinstance(reading.alternatives, SampleAlternatives):
            known = reading.alternatives.by_direction(head, head.change)
        run = self._with_samples(reading, cause.program or self.right, known)
        run = replace(run, x=self.task.inputs)
        follows = run.check(self.right).follows
        if follows.all():
            run = run.drift(self.right) or run
            follows = run.check(self.right).follows
        return Diagnosis(reading, run, int(follows.argmin()), cause, scaling=scaling)

    def _too_few_digits(self) -> XlgenError:
        return self._cannot_judge("it has too few digits or rows to show whether it is right")

    def _rows_apart(self, run: Run) -> XlgenError:
        return self._cannot_judge(
            f"its rows are up to {run.stride:,} updates apart, and do not follow from the samples "
            "in turn. The program may shuffle them, or be wrong"
        )

    def _uncertain(self, best: Observation | None) -> XlgenError:
        readings, likeliest = self.readings, self.readings.ordered[0]
        if best and best.first > 1 and best.run.stride == 1:
            logged = best.reading.logged
            row = np.searchsorted(logged.end, best.run.end[best.first])
            line = readings.log.lines[row + (best.reading.start == "printed")]
            return self._cannot_judge(
                f"{readings.log.row_word} {line} does not follow from the row before it, but "
                "updates may be missing there"
            )
        is_named = any(map(readings.role, likeliest.layout))
        if len(set(map(frozenset, readings.layouts))) > 1 or not is_named:
            return self._cannot_judge(
                "xlgen cannot tell which numbers are the weights, since no choice of them follows "
                "SGD on these data. Check that SOURCE is right",
                # The file may be any table of numbers.
                XlgenError,
            )
        if likeliest.run.stride > 1 and not spans_gaps(likeliest.run):
            return self._rows_apart(likeliest.run)
        return self._cannot_judge(
            "its rows do not follow from one another, but they may be several updates apart, "
            "as when a program prints once in each epoch. Check that SOURCE is right"
        )

    def _cannot_judge(self, reason: str, error: type[XlgenError] = UncertainLogError) -> XlgenError:
        return error(
            f"{self.readings.log.label} cannot be judged: {reason}. Print this line after every "
            f"update, where k counts the updates and n is the sample's number: {LOGGING_LINE}"
        )
