"""Applies new choices to the table that a workbook holds."""

from dataclasses import replace

import numpy as np

from xlgen.data.columns.column import SourceColumn
from xlgen.data.columns.fields import read_feature
from xlgen.data.columns.levels import in_order, shown
from xlgen.data.columns.roles import Named, arranged, find_named
from xlgen.data.columns.target import ordered_labels, read_target
from xlgen.data.predictions import with_predictions
from xlgen.data.summary import settled
from xlgen.data.table import Table
from xlgen.dataset import Dataset, Field, Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe


def revise_dataset(data: Dataset, recipe: Recipe, *, label: str = "Data") -> Dataset:
    """Only a column that changes its role is read anew. Notes and errors call the table `label`."""
    if not isinstance(recipe.target, str | None):
        raise XlgenError("With a workbook, target must be a column's name.")
    table = _table(data, recipe, label)
    named = find_named(table, recipe, recipe.target or data.target.name, data.counter)
    notes: list[Note] = []
    features = {}
    for index in _features(data, named):
        field = data.fields[index]
        if field.role != "feature" or (index in named.categorical and not field.levels):
            is_category = index in named.categorical or bool(field.levels)
            field, remarks = read_feature(SourceColumn(table, index), recipe, is_category)
        else:
            field, remarks = _with_typed_levels(field)
        features[index] = field
        notes += remarks
    if not features:
        raise XlgenError(f"{label} would have no column to predict from.")
    others = {named.target: _target(data, table, named, recipe.positive)}
    if named.counter is not None:
        column = SourceColumn(table, named.counter)
        others[named.counter] = Field(column.name, named.counter_role, column.numbers())
    left_out: dict[str, list[str]] = {}
    for index, field in enumerate(data.fields):
        if index in features or index in others:
            continue
        if index in named.excluded or (field.role == "feature" and index not in named.kept):
            why = "excluded" if index in named.excluded else "not_chosen"
            left_out.setdefault(why, []).append(field.name)
        else:
            others[index] = Field(field.name, "kept", field.cells)
    notes += [Note(why, {"columns": listing(names, 100)}) for why, names in left_out.items()]
    revised = Dataset(arranged(features, others), data.lines, tuple(notes))
    return with_predictions(settled(revised, table, recipe, is_revision=True), table, recipe, {})


def _table(data: Dataset, recipe: Recipe, label: str) -> Table:
    has_lines = not np.isnan(data.lines).any()
    return Table(
        label,
        [field.name for field in data.fields],
        [field.cells.tolist() for field in data.fields],
        data.lines.astype(int).tolist() if has_lines else range(1, len(data.lines) + 1),
        ".",
        row_word="line" if has_lines else "data row",
        decimal=recipe.decimal,
        missing=recipe.missing,
    )


def _features(data: Dataset, named: Named) -> list[int]:
    if named.features is not None:
        return named.features
    return [
        index
        for index, field in enumerate(data.fields)
        if (field.role == "feature" or index in named.categorical) and index not in named.taken
    ]


def _with_typed_levels(field: Field) -> tuple[Field, list[Note]]:
    """Add the levels that were typed into the sheet."""
    new = in_order(set(field.cells.tolist()) - {None, *field.levels}) if field.levels else []
    if not new:
        return field, []
    known, levels = list(field.levels[: field.width + 1]), [*field.levels, *new]
    # An order that is not xlgen's own is the user's, and stays.
    levels = in_order(levels) if known == in_order(known) else levels
    reference = levels.index(field.levels[field.reference])
    note = Note("new_levels", {"column": field.name, "levels": listing(map(shown, new))})
    return replace(field, levels=tuple(levels), reference=reference), [note]


def _target(data: Dataset, table: Table, named: Named, positive: object | None) -> Field:
    field, column = data.fields[named.target], SourceColumn(table, named.target)
    is_successes = named.counter is not None and named.counter_role == "trials"
    if field.role != "target" or is_successes or not field.levels:
        return read_target(column, positive, is_successes)[0]
    labels = field.levels
    for row, cell in enumerate(column.cells):
        if cell is not None and cell not in labels:
            raise column.fault(row, f"is not {' or '.join(map(shown, labels))}. Correct it.")
    if positive is not None:
        labels = ordered_labels(labels, positive, f"{table.label}, column '{field.name}'")
    return replace(field, levels=labels)
