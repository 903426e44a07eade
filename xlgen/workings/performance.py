"""How well the fit predicts."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.layout.page import Calc
from xlgen.workings import formulas
from xlgen.workings.fit import Fit
from xlgen.workings.formulas import INFINITE
from xlgen.workings.samples import Samples
from xlgen.xlsx.resolve import quote

# Newton's method leaves an unbounded coefficient at about 25. A held-out sample this far on the
# wrong side of such a fit has an infinite error, and the size of z would only be an accident.
CONTRADICTED_Z = 15


def held_out_error(book: Book) -> Calc:
    """For a sheet to place. It is blank with no fit or no held-out samples."""
    fit, samples = book.ask(Fit), book.ask(Samples)
    z, (count, ones), total = fit.z, samples.held, samples.held_count
    worst = f"MAX(MAX({z}*({count}>{ones})),MAX(-{z}*({ones}>0)))"
    error = (
        f"IF(AND({fit.unbounded}>0,{worst}>{CONTRADICTED_Z}),{quote(INFINITE)},"
        f"SUM({formulas.row_errors(z, count, ones)})/{total})"
    )
    wrong_way = np.maximum(z.values * (count.values > ones.values), -z.values * (ones.values > 0))
    is_infinite = bool(fit.unbounded.number) and wrong_way.max() > CONTRADICTED_Z
    is_number = fit.ok and total.number and not is_infinite
    errors = logistic.row_errors(z.values, count.values, ones.values)
    return book.calc(
        "test_error",
        f'IF(IF({fit.exists}=1,{total}>0,FALSE),{error},"")',
        errors.sum() / total.number if is_number else np.nan,
        otherwise=INFINITE * bool(is_infinite),
        array="whole",
    )
