"""The Homework sheet: the exercise with nothing that marks or solves it, for `xlgen mark`."""

from xlgen.sheets import problem, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW

_NOTE_PIXELS = 300


def describe(book: Book) -> None:
    page = book.page("homework", theme.ERROR)
    page.open(across=problem.BEYOND + 1)
    page.set_widths(1, *problem.WIDTHS, 8, _NOTE_PIXELS, *[0] * problem.HIDDEN_COLUMNS)
    # No number at first, so that nobody hands in the answers to a default problem.
    problem.describe(book, page, None, FIRST_ROW + 3, problem.BEYOND + 2)
    page.section(FIRST_ROW, problem.BEYOND + 1, 1, book.words("homework.how_heading"))
    for row, key in enumerate(("rounding", "order", "return")):
        text = book.words(f"homework.{key}")
        page.put(FIRST_ROW + 1 + 3 * row, problem.BEYOND + 1, text, theme.PROSE, down=3)
