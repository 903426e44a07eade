"""What the two classes are called for a reader, in the target's own words."""

from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Phrase
from xlgen.rules import as_text
from xlgen.workings import encoding
from xlgen.workings.names import Names


def labels(book: Book) -> tuple[Phrase, Phrase]:
    """For t = 0 and t = 1. A number says little alone, so it follows the target's heading."""
    target = book.data.target
    heading = book.ask(Names).heading(target)
    if not target.levels:
        return book.say("fit.no_event", target=heading), heading

    def label(t: int) -> Phrase:
        level = target.levels[t]
        own = Phrase(f"TRIM([levels_{encoding.TARGET}({t + 1})])", as_text(level))
        return own if isinstance(level, str) else phrases.joined(heading, phrases.fixed(" = "), own)

    return label(0), label(1)


def event(book: Book) -> Phrase:
    """The class with t = 1, for a sentence, which needs the target's heading too."""
    names, (_, label) = book.ask(Names), labels(book)
    levels = book.data.target.levels
    return names.outcome if levels and isinstance(levels[1], str) else label
