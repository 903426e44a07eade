"""The blank workbook's part of Data: the room for a table, and the choices and help above it."""

import numpy as np

from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import Calc, Entry, Fixed, Page, Phrase
from xlgen.workings import encoding
from xlgen.workings.alerts import ALERT, notice
from xlgen.workings.blank.columns import Columns, Role
from xlgen.workings.blank.model import Model, Target
from xlgen.workings.names import HEADING_ROW
from xlgen.workings.table_faults import BESIDE
from xlgen.workings.values import padded
from xlgen.xlsx.description import LAST_ROW, Area, Style

_HELP_ROW, _CHOICE_ROW, _ROLE_ROW = 1, 2, 3
_LABELS, _FIRST = 2, 5
_COLUMN_PIXELS = 92
# The steps take as many columns as fit on the first screen, and the rules the next ones.
_STEPS_ACROSS, _RULES_ACROSS = 7, 8
# A table that is too wide has something in at least one of these.
_COLUMNS_BESIDE = 8
_CHOICE = theme.TEXT_INPUT._replace(align="center")
_HELP = theme.PROSE._replace(size=10)


def describe(book: Book, page: Page, remark: Phrase) -> Area:
    """Returns the table's cells."""
    page.sheet.heights |= {_HELP_ROW: 102, _CHOICE_ROW: 24, _ROLE_ROW: 34}
    table = _room(book, page)
    _help(book, page, remark)
    _target(book, page)
    _roles(book, page)
    return table


def _room(book: Book, page: Page) -> Area:
    fields, room, model = book.data.fields, book.plan.room, book.ask(Model)
    page.set_widths(_FIRST, *[_COLUMN_PIXELS] * len(fields))
    heading = theme.SAMPLE.heading._replace(align="left")
    headings = Fixed("data_headings", [[field.name or None for field in fields]])
    page.sheet.selected = last = page.put(HEADING_ROW, _FIRST, headings, heading)
    page.name("data_heading_row", page.area(HEADING_ROW, _FIRST - 1), last)
    page.name("data_above", page.area(HEADING_ROW - 1, 1))
    table = page.area(HEADING_ROW + 1, _FIRST, room, len(fields))
    for c, field in enumerate(fields, 1):
        column = _FIRST + c - 1
        # A whole column would take in the cell that shows its role, and so be circular.
        down = page.area(HEADING_ROW - 1, column, LAST_ROW - HEADING_ROW + 2)
        page.name(f"data_column_{c}", down)
        cells = Entry("", padded(field.cells, room))
        area = page.put(
            table.row, column, cells, theme.INPUT._replace(fit="overflow", align="left")
        )
        is_bad = f"INDEX(row_codes,ROW()-data_top,{c})={encoding.BAD}"
        page.highlight(
            area, f"IFERROR(AND(INDEX({model.is_read},{c})=1,{is_bad}),FALSE)", theme.ALERT
        )
    page.name("data_rows", table)
    # They suit a table with its target first.
    page.name("data_t", table._replace(width=1))
    page.name("data_x", table.moved(1)._replace(width=table.width - 1))
    page.name(BESIDE, page.area(1, table.last_column + 1, LAST_ROW, _COLUMNS_BESIDE))
    return table


def _help(book: Book, page: Page, remark: Phrase) -> None:
    words, plan = book.words, book.plan
    shown = ready = book.say("blank.ready")
    for phrase in (remark, book.ask(notice), Phrase(ALERT, "")):
        shown = phrases.either(phrase, shown)
    banner = _HELP._replace(fill=theme.PLAIN.light)
    area = page.put(_HELP_ROW, _LABELS, shown.named("data_banner"), banner, _FIRST - _LABELS)
    page.highlight(area, f'{ALERT}<>""', theme.ALERT._replace(bold=False))
    page.highlight(area, f"@<>{ready.formula}", theme.CAUTION._replace(bold=False))
    steps = words("blank.steps", rows=plan.room, columns=len(plan.columns), terms=plan.inputs)
    page.put(_HELP_ROW, _FIRST, steps, _HELP, _STEPS_ACROSS)
    rules = _HELP._replace(color=theme.MUTED)
    page.put(_HELP_ROW, _FIRST + _STEPS_ACROSS, words("blank.rules"), rules, _RULES_ACROSS)


def _target(book: Book, page: Page) -> None:
    target, label = book.ask(Target), theme.LABEL._replace(bold=True, align="right")
    for row, entry in ((_CHOICE_ROW, target.entry), (_ROLE_ROW, target.event_entry)):
        page.put(row, _LABELS, book.words(f"input.{entry.name}"), label)
        page.put(row, _LABELS + 1, entry, _CHOICE, across=2)


def _roles(book: Book, page: Page) -> None:
    columns, target, model, say = book.ask(Columns), book.ask(Target), book.ask(Model), book.say
    entry = columns.roles_entry
    in_a_row = Entry(entry.name, np.array([entry.values], object), entry.rule, entry.message)
    page.put(_CHOICE_ROW, _FIRST, in_a_row, _CHOICE)

    event = Phrase(f"[{target.labels}(2)]", encoding.trimmed(target.labels.values[1]))
    as_target = say("blank.is_target", label=event)
    is_target = f"AND([j]={target.column},MAX({target.candidates})=1)"
    texts = [
        phrases.NOTHING if r == Role.EMPTY else say(f"blank.is_{r.name.lower()}") for r in Role
    ]
    is_off = f"AND([{columns.role}(j)]<={Role.CATEGORY},[{model.is_read}(j)]=0)"

    def shown(j: int, role: float) -> Phrase:
        guess = phrases.chosen(f"[{columns.role}(j)]-1", role - 1, texts)
        off = role <= Role.CATEGORY and not model.is_read.values[j]
        own = phrases.when(is_off, off, say("blank.is_off"), guess)
        return phrases.when(
            is_target, j == target.index and target.candidates.values.any(), as_target, own
        )

    each = [shown(j, role) for j, role in enumerate(columns.role.values)]
    roles = Calc("data_roles_taken", each[0].formula, [[phrase.text for phrase in each]])
    area = page.put(_ROLE_ROW, _FIRST, roles, theme.SAMPLE.equation._replace(size=9))
    for c in columns.numbers.tolist():
        cell = area.cell(0, c - 1)
        page.highlight(cell, f"@={as_target.formula}", theme.CURRENT)
        page.highlight(
            cell, f"INDEX({model.is_read},{c})=0", Style(theme.MUTED, theme.WEIGHT.light)
        )
