"""The Inputs sheet: the settings and the end result, for a workbook without Lesson."""

from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW
from xlgen.parts import scores, settings, title
from xlgen.parts.book import Book, Tab


def describe(book: Book) -> None:
    page = book.page("inputs", theme.WEIGHT)
    book.open("inputs", 14, book.part(title.describe))
    panel = settings.training_panel(book, page, FIRST_ROW)
    for section in (settings.training, scores.panel, settings.weights, settings.switches):
        section(book, panel)
        panel.gap()
    page.sheet.one_page = True


TAB = Tab(describe, needs=lambda _: ("rows",), choosable=False, place=4)
