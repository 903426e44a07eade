"""The fit as a whole: the likelihood-ratio test, pseudo R² and the information criteria."""

import numpy as np

from xlgen.book import Book
from xlgen.workings import guards
from xlgen.workings.fit import Fit
from xlgen.workings.samples import Samples


class ModelStatistics:
    """Single cells, for Fit and Report to place."""

    def __init__(self, book: Book) -> None:
        fit, samples = book.ask(Fit), book.ask(Samples)
        n, events, loglik, found = samples.count, samples.positives, fit.loglik, fit.summary
        self.null_loglik = null = guards.given(
            book,
            fit.exists,
            "fit_null_loglik",
            f"{events}*LN({events}/{n})+({n}-{events})*LN(1-{events}/{n})",
            found.null_loglik,
            magnitude=n.number,
        )
        ratio, terms = f"MAX(2*({loglik}-{null}),0)", f"({fit.degrees}+1)"
        self.chi_square, self.aic, self.bic = (
            guards.given(book, fit.testable, name, formula, value, magnitude=n.number)
            for name, formula, value in (
                ("fit_chi_square", ratio, found.chi_square),
                ("fit_aic", f"2*{terms}-2*{loglik}", found.aic),
                ("fit_bic", f"LN({n})*{terms}-2*{loglik}", found.bic),
            )
        )
        self.chi_square_p = guards.only_if(
            book,
            f"IF({fit.testable}=1,{fit.degrees}>0,FALSE)",
            "fit_chi_square_p",
            f"CHIDIST({self.chi_square},{fit.degrees})",
            found.chi_square_p if fit.testable.number else np.nan,
            # Near a statistic of 0, p magnifies its rounding to the square root.
            magnitude=guards.DISTRIBUTION * n.number**0.5,
        )
        self.mcfadden = guards.given(
            book, fit.exists, "fit_mcfadden", f"1-{loglik}/{null}", found.mcfadden
        )
        self.nagelkerke = guards.given(
            book,
            fit.exists,
            "fit_nagelkerke",
            f"(1-EXP(-{ratio}/{n}))/(1-EXP(2*{null}/{n}))",
            found.nagelkerke,
            # The denominator is small when events are rare.
            magnitude=-1 / np.expm1(2 * found.null_loglik / samples.divisor.number),
        )
