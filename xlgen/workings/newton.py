"""Newton's method in cells: a row for each iteration, and a band of rows with its vectors.

The names are those of `engine.newton.Iteration`. A sheet cannot loop, so it has room for the most
iterations, and those after the last do no work.
"""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import NEWTON, PREDICTIONS, Book
from xlgen.engine import logistic, newton, separation
from xlgen.engine.matrices import equilibration, scaled_inverse
from xlgen.engine.newton import MOST_ITERATIONS, Iteration, Problem
from xlgen.inputs import PENALTY
from xlgen.layout.page import Calc, Fixed
from xlgen.results import Recurrence, Result, Witness
from xlgen.workings import formulas, matrices
from xlgen.workings.decided_rows import DecidedRows
from xlgen.workings.design import Design
from xlgen.workings.loss import Loss
from xlgen.workings.matrices import IDENTITY
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.terms import Status, Terms
from xlgen.workings.workarounds import is_below

_START_Z = "[newton_start(1)]"


class Newton:
    def __init__(self, book: Book) -> None:
        self._book, self._terms, self._design = book, book.ask(Terms), book.ask(Design)
        self._decided, self._penalty = book.ask(DecidedRows), book.checked(PENALTY)
        self._progress = section = book.section("progress", NEWTON)
        samples = book.ask(Samples).count
        # At the start every row has the same z, so sums that are at hand serve and no row is read.
        self._has_sums = f"AND([newton_i]=1,SUM({self._decided.samples})=0)"
        self.last_decrement = section.calc(
            "newton_last_decrement",
            f"{newton.LAST_DECREMENT:G}*MAX(1,{samples}/1000)",
            newton.last_decrement(samples.number),
            magnitude=0,
        )
        self._separated_loss = section.calc(
            "newton_separated_loss",
            f"IF({self._penalty}>0,0,{newton.SEPARATED_LOSS})",
            0 if self._penalty.values else newton.SEPARATED_LOSS,
        )
        self.problem = Problem(
            self._design.matrix.values,
            *self._decided.rest.values,
            free=self._terms.free.values,
            penalty=self._terms.penalty.values,
            reach=self._design.reach.values[0],
            last_decrement=self.last_decrement.number,
            separated_loss=self._separated_loss.number,
        )
        self._run = _Run(book.witness, self.problem, starts=not self._terms.obstacle.number)
        self._describe_progress()
        self._describe_vectors()
        self._conclude()

    def _describe_progress(self) -> None:
        book, design, section = self._book, self._design, self._progress
        rest, penalty = self._decided.rest, self._terms.penalty

        def add(key: str, formula: str, start: float | None = None, array: int = 0) -> None:
            content = Calc.of(self._run.result(key), formula, array=array)
            section.add(content, None if start is None else Fixed("", start))

        running, accepted = "[newton_running(k-1)]=1", "[newton_accepted]=1"
        reused, lowest = "[newton_reuses_hessian(k-1)]=1", "[newton_lowest_loss(k-1)]"
        trial, loss, z_change = "[newton_trial]", "[newton_loss]", "[newton_z_change]"
        section.add(Fixed("newton_i", np.arange(1, MOST_ITERATIONS + 1)))

        z = f"MMULT({design.matrix},{trial})"
        errors = book.ask(Loss).totals_formula(z, rest, design.largest_z_formula(trial))
        samples = book.ask(Samples)
        from_sums = formulas.row_errors(_START_Z, samples.count, samples.positives)
        measured = f"IF({self._has_sums},{from_sums},SUM({errors})+SUM({penalty}*{trial}^2)/2)"
        add("loss", f"IF({running},IF({reused},{lowest},{measured}),0)", array=1)
        no_higher = f"{loss}<={lowest}+{newton.LOSS_SLACK:G}*(1+{lowest})"
        add("accepted", f"IF({running},IF({no_higher},1,0),0)")
        add("lowest_loss", f"IF({accepted},{loss},{lowest})", start=newton.NO_LOSS_YET)
        add("decrement", "0-SUMPRODUCT([newton_gradient],[newton_direction])")

        unexplained = f"1-[newton_decrement]/MAX(SUM({rest.count}),1)"
        full = f"IF([newton_i]=1,1/MAX({unexplained},{newton.LEAST_UNEXPLAINED}),1)"
        halved = f"[newton_step_length(k-1)]/MAX(2,SQRT({loss}/(1+{lowest})))"
        add("step_length", f"IF({accepted},{full},IF({running},{halved},1))", start=1)
        largest = f"[newton_step_length]*{design.largest_z_formula('[newton_direction]')}"
        add("z_change", f"IF({accepted},{largest},0)", start=0, array=1)

        exact = f"IF({reused},{is_below(z_change, f'{newton.LAST_Z_CHANGE:G}')},TRUE)"
        converged = f"AND({is_below('[newton_decrement]', self.last_decrement)},{exact})"
        stops = f"AND({accepted},OR({converged},{loss}<{self._separated_loss}))"
        obstacle = self._terms.obstacle
        section.add(
            Calc.of(self._run.result("running"), f"IF({running},IF({stops},0,1),0)"),
            start=Calc("newton_starts", f"IF({obstacle}=0,1,0)", not obstacle.number),
        )
        shrunk = f"[newton_z_change(k-1)]/{newton.REUSE_SHRINKAGE}"
        near = is_below(z_change, f"IF({reused},{shrunk},{newton.REUSE_BELOW})")
        add("reuses_hessian", f"IF(AND([newton_running]=1,{accepted},{near}),1,0)", start=0)

    def _describe_vectors(self) -> None:
        size, design, terms = self._book.inputs + 1, self._design.matrix, self._terms
        section = self._book.section("iterations", NEWTON, start_rows=size)
        (count, ones), trial, zeros = self._decided.rest, "[newton_trial]", f"[{IDENTITY}(:,1)]*0"
        z = f"MMULT({design},{trial})"

        def if_accepted(key: str, formula: str, otherwise: str) -> Calc:
            template = f"IF([newton_accepted]=1,{formula},{otherwise})"
            return Calc.of(self._run.result(key), template, array=size)

        section.add(Fixed("newton_band", np.repeat(np.arange(1, MOST_ITERATIONS + 1), size)))
        step = "[newton_step_length(k-1)]*[newton_direction(k-1)]"
        section.add(Calc.of(self._run.result("trial"), f"[newton_beta(k-1)]+{step}", array=size))
        base_rate = f"LN((SUM({ones})+0.5)/(SUM({count})-SUM({ones})+0.5))"
        start = Calc("newton_start", [base_rate, *["0"] * (size - 1)], self.problem.start)
        section.add(if_accepted("beta", trial, "[newton_beta(k-1)]"), start)

        score = f"TRANSPOSE(MMULT(TRANSPOSE({ones}-{count}*{formulas.sigmoids(z)}),{design}))"
        from_sums = (
            f"{terms.positive_sums}-[{self._design.gram}(:,1)]*{formulas.sigmoids(_START_Z)}"
        )
        score = f"IF({self._has_sums},{from_sums},{score})"
        section.add(
            if_accepted("gradient", f"{terms.free}*({terms.penalty}*{trial}-{score})", zeros)
        )

        from_sums = f"{self._design.gram}*{formulas.variances(_START_Z)}"
        from_rows = matrices.gram(design, f"{count}*{formulas.variances(z)}")
        information = f"IF({self._has_sums},{from_sums},{from_rows})"
        fresh = matrices.scaled(information, terms.free)
        fresh += f"+{IDENTITY}*(1-{terms.free}+{terms.penalty})"
        hessian = f"IF([newton_reuses_hessian(k-1)]=1,[newton_hessian(k-1,:)],{fresh})"
        section.add(if_accepted("hessian", hessian, f"{IDENTITY}*0"))

        hessian, factors = "[newton_hessian(k,:)]", "[newton_factors]"
        diagonal = f"MMULT({hessian}*{IDENTITY},{zeros}+1)"
        section.add(if_accepted("factors", f"1/{matrices.root_or_one(diagonal)}", zeros))
        inverse = matrices.scaled_inverse(hessian, factors, f"{newton.RIDGE:G}")
        solved = f"0-{factors}*MMULT({inverse},{factors}*[newton_gradient])"
        direction = if_accepted("direction", solved, "[newton_direction(k-1)]")
        section.add(direction, start=Fixed("", np.zeros(size)))

    def _conclude(self) -> None:
        book, last, obstacle = self._book, self._run.last, self._terms.obstacle
        section, size, end = book.section("outcome", NEWTON), book.inputs + 1, MOST_ITERATIONS
        failure = Status.NOT_CONVERGED * last.running
        if last.lowest_loss < self.problem.separated_loss:
            failure = Status.SEPARATED
        # Why there is no fit, or 0.
        self.failure = section.calc(
            "newton_failure",
            f"IF({obstacle}>0,{obstacle},IF([newton_lowest_loss({end})]<{self._separated_loss},"
            f"{Status.SEPARATED},{Status.NOT_CONVERGED}*[newton_running({end})]))",
            obstacle.number or failure,
        )
        ok = not self.failure.number
        self.exists = section.calc("fit_exists", f"IF({self.failure}=0,1,0)", ok)
        # Whether standard errors, tests and intervals hold.
        self.testable = section.calc(
            "fit_testable",
            f"IF({self.exists}=1,IF({self._penalty}=0,1,0),0)",
            ok and not self._penalty.values,
        )
        band = f"({(end - 1) * size + 1}:{end * size})"
        self.last_step = section.calc(
            "newton_last_step", f"[newton_direction{band}]", last.direction, array="whole"
        )
        # The coefficients of the design, whose inputs are centred.
        self.beta = section.calc(
            "newton_final",
            f"[newton_beta{band}]+{self.last_step}",
            last.beta + last.direction,
            magnitude=np.abs(last.beta),
            array="whole",
        )
        rows = book.section("fit", PREDICTIONS)
        forced, design = self._decided.forced, self._design.matrix
        z = f"MMULT({design},{self.beta})*(1-ABS({forced}))+{separation.INFINITE_Z}*{forced}"
        finite, infinite = design.values @ self.beta.values, separation.INFINITE_Z * forced.values
        self.z = rows.calc(
            "fitted_z",
            f"IF({self.exists}=1,{z},{book.ask(Rows).complete}*0)",
            np.where(forced.values == 0, finite, infinite) * ok,
            magnitude=z_magnitude(self.problem, self.beta.values),
            array="whole",
        )
        training = book.ask(Samples).training
        self.errors = rows.calc(
            "fitted_error",
            formulas.row_errors(self.z, *training),
            logistic.row_errors(self.z.values, *training.values),
            magnitude=1e-4 * training.count.values,
            array="whole",
        )


def z_magnitude(problem: Problem, beta: Floats) -> Floats:
    return np.asarray(1 + np.abs(problem.design) @ np.abs(beta))


def information_magnitude(problem: Problem, beta: Floats) -> Floats:
    # 1 - tanh² keeps an absolute accuracy, not a relative one, hence the constant.
    weights = logistic.variance(problem.design @ beta) * z_magnitude(problem, beta) + 1e-4
    sizes = np.sqrt((problem.count * weights) @ problem.design**2)
    return np.outer(sizes, sizes)


class _Run:
    """The engine's iterations as columns of results.

    In `verify`, the engine goes on from the workbook's own value of each quantity where that is
    right. So it takes the same turns as the workbook, however the spreadsheet program rounds.
    """

    def __init__(self, witness: Witness, problem: Problem, starts: bool) -> None:
        keys = [field.name for field in fields(Iteration)] + ["factors"]
        self._columns = {key: Recurrence(witness, f"newton_{key}", MOST_ITERATIONS) for key in keys}
        self._problem, self._done = problem, 0
        self._now: dict[str, Floats] = {}
        self.last = replace(newton.before_the_start(problem), running=starts)
        for iteration in newton.iterations(problem, self._observe) if starts else ():
            self._record(iteration)
        while self._done < MOST_ITERATIONS:
            last = self.last
            trial = last.beta + last.step_length * last.direction
            self._record(replace(newton.without_a_step(last), trial=trial, loss=0, step_length=1))

    def result(self, key: str) -> Result:
        return self._columns[key].result

    def _observe(self, key: str, value: Floats | float) -> Floats:
        self._now[key] = self._columns[key].add(value, self._magnitude(key, np.asarray(value)))
        return self._now[key]

    def _record(self, iteration: Iteration) -> None:
        """The quantities that were not observed: decisions, and copies of other values."""
        values = vars(iteration) | {
            "factors": equilibration(iteration.hessian) * iteration.accepted
        }
        for key, column in self._columns.items():
            if len(column) == self._done:
                column.add(values[key], np.abs(iteration.beta) if key == "trial" else 0)
        self.last, self._done = iteration, self._done + 1

    def _magnitude(self, key: str, value: Floats) -> Any:
        problem, now = self._problem, self._now
        match key:
            case "trial":
                return 1e-3 / np.maximum(problem.reach, 1) + np.abs(self.last.beta)
            case "loss":
                return 1e-2 * problem.count @ z_magnitude(problem, now["trial"])
            case "gradient":
                slopes = logistic.variance(problem.design @ now["trial"])
                weights = problem.count * (1 + z_magnitude(problem, now["trial"]) * slopes)
                return weights @ np.abs(problem.design) + np.abs(problem.penalty * now["trial"])
            case "hessian" if not self.last.reuses_hessian:
                return information_magnitude(problem, now["trial"])
            case "direction":
                factors = equilibration(now["hessian"])
                inverse = np.abs(scaled_inverse(now["hessian"], factors, newton.RIDGE))
                terms = (inverse @ np.abs(factors * now["gradient"])).max()
                return factors * (
                    terms + 1e-3 * inverse.sum(axis=1) * np.abs(value / factors).sum()
                )
            case "decrement":
                return np.abs(now["gradient"]) @ np.abs(now["direction"]) + problem.last_decrement
        return 0
