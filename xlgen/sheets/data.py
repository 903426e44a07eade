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
from xlgen.plan import Plan
from xlgen.rules import COUNT, NUMBER, Choice, Rule, as_text
from xlgen.sheets.panels import pasted_table, settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import encoding, holdout, predictions
from xlgen.workings.blank.model import Target
from xlgen.workings.names import HEADING_ROW, below_headings
from xlgen.workings.row_states import RowStates
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.samples import Samples
from xlgen.workings.table_faults import BESIDE
from xlgen.workings.values import padded
from xlgen.workings.workarounds import count_equal
from xlgen.xlsx.description import LAST_ROW, Area, Style

_HEADINGS = HEADING_ROW
_STATE, _FIRST_TYPED = 2, 5
_FIRST_SCREEN = 15
_FILTER_PIXELS, _UNUSED_PIXELS = 18, 64
# The check on the column beside the table outlasts the deletion of all but one of these.
_COLUMNS_BESIDE = 8
_HERE = "ROW()-data_top"


def describe(book: Book) -> None:
    page = book.page("data", theme.SAMPLE)
    page.sheet.heights.update({_HEADINGS - 1: 4, _HEADINGS: 24})
    page.put(_HEADINGS, 1, Fixed("data_corner", book.words("data.line")), _heading(theme.PLAIN))
    lines = Fixed("data_lines", book.ask(holdout.line_numbers))
    page.name(holdout.LINE_COLUMN, page.area(_HEADINGS, 1), page.area(LAST_ROW, 1))
    page.put(_HEADINGS + 1, 1, lines, theme.PLAIN.word._replace(color=theme.MUTED))
    # A table that was typed in has no source file, and so no lines to show.
    page.set_widths(1, 0 if np.isnan(book.data.lines).all() else 72, 176, 110, 96)
    if book.plan.is_blank:
        _answers(book, page)
        table = pasted_table.describe(book, page, _remark_on_pasted(book, page))
    else:
        if book.plan.plain:
            _plain_answers(book, page)
        else:
            _show_source(book, page, _answers(book, page))
        table = _table(book, page)
    page.sheet.filtered = page.area(_HEADINGS, 1).through(table)
    page.sheet.frozen = (_HEADINGS, 0)
    book.print_top("data", table._replace(height=book.plan.rows or book.plan.room))
    # Its formulas move with sorted rows, and a guard would not.
    page.sheet.formula_warning = ""


def _table(book: Book, page: Page) -> Area:
    """Returns its last column."""
    fields, room = book.data.fields, book.plan.room
    headings = Fixed("data_headings", [[field.name for field in fields]])
    corner = page.put(_HEADINGS, _FIRST_TYPED, headings, _heading(theme.SAMPLE))
    areas = [_column(book, page, i, field) for i, field in enumerate(fields)]
    page.name("data_rows", areas[0], areas[-1])
    page.name(BESIDE, page.area(1, areas[-1].column + 1, LAST_ROW, _COLUMNS_BESIDE))
    built = {
        field: area._replace(height=book.plan.rows or room)
        for field, area in zip(fields, areas, strict=True)
    }
    inputs = [built[field] for field in book.data.features]
    if all(right.column == left.column + 1 for left, right in pairwise(inputs)):
        page.name("data_x", inputs[0], inputs[-1])
    page.name("data_t", built[book.data.target])

    open_page(book, "data", max(areas[-1].column, 12), remark=_remark(book, page))
    page.sheet.selected = areas[0] if book.plan.rows else corner
    return areas[-1]


def _heading(role: theme.Role) -> Style:
    """To the left, clear of the filter's button."""
    return role.heading._replace(align="left")


def _remark(book: Book, page: Page) -> Phrase:
    """What may puzzle someone who has edited the table, though the results are right."""
    if book.plan.plain:
        return phrases.NOTHING
    kind, filled = book.ask(Rows).kind, book.witness.filled

    # Descending, the spare rows' empty texts sort before every probability.
    top = min(_FIRST_SCREEN, book.plan.room)
    remark = phrases.when(
        f"MAX([{kind}(1:{top},1)])={Kind.EMPTY}",
        kind.values[:top].max() == Kind.EMPTY,
        book.say("data.further_down"),
    )
    wanted = 1 + int((kind.values > Kind.EMPTY).sum())
    in_use = f"{book.plan.room}-{count_equal(kind, Kind.EMPTY)}"
    # A whole column outlives any deletion of rows.
    # In the blank workbook, it must start below this remark.
    first = _HEADINGS - 1 if book.plan.is_blank else 1
    states = page.name("data_states", page.area(first, _STATE, LAST_ROW - first + 1))
    lacking = f'IFERROR(COUNTIF({states},"?*")<={in_use},FALSE)'
    is_lacking = filled("data_states", wanted) < wanted
    fill_down = book.say(book.text_key("data.fill_down"))
    remark = phrases.when(lacking, is_lacking, fill_down, remark)
    flagged = book.ask(Rows).flagged
    about_flagged = book.say("data.flagged", rows=phrases.whole(flagged))
    remark = phrases.when(f"IFERROR({flagged},0)>0", flagged.number, about_flagged, remark)
    if book.plan.rows or book.plan.is_blank:
        return remark
    wider = f"IFERROR(COUNTA({below_headings(book, BESIDE)})>0,FALSE)"
    too_wide = book.say("data.too_wide", inputs=book.plan.features)
    return phrases.when(wider, filled(BESIDE, 0), too_wide, remark)


def _remark_on_pasted(book: Book, page: Page) -> Phrase:
    """The blank workbook has no cell that names the source of its probabilities."""
    remark = _remark(book, page)
    if not (book.has("fit") and book.plan.shows("sgd")):
        return remark
    from xlgen.workings.fit import Fit

    fit = book.ask(Fit)
    return phrases.when(f"{fit.exists}=0", not fit.ok, book.say("blank.no_fit"), remark)


def _show_source(book: Book, page: Page, source: Phrase) -> None:
    # LibreOffice would sort the headings in with the rows if one of them were a formula.
    kind = book.ask(Rows).kind
    is_empty, here = f"MAX({kind})={Kind.EMPTY}", book.say("data.here")
    above = phrases.when(is_empty, kind.values.max() == Kind.EMPTY, here, source)
    style = theme.PREDICTION.equation._replace(fit="shrink")
    area = page.put(FIRST_ROW, _STATE + 1, above.named("data_source"), style, across=2)
    page.highlight(area, is_empty, theme.CURRENT)


def _column(book: Book, page: Page, i: int, field: Field) -> Area:
    words, column, data = book.words, _FIRST_TYPED + i, book.data
    role, role_style = words(f"role.{field.role}"), theme.SAMPLE.equation._replace(fit="shrink")
    page.name(f"data_column_{i + 1}", page.area(1, column, LAST_ROW))
    if field.role == "unused":
        # It only keeps the source's layout, so that more of the same export can be pasted.
        page.put(FIRST_ROW, column, role, theme.PLAIN.equation._replace(fit="shrink"))
        page.set_widths(column, _UNUSED_PIXELS)
        return page.area(_HEADINGS + 1, column, book.plan.room)
    rule: Rule | None = NUMBER if field.role == "feature" else COUNT
    if field.role == "kept":
        rule = None
    elif field.levels:
        tag = encoding.TARGET if field is data.target else data.features.index(field) + 1
        rule = Choice(field.levels, f"levels_{tag}")
    if field is data.target:
        labels = list(map(as_text, field.levels))
        plain = labels == ["0", "1"]
        if not plain:
            role = words("role.event", label=labels[1]) if labels else words("role.successes")
    message = words("rule.enter", rule=words.rule(rule)) if rule else ""
    style = settings.level_style(field) if rule else theme.PLAIN.word._replace(align="left")
    entry = Entry("", padded(field.cells, book.plan.room), rule, message)
    area = page.put(_HEADINGS + 1, column, entry, style)
    page.put(FIRST_ROW, column, role, role_style)
    texts = [as_text(cell) for cell in (*field.levels, *field.cells[:50].tolist()) if cell == cell]
    page.set_widths(
        column, max(width_for([field.name], 60) + _FILTER_PIXELS, width_for(texts, 76, 160))
    )
    if rule:
        place = book.ask(Rows).value_column(field)
        test = f"IFERROR(INDEX(row_values,{_HERE},{place})={encoding.BAD},FALSE)"
        page.highlight(area, test, theme.ALERT)
    return area


def _answers(book: Book, page: Page) -> Phrase:
    """Each row's state, probability and class: the fit's, or else SGD's if that is shown.
    Returns the words that say which."""
    rows, samples = book.ask(Rows), book.ask(Samples)
    words, levels = book.words, book.data.target.levels
    if book.plan.is_blank:
        levels = tuple(book.ask(Target).labels.values)
    _, y, predicted = book.ask(predictions.after_sgd)
    models, source = [(y, predicted)], book.say("data.by_sgd")
    choice, chosen = "1", 1
    if book.has("fit"):
        from xlgen.workings import roc
        from xlgen.workings.fit import Fit

        fit = book.ask(Fit)
        models.append(book.ask(roc.fitted)[1:])
        choice, chosen = f"1+{fit.exists}", 1 + fit.ok
        if not book.plan.shows("sgd"):
            models, choice, chosen = models[1:], str(fit.exists), int(fit.ok)
            source = book.say("data.no_fit")
        source = phrases.when(f"{fit.exists}=1", fit.ok, book.say("data.by_fit"), source)
    # With no samples or no model it is 0, for which CHOOSE fails and the cells stay blank.
    formula = f"IF({samples.count}=0,0,{choice})"
    model = book.section("counts").add(Calc("data_model", formula, chosen * bool(samples.size)))
    # These formulas stand in every row, so they are short. They go by address, since LibreOffice
    # would spell a name out again in every cell on opening.
    pick, or_blank = "INDEX([{}(:,1)],ROW()-[data_top(1,1)])".format, 'IFERROR({},"")'.format
    probability, its_class = (
        f"CHOOSE([{model}(1,1)],{','.join(map(pick, each))})" for each in zip(*models, strict=True)
    )
    y, predicted = models[chosen - 1]
    known = (rows.complete.values == 1) & bool(model.number)
    labels = np.array([*(levels or (0.0, 1.0)), ""], dtype=object)
    classes = labels[np.where(known, predicted.values, 2).astype(int)]
    if levels:
        its_class = f"INDEX([levels_{encoding.TARGET}(:,1)],{its_class}+1)"

    found = book.ask(RowStates)
    state = or_blank(f"INDEX([{found.texts}(:,1)],{pick(found.place)})")
    states = _answer(
        page,
        _STATE,
        Fixed("data_state_heading", words("data.state")),
        Calc("data_state", state, found.in_words),
        theme.PLAIN,
        theme.PLAIN.word._replace(align="left"),
    )
    kind, outside = f"INDEX({rows.kind},{_HERE})", book.say("state.outside").formula
    page.highlight(states, f"IFERROR({kind}>={Kind.FLAGGED},FALSE)", theme.ALERT)
    page.highlight(
        states, f"IFERROR(OR({kind}>={Kind.INCOMPLETE},@={outside}),FALSE)", theme.CAUTION
    )
    chances = np.where(known, y.values, np.nan)
    _predictions(book, page, (probability, chances), (its_class, classes))
    return source


def _plain_answers(book: Book, page: Page) -> None:
    """Every row is a sample, so its number n takes the place of its state."""
    _, y, predicted = book.ask(predictions.after_sgd)
    n = Calc("data_n", _HERE, np.arange(1, book.plan.rows + 1))
    _answer(page, _STATE, Fixed("data_n_heading", "n"), n, theme.SAMPLE, theme.SAMPLE.word)
    page.set_widths(_STATE, 60)
    style = theme.PREDICTION.equation._replace(fit="shrink")
    page.put(FIRST_ROW, _STATE + 1, book.words("data.by_sgd"), style, across=2)
    _predictions(
        book,
        page,
        (f"INDEX(sample_y,{_HERE})", y.values),
        (f"INDEX(sample_class,{_HERE})", predicted.values),
    )


def _predictions(
    book: Book, page: Page, probability: tuple[str, np.ndarray], its_class: tuple[str, np.ndarray]
) -> None:
    """Each comes as a formula and its values. A row for which the formula fails stays blank."""
    role = theme.PREDICTION
    columns = (
        ("probability", "data.probability", probability, role.number()._replace(align="center")),
        ("class", "term.class", its_class, role.word),
    )
    for column, (name, key, (formula, values), style) in enumerate(columns, _STATE + 1):
        content = Calc(f"data_{name}", f'IFERROR({formula},"")', values, otherwise="")
        _answer(page, column, Fixed(f"data_{name}_heading", book.words(key)), content, role, style)


def _answer(
    page: Page, column: int, title: Named, content: Calc, role: theme.Role, style: Style
) -> Area:
    content.details["under"] = title.name
    page.put(_HEADINGS, column, title, _heading(role))
    return page.put(_HEADINGS + 1, column, content, style)


def _cells(plan: Plan) -> int:
    """With the workings for its rows."""
    used = sum(column.role != "unused" for column in plan.columns)
    return plan.room * (3 * used + 2 * plan.inputs + 26)


TAB = Tab(describe, needs=lambda _: ("sgd",), cells=_cells, place=5)
