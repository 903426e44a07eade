"""The Lesson sheet: the shown update and what it leads to, on one projector screen.

Above stand the settings, the results and two charts. Below stand the weights, the update's
arithmetic and the predictions, with the row of each weight running through the first two.
"""

from itertools import chain, islice

from xlgen import inputs
from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Content, Page, stretched
from xlgen.sheets.lesson import charts
from xlgen.sheets.lesson.tables import SampleList, UpdateStrip
from xlgen.sheets.panels import results, settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import shown, title
from xlgen.workings.shown import ShownUpdate

_GAP_PIXELS = 10
# What a window of 1366 x 768 has beneath the banner.
_SCREEN_PIXELS = 535
_TIGHT_ROW_PIXELS, _ROOMY_ROW_PIXELS = 18, 27


def describe(book: Book) -> None:
    page, k = book.page("lesson", theme.PREDICTION), book.ask(ShownUpdate).k_text
    panel = settings.training_panel(book, page, FIRST_ROW)
    settings.training(book, panel, inputs.SHOWN_STEP)
    panel.gap()
    now = phrases.joined(phrases.fixed("k = "), k).named("shown_label")
    results.describe(book, panel, (now, book.ask(shown.scored)))

    strip, listed, left = UpdateStrip(book), SampleList(book), panel.width + 2
    predict, learn, right = _share_width(page, left, [*strip.widths, listed.widths])

    panel.row = _fit_to_screen(page, panel.row, max(strip.height, listed.height))
    _charts(book, page, panel.row - FIRST_ROW, (predict, range(learn.start, right.stop)))
    panel.gap(_GAP_PIXELS)
    strip.place(page, panel.row, left)
    listed.place(page, panel.row, right.start)
    settings.weights(book, panel)
    panel.gap()
    settings.switches(book, panel)
    open_page(book, "lesson", right[-1], book.ask(title.describe))
    page.sheet.one_page = True


def _share_width(page: Page, left: int, tables: list[list[int]]) -> list[range]:
    """Fill the screen with some tables, each after a gap. Returns the columns of each."""
    taken = sum(page.sheet.widths.values()) + len(tables) * _GAP_PIXELS
    widths = iter(stretched(list(chain(*tables)), theme.SCREEN_PIXELS - taken))
    columns = []
    for table in tables:
        page.set_widths(left - 1, _GAP_PIXELS, *islice(widths, len(table)))
        columns.append(range(left, left + len(table)))
        left += len(table) + 1
    return columns


def _fit_to_screen(page: Page, free_row: int, table_rows: int) -> int:
    """Share the screen's height out. Returns the first row beneath the charts, which take
    whatever the tables leave. The panels beside them spread over that height."""
    room, panel_rows = _SCREEN_PIXELS - _GAP_PIXELS, free_row - FIRST_ROW
    fits = (panel_rows + table_rows) * theme.ROW_PIXELS <= room
    lower = theme.ROW_PIXELS if fits else _TIGHT_ROW_PIXELS
    # The charts' headings are in the first row, which is as tall as the tables' headings.
    rest = room - (table_rows + 1) * lower
    upper = max(_TIGHT_ROW_PIXELS, min(rest // (panel_rows - 1), _ROOMY_ROW_PIXELS))
    end = max(free_row, FIRST_ROW + 1 + rest // upper)
    page.sheet.heights |= dict.fromkeys(range(FIRST_ROW, end + 1 + table_rows), lower)
    page.sheet.heights |= dict.fromkeys(range(FIRST_ROW + 1, end), upper)
    return end


def _charts(book: Book, page: Page, rows: int, columns: tuple[range, range]) -> None:
    kind = {1: "curve_chart", 2: "plane_chart"}.get(book.inputs, "z_chart")
    model = book.say(f"lesson.{kind}", k=book.ask(ShownUpdate).k_text).named("model_heading")
    headings: tuple[Content, ...] = model, book.words("lesson.error_chart")
    for draw, heading, own in zip((charts.model, charts.error), headings, columns, strict=True):
        page.put(FIRST_ROW, own.start, heading, theme.SECTION, len(own))
        page.sheet.charts.append(
            draw(book, page.area(FIRST_ROW + 1, own.start, rows - 1, len(own)))
        )


TAB = Tab(describe, cells=lambda plan: 20_000 + 4 * plan.room)
