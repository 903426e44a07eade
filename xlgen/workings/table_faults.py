"""What makes the table on Data unusable, and the message that says so."""

from xlgen import limits
from xlgen.book import Book
from xlgen.dataset import Field
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Phrase
from xlgen.workings import encoding, formulas
from xlgen.workings.names import Names, below_headings, below_the_room
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.samples import Samples

# Some whole columns to the right of the table. Only the first is read; the rest take its place if
# it is deleted.
BESIDE = "data_beside"


def message(book: Book) -> Phrase:
    """This also defines `data_fault`, which is 0 if the table can be used. No workbook is built or
    verified with a fault, so the engine's values are those of a sound table."""
    names, section = book.ask(Names), book.section("faults")
    faults = [_spilt_values(book)]
    if book.plan.plain:
        faults += [_beyond_the_room(book), _missing_number(book)]
    else:
        too_many = f"SUM({book.ask(Samples).per_row})>{limits.SAMPLES}"
        faults += [bad_value(book), _beyond_the_room(book)]
        faults.append((too_many, book.say("data.too_many", most=limits.SAMPLES)))
        faults += [_emptied_column(book)] if book.plan.rows else []
    # Only a deleted heading row or column leaves an error in these.
    joined = "&".join(names.heading(field).formula for field in names.fields)
    headings = section.add(Calc("all_headings", f"LEN({joined})*0", 0))
    tests, texts = zip(*faults, strict=True)
    first = formulas.first_that_holds(dict(enumerate(tests, 1)), 0)
    fault = section.add(Calc("data_fault", f"IFERROR({first}+{headings},{len(faults) + 1})", 0))
    deleted = book.say("data.deleted_plain" if book.plan.plain else "data.deleted")
    return phrases.chosen(fault.name, 0, [phrases.NOTHING, *texts, deleted])


def _spilt_values(book: Book) -> tuple[str, Phrase]:
    """Values right beside the table, under no heading, show that rows were pasted out of line.
    A column with a heading is not read, since its formulas may use the results."""
    count = f'IF(TRIM(INDEX({BESIDE},data_top,1))="",COUNTA({below_headings(book, BESIDE)}),0)'
    spilt = book.section("faults").add(Calc("values_spilt", f"IFERROR({count},0)", 0))
    return f"{spilt}>0", book.say("data.spilt")


def bad_value(book: Book) -> tuple[str, Phrase]:
    rows, names = book.ask(Rows), book.ask(Names)
    headings = phrases.column("value_heading", list(map(names.heading, rows.values.fields)))
    row = f"MATCH({Kind.BAD},{rows.kind},0)"
    place = f"MATCH({encoding.BAD},INDEX({rows.values.span},{row},0),0)"
    column = phrases.live(f"INDEX({book.section('names').add(headings)},{place})")
    line = phrases.live(f"({names.heading_row}+{row})")
    text = book.say(book.text_key("data.bad"), row=line, column=column)
    return f"MAX({rows.kind})={Kind.BAD}", text


def _missing_number(book: Book) -> tuple[str, Phrase]:
    """In a plain workbook, every cell of the table needs a number."""
    names, span = book.ask(Names), book.ask(Rows).values.span
    formula = f"IFERROR(MATCH({encoding.BAD},[{span}(:,k)],0),0)"
    rows = book.section("faults").add(Calc("first_bad_row", formula, [0] * len(names.fields)))
    row = phrases.live(f"({names.heading_row}+MAX({rows}))")
    column = phrases.live(f"INDEX(column_heading,MATCH(MAX({rows}),{rows},0))")
    return f"MAX({rows})>0", book.say("data.needs_number", row=row, column=column)


def _if_in_use(book: Book, field: Field, formula: str) -> str:
    if field.role != "feature" or book.plan.plain:
        return formula
    return f"IF([use_input_checked({book.data.features.index(field) + 1})]=0,0,{formula})"


def _beyond_the_room(book: Book) -> tuple[str, Phrase]:
    names = book.ask(Names)

    def beyond(field: Field, place: int) -> str:
        # A text down there, among numbers, belongs to no sample.
        count = "COUNTA" if field.levels else "COUNT"
        return _if_in_use(book, field, f"{count}({below_the_room(book, f'data_column_{place}')})")

    cells = list(map(beyond, names.fields, names.places))
    counts = book.section("faults").add(Calc("column_beyond", cells, [0] * len(cells)))
    last = phrases.live(f"({names.heading_row}+{book.plan.room})")
    return f"SUM({counts})>0", book.say(book.text_key("data.beyond"), row=last)


def _emptied_column(book: Book) -> tuple[str, Phrase]:
    """An input with no values at all, in a table that is not empty, has been moved or cleared."""
    rows, features = book.ask(Rows), book.data.features
    cells = [
        _if_in_use(book, field, f"IF(COUNTA({rows.values.cells(field)})=0,1,0)")
        for field in features
    ]
    now = [not field.filled.any() for field in features] * rows.switches
    is_empty = book.section("faults").add(Calc("feature_is_empty", cells, now))
    # ironcalc's MATCH takes no single cell.
    place = f"MATCH(1,{is_empty},0)" if len(features) > 1 else "1"
    text = book.say("data.emptied", column=phrases.live(f"INDEX(column_heading,{place})"))
    return f"AND(SUM({is_empty})>0,MAX({rows.kind})>{Kind.EMPTY})", text
