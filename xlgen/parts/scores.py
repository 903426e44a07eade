"""How well some of SGD's weights do on all the samples, and the panel that shows it."""

from typing import NamedTuple

import numpy as np

from xlgen.engine import logistic
from xlgen.layout import theme
from xlgen.layout.page import Calc, Content
from xlgen.layout.panel import Panel
from xlgen.parts import passes, settings
from xlgen.parts.book import Book
from xlgen.parts.formulas import UNDEFINED
from xlgen.results import Result
from xlgen.xlsx.resolve import quote


class Scores(NamedTuple):
    """Each shows a dash while it has no samples. A field's label is `inputs.<field>`."""

    mean_error: Calc
    held_error: Calc
    log_likelihood: Calc
    likelihood: Calc
    accuracy: Calc


def _unless_none(count: Result, result: Result, formula: str, array_rows: int = 0) -> Calc:
    guarded = f"IF({count}=0,{quote(UNDEFINED)},{formula})"
    return Calc.of(result, guarded, array_rows=array_rows, otherwise=UNDEFINED)


def measured(book: Book, prefix: str, z: Result, error: Result, wrong: Calc) -> Scores:
    """From each row's z. `wrong` is the array formula that counts the misclassified samples."""
    rows, count, held_count = book.rows, book.rows.count, book.rows.held_count
    held_total = logistic.row_errors(z.values, *rows.held.values).sum()
    held = book.result(
        f"{prefix}held_error",
        held_total / (held_count.number or np.nan),
        np.asarray(z.scale) @ rows.held.count.values / (held_count.number or 1),
    )
    total = book.result(f"{prefix}log_likelihood", -count.number * error.number, count.number)
    product = book.result(f"{prefix}likelihood", np.exp(total.values))
    accuracy = book.result(f"{prefix}accuracy", 1 - wrong.values / (count.number or np.nan))
    return Scores(
        _unless_none(count, error, f"SUM({passes.row_errors(z, rows.training)})/{count}", 1),
        _unless_none(held_count, held, f"SUM({passes.row_errors(z, rows.held)})/{held_count}", 1),
        _unless_none(count, total, f"-{count}*{error}"),
        _unless_none(count, product, f"EXP({total})"),
        _unless_none(count, accuracy, f"1-({wrong.formula})/{count}", wrong.array_rows),
    )


def final(book: Book) -> Scores:
    """Where the run ends."""
    z, _, predicted = book.part(settings.final_predictions)
    (count, ones), positives = book.rows.training, book.rows.positives
    errors = f"{positives}+SUMPRODUCT({predicted},{count})-2*SUMPRODUCT({predicted},{ones})"
    # The threshold is named, so that a bad one fails this whatever SUMPRODUCT makes of errors.
    checked = f"+0*threshold_checked+0*[sgd_b({book.plan.steps})]"
    wrong = positives.number + np.nan_to_num(predicted.values) @ (count.values - 2 * ones.values)
    return measured(book, "", z, book.study.training.mean_error, Calc("", errors + checked, wrong))


def panel(book: Book, panel: Panel, *earlier: tuple[Content, Scores]) -> None:
    """The final scores. Beside those of an earlier update, with its heading, they are grey."""
    words, page = book.words, panel.page
    columns = [*earlier, (words("inputs.final"), final(book))]
    across = panel.width - len(columns)
    page.put(panel.row, panel.column, words("inputs.results"), theme.SECTION, across)
    for column, (heading, _) in enumerate(columns, panel.column + across):
        page.put(panel.row, column, heading, theme.WEIGHT.heading)
    panel.gap()
    for key, *cells in zip(Scores._fields, *(scores for _, scores in columns), strict=True):
        role, shown = theme.ERROR, theme.DECIMALS
        if key == "accuracy":
            role, shown = theme.PREDICTION, theme.PERCENT
        styles = [role.number(shown), *[theme.PLAIN.number(shown)] * len(earlier)]
        area = panel.line(words(f"inputs.{key}"), *zip(cells, styles, strict=True))
        if key == "likelihood":
            page.allow_exponents(area)
    if book.has("fit"):
        best = book.study.fit.lowest_error
        formula = f"IF(ISNUMBER({best}),{best},{quote(UNDEFINED)})"
        lowest = Calc("results_lowest", formula, best.values, otherwise=UNDEFINED)
        panel.line(words("inputs.lowest"), (lowest, theme.PLAIN.number()))
    left_out = settings.incomplete(book, "results")
    area = panel.line(words("term.incomplete"), (left_out, theme.PLAIN.number(theme.COUNT)))
    page.highlight(area, "@>0", theme.CAUTION)
