"""The maximum-likelihood fit: its status, each term's state, and the coefficients.

The steps before this are `Terms`, `DecidedRows`, `Newton` and `UnboundedTerms`. None depends on eta
or on the start weights, so changing those works out no fit again. The intercept comes first.
"""

from enum import IntEnum
from functools import cached_property

import numpy as np

from xlgen.book import NEWTON, Book
from xlgen.engine import inference
from xlgen.inputs import PENALTY
from xlgen.layout.page import Calc
from xlgen.workings import formulas
from xlgen.workings.decided_rows import DecidedRows
from xlgen.workings.design import Design
from xlgen.workings.newton import Newton
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.terms import Status, Terms
from xlgen.workings.unbounded_terms import UnboundedTerms


class State(IntEnum):
    """Of a term. The first that applies after ESTIMATED is reported."""

    ESTIMATED = 0
    OFF = 1
    EMPTY = 2
    NO_FIT = 3
    CONSTANT = 4
    REDUNDANT = 5
    # Only samples that are predicted perfectly bear on it, so the likelihood is flat to every
    # digit. Whether it has a finite peak far out is not known.
    UNDETERMINED = 6
    UNBOUNDED = 7


class Fit:
    def __init__(self, book: Book) -> None:
        self._book, self._samples, newton = book, book.ask(Samples), book.ask(Newton)
        self.exists, self.testable, self.ok = (
            newton.exists,
            newton.testable,
            not newton.failure.number,
        )
        self.beta, self.z, self._total_error = newton.beta, newton.z, newton.total_error
        self.penalty: float = book.typed(PENALTY)
        book.ask(UnboundedTerms)
        self._section, centre = book.section("verdict", NEWTON), book.ask(Design).centre
        # The row of the design at which every input is 0. Its z is the intercept.
        self.origin = self._section.calc(
            "newton_origin",
            ["1", *(f"-[{centre}(1,{j})]" for j in book.columns)],
            np.append(1, -centre.values),
            magnitude=0,
        )
        self._find_states()
        self._sum_up()

    def _find_states(self) -> None:
        book, rows, terms = self._book, self._book.ask(Rows), self._book.ask(Terms)
        search, direction = book.ask(UnboundedTerms), book.ask(DecidedRows).direction
        no_fit, unproven = f"{self.exists}=0", f"{search.counterexamples}>0"
        lost = f"NOT({search.is_estimable_formula(self.origin)})"
        tests = [
            {
                State.NO_FIT: no_fit,
                State.UNDETERMINED: f"AND({lost},{unproven})",
                State.UNBOUNDED: lost,
            }
        ]
        lost = f"SUMSQ([{search.null_space}(k,:)])>0"
        switched_off = list(map(rows.values.is_switched_off, rows.terms))
        tests += [
            {
                State.OFF: is_off,
                State.EMPTY: f"IFERROR([{rows.term_on}(1,{j})]=0,FALSE)",
                State.NO_FIT: no_fit,
                State.CONSTANT: f"[{terms.varies}]=0",
                State.REDUNDANT: f"[{terms.free}]=0",
                State.UNDETERMINED: f"AND({lost},{unproven},[{direction}({j})]=0)",
                State.UNBOUNDED: lost,
            }
            for j, (is_off, _) in enumerate(switched_off, 1)
        ]
        is_lost = np.asarray(search.null_space.values.any(axis=1))
        is_lost[0] = not search.is_estimable(self.origin.values)
        # An input that decides rows alone needs no other proof.
        is_unproven = (np.append(0, direction.values) == 0) & bool(search.counterexamples.number)
        holds = {
            State.OFF: np.array([False, *(is_off for _, is_off in switched_off)]),
            State.EMPTY: np.append(1, rows.term_on.values) == 0,
            State.NO_FIT: np.full(len(is_lost), not self.ok),
            State.CONSTANT: terms.varies.values == 0,
            State.REDUNDANT: terms.free.values == 0,
            State.UNDETERMINED: is_lost & is_unproven,
            State.UNBOUNDED: is_lost,
        }
        self.states = self._section.calc(
            "fit_state",
            [formulas.first_that_holds(each, State.ESTIMATED) for each in tests],
            np.select(list(holds.values()), list(holds), State.ESTIMATED),
            array="rows",
        )
        self.estimated = self.states.values == State.ESTIMATED

    def _sum_up(self) -> None:
        calc, states, failure = self._section.calc, self.states, self._book.ask(Newton).failure
        count, free = self._samples.count, self._book.ask(Terms).free

        def terms_beyond(name: str, state: State) -> Calc:
            return calc(name, f"SUMPRODUCT(({states}>{state})*1)", (states.values > state).sum())

        # How many terms in use have no estimate, and how many of those are due to separation.
        self.lacking = terms_beyond("fit_lacking", State.NO_FIT)
        self.unbounded = terms_beyond("fit_unbounded", State.REDUNDANT)
        self.status = Status(int(failure.number or min(self.lacking.number, 1)))
        self.code = calc(
            "fit_code", f"IF({failure}>0,{failure},MIN({self.lacking},1))", self.status
        )
        self.degrees = calc("fit_degrees", f"SUM({free})-1", free.values.sum() - 1)
        lowest = self._total_error.number / count.number if self.testable.number else np.nan
        perfect = f"OR({self.code}={Status.ONE_CLASS},{self.code}={Status.SEPARATED})"
        # The lowest mean error that any weights reach or approach, if that is known.
        self.lowest_error = calc(
            "fit_lowest",
            f'IF({perfect},0,IF({self.testable}=1,{self._total_error}/{count},""))',
            0 if self.status in (Status.ONE_CLASS, Status.SEPARATED) else lowest,
            otherwise="",
        )

    @cached_property
    def coefficients(self) -> Calc:
        """In the data's units, for the Fit sheet to place."""
        beta, origin = self.beta.values, self.origin.values
        each = [f"SUMPRODUCT({self.origin},{self.beta})", *[f"[{self.beta}]"] * self._book.inputs]
        spread = self._book.ask(Design).spread.values
        return self._book.calc(
            "fit_coef",
            [f'IF([{self.states}]=0,{formula},"")' for formula in each],
            np.where(self.estimated, np.append(origin @ beta, beta[1:]), np.nan),
            magnitude=np.append(1 + np.abs(origin) @ np.abs(beta), 1 / spread),
            otherwise="",
        )

    @cached_property
    def loglik(self) -> Calc:
        """For the Fit sheet to place."""
        return self._book.calc(
            "fit_loglik",
            f'IF({self.exists}=1,-{self._total_error},"")',
            -self._total_error.number if self.ok else np.nan,
            magnitude=self._samples.size,
            otherwise="",
        )

    @cached_property
    def summary(self) -> inference.Summary:
        if not self.ok:
            return inference.Summary(*[np.nan] * len(inference.Summary._fields))
        counts = self._samples.size, self._samples.positives.number
        return inference.summarise(self.loglik.number, *counts, int(self.degrees.number))
