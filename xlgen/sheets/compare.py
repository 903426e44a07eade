"""The Compare sheet: another program's log, each row beside what its previous row should give."""

import numpy as np

from xlgen.engine import logistic, sgd
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Calc, Fixed
from xlgen.sheets.table import Table
from xlgen.xlsx.resolve import quote


def describe(book: Book) -> None:
    log = book.study.log
    assert log, "only `compare` plans this sheet"
    words, d, follow = book.words, book.inputs, book.witness.follow
    page = book.page("compare", theme.ERROR)
    across = 3 * d + 12
    page.open(across)
    table, start = Table(page, FIRST_ROW + 3, lead=1), book.settings.start
    x, t = book.samples.model_x[log.samples - 1], book.samples.t[log.samples - 1]
    before = np.vstack([start, log.weights[:-1]])
    z = follow(
        "log_z", logistic.weighted_sum(x, before), logistic.weighted_sum(np.abs(x), np.abs(before))
    )
    y = logistic.sigmoid(z)
    moved = before + sgd.change(x, t - y, book.settings.eta)
    expected = follow("log_expected", moved, np.abs(before) + book.study.training.weight_scale)
    gaps = follow(
        "log_gap",
        (np.abs(log.weights - expected) / log.allowed).max(axis=1),
        (np.abs(expected) / log.allowed).max(axis=1) * 1e-3,
    )

    table.group(words("compare.yours"))
    counter = Fixed("log_k", np.arange(1, len(t) + 1))
    k = table.add("k", words("term.update"), theme.PLAIN, counter, theme.WHOLE, Fixed("", 0))
    n = table.add("n", words("term.sample"), theme.SAMPLE, Fixed("log_n", log.samples), theme.WHOLE)
    table.name_from_start("log_path_n", n)
    first_row = Calc("log_start", "[sgd_path(1,j)]", [start])
    logged = Fixed("log_weights", log.weights)
    table.add(
        book.weight_symbols, words("compare.logged"), theme.WEIGHT, logged, theme.FINE, first_row
    )

    table.group(words("compare.expected"))
    ones = Calc(
        "log_x", f"IF([j]>{d},1,INDEX(model_x,[n],MIN([j],{d})))", logistic.with_bias_input(x)
    )
    terms = formulas.weighted_sum(d, "[x(k,#)]", "[weights(k-1,#)]", f"[weights(k-1,{d + 1})]")
    table.add(
        book.weight_symbols,
        [*book.numbered("w{j}(k−1) +\nη·(t−y)·x{j}"), "b(k−1) +\nη·(t−y)"],
        theme.CHANGE,
        Calc("log_expected", "[weights(k-1)]+eta*([t]-[y])*[x]", expected),
        theme.FINE,
    )
    ratios = ",".join(
        f"ABS([weights(k,{j})]-[expected(k,{j})])/[allowed(k,{j})]" for j in range(1, d + 2)
    )
    table.add(
        words("compare.gap"),
        words("compare.gap_note"),
        theme.ERROR,
        Calc("log_gap", f"MAX({ratios})", gaps),
        "0.00",
    )
    yes, no = words("batch.agrees"), words("batch.differs")
    verdicts = np.array([yes, no], dtype=object)[(gaps > 1).astype(int)]
    verdict = Calc("log_verdict", f"IF([gap]>1,{quote(no)},{quote(yes)})", verdicts)
    last = table.add(words("batch.verdict"), "", theme.PLAIN, verdict, theme.PLAIN.word)

    table.group(words("compare.workings"))
    table.add([*book.numbered("x{j}"), "1"], "", theme.SAMPLE, ones, book.x_format)
    table.add(
        "t", words("term.target"), theme.SAMPLE, Calc("log_t", "INDEX(data_t,[n])", t), theme.WHOLE
    )
    table.add("z", book.sum_equation, theme.PREDICTION, Calc("log_z", terms, z))
    table.add(
        "y", formulas.SIGMOID_EQUATION, theme.PREDICTION, Calc("log_y", formulas.sigmoid("[z]"), y)
    )
    table.add(
        book.weight_symbols,
        words("compare.allowed"),
        theme.PLAIN,
        Fixed("log_allowed", log.allowed),
        "0.0E+00",
    )

    first = int(np.argmax(gaps > 1)) + 1 if (gaps > 1).any() else 0
    found = f"IF(MAX(gap)>1,MIN(log_k+(gap<=1)*{len(t)}),0)"
    table.add(
        "k",
        words("compare.first"),
        theme.PLAIN,
        Calc("log_first", found, first, array_rows=1),
        theme.WHOLE,
    )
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
        cause = words(f"cause.{log.finding.key}", **log.finding.fields)
        page.put(FIRST_ROW + 1, 1, words("compare.cause", cause=cause), theme.LABEL, across)
    page.highlight(k.through(last), "[log_k]=log_first", theme.ALERT)
    page.highlight(last, "[log_gap]>1", theme.CAUTION)
    page.sheet.selected = last._replace(row=last.row + max(first - 1, 0))
    page.sheet.frozen = (table.row + 1, 1)
