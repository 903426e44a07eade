"""Fills in a recipe's defaults, and refuses a workbook that would be too large."""

import numpy as np

from xlgen import limits, sheets
from xlgen.engine import newton, tuning
from xlgen.engine.logistic import Floats
from xlgen.errors import XlgenError
from xlgen.model import Plan, Settings
from xlgen.recipe import Recipe
from xlgen.sources import Source
from xlgen.study import Study
from xlgen.study.fitting import Fit
from xlgen.study.samples import Samples

_DEFAULT_SHEETS = ("fit", "lesson", "sgd", "batch")
_BATCH_STEPS = (10, 100)


def plan_study(source: Source) -> Study:
    recipe, data = source.recipe, source.data
    rows, inputs = data.x.shape
    chosen = sheets.with_dependencies(recipe.get("sheets") or _DEFAULT_SHEETS, inputs)
    require_cells(rows, inputs, recipe.get("steps", 1), recipe.get("batch_steps", 1), chosen)
    samples = Samples(data, recipe.get("scale", True))
    order, seed = recipe.get("order", "random"), recipe.get("seed", 1)
    start = _start(recipe, inputs)
    eta, steps, fit = recipe.get("eta", 0), recipe.get("steps", 0), None
    if not (eta and steps):
        fit = Fit(samples)
        # Separated data have no optimum to aim for, so a plain default serves.
        best = fit.best_error or None
        eta, steps = tuning.tune(samples.model_x, data.t, start, best, (order, seed), eta, steps)
    shown_step: int = recipe.get("shown_step") or steps
    if shown_step > steps:
        raise XlgenError(f"shown_step is {shown_step:,}, but there are only {steps:,} steps.")
    # As many samples seen as SGD, within what a table can usefully show.
    batch_steps = recipe.get("batch_steps", int(np.clip(-(-steps // rows), *_BATCH_STEPS)))
    levels = tuple(len(feature.levels) for feature in data.features)
    plan = Plan(recipe["lang"], chosen, steps, batch_steps, samples.scale, rows, levels)
    settings = Settings(eta, order, seed, recipe.get("threshold", 0.5), shown_step, start)
    return Study(plan, settings, samples, known_fit=fit)


def _start(recipe: Recipe, inputs: int) -> Floats:
    weights = recipe.get("initial_w", [0.0] * inputs)
    if len(weights) != inputs:
        raise XlgenError(
            f"initial_w needs {inputs} values, one per model column, not {len(weights)}."
        )
    return np.array([*weights, recipe.get("initial_b", 0.0)])


def require_cells(
    rows: int, inputs: int, steps: int, batch_steps: int, chosen: tuple[str, ...]
) -> None:
    """Refuse by an estimate, before anything is computed."""
    per_step = 2 * inputs + 10 + (6 * inputs + 13) * ("compare" in chosen)
    cells = steps * per_step + rows * (2 * inputs + 12) + batch_steps * (2 * inputs + 5)
    if "fit" in chosen:
        cells += (newton.ITERATIONS + 4) * (inputs + 1) * (inputs + 6)
    remedy = "Reduce --steps, the model columns or the data rows."
    limits.require(cells, limits.WORKBOOK_CELLS, "cells in the workbook", remedy)
