"""The update on display: its arithmetic, and what its weights make of all the samples."""

import numpy as np

from xlgen import inputs
from xlgen.book import PREDICTIONS, Book
from xlgen.engine import logistic, sgd
from xlgen.layout import phrases
from xlgen.layout.page import Calc
from xlgen.workings import formulas, predictions, scores
from xlgen.workings.design import Design
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import ERROR_MAGNITUDE, Sgd, update_row

# Stands for the logit of a threshold of 0.
_BELOW_ANY_Z = -1e300


class ShownUpdate:
    """Worked out again from the row above it in the SGD table, for Lesson to place.

    What has a row for each weight has the bias last.
    """

    def __init__(self, book: Book) -> None:
        self._book, self._run = book, book.ask(Sgd)
        self.k = book.checked(inputs.SHOWN_STEP)
        self.k_text = phrases.whole(self.k)
        self._look_up()
        self._predict()
        self._update()

    def _look_up(self) -> None:
        book, run, k = self._book, self._run, self.k
        section, i = book.section("shown"), int(k.values) - 1
        around = book.witness.positions("sgd_path_k", np.array([i, i + 1]))
        above = section.calc("row_before_k", update_row(f"({k}-1)"), around[0])
        row = section.calc("row_of_k", update_row(k), around[1])
        self.n = self.place = Calc("shown_n", f"INDEX(sgd_path_n,{row})", run.n.values[i])
        if not book.plan.plain:
            formula = f"INDEX(sgd_path_place,{row})"
            self.place = section.calc("shown_place", formula, run.place.values[i])
        place = self.place
        self.t = book.calc("shown_t", book.ask(Samples).t_formula(place, self.n), run.t.values[i])
        self.x = book.calc(
            "shown_x",
            [*book.ask(Design).model_x_formulas(place), "1"],
            np.append(run.x.values[i], 1),
        )
        self.before = book.calc(
            "shown_before", f"INDEX(sgd_path,{above},[k])", run.path[i], magnitude=0
        )

    def _predict(self) -> None:
        calc, x, before, t = self._book.calc, self.x, self.before, self.t
        self.products = calc("shown_products", f"[{x}]*[{before}]", x.values * before.values)
        terms = self.products.values
        self.z = z = calc(
            "shown_z", f"SUM({self.products})", terms.sum(), magnitude=np.abs(terms).sum()
        )
        self.y = y = calc("shown_y", formulas.sigmoid(z), logistic.sigmoid(z.values))
        self.error = calc(
            "shown_error",
            "-" + formulas.log_likelihood(z, y, t),
            logistic.row_errors(z.values, np.ones(()), t.values),
            magnitude=ERROR_MAGNITUDE,
        )
        self.residual = calc("shown_residual", f"{t}-{y}", t.values - y.values)

    def _update(self) -> None:
        calc, sizes = self._book.calc, self._run.weight_magnitude
        self.change = calc(
            "shown_change",
            f"eta*{self.residual}*[{self.x}]",
            sgd.change(self.x.values[:-1], self.residual.values, self._run.eta),
            magnitude=sizes,
        )
        self.after = calc(
            "shown_after",
            f"[{self.before}]+[{self.change}]",
            self.before.values + self.change.values,
            magnitude=sizes,
        )


def every_z(book: Book) -> Calc:
    """Each Data row's z after the update. This is the only pass over the data that k costs."""
    after, design = book.ask(ShownUpdate).after, book.ask(Design)
    # A row inserted on Lesson would leave a gap in the weights there, which MMULT cannot take.
    weights = book.section("shown").calc("shown_weights", f"[{after}]", after.values)
    return book.section("shown", PREDICTIONS).calc(
        "shown_every_z",
        f"MMULT({design.matrix},MMULT({design.mapping},{weights}))",
        design.z(weights.values),
        magnitude=design.z_magnitude(weights.values),
        array="whole",
    )


def scored(book: Book) -> scores.Scores:
    """The scores after the update. Classes go by z, which needs no column of probabilities."""
    samples, z = book.ask(Samples), book.ask(every_z)
    (count, ones), positives = samples.training, samples.positives
    least = book.ask(predictions.least_probability)
    least_z = book.section("shown").calc(
        "shown_least_z",
        f"IF({least}>0,{formulas.logit(least)},{_BELOW_ANY_Z:G})",
        logistic.logit(least.values) if least.number > 0 else _BELOW_ANY_Z,
    )
    wrong = Calc(
        "",
        f"{positives}+SUMPRODUCT(({z}>={least_z})*({count}-2*{ones}))",
        positives.number + (z.values >= least_z.number) @ (count.values - 2 * ones.values),
        array="rows",
    )
    return scores.measured(book, "shown_", book.ask(ShownUpdate).after.values, z, wrong)
