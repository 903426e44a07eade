"""What Exercise and Homework share: a student's own numbers, and the cells for the answers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from xlgen.book import Book
from xlgen.homework import student_numbers
from xlgen.homework.problems import ANSWERS, QUANTITIES, UPDATES, W1, ProblemSet, quantity_name
from xlgen.inputs import Input
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Named, Page, Phrase
from xlgen.layout.panel import Panel
from xlgen.workings import problem
from xlgen.workings.problem import Draws

# The first column of the questions, and the first to the right of the answers.
LEFT, BEYOND = 6, 10
WIDTHS = (60, 46, 46, 92, 8, 52, 52, 160, 92)
IS_INVALID = 'AND(exercise_ready=0,exercise_typed<>"")'
_EQUATIONS = (
    "x1·w1 + x2·w2 + b",
    "1 / (1 + EXP(−z))",
    "−t·LN(y) − (1−t)·LN(1−y)",
    "t − y",
    "w1 + η·(t−y)·x1",
    "w2 + η·(t−y)·x2",
    "b + η·(t−y)",
)
_ROLES = (*[theme.PREDICTION] * 2, theme.ERROR, theme.CHANGE, *[theme.WEIGHT] * 3)


def describe(
    book: Book, panel: Panel, problem_set: ProblemSet, default: int | None, *more: Input
) -> Draws:
    """`default` is the student number at the build, and `more` the inputs to list beneath it."""
    page = panel.page
    page.sheet.one_page = True
    entry = book.entry(replace(problem.STUDENT, default=default))
    panel.heading(book.words("exercise.student"))
    # As text, so that 23E12 or 3-14 is not taken for a number or a date.
    area = panel.line(book.label(problem.STUDENT).text, (entry, theme.TEXT_INPUT))
    page.sheet.digits_as_text.append(area)
    page.highlight(area, IS_INVALID, theme.ALERT)
    for cell in more:
        panel.line(*book.line(cell))
    panel.gap()
    draws = Draws(problem_set, entry.values)
    _given(book, panel, draws)
    _questions(book, page)
    return draws


def unless_invalid(book: Book, draws: Draws, phrase: Phrase) -> Phrase:
    """For the banner: what is wrong with the student number, or else the phrase."""
    complaint = book.say("exercise.bad_number", longest=student_numbers.LONGEST)
    return phrases.when(IS_INVALID, draws.student and not draws.is_ready, complaint, phrase)


def hide(page: Page, first: int, columns: Iterable[Sequence[Named]]) -> None:
    """Put workings in hidden columns, beside the answers."""
    for column, blocks in enumerate(columns, first):
        page.set_widths(column, 0)
        row = FIRST_ROW + 1
        for block in blocks:
            row = page.put(row, column, block).last_row + 1


def _given(book: Book, panel: Panel, draws: Draws) -> None:
    words, (eta, start, samples) = book.words, draws.problem

    def shown(name: str, cells: Sequence[str], values: Sequence[float]) -> Calc:
        formulas = [f'IF(exercise_ready=1,{cell},"")' for cell in cells]
        return Calc(f"exercise_{name}", formulas, values if draws.is_ready else [""] * len(values))

    given, asking = book.say("exercise.given"), book.say("exercise.no_number")
    heading = phrases.when("exercise_ready=1", draws.is_ready, given, asking)
    panel.heading(heading.named("exercise_heading"))
    style = theme.WEIGHT.number(theme.AS_TYPED)
    panel.line(words("input.eta"), (shown("eta", [draws.eta], [eta]), style))
    labels = [words("exercise.start", name=name) for name in QUANTITIES[W1:]]
    panel.line(labels, (shown("start", draws.start, start), style))
    panel.gap()
    columns = [
        (words("term.update"), Fixed("", np.arange(1, UPDATES + 1))),
        *(
            (name, shown(name, [cells[j] for cells in draws.samples], [row[j] for row in samples]))
            for j, name in enumerate(("x1", "x2", "t"))
        ),
    ]
    panel.columns(*((name, theme.SAMPLE, cells, theme.SAMPLE.word) for name, cells in columns))


def _questions(book: Book, page: Page) -> None:
    words, top = book.words, FIRST_ROW + 1
    headings = [words(f"exercise.{key}") for key in ("update", "find", "equation", "answer")]
    page.put(FIRST_ROW, LEFT, Fixed("", [headings]), theme.WEIGHT.heading)
    for i in range(ANSWERS):
        update, quantity = divmod(i, len(QUANTITIES))
        if not quantity:
            style = theme.SAMPLE.word._replace(size=14, bold=True)
            page.put(top + i, LEFT, Fixed("", update + 1), style, down=len(QUANTITIES))
        role = _ROLES[quantity]
        page.put(top + i, LEFT + 1, quantity_name(quantity, words), role.heading)
        page.put(top + i, LEFT + 2, _EQUATIONS[quantity], role.equation._replace(fit="shrink"))
    page.put(top, LEFT + 3, book.entry(problem.ANSWERS), theme.INPUT)
