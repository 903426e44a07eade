"""The live check against NumPy's results as stored at build time.

The inputs are stored with the results. Once they differ, the check says that it is out of date.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from xlgen import inputs
from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Phrase, Recorded
from xlgen.workings.design import Design
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd, update_row
from xlgen.workings.workarounds import is_above, remainders

CODE = "reference_code"
# A file saved with 15 significant digits must still count as unchanged.
_SAVED_DIGITS = 2e-14
_AGREEMENT = 1e-7
# Nearly collinear inputs magnify the rounding of the fit.
_FIT_AGREEMENT = 1e-5
# Excel's SIN fails from 2^27, which counts can pass. This prime exceeds any table's rows.
_PERIOD = 999_983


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


def verdict(book: Book) -> Phrase:
    """Call this once every setting has been placed."""
    changed = _compared(book, "reference_input", [*_settings(book), *_data(book)])
    results, agrees = _sgd_weights(book) if book.plan.shows("sgd") else _coefficients(book)
    differs = _compared(book, "reference_result", results)

    code = Verdict.OUT_OF_DATE if changed else Verdict.DIFFERS if differs else Verdict.AGREES
    if_unchanged = f"IF(SUM(reference_result_differs)>0,{Verdict.DIFFERS},{Verdict.AGREES})"
    formula = f"IF(SUM(reference_input_differs)>0,{Verdict.OUT_OF_DATE},{if_unchanged})"
    book.section("reference").add(Calc(CODE, formula, int(code)))
    texts = [
        agrees,
        *(book.say(book.text_key(f"about.{key}")) for key in ("out_of_date", "differs_now")),
    ]
    return phrases.chosen(CODE, code, texts)


def _sgd_weights(book: Book) -> tuple[list[_Watched], Phrase]:
    """What to watch, and what to say while it agrees."""
    run = book.ask(Sgd)
    step = int(book.witness.stored("reference_step", run.reproducible_steps))
    reached = book.section("reference").add(Fixed("reference_step", step))
    weights = run.path[min(step, book.plan.steps)]
    allowed = (np.abs(weights).max() + run.weight_magnitude) * _agreement(book)
    results = [
        _Watched(symbol, f"INDEX(sgd_path,{update_row(reached)},{j + 1})", weights[j], allowed[j])
        for j, symbol in enumerate(book.weight_symbols)
    ]
    return results, phrases.when(
        f"{reached}>={book.plan.steps}",
        step >= book.plan.steps,
        book.say("about.agrees"),
        book.say("about.agrees_early", step=phrases.whole(reached)),
    )


def _coefficients(book: Book) -> tuple[list[_Watched], Phrase]:
    """The same, for a workbook that shows only the fit. A term with no estimate counts as 0."""
    from xlgen.workings.fit import Fit

    cells = book.ask(Fit).coefficients
    values = np.nan_to_num(cells.values)
    allowed = (np.abs(values) + cells.magnitude) * _FIT_AGREEMENT
    results = [
        _Watched(f"β{j}", f"N([{cells}({j + 1})])", value, allowed[j])
        for j, value in enumerate(values)
    ]
    return results, book.say("about.fit_agrees")


def _agreement(book: Book) -> float:
    design = book.ask(Design)
    if not book.plan.scale:
        return _AGREEMENT
    # Programs round the mean of a column far from 0 differently, and all that follows inherits it.
    mean, spread = design.mean.values, design.spread.values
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
    samples, design = book.ask(Samples), book.ask(Design)
    count, ones = samples.training
    turn = f"SIN({remainders(samples.before, _PERIOD)}+1)"
    turns = np.sin(samples.before.values % _PERIOD + 1)

    def checksum(name: str, formula: str, cells: np.ndarray, weights: np.ndarray) -> _Watched:
        label, allowed = f"Σ {name}·SIN(n)", np.abs(cells).sum() * _SAVED_DIGITS
        return _Watched(label, formula, float(cells @ weights), allowed)

    # The design's first column is 1, so its sum is that of the weights.
    weights, centre, x = count.values * turns, design.centre.values[0], design.matrix.values
    sums = book.section("reference").calc(
        "reference_sums",
        f"MMULT(TRANSPOSE({count}*{turn}),{design.matrix})",
        [weights @ x],
        magnitude=(sizes := count.values @ np.abs(x)) * 1e-3,
        array="whole",
    )
    total, *centred = sums.values[0]
    watched = [
        _Watched("N", str(samples.count), samples.size, 0),
        _Watched("Σ n·SIN(n)", f"[{sums}(1,1)]", total, sizes[0] * _SAVED_DIGITS),
        checksum("t", f"SUM({ones}*{turn})", ones.values, turns),
    ]
    watched += [
        _Watched(
            f"Σ x{j}·SIN(n)",
            f"[{sums}(1,{j + 1})]+[{sums}(1,1)]*[{design.centre}(1,{j})]",
            own + total * middle,
            (size + sizes[0] * abs(middle)) * _SAVED_DIGITS,
        )
        for j, own, middle, size in zip(book.columns, centred, centre, sizes[1:], strict=True)
    ]
    if log := book.log:
        steps = np.sin(np.arange(1, len(log.samples) + 1))
        watched.append(checksum("log", "SUM(log_n*SIN(log_k))", log.samples, steps))
    return watched


def _compared(book: Book, scope: str, watched: list[_Watched]) -> bool:
    """Rows of live values beside stored ones. Returns whether any differ."""
    labels, formulas, values, room = zip(*watched, strict=True)
    now = book.result(f"{scope}_now", values, np.array(room) * 1e11)
    stored = Recorded(f"{scope}_stored", book.witness.stored(f"{scope}_stored", values))
    allowed = Recorded(f"{scope}_allowed", book.witness.stored(f"{scope}_allowed", room))
    differs = np.abs(now.values - stored.values) > allowed.values
    test = f"IF(ISNUMBER([{now}]),IF({is_above(f'ABS([{now}]-[{stored}])', f'[{allowed}]')},1,0),1)"
    for content in (
        Fixed(f"{scope}_label", list(labels)),
        Calc.of(now, formulas, array="rows"),
        stored,
        allowed,
        Calc(f"{scope}_differs", test, differs),
    ):
        book.section("reference").add(content)
    return bool(differs.any())
