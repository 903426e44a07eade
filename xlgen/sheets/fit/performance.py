"""How the fit does on the training samples and on the held-out ones, side by side."""

from xlgen.book import Book
from xlgen.inputs import THRESHOLD
from xlgen.layout import phrases, theme
from xlgen.layout.page import Calc, Content, Fixed, Phrase
from xlgen.layout.panel import Panel
from xlgen.sheets.panels import confusion
from xlgen.workings import classes
from xlgen.workings.formulas import OUT_OF_SIGHT
from xlgen.workings.performance import Measures, Performance
from xlgen.xlsx.description import Area, Axis, Chart, Marker, Part, Series

# The ROC chart's key stands in its lower right corner, where no useful model's curve goes.
_KEY_X, _KEY_HEIGHTS = 0.95, (0.27, 0.17, 0.07)


def describe(book: Book, panel: Panel) -> None:
    words, page, found = book.words, panel.page, book.ask(Performance)
    own, held = found.training, found.held

    def line(label: Content, pair: tuple[Calc, Calc], role: theme.Role, shown: str) -> None:
        panel.line(label, *((cell, role.number(shown)) for cell in pair))

    panel.heading(words("fit.performance"))
    headings = Fixed("", [[words("term.training"), words("term.held_out")]])
    page.put(panel.row, panel.column + 1, headings, theme.SAMPLE.heading)
    panel.gap()
    without, with_event = (
        phrases.joined(phrases.fixed("   "), label).named(f"fit_class_{t}")
        for t, label in enumerate(classes.labels(book))
    )
    sizes = own.count.copy("fit_trained_on"), held.count.copy("test_rows")
    events = own.events.copy("fit_positives"), held.events.copy("test_positives")
    line(words("fit.samples"), sizes, theme.SAMPLE, theme.COUNT)
    line(without, (own.negatives, held.negatives), theme.SAMPLE, theme.COUNT)
    line(with_event, events, theme.SAMPLE, theme.COUNT)
    line(words("fit.log_loss"), (own.log_loss, held.log_loss), theme.ERROR, theme.DECIMALS)
    line(words("fit.auc"), (own.auc, held.auc), theme.PREDICTION, theme.DECIMALS)
    for key in ("accuracy", "precision", "recall", "specificity"):
        pair = getattr(own, key), getattr(held, key)
        line(words(f"fit.{key}"), pair, theme.PREDICTION, theme.PERCENT)
    page.put(panel.row, panel.column, words("fit.confusion"), theme.WEIGHT.heading)
    confusion.describe(book, panel, "fit", own.tn, own.fp, own.fn, own.tp)


def diagonal(book: Book) -> Series:
    ends = book.section("performance").add(Fixed("plot_diagonal", [0, 1]))
    return Series(ends.name, ends.name, "", theme.MUTED, "dash", size=1)


def roc_chart(book: Book, area: Area) -> Chart:
    words, found, section = book.words, book.ask(Performance), book.section("performance")
    key_x = section.add(Fixed("roc_key_x", _KEY_X))

    def key(i: int, side: Measures, text: Phrase, color: str, marker: Marker) -> Series:
        """A legend would name a curve even while there is none, so the key is drawn as points."""
        test, is_drawn, height = f"{side.has_curve}=1", side.has_curve.number, _KEY_HEIGHTS[i]
        y = f"IF({test},{height},{OUT_OF_SIGHT})", height if is_drawn else OUT_OF_SIGHT
        point = section.add(Calc(f"roc_key_y_{i}", *y))
        shown = phrases.when(f"IFERROR({test},FALSE)", is_drawn, text)
        label = Part(section.add(phrases.with_figures(f"roc_key_{i}", shown)).name)
        return Series(key_x.name, point.name, "", color, None, marker, 8, label, "l")

    series = [book.ask(diagonal)]
    looks = (
        (found.training, book.say("term.training"), theme.PREDICTION.strong),
        (found.held, book.say("term.held_out"), theme.CHANGE.strong),
    )
    for i, (side, text, color) in enumerate(looks):
        series.append(Series(side.curve.x.name, side.curve.y.name, "", color))
        series.append(key(i, side, text, color, "square"))
    for side, _, _ in looks:
        x, y = side.at_threshold
        series.append(Series(x.name, y.name, "", theme.ERROR.strong, None, "circle", 8))
    marked = book.say("fit.threshold", threshold=phrases.short_percent(book.checked(THRESHOLD)))
    series.append(key(len(looks), found.training, marked, theme.ERROR.strong, "circle"))
    across, up = (Axis(words(f"fit.{rate}_rate"), 0, 1, 0.2) for rate in ("false", "true"))
    return Chart(area, words("fit.roc"), across, up, tuple(series))
