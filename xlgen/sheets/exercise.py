"""The Exercise sheet: three updates by hand, each answer marking itself."""

from collections.abc import Iterable

from xlgen.book import Book
from xlgen.engine import exercise
from xlgen.engine.exercise import ANSWERS, QUANTITIES, UPDATES, Mark, Marking
from xlgen.inputs import Input
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page
from xlgen.layout.panel import Panel
from xlgen.rules import Choice, Interval
from xlgen.sheets.panels import problem
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.panels.problem import BEYOND, drawn
from xlgen.sheets.tab import Tab
from xlgen.workings import formulas

TOLERANCE = Input("exercise_tolerance", Interval(0.000001, 0.1), exercise.TOLERANCE, 0.08)
SHOW_KEY = Input("show_key", Choice(("no", "yes")), "no", "yes")
# The workings lie in hidden columns from here, so that the key is not on show.
_HIDDEN, _HIDDEN_COLUMNS = BEYOND + 4, 6
_TOP = FIRST_ROW + 1
_NEAR = f"({TOLERANCE.name}_checked+{exercise.SLACK:G})"


def describe(book: Book) -> None:
    page = book.page("exercise", theme.ERROR)
    open_page(book, "exercise", across=BEYOND + 2)
    hidden = [0] * (_HIDDEN_COLUMNS + problem.HIDDEN_COLUMNS)
    page.set_widths(1, *problem.WIDTHS, 116, 358, 60, 8, *hidden)
    panel = Panel(page, FIRST_ROW, 1, 4)
    attempt = problem.describe(book, panel, 1, _HIDDEN + _HIDDEN_COLUMNS, TOLERANCE, SHOW_KEY)
    marking = exercise.mark(attempt.task, attempt.answers, book.typed(TOLERANCE))
    if not attempt.ready:
        marking = marking._replace(marks=[Mark.BLANK] * ANSWERS, score=0)
    _marking(page, marking)
    _results(book, panel, marking, attempt.ready and book.typed(SHOW_KEY) == "yes")


def _workings(source: str) -> list[str]:
    """Every quantity's formula, standing on the earlier values in the block `source`."""
    rows, eta = [], drawn("eta")
    for update in range(UPDATES):
        first = update * len(QUANTITIES)
        z, y, _, residual = (f"[{source}({first + i})]" for i in range(1, 5))
        w1, w2, b = (
            f"[{source}({first - 2 + i})]" if update else drawn("start", i) for i in range(3)
        )
        x1, x2, t = (drawn(name, update) for name in ("x1", "x2", "t"))
        likelihood = f"IF({t}=1,{y},1-{y})"
        from_z = f"MAX({z},0)-{t}*{z}+LN(1+EXP(-ABS({z})))"
        rows += [
            f"{x1}*{w1}+{x2}*{w2}+{b}",
            formulas.sigmoid(z),
            f"IF({likelihood}>{exercise.SLACK:G},-LN({likelihood}),{from_z})",
            f"{t}-{y}",
            f"{w1}+{eta}*{residual}*{x1}",
            f"{w2}+{eta}*{residual}*{x2}",
            f"{b}+{eta}*{residual}",
        ]
    return rows


def _count(positions: Iterable[int], *marks: Mark) -> str:
    """How many of some answers fit in one of some ways."""
    return "+".join(f"IF([exercise_fit({i + 1})]={mark},1,0)" for i in positions for mark in marks)


def _marking(page: Page, marking: Marking) -> None:
    """`exercise.mark`, in hidden cells."""
    usable = (
        f"IF(ISNUMBER([exercise_answers]),ABS([exercise_answers])<{exercise.LARGEST_ANSWER},FALSE)"
    )
    near = f"ABS([exercise_answers]-[exercise_{{}}])<={_NEAR}".format
    follows = [f"AND([exercise_repeats({i + 1})]=0,{near('follows')})" for i in range(UPDATES)]
    fits = [
        f"IF({usable},IF({near('truth')},{Mark.RIGHT},"
        f"IF({follows[i // len(QUANTITIES)]},{Mark.FOLLOWS},"
        f"{Mark.WRONG})),IF(ISERROR([exercise_answers]),{Mark.NOT_NUMBER},"
        f'IF([exercise_answers]&""="",{Mark.BLANK},{Mark.NOT_NUMBER})))'
        for i in range(ANSWERS)
    ]
    number = "IF(ISNUMBER([exercise_answers({0})]),[exercise_answers({0})],0)".format
    same = [f"{number(i + 1)}={number(i + 1 - len(QUANTITIES))}" for i in range(ANSWERS)]
    repeats = ["0"] + [
        f"IF(AND({','.join(same[first : first + len(QUANTITIES)])}),1,0)"
        for first in range(len(QUANTITIES), ANSWERS, len(QUANTITIES))
    ]
    tests = {
        "y": f"OR([exercise_carried]<={_NEAR},[exercise_carried]>=1)",
        "error": f"ABS([exercise_carried])<={_NEAR}",
        "residual": f"OR(ABS([exercise_carried])<={_NEAR},ABS([exercise_carried])>=1)",
    }
    impossible = [
        ("[exercise_impossible(k-1)]" if i else "0")
        + (f"+IF(AND([exercise_fit]={Mark.WRONG},{tests[name]}),1,0)" if name in tests else "")
        for i, name in enumerate(QUANTITIES * UPDATES)
    ]
    # MAX and MIN would pass on an error that is typed among the answers.
    spread = "IFERROR(MAX(exercise_answers)-MIN(exercise_answers),1)"
    foreign = (
        f"IF(OR(AND(COUNT(exercise_answers)>{exercise.MOST_BY_CHANCE},{spread}<={_NEAR}),"
        f"SUM(exercise_repeats)={UPDATES - 1},"
        f"AND([exercise_impossible({len(QUANTITIES)})]>0,[exercise_impossible({ANSWERS})]>={UPDATES}),"
        f"{_count(exercise.TELLING, Mark.WRONG)}>"
        f"IF({_count(exercise.TELLING, Mark.RIGHT, Mark.FOLLOWS)}>0,"
        f"{len(exercise.TELLING) // 2},1)),1,0)"
    )
    codes = []
    for i in range(ANSWERS):
        personal = [i - i % len(QUANTITIES) + j for j in exercise.PERSONAL]
        unearned = (
            f"OR(exercise_foreign=1,{_count(personal, Mark.WRONG)}={len(personal)},"
            f"AND([exercise_impossible]>0,[exercise_impossible({ANSWERS})]>1))"
        )
        code = f"IF(AND([exercise_fit]={Mark.FOLLOWS},{unearned}),{Mark.UNEARNED},[exercise_fit])"
        codes.append(f"IF(exercise_ready=1,{code},{Mark.BLANK})")
    columns = (
        Calc("exercise_truth", _workings("exercise_truth"), marking.key),
        Calc("exercise_follows", _workings("exercise_carried"), marking.follows, magnitude=1e3),
        Calc(
            "exercise_carried",
            f"IF({usable},[exercise_answers],[exercise_follows])",
            marking.carried,
            magnitude=1e3,
        ),
        Calc("exercise_fit", fits, list(map(int, marking.fits))),
        Calc("exercise_impossible", impossible, marking.impossible),
        Calc("exercise_code", codes, list(map(int, marking.marks))),
    )
    for column, content in enumerate(columns, _HIDDEN):
        page.put(_TOP, column, content)
    page.put(FIRST_ROW, _HIDDEN, Calc("exercise_foreign", foreign, int(marking.foreign)))
    copied = Calc("exercise_repeats", repeats, list(map(int, marking.repeats)))
    page.put(_TOP + ANSWERS, _HIDDEN, copied)


def _results(book: Book, panel: Panel, marking: Marking, show_key: bool) -> None:
    words, marks, page = book.words, marking.marks, panel.page
    headings = [words(f"exercise.{key}") for key in ("mark", "hint", "key")]
    page.put(FIRST_ROW, BEYOND, Fixed("", [headings]), theme.WEIGHT.heading)
    verdicts = [
        phrases.NOTHING,
        *(book.say(f"exercise.mark_{m.name.lower()}") for m in list(Mark)[1:]),
    ]
    shown = phrases.column(
        "exercise_marks", [phrases.chosen("[exercise_code]", m, verdicts) for m in marks]
    )
    area = page.put(_TOP, BEYOND, shown, theme.PLAIN.word)
    page.highlight(area, f"[exercise_code]>={Mark.WRONG}", theme.CAUTION)
    page.highlight(
        area, f"AND([exercise_code]>{Mark.BLANK},[exercise_code]<{Mark.WRONG})", theme.GOOD
    )
    unearned = book.say("exercise.hint_unearned")
    hints = [
        phrases.when(
            f"[exercise_code]={Mark.WRONG}",
            mark == Mark.WRONG,
            book.say(f"exercise.hint_{quantity}"),
            phrases.when(f"[exercise_code]={Mark.UNEARNED}", mark == Mark.UNEARNED, unearned),
        )
        for quantity, mark in zip(QUANTITIES * UPDATES, marks, strict=True)
    ]
    style = theme.PLAIN.word._replace(align="left", size=10)
    page.put(_TOP, BEYOND + 1, phrases.column("exercise_hints", hints), style)
    revealed = f'IF(AND(exercise_ready=1,{book.checked(SHOW_KEY)}=2),[exercise_truth],"")'
    key = Calc("exercise_key", revealed, marking.key if show_key else [""] * ANSWERS)
    page.put(_TOP, BEYOND + 2, key, theme.PLAIN.number("0.000"))
    earned = f"COUNTIF(exercise_code,{Mark.RIGHT})+COUNTIF(exercise_code,{Mark.FOLLOWS})"
    most = f"IF(exercise_foreign=1,{exercise.MOST_BY_CHANCE},{ANSWERS})"
    score = Calc("exercise_score", f"MIN({earned},{most})", marking.score)
    style = theme.CHANGE.number(f'0" / {ANSWERS}"')._replace(bold=True)
    panel.gap()
    panel.line(words("exercise.score"), (score, style))
    how = words("exercise.how", most=exercise.MOST_BY_CHANCE)
    page.put(panel.row, 1, how, theme.WRAPPED_NOTE, panel.width, 5)


TAB = Tab(describe)
