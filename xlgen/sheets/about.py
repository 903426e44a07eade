"""The About sheet: how to use the workbook, where its data came from, and its own checks."""

from xlgen import manifest
from xlgen.sheets import data, inputs, reference, theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import FIRST_ROW, Fixed, Page, text_pixels
from xlgen.version import __version__

_WIDTHS = (190, 150, 150, 110, 90, 440)
_LINE_PIXELS = 20
_COLOR_KEY = (
    ("input", theme.INPUT._replace(align="center")),
    ("sample", theme.SAMPLE.heading),
    ("prediction", theme.PREDICTION.heading),
    ("error", theme.ERROR.heading),
    ("change", theme.CHANGE.heading),
    ("weight", theme.WEIGHT.heading),
)


def describe(book: Book, sheet_keys: list[str]) -> None:
    words = book.words
    page = book.page("about")
    page.open(across=len(_WIDTHS))
    page.set_widths(1, *_WIDTHS)
    page.put(FIRST_ROW, 1, words("about.check"), theme.TEXT._replace(bold=True))
    page.sheet.heights[FIRST_ROW] = 2 * _LINE_PIXELS
    notes = map(words.note, book.data.notes)
    source = [text for text in (book.captions.credit, *notes) if text]
    row = _paragraphs(page, FIRST_ROW + 1, words("about.data"), [("", text) for text in source])
    guide = [(words(f"{key}.tab"), words(f"{key}.about")) for key in sheet_keys if key != "about"]
    row = _paragraphs(page, row, words("about.how"), [("", words("about.use")), *guide])
    page.section(row, 1, len(_WIDTHS), words("about.colors"))
    for key, style in _COLOR_KEY:
        row += 1
        page.put(row, 1, words(f"color.{key}"), style)
        page.put(row, 2, words(f"color.{key}_note"))
    made = [("xlgen", __version__), (words("about.method"), words("about.article"))]
    row = _paragraphs(page, row + 1, words("about.made"), made)
    row = reference.describe(book, page, FIRST_ROW, row + 1)
    page.section(row + 1, 1, 5, words("about.checks"))
    row += 2
    for label, content in (*data.checks(book), *inputs.checks(book)):
        page.put(row, 1, label, theme.LABEL)
        row = page.put(row, 2, content, theme.PLAIN.number(theme.AS_TYPED)).last_row + 1
    page.put(row, 1, Fixed(manifest.NAME, manifest.encode(book.plan)))
    page.sheet.heights[row] = 0


def _paragraphs(page: Page, row: int, heading: str, items: list[tuple[str, str]]) -> int:
    """A section of texts, some with a label. Returns the row after it."""
    page.section(row, 1, len(_WIDTHS), heading)
    for at, (label, text) in enumerate(items, row + 1):
        skipped = int(bool(label))
        if label:
            page.put(at, 1, label, theme.TEXT._replace(bold=True))
        page.put(at, 1 + skipped, text, theme.PROSE, len(_WIDTHS) - skipped)
        # Merged cells do not grow to fit their text.
        lines = text_pixels(text) // sum(_WIDTHS[skipped:]) + 1
        page.sheet.heights[at] = min(lines, 25) * _LINE_PIXELS
    return row + 1 + len(items)
