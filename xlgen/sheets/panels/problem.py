"""What Exercise and Homework share: a student's own numbers, and the cells for the answers."""

from typing import NamedTuple

import numpy as np

from xlgen.book import Book
from xlgen.engine import exercise, order, student
from xlgen.engine.exercise import ANSWERS, QUANTITIES, UPDATES, Answer, Problem
from xlgen.inputs import Input
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Entry, Fixed, Page
from xlgen.layout.panel import Panel
from xlgen.rules import NUMBER, Text
from xlgen.workings import formulas
from xlgen.xlsx.resolve import quote

# The first column of the questions, and the first to the right of the answers.
LEFT, BEYOND = 6, 10
WIDTHS = (60, 46, 46, 92, 8, 52, 52, 160, 84)
HIDDEN_COLUMNS = 3
_EQUATIONS = (
    "x1·w1 + x2·w2 + b",
    "1 / (1 + EXP(−z))",
    "−t·LN(y) − (1−t)·LN(1−y)",
    "t − y",
    "w1 + η·(t−y)·x1",
    "w2 + η·(t−y)·x2",
    "b + η·(t−y)",
)
_ANSWERS = Input(
    "exercise_answers",
    NUMBER,
    None,
    (0.3, 0.574, 0.555, 0.426, -0.1, 0.25, "?", 0.7),
    size=ANSWERS,
    free=True,
    label="exercise.answer",
)
_ROLES = (*[theme.PREDICTION] * 2, theme.ERROR, theme.CHANGE, *[theme.WEIGHT] * 3)


class Attempt(NamedTuple):
    # False until a valid student number is typed. The numbers are not shown until then.
    ready: bool
    task: Problem
    answers: list[Answer]


def describe(book: Book, panel: Panel, default: int | None, hidden: int, *more: Input) -> Attempt:
    """`default` is the student number at the build, `hidden` the first column of workings, and
    `more` the inputs to list beneath the number."""
    page = panel.page
    page.sheet.one_page = True
    number = Input("student_number", Text(student.LONGEST), default, 2312345, free=True)
    entry = book.entry(number)
    typed = "" if entry.values is None else str(entry.values)
    if isinstance(entry.values, float):
        typed = student.from_number(entry.values)
    panel.heading(book.words("exercise.student"))
    # As text, so that 23E12 or 3-14 is not taken for a number or a date.
    area = panel.line(book.label(number).text, (entry, theme.TEXT_INPUT))
    page.highlight(area, 'AND(exercise_ready=0,exercise_typed<>"")', theme.ALERT)
    for cell in more:
        panel.line(*book.line(cell))
    panel.gap()
    written = book.entry(_ANSWERS)
    answers = [str(each) if isinstance(each, bool) else each for each in written.values]
    attempt = Attempt(student.is_valid(typed), exercise.problem(typed), answers)
    _draw(page, hidden, typed, attempt.task)
    _given(book, panel, attempt)
    _questions(book, page, written)
    return attempt


def _draw(page: Page, column: int, typed: str, task: Problem) -> None:
    """From the student number, a character at a time, to the problem's numbers."""
    whole = "AND(student_number=INT(student_number),ABS(student_number)<1E+15)"
    as_text = (
        f"IF(ISNUMBER(student_number),IF({whole},FIXED(student_number,0,TRUE),"
        '"?"),IFERROR(student_number&"","?"))'
    )
    found = f"MOD(FIND(MID(exercise_typed,[k],1),{quote(student.ALPHABET)})-1,{student.KINDS})"
    letter = f"IF([k]>LEN(exercise_typed),{student.IGNORED},IFERROR({found},{student.FORBIDDEN}))"
    ready = (
        f"IF(AND(LEN(exercise_typed)<={student.LONGEST},MAX(exercise_letters)<{student.FORBIDDEN},"
        f"MIN(exercise_letters)<{student.IGNORED}),1,0)"
    )
    letters = f"SUMPRODUCT((exercise_letters>9)*(exercise_letters<{student.IGNORED}))"
    base = f"IF({letters}>0,{student.IGNORED},10)"
    steps = [
        f"IF([exercise_letters]<{student.IGNORED},"
        f"MOD({last}*exercise_base+[exercise_letters],{order.MIX_MODULUS}),{last})"
        for last in ("0", *["[exercise_running(k-1)]"] * (student.LONGEST - 1))
    ]
    seeds = student.running_seeds(typed)
    mixing = formulas.mixed_seed(f"[exercise_running({student.LONGEST})]", "exercise_mixed")
    states = order.states(seeds[-1], exercise.DRAWS)

    def draw(position: int, options: int) -> str:
        return formulas.draw(f"[exercise_state({position})]", options)

    drawn = [f"({draw(1, 4)}+2)/10", *(f"({draw(i, 11)}-5)/10" for i in (2, 3, 4))]
    for update, t in enumerate((draw(7, 2), f"1-{draw(7, 2)}", draw(13, 2))):
        inputs = [draw(4 + 3 * update + j, 5) for j in (1, 2)]
        drawn += [*(f"{x}-IF({x}>=2,1,2)" for x in inputs), t]
    numbers = np.concatenate([[task.eta], task.start, np.column_stack([task.x, task.t]).ravel()])
    stacks = (
        (
            Calc("exercise_letters", letter, student.codes(typed)),
            Calc("exercise_base", base, student.base(typed)),
            Calc("exercise_ready", ready, int(student.is_valid(typed))),
        ),
        (Calc("exercise_running", steps, seeds), Calc("exercise_typed", as_text, typed)),
        (
            Calc("exercise_mixed", mixing, order.mixed(seeds[-1])),
            Calc("exercise_state", formulas.next_state("[exercise_state(k-1)]"), states),
            Calc("exercise_drawn", drawn, numbers),
        ),
    )
    for at, stack in enumerate(stacks, column):
        row = FIRST_ROW
        for content in stack:
            row = page.put(row, at, content).last_row + 1


def drawn(name: str, index: int = 0) -> str:
    """The hidden cell for eta, for a start weight, or for an update's x1, x2 or t."""
    first, stride = {"eta": (1, 0), "start": (2, 1), "x1": (5, 3), "x2": (6, 3), "t": (7, 3)}[name]
    return f"[exercise_drawn({first + stride * index})]"


def _given(book: Book, panel: Panel, attempt: Attempt) -> None:
    words, task = book.words, attempt.task

    def shown(name: str, values: list[float]) -> Calc:
        cells = [f'IF(exercise_ready=1,{drawn(name, i)},"")' for i in range(len(values))]
        return Calc(f"exercise_{name}", cells, values if attempt.ready else [""] * len(values))

    heading, asking = book.say("exercise.given"), book.say("exercise.no_number")
    panel.heading(
        phrases.when("exercise_ready=1", attempt.ready, heading, asking).named("exercise_heading")
    )
    style = theme.WEIGHT.number("0.0")
    panel.line(words("input.eta"), (shown("eta", [task.eta]), style))
    labels = [words("exercise.start", name=name) for name in QUANTITIES[-3:]]
    panel.line(labels, (shown("start", task.start.tolist()), style))
    panel.gap()
    columns = zip(("x1", "x2", "t"), (*task.x.T, task.t), strict=True)
    panel.columns(
        (
            words("term.update"),
            theme.SAMPLE,
            Fixed("", np.arange(1, UPDATES + 1)),
            theme.SAMPLE.word,
        ),
        *((name, theme.SAMPLE, shown(name, x.tolist()), theme.SAMPLE.word) for name, x in columns),
    )


def _questions(book: Book, page: Page, answers: Entry) -> None:
    words, top = book.words, FIRST_ROW + 1
    headings = [words(f"exercise.{key}") for key in ("update", "find", "equation", "answer")]
    page.put(FIRST_ROW, LEFT, Fixed("", [headings]), theme.WEIGHT.heading)
    names = ("z", "y", words("term.error"), "t − y", *QUANTITIES[-3:])
    for i in range(ANSWERS):
        update, which = divmod(i, len(QUANTITIES))
        if not which:
            style = theme.SAMPLE.word._replace(size=14, bold=True)
            page.put(top + i, LEFT, Fixed("", update + 1), style, down=len(QUANTITIES))
        role = _ROLES[which]
        page.put(top + i, LEFT + 1, names[which], role.heading)
        page.put(top + i, LEFT + 2, _EQUATIONS[which], role.equation._replace(fit="shrink"))
    page.put(top, LEFT + 3, answers, theme.INPUT)
