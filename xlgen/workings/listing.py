"""A few consecutive samples for a sheet to list, always including that of the shown update."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from xlgen import inputs
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Details, Fixed, Named, Phrase
from xlgen.workings import formulas
from xlgen.workings.design import Design
from xlgen.workings.samples import Samples
from xlgen.workings.shown import ShownUpdate


def most_samples(book: Book) -> float:
    """How many samples Data can hold. A row with a count stands for any number of them."""
    return np.inf if book.data.counter else book.plan.room


class Listing:
    """Its columns are for the sheet to place. Rows past the last sample stay blank.

    The list turns a whole page at a time, so that it keeps still while k rises.
    """

    def __init__(self, book: Book, scope: str, length: int) -> None:
        self._book, self._scope, self._samples = book, scope, book.ask(Samples)
        section, total = book.section("listing"), self._samples.count
        current, length = book.ask(ShownUpdate).n, int(min(length, most_samples(book)))
        page_start = max(0, min((current.values - 1) // length * length, total.number - length))
        # Another release may list other samples, and `verify` then checks those.
        if (theirs := book.witness.listed(f"{scope}_n")) is not None:
            length, page_start = len(theirs), max(0, np.nan_to_num(theirs[0]) - 1)
        self.length = length
        self._skipped = skipped = section.calc(
            f"{scope}_skipped",
            f"MAX(0,MIN(INT(({current}-1)/{length})*{length},{total}-{length}))",
            page_start,
        )
        i = np.arange(1, length + 1)
        self._filled = skipped.number + i <= total.number
        numbers = np.where(self._filled, int(skipped.number) + i, 0)
        if book.plan.plain:
            self.n = wanted = Calc(f"{scope}_n", f"{skipped}+[k]", numbers)
        else:
            # Sample 0 stands in for a blank row.
            formula = f"IF([k]>{total},0,[{skipped}(1)]+[k])"
            wanted = section.calc(f"{scope}_wanted", formula, numbers)
            formula = f'IF([{wanted}]=0,"",[{wanted}])'
            self.n = Calc(f"{scope}_n", formula, self._blanked(numbers), otherwise="")
        self._place = self._samples.places(section, f"{scope}_place", wanted)
        self._typed_x, targets = self._samples.listed(numbers)
        self.t = self.column(
            "t", self._samples.t_formula(f"[{self._place}]", f"[{self.n}]"), targets
        )
        # Tests for conditional formats.
        self.is_current, self.is_blank = f"[{self.n}]={current}", f'[{self.n}]=""'

    def _blanked(self, values: ArrayLike) -> Any:
        return np.where(self._filled, np.transpose(values), np.nan).T

    def column(
        self, key: str, formula: str | Sequence[str], values: ArrayLike, **details: Unpack[Details]
    ) -> Calc:
        """Formulas for each listed sample. Several formulas make several columns."""
        # A plain workbook always has enough samples to fill the list.
        guard = "{}" if self._book.plan.plain else f'IF([{self.n}]="","",{{}})'
        details["otherwise"], details["by_column"] = "", not isinstance(formula, str)
        guarded = (
            guard.format(formula) if isinstance(formula, str) else [*map(guard.format, formula)]
        )
        return self._book.calc(f"{self._scope}_{key}", guarded, self._blanked(values), **details)

    def typed_x(self, j: int) -> Calc:
        """Input j, from 1, as it stands on Data."""
        formula = self._samples.x_formula(f"[{self._place}]", j)
        return self.column(f"x{j}", formula, self._typed_x[:, j - 1])

    def model_x(self) -> Calc:
        """The inputs as SGD trains on them."""
        design = self._book.ask(Design)
        return self.column(
            "x",
            design.model_x_formulas(f"[{self._place}]"),
            design.to_model(self._typed_x),
            magnitude=design.model_magnitude(self._typed_x),
        )

    def weighted_sum(self, x: Named, weights: Calc) -> tuple[str, Any, Any]:
        """The formula of z, its values and their magnitudes."""
        pairs = ((f"[{x}(k,{j})]", f"[{weights}({j})]") for j in self._book.columns)
        return (
            formulas.weighted_sum(pairs, f"[{weights}({self._book.inputs + 1})]"),
            logistic.weighted_sum(x.values, weights.values),
            1 + logistic.weighted_sum(np.abs(np.nan_to_num(x.values)), np.abs(weights.values)),
        )

    def if_partial(self, key: str, otherwise: Phrase) -> Phrase:
        """A text with {first}, {last} and {total}, while some samples are not listed."""
        skipped, total = self._skipped, self._samples.count
        first, last = (
            phrases.whole(Fixed(f"({skipped}+{i})", skipped.values + i)) for i in (1, self.length)
        )
        text = self._book.say(key, first=first, last=last, total=phrases.whole(total))
        longer = f"IF(ISNUMBER({skipped}),{total}>{self.length},FALSE)"
        return phrases.when(longer, total.number > self.length, text, otherwise)


def predictions(book: Book, listing: Listing, shown_x: Named | None) -> tuple[Calc, Calc, Calc]:
    """Each listed sample's probability before and after the shown update, and its class after.
    `shown_x` holds their inputs, if the sheet lists those that SGD trains on."""
    update, x = book.ask(ShownUpdate), shown_x or book.section("listing").add(listing.model_x())

    def probability(key: str, weights: Calc) -> Calc:
        formula, z, sizes = listing.weighted_sum(x, weights)
        return listing.column(key, formulas.sigmoid(formula), logistic.sigmoid(z), magnitude=sizes)

    before, after = probability("y_before", update.before), probability("y_after", update.after)
    classes = logistic.classify(after.values, book.typed(inputs.THRESHOLD))
    return before, after, listing.column("class", formulas.predicted_class(f"[{after}]"), classes)
