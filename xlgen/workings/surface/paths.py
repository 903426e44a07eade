"""Where SGD, batch descent and the optimum lie: on the chart's grid, and weight by weight."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import axes
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.workings.axes import key_entry
from xlgen.workings.batch import Batch
from xlgen.workings.formulas import UNDEFINED
from xlgen.workings.sgd import Sgd, update_row
from xlgen.workings.shown import ShownUpdate
from xlgen.workings.surface.frame import FAR, SQUARES, Frame
from xlgen.workings.surface.plane import Anchor, Plane
from xlgen.xlsx.resolve import quote

# Each point costs three formulas. Batch descent's path is smooth, so it needs fewer.
_MOST_SGD_POINTS, _MOST_BATCH_POINTS = 2000, 300
# A point that lies this many squares beyond the edge is still on the chart.
_EDGE = 0.001


class Paths:
    def __init__(self, book: Book) -> None:
        self._book, self._plane, self._frame = book, book.ask(Plane), book.ask(Frame)
        self._section, plane, frame = book.section("surface"), self._plane, self._frame
        self.sgd = self._path("sgd", book.ask(Sgd).path, _MOST_SGD_POINTS)
        self.batch = self._path("batch", book.ask(Batch).path, _MOST_BATCH_POINTS)
        update = book.ask(ShownUpdate)
        ends = update.before, update.after
        # In two steps, since a row inserted on Lesson would leave a gap in the weights there.
        shown = self._section.calc(
            "surface_shown", [f"[{each}(j)]" for each in ends], [each.values for each in ends]
        )
        self.update = frame.places(
            "surface_update", f"INDEX({shown},[k],[{plane.pair}])", shown.values[:, plane.columns]
        )
        self.lowest = self._section.calc(
            "surface_best",
            f"IF({plane.has_lowest}=1,[{frame.centre}],-{FAR})",
            np.where(plane.has_lowest.values, frame.centre.values, -FAR),
        )

    def _path(self, key: str, path: Floats, most: int) -> Calc:
        section, plane = self._section, self._plane
        k = section.add(Fixed(f"surface_{key}_k", axes.drawn_steps(len(path) - 1, most)))
        row = update_row(f"[{k}]") if key == "sgd" else f"MATCH([{k}],batch_path_k,0)"
        places = self._book.witness.positions(f"{key}_path_k", k.values)
        rows = section.calc(f"surface_{key}_row", row, places)
        weight = f"INDEX({key}_path,[{rows}],[{plane.pair}])"
        return self._frame.places(f"surface_{key}", weight, path[k.values][:, plane.columns])

    def if_off_chart(self, text: Phrase) -> Phrase:
        """A text for while the shown update ends outside the grid."""
        halves = np.array(SQUARES) / 2
        tests = (
            f"ABS([{self.update}(2,{j})]-{half:g})>{half + _EDGE}"
            for j, half in enumerate(halves, 1)
        )
        is_outside = (np.abs(self.update.values[1] - halves) > halves + _EDGE).any()
        return phrases.when(f"OR({','.join(tests)})", is_outside, text)


def _has_optimum(book: Book) -> Calc:
    # With just two weights, the lowest point of the plane is the optimum, even under a penalty.
    return book.ask(Plane).has_lowest if book.inputs == 1 else book.ask(Anchor).is_optimum


def lowest_name(book: Book) -> Calc:
    """What the chart's key calls the lowest point, while there is one."""
    lowest, known = book.ask(Plane).has_lowest, _has_optimum(book)
    names = (book.say(f"surface.{key}") for key in ("optimum", "lowest_here"))
    name = phrases.joined(phrases.fixed("● "), phrases.when(f"{known}=1", known.number, *names))
    return book.section("surface").add(
        key_entry(f"{lowest}=1", lowest.number, name).named("surface_name")
    )


class WeightColumns:
    """For the Surface sheet to place, each with a row for each weight."""

    def __init__(self, book: Book) -> None:
        plane, held, batch = book.ask(Plane), book.ask(Anchor).weights, book.ask(Batch)
        after, pair, known = book.ask(ShownUpdate).after, plane.pair, _has_optimum(book)
        self.sgd = Calc("surface_now", f"[{after}]", after.values)
        self.batch = Calc(
            "surface_end", f"[{batch.weights}({book.plan.batch_steps},k)]", batch.path[-1]
        )
        formula, optimum = f"[{held}]", held.values
        if book.inputs == 1:
            formula += f"+INDEX({plane.centre},1,[{pair}(1,k)])"
            optimum = optimum + plane.centre.values[0, plane.columns]
        self.optimum = Calc(
            "surface_optimum",
            f"IF({known}=1,{formula},{quote(UNDEFINED)})",
            np.where(known.values, optimum, np.nan),
            magnitude=1 + np.abs(held.values),
            otherwise=UNDEFINED,
        )
        across, up, rows = (
            book.say("surface.is_across"),
            book.say("surface.is_up"),
            np.arange(len(optimum)),
        )
        self.held = Calc(
            "surface_place",
            f"IF([{pair}(1,1)]=[k],{across.formula},IF([{pair}(1,2)]=[k],{up.formula},[{held}]))",
            np.where(np.isin(rows, plane.columns), np.nan, held.values),
            otherwise=np.where(rows == plane.columns[0], across.text, up.text).astype(object),
        )
