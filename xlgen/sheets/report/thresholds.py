"""What each threshold would cost on the training samples, at the user's prices for mistakes."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.engine.classification import FAR
from xlgen.inputs import Input
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.panel import Panel
from xlgen.rules import Interval
from xlgen.workings import formulas, guards, roc
from xlgen.workings.fit import Fit
from xlgen.workings.samples import Samples
from xlgen.xlsx.resolve import quote

_PRICE = Interval(0, 1_000_000_000_000)
FALSE_POSITIVE = Input("cost_false_positive", _PRICE, 1, 2)
FALSE_NEGATIVE = Input("cost_false_negative", _PRICE, 1, 7)
_THRESHOLDS = (1, 2, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 80, 90, 95, 99)
# A probability that equals a threshold but for rounding counts as reaching it.
_ROUNDING = 1e-9


def describe(book: Book, panel: Panel) -> None:
    samples = book.ask(Samples)
    words, fit = book.words, book.ask(Fit)
    levels = Fixed("cost_threshold", np.array(_THRESHOLDS) / 100)
    count, has_fit = len(_THRESHOLDS), f"{fit.exists}=1"
    cuts = [
        f"ASINH({formulas.logit(f'[{levels}({i})]')})-{_ROUNDING:G}" for i in range(1, count + 1)
    ]
    exact = np.arcsinh(logistic.logit(levels.values)) - _ROUNDING
    limits = Calc(
        "cost_limit", [f"-{FAR}", *cuts, str(FAR)], np.concatenate([[-FAR], exact, [FAR]])
    )
    section = book.section("thresholds")
    tallies = roc.tallies(book, section, "cost", samples.training, section.add(limits))
    bands = range(2, count + 2)

    def each(name: str, formula: str | list[str], values: Floats) -> Calc:
        return guards.only_if(has_fit, book.result(name, np.where(fit.ok, values, np.nan)), formula)

    zeros, ones = tallies.zeros_so_far, tallies.ones_so_far
    wrong_0, wrong_1 = zeros.values[-1] - zeros.values[1:-1], ones.values[1:-1]
    fp = each(
        "cost_false_positives",
        [f"{samples.count}-{samples.positives}-[{zeros}({i})]" for i in bands],
        wrong_0,
    )
    fn = each("cost_false_negatives", [f"[{ones}({i})]" for i in bands], wrong_1)
    right = 1 - (wrong_0 + wrong_1) / samples.divisor.number
    accuracy = each("cost_accuracy", f"1-([{fp}]+[{fn}])/{samples.count}", right)
    per_fp, per_fn = book.checked(FALSE_POSITIVE), book.checked(FALSE_NEGATIVE)
    costs = wrong_0 * per_fp.values + wrong_1 * per_fn.values
    total = each("cost_total", f"[{fp}]*{per_fp}+[{fn}]*{per_fn}", costs)
    cheapest = book.say("report.cheapest")
    is_least = f"SIGN([{total}]-MIN({total})*(1+{_ROUNDING:G}))<1"
    marked = [
        cheapest.text * bool(fit.ok and cost <= costs.min() * (1 + _ROUNDING)) for cost in costs
    ]
    mark = Calc(
        "cost_cheapest",
        f"IF({has_fit},IF({is_least},{cheapest.formula},{quote('')}),{quote('')})",
        marked,
    )

    panel.heading(words("report.thresholds"))
    panel.line(*book.line(FALSE_POSITIVE))
    panel.line(*book.line(FALSE_NEGATIVE))
    counts = theme.ERROR.number(theme.COUNT)
    first, *_, last = panel.columns(
        (words("input.threshold"), theme.PLAIN, levels, theme.PLAIN.number("0.00")),
        (words("report.false_positives"), theme.ERROR, fp, counts),
        (words("report.false_negatives"), theme.ERROR, fn, counts),
        (words("fit.accuracy"), theme.PREDICTION, accuracy, theme.PREDICTION.number(theme.PERCENT)),
        (words("report.cost"), theme.WEIGHT, total, theme.WEIGHT.number(theme.AS_TYPED)),
        ("", theme.PLAIN, mark, theme.PLAIN.word),
    )
    panel.page.highlight(first.through(last), f'[{mark}]<>""', theme.GOOD)
