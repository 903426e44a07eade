"""Lesson's two tables: the shown update from left to right, and the samples' predictions."""

from typing import NamedTuple

import numpy as np

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import Calc, Content, Named, Page
from xlgen.workings import listing
from xlgen.workings.formulas import SIGMOID_EQUATION
from xlgen.workings.listing import Listing
from xlgen.workings.shown import ShownUpdate
from xlgen.xlsx.description import Area, Style

# A table's title, its headings and its equations.
HEADING_ROWS = 3
# A value that is merged down more rows than this could be centred off the screen.
_TALLEST_MERGE = 11
_LEAST_LISTED, _MOST_LISTED = 5, 12


class _Column(NamedTuple):
    heading: str
    equation: str
    pixels: int
    role: theme.Role
    content: Calc
    number_format: str = theme.DECIMALS

    def place(self, page: Page, top: int, column: int, style: Style, down: int = 1) -> Area:
        page.put(top + 1, column, self.heading, self.role.heading)
        page.put(top + 2, column, self.equation, self.role.equation._replace(fit="shrink"))
        return page.put(top + HEADING_ROWS, column, self.content, style, down=down)

    @property
    def style(self) -> Style:
        return self.role.number(self.number_format)._replace(align="center")


class UpdateStrip:
    """It has a row for each weight, and beneath them the sample's error."""

    def __init__(self, book: Book) -> None:
        self._book, words, update = book, book.words, book.ask(ShownUpdate)
        sample, weight, prediction = theme.SAMPLE, theme.WEIGHT, theme.PREDICTION
        self._predict = [
            _Column("n", words("term.sample"), 48, sample, update.n, theme.WHOLE),
            _Column("x", words("lesson.x_note"), 54, sample, update.x, book.x_format),
            _Column("w", words("lesson.before"), 58, weight, update.before),
            _Column("x·w", words("lesson.product"), 58, prediction, update.products),
            _Column("z", "Σ x·w", 66, prediction, update.z),
            _Column("y", SIGMOID_EQUATION, 86, prediction, update.y),
        ]
        self._learn = [
            _Column("t", words("term.target"), 40, sample, update.t, theme.AS_TYPED),
            _Column("t − y", words("term.residual"), 60, theme.CHANGE, update.residual),
            _Column("Δw", "η·(t−y)·x", 56, theme.CHANGE, update.change),
            _Column(words("lesson.new_weight"), "w + Δw", 58, weight, update.after),
        ]
        self.widths = [[each.pixels for each in half] for half in (self._predict, self._learn)]
        self.height = HEADING_ROWS + book.inputs + 2

    def place(self, page: Page, top: int, left: int) -> None:
        """An empty column stands between the two halves."""
        book, update = self._book, self._book.ask(ShownUpdate)
        title = book.say("lesson.predict", k=update.k_text).named("shown_heading")
        first = self._half(page, top, left, title, self._predict)
        last = self._half(page, top, first.last_column + 2, book.words("lesson.learn"), self._learn)
        foot, style = (
            top + self.height - 1,
            theme.ERROR.equation._replace(align="right", fit="shrink"),
        )
        page.put(foot, left, book.words("lesson.error"), style, last.last_column - left)
        style = theme.ERROR.number()._replace(align="center")
        error = page.put(foot, last.last_column, update.error, style)
        # While there are no samples, a stand-in is worked through, which would only puzzle.
        for area in (first.through(last), error):
            page.highlight(area, f"{update.n}=0", Style(number_format=";;;"))

    def _half(
        self, page: Page, top: int, left: int, title: Content, columns: list[_Column]
    ) -> Area:
        page.put(top, left, title, theme.SECTION, len(columns))
        weights, after = self._book.inputs + 1, self._book.ask(ShownUpdate).after
        for at, column in enumerate(columns, left):
            if np.ndim(column.content.values):
                column.place(page, top, at, column.style._replace(bold=column.content is after))
            else:
                large = column.style._replace(size=13, bold=True)
                column.place(page, top, at, large, min(weights, _TALLEST_MERGE))
        return page.area(top + HEADING_ROWS, left, weights, len(columns))


class SampleList:
    def __init__(self, book: Book) -> None:
        length = int(np.clip(book.inputs + 2, _LEAST_LISTED, _MOST_LISTED))
        self._book, self._listing = book, Listing(book, "listed", length)
        words, listed, role = book.words, self._listing, theme.PREDICTION
        # There is room for two inputs, unless scaling adds its column to the weights.
        shown_inputs = book.columns if book.inputs <= 2 and not book.plan.scale else ()
        x = {f"x{j}": listed.typed_x(j) for j in shown_inputs}
        values = np.transpose([each.values for each in x.values()])
        self._x = Named("listed_x", values) if x else None
        before, after, predicted = listing.predictions(book, listed, self._x)
        typed = [("n", listed.n), *x.items()]
        self._columns = [
            *(
                _Column(symbol, "", 30, theme.SAMPLE, each, theme.AS_TYPED)
                for symbol, each in typed
            ),
            _Column("t", "", 22, theme.SAMPLE, listed.t, theme.AS_TYPED),
            _Column("y", words("lesson.before"), 48, role, before),
            _Column("y", words("lesson.after"), 48, role, after),
            _Column(words("term.class"), words("lesson.after"), 40, role, predicted, theme.WHOLE),
        ]
        self.widths = [column.pixels for column in self._columns]
        self.height = HEADING_ROWS + listed.length

    def place(self, page: Page, top: int, left: int) -> None:
        book, listed = self._book, self._listing
        title = listed.if_partial("lesson.some_samples", book.say("lesson.samples"))
        page.put(top, left, title.named("listed_heading"), theme.SECTION, len(self._columns))
        first, *_, probability, predicted = (
            column.place(page, top, at, column.style)
            for at, column in enumerate(self._columns, left)
        )
        if self._x:
            page.name(self._x.name, first.moved(1), first.moved(book.inputs))
        page.highlight(predicted, f"@<>[{listed.t}]", theme.CAUTION)
        page.highlight(first.through(probability), listed.is_current, theme.CURRENT)
        page.highlight(first.through(predicted), listed.is_blank, Style(fill="FFFFFF"))
