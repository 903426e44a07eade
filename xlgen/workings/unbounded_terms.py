"""The terms with no finite estimate: those that only perfectly predicted rows bear on."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import NEWTON, Book
from xlgen.engine import separation
from xlgen.engine.matrices import LEAST_COMPONENT, changes_z, gram, null_space, without_rounding
from xlgen.layout.page import Fixed
from xlgen.workings import matrices
from xlgen.workings.decided_rows import DecidedRows
from xlgen.workings.design import Design
from xlgen.workings.formulas import largest_size
from xlgen.workings.newton import Newton
from xlgen.workings.samples import Samples
from xlgen.workings.terms import Terms
from xlgen.workings.workarounds import exceeds


class UnboundedTerms:
    def __init__(self, book: Book) -> None:
        self._book, self._newton, self._design = book, book.ask(Newton), book.ask(Design).matrix
        self._section = book.section("unbounded", NEWTON)
        self._find_null_space()
        self._prove_separation()

    def _find_null_space(self) -> None:
        """Of the rows that are not predicted perfectly. The likelihood is flat along it."""
        book, calc, newton, design = self._book, self._section.calc, self._newton, self._design
        terms, count = book.ask(Terms), book.ask(Samples).training.count
        is_perfect = separation.is_perfect(newton.errors.values, newton.last_decrement.number)
        bound = f"({newton.last_decrement}*{separation.PERFECT_WITHIN})"
        imperfect = f"({exceeds(newton.errors, bound)})"
        # A sample's error is more than exp(-|z|)/2.
        may_be_any = f"IF({newton.testable}=1,{largest_size(newton.z)}>-LN(2*{bound}),FALSE)"
        perfect = calc(
            "perfect_samples",
            f"IF({may_be_any},SUM({count}*(1-{imperfect})),0)",
            count.values @ is_perfect * newton.testable.number,
            array="whole",
        )
        of_all = book.ask(Design).gram
        exact = of_all.values
        if perfect.number:
            exact = gram(design.values, count.values * ~is_perfect)
        lower = matrices.lower_gram(design, f"{count}*{imperfect}")
        others = matrices.symmetric(
            self._section,
            "imperfect_gram",
            f"IF({perfect}>0,{lower},{of_all})",
            exact,
            magnitude=matrices.gram_magnitude(exact),
        )
        candidates = terms.rank.independent
        self.rank = rank = matrices.Rank(book, self._section, "imperfect", others, candidates)
        bounded, inverse = rank.independent, rank.inverse
        explained = f"MMULT({inverse}*{bounded},{rank.scaled})"
        lost = candidates.values - bounded.values
        rough = calc(
            "null_space_rough",
            f"({matrices.IDENTITY}-{explained})*TRANSPOSE({candidates}-{bounded})",
            null_space(rank.scaled.values, inverse.values, bounded.values, lost),
            magnitude=1 + np.abs(inverse.values).sum(axis=1)[:, None],
            array="whole",
        )
        # A term whose row here is not all 0 has no estimate.
        self.null_space = calc(
            "null_space",
            f"{rough}*(ABS({rough})>{LEAST_COMPONENT:G})",
            without_rounding(rough.values),
            magnitude=0,
            array="whole",
        )

    def _prove_separation(self) -> None:
        section, design, step = self._section, self._design, self._newton.last_step
        (count, ones), factors = self._book.ask(DecidedRows).rest, self.rank.factors
        weights = section.add(Fixed("null_weights", separation.generic_weights(len(step.values))))
        vector = section.calc(
            "null_vector",
            f"{factors}*MMULT({self.null_space},{weights})",
            factors.values * (self.null_space.values @ weights.values),
            magnitude=factors.values * (np.abs(self.null_space.values) @ weights.values),
            array="whole",
        )
        moved = (
            f"SIGN(ABS(MMULT({design},{vector}))"
            f"-{LEAST_COMPONENT:G}*MMULT(ABS({design}),ABS({vector})))>0"
        )
        no_gain = f"SIGN(2*{ones}-{count})*MMULT({design},{step})<={separation.LEAST_Z_GAIN}"
        # While this is above 0, the null space may hold a finite optimum that is too flat to find.
        self.counterexamples = section.calc(
            "null_counterexamples",
            f"IF(SUMSQ({self.null_space})>0,SUM(SIGN({count})*({moved})*({no_gain})),0)",
            separation.counterexamples(
                design.values, count.values, ones.values, vector.values, step.values
            ),
            array="whole",
        )

    def is_estimable(self, row: Floats) -> bool:
        """Whether the fit gives a row of the design a finite z."""
        return not changes_z(row * self.rank.factors.values, self.null_space.values).any()

    def is_estimable_formula(self, row: object) -> str:
        """The row is set in a column. Array-entered."""
        scaled = f"{row}*{self.rank.factors}"
        change = f"ABS(MMULT(TRANSPOSE({scaled}),{self.null_space}))"
        size = f"MMULT(TRANSPOSE(ABS({scaled})),ABS({self.null_space}))"
        return f"MAX(SIGN({change}-{LEAST_COMPONENT:G}*{size}))<1"
