"""Each Data row's state in words, and the message for a table that cannot be used."""

import numpy as np

from xlgen import limits
from xlgen.layout import theme
from xlgen.layout.page import Calc, Phrase
from xlgen.parts import passes, phrases
from xlgen.parts.book import Book
from xlgen.study.rows import Kind
from xlgen.study.samples import RANGE_SLACK


def outside(book: Book, centred: str) -> str:
    """How many of a row's inputs lie beyond the training data's."""
    low, high, spread = book.samples.low, book.samples.high, book.samples.spread
    gaps = (f"({low}-{centred})", f"({centred}-{high})")
    return f"SUMPRODUCT({'+'.join(f'({gap}/{spread}>{RANGE_SLACK:G})' for gap in gaps)})"


def describe(book: Book) -> Calc:
    table, words, rows = book.tables["rows"], book.words, book.rows
    kind, count, held = rows.kind.values, rows.training.count, rows.held.count
    unusual = np.zeros(len(kind))
    if book.samples.count:
        asked = kind == Kind.TO_PREDICT
        unusual[asked] = book.samples.outside(book.samples.centred.values[asked]) > 0
    beyond = outside(book, f"[{passes.CENTRED}(k,:)]")
    is_unusual = f"IF(data_fault>0,0,IF({rows.count}=0,0,{beyond}))>0"
    heading = Phrase(f"INDEX(value_heading,[{rows.gap}])", "{}")
    say = {key: book.say(f"state.{key}", column=heading) for key in _STATES}
    in_use = f"IF([{held}]=0,{say['used'].formula},{say['held_out'].formula})"
    if rows.counted:
        in_use = (
            f"IF([{held}]=0,IF([{count}]=0,{say['no_samples'].formula},{say['used'].formula}),"
            f"IF([{count}]=0,{say['held_out'].formula},{say['partly_held'].formula}))"
        )
    asked_for = f"IF({is_unusual},{say['outside'].formula},{say['to_predict'].formula})"
    gaps = (say[key].formula for key in ("missing", "unseen", "bad"))
    formula = f'CHOOSE([{rows.kind}],"",{in_use},{asked_for},{",".join(gaps)})'
    texts = np.array(["", *(say[key].text for key in _STATES)], dtype=object)
    labelled = 1 + (count.values > 0) + 2 * (held.values > 0)
    states = texts[np.choose(kind.astype(int) - 1, [0, labelled, 5 + unusual.astype(int), 7, 8, 9])]
    for row in np.flatnonzero(kind >= Kind.INCOMPLETE).tolist():
        states[row] = states[row].format(rows.value_fields[int(rows.gap.values[row]) - 1].name)
    content = Calc("row_state", formula, states)
    table.group(words("rows.states"))
    table.add(words("data.state"), "", theme.PLAIN, content, theme.PLAIN.word)
    return content


# The first four by whether a row has held-out samples, and whether it has others.
_STATES = (
    *("no_samples", "used", "held_out", "partly_held"),
    *("to_predict", "outside", "missing", "unseen", "bad"),
)


def fault(book: Book) -> Calc:
    """0 if the table can be used. Every result depends on `sample_count`, which fails if not."""
    rows, centre, largest = book.rows, book.samples.centre, f"{limits.MAGNITUDE:G}"
    # A number is its column's median and what is left, so one of those gives away a huge one.
    roughly = f"MAX({book.samples.extent},{centre},-MIN({centre}))"
    tests = (
        f"MAX({rows.kind})={Kind.BAD}",
        "SUM(column_beyond)>0",
        f"SUM({rows.samples})>{limits.SAMPLES}",
        f"IF({roughly}>{limits.MAGNITUDE / 2:G},MAX(MAX({rows.x}),-MIN({rows.x})),0)>{largest}",
    )
    formula = "".join(f"IF({test},{i}," for i, test in enumerate(tests, 1)) + "0" + ")" * len(tests)
    # Only a deleted heading row or column leaves an error here.
    return Calc("data_fault", f"IFERROR({formula}+all_headings,{len(tests) + 1})", 0)


def problem(book: Book) -> Phrase:
    rows = book.rows
    first = f"MATCH({Kind.BAD},{rows.kind},0)"
    bad = book.say(
        "data.bad",
        row=Phrase(f"(data_top+{first})", ""),
        column=Phrase(f"INDEX(value_heading,INDEX({rows.gap},{first}))", ""),
    )
    beyond = book.say("data.beyond", row=Phrase(f"(data_top+{book.plan.room})", ""))
    too_many = book.say("data.too_many", most=limits.SAMPLES)
    too_large = book.say("data.too_large", most=f"{limits.MAGNITUDE:G}")
    options = [phrases.NOTHING, bad, beyond, too_many, too_large, book.say("data.deleted")]
    return phrases.chosen("data_fault", 0, options)
