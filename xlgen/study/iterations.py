"""Newton's iterations, each a trial point that is either accepted or retreated from."""

from typing import NamedTuple

import numpy as np

from xlgen.engine import logistic, newton
from xlgen.engine.logistic import Floats
from xlgen.results import Series, Witness

# Higher than any error, so that the first trial is accepted.
NO_ERROR_YET = 1e100


class Problem(NamedTuple):
    design: Floats
    count: Floats  # type: ignore[assignment]
    ones: Floats
    # For each term: 1 if it is fitted, and the penalty on its coefficient.
    active: Floats
    penalty: Floats
    # A step that promises less is the last, and an error below the floor proves separation.
    last_gain: float
    floor: float

    def blur(self, beta: Floats) -> Floats:
        """For each row, the size of the terms behind its z."""
        return np.asarray(1 + np.abs(self.design) @ np.abs(beta))

    def information(self, z: Floats, blur: Floats) -> tuple[Floats, Floats]:
        """The matrix, and the size of the terms behind it."""
        curvature = newton.curvature(z)
        sizes = np.sqrt((self.count * (curvature * blur + 1e-4)) @ self.design**2)
        return newton.products(self.design, self.count * curvature), np.outer(sizes, sizes)


class Iterations:
    def __init__(self, witness: Witness, problem: Problem, start: Floats, starts: bool) -> None:
        def series(key: str) -> Series:
            return Series(witness, f"newton_{key}", newton.ITERATIONS)

        beta, base, step = series("beta"), series("base"), series("step")
        error, accepted, best = series("error"), series("accepted"), series("best")
        score, information, unit = series("score"), series("information"), series("unit")
        gain, goes_on = series("gain"), series("goes_on")
        design, count, ones, active, penalty, last_gain, floor = problem
        zeros = np.zeros(len(start))
        at, move, lowest, going = start, zeros, NO_ERROR_YET, starts
        for _ in range(newton.ITERATIONS):
            trial = beta.add(at + move, np.abs(at))
            cost = 0.0
            if going:
                z, blur = design @ trial, problem.blur(trial)
                total = logistic.row_errors(z, count, ones).sum() + penalty @ trial**2 / 2
                cost = float(error.add(total, count @ blur * 1e-2))
            else:
                error.add(cost)
            takes = bool(accepted.add(going and cost <= lowest + newton.SLACK * (1 + lowest)))
            lowest = float(best.add(cost if takes else lowest, 0))
            at = base.add(trial if takes else at, 0)
            if takes:
                pull = newton.score(design, count, ones, z) - penalty * trial
                sizes = (count * (1 + blur * newton.curvature(z))) @ np.abs(design)
                slope = score.add(active * pull, sizes + np.abs(penalty * trial))
                matrix, sizes = problem.information(z, blur)
                added = np.diag(1 - active + penalty)
                matrix = information.add(matrix * np.outer(active, active) + added, sizes)
                units = unit.add(newton.units(matrix), 0)
                inverse = newton.scaled_inverse(matrix, units, newton.RIDGE)
                scaled = inverse @ (units * slope)
                size = (np.abs(inverse) @ np.abs(units * slope)).max()
                loose = size + 1e-3 * np.abs(inverse).sum(axis=1) * np.abs(scaled).sum()
                move = step.add(units * scaled, units * loose)
            else:
                slope = score.add(zeros)
                information.add(np.diag(zeros))
                unit.add(zeros)
                # Far out, the error grows as the step does, so its size says how far to go back.
                shorter = max(newton.RETREAT, cost / (1 + lowest)) if going else 1
                move = step.add(move / shorter, 0)
            promised = float(gain.add(slope @ move, np.abs(slope) @ np.abs(move) + last_gain))
            finished = takes and (promised / last_gain < 1 or lowest < floor)
            going = bool(goes_on.add(going and not finished))
        self.beta, self.base, self.step = beta.result, base.result, step.result
        self.error, self.accepted, self.best = error.result, accepted.result, best.result
        self.score, self.information, self.unit = score.result, information.result, unit.result
        self.gain, self.goes_on = gain.result, goes_on.result
        self.final = witness.result("newton_final", at + move, np.abs(at))
        self.separated, self.unfinished = lowest < floor, going
