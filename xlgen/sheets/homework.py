"""The Homework sheet: the exercise with nothing that marks or solves it, for `xlgen mark`."""

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW
from xlgen.layout.panel import Panel
from xlgen.sheets.panels import problem
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab

_NOTE_PIXELS = 300


def describe(book: Book) -> None:
    page = book.page("homework", theme.ERROR)
    open_page(book, "homework", across=problem.BEYOND + 1)
    page.set_widths(1, *problem.WIDTHS, 8, _NOTE_PIXELS, *[0] * problem.HIDDEN_COLUMNS)
    # No number at first, so that nobody hands in the answers to a default problem.
    problem.describe(book, Panel(page, FIRST_ROW, 1, 4), None, problem.BEYOND + 2)
    page.put(FIRST_ROW, problem.BEYOND + 1, book.words("homework.how_heading"), theme.SECTION)
    for row, key in enumerate(("rounding", "order", "return")):
        text = book.words(f"homework.{key}")
        page.put(FIRST_ROW + 1 + 3 * row, problem.BEYOND + 1, text, theme.PROSE, down=3)


TAB = Tab(describe, excludes="exercise")
