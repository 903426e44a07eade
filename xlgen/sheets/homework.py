"""The Homework sheet, which is a workbook of its own: questions, and nothing that solves them."""

from xlgen.book import Book
from xlgen.homework import problems, rule
from xlgen.layout import theme
from xlgen.layout.page import BANNER_ROW, FIRST_ROW
from xlgen.layout.panel import Panel
from xlgen.sheets.panels import problem
from xlgen.sheets.tab import Tab

_NOTES, _NOTE_PIXELS = problem.BEYOND + 1, 420


def describe(book: Book) -> None:
    page, words = book.page("homework", theme.ERROR), book.words
    page.set_widths(1, *problem.WIDTHS, 8, _NOTE_PIXELS)
    # No number at first, so that nobody hands in the answers to a default problem.
    problem_set = problems.SETS[book.plan.problems]
    draws = problem.describe(book, Panel(page, FIRST_ROW, 1, 4), problem_set, default=None)
    problem.hide(page, _NOTES + 1, draws.columns)

    page.put(1, 1, words("homework.title"), theme.TITLE, _NOTES)
    page.sheet.heights[1] = 28
    banner = problem.unless_invalid(book, draws, book.say("homework.subtitle"))
    area = page.put(BANNER_ROW, 1, banner.named("homework_banner"), theme.NOTE, _NOTES)
    page.highlight(area, problem.IS_INVALID, theme.ALERT)

    notes = Panel(page, FIRST_ROW, _NOTES, 1)

    def paragraph(text: str, rows: int) -> None:
        page.put(notes.row, _NOTES, text, theme.PROSE, down=rows)
        notes.row += rows

    notes.heading(words("homework.how_heading"))
    for key in ("rounding", "order", "return"):
        paragraph(words(f"homework.{key}"), rows=2)
    notes.gap()
    notes.heading(words("homework.rule_heading"))
    paragraph(words("exercise.rule", most=rule.CAP), rows=5)


TAB = Tab(describe, needs=lambda _: ())
