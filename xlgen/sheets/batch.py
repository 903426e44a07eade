"""The Batch sheet: gradient descent beside SGD and the optimum, and a check of its gradient."""

import numpy as np

from xlgen.engine import logistic
from xlgen.engine.newton import Status
from xlgen.rules import Interval
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Calc, Entry, Fixed, Page, admitted, fitted
from xlgen.sheets.table import Table
from xlgen.xlsx.description import Axis, Chart, Series
from xlgen.xlsx.resolve import quote

_LEFT_COLUMNS = 7
_CHART_ROWS = 15
_NUDGE, _NUDGE_RULE = 0.00001, Interval(0.00000001, 1)
_AGREEMENT = 0.000001


def describe(book: Book) -> None:
    page = book.page("batch", theme.CHANGE)
    page.open(across=_LEFT_COLUMNS + 8)
    page.set_widths(1, fitted(book.weight_labels, 76, 140), 62, 84, 84, 76, 76, 64, 10)
    _steps(book, page)
    _chart(book, page)
    _gradient_check(book, page, FIRST_ROW + _CHART_ROWS)


def _steps(book: Book, page: Page) -> None:
    words, descent, d = book.words, book.study.descent, book.inputs
    table, spans = Table(page, FIRST_ROW, _LEFT_COLUMNS + 2, lead=1), page.sheet.spans
    steps, path, gradients = np.arange(book.plan.batch_steps + 1), descent.path, descent.gradients
    counter = Fixed("batch_k", steps[1:])
    k = table.add("k", words("batch.step"), theme.PLAIN, counter, theme.WHOLE, Fixed("", 0))
    table.name_from_start("batch_path_k", k)
    # The error comes first, so that it stays on the screen however many inputs there are.
    scale = book.samples.error_scale(path)
    error = formulas.mean_error(formulas.z_of_all(d, "[w(k,:)]", "[b]"))
    errors = table.add(
        words("term.mean_error"),
        "−LN(L) / N",
        theme.ERROR,
        Calc("batch_error", error, descent.errors[1:], 1, scale[1:]),
        start=Calc("batch_start_error", "[curve_error(1)]", descent.errors[0], scale=scale[0]),
    )
    table.name_from_start("batch_path_error", errors)
    excess = f"({formulas.sigmoid_of_all(formulas.z_of_all(d, '[w(k-1,:)]', '[b(k-1)]'))}-data_t)"
    slopes = f"MMULT(TRANSPOSE({excess}),model_x)/sample_count"
    first = table.add(
        book.numbered("∂/∂w{j}"),
        book.numbered("−Σ(t−y)·x{j}\n/ N"),
        theme.CHANGE,
        Calc("batch_gradient_w", slopes, gradients[:, :-1], array_rows=1),
    )
    slope = Calc("batch_gradient_b", f"SUM({excess})/sample_count", gradients[:, -1], array_rows=1)
    spans["batch_gradient"] = first.through(table.add("∂/∂b", "−Σ(t−y)\n/ N", theme.CHANGE, slope))
    first = table.add(
        book.numbered("w{j}"),
        book.numbered("w{j}(k−1) −\nη·∂/∂w{j}"),
        theme.WEIGHT,
        Calc("batch_w", "[w(k-1)]-eta*[gradient_w]", path[1:, :-1]),
        start=Calc("batch_start_w", "[sgd_start_w]", path[:1, :-1]),
    )
    last = table.add(
        "b",
        "b(k−1) −\nη·∂/∂b",
        theme.WEIGHT,
        Calc("batch_b", "[b(k-1)]-eta*[gradient_b]", path[1:, -1]),
        start=Calc("batch_start_b", "sgd_start_b", path[0, -1]),
    )
    spans["batch_weights"] = first.through(last)
    seen = Calc("batch_seen", "[batch_k]*sample_count", steps[1:] * book.samples.count)
    table.add(words("batch.seen"), "k·N", theme.PLAIN, seen, theme.COUNT, Fixed("", 0))


def _chart(book: Book, page: Page) -> None:
    words, table, best = book.words, book.plots, book.study.fit.best_error
    descent, steps = book.study.descent, book.plan.batch_steps
    intervals = min(steps, 100)
    k = np.arange(intervals + 1) * steps // intervals
    scale = book.samples.error_scale(descent.path[k])
    seen = Calc("race_seen", "[race_k]*sample_count", k * book.samples.count)
    picked = "INDEX(batch_path_error,MATCH([race_k],batch_path_k,1))"
    furthest = max(book.plan.steps, steps * book.samples.count)
    ends = Calc("race_ends", ["0", "MAX(MAX(curve_k),MAX(seen))"], [0, furthest])
    perfect = f"OR(fit_code={Status.ONE_CLASS},fit_code={Status.SEPARATED})"
    # Where the best error is unknown, its line lies out of sight below the axis.
    level = f"IF(fit_code={Status.OK},-fit_loglik/sample_count,IF({perfect},0,-1))"
    optimum = Calc("race_optimum", level, [-1 if best is None else best] * 2)
    table.group(words("plots.race"))
    table.add("k", words("batch.step"), theme.PLAIN, Fixed("race_k", k), theme.WHOLE)
    table.add(words("batch.seen"), words("plots.x"), theme.PLAIN, seen, theme.COUNT)
    errors = Calc("race_error", picked, descent.errors[k], scale=scale)
    table.add(words("term.mean_error"), words("plots.y"), theme.ERROR, errors)
    table.add(words("batch.optimum"), words("plots.x"), theme.PLAIN, ends, theme.COUNT)
    table.add(words("batch.optimum"), words("plots.y"), theme.ERROR, optimum)
    series = (
        Series("curve_k", "curve_error", words("sgd.tab"), theme.ERROR.strong),
        Series(seen.name, errors.name, words("batch.line"), theme.SAMPLE.strong, "dash"),
        Series(ends.name, optimum.name, words("batch.optimum"), "000000", "sysDot", size=1.5),
    )
    x = Axis(words("batch.seen"), 0, number_format=theme.COUNT)
    area = page.area(FIRST_ROW, 1, _CHART_ROWS, _LEFT_COLUMNS)
    page.sheet.charts.append(
        Chart(area, words("batch.chart"), x, Axis(words("term.mean_error"), 0), series)
    )


def _gradient_check(book: Book, page: Page, top: int) -> None:
    words, descent, samples, d = book.words, book.study.descent, book.samples, book.inputs
    start, follow = book.settings.start, book.witness.follow
    z = formulas.weighted_sum(d, "[model_x(k,#)]", "[sgd_start_w(1,#)]", "sgd_start_b")
    values = logistic.weighted_sum(samples.model_x, start)
    scale = logistic.weighted_sum(np.abs(samples.model_x), np.abs(start))
    book.per_sample.group(words("data.at_start"))
    book.per_sample.add(
        "z", book.sum_equation, theme.PLAIN, Calc("sample_start_z", z, values, 0, scale)
    )

    size = book.witness.number("nudge_size", _NUDGE, _NUDGE_RULE)
    page.section(top, 1, _LEFT_COLUMNS, words("batch.check"))
    entry = Entry("nudge_size", size, _NUDGE_RULE)
    (area,) = page.lines(top + 1, 1, _LEFT_COLUMNS - 1, (words("batch.nudge"), entry, theme.INPUT))
    page.flag_invalid(area, _NUDGE_RULE)
    largest = np.append(np.maximum(np.abs(samples.model_x).max(axis=0), 1), 1)
    h = size / largest
    checked = f"IF({admitted('size', _NUDGE_RULE)},size,NA())"
    h_rows = [*[f"{checked}/MAX(1,MAX([model_x(:,k)]),-MIN([model_x(:,k)]))"] * d, checked]
    error_scale = float(samples.error_scale(start))

    def nudged(name: str, sign: int) -> Calc:
        moves = [*["[h]*[model_x(:,k)]"] * d, "[h]"]
        rows = [formulas.mean_error(f"(sample_start_z{'+-'[sign < 0]}{move})") for move in moves]
        return Calc(name, rows, follow(name, descent.nudged_errors(sign * h), error_scale), 1)

    up, down = nudged("nudge_up", 1), nudged("nudge_down", -1)
    slope = follow("nudge_slope", (up.values - down.values) / (2 * h), 1e-4 * error_scale / h)
    agrees = np.abs(slope - descent.gradients[0]) * h <= _AGREEMENT * size * (1 + up.values)
    yes, no = words("batch.agrees"), words("batch.differs")
    test = f"ABS([slope]-[gradient])*[h]<={_AGREEMENT:.6f}*size*(1+[up])"
    verdict = Calc(
        "nudge_verdict", f"IF({test},{quote(yes)},{quote(no)})", [(no, yes)[int(a)] for a in agrees]
    )
    gradient = Calc("nudge_gradient", "[batch_gradient(1,k)]", descent.gradients[0])
    measured = Calc("nudge_slope", "([up]-[down])/(2*[h])", slope)
    page.put(top + 2, 1, words("inputs.weight"), theme.WEIGHT.heading)
    page.put(top + 3, 1, book.weight_labels, theme.WEIGHT.word._replace(align="left"))
    columns = (
        ("h", theme.PLAIN, Calc("nudge_h", h_rows, h, scale=0), "0.0E+00"),
        (words("batch.up"), theme.ERROR, up, "0.00000000"),
        (words("batch.down"), theme.ERROR, down, "0.00000000"),
        (words("batch.slope"), theme.CHANGE, measured, theme.FINE),
        (words("batch.gradient"), theme.CHANGE, gradient, theme.FINE),
    )
    for column, (heading, role, content, number_format) in enumerate(columns, 2):
        page.put(top + 2, column, heading, role.heading)
        page.put(top + 3, column, content, role.number(number_format))
    page.put(top + 2, _LEFT_COLUMNS, words("batch.verdict"), theme.PLAIN.heading)
    area = page.put(top + 3, _LEFT_COLUMNS, verdict, theme.PLAIN.word)
    page.highlight(area, f"@={quote(yes)}", theme.GOOD)
    page.highlight(area, f"@={quote(no)}", theme.CAUTION)
