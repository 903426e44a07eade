"""From a user's table to a Dataset, with a note of every decision."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from xlgen.arrays import Floats
from xlgen.data.columns.column import SourceColumn, UnreadableCell
from xlgen.data.columns.features import Features
from xlgen.data.columns.fields import read_counts, read_kept
from xlgen.data.columns.roles import find_named, in_place
from xlgen.data.columns.target import missing_target, read_target
from xlgen.data.predictions import with_predictions
from xlgen.data.summary import settled
from xlgen.data.table import Table, frames, with_missing
from xlgen.data.table.frames import Rows
from xlgen.data.table.ranges import range_advice, rows_above_block
from xlgen.data.table.sources import open_table, source_lines
from xlgen.data.text import is_filled
from xlgen.dataset import Dataset, Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe

# Each block under a table costs one more reading of it.
_MOST_BLOCKS = 5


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
        advice = _advice_on_range(table, error, target, recipe)
        # A wrong guess at the encoding shows up as an unknown column or label.
        for guess in (note.fields["encoding"] for note in table.notes if note.key == "encoding"):
            advice += f"\nThe text was read as {guess}. If names look garbled, set --encoding"
        raise XlgenError(f"{error}{advice}") from error


def _advice_on_range(table: Table, error: XlgenError, target: str, recipe: Recipe) -> str:
    """Cut off the blocks at the foot in turn, and offer the range once every cell can be read."""
    for _ in range(_MOST_BLOCKS):
        if not isinstance(error, UnreadableCell) or not table.corner:
            break
        if not (end := rows_above_block(table.lines, error.row)):
            break
        corner, columns = table.corner, [column[:end] for column in table.columns]
        table = replace(table, columns=columns, lines=table.lines[:end])
        try:
            _dataset(table, np.zeros(end), target, recipe)
        except UnreadableCell as earlier:
            error = earlier
            continue
        except XlgenError:
            # Any other question is asked once the range is given.
            pass
        width = max(j for j, cells in enumerate(columns, 1) if any(map(is_filled, cells)))
        return range_advice(corner, width, table.lines[-1])
    return ""


def _dataset(table: Table, lines: Floats, target_name: str, recipe: Recipe) -> Dataset:
    table = with_missing(table, recipe.missing)
    named = find_named(table, recipe, target_name)
    columns = [SourceColumn(table, index) for index in range(len(table.names))]
    target, notes = read_target(columns[named.target], recipe.positive, named.counts_successes)
    others = {named.target: target}
    if named.counter is not None:
        others[named.counter] = read_counts(columns[named.counter], named.counter_role)
    inputs = Features(columns, named, recipe, Dataset(tuple(others.values()), lines))
    others |= {index: read_kept(columns[index]) for index in named.kept}
    read = [columns[index] for index in (named.target, *inputs.fields)]
    if gaps := [f"{c.name}: {listing(texts, 5)}" for c in read if (texts := c.read_as_missing())]:
        notes.append(Note("read_as_missing", {"texts": "; ".join(gaps)}))
    data = Dataset(in_place(table, inputs.fields, others), lines, (*notes, *inputs.notes))
    units = {column.name: column.unit for column in read}
    return with_predictions(settled(data, table, recipe), table, recipe, units)
