"""The Compare sheet: another program's log, each row beside what its previous row should give."""

from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats, Ints
from xlgen.book import Book
from xlgen.engine import logistic, sgd
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page
from xlgen.layout.table import Table
from xlgen.plan import Log
from xlgen.results import Result
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import formulas
from xlgen.workings.design import Design
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd
from xlgen.xlsx.description import Style

_INVISIBLE = Style(number_format=";;;")


class _Rows(NamedTuple):
    """The engine's values, a row per update."""

    x: Floats
    t: Floats
    z: Result
    y: Floats
    expected: Result
    # The logged weights, or the expected ones where the log has none.
    carried: Result
    difference: Result


def _work(book: Book, log: Log) -> _Rows:
    design = book.ask(Design)
    run, result = book.ask(Sgd), book.result
    raw, t = book.ask(Samples).listed(log.samples)
    x, seen = design.to_model(raw), book.witness.seen("log_carried", log.weights.size)
    if seen is None:
        path = sgd.fill_gaps(x, t, np.arange(1, len(t) + 1), run.start, run.eta, log.weights)
    else:
        path = np.nan_to_num(np.vstack([run.start, seen]))
    before = path[:-1]
    sizes = logistic.weighted_sum(np.abs(x) + design.model_magnitude(raw), np.abs(before))
    z = result("log_z", logistic.weighted_sum(x, before), sizes)
    y, magnitude = logistic.sigmoid(z.values), np.abs(before) + run.weight_magnitude
    expected = result("log_expected", before + sgd.change(x, t - y, run.eta), magnitude)
    carried = result(
        "log_carried", np.where(np.isnan(log.weights), expected.values, log.weights), magnitude
    )
    gaps = carried.values - expected.values
    return _Rows(
        x,
        t,
        z,
        y,
        expected,
        carried,
        result("log_difference", gaps, magnitude + np.abs(carried.values)),
    )


def describe(book: Book) -> None:
    log = book.log
    assert log, "only `compare` plans this sheet"
    words, d, symbols, rows = book.words, book.inputs, book.weight_symbols, _work(book, log)
    page = book.page("compare", theme.ERROR)
    across = 3 * d + 11
    open_page(book, "compare", across)
    table, steps = Table(page, FIRST_ROW + 3, lead=1), len(rows.t)

    table.group(words("compare.yours"))
    counter = Fixed("log_k", np.arange(1, steps + 1))
    k = table.add("k", words("term.update"), theme.PLAIN, counter, theme.WHOLE, Fixed("", 0))
    n = table.add("n", words("term.sample"), theme.SAMPLE, Fixed("log_n", log.samples), theme.WHOLE)
    table.name_from_start("log_path_n", n)
    start = Calc("log_start", "[sgd_path(1,j)]", [book.ask(Sgd).start])
    logged = Fixed("log_weights", log.weights)
    table.add(symbols, words("compare.logged"), theme.WEIGHT, logged, theme.FINE, start)

    table.group(words("compare.expected"))
    table.add(
        symbols,
        [*book.numbered("w{j}(k−1) +\nη·(t−y)·x{j}"), "b(k−1) +\nη·(t−y)"],
        theme.CHANGE,
        Calc.of(rows.expected, "[log_carried(k-1)]+eta*([log_t]-[log_y])*[log_x]"),
        theme.FINE,
    )

    table.group(words("compare.gap"))
    difference = Calc.of(rows.difference, "[log_carried]-[log_expected]")
    gaps = table.add(symbols, words("compare.gap_note"), theme.ERROR, difference, theme.FINE)
    off = (np.abs(rows.difference.values) > log.allowed).sum(axis=1)
    verdict = _verdicts(book, log, off)
    last = table.add(words("compare.verdict"), "", theme.PLAIN, verdict, theme.PLAIN.word)

    _workings(book, table, rows, log)
    allowed = Fixed("log_allowed", log.allowed)
    table.add(symbols, words("compare.allowed"), theme.PLAIN, allowed, "0.0E+00")
    beyond = (f"(ABS([log_difference(k,{j})])>[log_allowed(k,{j})])" for j in range(1, d + 2))
    count = Calc("log_off", f"IF(ISNUMBER([log_allowed(k,1)]),{'+'.join(beyond)},0)", off)
    table.add(words("compare.off"), words("compare.off_note"), theme.PLAIN, count, theme.WHOLE)
    first = int(np.argmax(off > 0)) + 1 if off.any() else 0
    earliest = f"SUMPRODUCT(MIN(log_k+(log_off=0)*{steps}))"
    found = Calc("log_first", f"IF(MAX(log_off)>0,{earliest},0)", first, array="rows")
    table.add("k", words("compare.first"), theme.PLAIN, found, theme.WHOLE)

    _summary(book, page, log, first, across)
    page.highlight(k.through(last), "[log_k]=log_first", theme.ALERT)
    page.highlight(last, "[log_off]>0", theme.CAUTION)
    page.highlight(gaps, '[log_verdict]=""', _INVISIBLE)
    page.sheet.selected = last._replace(row=last.row + max(first - 1, 0))
    page.sheet.frozen = (table.row + 1, 0)
    book.print_top("compare", last)


def _verdicts(book: Book, log: Log, off: Ints) -> Calc:
    yes, no = book.say("compare.agrees"), book.say("compare.differs")
    unchecked = book.say("compare.unchecked")
    logged = f"IF(ISNUMBER([log_allowed(k,1)]),{yes.formula},{unchecked.formula})"
    cases = [off > 0, np.isnan(log.weights[:, 0]), np.isnan(log.allowed[:, 0])]
    return Calc(
        "log_verdict",
        f'IF([log_off]>0,{no.formula},IF(ISNUMBER([log_weights(k,1)]),{logged},""))',
        np.select(cases, [no.text, "", unchecked.text], yes.text).astype(object),
    )


def _workings(book: Book, table: Table, rows: _Rows, log: Log) -> None:
    samples = book.ask(Samples)
    words, d = book.words, book.inputs
    table.group(words("compare.workings"))
    place = "log_n" if book.plan.plain else "log_place"
    if not book.plan.plain:
        found = Calc(place, samples.place_formula("[log_n]"), samples.visits(log.samples).rows + 1)
        table.add(words("sgd.place"), words("sgd.place_note"), theme.PLAIN, found, theme.WHOLE)
    inputs = [*book.ask(Design).model_x_formulas(f"[{place}]"), "1"]
    x = Calc("log_x", inputs, logistic.with_bias_input(rows.x), by_column=True)
    table.add([*book.numbered("x{j}"), "1"], "", theme.SAMPLE, x, book.x_format)
    t = Calc("log_t", samples.t_formula(f"[{place}]", "[log_n]"), rows.t)
    table.add("t", words("term.target"), theme.SAMPLE, t, theme.WHOLE)
    terms = formulas.weighted_sum(
        ((f"[log_x(k,{j})]", f"[log_carried(k-1,{j})]") for j in book.columns),
        f"[log_carried(k-1,{d + 1})]",
    )
    table.add("z", book.sum_equation, theme.PREDICTION, Calc.of(rows.z, terms))
    y = Calc("log_y", formulas.sigmoid("[log_z]"), rows.y)
    table.add("y", formulas.SIGMOID_EQUATION, theme.PREDICTION, y)
    table.add(
        book.weight_symbols,
        words("compare.carried"),
        theme.WEIGHT,
        Calc.of(rows.carried, "IF(ISNUMBER([log_weights]),[log_weights],[log_expected])"),
        theme.FINE,
        Calc("log_origin", "[log_start]", [book.ask(Sgd).start]),
    )


def _summary(book: Book, page: Page, log: Log, first: int, across: int) -> None:
    words = book.words
    departs = book.say("compare.departs", k=phrases.whole(Fixed("log_first", first)))
    agrees = book.say(
        "compare.checked_agree" if np.isnan(log.allowed).any() else "compare.all_agree"
    )
    summary = phrases.when("log_first>0", first, departs, agrees).named("log_summary")
    area = page.put(FIRST_ROW, 1, summary, theme.LABEL, across)
    page.highlight(area, "log_first=0", theme.GOOD)
    page.highlight(area, "log_first>0", theme.ALERT)
    if log.finding:
        page.put(FIRST_ROW + 1, 1, words("compare.cause", cause=log.finding), theme.LABEL, across)


TAB = Tab(describe, cells=lambda plan: plan.steps * (6 * plan.inputs + 14), choosable=False)
