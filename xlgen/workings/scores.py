"""Where SGD's run ends, and how well some of its weights do on all the samples."""

from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.inputs import THRESHOLD
from xlgen.layout.page import Calc, Details
from xlgen.workings import formulas, predictions
from xlgen.workings.design import Design
from xlgen.workings.formulas import UNDEFINED
from xlgen.workings.loss import Loss
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd
from xlgen.workings.workarounds import failing_with
from xlgen.xlsx.resolve import quote


class Scores(NamedTuple):
    """For a sheet to place. Each shows a dash while it has no samples."""

    mean_error: Calc
    # A plain workbook has no hold-out.
    held_error: Calc | None
    log_likelihood: Calc
    likelihood: Calc
    accuracy: Calc


def measured(book: Book, prefix: str, weights: Floats, z: Calc, wrong: Calc) -> Scores:
    """From the z that the weights give each row. `wrong` counts the misclassified samples."""
    samples = book.ask(Samples)
    count, plain = samples.count, book.plan.plain

    def score(
        name: str, formula: str, value: ArrayLike, of: Calc = count, **details: Unpack[Details]
    ) -> Calc:
        details["otherwise"] = UNDEFINED
        guarded = formula if plain else f"IF({of}=0,{quote(UNDEFINED)},{formula})"
        return book.calc(prefix + name, guarded, value if of.number else np.nan, **details)

    def mean_error(name: str, totals: Calc, j: int, of: Calc) -> Calc:
        total, size = totals.values[0, j - 1], np.asarray(totals.magnitude)[0, j - 1]
        divisor = of.number or 1
        return score(name, f"[{totals}(1,{j})]/{of}", total / divisor, of, magnitude=size / divisor)

    # The long formulas go to a hidden sheet, so that those on Lesson can be read.
    held_error = None
    if plain:
        errors, wrong = _errors_and_mistakes(book, prefix or "final_", z, wrong)
        error = score("mean_error", f"SUM({errors})/{count}", errors.values.mean())
    else:
        totals = _total_errors(book, prefix or "final_", weights, z)
        error = mean_error("mean_error", totals, 1, count)
        held_error = mean_error("held_error", totals, 2, samples.held_count)
    total = score(
        "log_likelihood", f"-{count}*{error}", -count.number * error.number, magnitude=count.number
    )
    product = score("likelihood", f"EXP({total})", np.exp(total.number))
    right = 1 - wrong.number / samples.divisor.number
    mistakes, details = (wrong.name, Details()) if plain else (f"({wrong.formula})", wrong.details)
    accuracy = score("accuracy", f"1-{mistakes}/{count}", right, **details)
    return Scores(error, held_error, total, product, accuracy)


def _total_errors(book: Book, prefix: str, weights: Floats, z: Calc) -> Calc:
    loss = book.ask(Loss)
    formula = loss.split_totals_formula(z.name, formulas.largest_size(z))
    return book.section("scores").add(loss.split_totals(f"{prefix}totals", weights[None], formula))


def _errors_and_mistakes(book: Book, prefix: str, z: Calc, wrong: Calc) -> tuple[Calc, Calc]:
    """Each sample's error, and the number of samples in the wrong class."""
    calc, (count, t) = book.section("scores").calc, book.ask(Samples).training
    errors = logistic.row_errors(z.values, count.values, t.values)
    return (
        calc(f"{prefix}errors", formulas.row_errors(z, 1, t), errors, array="whole"),
        calc(f"{prefix}misclassified", wrong.formula, wrong.values, **wrong.details),
    )


def final(book: Book) -> Scores:
    """Where the run ends."""
    samples, (z, _, predicted) = book.ask(Samples), book.ask(predictions.after_sgd)
    (count, ones), positives = samples.training, samples.positives
    formula = f"{positives}+SUMPRODUCT({predicted},{count})-2*SUMPRODUCT({predicted},{ones})"
    formula += failing_with(book.checked(THRESHOLD), f"[sgd_b({book.plan.steps})]")
    wrong = positives.number + np.nan_to_num(predicted.values) @ (count.values - 2 * ones.values)
    return measured(book, "", book.ask(Sgd).final, z, Calc("", formula, wrong))


def final_weights(book: Book) -> tuple[Calc, Calc]:
    """The inputs' weights and the bias."""
    run, last = book.ask(Sgd), book.plan.steps
    return (
        Calc("final_w", f"[{run.w}({last},k)]", run.final[:-1]),
        Calc("final_b", f"[{run.b}({last})]", run.final[-1]),
    )


def unscaled_weights(book: Book) -> Calc:
    """The final weights for the inputs as they were typed, with the bias last."""
    design, (w, b) = book.ask(Design), book.ask(final_weights)
    values, sizes = design.in_data_units(book.ask(Sgd).final)
    slopes = [f"[{w}({j})]/[{design.spread}(1,{j})]" for j in book.columns]
    shifts = "".join(f"-[final_original({j})]*[{design.mean}(1,{j})]" for j in book.columns)
    return Calc("final_original", [*slopes, f"{b}{shifts}"], values, magnitude=sizes)


def lowest_error(book: Book) -> Calc:
    """The mean error that no weights can beat, which only a workbook with a fit knows."""
    from xlgen.workings.fit import Fit

    best = book.ask(Fit).lowest_error
    formula = f"IF(ISNUMBER({best}),{best},{quote(UNDEFINED)})"
    return Calc("results_lowest", formula, best.values, otherwise=UNDEFINED)
