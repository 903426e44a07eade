"""Fills in a recipe's defaults, and refuses a workbook that would be too large."""

from dataclasses import replace

import numpy as np

from xlgen import inputs, limits, sheets
from xlgen.arrays import Floats
from xlgen.engine import inference, newton, sgd, tuning
from xlgen.errors import XlgenError
from xlgen.plan import Plan, shapes_of
from xlgen.results import Witness
from xlgen.source import Source
from xlgen.study import Study
from xlgen.study.training import drawn, start_weights

_DEFAULT_SHEETS = ("fit", "lesson", "sgd", "batch")
# Enough to paste a couple of hundred cases to predict.
_SPARE_ROWS = 250
# For a table that has no samples yet.
_UNTRIED_STEPS, _UNTRIED_BATCH_STEPS = 1000, 20


def plan_study(source: Source) -> Study:
    recipe, data, rows = source.recipe, source.data, len(source.data.lines)
    chosen = ("compare",) * bool(source.log) + sheets.checked(recipe.sheets or _DEFAULT_SHEETS)
    plan = Plan(
        lang=source.lang,
        sheets=chosen,
        steps=recipe.steps or 1,
        batch_steps=recipe.batch_steps or 1,
        scale=recipe.scale is not False,
        rows=rows,
        room=rows + (recipe.room or _SPARE_ROWS),
        columns=shapes_of(data),
        captions=source.captions,
    )
    plan = require_cells(sheets.with_needs(plan))
    given = dict(recipe.settings)
    study = Study(plan, data, Witness(given, source.earlier), source.log)
    if len(start := given.get(inputs.INITIAL_W.name, [0] * plan.inputs)) != plan.inputs:
        raise XlgenError(
            f"initial_w needs {plan.inputs} values, one per model column, not {len(start)}."
        )
    if given.get(inputs.PENALTY.name) and "fit" not in plan.sheets:
        raise XlgenError("The penalty belongs to the fit. Add fit to --sheets.")
    if study.rows.held_count.number and not study.samples.count:
        raise XlgenError("The hold-out leaves no sample to train on. Make it smaller.")
    given[inputs.ETA.name], steps = _sgd(study, recipe.steps)
    batch_steps = plan.batch_steps
    if "batch" in plan.sheets:
        given[inputs.BATCH_ETA.name], batch_steps = _batch(study, recipe.batch_steps)
    if (shown := given.get(inputs.SHOWN_STEP.name, 1)) > steps:
        raise XlgenError(f"shown_step is {shown:,}, but there are only {steps:,} steps.")
    study.plan = replace(plan, steps=steps, batch_steps=batch_steps)
    return study


def require_cells(plan: Plan) -> Plan:
    """Refuse by an estimate, before anything is computed."""
    remedy = "Reduce --steps, the model columns or the data rows."
    limits.require(sheets.cells(plan), limits.WORKBOOK_CELLS, "cells in the workbook", remedy)
    return plan


def goal(study: Study) -> tuning.Goal:
    fit, count = study.unpenalised, study.samples.divisor
    reached = fit.iterations.best.values[-1] / count
    best = np.nan_to_num(fit.lowest_error.number, nan=reached)
    return tuning.Goal(best, -inference.null_loglik(count, study.rows.positives.number) / count)


def _offered(study: Study, cell: inputs.Input) -> float | None:
    return study.typed(cell) if study.witness.offers(cell.name) else None


def _model_products(study: Study) -> Floats:
    """The mean of x·xᵀ over the samples, for SGD's inputs and the bias's 1."""
    samples, mapping = study.samples, study.samples.mapping.values
    products = newton.products(samples.design, study.rows.training.count.values)
    return np.asarray(mapping.T @ products @ mapping / samples.count)


def _sgd(study: Study, steps: int | None) -> tuple[float, int]:
    samples, eta = study.samples, _offered(study, inputs.ETA)
    if (eta is not None and steps) or eta == 0 or not samples.count:
        return study.typed(inputs.ETA), steps or _UNTRIED_STEPS
    order = study.typed(inputs.ORDER)
    _, places, x, t = samples.visits(drawn(samples, order, tuning.LONGEST_RUN))
    x = samples.to_model(x)

    def run(weights: Floats, rate: float, done: int, length: int) -> Floats:
        return sgd.train(x, t, places[done:length], weights, rate)

    start, size = (
        start_weights(study.witness, study.plan),
        np.diag(_model_products(study))[:-1].mean(),
    )
    return tuning.tune_sgd(run, samples.mean_errors, start, goal(study), size, eta, steps)


def _batch(study: Study, steps: int | None) -> tuple[float, int]:
    samples, eta = study.samples, _offered(study, inputs.BATCH_ETA)
    if (eta is not None and steps) or not samples.count:
        return study.typed(inputs.BATCH_ETA), steps or _UNTRIED_BATCH_STEPS
    curvature = np.linalg.eigvalsh(_model_products(study))[-1] / 4
    start, work = start_weights(study.witness, study.plan), samples.design.size
    return tuning.tune_batch(
        samples.gradients, samples.mean_errors, start, goal(study), curvature, work, eta, steps
    )
