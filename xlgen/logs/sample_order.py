"""Infers the samples behind each row of a log that does not name them."""

import math
from functools import cached_property
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.logs.programs import Program
from xlgen.logs.run import Mask, Run

# Among more orders or batches than this, some would fit a row by chance.
_MOST_OPTIONS = 200
# A few options are all tried. Among more, a window around the likeliest widens until one fits.
_TRIED_AT_ONCE, _FIRST_WINDOW, _WIDENING = 32, 4, 6
# How many pairs of a row and an option are checked at once.
_CHUNK_PAIRS = 30_000
# To save time, all rows are searched up to this width, and only this many rows in full.
_WIDEST_FOR_ALL, _SEARCHED_IN_FULL = 24, 50
# A sample counts as skipped if a random order would miss so many less often than this.
_BY_CHANCE = 1e-5


class Match(NamedTuple):
    # The run with the nearest option filled in for each row.
    run: Run
    found: Mask
    # Whether no other option was seen to fit.
    sure: Mask


class Alternatives:
    """What a row may have done: for each option, its updates, and each update's samples."""

    def __init__(self, options: Ints) -> None:
        self.options = options

    def _centres(self, run: Run) -> Ints:
        """For each row, the option around which to search."""
        return np.zeros(len(run), dtype=np.int64)

    def choosing(self, run: Run, choices: Ints) -> Run:
        return run.with_samples(self.options[choices])

    def _try(self, run: Run, program: Program, centres: Ints, width: int) -> tuple[Ints, Ints]:
        """The best of the options near each centre, and how many of them fit."""
        first = np.clip(centres - width // 2, 0, len(self.options) - width)
        best, fitting, rows = [], [], max(_CHUNK_PAIRS // width, 1)
        for at in range(0, len(run), rows):
            choices = first[at : at + rows, None] + np.arange(width)
            pairs = run[np.repeat(np.arange(len(choices)) + at, width)]
            check = self.choosing(pairs, choices.ravel()).check(program)
            excess = np.where(check.chaotic, np.inf, check.excess).reshape(-1, width)
            best.append(choices[:, 0] + excess.argmin(axis=1))
            fitting.append((excess <= 1).sum(axis=1))
        return np.concatenate(best), np.concatenate(fitting)

    def match(self, run: Run, program: Program, widest: int | None = None) -> Match:
        """Search ever wider. Give up at a row that no option fits, or past `widest` options."""
        count, centres = len(self.options), self._centres(run)
        width = _FIRST_WINDOW if centres.any() and count > _TRIED_AT_ONCE else count
        choices, fitting = self._try(run, program, centres, width)
        clear = np.abs(run.change)[:, -1] > 100 * run.rounding[:, -1]
        sure = (fitting == 1) & (clear | (width == count))
        while width < (widest or count) and width < count and not fitting.all():
            rows = np.flatnonzero(fitting == 0)
            if not self._try(run[rows[:1]], program, centres[rows[:1]], count)[1][0]:
                break
            width = min(width * _WIDENING, count)
            choices[rows], fitting[rows] = self._try(run[rows], program, centres[rows], width)
        return Match(self.choosing(run, choices), fitting > 0, sure)

    def fits(self, run: Run, program: Program) -> bool:
        """Whether some option explains each row."""
        for count in (4, 16):
            if len(run) > count and not self.match(run.spread(count), program).found.all():
                return False
        # A rule that moves off its sample's x needs a full search for every row. A few must do.
        match = self.match(run, program, _WIDEST_FOR_ALL)
        if not match.found.all():
            unfound = run[np.flatnonzero(~match.found)].spread(_SEARCHED_IN_FULL)
            if not self.match(unfound, program).found.all():
                return False
        # Where the options are certain, small differences can be added up as in any other run.
        certain = int(np.append(match.sure, False).argmin())
        return certain < 2 or match.run[:certain].drift(program) is None


class SampleAlternatives(Alternatives):
    """One update on any one sample. A right update points along its sample's x, so samples are
    sorted by a projection of that direction, and the search starts where the row's change falls."""

    def __init__(self, x: Floats, t: Floats) -> None:
        self._x, self._t = x, t
        self._size = np.abs(x).mean(axis=0) + 1e-300
        keys = self._key(x)
        by_key = np.lexsort((t, keys))
        fresh = np.append(True, (np.diff(x[by_key], axis=0) != 0).any(axis=1))
        fresh[1:] |= np.diff(t[by_key]) != 0
        # Equal samples cannot be told apart, and are one option.
        self.option_of = np.empty(len(t), dtype=np.int64)
        self.option_of[by_key] = np.cumsum(fresh) - 1
        self._keys = keys[by_key[fresh]]
        super().__init__(by_key[fresh][:, None, None])

    def _key(self, vectors: Floats) -> Floats:
        scaled = vectors / self._size * np.where(vectors[:, -1:] < 0, -1, 1)
        along = (scaled * np.sin(np.arange(1, len(self._size) + 1) ** 2.0)).sum(axis=1)
        return np.asarray(along / (np.sqrt((scaled**2).sum(axis=1)) + 1e-300))

    def _centres(self, run: Run) -> Ints:
        return np.searchsorted(self._keys, self._key(run.change))

    @cached_property
    def _directions(self) -> Floats:
        """The unit vector along which each option moves the weights."""
        n = self.options.ravel()
        scaled = self._x[n] / self._size * (2 * self._t[n, None] - 1)
        return np.asarray(scaled / np.sqrt((scaled**2).sum(axis=1, keepdims=True)))

    def by_direction(self, run: Run, change: Floats) -> Run:
        """The run with the samples that these changes point to, whatever their length."""
        return self.choosing(run, (change / self._size @ self._directions.T).argmax(axis=1))

    def skipped(self, match: Match, program: Program) -> Ints:
        """The samples that a run never visits, if chance cannot account for that."""
        visits, count = self.option_of[match.run.samples()[:, 0]], len(self.options)
        missed = np.setdiff1d(np.arange(count), visits)
        n, rows, updates = self.options[missed].ravel(), len(self._t), len(visits)
        if not len(missed):
            return n
        ways = math.lgamma(count + 1) - math.lgamma(len(n) + 1) - math.lgamma(count - len(n) + 1)
        chance = ways + updates * math.log1p(-len(n) / rows)
        # Going round the others in turn is no more likely.
        period = rows - int(np.isin(self.option_of, missed).sum())
        if updates > rows and (visits[period:] == visits[:-period]).all():
            chance = min(chance, (period - updates) * math.log(rows))
        if chance > math.log(_BY_CHANCE):
            return n[:0]
        unsure = match.run[np.flatnonzero(~match.sure)]
        if len(unsure) and Alternatives(self.options[missed]).match(unsure, program).found.any():
            return n[:0]
        return np.sort(n)


def epochs(rows: int) -> Alternatives | None:
    """Every order of one pass over the samples, if they are few."""
    if math.factorial(min(rows, 10)) > _MOST_OPTIONS:
        return None
    return Alternatives(np.array(list(permutations(range(rows))))[:, :, None])


def batches(rows: int, size: int) -> Alternatives | None:
    """Every mini-batch of a size, if they are few."""
    if rows > _MOST_OPTIONS or math.comb(rows, size) > _MOST_OPTIONS:
        return None
    return Alternatives(np.array(list(combinations(range(rows), size)))[:, None, :])
