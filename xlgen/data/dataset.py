"""From a table to a model's inputs and target, with a note of every decision."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlgen import limits
from xlgen.data import selection
from xlgen.data.columns import Column
from xlgen.data.table import Table
from xlgen.data.target import missing_target, read_target
from xlgen.data.text import fold
from xlgen.engine.logistic import Floats, Ints
from xlgen.errors import XlgenError, listing
from xlgen.model import Dataset, Feature, Note, columns_of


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
    table = _without_sum_row(_with_distinct_names(table, [target]), target)
    outcome_column = Column(table, table.find(target, "--target"))
    all_rows = np.arange(len(table.lines))
    outcome = read_target(outcome_column, all_rows, positive)
    # A row with no outcome, such as a row of units, is not read any further.
    labelled = np.flatnonzero(~np.isnan(outcome.t))
    as_category = {table.find(name, "--categorical") for name in categorical}
    chosen, skipped = _choose(table, outcome_column.index, features, as_category)

    values: dict[Column, Floats] = {}
    for column in chosen:
        if column.index not in as_category and (column.is_numeric or column.is_date):
            values[column] = column.numbers(decimal, labelled)
        else:
            as_category.add(column.index)
            codes, _ = column.categories(labelled)
            values[column] = np.where(codes < 0, np.nan, codes)
    automatic = [column for column in chosen if features is None]
    _drop_constant(values, automatic, slice(None), skipped)
    for column in automatic:
        if (
            column in values
            and len(values) > 1
            and column.index not in as_category
            and _counts_rows(column, values[column], labelled)
        ):
            skipped["row_number"].append(column.name)
            del values[column]
    gaps = {outcome_column: len(all_rows) - len(labelled)}
    gaps |= {column: int(np.isnan(cells).sum()) for column, cells in values.items()}
    missing = listing(f"{column.name}: {count}" for column, count in gaps.items() if count)
    complete = ~np.any([np.isnan(cells) for cells in values.values()] or [labelled < 0], axis=0)
    if complete.sum() < 2:
        advice = f" Missing values by column: {missing}. Leave the emptiest out with --features."
        raise XlgenError(f"{table.label} has fewer than two complete rows.{advice * bool(missing)}")
    _drop_constant(values, automatic, complete, skipped)
    if not values:
        left_out = listing(
            f"{name} ({why.replace('_', ' ')})" for why, names in skipped.items() for name in names
        )
        raise XlgenError(
            f"{table.label} has no column to predict from"
            + (f". Left out: {left_out}. Name one in --features to use it." if skipped else ".")
        )
    rows = labelled[complete]
    limits.require(len(rows), limits.DATA_ROWS, "data rows", "Use a sample of them.")
    x, described = _encode(values, as_category, rows, complete)

    t = outcome.t[rows]
    notes = [
        Note("read", {"source": table.label, "used": len(rows), "total": len(all_rows)}),
        *table.notes,
    ]
    if len(rows) < len(all_rows):
        lines = listing(table.lines[row] for row in np.delete(all_rows, rows)[:13])
        notes.append(
            Note(
                "incomplete",
                {"count": len(all_rows) - len(rows), "lines": lines, "columns": missing},
            )
        )
    notes += [Note(why, {"columns": listing(names, 30)}) for why, names in skipped.items()]
    ones = int(t.sum())
    classes = {
        "positive": outcome.positive,
        "negative": outcome.negative,
        "ones": ones,
        "zeros": len(t) - ones,
    }
    notes.append(Note("target", {"column": outcome_column.name, **classes}))
    notes.append(Note("inputs", {"columns": listing((f.name for f in described), 100)}))
    if references := [f"{f.name} = {f.levels[0]}" for f in described if f.levels]:
        notes.append(Note("references", {"levels": listing(references, 100)}))
    if dated := [c.name for c in values if c.index not in as_category and c.is_date]:
        notes.append(Note("day_numbers", {"columns": listing(dated)}))
    if grouped := [c.name for c in values if not decimal and c.read_commas_as_thousands]:
        notes.append(Note("thousands", {"columns": listing(grouped)}))
    return Dataset(x, t, described, columns_of(described), outcome_column.name, tuple(notes))


def _counts_rows(column: Column, values: Floats, rows: Ints) -> bool:
    # Rows with no outcome leave gaps in the count, so it is taken relative to each row's position.
    return selection.is_row_number(values - rows + np.arange(len(rows)), column.index == 0)


def _with_distinct_names(table: Table, must_be_unique: list[str]) -> Table:
    """Number the columns that share a name, and drop those that are plain copies."""
    names: list[str] = []
    columns: list[Sequence[object]] = []
    notes = list(table.notes)
    for name, cells in zip(table.names, table.columns, strict=True):
        taken = [fold(each) for each in names]
        if name and fold(name) in taken:
            if list(cells) == list(columns[taken.index(fold(name))]):
                notes.append(Note("copy", {"column": name}))
                continue
            if fold(name) in map(fold, must_be_unique):
                raise XlgenError(
                    f"{table.label} has two different columns named '{name}'. Rename one."
                )
            numbered = (f"{name} ({i})" for i in range(2, len(taken) + 3))
            renamed = next(each for each in numbered if fold(each) not in taken)
            notes.append(Note("renamed", {"column": name, "name": renamed}))
            name = renamed
        names.append(name)
        columns.append(cells)
    return replace(table, names=names, columns=columns, notes=tuple(notes))


def _without_sum_row(table: Table, target: str) -> Table:
    """Drop an unlabelled last row whose target is the sum of the 0s and 1s above it."""
    *above, last = Column(table, table.find(target, "--target")).texts
    if not set(above) <= {"0", "1", ""} or last in ("0", "1") or last != str(above.count("1")):
        return table
    others = (Column(table, i) for i, name in enumerate(table.names) if fold(name) != fold(target))
    rows = np.arange(len(table.lines))
    sums = [
        c.numbers(None, rows) for c in others if c.is_numeric and not selection.reason_to_skip(c)
    ]
    if not any(np.isclose(np.nansum(cells[:-1]), cells[-1]) for cells in sums):
        return table
    note = Note("not_samples", {"lines": table.lines[-1]})
    columns = [cells[:-1] for cells in table.columns]
    return replace(table, columns=columns, lines=table.lines[:-1], notes=(*table.notes, note))


def _choose(
    table: Table, target: int, features: Sequence[str] | None, as_category: set[int]
) -> tuple[list[Column], dict[str, list[str]]]:
    """The columns to read, and the names of the others by the reason for leaving them out."""
    skipped: dict[str, list[str]] = defaultdict(list)
    named = [table.find(name, "--features") for name in features or ()]
    if target in named or target in as_category:
        raise XlgenError(f"'{table.names[target]}' is the target, so it cannot also be an input.")
    if features is not None and (stray := as_category - set(named)):
        raise XlgenError(f"'{table.names[min(stray)]}' is in --categorical but not in --features.")
    chosen = [Column(table, index) for index in dict.fromkeys(named)]
    for index, name in enumerate(table.names):
        if index == target or index in named:
            continue
        column = Column(table, index)
        if features is not None:
            skipped["not_chosen"].append(name or f"#{index + 1}")
        elif index not in as_category and (why := selection.reason_to_skip(column)):
            skipped[why].append(name or f"#{index + 1}")
        else:
            chosen.append(column)
    return chosen, skipped


def _drop_constant(
    values: dict[Column, Floats],
    candidates: list[Column],
    rows: slice | np.ndarray,
    skipped: dict[str, list[str]],
) -> None:
    for column in [column for column in candidates if column in values]:
        cells = values[column][rows]
        if not np.fmin.reduce(cells) < np.fmax.reduce(cells):
            skipped["constant"].append(column.name)
            del values[column]


def _encode(
    values: dict[Column, Floats], as_category: set[int], rows: Ints, complete: np.ndarray
) -> tuple[Floats, tuple[Feature, ...]]:
    """Numbers as they are, and an indicator for each level of a category but the first."""
    coded = {column: column.categories(rows) for column in values if column.index in as_category}
    features = tuple(Feature(c.name, tuple(coded[c][1]) if c in coded else ()) for c in values)
    for feature in features:
        if len(feature.levels) == 1:
            raise XlgenError(
                f"'{feature.name}' is always {feature.levels[0]}. Take it out of --features."
            )
    widest = max(features, key=lambda feature: len(feature.levels))
    remedy = f"'{widest.name}' alone has {len(widest.levels):,} categories. " * bool(widest.levels)
    width = len(columns_of(features))
    limits.require(
        width, limits.MODEL_COLUMNS, "model columns", remedy + "Choose fewer with --features."
    )
    blocks = [
        coded[c][0][:, None] == np.arange(1, len(coded[c][1]))
        if c in coded
        else cells[complete, None]
        for c, cells in values.items()
    ]
    return np.hstack(blocks, dtype=float), features
