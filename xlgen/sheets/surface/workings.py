"""Where the Surface sheet's workings go: on Plots, each under a heading from the catalogue."""

from typing import TypeVar

from xlgen.layout import theme
from xlgen.layout.page import Named
from xlgen.parts.book import Book

_Cells = TypeVar("_Cells", bound=Named)


def group(book: Book, key: str) -> None:
    book.tables["plots"].group(book.words(f"surface_workings.{key}"))


def add(book: Book, content: _Cells, start: Named | None = None) -> _Cells:
    heading = book.words(f"surface_workings.{content.name.removeprefix('surface_')}")
    book.tables["plots"].add(heading, "", theme.PLAIN, content, start=start)
    return content
