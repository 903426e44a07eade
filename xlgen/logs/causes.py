"""Finds every known mistake, and every other sound method, that explains a logged run."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.logs import programs, sample_order
from xlgen.logs.programs import Program
from xlgen.logs.run import Run
from xlgen.logs.sample_order import Menu, Samples

_BATCH_SIZES = (*range(2, 17), 20, 25, 30, 32, 40, 50, 64, 100, 128, 200, 256, 512)
_USUAL_PENALTIES = (1e-5, 1e-4, 1e-3, 0.01, 0.1)
_FITTED_ROWS, _BATCH_ROWS, _DIRECTED_ROWS, _PROBED_ROWS = 300, 200, 60, 16
# Some value of a parameter fits almost any one row.
_FEWEST_ROWS = 3
# Rows of more updates than this are too slow to fit a rate for every size of batch.
_SHORT_STRIDE = 4
# And rows of more than this are slow to try with any program.
SLOW_STRIDE = 50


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


@dataclass(frozen=True)
class Search:
    """`menu` holds what each row may have done, if the run's own order is not to be trusted."""

    run: Run
    eta: float
    menu: Menu | None = None

    def fits(self, program: Program) -> bool:
        return self.menu.fits(self.run, program) if self.menu else self.run.fits(program)

    def mistakes(self) -> Iterator[Cause]:
        """Those without a parameter."""
        rows, width = self.run.x.shape
        # With z = 0 in doubt, a perceptron could always be said not to move.
        exact = replace(self, run=self.run.exact()) if self.run.is_still else self
        for key, program in programs.mistaken(self.eta, rows, width - 1):
            if (exact if key == "thresholded_y" else self).fits(program):
                yield Cause(key, program)

    def causes(self) -> list[Cause]:
        if self.run.is_still:
            return list(self.mistakes())
        rates = list(self.other_rates())
        if rates and self.run.stride > SLOW_STRIDE and not self.run.is_coarse:
            # Many digits that agree after many updates leave no rival, but for a better name.
            named = (Cause(key, each) for key, each in programs.misrated(self.eta, len(self.run.t)))
            return [cause for cause in named if cause.program and self.fits(cause.program)] or rates
        found = list(self.mistakes())
        if not any(cause.key in ("divided_by_n", "flipped_sign") for cause in found):
            found += rates
        return [*found, *self._penalties(), *self._decay()]

    def _known(self, sign: int = 1) -> Run:
        """Rows to fit a parameter to, with their samples as near as they can be told."""
        if isinstance(self.menu, Samples):
            run = self.run.spread(_DIRECTED_ROWS)
            # A change that is lost in the rounding points nowhere.
            clear = np.flatnonzero((np.abs(run.after - run.before) > 10 * run.rounding).any(axis=1))
            return self.menu.by_direction(run[clear] if len(clear) > _FEWEST_ROWS else run, sign)
        run = self.run[: _FITTED_ROWS if self.run.stride == 1 else _DIRECTED_ROWS // 4]
        return self.menu.match(run, Program(sign * self.eta)).run if self.menu else run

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
        longer = [] if self.menu else [_least_squares(run, make, value) for run in known.thinned()]
        values = [each for each in (*longer, value) if each]
        return [float(f"{each:.{digits}g}") for digits in range(1, 8) for each in values]

    def other_rates(self) -> Iterator[Cause]:
        for sign in (1, -1) if self.menu else (1,):
            rates = self._estimates(Program, sign * self.eta, sign)
            if eta := self._first_fitting(Program, (r for r in rates if r != self.eta)):
                key = "other_eta" if eta > 0 else "flipped_other_eta"
                evident = not self.fits(Program(eta * 1.5))
                yield Cause(key, Program(eta), abs(eta), freedom=1, evident=evident)
                return

    def _penalties(self) -> Iterator[Cause]:
        for bias in (False, True) if len(self.run) >= _FEWEST_ROWS else ():
            make = partial(programs.penalised, self.eta, bias=bias)
            values = [*self._estimates(make, 1e-3), *(_USUAL_PENALTIES if self.menu else ())]
            if alpha := self._first_fitting(make, (value for value in values if value > 0)):
                yield Cause("l2", make(alpha), parameter=alpha, freedom=1)
                return

    def _decay(self) -> Iterator[Cause]:
        """Any schedule: each row has a rate of its own, and those must never rise."""
        run = self._known() if self.menu else self.run
        if len(run) > _PROBED_ROWS and not _own_rates(run.spread(_PROBED_ROWS), self.eta):
            return
        if len(run) <= _FEWEST_ROWS or not (measured := _own_rates(run, self.eta)):
            return
        rates, doubt = measured
        ceiling, floor = np.minimum.accumulate(rates + doubt), rates - doubt
        if (ceiling < floor).any() or ceiling[-1] <= 0:
            return
        if ceiling[-2] >= self.eta and not self._may_fall_unseen():
            return
        from_eta = floor.max() <= self.eta <= ceiling[0]
        falls = floor.max() > ceiling[-1]
        if not (from_eta or falls):
            return
        sharp = np.flatnonzero(doubt < rates / 20)
        evident = bool(falls and len(sharp) > max(_FEWEST_ROWS, len(run) // 3))
        first, last = (float(f"{r:.3g}") for r in rates[sharp[[0, -1]] if evident else [0, -1]])
        start = None if from_eta else first
        yield Cause("decay", None, start, last, 2 - from_eta, evident)

    def _may_fall_unseen(self) -> bool:
        """Whether a rate that falls too slowly for any one row to show it suits longer spans."""
        longer = None if self.menu else next(self.run.thinned(), None)
        if longer is None or not (measured := _own_rates(longer, self.eta)):
            return False
        rates, doubt = measured
        return bool((rates - doubt).max() <= self.eta and rates.mean() < self.eta)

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
                    rates = [*rates, *fitted * is_testable] if fitted or search.menu else []
                if size > 1 and (
                    eta := search._first_fitting(Program, (r for r in rates if r > 0))
                ):
                    key = "batch" if size == rows else "mini_batch"
                    other = None if eta == self.eta else eta
                    yield Cause(key, None, other, size, 1 + (eta not in rates[:2]))
                    break

    def _batched(self, size: int, by_epoch: bool) -> Iterator["Search"]:
        run, rows = self.run[:_BATCH_ROWS], len(self.run.t)
        per_epoch = -(-rows // size)
        if by_epoch:
            run = replace(run, begin=run.begin // rows * per_epoch, end=run.end // rows * per_epoch)
        in_turn: Ints = np.arange(per_epoch * size).reshape(per_epoch, size)
        yield Search(replace(run, order=np.where(in_turn < rows, in_turn, -1)), self.eta)
        if rows % size and not by_epoch:
            round_and_round = np.arange(min(rows, int(run.end[-1])) * size) % rows
            yield Search(replace(run, order=round_and_round.reshape(-1, size)), self.eta)
        if run.stride == 1 and size < rows and (menu := sample_order.batches(rows, size)):
            yield Search(run, self.eta, menu)


def _slopes(
    run: Run, program: Program, nearby: Program, step: float | Floats
) -> tuple[Floats, Floats]:
    """Each weight's difference from a program, and its slope, in units of its rounding."""
    expected, trust = run.advance(program, run.before), 1 / run.rounding
    # A weight that is exactly 0 must not outweigh the rest.
    trust = np.minimum(trust, 1e9 / (np.abs(run.after).max() + 1e-300))
    slope = (run.advance(nearby, run.before) - expected) / step
    return (run.after - expected) * trust, slope * trust


def _least_squares(run: Run, make: Callable[[float], Program], value: float) -> float | None:
    """The best value of a parameter, or None if even that leaves most of the difference."""
    for attempt in range(10):
        step = abs(value) * 1e-6 + 1e-12
        residual, slope = _slopes(run, make(value), make(value + step), step)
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


def _own_rates(run: Run, eta: float) -> tuple[Floats, Floats] | None:
    """Each row's learning rate and how far that may be off, if some rate fits every row."""
    rates = np.full((len(run), 1), eta)
    for attempt in range(1 if run.stride == 1 else 8):
        residual, slope = _slopes(run, Program(rates), Program(rates + eta * 1e-7), eta * 1e-7)
        change = ((residual * slope).sum(axis=1) / ((slope**2).sum(axis=1) + 1e-300))[:, None]
        left = ((residual - change * slope) ** 2).sum()
        if attempt and left > max((residual**2).sum() / 4, 100 * residual.size):
            return None
        rates = rates + change
    check = run.check(Program(rates))
    # Least squares can leave one weight a little further off than the best rate would.
    if (check.excess > 2).any() or check.chaotic.any():
        return None
    step = eta * 1e-7
    slope = (run.advance(Program(rates + step), run.before) - check.expected) / step
    return rates[:, 0], 2 / ((np.abs(slope) / check.allowed).max(axis=1) + 1e-300)
