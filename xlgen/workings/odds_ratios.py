"""Each coefficient's Wald test, and its odds ratio with a confidence interval."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import inference
from xlgen.inputs import Input
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Phrase
from xlgen.rules import Interval
from xlgen.workings import guards
from xlgen.workings.blank.model import Model
from xlgen.workings.covariance import Covariance
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.rows import Rows

CONFIDENCE = Input("confidence", Interval(0.5, 0.9999), 0.95, 0.9)


def critical_z(book: Book) -> Calc:
    """How many standard errors a confidence interval reaches to each side."""
    level = book.checked(CONFIDENCE)
    return book.section("coefficients").calc(
        "fit_critical",
        f"NORMSINV((1+{level})/2)",
        inference.critical_z(level.values),
        magnitude=guards.DISTRIBUTION,
    )


def confidence_level(book: Book) -> Phrase:
    return phrases.short_percent(book.checked(CONFIDENCE))


class OddsRatios:
    """A row for each term, with the intercept first. The Fit sheet places them."""

    def __init__(self, book: Book) -> None:
        b, se = book.ask(Fit).coefficients, book.ask(Covariance).standard_errors
        critical, spread = book.ask(critical_z), book.ask(Design).spread
        estimated, tested = f"ISNUMBER([{b}])", f"ISNUMBER([{se}])"
        self.z = z = guards.only_if(book, tested, "fit_z", f"[{b}]/[{se}]", b.values / se.values)
        self.p = guards.only_if(
            book,
            tested,
            "fit_p",
            f"2*NORMSDIST(-ABS([{z}]))",
            inference.two_sided_p(z.values),
            magnitude=10,
        )
        self.ratio = guards.exponential(book, estimated, "fit_odds", f"[{b}]", b.values)
        margin, margins = f"{critical}*[{se}]", critical.number * se.values
        self.low = guards.exponential(
            book, tested, "fit_odds_low", f"[{b}]-{margin}", b.values - margins
        )
        self.high = guards.exponential(
            book, tested, "fit_odds_high", f"[{b}]+{margin}", b.values + margins
        )
        # One unit may be a tiny step, so a number's effect is also given per standard deviation.
        is_number = [False, *(not term.level for term in book.ask(Rows).terms)]
        holds = np.array(is_number)
        if book.plan.is_blank:
            is_level = book.ask(Model).is_level
            estimated, holds = f"AND({estimated},[{is_level}]=0)", holds & (is_level.values == 0)
        self.per_deviation = guards.exponential(
            book,
            estimated,
            "fit_odds_spread",
            [f"[{b}]*[{spread}(1,{j})]" if each else "" for j, each in enumerate(is_number)],
            b.values * np.where(holds, np.append(1, spread.values), np.nan),
        )
