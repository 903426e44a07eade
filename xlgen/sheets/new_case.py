"""The Fit sheet's prediction for a case that the user types in."""

import numpy as np

from xlgen.engine import logistic
from xlgen.engine.logistic import Floats
from xlgen.rules import NUMBER, Choice
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.fitted import exponential, exponentials, if_fitted
from xlgen.sheets.inputs import EXPONENT, TINY_OR_HUGE
from xlgen.sheets.page import Calc, Entry, Fixed, Line, Page
from xlgen.xlsx.resolve import quote


def describe(
    book: Book, page: Page, entry_at: tuple[int, int], result_at: tuple[int, int], critical: float
) -> None:
    words, fit = book.words, book.study.fit
    x = _entries(book, page, *entry_at)
    row = fit.design_row(x)
    scaled = [
        "1",
        *(f"([x({j})]-[data_mean(1,{j})])/[data_spread(1,{j})]" for j in range(1, len(row))),
    ]
    blur = np.append(1, 1 + np.abs(x) / book.samples.scaling.spread)
    row = book.witness.follow("case_design", row, blur)
    book.plots.add(
        words("fit.new_case"),
        words("data.standardised"),
        theme.SAMPLE,
        Calc("case_design", scaled, row),
    )
    z = se = 0.0
    if fit.ok:
        z = float(
            book.witness.follow("case_logit", row @ fit.beta, 1 + np.abs(row) @ np.abs(fit.beta))
        )
        sizes = np.abs(row) @ np.abs(fit.covariance) @ np.abs(row)
        exact = fit.standard_error_at(row)
        se = float(book.witness.follow("case_se", exact, sizes / exact))
    variance = "SUM(MMULT(newton_covariance,case_design)*case_design)"
    spread = if_fitted(book, "case_se", f"SQRT({variance})", lambda: se, array_rows=1)
    book.plots.add(words("fit.se"), words("fit.case_logit"), theme.PREDICTION, spread)
    y = logistic.sigmoid([z, z - critical * se, z + critical * se])

    def line(key: str, formula: str, value: object, shown: str = theme.DECIMALS) -> Line:
        style = theme.PREDICTION.number(shown)._replace(bold=key == "probability")
        content = if_fitted(book, f"case_{key}", formula, lambda: value)
        return words(f"fit.case_{key}"), content, style

    predicted = logistic.classify(y[0], book.settings.threshold)
    lines = [
        line("logit", "SUMPRODUCT(case_design,newton_final)", z),
        line("odds", exponential("logit"), exponentials(z)),
        line("probability", formulas.sigmoid("logit"), y[0]),
        line("low", formulas.sigmoid("logit-fit_critical*se"), y[1]),
        line("high", formulas.sigmoid("logit+fit_critical*se"), y[2]),
        line("class", formulas.predicted_class("probability"), predicted, theme.WHOLE),
    ]
    top, left = result_at
    heading = words("fit.prediction")
    complete = f"IF(COUNT(x)={book.inputs},{quote(heading)},{quote(words('fit.case_incomplete'))})"
    area = page.put(top, left, Calc("case_heading", complete, heading), theme.SECTION, 3)
    page.highlight(area, f"COUNT(case_x)<{book.inputs}", theme.ALERT)
    first, *_, last, _ = page.lines(top + 1, left, 2, *lines)
    page.highlight(first.through(last), TINY_OR_HUGE, EXPONENT)


def _entries(book: Book, page: Page, row: int, column: int) -> Floats:
    """An input beside each feature's coefficients. Returns the case in model columns."""
    words, witness, table = book.words, book.witness, book.plots
    page.put(row, column, words("fit.new_case"), theme.SAMPLE.heading)
    table.group(words("fit.prediction"))
    x: list[float] = []
    rows: list[str] = []
    for i, feature in enumerate(book.data.features, 1):
        name, top = f"new_case_{i}", row + 2 + len(x)
        if feature.levels:
            levels = Choice(feature.levels, f"levels_{i}")
            chosen = witness.text(name, feature.levels[0], levels)
            page.put(
                top,
                column,
                Entry(name, chosen, levels),
                theme.TEXT_INPUT,
                down=len(feature.columns),
            )
            listed = Fixed(levels.source, list(feature.levels))
            table.add(feature.name, words("plots.levels"), theme.SAMPLE, listed, theme.SAMPLE.word)
            # Compared as plain text: MATCH would read * and ? in a level as wildcards.
            known = f'SUMPRODUCT(({levels.source}={name}&"")*1)>0'
            for position, level in enumerate(feature.levels[1:], 2):
                x.append(float(level.casefold() == chosen.casefold()))
                rows.append(f'IF({known},IF([{levels.source}({position})]={name}&"",1,0),NA())')
        else:
            x.append(witness.number(name, float(np.median(book.data.x[:, len(x)]))))
            page.flag_invalid(
                page.put(top, column, Entry(name, x[-1], NUMBER), theme.INPUT), NUMBER
            )
            rows.append(f"IF(ISNUMBER({name}),{name},NA())")
    table.add(words("fit.new_case"), "x", theme.SAMPLE, Calc("case_x", rows, x), theme.AS_TYPED)
    return np.array(x)
