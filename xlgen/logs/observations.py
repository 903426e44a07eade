"""What a log shows when no known cause fits it, and whether that proves the program wrong.

A row that does not follow proves nothing by itself: the columns may be other numbers, updates may
be missing before it, or the program may use a method that xlgen does not know.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from xlgen.logs import unchecked_methods as signs
from xlgen.logs.causes import Cause
from xlgen.logs.movements import Movement, movements
from xlgen.logs.programs import MOST_SHRINKAGE, WRONG_RESIDUALS, Program, right_residual
from xlgen.logs.rates import Rates, factor_of_y, predictions, row_rates
from xlgen.logs.readings import Reading, Readings, spans_gaps
from xlgen.logs.run import Mask, Run
from xlgen.logs.sample_guesses import guessed_samples
from xlgen.logs.sample_order import SampleAlternatives

# A row is clearly off past this many times what rounding allows.
CLEARLY_OFF = 5
# A row confirms a reading if it would agree by chance less often than this.
_BY_CHANCE = 0.01
_FEWEST_CONFIRMING_ROWS = 3
# Wrong rows that make up no more than this share may each have a gap before them.
_FEW = 0.2
# The rows that are studied: this many in all, of which this many precede the first departure.
_STUDIED_ROWS, _LEADING_ROWS = 160, 40
# Inferring samples tries each one on each row. Large data get fewer rows, to bound this product.
_MOST_TRIED_CELLS = 4_000_000
# This many samples, and the likeliest, are tried as the first of two updates in a row.
_MOST_FIRST_SAMPLES = 20


class Observation:
    """The rows around the first departure from plain SGD, under one reading and set of samples."""

    def __init__(self, readings: Readings, reading: Reading, run: Run) -> None:
        self._readings, self.reading, self.run = readings, reading, run
        self._eta = readings.task.eta
        self._check = run.check(Program(self._eta))
        self._departs = ~self._check.follows
        self.wrong_cells = np.abs(run.after - self._check.expected) > self._check.allowed
        self.first = int(self._departs.argmax())
        self._options = len(reading.alternatives.options) if reading.alternatives else 1
        # The key of a known mistake in t - y, if the movements hold only with it.
        self.wrong_residual, self.movements = self._describe()

    def _describe(self) -> tuple[str, list[Movement | None]]:
        run = self.run
        found = list(movements(run, self._eta, right_residual)) if run.stride == 1 else []
        # With few digits or free samples, a wrong residual times a factor can pass for anything.
        is_exact = not (run.is_coarse or self.reading.alternatives)
        if found and not any(each and each.factor for each in found) and is_exact:
            for key, residual in WRONG_RESIDUALS:
                if all(movements(run, self._eta, residual)):
                    return key, list(movements(run, self._eta, residual))
        return "", found

    @cached_property
    def _any_rates(self) -> Rates | None:
        is_enough = self.run.stride == 1 and len(self.run) > _FEWEST_CONFIRMING_ROWS
        return row_rates(self.run, self._eta) if is_enough else None

    @cached_property
    def rates(self) -> Rates | None:
        """Each row's rate, if every change points along its sample's x, and not by chance."""
        if self._takes_one_sample or self._points_along_x.mean() < 0.3:
            return None
        return self._any_rates

    @property
    def is_fully_described(self) -> bool:
        return bool(self.movements) and all(self.movements) and self._weights_confirm

    @property
    def score(self) -> float:
        """How much of the log this explains, less a handicap for each liberty that it takes."""
        reading = self.reading
        liberties = (reading.alternatives, not reading.timing.stated, not reading.is_likely)
        described = sum(map(bool, self.movements)) / self.run.x.shape[1] * self._weights_confirm
        explained = self._check.follows.mean() + 2 * described + 1.5 * bool(self.rates)
        return float(explained) - 0.1 * sum(map(bool, liberties))

    @property
    def is_clear(self) -> bool:
        """Whether some row is further off than a little more rounding would explain."""
        return bool(self._check.excess.max() > CLEARLY_OFF)

    @property
    def is_certain(self) -> bool:
        """Whether we know which number is which weight, and that the departure is no gap."""
        if self.run.stride > 1:
            return bool(self.reading.timing.stated and self._right_rows.mean() >= 0.8)
        # What the right rows show says nothing about a few wrong ones, which may be gaps.
        if self._departs.mean() > _FEW and (self._weights_confirm or self.rates):
            return True
        # The first row rests on the start, which the log does not show.
        if self.reading.start == "meant" and self.run.begin[self.first] == 0:
            return False
        return self._is_labelled or self._other_rows_confirm

    @property
    def _is_labelled(self) -> bool:
        """Whether the log itself names each weight and each sample, and counts the updates."""
        reading, readings = self.reading, self._readings
        is_named = len(readings.layouts) == 1 and all(map(readings.role, reading.layout))
        is_counted = reading.timing.counted and self._departs.mean() > 0.5
        # Few digits would hide the signs of a sound method.
        return (
            is_named and is_counted and readings.names_samples(reading) and not self.run.is_coarse
        )

    @cached_property
    def _takes_one_sample(self) -> bool:
        """Rows that are epochs apart change smoothly, and so suit the same inferred sample."""
        _, t, _ = predictions(self.run)
        return bool(self.reading.alternatives and np.count_nonzero(np.diff(t)) < 3)

    @cached_property
    def _right_rows(self) -> Mask:
        """The rows that follow, in more digits than chance would give."""
        check = self._check
        chance = np.minimum(check.allowed / np.abs(self.run.change), 1).prod(axis=1)
        return np.asarray(check.follows & ~check.chaotic & (self._options * chance < _BY_CHANCE))

    @cached_property
    def _points_along_x(self) -> Mask:
        """The rows whose change is a multiple of their sample's x, as only one update's is."""
        x, _, _ = predictions(self.run)
        change, rounding = self.run.change, self.run.rounding
        left = np.abs(change - change[:, -1:] * x)
        is_parallel = (left <= rounding + rounding[:, -1:] * np.abs(x)).all(axis=1)
        share = 2 * rounding[:, :-1] / np.abs(change).max(axis=1, keepdims=True)
        chance = self._options * np.minimum(share, 1).prod(axis=1)
        return np.asarray(is_parallel & (chance < 5 * _BY_CHANCE))

    @cached_property
    def _weights_confirm(self) -> bool:
        """Whether some weight moves by one update's (t - y) in every row, in enough digits."""
        x, t, y = predictions(self.run)
        steps, rounding = np.abs(self._eta * (t - y)[:, None] * x), self.run.rounding
        steps = steps * self.run.change.any(axis=1, keepdims=True)
        enough = max(_FEWEST_CONFIRMING_ROWS + 1, len(self.run) // 5)
        confirming = sum(
            (abs(movement.factor) * steps[:, movement.input] > 20 * rounding[:, j]).sum() >= enough
            for j, movement in enumerate(self.movements)
            if movement and not self._takes_one_sample
            # A regression with further terms can fit one weight of any smooth run.
            if all(self.movements) or not (movement.growth or movement.carry)
        )
        # Where each row's sample is free to choose, one weight can be made to fit.
        return bool(confirming >= (2 if self.reading.alternatives else 1))

    @property
    def _other_rows_confirm(self) -> bool:
        """Whether right rows confirm the reading, and the first wrong row is one update as well."""
        right, first = self._right_rows, self.first
        if right.sum() < max(min(_FEWEST_CONFIRMING_ROWS, len(right) - 2), len(right) // 5, 1):
            return False
        # A sample number that starts again says nothing of how many epochs went by.
        timing, within_epoch = self.reading.timing, self.run.begin % len(self.run.t) > 0
        is_counted = timing.counted and (
            not timing.wraps or (self._departs & within_epoch)[first : first + 2].any()
        )
        # Updates that are missing from the log would have moved all the weights, and off x.
        is_one_update = self.wrong_cells[first].mean() <= 0.5 or self._points_along_x[first]
        # Wrong rows that lead the log may be a warm-up.
        return bool(is_counted or (first and is_one_update and not self._is_two_updates(first)))

    def _is_two_updates(self, row: int) -> bool:
        """On sparse inputs, a row whose previous line is lost can look like one wrong update."""
        samples, right = self._readings.task.samples, Program(self._eta)
        firsts = np.append(samples.options[:_MOST_FIRST_SAMPLES], self.run.samples()[row])
        tries = self.run[np.full(len(firsts), row)].with_samples(firsts[:, None, None])
        rest = replace(tries, before=tries.advance(right, tries.before))
        return any(samples.fits(rest[i : i + 1], right) for i in range(len(rest)))

    def cause(self) -> Cause:
        """The documented cause that the movements or the rates amount to, or `unknown`."""
        is_throughout = self.is_fully_described and self._departs.mean() > _FEW
        if is_throughout and not self.wrong_residual and (method := self._method()):
            return method
        if self.rates and len(self.run) - self.first > _FEWEST_CONFIRMING_ROWS:
            values, errors = (each[self.first :] for each in self.rates)
            for digits in range(1, 8):
                rate = float(f"{values[errors.argmin()]:.{digits}g}")
                if rate > self._eta and (np.abs(values - rate) <= errors).all():
                    return Cause("other_eta", eta=rate)
        return Cause("unknown")

    def _method(self) -> Cause | None:
        """Momentum or a penalty, if all weights move alike."""
        inputs, factor, growth, carry = np.array(self.movements).T
        is_alike = np.ptp(factor) < 0.1 * factor.min() and np.ptp(carry) < 0.05
        if not is_alike or (inputs != np.arange(len(inputs))).any():
            return None
        if growth.min() <= -MOST_SHRINKAGE or growth.max() > 1e-6:
            return None
        eta = None if factor[-1] == 1 else float(f"{self._eta * factor[-1]:.7g}")
        if carry.min() > 0 and carry.max() < 1:
            return Cause("momentum", eta=eta, parameter=float(carry[-1]))
        if growth.any() and not carry.any():
            alpha = -growth.min() / (eta or self._eta)
            return Cause("l2", eta=eta, parameter=float(f"{alpha:.4g}"))
        return None

    def possible_method(self) -> str:
        """A kind of sound method that xlgen cannot check and that the rows suit, in words."""
        if self.run.stride > 1 or self.is_fully_described or self._departs.sum() < 3:
            return ""
        run, is_inferred = self.run, bool(self.reading.alternatives)
        if signs.is_clipped(run, self._check):
            return "gradient clipping"
        if self._any_rates:
            is_schedule = signs.is_schedule(run, self._any_rates, is_inferred=is_inferred)
            return "a schedule for the rate" if is_schedule and not self.factor_of_y else ""
        if signs.is_penalised(run, self._check):
            return "a penalty other than L2"
        if self._weights_confirm or self._departs.mean() <= 0.5:
            return ""
        if signs.is_adaptive(run, self._eta):
            return "an optimiser such as Adam"
        return "shuffled mini-batches" if signs.mixes_samples(run, self._eta) else ""

    @cached_property
    def factor_of_y(self) -> str | None:
        if not self.rates or len(self.rates.known_within(0.005)) < len(self.run) / 2:
            return None
        return factor_of_y(self.run, self.rates)


def observations(readings: Readings) -> Iterator[Observation]:
    right = Program(readings.task.eta)
    for reading in (*readings.ordered, *readings.shuffled):
        run, alternatives = reading.run, reading.alternatives
        if spans_gaps(run) or (run.stride > 1 and not reading.timing.stated):
            continue
        # Most readings depart at once, so the whole log is checked only if its head follows.
        for part in (run[: _LEADING_ROWS if run.stride == 1 else 4], run):
            follows = (
                alternatives.match(part, right).found if alternatives else part.check(right).follows
            )
            if not follows.all():
                break
        first = int(follows.argmin())
        if follows.all() or (run.stride > 1 and first == 0):
            continue
        rows = _STUDIED_ROWS
        if isinstance(alternatives, SampleAlternatives):
            rows = int(np.clip(_MOST_TRIED_CELLS // run.x.size, 12, rows))
        run = run[max(first - rows * _LEADING_ROWS // _STUDIED_ROWS, 0) :][:rows]
        if isinstance(alternatives, SampleAlternatives):
            guesses = list(guessed_samples(run, alternatives, readings.task.eta))
        else:
            guesses = [alternatives.match(run, right).run if alternatives else run]
        yield from (Observation(readings, reading, guess) for guess in guesses)
