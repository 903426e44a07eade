"""The settings, the start weights and the end result. They open the Lesson sheet, or stand alone
on an Inputs sheet when there is no lesson."""

import math

import numpy as np

from xlgen import rules
from xlgen.engine import order
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Calc, Entry, Fixed, Page, admitted, fitted
from xlgen.xlsx.description import Style
from xlgen.xlsx.resolve import quote

RESULTS_ROW = FIRST_ROW + 6
WEIGHTS_ROW = FIRST_ROW + 12
# A likelihood or a weight outside this range reads better with an exponent.
TINY_OR_HUGE = "IF(ISNUMBER(@),OR(AND(@<>0,ABS(@)<0.0005),ABS(@)>=1000000),FALSE)"
EXPONENT = Style(number_format=theme.SCIENTIFIC)


def describe(book: Book) -> None:
    page = book.page("inputs", theme.WEIGHT)
    page.open(across=12, title=book.captions.title)
    panel(book, page)
    page.sheet.one_page = True


def _entries(book: Book) -> list[Entry]:
    settings, words = book.settings, book.words
    orders = rules.Choice(tuple(words(f"order.{key}") for key in book.plan.orders))
    entries = [
        Entry("eta", settings.eta, rules.ETA),
        Entry("sample_order", words(f"order.{settings.order}"), orders),
        Entry("seed", settings.seed, rules.SEED),
        Entry("threshold", settings.threshold, rules.THRESHOLD),
    ]
    if "lesson" in book.plan.sheets:
        entries.insert(
            0, Entry("shown_step", settings.shown_step, rules.step_within(book.plan.steps))
        )
    return entries


def panel_width(book: Book) -> int:
    return 4 if book.plan.scale else 3


def panel(book: Book, page: Page) -> None:
    """Fill the page's first columns."""
    words, entries, width = book.words, _entries(book), panel_width(book)
    page.set_widths(1, fitted(book.weight_labels, 108, 136), 54, 72)
    page.section(FIRST_ROW, 1, width, words("inputs.heading"))
    lines = [(words(f"inputs.{e.name}", steps=book.plan.steps), e, theme.INPUT) for e in entries]
    areas = page.lines(FIRST_ROW + 1, 1, width - 1, *lines)
    for area, entry in zip(areas, entries, strict=True):
        page.flag_invalid(area, entry.rule)
    _results(book, page)
    _weights(book, page)


def _results(book: Book, page: Page) -> None:
    words, error = book.words, book.study.training.mean_error
    last, rows = book.plan.steps, book.samples.count
    z = formulas.z_of_all(book.inputs, f"[sgd_w({last},:)]", f"[sgd_b({last})]")
    mean_error = Calc("mean_error", formulas.mean_error(z), error, array_rows=1)
    total = Calc("log_likelihood", "-sample_count*mean_error", -rows * error)
    product = Calc("likelihood", "EXP(log_likelihood)", math.exp(-rows * error))
    page.section(RESULTS_ROW, 1, panel_width(book), words("inputs.results", steps=last))
    *_, area = page.lines(
        RESULTS_ROW + 1,
        1,
        panel_width(book) - 1,
        (words("inputs.mean_error"), mean_error, theme.ERROR.number()),
        (words("inputs.log_likelihood"), total, theme.ERROR.number()),
        (words("inputs.likelihood"), product, theme.ERROR.number()),
    )
    page.highlight(area, TINY_OR_HUGE, EXPONENT)


def _weights(book: Book, page: Page) -> None:
    words, training, d = book.words, book.study.training, book.inputs
    headings = ["weight", "start", "final", "original"][: panel_width(book)]
    page.section(WEIGHTS_ROW, 1, len(headings), words("inputs.weights"))
    notes = [words(f"inputs.{key}_note", steps=book.plan.steps) for key in headings]
    if book.plan.scale:
        notes[0] = words("inputs.scaled_note")
    titles = [words(f"inputs.{key}") for key in headings]
    page.put(WEIGHTS_ROW + 1, 1, Fixed("", [titles]), theme.WEIGHT.heading)
    page.put(WEIGHTS_ROW + 2, 1, Fixed("", [notes]), theme.WEIGHT.equation)
    page.sheet.heights[WEIGHTS_ROW + 2] = 36
    top, start, last = WEIGHTS_ROW + 3, book.settings.start, book.plan.steps
    page.put(top, 1, book.weight_labels, theme.WEIGHT.word._replace(align="left"))
    first = page.put(top, 2, Entry("initial_w", start[:-1], rules.NUMBER), theme.INPUT)
    bias = page.put(top + d, 2, Entry("initial_b", start[-1], rules.NUMBER), theme.INPUT)
    page.sheet.spans["initial_weights"] = first.through(bias)
    page.flag_invalid(first.through(bias), rules.NUMBER)
    style = theme.WEIGHT.number()._replace(bold=True)
    first = page.put(top, 3, Calc("final_w", f"[sgd_w({last},k)]", training.final[:-1]), style)
    bias = page.put(top + d, 3, Calc("final_b", f"[sgd_b({last})]", training.final[-1]), style)
    page.sheet.spans["final_weights"] = first.through(bias)
    if book.plan.scale:
        shifts = "".join(f"-[original({j})]*[data_mean(1,{j})]" for j in range(1, d + 1))
        original = Calc(
            "final_original",
            [*["[weights]/[data_spread(1,k)]"] * d, f"final_b{shifts}"],
            training.final_in_original_units,
            scale=book.samples.scaling.original_sizes(training.final),
        )
        page.highlight(page.put(top, 4, original, style), TINY_OR_HUGE, EXPONENT)
        page.set_widths(4, 70)


def checks(book: Book) -> list[tuple[str, Calc | Fixed]]:
    """Cells that find bad settings. Each fails only the results that depend on its setting."""
    words, settings = book.words, book.settings
    entries = {entry.name: entry for entry in _entries(book)}
    tests = {name: admitted(name, entry.rule) for name, entry in entries.items()}
    tests["initial_weights"] = f"COUNT(initial_weights)={book.inputs + 1}"
    problem = '""'
    for name, test in reversed(tests.items()):
        rule = words.rule(entries[name].rule if name in entries else rules.NUMBER)
        label = words(f"inputs.{name}", steps=book.plan.steps)
        problem = f"IF({test},{problem},{quote(words('inputs.invalid', name=label, rule=rule))})"
    choices = [quote(words(f"order.{key}")) for key in book.plan.orders]
    code = "".join(f"IF(sample_order={text},{i}," for i, text in enumerate(choices, 1))
    cells = [
        Calc("alert", f"IF(data_fault>0,data_problem,{problem})", ""),
        Calc("start_checked", f"IF(AND({tests['eta']},{tests['initial_weights']}),1,NA())", 1),
        Calc("threshold_checked", f"IF({tests['threshold']},threshold,NA())", settings.threshold),
        Calc(
            "order_code",
            f"{code}NA(){')' * len(choices)}",
            book.plan.orders.index(settings.order) + 1,
        ),
        Calc(
            "seed_mixed",
            formulas.mixed_seed(f"IF({tests['seed']},seed,NA())", "seed_mixed"),
            np.array(order.mixed(settings.seed)),
            scale=0,
        ),
    ]
    if "shown_step" in tests:
        # Looked up by k and not by position, so that a row inserted in the table does no harm.
        found = f"IF({tests['shown_step']},MATCH(shown_step-2+[k],sgd_path_k,1),NA())"
        around = np.arange(2) + settings.shown_step - 1
        cells.append(Calc("shown_rows", found, book.witness.positions("sgd_path_k", around)))
    return [(words(f"checks.{cell.name}"), cell) for cell in cells]
