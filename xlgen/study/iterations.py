"""Newton's iterations, each a trial point that is either accepted or retreated from."""

from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import logistic, newton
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
    # For each term, the largest size of its input.
    reach: Floats
    # A step that promises less is the last, and an error below the floor proves separation.
    last_gain: float
    floor: float

    def blur(self, beta: Floats) -> Floats:
        """For each row, the size of the terms behind its z."""
        return np.asarray(1 + np.abs(self.design) @ np.abs(beta))

    def error(self, z: Floats, beta: Floats) -> float:
        errors = logistic.row_errors(z, self.count, self.ones)
        return float(errors.sum() + self.penalty @ beta**2 / 2)

    def information(self, z: Floats, blur: Floats) -> tuple[Floats, Floats]:
        """The matrix, and the size of the terms behind it."""
        curvature = newton.curvature(z)
        sizes = np.sqrt((self.count * (curvature * blur + 1e-4)) @ self.design**2)
        return newton.products(self.design, self.count * curvature), np.outer(sizes, sizes)

    def curvature(self, z: Floats, blur: Floats) -> tuple[Floats, Floats]:
        """The same with the penalty, and with a 1 standing in for each term that is not fitted."""
        matrix, sizes = self.information(z, blur)
        added = np.diag(1 - self.active + self.penalty)
        return matrix * np.outer(self.active, self.active) + added, sizes


class Iterations:
    def __init__(self, witness: Witness, problem: Problem, start: Floats, starts: bool) -> None:
        def series(key: str) -> Series:
            return Series(witness, f"newton_{key}", newton.ITERATIONS)

        beta, base, step = series("beta"), series("base"), series("step")
        error, accepted, best = series("error"), series("accepted"), series("best")
        score, information, unit = series("score"), series("information"), series("unit")
        gain, stretch, change = series("gain"), series("stretch"), series("change")
        goes_on, keeps = series("goes_on"), series("keeps")
        design, count, ones, active, penalty, reach, last_gain, floor = problem
        zeros = np.zeros(len(start))
        at, move, lowest, going = start, zeros, NO_ERROR_YET, starts
        matrix, kept, longer, moved = np.diag(zeros), False, 1.0, 0.0
        for i in range(newton.ITERATIONS):
            trial = beta.add(at + longer * move, np.abs(at))
            cost = 0.0
            if going:
                z, blur = design @ trial, problem.blur(trial)
                # So short a step cannot overshoot, and a pass to measure its error is spared.
                total = lowest if kept else problem.error(z, trial)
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
                matrix = information.add(*((matrix, 0) if kept else problem.curvature(z, blur)))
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
            unexplained = 1 if i else 1 - promised / max(count.sum(), 1)
            longer = float(stretch.add(1 / max(unexplained, newton.LEAST_UNEXPLAINED)))
            earlier, moved = moved, float(change.add(longer * (reach @ np.abs(move)), 0))
            settled = promised / last_gain < 1 and (not kept or moved / newton.LAST_MOVE < 1)
            going = bool(goes_on.add(going and not (takes and (settled or lowest < floor))))
            near = earlier / newton.SHRINKING if kept else newton.NEAR
            kept = bool(keeps.add(going and takes and moved < near))
        self.beta, self.base, self.step = beta.result, base.result, step.result
        self.error, self.accepted, self.best = error.result, accepted.result, best.result
        self.score, self.information, self.unit = score.result, information.result, unit.result
        self.gain, self.stretch, self.change = gain.result, stretch.result, change.result
        self.goes_on, self.keeps = goes_on.result, keeps.result
        self.final = witness.result("newton_final", at + move, np.abs(at))
        self.separated, self.unfinished = lowest < floor, going
