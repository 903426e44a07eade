"""A chart's key and the titles of its axes, as labels that can follow cells."""

from collections.abc import Sequence

import numpy as np

from xlgen.book import Book
from xlgen.layout.page import Fixed, Named
from xlgen.layout.series import row_of, text_at
from xlgen.workings.axes import LIFT
from xlgen.xlsx.description import Axis, Lettering, Part, Series

# A text or its cell, and its colour.
KeyEntry = tuple[str | Part, str]
# The yellow that marks the shown update, dark enough to read.
HALO_TEXT = "9A7400"
# Where three entries stand, and five, as shares of the plot's width.
_KEY_PLACES = {3: (0.15, 0.45, 0.8), 5: (0.02, 0.2, 0.45, 0.73, 0.93)}


def key_above(
    book: Book, name: str, across: Axis, up: Axis, entries: Sequence[KeyEntry]
) -> list[Series]:
    """For a plot whose axes are both fixed."""
    along = np.interp(_KEY_PLACES[len(entries)], (0, 1), (across.low or 0, across.high or 0))
    places = np.column_stack(np.broadcast_arrays(along, up.high or 0))
    anchors = book.section("chart_keys").add(Fixed(name, places))
    return [
        text_at(
            row_of(anchors, row),
            text + LIFT if isinstance(text, str) else text,
            "t",
            Lettering(color, bold=True),
        )
        for row, (text, color) in enumerate(entries)
    ]


def titles_at(middles: Named, titles: Named) -> list[Series]:
    """`middles` holds the middle of the bottom edge, and that of the left edge."""
    return [
        text_at(
            row_of(middles, j), Part(titles.name, j), "l" if j else "b", Lettering(turned=j == 1)
        )
        for j in range(len(titles.values))
    ]
