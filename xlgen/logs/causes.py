"""Finds every known mistake, and every other sound method, that explains a logged run."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Ints
from xlgen.logs import programs, sample_order
from xlgen.logs.programs import Program
from xlgen.logs.rates import Schedule, falling_schedule, slopes
from xlgen.logs.run import Run
from xlgen.logs.sample_order import Alternatives, SampleAlternatives

# The causes that are no mistake.
_SOUND = (
    *("batch", "mini_batch", "l2", "decay", "momentum", "other_start"),
    *("unscaled", "unscaled_sequential", "scaled", "sample_deviation", "min_max", "other_scaling"),
)
# The sizes that people choose.
_BATCH_SIZES = (*range(2, 17), 20, 25, 30, 32, 40, 50, 64, 100, 128, 200, 256, 512)
# A penalty hides the direction that tells a shuffled sample, so these are tried as well.
_USUAL_PENALTIES = (1e-5, 1e-4, 1e-3, 0.01, 0.1)
# How many rows are enough for each estimate. More would only take longer.
_FITTED_ROWS, _BATCH_ROWS, _DIRECTED_ROWS, _PROBED_ROWS = 300, 200, 60, 16
# Some value of a parameter fits almost any one row.
_FEWEST_ROWS = 3
# Rows of more updates than this are too slow to fit a rate for every size of batch.
_SHORT_STRIDE = 4
# And rows of more than this are slow to try with any program.
SLOW_STRIDE = 50
# Past this, a program takes a second to try, so only other rates and batches are tried.
_SLOWEST_STRIDE = 2000


class Cause(NamedTuple):
    key: str
    program: Program | None = None
    # The learning rate, if it is not the one that was meant.
    eta: float | None = None
    # The size of a batch, a penalty, or the rate that a decay ends at.
    parameter: float | None = None
    # How many numbers were chosen to make it fit. It is no rival to a cause that needs fewer.
    freedom: int = 0
    # False if it fits only because the digits are too few to rule it out.
    evident: bool = True
    schedule: Schedule | None = None

    @property
    def is_sound(self) -> bool:
        return self.key in _SOUND


@dataclass(frozen=True)
class CauseSearch:
    """Tries causes on a run. With `alternatives`, its samples are inferred for each cause."""

    run: Run
    eta: float
    alternatives: Alternatives | None = None

    def fits(self, program: Program) -> bool:
        return (
            self.alternatives.fits(self.run, program)
            if self.alternatives
            else self.run.fits(program)
        )

    def mistakes(self) -> Iterator[Cause]:
        """Those without a parameter."""
        rows, width = self.run.x.shape
        # With z = 0 in doubt, a perceptron could always be said not to move.
        exact = replace(self, run=self.run.exact()) if self.run.is_still else self
        # A program that recomputes y for each weight costs as much as that many others.
        singly = self.run.stride <= SLOW_STRIDE or self.run.stride * width <= _SLOWEST_STRIDE
        for key, program in programs.mistaken(self.eta, rows, width - 1, singly=singly):
            if (exact if key == "thresholded_y" else self).fits(program):
                yield Cause(key, program)

    def causes(self) -> list[Cause]:
        if self.run.is_still:
            return list(self.mistakes())
        rates = list(self.other_rates())
        is_settled = rates and self.run.stride > SLOW_STRIDE and not self.run.is_coarse
        if is_settled or self.run.stride > _SLOWEST_STRIDE:
            # Many digits that agree after many updates leave no rival, but for a better name.
            named = (Cause(key, each) for key, each in programs.misrated(self.eta, len(self.run.t)))
            return [c for c in named if rates and c.program and self.fits(c.program)] or rates
        found = list(self.mistakes())
        if not any(cause.key in ("divided_by_n", "flipped_sign") for cause in found):
            found += rates
        return [*found, *self._penalties(), *self._decay()]

    def _known(self, sign: int = 1) -> Run:
        """Rows to fit a parameter to, with their samples as near as they can be told."""
        if isinstance(self.alternatives, SampleAlternatives):
            return _by_direction(self.run.spread(_DIRECTED_ROWS), self.alternatives, sign)
        run = self.run[: _FITTED_ROWS if self.run.stride == 1 else _DIRECTED_ROWS // 4]
        return (
            self.alternatives.match(run, Program(sign * self.eta)).run if self.alternatives else run
        )

    def _first_fitting(
        self, make: Callable[[float], Program], values: Iterable[float]
    ) -> float | None:
        return next((value for value in dict.fromkeys(values) if self.fits(make(value))), None)

    def _estimates(
        self, make: Callable[[float], Program], guess: float, sign: int = 1
    ) -> list[float]:
        known = self._known(sign)
        value = _least_squares(known, make, guess)
        if value is None or np.median(known.spread(_PROBED_ROWS).check(make(value)).excess) > 2:
            return []
        longer = (
            []
            if self.alternatives
            else [_least_squares(run, make, value) for run in known.thinned()]
        )
        values = [each for each in (*longer, value) if each]
        return [float(f"{each:.{digits}g}") for digits in range(1, 8) for each in values]

    def other_rates(self) -> Iterator[Cause]:
        for sign in (1, -1) if self.alternatives else (1,):
            rates = self._estimates(Program, sign * self.eta, sign)
            if eta := self._first_fitting(Program, (r for r in rates if r != self.eta)):
                key = "other_eta" if eta > 0 else "flipped_other_eta"
                evident = not self.fits(Program(eta * 1.5))
                yield Cause(key, Program(eta), abs(eta), freedom=1, evident=evident)
                return

    def _penalties(self) -> Iterator[Cause]:
        for bias in (False, True) if len(self.run) >= _FEWEST_ROWS else ():
            make = partial(programs.penalised, self.eta, bias=bias)
            values = [
                *self._estimates(make, 1e-3),
                *(_USUAL_PENALTIES if self.alternatives else ()),
            ]
            sound = (value for value in values if 0 < value * self.eta < programs.MOST_SHRINKAGE)
            if alpha := self._first_fitting(make, sound):
                yield Cause("l2", make(alpha), parameter=alpha, freedom=1)
                return

    def _decay(self) -> Iterator[Cause]:
        run = self.run
        if isinstance(self.alternatives, SampleAlternatives):
            # Neighbouring rows show the rate within an epoch, and distant ones show its end.
            rows = np.union1d(run.spread(_DIRECTED_ROWS).begin, run.begin[:_DIRECTED_ROWS])
            run = _by_direction(run[np.searchsorted(run.begin, rows)], self.alternatives)
        elif self.alternatives:
            run = self._known()
        if found := falling_schedule(run, self.eta, is_whole=not self.alternatives):
            first = None if found.starts_at_eta else found.first
            freedom = 1 + (first is not None) + found.restarts + (found.alpha > 0)
            yield Cause("decay", None, first, found.last, freedom, found.evident, found)

    def batches(self, by_epoch: bool) -> Iterator[Cause]:
        """Each update of the run may be a batch step or, `by_epoch`, each N of them one pass."""
        rows = len(self.run.t)
        for size in (*(size for size in _BATCH_SIZES if size < rows), rows):
            for search in self._batched(size, by_epoch):
                rates = [self.eta, float(f"{self.eta * size:.12g}")]
                if (search.run.stride <= _SHORT_STRIDE or size == rows) and not self.run.is_still:
                    # The least-squares rate also screens those two, at half their cost.
                    fitted = search._estimates(Program, self.eta)
                    is_testable = len(search.run) > _FEWEST_ROWS
                    rates = [*rates, *fitted * is_testable] if fitted or search.alternatives else []
                if size > 1 and (
                    eta := search._first_fitting(Program, (r for r in rates if r > 0))
                ):
                    key = "batch" if size == rows else "mini_batch"
                    other = None if eta == self.eta else eta
                    yield Cause(key, None, other, size, 1 + (eta not in rates[:2]))
                    break

    def _batched(self, size: int, by_epoch: bool) -> Iterator["CauseSearch"]:
        run, rows = self.run[:_BATCH_ROWS], len(self.run.t)
        per_epoch = -(-rows // size)
        if by_epoch:
            run = replace(run, begin=run.begin // rows * per_epoch, end=run.end // rows * per_epoch)
        in_turn: Ints = np.arange(per_epoch * size).reshape(per_epoch, size)
        yield CauseSearch(replace(run, order=np.where(in_turn < rows, in_turn, -1)), self.eta)
        if rows % size and not by_epoch:
            round_and_round = np.arange(min(rows, int(run.end[-1])) * size) % rows
            yield CauseSearch(replace(run, order=round_and_round.reshape(-1, size)), self.eta)
        if run.stride == 1 and size < rows and (alternatives := sample_order.batches(rows, size)):
            yield CauseSearch(run, self.eta, alternatives)


def _by_direction(run: Run, samples: SampleAlternatives, sign: int = 1) -> Run:
    """The rows that point to a sample, each with that sample. Tiny changes point nowhere."""
    clear = np.flatnonzero((np.abs(run.change) > 10 * run.rounding).any(axis=1))
    run = run[clear] if len(clear) > _FEWEST_ROWS else run
    return samples.by_direction(run, sign * run.change)


def _least_squares(run: Run, make: Callable[[float], Program], value: float) -> float | None:
    """The best value of a parameter, or None if even that leaves most of the difference."""
    for attempt in range(10):
        step = abs(value) * 1e-6 + 1e-12
        residual, slope = slopes(run, make(value), make(value + step), step)
        change = float((residual * slope).sum() / (slope**2).sum())
        left = np.abs(residual - change * slope)
        is_linear = run.stride == 1
        hopeless = np.median(left.max(axis=1)) > 30 and (left**2).sum() > (residual**2).sum() / (
            4 if attempt or is_linear else 1.2
        )
        if hopeless or not np.isfinite(change):
            return None
        value += change
        if is_linear or abs(change) < abs(value) * 1e-7:
            break
    return value
