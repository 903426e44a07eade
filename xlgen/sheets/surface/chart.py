"""The Surface chart: contours beneath, and the paths and marked points on top."""

from typing import Any

import numpy as np

from xlgen import inputs
from xlgen.arrays import Floats, Ints
from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import Calc, Fixed
from xlgen.results import Result
from xlgen.workings.batch import Batch
from xlgen.workings.sgd import Sgd, update_row
from xlgen.workings.surface.frame import FAR, SQUARES, Frame, contour_lines
from xlgen.workings.surface.plane import Plane
from xlgen.workings.surface.rays import Rays
from xlgen.xlsx.description import Area, Axis, Chart, Marker, Part, Series

# From the lowest contour to the highest.
LEVEL_COLORS = ("4A3580", "5D4A94", "7160A6", "8677B5", "9B8FC4", "AFA6D1", "C2BBDD", "D3CEE7")
MOST_SGD_POINTS, _MOST_BATCH_POINTS = 1000, 200
# In place of the grid's own numbers. The spaces keep each axis's title clear of those in `_ticks`.
_NO_NUMBERS = f'"{" " * 10}"'


def shown_weights(book: Book) -> Result:
    """Every weight before the shown update, and in a second row after it."""
    k = book.checked(inputs.SHOWN_STEP)
    weights = book.result("surface_shown", book.ask(Sgd).path[int(k.values) - 1 :][:2], 0)
    rows = [f"INDEX(sgd_path,{update_row(each)},[j])" for each in (f"({k}-1)", k)]
    book.section("surface").add(Calc.of(weights, rows))
    return weights


def shown_places(book: Book, plane: Plane, frame: Frame, shown: Result) -> Result:
    places = frame.places(book, "surface_update", shown.values[:, plane.pair.values[0] - 1])
    book.section("surface").add(
        Calc.of(places, frame.formula(f"INDEX({shown},[k],[{plane.pair}])"))
    )
    return places


def chart(book: Book, area: Area, plane: Plane, rays: Rays, frame: Frame, update: Result) -> Chart:
    section = book.section("surface")
    words, plan, origin = book.words, book.plan, plane.origin
    sgd = _path(book, plane, frame, "sgd", book.ask(Sgd).path, plan.steps, MOST_SGD_POINTS)
    batch = _path(
        book, plane, frame, "batch", book.ask(Batch).path, plan.batch_steps, _MOST_BATCH_POINTS
    )
    centre = frame.places(book, "surface_middle", origin.values + plane.centre.values[:, :2])
    section.add(Calc.of(centre, frame.formula(f"[{origin}]+[{plane.centre}]")))
    best = Calc(
        "surface_best",
        f"IF({plane.lowest}=1,[{centre}],-{FAR})",
        np.where(plane.lowest.values, centre.values, -FAR),
        magnitude=centre.magnitude,
    )
    section.add(best)
    # With just two weights, the plane is the whole surface.
    names = [book.say(f"surface.{key}") for key in ("no_optimum", "lowest_here", "optimum")]
    whole = plane.lowest if book.inputs == 1 else plane.exact
    kind = f"{plane.lowest}+{whole}", plane.lowest.values + whole.values
    name = section.add(phrases.chosen(*kind, names).named("surface_name"))
    x, y = contour_lines(book, rays, frame, centre)
    rings = [
        Series(Part(x.name, column=j), Part(y.name, column=j), "", color, size=1.25)
        for j, color in enumerate(LEVEL_COLORS)
    ]
    blue, orange = theme.CLASS_COLORS

    def mark(points: Result | Calc, row: int, shape: Marker, size: int, **looks: Any) -> Series:
        return _series(points, row, line=None, marker=shape, size=size, **looks)

    upwards = (
        _series(sgd, None, label=words("sgd.tab"), color=orange, size=0.75),
        _series(batch, None, label=words("batch.line"), color=blue, size=2.25),
        mark(sgd, 0, "square", 8, label=words("surface.start")),
        _series(update, None, size=2),
        mark(update, 1, "diamond", 15),
        mark(update, 1, "diamond", 11, label=words("surface.shown"), color=theme.HALO),
        mark(best, 0, "circle", 10, color="FFFFFF"),
        mark(best, 0, "circle", 7, live_label=Part(name.name)),
    )
    # Excel draws the last series on top and LibreOffice the first, so these stand at both ends.
    downwards = (each._replace(label="", live_label=None) for each in reversed(upwards))
    # An axis's title cannot follow a cell in LibreOffice, so the heading names the weights.
    across, up = (
        Axis(words(f"surface.{key}"), 0, squares, 1, _NO_NUMBERS)
        for key, squares in zip(("across", "up"), SQUARES, strict=True)
    )
    return Chart(area, "", across, up, (*downwards, *rings, *upwards, *_ticks(book, frame)))


def _series(points: Result | Calc, row: int | None, **looks: Any) -> Series:
    return Series(Part(points.name, row, 0), Part(points.name, row, 1), **looks)


def _spread(steps: int, most: int) -> Ints:
    """Every step, or as many evenly spaced ones as there is room for."""
    return np.arange(min(steps, most) + 1) * steps // min(steps, most)


def _path(
    book: Book, plane: Plane, frame: Frame, key: str, path: Floats, steps: int, most: int
) -> Result:
    section = book.section("surface")
    k = section.add(Fixed(f"surface_{key}_k", _spread(steps, most)))
    row = update_row(f"[{k}]") if key == "sgd" else f"MATCH([{k}],batch_path_k,0)"
    rows = Calc(f"surface_{key}_row", row, book.witness.positions(f"{key}_path_k", k.values))
    section.add(rows)
    places = frame.places(book, f"surface_{key}", path[k.values][:, plane.pair.values[0] - 1])
    section.add(Calc.of(places, frame.formula(f"INDEX({key}_path,[{rows}],[{plane.pair}])")))
    return places


def _ticks(book: Book, frame: Frame) -> list[Series]:
    """The axes' numbers. Each is the name of an unseen point on the edge of the grid."""
    section = book.section("surface")
    lines = section.add(Fixed("surface_lines", np.arange(max(SQUARES) + 1)))
    corner, unit = frame.corner.values, frame.unit.values
    values = unit * (np.round(corner / unit) + lines.values[:, None])
    formula = f"[{frame.unit}]*(ROUND([{frame.corner}]/[{frame.unit}],0)+[{lines}])"
    ticks = Calc("surface_ticks", formula, values, magnitude=unit)
    # A chart shows a name as its cell does.
    section.add(ticks)
    edge = Part(lines.name, 0)
    return [
        *(
            Series(
                Part(lines.name, i), edge, live_label=Part(ticks.name, i, 0), line=None, beside="b"
            )
            for i in range(SQUARES[0] + 1)
        ),
        *(
            Series(
                edge, Part(lines.name, i), live_label=Part(ticks.name, i, 1), line=None, beside="l"
            )
            for i in range(SQUARES[1] + 1)
        ),
    ]
