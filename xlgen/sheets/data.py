"""The Data sheet: the user's own table, with what the model makes of each row beside it.

No formula refers to a cell of the table. They read whole columns by position, so that sorting,
cutting, inserting and deleting move the data and nothing else.
"""

from itertools import pairwise

import numpy as np

from xlgen.book import Book
from xlgen.dataset import Field
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Entry, Fixed, Named, Page, Phrase, width_for
from xlgen.rules import COUNT, NUMBER, Choice, Rule, as_text
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import encoding, predictions, row_states
from xlgen.workings.names import HEADING_ROW
from xlgen.workings.rows import Kind, Rows, padded
from xlgen.workings.samples import Samples
from xlgen.workings.workarounds import count_equal
from xlgen.xlsx.description import LAST_ROW, Area, Style

_HEADINGS = HEADING_ROW
_STATE, _FIRST_TYPED = 2, 5
_FIRST_SCREEN = 15
_FILTER_PIXELS = 18
_HERE = "ROW()-data_top"


def describe(book: Book) -> None:
    page, fields, room = book.page("data", theme.SAMPLE), book.data.fields, book.plan.room
    page.sheet.heights.update({_HEADINGS - 1: 4, _HEADINGS: 24})
    page.put(_HEADINGS, 1, Fixed("data_corner", book.words("data.line")), _heading(theme.PLAIN))
    lines = Fixed("data_lines", padded(book.data.lines, room))
    page.put(_HEADINGS + 1, 1, lines, theme.PLAIN.word._replace(color=theme.MUTED))
    # A table that was typed in has no source file, and so no lines to show.
    page.set_widths(1, 0 if np.isnan(book.data.lines).all() else 72, 176, 110, 96)
    _answers(book, page)

    headings = Fixed("data_headings", [[field.name for field in fields]])
    corner = page.put(_HEADINGS, _FIRST_TYPED, headings, _heading(theme.SAMPLE))
    areas = [_column(book, page, i, field) for i, field in enumerate(fields)]
    page.name("data_rows", areas[0], areas[-1])
    page.name("data_head", page.area(1, _FIRST_TYPED, _HEADINGS, len(fields)))
    built = {
        field: area._replace(height=book.plan.rows or room)
        for field, area in zip(fields, areas, strict=True)
    }
    inputs = [built[field] for field in book.data.features]
    if all(right.column == left.column + 1 for left, right in pairwise(inputs)):
        page.name("data_x", inputs[0], inputs[-1])
    page.name("data_t", built[book.data.target])

    open_page(book, "data", max(areas[-1].column, 12), remark=_remark(book, page))
    page.sheet.filtered = page.area(_HEADINGS, 1).through(areas[-1])
    page.sheet.frozen = (_HEADINGS, 0)
    book.print_top("data", areas[-1]._replace(height=book.plan.rows or room))
    page.sheet.selected = areas[0] if book.plan.rows else corner
    # Its formulas move with sorted rows, and a guard would not.
    page.sheet.formula_warning = ""


def _heading(role: theme.Role) -> Style:
    """To the left, clear of the filter's button."""
    return role.heading._replace(align="left")


def _remark(book: Book, page: Page) -> Phrase:
    """What may puzzle someone who has edited the table, though the results are right."""
    kind, filled = book.ask(Rows).kind, book.witness.filled

    def showing(name: str, column: int) -> str:
        # A whole column outlives any deletion of rows.
        page.name(name, page.area(1, column, LAST_ROW))
        return f'(COUNTIF({name},"?*")+COUNT({name}))'

    # Descending, the spare rows' empty texts sort before every probability.
    top = min(_FIRST_SCREEN, book.plan.room)
    remark = phrases.when(
        f"MAX([{kind}(1:{top},1)])={Kind.EMPTY}",
        kind.values[:top].max() == Kind.EMPTY,
        book.say("data.further_down"),
    )
    wanted = 1 + int((kind.values > Kind.EMPTY).sum())
    in_use = f"{book.plan.room}-{count_equal(kind, Kind.EMPTY)}"
    lacking = f"IFERROR({showing('data_states', _STATE)}<={in_use},FALSE)"
    is_lacking = filled("data_states", wanted) < wanted
    remark = phrases.when(lacking, is_lacking, book.say("data.fill_down"), remark)
    if book.plan.rows:
        return remark
    wider = f"IFERROR({showing('data_beside', _FIRST_TYPED + len(book.data.fields))}>0,FALSE)"
    too_wide = book.say("data.too_wide", inputs=book.plan.features)
    return phrases.when(wider, filled("data_beside", 0), too_wide, remark)


def _column(book: Book, page: Page, i: int, field: Field) -> Area:
    words, column, data = book.words, _FIRST_TYPED + i, book.data
    rule: Rule | None = NUMBER if field.role == "feature" else COUNT
    role = words(f"role.{field.role}")
    if field.role in ("kept", "unused"):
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
    page.set_widths(
        column, max(width_for([field.name], 60) + _FILTER_PIXELS, width_for(texts, 76, 160))
    )
    if rule:
        place = book.ask(Rows).value_column(field)
        test = f"IFERROR(INDEX(row_values,{_HERE},{place})={encoding.BAD},FALSE)"
        page.highlight(area, test, theme.ALERT)
    return area


def _answers(book: Book, page: Page) -> None:
    """Each row's state, probability and class: the fit's where there is one, and else SGD's."""
    rows, samples = book.ask(Rows), book.ask(Samples)
    words, target = book.words, book.data.target
    _, y, predicted = book.ask(predictions.after_sgd)
    pick = f"INDEX({{}},{_HERE})".format
    probability, chosen, source = pick(y), pick(predicted), book.say("data.by_sgd")
    if book.has("fit"):
        from xlgen.workings import roc
        from xlgen.workings.fit import Fit

        fit, assessed = book.ask(Fit), book.ask(roc.fitted)
        probability = f"IF({fit.exists}=1,{pick(assessed.y)},{probability})"
        chosen = f"IF({fit.exists}=1,{pick(assessed.predicted)},{chosen})"
        source = phrases.when(f"{fit.exists}=1", fit.ok, book.say("data.by_fit"), source)
        y, predicted = (assessed.y, assessed.predicted) if fit.ok else (y, predicted)
    known = (rows.complete.values == 1) & bool(samples.size)
    labels = np.array([*(target.levels or (0.0, 1.0)), ""], dtype=object)
    classes = labels[np.where(known, predicted.values, 2).astype(int)]
    if target.levels:
        chosen = f"INDEX(levels_{encoding.TARGET},{chosen}+1)"
    within = f'IF({_HERE}>{book.plan.room},"",{{}})'.format
    if_known = within(f'IF({pick(rows.complete)}*{samples.count}=0,"",{{}})').format
    # LibreOffice would sort the headings in with the rows if one of them were a formula.
    is_empty = f"MAX({rows.kind})={Kind.EMPTY}"
    here = book.say("data.here")
    above = phrases.when(is_empty, rows.kind.values.max() == Kind.EMPTY, here, source)
    style = theme.PREDICTION.equation._replace(fit="shrink")
    area = page.put(FIRST_ROW, _STATE + 1, above.named("data_source"), style, across=2)
    page.highlight(area, is_empty, theme.CURRENT)

    def add(column: int, title: Named, content: Calc, role: theme.Role, style: Style) -> Area:
        content.details["under"] = title.name
        page.put(_HEADINGS, column, title, _heading(role))
        return page.put(_HEADINGS + 1, column, content, style)

    states = add(
        _STATE,
        Fixed("data_state_heading", words("data.state")),
        Calc("data_state", within(pick("row_state")), book.ask(row_states.describe).values),
        theme.PLAIN,
        theme.PLAIN.word._replace(align="left"),
    )
    kind, outside = pick(rows.kind), book.say("state.outside").formula
    page.highlight(states, f"IFERROR({kind}={Kind.BAD},FALSE)", theme.ALERT)
    page.highlight(
        states, f"IFERROR(OR({kind}>={Kind.INCOMPLETE},@={outside}),FALSE)", theme.CAUTION
    )
    chances = np.where(known, y.values, np.nan)
    add(
        _STATE + 1,
        Fixed("data_probability_heading", words("data.probability")),
        Calc("data_probability", if_known(probability), chances, otherwise=""),
        theme.PREDICTION,
        theme.PREDICTION.number()._replace(align="center"),
    )
    add(
        _STATE + 2,
        Fixed("data_class_heading", words("term.class")),
        Calc("data_class", if_known(chosen), classes, otherwise=""),
        theme.PREDICTION,
        theme.PREDICTION.word,
    )


TAB = Tab(
    describe,
    needs=lambda _: ("sgd",),
    cells=lambda plan: plan.room * (3 * len(plan.columns) + 2 * plan.inputs + 26),
    place=5,
)
