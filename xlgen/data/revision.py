"""Applies new choices to the table that a workbook holds."""

from dataclasses import replace

import numpy as np

from xlgen.data.columns.column import SourceColumn
from xlgen.data.columns.fields import read_counts, read_feature
from xlgen.data.columns.levels import in_order, shown
from xlgen.data.columns.roles import Named, find_named, in_place
from xlgen.data.columns.target import ordered_labels, read_target
from xlgen.data.predictions import with_predictions
from xlgen.data.summary import settled
from xlgen.data.table import Table, with_missing
from xlgen.dataset import Dataset, Field, Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe


def revise_dataset(data: Dataset, recipe: Recipe, *, label: str = "Data") -> Dataset:
    """Only a column that changes its role is read anew. Notes and errors call the table `label`."""
    if not isinstance(recipe.target, str | None):
        raise XlgenError("With a workbook, target must be a column's name.")
    table = with_missing(_table(data, recipe, label), recipe.missing)
    if recipe.missing is not None:
        fields = (_without_missing(f, SourceColumn(table, i)) for i, f in enumerate(data.fields))
        data = replace(data, fields=tuple(fields))
    named = find_named(table, recipe, recipe.target or data.target.name, data.counter)
    notes: list[Note] = []
    features = {}
    for index in _features(data, named):
        field = data.fields[index]
        if field.role == "unused" and not field.filled.any():
            raise XlgenError(
                f"{label} holds only the heading of '{field.name}'. To use that column, paste its "
                "values into the Data sheet, or build from the original file."
            )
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
        counter = read_counts(SourceColumn(table, named.counter), named.counter_role)
        missing = data.fields[named.counter].missing or counter.missing
        others[named.counter] = replace(counter, missing=missing)
    left_out: dict[str, list[str]] = {}
    for index, field in enumerate(data.fields):
        if index in features or index in others:
            continue
        if index in named.excluded or (field.role == "feature" and index not in named.kept):
            why = "excluded" if index in named.excluded else "not_chosen"
            left_out.setdefault(why, []).append(field.name)
        elif field.role == "unused" and index not in named.kept:
            if field.filled.any():
                left_out.setdefault("emptied", []).append(field.name or f"#{index + 1}")
        else:
            others[index] = Field(field.name, "kept", field.cells)
    notes += [Note(why, {"columns": listing(names, 100)}) for why, names in left_out.items()]
    revised = Dataset(in_place(table, features, others), data.lines, tuple(notes))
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
    )


def _features(data: Dataset, named: Named) -> list[int]:
    if named.features is not None:
        return named.features
    inputs = [*map(data.fields.index, data.features), *named.categorical]
    is_reordered = any(field.order for field in data.features)
    chosen = [index for index in dict.fromkeys(inputs) if index not in named.taken]
    return chosen if is_reordered else sorted(chosen)


def _without_missing(field: Field, column: SourceColumn) -> Field:
    """Empty the cells that a new --missing names."""
    if field.role in ("kept", "unused"):
        return field
    earlier = field.missing if column.table.missing is None else ()
    # The default texts do not apply again: a cell that holds NA by now is a level.
    column = SourceColumn(replace(column.table, missing=column.table.missing or ()), column.index)
    cells = field.cells.copy()
    cells[np.array([not text for text in column.written], dtype=bool)[column.codes]] = None
    missing = dict.fromkeys((*earlier, *column.missing()))
    return replace(field, cells=cells, missing=tuple(missing))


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
    if field.role != "target" or named.counts_successes or not field.levels:
        target = read_target(column, positive, named.counts_successes)[0]
        return replace(target, missing=field.missing or target.missing)
    labels = field.levels
    for row, cell in enumerate(column.cells):
        if cell is not None and cell not in labels:
            raise column.fault(row, f"is not {' or '.join(map(shown, labels))}. Correct it.")
    if positive is not None:
        labels = ordered_labels(
            labels, positive, f"{table.label}, column '{field.name}'", field.cells
        )
    return replace(field, levels=labels)
