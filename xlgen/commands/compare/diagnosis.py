"""Lines a log up with the data, finds its first wrong step, and looks for the cause."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen.commands.compare.reading import LogTable
from xlgen.engine import order
from xlgen.engine.mistakes import Cause, Run
from xlgen.errors import XlgenError
from xlgen.model import Settings
from xlgen.study.samples import Samples

_ROWS_SEARCHED_FOR_SAMPLES = 30
_FEWEST_ROWS_AFTER_START = 3


class Diagnosis(NamedTuple):
    run: Run
    # From 1; None if every row agrees.
    first_wrong: int | None = None
    cause: Cause | None = None


def diagnose(log: LogTable, samples: Samples, settings: Settings) -> Diagnosis:
    # A first row can be the start or the first update. Where it could be either, try both.
    readings = [log.opens_with_start]
    if len(log.weights) > 1 and (log.opens_with_start or log.steps_from_zero):
        readings.append(not log.opens_with_start)
    if log.samples is not None and np.isnan(log.samples[0]):
        readings = readings[:1]
    found = [_diagnose(log, samples, settings, has_start) for has_start in readings]
    best = min(found, key=lambda each: (each.first_wrong is not None, each.cause in _VAGUE))
    if best.first_wrong is None and best.run.too_coarse():
        # Round numbers may be exact ones: a thresholded y, for one, moves in multiples of eta.
        exact = _diagnose(log._replace(blur=log.blur * 0), samples, settings, readings[0])
        if exact.cause is None or exact.cause in _VAGUE:
            raise XlgenError(
                f"{log.label} has too few digits to show an update. Print at least 6 decimals."
            )
        return exact
    return best


_VAGUE = (Cause("unknown"), Cause("other_start"), Cause("other_order"))


def _diagnose(log: LogTable, samples: Samples, settings: Settings, has_start: bool) -> Diagnosis:
    path, blur = log.weights, log.blur
    if not has_start:
        path, blur = np.vstack([settings.start, path]), np.vstack([np.zeros(blur.shape[1]), blur])
    finite = int(np.append(np.isnan(path).any(axis=1), True).argmax())
    if finite < 2:
        raise XlgenError(f"{log.label}: a weight of the first update is not a finite number.")
    steps, rows = finite - 1, samples.count
    if log.samples is None:
        n = order.samples(settings.order, settings.seed, steps, rows)
    else:
        n = _sample_numbers(log.label, log.samples[int(has_start) :][:steps], rows)
    run = Run(samples.model_x, samples.t, n, path[:finite], blur[:finite], settings.eta)
    right = run.follows()
    if right.all():
        return Diagnosis(run) if finite == len(path) else Diagnosis(run, finite, Cause("overflow"))
    first = int(right.argmin())
    candidates = [*run.explanations(first), *_other_settings(run, log, samples, settings)]
    # A cause must explain every row from the first wrong one. Row 1 also rests on the start.
    skip_start = first == 0 and not has_start and steps > _FEWEST_ROWS_AFTER_START
    for since in (first, 1) if skip_start else (first,):
        if since > first and right[since:].all():
            return Diagnosis(run, 1, Cause("other_start"))
        for cause, explained in candidates:
            if explained[since:].all():
                return Diagnosis(run, first + 1, cause)
    if run.some_sample_fits(first + skip_start, _ROWS_SEARCHED_FOR_SAMPLES) and (~right).sum() > 1:
        return Diagnosis(run, first + 1, Cause("other_order"))
    return Diagnosis(run, first + 1, Cause("unknown"))


def _sample_numbers(label: str, logged: NDArray[np.float64], rows: int) -> NDArray[np.int64]:
    valid = (logged >= 0) & (logged <= rows) & (logged % 1 == 0)
    if not valid.all():
        step = int(valid.argmin())
        raise XlgenError(
            f"{label}, update {step + 1}: n is {logged[step]:g}, but the samples are numbered "
            f"1 to {rows:,}. Incomplete rows of the data are left out before numbering."
        )
    # A 0 is no sample. Reading it as the last keeps "one too low" the same mistake on every row.
    return (logged.astype(np.int64) - 1) % rows + 1


def _other_settings(
    run: Run, log: LogTable, samples: Samples, settings: Settings
) -> Iterator[tuple[Cause, NDArray[np.bool_]]]:
    """Causes that lie in how `compare` was called, and not in the program."""
    raw = replace(run, x=samples.data.x)
    if samples.scale:
        yield Cause("unscaled"), raw.follows()
    if log.samples is None and settings.order == "random":
        in_turn = order.samples("sequential", 0, len(run.samples), samples.count)
        yield Cause("sequential"), replace(run, samples=in_turn).follows()
        yield Cause("unscaled_sequential"), replace(raw, samples=in_turn).follows()
