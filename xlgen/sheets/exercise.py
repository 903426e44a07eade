"""The Exercise sheet: three updates by hand, with numbers of the student's own."""

import numpy as np

from xlgen.engine import exercise, order
from xlgen.engine.exercise import QUANTITIES, UPDATES, Mark, Problem
from xlgen.rules import NUMBER, Choice, Interval
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Calc, Entry, Fixed, Page, admitted
from xlgen.xlsx.resolve import quote

_STUDENT_RULE = Interval(0, 999_999_999_999, whole=True)
_TOLERANCE, _TOLERANCE_RULE = 0.005, Interval(0.000001, 0.1)
_ANSWERS = UPDATES * len(QUANTITIES)
_LEFT = 6
# The workings lie in hidden columns from here, so that the key is not on show.
_HIDDEN = _LEFT + 8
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


def describe(book: Book) -> None:
    words, witness = book.words, book.witness
    page = book.page("exercise", theme.ERROR)
    page.open(across=_LEFT + 6)
    page.set_widths(1, 60, 46, 46, 92, 8, 52, 52, 160, 84, 116, 358, 60, 8, *[0] * 6)
    student = int(witness.number("student_number", 1, _STUDENT_RULE))
    tolerance = witness.number("exercise_tolerance", _TOLERANCE, _TOLERANCE_RULE)
    switch = Choice((words("exercise.no"), words("exercise.yes")))
    shown = witness.text("show_key", switch.options[0], switch)
    entries = (
        Entry("student_number", student, _STUDENT_RULE),
        Entry("exercise_tolerance", tolerance, _TOLERANCE_RULE),
        Entry("show_key", shown, switch),
    )
    page.section(FIRST_ROW, 1, 4, words("inputs.heading"))
    styles = (theme.INPUT._replace(number_format=theme.WHOLE), theme.INPUT, theme.INPUT)
    lines = [
        (words(f"exercise.{e.name}"), e, style) for e, style in zip(entries, styles, strict=True)
    ]
    areas = page.lines(FIRST_ROW + 1, 1, 3, *lines)
    for area, entry in zip(areas, entries, strict=True):
        page.flag_invalid(area, entry.rule)
    page.sheet.one_page = True
    task = _problem(book, page, student)
    _questions(book, page, task, tolerance, shown.casefold() == switch.options[1].casefold())


def _problem(book: Book, page: Page, student: int) -> Problem:
    words, task, top = book.words, exercise.problem(student), FIRST_ROW + 5
    number = f"IF({admitted('student_number', _STUDENT_RULE)},student_number,NA())"
    seed = student % order.MIX_MODULUS
    mixing = formulas.mixed_seed(f"MOD({number},{order.MIX_MODULUS})", "mixed")
    page.put(FIRST_ROW, _HIDDEN, Calc("exercise_mixed", mixing, order.mixed(seed)))
    states = order.states(seed, exercise.DRAWS)
    page.put(
        FIRST_ROW + 3, _HIDDEN, Calc("exercise_state", formulas.next_state("[state(k-1)]"), states)
    )

    def draw(position: int, options: int) -> str:
        return formulas.draw(f"[state({position})]", options)

    page.section(top, 1, 4, words("exercise.given"))
    eta = Calc("exercise_eta", f"({draw(1, 4)}+2)/10", task.eta)
    style = theme.WEIGHT.number("0.0")
    page.lines(top + 1, 1, 3, (words("inputs.eta"), eta, style))
    page.put(
        top + 2, 1, [words("exercise.start", name=name) for name in QUANTITIES[-3:]], theme.LABEL, 3
    )
    page.put(
        top + 2,
        4,
        Calc("exercise_start", [f"({draw(i, 11)}-5)/10" for i in (2, 3, 4)], task.start),
        style,
    )
    page.put(top + 6, 1, Fixed("", [[words("term.update"), "x1", "x2", "t"]]), theme.SAMPLE.heading)
    style = theme.SAMPLE.word
    page.put(top + 7, 1, Fixed("", np.arange(1, UPDATES + 1)), style)
    for j in (1, 2):
        rows = [draw(4 + 3 * update + j, 5) for update in range(UPDATES)]
        page.put(
            top + 7,
            1 + j,
            Calc(f"exercise_x{j}", [f"{r}-IF({r}>=2,1,2)" for r in rows], task.x[:, j - 1]),
            style,
        )
    page.put(top + 7, 4, Calc("exercise_t", [draw(7, 2), "1-[t(1)]", draw(13, 2)], task.t), style)
    page.put(top + 12, 1, words("exercise.how"), theme.WRAPPED_NOTE, 4, 5)
    return task


def _workings(source: str) -> list[str]:
    """Every quantity's formula, standing on the earlier values in the block `source`."""
    rows = []
    for update in range(UPDATES):
        first = update * len(QUANTITIES)
        z, y, _, residual = (f"[{source}({first + i})]" for i in range(1, 5))
        w1, w2, b = (
            f"[{source}({first - 3 + i})]" if update else f"[start({i})]" for i in (1, 2, 3)
        )
        x1, x2, t = (f"[{name}({update + 1})]" for name in ("x1", "x2", "t"))
        likelihood = f"IF({t}=1,{y},1-{y})"
        from_z = f"MAX({z},0)-{t}*{z}+LN(1+EXP(-ABS({z})))"
        rows += [
            f"{x1}*{w1}+{x2}*{w2}+{b}",
            formulas.sigmoid(z),
            f"IF({likelihood}>{exercise.SLACK:G},-LN({likelihood}),{from_z})",
            f"{t}-{y}",
            f"{w1}+exercise_eta*{residual}*{x1}",
            f"{w2}+exercise_eta*{residual}*{x2}",
            f"{b}+exercise_eta*{residual}",
        ]
    return rows


def _questions(book: Book, page: Page, task: Problem, tolerance: float, show_key: bool) -> None:
    words, top = book.words, FIRST_ROW + 1
    answers = book.witness.entries("exercise_answers", _ANSWERS)
    key, _ = exercise.work(task, [None] * _ANSWERS)
    follows, carried = exercise.work(task, answers)
    marks = [exercise.mark(*each, tolerance) for each in zip(answers, key, follows, strict=True)]
    usable = f"IF(ISNUMBER([answers]),ABS([answers])<{exercise.LARGEST_ANSWER},FALSE)"
    near = f"ABS([answers]-[{{}}])<=tolerance+{exercise.SLACK:G}".format
    code = (
        f"IF({usable},IF({near('truth')},{Mark.RIGHT},IF({near('follows')},{Mark.FOLLOWS},{Mark.WRONG})),"
        f'IF(ISERROR([answers]),{Mark.NOT_NUMBER},IF([answers]&""="",{Mark.BLANK},{Mark.NOT_NUMBER})))'
    )
    hidden = (
        Calc("exercise_truth", _workings("truth"), key),
        Calc("exercise_follows", _workings("carried"), follows, scale=1e3),
        Calc("exercise_carried", f"IF({usable},[answers],[follows])", carried, scale=1e3),
        Calc("exercise_code", code, [int(mark) for mark in marks]),
    )
    for column, content in enumerate(hidden, _HIDDEN + 1):
        page.put(top, column, content)

    headings = [
        words(f"exercise.{key}")
        for key in ("update", "find", "equation", "answer", "mark", "hint", "key")
    ]
    page.put(FIRST_ROW, _LEFT, Fixed("", [headings]), theme.WEIGHT.heading)
    names = ("z", "y", words("term.error"), "t − y", *QUANTITIES[-3:])
    for i in range(_ANSWERS):
        update, which = divmod(i, len(QUANTITIES))
        if not which:
            style = theme.SAMPLE.word._replace(size=14, bold=True)
            page.put(top + i, _LEFT, Fixed("", update + 1), style, down=len(QUANTITIES))
        page.put(top + i, _LEFT + 1, names[which], _ROLES[which].heading)
        page.put(
            top + i, _LEFT + 2, _EQUATIONS[which], _ROLES[which].equation._replace(fit="shrink")
        )
    page.put(
        top,
        _LEFT + 3,
        Entry("exercise_answers", np.array(answers, dtype=object), NUMBER),
        theme.INPUT,
    )
    verdicts = ["", *(words(f"exercise.mark_{mark.name.lower()}") for mark in list(Mark)[1:])]
    chosen = f"CHOOSE([code]+1,{','.join(map(quote, verdicts))})"
    area = page.put(
        top,
        _LEFT + 4,
        Calc("exercise_marks", chosen, [verdicts[m] for m in marks]),
        theme.PLAIN.word,
    )
    page.highlight(area, f"[exercise_code]>={Mark.WRONG}", theme.CAUTION)
    page.highlight(
        area, f"AND([exercise_code]>{Mark.BLANK},[exercise_code]<{Mark.WRONG})", theme.GOOD
    )
    hints = [words(f"exercise.hint_{quantity}") for quantity in QUANTITIES] * UPDATES
    hint = Calc(
        "exercise_hints",
        [f'IF([code]={Mark.WRONG},{quote(text)},"")' for text in hints],
        [text if mark == Mark.WRONG else "" for text, mark in zip(hints, marks, strict=True)],
    )
    page.put(top, _LEFT + 5, hint, theme.PLAIN.word._replace(align="left", size=10))
    revealed = f'IF(show_key={quote(words("exercise.yes"))},[truth],"")'
    page.put(
        top,
        _LEFT + 6,
        Calc("exercise_key", revealed, key if show_key else [""] * _ANSWERS),
        theme.PLAIN.number("0.000"),
    )
    earned = sum(mark in (Mark.RIGHT, Mark.FOLLOWS) for mark in marks)
    score = Calc(
        "exercise_score", f"COUNTIF(code,{Mark.RIGHT})+COUNTIF(code,{Mark.FOLLOWS})", earned
    )
    style = theme.CHANGE.number(f'0" / {_ANSWERS}"')._replace(bold=True)
    page.lines(FIRST_ROW + 16, 1, 3, (words("exercise.score"), score, style))
