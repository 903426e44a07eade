"""The part of the plane that the chart shows, and the contours within it.

A chart's own axes either follow every point or never move. So the chart has a fixed grid of
squares, and formulas give each grid line its value. The view then follows the data, stays still
when eta changes, and cuts off whatever lies outside.
"""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import axes, contours
from xlgen.layout.page import Calc, Fixed
from xlgen.workings import formulas
from xlgen.workings.axes import round_up_formula
from xlgen.workings.surface.plane import Plane
from xlgen.workings.surface.rays import ZOOM, Rays

SQUARES = (12, 8)
# Nothing is drawn further away than this many squares.
FAR = 1000
# The view holds the start and this contour, unless that runs on for many times their distance.
_HELD_CONTOUR, _MOST_BEYOND, _MOST_BEYOND_IF_OPEN = 3, 1.7, 0.6
# Squares to spare, for a margin and for rounding the corner to a whole unit.
_SPARE = 1.27
# Both axes take the same unit, which shows true angles, unless they differ by more than this.
_SAME_UNIT = 2.1
_UNITS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
# Rounds to the nearest unit. A symmetrical surface would hit 0.5 exactly, and programs then differ.
_HALF = 0.501
_CONTOUR_POINTS = 96
# Keeps the radius of an open contour finite.
_LEAST_INVERSE_RADIUS = 1e-9


class Frame:
    """Each of its workings is a row: across, then up."""

    def __init__(self, book: Book) -> None:
        self._plane, self._rays, self._section = (
            book.ask(Plane),
            book.ask(Rays),
            book.section("surface"),
        )
        plane, start, zoom = self._plane, self._rays.start, book.checked(ZOOM)
        centre = plane.centre.values[:, :2]
        # From here on, places are offsets from the centre.
        self._start = self._section.calc(
            "surface_start_offset",
            f"([{start}]-[{plane.centre}])/{zoom}",
            (start.values[:, :2] - centre) / zoom.values,
            magnitude=np.abs(centre) / zoom.values,
        )
        self._squares = squares = self._section.add(Fixed("surface_squares", np.array([SQUARES])))
        ends = self._ends(self._limit())
        # The size of a square, and the weights at the lower left corner.
        self.unit = unit = self._unit(ends)
        middle = f"([{plane.origin}]+[{plane.centre}]+SUM([{ends}(:,j)])/2)"
        middles = plane.origin.values + centre + ends.values.mean(axis=0)
        self.corner = self._section.calc(
            "surface_corner",
            f"[{unit}]*INT({middle}/[{unit}]-[{squares}]/2+{_HALF})",
            unit.values * np.floor(middles / unit.values - squares.values / 2 + _HALF),
            magnitude=unit.values,
        )
        self.centre = self.places(
            "surface_middle", f"[{plane.origin}]+[{plane.centre}]", plane.origin.values + centre
        )

    def places(self, name: str, weight: str, weights: Floats) -> Calc:
        """Where on the grid some pairs of weights lie."""
        corner, unit = self.corner, self.unit
        return self._section.calc(
            name,
            formulas.clamp(f"({weight}-[{corner}])/[{unit}]", -FAR, FAR),
            np.clip((weights - corner.values) / unit.values, -FAR, FAR),
            magnitude=1 + np.abs(corner.values) / unit.values,
        )

    def _limit(self) -> Calc:
        """How far beyond the centre the view may reach."""
        plane, start, rise = self._plane, self._start, self._rays.rise
        distance, mean_squares = np.abs(start.values), plane.gram.values[:, ::2]
        if plane.has_lowest.number:
            beyond, width = (
                _MOST_BEYOND,
                np.sqrt(2 * rise.number / plane.derivatives.values[:, 2::2]),
            )
        else:
            # The Hessian then says little. Each weight gets to move z as far as the start does.
            effect = max((mean_squares * distance**2).max(), 8 * rise.number)
            beyond, width = (
                _MOST_BEYOND_IF_OPEN,
                np.sqrt(effect / np.where(mean_squares == 0, 1, mean_squares)),
            )
        effects = ",".join(f"[{plane.gram}(1,{2 * j - 1})]*[{start}(1,{j})]^2" for j in (1, 2))

        def formula(entry: int) -> str:
            mean_square, is_closed = f"[{plane.gram}(1,{entry})]", f"{plane.has_lowest}=1"
            closed = f"2*{rise}/[{plane.derivatives}(1,{entry + 2})]"
            square = f"IF({is_closed},{closed},MAX({effects},8*{rise})/{mean_square})"
            reach = f"MAX(ABS([{start}]),IF({mean_square}=0,1,SQRT({square})))"
            return f"IF({is_closed},{_MOST_BEYOND},{_MOST_BEYOND_IF_OPEN})*{reach}"

        limit = beyond * np.maximum(distance, np.where(mean_squares == 0, 1, width))
        return self._section.calc(
            "surface_limit", [formula(1), formula(3)], limit, magnitude=0, by_column=True
        )

    def _ends(self, limit: Calc) -> Calc:
        """The least offsets that the view must hold, and in a second row the greatest."""
        directions, radii, start = self._rays.directions, self._rays.inverse_radii, self._start
        contour = directions.values[:2] / (radii.values[_HELD_CONTOUR - 1] + _LEAST_INVERSE_RADIUS)
        offsets = f"[{directions}(j,:)]/([{radii}({_HELD_CONTOUR},:)]+{_LEAST_INVERSE_RADIUS:G})"
        low = np.minimum(start.values, np.maximum(-limit.values, contour.min(axis=1)))
        high = np.maximum(start.values, np.minimum(limit.values, contour.max(axis=1)))
        return self._section.calc(
            "surface_ends",
            [
                f"MIN([{start}],MAX(-[{limit}],MIN({offsets})))",
                f"MAX([{start}],MIN([{limit}],MAX({offsets})))",
            ],
            np.vstack([low, high]),
            magnitude=limit.values,
            array="cells",
        )

    def _unit(self, ends: Calc) -> Calc:
        calc, squares = self._section.calc, self._squares
        least = calc(
            "surface_least_unit",
            f"([{ends}(2,j)]-[{ends}(1,j)])/([{squares}]-{_SPARE})",
            np.diff(ends.values, axis=0) / (squares.values - _SPARE),
            magnitude=0,
        )
        are_alike = least.values.max() < _SAME_UNIT * least.values.min()
        wanted = calc(
            "surface_wanted_unit",
            f"IF(MAX({least})/MIN({least})<{_SAME_UNIT},MAX({least}),[{least}])",
            np.maximum(least.values, least.values.max() * are_alike),
            magnitude=0,
        )
        rounded = axes.round_up(wanted.values, _UNITS)
        return calc("surface_unit", round_up_formula(f"[{wanted}]", _UNITS), rounded, magnitude=0)


def grid_lines(book: Book) -> tuple[Fixed, Calc]:
    """The grid lines' places, and the weights at each."""
    section, frame = book.section("surface"), book.ask(Frame)
    lines = section.add(Fixed("surface_lines", np.arange(max(SQUARES) + 1)))
    corner, unit = frame.corner, frame.unit
    return lines, section.calc(
        "surface_ticks",
        f"[{unit}]*(ROUND([{corner}]/[{unit}],0)+[{lines}])",
        unit.values * (np.round(corner.values / unit.values) + lines.values[:, None]),
        magnitude=unit.values,
    )


def contour_lines(book: Book) -> list[Calc]:
    """Across and up, on the grid, with a column for each level. A spline joins the rays."""
    section, rays, frame = book.section("surface"), book.ask(Rays), book.ask(Frame)
    spline = section.add(Fixed("surface_spline", contours.spline(rays.count, _CONTOUR_POINTS)))
    circle = contours.circle(_CONTOUR_POINTS)
    around = section.add(Fixed("surface_around", np.vstack([circle, circle[:1]])))
    whitening, unit = rays.whitening.values[:, :2], frame.unit.values
    directions = section.calc(
        "surface_contour_directions",
        f"MMULT({around},[{rays.whitening}(:,1:2)])/{frame.unit}",
        around.values @ whitening / unit,
        magnitude=np.abs(whitening).sum(axis=0) / unit,
        array="whole",
    )
    # The spline may dip below 0 beside an open stretch, whose points belong far away.
    least = np.abs(directions.values).sum(axis=1)[:, None] / FAR
    smooth = f"MMULT({spline},TRANSPOSE({rays.inverse_radii}))"
    bound = f"(ABS([{directions}(:,1)])+ABS([{directions}(:,2)]))/{FAR}"
    inverse_radii = section.calc(
        "surface_contour_inverse_radii",
        # The larger of the two, since MAX does not work element by element.
        f"({smooth}+{bound}+ABS({smooth}-{bound}))/2",
        np.maximum(spline.values @ rays.inverse_radii.values.T, least),
        magnitude=rays.inverse_radii.values.max(axis=1)[None] + least,
        array="whole",
    )
    return [
        section.calc(
            name,
            f"[{frame.centre}(1,{j + 1})]+[{directions}(:,{j + 1})]/{inverse_radii}",
            frame.centre.values[0, j] + directions.values[:, [j]] / inverse_radii.values,
            magnitude=max(SQUARES),
            array="whole",
        )
        for j, name in enumerate(("surface_x", "surface_y"))
    ]
