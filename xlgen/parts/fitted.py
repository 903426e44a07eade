"""Cells that stand on the fit, and stay blank wherever it gives them nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xlgen.engine import rank
from xlgen.engine.logistic import LARGEST_EXPONENT
from xlgen.layout.page import Calc, Phrase
from xlgen.parts.book import Book
from xlgen.parts.formulas import INFINITE
from xlgen.results import Result
from xlgen.xlsx.resolve import quote


def terms(book: Book) -> list[Phrase]:
    return [book.say("term.intercept"), *book.terms]


def only_if(condition: str, result: Result, formula: str | Sequence[str], **details: Any) -> Calc:
    """The result is NaN wherever the condition fails."""

    def guard(template: str) -> str:
        return f'IF({condition},{template},"")'

    guarded = guard(formula) if isinstance(formula, str) else list(map(guard, formula))
    return Calc.of(result, guarded, **{"otherwise": "", **details})


def given(
    book: Book, flag: Result, name: str, formula: str, values: ArrayLike, scale: ArrayLike = 1.0
) -> Calc:
    """Cells that hold something only while a flag is 1."""
    result = book.result(name, np.where(flag.number, values, np.nan), scale)
    return only_if(f"{flag}=1", result, formula)


def exponential(book: Book, name: str, condition: str, power: str, powers: ArrayLike) -> Calc:
    """The powers are NaN wherever the condition fails."""
    too_large = np.asarray(powers) >= LARGEST_EXPONENT
    values = np.exp(np.where(too_large, np.nan, powers))
    result = book.result(name, values, values * np.abs(powers) * 1e-2)
    formula = f"IF({power}<{LARGEST_EXPONENT},EXP({power}),{quote(INFINITE)})"
    texts = np.where(np.atleast_1d(too_large), INFINITE, "").astype(object)
    return only_if(condition, result, formula, otherwise=texts)


def side(book: Book, beyond_cuts: str) -> str:
    """1 or -1 for each row that a column alone puts in a class. It must be array-entered."""
    return f"SIGN(MMULT(SIGN({beyond_cuts}),{book.study.fit.sign}))"


def estimable(book: Book, row: object) -> str:
    """Whether the fit gives a design row, set in a column, a finite logit. Array-entered."""
    fit = book.study.fit
    scaled = f"{row}*{fit.bound.unit}"
    drift = f"ABS(MMULT(TRANSPOSE({scaled}),{fit.flat}))"
    size = f"MMULT(TRANSPOSE(ABS({scaled})),ABS({fit.flat}))"
    return f"MAX(SIGN({drift}-{rank.LEAST_PART:G}*{size}))<1"


def standard_error(book: Book, row: object) -> str:
    """That of a design row's logit. Array-entered."""
    return f"SQRT(MAX(SUM(MMULT({book.study.fit.covariance},{row})*{row}),0))"
