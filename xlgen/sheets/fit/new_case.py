"""The Fit sheet's prediction for a case that the user types in."""

import numpy as np

from xlgen import inputs
from xlgen.book import Book
from xlgen.engine import logistic
from xlgen.layout import phrases, theme
from xlgen.layout.page import Calc
from xlgen.layout.panel import Panel
from xlgen.sheets.fit.coefficients import critical_z
from xlgen.sheets.panels import settings
from xlgen.workings import formulas, guards
from xlgen.workings.case import Case, typed_case


def entries(book: Book, panel: Panel) -> None:
    panel.text(book.words("fit.new_case"), theme.SAMPLE.heading)
    for field, entry in zip(book.data.features, book.ask(typed_case), strict=True):
        panel.page.enter(panel.row, panel.column, entry, settings.level_style(field))
        panel.gap()


def prediction(book: Book, panel: Panel) -> None:
    case, critical, page = book.ask(Case), book.ask(critical_z), panel.page
    z, error = case.z, case.error
    margin = critical.number * error.number
    y = guards.given(
        book, case.known, "case_probability", formulas.sigmoid(z), logistic.sigmoid(z.number)
    )
    predicted = logistic.classify(np.nan_to_num(y.values), book.typed(inputs.THRESHOLD))

    def line(key: str, content: Calc, shown: str = theme.DECIMALS) -> None:
        style = theme.PREDICTION.number(shown)._replace(bold=content is y)
        page.allow_exponents(panel.line(book.words(f"fit.case_{key}"), (content, style)))

    def limit(name: str, sign: int) -> Calc:
        formula = formulas.sigmoid(f"{z}{'+-'[sign < 0]}{critical}*{error}")
        return guards.given(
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
        guards.given(book, case.known, "case_class", formulas.predicted_class(y), predicted),
        theme.WHOLE,
    )
    line("logit", guards.given(book, case.finite, "case_logit", str(z), logit))
    line("odds", guards.exponential(book, "case_odds", f"{case.finite}=1", str(z), logit))
