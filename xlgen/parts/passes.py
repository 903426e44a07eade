"""Formulas that pass over all the data. Each must be array-entered.

These are where a spreadsheet spends its time, so each reads the design as seldom as it can.
"""

from xlgen.engine.logistic import LARGEST_EXPONENT
from xlgen.parts.book import Book
from xlgen.study.rows import Weights

# A 1 and the centred inputs, for each row; and the inputs alone.
DESIGN, CENTRED = "row_design", "row_centred"
# Each row's training samples, and beside them its held-out ones.
SPLIT = "row_split"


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


def largest_z(book: Book, beta: str, in_any_row: bool = False) -> str:
    """No training sample's z is larger in size than this; or, if asked, no row's at all."""
    sizes = book.samples.extent if in_any_row else book.samples.reach
    return f"MAX(MMULT({sizes},ABS({beta})))"


def _safe_totals(book: Book, z: str, among: Weights) -> str:
    return f"MMULT(TRANSPOSE({book.rows.complete}),{row_errors(z, among)})"


def _plain_if_possible(
    book: Book, z: str, weights: object, lean: str, bound: str, safe: str
) -> str:
    """The safe form needs z three times, so the plain one is used wherever it cannot overflow.
    `lean` is negative in the rows where t = 1."""
    if book.rows.has_trials:
        return safe
    plain = f"MMULT(TRANSPOSE({weights}),LN(1+EXP(SIGN({lean})*{z})))"
    return f"IF({bound}<{LARGEST_EXPONENT},{plain},{safe})"


def total_errors(book: Book, z: str, among: Weights, largest: str) -> str:
    """A row with the total error for each column of z."""
    count, ones = among
    safe = _safe_totals(book, z, among)
    return _plain_if_possible(book, z, count, f"{count}-2*{ones}", largest, safe)


def split_errors(book: Book, weights: str) -> str:
    """For each row of weights, the total error of the training samples and of the held-out ones.
    One pass serves for both."""
    rows, beta = book.rows, coefficients(book, weights)
    z, largest = f"MMULT({DESIGN},{beta})", largest_z(book, beta, in_any_row=True)
    held = f"IF({rows.held_count}>0,{_safe_totals(book, z, rows.held)},0)"
    safe = f"{_safe_totals(book, z, rows.training)}*{{1;0}}+{held}*{{0;1}}"
    lean = f"{rows.samples}-2*({rows.training.ones}+{rows.held.ones})"
    return f"TRANSPOSE({_plain_if_possible(book, z, SPLIT, lean, largest, safe)})"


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
