"""What makes the table on Data unusable, and the message that says so."""

from xlgen import limits
from xlgen.book import Book
from xlgen.dataset import Field
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Phrase
from xlgen.workings import encoding, formulas
from xlgen.workings.design import Design
from xlgen.workings.names import Names
from xlgen.workings.row_states import value_headings
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.samples import Samples
from xlgen.workings.workarounds import count_equal


def message(book: Book) -> Phrase:
    """This also defines `data_fault`, which is 0 if the table can be used. No workbook is built or
    verified with a fault, so the engine's values are those of a sound table."""
    rows, names, design = book.ask(Rows), book.ask(Names), book.ask(Design)
    section, top, largest = book.section("faults"), names.heading_row, f"{limits.MAGNITUDE:G}"
    first_bad = f"MATCH({Kind.BAD},{rows.kind},0)"
    its_column = f"INDEX({book.ask(value_headings)},INDEX({rows.gap},{first_bad}))"
    # A number is its column's median and what is left, so one of those gives away a huge one.
    roughly = f"MAX({design.extent},{design.centre},-MIN({design.centre}))"
    huge = f"IF({roughly}>{limits.MAGNITUDE / 2:G},MAX(MAX({rows.x}),-MIN({rows.x})),0)>{largest}"
    faults = {
        f"MAX({rows.kind})={Kind.BAD}": book.say(
            "data.bad", row=Phrase(f"({top}+{first_bad})", ""), column=Phrase(its_column, "")
        ),
        f"SUM({_beyond_the_room(book)})>0": book.say(
            "data.beyond", row=Phrase(f"({top}+{book.plan.room})", "")
        ),
        f"SUM({book.ask(Samples).per_row})>{limits.SAMPLES}": book.say(
            "data.too_many", most=limits.SAMPLES
        ),
        huge: book.say("data.too_large", most=largest),
    }
    # Only a deleted heading row or column leaves an error in these.
    joined = "&".join(names.heading(field).formula for field in names.fields)
    headings = section.add(Calc("all_headings", f"LEN({joined})*0", 0))
    first = formulas.first_that_holds(dict(enumerate(faults, 1)), 0)
    fault = section.add(Calc("data_fault", f"IFERROR({first}+{headings},{len(faults) + 1})", 0))
    texts = [phrases.NOTHING, *faults.values(), book.say("data.deleted")]
    return phrases.chosen(fault.name, 0, texts)


def _beyond_the_room(book: Book) -> Calc:
    """For each column in use, how many of its values lie below the table."""
    rows, names, section = book.ask(Rows), book.ask(Names), book.section("faults")
    labelled = section.calc(
        "rows_labelled",
        count_equal(rows.kind, Kind.LABELLED),
        (rows.kind.values == Kind.LABELLED).sum(),
    )
    filled = f"[{rows.filled}]"

    def beyond(field: Field, place: int) -> str:
        values = f"[{rows.values}(:,{rows.value_column(field)})]"
        if field.levels:
            count = f"{filled}+{count_equal(values, encoding.EMPTY)}-{book.plan.room}"
        else:
            # A text down there, among numbers, belongs to no sample.
            count = f"COUNT(data_column_{place})-COUNT([data_head(:,{place})])-COUNT({values})"
        # A labelled row has every column filled, so a full table needs no search for its gaps.
        return f"IF(OR({filled}=0,{filled}={labelled}),0,{count})"

    cells = list(map(beyond, names.fields, names.places))
    return section.add(Calc("column_beyond", cells, [0] * len(cells)))
