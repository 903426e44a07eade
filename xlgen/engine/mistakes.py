"""Checks another program's SGD run row by row, and recognises the usual mistakes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen.engine.logistic import Floats, Ints, sigmoid, with_bias_input

# A few roundings in single precision.
FLOAT32 = 4 * 2.0**-24


class Cause(NamedTuple):
    key: str
    eta: float | None = None


# From inputs with the bias's 1, the weights before, and t: the change per unit of eta.
_Rule = Callable[[Floats, Floats, Floats], Floats]


def _residual(x: Floats, weights: Floats, t: Floats) -> Floats:
    return (t - sigmoid(np.einsum("ij,ij->i", x, weights)))[:, None]


def _correct(x: Floats, weights: Floats, t: Floats) -> Floats:
    return _residual(x, weights, t) * x


@dataclass(frozen=True)
class Run:
    """A logged run. Row 0 of `path` is the start; `blur` is how far printing moved each weight."""

    x: Floats
    t: Floats
    samples: Ints
    path: Floats
    blur: Floats
    eta: float

    def _inputs(self) -> Floats:
        return with_bias_input(self.x)[self.samples - 1]

    def _z(self) -> tuple[Floats, Floats]:
        """Each update's z, and how far the program's own may be from it."""
        x, before = self._inputs(), self.path[:-1]
        doubt = np.abs(x) * (self.blur[:-1] + FLOAT32 * np.abs(before))
        return np.einsum("ij,ij->i", x, before), doubt.sum(axis=1)

    def expected(self, rule: _Rule = _correct) -> Floats:
        before = self.path[:-1]
        return before + self.eta * rule(self._inputs(), before, self.t[self.samples - 1])

    def allowed(self) -> Floats:
        """How far a correct row may lie from the one worked out from the row before."""
        z, doubt = self._z()
        y = sigmoid(z)
        y_doubt = np.maximum(sigmoid(z + doubt) - y, y - sigmoid(z - doubt))[:, None] + FLOAT32
        carried = self.blur[1:] + self.blur[:-1] + FLOAT32 * np.abs(self.path[:-1])
        return np.asarray(carried + abs(self.eta) * np.abs(self._inputs()) * y_doubt + 1e-30)

    def follows(self, rule: _Rule = _correct, leeway: Floats | float = 1) -> NDArray[np.bool_]:
        """Which rows the rule explains."""
        gap = np.abs(self.path[1:] - self.expected(rule))
        return np.asarray((gap <= leeway * self.allowed()).all(axis=1))

    def too_coarse(self) -> bool:
        """Whether so few digits were printed that a program doing nothing would pass."""
        moves = np.abs(self.expected() - self.path[:-1])
        return bool(moves.any() and (moves <= self.allowed()).all() and self.blur.max() > 1e-7)

    def explanations(self, first_wrong: int) -> Iterator[tuple[Cause, NDArray[np.bool_]]]:
        """Each known mistake, simplest first, with the rows that it explains."""
        rows = len(self.t)
        yield Cause("flipped_sign"), replace(self, eta=-self.eta).follows()
        yield Cause("divided_by_n"), replace(self, eta=self.eta / rows).follows()
        frozen = np.append(np.ones(self.x.shape[1]), 0)
        yield Cause("bias_not_updated"), self.follows(lambda x, w, t: _correct(x, w, t) * frozen)
        yield Cause("missing_x"), self._without_x()
        yield Cause("thresholded_y"), self._thresholded()
        for shift in (1, -1):
            shifted = replace(self, samples=(self.samples - 1 + shift) % rows + 1)
            yield Cause("counted_from_zero"), shifted.follows()
        # Each fresh y magnifies the doubt in the weights that moved before it.
        leeway = 2 + self.eta * (self._inputs() ** 2).sum(axis=1, keepdims=True)
        for groups in self._update_orders():
            yield Cause("y_recomputed"), self.follows(self._in_turn(groups), leeway)
        for eta in self._fitted_rates(first_wrong):
            cause = Cause("other_eta" if eta > 0 else "flipped_other_eta", abs(eta))
            yield cause, replace(self, eta=eta).follows()

    def _without_x(self) -> NDArray[np.bool_]:
        # Every weight now moves as the bias does, so each takes on the bias's allowance too.
        allowed = self.allowed()
        gap = np.abs(self.path[1:] - self.expected(_residual))
        return np.asarray((gap <= allowed + allowed[:, -1:]).all(axis=1))

    def _thresholded(self) -> NDArray[np.bool_]:
        z, doubt = self._z()

        def predicting(y: int) -> NDArray[np.bool_]:
            return self.follows(lambda x, _, t: (t - y)[:, None] * x)

        return (predicting(1) & (z >= -doubt)) | (predicting(0) & (z <= doubt))

    def _update_orders(self) -> list[list[list[int]]]:
        """Ways to split an update into groups of weights, with y worked out again for each."""
        *weights, bias = range(self.path.shape[1])
        singly = [[j] for j in weights]
        return [[weights, [bias]], [[bias], weights], [*singly, [bias]], [[bias], *singly]]

    def _in_turn(self, groups: list[list[int]]) -> _Rule:
        def rule(x: Floats, before: Floats, t: Floats) -> Floats:
            weights = before.copy()
            for group in groups:
                weights[:, group] += self.eta * _residual(x, weights, t) * x[:, group]
            return (weights - before) / self.eta

        return rule

    def _fitted_rates(self, first_wrong: int) -> list[float]:
        """The least-squares learning rate, rounded to ever more digits."""
        # The first row may also rest on other start weights. A rate that changes along the way
        # needs a few rows to show, since some rate fits almost any single one.
        rows = len(self.samples)
        skip = max(int(rows > 2), first_wrong if rows - first_wrong > 2 else 0)
        trust = 1 / self.allowed()[skip:]
        direction = (replace(self, eta=1).expected() - self.path[:-1])[skip:] * trust
        moved = np.diff(self.path, axis=0)[skip:] * trust
        rate = float((direction * moved).sum() / ((direction * direction).sum() or 1))
        rounded = dict.fromkeys(float(f"{rate:.{digits}g}") for digits in range(1, 9))
        return [eta for eta in rounded if eta and eta != self.eta]

    def some_sample_fits(self, first: int, count: int) -> bool:
        """Whether each of some rows is a correct update on one sample or another."""
        everyone = np.arange(1, len(self.t) + 1)
        for row in range(len(self.samples))[first : first + count]:
            # A run that visits every sample from the same weights: even rows before, odd after.
            path, blur = (
                np.tile(a[row : row + 2], (len(everyone), 1)) for a in (self.path, self.blur)
            )
            trial = replace(self, samples=np.repeat(everyone, 2)[:-1], path=path, blur=blur)
            if not trial.follows()[::2].any():
                return False
        return True
