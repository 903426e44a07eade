"""The Inputs sheet: the settings and the end result, for a workbook without Lesson."""

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW
from xlgen.sheets.panels import results, settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import title


def describe(book: Book) -> None:
    page = book.page("inputs", theme.WEIGHT)
    open_page(book, "inputs", 14, book.ask(title.describe))
    panel = settings.training_panel(book, page, FIRST_ROW)
    for section in (settings.training, results.describe, settings.weights, settings.switches):
        section(book, panel)
        panel.gap()
    page.sheet.one_page = True


TAB = Tab(describe, choosable=False, place=4)
