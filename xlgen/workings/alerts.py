"""The cells that find a bad input, and the messages that every sheet's banner shows."""

import numpy as np

from xlgen.book import Book, Entered
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Phrase, admitted
from xlgen.rules import Choice, Interval
from xlgen.words import rule_wording
from xlgen.workings import encoding, table_faults
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.xlsx.resolve import quote

# The message about a bad input or a table that cannot be used. It is empty while all is well.
ALERT = "alert"


def doubts(book: Book) -> Phrase:
    """What the workbook has only guessed. A build guesses nothing."""
    return phrases.NOTHING


def unused_columns(book: Book) -> Phrase:
    """Names the columns that the workbook itself leaves out. A build lists its own on About."""
    return phrases.NOTHING


def notice(book: Book) -> Phrase:
    """What every banner says unless there is an alert. It is empty while there are samples."""
    if book.plan.plain:
        return phrases.NOTHING
    count = book.ask(Samples).count
    advice = book.say("data.no_samples" if book.plan.rows else "data.begin")
    text = phrases.when(f"IF(ISNUMBER({count}),{count}=0,FALSE)", not count.number, advice)
    return Phrase(book.section("alerts").add(text.named("notice")).name, text.text)


def check_inputs(book: Book) -> None:
    """Call this once every input has been placed."""
    section = book.section("alerts")
    # Each input's message falls back on the one before, so the last shows whichever there is.
    message = '""'
    for entered in reversed(book.entered.values()):
        if not entered.cell.free:
            checked = section.add(_checked(book, entered))
            key, fields = rule_wording(book.shown_rule(entered.cell))
            complaint = book.say("input.invalid", name=entered.label, rule=book.say(key, **fields))
            formula = f"IF(COUNT({checked})={entered.cell.size or 1},{message},{complaint.formula})"
            message = section.add(Calc(f"{entered.cell.name}_alert", formula, "")).name
    about_table = book.ask(table_faults.message) if book.was_asked(Rows) else phrases.NOTHING
    about_inputs = phrases.when(
        _share_a_cell(book), False, book.say(book.text_key("input.shared")), Phrase(message, "")
    )
    about_inputs = Phrase(section.add(about_inputs.named("input_alert")).name, "")
    section.add(phrases.either(about_inputs, about_table).named(ALERT))


def _share_a_cell(book: Book) -> str:
    """A test for an input that was cut and pasted onto another on its sheet. LibreOffice then
    points both at the one cell, and ignores what is typed in the cell that was left."""
    section = book.section("alerts")
    formulas, places = [], []
    for number, sheet in enumerate(book.placed(), 1):
        for block in sheet.blocks:
            if block.name in book.entered and block.area.width == 1:
                for i in range(block.area.height):
                    cell = f"[{block.name}({i + 1},1)]"
                    # An input whose cell has been deleted gets a place of its own.
                    formulas.append(f'IFERROR("{number} "&ROW({cell})&" "&COLUMN({cell}),"-"&[k])')
                    places.append(f"{number} {block.area.row + i} {block.area.column}")
    # Users may insert rows and columns, so `verify` accepts any place.
    place = section.add(Calc("input_place", formulas, places, magnitude=np.inf))
    pairs = f"SUMPRODUCT(({place}=TRANSPOSE({place}))*1)-{len(places)}"
    return f"{section.add(Calc('inputs_shared', pairs, 0, array='whole'))}>0"


def _checked(book: Book, entered: Entered) -> Calc:
    """The input, or #N/A if it is bad. So it fails only the results that depend on it."""
    cell, rule, value = entered.cell, book.shown_rule(entered.cell), entered.value
    if isinstance(rule, Interval):
        own = f"[{cell.name}]" if cell.size else cell.name
        formula = f"IF({admitted(own, rule)},{own},NA())"
    else:
        assert isinstance(rule, Choice) and isinstance(cell.rule, Choice)
        options = [
            f"[{rule.source}({i})]" if rule.source else quote(str(option))
            for i, option in enumerate(rule.options, 1)
        ]
        keys = [encoding.level_key(rule.options, each) for each in options]
        formula = encoding.which(encoding.level_key(rule.options, cell.name), keys, "NA()")
        value = cell.rule.options.index(value) + 1
    return Calc(f"{cell.name}_checked", formula, value, magnitude=0)
