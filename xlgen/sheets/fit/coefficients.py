"""The Fit sheet's table: a row per term, with its estimate or the reason that it has none."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import inference
from xlgen.inputs import Input
from xlgen.layout import phrases, theme
from xlgen.layout.page import Calc, Page
from xlgen.layout.panel import Panel
from xlgen.results import Result
from xlgen.rules import Interval
from xlgen.sheets.panels import settings
from xlgen.workings import guards
from xlgen.workings.covariance import Covariance
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit, State
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.xlsx.description import Area, Style

CONFIDENCE = Input("confidence", Interval(0.5, 0.9999), 0.95, 0.9)
_UNMARKED = (State.ESTIMATED, State.NO_FIT)


def critical_z(book: Book) -> Result:
    level = book.checked(CONFIDENCE)
    critical = book.result("fit_critical", inference.critical_z(level.values), 1e3)
    content = Calc.of(critical, f"NORMSINV((1+{level})/2)")
    book.section("coefficients").add(content)
    return critical


def describe(book: Book, panel: Panel) -> None:
    design = book.ask(Design)
    words, fit, d = book.words, book.ask(Fit), book.inputs
    b, se, critical = fit.coefficients, book.ask(Covariance).standard_errors, book.ask(critical_z)
    estimated, tested = f"ISNUMBER([{b}])", f"ISNUMBER([{se}])"
    z = book.result("fit_z", b.values / se.values)
    p = book.result("fit_p", inference.two_sided_p(z.values), 10)

    def limit(name: str, sign: int) -> Calc:
        power = f"[{b}]{'+-'[sign < 0]}{critical}*[{se}]"
        return guards.exponential(
            book, name, tested, power, b.values + sign * critical.number * se.values
        )

    # One unit may be a tiny step, so a number's effect is also given per standard deviation.
    numeric = np.array([False, *(not term.level for term in book.ask(Rows).terms)])
    spread = np.where(numeric, np.append(1, design.spread.values), np.nan)
    powers = [f"[{b}]*[{design.spread}(1,{j})]" if numeric[j] else "" for j in range(d + 1)]
    typical = guards.exponential(book, "fit_odds_spread", estimated, powers, b.values * spread)
    notes = [
        book.say(f"fit.is_{each.name.lower()}") if each not in _UNMARKED else phrases.NOTHING
        for each in State
    ]
    marks = [phrases.chosen(f"[{fit.states}]", state, notes) for state in fit.states.values]
    estimate, ratio, plain = theme.WEIGHT, theme.PREDICTION, theme.PLAIN
    columns = {
        "coef": (estimate, b, theme.FINE),
        "se": (estimate, se, theme.FINE),
        "z": (plain, guards.only_if(tested, z, f"[{b}]/[{se}]"), "0.00"),
        "p": (plain, guards.only_if(tested, p, f"2*NORMSDIST(-ABS([{z}]))"), theme.DECIMALS),
        "odds": (
            ratio,
            guards.exponential(book, "fit_odds", estimated, f"[{b}]", b.values),
            theme.DECIMALS,
        ),
        "odds_low": (ratio, limit("fit_odds_low", -1), theme.DECIMALS),
        "odds_high": (ratio, limit("fit_odds_high", 1), theme.DECIMALS),
        "odds_spread": (ratio, typical, theme.DECIMALS),
    }
    panel.heading(words("fit.coefficients"))
    _, *areas, remarks = panel.columns(
        (
            words("fit.term"),
            estimate,
            phrases.column("fit_terms", book.ask(Names).terms_with_intercept),
            settings.ROW_LABEL,
        ),
        *(
            (words(f"fit.{key}"), role, content, role.number(shown)._replace(bold=key == "coef"))
            for key, (role, content, shown) in columns.items()
        ),
        (words("fit.note"), plain, phrases.column("fit_note", marks), plain.word),
    )
    page = panel.page
    # The blank workbook's spare columns are no cause for concern.
    spare = book.say("fit.is_empty").formula
    page.highlight(remarks, f'AND(@<>"",@<>{spare})', theme.CAUTION)
    for key, area in zip(columns, areas, strict=True):
        if key.startswith("odds"):
            _tell_from_1(page, area)
        if key != "z":
            page.allow_exponents(area)


def _tell_from_1(page: Page, area: Area) -> None:
    """An odds ratio near 1 gets the decimals that it takes to differ from 1."""
    for decimals in (14, 12, 10, 8, 6):
        near = f"IF(ISNUMBER(@),AND(ABS(@-1)>1E-14,ABS(@-1)<1E-{decimals - 3}),FALSE)"
        page.highlight(area, near, Style(number_format="0." + "0" * decimals))
