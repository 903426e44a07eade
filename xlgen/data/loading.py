"""From a user's table to a Dataset, with a note of every decision."""

import os
from typing import Any

from xlgen.arrays import Floats
from xlgen.data import frames
from xlgen.data.choices import Choices
from xlgen.data.columns import Column
from xlgen.data.features import Inputs
from xlgen.data.fields import read_kept
from xlgen.data.frames import Rows
from xlgen.data.opening import open_table, source_lines
from xlgen.data.predicting import with_predictions
from xlgen.data.revising import revise_dataset
from xlgen.data.roles import arranged, find_named
from xlgen.data.settling import settled
from xlgen.data.table import Table
from xlgen.data.target import missing_target, read_target
from xlgen.dataset import Dataset, Field, Note
from xlgen.errors import XlgenError, listing

__all__ = ["Choices", "Rows", "load_dataset", "revise_dataset"]


def load_dataset(source: Any, choices: Choices, *, label: str = "") -> Dataset:
    """Read a file, a table in memory, a pair (X, y) or Rows. Notes and errors call it `label`."""
    target, outcomes = choices.target, None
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
    table = open_table(holder, choices, [] if target is None else [target], label)
    try:
        if target is None:
            raise missing_target(table)
        return _dataset(table, source_lines(source, table), target, choices)
    except XlgenError as error:
        # A wrong guess at the encoding shows up as an unknown column or label.
        for guess in (note.fields["encoding"] for note in table.notes if note.key == "encoding"):
            raise XlgenError(
                f"{error}\nThe text was read as {guess}. "
                "If names look garbled, give the right one with --encoding"
            ) from error
        raise


def _dataset(table: Table, lines: Floats, target_name: str, choices: Choices) -> Dataset:
    named = find_named(table, choices, target_name)
    columns = [Column(table, index) for index in range(len(table.names))]
    outcome = columns[named.target]
    target, notes = read_target(outcome, choices.positive, named.counter_role == "trials")
    others = {named.target: target, **{index: read_kept(columns[index]) for index in named.kept}}
    counter = None
    if named.counter is not None:
        column = columns[named.counter]
        counter = others[named.counter] = Field(column.name, named.counter_role, column.numbers())
    inputs = Inputs(columns, named, choices, target, counter)
    read = [outcome, *(columns[index] for index in inputs.fields)]
    if gaps := [f"{c.name}: {listing(texts, 5)}" for c in read if (texts := c.read_as_missing())]:
        notes.append(Note("read_as_missing", {"texts": "; ".join(gaps)}))
    data = Dataset(arranged(inputs.fields, others), lines, (*notes, *inputs.notes))
    units = {column.name: column.unit for column in read}
    return with_predictions(settled(data, table, choices), table, choices, units)
