"""The Lesson sheet's chart of the model over the data, and the points behind it.

Axes scale themselves, so they follow edits to the data. They do not jump between steps, because
whatever moves with the step stays inside a frame that depends on the data alone.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.arrays import Floats, Ints
from xlgen.book import Book
from xlgen.engine import boundary, logistic
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.results import Result
from xlgen.sheets.lesson import shading, shown
from xlgen.workings import formulas, predictions
from xlgen.workings.design import Design
from xlgen.workings.formulas import OUT_OF_SIGHT
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd
from xlgen.xlsx.description import Area, Axis, Chart, Marker, Series

_MOST_POINTS = 300
_CURVE_POINTS = 61
_MARGIN = 1.2
_Z_LIMITS = (4, 9)
# Keeps the logit of the threshold finite. As a power of 2, it leaves 1 - floor exact.
_THRESHOLD_FLOOR = 2**-30
# Wide enough to cover a tile, corner to corner.
_HALO_POINTS = 19
_CLASS_MARKERS: tuple[Marker, Marker] = ("circle", "triangle")


class _Moment(NamedTuple):
    """The weights before or after the shown update. `name` is also their block's."""

    name: str
    weights: Floats
    line: Series


class _Coordinate(NamedTuple):
    """Of a sample: its formula from its place, and its value from its number."""

    formula: Callable[[str], str]
    value: Callable[[Ints], Floats]


class _Model(NamedTuple):
    lines: list[Series]
    coordinates: list[_Coordinate]
    # Given where to hide spare tiles, the series that colour the plane.
    shade: Callable[[list[Result]], list[Series]] | None = None


def chart(book: Book, area: Area) -> Chart:
    words, d = book.words, book.inputs
    model = _against_z(book) if d > 2 else _in_data_space(book)
    points, current = _points(book, model.coordinates)
    x, y = (each.name for each in current)
    halo = Series(x, y, words("lesson.current"), theme.HALO, None, "circle", _HALO_POINTS)
    halo = halo if model.shade else halo._replace(size=_HALO_POINTS - 4)
    # LibreOffice draws the first series on top and Excel the last, so both ends get the front.
    front = [*points, *model.lines, halo]
    series = [*front, *(model.shade(current) if model.shade else ())]
    series += [each._replace(label="") for each in reversed(front)]
    x_title = words("lesson.z_axis") if d > 2 else book.ask(Names).terms[0].text
    y_axis = (
        Axis(book.ask(Names).terms[1].text)
        if d == 2
        else Axis(words("term.probability"), 0, 1, 0.25)
    )
    title = words("lesson." + {1: "curve_chart", 2: "boundary_chart"}.get(d, "z_chart"))
    return Chart(area, title, Axis(x_title), y_axis, tuple(series))


def _add(book: Book, content: Named) -> None:
    book.section("model_chart").add(content)


def _step(book: Book) -> int:
    return int(book.typed(inputs.SHOWN_STEP))


def _points(book: Book, coordinates: list[_Coordinate]) -> tuple[list[Series], list[Result]]:
    """Up to a few hundred evenly spaced samples by class, and where the current one lies."""
    samples = book.ask(Samples)
    run = book.ask(Sgd)
    count, total = min(book.plan.room, _MOST_POINTS), samples.count
    i = Fixed("plot_i", np.arange(count))
    spaced = (i.values * samples.size // count + 1) * bool(samples.size)
    n = Calc("plot_n", f"INT([{i}]*{total}/{count})+SIGN({total})", spaced)
    place = Calc("plot_place", samples.place_formula(f"[{n}]"), samples.visits(spaced).rows + 1)
    _, targets = samples.listed(spaced)
    t = Calc("plot_t", samples.t_formula(f"[{place}]", f"[{n}]"), targets)
    for column in (i, n, place, t):
        _add(book, column)
    magnitude = 1 + float(np.abs(run.path[_step(book)]) @ book.ask(Design).largest_x)
    size = 9 if book.plan.rows <= 40 else 5

    def locate(scope: str, at: str, n: Ints, t: Calc) -> list[Result]:
        found = [(each.formula(at), each.value(n)) for each in coordinates]
        results = []
        for axis, (formula, values) in zip("xy", [*found, (f"[{t}]", t.values)], strict=False):
            results.append(book.result(f"{scope}_{axis}", values, magnitude))
            _add(book, Calc.of(results[-1], formula))
        return results

    across, up = locate("plot_sample", f"[{place}]", spaced, t)
    series = []
    for target, marker in enumerate(_CLASS_MARKERS):
        label, own, names = f"t = {target}", targets == target, []
        for axis, every in (("x", across), ("y", up)):
            if book.inputs == 2:
                # A point of the other class repeats this one's first, so no cell need be an error.
                other = f"INDEX({every},MATCH({target},{t},0))"
                stand_in = every.values[own.argmax()] if own.any() else np.nan
            elif axis == "y":
                other, stand_in = str(OUT_OF_SIGHT), OUT_OF_SIGHT
            else:
                names.append(every.name)
                continue
            values = np.where(own, every.values, stand_in)
            content = Calc(
                f"plot_class{target}_{axis}", f"IF([{t}]={target},[{every}],{other})", values
            )
            _add(book, content)
            names.append(content.name)
        series.append(
            Series(names[0], names[1], label, theme.CLASS_COLORS[target], None, marker, size)
        )
    now = run.n.values[[_step(book) - 1]]
    its_t = Calc("shown_t", "", samples.listed(now)[1])
    return series, locate("plot_current", "shown_place", now, its_t)


def _in_data_space(book: Book) -> _Model:
    samples, design = book.ask(Samples), book.ask(Design)
    words, d = book.words, book.inputs
    low, high = design.low.values, design.high.values
    sizes = np.abs(design.centre.values) + high - low
    centre = book.result("plot_centre", design.centre.values + (high + low) / 2, sizes)
    reach = book.result("plot_reach", np.where(high > low, _MARGIN * (high - low) / 2, 1), sizes)
    for result, formula in (
        (centre, f"[{design.centre}]+([{design.high}]+[{design.low}])/2"),
        (reach, f"IF([{design.varies}]=1,{_MARGIN}*([{design.high}]-[{design.low}])/2,1)"),
    ):
        content = Calc.of(result, formula)
        _add(book, content)
    weights = shown.weights(book)
    before = Series("", "", words("lesson.before_line"), theme.MUTED, size=1)
    after = Series("", "", words("lesson.after_line"), theme.PREDICTION.strong, size=2.5)
    moments = [
        _Moment("before", weights["before"], before),
        _Moment("after", weights["after"], after),
    ]
    frame = centre.values[0], reach.values[0]

    def coordinate(j: int) -> _Coordinate:
        return _Coordinate(
            lambda place: samples.x_formula(place, j + 1), lambda n: samples.listed(n)[0][:, j]
        )

    if d == 1:
        return _Model(_curves(book, *frame, moments), [coordinate(0)])
    lines, slopes = _boundaries(book, *frame, moments)
    return _Model(
        lines, [coordinate(0), coordinate(1)], partial(shading.tiles, book, *frame, slopes)
    )


def _z_scale(book: Book, x: Floats, weights: Floats) -> float:
    return 1 + float(
        np.abs(weights) @ np.append(np.abs(x) * book.ask(Design).gain.values[0, 1:], 1)
    )


def _grid(book: Book, centre: str, reach: str, values: Floats) -> Series:
    """Points across the chart. Returns the threshold's line, from one end to the other."""
    threshold = book.checked(inputs.THRESHOLD)
    formula = f"{centre}+{reach}*(([k]-1)/{_CURVE_POINTS // 2}-1)"
    grid = Calc("plot_grid", formula, values, magnitude=np.abs(values).max())
    ends = Calc(
        "plot_level_x",
        [f"[{grid}(1)]", f"[{grid}({_CURVE_POINTS})]"],
        values[[0, -1]],
        magnitude=grid.magnitude,
    )
    level = Calc("plot_level_y", str(threshold), [threshold.values] * 2)
    _add(book, grid)
    _add(book, ends)
    _add(book, level)
    return Series(ends.name, level.name, "", theme.MUTED, size=0.5)


def _curves(book: Book, centre: Floats, reach: Floats, moments: list[_Moment]) -> list[Series]:
    grid = centre + reach * np.linspace(-1, 1, _CURVE_POINTS)
    lines = [_grid(book, "plot_centre", "plot_reach", grid)]
    for name, weights, line in moments:
        x = book.ask(Design).to_model_formula("[plot_grid]", 1)
        z = f"{x}*[shown_{name}(1)]+[shown_{name}(2)]"
        y = logistic.sigmoid(
            logistic.weighted_sum(book.ask(Design).to_model(grid[:, None]), weights)
        )
        magnitude = _z_scale(book, np.abs(centre) + reach, weights)
        content = Calc(f"plot_{name}", formulas.sigmoid(z), y, magnitude=magnitude)
        _add(book, content)
        lines.append(line._replace(x="plot_grid", y=content.name, label=""))
    return lines


def _boundaries(
    book: Book, centre: Floats, reach: Floats, moments: list[_Moment]
) -> tuple[list[Series], Result]:
    """The boundary within the frame, worked out in units where the frame is -1 to 1.

    Also returns the last moment's weights in those units.
    """
    design = book.ask(Design)
    threshold = book.checked(inputs.THRESHOLD)
    sides = np.array([-1.0, 1.0])
    side = "[plot_side]"
    _add(book, Fixed("plot_side", sides))

    def place(name: str, u: str, v: str, values: tuple[Floats, Floats]) -> Series:
        for j, (axis, offset) in enumerate((("x", u), ("y", v))):
            formula = f"[plot_centre(1,{j + 1})]+[plot_reach(1,{j + 1})]*{offset}"
            position = centre[j] + reach[j] * values[j]
            content = Calc(f"plot_{name}_{axis}", formula, position, magnitude=100 * reach[j])
            _add(book, content)
        return Series(f"plot_{name}_x", f"plot_{name}_y", line=None)

    lines = [place("frame", side, side, (sides, sides))]
    floor = f"1/{1 / _THRESHOLD_FLOOR:.0f}"
    level = formulas.clamp(threshold, floor, f"1-{floor}")
    cut = logistic.logit(np.clip(threshold.values, _THRESHOLD_FLOOR, 1 - _THRESHOLD_FLOOR))
    for name, weights, line in moments:
        at_centre = formulas.weighted_sum(
            (
                (
                    book.ask(Design).to_model_formula(f"[plot_centre(1,{j})]", j),
                    f"[shown_{name}({j})]",
                )
                for j in book.columns
            ),
            f"[shown_{name}(3)]",
        )
        rows = [
            f"[shown_{name}({j})]*[plot_reach(1,{j})]*[{design.gain}(1,{j + 1})]" for j in (1, 2)
        ]
        exact = [
            *weights[:2] * reach * design.gain.values[0, 1:],
            logistic.weighted_sum(design.to_model(centre), weights),
        ]
        terms = book.result(f"plot_{name}", exact, _z_scale(book, np.abs(centre) + reach, weights))
        content = Calc.of(terms, [*rows, at_centre])
        _add(book, content)
        offset = book.result(f"{terms}_offset", terms.values[2] - cut, terms.magnitude)
        content = Calc.of(offset, f"[{terms}(3)]-{formulas.logit(level)}")
        _add(book, content)
        a, c, e = f"[{terms}(1)]", f"[{terms}(2)]", offset
        tiny, own_v = f"{boundary.NEGLIGIBLE:G}", f"[{terms}_v]"
        crosses = f"ABS({a})+ABS({c})-ABS({e})>{tiny}"
        u, v = boundary.ends_in_square(terms.values[0], terms.values[1], offset.number)
        v_formula = formulas.clamp(f"-({e}+{a}*{side})/{c}", -1, 1)
        u_formula = formulas.clamp(f"-({e}+{c}*{own_v})/{a}", -1, 1)
        for axis, formula, values in (
            ("v", f"IF(ABS({c})<{tiny},{side},{v_formula})", v),
            ("u", f"IF(OR(ABS({own_v})<1,ABS({a})<{tiny}),{side},{u_formula})", u),
        ):
            _add(
                book, Calc(f"{terms}_{axis}", f"IF({crosses},{formula},-1)", values, magnitude=100)
            )
        placed = place(name, f"[{terms}_u]", own_v, (u, v))
        lines.append(line._replace(x=placed.x, y=placed.y, label=""))
    return lines, terms


def _against_z(book: Book) -> _Model:
    z = book.ask(predictions.after_sgd).z
    reach = book.result("plot_reach", np.clip(np.abs(z.values).max(), *_Z_LIMITS))
    limit = reach.number
    _add(book, Calc.of(reach, formulas.clamp(f"MAX(MAX({z}),-MIN({z}))", *_Z_LIMITS)))
    grid = limit * np.linspace(-1, 1, _CURVE_POINTS)
    threshold = _grid(book, "0", str(reach), grid)
    curve = Calc("plot_after", formulas.sigmoid("[plot_grid]"), logistic.sigmoid(grid))
    _add(book, curve)
    now = book.ask(shown.every_z)

    def across(n: Ints) -> Floats:
        rows = np.maximum(book.ask(Samples).visits(n).rows, 1)
        return np.asarray(np.clip(now.values[rows - 1], -limit, limit))

    def formula(place: str) -> str:
        return formulas.clamp(f"INDEX({now},MAX({place}-1,1))", f"-{reach}", reach)

    line = Series("plot_grid", curve.name, "", theme.PREDICTION.strong, size=2.5)
    return _Model([threshold, line], [_Coordinate(formula, across)])
