"""The Plots sheet: the points behind every chart, and other small workings."""

from xlgen.layout.page import FIRST_ROW
from xlgen.layout.table import Table
from xlgen.parts.book import Book, Tab


def describe(book: Book) -> None:
    page = book.page("plots")
    book.open("plots", across=12)
    page.sheet.frozen, page.sheet.prints = (FIRST_ROW + 2, 0), False
    book.tables["plots"] = Table(page, FIRST_ROW + 1, lead=1)


TAB = Tab(describe, needs=lambda _: (), choosable=False, place=8)
