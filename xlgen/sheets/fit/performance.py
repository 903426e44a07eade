"""How the fit does on the training samples and on the held-out ones, side by side."""

import numpy as np

from xlgen.engine import classification
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.panel import Panel
from xlgen.parts import fitted, passes
from xlgen.parts.book import Book
from xlgen.parts.formulas import INFINITE, UNDEFINED
from xlgen.parts.learning_curve import OUT_OF_SIGHT
from xlgen.results import Result
from xlgen.study.assessment import CONTRADICTED_Z, Tallies
from xlgen.study.rows import Weights
from xlgen.xlsx.description import Area, Axis, Chart, Series
from xlgen.xlsx.resolve import quote

_CHART_POINTS = 250
DIAGONAL = "plot_diagonal"


class _Side:
    """The measures of one set of samples. They are blank while it has none, or there is no fit."""

    def __init__(
        self, book: Book, among: Weights, count: Result, ones: Result, tallies: Tallies
    ) -> None:
        self._book, self.among, self.count, self.ones, self.tallies = (
            book,
            among,
            count,
            ones,
            tallies,
        )
        self._shown = book.study.fit.ok and count.number > 0
        self._condition = f"IF({book.study.fit.exists}=1,{count}>0,FALSE)"
        (self.tn, self.fp), (self.fn, self.tp) = book.study.assessment.confusion(among)

    def measure(
        self, name: str, formula: str, value: float, otherwise: str = UNDEFINED, array_rows: int = 0
    ) -> Calc:
        shown = value if self._shown and np.isfinite(value) else np.nan
        result = self._book.result(name, shown)
        texts = otherwise if self._shown else ""
        return fitted.only_if(
            self._condition, result, formula, otherwise=texts, array_rows=array_rows
        )

    def share(self, name: str, part: str, whole: str, found: float, total: float) -> Calc:
        formula = f"IF({whole}=0,{quote(UNDEFINED)},({part})/({whole}))"
        return self.measure(name, formula, found / total if total else np.nan)

    def counts(self, tn: str, fp: str, fn: str, tp: str) -> list[Calc]:
        """The confusion matrix, under these names."""
        predicted, (count, ones) = self._book.study.assessment.predicted, self.among
        checked = "+0*threshold_checked"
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

    def auc(self, name: str) -> Calc:
        zeros, ones, zeros_so_far, _ = self.tallies
        pairs = f"{self.ones}*({self.count}-{self.ones})"
        area = f"SUMPRODUCT({ones}*({zeros_so_far}-{zeros}/2))/({pairs})"
        value = classification.area_under_curve(zeros.values, ones.values)
        return self.measure(name, f"IF({pairs}=0,{quote(UNDEFINED)},{area})", value)


def _sides(book: Book) -> tuple[_Side, _Side]:
    rows, found = book.rows, book.study.assessment
    return (
        _Side(book, rows.training, rows.count, rows.positives, found.training),
        _Side(book, rows.held, rows.held_count, rows.held_positives, found.held),
    )


def describe(book: Book, panel: Panel) -> None:
    words, page, fit, rows = book.words, panel.page, book.study.fit, book.rows
    own, held = book.part(_sides)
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

    count, ones = rows.held
    wrong_side = f"MAX(MAX({fit.z}*({count}>{ones})),MAX(-{fit.z}*({ones}>0)))"
    held_error = (
        f"IF(AND({fit.unbounded}>0,{wrong_side}>{CONTRADICTED_Z}),{quote(INFINITE)},"
        f"SUM({passes.row_errors(fit.z, rows.held)})/{held.count})"
    )
    panel.heading(words("fit.performance"))
    headings(words("term.training"), words("term.held_out"), role=theme.SAMPLE)
    trained_on = Calc("fit_trained_on", str(own.count), own.count.values)
    tested_on = Calc("test_rows", str(held.count), held.count.values)
    line("rows", trained_on, tested_on, theme.COUNT, theme.SAMPLE)
    line(
        "error",
        own.measure(
            "fit_error", f"-{fit.loglik}/{own.count}", -fit.loglik.number / book.samples.divisor
        ),
        held.measure("test_error", held_error, book.study.assessment.held_error, INFINITE, 1),
        theme.DECIMALS,
        theme.ERROR,
    )
    line("auc", own.auc("fit_auc"), held.auc("test_auc"), theme.DECIMALS)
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
    table = book.tables["plots"]
    table.group(words("term.held_out"))
    for content in held.counts("test_tn", "test_fp", "test_fn", "test_tp"):
        table.add(content.name[-2:].upper(), "", theme.PREDICTION, content, theme.COUNT)


def diagonal(book: Book) -> Series:
    ends = Fixed(DIAGONAL, [0, 1])
    book.tables["plots"].add(book.words("plots.diagonal"), "", theme.PLAIN, ends, theme.WHOLE)
    return Series(DIAGONAL, DIAGONAL, "", theme.MUTED, "dash", size=1)


def roc_chart(book: Book, area: Area) -> Chart:
    """Through every corner of the curve, or evenly spaced ones where there are many."""
    words, table, found, fit = (
        book.words,
        book.tables["plots"],
        book.study.assessment,
        book.study.fit,
    )
    points, far = min(len(found.limits), _CHART_POINTS), classification.FAR
    i = Fixed("roc_point", np.arange(points))
    last = Calc(
        "roc_last",
        f"2*SUMPRODUCT(({found.edges}<{far})*1)+1",
        2 * (found.edges.values < far).sum() + 1,
    )
    band = Calc(
        "roc_place", f"INT([{i}]*{last}/{points - 1})+1", i.values * last.values // (points - 1) + 1
    )
    table.group(words("fit.roc"))
    for heading, content in (("i", i), ("MAX", last), (words("plots.row"), band)):
        table.add(heading, "", theme.PLAIN, content, theme.WHOLE)
    series = [book.part(diagonal)]
    looks = (
        ("roc", "term.training", theme.PREDICTION.strong),
        ("roc_held", "term.held_out", theme.CHANGE.strong),
    )
    for side, (scope, label, color) in zip(book.part(_sides), looks, strict=True):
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
            table.add(
                words(f"fit.{key}_rate"),
                words(label),
                theme.PREDICTION,
                Calc(f"{scope}_{key}_rate", formula, rate),
            )
        series.append(Series(f"{scope}_false_rate", f"{scope}_true_rate", words(label), color))
    axes = (Axis(words(f"fit.{key}_rate"), 0, 1, 0.5) for key in ("false", "true"))
    return Chart(area, words("fit.roc"), next(axes), next(axes), tuple(series))
