"""The plane of the two chosen weights, and a low point in it from which the rays set out.

The plane passes through an anchor, which is the optimum or else the end of batch descent. So
nothing here depends on eta or on the shown update. A point in the plane is a row (across, up, 1)
of offsets from the anchor. A symmetric 2 x 2 matrix is a row of its three entries.
"""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import PREDICTIONS, Book
from xlgen.engine import contours, logistic, matrices
from xlgen.inputs import Input
from xlgen.layout.page import Calc, Fixed
from xlgen.results import Recurrence
from xlgen.rules import Choice
from xlgen.workings import formulas
from xlgen.workings.batch import Batch
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.samples import Samples

# Enough to reach the plane's lowest point from the end of batch descent, where there is one.
_NEWTON_STEPS = 10
# This share of the inputs' Gram matrix keeps the Hessian from vanishing where the error does.
_RIDGE = 0.001
# These keep it invertible where the two inputs are proportional, or one is 0 throughout.
_DIAGONAL_GAIN, _DIAGONAL_FLOOR = 1.000000001, 0.0001
# A point is the lowest if Newton's decrement is less than this times its error squared. An error
# that dwindles towards 0 never passes.
_CONVERGED = 0.0001
# Rounding that a nearly singular Hessian magnifies, as a share of what `verify` allows.
CONDITIONING = 1e-4
_ENTRIES = ((1, 1), (1, 2), (2, 2))
# A gradient of 0 and a unit Hessian, which give no step.
_AT_REST = (0, 0, 1, 0, 1)


class Anchor:
    def __init__(self, book: Book) -> None:
        design, fit, section = book.ask(Design), book.ask(Fit), book.section("surface")
        gain, shift = design.gain, design.shift
        self.is_optimum = section.calc(
            "surface_exact",
            f"IF({fit.unbounded}=0,{fit.testable},0)",
            bool(fit.testable.number and not fit.unbounded.number),
        )
        # The fit's coefficients, as SGD's weights.
        coefficients = fit.beta.values / gain.values[0]
        shifts = coefficients * shift.values[0]
        optimum = np.append(coefficients[1:], coefficients[0] - shifts.sum())
        slopes = [f"[{fit.beta}({j})]/[{gain}(1,{j})]" for j in range(2, book.inputs + 2)]
        bias = f"[{fit.beta}(1)]-SUM(TRANSPOSE({shift}/{gain})*{fit.beta})"
        batch = book.ask(Batch)
        ended = f"[{batch.weights}({book.plan.batch_steps},k)]"
        self.weights = section.calc(
            "surface_held",
            [f"IF({self.is_optimum}=1,{each},{ended})" for each in (*slopes, bias)],
            optimum if self.is_optimum.number else batch.path[-1],
            magnitude=np.append(np.zeros(book.inputs), np.abs(shifts).sum()),
            array="rows",
        )


def chosen_weights(book: Book) -> tuple[Input, Input]:
    """The inputs that choose the axes. At first they hold the two weights that move z the most,
    or w1 and the bias."""
    design, symbols = book.ask(Design), book.weight_symbols
    slopes = book.ask(Anchor).weights.values[:-1]
    effects = np.abs(slopes) * design.spread.values[0] * design.gain.values[0, 1:]
    across, up = sorted(np.argsort(-np.append(effects, -1), kind="stable")[:2])
    rule = Choice(
        tuple(symbols), book.section("surface").add(Fixed("surface_symbols", symbols)).name
    )
    return (
        Input("surface_across", rule, symbols[across], "b", label="surface.across"),
        Input("surface_up", rule, symbols[up], "w1", label="surface.up"),
    )


class Plane:
    def __init__(self, book: Book) -> None:
        self._book, self._samples, self._anchor = book, book.ask(Samples), book.ask(Anchor)
        self._section = book.section("surface")
        self._choose()
        self._project()
        self._find_centre()

    def _choose(self) -> None:
        book, held, count = self._book, self._anchor.weights, self._book.inputs + 1
        across, up = map(book.checked, book.ask(chosen_weights))
        first, second = across.values, up.values
        # The two weights' numbers, from 1. A weight that is chosen twice is paired with the next.
        self.pair = self._section.calc(
            "surface_pair",
            [str(across), f"IF({across}={up},MOD({across},{count})+1,{up})"],
            [[first, first % count + 1 if first == second else second]],
            by_column=True,
        )
        # The same, for NumPy.
        self.columns = self.pair.values[0].astype(int) - 1
        self.origin = self._section.calc(
            "surface_origin",
            f"INDEX({held},[{self.pair}])",
            [held.values[self.columns]],
            magnitude=0,
        )

    def _project(self) -> None:
        design, held, count = (
            self._book.ask(Design),
            self._anchor.weights,
            self._samples.training.count,
        )
        mapping = design.mapping
        picks = [f"INDEX({mapping},[k],[{self.pair}(1,{j})])" for j in (1, 2)]
        basis = self._section.calc(
            "surface_basis",
            [*picks, f"SUM(MMULT([{mapping}(k,:)],{held}))"],
            np.column_stack([mapping.values[:, self.columns], mapping.values @ held.values]),
            magnitude=np.abs(mapping.values) @ np.abs(held.values)[:, None],
            by_column=True,
            array="cells",
        )
        # For each row of the data: its two inputs, and its z at the anchor.
        self.inputs = x = self._book.section("surface", PREDICTIONS).calc(
            "surface_inputs",
            f"MMULT({design.matrix},{basis})",
            design.matrix.values @ basis.values,
            magnitude=np.abs(design.matrix.values) @ np.abs(basis.values),
            array="whole",
        )
        p, q, r = self._mean_products(count.values)
        self.gram = self._section.calc(
            "surface_products",
            [
                f"SUMPRODUCT({count},[{x}(:,{i})],[{x}(:,{j})])/{self._samples.divisor}"
                for i, j in _ENTRIES
            ],
            [[p, q, r]],
            magnitude=np.array([[p, np.sqrt(p * r), r]]),
            by_column=True,
        )

    def _find_centre(self) -> None:
        section, fit, is_optimum = self._section, self._book.ask(Fit), self._anchor.is_optimum
        # With one input the plane is the whole surface, and has a lowest point only if the fit has.
        formula, is_bounded = "1", True
        if self._book.inputs == 1:
            formula = f"IF({fit.unbounded}=0,{fit.exists},0)"
            is_bounded = bool(fit.ok and not fit.unbounded.number)
        bounded = section.calc("surface_bounded", formula, is_bounded)
        self.centre = self._descend(f"{bounded}>{is_optimum}", bounded.number > is_optimum.number)
        self.centre_error = error = self.error_at("surface_floor", self.centre)
        values, sizes = self._derivatives(self.centre.values)
        # The gradient at the centre, and then the Hessian.
        self.derivatives = section.calc(
            "surface_derivatives",
            self._derivative_formulas([f"[{self.centre}(1,{j})]" for j in (1, 2)]),
            values,
            magnitude=sizes,
            by_column=True,
            array="cells",
        )
        gradient, hessian = np.split(self.derivatives.values[0], [2])
        steps = enumerate(_newton_step_formulas(self.derivatives), 1)
        decrement = "".join(f"-[{self.derivatives}(1,{j})]*{step}" for j, step in steps)
        converged = (
            -gradient @ contours.newton_step(gradient, hessian) < _CONVERGED * error.number**2
        )
        # 1 if the centre is the plane's lowest point.
        self.has_lowest = section.calc(
            "surface_lowest",
            f"IF({decrement}<{_CONVERGED:G}*{error}^2,{bounded},{is_optimum})",
            (bounded if converged else is_optimum).values,
        )

    def errors(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean error at each of some points, and its magnitude."""
        (count, ones), x = self._samples.training.values, self.inputs.values
        divisor = self._samples.divisor.number
        totals = logistic.row_errors(points @ x.T, count, ones).sum(axis=1)
        return totals / divisor, 1 + np.abs(points) @ (count @ np.abs(x)) / divisor

    def error_at(self, name: str, point: Calc) -> Calc:
        (error,), (size,) = self.errors(point.values)
        each = formulas.row_errors(
            f"MMULT({self.inputs},TRANSPOSE({point}))", *self._samples.training
        )
        formula = f"SUM({each})/{self._samples.divisor}"
        return self._section.calc(name, formula, error, magnitude=size, array="whole")

    def _mean_products(self, weights: Floats) -> Floats:
        (p, q), (_, r) = matrices.gram(self.inputs.values[:, :2], weights)
        return np.asarray(np.array([p, q, r]) / self._samples.divisor.number)

    def _derivatives(self, point: Floats) -> tuple[Floats, Floats]:
        """The gradient and the Hessian in one row, and their magnitudes."""
        (count, ones), x, gram = (
            self._samples.training.values,
            self.inputs.values,
            self.gram.values[0],
        )
        at = np.append(point[0, :2], 1)
        z, z_magnitude = x @ at, 1 + (np.abs(x) @ np.abs(at)).max()
        gradient = -logistic.score(x[:, :2], count, ones, z) / self._samples.divisor.number
        hessian = self._mean_products(count * logistic.variance(z)) + _RIDGE * gram
        hessian[::2] = hessian[::2] * _DIAGONAL_GAIN + _DIAGONAL_FLOOR * (gram[::2] == 0)
        a, b = np.sqrt(gram[::2])
        return np.append(gradient, hessian)[None], z_magnitude * np.array(
            [[a, b, a * a, a * b, b * b]]
        )

    def _derivative_formulas(self, offsets: list[str]) -> list[str]:
        """At a point with two offsets. Each formula must be array-entered."""
        (count, ones), divisor = self._samples.training, self._samples.divisor
        x = {j: f"[{self.inputs}(:,{j})]" for j in (1, 2, 3)}
        z = f"({x[1]}*{offsets[0]}+{x[2]}*{offsets[1]}+{x[3]})"
        cells = [f"SUM(({count}*{formulas.sigmoids(z)}-{ones})*{x[j]})/{divisor}" for j in (1, 2)]
        for place, (i, j) in enumerate(_ENTRIES, 1):
            gram = f"[{self.gram}(1,{place})]"
            entry = f"SUM({count}*{formulas.variances(z)}*{x[i]}*{x[j]})/{divisor}+{_RIDGE}*{gram}"
            on_diagonal = f"({entry})*{_DIAGONAL_GAIN}+{_DIAGONAL_FLOOR}*(1-SIGN({gram}))"
            cells.append(on_diagonal if i == j else entry)
        return cells

    def _descend(self, test: str, moves: bool) -> Calc:
        """Damped Newton steps within the plane, from an anchor that is not its lowest point."""
        section, gram = self._section, self.gram
        slopes, steps, path = (
            Recurrence(self._book.witness, f"surface_newton_{key}", _NEWTON_STEPS)
            for key in ("derivatives", "steps", "path")
        )
        at = np.zeros((1, 2))
        for _ in range(_NEWTON_STEPS):
            found = self._derivatives(at) if moves else (np.array([_AT_REST]), 1)
            gradient, hessian = np.split(slopes.add(*found)[0], [2])
            sizes = _newton_step_magnitude(gradient, hessian)
            step = steps.add(contours.newton_step(gradient, hessian)[None], sizes)[0]
            sizes = np.abs(at) + np.abs(step) * (1 + CONDITIONING * step**2 @ gram.values[0, ::2])
            at = path.add(at + contours.damped(step, gram.values[0]), sizes)

        points = path.result
        cells = self._derivative_formulas([f"[{points}(k-1,{j})]" for j in (1, 2)])
        cells = [f"IF({test},{each},{rest})" for each, rest in zip(cells, _AT_REST, strict=True)]
        derivatives = section.add(Calc.of(slopes.result, cells, by_column=True, array="cells"))
        full = section.add(
            Calc.of(steps.result, _newton_step_formulas(derivatives), by_column=True)
        )
        square = "+".join(
            f"{1 + (i != j)}*[{gram}(1,{place})]*[{full}(k,{i})]*[{full}(k,{j})]"
            for place, (i, j) in enumerate(_ENTRIES, 1)
        )
        damped = f"[{full}]/SQRT(1+ABS({square})/{contours.LONGEST_STEP**2})"
        section.add(Calc.of(points, f"[{points}(k-1)]+{damped}"), Fixed("", [[0, 0]]))
        last = [*[f"[{points}({_NEWTON_STEPS},j)]"] * 2, "1"]
        return section.calc(
            "surface_centre", last, logistic.with_bias_input(at), magnitude=0, by_column=True
        )


def _newton_step_formulas(derivatives: Calc) -> list[str]:
    g1, g2, p, q, r = (f"[{derivatives}(k,{j})]" for j in range(1, 6))
    return [f"({q}*{b}-{c}*{a})/({p}*{r}-{q}*{q})" for a, b, c in ((g1, g2, r), (g2, g1, p))]


def _newton_step_magnitude(gradient: Floats, hessian: Floats) -> Floats:
    (p, q, r), (g1, g2) = np.abs(hessian), np.abs(gradient)
    determinant = p * r - q * q
    terms = np.array([[q * g2 + r * g1, q * g1 + p * g2]]) / determinant
    return np.asarray(terms * (1 + CONDITIONING * p * r / determinant))
