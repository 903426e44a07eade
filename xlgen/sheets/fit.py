"""The Fit sheet: a statistician's report on the maximum-likelihood fit."""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from xlgen.engine import inference
from xlgen.engine.logistic import Floats
from xlgen.engine.newton import Status
from xlgen.model import reference_note
from xlgen.rules import Interval
from xlgen.sheets import assessment, formulas, new_case, newton, theme
from xlgen.sheets.book import Book
from xlgen.sheets.fitted import HAS_FIT, exponential, exponentials, if_fitted
from xlgen.sheets.inputs import EXPONENT, TINY_OR_HUGE
from xlgen.sheets.page import FIRST_ROW, Calc, Entry, Page, admitted
from xlgen.study.fitting import Fit
from xlgen.words import Words

_COLUMNS = 11
_PANEL_ROWS = 11
# With more terms than this, the panels go above the coefficients to stay on the screen.
_TERMS_ON_TOP = 9
_LEVEL, _LEVEL_RULE = 0.95, Interval(0.5, 0.9999)
_CHART_ROWS = 12


def describe(book: Book) -> None:
    newton.describe(book)
    words, terms = book.words, book.inputs + 1
    page = book.page("fit", theme.WEIGHT)
    page.open(across=_COLUMNS + 2, title=words("fit.title", target=book.data.outcome))
    page.set_widths(1, 160, 78, 74, 50, 62, 72, 66, 66, 68, 78, 84, 6, 274)
    _status(book, page)
    first = FIRST_ROW + 1
    table_row, panel_row = first, first + terms + 3
    if terms > _TERMS_ON_TOP:
        table_row, panel_row = first + _PANEL_ROWS + 1, first
    page.sheet.heights[max(table_row, panel_row) - 1] = 8
    critical = _confidence(book, page, table_row)
    _coefficients(book, page, table_row + 1, critical)
    _summary(book, page, panel_row)
    assessment.classification(book, page, panel_row, 4)
    new_case.describe(book, page, (table_row + 1, _COLUMNS), (panel_row, 9), critical)
    _distance_from_sgd(book, page, panel_row + 8)
    if note := reference_note(book.data.features):
        below = max(table_row + terms + 2, panel_row + _PANEL_ROWS)
        page.put(below, 1, words.note(note), theme.NOTE)
    upper = page.area(FIRST_ROW, _COLUMNS + 2, _CHART_ROWS)
    page.sheet.charts += [
        assessment.roc_chart(book, upper),
        assessment.calibration_chart(book, upper._replace(row=upper.last_row + 1)),
    ]
    page.sheet.one_page = True


def status_message(fit: Fit, columns: list[str], words: Words) -> str:
    """`OK`, or why there is no fit and what to try."""
    return words(f"status.{fit.status.name.lower()}", column=columns[fit.suspect - 1])


def _status(book: Book, page: Page) -> None:
    def message(status: Status) -> str:
        if status == Status.BAD_DATA:
            return "data_problem"
        text = book.words.texts[f"status.{status.name.lower()}"]
        return formulas.sentence(text, column="INDEX(data_names,1,newton_suspect)")

    formula = f"CHOOSE(code+1,{','.join(map(message, Status))})"
    text = status_message(book.study.fit, book.data.columns, book.words)
    page.put(FIRST_ROW, 1, book.words("fit.status"), theme.TEXT._replace(bold=True))
    area = page.put(FIRST_ROW, 2, Calc("fit_status", formula, text), theme.PROSE, _COLUMNS - 1)
    page.highlight(area, HAS_FIT, theme.GOOD)
    page.highlight(area, f"NOT({HAS_FIT})", theme.CAUTION)
    page.sheet.heights[FIRST_ROW] = 40


def _confidence(book: Book, page: Page, row: int) -> float:
    """The table's heading, with the editable level. Returns the critical z for that level."""
    words = book.words
    level = book.witness.number("confidence", _LEVEL, _LEVEL_RULE)
    page.section(row, 1, 5, words("fit.coefficients"))
    page.put(row, 6, words("fit.confidence"), theme.SECTION._replace(align="right"), 2)
    style = theme.INPUT._replace(number_format=theme.PERCENT)
    area = page.put(row, 8, Entry("confidence", level, _LEVEL_RULE), style)
    page.flag_invalid(area, _LEVEL_RULE)
    critical = float(book.witness.follow("fit_critical", inference.critical_z(level), 1e3))
    formula = f"IF({admitted('confidence', _LEVEL_RULE)},NORMSINV((1+confidence)/2),NA())"
    labelled = theme.SECTION._replace(number_format='"  z = "0.00')
    page.put(row, 9, Calc("fit_critical", formula, critical), labelled, 3)
    return critical


def _coefficients(book: Book, page: Page, row: int, critical: float) -> None:
    words, fit, d = book.words, book.study.fit, book.inputs
    inputs, x, t = range(1, d + 1), book.data.x, book.samples.t
    coef = [
        "SUMPRODUCT(newton_origin,newton_final)",
        *(f"[newton_final]/[data_spread(1,{j})]" for j in inputs),
    ]
    se = [
        "SQRT(SUM(MMULT(newton_covariance,newton_origin)*newton_origin))",
        *(f"SQRT([newton_covariance({j + 1},{j + 1})])/[data_spread(1,{j})]" for j in inputs),
    ]
    residual = "data_t-scored_y"
    score = [
        f"SUMPRODUCT({residual})",
        *(f"SUMPRODUCT({residual},[data_x(:,{j})])" for j in inputs),
    ]
    trained = "final_original" if book.plan.scale else "final_weights"
    sgd = [f"[{trained}({j})]" for j in (d + 1, *inputs)]
    final = book.study.training.final
    sgd_scale = np.roll(book.samples.scaling.original_sizes(final), 1)

    def z() -> Floats:
        return fit.coefficients / fit.standard_errors

    def odds(sign: int) -> list[float | str]:
        return exponentials(fit.coefficients + sign * critical * fit.standard_errors)

    def add(
        key: str,
        formula: str | list[str],
        values: Callable[[], object],
        style: tuple[theme.Role, str],
        scale: ArrayLike = 1.0,
    ) -> None:
        (role, number_format), column = style, next(columns)
        page.put(row, column, words(f"fit.{key}"), role.heading)
        content = if_fitted(book, f"fit_{key}", formula, values, d + 1, int(key == "se"), scale)
        cell = role.number(number_format)._replace(bold=key == "coef")
        area = page.put(row + 1, column, content, cell)
        if key not in ("z", "score"):
            page.highlight(area, TINY_OR_HUGE, EXPONENT)

    def scores() -> Floats:
        return np.append((t - fit.y).sum(), (t - fit.y) @ x)

    page.put(row, 1, words("fit.term"), theme.WEIGHT.heading)
    page.put(row + 1, 1, newton.terms(book), theme.WEIGHT.word._replace(align="left"))
    columns = count(2)
    estimate, ratio = (theme.WEIGHT, theme.FINE), (theme.PREDICTION, theme.DECIMALS)
    add("coef", coef, lambda: fit.coefficients, estimate)
    add("se", se, lambda: fit.standard_errors, estimate)
    add("z", "[coef]/[se]", z, (theme.PLAIN, "0.00"))
    p = "2*NORMSDIST(-ABS([z]))"
    add("p", p, lambda: inference.two_sided_p(z()), (theme.PLAIN, theme.DECIMALS), 10)
    add("odds", exponential("[coef]"), lambda: odds(0), ratio)
    add("odds_low", exponential("[coef]-critical*[se]"), lambda: odds(-1), ratio)
    add("odds_high", exponential("[coef]+critical*[se]"), lambda: odds(1), ratio)
    sizes = np.append(len(t), np.abs(x).sum(axis=0))
    add("score", score, scores, (theme.CHANGE, theme.FINE), sizes)
    ended = np.roll(book.study.training.final_in_original_units, 1)
    add("sgd", sgd, lambda: ended, (theme.PLAIN, theme.FINE), sgd_scale)


def _summary(book: Book, page: Page, row: int) -> None:
    words, fit, d, rows = book.words, book.study.fit, book.inputs, book.samples.count
    share = "AVERAGE(data_t)"
    figures = {
        "loglik": f"-{formulas.total_error('scored_z')}",
        "null_loglik": f"sample_count*({share}*LN({share})+(1-{share})*LN(1-{share}))",
        "chi_square": "MAX(2*(loglik-null_loglik),0)",
        "chi_square_p": f"CHIDIST(chi_square,{d})",
        "mcfadden": "1-loglik/null_loglik",
        "aic": "2*ROWS(coef)-2*loglik",
        "bic": "LN(sample_count)*ROWS(coef)-2*loglik",
    }
    counts = theme.SAMPLE.number(theme.COUNT)
    positives = Calc("fit_positives", "SUM(data_t)", book.samples.t.sum())
    lines = [
        (words("fit.rows"), Calc("fit_rows", "sample_count", rows), counts),
        (words("fit.positives"), positives, counts),
    ]

    def figure(key: str) -> object:
        return getattr(fit.summary, key)

    for key, formula in figures.items():
        # Near a statistic of 0, p magnifies its rounding to the square root.
        scale = {"chi_square_p": 1e3 * rows**0.5, "mcfadden": 1}.get(key, rows)
        is_array = int(key == "loglik")
        content = if_fitted(book, f"fit_{key}", formula, partial(figure, key), 1, is_array, scale)
        lines.append((words(f"fit.{key}", degrees=d), content, theme.ERROR.number()))
    page.section(row, 1, 2, words("fit.model"))
    for area in page.lines(row + 1, 1, 1, *lines)[5:6]:
        page.highlight(area, TINY_OR_HUGE, EXPONENT)


def _distance_from_sgd(book: Book, page: Page, row: int) -> None:
    words, fit, training = book.words, book.study.fit, book.study.training
    best = if_fitted(book, "fit_error", "-loglik/sample_count", lambda: fit.best_error)
    excess = if_fitted(
        book,
        "fit_sgd_excess",
        "mean_error/error-1",
        lambda: training.mean_error / (fit.best_error or 1) - 1,
    )
    page.section(row, 9, 3, words("fit.against_sgd"))
    page.lines(
        row + 1,
        9,
        2,
        (words("fit.error"), best, theme.ERROR.number()),
        (words("fit.sgd_excess"), excess, theme.ERROR.number("0.00%")),
    )
