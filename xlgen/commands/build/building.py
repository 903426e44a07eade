"""`xlgen.build`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from xlgen import sheets
from xlgen.errors import XlgenError
from xlgen.planning import plan_study
from xlgen.recipe import Options
from xlgen.sources import load_source
from xlgen.study import Study
from xlgen.words import words_in
from xlgen.xlsx import destination
from xlgen.xlsx.writer import Progress, write_workbook

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class FitResult:
    """The maximum-likelihood fit: intercept first, in the data's units, empty if there is none."""

    status: str
    coefficients: tuple[float, ...] = ()
    standard_errors: tuple[float, ...] = ()
    log_likelihood: float | None = None


@dataclass(frozen=True)
class BuildResult:
    path: Path
    sheets: tuple[str, ...]
    cells: int
    # What was read, and what was left out.
    notes: tuple[str, ...]
    columns: tuple[str, ...]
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


def build(
    source: Any = "article",
    output: StrPath | None = None,
    *,
    force: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> BuildResult:
    """Write a workbook, by default to `output/<name>.xlsx`.

    `source` is an example's name, a recipe, a data file, a data frame, a mapping of columns, an
    array, or a pair (X, y). Raises XlgenError, having changed nothing, on bad input.
    """
    loaded = load_source(source, options)
    path = checked_output(output, loaded.name, force, loaded.files)
    study = plan_study(loaded)
    described = sheets.describe(study, loaded.captions)
    cells = write_workbook(described, loaded.captions.title, path, force, progress)
    training, words = study.training, words_in("en")
    *weights, bias = training.final.tolist()
    *original_weights, original_bias = training.final_in_original_units.tolist()
    return BuildResult(
        path=path,
        sheets=tuple(sheet.title for sheet in described),
        cells=cells,
        notes=tuple(map(words.note, loaded.data.notes)),
        columns=tuple(loaded.data.columns),
        rows=study.plan.rows,
        eta=study.settings.eta,
        steps=study.plan.steps,
        order=study.settings.order,
        scaled=study.plan.scale,
        weights=tuple(weights),
        bias=bias,
        original_weights=tuple(original_weights),
        original_bias=original_bias,
        mean_error=training.mean_error,
        fit=_fit_result(study) if "fit" in study.plan.sheets else None,
    )


def checked_output(output: StrPath | None, name: str, force: bool, inputs: Iterable[Path]) -> Path:
    path = Path("output", f"{name}.xlsx") if output is None else Path(output)
    if os.path.exists(path) and any(path.samefile(each) for each in inputs):  # noqa: PTH110
        raise XlgenError(f"{path} is an input of this run. Choose another name with -o.")
    destination.check(path, force)
    return path


def _fit_result(study: Study) -> FitResult:
    from xlgen.sheets.fit import status_message

    fit = study.fit
    status = status_message(fit, study.samples.data.columns, words_in("en"))
    if not fit.ok:
        return FitResult(status)
    estimates = tuple(fit.coefficients.tolist()), tuple(fit.standard_errors.tolist())
    return FitResult(status, *estimates, fit.summary.loglik)
