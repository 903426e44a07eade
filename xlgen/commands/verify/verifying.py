"""`xlgen.verify`."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from xlgen.commands.verify.audit import Audit, Mismatch
from xlgen.commands.verify.engines import ENGINES, IronCalc, bare_copy, libreoffice_values
from xlgen.commands.verify.trying import CELLS_TRIED, Trial
from xlgen.dataset import Note
from xlgen.errors import XlgenError
from xlgen.results import close
from xlgen.saved.cells import NamedCells
from xlgen.saved.package import Package
from xlgen.saved.restore import require_manifest
from xlgen.saved.values import Stored, Values, as_floats, is_blank, open_within_limits
from xlgen.sheets.about import reference
from xlgen.words import LANGUAGES, words_in
from xlgen.xlsx.description import Area, Block, Cells

_VISIBLE_DRIFT = 1e-9
_STAGES = 4


@dataclass(frozen=True)
class VerifyResult:
    ok: bool
    path: Path
    engine: str
    cells_checked: int
    cells_wrong: int
    # Formula cells left unchecked, since this release works them out in another way.
    cells_skipped: int
    # Whether the formulas were also tried on other inputs.
    inputs_varied: bool
    first_mismatch: Mismatch | None
    # The workbook's own results, as recalculated.
    weights: tuple[float, ...]
    bias: float
    # The largest relative gap in any weight between the workbook and a whole run in NumPy.
    drift: float
    notes: tuple[str, ...]
    lang: str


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
        reading = helper.submit(Stored(book).whole, package.own_titles)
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
        stored = reading.result()
    advance()
    mismatch, wrong, notes = audit.first_mismatch(), audit.wrong, []
    edited = audit.cells.raw(reference.CODE)[0, 0] == reference.Verdict.OUT_OF_DATE
    notes += [Note("edited", {})] * bool(edited)
    if not mismatch and (stale := _stale_values(audit, stored)):
        if edited:
            notes.append(Note("stale", {}))
        else:
            mismatch, wrong = stale.verdict("stored")
    advance()
    varied = not mismatch and isinstance(live, IronCalc) and audit.checked <= CELLS_TRIED
    if varied and isinstance(live, IronCalc):
        mismatch, wrong = trial.outcome(audit, live)
    elif not mismatch:
        notes.append(
            Note("too_large" if engine == "ironcalc" else "not_varied", {"most": CELLS_TRIED})
        )
    skipped = 0
    if audit.changed:
        skipped = sum(map(package.formula_cells, package.own_titles)) - audit.checked
        notes.append(Note("skipped", {"count": skipped}))

    training = audit.study.training
    with np.errstate(all="ignore"):
        alone = training.whole_run()
        gap = np.abs(training.path - alone).max() / (np.abs(alone).max() or 1)
    drift, steady = float(np.nan_to_num(gap)), training.reproducible_steps
    if not mismatch and (drift > _VISIBLE_DRIFT or steady < len(training.n)):
        notes.append(Note("drift", {"step": steady, "drift": drift}))
    *weights, bias = training.final.tolist()
    return VerifyResult(
        ok=not mismatch,
        path=path,
        engine=engine,
        cells_checked=audit.checked,
        cells_wrong=wrong,
        cells_skipped=skipped,
        inputs_varied=varied,
        first_mismatch=mismatch,
        weights=tuple(weights),
        bias=bias,
        drift=drift,
        notes=tuple(words_in(lang)(f"verify.{key}", **fields) for key, fields in notes),
        lang=lang,
    )


@dataclass(frozen=True)
class _Filled:
    """Stored values, and recalculated ones where the program that saved the file stored none."""

    stored: Values
    live: Values

    def last_row(self, sheet: str) -> int:
        return self.live.last_row(sheet)

    def read(self, area: Area) -> Cells:
        cells = self.stored.read(area)
        if cells.dtype != object or not (gaps := is_blank(cells)).any():
            return cells
        # What is left of an array whose first cell lost its value is of no use either.
        fresh = self.live.read(area)
        return fresh if (gaps & ~is_blank(fresh)).any() else cells


def _stale_values(audit: Audit, stored: Values) -> Audit | None:
    """An audit of the stored values, which previews show, if they fail one."""
    cells = NamedCells(audit.cells.package, _Filled(stored, audit.cells.values))

    def same(block: Block) -> bool:
        kept, fresh = cells.raw(block.name), audit.cells.raw(block.name)
        differs = kept != fresh
        scale = (
            np.broadcast_to(block.scale, kept.shape)[differs]
            if kept.shape == block.values.shape
            else 0
        )
        return bool(close(as_floats(kept[differs]), as_floats(fresh[differs]), 1e-3 + scale).all())

    if all(same(block) for block in audit.blocks if block.name in cells.package.names):
        return None
    # They may differ and still be right: the program that stored them rounded in its own way.
    second = Audit(cells)
    return second if second.wrong else None
