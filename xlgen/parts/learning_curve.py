"""The whole-data error along the SGD run, at few enough updates to stay light."""

from typing import NamedTuple

import numpy as np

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
    error: Result


def describe(book: Book) -> Curve:
    table, words, run, samples = book.tables["plots"], book.words, book.study.training, book.samples
    k = Fixed("curve_k", run.curve(book.plan))
    weights = book.result("curve_weights", run.path[k.values])
    sizes = samples.error_scale(weights.values)
    error = book.result("curve_error", samples.mean_errors(weights.values), sizes)
    places = book.witness.positions("sgd_path_k", k.values)
    row = Calc("curve_row", lookup.update_row(f"[{k}]"), places)
    table.group(words("plots.error"))
    table.add("k", words("term.update"), theme.PLAIN, k, theme.WHOLE)
    table.add(words("plots.row"), words("sgd.tab"), theme.PLAIN, row, theme.WHOLE)
    table.add(
        book.weight_symbols, "", theme.WEIGHT, Calc.of(weights, f"INDEX(sgd_path,[{row}],[j])")
    )
    errors = Calc.array(error, passes.mean_errors(book, str(weights)))
    table.add(words("term.mean_error"), words("term.training"), theme.ERROR, errors)
    return Curve(k, weights, error)


def held_out(book: Book) -> Result:
    """The same for the held-out samples. It is out of sight while there are none."""
    curve, rows, samples = book.part(describe), book.rows, book.samples
    weights = curve.weights.values
    exact = samples.mean_errors(weights, rows.held) if rows.held_count.number else OUT_OF_SIGHT
    sizes = samples.z_scale(weights) @ rows.held.count.values / (rows.held_count.number or 1)
    error = book.result("curve_held_error", np.zeros(len(weights)) + exact, 1 + sizes)
    z = f"MMULT({passes.DESIGN},{passes.coefficients(book, str(curve.weights))})"
    mean = f"TRANSPOSE({passes.total_errors(book, z, rows.held)})/{rows.held_count}"
    formula = f"IF({rows.held_count}>0,{mean},{curve.k}*0{OUT_OF_SIGHT:+})"
    heading = book.words("term.mean_error"), book.words("term.held_out")
    book.tables["plots"].add(*heading, theme.ERROR, Calc.array(error, formula))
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
