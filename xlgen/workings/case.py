"""The fit's prediction for one case, which the user types in."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.engine.separation import INFINITE_Z
from xlgen.inputs import THRESHOLD, Input, reference_input
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Entry, Phrase
from xlgen.rules import NUMBER
from xlgen.workings import encoding, formulas, guards
from xlgen.workings.covariance import Covariance
from xlgen.workings.decided_rows import DecidedRows
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.odds_ratios import critical_z
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.unbounded_terms import UnboundedTerms


def typed_case(book: Book) -> list[Entry]:
    """A typical case at first: each number's median, and each category's reference level."""
    design, entries = book.ask(Design), []
    for i, field in enumerate(book.data.features, 1):
        if field.levels:
            cell = reference_input(i, field)
            rule, default, trial = cell.rule, field.levels[field.reference], cell.trial
        else:
            j = book.ask(Rows).value_column(field) - 1
            median = float(f"{design.centre.values[0, j]:.12g}")
            rule, default, trial = NUMBER, median, median + design.spread.values[0, j] / 3
        cell = Input(f"new_case_{i}", rule, default, trial, free=True, label="calculator.value")
        entries.append(book.entry(cell))
    return entries


def model_columns(book: Book) -> Calc:
    typed, section = book.ask(typed_case), book.section("case")
    cells = [np.array([entry.values], dtype=object) for entry in typed]
    encoded = encoding.encode(book.data.features, book.ask(Rows).on.values, cells)
    names = [entry.name for entry in typed]
    return section.add(encoding.model_columns(book, section, "case", names, encoded))


class Case:
    def __init__(self, book: Book) -> None:
        design, fit, section = book.ask(Design), book.ask(Fit), book.section("case")
        x, calc = book.ask(model_columns), section.calc
        self.complete = complete = calc(
            "case_complete", f"IF(COUNT({x})={book.inputs},1,0)", not np.isnan(x.values).any()
        )
        # 1 if the case has a probability.
        self.known = known = calc(
            "case_known", f"{complete}*{fit.exists}", complete.number * fit.ok
        )
        centred = calc(
            "case_centred",
            f"IF({complete}=1,[{x}]-[{design.centre}],0)",
            np.nan_to_num(x.values - design.centre.values) * complete.number,
            magnitude=np.abs(design.centre.values) * 1e-4,
        )
        row = calc(
            "case_design",
            ["1", *(f"[{centred}(1,{j})]" for j in book.columns)],
            np.append(1, centred.values),
            magnitude=0,
        )
        decided, search = book.ask(DecidedRows), book.ask(UnboundedTerms)
        forced = calc(
            "case_forced",
            f"IF({known}=1,SUM({decided.forced_class_formula(centred)}),0)",
            decided.forced_class(centred.values[0]) * known.number,
            array="whole",
        )
        # 1 if it has a finite logit.
        self.finite = finite = calc(
            "case_finite",
            f"IF({known}=1,IF(AND({forced}=0,{search.is_estimable_formula(row)}),1,0),0)",
            known.number and not forced.number and search.is_estimable(row.values),
            array="whole",
        )
        # 1 if it has an interval.
        self.tested = tested = calc(
            "case_tested", f"{finite}*{fit.testable}", finite.number * fit.testable.number
        )
        self.z = calc(
            "case_z",
            f"IF({known}=1,IF({forced}=0,SUMPRODUCT({row},{fit.beta}),{INFINITE_Z}*{forced}),0)",
            known.number * (INFINITE_Z * forced.number or row.values @ fit.beta.values),
            magnitude=1 + np.abs(row.values) @ np.abs(fit.beta.values),
        )
        covariance = book.ask(Covariance)
        error, magnitude = covariance.standard_error(row.values) if tested.number else (0, 1)
        self.error = calc(
            "case_se",
            f"IF({tested}=1,{covariance.standard_error_formula(row)},0)",
            error,
            magnitude=magnitude,
            array="whole",
        )
        self.x, self.centred = x, centred
        # How many of its inputs lie beyond the training data.
        self.outside = calc(
            "case_outside",
            f"IF({known}=1,SUM({design.beyond_formula(centred)}),0)",
            known.number * design.outside(centred.values)[0],
            array="whole",
        )


class Prediction:
    """What the fit makes of the case, for Calculator to place."""

    def __init__(self, book: Book) -> None:
        case, critical = book.ask(Case), book.ask(critical_z)
        z, margin = case.z, critical.number * case.error.number
        self.probability, self.low, self.high = (
            guards.given(book, flag, f"case_{key}", formulas.sigmoid(logit), logistic.sigmoid(at))
            for key, flag, logit, at in (
                ("probability", case.known, str(z), z.number),
                ("low", case.tested, f"{z}-{critical}*{case.error}", z.number - margin),
                ("high", case.tested, f"{z}+{critical}*{case.error}", z.number + margin),
            )
        )
        self.predicted = guards.given(
            book,
            case.known,
            "case_class",
            formulas.predicted_class(self.probability),
            logistic.classify(np.nan_to_num(self.probability.values), book.typed(THRESHOLD)),
        )
        samples = book.ask(Samples)
        self.base_rate = guards.given(
            book,
            book.ask(Fit).exists,
            "case_base_rate",
            f"{samples.positives}/{samples.count}",
            samples.positives.number / samples.divisor.number,
        )
        self.logit = guards.given(book, case.finite, "case_logit", str(z), z.number)
        self.odds = guards.exponential(
            book, f"{case.finite}=1", "case_odds", str(z), self.logit.number
        )


def caution(book: Book) -> Phrase:
    """Why the case has no probability or no interval, or why not to trust it."""
    case, fit, text = book.ask(Case), book.ask(Fit), phrases.NOTHING
    # The last that holds is shown.
    for key, condition, holds in (
        ("penalised", f"{fit.testable}=0", not fit.testable.number),
        ("unbounded", f"{case.finite}=0", not case.finite.number),
        ("outside", f"{case.outside}>0", case.outside.number),
        ("incomplete", f"{case.complete}=0", not case.complete.number),
        ("no_fit", f"{fit.exists}=0", not fit.ok),
    ):
        text = phrases.when(condition, holds, book.say(f"calculator.{key}"), text)
    return text
