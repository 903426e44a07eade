"""The Derivation sheet: the article's way from the sigmoid to the update.

A table of the samples stands above. Beneath it are the sigmoid's chart, the chain rule and the
update, which share its columns.
"""

from collections.abc import Sequence

import numpy as np

from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page, stretched
from xlgen.layout.series import layered, row_of
from xlgen.layout.table import Table
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.panels.chart_labels import key_above
from xlgen.sheets.tab import Tab
from xlgen.workings import derivation, model_chart
from xlgen.workings.derivation import ChainRule, SampleTerms, Steps
from xlgen.workings.formulas import SIGMOID_EQUATION
from xlgen.workings.model_chart import Z_REACH
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples
from xlgen.workings.shown import ShownUpdate
from xlgen.xlsx.description import Area, Axis, Chart, Series, Style

_STEP = theme.SECTION._replace(border="FFFFFF")
_GAP_PIXELS = 8
# The lower tables have a column of labels and five of numbers.
_LOWER_COLUMNS = 6
_MANY_INPUTS = 5
_TALLEST_MERGE, _TALLEST_CHART = 11, 13


def describe(book: Book) -> None:
    page, d, update = book.page("derivation", theme.ERROR), book.inputs, book.ask(ShownUpdate)
    listing = book.ask(SampleTerms).listing
    columns = _samples(book, Table(page, FIRST_ROW + 1))
    # With one input, z's column makes up the width that the chart beneath it needs.
    z_pixels, gradient_pixels = 104 if d > 1 else 200, [98] * min(d + 1, 3) + [84] * (d - 2)
    widths = [30, *[52] * d, 26, z_pixels, 104, 112, 112, 112, *gradient_pixels]
    page.set_widths(1, *stretched(widths, theme.SCREEN_PIXELS))
    top = _totals(book, page, columns)

    left = min(columns[0].column, len(widths) + 1 - _LOWER_COLUMNS)
    if d >= _MANY_INPUTS:
        # The samples' own columns are then wide enough for the chart.
        left -= 2
    row = _gap(page, _chain_rule(book, page, top, left))
    row = _gap(page, _steps(book, page, row, left))
    page.put(top, 1, book.words("derivation.chart"), _STEP, left - 1)
    area = page.area(top + 1, 1, min(row - top - 2, _TALLEST_CHART), left - 1)
    page.sheet.charts.append(_sigmoid_chart(book, area))
    _repeat(book, page, row, left + _LOWER_COLUMNS - 1)
    usual = dict.fromkeys(range(FIRST_ROW, row + 1), theme.ROW_PIXELS)
    page.sheet.heights = usual | page.sheet.heights

    title = book.say("derivation.title", k=update.k_text)
    remark = listing.if_partial("derivation.some_samples", phrases.NOTHING)
    open_page(book, "derivation", len(widths), title, remark)
    page.sheet.one_page = True


def _number(role: theme.Role) -> Style:
    return role.number()._replace(align="center")


def _gap(page: Page, row: int) -> int:
    page.sheet.heights[row] = _GAP_PIXELS
    return row + 1


def _samples(book: Book, table: Table) -> list[Area]:
    """Returns the columns that have totals."""
    words, page, terms = book.words, table.page, book.ask(SampleTerms)
    listing, centred = terms.listing, theme.SAMPLE.word

    def add(key: str, equation: str, role: theme.Role, content: Calc) -> Area:
        return table.add(words(f"derivation.{key}"), equation, role, content, _number(role))

    def step(key: str, first: Area, last: Area) -> None:
        across = first.through(last).width
        page.put(FIRST_ROW, first.column, words(f"derivation.{key}"), _STEP, across)

    n = table.add("n", "", theme.SAMPLE, listing.n, centred)
    note = words("derivation.scaled" if book.plan.scale else "term.input")
    x_style = centred._replace(number_format=book.x_format)
    table.add(book.numbered("x{j}"), note, theme.SAMPLE, terms.x, x_style)
    t = table.add("t", "", theme.SAMPLE, listing.t, centred)
    step("samples", n, t)

    z = add("sum", f"z =\n{book.sum_equation}", theme.PREDICTION, terms.z)
    y = add("probability", f"y =\n{SIGMOID_EQUATION}", theme.PREDICTION, terms.y)
    step("step_sigmoid", z, y)
    likelihoods = add("likelihood", "y^t · (1−y)^(1−t)", theme.ERROR, terms.likelihoods)
    logs = add("logged", "t·LN(y)\n+ (1−t)·LN(1−y)", theme.ERROR, terms.logs)
    step("step_likelihood", likelihoods, logs)
    errors = add("cross_entropy", "Eₙ = −t·LN(y)\n− (1−t)·LN(1−y)", theme.ERROR, terms.errors)
    step("step_error", errors, errors)
    gradients = table.add(
        [f"∂Eₙ/∂{symbol}" for symbol in book.weight_symbols],
        [*book.numbered("−(t−y)·x{j}"), "−(t−y)"],
        theme.CHANGE,
        terms.gradients,
        _number(theme.CHANGE),
    )
    step("step_gradient", gradients, gradients)
    page.highlight(n.through(t), listing.is_current, theme.CURRENT)
    page.highlight(n.through(gradients), listing.is_blank, Style(fill="FFFFFF"))
    page.sheet.selected = y.cell(0, 0)
    return [likelihoods, logs, errors, gradients]


def _totals(book: Book, page: Page, columns: list[Area]) -> int:
    """The unlisted samples' row and the totals. Returns the next free row."""
    words, count = book.words, book.ask(Samples).count
    row, beside = columns[0].last_row + 1, columns[0].column - 1
    roles = theme.ERROR, theme.ERROR, theme.ERROR, theme.CHANGE
    if others := book.ask(derivation.others):
        for column, role, content in zip(columns, roles, others, strict=True):
            area = page.put(row, column.column, content, _number(role)._replace(italic=True))
            page.highlight(area, '@=""', Style(fill="FFFFFF"))
        page.allow_exponents(page.area(row, columns[0].column))
        listed = columns[0].height
        unlisted = phrases.whole(Fixed(f"({count}-{listed})", count.number - listed))
        text = book.say("derivation.others", count=unlisted)
        label = phrases.when(f"{count}>{listed}", count.number > listed, text)
        style = theme.NOTE._replace(align="right", italic=True)
        page.put(row, 1, label.named("derivation_other_label"), style, beside)
        row += 1
    labels = [[words(f"derivation.{key}")] for key in ("product", "log_sum", "error")]
    labels.append([words("derivation.slope", weight=symbol) for symbol in book.weight_symbols])
    totals = book.ask(derivation.totals)
    for column, role, texts, content in zip(columns, roles, labels, totals, strict=True):
        page.put(row, column.column, Fixed("", [texts]), role.heading)
        page.put(row + 1, column.column, content, _number(role)._replace(bold=True))
    page.allow_exponents(page.area(row + 1, columns[0].column))
    page.put(row, 1, words("derivation.story"), theme.WRAPPED_NOTE, beside, down=2)
    return _gap(page, row + 2)


def _weight_table(
    book: Book,
    page: Page,
    top: int,
    left: int,
    labels: str,
    columns: Sequence[tuple[str, str, theme.Role, Calc]],
) -> int:
    """A row for each weight, under a heading and an equation. Returns the next free row."""
    names = book.ask(Names).weight_labels(labels)
    page.put(top, left, book.words("inputs.weight"), theme.WEIGHT.heading)
    page.put(top + 1, left, "w", theme.WEIGHT.equation)
    page.put(top + 2, left, names, settings.ROW_LABEL)
    for at, (heading, equation, role, content) in enumerate(columns, left + 1):
        page.put(top, at, heading, role.heading)
        page.put(top + 1, at, equation, role.equation._replace(fit="shrink"))
        down = 1 if np.ndim(content.values) else min(book.inputs + 1, _TALLEST_MERGE)
        page.put(top + 2, at, content, _number(role), down=down)
    return top + 2 + book.inputs + 1


def _chain_rule(book: Book, page: Page, top: int, left: int) -> int:
    chain, n = book.ask(ChainRule), phrases.whole(book.ask(ShownUpdate).n)
    heading = book.say("derivation.chain", n=n).named("derivation_chain_heading")
    page.put(top, left, heading, _STEP, _LOWER_COLUMNS)
    columns = (
        ("∂Eₙ/∂y", "−t/y + (1−t)/(1−y)", theme.ERROR, chain.error_by_y),
        ("× ∂y/∂z", "y·(1−y)", theme.PREDICTION, chain.y_by_z),
        ("= ∂Eₙ/∂z", "−(t−y)", theme.CHANGE, chain.error_by_z),
        ("× ∂z/∂w", book.words("derivation.x_note"), theme.SAMPLE, chain.z_by_w),
        ("= ∂Eₙ/∂w", "−(t−y)·x", theme.CHANGE, chain.error_by_w),
    )
    page.allow_exponents(page.area(top + 3, left + 1, 1, 2))
    return _weight_table(book, page, top + 1, left, "chain_labels", columns)


def _steps(book: Book, page: Page, top: int, left: int) -> int:
    words, steps = book.words, book.ask(Steps)
    for i, key in enumerate(("update", "step_batch", "step_sgd")):
        page.put(top, left + 2 * i, words(f"derivation.{key}"), _STEP, 2)
    columns = [(words("lesson.before"), "w(k−1)", theme.WEIGHT, steps.before)]
    for key, equation, (change, after) in (
        ("batch", "Δw = −η·∂E/∂w", steps.batch),
        ("sgd", "Δw = η·(t−y)·x", steps.sgd),
    ):
        columns.append((words(f"derivation.{key}_change"), equation, theme.CHANGE, change))
        columns.append((words("lesson.new_weight"), "w + Δw", theme.WEIGHT, after))
    return _weight_table(book, page, top + 1, left, "derivation_labels", columns)


def _repeat(book: Book, page: Page, row: int, across: int) -> None:
    k, steps = book.ask(ShownUpdate).k, book.plan.steps
    text = phrases.when(
        f"{k}<{steps}", k.values < steps, book.say("derivation.repeat"), book.say("derivation.last")
    )
    label = book.inputs + 2
    page.put(row, 1, book.words("derivation.step_repeat"), _STEP, label)
    style = theme.WEIGHT.word._replace(align="left")
    page.put(row, 1 + label, text.named("derivation_repeat"), style, across - label)


def _sigmoid_chart(book: Book, area: Area) -> Chart:
    (z, y), gap = book.ask(model_chart.sigmoid_curve), book.ask(derivation.residual_line)
    purple, green, blue = theme.PREDICTION.strong, theme.CHANGE.strong, theme.SAMPLE.strong
    series = layered(
        Series(z.name, y.name, "", purple, size=2.5),
        row_of(gap)._replace(color=green, size=3),
        row_of(gap, 0)._replace(color=purple, line=None, marker="circle", size=10),
        row_of(gap, 1)._replace(color=blue, line=None, marker="square", size=9),
    )
    colors = {"y": purple, "t": blue, "gap": green}
    entries = [(book.words(f"derivation.key_{key}"), color) for key, color in colors.items()]
    across, up = Axis("z", -Z_REACH, Z_REACH, 2), Axis(book.words("term.probability"), 0, 1, 0.25)
    key = key_above(book, "derivation_key", across, up, entries)
    return Chart(area, "", across, up, (*series, *key), (62, 16, 40, 46))


TAB = Tab(describe, needs=lambda _: ("lesson",), cells=lambda plan: 300 + 40 * plan.inputs)
