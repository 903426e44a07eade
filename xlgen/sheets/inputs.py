"""The Inputs sheet: the settings and the end result, for a workbook without Lesson."""

from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW
from xlgen.parts import settings
from xlgen.parts.book import Book, Tab


def describe(book: Book) -> None:
    page = book.page("inputs", theme.WEIGHT)
    book.open("inputs", 14, book.title)
    panel = settings.training_panel(book, page, FIRST_ROW)
    panel.heading(book.words("inputs.heading"))
    settings.list_inputs(book, panel, "training")
    settings.model_choices(book, panel)
    panel.gap()
    settings.results(book, panel)
    panel.line(
        book.words("term.incomplete"),
        (settings.incomplete(book, "inputs"), theme.SAMPLE.number(theme.COUNT)),
    )
    panel.gap()
    settings.weights(book, panel)
    page.sheet.one_page = True


TAB = Tab(describe, needs=lambda _: ("rows",), choosable=False, place=4)
