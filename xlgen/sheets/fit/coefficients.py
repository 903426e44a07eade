"""The Fit sheet's table: a row per term, with its estimate or the reason that it has none."""

from xlgen.book import Book
from xlgen.layout import phrases, theme
from xlgen.layout.page import Page
from xlgen.layout.panel import Panel
from xlgen.sheets.panels import settings
from xlgen.workings import status
from xlgen.workings.covariance import Covariance
from xlgen.workings.fit import Fit
from xlgen.workings.names import Names
from xlgen.workings.odds_ratios import OddsRatios, confidence_level
from xlgen.xlsx.description import Area, Style


def describe(book: Book, page: Page, row: int, *groups: tuple[int, int]) -> int:
    """In three groups of columns. Returns the first free row."""
    words, odds = book.words, book.ask(OddsRatios)
    estimates, tests, ratios = (Panel(page, row, *group) for group in groups)
    weight, plain, ratio = theme.WEIGHT, theme.PLAIN, theme.PREDICTION

    estimates.heading(words("fit.coefficients"))
    terms = phrases.column("fit_terms", book.ask(Names).terms_with_intercept)
    bold = weight.number(theme.FINE)._replace(bold=True)
    _, b = estimates.columns(
        (words("fit.term"), weight, terms, settings.ROW_LABEL),
        (words("fit.coef"), weight, book.ask(Fit).coefficients, bold),
    )
    tests.heading(words("fit.tests"))
    se, _, p = tests.columns(
        (words("fit.se"), plain, book.ask(Covariance).standard_errors, plain.number(theme.FINE)),
        (words("fit.z"), plain, odds.z, plain.number("0.00")),
        (words("fit.p"), plain, odds.p, plain.number()),
    )
    heading = book.say("fit.ratios", level=confidence_level(book))
    ratios.heading(phrases.with_figures("fit_odds_heading", heading))
    *areas, notes = ratios.columns(
        (words("fit.odds"), ratio, odds.ratio, ratio.number()),
        (words("fit.odds_low"), ratio, odds.low, ratio.number()),
        (words("fit.odds_high"), ratio, odds.high, ratio.number()),
        (words("fit.odds_spread"), ratio, odds.per_deviation, ratio.number()),
        (words("fit.note"), plain, status.term_notes(book), plain.word),
    )
    # The blank workbook's spare columns are no cause for concern.
    page.highlight(notes, f'AND(@<>"",@<>{book.say("fit.is_empty").formula})', theme.CAUTION)
    for area in areas:
        _tell_from_1(page, area)
    for area in (b, se, p, *areas):
        page.allow_exponents(area)
    return estimates.row


def _tell_from_1(page: Page, area: Area) -> None:
    """An odds ratio near 1 gets the decimals that it takes to differ from 1."""
    for decimals in (14, 12, 10, 8, 6):
        near = f"IF(ISNUMBER(@),AND(ABS(@-1)>1E-14,ABS(@-1)<1E-{decimals - 3}),FALSE)"
        page.highlight(area, near, Style(number_format="0." + "0" * decimals))
