"""Whether there is anything to fit, and which terms take part. The intercept comes first."""

from enum import IntEnum

import numpy as np

from xlgen.book import NEWTON, Book
from xlgen.inputs import PENALTY
from xlgen.layout import phrases
from xlgen.workings import formulas, matrices
from xlgen.workings.design import Design
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples


class Status(IntEnum):
    """Of the fit. The first that applies is reported. Up to PARTIAL there is a fit."""

    OK = 0
    PARTIAL = 1
    BAD_INPUT = 2
    NO_DATA = 3
    ONE_CLASS = 4
    SEPARATED = 5
    NOT_CONVERGED = 6


class Terms:
    def __init__(self, book: Book) -> None:
        samples, design, section = (
            book.ask(Samples),
            book.ask(Design),
            book.section("terms", NEWTON),
        )
        penalty, count, positives = book.checked(PENALTY), samples.count, samples.positives
        self.names = section.add(
            phrases.column("newton_terms", book.ask(Names).terms_with_intercept)
        )
        obstacles = {
            Status.BAD_INPUT: (f"ISERROR({count}+{penalty})", False),
            Status.NO_DATA: (f"{count}=0", not count.number),
            Status.ONE_CLASS: (
                f"OR({positives}=0,{positives}={count})",
                positives.number in (0, count.number),
            ),
        }
        # The status that keeps Newton's method from starting, or 0.
        self.obstacle = section.calc(
            "newton_obstacle",
            formulas.first_that_holds({key: test for key, (test, _) in obstacles.items()}, 0),
            next((key for key, (_, holds) in obstacles.items() if holds), 0),
        )
        self.varies = section.calc(
            "newton_varies",
            ["1", *(f"[{design.varies}(1,{j})]" for j in book.columns)],
            np.append(1, design.varies.values),
        )
        self.rank = rank = matrices.Rank(book, section, "terms", design.gram, self.varies)
        # A penalty gives even a redundant term an estimate.
        self.free = section.calc(
            "newton_free",
            f"IF({penalty}>0,[{self.varies}],[{rank.independent}])",
            (self.varies if penalty.values else rank.independent).values,
        )
        # The penalty is on the slopes of standardised inputs.
        self.penalty = section.calc(
            "newton_penalty",
            ["0", *(f"{penalty}*[{design.spread}(1,{j})]^2*[{self.free}]" for j in book.columns)],
            penalty.values * np.append(0, design.spread.values**2) * self.free.values,
            magnitude=0,
        )
        diagonal = np.diag(rank.inverse.values)
        # Each input's variance inflation factor, or 0 if it is redundant.
        self.inflation = section.calc(
            "newton_vif",
            [
                f"[{rank.independent}({j})]*[{rank.inverse}({j},{j})]*(1-[{rank.scaled}(1,{j})]^2)"
                for j in range(2, book.inputs + 2)
            ],
            (rank.independent.values * diagonal * (1 - rank.scaled.values[0] ** 2))[1:],
            magnitude=diagonal[1:],
        )
