"""Picks a learning rate and a number of updates for data that come without them."""

from xlgen.engine import order, sgd
from xlgen.engine.logistic import Floats, mean_error

_RATES = (0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001)
_LENGTHS = (500, 1000, 2000, 3000, 5000, 10_000, 15_000, 20_000)
# Keeps a default SGD table small enough to recalculate while a class watches.
_MOST_CELLS = 400_000
_CLOSE_ENOUGH = 1.03


def tune(
    x: Floats,
    t: Floats,
    start: Floats,
    best_error: float | None,
    sampling: tuple[str, int],
    eta: float | None,
    steps: int | None,
) -> tuple[float, int]:
    """The shortest run, at the largest rate, that settles near the best possible error.

    A given eta or number of steps is kept. If no run gets close, the closest is taken.
    """
    rates = (eta,) if eta else _rates_for(x)
    if best_error is None:
        return rates[0], steps or _LENGTHS[1]
    longest = max(_MOST_CELLS // (2 * x.shape[1] + 10), _LENGTHS[2])
    lengths = [min(steps, longest)] if steps else [k for k in _LENGTHS if k <= longest]
    samples = order.samples(*sampling, lengths[-1], len(t))
    weights = dict.fromkeys(rates, start)
    tried = []
    for done, length in zip([0, *lengths], lengths, strict=False):
        for rate in rates:
            path = sgd.train(x, t, samples[done:length], weights[rate], rate)
            weights[rate] = path[-1]
            # Three points, so that one lucky wobble does not pass for settling.
            worst = max(mean_error(x, t, path[-1 - i * (length // 10)]) for i in range(3))
            if worst <= best_error * _CLOSE_ENOUGH:
                return rate, steps or length
            tried.append((worst, rate, length))
    _, rate, length = min(tried)
    return rate, steps or length


def _rates_for(x: Floats) -> tuple[float, ...]:
    """Round rates, shrunk by a power of ten where unscaled inputs are large."""
    digits = len(str(int((x * x).mean()))) - 1
    return tuple(float(f"{rate}e-{digits}") for rate in _RATES)
