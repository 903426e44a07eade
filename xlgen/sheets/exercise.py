"""The Exercise sheet: three updates by hand, each answer marking itself."""

from collections.abc import Iterable

from xlgen.engine import exercise
from xlgen.engine.exercise import ANSWERS, QUANTITIES, UPDATES, Mark, Marking
from xlgen.rules import TOLERANCE, Choice
from xlgen.sheets import formulas, problem, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Calc, Entry, Fixed, Page
from xlgen.sheets.problem import BEYOND, drawn
from xlgen.xlsx.resolve import quote

# The workings lie in hidden columns from here, so that the key is not on show.
_HIDDEN, _HIDDEN_COLUMNS = BEYOND + 4, 6
_TOP = FIRST_ROW + 1
_NEAR = f"(tolerance+{exercise.SLACK:G})"


def describe(book: Book) -> None:
    words, witness = book.words, book.witness
    page = book.page("exercise", theme.ERROR)
    page.open(across=BEYOND + 2)
    hidden = [0] * (_HIDDEN_COLUMNS + problem.HIDDEN_COLUMNS)
    page.set_widths(1, *problem.WIDTHS, 116, 358, 60, 8, *hidden)
    attempt = problem.describe(book, page, 1, FIRST_ROW + 5, _HIDDEN + _HIDDEN_COLUMNS)
    tolerance = witness.number("exercise_tolerance", exercise.TOLERANCE, TOLERANCE)
    switch = Choice((words("exercise.no"), words("exercise.yes")))
    shown = witness.text("show_key", switch.options[0], switch)
    entries = (Entry("exercise_tolerance", tolerance, TOLERANCE), Entry("show_key", shown, switch))
    lines = [(words(f"exercise.{entry.name}"), entry, theme.INPUT) for entry in entries]
    for area, entry in zip(page.lines(FIRST_ROW + 2, 1, 3, *lines), entries, strict=True):
        page.flag_invalid(area, entry.rule)

    marking = exercise.mark(attempt.task, attempt.answers, tolerance)
    if not attempt.ready:
        marking = marking._replace(marks=[Mark.BLANK] * ANSWERS, score=0)
    _marking(page, marking)
    _results(page, marking, attempt.ready and shown.casefold() == switch.options[1].casefold())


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
    return "+".join(f"IF([fit({i + 1})]={mark},1,0)" for i in positions for mark in marks)


def _marking(page: Page, marking: Marking) -> None:
    """`exercise.mark`, in hidden cells."""
    usable = f"IF(ISNUMBER([answers]),ABS([answers])<{exercise.LARGEST_ANSWER},FALSE)"
    near = f"ABS([answers]-[{{}}])<={_NEAR}".format
    follows = f"AND([repeats(#)]=0,{near('follows')})"
    fit = (
        f"IF({usable},IF({near('truth')},{Mark.RIGHT},IF({follows},{Mark.FOLLOWS},"
        f"{Mark.WRONG})),IF(ISERROR([answers]),{Mark.NOT_NUMBER},"
        f'IF([answers]&""="",{Mark.BLANK},{Mark.NOT_NUMBER})))'
    )
    fits = [fit.replace("#", str(i // len(QUANTITIES) + 1)) for i in range(ANSWERS)]
    number = "IF(ISNUMBER([answers({0})]),[answers({0})],0)".format
    same = [f"{number(i + 1)}={number(i + 1 - len(QUANTITIES))}" for i in range(ANSWERS)]
    repeats = ["0"] + [
        f"IF(AND({','.join(same[first : first + len(QUANTITIES)])}),1,0)"
        for first in range(len(QUANTITIES), ANSWERS, len(QUANTITIES))
    ]
    tests = {
        "y": f"OR([carried]<={_NEAR},[carried]>=1)",
        "error": f"ABS([carried])<={_NEAR}",
        "residual": f"OR(ABS([carried])<={_NEAR},ABS([carried])>=1)",
    }
    impossible = [
        ("[impossible(k-1)]" if i else "0")
        + (f"+IF(AND([fit]={Mark.WRONG},{tests[name]}),1,0)" if name in tests else "")
        for i, name in enumerate(QUANTITIES * UPDATES)
    ]
    # MAX and MIN would pass on an error that is typed among the answers.
    spread = "IFERROR(MAX(answers)-MIN(answers),1)"
    foreign = (
        f"IF(OR(AND(COUNT(answers)>{exercise.MOST_BY_CHANCE},{spread}<={_NEAR}),"
        f"SUM(repeats)={UPDATES - 1},"
        f"AND([impossible({len(QUANTITIES)})]>0,[impossible({ANSWERS})]>={UPDATES}),"
        f"{_count(exercise.TELLING, Mark.WRONG)}>"
        f"IF({_count(exercise.TELLING, Mark.RIGHT, Mark.FOLLOWS)}>0,"
        f"{len(exercise.TELLING) // 2},1)),1,0)"
    )
    codes = []
    for i in range(ANSWERS):
        personal = [i - i % len(QUANTITIES) + j for j in exercise.PERSONAL]
        unearned = (
            f"OR(foreign=1,{_count(personal, Mark.WRONG)}={len(personal)},"
            f"AND([impossible]>0,[impossible({ANSWERS})]>1))"
        )
        code = f"IF(AND([fit]={Mark.FOLLOWS},{unearned}),{Mark.UNEARNED},[fit])"
        codes.append(f"IF(ready=1,{code},{Mark.BLANK})")
    columns = (
        Calc("exercise_truth", _workings("truth"), marking.key),
        Calc("exercise_follows", _workings("carried"), marking.follows, scale=1e3),
        Calc("exercise_carried", f"IF({usable},[answers],[follows])", marking.carried, scale=1e3),
        Calc("exercise_fit", fits, list(map(int, marking.fits))),
        Calc("exercise_impossible", impossible, marking.impossible),
        Calc("exercise_code", codes, list(map(int, marking.marks))),
    )
    for column, content in enumerate(columns, _HIDDEN):
        page.put(_TOP, column, content)
    page.put(FIRST_ROW, _HIDDEN, Calc("exercise_foreign", foreign, int(marking.foreign)))
    copied = Calc("exercise_repeats", repeats, list(map(int, marking.repeats)))
    page.put(_TOP + ANSWERS, _HIDDEN, copied)


def _results(page: Page, marking: Marking, show_key: bool) -> None:
    words, marks = page.words, marking.marks
    headings = [words(f"exercise.{key}") for key in ("mark", "hint", "key")]
    page.put(FIRST_ROW, BEYOND, Fixed("", [headings]), theme.WEIGHT.heading)
    verdicts = ["", *(words(f"exercise.mark_{mark.name.lower()}") for mark in list(Mark)[1:])]
    chosen = f"CHOOSE([code]+1,{','.join(map(quote, verdicts))})"
    shown = Calc("exercise_marks", chosen, [verdicts[mark] for mark in marks])
    area = page.put(_TOP, BEYOND, shown, theme.PLAIN.word)
    page.highlight(area, f"[exercise_code]>={Mark.WRONG}", theme.CAUTION)
    page.highlight(
        area, f"AND([exercise_code]>{Mark.BLANK},[exercise_code]<{Mark.WRONG})", theme.GOOD
    )
    hints = [words(f"exercise.hint_{quantity}") for quantity in QUANTITIES] * UPDATES
    unearned = words("exercise.hint_unearned")
    otherwise = f'IF([code]={Mark.UNEARNED},{quote(unearned)},"")'
    hint = Calc(
        "exercise_hints",
        [f"IF([code]={Mark.WRONG},{quote(text)},{otherwise})" for text in hints],
        [
            {Mark.WRONG: text, Mark.UNEARNED: unearned}.get(mark, "")
            for text, mark in zip(hints, marks, strict=True)
        ],
    )
    page.put(_TOP, BEYOND + 1, hint, theme.PLAIN.word._replace(align="left", size=10))
    revealed = f'IF(AND(ready=1,show_key={quote(words("exercise.yes"))}),[truth],"")'
    key = Calc("exercise_key", revealed, marking.key if show_key else [""] * ANSWERS)
    page.put(_TOP, BEYOND + 2, key, theme.PLAIN.number("0.000"))
    earned = f"COUNTIF(code,{Mark.RIGHT})+COUNTIF(code,{Mark.FOLLOWS})"
    most = f"IF(foreign=1,{exercise.MOST_BY_CHANCE},{ANSWERS})"
    score = Calc("exercise_score", f"MIN({earned},{most})", marking.score)
    style = theme.CHANGE.number(f'0" / {ANSWERS}"')._replace(bold=True)
    page.lines(FIRST_ROW + 16, 1, 3, (words("exercise.score"), score, style))
    how = words("exercise.how", most=exercise.MOST_BY_CHANCE)
    page.put(FIRST_ROW + 17, 1, how, theme.WRAPPED_NOTE, 4, 5)
