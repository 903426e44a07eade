"""Columns under a heading and an equation, for a sheet whose rows all have one height."""

from typing import NamedTuple

import numpy as np

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import Calc, Page
from xlgen.xlsx.description import Area, Style

_TALLEST_MERGE = 11


class Stage(NamedTuple):
    """Neighbours with the same key share a heading."""

    key: str
    equation: str
    pixels: int
    role: theme.Role
    content: Calc
    style: Style


def lay_out(
    book: Book, page: Page, top: int, left: int, stages: list[Stage], equation_rows: int
) -> list[Area]:
    """A single value is merged down beside the weights. Returns each stage's cells."""
    keys, areas = [stage.key for stage in stages], []
    for column, (key, equation, _, role, content, style) in enumerate(stages, left):
        if keys.index(key) == column - left:
            page.put(top, column, book.words(f"lesson.{key}"), role.heading, keys.count(key))
        page.put(top + 1, column, equation, role.equation, down=equation_rows)
        down = 1 if np.ndim(content.values) else min(book.inputs + 1, _TALLEST_MERGE)
        areas.append(page.put(top + 1 + equation_rows, column, content, style, down=down))
    return areas
