"""A few consecutive samples for a sheet to list, always including that of the shown update."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xlgen import inputs
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.parts import lookup, phrases
from xlgen.parts.book import Book
from xlgen.results import Result


class Listing:
    """`n` and `t` are columns for the sheet to place. Rows past the last sample stay blank.

    The list turns a page every `stride` samples, so that it keeps still while stepping.
    """

    def __init__(self, book: Book, scope: str, length: int, stride: int) -> None:
        self._book, self._scope, self.length = book, scope, length
        samples, total, table = book.samples, book.rows.count, book.tables["plots"]
        current = book.study.training.n[int(book.study.typed(inputs.SHOWN_STEP)) - 1]
        skipped = max(0, min((current - 1) // stride * stride, samples.count - length))
        page_start = f"INT((shown_n-1)/{stride})*{stride}"
        self._skipped = Calc(
            f"{scope}_skipped", f"MAX(0,MIN({page_start},{total}-{length}))", skipped
        )
        i = Fixed(f"{scope}_i", np.arange(1, length + 1))
        self.filled = skipped + i.values <= samples.count
        numbers = np.where(self.filled, skipped + i.values, 0)
        wanted = Calc(f"{scope}_wanted", f"IF([{i}]>{total},0,[{self._skipped}(1)]+[{i}])", numbers)
        place = Calc(
            f"{scope}_place", lookup.place(book, f"[{wanted}]"), samples.visits(numbers).rows + 1
        )
        table.group(book.words("listing.workings"))
        for heading, content in (
            (book.words("listing.skipped"), self._skipped),
            ("i", i),
            ("n", wanted),
            (book.words("sgd.place"), place),
        ):
            table.add(heading, "", theme.PLAIN, content, theme.WHOLE)
        self.place = f"[{place}]"
        self.raw_x, targets = samples.listed(numbers)
        shown = self._masked(numbers)
        self.n = Calc(f"{scope}_n", f'IF([{wanted}]=0,"",[{wanted}])', shown, otherwise="")
        self.is_current = f"[{self.n}]=shown_n"
        self.t = self.column("t", lookup.target(book, self.place, f"[{self.n}]"), targets)

    def _masked(self, values: ArrayLike) -> Any:
        return np.where(self.filled, np.transpose(values), np.nan).T

    def result(self, key: str, values: ArrayLike, scale: ArrayLike = 1.0) -> Result:
        return self._book.result(f"{self._scope}_{key}", self._masked(values), scale)

    def if_filled(self, formula: str) -> str:
        return f'IF([{self.n}]="","",{formula})'

    def calc(self, result: Result, formula: str) -> Calc:
        return Calc.of(result, self.if_filled(formula), otherwise="")

    def column(self, key: str, formula: str, values: ArrayLike, scale: ArrayLike = 1.0) -> Calc:
        return self.calc(self.result(key, values, scale), formula)

    def model_x(self) -> tuple[Result, Calc]:
        """The inputs as SGD trains on them."""
        samples = self._book.samples
        x = self.result("x", samples.to_model(self.raw_x), samples.model_blur(self.raw_x))
        return x, self.calc(x, lookup.model_x(self._book, self.place, "j"))

    def if_partial(self, key: str, otherwise: Phrase) -> Phrase:
        """A text with {first}, {last} and {total}, while some samples are not listed."""
        book, skipped, total = self._book, self._skipped, self._book.rows.count
        first, last = (
            phrases.whole(Fixed(f"({skipped}+{i})", skipped.values + i)) for i in (1, self.length)
        )
        text = book.say(key, first=first, last=last, total=phrases.whole(total))
        longer = f"IF(ISNUMBER({skipped}),{total}>{self.length},FALSE)"
        return phrases.when(longer, total.number > self.length, text, otherwise)
