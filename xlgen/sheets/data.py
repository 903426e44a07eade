"""The Data sheet: the user's own table, with what the model makes of each row beside it.

No formula refers to a cell of the table. They read whole columns by position, so that sorting,
cutting, inserting and deleting move the data and nothing else.
"""

from typing import Any

import numpy as np

from xlgen.dataset import Field
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Calc, Content, Entry, Fixed, Page, fitted
from xlgen.parts import encoding, phrases, row_states, settings
from xlgen.parts.book import DATA_HEADINGS, Book, Tab
from xlgen.rules import COUNT, NUMBER, Choice, Rule, as_text
from xlgen.study.rows import padded
from xlgen.xlsx.description import LAST_ROW, Area, Style

_HEADINGS = DATA_HEADINGS
_FIRST_TYPED = 5
_FILTER_PIXELS = 18
_HERE = "ROW()-data_top"


def describe(book: Book) -> None:
    page, fields, room = book.page("data", theme.SAMPLE), book.data.fields, book.plan.room
    page.sheet.heights.update({_HEADINGS - 1: 4, _HEADINGS: 24})
    page.put(_HEADINGS, 1, Fixed("data_corner", book.words("data.line")), theme.PLAIN.heading)
    lines = Fixed("data_lines", padded(book.data.lines, room))
    page.put(_HEADINGS + 1, 1, lines, theme.PLAIN.number(theme.WHOLE)._replace(color=theme.MUTED))
    page.set_widths(1, 62, 140, 136, 76)
    states = _answers(book, page)

    headings = Fixed("data_headings", [[field.name for field in fields]])
    page.put(_HEADINGS, _FIRST_TYPED, headings, theme.SAMPLE.heading._replace(align="left"))
    areas = [_column(book, page, i, field) for i, field in enumerate(fields)]
    page.name("data_rows", areas[0], areas[-1])
    page.name("data_head", page.area(1, _FIRST_TYPED, _HEADINGS, len(fields)))
    built = {
        field: area._replace(height=book.plan.rows or room)
        for field, area in zip(fields, areas, strict=True)
    }
    page.name("data_x", built[book.data.features[0]], built[book.data.features[-1]])
    page.name("data_t", built[book.data.target])

    lacking = f"COUNTA({states})<ROWS({states})"
    remark = phrases.when(lacking, book.witness.has_gaps(states.name), book.say("data.fill_down"))
    book.open("data", max(areas[-1].column, 12), remark=remark)
    page.sheet.filtered = page.area(_HEADINGS, 1).through(areas[-1])
    page.sheet.frozen, page.sheet.selected = (_HEADINGS, 0), areas[0]
    # Its formulas move with sorted rows, and a guard would not.
    page.sheet.formula_warning = ""


def _column(book: Book, page: Page, i: int, field: Field) -> Area:
    words, column, data = book.words, _FIRST_TYPED + i, book.data
    rule: Rule | None = NUMBER if field.role == "feature" else COUNT
    role = words(f"role.{field.role}")
    if field.role == "kept":
        rule = None
    elif field.levels:
        tag = encoding.TARGET if field is data.target else data.features.index(field) + 1
        rule = Choice(field.levels, f"levels_{tag}")
    if field is data.target:
        labels = list(map(as_text, field.levels))
        plain = labels == ["0", "1"]
        role = words("role.successes") if not labels else role if plain else f"t = 1: {labels[1]}"
    message = words("rule.enter", rule=words.rule(rule)) if rule else ""
    style = settings.level_style(field) if rule else theme.PLAIN.word._replace(align="left")
    entry = Entry("", padded(field.cells, book.plan.room), rule, message)
    area = page.put(_HEADINGS + 1, column, entry, style)
    page.put(FIRST_ROW, column, role, theme.SAMPLE.equation._replace(fit="shrink"))
    page.name(f"data_column_{i + 1}", page.area(1, column, LAST_ROW))
    texts = [as_text(cell) for cell in (*field.levels, *field.cells[:50].tolist()) if cell == cell]
    page.set_widths(column, max(fitted([field.name], 60) + _FILTER_PIXELS, fitted(texts, 76, 160)))
    if rule:
        place = book.rows.value_column(field)
        test = f"IFERROR(INDEX(row_values,{_HERE},{place})={encoding.BAD},FALSE)"
        page.highlight(area, test, theme.ALERT)
    return area


def _answers(book: Book, page: Page) -> Calc:
    """Each row's state, probability and class: the fit's where there is one, and else SGD's."""
    rows, words, target = book.rows, book.words, book.data.target
    _, y, predicted = book.part(settings.final_predictions)
    pick = f"INDEX({{}},{_HERE})".format
    probability, chosen, heading = pick(y), pick(predicted), book.say("data.by_sgd")
    if book.has("fit"):
        fit, assessed = book.study.fit, book.study.assessment
        probability = f"IF({fit.exists}=1,{pick(assessed.y)},{probability})"
        chosen = f"IF({fit.exists}=1,{pick(assessed.predicted)},{chosen})"
        heading = phrases.when(f"{fit.exists}=1", fit.ok, book.say("data.by_fit"), heading)
        y, predicted = (assessed.y, assessed.predicted) if fit.ok else (y, predicted)
    known = (rows.complete.values == 1) & bool(book.samples.count)
    labels = np.array([*(target.levels or (0.0, 1.0)), ""], dtype=object)
    classes = labels[np.where(known, predicted.values, 2).astype(int)]
    if target.levels:
        chosen = f"INDEX(levels_{encoding.TARGET},{chosen}+1)"
    within = f'IF({_HERE}>{book.plan.room},"",{{}})'.format
    if_known = within(f'IF({pick(rows.complete)}*{rows.count}=0,"",{{}})').format
    shared: dict[str, Any] = {"under": "data_corner", "otherwise": ""}
    states = Calc(
        "data_state",
        within(pick("row_state")),
        book.part(row_states.describe).values,
        under="data_corner",
    )
    columns: tuple[tuple[Content, Calc, Style], ...] = (
        (words("data.state"), states, theme.PLAIN.word._replace(align="left")),
        (
            heading.named("data_probability_heading"),
            Calc(
                "data_probability",
                if_known(probability),
                np.where(known, y.values, np.nan),
                **shared,
            ),
            theme.PREDICTION.number(),
        ),
        (
            words("term.class"),
            Calc("data_class", if_known(chosen), classes, **shared),
            theme.PREDICTION.word,
        ),
    )
    for column, (title, content, style) in enumerate(columns, 2):
        role = theme.PLAIN if content is states else theme.PREDICTION
        page.put(_HEADINGS, column, title, role.heading._replace(align="left"))
        area = page.put(_HEADINGS + 1, column, content, style)
        if content is states:
            for level, look in ((2, theme.ALERT), (1, theme.CAUTION)):
                page.highlight(area, f"IFERROR({pick('row_concern')}={level},FALSE)", look)
    return states


TAB = Tab(
    describe,
    needs=lambda _: ("rows",),
    cells=lambda plan: plan.room * (len(plan.columns) + 4),
    place=5,
)
