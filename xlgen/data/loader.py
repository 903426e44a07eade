"""From a user's table to a Dataset, with a note of every decision."""

import os
from typing import Any

from xlgen.arrays import Floats
from xlgen.data.columns.column import SourceColumn
from xlgen.data.columns.features import Inputs
from xlgen.data.columns.fields import read_counts, read_kept
from xlgen.data.columns.roles import find_named, in_place
from xlgen.data.columns.target import missing_target, read_target
from xlgen.data.predictions import with_predictions
from xlgen.data.summary import settled
from xlgen.data.table import Table, frames, with_missing
from xlgen.data.table.frames import Rows
from xlgen.data.table.sources import open_table, source_lines
from xlgen.dataset import Dataset, Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe


def load_dataset(source: Any, recipe: Recipe, *, label: str = "") -> Dataset:
    """Read a file, a table in memory, a pair (X, y) or Rows. Notes and errors call it `label`."""
    target, outcomes = recipe.target, None
    if type(source) is tuple and len(source) == 2 and target is None:
        source, outcomes = source
    elif not isinstance(target, str | None):
        outcomes = target
    holder = source
    if outcomes is not None:
        if isinstance(source, str | os.PathLike | Rows):
            raise XlgenError("With a file or an example, target must be a column's name.")
        holder = frames.with_outcomes(source, outcomes, label or "data")
        target = holder.names[-1]
    table = open_table(holder, recipe, [] if target is None else [target], label)
    try:
        if target is None:
            raise missing_target(table)
        return _dataset(table, source_lines(source, table), target, recipe)
    except XlgenError as error:
        # A wrong guess at the encoding shows up as an unknown column or label.
        for guess in (note.fields["encoding"] for note in table.notes if note.key == "encoding"):
            raise XlgenError(
                f"{error}\nThe text was read as {guess}. "
                "If names look garbled, give the right one with --encoding"
            ) from error
        raise


def _dataset(table: Table, lines: Floats, target_name: str, recipe: Recipe) -> Dataset:
    table = with_missing(table, recipe.missing)
    named = find_named(table, recipe, target_name)
    columns = [SourceColumn(table, index) for index in range(len(table.names))]
    outcome = columns[named.target]
    target, notes = read_target(outcome, recipe.positive, named.counts_successes)
    others = {named.target: target, **{index: read_kept(columns[index]) for index in named.kept}}
    counter = None
    if named.counter is not None:
        counter = others[named.counter] = read_counts(columns[named.counter], named.counter_role)
    inputs = Inputs(columns, named, recipe, target, counter)
    read = [outcome, *(columns[index] for index in inputs.fields)]
    if gaps := [f"{c.name}: {listing(texts, 5)}" for c in read if (texts := c.read_as_missing())]:
        notes.append(Note("read_as_missing", {"texts": "; ".join(gaps)}))
    data = Dataset(in_place(table, inputs.fields, others), lines, (*notes, *inputs.notes))
    units = {column.name: column.unit for column in read}
    return with_predictions(settled(data, table, recipe), table, recipe, units)
