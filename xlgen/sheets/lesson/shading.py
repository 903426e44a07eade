"""Tiles that colour the plane of two inputs by the probability after the shown update."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.engine import logistic
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.parts import formulas
from xlgen.parts.book import Book
from xlgen.results import Result
from xlgen.xlsx.description import Series

_ACROSS, _UP = 15, 11
_TILE_POINTS = 11
# Tints of the classes' colours. They change at y = 0.1, 0.3, 0.5, 0.7 and 0.9.
_SHADES = ("8FC1E3", "B9D9EE", "E0EEF8", "FCEBDC", "F8D0AE", "F2B27F")
# Rounds to the nearest shade, and keeps a y of exactly 0.5 in class 1 in every program.
_HALF = 0.500000001


def tiles(
    book: Book, centre: Floats, reach: Floats, slopes: Result, hidden_at: list[Result]
) -> list[Series]:
    """A series for each shade.

    `slopes` gives z in a frame that runs from -1 to 1. A chart cannot leave a point out without
    an error cell, so the tiles of other shades gather at `hidden_at`, which the caller covers.
    """
    table, words, most = book.tables["plots"], book.words, len(_SHADES) - 1
    middles = [(2 * np.arange(count) + 1) / count - 1 for count in (_ACROSS, _UP)]
    grid = np.column_stack([each.ravel() for each in np.meshgrid(*middles)])
    frame = Fixed("tile_frame", grid)
    z = formulas.weighted_sum(2, f"[{frame}(k,#)]", f"[{slopes}(#)]", f"[{slopes}(3)]")
    exact = logistic.sigmoid(logistic.weighted_sum(grid, slopes.values))
    y = book.result("tile_y", exact, slopes.scale)
    shade = Calc("tile_shade", f"INT({most}*[{y}]+{_HALF})", np.floor(most * y.values + _HALF))
    sizes = np.abs(centre) + reach
    spot = f"[plot_centre(1,j)]+[plot_reach(1,j)]*[{frame}]"
    place = Calc("tile_place", spot, centre + reach * grid, scale=sizes)
    table.group(words("lesson.shading"))
    table.add(["u", "v"], "", theme.PLAIN, frame)
    table.add(["x1", "x2"], "", theme.PLAIN, place)
    table.add("y", "", theme.PLAIN, Calc.of(y, formulas.sigmoid(z)))
    table.add(words("lesson.shade"), "", theme.PLAIN, shade, theme.WHOLE)
    series = []
    for number, color in enumerate(_SHADES):
        names = [f"tile_shade{number}_{axis}" for axis in "xy"]
        for j, (name, hidden) in enumerate(zip(names, hidden_at, strict=True)):
            formula = f"IF([{shade}]={number},[{place}(k,{j + 1})],{hidden})"
            values = np.where(shade.values == number, place.values[:, j], hidden.values)
            heading = f"{words('lesson.shade')} {number}"
            table.add(
                heading, f"x{j + 1}", theme.PLAIN, Calc(name, formula, values, scale=sizes[j])
            )
        series.append(Series(names[0], names[1], "", color, None, "square", _TILE_POINTS))
    return series
