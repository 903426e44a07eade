"""The Exercise sheet: three updates by hand, each answer marking itself."""

from xlgen.book import Book
from xlgen.homework import rule
from xlgen.homework.problems import ANSWERS, EXERCISE, QUANTITIES, UPDATES
from xlgen.homework.rule import Cap, Mark, Marking
from xlgen.inputs import Input
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page
from xlgen.layout.panel import Panel
from xlgen.rules import Choice
from xlgen.sheets.panels import problem
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.panels.problem import BEYOND
from xlgen.sheets.tab import Tab
from xlgen.workings import marks
from xlgen.workings.problem import ANSWERS as TYPED_ANSWERS

TOLERANCE = Input("exercise_tolerance", rule.TOLERANCES, rule.TOLERANCE, 0.08)
SHOW_KEY = Input("show_key", Choice(("no", "yes")), "no", "yes")
_TOP = FIRST_ROW + 1


def describe(book: Book) -> None:
    page = book.page("exercise", theme.ERROR)
    page.set_widths(1, *problem.WIDTHS, 112, 342, 60, 8)
    panel = Panel(page, FIRST_ROW, 1, 4)
    draws = problem.describe(book, panel, EXERCISE, 1, TOLERANCE, SHOW_KEY)
    answers = [str(each) if isinstance(each, bool) else each for each in book.typed(TYPED_ANSWERS)]
    marking = rule.mark(draws.problem, answers, book.typed(TOLERANCE))
    if not draws.is_ready:
        marking = marking._replace(cap=Cap.NONE, marks=[Mark.BLANK] * ANSWERS, score=0)
    workings = marks.columns(draws, marking, book.checked(TOLERANCE))
    problem.hide(page, BEYOND + 4, [*workings, *draws.columns])

    caps = [book.say(f"cap.{cap.name.lower()}", most=rule.CAP) for cap in Cap if cap]
    capped = phrases.chosen("exercise_cap", marking.cap, [phrases.NOTHING, *caps])
    open_page(book, "exercise", BEYOND + 2, remark=problem.unless_invalid(book, draws, capped))
    headings = [book.words(f"exercise.{key}") for key in ("mark", "hint", "key")]
    page.put(FIRST_ROW, BEYOND, Fixed("", [headings]), theme.WEIGHT.heading)
    _marks(book, page, marking)
    _hints(book, page, marking)

    is_shown = draws.is_ready and book.typed(SHOW_KEY) == "yes"
    revealed = f'IF(AND(exercise_ready=1,{book.checked(SHOW_KEY)}=2),[exercise_truth],"")'
    key = Calc("exercise_key", revealed, marking.key if is_shown else [""] * ANSWERS)
    page.put(_TOP, BEYOND + 2, key, theme.PLAIN.number("0.000"))

    panel.gap()
    style = theme.CHANGE.number(f'0" / {ANSWERS}"')._replace(bold=True)
    panel.line(book.words("exercise.score"), (marks.score(marking), style))
    explained = book.words("exercise.rule", most=rule.CAP)
    page.put(panel.row, 1, explained, theme.WRAPPED_NOTE, panel.width, 6)


def _marks(book: Book, page: Page, marking: Marking) -> None:
    texts = [phrases.NOTHING, *(book.say(f"exercise.mark_{m.name.lower()}") for m in Mark if m)]
    code = "[exercise_code]"
    shown = phrases.column(
        "exercise_marks", [phrases.chosen(code, m, texts) for m in marking.marks]
    )
    area = page.put(_TOP, BEYOND, shown, theme.PLAIN.word)
    page.highlight(area, f"{code}>={Mark.WRONG}", theme.CAUTION)
    page.highlight(area, f"AND({code}>{Mark.BLANK},{code}<{Mark.WRONG})", theme.GOOD)


def _hints(book: Book, page: Page, marking: Marking) -> None:
    unearned = book.say("exercise.hint_unearned")
    hints = [
        phrases.when(
            f"[exercise_code]={Mark.WRONG}",
            mark == Mark.WRONG,
            book.say(f"exercise.hint_{quantity}"),
            phrases.when(f"[exercise_code]={Mark.UNEARNED}", mark == Mark.UNEARNED, unearned),
        )
        for quantity, mark in zip(QUANTITIES * UPDATES, marking.marks, strict=True)
    ]
    style = theme.PLAIN.word._replace(align="left", size=10)
    page.put(_TOP, BEYOND + 1, phrases.column("exercise_hints", hints), style)


TAB = Tab(describe)
