"""The live check against NumPy's results as stored at build time.

The inputs are stored with the results. Once they differ, the check says that it is out of date.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed, Recorded
from xlgen.layout.panel import Panel
from xlgen.parts import lookup, passes, phrases
from xlgen.parts.book import Book
from xlgen.xlsx.description import Area

CODE = "reference_code"
# A file saved with 15 significant digits must still count as unchanged.
_SAVED_DIGITS = 2e-14
_AGREEMENT = 1e-7


class Verdict(IntEnum):
    AGREES = 0
    OUT_OF_DATE = 1
    DIFFERS = 2


class _Watched(NamedTuple):
    label: str
    formula: str
    value: float
    # How far it may move and still count as the same.
    allowed: float


def describe(book: Book, panel: Panel, verdict_area: Area) -> None:
    words, run, page = book.words, book.study.training, panel.page
    step = int(book.witness.stored("reference_step", run.reproducible_steps))
    keys = ("quantity", "now", "stored", "allowed", "differs")
    panel.heading(words("about.reference"))
    page.put(
        panel.row, 1, Fixed("", [[words(f"about.{key}") for key in keys]]), theme.PLAIN.heading
    )
    panel.gap()
    changed = _compared(book, panel, "reference_input", [*_settings(book), *_data(book)])
    page.put(panel.row, 1, words("about.step"), theme.LABEL)
    page.put(panel.row, 3, Fixed("reference_step", step), theme.PLAIN.number(theme.COUNT))
    code_row = panel.row
    panel.gap()
    weights = run.path[min(step, book.plan.steps)]
    allowed = (np.abs(weights).max() + run.weight_scale) * _agreement(book)
    row = lookup.update_row("reference_step")
    results = [
        _Watched(symbol, f"INDEX(sgd_path,{row},{j + 1})", weights[j], allowed[j])
        for j, symbol in enumerate(book.weight_symbols)
    ]
    differs = _compared(book, panel, "reference_result", results)

    verdict = Verdict.OUT_OF_DATE if changed else Verdict.DIFFERS if differs else Verdict.AGREES
    if_unchanged = f"IF(SUM(reference_result_differs)>0,{Verdict.DIFFERS},{Verdict.AGREES})"
    code = f"IF(SUM(reference_input_differs)>0,{Verdict.OUT_OF_DATE},{if_unchanged})"
    page.put(code_row, 5, Calc(CODE, code, int(verdict)), theme.NOTE._replace(number_format=";;;"))
    reached = phrases.whole(Fixed("reference_step", step))
    agrees = phrases.when(
        f"reference_step>={book.plan.steps}",
        step >= book.plan.steps,
        book.say("about.agrees"),
        book.say("about.agrees_early", step=reached),
    )
    texts = [agrees, book.say("about.out_of_date"), book.say("about.differs_now")]
    message = phrases.chosen(CODE, verdict, texts).named("reference_check")
    area = page.put(verdict_area.row, verdict_area.column, message, theme.PROSE, verdict_area.width)
    for each, style in zip(Verdict, (theme.GOOD, theme.CAUTION, theme.ALERT), strict=True):
        page.highlight(area, f"{CODE}={each}", style)


def _agreement(book: Book) -> float:
    if not book.plan.scale:
        return _AGREEMENT
    # Programs round the mean of a column far from 0 differently, and all that follows inherits it.
    mean, spread = book.samples.mean.values, book.samples.spread.values
    return _AGREEMENT * (1 + 1e-4 * float((np.abs(mean) / spread).max()))


def _settings(book: Book) -> list[_Watched]:
    watched = []
    for cell in inputs.SETTINGS:
        if cell.name in book.entered and cell is not inputs.SHOWN_STEP:
            checked, label = book.checked(cell), book.label(cell).text
            for i, value in enumerate(np.atleast_1d(checked.values).tolist(), 1):
                named = f"{label} {i}" if cell.size else label
                watched.append(
                    _Watched(named, f"[{checked}({i})]", value, abs(value) * _SAVED_DIGITS)
                )
    return watched


def _data(book: Book) -> list[_Watched]:
    """No edit or reordering cancels out under these weights, as it might in a plain sum."""
    words, rows, samples = book.words, book.rows, book.samples
    count, ones = rows.training
    turn, turns = f"SIN({rows.before}+1)", np.sin(rows.before.values + 1)

    def checksum(name: str, formula: str, cells: np.ndarray, weights: np.ndarray) -> _Watched:
        label, allowed = words("about.checksum", name=name), np.abs(cells).sum() * _SAVED_DIGITS
        return _Watched(label, formula, float(cells @ weights), allowed)

    watched = [
        _Watched(words("checks.sample_count"), str(rows.count), samples.count, 0),
        checksum("n", f"SUM({count}*{turn})", count.values, turns),
        checksum("t", f"SUM({ones}*{turn})", ones.values, turns),
    ]
    x, centre = samples.centred.values, samples.centre.values[0]
    weights, sizes = count.values * turns, count.values @ (np.abs(x) + np.abs(centre))
    sums = book.result("reference_sums", [weights @ x + weights.sum() * centre], sizes * 1e-3)
    formula = (
        f"MMULT(TRANSPOSE({count}*{turn}),{passes.CENTRED})+SUM({count}*{turn})*{samples.centre}"
    )
    book.tables["plots"].group(words("about.reference"))
    book.tables["plots"].add(
        book.numbered("x{j}"), "Σ x·SIN(n)", theme.PLAIN, Calc.array(sums, formula)
    )
    watched += [
        _Watched(
            words("about.checksum", name=f"x{j}"), f"[{sums}(1,{j})]", value, size * _SAVED_DIGITS
        )
        for j, (value, size) in enumerate(zip(sums.values[0], sizes, strict=True), 1)
    ]
    if log := book.study.log:
        steps = np.sin(np.arange(1, len(log.samples) + 1))
        watched.append(checksum("log", "SUM(log_n*SIN(log_k))", log.samples, steps))
    return watched


def _compared(book: Book, panel: Panel, scope: str, watched: list[_Watched]) -> bool:
    """Rows of live values beside stored ones. Returns whether any differ."""
    labels, formulas, values, room = zip(*watched, strict=True)
    now = book.result(f"{scope}_now", values, np.array(room) * 1e11)
    stored = Recorded(f"{scope}_stored", book.witness.stored(f"{scope}_stored", values))
    allowed = Recorded(f"{scope}_allowed", book.witness.stored(f"{scope}_allowed", room))
    differs = np.abs(now.values - stored.values) > allowed.values
    # By SIGN, since ironcalc's > takes any two numbers closer than 2e-16 as equal.
    test = f"IF(ISNUMBER([{now}]),MAX(SIGN(ABS([{now}]-[{stored}])-[{allowed}]),0),1)"
    page, top, style = panel.page, panel.row, theme.PLAIN.number(theme.AS_TYPED)
    page.put(top, 1, list(labels), theme.LABEL)
    page.put(top, 2, Calc.of(now, formulas, array_rows=1), style)
    page.put(top, 3, stored, style)
    page.put(top, 4, allowed, theme.PLAIN.number("0.0E+00"))
    area = page.put(top, 5, Calc(f"{scope}_differs", test, differs), style)
    page.highlight(area, "@=1", theme.CAUTION)
    panel.row += len(watched)
    return bool(differs.any())
