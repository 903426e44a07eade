"""The SGD sheet: the article's table, one row per update."""

import numpy as np

from xlgen.engine import order
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Calc, Fixed
from xlgen.sheets.table import Table

# The textbook form of E keeps only nine digits just before the other form takes over.
ERROR_SCALE = 100


def describe(book: Book) -> None:
    words, run, d = book.words, book.study.training, book.inputs
    page = book.page("sgd", theme.CHANGE)
    page.open(across=2 * d + 10)
    table, steps = Table(page, FIRST_ROW, lead=1), book.plan.steps
    counter = Fixed("sgd_k", np.arange(1, steps + 1))
    k = table.add("k", words("term.update"), theme.PLAIN, counter, theme.WHOLE, Fixed("", 0))
    table.name_from_start("sgd_path_k", k)

    picks = ["MOD([sgd_k]-1,sample_count)+1", formulas.draw("[state]", "sample_count") + "+1"]
    if book.study.log:
        picks.append("INDEX(log_path_n,[sgd_k]+1)")
    n = Calc("sgd_n", f"CHOOSE(order_code,{','.join(picks)})", run.n)
    drawn = table.add("n", words("term.sample"), theme.SAMPLE, n, theme.WHOLE)
    table.name_from_start("sgd_path_n", drawn)
    x = Calc("sgd_x", "INDEX(model_x,[n],[j])", run.x)
    named = book.numbered(words.texts["sgd.scaled_input"] if book.plan.scale else "{name}")
    symbols = book.numbered("x{j}")
    named = [words("term.input") if a == b else a for a, b in zip(named, symbols, strict=True)]
    table.add(symbols, named, theme.SAMPLE, x, book.x_format)
    t = Calc("sgd_t", "INDEX(data_t,[n])", run.t)
    table.add("t", words("term.target"), theme.SAMPLE, t, theme.WHOLE)

    z = formulas.weighted_sum(d, "[x(k,#)]", "[w(k-1,#)]", "[b(k-1)]")
    table.add("z", book.sum_equation, theme.PREDICTION, Calc("sgd_z", z, run.z))
    y = Calc("sgd_y", formulas.sigmoid("[z]"), run.y)
    page.sheet.selected = table.add("y", formulas.SIGMOID_EQUATION, theme.PREDICTION, y)
    e = formulas.log_likelihood("[z]", "[y]", "[t]")
    table.add(
        words("sgd.e"),
        "t·LN(y) +\n(1−t)·LN(1−y)",
        theme.ERROR,
        Calc("sgd_loglik", e, 0 - run.error, scale=ERROR_SCALE),
    )
    error = Calc("sgd_error", "-[loglik]", run.error, scale=ERROR_SCALE)
    table.add(words("term.error"), "−E", theme.ERROR, error)
    residual = Calc("sgd_residual", "[t]-[y]", run.residual)
    table.add("t − y", words("term.residual"), theme.CHANGE, residual)

    start, scale = book.settings.start, run.weight_scale
    w = table.add(
        book.numbered("w{j}"),
        book.numbered("w{j}(k−1) +\nη·(t−y)·x{j}"),
        theme.WEIGHT,
        Calc("sgd_w", "[w(k-1)]+eta*[residual]*[x]", run.after[:, :-1], scale=scale[:-1]),
        start=Calc("sgd_start_w", "[initial_w(j)]*start_checked", [start[:-1]]),
    )
    b = table.add(
        "b",
        "b(k−1) +\nη·(t−y)",
        theme.WEIGHT,
        Calc("sgd_b", "[b(k-1)]+eta*[residual]", run.after[:, -1], scale=scale[-1]),
        start=Calc("sgd_start_b", "initial_b*start_checked", start[-1]),
    )
    table.name_from_start("sgd_path", w, b)

    seed = book.settings.seed
    table.add(
        words("sgd.state"),
        words("sgd.state_note"),
        theme.PLAIN,
        Calc("sgd_state", formulas.next_state("[state(k-1)]"), order.states(seed, steps)),
        theme.PLAIN.number(theme.WHOLE)._replace(color=theme.MUTED),
        start=Calc("sgd_start_state", "[seed_mixed(3)]", order.mixed(seed)[-1]),
    )
    page.sheet.frozen = (FIRST_ROW + 1, 1)
    if "lesson" in book.plan.sheets:
        page.highlight(k.through(b), "[sgd_k]=shown_step", theme.CURRENT)
