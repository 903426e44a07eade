"""The panel that shows how well SGD's weights do."""

from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import Content
from xlgen.layout.panel import Panel
from xlgen.workings import scores
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.scores import Scores


def describe(book: Book, panel: Panel, *earlier: tuple[Content, Scores]) -> None:
    """The final scores. Beside those of an earlier update, with its heading, they are grey."""
    words, page = book.words, panel.page
    columns = [*earlier, (words("inputs.final"), book.ask(scores.final))]
    across = panel.width - len(columns)
    page.put(panel.row, panel.column, words("inputs.results"), theme.SECTION, across)
    for column, (heading, _) in enumerate(columns, panel.column + across):
        page.put(panel.row, column, heading, theme.WEIGHT.heading)
    panel.gap()
    for key, *cells in zip(Scores._fields, *(each for _, each in columns), strict=True):
        if None in cells:
            continue
        role, shown = theme.ERROR, theme.DECIMALS
        if key == "accuracy":
            role, shown = theme.PREDICTION, theme.PERCENT
        styles = [role.number(shown), *[theme.PLAIN.number(shown)] * len(earlier)]
        area = panel.line(words(f"inputs.{key}"), *zip(cells, styles, strict=True))
        if key == "likelihood":
            page.allow_exponents(area)
    if book.has("fit"):
        panel.line(words("inputs.lowest"), (book.ask(scores.lowest_error), theme.PLAIN.number()))
    if book.plan.plain:
        return
    if not book.has("fit"):
        samples = book.ask(Samples)
        zeros, ones = map(phrases.whole, (samples.held_negatives, samples.held_positives))
        held = phrases.joined(zeros, phrases.fixed(" / "), ones).named("results_held_out")
        panel.line(words("inputs.held_classes"), (held, theme.PLAIN.number()))
    left_out = book.ask(Rows).incomplete.copy("results_incomplete")
    area = panel.line(words("term.incomplete"), (left_out, theme.PLAIN.number(theme.COUNT)))
    page.highlight(area, "@>0", theme.CAUTION)
