"""The Fit sheet's prediction for a case that the user types in."""

from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.engine import logistic, newton
from xlgen.inputs import Input
from xlgen.layout import theme
from xlgen.layout.page import Calc, Entry
from xlgen.layout.panel import Panel
from xlgen.parts import encoding, fitted, formulas, phrases, row_states, settings
from xlgen.parts.book import Book
from xlgen.results import Result
from xlgen.rules import NUMBER
from xlgen.sheets.fit.coefficients import critical_z
from xlgen.study.encoding import encode


def _entries(book: Book) -> list[Entry]:
    """A typical case at first: each number's median, and each category's reference level."""
    entries = []
    for i, field in enumerate(book.data.features, 1):
        if field.levels:
            cell = settings.reference_input(i, field)
            rule, default, trial = cell.rule, field.levels[field.reference], cell.trial
        else:
            j = book.rows.value_column(field) - 1
            median = float(f"{book.samples.centre.values[0, j]:.12g}")
            rule, default, trial = NUMBER, median, median + book.samples.spread.values[0, j] / 3
        cell = Input(f"new_case_{i}", rule, default, trial, free=True, label="fit.new_case")
        entries.append(book.entry(cell))
    return entries


def entries(book: Book, panel: Panel) -> None:
    panel.text(book.words("fit.new_case"), theme.SAMPLE.heading)
    for field, entry in zip(book.data.features, book.part(_entries), strict=True):
        panel.page.enter(panel.row, panel.column, entry, settings.level_style(field))
        panel.gap()


class _Case(NamedTuple):
    complete: Result
    # Whether it has a probability; a finite logit; an interval.
    known: Result
    finite: Result
    tested: Result
    z: Result
    error: Result
    outside: Result


def _workings(book: Book) -> _Case:
    table, words, fit, samples, d = (
        book.tables["plots"],
        book.words,
        book.study.fit,
        book.samples,
        book.inputs,
    )
    typed, result = book.part(_entries), book.result
    cells = [np.array([entry.values], dtype=object) for entry in typed]
    encoded = encode(book.data.features, book.rows.on.values, cells)
    x = result("case_x", encoded.x.values, 0)
    complete = result("case_complete", not np.isnan(x.values).any())
    known = result("case_known", complete.number * fit.ok)
    centred = result(
        "case_centred",
        np.nan_to_num(x.values - samples.centre.values) * complete.number,
        np.abs(samples.centre.values) * 1e-4,
    )
    row = result("case_design", np.append(1, centred.values), 0)
    side = result(
        "case_side", newton.sides(centred.values[0], fit.cut.values, fit.sign.values) * known.number
    )
    finite = result(
        "case_finite", known.number and not side.number and fit.is_estimable(row.values)
    )
    tested = result("case_tested", finite.number * fit.testable.number)
    beta = fit.beta.values
    z = result(
        "case_z",
        known.number * (newton.DECIDED_Z * side.number or row.values @ beta),
        1 + np.abs(row.values) @ np.abs(beta),
    )
    error = result("case_se", *(fit.standard_error_at(row.values) if tested.number else (0, 1)))
    outside = result("case_outside", known.number * samples.outside(centred.values)[0])

    table.group(words("fit.prediction"))
    columns = encoding.model_columns(
        book, table, "case", [entry.name for entry in typed], encoded, x
    )
    table.add(book.numbered("x{j}"), "", theme.SAMPLE, columns, theme.AS_TYPED)
    shifted = Calc.of(centred, f"IF({complete}=1,[{x}]-[{samples.centre}],0)")
    table.add(book.numbered("x{j}"), words("rows.centred"), theme.SAMPLE, shifted)
    table.add(
        "x",
        words("rows.design"),
        theme.SAMPLE,
        Calc.of(row, ["1", *formulas.each_input(d, f"[{centred}(1,#)]")]),
    )
    if_known = f"IF({known}=1,{{}},0)".format
    for content in (
        Calc.of(complete, f"IF(COUNT({x})={d},1,0)"),
        Calc.of(known, f"{complete}*{fit.exists}"),
        Calc.array(side, if_known(f"SUM({fitted.side(book, f'{centred}-TRANSPOSE({fit.cut})')})")),
        Calc.array(finite, if_known(f"IF(AND({side}=0,{fitted.estimable(book, row)}),1,0)")),
        Calc.of(tested, f"{finite}*{fit.testable}"),
        Calc.of(
            z, if_known(f"IF({side}=0,SUMPRODUCT({row},{fit.beta}),{newton.DECIDED_Z}*{side})")
        ),
        Calc.array(error, f"IF({tested}=1,{fitted.standard_error(book, row)},0)"),
        Calc.of(outside, if_known(row_states.outside(book, str(centred)))),
    ):
        table.add(words(f"plots.{content}"), "", theme.PLAIN, content, theme.AS_TYPED)
    return _Case(complete, known, finite, tested, z, error, outside)


def prediction(book: Book, panel: Panel) -> None:
    case, critical, page = _workings(book), book.part(critical_z), panel.page
    z, error = case.z, case.error
    margin = critical.number * error.number
    y = fitted.given(
        book, case.known, "case_probability", formulas.sigmoid(z), logistic.sigmoid(z.number)
    )
    predicted = logistic.classify(np.nan_to_num(y.values), book.study.typed(inputs.THRESHOLD))

    def line(key: str, content: Calc, shown: str = theme.DECIMALS) -> None:
        style = theme.PREDICTION.number(shown)._replace(bold=content is y)
        page.allow_exponents(panel.line(book.words(f"fit.case_{key}"), (content, style)))

    def limit(name: str, sign: int) -> Calc:
        formula = formulas.sigmoid(f"{z}{'+-'[sign < 0]}{critical}*{error}")
        return fitted.given(
            book, case.tested, name, formula, logistic.sigmoid(z.number + sign * margin)
        )

    heading = book.say("fit.prediction")
    for condition, holds, key in (
        (f"{case.known}>{case.finite}", case.known.number > case.finite.number, "unbounded"),
        (f"{case.outside}>0", case.outside.number, "outside"),
        (f"{case.complete}=0", not case.complete.number, "incomplete"),
    ):
        heading = phrases.when(condition, holds, book.say(f"fit.case_{key}"), heading)
    area = panel.heading(heading.named("case_heading"))
    page.highlight(area, f"{case.complete}=0", theme.ALERT)
    page.highlight(area, f"OR({case.outside}>0,{case.known}>{case.finite})", theme.CAUTION)
    logit = z.number if case.finite.number else np.nan
    line("probability", y)
    line("low", limit("case_low", -1))
    line("high", limit("case_high", 1))
    line(
        "class",
        fitted.given(book, case.known, "case_class", formulas.predicted_class(y), predicted),
        theme.WHOLE,
    )
    line("logit", fitted.given(book, case.finite, "case_logit", str(z), logit))
    line("odds", fitted.exponential(book, "case_odds", f"{case.finite}=1", str(z), logit))
