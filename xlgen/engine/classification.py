"""How well probabilities sort and match the two classes."""

import numpy as np

from xlgen.engine.logistic import Floats, sigmoid


def confusion(t: Floats, predicted: Floats) -> Floats:
    """Counts with the actual class down and the predicted class across."""
    return np.bincount((2 * t + predicted).astype(int), minlength=4).reshape(2, 2).astype(float)


def ranks(z: Floats) -> Floats:
    """1 for the highest z. Ties share their best rank, and so enter the ROC curve together."""
    return (len(z) - np.searchsorted(np.sort(z), z, side="right") + 1).astype(float)


def bands(standardised_z: Floats, count: int) -> Floats:
    """A stand-in for ranks that needs no sorting: bands of z, narrow where z is common."""
    return np.floor((count - 1) * sigmoid(-standardised_z)) + 1


def tally(rank: Floats, included: Floats, count: int) -> Floats:
    """Included samples at each rank up to `count`, which also takes any beyond it."""
    return np.bincount(np.minimum(rank, count).astype(int) - 1, included, count).astype(float)


def trapezia(false_rate: Floats, true_rate: Floats) -> Floats:
    """The area under the ROC curve that each of its points adds."""
    return np.append(0, np.diff(false_rate) * (true_rate[1:] + true_rate[:-1]) / 2)


def probability_bins(y: Floats, count: int) -> Floats:
    return np.asarray(np.minimum(np.floor(np.round(y * count, 9)) + 1, count))
