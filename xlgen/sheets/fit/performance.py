"""How the fit does on the training samples and on the held-out ones, side by side."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import classification
from xlgen.inputs import THRESHOLD
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.panel import Panel
from xlgen.workings import guards, roc
from xlgen.workings.fit import Fit
from xlgen.workings.formulas import OUT_OF_SIGHT, UNDEFINED
from xlgen.workings.performance import held_out_error
from xlgen.workings.roc import Roc, Tallies
from xlgen.workings.samples import Samples, Weights
from xlgen.workings.workarounds import failing_with
from xlgen.xlsx.description import Area, Axis, Chart, Series
from xlgen.xlsx.resolve import quote

_CHART_POINTS = 250
DIAGONAL = "plot_diagonal"


class _Side:
    """The measures of one set of samples. They are blank while it has none, or there is no fit."""

    def __init__(
        self, book: Book, among: Weights, count: Calc, ones: Calc, tallies: Tallies
    ) -> None:
        self._book, self.among, self.count, self.ones, self.tallies = (
            book,
            among,
            count,
            ones,
            tallies,
        )
        self._shown = book.ask(Fit).ok and count.number > 0
        self._condition = f"IF({book.ask(Fit).exists}=1,{count}>0,FALSE)"
        predicted = np.nan_to_num(book.ask(roc.fitted).predicted.values)
        (self.tn, self.fp), (self.fn, self.tp) = classification.confusion(predicted, *among.values)

    def measure(self, name: str, formula: str, value: float) -> Calc:
        shown = value if self._shown and np.isfinite(value) else np.nan
        result = self._book.result(name, shown)
        texts = UNDEFINED if self._shown else ""
        return guards.only_if(self._condition, result, formula, otherwise=texts)

    def share(self, name: str, part: str, whole: str, found: float, total: float) -> Calc:
        formula = f"IF({whole}=0,{quote(UNDEFINED)},({part})/({whole}))"
        return self.measure(name, formula, found / total if total else np.nan)

    def counts(self, tn: str, fp: str, fn: str, tp: str) -> list[Calc]:
        """The confusion matrix, under these names."""
        predicted, (count, ones) = self._book.ask(roc.fitted).predicted, self.among
        checked = failing_with(self._book.checked(THRESHOLD))
        return [
            self.measure(tn, f"{self.count}-{self.ones}-{fp}", self.tn),
            self.measure(fp, f"SUMPRODUCT({count},{predicted})-{tp}", self.fp),
            self.measure(fn, f"{self.ones}-{tp}", self.fn),
            self.measure(tp, f"SUMPRODUCT({ones},{predicted}){checked}", self.tp),
        ]

    def rates(
        self, scope: str, accuracy: str, precision: str, recall: str, specificity: str
    ) -> list[Calc]:
        tn, fp, fn, tp = (f"{scope}_{key}" for key in ("tn", "fp", "fn", "tp"))
        return [
            self.share(
                accuracy, f"{tp}+{tn}", str(self.count), self.tp + self.tn, self.count.number
            ),
            self.share(precision, tp, f"{tp}+{fp}", self.tp, self.tp + self.fp),
            self.share(recall, tp, f"{tp}+{fn}", self.tp, self.tp + self.fn),
            self.share(specificity, tn, f"{tn}+{fp}", self.tn, self.tn + self.fp),
        ]


def _sides(book: Book) -> tuple[_Side, _Side]:
    samples = book.ask(Samples)
    found = book.ask(Roc)
    return (
        _Side(book, samples.training, samples.count, samples.positives, found.training),
        _Side(book, samples.held, samples.held_count, samples.held_positives, found.held),
    )


def describe(book: Book, panel: Panel) -> None:
    samples = book.ask(Samples)
    words, page, fit = book.words, panel.page, book.ask(Fit)
    own, held = book.ask(_sides)
    right = panel.column + panel.width - 2

    def headings(*texts: str, role: theme.Role) -> None:
        page.put(panel.row, right, Fixed("", [texts]), role.heading)
        panel.gap()

    def line(
        key: str, first: Calc, second: Calc, shown: str, role: theme.Role = theme.PREDICTION
    ) -> Area:
        return panel.line(
            words(f"fit.{key}"), (first, role.number(shown)), (second, role.number(shown))
        )

    panel.heading(words("fit.performance"))
    headings(words("term.training"), words("term.held_out"), role=theme.SAMPLE)
    trained_on = Calc("fit_trained_on", str(own.count), own.count.values)
    tested_on = Calc("test_rows", str(held.count), held.count.values)
    line("rows", trained_on, tested_on, theme.COUNT, theme.SAMPLE)
    line(
        "error",
        own.measure(
            "fit_error", f"-{fit.loglik}/{own.count}", -fit.loglik.number / samples.divisor.number
        ),
        book.ask(held_out_error),
        theme.DECIMALS,
        theme.ERROR,
    )
    line(
        "auc",
        book.ask(Roc).auc("fit_auc", held_out=False),
        book.ask(Roc).auc("test_auc", held_out=True),
        theme.DECIMALS,
    )
    for key, first, second in zip(
        ("accuracy", "precision", "recall", "specificity"),
        own.rates("fit", "fit_accuracy", "fit_precision", "fit_recall", "fit_specificity"),
        held.rates("test", "test_accuracy", "test_precision", "test_recall", "test_specificity"),
        strict=True,
    ):
        line(key, first, second, theme.PERCENT)
    page.put(
        panel.row,
        panel.column,
        words("fit.confusion"),
        theme.LABEL._replace(bold=True),
        panel.width - 2,
    )
    headings(*(words("fit.predicted", t=t) for t in "01"), role=theme.PREDICTION)
    tn, fp, fn, tp = own.counts("fit_tn", "fit_fp", "fit_fn", "fit_tp")
    page.name(
        "fit_confusion",
        line("actual_0", tn, fp, theme.COUNT),
        line("actual_1", fn, tp, theme.COUNT),
    )
    for content in held.counts("test_tn", "test_fp", "test_fn", "test_tp"):
        book.section("performance").add(content)


def diagonal(book: Book) -> Series:
    ends = Fixed(DIAGONAL, [0, 1])
    book.section("performance").add(ends)
    return Series(DIAGONAL, DIAGONAL, "", theme.MUTED, "dash", size=1)


def roc_chart(book: Book, area: Area) -> Chart:
    """Through every corner of the curve, or evenly spaced ones where there are many."""
    section = book.section("performance")
    words, found, fit = book.words, book.ask(Roc), book.ask(Fit)
    points, far = min(len(found.limits.values), _CHART_POINTS), classification.FAR
    i = Fixed("roc_point", np.arange(points))
    last = Calc(
        "roc_last",
        f"2*SUMPRODUCT(({found.edges}<{far})*1)+1",
        2 * (found.edges.values < far).sum() + 1,
    )
    band = Calc(
        "roc_place", f"INT([{i}]*{last}/{points - 1})+1", i.values * last.values // (points - 1) + 1
    )
    for content in (i, last, band):
        section.add(content)
    series = [book.ask(diagonal)]
    looks = (
        ("roc", "term.training", theme.PREDICTION.strong),
        ("roc_held", "term.held_out", theme.CHANGE.strong),
    )
    for side, (scope, label, color) in zip(book.ask(_sides), looks, strict=True):
        _, _, zeros, ones = side.tallies
        drawn = fit.ok and 0 < side.ones.number < side.count.number
        both = f"IF({fit.exists}=1,{side.ones}*({side.count}-{side.ones})>0,FALSE)"
        for key, so_far, total in (
            ("false", zeros, f"({side.count}-{side.ones})"),
            ("true", ones, side.ones),
        ):
            # From whole counts, so that the last point is exactly 1 and stays on the chart.
            formula = f"IF({both},1-INDEX({so_far},[{band}])/{total},{OUT_OF_SIGHT})"
            rate = (
                1 - so_far.values[band.values - 1] / so_far.values[-1]
                if drawn
                else [OUT_OF_SIGHT] * points
            )
            section.add(Calc(f"{scope}_{key}_rate", formula, rate))
        series.append(Series(f"{scope}_false_rate", f"{scope}_true_rate", words(label), color))
    axes = (Axis(words(f"fit.{key}_rate"), 0, 1, 0.5) for key in ("false", "true"))
    return Chart(area, words("fit.roc"), next(axes), next(axes), tuple(series))
