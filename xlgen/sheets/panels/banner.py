"""The title and the banner at the top of every sheet."""

from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import BANNER_ROW, Phrase
from xlgen.workings.alerts import ALERT, notice


def open_page(
    book: Book,
    key: str,
    across: int,
    title: str | Phrase = "",
    remark: Phrase = phrases.NOTHING,
    left: int = 1,
) -> None:
    """The banner shows the first that there is of these: an alert about a bad input, a notice that
    there are no samples, a remark of the page's own, and its subtitle."""
    page = book.pages[key]
    heading = title.named(f"{key}_title") if isinstance(title, Phrase) else title
    page.put(1, left, heading or book.words(f"{key}.title"), theme.TITLE, across)
    shown = subtitle = book.say(book.text_key(f"{key}.subtitle"))
    for phrase in (remark, book.ask(notice), Phrase(ALERT, "")):
        shown = phrases.either(phrase, shown)
    style = theme.NOTE._replace(fit="shrink")
    area = page.put(BANNER_ROW, left, shown.named(f"{key}_banner"), style, across)
    page.highlight(area, f'{ALERT}<>""', theme.ALERT)
    page.highlight(area, f'AND({ALERT}="",@<>{subtitle.formula})', theme.CAUTION)
    page.sheet.heights[1] = 28
