"""Each Data row's state in words."""

import numpy as np

from xlgen.book import ROWS, Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Phrase
from xlgen.workings.design import Design
from xlgen.workings.names import Names
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.samples import Samples


def value_headings(book: Book) -> Calc:
    """The heading behind each column of `row_values`."""
    headings = map(book.ask(Names).heading, book.ask(Rows).value_fields)
    return book.section("names").add(phrases.column("value_heading", list(headings)))


def describe(book: Book) -> Calc:
    rows, samples = book.ask(Rows), book.ask(Samples)
    design = book.ask(Design)
    kind, count, held = rows.kind.values, samples.training.count, samples.held.count
    unusual = np.zeros(len(kind))
    if samples.size:
        asked = kind == Kind.TO_PREDICT
        unusual[asked] = design.outside(design.centred.values[asked]) > 0
    beyond = design.outside_formula(f"[{design.centred}(k,:)]")
    is_unusual = f"IF(data_fault>0,0,IF({samples.count}=0,0,{beyond}))>0"
    heading = Phrase(f"INDEX({book.ask(value_headings)},[{rows.gap}])", "{}")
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
    return book.section("states", ROWS).add(Calc("row_state", formula, states))


# The first four by whether a row has held-out samples, and whether it has others.
_STATES = (
    *("no_samples", "used", "held_out", "partly_held"),
    *("to_predict", "outside", "missing", "unseen", "bad"),
)
