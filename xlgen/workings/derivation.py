"""The article's way from the sigmoid to the update, with the weights before the shown update.

The formulas are the textbook's. They have the same guards against overflow as SGD's.
"""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.engine.logistic import LARGEST_EXPONENT
from xlgen.layout.page import Calc
from xlgen.workings import formulas
from xlgen.workings.design import Design
from xlgen.workings.formulas import TEXTBOOK_Z
from xlgen.workings.listing import Listing, most_samples
from xlgen.workings.loss import Loss
from xlgen.workings.model_chart import Z_REACH
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import ERROR_MAGNITUDE, Sgd
from xlgen.workings.shown import ShownUpdate

# The four samples of a truth table.
_LISTED = 4


class SampleTerms:
    """Each listed sample's part in the likelihood, the error and the gradient."""

    def __init__(self, book: Book) -> None:
        self.listing = listing = Listing(book, "derivation", _LISTED)
        self.x = x = listing.model_x()
        formula, values, sizes = listing.weighted_sum(x, book.ask(ShownUpdate).before)
        self.z = listing.column("z", formula, values, magnitude=sizes)
        self.y = listing.column(
            "y", formulas.sigmoid(f"[{self.z}]"), logistic.sigmoid(self.z.values)
        )
        z, y, t = (f"[{each}]" for each in (self.z, self.y, listing.t))
        errors = logistic.error(self.z.values, listing.t.values)
        self.logs = listing.column(
            "log_likelihoods",
            formulas.log_likelihood(z, y, t),
            0 - errors,
            magnitude=ERROR_MAGNITUDE,
        )
        self.likelihoods = listing.column(
            "likelihoods",
            f"IF(ABS({z})<{TEXTBOOK_Z},{y}^{t}*(1-{y})^(1-{t}),EXP([{self.logs}]))",
            np.exp(self.logs.values),
        )
        self.errors = listing.column("errors", f"-[{self.logs}]", 0 - self.logs.values)
        with_one = logistic.with_bias_input(x.values)
        self.gradients = listing.column(
            "gradients",
            [*(f"-({t}-{y})*[{x}(k,{j})]" for j in book.columns), f"-({t}-{y})"],
            0 - (listing.t.values - self.y.values)[:, None] * with_one,
            magnitude=np.abs(np.nan_to_num(with_one)),
        )

    @property
    def columns(self) -> tuple[Calc, Calc, Calc, Calc]:
        return self.likelihoods, self.logs, self.errors, self.gradients


def others(book: Book) -> tuple[Calc, ...]:
    """For each of the SampleTerms' columns, the part of all the samples that are not listed.
    There is none if Data has no room for more samples than are listed."""
    length = book.ask(SampleTerms).listing.length
    if most_samples(book) <= length:
        return ()
    terms, loss, section = book.ask(SampleTerms), book.ask(Loss), book.section("derivation")
    count, before = book.ask(Samples).count, book.ask(ShownUpdate).before
    needed, is_needed = f"{count}>{length}", count.number > length
    weights = section.calc("derivation_weights", f"[{before}(j)]", before.values[None])
    size = loss.magnitude(weights.values)[0]
    mean_error = section.calc(
        "derivation_all_error",
        f"IF({needed},{loss.mean_formula(weights)},0)",
        loss.mean(weights.values) * is_needed,
        magnitude=size,
        array="whole",
    )
    gradient = section.calc(
        "derivation_all_gradient",
        f"IF({needed},{loss.gradient_formula(weights)},0*{weights})",
        loss.gradient(weights.values) * is_needed,
        magnitude=book.ask(Design).typical_x * size,
        array="whole",
    )

    def part(key: str, formula: str, values: Floats, magnitude: Floats | float = 1) -> Calc:
        return book.calc(
            f"derivation_other_{key}",
            f'IF({needed},{formula},"")',
            values if is_needed else values * np.nan,
            magnitude=magnitude,
            otherwise="",
        )

    def remainder(key: str, mean: Calc, listed: Calc) -> Calc:
        whole, own = count.number * mean.values, np.nan_to_num(listed.values)
        formula = f"{count}*[{mean}]-SUM([{listed}(:,j)])"
        return part(key, formula, whole - own.sum(axis=0), np.abs(whole) + np.abs(own).sum(axis=0))

    error = remainder("error", mean_error, terms.errors)
    log = part("log", f"-{error}", 0 - error.values)
    likelihood = part("likelihood", f"EXP({log})", np.exp(log.values))
    return likelihood, log, error, remainder("gradient", gradient, terms.gradients)


def totals(book: Book) -> tuple[Calc, Calc, Calc, Calc]:
    """Over all the samples: the likelihood L, LN(L), the error E and the gradient of E."""
    divisor, rest = book.ask(Samples).divisor, book.ask(others)
    columns = [(own, *rest[i : i + 1]) for i, own in enumerate(book.ask(SampleTerms).columns)]
    cells = [",".join(f"[{each}(:,j)]" for each in column) for column in columns]
    likelihoods, logs, errors, gradients = (
        np.concatenate([each.values for each in column]) for column in columns
    )
    return (
        # A 1 among the factors, since programs differ on the product of no numbers.
        book.calc("derivation_likelihood", f"PRODUCT(1,{cells[0]})", np.nanprod(likelihoods)),
        book.calc("derivation_log_likelihood", f"SUM({cells[1]})", np.nansum(logs)),
        book.calc(
            "derivation_error", f"SUM({cells[2]})/{divisor}", np.nansum(errors) / divisor.number
        ),
        book.calc(
            "derivation_gradient",
            f"SUM({cells[3]})/{divisor}",
            [np.nansum(gradients, axis=0) / divisor.number],
            magnitude=np.nansum(np.abs(gradients), axis=0),
        ),
    )


class ChainRule:
    """The slope of sample n's error along each weight, as a product of three slopes."""

    def __init__(self, book: Book) -> None:
        update = book.ask(ShownUpdate)
        z, y, t = update.z, update.y, update.t
        against, odds = (f"(1+EXP(MIN({each},{LARGEST_EXPONENT})))" for each in (f"-{z}", z))
        by_y = logistic.error_slope(z.values, t.values)
        self.error_by_y = book.calc(
            "chain_error_by_y",
            f"IF(ABS({z})<{TEXTBOOK_Z},-{t}/{y}+(1-{t})/(1-{y}),-{t}*{against}+(1-{t})*{odds})",
            by_y,
            magnitude=ERROR_MAGNITUDE * (1 + np.abs(by_y)),
        )
        small = f"EXP(-MIN(ABS({z}),{LARGEST_EXPONENT}))"
        self.y_by_z = book.calc(
            "chain_y_by_z",
            f"IF(ABS({z})<{TEXTBOOK_Z},{y}*(1-{y}),{small}/(1+{small})^2)",
            logistic.sigmoid_slope(z.values),
        )
        self.error_by_z = book.calc(
            "chain_error_by_z",
            f"{self.error_by_y}*{self.y_by_z}",
            self.error_by_y.values * self.y_by_z.values,
        )
        self.z_by_w = book.calc("chain_z_by_w", f"[{update.x}]", update.x.values)
        self.error_by_w = book.calc(
            "chain_error_by_w",
            f"{self.error_by_z}*[{self.z_by_w}]",
            self.error_by_z.values * self.z_by_w.values,
        )


class Steps:
    """A step against the gradient of all the samples, and one against that of sample n."""

    def __init__(self, book: Book) -> None:
        self._book, before = book, book.ask(ShownUpdate).before
        self.before = book.calc("derivation_before", f"[{before}]", before.values)
        *_, gradient = book.ask(totals)
        own = book.ask(ChainRule).error_by_w
        self.batch = self._step("batch", f"[{gradient}(1,k)]", gradient.values[0])
        self.sgd = self._step("sgd", f"[{own}]", own.values)

    def _step(self, key: str, gradient: str, values: Floats) -> tuple[Calc, Calc]:
        """The change, and the weights after it."""
        calc, run = self._book.calc, self._book.ask(Sgd)
        change = calc(f"derivation_{key}_change", f"-eta*{gradient}", 0 - run.eta * values)
        return change, calc(
            f"derivation_{key}_after",
            f"[{self.before}]+[{change}]",
            self.before.values + change.values,
            magnitude=np.abs(change.values),
        )


def residual_line(book: Book) -> Calc:
    """On the sigmoid's chart, from sample n's y to its t."""
    update = book.ask(ShownUpdate)
    z, y, t = update.z, update.y, update.t
    across = np.clip(z.number, -Z_REACH, Z_REACH)
    return book.section("derivation").calc(
        "derivation_gap",
        [formulas.clamp(z, -Z_REACH, Z_REACH), f"CHOOSE([k],{y},{t})"],
        [[across, y.number], [across, t.number]],
        by_column=True,
    )
