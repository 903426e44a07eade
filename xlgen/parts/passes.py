"""Formulas that pass over all the data. Each must be array-entered.

These are where a spreadsheet spends its time, so each reads the design as seldom as it can.
"""

from xlgen.engine.logistic import LARGEST_EXPONENT
from xlgen.parts.book import Book
from xlgen.study.rows import Weights

# A 1 and the centred inputs, for each row; and the inputs alone.
DESIGN, CENTRED = "row_design", "row_centred"


def sigmoids(z: object) -> str:
    # MAX does not work element by element.
    return f"(1+TANH({z}/2))/2"


def row_errors(z: object, among: Weights) -> str:
    """Each row's error, in a form that cannot overflow."""
    count, ones = among
    return f"({count}*LN(1+EXP(-ABS({z})))+(ABS({z})*{count}+{z}*({count}-2*{ones}))/2)"


def coefficients(book: Book, weights: str) -> str:
    """From rows of SGD's weights to columns of coefficients for the design."""
    return f"MMULT({book.samples.mapping},TRANSPOSE({weights}))"


def largest_z(book: Book, beta: str) -> str:
    """No training sample's z is larger in size than this."""
    return f"MAX(MMULT({book.samples.reach},ABS({beta})))"


def total_errors(book: Book, z: str, among: Weights, largest: str = "") -> str:
    """A row with the total error for each column of z.

    The safe form needs z three times, so the plain one is used wherever it cannot overflow.
    """
    count, ones = among
    safe = f"MMULT(TRANSPOSE({book.rows.complete}),{row_errors(z, among)})"
    if book.rows.has_trials or not largest:
        return safe
    plain = f"MMULT(TRANSPOSE({count}),LN(1+EXP(SIGN({count}-2*{ones})*{z})))"
    return f"IF({largest}<{LARGEST_EXPONENT},{plain},{safe})"


def mean_errors(book: Book, weights: str) -> str:
    """A column with the training samples' mean error for each row of weights, bias last."""
    beta, rows = coefficients(book, weights), book.rows
    totals = total_errors(book, f"MMULT({DESIGN},{beta})", rows.training, largest_z(book, beta))
    return f"TRANSPOSE({totals})/{rows.divisor}"


def gradient(book: Book, weights: str) -> str:
    """A row with the slope of the training samples' mean error along each of a row of weights."""
    count, ones = book.rows.training
    z = f"MMULT({DESIGN},{coefficients(book, weights)})"
    sums = f"MMULT(TRANSPOSE({count}*{sigmoids(z)}-{ones}),{DESIGN})"
    return f"MMULT({sums},{book.samples.mapping})/{book.rows.divisor}"
