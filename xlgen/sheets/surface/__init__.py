"""The Surface sheet: contours of the mean error over two weights, and the ways down it."""

import numpy as np

from xlgen import inputs
from xlgen.book import Book
from xlgen.inputs import Input
from xlgen.layout import phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Phrase, width_for
from xlgen.layout.panel import Panel
from xlgen.results import Result
from xlgen.rules import Choice, Interval
from xlgen.sheets.panels import settings
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.surface import chart
from xlgen.sheets.tab import Tab
from xlgen.workings.batch import Batch
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.formulas import UNDEFINED
from xlgen.workings.names import Names
from xlgen.workings.surface import frame, plane, rays
from xlgen.workings.surface.plane import Plane
from xlgen.workings.terms import Status
from xlgen.xlsx.resolve import quote

ZOOM = Input("surface_zoom", Interval(0.01, 100), 1, 1.7, label="surface.zoom")
_SYMBOLS = "surface_symbols"
_PANEL_COLUMNS, _CHART_ROWS = 5, 21
# The chart stands over the key's label and one column per level.
_LEFT, _KEY_PIXELS, _LEVEL_PIXELS = _PANEL_COLUMNS + 2, 130, 64
_CHART_COLUMNS = 1 + len(rays.SHARES)


def describe(book: Book) -> None:
    page, symbols = book.page("surface", theme.ERROR), book.weight_symbols
    page.set_widths(1, width_for(book.ask(Names).weight_labels("").values, 108, 170), *[72] * 4, 10)
    page.set_widths(_LEFT, _KEY_PIXELS, *[_LEVEL_PIXELS] * len(rays.SHARES))
    anchor = plane.anchor(book)
    first, second = (symbols[j] for j in _strongest(book, anchor.held))
    rule = Choice(tuple(symbols), _SYMBOLS)
    across = Input("surface_across", rule, first, "b", label="surface.across")
    up = Input("surface_up", rule, second, "w1", label="surface.up")
    panel = Panel(page, FIRST_ROW, 1, _PANEL_COLUMNS)
    panel.heading(book.words("inputs.heading"))
    for cell in (across, up, ZOOM):
        panel.line(*book.line(cell))

    zoom = book.checked(ZOOM)
    cut = plane.describe(book, anchor, book.checked(across), book.checked(up))
    book.section("surface").add(Fixed(_SYMBOLS, symbols))
    found = rays.describe(book, cut, zoom)
    view = frame.describe(book, cut, found, zoom)
    shown = chart.shown_weights(book)
    update = chart.shown_places(book, cut, view, shown)

    _elsewhere(book, panel)
    panel.heading(book.words("surface.reading"))
    page.put(panel.row, 1, book.words("surface.guide"), theme.WRAPPED_NOTE, _PANEL_COLUMNS, 6)
    panel.row += 6
    labels = _weights(book, panel, cut, shown)
    picture = Panel(page, FIRST_ROW, _LEFT, _CHART_COLUMNS)
    picture.heading(_heading(book, cut, labels).named("surface_heading"))
    picture.text(_holding(book, cut).named("surface_holding"), theme.NOTE._replace(fit="shrink"))
    area = page.area(picture.row, _LEFT, _CHART_ROWS, _CHART_COLUMNS)
    page.sheet.charts.append(chart.chart(book, area, cut, found, view, update))
    _key(book, area.last_row + 1, found.levels)
    same = phrases.when(
        f"{book.checked(across)}={book.checked(up)}",
        book.checked(across).values == book.checked(up).values,
        book.say("surface.same"),
    )
    remark = phrases.either(same, phrases.either(_off_chart(book, update), _no_optimum(book)))
    last = _LEFT + _CHART_COLUMNS - 1
    open_page(book, "surface", last, remark=_shared(book, remark))
    page.sheet.one_page = True


def _strongest(book: Book, weights: Result) -> list[int]:
    """The two weights to show at first: those that move z the most, or w1 and the bias."""
    design = book.ask(Design)
    effects = np.abs(weights.values[:-1]) * design.spread.values[0] * design.gain.values[0, 1:]
    return sorted(np.argsort(-np.append(effects, -1), kind="stable")[:2].tolist())


def _shared(book: Book, remark: Phrase) -> Phrase:
    """The banner repeats its remark, so that is worked out in a cell of its own."""
    return Phrase(book.section("surface").add(remark.named("surface_remark")).name, remark.text)


def _elsewhere(book: Book, panel: Panel) -> None:
    """The settings that shape the paths, which are typed on other sheets."""
    panel.heading(book.words("surface.elsewhere"))
    for cell in (inputs.SHOWN_STEP, inputs.ETA, inputs.BATCH_ETA):
        checked, home = book.checked(cell), "batch" if cell is inputs.BATCH_ETA else "lesson"
        label = book.words(
            "surface.set_on", name=book.label(cell).text, sheet=book.words(f"{home}.tab")
        )
        value = Calc(f"surface_{cell.name}", str(checked), checked.values)
        panel.line(label, (value, theme.PLAIN.number(theme.AS_TYPED)))


def _weights(book: Book, panel: Panel, cut: Plane, shown: Result) -> Calc:
    """Where each weight has got to, and where it is held. Returns the weights' labels."""
    words, held, pair = book.words, cut.held, cut.pair
    steps, k = book.plan.batch_steps, np.arange(1, book.inputs + 2)
    labels = book.ask(Names).weight_labels("surface_labels")
    now = Calc("surface_now", f"[{shown}(2,k)]", shown.values[1])
    batch = Calc("surface_end", f"[batch_weights({steps},k)]", book.ask(Batch).path[-1])
    # With just two weights, the lowest point of the plane is the optimum, penalty or no.
    known, values, formula = cut.exact, held.values, f"[{held}]"
    if book.inputs == 1:
        known, values = cut.lowest, values + cut.centre.values[0, pair.values[0] - 1]
        formula += f"+INDEX({cut.centre},1,[{pair}(1,k)])"
    optimum = Calc(
        "surface_optimum",
        f"IF({known}=1,{formula},{quote(UNDEFINED)})",
        np.where(known.values, values, np.nan),
        magnitude=1 + np.abs(held.values),
        otherwise=UNDEFINED,
    )
    roles = [book.say(key) for key in ("surface.is_across", "surface.is_up")]
    place = Calc(
        "surface_place",
        f"IF([{pair}(1,1)]=[k],{roles[0].formula},IF([{pair}(1,2)]=[k],{roles[1].formula},[{held}]))",
        np.where(np.isin(k, pair.values), np.nan, held.values),
        otherwise=np.where(k == pair.values[0, 0], roles[0].text, roles[1].text).astype(object),
    )
    areas = panel.columns(
        (words("inputs.weight"), theme.WEIGHT, labels, settings.ROW_LABEL),
        (words("surface.at_k"), theme.ERROR, now, theme.ERROR.number()),
        (words("batch.line"), theme.SAMPLE, batch, theme.SAMPLE.number()),
        (words("surface.optimum"), theme.WEIGHT, optimum, theme.WEIGHT.number()),
        (words("surface.held_at"), theme.PREDICTION, place, theme.PREDICTION.number()),
    )
    panel.page.allow_exponents(areas[1].through(areas[-1]))
    return labels


def _heading(book: Book, cut: Plane, labels: Calc) -> Phrase:
    across, up = (
        Phrase(f"INDEX({labels},[{cut.pair}(1,{j})])", labels.values[number - 1])
        for j, number in enumerate(cut.pair.values[0], 1)
    )
    return book.say("surface.heading", across=across, up=up)


def _holding(book: Book, cut: Plane) -> Phrase:
    """What the chart is a picture of."""
    if book.inputs == 1:
        return book.say("surface.whole")
    texts = (book.say(f"surface.{key}") for key in ("held_optimum", "held_batch"))
    return phrases.when(f"{cut.exact}=1", cut.exact.values, *texts)


def _key(book: Book, row: int, levels: Result) -> None:
    page = book.pages["surface"]
    page.put(row, _LEFT, book.words("surface.key"), theme.LABEL._replace(align="right"))
    for i, color in enumerate(chart.LEVEL_COLORS):
        level = Calc(f"surface_level_{i + 1}", f"[{levels}({i + 1})]", levels.values[i])
        ink = "FFFFFF" if 2 * i < len(chart.LEVEL_COLORS) else theme.INK
        style = theme.PLAIN.number()._replace(color=ink, fill=color, align="center")
        page.put(row, _LEFT + 1 + i, level, style)


def _off_chart(book: Book, update: Result) -> Phrase:
    halves = np.array(frame.SQUARES) / 2
    tests = (f"ABS([{update}(2,{j})]-{half:g})>{half + 0.001}" for j, half in enumerate(halves, 1))
    outside = (np.abs(update.values[1] - halves) > halves + 0.001).any()
    return phrases.when(f"OR({','.join(tests)})", outside, book.say("surface.off_chart"))


def _no_optimum(book: Book) -> Phrase:
    fit = book.ask(Fit)
    texts = {
        Status.ONE_CLASS: book.say("surface.one_class"),
        Status.SEPARATED: book.say("surface.separated"),
        Status.NOT_CONVERGED: book.say("surface.not_converged"),
    }
    said = phrases.when(f"{fit.unbounded}>0", fit.unbounded.number, book.say("surface.unbounded"))
    penalised = fit.exists.number > fit.testable.number
    said = phrases.when(
        f"{fit.exists}>{fit.testable}", penalised, book.say("surface.penalised"), said
    )
    for status, text in texts.items():
        said = phrases.when(f"{fit.code}={status}", fit.status == status, text, said)
    return said


TAB = Tab(
    describe,
    needs=lambda _: ("sgd", "lesson", "fit", "batch"),
    cells=lambda plan: 14_000 + 3 * plan.room,
)
