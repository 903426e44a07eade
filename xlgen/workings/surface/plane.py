"""The plane of the two chosen weights, and a low point in it from which the rays set out.

The plane passes through an anchor: the optimum or, failing that, the end of batch descent. So
nothing here depends on eta or on the shown update. A point in the plane is a row (across, up, 1)
of offsets from the anchor.
"""

from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import ROWS, Book
from xlgen.engine import contours, logistic, matrices
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.results import Recurrence, Result
from xlgen.workings import formulas
from xlgen.workings.batch import Batch
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.samples import Samples

_STEPS = 10
# This share of the inputs' own products keeps the curvature from vanishing where the error does.
_RIDGE = 0.001
# These keep it invertible where the two inputs are proportional, or one is 0 throughout.
_INFLATION, _FLAT = 1.000000001, 0.0001
# A point is the lowest if a further step promises less than this times its error squared. An
# error that dwindles towards 0 never passes.
_SETTLED = 0.0001
_PRODUCTS = ((1, 1), (1, 2), (2, 2))


class Anchor(NamedTuple):
    # Every weight, bias last.
    held: Result
    # 1 if that is the lowest point of the whole surface.
    exact: Calc


class Plane(NamedTuple):
    # The two weights' numbers, from 1, in a row.
    pair: Calc
    held: Result
    # The anchor's two chosen weights, in a row.
    origin: Result
    exact: Calc
    # For each row of the data: its two inputs, and its z at the anchor.
    inputs: Result
    products: Result
    centre: Result
    # The mean error there.
    floor: Result
    # The gradient at the centre, then the metric of the curvature there.
    shape: Result
    # 1 if the centre is the plane's lowest point.
    lowest: Calc


def anchor(book: Book) -> Anchor:
    design, section = book.ask(Design), book.section("surface")
    fit, gain, shift = book.ask(Fit), design.gain, design.shift
    is_exact = fit.testable.number and not fit.unbounded.number
    exact = section.add(
        Calc("surface_exact", f"IF({fit.unbounded}=0,{fit.testable},0)", int(is_exact))
    )
    # The fit's coefficients, as SGD's weights.
    weights = fit.beta.values / gain.values[0]
    shifts = weights * shift.values[0]
    optimum = np.append(weights[1:], weights[0] - shifts.sum())
    sizes = np.append(0 * weights[1:], np.abs(shifts).sum())
    held = book.result("surface_held", optimum if is_exact else book.ask(Batch).path[-1], sizes)
    slopes = [f"[{fit.beta}({j})]/[{gain}(1,{j})]" for j in range(2, book.inputs + 2)]
    bias = f"[{fit.beta}(1)]-SUM(TRANSPOSE({shift}/{gain})*{fit.beta})"
    ended = f"[batch_weights({book.plan.batch_steps},k)]"
    rows = [f"IF({exact}=1,{each},{ended})" for each in (*slopes, bias)]
    section.add(Calc.of(held, rows, array="rows"))
    return Anchor(held, exact)


def describe(book: Book, through: Anchor, across: Named, up: Named) -> Plane:
    samples, design = book.ask(Samples), book.ask(Design)
    section = book.section("surface")
    d, (held, exact) = (book.inputs, through)
    first, second = across.values, up.values
    chosen = np.array([first, first % (d + 1) + 1 if first == second else second])
    numbers = [str(across), f"IF({across}={up},MOD({across},{d + 1})+1,{up})"]
    pair = section.add(Calc("surface_pair", numbers, chosen[None], by_column=True))
    origin = book.result("surface_origin", held.values[None, chosen - 1], 0)
    section.add(Calc.of(origin, f"INDEX({held},[{pair}])"))

    mapping = design.mapping.values
    columns = np.column_stack([mapping[:, chosen - 1], mapping @ held.values])
    basis = book.result("surface_basis", columns, np.abs(mapping) @ np.abs(held.values)[:, None])
    picks = [f"INDEX({design.mapping},[k],[{pair}(1,{j})])" for j in (1, 2)]
    picks.append(f"SUM(MMULT([{design.mapping}(k,:)],{held}))")
    section.add(Calc.of(basis, picks, by_column=True, array="cells"))
    sizes = np.abs(design.matrix.values) @ np.abs(basis.values)
    x = book.result("surface_inputs", design.matrix.values @ basis.values, sizes)
    book.section("surface", ROWS).add(Calc.of(x, f"MMULT({design.matrix},{basis})", array="whole"))
    count = samples.training.count
    products = book.result("surface_products", *_mean_products(book, x, count.values))
    sums = [
        f"SUMPRODUCT({count},[{x}(:,{i})],[{x}(:,{j})])/{samples.divisor}" for i, j in _PRODUCTS
    ]
    section.add(Calc.of(products, sums, by_column=True))

    # With one input the plane is the whole surface, so it has no lowest point if the fit has none.
    fit = book.ask(Fit)
    bounded = Calc("surface_bounded", "1", 1)
    if d == 1:
        is_bounded = int(fit.ok and not fit.unbounded.number)
        bounded = Calc(bounded.name, f"IF({fit.unbounded}=0,{fit.exists},0)", is_bounded)
    section.add(bounded)
    centre = _descend(book, x, products, f"{bounded}>{exact}", bounded.values > exact.values)
    floor = error_at(book, x, "surface_floor", centre)
    shape = book.result("surface_shape", *_shape(book, x, products, centre.values))
    cells = _shape_formulas(book, x, products, [f"[{centre}(1,{j})]" for j in (1, 2)])
    section.add(Calc.of(shape, cells, by_column=True, array="cells"))
    gradient, metric = np.split(shape.values[0], [2])
    promise = "-" + "-".join(f"[{shape}(1,{j})]*{s}" for j, s in enumerate(_step(shape), 1))
    settled = -gradient @ contours.newton_step(gradient, metric) < _SETTLED * floor.number**2
    formula = f"IF({promise}<{_SETTLED:G}*{floor}^2,{bounded},{exact})"
    lowest = section.add(Calc("surface_lowest", formula, (bounded if settled else exact).values))
    return Plane(pair, held, origin, exact, x, products, centre, floor, shape, lowest)


def errors(book: Book, inputs: Result, points: Floats) -> tuple[Floats, Floats]:
    """The mean error at each of some points, and the size of the terms behind it."""
    samples = book.ask(Samples)
    (count, ones), x, divisor = samples.training.values, inputs.values, samples.divisor.number
    totals = logistic.row_errors(points @ x.T, count, ones).sum(axis=1)
    return totals / divisor, 1 + np.abs(points) @ (count @ np.abs(x)) / divisor


def error_at(book: Book, x: Result, name: str, point: Result) -> Result:
    samples = book.ask(Samples)
    (error,), (size,) = errors(book, x, point.values)
    result, z = book.result(name, error, size), f"MMULT({x},TRANSPOSE({point}))"
    total = f"SUM({formulas.row_errors(z, *samples.training)})"
    book.section("surface").add(Calc.of(result, f"{total}/{samples.divisor}", array="whole"))
    return result


def _mean_products(book: Book, x: Result, weights: Floats) -> tuple[Floats, Floats]:
    (p, q), (_, r) = matrices.gram(x.values[:, :2], weights) / book.ask(Samples).divisor.number
    return np.array([[p, q, r]]), np.array([[p, np.sqrt(p * r), r]])


def _shape(book: Book, x: Result, products: Result, point: Floats) -> tuple[Floats, Floats]:
    samples = book.ask(Samples)
    count, ones = samples.training.values
    at, own = np.append(point[0, :2], 1), products.values[0]
    z, blur = x.values @ at, 1 + (np.abs(x.values) @ np.abs(at)).max()
    gradient = -logistic.score(x.values[:, :2], count, ones, z) / samples.divisor.number
    metric = _mean_products(book, x, count * logistic.variance(z))[0][0] + _RIDGE * own
    metric[::2] = metric[::2] * _INFLATION + _FLAT * (own[::2] == 0)
    a, b = np.sqrt(own[::2])
    return np.append(gradient, metric)[None], blur * np.array([[a, b, a * a, a * b, b * b]])


def _shape_formulas(book: Book, x: Result, products: Result, offsets: list[str]) -> list[str]:
    """At a point with two offsets. Each formula must be array-entered."""
    samples = book.ask(Samples)
    (count, ones), divisor = samples.training, samples.divisor
    moved = (f"[{x}(:,{j})]*{offset}" for j, offset in enumerate(offsets, 1))
    z = f"({'+'.join(moved)}+[{x}(:,3)])"
    cells = [f"SUM(({count}*{formulas.sigmoids(z)}-{ones})*[{x}(:,{j})])/{divisor}" for j in "12"]
    for at, (i, j) in enumerate(_PRODUCTS, 1):
        own = f"[{products}(1,{at})]"
        bend = f"SUM({count}*(1-TANH({z}/2)^2)*[{x}(:,{i})]*[{x}(:,{j})])/4/{divisor}"
        entry = f"{bend}+{_RIDGE}*{own}"
        cells.append(entry if i != j else f"({entry})*{_INFLATION}+{_FLAT}*(1-SIGN({own}))")
    return cells


def _step(shape: Result) -> list[str]:
    g1, g2, p, q, r = (f"[{shape}(k,{j})]" for j in range(1, 6))
    return [f"({q}*{b}-{c}*{a})/({p}*{r}-{q}*{q})" for a, b, c in ((g1, g2, r), (g2, g1, p))]


def _descend(book: Book, x: Result, products: Result, test: str, moves: bool) -> Result:
    """Damped Newton steps within the plane, from an anchor that is not its lowest point."""
    section = book.section("surface")
    parts = [
        Recurrence(book.witness, f"surface_{key}", _STEPS) for key in ("shapes", "steps", "walk")
    ]
    at, still = np.zeros((1, 2)), (0, 0, 1, 0, 1)
    for _ in range(_STEPS):
        found = _shape(book, x, products, at) if moves else (np.array([still]), 1)
        gradient, metric = np.split(parts[0].add(*found)[0], [2])
        (p, q, r), (g1, g2) = np.abs(metric), np.abs(gradient)
        blur = 1 + 1e-4 * p * r / (p * r - q * q)
        sizes = np.array([[q * g2 + r * g1, q * g1 + p * g2]]) / (p * r - q * q) * blur
        step = parts[1].add(contours.newton_step(gradient, metric)[None], sizes)[0]
        sizes = np.abs(at) + np.abs(step) * (1 + 1e-4 * step**2 @ products.values[0, ::2])
        at = parts[2].add(at + contours.damped(step, products.values[0]), sizes)
    shapes, steps, walk = (part.result for part in parts)
    cells = _shape_formulas(book, x, products, [f"[{walk}(k-1,{j})]" for j in (1, 2)])
    guarded = [f"IF({test},{each},{rest})" for each, rest in zip(cells, still, strict=True)]
    section.add(Calc.of(shapes, guarded, by_column=True, array="cells"))
    section.add(Calc.of(steps, _step(shapes), by_column=True))
    square = "+".join(
        f"{1 + (i != j)}*[{products}(1,{n})]*[{steps}(k,{i})]*[{steps}(k,{j})]"
        for n, (i, j) in enumerate(_PRODUCTS, 1)
    )
    damped = f"[{steps}]/SQRT(1+ABS({square})/{contours.LONGEST_STEP**2})"
    section.add(Calc.of(walk, f"[{walk}(k-1)]+{damped}"), Fixed("", [[0, 0]]))
    centre = book.result("surface_centre", logistic.with_bias_input(at), 0)
    section.add(Calc.of(centre, [*[f"[{walk}({_STEPS},j)]"] * 2, "1"], by_column=True))
    return centre
