"""The Lesson sheet: the shown update and what it leads to, on one projector screen.

The settings and results stand on the left, the charts above the worked update in the middle, and
the samples on the right. All three share the rows, so every row has the same height.
"""

import numpy as np

from xlgen import inputs
from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Page, stretched
from xlgen.layout.panel import Panel
from xlgen.sheets.lesson import error_chart, model_chart, sample_list, shown
from xlgen.sheets.lesson.stages import Stage, lay_out
from xlgen.sheets.panels import results, settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import title
from xlgen.workings.formulas import SIGMOID_EQUATION
from xlgen.xlsx.description import Style

_GAP = 6
_CHART_ROWS = (14, 16)
# Above the first row of the worked update, and above that of a table on the left.
_HEADING_ROWS, _TABLE_HEADING_ROWS = 4, 2
# What a 1366 x 768 window has beneath the banner, in rows of the usual and of the least height.
_SCREEN_ROWS, _TIGHT_ROWS, _TIGHT_PIXELS = 26, 29, 18


def describe(book: Book) -> None:
    page = book.page("lesson", theme.PREDICTION)
    k = phrases.whole(book.checked(inputs.SHOWN_STEP))
    panel = settings.training_panel(book, page, FIRST_ROW)
    settings.training(book, panel, inputs.SHOWN_STEP)
    now = phrases.joined(phrases.fixed("k = "), k).named("shown_label")
    results.describe(book, panel, (now, book.ask(shown.scored)))

    stages, listed = _stages(book), sample_list.SampleList(book)
    left, update_rows = panel.width + 2, _HEADING_ROWS + book.inputs + 1
    right = left + len(stages)
    taken = sum(page.sheet.widths.values()) + 2 * _GAP + sum(listed.widths)
    widths = stretched([stage.pixels for stage in stages], theme.SCREEN_PIXELS - taken)
    page.set_widths(left - 1, _GAP, *widths, _GAP, *listed.widths)
    chart_rows = int(np.clip(_SCREEN_ROWS - 2 - update_rows, *_CHART_ROWS))
    if chart_rows + update_rows > _SCREEN_ROWS:
        rows = range(FIRST_ROW, FIRST_ROW + _TIGHT_ROWS)
        page.sheet.heights.update(dict.fromkeys(rows, _TIGHT_PIXELS))

    top = FIRST_ROW + chart_rows
    _weights(book, panel, top + _HEADING_ROWS)
    heading = book.say("lesson.update", k=k).named("shown_heading")
    page.put(top, left, heading, theme.SECTION, len(stages))
    first, *_, last = lay_out(book, page, top + 1, left, stages, equation_rows=2)
    # With no samples, a stand-in is worked through, which would only puzzle.
    page.highlight(first.through(last), "shown_n=0", Style(number_format=";;;"))
    listed.place(page, FIRST_ROW, right + 1)
    _charts(book, page, chart_rows, left, widths)
    open_page(book, "lesson", right + len(listed.widths), book.ask(title.describe))
    page.sheet.one_page = True


def _weights(book: Book, panel: Panel, first_row: int) -> None:
    """Level with the update's rows, which they label. The switches go above if there is room."""
    heading_row = first_row - _TABLE_HEADING_ROWS
    fit_above = panel.row + _TABLE_HEADING_ROWS + book.plan.features <= heading_row
    if fit_above:
        settings.switches(book, panel)
    panel.row = heading_row
    settings.weights(book, panel)
    if not fit_above:
        settings.switches(book, panel)


def _stages(book: Book) -> list[Stage]:
    update, plain, changed = book.ask(shown.update), theme.SAMPLE, theme.CHANGE.number()

    def single(role: theme.Role, number_format: str = theme.DECIMALS) -> Style:
        return role.number(number_format)._replace(size=13, bold=True, align="center")

    predicted, weight = single(theme.PREDICTION), theme.WEIGHT.number()
    x_note, error = book.words("lesson.x_note"), "−t·LN(y)\n−(1−t)·LN(1−y)"
    return [
        Stage("sample", "n", 32, plain, update.n, single(plain, theme.WHOLE)),
        Stage("sample", "t", 24, plain, update.t, single(plain, theme.AS_TYPED)),
        Stage("sample", x_note, 54, plain, update.x, plain.number(book.x_format)),
        Stage("sum", f"z =\n{book.sum_equation}", 92, theme.PREDICTION, update.z, predicted),
        Stage("probability", f"y =\n{SIGMOID_EQUATION}", 86, theme.PREDICTION, update.y, predicted),
        Stage("error", error, 92, theme.ERROR, update.error, single(theme.ERROR)),
        Stage("residual", "t − y", 60, theme.CHANGE, update.residual, single(theme.CHANGE)),
        Stage("change", "Δ =\nη·(t−y)·x", 58, theme.CHANGE, update.change, changed),
        Stage("before", "w(k−1)", 54, theme.WEIGHT, update.before, weight),
        Stage(
            "after", "w(k) =\nw(k−1)+Δ", 60, theme.WEIGHT, update.after, weight._replace(bold=True)
        ),
    ]


def _charts(book: Book, page: Page, rows: int, left: int, widths: list[int]) -> None:
    edges = np.cumsum(widths)
    half = 1 + int(np.abs(edges - edges[-1] / 2).argmin())
    page.sheet.charts += [
        model_chart.chart(book, page.area(FIRST_ROW, left, rows, half)),
        error_chart.chart(book, page.area(FIRST_ROW, left + half, rows, len(widths) - half)),
    ]


TAB = Tab(describe, cells=lambda plan: 8000 + 4 * plan.room)
