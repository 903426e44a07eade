"""The About sheet: how to use the workbook, where its data came from, and whether it agrees
with NumPy."""

import numpy as np

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, text_pixels
from xlgen.layout.panel import Panel
from xlgen.sheets.panels.banner import open_page
from xlgen.sheets.tab import Tab
from xlgen.version import __version__
from xlgen.workings import reference

_WIDTHS = (230, 130, 130, 110, 90, 440)
_LINE_PIXELS, _GAP_PIXELS = 20, 8
_BOLD = theme.TEXT._replace(bold=True)
_COLOR_KEY = (
    ("input", theme.INPUT._replace(align="center")),
    ("sample", theme.SAMPLE.heading),
    ("prediction", theme.PREDICTION.heading),
    ("error", theme.ERROR.heading),
    ("change", theme.CHANGE.heading),
    ("weight", theme.WEIGHT.heading),
)


def describe(book: Book) -> None:
    words, page = book.words, book.page("about")
    open_page(book, "about", across=len(_WIDTHS))
    page.set_widths(1, *_WIDTHS)
    page.put(FIRST_ROW, 1, words("about.check"), _BOLD)
    page.sheet.heights[FIRST_ROW] = 2 * _LINE_PIXELS
    panel = Panel(page, FIRST_ROW + 1, 1, len(_WIDTHS))
    credit = book.plan.caption("credit")
    # A plain table that a recipe spells out and describes leaves nothing more to report.
    is_described = credit and book.plan.plain and np.isnan(book.data.lines).all()
    source = (credit, *map(words.note, () if is_described else book.data.notes))
    if any(source):
        _paragraphs(panel, words("about.data"), [("", text) for text in source if text])
    tabs = [key for key in book.plan.sheets if book.plan.shows(key) and key != "about"]
    guide = [(words(f"{key}.tab"), words(book.text_key(f"{key}.about"))) for key in tabs]
    guide.append((words("about.workings"), words("about.hidden")))
    guide += [(words("about.trace"), words("about.trace_note"))] * book.plan.plain
    _paragraphs(panel, words("about.how"), [("", words("about.use")), *guide])
    panel.gap(_GAP_PIXELS)
    panel.heading(words("about.colors"))
    # The colours of the maths belong to the sheets that teach it.
    teaches = book.plan.shows("sgd")
    for key, style in _COLOR_KEY if teaches else _COLOR_KEY[:1]:
        page.put(panel.row, 1, words(f"color.{key}"), style)
        page.put(panel.row, 2, words(f"color.{key}_note"))
        panel.gap()
    method = words("about.article" if teaches else "about.newton")
    made = [("xlgen", __version__), (words("about.method"), method)]
    _paragraphs(panel, words("about.made"), made)
    page.sheet.last_printed, page.sheet.one_page = page.area(panel.row - 1, len(_WIDTHS)), True
    verdict = reference.verdict(book).named("reference_check")
    area = page.put(FIRST_ROW, 2, verdict, theme.PROSE, len(_WIDTHS) - 1)
    for code, style in zip(
        reference.Verdict, (theme.GOOD, theme.CAUTION, theme.ALERT), strict=True
    ):
        page.highlight(area, f"{reference.CODE}={code}", style)


def _paragraphs(panel: Panel, heading: str, items: list[tuple[str, str]]) -> None:
    """A section of texts, some with a label."""
    panel.gap(_GAP_PIXELS)
    panel.heading(heading)
    for label, text in items:
        skipped = int(bool(label))
        if label:
            panel.page.put(panel.row, 1, label, _BOLD)
        panel.page.put(panel.row, 1 + skipped, text, theme.PROSE, len(_WIDTHS) - skipped)
        # Merged cells do not grow to fit their text.
        lines = text_pixels(text) // sum(_WIDTHS[skipped:]) + 1
        panel.gap(min(lines, 25) * _LINE_PIXELS)


TAB = Tab(describe, needs=lambda _: (), choosable=False, place=9)
