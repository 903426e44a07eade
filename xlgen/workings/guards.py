"""Cells that stay blank wherever the fit gives them nothing to show. A sheet places them."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from xlgen.book import Book
from xlgen.engine.logistic import LARGEST_EXPONENT
from xlgen.layout.page import Calc, Details
from xlgen.workings.formulas import INFINITE
from xlgen.xlsx.resolve import quote

# The magnitude of a p value or a quantile. Programs work out distributions to only about 1e-10.
DISTRIBUTION = 1e3


def only_if(
    book: Book,
    condition: str,
    name: str,
    formula: str | Sequence[str],
    values: ArrayLike,
    **details: Unpack[Details],
) -> Calc:
    """The values must be NaN wherever the condition fails."""

    def guard(template: str) -> str:
        return f'IF({condition},{template},"")'

    guarded = guard(formula) if isinstance(formula, str) else list(map(guard, formula))
    details.setdefault("otherwise", "")
    return book.calc(name, guarded, values, **details)


def given(
    book: Book,
    flag: Calc,
    name: str,
    formula: str | Sequence[str],
    values: ArrayLike,
    **details: Unpack[Details],
) -> Calc:
    """Cells that hold something only while a flag is 1."""
    shown = np.where(flag.number, values, np.nan)
    return only_if(book, f"{flag}=1", name, formula, shown, **details)


def exponential(
    book: Book, condition: str, name: str, power: str | list[str], powers: ArrayLike
) -> Calc:
    """The powers are NaN wherever the condition fails. A row with no `power` stays blank."""
    too_large = np.asarray(powers) >= LARGEST_EXPONENT
    values = np.exp(np.where(too_large, np.nan, powers))

    def template(own: str) -> str:
        return f"IF({own}<{LARGEST_EXPONENT},EXP({own}),{quote(INFINITE)})" if own else '""'

    return only_if(
        book,
        condition,
        name,
        template(power) if isinstance(power, str) else list(map(template, power)),
        values,
        # EXP turns the rounding of its argument into a share of its result.
        magnitude=values * np.abs(powers) * 1e-2,
        otherwise=np.where(np.atleast_1d(too_large), INFINITE, "").astype(object),
    )
