"""The Summary sheet: the fitted model on one page, for a paper or a slide."""

from xlgen.book import Book
from xlgen.inputs import THRESHOLD
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Content, Fixed, Page, Phrase
from xlgen.layout.panel import Panel
from xlgen.sheets.panels import confusion
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import BEFORE, Tab
from xlgen.workings import advice, alerts, classes, title
from xlgen.workings.fit import Fit
from xlgen.workings.forest import REACH, Forest
from xlgen.workings.lines import Line
from xlgen.workings.names import Names
from xlgen.workings.odds_ratios import confidence_level
from xlgen.workings.performance import Performance, fairest, fairest_heading
from xlgen.workings.regression_table import RegressionTable
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.xlsx.description import Area, Axis, Chart, Part, Series, Style

_WIDTHS = (204, 66, 62, 186, 58, 256, 16, 110, 86, 86)
# The columns of the table, with the plot in the last, and those of the panel beside it.
_TABLE, _SIDE = (1, 6), (8, 3)
# The plot's axis needs these rows beneath the table, and its labels this room at each side.
_AXIS_ROWS, _PLOT_MARGIN = 2, 0.1
# So many rows still fit on a screen when they are this tall.
_ROOMY_ROWS, _ROOMY_PIXELS = 20, 24
_NOTE_ROWS = 9
_P_VALUE = '[<0.001]"<0.001";0.000'
_INDENTED = '"     "@'
_RIGHT, _CENTRED = theme.LABEL._replace(align="right"), theme.LABEL._replace(align="center")
_GRID = "CBD2D9"


def describe(book: Book) -> None:
    page = book.page("summary", theme.PREDICTION)
    own = book.say("summary.title", target=book.ask(Names).outcome)
    heading = book.ask(title.describe) if book.plan.caption("title") else own
    open_page(book, "summary", len(_WIDTHS), heading)
    page.set_widths(1, *_WIDTHS)
    top = Panel(page, FIRST_ROW, 1, len(_WIDTHS))
    top.text(phrases.with_figures("summary_sentence", _sentence(book)), theme.LABEL, 26)
    _status(book, top)
    top.gap(4)
    table, side = Panel(page, top.row, *_TABLE), Panel(page, top.row, *_SIDE)
    _regression_table(book, table)
    _performance(book, side)
    _notes(book, side)
    end = max(table.row, side.row)
    if end - top.row <= _ROOMY_ROWS:
        page.sheet.heights |= dict.fromkeys(range(top.row, end), _ROOMY_PIXELS)
    page.print_on_one_page(end)


def _sentence(book: Book) -> Phrase:
    samples, left_out = book.ask(Samples), book.ask(Rows).incomplete
    fitted = book.say(
        "summary.sentence",
        event=classes.event(book),
        samples=phrases.count(samples.count),
        events=phrases.count(samples.positives),
    )
    held = book.say(
        "summary.held",
        samples=phrases.count(samples.held_count),
        events=phrases.count(samples.held_positives),
    )
    some = book.say("summary.rows_left_out", rows=phrases.count(left_out))
    few = [book.say("summary.no_row_left_out"), book.say("summary.one_row_left_out"), some]
    text = phrases.joined(
        fitted,
        phrases.when(f"{samples.held_count}>0", samples.held_count.number, held),
        phrases.chosen(f"MIN({left_out},2)", min(left_out.number, 2), few),
        book.ask(alerts.unused_columns),
    )
    return phrases.when(f"IFERROR({samples.count}>0,FALSE)", samples.size, text)


def _status(book: Book, panel: Panel) -> None:
    warnings = advice.warnings(book)
    text = phrases.either(warnings, book.say("summary.all_well")).named("summary_status")
    area = panel.text(text, theme.WRAPPED_NOTE._replace(color=theme.CHANGE.strong), 50)
    panel.page.highlight(area, f'{warnings.formula}<>""', theme.CAUTION._replace(bold=False))


def _regression_table(book: Book, panel: Panel) -> None:
    words, page, table, role = book.words, panel.page, book.ask(RegressionTable), theme.WEIGHT
    with_level = book.say("summary.odds_interval", level=confidence_level(book))
    fit = book.ask(Fit)
    only_ratio = f"{fit.exists}>{fit.testable}", fit.ok and fit.penalty, book.say("summary.odds")
    odds = phrases.with_figures("summary_odds_heading", phrases.when(*only_ratio, with_level))
    counts = _RIGHT._replace(number_format=theme.COUNT)
    columns: list[tuple[Content, Calc, Style]] = [
        (Fixed("summary_corner", words("summary.input")), table.labels, theme.LABEL),
        (words("summary.samples"), table.samples, counts),
        (words("summary.events"), table.events, counts),
        (odds, table.odds_ratios, _CENTRED),
        (words("summary.p"), table.p, _RIGHT._replace(number_format=_P_VALUE)),
    ]
    for column, (heading, content, style) in enumerate(columns, panel.column):
        page.put(panel.row, column, heading, role.heading._replace(align=style.align, border=""))
        body = page.put(panel.row + 1, column, content, style)
    plot = body.moved(1)
    page.put(panel.row, plot.column, _plot_heading(book), role.heading._replace(border=""))
    page.name("summary_table", page.area(panel.row, panel.column), body)
    _emphasise(page, table, page.area(body.row, panel.column).through(plot))
    page.sheet.charts.append(_forest_plot(book, plot._replace(height=plot.height + _AXIS_ROWS)))
    panel.row = body.last_row + 1 + _AXIS_ROWS


def _plot_heading(book: Book) -> Calc:
    """It gives the ends of the axis, which may lie below the screen."""
    ticks = book.ask(Forest).tick_labels
    low, high = (Phrase(f"[{ticks}({i})]", ticks.values[i - 1]) for i in (1, len(ticks.values)))
    with_ends = book.say("summary.plot_range", low=low, high=high)
    heading = phrases.when(f'{low.formula}<>""', low.text, with_ends, book.say("summary.plot"))
    return phrases.with_figures("summary_plot_heading", heading)


def _emphasise(page: Page, table: RegressionTable, body: Area) -> None:
    """Inputs are bold, levels indented, and every other input shaded. LibreOffice applies only
    one format to a cell, so each mixture has a rule of its own."""
    here = "INDEX({},ROW()-ROW(summary_corner)+1)".format
    kind = here(table.kinds_from_heading)
    shaded = f"{kind}>{Line.UNUSED},MOD({here(table.inputs_from_heading)},2)=1"
    labels, shade = body._replace(width=1), theme.PLAIN.light
    for test, style in (
        (f"{kind}>{Line.CATEGORY}", Style(number_format=_INDENTED)),
        (f"{kind}<={Line.CATEGORY}", Style(bold=True)),
    ):
        page.highlight(labels, f"AND({test},{shaded})", style._replace(fill=shade))
        page.highlight(labels, test, style)
    page.highlight(
        body.moved(1)._replace(width=body.width - 1), f"AND({shaded})", Style(fill=shade)
    )


def _forest_plot(book: Book, area: Area) -> Chart:
    plot, ink = book.ask(Forest), theme.PREDICTION.strong
    ticks = range(len(plot.tick_labels.values))
    grid = [
        Series(Part(plot.grid_x.name, i), plot.grid_y.name, color=_GRID, size=0.5) for i in ticks
    ]
    # The middle tick is an odds ratio of 1, which means no effect.
    grid[len(ticks) // 2] = grid[len(ticks) // 2]._replace(color=theme.MUTED, size=1)
    labels = [
        Series(
            Part(plot.grid_x.name, i, 0),
            plot.foot.name,
            line=None,
            live_label=Part(plot.tick_labels.name, i),
            beside="b",
        )
        for i in ticks
    ]
    series = (
        *grid,
        *labels,
        Series(plot.axis_x.name, plot.axis_y.name, color=theme.MUTED, size=1),
        Series(plot.x.name, plot.y.name, "", ink, None, bars=(plot.left.name, plot.right.name)),
        Series(plot.x.name, plot.square.name, "", ink, None, "square", 7),
        Series(plot.x.name, plot.reference.name, "", theme.MUTED, None, "circle", 5),
        Series(plot.low.name, plot.cut_low.name, "", theme.MUTED, None, "triangle", 6),
        Series(plot.high.name, plot.cut_high.name, "", theme.MUTED, None, "triangle", 6),
    )
    edge = REACH + _PLOT_MARGIN
    x = Axis("", -edge, edge, numbered=False, gridlines=False)
    y = x._replace(low=-area.height, high=0)
    return Chart(area, "", x, y, series, margins=(0, 0, 0, 0), transparent=True)


def _performance(book: Book, panel: Panel) -> None:
    words, found = book.words, book.ask(Performance)

    def measure(key: str) -> Calc:
        pair = getattr(found.training, key), getattr(found.held, key)
        return fairest(book, f"summary_{key}", *pair)

    panel.heading(fairest_heading(book, "summary").named("summary_tested_on"))
    panel.line(words("summary.auc"), (measure("auc"), _RIGHT._replace(number_format="0.000")))
    for key in ("accuracy", "recall", "specificity"):
        percent = _RIGHT._replace(number_format=theme.PERCENT)
        panel.line(words(f"summary.{key}"), (measure(key), percent))
    panel.gap()
    confusion.describe(book, panel, "summary", *map(measure, ("tn", "fp", "fn", "tp")))


def _notes(book: Book, panel: Panel) -> None:
    held, is_cut = book.ask(Samples).held_count, book.ask(Forest).is_cut
    event, threshold = classes.event(book), phrases.short_percent(book.checked(THRESHOLD))
    notes = phrases.joined(
        book.say("summary.threshold", event=event, threshold=threshold),
        phrases.when(f"{held}=0", not held.number, book.say("summary.optimistic")),
        book.say("summary.method"),
        phrases.when(f"{is_cut}=1", is_cut.number, book.say("summary.cut")),
    )
    fit = book.ask(Fit)
    shown = phrases.with_figures("summary_notes", phrases.when(f"{fit.exists}=1", fit.ok, notes))
    panel.gap()
    panel.page.put(panel.row, panel.column, shown, theme.FOOTNOTE, panel.width, _NOTE_ROWS)
    panel.row += _NOTE_ROWS


TAB = Tab(describe, needs=lambda _: ("fit",), cells=lambda plan: 150 * plan.inputs, place=BEFORE)
