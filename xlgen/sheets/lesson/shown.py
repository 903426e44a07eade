"""The update on display, worked out again from the row above it in the SGD table, and
what its weights make of all the samples."""

from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.arrays import Floats
from xlgen.book import ROWS, Book
from xlgen.engine import logistic, sgd
from xlgen.layout.page import Calc
from xlgen.workings import formulas, scores
from xlgen.workings.design import Design
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import ERROR_MAGNITUDE, Sgd, update_row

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
    section = book.section("shown")
    run, d, k = book.ask(Sgd), book.inputs, book.checked(inputs.SHOWN_STEP)
    i = int(k.values) - 1
    around = book.witness.positions("sgd_path_k", np.array([i, i + 1]))
    rows = Calc("shown_rows", [update_row(f"({k}-1)"), update_row(k)], around)
    place = Calc("shown_place", f"INDEX(sgd_path_place,[{rows}(2)])", run.place.values[i])
    section.add(rows)
    section.add(place)

    n = Calc("shown_n", f"INDEX(sgd_path_n,[{rows}(2)])", run.n.values[i])
    t = Calc("shown_t", book.ask(Samples).t_formula(place, n), run.t.values[i])
    x = Calc(
        "shown_x",
        [*[book.ask(Design).model_x_formula(place, "k")] * d, "1"],
        np.append(run.x.values[i], 1),
    )
    before = Calc("shown_before", f"INDEX(sgd_path,[{rows}(1)],[k])", run.path[i])
    terms = formulas.weighted_sum(
        ((f"[{x}({j})]", f"[{before}({j})]") for j in book.columns), f"[{before}({d + 1})]"
    )
    z = Calc("shown_z", terms, run.z.values[i], magnitude=np.asarray(run.z.magnitude)[i])
    y = Calc("shown_y", formulas.sigmoid(z), run.y.values[i])
    error = Calc(
        "shown_error",
        "-" + formulas.log_likelihood(z, y, t),
        run.error.values[i],
        magnitude=ERROR_MAGNITUDE,
    )
    residual = Calc("shown_residual", f"{t}-{y}", run.residual.values[i])
    moves = sgd.change(run.x.values[i], np.asarray(run.residual.values[i]), run.eta)
    change = Calc("shown_change", f"eta*{residual}*[{x}]", moves, magnitude=run.weight_magnitude)
    after = Calc(
        "shown_after", f"[{before}]+[{change}]", run.path[i] + moves, magnitude=run.weight_magnitude
    )
    return Update(n, t, x, z, y, error, residual, change, before, after)


def weights(book: Book) -> dict[str, Floats]:
    """The values of `shown_before` and `shown_after`."""
    step, path = int(book.typed(inputs.SHOWN_STEP)), book.ask(Sgd).path
    return {"before": path[step - 1], "after": path[step]}


def every_z(book: Book) -> Calc:
    """Each Data row's z after the update: the only pass over the data that stepping costs."""
    after, design, sizes = weights(book)["after"], book.ask(Design), book.ask(Sgd).weight_magnitude
    # A row inserted on Lesson would leave a gap in shown_after, which MMULT cannot take.
    together = Calc("shown_weights", "[shown_after]", after, magnitude=sizes)
    book.section("shown").add(together)
    return book.section("shown", ROWS).calc(
        "shown_every_z",
        f"MMULT({design.matrix},MMULT({design.mapping},{together}))",
        design.z(after),
        magnitude=design.z_magnitude(after),
        array="whole",
    )


def scored(book: Book) -> scores.Scores:
    """The scores after the update. Classes go by z, which needs no column of probabilities."""
    samples = book.ask(Samples)
    z, (count, ones) = (book.ask(every_z), samples.training)
    threshold, positives = book.checked(inputs.THRESHOLD), samples.positives
    least, level = threshold.values - _ROUNDING, f"({threshold}-{_ROUNDING:G})"
    cut = book.result("shown_cut", logistic.logit(least) if least > 0 else _LOWEST)
    formula = f"IF({level}>0,{formulas.logit(level)},{_LOWEST:G})"
    book.section("shown").add(Calc.of(cut, formula))
    wrong = Calc(
        "",
        f"{positives}+SUM(({z}>={cut})*({count}-2*{ones}))",
        positives.number + (z.values >= cut.number) @ (count.values - 2 * ones.values),
        array="rows",
    )
    return scores.measured(book, "shown_", weights(book)["after"], z, wrong)
