"""The Batch sheet: gradient descent beside SGD and the optimum, and a check of its gradient."""

import numpy as np

from xlgen import inputs
from xlgen.book import Book
from xlgen.inputs import Input
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Page, width_for
from xlgen.layout.panel import Panel
from xlgen.layout.table import Table
from xlgen.rules import Interval
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.workings.batch import Batch
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.learning_curve import LearningCurve
from xlgen.workings.loss import Loss
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples
from xlgen.xlsx.description import Area, Axis, Chart, Series

NUDGE = Input("nudge_size", Interval(0.00000001, 1), 0.00001, 0.0003)
_LEFT_COLUMNS = 7
_CHART_ROWS = 16
_MOST_STAIRS, _LEAD_IN = 50, 4
_AGREEMENT = 0.000001
# Each weight that is checked costs two passes over a column, and a row of the screen.
_MOST_NUDGED = 6


def describe(book: Book) -> None:
    page = book.page("batch", theme.CHANGE)
    open_page(book, "batch", across=_LEFT_COLUMNS + 8)
    page.set_widths(
        1, width_for(book.ask(Names).weight_labels("").values, 76, 140), 62, 84, 84, 76, 76, 64, 10
    )
    panel = Panel(page, FIRST_ROW, 1, _LEFT_COLUMNS)
    panel.heading(book.words("inputs.heading"))
    panel.line(*book.line(inputs.BATCH_ETA))
    last = _steps(book, page)
    page.sheet.frozen = (FIRST_ROW + 1, 0)
    page.sheet.charts.append(_chart(book, page.area(panel.row, 1, _CHART_ROWS, _LEFT_COLUMNS)))
    panel.row += _CHART_ROWS
    _gradient_check(book, panel)
    book.print_top("batch", last._replace(height=max(last.height, panel.row - last.row)))


def _steps(book: Book, page: Page) -> Area:
    """Returns the last column's cells."""
    samples = book.ask(Samples)
    words, descent, d = book.words, book.ask(Batch), book.inputs
    table, steps = Table(page, FIRST_ROW, _LEFT_COLUMNS + 2, lead=1), book.plan.batch_steps
    k = Fixed("batch_k", np.arange(1, steps + 1))
    area = table.add("k", words("batch.step"), theme.PLAIN, k, theme.WHOLE, Fixed("", 0))
    table.name_from_start("batch_path_k", area)
    # The error comes first, so that it stays on the screen however many inputs there are.
    area = table.add(
        words("term.mean_error"),
        "−LN(L) / N",
        theme.ERROR,
        descent.errors,
        start=descent.start_error,
    )
    table.name_from_start("batch_path_error", area)
    table.add(
        [*book.numbered("∂/∂w{j}"), "∂/∂b"],
        [*book.numbered("−Σ(t−y)·x{j}\n/ N"), "−Σ(t−y)\n/ N"],
        theme.CHANGE,
        descent.gradients,
    )
    area = table.add(
        book.weight_symbols,
        [f"{w}(k−1) −\nη·∂/∂{w}" for w in book.weight_symbols],
        theme.WEIGHT,
        descent.weights,
        start=descent.start,
    )
    page.name("batch_w", area._replace(width=d))
    page.name("batch_b", area._replace(column=area.last_column, width=1))
    table.name_from_start("batch_path", area)
    seen = Calc("batch_seen", f"[{k}]*{samples.count}", k.values * samples.size)
    return table.add(words("batch.seen"), "k·N", theme.PLAIN, seen, theme.COUNT, Fixed("", 0))


def _chart(book: Book, area: Area) -> Chart:
    """Batch descent may see a hundred times as many samples as SGD, hence the log scale."""
    section = book.section("batch_chart")
    words, descent = book.words, book.ask(Batch)
    curve, steps = book.ask(LearningCurve), book.plan.batch_steps
    count, best = book.ask(Samples).divisor, book.ask(Fit).lowest_error
    # A log scale has no 0, so both lines set out a little before the first point of either.
    first = max(min(curve.k.values[1], count.number) / _LEAD_IN, 1)
    origin = f"MAX(MIN([{curve.k}(2)],{count})/{_LEAD_IN},1)"
    updates = Calc("race_updates", f"MAX([{curve.k}],{origin})", np.maximum(curve.k.values, first))
    # A staircase, since nothing moves until a step has seen every sample.
    spaced = sorted(set(np.geomspace(1, steps, _MOST_STAIRS).round().astype(int).tolist()))
    k = Fixed("race_k", np.append(0, np.repeat(spaced, 2)))
    done = Fixed("race_done", k.values - np.arange(len(k.values)) % 2)
    seen = Calc(
        "race_seen", f"MAX([{k}]*{count},{origin})", np.maximum(k.values * count.number, first)
    )
    values = np.append(descent.start_error.values, descent.errors.values)[done.values]
    errors = Calc("race_error", f"INDEX(batch_path_error,MATCH([{done}],batch_path_k,0))", values)
    # Where the lowest error is not known, its line shrinks to nothing at the start.
    known, furthest = np.isfinite(best.number), max(book.plan.steps, steps * count.number)
    end = f"IF(ISNUMBER({best}),MAX(MAX({curve.k}),MAX({seen})),{origin})"
    ends = Calc("race_ends", [origin, end], [first, furthest if known else first])
    level = f"IF(ISNUMBER({best}),{best},[{errors}(1)])"
    lowest = Calc("race_lowest", level, [best.number if known else values[0]] * 2)
    section.add(updates)
    section.add(k)
    section.add(done)
    section.add(seen)
    section.add(errors)
    section.add(ends)
    section.add(lowest)
    series = (
        Series(updates.name, curve.error.name, words("sgd.tab"), theme.ERROR.strong),
        Series(seen.name, errors.name, words("batch.line"), theme.SAMPLE.strong),
        Series(ends.name, lowest.name, words("term.lowest"), "000000", "sysDot", size=1.5),
    )
    x = Axis(words("batch.seen_axis"), number_format=theme.COUNT, logarithmic=True)
    return Chart(area, words("batch.chart"), x, Axis(words("term.mean_error")), series)


def _gradient_check(book: Book, panel: Panel) -> None:
    """The bias comes first here, as its input does in the design."""
    samples, design = book.ask(Samples), book.ask(Design)
    loss = book.ask(Loss)
    words, descent = book.words, book.ask(Batch)
    start, size, terms = descent.path[0], book.checked(NUDGE), min(book.inputs + 1, _MOST_NUDGED)
    largest = f"[{design.reach}(1,k)]*[{design.gain}(1,k)]+ABS([{design.shift}(1,k)])"
    h = book.result("nudge_h", size.values / np.maximum(np.roll(design.largest_x, 1)[:terms], 1), 0)
    beta = design.coefficients_formula("batch_start")
    x, gain, shift = (
        f"[{each}(:,1:{terms})]" for each in (design.matrix, design.gain, design.shift)
    )
    moves = f"({x}*{gain}+{shift})*TRANSPOSE({h})"
    blur = float(loss.magnitude(start))

    def nudged(name: str, sign: int) -> tuple[Calc, np.ndarray]:
        z = f"(MMULT({design.matrix},{beta}){'+-'[sign < 0]}{moves})"
        totals = loss.totals_formula(z, samples.training, design.largest_z_formula(beta))
        points = start + sign * np.roll(np.eye(terms, len(start)) * h.values[:, None], -1, axis=1)
        errors = book.result(name, loss.mean(points), blur)
        return Calc.of(
            errors, f"TRANSPOSE({totals})/{samples.divisor}", array="whole"
        ), errors.values

    (up, above), (down, below) = nudged("nudge_up", 1), nudged("nudge_down", -1)
    slope = book.result("nudge_slope", (above - below) / (2 * h.values), 1e-4 * blur / h.values)
    own = [f"[{descent.gradients}(1,{j})]" for j in (len(start), *range(1, terms))]
    gradient = Calc("nudge_gradient", own, np.roll(descent.gradients.values[0], 1)[:terms])
    agrees = np.abs(slope.values - gradient.values) * h.values <= _AGREEMENT * size.values * (
        1 + above
    )
    test = f"ABS([{slope}]-[{gradient}])*[{h}]/{size}<={_AGREEMENT:.6f}*(1+[{up}])"
    yes, no = book.say("batch.agrees"), book.say("batch.differs")
    verdict = phrases.column(
        "nudge_verdict", [phrases.when(test, each, yes, no) for each in agrees]
    )
    labels = book.ask(Names).weight_labels("nudge_labels")
    labels = Calc(
        labels.name, np.roll(labels.formula, 1)[:terms].tolist(), np.roll(labels.values, 1)[:terms]
    )
    panel.heading(words("batch.check"))
    panel.line(*book.line(NUDGE))
    precise, fine = theme.ERROR.number("0.00000000"), theme.CHANGE.number(theme.FINE)
    *_, area = panel.columns(
        (words("inputs.weight"), theme.WEIGHT, labels, settings.ROW_LABEL),
        ("h", theme.PLAIN, Calc.of(h, f"{size}/MAX(1,{largest})"), theme.PLAIN.number("0.0E+00")),
        (words("batch.up"), theme.ERROR, up, precise),
        (words("batch.down"), theme.ERROR, down, precise),
        (words("batch.slope"), theme.CHANGE, Calc.of(slope, f"([{up}]-[{down}])/(2*[{h}])"), fine),
        (words("batch.gradient"), theme.CHANGE, gradient, fine),
        (words("batch.verdict"), theme.PLAIN, verdict, theme.PLAIN.word),
    )
    panel.page.highlight(area, f"@={yes.formula}", theme.GOOD)
    panel.page.highlight(area, f"@={no.formula}", theme.CAUTION)


TAB = Tab(
    describe,
    needs=lambda _: ("sgd", "fit"),
    cells=lambda plan: plan.batch_steps * (2 * plan.inputs + 5),
)
