"""The live check against NumPy's results as stored at build time.

The inputs are stored with the results. Once they differ, the check says that it is out of date.
"""

from enum import IntEnum

import numpy as np

from xlgen.engine.logistic import Floats
from xlgen.sheets import theme
from xlgen.sheets.book import Book
from xlgen.sheets.page import Calc, Fixed, Page
from xlgen.xlsx.resolve import quote

# A file saved with 15 significant digits must still count as unchanged.
_SAVED_DIGITS = 2e-14
_AGREEMENT = 1e-7


class Verdict(IntEnum):
    AGREES = 0
    OUT_OF_DATE = 1
    DIFFERS = 2


def describe(book: Book, page: Page, verdict_row: int, top: int) -> int:
    """Place the verdict, and its table from row `top`. Returns the row after the table."""
    words, run = book.words, book.study.training
    step = int(book.witness.numbers("reference_step", run.reproducible_steps))
    headings = [
        words(f"about.{key}") for key in ("quantity", "now", "stored", "allowed", "differs")
    ]
    page.section(top, 1, 5, words("about.reference"))
    page.put(top + 1, 1, Fixed("", [headings]), theme.PLAIN.heading)
    labels, formulas, values, sizes = zip(*_inputs(book), strict=True)
    rounding = np.array(sizes) * _SAVED_DIGITS
    changed = _compared(
        book, page, top + 2, "input", list(labels), list(formulas), np.array(values), rounding
    )
    top += 2 + len(labels)
    page.put(top, 1, words("about.step"), theme.LABEL)
    page.put(top, 3, Fixed("reference_step", step), theme.PLAIN.number(theme.COUNT))
    weights = run.path[min(step, book.plan.steps)]
    looked_up = [f"INDEX(sgd_path,MATCH(step,sgd_path_k,1),{j + 1})" for j in range(len(weights))]
    allowed = (np.abs(weights).max() + run.weight_scale) * _agreement(book)
    differs = _compared(
        book, page, top + 1, "result", book.weight_labels, looked_up, weights, allowed
    )

    verdict = Verdict.OUT_OF_DATE if changed else Verdict.DIFFERS if differs else Verdict.AGREES
    if_unchanged = f"IF(SUM(result_differs)>0,{Verdict.DIFFERS},{Verdict.AGREES})"
    code = f"IF(SUM(input_differs)>0,{Verdict.OUT_OF_DATE},{if_unchanged})"
    unseen = theme.NOTE._replace(number_format=";;;")
    page.put(top, 5, Calc("reference_code", code, int(verdict)), unseen)
    agrees = words("about.agrees" if step >= book.plan.steps else "about.agrees_early", step=step)
    texts = [agrees, words("about.out_of_date"), words("about.differs_now")]
    message = Calc(
        "reference_check", f"CHOOSE(code+1,{','.join(map(quote, texts))})", texts[verdict]
    )
    area = page.put(verdict_row, 2, message, theme.PROSE, 5)
    for each, style in zip(Verdict, (theme.GOOD, theme.CAUTION, theme.ALERT), strict=True):
        page.highlight(area, f"reference_code={each}", style)
    return top + 1 + len(weights)


def _agreement(book: Book) -> float:
    if not book.plan.scale:
        return _AGREEMENT
    # Programs round the mean of a column far from 0 differently, and all that follows inherits it.
    mean, spread = book.samples.scaling
    return _AGREEMENT * (1 + 1e-4 * float((np.abs(mean) / spread).max()))


def _inputs(book: Book) -> list[tuple[str, str, float, float]]:
    """For whatever the run depends on: a label, a formula, its value and the size of its terms."""
    words, settings, data = book.words, book.settings, book.data
    order = book.plan.orders.index(settings.order) + 1
    rows = [
        (words("inputs.eta"), "eta", settings.eta, settings.eta),
        (words("inputs.sample_order"), "order_code", order, 0),
        (words("inputs.seed"), "seed", settings.seed, 0),
        (words("inputs.threshold"), "threshold", settings.threshold, 1),
        (words("checks.sample_count"), "sample_count", len(data.t), 0),
    ]
    for j, (symbol, value) in enumerate(zip(book.weight_symbols, settings.start, strict=True), 1):
        label = words("exercise.start", name=symbol)
        rows.append((label, f"[initial_weights({j})]*start_checked", value, abs(value)))
    columns = [
        (f"x{j + 1}", f"[data_x(:,{j + 1})]", "data_n", data.x[:, j]) for j in range(book.inputs)
    ]
    columns.append(("t", "data_t", "data_n", data.t))
    if book.study.log:
        columns.append(("n", "log_n", "log_k", book.study.log.samples.astype(float)))
    for name, cells, counter, values in columns:
        # No edit or reordering cancels out under these weights, as it might in a plain sum.
        checksum = float(values @ np.sin(np.arange(1, len(values) + 1)))
        label = words("about.checksum", name=name)
        rows.append((label, f"SUM({cells}*SIN({counter}))", checksum, np.abs(values).sum()))
    return rows


def _compared(
    book: Book,
    page: Page,
    top: int,
    key: str,
    labels: list[str],
    formulas: list[str],
    values: Floats,
    allowed: Floats,
) -> bool:
    """Rows of live values beside stored ones. Returns whether any differ."""
    name, witness = f"reference_{key}", book.witness
    now = witness.follow(f"{name}_now", values, allowed / _SAVED_DIGITS if key == "input" else 0)
    stored = witness.numbers(f"{name}_stored", values)
    allowed = witness.numbers(f"{name}_allowed", allowed)
    differs = np.abs(now - stored) > allowed
    # By SIGN, since ironcalc's > takes any two numbers closer than 2e-16 as equal.
    excess = f"ABS([{key}_now]-[{key}_stored])-[{key}_allowed]"
    test = f"IF(ISNUMBER([{key}_now]),MAX(SIGN({excess}),0),1)"
    style = theme.PLAIN.number(theme.AS_TYPED)
    page.put(top, 1, labels, theme.LABEL)
    page.put(top, 2, Calc(f"{name}_now", formulas, now, array_rows=1), style)
    page.put(top, 3, Fixed(f"{name}_stored", stored), style)
    page.put(top, 4, Fixed(f"{name}_allowed", allowed), theme.PLAIN.number("0.0E+00"))
    area = page.put(top, 5, Calc(f"{name}_differs", test, differs), style)
    page.highlight(area, "@=1", theme.CAUTION)
    return bool(differs.any())
