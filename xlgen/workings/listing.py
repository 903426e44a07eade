"""A few consecutive samples for a sheet to list, always including that of the shown update."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xlgen import inputs
from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.results import Result
from xlgen.workings.design import Design
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd


class Listing:
    """`n` and `t` are columns for the sheet to place. Rows past the last sample stay blank.

    The list turns a page every `stride` samples, so that it keeps still while stepping.
    """

    def __init__(self, book: Book, scope: str, length: int, stride: int) -> None:
        samples = book.ask(Samples)
        self._book, self._scope, self.length = book, scope, length
        total = samples.count
        current = book.ask(Sgd).n.values[int(book.typed(inputs.SHOWN_STEP)) - 1]
        skipped = max(0, min((current - 1) // stride * stride, samples.size - length))
        page_start = f"INT((shown_n-1)/{stride})*{stride}"
        self._skipped = Calc(
            f"{scope}_skipped", f"MAX(0,MIN({page_start},{total}-{length}))", skipped
        )
        i = Fixed(f"{scope}_i", np.arange(1, length + 1))
        self.filled = skipped + i.values <= samples.size
        numbers = np.where(self.filled, skipped + i.values, 0)
        wanted = Calc(f"{scope}_wanted", f"IF([{i}]>{total},0,[{self._skipped}(1)]+[{i}])", numbers)
        place = Calc(
            f"{scope}_place", samples.place_formula(f"[{wanted}]"), samples.visits(numbers).rows + 1
        )
        for content in (self._skipped, i, wanted, place):
            book.section("listing").add(content)
        self.place = f"[{place}]"
        self.raw_x, targets = samples.listed(numbers)
        shown = self._masked(numbers)
        self.n = Calc(f"{scope}_n", f'IF([{wanted}]=0,"",[{wanted}])', shown, otherwise="")
        self.is_current = f"[{self.n}]=shown_n"
        self.t = self.column("t", samples.t_formula(self.place, f"[{self.n}]"), targets)

    def _masked(self, values: ArrayLike) -> Any:
        return np.where(self.filled, np.transpose(values), np.nan).T

    def result(self, key: str, values: ArrayLike, magnitude: ArrayLike = 1.0) -> Result:
        return self._book.result(f"{self._scope}_{key}", self._masked(values), magnitude)

    def if_filled(self, formula: str) -> str:
        return f'IF([{self.n}]="","",{formula})'

    def calc(self, result: Result, formula: str) -> Calc:
        return Calc.of(result, self.if_filled(formula), otherwise="")

    def column(self, key: str, formula: str, values: ArrayLike, magnitude: ArrayLike = 1.0) -> Calc:
        return self.calc(self.result(key, values, magnitude), formula)

    def model_x(self) -> tuple[Result, Calc]:
        """The inputs as SGD trains on them."""
        design = self._book.ask(Design)
        x = self.result("x", design.to_model(self.raw_x), design.model_magnitude(self.raw_x))
        return x, self.calc(x, design.model_x_formula(self.place, "j"))

    def if_partial(self, key: str, otherwise: Phrase) -> Phrase:
        """A text with {first}, {last} and {total}, while some samples are not listed."""
        book, skipped, total = self._book, self._skipped, self._book.ask(Samples).count
        first, last = (
            phrases.whole(Fixed(f"({skipped}+{i})", skipped.values + i)) for i in (1, self.length)
        )
        text = book.say(key, first=first, last=last, total=phrases.whole(total))
        longer = f"IF(ISNUMBER({skipped}),{total}>{self.length},FALSE)"
        return phrases.when(longer, total.number > self.length, text, otherwise)
