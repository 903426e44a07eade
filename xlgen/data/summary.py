"""What follows from the rows in use: the levels that the model knows, and the notes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from xlgen import limits
from xlgen.arrays import Mask
from xlgen.data.advice import option
from xlgen.data.columns import counts
from xlgen.data.columns.levels import matching, shown
from xlgen.data.table import Table
from xlgen.dataset import Dataset, Field, Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe

# A sheet has 16,384 columns, and the Data sheet needs a few of its own.
_MOST_COLUMNS = 16_000
# If gaps leave a smaller share of the rows than this, a note says which columns to leave out.
_ENOUGH_ROWS = 0.75


def settled(data: Dataset, table: Table, recipe: Recipe, is_revision: bool = False) -> Dataset:
    """`data` holds the rows of `table`, and the notes on how its columns were read."""
    counts.check_counts(data, table)
    limits.require(len(data.lines), limits.DATA_ROWS, "data rows", "Use a sample of them.")
    limits.require(len(data.fields), _MOST_COLUMNS, "columns", "Save a copy with fewer.")
    used = data.used
    sampled = used & (data.samples > 0)
    if len(used) and data.samples[used].sum() < 2:
        raise _too_few_rows(data, table, recipe)
    references = _references(data, table, recipe)
    fields = [
        _with_known_levels(
            field, sampled, references.get(field.name), table.label, recipe, is_revision
        )
        if field.role == "feature" and field.levels and len(used)
        else field
        for field in data.fields
    ]
    data = replace(data, fields=tuple(fields))
    _require_few_columns(data.features, recipe)
    total = len(used) + table.skipped
    notes = [
        Note("read", {"source": table.label, "used": int(used.sum()), "total": total}),
        *table.notes,
        *_row_notes(data, table, recipe, used),
        *data.notes,
        *_model_notes(data, used),
    ]
    return replace(data, notes=tuple(notes))


def _gaps(fields: Sequence[Field], rows: Mask) -> str:
    """Each column's missing values, with the column that costs the most rows first."""
    gaps = Counter({field.name: int((rows & ~field.filled).sum()) for field in fields})
    return listing(f"{name}: {count}" for name, count in gaps.most_common() if count)


def _gap_remedy(data: Dataset, recipe: Recipe) -> dict[str, object] | None:
    """The --exclude that leaves enough complete rows, and their number, if gaps cost too many."""
    labelled = data.target.filled & ~np.isnan(data.samples)
    gaps = {f.name: ~f.filled[labelled] for f in data.features if f.filled.any()}
    gaps_in_row = np.sum([np.zeros(labelled.sum(), bool), *gaps.values()], axis=0)
    excluded = []
    while len(gaps) > 1 and (gaps_in_row == 0).sum() < _ENOUGH_ROWS * labelled.sum():
        excluded.append(max(gaps, key=lambda name: gaps[name].sum()))
        gaps_in_row -= gaps.pop(excluded[-1])
    rows = int((gaps_in_row == 0).sum())
    if rows <= max(data.used.sum(), 1):
        return None
    return {"option": option("--exclude", *recipe.exclude, *excluded), "rows": rows}


def _too_few_rows(data: Dataset, table: Table, recipe: Recipe) -> XlgenError:
    message = f"{table.label} has fewer than two complete rows."
    if gaps := _gaps(data.features, data.target.filled):
        message += f" Missing values by column: {gaps}."
    if remedy := _gap_remedy(data, recipe):
        message += " Pass {option} to use {rows:,} rows.".format_map(remedy)
    return XlgenError(message)


def _references(data: Dataset, table: Table, recipe: Recipe) -> Mapping[str, object]:
    features = {field.name: field for field in data.features}
    excluded = table.find_all([*recipe.exclude, *recipe.keep], "--exclude")
    references = {}
    for given, level in recipe.reference.items():
        index = table.find(given, "--reference")
        name = table.names[index]
        if name in features and not features[name].levels:
            remedy = option("--categorical", *recipe.categorical, name)
            raise XlgenError(f"--reference: '{name}' holds numbers. Make them levels with {remedy}")
        if name not in features and index not in excluded:
            raise XlgenError(f"--reference: '{name}' is not an input.")
        references[name] = level
    return references


def _with_known_levels(
    field: Field, sampled: Mask, asked: object | None, label: str, recipe: Recipe, is_revision: bool
) -> Field:
    """Put last the levels that no sample has, and choose the reference among the others."""
    present = set(field.cells[sampled].tolist())
    seen = [level for level in field.levels if level in present]
    unseen = [level for level in field.levels if level not in present]
    if len(seen) < 2 and not is_revision:
        raise XlgenError(
            f"{label}: '{field.name}' is always {shown(seen[0])} in the complete rows. "
            f"Leave it out with {option('--exclude', *recipe.exclude, field.name)}"
        )
    reference = field.levels[field.reference] if asked is None else matching(asked, field.levels)
    if asked is not None and reference not in present:
        raise XlgenError(
            f"--reference: no complete row has '{asked}' in '{field.name}'. "
            f"Its levels are: {listing(map(shown, seen), 30)}."
        )
    position = seen.index(reference) if reference in seen else 0
    # A workbook keeps a category that edits have made constant, and so one column for it.
    count = max(len(field.levels) - max(len(seen), 2), 0)
    return replace(field, levels=(*seen, *unseen), reference=position, unseen=count)


def _require_few_columns(features: Sequence[Field], recipe: Recipe) -> None:
    total = rest = sum(field.width for field in features)
    widest = []
    for field in sorted(features, key=lambda field: -field.width):
        if rest > limits.MODEL_COLUMNS and field.width > 1:
            widest.append(field)
            rest -= field.width
    remedy = "Choose fewer with --features"
    if widest and 0 < rest <= limits.MODEL_COLUMNS:
        remedy = listing(f"'{field.name}' has {field.width + 1:,} levels" for field in widest)
        remedy += f". Pass {option('--exclude', *recipe.exclude, *(f.name for f in widest))}"
    limits.require(total, limits.MODEL_COLUMNS, "model columns", remedy)


def _row_notes(data: Dataset, table: Table, recipe: Recipe, used: Mask) -> list[Note]:
    def lines(rows: Mask) -> str:
        return listing(table.lines[row] for row in np.flatnonzero(rows)[:13])

    notes = []
    to_predict = data.complete & ~data.target.filled
    if (incomplete := ~used & ~to_predict).any():
        in_use = [field for field in data.fields if field.role not in ("kept", "unused")]
        columns = _gaps(in_use, incomplete)
        details = {"count": int(incomplete.sum()), "lines": lines(incomplete), "columns": columns}
        notes.append(Note("incomplete", details))
        if remedy := _gap_remedy(data, recipe):
            notes.append(Note("fewer_gaps", remedy))
    if to_predict.any():
        notes.append(
            Note("to_predict", {"count": int(to_predict.sum()), "lines": lines(to_predict)})
        )
    return notes


def _model_notes(data: Dataset, used: Mask) -> list[Note]:
    target, counter = data.target, data.counter
    weights = data.samples[used]
    total, notes = int(weights.sum()), []
    if counter and counter.role != "count":
        ones = int(target.cells[used].sum())
        tally = {"column": target.name, "ones": ones, "zeros": total - ones}
        key = "successes" if counter.role == "trials" else "failures"
        notes.append(Note(key, {**tally, counter.role: counter.name, "samples": total}))
    else:
        negative, positive = target.levels
        ones = int(weights[target.cells[used] == positive].sum())
        tally = {"column": target.name, "ones": ones, "zeros": total - ones}
        if counter:
            notes.append(Note("counted", {"column": counter.name, "samples": total}))
        labels = {"positive": shown(positive), "negative": shown(negative)}
        notes.append(Note("target", tally | labels))
    notes.append(Note("inputs", {"columns": listing((f.name for f in data.features), 100)}))
    if kept := [field.name for field in data.fields if field.role == "kept"]:
        notes.append(Note("kept", {"columns": listing(kept, 100)}))
    categories = [field for field in data.features if field.levels]
    if references := [f"{f.name} = {shown(f.levels[f.reference])}" for f in categories]:
        notes.append(Note("references", {"levels": ", ".join(references)}))
    if unseen := [f"{f.name} = {shown(x)}" for f in categories for x in f.levels[f.width + 1 :]]:
        notes.append(Note("unseen_levels", {"levels": listing(unseen)}))
    return notes
