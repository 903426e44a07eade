"""What is known about each of the Data sheet's columns: its heading, its levels, and whether it
is in use. These small tables stand on Plots."""

import numpy as np

from xlgen import inputs
from xlgen.dataset import Field
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.parts import encoding, formulas, phrases, settings
from xlgen.parts.book import Book
from xlgen.rules import as_text
from xlgen.study.encoding import level_keys

_WORD = theme.PLAIN.word


def describe(book: Book) -> None:
    table, words, rows, data = book.tables["plots"], book.words, book.rows, book.data
    fields = list(dict.fromkeys(rows.value_fields))
    places = [data.fields.index(field) + 1 for field in fields]
    headings = [
        Phrase(f'INDEX(data_column_{i},data_top)&""', field.name)
        for i, field in zip(places, fields, strict=True)
    ]
    table.group(words("rows.columns"))
    table.add(
        words("rows.heading"), "", theme.PLAIN, phrases.column("column_heading", headings), _WORD
    )
    _counts(book, fields, places)
    named = [Phrase(f"[column_heading({fields.index(f) + 1})]", f.name) for f in rows.value_fields]
    table.add(
        words("rows.heading"),
        words("rows.values"),
        theme.PLAIN,
        phrases.column("value_heading", named),
        _WORD,
    )
    _terms(book)
    for tag, field in (*enumerate(data.features, 1), (encoding.TARGET, data.target)):
        if field.levels:
            _levels(book, tag, field)


def _counts(book: Book, fields: list[Field], places: list[int]) -> None:
    """Each column's filled cells, unless it is switched off, and how many lie beyond the room."""
    table, words, rows = book.tables["plots"], book.words, book.rows
    switches, features = book.checked(inputs.USE_INPUT), len(rows.switches)
    below = [f"COUNTA(data_column_{i})-COUNTA([data_head(:,{i})])" for i in places]
    for i in range(features):
        below[i] = f"IF([{switches}({i + 1})]=0,0,{below[i]})"
    counts = np.array([field.filled.sum() for field in fields], dtype=float)
    counts[:features] *= rows.switches
    filled = Calc("column_filled", below, counts)
    on = [f"SIGN([{filled}({i})])" for i in range(1, features + 1)]

    def below_the_room(field: Field, place: int) -> str:
        values = f"[row_values(:,{rows.value_column(field)})]"
        if field.levels:
            return f"[{filled}]+{formulas.count_equal(values, encoding.EMPTY)}-{book.plan.room}"
        # A text down there, among numbers, belongs to no sample.
        return f"COUNT(data_column_{place})-COUNT([data_head(:,{place})])-COUNT({values})"

    # A labelled row has every column filled, so a full table needs no search for its gaps.
    accounted = f"OR([{filled}]=0,[{filled}]=rows_labelled)"
    beyond = [f"IF({accounted},0,{each})" for each in map(below_the_room, fields, places)]
    for key, content in (
        ("rows.filled", filled),
        ("measure.on", Calc.of(rows.on, on)),
        ("rows.beyond", Calc("column_beyond", beyond, [0] * len(beyond))),
    ):
        table.add(words(key), "", theme.PLAIN, content, theme.WHOLE)


def _terms(book: Book) -> None:
    table, words, features = book.tables["plots"], book.words, book.data.features
    levels, names, last, position = [], [], -1, 0
    for j, (i, level) in enumerate(book.rows.terms, 1):
        position, last = position * (i == last) + 1, i
        heading = f"[column_heading({i + 1})]"
        if level:
            # A category's terms are its levels in order, passing over the reference.
            reference = f"{settings.reference_input(i + 1, features[i]).name}_checked"
            levels.append(f"{position}+IF({reference}>{position},0,1)")
            label = f"TRIM(INDEX(levels_{i + 1},[term_level({j})]))"
            names.append(f'{heading}&" = "&IFERROR({label},"?")')
        else:
            levels.append("0")
            names.append(heading)
    table.group(words("rows.terms"))
    texts = Calc("term_name", names, [term.text for term in book.terms])
    table.add(words("fit.term"), "", theme.PLAIN, texts, _WORD)
    numbers = Calc("term_level", levels, [term.level for term in book.rows.terms])
    table.add(words("rows.level"), "", theme.PLAIN, numbers, theme.WHOLE)


def _levels(book: Book, tag: object, field: Field) -> None:
    table, words = book.tables["plots"], book.words
    listed = Fixed(f"levels_{tag}", list(field.levels))
    area = table.add(as_text(field.name), words("plots.levels"), theme.SAMPLE, listed, _WORD)
    table.page.name(f"references_{tag}", area._replace(height=len(field.levels) - field.unseen))
    formula = encoding.level_key(field.levels, f"[{listed}]")
    keys = Calc(f"keys_{tag}", formula, level_keys(field, field.levels), scale=np.inf)
    table.add("", words("rows.compared"), theme.SAMPLE, keys, _WORD)
