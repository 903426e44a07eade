"""`xlgen.verify`."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xlgen.audit.comparison import Audit, Mismatch
from xlgen.audit.engines import ENGINES, IronCalc, bare_copy, libreoffice_values
from xlgen.audit.stored import stale_values, unseen_workings
from xlgen.audit.trial import CELLS_TRIED, Trial
from xlgen.dataset import Note
from xlgen.errors import XlgenError
from xlgen.saved.cells import NamedCells
from xlgen.saved.package import Package
from xlgen.saved.restore import require_manifest
from xlgen.saved.values import Stored, Values, open_within_limits
from xlgen.words import LANGUAGES, words_in
from xlgen.workings import reference
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.workings.sgd import Sgd

_VISIBLE_DRIFT = 1e-9
_STAGES = 4


@dataclass(frozen=True)
class VerifyResult:
    ok: bool
    path: Path
    engine: str
    cells_checked: int
    cells_wrong: int
    # Only in a workbook of another release: how many formula cells were not checked, and the
    # names of those among them that stand on sheets that people read.
    cells_skipped: int
    unchecked: tuple[str, ...]
    # Whether the formulas were also tried on other inputs.
    inputs_varied: bool
    first_mismatch: Mismatch | None
    # The workbook's own results, as recalculated.
    weights: tuple[float, ...]
    bias: float
    # The fit's, intercept first, with NaN for a term that has no estimate. Empty without a fit.
    terms: tuple[str, ...]
    coefficients: tuple[float, ...]
    # The largest relative gap in any weight between the workbook and a whole run in NumPy.
    drift: float
    notes: tuple[str, ...]
    lang: str


class _Fit(NamedTuple):
    terms: tuple[str, ...] = ()
    coefficients: tuple[float, ...] = ()


def verify(
    book: str | os.PathLike[str],
    *,
    engine: str = "ironcalc",
    lang: str = "en",
    progress: Callable[[int, int], None] | None = None,
) -> VerifyResult:
    """Recalculate a workbook from its current inputs, and compare every formula cell with NumPy.

    Disagreement is a result with `ok` false. A damaged or foreign file, or a bad value in an
    input cell, raises XlgenError. The file is never changed.
    """
    for name, value, options in (("engine", engine, ENGINES), ("lang", lang, LANGUAGES)):
        if value not in options:
            raise XlgenError(f"{name} must be {' or '.join(options)}, not {value!r}.")
    stages = iter(range(_STAGES))

    def advance() -> None:
        if progress:
            progress(next(stages), _STAGES)

    try:
        package = Package(Path(book))
        require_manifest(package)
        with ExitStack() as held:
            return _verify(package, engine, held, lang, advance)
    except XlgenError as error:
        raise XlgenError(f"Cannot verify {book}: {error}") from error
    finally:
        if progress:
            progress(_STAGES, _STAGES)


def _verify(
    package: Package, engine: str, held: ExitStack, lang: str, advance: Callable[[], None]
) -> VerifyResult:
    path = package.path
    advance()
    with open_within_limits(path) as book, ThreadPoolExecutor(1) as helper:
        # Parsing releases the GIL, so the stored values are read while the engine works.
        shown = set(package.own_titles) - unseen_workings(package)
        reading = helper.submit(Stored(book).whole, sorted(shown))
        live: Values
        if engine == "ironcalc":
            # The other process starts up while the copy is made, and ends before that is removed.
            files = held.enter_context(ExitStack())
            trial = held.enter_context(Trial(package))
            trial.begin(copy := files.enter_context(bare_copy(package)))
            live = IronCalc(package, copy).recalculate()
        else:
            live = libreoffice_values(package)
        advance()
        audit = Audit(NamedCells(package, live), needs_formulas=True)
        stale = None if audit.wrong else stale_values(audit, reading.result())
    advance()
    mismatch, wrong, notes = audit.first_mismatch(), audit.wrong, []
    if is_homework := audit.book.plan.is_homework:
        notes.append(Note("homework", {}))
    elif audit.cells.raw(reference.CODE)[0, 0] == reference.Verdict.OUT_OF_DATE:
        notes.append(Note("edited", {}))
    if audit.book.was_asked(Rows) and (flagged := int(audit.book.ask(Rows).flagged.number)):
        notes.append(Note("flagged", {"count": flagged}))
    if stale:
        mismatch, wrong = stale.verdict("stored")
    advance()
    varied = not mismatch and isinstance(live, IronCalc) and audit.checked <= CELLS_TRIED
    if varied and isinstance(live, IronCalc):
        mismatch, wrong = trial.outcome(audit, live)
    elif not mismatch:
        notes.append(
            Note("too_large" if engine == "ironcalc" else "not_varied", {"most": CELLS_TRIED})
        )
    skipped, unchecked = audit.coverage()
    if skipped:
        notes.append(Note("skipped", {"count": skipped}))
    if unchecked:
        notes.append(Note("unchecked", {"names": ", ".join(unchecked)}))

    weights, bias, drift, fit = list[float](), np.nan, 0.0, _Fit()
    if not is_homework:
        (*weights, bias), drift, remarks = _sgd(audit.book.ask(Sgd))
        notes += [] if mismatch else remarks
        fit = _fit(audit, words_in(lang)("term.intercept"))
    return VerifyResult(
        ok=not mismatch,
        path=path,
        engine=engine,
        cells_checked=audit.checked,
        cells_wrong=wrong,
        cells_skipped=skipped,
        unchecked=unchecked,
        inputs_varied=varied,
        first_mismatch=mismatch,
        weights=tuple(weights),
        bias=bias,
        terms=fit.terms,
        coefficients=fit.coefficients,
        drift=drift,
        notes=tuple(words_in(lang)(f"verify.{key}", **fields) for key, fields in notes),
        lang=lang,
    )


def _sgd(training: Sgd) -> tuple[list[float], float, list[Note]]:
    """The final weights, their drift from a whole run in NumPy, and a note if that is large."""
    with np.errstate(all="ignore"):
        alone = training.whole_run()
        gap = np.abs(training.path - alone).max() / (np.abs(alone).max() or 1)
    drift, steady = float(np.nan_to_num(gap)), training.reproducible_steps
    drifts = drift > _VISIBLE_DRIFT or steady < len(training.n.values)
    return (
        training.final.tolist(),
        drift,
        [Note("drift", {"step": steady, "drift": drift})] * drifts,
    )


def _fit(audit: Audit, intercept: str) -> _Fit:
    """The terms, and their coefficients as recalculated."""
    terms = (intercept, *(term.text for term in audit.book.ask(Names).terms))
    shown = audit.restored.witness.seen("fit_coef", len(terms))
    if shown is None or np.isnan(shown).all():
        return _Fit()
    # The blank workbook's spare terms come last, and have no names.
    used = len(terms) - terms.count("") * audit.book.plan.is_blank
    return _Fit(terms[:used], tuple(shown.ravel().tolist()[:used]))
