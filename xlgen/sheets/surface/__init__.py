"""The Surface sheet: contours of the mean error over two weights, and the ways down it."""

from xlgen import inputs
from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Phrase, stretched, width_for
from xlgen.layout.panel import Panel
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.surface.chart import LEVEL_COLORS, chart
from xlgen.sheets.tab import Tab
from xlgen.workings.fit import Fit
from xlgen.workings.names import Names
from xlgen.workings.surface.paths import Paths, WeightColumns
from xlgen.workings.surface.plane import Anchor, chosen_weights
from xlgen.workings.surface.rays import ZOOM, Rays
from xlgen.workings.terms import Status

_PANEL_COLUMNS, _GUIDE_ROWS, _CHART_ROWS = 5, 5, 23
# The chart stands over the key's label and one column for each level.
_LEFT, _CHART_COLUMNS = _PANEL_COLUMNS + 2, 1 + len(LEVEL_COLORS)


def describe(book: Book) -> None:
    page, labels = (
        book.page("surface", theme.ERROR),
        book.ask(Names).weight_labels("surface_labels"),
    )
    page.set_widths(1, width_for(labels.values, 108, 170), *[72] * 4, 10)
    free = theme.SCREEN_PIXELS - sum(page.sheet.widths.values())
    page.set_widths(_LEFT, *stretched([130, *[60] * len(LEVEL_COLORS)], free))
    panel = Panel(page, FIRST_ROW, 1, _PANEL_COLUMNS)
    _settings(book, panel)
    panel.heading(book.words("surface.reading"))
    page.put(
        panel.row, 1, book.words("surface.guide"), theme.WRAPPED_NOTE, _PANEL_COLUMNS, _GUIDE_ROWS
    )
    panel.row += _GUIDE_ROWS
    _weights(book, panel, labels)

    picture = Panel(page, FIRST_ROW, _LEFT, _CHART_COLUMNS)
    picture.heading(book.words("surface.chart"))
    picture.text(_slice_note(book).named("surface_holding"), theme.NOTE._replace(fit="shrink"))
    area = page.area(picture.row, _LEFT, _CHART_ROWS, _CHART_COLUMNS)
    page.sheet.charts.append(chart(book, area, labels))
    _levels(book, area.last_row + 1)
    page.sheet.heights |= dict.fromkeys(range(FIRST_ROW, area.last_row + 2), theme.ROW_PIXELS)
    open_page(book, "surface", area.last_column, remark=_remark(book))
    page.sheet.one_page = True


def _settings(book: Book, panel: Panel) -> None:
    """The sheet's own inputs, and then the settings on other sheets that shape the paths."""
    panel.heading(book.words("inputs.heading"))
    for cell in (*book.ask(chosen_weights), ZOOM):
        panel.line(*book.line(cell))
    panel.gap()
    panel.heading(book.words("surface.elsewhere"))
    for cell, home in (
        (inputs.SHOWN_STEP, "lesson"),
        (inputs.ETA, "lesson"),
        (inputs.BATCH_ETA, "batch"),
    ):
        label = book.words(
            "surface.set_on", name=book.label(cell).text, sheet=book.words(f"{home}.tab")
        )
        checked = book.checked(cell)
        value = Calc(f"surface_{cell.name}", str(checked), checked.values)
        panel.line(label, (value, theme.PLAIN.number(theme.AS_TYPED)))
    panel.gap()


def _weights(book: Book, panel: Panel, labels: Calc) -> None:
    words, columns = book.words, book.ask(WeightColumns)
    _, first, *_, last = panel.columns(
        (words("inputs.weight"), theme.WEIGHT, labels, settings.ROW_LABEL),
        (words("surface.at_k"), theme.ERROR, columns.sgd, theme.ERROR.number()),
        (words("batch.line"), theme.SAMPLE, columns.batch, theme.SAMPLE.number()),
        (words("surface.optimum"), theme.WEIGHT, columns.optimum, theme.WEIGHT.number()),
        (words("surface.held_at"), theme.PREDICTION, columns.held, theme.PREDICTION.number()),
    )
    panel.page.allow_exponents(first.through(last))


def _slice_note(book: Book) -> Phrase:
    if book.inputs == 1:
        return book.say("surface.whole")
    is_optimum = book.ask(Anchor).is_optimum
    texts = (book.say(f"surface.{key}") for key in ("held_optimum", "held_batch"))
    return phrases.when(f"{is_optimum}=1", is_optimum.number, *texts)


def _levels(book: Book, row: int) -> None:
    """Each contour's error, in its colour."""
    page, levels = book.pages["surface"], book.ask(Rays).levels
    page.put(row, _LEFT, book.words("surface.key"), theme.LABEL._replace(align="right"))
    for i, color in enumerate(LEVEL_COLORS):
        level = Calc(f"surface_level_{i + 1}", f"[{levels}({i + 1})]", levels.values[i])
        ink = "FFFFFF" if 2 * i < len(LEVEL_COLORS) else theme.INK
        style = theme.PLAIN.number()._replace(color=ink, fill=color, align="center")
        page.put(row, _LEFT + 1 + i, level, style)


def _remark(book: Book) -> Phrase:
    across, up = map(book.checked, book.ask(chosen_weights))
    same = phrases.when(f"{across}={up}", across.values == up.values, book.say("surface.same"))
    off_chart = book.ask(Paths).if_off_chart(book.say("surface.off_chart"))
    remark = phrases.either(same, phrases.either(off_chart, _no_optimum(book)))
    # The banner's formula repeats its remark, so that is worked out in a cell of its own.
    return Phrase(book.section("surface").add(remark.named("surface_remark")).name, remark.text)


def _no_optimum(book: Book) -> Phrase:
    fit = book.ask(Fit)
    texts = {
        Status.ONE_CLASS: book.say("surface.one_class"),
        Status.SEPARATED: book.say("surface.separated"),
        Status.NOT_CONVERGED: book.say("surface.not_converged"),
    }
    said = phrases.when(f"{fit.unbounded}>0", fit.unbounded.number, book.say("surface.unbounded"))
    penalised = fit.exists.number > fit.testable.number
    said = phrases.when(
        f"{fit.exists}>{fit.testable}", penalised, book.say("surface.penalised"), said
    )
    for status, text in texts.items():
        said = phrases.when(f"{fit.code}={status}", fit.status == status, text, said)
    return said


TAB = Tab(
    describe,
    needs=lambda _: ("sgd", "lesson", "fit", "batch"),
    cells=lambda plan: 20_000 + 3 * plan.room,
)
