"""The Lesson sheet's list of samples, with their predictions before and after the shown update."""

import numpy as np

from xlgen import inputs
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.layout import theme
from xlgen.layout.page import Calc, Page
from xlgen.sheets.lesson import shown
from xlgen.sheets.lesson.stages import Stage, lay_out
from xlgen.workings import formulas
from xlgen.workings.listing import Listing
from xlgen.workings.samples import Samples
from xlgen.xlsx.description import Style

_LENGTH, _STRIDE = 23, 20


class SampleList:
    def __init__(self, book: Book) -> None:
        self._book, self._listing = book, Listing(book, "listed", _LENGTH, _STRIDE)
        self._stages = [*self._samples(), *self._predictions()]
        self.widths = [stage.pixels for stage in self._stages]

    def _samples(self) -> list[Stage]:
        listing, plan = self._listing, self._book.plan
        # Scaling adds a column to the weights, which takes the room of one input here.
        has_room = plan.inputs + plan.scale <= 2
        typed = [
            (
                f"x{j}",
                32,
                listing.column(f"x{j}", self._book.ask(Samples).x_formula(listing.place, j), x),
            )
            for j, x in enumerate(listing.raw_x.T if has_room else (), 1)
        ]
        return [
            Stage("sample", symbol, pixels, theme.SAMPLE, content, theme.SAMPLE.word)
            for symbol, pixels, content in (("n", 32, listing.n), *typed, ("t", 22, listing.t))
        ]

    def _predictions(self) -> list[Stage]:
        book, listing, d, role = self._book, self._listing, self._book.inputs, theme.PREDICTION
        x, model_x = listing.model_x()
        self._book.section("listing").add(model_x)

        def stage(key: str, moment: str, pixels: int, content: Calc, number_format: str) -> Stage:
            style = role.number(number_format)._replace(align="center")
            return Stage(key, book.words(f"lesson.{moment}"), pixels, role, content, style)

        stages = []
        for moment, weights in shown.weights(book).items():
            name = f"shown_{moment}"
            z = formulas.weighted_sum(
                ((f"[{x}(k,{j})]", f"[{name}({j})]") for j in book.columns), f"[{name}({d + 1})]"
            )
            sizes = 1 + logistic.weighted_sum(np.abs(np.nan_to_num(x.values)), np.abs(weights))
            exact = logistic.sigmoid(logistic.weighted_sum(x.values, weights))
            y = listing.result(f"y_{moment}", exact, sizes)
            chance = listing.calc(y, formulas.sigmoid(z))
            stages.append(stage("listed_y", moment, 48, chance, theme.DECIMALS))
        classes = logistic.classify(y.values, book.typed(inputs.THRESHOLD))
        predicted = listing.column("class", formulas.predicted_class(f"[{y}]"), classes)
        return [*stages, stage("listed_class", "after", 40, predicted, theme.WHOLE)]

    def place(self, page: Page, top: int, left: int) -> None:
        book, listing = self._book, self._listing
        heading = listing.if_partial("lesson.some_samples", book.say("lesson.samples"))
        page.put(top, left, heading.named("listed_heading"), theme.SECTION, len(self._stages))
        first, *_, last = areas = lay_out(book, page, top + 1, left, self._stages, equation_rows=1)
        page.highlight(last, f"@<>[{listing.t}]", theme.CAUTION)
        page.highlight(first.through(areas[-2]), listing.is_current, theme.CURRENT)
        page.highlight(first.through(last), f'[{listing.n}]=""', Style(fill="FFFFFF"))
