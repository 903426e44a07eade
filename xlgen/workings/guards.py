"""Cells that stay blank wherever the fit gives them nothing to show."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xlgen.book import Book
from xlgen.engine.logistic import LARGEST_EXPONENT
from xlgen.layout.page import Calc
from xlgen.results import Result
from xlgen.workings.formulas import INFINITE
from xlgen.xlsx.resolve import quote


def only_if(condition: str, result: Result, formula: str | Sequence[str], **details: Any) -> Calc:
    """The result is NaN wherever the condition fails."""

    def guard(template: str) -> str:
        return f'IF({condition},{template},"")'

    guarded = guard(formula) if isinstance(formula, str) else list(map(guard, formula))
    return Calc.of(result, guarded, **{"otherwise": "", **details})


def given(
    book: Book, flag: Calc, name: str, formula: str, values: ArrayLike, magnitude: ArrayLike = 1.0
) -> Calc:
    """Cells that hold something only while a flag is 1."""
    result = book.result(name, np.where(flag.number, values, np.nan), magnitude)
    return only_if(f"{flag}=1", result, formula)


def exponential(
    book: Book, name: str, condition: str, power: str | list[str], powers: ArrayLike
) -> Calc:
    """The powers are NaN wherever the condition fails. A row with no `power` stays blank."""
    too_large = np.asarray(powers) >= LARGEST_EXPONENT
    values = np.exp(np.where(too_large, np.nan, powers))
    result = book.result(name, values, values * np.abs(powers) * 1e-2)

    def template(own: str) -> str:
        return f"IF({own}<{LARGEST_EXPONENT},EXP({own}),{quote(INFINITE)})" if own else '""'

    formula = template(power) if isinstance(power, str) else list(map(template, power))
    texts = np.where(np.atleast_1d(too_large), INFINITE, "").astype(object)
    return only_if(condition, result, formula, otherwise=texts)
