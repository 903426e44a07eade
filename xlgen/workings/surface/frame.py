"""The part of the plane that the chart shows, and the contours within it.

A chart's own axes either follow every point or never move. So the chart has a fixed grid of
squares, and formulas give each grid line its value: the view then follows the data, stays still
when eta changes, and cuts off whatever lies outside.
"""

from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import contours
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.results import Result
from xlgen.workings import formulas
from xlgen.workings.surface.plane import Plane
from xlgen.workings.surface.rays import Rays, grid

SQUARES = (12, 8)
# Nothing is drawn further away than this many squares.
FAR = 1000
# The view holds the start and this contour, unless that runs on for many times their distance.
_RING, _MOST_BEYOND, _MOST_BEYOND_IF_OPEN = 3, 1.7, 0.6
# Squares to spare, for a margin and for rounding the corner to a whole unit.
_SPARE = 1.27
# Both axes take the same unit, which shows true angles, unless they differ by more than this.
_SAME_UNIT = 2.1
_POINTS = 96
_TINY = 1e-9


class Frame(NamedTuple):
    """Each is a row: across, then up."""

    # The weights at the lower left corner, and the size of a square.
    corner: Result
    unit: Result

    def formula(self, weight: str) -> str:
        """A weight's place on the grid, in a block whose columns are across and up."""
        return formulas.clamp(f"({weight}-[{self.corner}])/[{self.unit}]", -FAR, FAR)

    def places(self, book: Book, name: str, weights: Floats) -> Result:
        corner, unit = self.corner.values, self.unit.values
        exact = np.clip((weights - corner) / unit, -FAR, FAR)
        return book.result(name, exact, 1 + np.abs(corner) / unit)


def describe(book: Book, plane: Plane, rays: Rays, zoom: Named) -> Frame:
    section = book.section("surface")
    centre = plane.centre.values[:, :2]
    away = (rays.start.values[:, :2] - centre) / zoom.values
    start = book.result("surface_away", away, np.abs(centre) / zoom.values)
    section.add(Calc.of(start, f"([{rays.start}]-[{plane.centre}])/{zoom}"))

    limit = _limit(book, plane, rays, start)
    ring = rays.directions.values[:2] / (rays.nearness.values[_RING - 1] + _TINY)
    offsets = f"[{rays.directions}(j,:)]/([{rays.nearness}({_RING},:)]+{_TINY:G})"
    low = np.minimum(start.values, np.maximum(-limit.values, ring.min(axis=1)))
    high = np.maximum(start.values, np.minimum(limit.values, ring.max(axis=1)))
    ends = book.result("surface_ends", np.vstack([low, high]), limit.values)
    extremes = [
        f"MIN([{start}],MAX(-[{limit}],MIN({offsets})))",
        f"MAX([{start}],MIN([{limit}],MAX({offsets})))",
    ]
    section.add(Calc.of(ends, extremes, array="cells"))

    squares = section.add(Fixed("surface_squares", np.array([SQUARES])))
    exact = np.diff(ends.values, axis=0) / (squares.values - _SPARE)
    least = book.result("surface_least", exact, 0)
    section.add(Calc.of(least, f"([{ends}(2,j)]-[{ends}(1,j)])/([{squares}]-{_SPARE})"))
    alike = least.values.max() < _SAME_UNIT * least.values.min()
    wanted = book.result("surface_wanted", np.maximum(least.values, least.values.max() * alike), 0)
    shared = f"IF(MAX({least})/MIN({least})<{_SAME_UNIT},MAX({least}),[{least}])"
    section.add(Calc.of(wanted, shared))
    steps = section.add(Fixed("surface_round", np.array(contours.ROUND_UNITS)))
    unit = book.result("surface_unit", contours.round_up(wanted.values), 0)
    power = f"10^INT(LN([{wanted}])/LN(10))"
    next_step = formulas.clamp(f"SUM(({steps}<=[{wanted}]/{power})*1)+1", 2, len(steps.values))
    section.add(Calc.of(unit, f"{power}*INDEX({steps},{next_step})", array="cells"))

    middle = plane.origin.values + centre + ends.values.mean(axis=0)
    # Not 0.5, which a symmetrical surface would hit exactly.
    whole = np.floor(middle / unit.values - squares.values / 2 + 0.501)
    corner = book.result("surface_corner", unit.values * whole, unit.values)
    mid = f"([{plane.origin}]+[{plane.centre}]+SUM([{ends}(:,j)])/2)"
    section.add(Calc.of(corner, f"[{unit}]*INT({mid}/[{unit}]-[{squares}]/2+0.501)"))
    return Frame(corner, unit)


def _limit(book: Book, plane: Plane, rays: Rays, start: Result) -> Result:
    """How far beyond the centre the view may reach."""
    away, own, rise = np.abs(start.values), plane.products.values[:, ::2], rays.rise
    if plane.lowest.values:
        width = np.sqrt(2 * rise.number / plane.shape.values[:, 2::2])
        beyond = _MOST_BEYOND
    else:
        # The curvature then says little. Each weight gets to move z as far as the start does.
        width = np.sqrt(max((own * away**2).max(), 8 * rise.number) / np.where(own == 0, 1, own))
        beyond = _MOST_BEYOND_IF_OPEN
    limit = book.result("surface_limit", beyond * np.maximum(away, np.where(own == 0, 1, width)), 0)
    moves = ",".join(f"[{plane.products}(1,{2 * j - 1})]*[{start}(1,{j})]^2" for j in (1, 2))

    def formula(j: int) -> str:
        product, low = f"[{plane.products}(1,{j})]", f"{plane.lowest}=1"
        square = f"IF({low},2*{rise}/[{plane.shape}(1,{j + 2})],MAX({moves},8*{rise})/{product})"
        reach = f"MAX(ABS([{start}]),IF({product}=0,1,SQRT({square})))"
        return f"IF({low},{_MOST_BEYOND},{_MOST_BEYOND_IF_OPEN})*{reach}"

    book.section("surface").add(Calc.of(limit, [formula(1), formula(3)], by_column=True))
    return limit


def contour_lines(book: Book, rays: Rays, frame: Frame, centre: Result) -> list[Result]:
    """Across and up, on the grid: a column for each level. A spline fills in between the rays."""
    section = book.section("surface")
    spline = section.add(Fixed("surface_spline", contours.spline(grid(book.plan)[0], _POINTS)))
    circle = contours.circle(_POINTS)
    around = section.add(Fixed("surface_around", np.vstack([circle, circle[:1]])))
    whitening, unit = rays.whitening.values[:, :2], frame.unit.values
    sizes = np.abs(whitening).sum(axis=0) / unit
    ways = book.result("surface_ways", around.values @ whitening / unit, sizes)
    section.add(
        Calc.of(ways, f"MMULT({around},[{rays.whitening}(:,1:2)])/{frame.unit}", array="whole")
    )
    # The spline may dip below 0 beside an open stretch, whose points belong far away.
    smooth = spline.values @ rays.nearness.values.T
    least = np.abs(ways.values).sum(axis=1)[:, None] / FAR
    sizes = rays.nearness.values.max(axis=1)[None] + least
    near = book.result("surface_near", np.maximum(smooth, least), sizes)
    own = f"MMULT({spline},TRANSPOSE({rays.nearness}))"
    bound = f"(ABS([{ways}(:,1)])+ABS([{ways}(:,2)]))/{FAR}"
    section.add(Calc.of(near, f"({own}+{bound}+ABS({own}-{bound}))/2", array="whole"))
    lines = []
    for j, name in enumerate(("surface_x", "surface_y")):
        exact = centre.values[0, j] + ways.values[:, [j]] / near.values
        lines.append(book.result(name, exact, max(SQUARES)))
        section.add(
            Calc.of(lines[-1], f"[{centre}(1,{j + 1})]+[{ways}(:,{j + 1})]/{near}", array="whole")
        )
    return lines
