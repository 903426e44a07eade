"""The Batch sheet: gradient descent beside SGD and the optimum, and a check of its gradient."""

from xlgen import inputs
from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Fixed, Page, width_for
from xlgen.layout.panel import Panel
from xlgen.layout.series import layered, row_of, text_at
from xlgen.layout.table import Table
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings.batch import Batch, Comparison
from xlgen.workings.gradient_check import NUDGE, GradientCheck
from xlgen.workings.learning_curve import LearningCurve
from xlgen.workings.names import Names
from xlgen.xlsx.description import Area, Axis, Chart, Lettering, Part, Series

_LEFT_COLUMNS, _CHART_ROWS = 7, 16


def describe(book: Book) -> None:
    page = book.page("batch", theme.CHANGE)
    open_page(book, "batch", across=_LEFT_COLUMNS + 8)
    page.set_widths(
        1, width_for(book.ask(Names).weight_labels("").values, 76, 140), 62, 84, 84, 76, 76, 64, 10
    )
    panel = Panel(page, FIRST_ROW, 1, _LEFT_COLUMNS)
    panel.heading(book.words("inputs.heading"))
    panel.line(*book.line(inputs.BATCH_ETA))
    last = _steps(book, page)
    page.sheet.frozen = (FIRST_ROW + 1, 0)
    page.sheet.charts.append(_chart(book, page.area(panel.row, 1, _CHART_ROWS, _LEFT_COLUMNS)))
    panel.row += _CHART_ROWS
    _gradient_check(book, panel)
    book.print_top("batch", last._replace(height=max(last.height, panel.row - last.row)))


def _steps(book: Book, page: Page) -> Area:
    """Returns the last column's cells."""
    words, descent, d = book.words, book.ask(Batch), book.inputs
    table = Table(page, FIRST_ROW, _LEFT_COLUMNS + 2, lead=1)
    area = table.add("k", words("batch.step"), theme.PLAIN, descent.k, theme.WHOLE, Fixed("", 0))
    table.name_from_start("batch_path_k", area)
    # The error comes first, so that it stays on the screen however many inputs there are.
    area = table.add(
        words("term.mean_error"),
        "E = −LN(L) / N",
        theme.ERROR,
        descent.errors,
        start=descent.start_error,
    )
    table.name_from_start("batch_path_error", area)
    table.add(
        [*book.numbered("∂E/∂w{j}"), "∂E/∂b"],
        [*book.numbered("−Σ(t−y)·x{j}\n/ N"), "−Σ(t−y)\n/ N"],
        theme.CHANGE,
        descent.gradients,
    )
    area = table.add(
        book.weight_symbols,
        [f"{w}(k−1) −\nη·∂E/∂{w}" for w in book.weight_symbols],
        theme.WEIGHT,
        descent.weights,
        start=descent.start,
    )
    page.name("batch_w", area._replace(width=d))
    page.name("batch_b", area._replace(column=area.last_column, width=1))
    table.name_from_start("batch_path", area)
    seen = words("batch.seen")
    return table.add(seen, "k·N", theme.PLAIN, descent.seen, theme.COUNT, Fixed("", 0))


def _chart(book: Book, area: Area) -> Chart:
    """Batch descent may see a hundred times as many samples as SGD, hence the log scale."""
    words, both, sgd_errors = book.words, book.ask(Comparison), book.ask(LearningCurve).error
    blue, orange = theme.CLASS_COLORS
    series = layered(
        row_of(both.lowest)._replace(color=theme.MUTED, size=1),
        Series(both.sgd_seen.name, sgd_errors.name, words("sgd.tab"), orange, size=1),
        Series(both.batch_seen.name, both.batch_errors.name, words("batch.line"), blue),
    )
    name = Part(both.lowest_name.name)
    lowest = text_at(row_of(both.lowest, 0), name, "r", Lettering(theme.MUTED, boxed=True))
    across = Axis(words("batch.seen_axis"), 1, number_format=theme.COUNT, logarithmic=True)
    return Chart(
        area, words("batch.chart"), across, Axis(words("term.mean_error"), 0), (*series, lowest)
    )


def _gradient_check(book: Book, panel: Panel) -> None:
    words, check = book.words, book.ask(GradientCheck)
    panel.heading(words("batch.check"))
    panel.line(*book.line(NUDGE))
    precise, fine = theme.ERROR.number("0.00000000"), theme.CHANGE.number(theme.FINE)
    *_, verdicts = panel.columns(
        (words("inputs.weight"), theme.WEIGHT, check.labels, settings.ROW_LABEL),
        ("h", theme.PLAIN, check.h, theme.PLAIN.number("0.0E+00")),
        (words("batch.up"), theme.ERROR, check.up, precise),
        (words("batch.down"), theme.ERROR, check.down, precise),
        (words("batch.slope"), theme.CHANGE, check.slope, fine),
        (words("batch.gradient"), theme.CHANGE, check.gradient, fine),
        (words("batch.verdict"), theme.PLAIN, check.verdict, theme.PLAIN.word),
    )
    for key, style in (("agrees", theme.GOOD), ("differs", theme.CAUTION)):
        panel.page.highlight(verdicts, f"@={book.say(f'batch.{key}').formula}", style)


TAB = Tab(
    describe,
    needs=lambda _: ("sgd", "fit"),
    cells=lambda plan: plan.batch_steps * (2 * plan.inputs + 5),
)
