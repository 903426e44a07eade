"""The Rows sheet: the Data sheet's rows as the models see them, a row for a row."""

import numpy as np

from xlgen.engine import holdout, order
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed
from xlgen.layout.table import Table
from xlgen.parts import encoding, lookup, passes, phrases
from xlgen.parts.book import Book, Tab
from xlgen.results import Result
from xlgen.rules import COUNT
from xlgen.sheets.rows import columns, design
from xlgen.study.encoding import Coded
from xlgen.study.rows import Kind
from xlgen.xlsx.description import Area


def describe(book: Book) -> None:
    page = book.page("rows")
    book.open("rows", across=12)
    page.sheet.frozen, page.sheet.prints = (FIRST_ROW + 2, 0), False
    table = book.tables["rows"] = Table(page, FIRST_ROW + 1, lead=1)
    _values(book, table)
    _kinds(book, table)
    _weights(book, table)
    design.describe(book, table)
    columns.describe(book)


def _values(book: Book, table: Table) -> None:
    words, rows, data = book.words, book.rows, book.data
    number = Fixed("row_number", np.arange(1, book.plan.room + 1))
    table.group(words("rows.values"))
    table.add("i", "", theme.PLAIN, number, theme.WHOLE)
    at = Calc("row_at", f"data_top+[{number}]", number.values + book.data_top)
    table.add(words("plots.row"), words("data.tab"), theme.PLAIN, at, theme.WHOLE)
    # By address, since LibreOffice would spell a name out again in every cell on opening.
    cell = {
        field: f"INDEX([data_column_{i}(:,1)],[{at}])" for i, field in enumerate(data.fields, 1)
    }
    features = [cell[field] for field in data.features]
    x = encoding.model_columns(book, table, "row", features, rows.encoded, rows.x)

    def whole(typed: str, also: str = "TRUE") -> str:
        valid = f"AND({typed}>=0,{typed}<={COUNT.high},{typed}=INT({typed}),{also})"
        return encoding.number(typed, f"IF({valid},{typed},{encoding.BAD})")

    def coded(result: Result, formula: str, column: int) -> Calc:
        signs = encoding.signs(Coded(result.values, rows.marks[:, column]))
        return Calc.of(result, formula, otherwise=signs)

    target = cell[data.target]
    if rows.has_trials:
        formula = whole(target, f"IF(ISNUMBER([{rows.counted}]),{target}<=[{rows.counted}],TRUE)")
    else:
        tag = encoding.TARGET
        formula = encoding.add_levels(book, table, "row", tag, data.target, target, rows.labels)
    names = phrases.row("row_x_names", book.terms)
    zeros = Fixed("", np.zeros((1, book.inputs)))
    first = table.add(book.numbered("x{j}"), names, theme.SAMPLE, x, theme.AS_TYPED, zeros)
    table.name_from_start(lookup.X, first)
    t = coded(rows.t, formula, book.inputs)
    last = table.add("t", words("term.target"), theme.SAMPLE, t, theme.AS_TYPED, Fixed("", 0.5))
    table.name_from_start(lookup.T, last)
    if data.counter and rows.counted:
        counts = coded(rows.counted, whole(cell[data.counter]), book.inputs + 1)
        last = table.add(words("role.count"), "", theme.SAMPLE, counts, theme.WHOLE)
    table.page.name("row_values", first, last)


def _kinds(book: Book, table: Table) -> None:
    words, rows, d = book.words, book.rows, book.inputs
    values, gap = "[row_values(k,:)]", f"[{rows.gap}]"
    width = rows.marks.shape[1]
    # Only the signs that these columns can hold are looked for.
    has_unseen = any(field.unseen for field in rows.value_fields)
    has_spaces = any(field.levels for field in rows.value_fields[:-1])
    signs = [encoding.EMPTY, *[encoding.SPACE] * has_spaces, *[encoding.UNSEEN] * has_unseen]
    gaps = ",".join(f"IFERROR(MATCH({sign},{values},0),{width})" for sign in signs)
    first = f"IFERROR(MATCH({encoding.BAD},{values},0),MIN({gaps}))"
    table.group(words("rows.kinds"))
    found = Calc.of(rows.gap, f"IF(COUNT({values})={width},0,{first})")
    table.add(words("rows.gap"), words("rows.gap_note"), theme.PLAIN, found, theme.WHOLE)
    sign = f"INDEX({values},1,{gap})"
    tests = {
        Kind.LABELLED: f"{gap}=0",
        Kind.BAD: f"{sign}={encoding.BAD}",
        Kind.EMPTY: f"COUNT({values})=terms_off",
        Kind.TO_PREDICT: f"{gap}={d + 1}",
    }
    if has_unseen:
        tests[Kind.UNSEEN] = f"{sign}={encoding.UNSEEN}"
    formula = "".join(f"IF({test},{kind}," for kind, test in tests.items())
    kinds = Calc.of(rows.kind, f"{formula}{Kind.INCOMPLETE}{')' * len(tests)}")
    table.add(words("rows.kind"), words("rows.kind_note"), theme.PLAIN, kinds, theme.WHOLE)


def _held_among_first(samples: str) -> str:
    whole, modulus = holdout.WHOLE, order.MIX_MODULUS
    run = f"INT({samples}*holdout_parts/{whole})"
    mixed = f"MOD({run}*{order.MULTIPLIER}+[seed_mixed(3)],{modulus})"
    pick = f"INT(MOD({mixed}*{mixed}+{order.MIX_OFFSET},{modulus})/1000)+1"
    reached = f"{samples}*holdout_parts-{whole}*{run}>=MAX(holdout_parts,{pick})"
    return f"IF(holdout_parts=0,0,{run}+IF({reached},1,0))"


def _weights(book: Book, table: Table) -> None:
    words, rows = book.words, book.rows
    samples, seen, held_seen, t = (
        f"[{r}]" for r in (rows.samples, rows.seen, rows.held_seen, rows.t)
    )
    (count, ones), (held, held_ones) = rows.training, rows.held
    earlier, held_earlier = f"[{rows.seen}(k-1)]", f"[{rows.held_seen}(k-1)]"
    if rows.has_trials:
        any_sample = f"IF({samples}=0,0,{{}})".format
        held_t = any_sample(f"{_held_among_first(f'({earlier}+{t})')}-{held_earlier}")
        trained_t = any_sample(f"{t}-[{held_ones}]")
    else:
        held_t, trained_t = f"[{held}]*N({t})", f"[{count}]*N({t})"
    size = f"[{rows.counted}]" if rows.counted else "1"

    def add(key: str, result: Result, formula: str, start: float | None = None) -> Area:
        first = None if start is None else Fixed("", start)
        content = Calc.of(result, formula)
        area = table.add(words(f"rows.{key}"), "", theme.SAMPLE, content, theme.WHOLE, first)
        if result in (ones, rows.before):
            table.name_from_start(lookup.ONES if result is ones else lookup.BEFORE, area)
        return area

    table.group(words("rows.weights"))
    add("samples", rows.samples, f"IF([{rows.kind}]={Kind.LABELLED},{size},0)")
    add("seen", rows.seen, f"{earlier}+{samples}", 0)
    add("held_seen", rows.held_seen, _held_among_first(seen), 0)
    table.page.name(
        passes.SPLIT,
        add("count", count, f"{samples}-[{held}]"),
        add("held", held, f"{held_seen}-{held_earlier}"),
    )
    add("ones", ones, trained_t, 0)
    add("held_ones", held_ones, held_t)
    add("before", rows.before, f"{earlier}-{held_earlier}", -1)
    if lookup.is_indexed(book):
        _places(book, table)


def _places(book: Book, table: Table) -> None:
    """Here row i is for sample i. Any number past the last sample gets the last row."""
    before, words = book.rows.before, book.words
    places = book.samples.visits(np.arange(1, book.plan.room + 1)).rows + 1
    formula = f"FREQUENCY({before},row_number-0.5)"
    passed = Calc("row_passed", formula, np.diff(places, prepend=1), array_rows=len(places))
    table.group(words("rows.places"))
    table.add(words("plots.passed"), "", theme.PLAIN, passed, theme.WHOLE)
    running = Calc("row_place", f"[row_place(k-1)]+[{passed}]", places)
    area = table.add(words("sgd.place"), "", theme.PLAIN, running, theme.WHOLE, Fixed("", 1))
    table.name_from_start(lookup.PLACE, area)


TAB = Tab(
    describe,
    needs=lambda _: ("plots",),
    cells=lambda plan: (
        plan.room * (2 * plan.inputs + 2 * sum(bool(c.levels) for c in plan.columns) + 22)
    ),
    choosable=False,
    place=6,
)
