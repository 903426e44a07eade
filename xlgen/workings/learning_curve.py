"""The mean error over all the samples along the SGD run, at few enough updates to stay light."""

import numpy as np

from xlgen.book import Book
from xlgen.layout.page import Calc, Fixed
from xlgen.workings.design import Design
from xlgen.workings.formulas import OUT_OF_SIGHT
from xlgen.workings.loss import Loss
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd, update_row
from xlgen.workings.workarounds import after_chain

# Each point costs a pass over the data. Up to so many cells of the design, so many intervals.
_INTERVALS = ((4000, 100), (10_000, 40), (50_000, 20), (np.inf, 10))


class LearningCurve:
    def __init__(self, book: Book) -> None:
        samples, loss, run, plan = book.ask(Samples), book.ask(Loss), book.ask(Sgd), book.plan
        section, cells = book.section("learning_curve"), plan.room * (plan.inputs + 1)
        intervals = min(plan.steps, next(most for size, most in _INTERVALS if cells <= size))
        self.k = k = section.add(
            Fixed("curve_k", np.arange(intervals + 1) * plan.steps // intervals)
        )
        places = book.witness.positions("sgd_path_k", k.values)
        row = section.add(Calc("curve_row", update_row(f"[{k}]"), places))
        weights = section.calc("curve_weights", f"INDEX(sgd_path,[{row}],[j])", run.path[k.values])
        sets = samples.training, samples.held
        counts = np.column_stack([each.count.values for each in sets])
        means = [
            loss.mean(weights.values, each) if each.count.values.any() else 0 * k.values
            for each in sets
        ]
        totals = section.calc(
            "curve_totals",
            f"0{after_chain(run.b)}+{loss.split_totals_formula(weights)}",
            np.column_stack(means) * counts.sum(axis=0),
            magnitude=book.ask(Design).z_magnitude(weights.values) @ counts,
            array="whole",
        )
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


def lowest(book: Book) -> Calc | None:
    """Both ends of a level line at the lowest possible error, if there is a Fit sheet to find it.
    It is out of sight wherever that error is not known."""
    if not book.has("fit"):
        return None
    from xlgen.workings.fit import Fit

    best = book.ask(Fit).lowest_error
    formula = f"IF(ISNUMBER({best}),{best},{OUT_OF_SIGHT})"
    level = Calc("curve_lowest", formula, [np.nan_to_num(best.number, nan=OUT_OF_SIGHT)] * 2)
    return book.section("learning_curve").add(level)
