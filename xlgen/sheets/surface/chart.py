"""The Surface chart: contours beneath, and the paths and marked points on top."""

import numpy as np

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.layout.series import layered, row_of, text_at
from xlgen.sheets.panels.chart_labels import HALO_TEXT, KeyEntry, key_above, titles_at
from xlgen.workings.axes import axis_titles
from xlgen.workings.surface import frame, paths
from xlgen.workings.surface.frame import SQUARES
from xlgen.workings.surface.paths import Paths
from xlgen.workings.surface.plane import Plane
from xlgen.xlsx.description import Area, Axis, Chart, Lettering, Marker, Part, Series

# From the lowest contour to the highest.
LEVEL_COLORS = ("4A3580", "5D4A94", "7160A6", "8677B5", "9B8FC4", "AFA6D1", "C2BBDD", "D3CEE7")
_MARGINS = (72, 20, 40, 46)


def chart(book: Book, area: Area, weight_labels: Calc) -> Chart:
    words, found, (blue, orange) = book.words, book.ask(Paths), theme.CLASS_COLORS
    x, y = book.ask(frame.contour_lines)
    contours = [
        Series(Part(x.name, column=j), Part(y.name, column=j), "", color, size=1.25)
        for j, color in enumerate(LEVEL_COLORS)
    ]

    def mark(points: Calc, row: int, shape: Marker, size: int, color: str = theme.INK) -> Series:
        return row_of(points, row)._replace(color=color, line=None, marker=shape, size=size)

    series = layered(
        *contours,
        row_of(found.batch)._replace(color=blue, size=3),
        row_of(found.sgd)._replace(color=orange, size=0.75),
        mark(found.sgd, 0, "square", 8),
        row_of(found.update)._replace(color=theme.INK, size=2),
        mark(found.update, 1, "diamond", 15),
        mark(found.update, 1, "diamond", 11, theme.HALO),
        mark(found.lowest, 0, "circle", 11, "FFFFFF"),
        mark(found.lowest, 0, "circle", 8),
    )
    entries: list[KeyEntry] = [
        (f"━ {words('sgd.tab')}", orange),
        (f"━ {words('batch.line')}", blue),
        (f"■ {words('surface.start')}", theme.INK),
        (f"◆ {words('surface.shown')}", HALO_TEXT),
        (Part(book.ask(paths.lowest_name).name), theme.INK),
    ]
    across, up = (Axis("", 0, squares, 1, numbered=False) for squares in SQUARES)
    key = key_above(book, "surface_key", across, up, entries)
    return Chart(
        area, "", across, up, (*series, *key, *_axis_labels(book, weight_labels)), _MARGINS
    )


def _axis_labels(book: Book, weight_labels: Calc) -> list[Series]:
    """Each axis's numbers, and the name of its weight."""
    section, plane, (lines, ticks) = (
        book.section("surface"),
        book.ask(Plane),
        book.ask(frame.grid_lines),
    )
    names = (
        Phrase(f"INDEX({weight_labels},[{plane.pair}(1,{j})])", weight_labels.values[row])
        for j, row in enumerate(plane.columns, 1)
    )
    middles = section.add(Fixed("surface_middles", np.diag(SQUARES) / 2))
    labels, edge = (
        titles_at(middles, axis_titles(section, "surface_titles", *names)),
        Part(lines.name, 0),
    )
    for j, squares in enumerate(SQUARES):
        for i in range(squares + 1):
            point = Series(edge, Part(lines.name, i)) if j else Series(Part(lines.name, i), edge)
            labels.append(text_at(point, Part(ticks.name, i, j), "l" if j else "b", Lettering()))
    return labels
