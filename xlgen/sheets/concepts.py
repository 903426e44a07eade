"""The Concepts sheet: odds, the logit, the logistic function and the logistic distribution."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import distribution, logistic
from xlgen.inputs import Input
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page, Phrase
from xlgen.rules import Interval
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import formulas, guards
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.names import Names
from xlgen.xlsx.description import Axis, Chart, Series

_WIDTH = 4
_HEADING_ROW = FIRST_ROW + 1
_CELLS_ROW = _HEADING_ROW + 2
_CHART_ROW, _CHART_ROWS = _CELLS_ROW + 3, 11
_TABLE_POINTS, _CURVE_POINTS = 5, 81
_TABLE_PROBABILITIES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
_POSITION = Interval(-1_000_000_000, 1_000_000_000)
_POSITIVE = Interval(0.000001, 1_000_000_000)
_PROBABILITY = Interval(0.000001, 0.999999)
_LOGIT = Interval(-700, 700)
_FLAT_SLOPE = 1e-9


class _Function(NamedTuple):
    """A column of a panel's table. Its formula and its value each take the argument."""

    key: str
    heading: str
    formula: Callable[[str], str]
    evaluate: Callable[[Floats], Floats]
    charted: bool = True


class _Panel:
    """A heading, an equation, a few labelled cells, a chart and a small table."""

    def __init__(self, book: Book, page: Page, key: str, position: int) -> None:
        self.book, self.page, self.key = book, page, key
        self.left = 1 + position * (_WIDTH + 1)
        self.checked: list[str] = []
        page.set_widths(self.left, 76, 62, 76, 64, 8)
        page.put(_HEADING_ROW, self.left, self.word("heading"), theme.SECTION, _WIDTH)
        page.put(
            _HEADING_ROW + 1, self.left, self.word("equation"), theme.PREDICTION.equation, _WIDTH
        )

    def word(self, key: str) -> str:
        return self.book.words(f"concepts.{self.key}_{key}")

    def calc(
        self, key: str, formula: str | list[str], values: object, magnitude: float = 1
    ) -> Calc:
        return Calc(f"{self.key}_{key}", formula, values, magnitude=magnitude)

    def entry(self, row: int, column: int, key: str, default: float, rule: Interval) -> float:
        cell = Input(f"{self.key}_{key}", rule, default, default * 0.7 + 0.03)
        heading = self.book.say(f"concepts.{self.key}_heading")
        entry = self.book.entry(cell, label=phrases.joined(heading, phrases.fixed(f": {key}")))
        self.page.enter(_CELLS_ROW + row, self.left + column, entry)
        self.checked.append(self.book.checked(cell).name)
        return float(entry.values)

    def result(self, row: int, column: int, key: str, formula: str, value: Floats | float) -> None:
        content = self.calc(key, f"({formula})*{self.key}_valid", value)
        self.page.put(_CELLS_ROW + row, self.left + column, content, theme.PREDICTION.number())

    def labels(self, column: int, *texts: str) -> None:
        self.page.put(
            _CELLS_ROW, self.left + column, list(texts), theme.LABEL._replace(align="right")
        )

    def tabulate(
        self, argument: str, grid: Callable[[str, int], Calc | Fixed], *functions: _Function
    ) -> list[Series]:
        """A few points on the sheet, and many behind the chart, from the same formulas."""
        section = self.book.section("concepts")
        top = _CHART_ROW + _CHART_ROWS
        checked = self.calc("valid", f"1+0*SUM({','.join(self.checked)})", 1)
        section.add(checked)
        few, many = (
            grid(f"{self.key}_table", _TABLE_POINTS),
            grid(f"{self.key}_grid", _CURVE_POINTS),
        )
        self.page.put(top, self.left, argument, theme.SAMPLE.heading)
        self.page.put(top + 1, self.left, few, theme.SAMPLE.number("0.00"))
        section.add(many)
        series = []
        for column, function in enumerate(functions, self.left + 1):
            small, large = (
                Calc(
                    f"{points.name}_{function.key}",
                    f"({function.formula(f'[{points}]')})*{self.key}_valid",
                    function.evaluate(points.values),
                    magnitude=1e4,
                )
                for points in (few, many)
            )
            self.page.put(top, column, function.heading, theme.PREDICTION.heading)
            self.page.put(top + 1, column, small, theme.PREDICTION.number())
            if function.charted:
                section.add(large)
                series.append(Series(many.name, large.name, "", theme.PREDICTION.strong))
        return series

    def chart(self, x: Axis, y: Axis, *series: Series) -> None:
        area = self.page.area(_CHART_ROW, self.left, _CHART_ROWS, _WIDTH)
        self.page.sheet.charts.append(Chart(area, "", x, y, series))

    def point(self, x: str, y: str) -> Series:
        return Series(
            f"{self.key}_{x}", f"{self.key}_{y}", "", theme.ERROR.strong, None, "diamond", 9
        )


def describe(book: Book) -> None:
    page = book.page("concepts", theme.PREDICTION)
    across = 4 * (_WIDTH + 1) - 1
    open_page(book, "concepts", across)
    page.sheet.heights.update({FIRST_ROW: 4, _HEADING_ROW + 1: 36})
    _odds(_Panel(book, page, "odds", 0))
    _function(_Panel(book, page, "function", 1))
    mu, s = _distribution(_Panel(book, page, "distribution", 2))
    _quantile(_Panel(book, page, "quantile", 3), mu, s)
    if book.inputs == 1:
        _fitted_distribution(book, page, across)
    page.sheet.one_page = True


def _probabilities(name: str, count: int) -> Fixed:
    return Fixed(
        name, _TABLE_PROBABILITIES if count == _TABLE_POINTS else np.linspace(0.01, 0.99, count)
    )


def _around(centre: str, reach: str, low: float, high: float) -> Callable[[str, int], Calc]:
    """A grid over -6 to 6, widened only when the curve would leave it, so that changes show."""
    start, end = f"MIN(-6,{centre}-{reach})", f"MAX(6,{centre}+{reach})"
    return lambda name, count: Calc(
        name,
        f"{start}+({end}-{start})*([k]-1)/{count - 1}",
        np.linspace(min(-6, low), max(6, high), count),
        magnitude=max(6, -low, high),
    )


def _odds(panel: _Panel) -> None:
    panel.labels(0, "p", panel.word("odds"), panel.word("logit"))
    p = panel.entry(0, 1, "p", 0.8, _PROBABILITY)
    panel.result(1, 1, "from_p", "odds_p/(1-odds_p)", p / (1 - p))
    panel.result(2, 1, "logit_from_p", "LN(odds_from_p)", logistic.logit(p))
    panel.labels(2, panel.word("logit"), panel.word("odds"), "p")
    z = panel.entry(0, 3, "logit", -1, _LOGIT)
    panel.result(1, 3, "from_logit", "EXP(odds_logit)", math.exp(z))
    panel.result(2, 3, "p_from_logit", "odds_from_logit/(1+odds_from_logit)", logistic.sigmoid(z))
    curve = panel.tabulate(
        "p",
        _probabilities,
        _Function(
            "odds",
            panel.word("odds"),
            lambda p: f"{p}/(1-{p})",
            lambda p: p / (1 - p),
            charted=False,
        ),
        _Function("logit", panel.word("logit"), formulas.logit, logistic.logit),
    )
    x = Axis(panel.word("axis"), 0, 1, 0.25)
    panel.chart(x, Axis(panel.word("logit")), *curve, panel.point("p", "logit_from_p"))


def _function(panel: _Panel) -> None:
    panel.labels(0, panel.word("l"), panel.word("k"), panel.word("x0"))
    height = panel.entry(0, 1, "l", 1, _POSITION)
    rate = panel.entry(1, 1, "rate", 1, Interval(-1000, 1000))
    midpoint = panel.entry(2, 1, "x0", 0, _POSITION)
    panel.labels(2, "x", "f(x)")
    x = panel.entry(0, 3, "x", 1, _POSITION)
    f = _Function(
        "f",
        "f(x)",
        lambda x: "function_l*" + formulas.sigmoid(f"function_rate*({x}-function_x0)"),
        lambda x: distribution.logistic_function(x, height, rate, midpoint),
    )
    panel.result(1, 3, "value", f.formula("function_x"), f.evaluate(np.asarray(x)))
    curve = panel.tabulate("x", _around("function_x0", "3", midpoint - 3, midpoint + 3), f)
    panel.chart(Axis("x"), Axis("f(x)"), *curve, panel.point("x", "value"))


def _distribution(panel: _Panel) -> tuple[float, float]:
    section = panel.book.section("concepts")
    panel.labels(0, panel.word("mu"), panel.word("s"))
    mu = panel.entry(0, 1, "mu", 0, _POSITION)
    s = panel.entry(1, 1, "s", 1, _POSITIVE)
    panel.labels(2, "a", "b", "P(a < X ≤ b)")
    a = panel.entry(0, 3, "a", -1, _POSITION)
    b = panel.entry(1, 3, "b", 2, _POSITION)
    cdf = _Function(
        "cdf",
        "F(x)",
        lambda x: formulas.sigmoid(f"({x}-distribution_mu)/distribution_s"),
        lambda x: distribution.cdf(x, mu, s),
    )

    def density_formula(x: str) -> str:
        tail = f"EXP(-ABS({x}-distribution_mu)/distribution_s)"
        return f"{tail}/(distribution_s*(1+{tail})^2)"

    density = _Function(
        "density", "f(x)", density_formula, lambda x: distribution.density(x, mu, s)
    )
    ends = cdf.evaluate(np.array([a, b]))
    panel.result(
        2,
        3,
        "between",
        "MAX([distribution_ends_cdf(2)]-[distribution_ends_cdf(1)],0)",
        max(ends[1] - ends[0], 0),
    )
    lines = panel.tabulate(
        "x", _around("distribution_mu", "3*distribution_s", mu - 3 * s, mu + 3 * s), cdf, density
    )
    section.add(panel.calc("ends", ["distribution_a", "distribution_b"], [a, b]))
    section.add(panel.calc("ends_cdf", cdf.formula("[distribution_ends]"), ends))
    panel.chart(
        Axis("x"),
        Axis("F(x), f(x)", 0),
        lines[0]._replace(label=panel.word("cdf")),
        lines[1]._replace(label=panel.word("density"), color=theme.CHANGE.strong, line="dash"),
        panel.point("ends", "ends_cdf"),
    )
    return mu, s


def _quantile(panel: _Panel, mu: float, s: float) -> None:
    panel.labels(0, "p", "Q(p)", "F(Q(p))")
    p = panel.entry(0, 1, "p", 0.9, _PROBABILITY)
    panel.checked.append("distribution_valid")
    q = _Function(
        "q",
        "Q(p)",
        lambda p: f"distribution_mu+distribution_s*{formulas.logit(p)}",
        lambda p: distribution.quantile(p, mu, s),
    )
    x = panel.book.result("quantile_value", q.evaluate(np.asarray(p)), abs(mu) + s).values
    panel.result(1, 1, "value", q.formula("quantile_p"), x)
    back = formulas.sigmoid("(quantile_value-distribution_mu)/distribution_s")
    panel.result(2, 1, "back", back, distribution.cdf(x, mu, s))
    panel.labels(2, panel.word("median"), panel.word("deviation"))
    panel.result(0, 3, "median", "distribution_mu", mu)
    panel.result(1, 3, "deviation", "distribution_s*PI()/SQRT(3)", s * math.pi / math.sqrt(3))
    curve = panel.tabulate("p", _probabilities, q)
    x_axis = Axis(panel.book.words("concepts.odds_axis"), 0, 1, 0.25)
    panel.chart(x_axis, Axis("Q(p)"), *curve, panel.point("p", "value"))


def _fitted_distribution(book: Book, page: Page, across: int) -> None:
    """With one input, the fitted curve is a logistic distribution's CDF: say which."""
    design, section = book.ask(Design), book.section("concepts")
    fit, unit = book.ask(Fit), book.plan.caption("unit")
    b, w = fit.coefficients.values
    sloped = abs(w * design.spread.values[0, 0]) > _FLAT_SLOPE and not np.isnan(b)
    steep = f"ABS([{fit.coefficients}(2)]*{design.spread})>{_FLAT_SLOPE:G}"
    condition = f"IF(COUNT({fit.coefficients})=2,{steep},FALSE)"
    ratio, inverse = (
        f"-[{fit.coefficients}(1)]/[{fit.coefficients}(2)]",
        f"1/[{fit.coefficients}(2)]",
    )
    mu = guards.only_if(book, condition, "fitted_mu", ratio, -b / w if sloped else np.nan)
    s = guards.only_if(
        book, condition, "fitted_s", inverse, 1 / w if sloped else np.nan, magnitude=0
    )
    section.add(mu)
    section.add(s)
    digits = max(2, 2 - math.ceil(math.log10(abs(s.number)) - 0.01)) if sloped else 0
    places = f"MAX(2,2+INT(0.01-LOG10(ABS({s}))))"
    shown_mu, shown_s = (
        Phrase(f"FIXED({each},{places},TRUE)", f"{each.number:.{digits}f}") for each in (mu, s)
    )
    at = phrases.joined(book.ask(Names).terms[0], phrases.fixed(" = "), shown_mu)
    if unit:
        at = phrases.joined(shown_mu, book.say("concepts.unit", unit=unit))
    sentence = book.say("concepts.fitted", at=at, mu=shown_mu, s=shown_s)
    content = phrases.when(f"ISNUMBER({mu})", sloped, sentence, book.say("concepts.not_fitted"))
    style = theme.LABEL._replace(bold=True, size=12, color=theme.PREDICTION.strong)
    page.put(FIRST_ROW, 1, content.named("fitted_sentence"), style, across)
    page.sheet.heights[FIRST_ROW] = 26


TAB = Tab(describe, needs=lambda plan: ("sgd", *["fit"] * (plan.inputs == 1)))
