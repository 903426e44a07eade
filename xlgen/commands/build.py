"""`xlgen.build`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xlgen import sheets
from xlgen.book import Book
from xlgen.defaults import idle_settings, plan_book
from xlgen.errors import XlgenError
from xlgen.layout.page import Calc
from xlgen.recipe import KEYS, examples
from xlgen.source import load_source
from xlgen.workings import scores, title
from xlgen.workings.design import Design
from xlgen.workings.formulas import INFINITE
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd
from xlgen.xlsx import destination
from xlgen.xlsx.writer import Progress, write_workbook

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class FitResult:
    """The fit, intercept first and in the data's units. The lists are empty if there is no fit,
    and hold NaN for a term with no estimate or a test that is withheld."""

    status: str
    coefficients: tuple[float, ...] = ()
    standard_errors: tuple[float, ...] = ()
    log_likelihood: float | None = None
    p_values: tuple[float, ...] = ()
    # For each term: whether it has an estimate, and if not, a key for the reason.
    estimated: tuple[bool, ...] = ()
    reasons: tuple[str, ...] = ()
    remarks: str = ""
    auc: float | None = None
    # On the held-out samples, if there are any.
    test_error: float | None = None
    test_accuracy: float | None = None
    test_auc: float | None = None
    # If there is no fit because single inputs separate the classes, those inputs.
    separating: tuple[str, ...] = ()
    # Per unit of each term, with the limits of their confidence intervals at this level.
    odds_ratios: tuple[float, ...] = ()
    odds_low: tuple[float, ...] = ()
    odds_high: tuple[float, ...] = ()
    confidence: float | None = None


@dataclass(frozen=True)
class BuildResult:
    path: Path
    sheets: tuple[str, ...]
    cells: int
    # What was read, and what was left out.
    notes: tuple[str, ...]
    columns: tuple[str, ...]
    # The number of training samples.
    rows: int
    eta: float
    steps: int
    order: str
    scaled: bool
    # Where SGD ended, as in its table, and then for inputs in the data's own units.
    weights: tuple[float, ...]
    bias: float
    original_weights: tuple[float, ...]
    original_bias: float
    mean_error: float
    # None unless the workbook has a Fit sheet.
    fit: FitResult | None
    lang: str


def build(
    source: Any = "article",
    output: StrPath | None = None,
    *,
    force: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> BuildResult:
    """Write a workbook, by default to `output/<name>.xlsx`.

    `source` is an example's name, a recipe, a data file, a workbook of xlgen's, a data frame, a
    mapping of columns, an array, or a pair (X, y). The options are a recipe's keys. Raises
    XlgenError, having changed nothing, on bad input.
    """
    loaded = load_source(source, options)
    path = checked_output(output, loaded.name, force, loaded.files)
    book = plan_book(loaded)
    cells = write_book(book, path, force, progress)
    if book.plan.is_homework:
        return _homework_result(book, path, cells)
    # An example also has settings for the sheets that a user may add to it.
    is_example = isinstance(source, str) and source in examples()
    chosen = [key for key in KEYS if options.get(key) is not None or not is_example]
    training = book.ask(Sgd)
    *weights, bias = training.final.tolist()
    *original_weights, original_bias = book.ask(Design).in_data_units(training.final)[0].tolist()
    return BuildResult(
        path=path,
        sheets=tuple(sheet.title for sheet in book.sheets() if not sheet.hidden),
        cells=cells,
        notes=(*map(book.words.note, book.data.notes), *idle_settings(loaded, book, chosen)),
        columns=tuple(term.text for term in book.ask(Names).terms),
        rows=book.ask(Samples).size,
        eta=training.eta,
        steps=book.plan.steps,
        order=training.order,
        scaled=book.plan.scale,
        weights=tuple(weights),
        bias=bias,
        original_weights=tuple(original_weights),
        original_bias=original_bias,
        mean_error=book.ask(scores.final).mean_error.number,
        fit=_fit_result(book) if book.has("fit") else None,
        lang=book.plan.lang,
    )


def write_book(book: Book, path: Path, force: bool, progress: Progress | None) -> int:
    """Returns the number of cells."""
    described = sheets.describe(book).sheets()
    is_homework = book.plan.is_homework
    heading = book.words("homework.title") if is_homework else book.ask(title.describe).text
    return write_workbook(described, heading, path, force, progress)


def checked_output(output: StrPath | None, name: str, force: bool, inputs: Iterable[Path]) -> Path:
    path = Path("output", f"{name}.xlsx") if output is None else Path(output)
    if os.path.exists(path) and any(path.samefile(each) for each in inputs):  # noqa: PTH110
        raise XlgenError(f"{path} is an input of this run. Choose another name with -o.")
    destination.check(path, force)
    return path


def _homework_result(book: Book, path: Path, cells: int) -> BuildResult:
    """Homework trains nothing, so its lists are empty, its counts 0 and its other numbers NaN."""
    return BuildResult(
        path=path,
        sheets=(book.words("homework.tab"),),
        cells=cells,
        notes=(*map(book.words.note, book.data.notes), book.words("homework.built")),
        columns=(),
        rows=0,
        eta=np.nan,
        steps=0,
        order="",
        scaled=False,
        weights=(),
        bias=np.nan,
        original_weights=(),
        original_bias=np.nan,
        mean_error=np.nan,
        fit=None,
        lang=book.plan.lang,
    )


def _fit_result(book: Book) -> FitResult:
    from xlgen.workings import status
    from xlgen.workings.covariance import Covariance
    from xlgen.workings.fit import Fit, State
    from xlgen.workings.odds_ratios import CONFIDENCE, OddsRatios
    from xlgen.workings.performance import Performance

    fit, message = book.ask(Fit), book.ask(status.message).text
    if not fit.ok:
        return FitResult(message, separating=tuple(status.separating_features(book)))
    odds, performance = book.ask(OddsRatios), book.ask(Performance)
    return FitResult(
        status=message,
        coefficients=_numbers(fit.coefficients),
        standard_errors=_numbers(book.ask(Covariance).standard_errors),
        log_likelihood=fit.loglik.number,
        p_values=_numbers(odds.p),
        estimated=tuple(fit.estimated.tolist()),
        reasons=tuple(State(int(s)).name.lower() * bool(s) for s in fit.states.values),
        remarks=book.ask(status.remarks).text.strip(),
        auc=_number(performance.training.auc),
        test_error=_number(performance.held.log_loss),
        test_accuracy=_number(performance.held.accuracy),
        test_auc=_number(performance.held.auc),
        odds_ratios=_numbers(odds.ratio),
        odds_low=_numbers(odds.low),
        odds_high=_numbers(odds.high),
        confidence=book.typed(CONFIDENCE),
    )


def _numbers(cells: Calc) -> tuple[float, ...]:
    """Infinite where the sheet says so, and NaN where it shows no number."""
    is_infinite = cells.details.get("otherwise") == INFINITE
    return tuple(np.where(is_infinite, np.inf, cells.values).ravel().tolist())


def _number(cell: Calc) -> float | None:
    (value,) = _numbers(cell)
    return None if np.isnan(value) else value
