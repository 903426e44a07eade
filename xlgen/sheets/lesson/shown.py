"""The update on display, worked out again from the row above it in the SGD table, and
what its weights make of all the samples."""

from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.arrays import Floats
from xlgen.engine import logistic, sgd
from xlgen.layout import theme
from xlgen.layout.page import Calc
from xlgen.parts import formulas, lookup, passes, scores
from xlgen.parts.book import Book
from xlgen.results import Result
from xlgen.study.training import ERROR_SCALE

# A class goes by y rounded to 12 decimals, so a y this far below the threshold still reaches it.
_ROUNDING = 5e-13
_LOWEST = -1e300


class Update(NamedTuple):
    """Cells for Lesson to place. Those with a row per weight have the bias last."""

    n: Calc
    t: Calc
    x: Calc
    z: Calc
    y: Calc
    error: Calc
    residual: Calc
    change: Calc
    before: Calc
    after: Calc


def update(book: Book) -> Update:
    run, d, k, table = (
        book.study.training,
        book.inputs,
        book.checked(inputs.SHOWN_STEP),
        book.tables["plots"],
    )
    i = int(k.values) - 1
    around = book.witness.positions("sgd_path_k", np.array([i, i + 1]))
    rows = Calc("shown_rows", [lookup.update_row(f"({k}-1)"), lookup.update_row(k)], around)
    place = Calc("shown_place", f"INDEX(sgd_path_place,[{rows}(2)])", run.visits.rows[i] + 1)
    table.group(book.words("plots.marker"))
    table.add(book.words("plots.row"), book.words("sgd.tab"), theme.PLAIN, rows, theme.WHOLE)
    table.add(book.words("sgd.place"), "", theme.PLAIN, place, theme.WHOLE)

    n = Calc("shown_n", f"INDEX(sgd_path_n,[{rows}(2)])", run.n[i])
    t = Calc("shown_t", lookup.target(book, place, n), run.t.values[i])
    x = Calc(
        "shown_x", [*[lookup.model_x(book, place, "k")] * d, "1"], np.append(run.x.values[i], 1)
    )
    before = Calc("shown_before", f"INDEX(sgd_path,[{rows}(1)],[k])", run.path[i])
    terms = formulas.weighted_sum(d, f"[{x}(#)]", f"[{before}(#)]", f"[{before}({d + 1})]")
    z = Calc("shown_z", terms, run.z.values[i], scale=np.asarray(run.z.scale)[i])
    y = Calc("shown_y", formulas.sigmoid(z), run.y.values[i])
    error = Calc(
        "shown_error",
        "-" + formulas.log_likelihood(z, y, t),
        run.error.values[i],
        scale=ERROR_SCALE,
    )
    residual = Calc("shown_residual", f"{t}-{y}", run.residual.values[i])
    moves = sgd.change(run.x.values[i], np.asarray(run.residual.values[i]), run.eta)
    change = Calc("shown_change", f"eta*{residual}*[{x}]", moves, scale=run.weight_scale)
    after = Calc(
        "shown_after", f"[{before}]+[{change}]", run.path[i] + moves, scale=run.weight_scale
    )
    return Update(n, t, x, z, y, error, residual, change, before, after)


def weights(book: Book) -> dict[str, Floats]:
    """The values of `shown_before` and `shown_after`."""
    step, path = int(book.study.typed(inputs.SHOWN_STEP)), book.study.training.path
    return {"before": path[step - 1], "after": path[step]}


def every_z(book: Book) -> Result:
    """Each Data row's z after the update: the only pass over the data that stepping costs."""
    after, samples, table = weights(book)["after"], book.samples, book.tables["rows"]
    z = book.result("shown_every_z", samples.z(after), samples.z_scale(after))
    # A row inserted on Lesson would leave a gap in shown_after, which MMULT cannot take.
    together = Calc("shown_weights", "[shown_after]", after, scale=book.study.training.weight_scale)
    book.tables["plots"].group(book.words("plots.marker"))
    book.tables["plots"].add("w", "", theme.WEIGHT, together)
    formula = f"MMULT({passes.DESIGN},MMULT({samples.mapping},{together}))"
    table.group(book.words("plots.marker"))
    table.add("z", book.sum_equation, theme.PREDICTION, Calc.array(z, formula))
    return z


def scored(book: Book) -> scores.Scores:
    """The scores after the update. Classes go by z, which needs no column of probabilities."""
    z, samples, (count, ones) = book.part(every_z), book.samples, book.rows.training
    threshold, positives = book.checked(inputs.THRESHOLD), book.rows.positives
    least, level = threshold.values - _ROUNDING, f"({threshold}-{_ROUNDING:G})"
    cut = book.result("shown_cut", logistic.logit(least) if least > 0 else _LOWEST)
    formula = f"IF({level}>0,{formulas.logit(level)},{_LOWEST:G})"
    book.tables["plots"].group(book.words("input.threshold"))
    book.tables["plots"].add("z", "", theme.PLAIN, Calc.of(cut, formula))
    wrong = Calc(
        "",
        f"{positives}+SUM(({z}>={cut})*({count}-2*{ones}))",
        positives.number + (z.values >= cut.number) @ (count.values - 2 * ones.values),
        array_rows=1,
    )
    total = logistic.row_errors(z.values, count.values, ones.values).sum()
    size = samples.error_scale(weights(book)["after"])
    error = book.result("shown_mean_error", total / (samples.count or np.nan), size)
    return scores.measured(book, "shown_", z, error, wrong)
