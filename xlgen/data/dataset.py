"""From a table to a model's inputs and target, with a note of every decision."""

from collections.abc import Sequence

import numpy as np

from xlgen import limits
from xlgen.data.columns import Column
from xlgen.data.features import Inputs
from xlgen.data.mending import mended
from xlgen.data.table import Table
from xlgen.data.target import Outcome, missing_target, read_target
from xlgen.engine.logistic import Floats
from xlgen.errors import XlgenError, listing
from xlgen.model import Dataset, Note, columns_of, reference_note


def make_dataset(
    table: Table,
    target: str | None,
    features: Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    positive: object | None = None,
    decimal: str | None = None,
) -> Dataset:
    if target is None:
        raise missing_target(table)
    table = mended(table, target)
    column, total = Column(table, table.find(target, "--target")), len(table.lines)
    outcome = read_target(column, np.arange(total), positive)
    # A row with no outcome, such as a row of units, is not read any further.
    labelled = np.flatnonzero(~np.isnan(outcome.t))
    inputs = Inputs(table, column.index, labelled, features, categorical, decimal)

    gaps = {c.name: np.isnan(v).sum() for c, v in {column: outcome.t, **inputs.values}.items()}
    missing = listing(f"{name}: {count}" for name, count in gaps.items() if count)
    complete = inputs.complete()
    rows = labelled[complete]
    if len(rows) < 2:
        advice = f" Missing values by column: {missing}. Leave the emptiest out with --features."
        raise XlgenError(f"{table.label} has fewer than two complete rows.{advice * bool(missing)}")
    limits.require(len(rows), limits.DATA_ROWS, "data rows", "Use a sample of them.")
    (x, used), t = inputs.encode(complete), outcome.t[rows]

    notes = [Note("read", {"source": table.label, "used": len(t), "total": total}), *table.notes]
    if dropped := total - len(t):
        lines = listing(np.delete(table.lines, rows)[:13])
        notes.append(Note("incomplete", {"count": dropped, "lines": lines, "columns": missing}))
    notes += [*inputs.left_out(), _target_note(column.name, outcome, t)]
    notes.append(Note("inputs", {"columns": listing((feature.name for feature in used), 100)}))
    notes += filter(None, [reference_note(used), *inputs.readings()])
    return Dataset(x, t, used, columns_of(used), column.name, outcome.positive, tuple(notes))


def _target_note(name: str, outcome: Outcome, t: Floats) -> Note:
    ones = int(t.sum())
    labels = {"positive": outcome.positive, "negative": outcome.negative}
    return Note("target", {"column": name, "ones": ones, "zeros": len(t) - ones, **labels})
