"""The workings that put the samples in order of z, in time that grows only as the rows do."""

import numpy as np

from xlgen.engine.classification import BESIDE, FAR
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.parts import fitted, formulas
from xlgen.parts.book import Book
from xlgen.results import Result
from xlgen.study.assessment import Assessment, Tallies
from xlgen.study.rows import Weights

LIMITS = "roc_limit"
_BITS = 30


def describe(book: Book) -> Assessment:
    _per_row(book)
    _edges(book)
    found, table = book.study.assessment, book.tables["plots"]
    size, edges = len(found.edges.values), found.edges
    # Each edge gives a limit just below it and one just above.
    inner = f"INDEX({edges},INT([roc_band]/2))+{BESIDE:G}*(2*MOD([roc_band],2)-1)"
    formula = f"IF([roc_band]=1,-{FAR},IF([roc_band]>{2 * size + 1},{FAR**2},{inner}))"
    table.group(book.words("plots.bands"))
    table.add("i", "", theme.PLAIN, Fixed("roc_band", np.arange(1, 2 * size + 3)), theme.WHOLE)
    limits = Calc(LIMITS, formula, found.limits)
    table.add(book.words("plots.limit"), "", theme.PLAIN, limits)
    add_tallies(book, found.training, book.rows.training, limits, book.words("term.training"))
    add_tallies(book, found.held, book.rows.held, limits, book.words("term.held_out"))
    return found


def _per_row(book: Book) -> None:
    table, words, fit, found = (
        book.tables["rows"],
        book.words,
        book.study.fit,
        book.study.assessment,
    )
    rows, z, role = book.rows, f"[{fit.z}]", theme.PREDICTION
    y = fitted.only_if(f"{fit.exists}*[{rows.complete}]=1", found.y, formulas.sigmoid(z))
    classes = formulas.predicted_class(f"[{y}]")
    table.group(words("rows.assessed"))
    table.add("y", formulas.SIGMOID_EQUATION, role, y)
    predicted = fitted.only_if(f"ISNUMBER([{y}])", found.predicted, classes)
    table.add(words("term.class"), words("term.class_rule"), role, predicted, theme.WHOLE)
    table.add(
        words("plots.key"), "ASINH(z)", theme.PLAIN, Calc.of(found.key, f"ROUND(ASINH({z}),12)")
    )
    samples = f"[{rows.samples}]"
    own = (
        f"1+INT({samples}*{found.rule}+0.001)"
        if rows.counted
        else f"IF([{rows.t}]={found.rule},1,0)"
    )
    places = Calc.of(found.places, f"[{found.places}(k-1)]+IF({samples}=0,0,{own})")
    table.add(
        words("plots.places"),
        words("plots.running"),
        theme.PLAIN,
        places,
        theme.WHOLE,
        Fixed("", 0),
    )


def _edges(book: Book) -> None:
    table, words, rows, found = book.tables["plots"], book.words, book.rows, book.study.assessment
    size, room, picked = len(found.edges.values), book.plan.room, found.picked
    if rows.counted:
        rule = f"SUMPRODUCT(({rows.samples}>0)*1)/MAX(SUM({rows.samples}),1)"
    else:
        rule = f"IF(2*({rows.positives}+{rows.held_positives})<=SUM({rows.samples}),1,0)"
    i, at = Fixed("edge_i", np.arange(1, size + 1)), f"[{found.picked_rows}]"
    total = Calc("edge_total", f"MAX({found.places})", found.places.values[-1])
    # No two are equal, since programs differ on which of two equal limits gets the count.
    picks = f"INT(([{i}]-1)*{total}/{size})+[{i}]/{size + 1}"
    key = f"IF(AND({book.study.fit.exists}=1,{at}<={room}),INDEX({found.key},{at}),0)"
    new = f"SIGN([{found.ranked}]-[{found.ranked}(k-1)])"
    different = f"[{found.different}(k-1)]+{new}"
    kinds = Calc("edge_kinds", f"MAX({found.different})", found.different.values[-1])
    own = f"INDEX({found.ranked},MATCH([{i}]+0.5,{found.different},1))"
    edges = f"IF([{i}]<={kinds},{own},{FAR}+[{i}]-{kinds})"

    def add(key: str, content: Named, style: str = theme.WHOLE, start: float | None = None) -> None:
        first = None if start is None else Fixed("", start)
        table.add(words(f"plots.{key}"), "", theme.PLAIN, content, style, first)

    table.group(words("plots.edges"))
    add("rule", Calc.of(found.rule, rule), theme.AS_TYPED)
    add("running", total)
    table.add("i", "", theme.PLAIN, i, theme.WHOLE)
    add("places", Calc.of(found.picks, picks), theme.DECIMALS)
    add("passed", Calc.array(found.passed, f"FREQUENCY({found.places},{found.picks})"))
    add("row", Calc.of(found.picked_rows, f"[{found.picked_rows}(k-1)]+[{found.passed}]"), start=1)
    add("key", Calc.of(picked, key), theme.DECIMALS)
    add("sorted", Calc.of(found.ranked, f"SMALL({picked},[{i}])"), theme.DECIMALS, -FAR)
    add("different", Calc.of(found.different, different), start=0)
    add("running", kinds)
    add("edge", Calc.of(found.edges, edges), theme.DECIMALS)


def _tally(book: Book, weights: str, limits: Named) -> str:
    """FREQUENCY takes no weights, so it counts each binary digit of them in turn. Rows that are
    not wanted fall into the first band, which is then wiped."""
    key, bins = book.study.assessment.key, f"[{limits}(1:{len(limits.values) - 1})]"

    def count(bit: str) -> str:
        return f"FREQUENCY({key}-{2 * FAR}*(1-{bit}),{bins})"

    total = count(weights)
    if book.rows.counted:
        digits = {
            2**i: f"(INT({weights}/{2**i})-2*INT({weights}/{2 ** (i + 1)}))" for i in range(_BITS)
        }
        total = "+".join(
            f"IF(largest_count<{value},0,{value}*{count(digit)})" for value, digit in digits.items()
        )
    return f"({total})*({limits}>-{FAR})"


def add_tallies(book: Book, tallies: Tallies, among: Weights, limits: Named, note: str) -> None:
    """Each class's samples in the bands that run up to some limits, and their running totals."""
    table, exists = book.tables["plots"], book.study.fit.exists
    if book.rows.counted:
        book.part(_largest_count)

    def add(t: int, found: Result, so_far: Result, weights: str) -> None:
        wanted = f"IF({exists}=1,SUM({among.count})>0,FALSE)"
        counts = Calc.array(found, f"IF({wanted},{_tally(book, weights, limits)},{limits}*0)")
        table.add(f"t = {t}", note, theme.SAMPLE, counts, theme.WHOLE)
        running = Calc.of(so_far, f"[{so_far}(k-1)]+[{found}]")
        table.add(
            f"t = {t}",
            book.words("plots.running"),
            theme.SAMPLE,
            running,
            theme.WHOLE,
            Fixed("", 0),
        )

    add(0, tallies.zeros, tallies.zeros_so_far, f"({among.count}-{among.ones})")
    add(1, tallies.ones, tallies.ones_so_far, str(among.ones))


def _largest_count(book: Book) -> None:
    samples = book.rows.samples
    largest = Calc("largest_count", f"MAX({samples})", samples.values.max())
    book.tables["plots"].add(book.words("role.count"), "MAX", theme.PLAIN, largest, theme.WHOLE)
