"""The formulas for `engine/matrices.py`. All but `Rank` are pieces of array formulas."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import NEWTON, Book
from xlgen.engine import matrices
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.section import Section
from xlgen.results import Recurrence
from xlgen.workings.workarounds import exceeds

IDENTITY = "newton_identity"


def identity(book: Book) -> Fixed:
    return book.section("terms", NEWTON).add(Fixed(IDENTITY, np.eye(book.inputs + 1)))


def gram(design: object, weights: object) -> str:
    return f"MMULT(TRANSPOSE({design}*({weights})),{design})"


def gram_magnitude(matrix: Floats) -> Floats:
    sizes = np.sqrt(np.diag(matrix))
    return np.outer(sizes, sizes)


def root_or_one(diagonal: str) -> str:
    """What a column is divided by to equilibrate it."""
    return f"SQRT(1-SIGN({diagonal})+{diagonal})"


def scaled(matrix: object, factors: object) -> str:
    """A matrix with its rows and its columns multiplied by a vector."""
    return f"{matrix}*{factors}*TRANSPOSE({factors})"


def scaled_inverse(matrix: object, factors: object, ridge: str) -> str:
    return f"MINVERSE({scaled(matrix, factors)}+{IDENTITY}*{ridge})"


def inverse_magnitude(inverse: Floats) -> Floats:
    """For the inverse of an equilibrated matrix. Its rounding grows with the condition number."""
    sums = np.abs(inverse).sum(axis=1)
    return np.asarray(1 + 1e-3 * np.outer(sums, sums))


class Rank:
    """Which of the candidate terms are linearly independent, by a Cholesky factorisation of their
    Gram matrix in column order."""

    def __init__(self, book: Book, section: Section, scope: str, gram: Calc, candidates: Calc):
        book.ask(identity)
        self.factors = section.calc(
            f"{scope}_factors",
            f"[{candidates}]/{root_or_one(f'[{gram}(k,k)]')}",
            candidates.values * matrices.equilibration(gram.values),
            magnitude=0,
        )
        self.scaled = section.calc(
            f"{scope}_scaled",
            scaled(gram, self.factors),
            gram.values * np.outer(self.factors.values, self.factors.values),
            array="whole",
        )
        size, matrix = len(gram.values), self.scaled.values
        pivots, rows = (Recurrence(book.witness, f"{scope}_{x}", size) for x in ("pivot", "factor"))
        factor = np.zeros((size, size))
        for k in range(size):
            pivot = float(pivots.add(matrices.cholesky_pivot(matrix, factor, k), magnitude=1e-2))
            magnitude = 1 + 1e-3 / np.sqrt(max(pivot, matrices.LEAST_PIVOT))
            factor[k] = rows.add(matrices.cholesky_row(matrix, factor, k, pivot)[None], magnitude)
        left, above = pivots.result, f"[{rows.result}(:k-1,k)]"
        enough, own = exceeds(f"[{left}]", f"{matrices.LEAST_PIVOT:G}"), f"[{self.scaled}(k,:)]"
        rest = f"({own}-MMULT(TRANSPOSE({above}),[{rows.result}(:k-1,:)]))"
        section.add(Calc.of(left, f"[{self.scaled}(k,k)]-SUMSQ({above})"))
        section.add(
            Calc.of(rows.result, f"IF({enough},{rest}/SQRT([{left}]),{own}*0)", array="rows"),
            start=Fixed("", np.zeros((1, size))),
        )
        # 1 for each term that the earlier ones do not explain.
        self.independent = kept = section.calc(
            f"{scope}_independent", f"IF({enough},1,0)", left.values > matrices.LEAST_PIVOT
        )
        inverse = matrices.scaled_inverse(matrix, kept.values, 1 - kept.values)
        self.inverse = section.calc(
            f"{scope}_inverse",
            scaled_inverse(self.scaled, kept, f"(1-{kept})"),
            inverse,
            magnitude=inverse_magnitude(inverse),
            array="whole",
        )
