"""What stops the results of a pasted table, and what its reader should still be told."""

import numpy as np

from xlgen.book import Book
from xlgen.inputs import USE_INPUT
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Phrase
from xlgen.workings import formulas
from xlgen.workings.blank import keys
from xlgen.workings.blank.columns import Columns, Role
from xlgen.workings.blank.model import Model, Target
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples
from xlgen.workings.table_faults import BESIDE, bad_value

# A test, and what to say if it holds.
Fault = tuple[str, Phrase]
FAULT = "data_fault"


def message(book: Book) -> Phrase:
    """This also defines `data_fault`, as `table_faults.message` does. `verify` refuses a workbook
    that has a fault, so the engine's values are those of a sound table."""
    columns, section = book.ask(Columns), book.section("faults")
    of_table = [*_of_the_target(book), *_of_the_inputs(book), bad_value(book)]
    filled = f"MIN({columns.role})<{Role.EMPTY}"
    faults = [*_of_the_room(book), *((f"IF({filled},{test},FALSE)", t) for test, t in of_table)]
    tests, texts = zip(*faults, strict=True)
    first = formulas.first_that_holds(dict(enumerate(tests, 1)), 0)
    # Only a deleted heading row or column, or a bad switch, leaves an error in these.
    joined = "&".join(f"[{columns.headings}({c})]" for c in columns.numbers)
    whole = section.add(Calc("all_headings", f"LEN({joined})*0*SUM({book.checked(USE_INPUT)})", 0))
    fault = section.add(Calc(FAULT, f"IFERROR({whole}+{first},{len(faults) + 1})", 0))
    options = [phrases.NOTHING, *texts, book.say("blank.deleted")]
    return phrases.chosen(fault.name, 0, options)


def _heading(book: Book, column: str) -> Phrase:
    return phrases.live(f"INDEX({book.ask(Columns).names},{column})")


def _of_the_room(book: Book) -> list[Fault]:
    columns, section, room = book.ask(Columns), book.section("faults"), book.plan.room
    beyond = [
        f"COUNTA(data_column_{c})-COUNTA(INDEX(data_column_{c},pasted_top,1))"
        f"-COUNTA({columns.cells(c)})"
        for c in columns.numbers.tolist()
    ]
    section.add(Calc("column_beyond", beyond, np.zeros(len(beyond))))
    own = "+".join(f"COUNTA(INDEX(data_column_{c},pasted_top,1))" for c in columns.numbers)
    # The heading to the left of the table is among these.
    inserted = section.add(Calc("headings_inserted", f"COUNTA(data_heading_row)-1-({own})", 0))
    last = phrases.live(f"({book.ask(Names).heading_row}+{room})")
    unknown = _heading(book, f"MATCH(-1,{columns.chosen},0)")
    return [
        (f"ROWS(data_column_1)<=pasted_top+{room}", book.say("blank.deleted")),
        (f"COUNTA({BESIDE})>0", book.say("blank.too_wide", columns=len(beyond))),
        ("SUM(column_beyond)>0", book.say("blank.too_long", rows=room, row=last)),
        (f"{inserted}>0", book.say("blank.inserted")),
        (f"MIN({columns.chosen})<0", book.say("blank.no_role", column=unknown)),
    ]


def _of_the_target(book: Book) -> list[Fault]:
    columns, target, say = book.ask(Columns), book.ask(Target), book.say
    found, count = f"SUM({target.candidates})", f"INDEX({columns.level_count},{target.column})"
    first, second, third = (
        phrases.live(f"INDEX({columns.labels},{k},{target.column})") for k in (1, 2, 3)
    )
    # Any of the first three labels may be the typo, so each is shown with its first row.
    rows = [
        phrases.live(
            f"({book.ask(Names).heading_row}+INDEX({columns.level_rows},{k},{target.column}))"
        )
        for k in (1, 2, 3)
    ]
    labels = [
        say("blank.label_at", label=label, row=row)
        for label, row in zip((first, second, third), rows, strict=True)
    ]
    heading = f"INDEX(heading_key,{target.column})"
    as_keys = [keys.key_of(text) for text in columns.headings.values]
    book.section("faults").add(
        Calc("heading_key", keys.key_formula(f"[{columns.headings}]"), as_keys)
    )
    is_label = f"{columns.level_formula(heading, str(target.column), 0)}>0"
    return [
        (f"AND({target.is_chosen}=1,{found}<>1)", say("blank.no_such_target")),
        (f"{found}=0", say("blank.no_target")),
        (is_label, say("blank.no_headings")),
        (f"{count}<2", say("blank.one_label", column=target.heading)),
        (
            f"{count}>2",
            say(
                "blank.many_labels", column=target.heading, **dict(zip("abc", labels, strict=True))
            ),
        ),
        (f"{target.event}=0", say("blank.no_such_event", column=target.heading, a=first, b=second)),
    ]


def _of_the_inputs(book: Book) -> list[Fault]:
    columns, model, say = book.ask(Columns), book.ask(Model), book.say
    count = model.of_feature("feature_found", columns.level_count)
    overflows = f"({count}={len(columns.level_numbers.values)})*{model.is_category}"
    # A column with more levels than are looked for counts as wider than the whole model.
    size = book.section("faults").calc(
        "feature_size",
        f"{model.width}+{book.inputs}*{overflows}",
        model.width.values
        + book.inputs
        * (count.values == len(columns.level_numbers.values))
        * model.is_category.values,
        array="whole",
    )
    widest = _heading(book, f"INDEX({model.column},MATCH(MAX({size}),{size},0))")
    unknown = _heading(book, f"INDEX({model.column},MATCH(0,{model.reference},0))")
    return [
        (f"SUM({model.on})=0", say("blank.no_inputs")),
        (
            f"SUM({size})>{book.inputs}",
            say("blank.too_many_terms", most=book.inputs, column=widest),
        ),
        (f"MIN({model.reference})=0", say("blank.no_such_reference", column=unknown)),
    ]


def notice(book: Book) -> Phrase:
    count, role = book.ask(Samples).count, book.ask(Columns).role
    is_empty = f"IFERROR(MIN({role})={Role.EMPTY},FALSE)", role.values.min() == Role.EMPTY
    advice = phrases.when(*is_empty, book.say("blank.begin"), book.say("data.no_samples"))
    text = phrases.when(f"{count}=0", not count.number, advice, book.ask(guesses))
    safe = Phrase(f'IFERROR({text.formula},"")', text.text)
    return Phrase(book.section("alerts").add(safe.named("notice")).name, text.text)


def guesses(book: Book) -> Phrase:
    """Asks to confirm a target or an event that was only guessed."""
    target = book.ask(Target)
    event = book.ask(Names).outcome
    text = phrases.when(
        f"{target.is_chosen}=0",
        not target.is_chosen.number,
        book.say("blank.guessed_target", column=target.heading),
        phrases.when(
            f"{target.event_is_guessed}=1",
            target.event_is_guessed.number,
            book.say("blank.guessed_event", event=event),
        ),
    )
    return phrases.when(f"MAX({target.candidates})=1", target.candidates.values.any(), text)


def left_out(book: Book) -> Phrase:
    """Names the columns that hold something, but are not in the model."""
    model, names = book.ask(Model), book.ask(Names).features
    comma = book.say("blank.comma")
    is_idle = (model.on.values == 0) & (model.role.values < Role.EMPTY)
    each = [
        phrases.when(
            f"AND([{model.on}({i + 1})]=0,[{model.role}({i + 1})]<{Role.EMPTY})",
            is_idle[i],
            phrases.joined(comma, name),
        )
        for i, name in enumerate(names)
    ]
    idle = book.section("faults").add(phrases.joined(*each).named("columns_left_out"))
    start = len(comma.text)
    listed = Phrase(f"MID({idle},{start + 1},LEN({idle}))", idle.values[start:])
    return phrases.when(f'{idle}<>""', idle.values, book.say("blank.left_out", columns=listed))
