"""The SGD sheet: the article's table, one row per update."""

from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Phrase
from xlgen.layout.table import Table
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings.formulas import SIGMOID_EQUATION
from xlgen.workings.names import Names
from xlgen.workings.sgd import Sgd
from xlgen.xlsx.resolve import quote


def describe(book: Book) -> None:
    words, run, steps = book.words, book.ask(Sgd), book.plan.steps
    page = book.page("sgd", theme.CHANGE)
    table = Table(page, FIRST_ROW + 1, lead=1)
    first = table.add("k", words("term.update"), theme.PLAIN, run.k, theme.WHOLE, Fixed("", 0))
    table.name_from_start("sgd_path_k", first)
    drawn = table.add("n", words("term.sample"), theme.SAMPLE, run.n, theme.WHOLE)
    table.name_from_start("sgd_path_n", drawn)
    table.add(book.numbered("x{j}"), _input_names(book), theme.SAMPLE, run.x, book.x_format)
    table.add("t", words("term.target"), theme.SAMPLE, run.t, theme.AS_TYPED)

    table.add("z", book.sum_equation, theme.PREDICTION, run.z)
    page.sheet.selected = table.add("y", SIGMOID_EQUATION, theme.PREDICTION, run.y)
    table.add(words("sgd.e"), "t·LN(y) +\n(1−t)·LN(1−y)", theme.ERROR, run.loglik)
    table.add(words("term.error"), "−E", theme.ERROR, run.error)
    table.add("t − y", words("term.residual"), theme.CHANGE, run.residual)

    updates = book.numbered("w{j}(k−1) +\nη·(t−y)·x{j}")
    weights = table.add(book.numbered("w{j}"), updates, theme.WEIGHT, run.w, start=run.start_w)
    bias = table.add("b", "b(k−1) +\nη·(t−y)", theme.WEIGHT, run.b, start=run.start_b)
    page.name("sgd_weights", weights, bias)
    table.name_from_start("sgd_path", weights, bias)

    faint = theme.PLAIN.number(theme.WHOLE)._replace(color=theme.MUTED)
    state = words("sgd.state"), words("sgd.state_note")
    table.add(*state, theme.PLAIN, run.state, faint, run.start_state)
    if not book.plan.plain:
        place = words("sgd.place"), words("sgd.place_note")
        table.name_from_start("sgd_path_place", table.add(*place, theme.PLAIN, run.place, faint))

    tail = page.name("sgd_tail", first._replace(row=first.last_row, height=2))
    filled_down = book.witness.largest(tail) > steps
    longer = phrases.when(
        f"MAX({tail})>{steps}", filled_down, book.say(book.text_key("sgd.longer"), steps=steps)
    )
    # A table wider than the screen keeps k in view, and its texts begin beyond the freeze line.
    frozen = int(sum(page.sheet.widths.values()) > theme.SCREEN_PIXELS)
    left, across = 1 + frozen, table.column - 1 - frozen
    open_page(book, "sgd", across, remark=longer, left=left)
    page.put(FIRST_ROW, left, words("sgd.guards"), theme.NOTE._replace(fit="shrink"), across)
    page.sheet.frozen = (FIRST_ROW + 2, frozen)
    book.print_top("sgd", bias)
    if book.has("lesson"):
        page.highlight(first.through(bias), f"[{run.k}]=shown_step", theme.CURRENT)


def _input_names(book: Book) -> Calc:
    def named(term: Phrase, symbol: str) -> Phrase:
        if book.plan.scale:
            return book.say("sgd.scaled_input", name=term)
        same = f"EXACT({term.formula},{quote(symbol)})"
        return phrases.when(same, term.text == symbol, book.say("term.input"), term)

    names = map(named, book.ask(Names).terms, book.numbered("x{j}"))
    return phrases.row("sgd_input_names", list(names))


TAB = Tab(
    describe,
    needs=lambda plan: ("data", *["inputs"] * ("lesson" not in plan.sheets)),
    cells=lambda plan: plan.steps * (2 * plan.inputs + 11),
)
