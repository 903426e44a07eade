"""The mean error over all the samples along the SGD run, at few enough updates to stay light."""

import numpy as np
from numpy.typing import ArrayLike

from xlgen.book import Book
from xlgen.engine import axes
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.workings import scores, shown
from xlgen.workings.axes import key_entry
from xlgen.workings.design import Design
from xlgen.workings.formulas import OUT_OF_SIGHT
from xlgen.workings.loss import Loss
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd, update_row
from xlgen.workings.shown import ShownUpdate
from xlgen.workings.workarounds import after_chain

# Each point costs a pass over the data. Up to so many cells of the design, so many intervals.
_MOST_INTERVALS = ((200, 2000), (1000, 500), (4000, 100), (10_000, 40), (50_000, 20), (np.inf, 10))
# These few intervals already meet each sample of a short pass often enough to show the swing.
_SHORT_PASS, _SHORT_PASS_INTERVALS = 8, 100
# The key stands this much higher than the curves, at these shares of the run.
_HEADROOM, _KEY_PLACES = 1.01, (0.14, 0.45, 0.8)


class LearningCurve:
    def __init__(self, book: Book) -> None:
        loss, run, plan = book.ask(Loss), book.ask(Sgd), book.plan
        section, cells = book.section("learning_curve"), plan.room * (plan.inputs + 1)
        intervals = next(most for size, most in _MOST_INTERVALS if cells <= size)
        if plan.rows <= _SHORT_PASS:
            intervals = min(intervals, _SHORT_PASS_INTERVALS)
        self.k = k = section.add(Fixed("curve_k", axes.drawn_steps(plan.steps, intervals)))
        places = book.witness.positions("sgd_path_k", k.values)
        row = section.calc("curve_row", update_row(f"[{k}]"), places)
        weights = section.calc("curve_weights", f"INDEX(sgd_path,[{row}],[j])", run.path[k.values])
        self.held_error: Calc | None = None
        if plan.plain:
            self.error = section.calc(
                "curve_error",
                f"0{after_chain(run.b)}+{loss.mean_formula(weights)}",
                loss.mean(weights.values),
                magnitude=loss.magnitude(weights.values),
                array="whole",
            )
        else:
            self._split(book, weights)

    def _split(self, book: Book, weights: Calc) -> None:
        """One pass over the data gives the training error and the held-out error."""
        samples, design, loss = book.ask(Samples), book.ask(Design), book.ask(Loss)
        section = book.section("learning_curve")
        largest = design.largest_z_formula(design.coefficients_formula(weights))
        formula = loss.split_totals_formula(design.z_formula(weights), largest)
        formula = f"0{after_chain(book.ask(Sgd).b)}+{formula}"
        totals = section.add(loss.split_totals("curve_totals", weights.values, formula))
        training, held = totals.values.T
        divisor, held_count = samples.divisor, samples.held_count
        self.error = section.calc(
            "curve_error", f"[{totals}(k,1)]/{divisor}", training / divisor.number, magnitude=0
        )
        # Out of sight while no samples are held out.
        self.held_error = section.calc(
            "curve_held_error",
            f"IF({held_count}>0,[{totals}(k,2)]/{held_count},{OUT_OF_SIGHT})",
            held / held_count.number if held_count.number else np.full(len(held), OUT_OF_SIGHT),
            magnitude=0,
        )


class ErrorChart:
    """What Lesson draws beside the curves. Each block has the columns k and error."""

    def __init__(self, book: Book) -> None:
        self._book, self._section = book, book.section("error_chart")
        curve, now, k = book.ask(LearningCurve), book.ask(shown.scored), book.ask(ShownUpdate).k
        errors = [each for each in (now.mean_error, now.held_error) if each]
        curves = [each for each in (curve.error, curve.held_error) if each]
        heights = self._section.calc(
            "marker_errors",
            [f"IF(ISNUMBER({each}),{each},{OUT_OF_SIGHT})" for each in errors],
            np.nan_to_num([each.number for each in errors], nan=OUT_OF_SIGHT),
        )
        highest = max(each.values.max() for each in curves)
        # The axis keeps still while k rises, unless an error lies above all those that are drawn.
        top = self._section.calc(
            "marker_top",
            f"MAX({_HEADROOM}*MAX({','.join(map(str, curves))}),{heights})",
            max(_HEADROOM * highest, *heights.values),
        )
        self.points = self._block("marker_points", k, f"[{heights}]", heights.values)
        self.line = self._block("marker_line", k, f"([k]-1)*{top}", [0, top.number])
        self.lowest = self._lowest() if book.has("fit") else None
        self.key = self._key()
        places = book.plan.steps * np.array(_KEY_PLACES[: len(self.key.values)])
        at = self._section.add(Fixed("key_k", places))
        self.key_places = self._block("key_places", at, str(top), top.number)

    def _block(self, name: str, k: Named, error: str, values: ArrayLike) -> Calc:
        cells = np.column_stack(np.broadcast_arrays(k.values, values))
        across = f"[{k}]" if np.ndim(k.values) else str(k)
        return self._section.calc(name, [across, error], cells, by_column=True)

    def _lowest(self) -> Calc:
        """A level line at the lowest possible error. It is out of sight while that is unknown."""
        best = self._book.ask(scores.lowest_error)
        ends = self._section.add(Fixed("curve_ends", np.array([0, self._book.plan.steps])))
        level = np.nan_to_num(best.number, nan=OUT_OF_SIGHT)
        return self._block(
            "curve_lowest", ends, f"IF(ISNUMBER({best}),{best},{OUT_OF_SIGHT})", level
        )

    def _key(self) -> Calc:
        """It names each line only while that is drawn."""
        book, samples = self._book, self._book.ask(Samples)
        tests = {"training": (f"{samples.count}>0", samples.count.number > 0)}
        if not book.plan.plain:
            tests["held_out"] = f"{samples.held_count}>0", samples.held_count.number > 0
        if self.lowest:
            tests["lowest"] = f"[{self.lowest}(1,2)]>=0", self.lowest.values[0, 1] >= 0
        entries = [
            key_entry(*test, phrases.joined(phrases.fixed("━ "), book.say(f"term.{name}")))
            for name, test in tests.items()
        ]
        return self._section.add(phrases.column("error_key", entries))
