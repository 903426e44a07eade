"""The formulas for `engine/matrices.py`. The texts are pieces of array formulas."""

from itertools import pairwise

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.engine import matrices
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.layout.section import Section
from xlgen.results import Recurrence
from xlgen.workings.workarounds import exceeds

IDENTITY, LOWER_HALF = "term_identity", "term_lower_half"
# With fewer rows per column, putting a Gram matrix together from bands costs more than it saves.
_LEAST_ROWS_PER_COLUMN = 20


def constants(book: Book) -> None:
    section, size = book.section("statistics"), book.inputs + 1
    section.add(Fixed(IDENTITY, np.eye(size)))
    section.add(Fixed(LOWER_HALF, lower_half(np.ones((size, size)))))


def lower_half(matrix: Floats) -> Floats:
    """The triangle that gives a symmetric matrix when it is added to its own transpose."""
    return np.asarray(np.tril(matrix) - np.diag(np.diag(matrix)) / 2)


def mirrored(half: object) -> str:
    return f"({half}+TRANSPOSE({half}))"


def lower_gram(design: Named, weights: object) -> str:
    """XᵀWX, but right only on and below the diagonal, which takes up to half of the work away.

    Each band of its rows is worked out as far as the diagonal, and slices of the identity put the
    band in its place. Every band reads the design again, so there are few of them.
    """
    rows, size = design.values.shape
    bands = round(size**0.5 / 2) if rows >= _LEAST_ROWS_PER_COLUMN * size else 1
    if bands == 1:
        return f"MMULT(TRANSPOSE({design}*({weights})),{design})"

    def band(before: int, last: int) -> str:
        own, so_far = f"{before + 1}:{last}", f"1:{last}"
        sums = f"MMULT(TRANSPOSE([{design}(:,{own})]*({weights})),[{design}(:,{so_far})])"
        return f"MMULT([{IDENTITY}(:,{own})],MMULT({sums},[{IDENTITY}({so_far},:)]))"

    ends = (size * i // bands for i in range(bands + 1))
    return f"({'+'.join(band(*each) for each in pairwise(ends))})"


def symmetric(section: Section, name: str, lower: str, exact: Floats, magnitude: Floats) -> Calc:
    """Add a symmetric matrix, from a formula that is right on and below its diagonal."""
    half = section.calc(
        f"{name}_half",
        f"{lower}*{LOWER_HALF}",
        lower_half(exact),
        magnitude=magnitude,
        array="whole",
    )
    return from_half(section, name, half)


def from_half(section: Section, name: str, half: Calc) -> Calc:
    """Add the symmetric matrix whose lower half some cells hold."""
    whole = half.values + half.values.T
    return section.calc(name, mirrored(half), whole, magnitude=0, array="whole")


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
