"""The Report sheet: the rest of what a statistician asks of the fit."""

import numpy as np

from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Fixed
from xlgen.layout.panel import Panel, below
from xlgen.sheets.fit.performance import diagonal
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import AFTER, Tab
from xlgen.workings import classes, costs, diagnostics
from xlgen.workings.calibration import GROUPS, Calibration, Deciles
from xlgen.workings.costs import Costs
from xlgen.workings.model_statistics import ModelStatistics
from xlgen.workings.names import Names
from xlgen.workings.performance import fairest_heading
from xlgen.xlsx.description import Axis, Chart, Series

_WIDTHS = (128, 52, 68, 72, 8, 40, 58, 58, 62, 64, 8, 62, 58, 52, 62, 58, 58, 60, 54, 56)
# The first column of each panel, and its width.
_TERMS, _CALIBRATION, _THRESHOLDS = (1, 4), (6, 5), (12, 9)
_CHART_ROWS = 14
# The usual rule of thumb for a variance inflation factor that deserves a look.
_NOTABLE_INFLATION = 10


def describe(book: Book) -> None:
    page = book.page("report", theme.WEIGHT)
    open_page(book, "report", len(_WIDTHS))
    page.set_widths(1, *_WIDTHS)
    left, middle, right = (
        Panel(page, FIRST_ROW, *at) for at in (_TERMS, _CALIBRATION, _THRESHOLDS)
    )
    _whole_model(book, left)
    if any(field.levels for field in book.data.features):
        _categories(book, left)
    _terms(book, left)
    _calibration(book, middle)
    _thresholds(book, right)
    page.print_on_one_page(below(left, middle, right))


def _whole_model(book: Book, panel: Panel) -> None:
    words, test, role = book.words, book.ask(Calibration), theme.ERROR
    panel.heading(words("fit.model"))
    panel.line(words("report.nagelkerke"), (book.ask(ModelStatistics).nagelkerke, role.number()))
    panel.line(words("report.hosmer"), (test.statistic, role.number()))
    panel.line(words("report.hosmer_df"), (test.degrees, role.number(theme.WHOLE)))
    panel.page.allow_exponents(panel.line(words("report.hosmer_p"), (test.p, role.number())))
    panel.gap()


def _categories(book: Book, panel: Panel) -> None:
    words, tests, plain = book.words, book.ask(diagnostics.CategoryTests), theme.PLAIN
    panel.heading(words("report.categories"))
    *_, p = panel.columns(
        (words("inputs.feature"), theme.WEIGHT, tests.names, settings.ROW_LABEL),
        (words("report.df"), plain, tests.degrees, plain.number(theme.WHOLE)),
        ("χ²", plain, tests.chi_square, plain.number("0.00")),
        (words("fit.p"), plain, tests.p, plain.number()),
    )
    panel.page.allow_exponents(p)
    panel.gap()


def _terms(book: Book, panel: Panel) -> None:
    words, page, plain = book.words, panel.page, theme.PLAIN
    names = phrases.column("report_terms", book.ask(Names).terms_with_intercept)
    vif, score = diagnostics.variance_inflation(book), diagnostics.score(book)
    columns = [
        ("VIF", plain, vif, "#,##0.00"),
        (words("report.score"), theme.CHANGE, score, theme.FINE),
    ]
    if book.plan.shows("sgd"):
        columns.append((words("report.sgd"), plain, diagnostics.sgd_coefficients(book), theme.FINE))
    panel.heading(words("report.terms"))
    across = panel.width - len(columns)
    page.put(panel.row, panel.column, words("fit.term"), theme.WEIGHT.heading, across)
    page.put(panel.row + 1, panel.column, names, settings.ROW_LABEL, across)
    numbers = Panel(page, panel.row, panel.column + across, len(columns))
    inflated, _, *weights = numbers.columns(
        *((heading, role, cells, role.number(shown)) for heading, role, cells, shown in columns)
    )
    page.highlight(inflated, f"IF(ISNUMBER(@),@>{_NOTABLE_INFLATION},FALSE)", theme.CAUTION)
    for area in weights:
        page.allow_exponents(area)
    panel.row = numbers.row


def _calibration(book: Book, panel: Panel) -> None:
    words, groups, sample = book.words, book.ask(Deciles), theme.SAMPLE
    _, event = classes.labels(book)
    panel.heading(words("report.calibration"))
    panel.columns(
        (words("report.group"), theme.PLAIN, Fixed("", np.arange(GROUPS) + 1), theme.PLAIN.word),
        (words("report.samples"), sample, groups.samples, sample.number(theme.COUNT)),
        (event.named("decile_event"), sample, groups.events, sample.number(theme.COUNT)),
        (words("report.share"), sample, groups.share, sample.number()),
        (
            words("report.probability"),
            theme.PREDICTION,
            groups.probability,
            theme.PREDICTION.number(),
        ),
    )
    points = Series(groups.x.name, groups.y.name, "", theme.PREDICTION.strong, None, "circle", 7)
    across, up = (Axis(words(f"report.{key}_axis"), 0, 1, 0.2) for key in ("probability", "share"))
    area = panel.page.area(panel.row, panel.column, _CHART_ROWS, panel.width)
    panel.page.sheet.charts.append(Chart(area, "", across, up, (book.ask(diagonal), points)))
    panel.row += _CHART_ROWS


def _thresholds(book: Book, panel: Panel) -> None:
    words, found = book.words, book.ask(Costs)
    panel.heading(fairest_heading(book, "report").named("cost_heading"))
    panel.line(*book.line(costs.FALSE_POSITIVE))
    panel.line(*book.line(costs.FALSE_NEGATIVE))
    columns = (
        ("threshold", theme.PLAIN, found.thresholds, "0.00"),
        ("flagged", theme.SAMPLE, found.flagged, theme.COUNT),
        ("recall", theme.PREDICTION, found.recall, theme.PERCENT),
        ("precision", theme.PREDICTION, found.precision, theme.PERCENT),
        ("accuracy", theme.PREDICTION, found.accuracy, theme.PERCENT),
        ("false_positives", theme.ERROR, found.false_positives, theme.COUNT),
        ("false_negatives", theme.ERROR, found.false_negatives, theme.COUNT),
        ("cost", theme.WEIGHT, found.total, theme.AS_TYPED),
    )
    first, *_, last = panel.columns(
        *(
            (words(f"report.{key}"), role, cells, role.number(shown))
            for key, role, cells, shown in columns
        ),
        ("", theme.PLAIN, found.cheapest, theme.PLAIN.word),
    )
    panel.page.highlight(first.through(last), f'[{found.cheapest}]<>""', theme.GOOD)


TAB = Tab(describe, needs=lambda _: ("fit",), choosable=False, place=AFTER)
