"""A chart's key and the titles of its axes, as labels that can follow cells."""

from collections.abc import Sequence

import numpy as np

from xlgen.book import Book
from xlgen.layout.page import Fixed, Named
from xlgen.layout.series import row_of, text_at
from xlgen.workings.axes import LIFT
from xlgen.xlsx.description import Lettering, Part, Series

# A text or its cell, and its colour.
KeyEntry = tuple[str | Part, str]
# Where three entries stand, and five, from -1 at the left to 1 at the right.
_KEY_PLACES = {3: (-0.7, -0.1, 0.6), 5: (-0.95, -0.6, -0.1, 0.47, 0.88)}


def key_above(
    book: Book, name: str, half_width: float, entries: Sequence[KeyEntry]
) -> list[Series]:
    """For a plot that is centred on 0, and whose top edge is at 1."""
    places = np.array([(half_width * share, 1) for share in _KEY_PLACES[len(entries)]])
    anchors = book.section("model_chart").add(Fixed(name, places))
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
