"""What a model makes of each row of Data: its probability and its class."""

from typing import NamedTuple

import numpy as np

from xlgen.arrays import Mask
from xlgen.book import PREDICTIONS, Book
from xlgen.engine import logistic
from xlgen.inputs import THRESHOLD
from xlgen.layout.page import Calc
from xlgen.layout.section import Section
from xlgen.workings import formulas
from xlgen.workings.design import Design
from xlgen.workings.rows import Rows
from xlgen.workings.sgd import Sgd


class Predictions(NamedTuple):
    """Only z is a number where a row has no prediction."""

    z: Calc
    y: Calc
    predicted: Calc


def least_probability(book: Book) -> Calc:
    """The lowest y of class 1. A class goes by y rounded to 12 decimals, so this is half a step
    below the first such number that reaches the threshold."""
    threshold, step = book.checked(THRESHOLD), 1e-12
    rounded, value = f"ROUND({threshold},12)", np.round(threshold.number, 12)
    return book.section("scores").calc(
        "least_probability",
        f"{rounded}+IF({rounded}<{threshold},1,-1)*{step / 2:G}",
        value + (1 if value < threshold.number else -1) * step / 2,
    )


def from_z(
    book: Book, section: Section, names: tuple[str, str], z: Calc, test: str, known: Mask
) -> Predictions:
    """`names` are those of y and the class. `test` is 1 in the rows that are `known`. It is
    part of an array formula."""
    y = section.calc(
        names[0],
        f'IF({test},{formulas.exact_sigmoids(z)},"")',
        np.where(known, logistic.sigmoid(z.values), np.nan),
        otherwise="",
        array="whole",
    )
    predicted = section.calc(
        names[1],
        f'IF({test},1*({y}>={book.ask(least_probability)}),"")',
        np.where(known, logistic.classify(y.values, book.typed(THRESHOLD)), np.nan),
        otherwise="",
        array="whole",
    )
    return Predictions(z, y, predicted)


def after_sgd(book: Book) -> Predictions:
    design, complete = book.ask(Design), book.ask(Rows).complete
    section, final = book.section("after_sgd", PREDICTIONS), book.ask(Sgd).final
    z = section.calc(
        "trained_z",
        design.z_formula(f"[sgd_weights({book.plan.steps},:)]"),
        design.z(final),
        magnitude=design.z_magnitude(final),
        array="whole",
    )
    names = "trained_y", "trained_class"
    found = from_z(book, section, names, z, complete.name, complete.values == 1)
    for name, column in (("sample_y", found.y), ("sample_class", found.predicted)):
        area = section.area(column)
        section.page.name(name, area._replace(height=book.plan.rows or area.height))
    return found
