"""Reads a workbook's current inputs back into a study."""

import numpy as np

from xlgen import limits, rules
from xlgen.commands.verify.cells import NamedCells, as_floats
from xlgen.data.text import tidy
from xlgen.errors import XlgenError
from xlgen.model import Dataset, Feature, Log, Plan, Settings
from xlgen.study import Study
from xlgen.study.samples import Samples
from xlgen.words import words_in


def restore_study(plan: Plan, cells: NamedCells) -> Study:
    data = _data(plan, cells)
    orders = tuple(words_in(plan.lang)(f"order.{key}") for key in plan.orders)
    typed = cells.text("sample_order", "", rules.Choice(orders)).casefold()
    start = np.append(cells.checked("initial_w"), cells.checked("initial_b"))
    cells.rows("initial_w", plan.inputs)
    shown = (
        cells.number("shown_step", 1, rules.step_within(plan.steps))
        if "lesson" in plan.sheets
        else 1
    )
    settings = Settings(
        eta=cells.number("eta", 0, rules.ETA),
        order=plan.orders[[order.casefold() for order in orders].index(typed)],
        seed=int(cells.number("seed", 0, rules.SEED)),
        threshold=cells.number("threshold", 0, rules.THRESHOLD),
        shown_step=int(shown),
        start=start,
    )
    log = _log(plan, cells, len(data.t)) if "compare" in plan.sheets else None
    return Study(plan, settings, Samples(data, plan.scale, cells), log)


def _data(plan: Plan, cells: NamedCells) -> Dataset:
    limits.require(cells.package.area("data_t").height, limits.DATA_ROWS, "data rows", "")
    x, t = cells.checked("data_x"), cells.checked("data_t", rules.TARGET).ravel()
    cells.rows("data_x", len(t) * plan.inputs)
    zone = cells.raw("data_zone")
    if zone.size - np.equal(zone, np.array(None)).sum() > (len(t) + 1) * (plan.inputs + 1):
        raise XlgenError(words_in("en")("data.outside"))
    if np.isnan(as_floats(cells.raw("data_n"))).any():
        raise XlgenError(words_in("en")("data.no_formulas"))

    def feature(number: int, levels: int) -> Feature:
        # Only the Fit sheet lists the levels by name; elsewhere their count is all that matters.
        listed = levels and "fit" in plan.sheets
        names = cells.cells(f"levels_{number}", levels).flat if listed else range(levels)
        return Feature("", tuple(map(tidy, names)))

    features = tuple(feature(*each) for each in enumerate(plan.levels, 1))
    return Dataset(x, t, features, columns=[tidy(name) for name in cells.raw("data_names")[0, :-1]])


def _log(plan: Plan, cells: NamedCells, rows: int) -> Log:
    size = plan.steps * (plan.inputs + 1)
    for name, count in (("log_n", plan.steps), ("log_allowed", size)):
        cells.rows(name, count)
    samples = cells.checked("log_n", rules.step_within(rows)).ravel().astype(np.int64)
    return Log(samples, as_floats(cells.raw("log_weights")), cells.checked("log_allowed"))
