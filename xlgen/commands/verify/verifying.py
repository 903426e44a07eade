"""`xlgen.verify`."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from xlgen import limits, manifest, rules
from xlgen.commands.verify.audit import Audit, Mismatch
from xlgen.commands.verify.cells import NamedCells, as_floats, close
from xlgen.commands.verify.engines import (
    ENGINES,
    IronCalc,
    Stored,
    Values,
    libreoffice_values,
    open_within_limits,
)
from xlgen.commands.verify.package import Package
from xlgen.errors import XlgenError
from xlgen.manifest import Manifest
from xlgen.sheets.reference import Verdict
from xlgen.words import words_in
from xlgen.xlsx.description import Area, Cells

# Beyond this, the second pass with other inputs would double a wait that is already felt.
_MOST_CELLS_PROBED = 200_000
_VISIBLE_DRIFT = 1e-9


@dataclass(frozen=True)
class VerifyResult:
    ok: bool
    path: Path
    engine: str
    cells_checked: int
    cells_wrong: int
    first_mismatch: Mismatch | None
    # The workbook's own results, as recalculated.
    weights: tuple[float, ...]
    bias: float
    # The largest relative gap in any weight between the workbook and a whole run in NumPy.
    drift: float
    notes: tuple[str, ...]


def verify(book: str | os.PathLike[str], *, engine: str = "ironcalc") -> VerifyResult:
    """Recalculate a workbook from its current inputs, and compare every formula cell with NumPy.

    Disagreement is a result with `ok` false. A damaged or foreign file, or a bad value in an
    input cell, raises XlgenError. The file is never changed.
    """
    if engine not in ENGINES:
        raise XlgenError(f"engine must be {' or '.join(ENGINES)}, not {engine!r}.")
    try:
        return _verify(Path(book), engine)
    except XlgenError as error:
        raise XlgenError(f"Cannot verify {book}: {error}") from error


def _verify(path: Path, engine: str) -> VerifyResult:
    package = Package(path)
    if manifest.NAME not in package.names:
        raise XlgenError(
            f"it was not made by xlgen, or its About sheet is gone ({manifest.NAME} is missing)."
        )
    with open_within_limits(path) as book, ThreadPoolExecutor(1) as helper:
        # Parsing releases the GIL, so the stored values are read while the engine works.
        reading = helper.submit(Stored, book)
        live: Values = IronCalc(package) if engine == "ironcalc" else libreoffice_values(path)
        described = manifest.decode(live.read(package.area(manifest.NAME))[0, 0])
        audit = Audit(described, NamedCells(package, live), needs_formulas=True)
        stored = reading.result()
    mismatch, wrong, notes = audit.first_mismatch(), audit.wrong, []
    edited = audit.blocks["reference_code"].values[0, 0] == Verdict.OUT_OF_DATE
    if edited:
        notes.append("The inputs have been edited since the build; the current ones were checked.")
    if not mismatch and (stale := _stale_values(described, audit, stored, live)):
        if edited:
            notes.append(
                "The values stored in the file predate those edits. Recalculate and save it."
            )
        else:
            mismatch, wrong = _as_kind(stale, "stored"), stale.wrong
    if not mismatch and isinstance(live, IronCalc) and audit.checked <= _MOST_CELLS_PROBED:
        probe = _with_other_inputs(described, audit, live)
        mismatch, wrong = _as_kind(probe, "not_live"), probe.wrong

    training = audit.study.training
    with np.errstate(all="ignore"):
        alone = training.whole_run()
        drift = float(
            np.nan_to_num(np.abs(training.path - alone).max() / (np.abs(alone).max() or 1))
        )
    if not mismatch and (drift > _VISIBLE_DRIFT or training.reproducible_steps < len(training.n)):
        notes.append(
            "Steps this large magnify rounding, so whole runs in two correct programs can drift "
            f"apart after update {training.reproducible_steps:,} (here by {drift:.2g} of the "
            "largest weight). That is why each row is checked from the row above it."
        )
    *weights, bias = training.final.tolist()
    return VerifyResult(
        not mismatch,
        path,
        engine,
        audit.checked,
        wrong,
        mismatch,
        tuple(weights),
        bias,
        drift,
        tuple(notes),
    )


def _as_kind(audit: Audit, kind: str) -> Mismatch | None:
    mismatch = audit.first_mismatch()
    return mismatch and replace(mismatch, kind=kind)


@dataclass(frozen=True)
class _Filled:
    """Stored values, and recalculated ones where the program that saved the file stored none."""

    stored: Values
    live: Values

    def read(self, area: Area) -> Cells:
        cells = self.stored.read(area)
        if cells.dtype != object:
            return cells
        return np.where(np.equal(cells, np.array(None)), self.live.read(area), cells)


def _stale_values(described: Manifest, audit: Audit, stored: Values, live: Values) -> Audit | None:
    """An audit of the stored values, which previews show, if they fail one."""
    cells = NamedCells(audit.cells.package, _Filled(stored, live))

    def same(name: str) -> bool:
        kept, fresh = cells.raw(name), audit.cells.raw(name)
        return bool((close(as_floats(kept), as_floats(fresh), 1e-3) | (kept == fresh)).all())

    if all(map(same, audit.blocks)):
        return None
    # They may differ and still be right: the program that stored them rounded in its own way.
    second = Audit(described, cells)
    return second if second.wrong else None


def _with_other_inputs(described: Manifest, audit: Audit, live: IronCalc) -> Audit:
    """Catches a formula that is right only by luck, such as one with eta's value typed into it."""
    settings, package = audit.study.settings, audit.cells.package
    order = "sequential" if settings.order == "random" else "random"
    nudges = (
        np.sin(np.arange(1, len(settings.start) + 1))
        / 10
        / np.maximum(audit.study.samples.typical_x, 1)
    )
    start = np.clip(settings.start + nudges, -limits.MAGNITUDE, limits.MAGNITUDE).tolist()
    changes: dict[str, list[float | str]] = {
        "eta": [settings.eta * 0.83 or 0.1],
        "sample_order": [words_in(described.plan.lang)(f"order.{order}")],
        "seed": [(settings.seed + 1) % rules.SEED.high],
        "threshold": [(settings.threshold + 0.17) % 1],
        "initial_w": start[:-1],
        "initial_b": start[-1:],
    }
    if "lesson" in described.plan.sheets:
        changes["shown_step"] = [(settings.shown_step + 1) % described.plan.steps + 1]
    for name, values in changes.items():
        live.write(package.area(name), values)
    live.recalculate()
    return Audit(described, NamedCells(package, live))
