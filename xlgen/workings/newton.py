"""Newton's method in cells: a row for each iteration, and a band of rows with its vectors.

The names are those of `engine.newton.Iteration`, but only half of each Hessian is kept. A sheet
cannot loop, so it has room for the most iterations, and those after the last do no work.
"""

import numpy as np

from xlgen.book import NEWTON, PREDICTIONS, Book
from xlgen.engine import logistic, newton, separation
from xlgen.engine.newton import MOST_ITERATIONS, Problem
from xlgen.inputs import PENALTY
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.workings import formulas, matrices
from xlgen.workings.decided_rows import DecidedRows
from xlgen.workings.design import Design
from xlgen.workings.loss import Loss
from xlgen.workings.matrices import IDENTITY
from xlgen.workings.newton_run import NewtonRun, z_magnitude
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.terms import Status, Terms
from xlgen.workings.workarounds import is_above, is_below

_START_Z = "[newton_start(1)]"


class Newton:
    def __init__(self, book: Book) -> None:
        self._book, self._terms, self._design = book, book.ask(Terms), book.ask(Design)
        self._decided, self._penalty = book.ask(DecidedRows), book.checked(PENALTY)
        self._progress = section = book.section("progress", NEWTON)
        samples = book.ask(Samples).count
        # At the start every row has the same z, so sums that are at hand serve and no row is read.
        self._has_sums = f"AND([newton_number]=1,{self._decided.exist}=0)"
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
        self._run = NewtonRun(book.witness, self.problem, starts=not self._terms.obstacle.number)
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
        lowest, decrement = "[newton_lowest_loss(k-1)]", "[newton_decrement]"
        trial, loss, z_change = "[newton_trial]", "[newton_loss]", "[newton_z_change]"
        section.add(Fixed("newton_number", np.arange(1, MOST_ITERATIONS + 1)))

        z = f"MMULT({design.matrix},{trial})"
        errors = book.ask(Loss).totals_formula(z, rest, design.largest_z_formula(trial))
        samples = book.ask(Samples)
        from_sums = formulas.row_errors(_START_Z, samples.count, samples.positives)
        measured = f"IF({self._has_sums},{from_sums},SUM({errors})+SUM({penalty}*{trial}^2)/2)"
        is_short = is_below("[newton_z_change(k-1)]", newton.SHORT_STEP)
        add("loss", f"IF({running},IF({is_short},{lowest},{measured}),0)", array=1)
        enough = f"{lowest}-{newton.SUFFICIENT_DECREASE}*[newton_promise(k-1)]"
        has_fallen = f"{loss}<={enough}+{newton.LOSS_SLACK:G}*(1+{lowest})"
        add("accepted", f"IF({running},IF(OR({is_short},{has_fallen}),1,0),0)")
        add("lowest_loss", f"IF({accepted},{loss},{lowest})", start=newton.NOT_YET)
        drop = "1+SUMPRODUCT([newton_gradient],[newton_direction(k-1)])/[newton_decrement(k-1)]"
        add("slope_drop", f"IF(AND({accepted},[newton_allows_update(k-1)]=1),{drop},0)")
        is_unsound = is_below("[newton_slope_drop]", newton.LEAST_SLOPE_DROP)
        add("is_exact", f"IF(AND({accepted},{is_unsound}),1,0)")
        add("decrement", "0-SUMPRODUCT([newton_gradient],[newton_direction])", start=newton.NOT_YET)

        unexplained = f"1-{decrement}/MAX([{self._decided.rest_sizes}(1)],1)"
        full = f"IF([newton_number]=1,1/MAX({unexplained},{newton.LEAST_UNEXPLAINED}),1)"
        halved = f"[newton_step_length(k-1)]/MAX(2,SQRT({loss}/(1+{lowest})))"
        add("step_length", f"IF({accepted},{full},IF({running},{halved},1))", start=1)
        largest = f"[newton_step_length]*SUM(MMULT({design.reach},ABS([newton_direction])))"
        add("z_change", f"IF({running},{largest},0)", start=newton.NOT_YET, array=1)
        slope = f"IF({accepted},{decrement},[newton_promise(k-1)]/[newton_step_length(k-1)])"
        add("promise", f"IF({running},[newton_step_length]*{slope},0)", start=0)

        settled, arrived = "[newton_is_settled]=1", is_below(z_change, f"{newton.LAST_Z_CHANGE:G}")
        is_small = is_below(decrement, self.last_decrement)
        add("is_settled", f"IF(AND([newton_is_exact]=1,{is_small}),1,0)", start=0)
        converged = f"AND({settled},OR({arrived},[newton_is_settled(k-1)]=1))"
        stops = f"AND({accepted},OR({converged},{loss}<{self._separated_loss}))"
        obstacle = self._terms.obstacle
        section.add(
            Calc.of(self._run.result("running"), f"IF({running},IF({stops},0,1),0)"),
            start=Calc("newton_starts", f"IF({obstacle}=0,1,0)", not obstacle.number),
        )
        on_course = f"{is_above(decrement, 0)},{is_below(decrement, '[newton_goal(k-1)]')}"
        is_quick = f"AND({on_course},[newton_number]<{newton.LAST_UPDATE})"
        is_near = is_below(z_change, f"{newton.NEARLY_LAST_Z_CHANGE:G}")
        add("allows_update", f"IF({is_quick},IF(OR({settled},{is_near}),0,1),0)", start=0)
        add("goal", f"[newton_decrement(k-1)]/{newton.QUICK_PROGRESS}", start=newton.NOT_YET)

    def _describe_vectors(self) -> None:
        size, design, terms = self._book.inputs + 1, self._design.matrix, self._terms
        section = self._book.section("iterations", NEWTON, start_rows=size)
        ones, trial, zeros = self._decided.rest.ones, "[newton_trial]", f"[{IDENTITY}(:,1)]*0"
        z = f"MMULT({design},{trial})"
        weights = self._decided.weights

        def if_accepted(key: str, formula: str, otherwise: str) -> Calc:
            template = f"IF([newton_accepted]=1,{formula},{otherwise})"
            return Calc.of(self._run.result(key), template, array=size)

        section.add(Fixed("newton_band", np.repeat(np.arange(1, MOST_ITERATIONS + 1), size)))
        step = "[newton_step_length(k-1)]*[newton_direction(k-1)]"
        section.add(Calc.of(self._run.result("trial"), f"[newton_beta(k-1)]+{step}", array=size))
        samples, positives = (f"[{self._decided.rest_sizes}({i})]" for i in (1, 2))
        base_rate = f"LN(({positives}+0.5)/({samples}-{positives}+0.5))"
        start = Calc("newton_start", [base_rate, *["0"] * (size - 1)], self.problem.start)
        section.add(if_accepted("beta", trial, "[newton_beta(k-1)]"), start)

        score = f"TRANSPOSE(MMULT(TRANSPOSE({ones}-{weights}*{formulas.sigmoids(z)}),{design}))"
        expected = f"[{self._design.gram}(:,1)]*{formulas.sigmoids(_START_Z)}"
        from_sums = f"{self._design.positive_sums}-{expected}"
        score = f"IF({self._has_sums},{from_sums},{score})"
        section.add(
            if_accepted("gradient", f"{terms.free}*({terms.penalty}*{trial}-{score})", zeros)
        )

        from_sums = f"{self._design.gram}*{formulas.variances(_START_Z)}"
        from_rows = matrices.lower_gram(design, f"{weights}*{formulas.variances(z)}")
        information = f"IF({self._has_sums},{from_sums},{from_rows})"
        exact = matrices.scaled(information, terms.free)
        exact += f"+{IDENTITY}*(1-{terms.free}+{terms.penalty})"
        half = f"IF([newton_is_exact]=1,{exact},{_bfgs_update()})*{matrices.LOWER_HALF}"
        section.add(if_accepted("half_hessian", half, f"{IDENTITY}*0"))

        hessian, factors = matrices.mirrored("[newton_half_hessian(k,:)]"), "[newton_factors]"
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
        self._find_information()
        self._predict()

    def _find_information(self) -> None:
        """It is the last Hessian, and all 0 while tests do not hold. A term that is not fitted has
        only a 1 on the diagonal."""
        section, final = self._book.section("outcome", NEWTON), self._run.final
        size, holds = self._book.inputs + 1, self.testable.number
        rows = section.calc(
            "newton_last_band",
            f"SUM(newton_running)*{size}+[k]",
            self._run.result("running").values.sum() * size + np.arange(1, size + 1),
        )
        half = f"IF({self.testable}=1,INDEX([newton_half_hessian(:,j)],[{rows}]),0)"
        half_values = matrices.lower_half(final.hessian) * holds
        lower = section.calc("fit_information_half", half, half_values, magnitude=0)
        self.information = matrices.from_half(section, "fit_information", lower)

    def _predict(self) -> None:
        book, ok = self._book, bool(self.exists.number)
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
        # Each row's error. No cells hold these: a piece of an array formula stands for the name.
        self.errors = Named(
            formulas.row_errors(self.z, *training),
            logistic.row_errors(self.z.values, *training.values),
        )
        total = book.ask(Loss).totals_formula(self.z.name, training, formulas.largest_size(self.z))
        self.total_error = book.section("outcome", NEWTON).calc(
            "fit_total_error",
            total,
            self.errors.values.sum(),
            magnitude=1e-4 * training.count.values.sum(),
            array="whole",
        )


def _bfgs_update() -> str:
    before, change = "[newton_gradient(k-1)]", "([newton_gradient]-[newton_gradient(k-1)])"
    length, decrement = "[newton_step_length(k-1)]", "[newton_decrement(k-1)]"
    hessian, drop = matrices.mirrored("[newton_half_hessian(k-1,:)]"), "[newton_slope_drop]"
    across = f"({hessian}-{before}*TRANSPOSE({before})/{decrement})"
    along = f"{change}*TRANSPOSE({change})/({length}*{decrement}*{drop})"
    scale = f"IF([newton_number]=2,{drop}/{length},1)"
    return f"{scale}*{across}+{scale}^2*{along}"
