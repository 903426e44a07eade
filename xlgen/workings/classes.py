"""What the two classes are called for a reader, in the target's own words."""

from typing import NamedTuple

from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Phrase
from xlgen.rules import as_text
from xlgen.workings import encoding
from xlgen.workings.names import Names


class Classes(NamedTuple):
    # For t = 0 and t = 1. A number says little alone, so it follows the target's heading.
    labels: tuple[Phrase, Phrase]
    # The class with t = 1, for a sentence, which needs the target's heading too.
    event: Phrase


def named_classes(book: Book) -> Classes:
    target, names = book.data.target, book.ask(Names)
    heading = names.heading(target)
    if not target.levels:
        return Classes((book.say("fit.no_event", target=heading), heading), heading)

    def label(t: int) -> Phrase:
        level = target.levels[t]
        own = Phrase(f"TRIM([levels_{encoding.TARGET}({t + 1})])", as_text(level))
        return own if isinstance(level, str) else phrases.joined(heading, phrases.fixed(" = "), own)

    in_sentence = names.outcome if isinstance(target.levels[1], str) else label(1)
    return Classes((label(0), label(1)), in_sentence)


def labels(book: Book) -> tuple[Phrase, Phrase]:
    return book.ask(named_classes).labels


def event(book: Book) -> Phrase:
    return book.ask(named_classes).event
