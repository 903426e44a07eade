"""The update on display, worked out again from the row above it in the SGD table."""

from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.engine import sgd
from xlgen.layout import theme
from xlgen.layout.page import Calc
from xlgen.parts import formulas, lookup
from xlgen.parts.book import Book
from xlgen.study.training import ERROR_SCALE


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
