"""The covariance of the fit's coefficients, and their standard errors."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import NEWTON, Book
from xlgen.engine import inference
from xlgen.engine.matrices import equilibration
from xlgen.workings import matrices
from xlgen.workings.fit import Fit
from xlgen.workings.newton import Newton
from xlgen.workings.unbounded_terms import UnboundedTerms


class Covariance:
    """Its matrices are all 0 while tests do not hold."""

    def __init__(self, book: Book) -> None:
        fit, information = book.ask(Fit), book.ask(Newton).information
        section, testable = book.section("covariance", NEWTON), fit.testable
        bounded = book.ask(UnboundedTerms).rank.independent
        factors = section.calc(
            "fit_information_factors",
            f"IF({testable}=1,[{bounded}]/{matrices.root_or_one(f'[{information}(k,k)]')},0)",
            bounded.values * equilibration(information.values) * testable.number,
            magnitude=0,
        )
        ridge = f"(1-SIGN({factors})+{inference.COVARIANCE_RIDGE:G})"
        exact = inference.covariance(information.values, factors.values)
        scales = np.outer(factors.values, factors.values)
        self.matrix = section.calc(
            "fit_covariance",
            matrices.scaled(matrices.scaled_inverse(information, factors, ridge), factors),
            exact,
            magnitude=scales * matrices.inverse_magnitude(exact / np.where(scales, scales, 1)),
            array="whole",
        )

        # The design's inputs are centred, so the intercept is the z of another row, the origin.
        intercept, magnitude = self.standard_error(fit.origin.values)
        at_origin = section.calc(
            "fit_origin_se",
            self.standard_error_formula(fit.origin),
            intercept,
            magnitude=magnitude,
            array="whole",
        )
        errors = np.append(at_origin.values, np.sqrt(np.abs(np.diag(self.matrix.values)))[1:])
        cells = [at_origin.name, *[f"SQRT([{self.matrix}(k,k)])"] * book.inputs]
        # For the Fit sheet to place.
        self.standard_errors = book.calc(
            "fit_se",
            [f'IF(AND(ISNUMBER([{fit.coefficients}]),{testable}=1),{each},"")' for each in cells],
            np.where(fit.estimated & bool(testable.number), errors, np.nan),
            magnitude=np.append(magnitude, np.zeros(book.inputs)),
            otherwise="",
        )

    def standard_error(self, row: Floats) -> tuple[float, float]:
        """That of a design row's z, and its magnitude."""
        error = inference.standard_error(self.matrix.values, row)
        return error, float(np.abs(row) @ np.abs(self.matrix.values) @ np.abs(row)) / (error or 1)

    def standard_error_formula(self, row: object) -> str:
        """The row is set in a column. Array-entered."""
        return f"SQRT(MAX(SUM(MMULT({self.matrix},{row})*{row}),0))"
