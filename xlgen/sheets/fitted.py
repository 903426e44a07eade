"""Cells that exist only when there is a fit, and stay blank otherwise."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xlgen.engine.logistic import Floats
from xlgen.engine.newton import Status
from xlgen.sheets.book import Book
from xlgen.sheets.page import Calc
from xlgen.xlsx.resolve import quote

HAS_FIT = f"fit_code={Status.OK}"
UNDEFINED = "–"
_INFINITE = "∞"
_LARGEST_EXPONENT = 700


def if_fitted(
    book: Book,
    name: str,
    formula: str | Sequence[str],
    values: Callable[[], Any],
    rows: int = 1,
    array_rows: int = 0,
    scale: ArrayLike = 1.0,
) -> Calc:
    """`values` is called only if there is a fit."""
    guard = f'IF({HAS_FIT},{{}},"")'.format
    guarded = guard(formula) if isinstance(formula, str) else [guard(row) for row in formula]
    if book.study.fit.ok:
        return Calc(name, guarded, values(), array_rows, scale)
    return Calc(name, guarded, np.full(rows, "", dtype=object), array_rows)


def exponential(power: str) -> str:
    return f"IF({power}<{_LARGEST_EXPONENT},EXP({power}),{quote(_INFINITE)})"


def exponentials(powers: Floats | float) -> list[float | str]:
    return [np.exp(p) if p < _LARGEST_EXPONENT else _INFINITE for p in np.atleast_1d(powers)]
