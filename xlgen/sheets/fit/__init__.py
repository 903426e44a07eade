"""The Fit sheet: the maximum-likelihood fit for a statistician, with the choices that shape it."""

from xlgen.book import Book
from xlgen.engine.newton import MOST_ITERATIONS
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Content, Fixed, Page
from xlgen.layout.panel import Panel, below
from xlgen.sheets.fit import coefficients, performance
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import status
from xlgen.workings.fit import Fit
from xlgen.workings.model_statistics import ModelStatistics
from xlgen.workings.names import Names
from xlgen.workings.odds_ratios import CONFIDENCE
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples

_WIDTHS = (168, 80, 6, 100, 74, 74, 6, 66, 66, 66, 66, 110, 10, 112, 36, 98)
# The first column of each panel, and its width. The coefficients span the first three.
_MODEL, _PERFORMANCE, _CHART, _CHOICES = (1, 2), (4, 3), (8, 5), (14, 3)
_CHART_ROWS = 15


def describe(book: Book) -> None:
    page = book.page("fit", theme.WEIGHT)
    open_page(book, "fit", len(_WIDTHS), book.say("fit.title", target=book.ask(Names).outcome))
    page.set_widths(1, *_WIDTHS)
    top = _status(book, page)
    choices = Panel(page, top, *_CHOICES)
    _choices(book, choices)
    groups = _MODEL, _PERFORMANCE, _CHART
    # The blank workbook's coefficients come last, so that its spare terms leave no gap.
    row = top if book.plan.is_blank else coefficients.describe(book, page, top, *groups) + 1
    model, scores = Panel(page, row, *_MODEL), Panel(page, row, *_PERFORMANCE)
    _whole_model(book, model)
    performance.describe(book, scores)
    chart = page.area(row, _CHART[0], _CHART_ROWS, _CHART[1])
    page.sheet.charts.append(performance.roc_chart(book, chart))
    end = max(below(model, scores), chart.last_row)
    if book.plan.is_blank:
        end = coefficients.describe(book, page, end + 1, *groups)
    page.print_on_one_page(max(below(choices), end))


def _status(book: Book, page: Page) -> int:
    code, panel = book.ask(Fit).code, Panel(page, FIRST_ROW, 1, len(_WIDTHS))
    message = book.ask(status.message).named("fit_status")
    area = panel.text(message, theme.PROSE._replace(bold=True), 42)
    page.highlight(area, f'AND({code}=0,alert="",notice="")', theme.GOOD)
    page.highlight(area, f"{code}>0", theme.CAUTION)
    remarks = book.ask(status.remarks).named("fit_remarks")
    panel.text(remarks, theme.LABEL._replace(color=theme.ERROR.strong), 18)
    return panel.row


def _choices(book: Book, panel: Panel) -> None:
    panel.heading(book.words("inputs.model"))
    settings.list_inputs(book, panel, "model", "split", "fit")
    panel.line(*book.line(CONFIDENCE, theme.INPUT._replace(number_format=theme.PERCENT)))
    panel.gap()
    panel.heading(book.words("fit.features"))
    settings.features(book, panel)


def _whole_model(book: Book, panel: Panel) -> None:
    words, page, fit, samples = book.words, panel.page, book.ask(Fit), book.ask(Samples)
    found, counts = book.ask(ModelStatistics), theme.SAMPLE.number(theme.COUNT)
    panel.heading(words("fit.model"))
    panel.line(words("fit.rows"), (samples.count.copy("fit_rows"), counts))
    left_out = book.ask(Rows).incomplete.copy("fit_incomplete")
    page.highlight(panel.line(words("fit.incomplete"), (left_out, counts)), "@>0", theme.CAUTION)

    degrees = phrases.whole(Fixed(f"MAX({fit.degrees},0)", max(fit.degrees.number, 0)))
    lines: list[tuple[Content, Calc]] = [
        (words("fit.loglik"), fit.loglik),
        (words("fit.null_loglik"), found.null_loglik),
        (
            book.say("fit.chi_square", degrees=degrees).named("fit_chi_square_label"),
            found.chi_square,
        ),
        (words("fit.chi_square_p"), found.chi_square_p),
        (words("fit.mcfadden"), found.mcfadden),
        (words("fit.aic"), found.aic),
        (words("fit.bic"), found.bic),
    ]
    for label, content in lines:
        area = panel.line(label, (content, theme.ERROR.number()))
        if content is found.chi_square_p:
            page.allow_exponents(area)
    excess = book.ask(status.sgd_excess)
    if book.plan.shows("sgd"):
        panel.line(words("fit.sgd_excess"), (excess, theme.ERROR.number("0.00%")))
    else:
        # Its name is documented, so scripts may read it in any workbook.
        book.section("performance").add(excess)


TAB = Tab(
    describe,
    needs=lambda _: ("sgd", "summary", "calculator", "report"),
    cells=lambda plan: 30_000 + (MOST_ITERATIONS + 14) * (plan.inputs + 8) ** 2 + 10 * plan.room,
    place=2,
)
