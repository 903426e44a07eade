"""`xlgen.compare`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from xlgen import sheets
from xlgen.commands.build.building import StrPath, checked_output
from xlgen.commands.compare.diagnosis import diagnose
from xlgen.commands.compare.reading import read_log
from xlgen.model import LOGGED_ORDER, Log, Note
from xlgen.planning import plan_study, require_cells
from xlgen.recipe import Options
from xlgen.sources import load_source
from xlgen.words import words_in
from xlgen.xlsx.writer import Progress, write_workbook


@dataclass(frozen=True)
class CompareResult:
    ok: bool
    # The workbook with the log beside the live formulas.
    path: Path
    steps: int
    eta: float
    # The rest describe the first wrong step, and are None or empty if there is none.
    first_wrong_step: int | None = None
    # A key that docs/compare.md lists, and the same in words.
    cause: str | None = None
    explanation: str | None = None
    # The learning rate that the log really used, if that is the cause.
    log_eta: float | None = None
    # The weights and then the bias.
    expected: tuple[float, ...] = ()
    actual: tuple[float, ...] = ()


def compare(
    log: Any,
    source: Any = "article",
    output: StrPath | None = None,
    *,
    force: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> CompareResult:
    """Check a program's weights after each update, and write a workbook that shows them.

    `log` is a file, a data frame, a mapping of columns, or an array of weights and bias. `source`
    and the options say what the program was meant to do, as for `build`. Disagreement is a result
    with `ok` false; bad input raises XlgenError.
    """
    loaded = load_source(source, options)
    log_files = [Path(log)] if isinstance(log, str | os.PathLike) else []
    shown = loaded.recipe["sheets"] if options.get("sheets") else ["lesson"]
    study = plan_study(replace(loaded, recipe=loaded.recipe | {"sheets": shown}))
    table = read_log(log, loaded.data.columns, study.settings.start)
    name = f"{log_files[0].stem if log_files else loaded.name}-compare"
    path = checked_output(output, name, force, [*loaded.files, *log_files])
    chosen = ("compare", *study.plan.sheets)
    plan = study.plan
    require_cells(plan.rows, plan.inputs, len(table.weights), plan.batch_steps, chosen)
    run, first, cause = diagnose(table, study.samples, study.settings)

    steps = len(run.samples)
    finding = None
    if cause:
        rates = {"eta": f"{run.eta:g}", "other": f"{cause.eta or 0:g}"}
        finding = Note(cause.key, {"rows": plan.rows, **rates})
    study = replace(
        study,
        plan=replace(plan, sheets=chosen, steps=steps),
        settings=replace(
            study.settings,
            order=LOGGED_ORDER,
            shown_step=min(first or steps, steps),
            start=run.path[0],
        ),
        log=Log(run.samples, run.path[1:], run.allowed(), finding),
    )
    write_workbook(
        sheets.describe(study, loaded.captions), loaded.captions.title, path, force, progress
    )
    result = CompareResult(first is None, path, steps, run.eta)
    if not (first and cause and finding):
        return result
    return replace(
        result,
        first_wrong_step=first,
        cause=cause.key,
        explanation=words_in("en")(f"cause.{cause.key}", **finding.fields),
        log_eta=cause.eta,
        expected=tuple(run.expected()[first - 1 : first].ravel().tolist()),
        actual=tuple(run.path[first : first + 1].ravel().tolist()),
    )
