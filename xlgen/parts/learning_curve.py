"""The whole-data error along the SGD run, at few enough updates to stay light."""

from typing import NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.parts import lookup, passes
from xlgen.parts.book import Book
from xlgen.results import Result

# A point here lies below a chart's axis, and is not drawn.
OUT_OF_SIGHT = -1


class Curve(NamedTuple):
    k: Fixed
    # The weights at each of those updates, bias last.
    weights: Result
    totals: Result
    error: Result


def describe(book: Book) -> Curve:
    table, words, run = book.tables["plots"], book.words, book.study.training
    k = Fixed("curve_k", run.curve(book.plan))
    weights = book.result("curve_weights", run.path[k.values])
    totals = book.result("curve_totals", *_totals(book, weights.values))
    count = book.rows.divisor
    error = book.result("curve_error", totals.values[:, 0] / count.number, 0)
    places = book.witness.positions("sgd_path_k", k.values)
    row = Calc("curve_row", lookup.update_row(f"[{k}]"), places)
    table.group(words("plots.error"))
    table.add("k", words("term.update"), theme.PLAIN, k, theme.WHOLE)
    table.add(words("plots.row"), words("sgd.tab"), theme.PLAIN, row, theme.WHOLE)
    table.add(
        book.weight_symbols, "", theme.WEIGHT, Calc.of(weights, f"INDEX(sgd_path,[{row}],[j])")
    )
    sets = [words("term.training"), words("term.held_out")]
    # The count has the SGD table worked out from its top. Asked for a later row first, LibreOffice
    # recurses too deep, and begins the pass over the data again at each point of the curve.
    both = Calc.array(totals, f"0*COUNT({run.b})+{passes.split_errors(book, str(weights))}")
    table.add([words("plots.total_error")] * 2, sets, theme.ERROR, both)
    errors = Calc.of(error, f"[{totals}(k,1)]/{count}")
    table.add(words("term.mean_error"), sets[0], theme.ERROR, errors)
    return Curve(k, weights, totals, error)


def _totals(book: Book, weights: Floats) -> tuple[Floats, Floats]:
    """The total errors of both sets of samples, and the size of the terms behind them."""
    samples, sets = book.samples, (book.rows.training, book.rows.held)
    counts = np.column_stack([each.count.values for each in sets])
    means = np.column_stack([samples.mean_errors(weights, each) for each in sets])
    return means * counts.sum(axis=0), samples.z_scale(weights) @ counts


def held_out(book: Book) -> Result:
    """The same for the held-out samples. It is out of sight while there are none."""
    totals, count = book.part(describe).totals, book.rows.held_count
    exact = totals.values[:, 1] / count.number if count.number else OUT_OF_SIGHT
    error = book.result("curve_held_error", np.zeros(len(totals.values)) + exact, 0)
    formula = f"IF({count}>0,[{totals}(k,2)]/{count},{OUT_OF_SIGHT})"
    heading = book.words("term.mean_error"), book.words("term.held_out")
    book.tables["plots"].add(*heading, theme.ERROR, Calc.of(error, formula))
    return error


def lowest(book: Book) -> Calc | None:
    """Both ends of a level line at the lowest possible error, if there is a Fit sheet to find it.
    It is out of sight wherever that error is not known."""
    if not book.has("fit"):
        return None
    best = book.study.fit.lowest_error
    formula = f"IF(ISNUMBER({best}),{best},{OUT_OF_SIGHT})"
    level = Calc("curve_lowest", formula, [np.nan_to_num(best.number, nan=OUT_OF_SIGHT)] * 2)
    book.tables["plots"].add(book.words("term.lowest"), book.words("plots.y"), theme.ERROR, level)
    return level
