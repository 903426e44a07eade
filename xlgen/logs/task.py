"""What a learner's program was meant to do. Reading and judging a log know nothing else."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine.logistic import with_bias_input
from xlgen.logs.sample_order import SampleAlternatives


@dataclass(frozen=True, eq=False)
class Task:
    # A row per sample, in the data's own units.
    x: Floats
    t: Floats
    # The same rows, standardised.
    scores: Floats
    standardised: bool
    columns: tuple[str, ...]
    eta: float
    # The weights and then the bias.
    start: Floats
    order: str
    seed: int

    @cached_property
    def inputs(self) -> Floats:
        """What the program should train on, followed by the bias's 1."""
        return with_bias_input(self.scores if self.standardised else self.x)

    @cached_property
    def samples(self) -> SampleAlternatives:
        return SampleAlternatives(self.inputs, self.t)

    def other_inputs(self) -> Iterator[tuple[str, Floats]]:
        """Other sound ways to scale the inputs, each under its cause's key."""
        scores, rows = self.scores, len(self.t)
        span, largest = np.ptp(self.x, axis=0), np.abs(self.x).max(axis=0)
        span, centred = np.where(span, span, 1), self.x - self.x.mean(axis=0)
        seen = [self.inputs[:, :-1]]
        for key, x in (
            ("unscaled", self.x),
            ("scaled", scores),
            ("sample_deviation", scores * np.sqrt((rows - 1) / rows)),
            ("min_max", (self.x - self.x.min(axis=0)) / span),
            ("other_scaling", centred),
            ("other_scaling", centred / span),
            ("other_scaling", self.x / np.where(largest, largest, 1)),
        ):
            if not any(np.allclose(x, each, rtol=1e-12, atol=1e-15) for each in seen):
                seen.append(x)
                yield key, with_bias_input(x)
