"""The error along rays from the plane's centre, and where each ray crosses each level.

The error is convex, so a ray crosses a level above the centre's at most once, and joining the
crossings closes the contour. The rays are spread evenly in the Hessian's metric, which crowds them
into the tips of a narrow valley.
"""

import numpy as np

from xlgen.book import Book
from xlgen.engine import contours, logistic
from xlgen.inputs import Input
from xlgen.layout.page import Calc, Fixed
from xlgen.rules import Interval
from xlgen.workings import formulas
from xlgen.workings.batch import Batch
from xlgen.workings.loss import Loss
from xlgen.workings.samples import Samples
from xlgen.workings.surface.plane import CONDITIONING, Plane

ZOOM = Input("surface_zoom", Interval(0.01, 100), 1, 1.7, label="surface.zoom")
# Each level's height above the centre, as a share of the start's. The first five are squares, so
# on a parabola their contours are evenly spaced.
HEIGHT_SHARES = (0.04, 0.16, 0.36, 0.64, 1, 1.8, 3.2, 5.6)
# The start's height counts as within these, so that a start at the optimum or far from it still
# gets useful contours.
_LEAST_RISE, _MOST_RISE = 0.01, 0.7
# The first and last stops on a ray. A parabola would reach the start's height at 1.
_NEAREST, _FURTHEST = 0.17, 14
# Each stop costs a pass over the data. Up to so many rows: so many rays, and stops on each.
_GRIDS = ((500, 32, 14), (3000, 24, 9), (20_000, 16, 7), (np.inf, 12, 5))


class Rays:
    def __init__(self, book: Book) -> None:
        self._book, self._plane, self._section = book, book.ask(Plane), book.section("surface")
        self.count, self._stop_count = next(
            grid for rows, *grid in _GRIDS if book.plan.room <= rows
        )
        self._choose_levels()
        self._aim()
        self._measure()
        # 1 / distance, with a row for each level and a column for each ray.
        self.inverse_radii = self._cross()

    def _choose_levels(self) -> None:
        plane, calc, zoom = self._plane, self._section.calc, self._book.checked(ZOOM)
        # Batch's copy of the start weights, since SGD's depends on eta.
        start = self._book.ask(Batch).start
        weights, offset = (
            start.values[:, plane.columns],
            f"INDEX({start},1,[{plane.pair}])-[{plane.origin}]",
        )
        self.start = calc(
            "surface_start",
            [offset, offset, "1"],
            logistic.with_bias_input(weights - plane.origin.values),
            magnitude=np.append(np.abs(weights), 0)[None],
            by_column=True,
        )
        floor, top = plane.centre_error, plane.error_at("surface_top", self.start)
        # The error grows as the square of the distance nearby, and in proportion to it far away.
        self.rise = calc(
            "surface_rise",
            f"{formulas.clamp(f'{top}-{floor}', _LEAST_RISE, _MOST_RISE)}/{zoom}/MAX({zoom},1)",
            np.clip(top.number - floor.number, _LEAST_RISE, _MOST_RISE)
            / zoom.values
            / max(zoom.values, 1),
        )
        shares = self._section.add(Fixed("surface_shares", np.array(HEIGHT_SHARES)))
        # Crossings go by height, which an enormous error at the centre would swallow in a level.
        self._heights = heights = calc(
            "surface_heights",
            f"{self.rise}*[{shares}]",
            self.rise.number * shares.values,
            magnitude=0,
        )
        self.levels = calc("surface_levels", f"{floor}+[{heights}]", floor.number + heights.values)

    def _aim(self) -> None:
        derivatives, calc = self._plane.derivatives, self._section.calc
        hessian = derivatives.values[0, 2:]
        exact = np.column_stack([contours.whitening(hessian), np.zeros(2)])
        p, q, r = (f"[{derivatives}(1,{j})]" for j in (3, 4, 5))
        self.whitening = whitening = calc(
            "surface_whitening",
            [f"CHOOSE([j],1/SQRT({p}),0,0)", f"CHOOSE([j],-{q}/{p},1,0)/SQRT({r}-{q}*{q}/{p})"],
            exact,
            magnitude=np.abs(exact) * CONDITIONING * hessian[2] * exact[1, 1] ** 2,
        )
        circle = self._section.add(Fixed("surface_circle", contours.circle(self.count)))
        # A column for each ray: across, up and 0.
        self.directions = calc(
            "surface_directions",
            f"TRANSPOSE(MMULT({circle},{whitening}))",
            (circle.values @ whitening.values).T,
            magnitude=np.abs(whitening.values).sum(axis=0)[:, None],
            array="whole",
        )

    def _measure(self) -> None:
        """One array formula takes every ray's error at one distance."""
        plane, samples, calc = self._plane, self._book.ask(Samples), self._section.calc
        x, centre, directions = plane.inputs, plane.centre, self.directions
        spacing = np.geomspace(_NEAREST, _FURTHEST, self._stop_count).round(3)
        self._stops = stops = calc(
            "surface_stops",
            f"[{self._section.add(Fixed('surface_spacing', spacing))}]*SQRT(2*{self.rise})",
            spacing * np.sqrt(2 * self.rise.number),
            magnitude=0,
        )
        terms = centre.values.T, directions.values
        largest_z = calc(
            "surface_largest",
            [f"MAX(ABS(MMULT({x},{each})))" for each in (f"TRANSPOSE({centre})", directions)],
            [[np.abs(x.values @ each).max() for each in terms]],
            magnitude=np.array(
                [[(np.abs(x.values).max(axis=0) @ np.abs(each)).max() for each in terms]]
            ),
            by_column=True,
            array="cells",
        )
        found = (plane.errors(centre.values + stop * directions.values.T) for stop in stops.values)
        errors, sizes = map(np.array, zip(*found, strict=True))
        totals = self._book.ask(Loss).totals_formula(
            f"MMULT({x},{directions}*[{stops}]+TRANSPOSE({centre}))",
            samples.training,
            f"[{largest_z}(1,1)]+[{largest_z}(1,2)]*[{stops}(k,1)]",
        )
        self._errors = calc(
            "surface_errors", f"{totals}/{samples.divisor}", errors, magnitude=sizes, array="rows"
        )

    def _cross(self) -> Calc:
        """Between two stops, the error is taken as the parabola through both and the centre:
        its height is linear * r + quadratic * r²."""
        calc, stops, errors, heights = self._section.calc, self._stops, self._errors, self._heights
        r, last, floor = stops.values[:, None], len(stops.values), self._plane.centre_error
        secant = calc(
            "surface_secant",
            f"({errors}-{floor})/{stops}",
            (errors.values - floor.number) / r,
            magnitude=np.abs(errors.values) / r,
            array="whole",
        )
        gaps, inner = np.diff(r, axis=0), secant.values[:-1]
        near, far = f"(1:{last - 1},:)", f"(2:{last},:)"
        quadratic = calc(
            "surface_quadratic",
            f"([{secant}{far}]-[{secant}{near}])/([{stops}{far}]-[{stops}{near}])",
            np.diff(secant.values, axis=0) / gaps,
            magnitude=np.abs(inner) / gaps,
            array="whole",
        )
        linear = calc(
            "surface_linear",
            f"[{secant}{near}]-{quadratic}*[{stops}{near}]",
            inner - quadratic.values * r[:-1],
            magnitude=np.abs(inner),
            array="whole",
        )
        # A crossing before the first stop or beyond the last takes the nearest parabola.
        below = (f"+([{secant}({i},:)]*[{stops}({i},1)]<{heights})" for i in range(2, last))
        interval = calc(
            "surface_interval",
            "1" + "".join(below),
            1 + ((secant.values * r)[1:-1] < heights.values[:, None, None]).sum(axis=1),
            array="whole",
        )
        rows, rises = interval.values.astype(int) - 1, heights.values[:, None]
        a, b = (np.take_along_axis(each.values, rows, axis=0) for each in (linear, quadratic))
        own_a, own_b = (f"INDEX({each},[{interval}],[j])" for each in (linear, quadratic))
        exact = contours.inverse_radius(a, b, rises)
        return calc(
            "surface_inverse_radii",
            f"({own_a}+SQRT({own_a}^2+4*MAX({own_b},0)*[{heights}]))/(2*[{heights}])",
            exact,
            magnitude=np.abs(a) / rises + exact,
        )
