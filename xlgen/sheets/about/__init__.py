"""The About sheet: how to use the workbook, where its data came from, and its own checks."""

from xlgen import manifest
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Fixed, text_pixels
from xlgen.layout.panel import Panel
from xlgen.parts.book import Book, Tab
from xlgen.sheets.about import checks, reference
from xlgen.version import __version__

_WIDTHS = (230, 130, 130, 110, 90, 440)
_LINE_PIXELS = 20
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
    book.open("about", across=len(_WIDTHS))
    page.set_widths(1, *_WIDTHS)
    page.put(FIRST_ROW, 1, words("about.check"), _BOLD)
    page.sheet.heights[FIRST_ROW] = 2 * _LINE_PIXELS
    panel = Panel(page, FIRST_ROW + 1, 1, len(_WIDTHS))
    source = (book.plan.caption("credit"), *map(words.note, book.data.notes))
    _paragraphs(panel, words("about.data"), [("", text) for text in source if text])
    tabs = [key for key in book.plan.sheets if key != "about"]
    guide = [(words(f"{key}.tab"), words(f"{key}.about")) for key in tabs]
    _paragraphs(panel, words("about.how"), [("", words("about.use")), *guide])
    panel.heading(words("about.colors"))
    for key, style in _COLOR_KEY:
        page.put(panel.row, 1, words(f"color.{key}"), style)
        page.put(panel.row, 2, words(f"color.{key}_note"))
        panel.gap()
    made = [("xlgen", __version__), (words("about.method"), words("about.article"))]
    _paragraphs(panel, words("about.made"), made)
    page.sheet.last_printed, page.sheet.one_page = page.area(panel.row - 1, len(_WIDTHS)), True
    panel = Panel(page, panel.row + 1, 1, 5)
    reference.describe(book, panel, page.area(FIRST_ROW, 2, width=5))
    panel.gap()
    checks.describe(book, panel)
    record = manifest.record_of(book.plan, book.entered, book.wording, book.data.target.levels)
    area = page.put(panel.row, 1, Fixed(manifest.NAME, manifest.as_cells(record)))
    page.name(manifest.seal(record), area)
    page.sheet.heights.update(dict.fromkeys(range(area.row, area.last_row + 1), 0))


def _paragraphs(panel: Panel, heading: str, items: list[tuple[str, str]]) -> None:
    """A section of texts, some with a label."""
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
