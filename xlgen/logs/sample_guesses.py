"""Guesses the sample of each row in a shuffled log whose update rule is not known."""

from collections.abc import Iterator

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine.logistic import sigmoid
from xlgen.logs.movements import previous_change
from xlgen.logs.rates import predictions
from xlgen.logs.run import FLOAT32, Run
from xlgen.logs.sample_order import SampleAlternatives

# The usual momentums, and the 1 of a gradient that is never reset.
_CARRIES = (0.9, 0.5, 0.8, 0.95, 0.99, 1.0)


def guessed_samples(run: Run, samples: SampleAlternatives, eta: float) -> Iterator[Run]:
    """The run with samples that suit some of its weights, or the direction of each change."""
    yield _most_agreeing(run, run.change, eta)
    # The change may point either way, be the new weights themselves, or carry the previous one.
    for change in (run.change, -run.change, run.after):
        yield samples.by_direction(run, change)
    for carry in _CARRIES:
        guess = samples.by_direction(run, change := run.change - carry * previous_change(run))
        if np.median(_cosines(change, predictions(guess)[0])) > 0.9999:
            yield from (guess, _most_agreeing(run, change, eta))


def _cosines(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.abs((a * b).sum(axis=1)) / np.sqrt((a * a).sum(1) * (b * b).sum(1)))


def _most_agreeing(run: Run, changes: Floats, eta: float) -> Run:
    """The run with, in each row, the sample whose right update explains the most changes."""
    residuals = run.t - sigmoid(run.before @ run.x.T)
    steps, change = eta * residuals[:, :, None] * run.x, changes[:, None, :]
    y_error = run.start_error @ np.abs(run.x.T) / 4 + FLOAT32
    allowed = 2 * run.rounding[:, None, :] + eta * y_error[:, :, None] * np.abs(run.x)
    excess = np.abs(change - steps) / allowed
    # A weight that moves rightly says more than one that rightly stays, and closeness breaks ties.
    votes = np.where(excess <= 1, 1 + (change != 0) - excess / 10, 0).sum(axis=2)
    return run.with_samples(votes.argmax(axis=1)[:, None, None])
