"""The error along rays from the plane's centre, and where each ray crosses each level.

The error is convex, so a ray crosses a level above the centre's at most once, and joining the
crossings closes the contour. The rays are spread evenly by the curvature, which crowds them into
the tips of a narrow valley.
"""

from typing import NamedTuple

import numpy as np

from xlgen.book import Book
from xlgen.engine import contours, logistic
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.plan import Plan
from xlgen.results import Result
from xlgen.workings import formulas
from xlgen.workings.loss import Loss
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd
from xlgen.workings.surface import plane as planes
from xlgen.workings.surface.plane import Plane

# Each level's height above the centre, as a share of the start's. The first five lie evenly.
SHARES = (0.04, 0.16, 0.36, 0.64, 1, 1.8, 3.2, 5.6)
# The start's height counts as no less and no more than these.
_LEAST_RISE, _MOST_RISE = 0.01, 0.7
# The first and last stops on a ray. A parabola would reach the start's height at 1.
_NEAREST, _FURTHEST = 0.17, 14
# Up to so many rows of data: the number of rays, and of stops on each.
_GRIDS = ((500, 32, 14), (3000, 24, 9), (20_000, 16, 7), (np.inf, 12, 5))


class Rays(NamedTuple):
    # The start weights as a point of the plane.
    start: Result
    rise: Result
    levels: Result
    whitening: Result
    # A column for each ray: across, up and 0.
    directions: Result
    # A row for each level, and a column for each ray.
    nearness: Result


def grid(plan: Plan) -> tuple[int, int]:
    return next((rays, stops) for rows, rays, stops in _GRIDS if plan.room <= rows)


def describe(book: Book, plane: Plane, zoom: Named) -> Rays:
    section = book.section("surface")
    weights = book.ask(Sgd).start[plane.pair.values - 1]
    offsets = logistic.with_bias_input(weights - plane.origin.values)
    start = book.result("surface_start", offsets, np.append(np.abs(weights), 0)[None])
    # Batch's copy of the start weights, since SGD's depends on eta.
    offset = f"INDEX(batch_start,1,[{plane.pair}])-[{plane.origin}]"
    section.add(Calc.of(start, [offset, offset, "1"], by_column=True))
    floor, top = plane.floor, planes.error_at(book, plane.inputs, "surface_top", start)
    # The error grows as the square of the distance nearby, and in proportion to it far away.
    height = np.clip(top.number - floor.number, _LEAST_RISE, _MOST_RISE)
    rise = book.result("surface_rise", height / zoom.values / max(zoom.values, 1), 1e-3)
    clamped = formulas.clamp(f"{top}-{floor}", _LEAST_RISE, _MOST_RISE)
    section.add(Calc.of(rise, f"{clamped}/{zoom}/MAX({zoom},1)"))
    shares = section.add(Fixed("surface_shares", np.array(SHARES)))
    # Crossings go by height, which an enormous error at the centre would swallow in a level.
    heights = book.result("surface_heights", rise.number * shares.values, 0)
    section.add(Calc.of(heights, f"{rise}*[{shares}]"))
    levels = book.result("surface_levels", floor.number + heights.values)
    section.add(Calc.of(levels, f"{floor}+[{heights}]"))
    whitening, directions = _directions(book, plane)
    stops, errors = _errors_along(book, plane, directions, rise)
    nearness = _crossings(book, stops, errors, floor, heights)
    return Rays(start, rise, levels, whitening, directions, nearness)


def _directions(book: Book, plane: Plane) -> tuple[Result, Result]:
    section = book.section("surface")
    metric = plane.shape.values[0, 2:]
    exact = np.column_stack([contours.whitening(metric), np.zeros(2)])
    blur = 1e-4 * metric[2] * exact[1, 1] ** 2
    whitening = book.result("surface_whitening", exact, np.abs(exact) * blur)
    p, q, r = (f"[{plane.shape}(1,{j})]" for j in (3, 4, 5))
    along = f"CHOOSE([j],-{q}/{p},1,0)/SQRT({r}-{q}*{q}/{p})"
    section.add(Calc.of(whitening, [f"CHOOSE([j],1/SQRT({p}),0,0)", along]))
    circle = section.add(Fixed("surface_circle", contours.circle(grid(book.plan)[0])))
    sizes = np.abs(whitening.values).sum(axis=0)[:, None]
    directions = book.result("surface_directions", (circle.values @ whitening.values).T, sizes)
    section.add(Calc.of(directions, f"TRANSPOSE(MMULT({circle},{whitening}))", array="whole"))
    return whitening, directions


def _errors_along(
    book: Book, plane: Plane, directions: Result, rise: Result
) -> tuple[Result, Result]:
    """One array formula takes every ray's error at one distance."""
    samples, section = book.ask(Samples), book.section("surface")
    x, centre = plane.inputs, plane.centre
    spacing = np.geomspace(_NEAREST, _FURTHEST, grid(book.plan)[1]).round(3)
    spaced = section.add(Fixed("surface_spacing", spacing))
    stops = book.result("surface_stops", spacing * np.sqrt(2 * rise.number), 0)
    section.add(Calc.of(stops, f"[{spaced}]*SQRT(2*{rise})"))
    ends = (centre.values.T, directions.values)
    largest = book.result(
        "surface_largest",
        [[np.abs(x.values @ each).max() for each in ends]],
        np.array([[(np.abs(x.values).max(axis=0) @ np.abs(each)).max() for each in ends]]),
    )
    sizes = [f"MAX(ABS(MMULT({x},{each})))" for each in (f"TRANSPOSE({centre})", directions)]
    section.add(Calc.of(largest, sizes, by_column=True, array="cells"))
    found = [
        planes.errors(book, x, centre.values + stop * directions.values.T) for stop in stops.values
    ]
    errors = book.result("surface_errors", *map(np.array, zip(*found, strict=True)))
    z = f"MMULT({x},{directions}*[{stops}]+TRANSPOSE({centre}))"
    bound = f"[{largest}(1,1)]+[{largest}(1,2)]*[{stops}(k,1)]"
    totals = book.ask(Loss).totals_formula(z, samples.training, bound)
    section.add(Calc.of(errors, f"{totals}/{samples.divisor}", array="rows"))
    return stops, errors


def _crossings(book: Book, stops: Result, errors: Result, floor: Result, heights: Result) -> Result:
    """Between two stops, the error is taken as the parabola through both and the centre."""
    section = book.section("surface")
    r, last = stops.values[:, None], len(stops.values)
    sizes = np.abs(errors.values) / r
    climb = book.result("surface_climb", (errors.values - floor.number) / r, sizes)
    section.add(Calc.of(climb, f"({errors}-{floor})/{stops}", array="whole"))
    gaps, inner = np.diff(r, axis=0), climb.values[:-1]
    bend = book.result("surface_bend", np.diff(climb.values, axis=0) / gaps, np.abs(inner) / gaps)
    near, far = f"(1:{last - 1},:)", f"(2:{last},:)"
    bends = f"([{climb}{far}]-[{climb}{near}])/([{stops}{far}]-[{stops}{near}])"
    section.add(Calc.of(bend, bends, array="whole"))
    slope = book.result("surface_slope", inner - bend.values * r[:-1], np.abs(inner))
    section.add(Calc.of(slope, f"[{climb}{near}]-{bend}*[{stops}{near}]", array="whole"))

    # A crossing before the first stop or beyond the last takes the nearest parabola.
    below = (climb.values * r)[1:-1] < heights.values[:, None, None]
    passed = book.result("surface_passed", 1 + below.sum(axis=1))
    count = "".join(f"+([{climb}({i},:)]*[{stops}({i},1)]<{heights})" for i in range(2, last))
    section.add(Calc.of(passed, f"1{count}", array="whole"))
    at = passed.values.astype(int) - 1
    a, b = (np.take_along_axis(each.values, at, axis=0) for each in (slope, bend))
    rises = heights.values[:, None]
    exact = contours.nearness(a, b, rises)
    sizes = np.abs(a) / rises + exact
    nearness = book.result("surface_nearness", exact, sizes)
    own_a, own_b = (f"INDEX({each},[{passed}],[j])" for each in (slope, bend))
    height = f"[{heights}]"
    root = f"SQRT({own_a}^2+4*MAX({own_b},0)*{height})"
    section.add(Calc.of(nearness, f"({own_a}+{root})/(2*{height})"))
    return nearness
