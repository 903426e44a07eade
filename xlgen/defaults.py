"""Fills in a recipe's defaults, and refuses a workbook that would be too large."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from xlgen import inputs, limits, sheets
from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.dataset import Dataset
from xlgen.engine import inference, newton, sgd, tuning
from xlgen.errors import XlgenError
from xlgen.plan import HOMEWORK_ALONE, Plan, homework_plan, shapes_of
from xlgen.results import Witness
from xlgen.source import Source
from xlgen.workings import plain
from xlgen.workings.blank import with_stand_ins
from xlgen.workings.design import Design
from xlgen.workings.loss import Loss
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import drawn, start_weights

_DEFAULT_SHEETS = ("fit", "lesson", "sgd", "batch")
# Enough to paste a couple of hundred cases to predict. A long table gets a quarter of its rows.
_SPARE_ROWS = 250
# For a table that has no samples yet.
_UNTRIED_STEPS, _UNTRIED_BATCH_STEPS = 1000, 20


def plan_book(source: Source) -> Book:
    recipe, data, rows = source.recipe, source.data, len(source.data.lines)
    chosen = ("compare",) * bool(source.log) + sheets.checked(recipe.sheets or _DEFAULT_SHEETS)
    if chosen == HOMEWORK_ALONE:
        plan = homework_plan(source.lang, source.problems)
        return Book(
            plan, Dataset.empty(() if data.fields else data.notes), Witness({}, source.earlier)
        )
    if not data.fields:
        raise XlgenError("A homework workbook holds no data. Name an example or a data file.")
    plan = Plan(
        lang=source.lang,
        sheets=chosen,
        steps=recipe.steps or 1,
        batch_steps=recipe.batch_steps or 1,
        scale=recipe.scale is not False,
        rows=rows,
        room=rows + _spare_rows(rows, recipe.room),
        columns=shapes_of(data),
        captions=source.captions,
        term_room=source.term_room,
    )
    plan = require_cells(sheets.with_needs(plan))
    given = dict(recipe.settings)
    witness = Witness(given, source.earlier)
    plan = replace(plan, plain=plain.is_possible(plan, data, witness))
    book = with_stand_ins(plain.simplify(Book(plan, data, witness, source.log)))
    if len(start := given.get(inputs.INITIAL_W.name, [0] * plan.inputs)) != plan.inputs:
        raise XlgenError(
            f"initial_w needs {plan.inputs} values, one per model column, not {len(start)}."
        )
    given[inputs.ETA.name], steps = _sgd(book, recipe.steps)
    batch_steps = plan.batch_steps
    if "batch" in plan.sheets:
        given[inputs.BATCH_ETA.name], batch_steps = _batch(book, recipe.batch_steps)
    if (shown := given.get(inputs.SHOWN_STEP.name, 1)) > steps:
        raise XlgenError(f"shown_step is {shown:,}, but there are only {steps:,} steps.")
    book.plan = replace(plan, steps=steps, batch_steps=batch_steps)
    return book


def _spare_rows(rows: int, room: int | None) -> int:
    if room is None:
        return max(_SPARE_ROWS, rows // 4)
    if not room and rows < 2:
        raise XlgenError("A fixed table (--room 0) needs at least two rows. Give it some room.")
    return room


def idle_settings(source: Source, book: Book, keys: Container[str]) -> list[str]:
    """A note for each setting among `keys` that was given, but whose sheet the workbook lacks."""
    given = [
        (c.key, c.sheet) for c in inputs.SETTINGS if c.key and c.name in source.recipe.settings
    ]
    return [
        book.words("built.idle_setting", setting=key, sheet=sheet)
        for key, sheet in given
        if key in keys and not book.has(sheet)
    ]


def require_cells(plan: Plan) -> Plan:
    """Refuse by an estimate, before anything is computed."""
    remedy = "Reduce --steps, the model columns or the data rows."
    limits.require(sheets.cells(plan), limits.WORKBOOK_CELLS, "cells in the workbook", remedy)
    return plan


def goal(book: Book) -> tuning.Goal:
    """What SGD and batch descent are tuned towards."""
    samples, lowest = book.ask(Samples), np.nan
    if book.has("fit"):
        from xlgen.workings.fit import Fit

        lowest = book.ask(Fit).lowest_error.number
    if np.isnan(lowest):
        design = book.ask(Design).matrix.values
        lowest = newton.lowest_loss(design, *samples.training.values) / samples.size
    null = -inference.null_loglik(samples.size, samples.positives.number) / samples.size
    return tuning.Goal(lowest, null)


def _offered(book: Book, cell: inputs.Input) -> float | None:
    return book.typed(cell) if book.witness.offers(cell.name) else None


def _mean_products(book: Book) -> Floats:
    """The mean of x·xᵀ over the samples, for SGD's inputs and the bias's 1."""
    design = book.ask(Design)
    mapping = design.mapping.values
    return np.asarray(mapping.T @ design.gram_values @ mapping / book.ask(Samples).size)


def _sgd(book: Book, steps: int | None) -> tuple[float, int]:
    samples, eta = book.ask(Samples), _offered(book, inputs.ETA)
    if (eta is not None and steps) or eta == 0 or not samples.size:
        return book.typed(inputs.ETA), steps or _UNTRIED_STEPS
    _, places, x, t = samples.visits(drawn(book, tuning.LONGEST_RUN))
    x = book.ask(Design).to_model(x)

    def run(weights: Floats, rate: float, done: int, length: int) -> Floats:
        return sgd.train(x, t, places[done:length], weights, rate)

    start, size = start_weights(book), np.diag(book.ask(_mean_products))[:-1].mean()
    return tuning.tune_sgd(run, book.ask(Loss).mean, start, book.ask(goal), size, eta, steps)


def _batch(book: Book, steps: int | None) -> tuple[float, int]:
    eta, loss = _offered(book, inputs.BATCH_ETA), book.ask(Loss)
    if (eta is not None and steps) or not book.ask(Samples).size:
        return book.typed(inputs.BATCH_ETA), steps or _UNTRIED_BATCH_STEPS
    curvature = np.linalg.eigvalsh(book.ask(_mean_products))[-1] / 4
    start, work = start_weights(book), book.ask(Design).matrix.values.size
    return tuning.tune_batch(
        loss.gradient, loss.mean, start, book.ask(goal), curvature, work, eta, steps
    )
