"""Tiles that colour the plane of two inputs by the probability after the shown update."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.layout.page import Calc, Fixed
from xlgen.results import Result
from xlgen.workings import formulas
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
    section = book.section("model_chart")
    most = len(_SHADES) - 1
    middles = [(2 * np.arange(count) + 1) / count - 1 for count in (_ACROSS, _UP)]
    grid = np.column_stack([each.ravel() for each in np.meshgrid(*middles)])
    frame = Fixed("tile_frame", grid)
    z = formulas.weighted_sum(
        ((f"[{frame}(k,{j})]", f"[{slopes}({j})]") for j in book.columns), f"[{slopes}(3)]"
    )
    exact = logistic.sigmoid(logistic.weighted_sum(grid, slopes.values))
    y = book.result("tile_y", exact, slopes.magnitude)
    shade = Calc("tile_shade", f"INT({most}*[{y}]+{_HALF})", np.floor(most * y.values + _HALF))
    sizes = np.abs(centre) + reach
    spot = f"[plot_centre(1,j)]+[plot_reach(1,j)]*[{frame}]"
    place = Calc("tile_place", spot, centre + reach * grid, magnitude=sizes)
    section.add(frame)
    section.add(place)
    section.add(Calc.of(y, formulas.sigmoid(z)))
    section.add(shade)
    series = []
    for number, color in enumerate(_SHADES):
        names = [f"tile_shade{number}_{axis}" for axis in "xy"]
        for j, (name, hidden) in enumerate(zip(names, hidden_at, strict=True)):
            formula = f"IF([{shade}]={number},[{place}(k,{j + 1})],{hidden})"
            values = np.where(shade.values == number, place.values[:, j], hidden.values)
            section.add(Calc(name, formula, values, magnitude=sizes[j]))
        series.append(Series(names[0], names[1], "", color, None, "square", _TILE_POINTS))
    return series
