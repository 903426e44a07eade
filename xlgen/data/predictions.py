"""Adds the rows of `--predict` to a dataset."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgen import limits
from xlgen.data.columns import codes, fields, levels
from xlgen.data.columns.column import DATE, SourceColumn
from xlgen.data.table import Table
from xlgen.data.table.sources import open_table, source_lines
from xlgen.data.text import tidy
from xlgen.dataset import Dataset, Field, Level, Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe


def with_predictions(
    data: Dataset, training: Table, recipe: Recipe, units: Mapping[str, str]
) -> Dataset:
    """`units` are those of the training columns, where they are known."""
    if recipe.predict is None:
        return data
    names = [field.name for field in data.features]
    label = "" if isinstance(recipe.predict, str | os.PathLike) else "table to predict"
    table = open_table(recipe.predict, recipe, names, label, is_main=False)
    notes = []
    if table.headerless:
        table = _named_by_position(table, training, data)
        notes.append(Note("by_position", {"source": table.label, "columns": listing(table.names)}))
    own = {table.position(name): texts for name, texts in training.missing_in.items()}
    missing_in = {table.names[index]: texts for index, texts in own.items() if index is not None}
    table = replace(table, missing=training.missing, missing_in=missing_in)
    count = len(table.lines)
    limits.require(len(data.lines) + count, limits.DATA_ROWS, "data rows", "Predict fewer.")
    added, complete = [], np.ones(count, dtype=bool)
    for field in data.fields:
        cells = np.full(count, None if field.cells.dtype == object else np.nan)
        index = table.position(field.name)
        if field.role == "feature" and (index is not None or field.filled.any()):
            column = SourceColumn(table, table.find(field.name, "--predict"))
            cells = _feature_cells(column, field, units.get(field.name))
            complete &= replace(field, cells=cells).filled
            notes += fields.number_notes(column)
        elif field.role == "kept" and index is not None:
            cells = fields.read_kept(SourceColumn(table, index)).cells
        elif (
            field.role == "target" and index is not None and not SourceColumn(table, index).is_empty
        ):
            notes.append(Note("target_ignored", {"source": table.label, "column": field.name}))
        added.append(replace(field, cells=_joined(field.cells, cells)))
    if not complete.all():
        lines = listing(table.lines[row] for row in np.flatnonzero(~complete)[:13])
        notes.append(Note("cannot_predict", {"source": table.label, "lines": lines}))
    head = Note("predict", {"source": table.label, "count": count})
    return Dataset(
        tuple(added),
        np.concatenate([data.lines, source_lines(recipe.predict, table)]),
        (*data.notes, head, *table.notes, *(note for note in notes if note not in data.notes)),
    )


def _named_by_position(table: Table, training: Table, data: Dataset) -> Table:
    """Take the columns to be the training table's: all, all but the outcome, or the inputs."""
    outcome = [field.name for field in (data.target, data.counter) if field]
    inputs = [field.name for field in data.features]
    layouts = [
        training.names,
        [name for name in training.names if name != data.target.name],
        [name for name in training.names if name not in outcome],
        inputs,
    ]
    width = len(table.names)
    trimmed = max((j + 1 for j in range(width) if not SourceColumn(table, j).is_empty), default=0)
    for count, names in product((width, trimmed), layouts):
        if len(names) == count:
            notes = tuple(note for note in table.notes if note.key != "no_header")
            named = replace(table, names=list(names), columns=table.columns[:count], notes=notes)
            if data.target.name in names and data.target.levels:
                # Anything but a label there shows that the columns are not the ones supposed.
                named = replace(named, missing=training.missing, missing_in=training.missing_in)
                _level_cells(SourceColumn(named, names.index(data.target.name)), data.target.levels)
            return named
    raise XlgenError(
        f"--predict: {table.label} has no header and {len(table.names)} columns, but the inputs "
        f"are {len(inputs)}: {listing(inputs, 30)}. Add a first row that names the columns."
    )


def _feature_cells(column: SourceColumn, field: Field, unit: str | None) -> NDArray[Any]:
    if field.levels:
        return _level_cells(column, field.levels[: field.width + 1])
    values = column.numbers()
    # A number that the training rows hold is no code.
    suspects = codes.far_codes(np.concatenate([field.cells, values]))
    codes.refuse_codes([(column, values, [code for code in suspects if code not in field.cells])])
    # A bare number may be money or a day number, and a share if it is at most 1.
    is_bare = not column.unit and (unit != "%" or not (np.abs(values) > 1).any())
    is_money = unit == "" and column.unit not in ("%", DATE)
    if unit is not None and column.unit != unit and not (is_bare or is_money):
        raise column.fault(
            int(np.nanargmax(np.abs(values))),
            f"is not in the unit of the training data ({unit or 'plain numbers'}). Write it alike.",
        )
    return values


def _level_cells(column: SourceColumn, known: tuple[Level, ...]) -> NDArray[Any]:
    found: list[Level | None] = []
    for code, (cell, text) in enumerate(zip(column.distinct, column.written, strict=True)):
        level = levels.matching(cell, known, column.mark)
        # The training data may have a level that would otherwise be missing, but AA is not aa.
        if level is not None and levels.shown(level) != tidy(cell):
            level = None if not text or levels.is_genotype(levels.loose(text)) else level
        if level is None and text:
            raise column.fault(
                column.first_row(code),
                "is not a level of the training data, so it cannot be predicted. "
                f"The levels are: {listing(map(levels.shown, known), 30)}.",
            )
        found.append(level)
    return np.array(found, dtype=object)[column.codes]


def _joined(above: NDArray[Any], below: NDArray[Any]) -> NDArray[Any]:
    cells = np.concatenate([above, below])
    if above.dtype != below.dtype:
        cells[cells != cells] = None
    return cells
