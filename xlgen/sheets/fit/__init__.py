"""The Fit sheet: the maximum-likelihood fit on one screen, with the choices that shape it."""

import numpy as np

from xlgen.book import Book
from xlgen.engine.newton import MOST_ITERATIONS
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page
from xlgen.layout.panel import Panel, below
from xlgen.sheets.fit import coefficients, new_case, performance
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import guards, status
from xlgen.workings.fit import Fit
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.xlsx.description import Style

_WIDTHS = (160, 76, 66, 44, 60, 68, 64, 64, 66, 112, 6, 118, 36, 98, 100)
# The first column of each panel, and its width.
_TERMS, _FEATURES = (1, 10), (12, 4)
_MODEL, _PERFORMANCE, _CHOICES, _CHART = (1, 2), (4, 5), (10, 3), (13, 3)
# With more terms than this, the panels go above the coefficients to stay on the screen.
_TERMS_ON_TOP = 8


def describe(book: Book) -> None:
    page = book.page("fit", theme.WEIGHT)
    open_page(book, "fit", len(_WIDTHS), book.say("fit.title", target=book.ask(Names).outcome))
    page.set_widths(1, *_WIDTHS)
    top = _status(book, page)
    bands = (_tables, _panels) if book.inputs + 1 <= _TERMS_ON_TOP else (_panels, _tables)
    for band in bands:
        page.sheet.heights[top] = 6
        top = band(book, page, top + 1)
    page.sheet.one_page = True


def _status(book: Book, page: Page) -> int:
    code, panel = book.ask(Fit).code, Panel(page, FIRST_ROW, 1, len(_WIDTHS))
    area = panel.text(status.message(book).named("fit_status"), theme.PROSE._replace(bold=True), 36)
    page.highlight(area, f'AND({code}=0,alert="")', theme.GOOD)
    page.highlight(area, f"{code}>0", theme.CAUTION)
    remarks = status.remarks(book).named("fit_remarks")
    panel.text(remarks, theme.LABEL._replace(color=theme.ERROR.strong), 18)
    return panel.row


def _tables(book: Book, page: Page, row: int) -> int:
    # A row lower, since the intercept has no input.
    terms, features = Panel(page, row, *_TERMS), Panel(page, row + 1, *_FEATURES)
    coefficients.describe(book, terms)
    features.heading(book.words("fit.features"))
    top = features.row
    settings.features(book, features)
    new_case.entries(book, Panel(page, top, features.column + features.width - 1, 1))
    return below(terms, features)


def _panels(book: Book, page: Page, row: int) -> int:
    model, scores, choices = (Panel(page, row, *at) for at in (_MODEL, _PERFORMANCE, _CHOICES))
    _summary(book, model)
    performance.describe(book, scores)
    choices.heading(book.words("inputs.model"))
    settings.list_inputs(book, choices, "model", "fit")
    choices.line(
        *book.line(coefficients.CONFIDENCE, theme.INPUT._replace(number_format=theme.PERCENT))
    )
    new_case.prediction(book, choices)
    end = below(model, scores, choices)
    page.sheet.charts.append(
        performance.roc_chart(book, page.area(row, _CHART[0], end - row, _CHART[1]))
    )
    return end


def _summary(book: Book, panel: Panel) -> None:
    samples = book.ask(Samples)
    words, fit = book.words, book.ask(Fit)
    count, ones, loglik, found = samples.count, samples.positives, fit.loglik, fit.summary
    counts, style = theme.SAMPLE.number(theme.COUNT), theme.ERROR.number()

    def line(label: object, content: Calc, shown: Style = style) -> None:
        area = panel.line(
            label if isinstance(label, Calc) else words(f"fit.{label}"), (content, shown)
        )
        if content.name == "fit_chi_square_p":
            panel.page.allow_exponents(area)

    def figure(name: str, formula: str, value: float, flag: Calc = fit.testable) -> Calc:
        return guards.given(book, flag, name, formula, value, count.number)

    null = f"{ones}*LN({ones}/{count})+({count}-{ones})*LN(1-{ones}/{count})"
    chi_square = figure("fit_chi_square", f"MAX(2*({loglik}-fit_null_loglik),0)", found.chi_square)
    # Near a statistic of 0, p magnifies its rounding to the square root.
    p = book.result(
        "fit_chi_square_p",
        found.chi_square_p if fit.testable.number else np.nan,
        1e3 * count.number**0.5,
    )
    terms = f"({fit.degrees}+1)"
    panel.heading(words("fit.model"))
    line("rows", count.copy("fit_rows"), counts)
    line("positives", ones.copy("fit_positives"), counts)
    line("incomplete", book.ask(Rows).incomplete.copy("fit_incomplete"), counts)
    panel.page.highlight(panel.page.area(panel.row - 1, 2), "@>0", theme.CAUTION)
    line("loglik", loglik)
    line("null_loglik", figure("fit_null_loglik", null, found.null_loglik, fit.exists))
    degrees = phrases.whole(Fixed(f"MAX({fit.degrees},0)", max(fit.degrees.number, 0)))
    line(book.say("fit.chi_square", degrees=degrees).named("fit_chi_square_label"), chi_square)
    tested = f"IF({fit.testable}=1,{fit.degrees}>0,FALSE)"
    line("chi_square_p", guards.only_if(tested, p, f"CHIDIST({chi_square},{fit.degrees})"))
    line(
        "mcfadden",
        guards.given(
            book, fit.exists, "fit_mcfadden", f"1-{loglik}/fit_null_loglik", found.mcfadden
        ),
    )
    line("aic", figure("fit_aic", f"2*{terms}-2*{loglik}", found.aic))
    line("bic", figure("fit_bic", f"LN({count})*{terms}-2*{loglik}", found.bic))
    line("sgd_excess", book.ask(status.sgd_excess), theme.ERROR.number("0.00%"))


TAB = Tab(
    describe,
    needs=lambda _: ("sgd", "report"),
    cells=lambda plan: 30_000 + (MOST_ITERATIONS + 14) * (plan.inputs + 8) ** 2 + 10 * plan.room,
    place=2,
)
