"""Works out what SOURCE is, and reads its recipe and its data."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from xlgen import limits, recipe
from xlgen.data import frames
from xlgen.data.dataset import make_dataset
from xlgen.data.table import Table, read_table
from xlgen.data.text import tidy
from xlgen.errors import XlgenError
from xlgen.model import Captions, Dataset, columns_of
from xlgen.recipe import Recipe
from xlgen.words import words_in


@dataclass(frozen=True)
class Source:
    # The default output file's name.
    name: str
    recipe: Recipe
    data: Dataset
    captions: Captions
    # The files that were read, which the output must never replace.
    files: tuple[Path, ...]


def load_source(source: Any, options: Mapping[str, Any]) -> Source:
    """SOURCE is an example's name, a recipe, a data file, a table in memory, or (X, y)."""
    options, outcomes = dict(options), None
    if isinstance(source, tuple) and len(source) == 2 and options.get("target") is None:
        source, outcomes = source
    elif not isinstance(options.get("target"), str | None):
        outcomes = options.pop("target")
    given = recipe.check_options(options)
    stored: Recipe = {}
    files: tuple[Path, ...] = ()
    if isinstance(source, str | os.PathLike):
        if outcomes is not None:
            raise XlgenError("With a file or an example, target must be a column's name.")
        path = _locate(source)
        stored = recipe.load(path) if path.suffix.lower() == ".toml" else {"data": path}
        files = (path, stored.get("data", path))
    lang = (stored | given).get("lang", "en")
    chosen = stored | stored.get(lang, {}) | given | {"lang": lang}
    if files:
        table = _stored_table(chosen, files[0].name)
    else:
        table = frames.table_of(source, "data", limits.DATA_ROWS)
        if outcomes is not None:
            table = _with_outcomes(table, outcomes)
            chosen["target"] = table.names[-1]
    data = _translated(_dataset(table, chosen), chosen.get("names", {}))
    title = chosen.get("title") or words_in(lang)("lesson.title", target=data.outcome)
    captions = Captions(tidy(title), chosen.get("credit", "")[:2000], tidy(chosen.get("unit")))
    return Source(files[0].stem if files else "model", chosen, data, captions, files)


def _locate(source: str | os.PathLike[str]) -> Path:
    path = Path(source)
    is_bare_name = isinstance(source, str) and path.name == source and not path.suffix
    if is_bare_name and (source in recipe.examples() or not os.path.isfile(path)):  # noqa: PTH113
        return recipe.example(path.name)
    return path


def _stored_table(chosen: Recipe, label: str) -> Table:
    if "data" in chosen:
        wanted = [chosen["target"]] if "target" in chosen else []
        return read_table(
            chosen["data"], wanted, chosen.get("tab"), chosen.get("encoding"), limits.DATA_ROWS
        )
    table = frames.table_of(chosen["rows"], f"rows of {label}", limits.DATA_ROWS)
    return replace(table, label=label, names=[tidy(name) for name in chosen["columns"]])


def _with_outcomes(table: Table, outcomes: Any) -> Table:
    column = frames.table_of(outcomes, "target", limits.DATA_ROWS)
    if len(column.columns) > 1 or len(column.lines) != len(table.lines):
        raise XlgenError(
            f"The target must be one column with {len(table.lines):,} rows, like the data."
        )
    name = tidy(getattr(outcomes, "name", None)) or "t"
    return replace(table, names=[*table.names, name], columns=[*table.columns, *column.columns])


def _dataset(table: Table, chosen: Recipe) -> Dataset:
    keys = ("features", "categorical", "positive", "decimal")
    options = {key: chosen[key] for key in keys if key in chosen}
    try:
        return make_dataset(table, chosen.get("target"), **options)
    except XlgenError as error:
        # A wrong guess at the encoding shows up as an unknown column or label.
        guesses = [words_in("en").note(note) for note in table.notes if note.key == "encoding"]
        raise XlgenError("\n".join([str(error), *guesses])) from error


def _translated(data: Dataset, names: Mapping[str, object]) -> Dataset:
    features = tuple(f._replace(name=tidy(names.get(f.name, f.name))) for f in data.features)
    return replace(
        data,
        features=features,
        columns=columns_of(features),
        target=tidy(names.get(data.target, data.target)),
    )
