"""A logged run, and whether a program explains it within the digits that were printed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xlgen.arrays import Floats, Ints
from xlgen.logs.programs import Program, batch_step

Mask = NDArray[np.bool_]

# A few roundings in single precision.
FLOAT32 = 4 * 2.0**-24
# Printing that is coarser than this can hide in every row an error that adds up over many.
COARSE = 4e-6
# Such drift is sought over spans of these many rows. The other two limits only save time.
_DRIFT_SPANS, _DRIFT_ROWS, _DRIFT_UPDATES = (8, 64), 2048, 600
# Several updates that magnify rounding by more than this prove nothing either way.
_CHAOTIC = 30
# Most programs that do not fit a run fail within this many rows.
_SCREENED_ROWS = 8
# Up to this many weights are perturbed one at a time, to see how rounding spreads.
_NUDGES = 6
# Arrays of this size stay in the processor's cache.
_CHUNK_CELLS = 60_000


class Check(NamedTuple):
    expected: Floats
    allowed: Floats
    # Each row's largest difference, in units of what is allowed.
    excess: Floats
    chaotic: Mask

    @property
    def follows(self) -> Mask:
        return self.excess <= 1

    @property
    def passes(self) -> bool:
        return bool(self.follows.all() and self.chaotic.mean() <= 0.5)


@dataclass(frozen=True)
class Run:
    """Each row goes from `before` to `after`, by the updates from `begin` up to `end`."""

    # The inputs, followed by the bias's 1.
    x: Floats
    t: Floats
    # Update k takes the samples order[k % len(order)], from 0. A short batch is padded with -1.
    order: Ints
    begin: Ints
    end: Ints
    before: Floats
    after: Floats
    # How far printing may have moved each weight.
    before_error: Floats
    after_error: Floats
    # Where each row's updates start in `order`, if that lists only the updates of these rows.
    offsets: Ints | None = None

    def __len__(self) -> int:
        return len(self.begin)

    def __getitem__(self, rows: slice | Ints) -> Self:
        names = ("begin", "end", "before", "after", "before_error", "after_error")
        offsets = None if self.offsets is None else self.offsets[rows]
        return replace(self, offsets=offsets, **{name: getattr(self, name)[rows] for name in names})

    def samples(self, update: int = 0) -> Ints:
        """The batch of samples that each row takes in one of its updates, counted from 0."""
        first = self.begin if self.offsets is None else self.offsets
        return self.order[(first + update) % len(self.order)]

    def with_samples(self, order: Ints) -> Self:
        """The run with these samples: for each row, its updates, and each update's batch."""
        rows, updates, size = order.shape
        return replace(self, order=order.reshape(-1, size), offsets=np.arange(rows) * updates)

    @property
    def change(self) -> Floats:
        return self.after - self.before

    @property
    def continues(self) -> Mask:
        """Whether each row begins where the one above it ends."""
        return np.append(False, self.begin[1:] == self.end[:-1])

    @cached_property
    def stride(self) -> int:
        """The most updates in a row."""
        return int((self.end - self.begin).max())

    @property
    def is_coarse(self) -> bool:
        return bool(self.after_error[:_DRIFT_ROWS].max() > COARSE)

    @property
    def is_still(self) -> bool:
        return bool((self.after == self.before).all())

    def exact(self) -> Self:
        """The run as if printing had not rounded it."""
        return replace(self, before_error=0 * self.before_error, after_error=0 * self.after_error)

    @cached_property
    def start_error(self) -> Floats:
        """How far the program's own weights may lie from `before`."""
        drift = FLOAT32 * np.sqrt(self.end - self.begin)[:, None]
        size = np.maximum(np.abs(self.before), np.abs(self.after))
        return np.asarray(self.before_error + drift * size)

    @cached_property
    def rounding(self) -> Floats:
        """What printing, and single precision, can make of a row whose update is exact."""
        return self.start_error + self.after_error + 1e-30

    def spread(self, count: int) -> Self:
        """At most `count` rows, from the first to the last, lying closer early on."""
        if len(self) <= count:
            return self
        if count not in self._spreads:
            rows = np.linspace(0, 1, count) ** 2 * (len(self) - 1)
            self._spreads[count] = self[np.unique(rows.astype(np.int64))]
        return self._spreads[count]

    @cached_property
    def _spreads(self) -> dict[int, Self]:
        """Kept because each of some fifty programs is first tried on the same few rows."""
        return {}

    def thinned(self) -> Iterator[Self]:
        """The run as if fewer of its rows had been printed, where that can show more."""
        head = self[:_DRIFT_ROWS]
        for span in _DRIFT_SPANS if self.is_coarse and len(self) > 1 else ():
            if span * head.stride <= _DRIFT_UPDATES:
                first = np.flatnonzero((np.arange(len(head)) % span == 0) | ~head.continues)
                last = head[np.append(first[1:], len(head)) - 1]
                yield replace(
                    head[first], end=last.end, after=last.after, after_error=last.after_error
                )

    def advance(self, program: Program, weights: Floats) -> Floats:
        """Make each row's updates. `weights` may stack several sets, each shaped as `before`."""
        lengths = self.end - self.begin
        shortest, (period, size) = lengths.min(), self.order.shape
        for i in range(lengths.max()):
            if size == 1:
                n = self.samples(i)[:, 0]
                moved = program.rule(weights, self.x[n], self.t[n, None], program.eta)
            else:
                n = self.samples(i) if period > 1 else self.order
                share = (n >= 0) / (n >= 0).sum(axis=1, keepdims=True)
                moved = batch_step(weights, self.x[n], self.t[n], share, program.eta)
            weights = moved if i < shortest else np.where((i < lengths)[:, None], moved, weights)
        return weights

    def check(self, program: Program) -> Check:
        """Work each row out from the log's own previous row."""
        rows = max(_CHUNK_CELLS // (self.x.shape[1] + self.order.shape[1]), _SCREENED_ROWS)
        if len(self) > rows and np.ndim(program.eta) == 0:
            parts = [self[at : at + rows].check(program) for at in range(0, len(self), rows)]
            return Check(*map(np.concatenate, zip(*parts, strict=True)))
        single = self.stride == self.order.shape[1] == 1
        rounding, start_error = self.rounding, self.start_error
        if single:
            # A rule sees the weights through z, which these nudges move furthest.
            x = self.x[self.samples()[:, 0]]
            nudges = np.sign(x) * start_error * np.array([0, 1, -1])[:, None, None]
        else:
            x = np.abs(self.x[:: len(self.x) // 100 + 1]).max(axis=0)
            x = x * np.sqrt(self.end - self.begin)[:, None]
            start_error = start_error + FLOAT32 * np.abs(program.eta) * x
            nudges = _directions(self.x.shape[1]) * start_error
        starts = self.before + nudges
        changes = self.advance(program, starts) - starts
        responses = np.abs(changes[1:] - changes[0])
        if single:
            response = responses.max(axis=0)
        elif self.x.shape[1] <= _NUDGES:
            response = 1.5 * responses.sum(axis=0)
        else:
            response = 2 * np.sqrt((responses**2).sum(axis=2, keepdims=True)).max(axis=0)
        allowed = rounding + response + FLOAT32 * np.abs(program.eta * x)
        expected = self.before + changes[0]
        excess = np.fmin((np.abs(self.after - expected) / allowed).max(axis=1), np.inf)
        if single:
            return Check(expected, allowed, excess, np.zeros(len(self), dtype=bool))
        chaotic = (self.end - self.begin > 1) & (
            responses.max(axis=(0, 2)) > _CHAOTIC * start_error.max(axis=1)
        )
        if chaotic.any():
            allowed = np.where(chaotic[:, None], allowed + np.abs(self.after - expected), allowed)
        return Check(expected, allowed, np.where(chaotic, 0, excess), chaotic)

    def follows(self, program: Program) -> bool:
        """Whether a program explains each row. Most fail within a few, so those come first."""
        screen = self.spread(_SCREENED_ROWS)
        return (screen is self or bool(screen.check(program).follows.all())) and (
            self.check(program).passes
        )

    def drift(self, program: Program) -> Self | None:
        """A thinned run in which small differences from a program have added up, if any."""
        return next((run for run in self.thinned() if not run.check(program).follows.all()), None)

    def fits(self, program: Program) -> bool:
        """Whether a program explains each row, and also the run as a whole."""
        return self.follows(program) and self.drift(program) is None


@cache
def _directions(width: int) -> Floats:
    """No nudge, and then one along each weight or, for many weights, a few along all at once."""
    if width <= _NUDGES:
        directions = np.eye(width)
    else:
        directions = np.sign(np.sin(np.outer(np.arange(1, 4), np.arange(1, width + 1)) ** 2))
    return np.vstack([np.zeros(width), directions])[:, None, :]
