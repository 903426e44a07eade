"""`xlgen.compare`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from xlgen import limits
from xlgen.book import Book
from xlgen.commands.build import StrPath, checked_output, write_book
from xlgen.defaults import plan_book
from xlgen.errors import XlgenError
from xlgen.inputs import ETA, INITIAL_B, INITIAL_W, LOGGED_ORDER, ORDER, SEED, SHOWN_STEP
from xlgen.logs.diagnosis import Diagnosis
from xlgen.logs.programs import Program
from xlgen.logs.task import Task
from xlgen.logs.text.files import STANDARD_INPUT
from xlgen.logs.verdict import Judgement, judge
from xlgen.plan import Log
from xlgen.source import load_source
from xlgen.words import words_in
from xlgen.workings.design import Design
from xlgen.workings.encoding import term_names
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import start_weights
from xlgen.xlsx.writer import Progress

# A log that skips updates needs a row in the workbook for each one that it skips. Past this many
# weights in all, the workbook stops at the next logged row, or at the first wrong one.
_MOST_WEIGHTS_FILLED_IN = 30_000


@dataclass(frozen=True, kw_only=True)
class CompareResult(Judgement):
    # The workbook with the log beside the live formulas.
    path: Path
    notes: tuple[str, ...] = ()


def task_of(book: Book) -> Task:
    samples, design = book.ask(Samples), book.ask(Design)
    limits.require(samples.size, limits.DATA_ROWS, "samples to check a log against", "")
    if not samples.size:
        raise XlgenError("SOURCE has no samples to check a log against.")
    x, t = samples.listed(np.arange(1, samples.size + 1))
    return Task(
        x,
        t,
        (x - design.mean.values) / design.spread.values,
        book.plan.scale,
        tuple(term_names(book.data.features)),
        book.typed(ETA),
        start_weights(book),
        book.typed(ORDER),
        book.typed(SEED),
    )


def compare(
    log: Any,
    source: Any = "article",
    output: StrPath | None = None,
    *,
    force: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> CompareResult:
    """Check the weights that a program printed, and write a workbook that shows them.

    `log` is a file, "-" for standard input, a data frame, a mapping of columns, or an array.
    `source` and the options say what the program was meant to do, as for `build`. Disagreement is
    a result with `ok` false; bad input raises XlgenError.
    """
    loaded = load_source(source, options)
    is_file = isinstance(log, str | os.PathLike) and log != STANDARD_INPUT
    log_files = [Path(log)] if is_file else []
    name = f"{log_files[0].stem if log_files else loaded.name}-compare"
    path = checked_output(output, name, force, [*loaded.files, *filter(Path.exists, log_files)])
    shown = loaded.recipe.sheets if options.get("sheets") else ("lesson",)
    loaded = replace(loaded, recipe=replace(loaded.recipe, sheets=shown), log=None)
    book, words = plan_book(loaded), words_in(loaded.lang)
    judgement, diagnosis = judge(log, task_of(book), words)

    steps = _steps_shown(diagnosis, judgement)
    *weights, bias = diagnosis.reading.logged.before[0].tolist()
    limits.require(steps, limits.STEPS, "updates for a workbook", "Log fewer updates.")
    settings = {
        **loaded.recipe.settings,
        ETA.name: book.typed(ETA),
        ORDER.name: LOGGED_ORDER,
        SHOWN_STEP.name: min(judgement.first_wrong_step or steps, steps),
        INITIAL_W.name: weights,
        INITIAL_B.name: bias,
    }
    logged = replace(
        loaded,
        recipe=replace(loaded.recipe, steps=steps, settings=settings),
        log=_for_the_sheet(diagnosis, judgement, steps),
    )
    write_book(plan_book(logged), path, force, progress)
    notes = (words("result.cut", steps=steps),) if steps < judgement.steps else ()
    return CompareResult(**vars(judgement), path=path, notes=notes)


def _steps_shown(diagnosis: Diagnosis, judgement: Judgement) -> int:
    logged = diagnosis.reading.logged
    filled_in = (logged.end - np.arange(1, len(logged) + 1)) * logged.x.shape[1]
    row = min(int(np.searchsorted(filled_in, _MOST_WEIGHTS_FILLED_IN)), len(logged) - 1)
    return min(max(int(logged.end[row]), judgement.first_wrong_step or 0), judgement.steps)


def _for_the_sheet(diagnosis: Diagnosis, judgement: Judgement, steps: int) -> Log:
    """A row for each update. A logged row that was not judged has no allowed difference."""
    logged, run = diagnosis.reading.logged, diagnosis.run
    logged, run = (each[: int(np.searchsorted(each.end, steps, "right"))] for each in (logged, run))
    weights = np.full((steps, run.x.shape[1]), np.nan)
    allowed = np.zeros_like(weights)
    # A thinned run shows its drift only if the rows within its spans are left out.
    within = np.append(run.begin, steps)[np.searchsorted(run.end, logged.end)] < logged.end
    unjudged = logged[np.flatnonzero(~within)]
    weights[unjudged.end - 1], allowed[unjudged.end - 1] = unjudged.after, np.nan
    samples = np.arange(steps) % len(run.t)
    if len(run):
        with np.errstate(all="ignore"):
            allowed[run.end - 1] = run.check(Program(judgement.eta)).allowed
        weights[run.end - 1] = run.after
        for update in range(run.stride):
            rows = run.begin + update < run.end
            samples[run.begin[rows] + update] = run.samples(update)[rows, 0]
    reading = diagnosis.reading
    if reading.column and reading.start == "unknown":
        samples[logged.end[:1] - 1] = (reading.column.values[0] - reading.first_sample) % len(run.t)
    return Log(samples + 1, weights, allowed, judgement.explanation or "")
