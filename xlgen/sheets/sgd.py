"""The SGD sheet: the article's table, one row per update."""

import numpy as np

from xlgen import inputs
from xlgen.engine import order
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Phrase
from xlgen.layout.table import Table
from xlgen.parts import formulas, lookup, phrases
from xlgen.parts.book import Book, Tab
from xlgen.xlsx.resolve import quote

_SCREEN_PIXELS = 1140


def describe(book: Book) -> None:
    words, run, d, steps = book.words, book.study.training, book.inputs, book.plan.steps
    x, t, z, y, residual, w, b = run.x, run.t, run.z, run.y, run.residual, run.w, run.b
    page = book.page("sgd", theme.CHANGE)
    page.scope = "sgd"
    table = Table(page, FIRST_ROW + 1, lead=1)
    k = Calc("sgd_k", "[.k(k-1)]+1", np.arange(1, steps + 1))
    first = table.add("k", words("term.update"), theme.PLAIN, k, theme.WHOLE, Fixed("", 0))
    table.name_from_start("sgd_path_k", first)

    count = book.rows.count
    picks = [f"MOD([{k}]-1,{count})+1", formulas.draw("[.state]", count) + "+1"]
    if book.study.log:
        picks.append(f"INDEX(log_path_n,[{k}]+1)")
    picked = f"CHOOSE({book.checked(inputs.ORDER)},{','.join(picks)})"
    n = Calc("sgd_n", f"IF({count}=0,0,{picked})", run.n)
    drawn = table.add("n", words("term.sample"), theme.SAMPLE, n, theme.WHOLE)
    table.name_from_start("sgd_path_n", drawn)
    sample = Calc.of(x, lookup.model_x(book, "[.place]", "j"))
    table.add(book.numbered("x{j}"), _input_names(book), theme.SAMPLE, sample, book.x_format)
    target = Calc.of(t, lookup.target(book, "[.place]", f"[{n}]"))
    table.add("t", words("term.target"), theme.SAMPLE, target, theme.AS_TYPED)

    terms = formulas.weighted_sum(d, f"[{x}(k,#)]", f"[{w}(k-1,#)]", f"[{b}(k-1)]")
    table.add("z", book.sum_equation, theme.PREDICTION, Calc.of(z, terms))
    sigmoid = Calc.of(y, formulas.sigmoid(f"[{z}]"))
    page.sheet.selected = table.add("y", formulas.SIGMOID_EQUATION, theme.PREDICTION, sigmoid)
    e = Calc.of(run.loglik, formulas.log_likelihood(f"[{z}]", f"[{y}]", f"[{t}]"))
    table.add(words("sgd.e"), "t·LN(y) +\n(1−t)·LN(1−y)", theme.ERROR, e)
    table.add(words("term.error"), "−E", theme.ERROR, Calc.of(run.error, f"-[{e}]"))
    table.add("t − y", words("term.residual"), theme.CHANGE, Calc.of(residual, f"[{t}]-[{y}]"))

    # A bad eta would otherwise count as 0 or as itself, so it fails the start.
    valid = f"+0*{book.checked(inputs.ETA)}"
    start_w, start_b = book.checked(inputs.INITIAL_W), book.checked(inputs.INITIAL_B)
    weights = table.add(
        book.numbered("w{j}"),
        book.numbered("w{j}(k−1) +\nη·(t−y)·x{j}"),
        theme.WEIGHT,
        Calc.of(w, f"[{w}(k-1)]+eta*[{residual}]*[{x}]"),
        start=Calc("sgd_start_w", f"[{start_w}(j)]{valid}", [run.start[:-1]]),
    )
    bias = table.add(
        "b",
        "b(k−1) +\nη·(t−y)",
        theme.WEIGHT,
        Calc.of(b, f"[{b}(k-1)]+eta*[{residual}]"),
        start=Calc("sgd_start_b", f"{start_b}{valid}", run.start[-1]),
    )
    page.name("sgd_weights", weights, bias)
    table.name_from_start("sgd_path", weights, bias)

    _workings(book, table, n)
    tail = page.name("sgd_tail", first._replace(row=first.last_row, height=2))
    filled_down = book.witness.largest(tail) > steps
    longer = phrases.when(f"MAX({tail})>{steps}", filled_down, book.say("sgd.longer", steps=steps))
    # A table wider than the screen keeps k in view, and its texts begin beyond the freeze line.
    frozen = int(sum(page.sheet.widths.values()) > _SCREEN_PIXELS)
    left, across = 1 + frozen, table.column - 1 - frozen
    book.open("sgd", across, remark=longer, left=left)
    page.put(FIRST_ROW, left, words("sgd.guards"), theme.NOTE._replace(fit="shrink"), across)
    page.sheet.frozen = (FIRST_ROW + 2, frozen)
    book.print_top("sgd", bias)
    if book.has("lesson"):
        page.highlight(first.through(bias), f"[{k}]=shown_step", theme.CURRENT)


def _input_names(book: Book) -> Calc:
    def named(term: Phrase, symbol: str) -> Phrase:
        if book.plan.scale:
            return book.say("sgd.scaled_input", name=term)
        same = f"EXACT({term.formula},{quote(symbol)})"
        return phrases.when(same, term.text == symbol, book.say("term.input"), term)

    return phrases.row("sgd_input_names", list(map(named, book.terms, book.numbered("x{j}"))))


def _workings(book: Book, table: Table, n: Calc) -> None:
    words, seed = book.words, int(book.study.typed(inputs.SEED))
    style = theme.PLAIN.number(theme.WHOLE)._replace(color=theme.MUTED)
    table.add(
        words("sgd.state"),
        words("sgd.state_note"),
        theme.PLAIN,
        Calc("sgd_state", formulas.next_state("[.state(k-1)]"), order.states(seed, len(n.values))),
        style,
        start=Calc("sgd_start_state", "[seed_mixed(3)]", order.mixed(seed)[-1]),
    )
    place = Calc("sgd_place", lookup.place(book, f"[{n}]"), book.study.training.visits.rows + 1)
    area = table.add(words("sgd.place"), words("sgd.place_note"), theme.PLAIN, place, style)
    table.name_from_start("sgd_path_place", area)


TAB = Tab(
    describe,
    needs=lambda plan: ("rows", "data", *["inputs"] * ("lesson" not in plan.sheets)),
    cells=lambda plan: plan.steps * (2 * plan.inputs + 11),
)
