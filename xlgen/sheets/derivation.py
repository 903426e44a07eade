"""The Derivation sheet: the article's way from the sigmoid to the update, in plain formulas."""

from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page, stretched
from xlgen.layout.table import Table
from xlgen.results import Result
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings import formulas
from xlgen.workings.design import Design
from xlgen.workings.listing import Listing
from xlgen.workings.loss import Loss
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd
from xlgen.xlsx.description import Area, Style

_LISTED = 8
# Within this, 1 - y keeps seven digits, so the article's formulas can stand as they are.
_GUARD = 20
# Of z, the guard, y, the likelihood and its logarithm. The update stands in the same columns.
_STEP_PIXELS = (84, 94, 98, 106, 130)
_BEFORE = "derivation_before"
_STEP = theme.SECTION._replace(border="FFFFFF")


class _Columns(NamedTuple):
    """What is worked out for each listed sample. `pulls` is (t - y) * x, with the bias last."""

    z: Result
    guarded: Result
    likelihood: Result
    logged: Result
    pulls: Result


def describe(book: Book) -> None:
    page, d = book.page("derivation", theme.ERROR), book.inputs
    listing = Listing(book, "derivation", _LISTED, _LISTED)
    table = Table(page, FIRST_ROW + 1)
    columns = _samples(book, table, listing)
    widths = [36, *[52] * d, 26, *_STEP_PIXELS, *[70] * (d + 1)]
    page.set_widths(1, *stretched(widths, theme.SCREEN_PIXELS))
    # The column of z, after n, the inputs and t.
    left, row = d + 3, table.body + _LISTED
    gradient = _totals(book, page, row, left, columns, _rest(book, page, row, left, columns))
    page.sheet.heights[row + 5] = 8
    _updates(book, page, row + 6, left, gradient)
    k = phrases.whole(book.checked(inputs.SHOWN_STEP))
    remark = listing.if_partial("derivation.some_samples", phrases.NOTHING)
    open_page(book, "derivation", len(widths), book.say("derivation.title", k=k), remark)
    page.sheet.one_page = True


def _number(role: theme.Role) -> Style:
    return role.number()._replace(align="center")


def _before(book: Book) -> Floats:
    return np.asarray(book.ask(Sgd).path[int(book.typed(inputs.SHOWN_STEP)) - 1])


def _samples(book: Book, table: Table, listing: Listing) -> _Columns:
    words, page, d, before = book.words, table.page, book.inputs, _before(book)
    (x, model_x), t = listing.model_x(), listing.t
    sizes = logistic.weighted_sum(np.abs(np.nan_to_num(x.values)), np.abs(before))
    z = listing.result("z", logistic.weighted_sum(x.values, before), sizes)
    guarded = listing.result("guarded", np.clip(z.values, -_GUARD, _GUARD))
    y = listing.result("y", logistic.sigmoid(guarded.values), 0)
    chance = np.where(t.values == 1, y.values, 1 - y.values)
    likelihood = listing.result("likelihoods", chance, 1e-4)
    logged = listing.result("logs", np.log(chance), 1 + 1e-4 / np.nan_to_num(chance, nan=1))
    with_one = logistic.with_bias_input(x.values)
    pulls = listing.result(
        "pulls", (t.values - y.values)[:, None] * with_one, np.abs(np.nan_to_num(with_one))
    )

    def add(key: str, equation: str, role: theme.Role, result: Result, formula: str) -> Area:
        content = listing.calc(result, formula)
        return table.add(words(f"derivation.{key}"), equation, role, content, _number(role))

    def step(key: str, first: Area, last: Area) -> None:
        across = first.through(last).width
        page.put(FIRST_ROW, first.column, words(f"derivation.{key}"), _STEP, across)

    centred, own_t, own_y = theme.SAMPLE.word, f"[{t}]", f"[{y}]"
    numbers = table.add("n", "", theme.SAMPLE, listing.n, centred)
    note = words("derivation.scaled") if book.plan.scale else words("term.input")
    shown_x = centred._replace(number_format=book.x_format)
    table.add(book.numbered("x{j}"), note, theme.SAMPLE, model_x, shown_x)
    targets = table.add("t", "", theme.SAMPLE, t, centred)
    step("samples", numbers, targets)

    terms = formulas.weighted_sum(
        ((f"[{x}(k,{j})]", f"[{_BEFORE}({j})]") for j in book.columns), f"[{_BEFORE}({d + 1})]"
    )
    first = add("sum", f"z =\n{book.sum_equation}", theme.PREDICTION, z, terms)
    clamped = formulas.clamp(f"[{z}]", -_GUARD, _GUARD)
    guard_note = words("derivation.guard_note", limit=_GUARD)
    guards = add("guard", guard_note, theme.PREDICTION, guarded, clamped)
    page.highlight(guards, f"@<>[{z}]", theme.CAUTION)
    sigmoid = f"1/(1+EXP(-[{guarded}]))"
    last = add("probability", f"y =\n{formulas.SIGMOID_EQUATION}", theme.PREDICTION, y, sigmoid)
    page.sheet.selected = last.cell(0, 0)
    step("step_sigmoid", first, last)
    power = f"{own_y}^{own_t}*(1-{own_y})^(1-{own_t})"
    last = add("likelihood", "y^t · (1−y)^(1−t)", theme.ERROR, likelihood, power)
    step("step_likelihood", last, last)
    textbook = f"{own_t}*LN({own_y})+(1-{own_t})*LN(1-{own_y})"
    last = add("logged", "t·LN(y) +\n(1−t)·LN(1−y)", theme.ERROR, logged, textbook)
    step("step_error", last, last)
    residual = f"({own_t}-{own_y})"
    products = [*[f"{residual}*[{x}(k,{j})]" for j in book.columns], residual[1:-1]]
    last = table.add(
        [words("derivation.pull", weight=symbol) for symbol in book.weight_symbols],
        [*book.numbered("(t−y)·x{j}"), "t − y"],
        theme.CHANGE,
        Calc.of(pulls, list(map(listing.if_filled, products)), by_column=True, otherwise=""),
        _number(theme.CHANGE),
    )
    step("step_gradient", last, last)
    page.highlight(numbers.through(targets), listing.is_current, theme.CURRENT)
    return _Columns(z, guarded, likelihood, logged, pulls)


def _rest(book: Book, page: Page, row: int, left: int, columns: _Columns) -> list[Result]:
    """A row for what the list leaves out: other samples, and whatever the guard cuts off.

    With it, the totals are those of the whole data. Returns its likelihood, logarithm and pulls.
    """
    samples, loss = book.ask(Samples), book.ask(Loss)
    section = book.section("derivation")
    count = samples.count
    z, _, _, logged, pulls = columns
    before, others = _before(book)[None], samples.size - _LISTED
    is_cut = (np.abs(np.nan_to_num(z.values)) > _GUARD).any()
    guard_acts = f"MAX(MAX({z}),-MIN({z}))>{_GUARD}"
    needed = Calc(
        "derivation_has_rest",
        f"IF(OR({count}>{_LISTED},{guard_acts}),1,0)",
        float(others > 0 or is_cut),
    )
    weights = Calc("derivation_weights", f"[{_BEFORE}(j)]", before)
    size = loss.magnitude(before)[0]
    error = book.result("derivation_all_error", loss.mean(before) * needed.values, size)
    slopes = loss.gradient(before) * needed.values
    gradient = book.result("derivation_all_gradient", slopes, book.ask(Design).typical_x * size)
    section.add(needed)
    section.add(weights)
    for result, formula, unneeded in (
        (error, loss.mean_formula(weights.name), "0"),
        (gradient, loss.gradient_formula(weights.name), f"0*{weights}"),
    ):
        content = Calc.of(result, f"IF({needed}=1,{formula},{unneeded})", array="whole")
        section.add(content)

    def remainder(key: str, whole: Result, listed: Result) -> Result:
        exact = -samples.size * whole.values - np.nansum(listed.values, axis=0)
        sizes = samples.size * np.abs(whole.values) + np.nansum(np.abs(listed.values), axis=0)
        return book.result(
            f"derivation_rest_{key}", exact if needed.values else exact * np.nan, sizes
        )

    rest_log, rest_pulls = remainder("log", error, logged), remainder("pulls", gradient, pulls)
    rest = book.result("derivation_rest_likelihood", np.exp(rest_log.values))
    for column, role, result, formula in (
        (left + 3, theme.ERROR, rest, f"EXP({rest_log})"),
        (left + 4, theme.ERROR, rest_log, f"-{count}*{error}-SUM({logged})"),
        (left + 5, theme.CHANGE, rest_pulls, f"-{count}*[{gradient}]-SUM([{pulls}(:,j)])"),
    ):
        content = Calc.of(result, f'IF({needed}=1,{formula},"")', otherwise="")
        area = page.put(row, column, content, _number(role)._replace(italic=True))
        if result is rest:
            page.allow_exponents(area)
    left_out = phrases.whole(Fixed(f"({count}-{_LISTED})", others))
    unlisted = phrases.when(
        guard_acts,
        is_cut,
        book.say("derivation.others_and_cut", count=left_out),
        book.say("derivation.others", count=left_out),
    )
    cut = phrases.when(guard_acts, is_cut, book.say("derivation.cut_off"))
    label = phrases.when(f"{count}>{_LISTED}", others > 0, unlisted, cut)
    style = theme.NOTE._replace(align="right", italic=True)
    page.put(row, 1, label.named("derivation_rest_label"), style, left + 2)
    return [rest, rest_log, rest_pulls]


def _slope_symbols(book: Book) -> list[str]:
    return [f"∂E/∂{symbol}" for symbol in book.weight_symbols]


def _totals(
    book: Book, page: Page, row: int, left: int, columns: _Columns, rest: list[Result]
) -> Result:
    """The product and the sums, and beneath them the error and its gradient, which is returned."""
    samples = book.ask(Samples)
    words, divisor, d = book.words, samples.divisor, book.inputs
    listed = (columns.likelihood, columns.logged, columns.pulls)
    chances, logs, pulls = (
        np.concatenate([own.values, other.values.reshape(1, *own.values.shape[1:])])
        for own, other in zip(listed, rest, strict=True)
    )
    product = book.result("derivation_likelihood", np.nanprod(chances) if samples.size else 1)
    total = book.result("derivation_log_likelihood", np.nansum(logs), np.nansum(np.abs(logs)) + 1)
    sizes = np.nansum(np.abs(pulls), axis=0)
    sums = book.result("derivation_sums", [np.nansum(pulls, axis=0)], sizes)
    error = book.result("derivation_error", -total.values / divisor.number)
    gradient = book.result("derivation_gradient", -sums.values / divisor.number, sizes)

    def put(down: int, across: int, labels: list[str], role: theme.Role, content: Calc) -> Area:
        label_style = role.heading._replace(size=10)
        page.put(row + down, left + across, Fixed("", [labels]), label_style)
        return page.put(row + down + 1, left + across, content, _number(role)._replace(bold=True))

    # A 1 among the factors, since programs differ on the product of no numbers.
    multiplied = Calc.of(product, f"PRODUCT(1,[{listed[0]}(:)],[{rest[0]}(:)])")
    added = Calc.of(total, f"SUM([{listed[1]}(:)],[{rest[1]}(:)])")
    each_added = Calc.of(sums, f"SUM([{listed[2]}(:,j)],[{rest[2]}])")
    page.allow_exponents(put(1, 3, [words("derivation.product")], theme.ERROR, multiplied))
    put(1, 4, [words("derivation.log_sum")], theme.ERROR, added)
    put(1, 5, [words("derivation.pull_sum")] * (d + 1), theme.CHANGE, each_added)
    put(3, 4, [words("derivation.error")], theme.ERROR, Calc.of(error, f"-{total}/{divisor}"))
    slopes = [f"{symbol} = −Σ/N" for symbol in _slope_symbols(book)]
    put(3, 5, slopes, theme.CHANGE, Calc.of(gradient, f"-[{sums}]/{divisor}"))
    story = book.say("derivation.story", count=phrases.whole(samples.count))
    page.put(row + 1, 1, story.named("derivation_story"), theme.PROSE, left + 2, down=4)
    return gradient


def _updates(book: Book, page: Page, row: int, left: int, gradient: Result) -> None:
    """The batch step beside SGD's, a row for each weight."""
    words, run, d, before = book.words, book.ask(Sgd), book.inputs, _before(book)
    i, magnitude = int(book.typed(inputs.SHOWN_STEP)) - 1, run.weight_magnitude
    batch = -run.eta * gradient.values[0]
    single = run.eta * run.residual.values[i] * np.append(run.x.values[i], 1)
    n = phrases.whole(Fixed("shown_n", run.n.values[i]))
    sgd_heading = book.say("derivation.step_sgd", n=n).named("derivation_sgd_heading")
    page.put(row, 1, words("derivation.weights"), _STEP, left)
    page.put(row, left + 1, words("derivation.step_batch"), _STEP, 2)
    page.put(row, left + 3, sgd_heading, _STEP, 2)
    page.put(row, left + 5, words("derivation.step_repeat"), _STEP, d + 1)
    page.put(row + 1, 1, words("inputs.weight"), theme.WEIGHT.heading, left - 1)
    page.put(row + 2, 1, words("derivation.weights_note"), theme.WEIGHT.equation, left - 1)
    page.put(
        row + 3, 1, book.ask(Names).weight_labels("derivation_labels"), settings.ROW_LABEL, left - 1
    )
    table = Table(page, row + 1, left)
    widths = dict(page.sheet.widths)
    start = Calc(_BEFORE, "[shown_before]", before)
    table.add(words("lesson.before"), "w(k−1)", theme.WEIGHT, start, _number(theme.WEIGHT))
    for key, equation, formula, values in (
        ("batch", "Δ = −η·∂E/∂w", f"-eta*[{gradient}(1,k)]", batch),
        ("sgd", "Δ = η·(t−y)·x", "eta*(shown_t-shown_y)*[shown_x]", single),
    ):
        change = Calc(f"derivation_{key}_change", formula, values, magnitude=magnitude)
        after = Calc(
            f"derivation_{key}_after", f"[{start}]+[{change}]", before + values, magnitude=magnitude
        )
        table.add(
            words(f"derivation.{key}_change"), equation, theme.CHANGE, change, _number(theme.CHANGE)
        )
        bold = _number(theme.WEIGHT)._replace(bold=True)
        table.add(words(f"derivation.{key}_after"), "w(k) =\nw(k−1) + Δ", theme.WEIGHT, after, bold)
    # These columns keep the widths of the table above.
    page.sheet.widths.update(widths)
    page.put(row + 1, left + 5, words("derivation.repeat"), theme.PROSE, d + 1, down=6)


TAB = Tab(describe, needs=lambda _: ("lesson",), cells=lambda plan: 200 + 40 * plan.inputs)
