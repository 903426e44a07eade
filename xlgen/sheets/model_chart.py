"""The Lesson sheet's chart of the model over the data, and the points behind it.

Axes scale themselves, so they follow edits to the data. They do not jump between steps, because
whatever moves with the step stays inside a frame that depends on the data alone.
"""

from typing import NamedTuple

import numpy as np

from xlgen.engine import boundary, logistic
from xlgen.engine.logistic import Floats
from xlgen.engine.scaling import Scaling
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import Calc, Fixed
from xlgen.xlsx.description import Area, Axis, Chart, Marker, Series

_MOST_POINTS = 300
_SPARE_POINTS = 10
_CURVE_POINTS = 61
_MARGIN = 1.2
_Z_LIMITS = (4, 9)
# Keeps the logit of the threshold finite. As a power of 2, it leaves 1 - floor exact.
_THRESHOLD_FLOOR = 2**-30
_CLASS_MARKERS: tuple[Marker, Marker] = ("circle", "triangle")


class _Moment(NamedTuple):
    """The weights before or after the shown update. `name` is also their block's."""

    name: str
    weights: Floats
    line: Series


def chart(book: Book, area: Area) -> Chart:
    words, d = book.words, book.inputs
    book.plots.group(words("plots.model"))
    if d > 2:
        lines, coordinates = _against_z(book)
        x_title = words("lesson.z_axis")
    else:
        lines, coordinates = _in_data_space(book)
        x_title = book.data.columns[0]
    y_axis = Axis(book.data.columns[1]) if d == 2 else Axis(words("term.probability"), 0, 1, 0.25)
    title = words("lesson." + {1: "curve_chart", 2: "boundary_chart"}.get(d, "z_chart"))
    return Chart(area, title, Axis(x_title), y_axis, (*lines, *_points(book, coordinates)))


# For each axis: a formula with @ for the sample's number, and every sample's value.
_Coordinates = list[tuple[str, Floats]]


def _add(book: Book, heading: str, note: str, content: Calc | Fixed) -> None:
    book.plots.add(heading, note, theme.PLAIN, content)


def _points(book: Book, coordinates: _Coordinates) -> list[Series]:
    """Up to a few hundred evenly spaced samples by class, and the current one."""
    words, t, rows = book.words, book.samples.t, book.samples.count
    count = min(book.plan.rows + _SPARE_POINTS, _MOST_POINTS)
    spaced = np.arange(count) * rows // count + 1
    n = Calc("plot_n", f"INT(([k]-1)*sample_count/{count})+1", spaced)
    book.plots.add("n", words("term.sample"), theme.PLAIN, n, theme.WHOLE)
    size = 9 if book.plan.rows <= 40 else 5
    series = []

    def locate(name: str, label: str, sample: str, samples: Floats) -> tuple[str, str]:
        for axis, (formula, values) in zip("xy", coordinates, strict=True):
            picked = np.append(np.nan, values)[np.nan_to_num(samples).astype(int)]
            scale = 1 + np.abs(book.study.training.path[book.settings.shown_step]).sum()
            content = Calc(f"{name}_{axis}", formula.replace("@", sample), picked, scale=scale)
            _add(book, label, words(f"plots.{axis}"), content)
        return f"{name}_x", f"{name}_y"

    for target, marker in enumerate(_CLASS_MARKERS):
        # A row of the other class repeats this class's first sample, so no cell need be an error.
        first = np.argmax(t == target) + 1 if (t == target).any() else np.nan
        members = np.where(t[spaced - 1] == target, spaced, first).astype(float)
        name, label = f"plot_class{target}", f"t = {target}"
        formula = f"IF(INDEX(data_t,[n])={target},[n],MATCH({target},data_t,0))"
        book.plots.add(label, "n", theme.PLAIN, Calc(name, formula, members), theme.WHOLE)
        names = locate(name, label, f"[{name}]", members)
        color = theme.CLASS_COLORS[target]
        series.append(Series(*names, label, color, None, marker, size))
    current = book.study.training.n[[book.settings.shown_step - 1]].astype(float)
    names = locate("plot_current", words("lesson.current"), "shown_n", current)
    return [
        *series,
        Series(*names, words("lesson.current"), theme.HALO, None, "circle", size + 10, True),
    ]


def _in_data_space(book: Book) -> tuple[list[Series], _Coordinates]:
    words, x, d = book.words, book.data.x, book.inputs
    low, high = x.min(axis=0), x.max(axis=0)
    follow, column = book.witness.follow, "[data_x(:,j)]"
    sizes = np.abs(x).max(axis=0)
    centre = follow("plot_centre", (high + low) / 2, sizes)
    reach = follow("plot_reach", np.where(high > low, _MARGIN * (high - low) / 2, 1), sizes)
    spread = f"(MAX({column})-MIN({column}))"
    symbols = book.numbered("x{j}")
    for key, formula, values in (
        ("centre", f"(MAX({column})+MIN({column}))/2", centre),
        ("reach", f"IF({spread}>0,{_MARGIN}*{spread}/2,1)", reach),
    ):
        content = Calc(f"plot_{key}", formula, [values])
        book.plots.add(symbols, words(f"plots.{key}"), theme.PLAIN, content)
    step, path = book.settings.shown_step, book.study.training.path
    before = Series("", "", words("lesson.before_line"), theme.MUTED, "dash", size=1.25)
    after = Series("", "", words("lesson.after_line"), theme.PREDICTION.strong, size=2.5)
    moments = [_Moment("before", path[step - 1], before), _Moment("after", path[step], after)]
    draw = _curves if d == 1 else _boundaries
    coordinates = [(f"INDEX(data_x,@,{j + 1})", x[:, j]) for j in range(d)]
    lines = draw(book, centre, reach, moments)
    return lines, [*coordinates, ("INDEX(data_t,@)", book.samples.t)][:2]


def _model_scaling(book: Book) -> Scaling:
    identity = Scaling(np.zeros(book.inputs), np.ones(book.inputs))
    return book.samples.scaling if book.plan.scale else identity


def _to_model(book: Book, x: str, j: int | str) -> str:
    return f"({x}-[data_mean(1,{j})])/[data_spread(1,{j})]" if book.plan.scale else x


def _z_scale(book: Book, x: Floats, weights: Floats) -> float:
    return 1 + float(np.abs(weights) @ np.append(np.abs(x) / _model_scaling(book).spread, 1))


def _grid(book: Book, centre: str, reach: str, values: Floats) -> None:
    formula = f"{centre}+{reach}*(([k]-1)/{_CURVE_POINTS // 2}-1)"
    grid = Calc("plot_grid", formula, values, scale=np.abs(values).max())
    _add(book, book.words("plots.curve"), book.words("plots.x"), grid)


def _threshold_line(book: Book, grid: Floats) -> Series:
    words = book.words
    ends = Calc("plot_level_x", ["[grid(1)]", f"[grid({_CURVE_POINTS})]"], grid[[0, -1]])
    level = Calc("plot_level_y", "threshold_checked", [book.settings.threshold] * 2)
    _add(book, words("inputs.threshold"), words("plots.x"), ends)
    _add(book, words("inputs.threshold"), words("plots.y"), level)
    return Series(ends.name, level.name, "", theme.MUTED, "sysDot", size=1)


def _curves(book: Book, centre: Floats, reach: Floats, moments: list[_Moment]) -> list[Series]:
    grid = centre + reach * np.linspace(-1, 1, _CURVE_POINTS)
    _grid(book, "centre", "reach", grid)
    lines = [_threshold_line(book, grid)]
    for name, weights, line in moments:
        z = f"{_to_model(book, '[grid]', 1)}*[shown_{name}(1)]+[shown_{name}(2)]"
        y = logistic.sigmoid(
            logistic.weighted_sum(_model_scaling(book).apply(grid[:, None]), weights)
        )
        scale = _z_scale(book, np.abs(centre) + reach, weights)
        content = Calc(f"plot_{name}", formulas.sigmoid(z), y, scale=scale)
        _add(book, line.label, book.words("plots.y"), content)
        lines.append(line._replace(x="plot_grid", y=content.name, label=""))
    return lines


def _boundaries(book: Book, centre: Floats, reach: Floats, moments: list[_Moment]) -> list[Series]:
    """The boundary within the frame, worked out in units where the frame is -1 to 1."""
    words, scaling = book.words, _model_scaling(book)
    sides = np.array([-1.0, 1.0])
    _add(book, words("plots.frame"), "±1", Fixed("plot_side", sides))

    def place(name: str, label: str, u: str, v: str, values: tuple[Floats, Floats]) -> Series:
        for j, (axis, offset) in enumerate((("x", u), ("y", v))):
            formula = f"[centre(1,{j + 1})]+[reach(1,{j + 1})]*{offset}"
            position = centre[j] + reach[j] * values[j]
            content = Calc(f"plot_{name}_{axis}", formula, position, scale=100 * reach[j])
            _add(book, label, words(f"plots.{axis}"), content)
        return Series(f"plot_{name}_x", f"plot_{name}_y", line=None)

    lines = [place("frame", words("plots.frame"), "[side]", "[side]", (sides, sides))]
    floor = f"1/{1 / _THRESHOLD_FLOOR:.0f}"
    level = formulas.clamp("threshold_checked", floor, f"1-{floor}")
    cut = logistic.logit(np.clip(book.settings.threshold, _THRESHOLD_FLOOR, 1 - _THRESHOLD_FLOOR))
    for name, weights, line in moments:
        x = _to_model(book, "[centre(1,#)]", "#")
        at_centre = formulas.weighted_sum(2, x, f"[shown_{name}(#)]", f"[shown_{name}(3)]")
        per_unit = "/[data_spread(1,k)]" if book.plan.scale else ""
        rows = [f"[shown_{name}({j})]*[reach(1,k)]{per_unit}" for j in (1, 2)]
        exact = [
            *weights[:2] * reach / scaling.spread,
            logistic.weighted_sum(scaling.apply(centre), weights) - cut,
        ]
        scale = _z_scale(book, np.abs(centre) + reach, weights)
        terms = book.witness.follow(f"plot_{name}", exact, scale)
        content = Calc(f"plot_{name}", [*rows, f"{at_centre}-{formulas.logit(level)}"], terms)
        _add(book, line.label, "a·u + c·v + e = 0\na, c, e", content)
        a, c, e = (f"[{name}({i})]" for i in (1, 2, 3))
        tiny = f"{boundary.NEGLIGIBLE:G}"
        crosses = f"ABS({a})+ABS({c})-ABS({e})>{tiny}"
        u, v = boundary.ends_in_square(*terms)
        v_formula = formulas.clamp(f"-({e}+{a}*[side])/{c}", "-1", "1")
        u_formula = formulas.clamp(f"-({e}+{c}*[{name}_v])/{a}", "-1", "1")
        for axis, formula, values in (
            ("v", f"IF(ABS({c})<{tiny},[side],{v_formula})", v),
            ("u", f"IF(OR(ABS([{name}_v])<1,ABS({a})<{tiny}),[side],{u_formula})", u),
        ):
            ends = Calc(f"plot_{name}_{axis}", f"IF({crosses},{formula},-1)", values, scale=100)
            _add(book, line.label, axis, ends)
        placed = place(name, line.label, f"[{name}_u]", f"[{name}_v]", (u, v))
        lines.append(line._replace(x=placed.x, y=placed.y, label=""))
    return lines


def _against_z(book: Book) -> tuple[list[Series], _Coordinates]:
    words, run, d = book.words, book.study.training, book.inputs
    limit = float(np.clip(np.abs(run.predictions[0]).max(), *_Z_LIMITS))
    widest = formulas.clamp("MAX(MAX(sample_z),-MIN(sample_z))", *map(str, _Z_LIMITS))
    _add(book, "z", words("plots.reach"), Calc("plot_reach", widest, limit))
    grid = limit * np.linspace(-1, 1, _CURVE_POINTS)
    _grid(book, "0", "reach", grid)
    curve = Calc("plot_after", formulas.sigmoid("[grid]"), logistic.sigmoid(grid))
    _add(book, words("plots.curve"), words("plots.y"), curve)
    z = formulas.weighted_sum(
        d,
        "INDEX(model_x,@,#)",
        "[shown_after(#)]",
        f"[shown_after({d + 1})]",
    )
    values = logistic.weighted_sum(book.samples.model_x, run.path[book.settings.shown_step])
    line = Series("plot_grid", curve.name, "", theme.PREDICTION.strong, size=2.5)
    return [_threshold_line(book, grid), line], [
        (formulas.clamp(z, "-reach", "reach"), np.clip(values, -limit, limit)),
        ("INDEX(data_t,@)", book.samples.t),
    ]
