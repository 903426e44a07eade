"""The Compare sheet: another program's log, each row beside what its previous row should give."""

from typing import NamedTuple

import numpy as np

from xlgen.engine import logistic, sgd
from xlgen.engine.logistic import Floats
from xlgen.model import Log
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Calc, Fixed, Page
from xlgen.sheets.table import Table
from xlgen.xlsx.description import Style
from xlgen.xlsx.resolve import quote

_INVISIBLE = Style(number_format=";;;")


class _Rows(NamedTuple):
    """The engine's values, a row per update."""

    x: Floats
    t: Floats
    z: Floats
    y: Floats
    expected: Floats
    # The logged weights, or the expected ones where the log has none.
    carried: Floats
    difference: Floats


def _work(book: Book, log: Log) -> _Rows:
    samples, settings, follow = book.samples, book.settings, book.witness.follow
    path = book.witness.recurrence(
        "log_path",
        (len(log.samples) + 1, len(settings.start)),
        lambda: sgd.fill_gaps(
            samples.model_x, samples.t, log.samples, settings.start, settings.eta, log.weights
        ),
    )
    x, t, before = samples.model_x[log.samples - 1], samples.t[log.samples - 1], path[:-1]
    sizes = logistic.weighted_sum(np.abs(x), np.abs(before))
    z = follow("log_z", logistic.weighted_sum(x, before), sizes)
    y = logistic.sigmoid(z)
    scale = np.abs(before) + book.study.training.weight_scale
    expected = follow("log_expected", before + sgd.change(x, t - y, settings.eta), scale)
    carried = follow("log_carried", np.where(np.isnan(log.weights), expected, log.weights), scale)
    difference = follow("log_difference", carried - expected, scale + np.abs(carried))
    return _Rows(x, t, z, y, expected, carried, difference)


def describe(book: Book) -> None:
    log = book.study.log
    assert log, "only `compare` plans this sheet"
    words, d, symbols, rows = book.words, book.inputs, book.weight_symbols, _work(book, log)
    page = book.page("compare", theme.ERROR)
    across = 3 * d + 11
    page.open(across)
    table, steps, blank = Table(page, FIRST_ROW + 3, lead=1), len(rows.t), np.isnan(log.weights)

    table.group(words("compare.yours"))
    counter = Fixed("log_k", np.arange(1, steps + 1))
    k = table.add("k", words("term.update"), theme.PLAIN, counter, theme.WHOLE, Fixed("", 0))
    n = table.add("n", words("term.sample"), theme.SAMPLE, Fixed("log_n", log.samples), theme.WHOLE)
    table.name_from_start("log_path_n", n)
    cells = np.where(blank, np.array(None), log.weights) if blank.any() else log.weights
    start = Calc("log_start", "[sgd_path(1,j)]", [book.settings.start])
    logged = Fixed("log_weights", cells)
    table.add(symbols, words("compare.logged"), theme.WEIGHT, logged, theme.FINE, start)

    table.group(words("compare.expected"))
    table.add(
        symbols,
        [*book.numbered("w{j}(k−1) +\nη·(t−y)·x{j}"), "b(k−1) +\nη·(t−y)"],
        theme.CHANGE,
        Calc("log_expected", "[carried(k-1)]+eta*([t]-[y])*[x]", rows.expected),
        theme.FINE,
    )

    table.group(words("compare.gap"))
    difference = Calc("log_difference", "[carried]-[expected]", rows.difference)
    gaps = table.add(symbols, words("compare.gap_note"), theme.ERROR, difference, theme.FINE)
    off = (np.abs(rows.difference) > log.allowed).sum(axis=1)
    yes, no = words("compare.agrees"), words("compare.differs")
    verdict = Calc(
        "log_verdict",
        f'IF([off]>0,{quote(no)},IF(ISNUMBER([weights(k,1)]),{quote(yes)},""))',
        np.array([yes, "", no], dtype=object)[np.where(off, 2, blank[:, 0])],
    )
    last = table.add(words("compare.verdict"), "", theme.PLAIN, verdict, theme.PLAIN.word)

    _workings(book, table, rows)
    allowed = Fixed("log_allowed", log.allowed)
    table.add(symbols, words("compare.allowed"), theme.PLAIN, allowed, "0.0E+00")
    beyond = (f"(ABS([difference(k,{j})])>[allowed(k,{j})])" for j in range(1, d + 2))
    count = Calc("log_off", "+".join(beyond), off)
    table.add(words("compare.off"), words("compare.off_note"), theme.PLAIN, count, theme.WHOLE)
    first = int(np.argmax(off > 0)) + 1 if off.any() else 0
    found = Calc("log_first", f"IF(MAX(off)>0,MIN(log_k+(off=0)*{steps}),0)", first, array_rows=1)
    table.add("k", words("compare.first"), theme.PLAIN, found, theme.WHOLE)

    _summary(page, log, first, across)
    page.highlight(k.through(last), "[log_k]=log_first", theme.ALERT)
    page.highlight(last, "[log_off]>0", theme.CAUTION)
    page.highlight(gaps, '[log_verdict]=""', _INVISIBLE)
    page.sheet.selected = last._replace(row=last.row + max(first - 1, 0))
    page.sheet.frozen = (table.row + 1, 0)


def _workings(book: Book, table: Table, rows: _Rows) -> None:
    words, d = book.words, book.inputs
    table.group(words("compare.workings"))
    inputs = f"IF([j]>{d},1,INDEX(model_x,[n],MIN([j],{d})))"
    x = Calc("log_x", inputs, logistic.with_bias_input(rows.x))
    table.add([*book.numbered("x{j}"), "1"], "", theme.SAMPLE, x, book.x_format)
    t = Calc("log_t", "INDEX(data_t,[n])", rows.t)
    table.add("t", words("term.target"), theme.SAMPLE, t, theme.WHOLE)
    terms = formulas.weighted_sum(d, "[x(k,#)]", "[carried(k-1,#)]", f"[carried(k-1,{d + 1})]")
    table.add("z", book.sum_equation, theme.PREDICTION, Calc("log_z", terms, rows.z))
    y = Calc("log_y", formulas.sigmoid("[z]"), rows.y)
    table.add("y", formulas.SIGMOID_EQUATION, theme.PREDICTION, y)
    carried = table.add(
        book.weight_symbols,
        words("compare.carried"),
        theme.WEIGHT,
        Calc("log_carried", "IF(ISNUMBER([weights]),[weights],[expected])", rows.carried),
        theme.FINE,
        Calc("log_origin", "[start]", [book.settings.start]),
    )
    table.name_from_start("log_path", carried)


def _summary(page: Page, log: Log, first: int, across: int) -> None:
    words = page.words
    departs = formulas.sentence(words.texts["compare.departs"], k="first")
    summary = Calc(
        "log_summary",
        f"IF(first=0,{quote(words('compare.all_agree'))},{departs})",
        words("compare.departs", k=first) if first else words("compare.all_agree"),
    )
    area = page.put(FIRST_ROW, 1, summary, theme.LABEL, across)
    page.highlight(area, "log_first=0", theme.GOOD)
    page.highlight(area, "log_first>0", theme.ALERT)
    if log.finding:
        page.put(FIRST_ROW + 1, 1, words("compare.cause", cause=log.finding), theme.LABEL, across)
