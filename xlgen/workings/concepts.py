"""Odds, the logit, the logistic function and the logistic distribution, at inputs of their own."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import distribution, logistic
from xlgen.inputs import Input
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Entry, Fixed, Named, Phrase
from xlgen.rules import Interval
from xlgen.workings import formulas
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.names import Names
from xlgen.workings.workarounds import failing_with

_TABLE_PROBABILITIES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
_CURVE_POINTS = 81
# A curve is drawn this far either side of 0, so that moving it shows as a move.
_USUAL_REACH = 6
# A sigmoid has risen from 0.05 to 0.95 within this many scales either side of its middle.
_CURVE_REACH = 3
_POSITION = Interval(-1_000_000_000, 1_000_000_000)
_POSITIVE = Interval(0.000001, 1_000_000_000)
_PROBABILITY = Interval(0.000001, 0.999999)
_LOGIT = Interval(-logistic.LARGEST_EXPONENT, logistic.LARGEST_EXPONENT)
# A curve's steepness magnifies the rounding in its argument.
_CURVE_MAGNITUDE = 1e4
# A fitted curve is flat if z changes by less than this over a standard deviation of its input.
_FLAT_SLOPE = 1e-9


class _Function(NamedTuple):
    """Its formula and its value each take the argument."""

    formula: Callable[[object], str]
    value: Callable[[Floats], Floats]


class Topic:
    """One panel's workings. `cells`, `table` and `curves` go by the ends of their names."""

    def __init__(self, book: Book, key: str) -> None:
        self._book, self._section, self.key = book, book.section("concepts"), key
        self.cells: dict[str, Entry | Calc] = {}
        # A few points for the sheet and many for its chart. The argument comes first in each.
        self.table: dict[str, Named] = {}
        self.curves: dict[str, Named] = {}
        # The inputs so far. Every result fails while one of them is bad.
        self.checked: list[Named] = []

    def _input(self, key: str, default: float, rule: Interval) -> Entry:
        cell = Input(f"{self.key}_{key}", rule, default, default * 0.7 + 0.03)
        heading = self._book.say(f"concepts.{self.key}_heading")
        entry = self._book.entry(cell, label=phrases.joined(heading, phrases.fixed(f": {key}")))
        self.cells[key] = entry
        self.checked.append(self._book.checked(cell))
        return entry

    def _calc(self, key: str, formula: str, values: ArrayLike, magnitude: float = 1) -> Calc:
        checked = failing_with(f"SUM({','.join(map(str, self.checked))})")
        return self._book.calc(f"{self.key}_{key}", formula + checked, values, magnitude=magnitude)

    def _result(self, key: str, formula: str, value: ArrayLike, magnitude: float = 1) -> Calc:
        self.cells[key] = result = self._calc(key, formula, value, magnitude)
        return result

    def _tabulate(self, argument: Callable[[str, int], Named], **functions: _Function) -> None:
        sizes = (
            (self.table, "table", len(_TABLE_PROBABILITIES)),
            (self.curves, "grid", _CURVE_POINTS),
        )
        for columns, scope, count in sizes:
            columns["argument"] = at = argument(f"{self.key}_{scope}", count)
            for key, each in functions.items():
                formula, values = each.formula(f"[{at}]"), each.value(at.values)
                columns[key] = self._calc(f"{scope}_{key}", formula, values, _CURVE_MAGNITUDE)
        for column in self.curves.values():
            self._section.add(column)


def _probabilities(name: str, count: int) -> Fixed:
    return Fixed(
        name, np.linspace(0.01, 0.99, count) if count == _CURVE_POINTS else _TABLE_PROBABILITIES
    )


def _around(middle: Named, scale: Named) -> Callable[[str, int], Calc]:
    """Arguments across the usual range, which widens only if the curve would leave it."""
    reach, size = f"{_CURVE_REACH}*{scale}", _CURVE_REACH * scale.number
    start, end = f"MIN(-{_USUAL_REACH},{middle}-{reach})", f"MAX({_USUAL_REACH},{middle}+{reach})"
    low, high = min(-_USUAL_REACH, middle.number - size), max(_USUAL_REACH, middle.number + size)
    return lambda name, count: Calc(
        name,
        f"{start}+({end}-{start})*([k]-1)/{count - 1}",
        np.linspace(low, high, count),
        magnitude=high - low,
    )


class Odds(Topic):
    def __init__(self, book: Book) -> None:
        super().__init__(book, "odds")
        p, z = self._input("p", 0.8, _PROBABILITY), self._input("logit", -1, _LOGIT)
        odds = _Function(lambda p: f"{p}/(1-{p})", lambda p: p / (1 - p))
        from_p = self._result("from_p", odds.formula(p), odds.value(p.values))
        self._result("logit_from_p", f"LN({from_p})", logistic.logit(p.number))
        from_z = self._result("from_logit", f"EXP({z})", math.exp(z.number))
        self._result("p_from_logit", f"{from_z}/(1+{from_z})", logistic.sigmoid(z.number))
        self._tabulate(_probabilities, odds=odds, logit=_Function(formulas.logit, logistic.logit))


class LogisticFunction(Topic):
    def __init__(self, book: Book) -> None:
        super().__init__(book, "function")
        height, rate = self._input("l", 1, _POSITION), self._input("rate", 1, Interval(-1000, 1000))
        middle, x = self._input("x0", 0, _POSITION), self._input("x", 1, _POSITION)
        f = _Function(
            lambda x: f"{height}*" + formulas.sigmoid(f"{rate}*({x}-{middle})"),
            lambda x: distribution.logistic_function(x, height.number, rate.number, middle.number),
        )
        self._result("value", f.formula(x), f.value(x.values))
        self._tabulate(_around(middle, Named("1", 1)), f=f)


class Distribution(Topic):
    def __init__(self, book: Book) -> None:
        super().__init__(book, "distribution")
        mu, s = self._input("mu", 0, _POSITION), self._input("s", 1, _POSITIVE)
        a, b = self._input("a", -1, _POSITION), self._input("b", 2, _POSITION)

        def density(x: object) -> str:
            tail = f"EXP(-ABS({x}-{mu})/{s})"
            return f"{tail}/({s}*(1+{tail})^2)"

        self.cdf = cdf = _Function(
            lambda x: formulas.sigmoid(f"({x}-{mu})/{s}"),
            lambda x: distribution.cdf(x, mu.number, s.number),
        )
        self.ends = ends = self._section.calc(
            "distribution_ends", [a.name, b.name], [a.number, b.number]
        )
        self.ends_cdf = at = self._section.calc(
            f"{ends}_cdf", cdf.formula(f"[{ends}]"), cdf.value(ends.values)
        )
        self._result("between", f"MAX([{at}(2)]-[{at}(1)],0)", max(at.values[1] - at.values[0], 0))
        pdf = _Function(density, lambda x: distribution.density(x, mu.number, s.number))
        self._tabulate(_around(mu, s), cdf=cdf, density=pdf)


class Quantile(Topic):
    def __init__(self, book: Book) -> None:
        super().__init__(book, "quantile")
        law, p = book.ask(Distribution), self._input("p", 0.9, _PROBABILITY)
        mu, s = law.cells["mu"], law.cells["s"]
        self.checked += law.checked[:2]
        q = _Function(
            lambda p: f"{mu}+{s}*{formulas.logit(p)}",
            lambda p: distribution.quantile(p, mu.number, s.number),
        )
        x = self._result("value", q.formula(p), q.value(p.values), abs(mu.number) + s.number)
        self._result("back", law.cdf.formula(x), law.cdf.value(x.values))
        self._result("median", mu.name, mu.number)
        self._result("deviation", f"{s}*PI()/SQRT(3)", distribution.deviation(s.number))
        self._tabulate(_probabilities, q=q)


def fitted_sentence(book: Book) -> Calc:
    """With one input, the fitted curve is the CDF of a logistic distribution. This says which."""
    spread, beta, section = (
        book.ask(Design).spread,
        book.ask(Fit).coefficients,
        book.section("concepts"),
    )
    b, w = beta.values
    has_slope = abs(w * spread.values[0, 0]) > _FLAT_SLOPE and not np.isnan(b)
    test = f"IF(COUNT({beta})=2,ABS([{beta}(2)]*{spread})>{_FLAT_SLOPE:G},FALSE)"
    mu, s = (
        section.calc(
            name,
            f'IF({test},{top}/[{beta}(2)],"")',
            value / w if has_slope else np.nan,
            otherwise="",
        )
        for name, top, value in (("fitted_mu", f"-[{beta}(1)]", -b), ("fitted_s", "1", 1))
    )
    # Enough decimals for two digits of s. The 0.01 keeps a round s clear of the change.
    decimals = max(2, 2 - math.ceil(math.log10(abs(s.number)) - 0.01)) if has_slope else 0
    places = f"MAX(2,2+INT(0.01-LOG10(ABS({s}))))"
    mu_text, s_text = (
        Phrase(f"FIXED({each},{places},TRUE)", f"{each.number:.{decimals}f}") for each in (mu, s)
    )
    at = phrases.joined(book.ask(Names).terms[0], phrases.fixed(" = "), mu_text)
    if unit := book.plan.caption("unit"):
        at = phrases.joined(mu_text, book.say("concepts.unit", unit=unit))
    sentence = book.say("concepts.fitted", at=at, mu=mu_text, s=s_text)
    said = phrases.when(f"ISNUMBER({mu})", has_slope, sentence, book.say("concepts.not_fitted"))
    return said.named("fitted_sentence")
