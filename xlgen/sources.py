"""Works out what SOURCE is, and reads its recipe and its data."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from xlgen import dataset, limits, recipe
from xlgen.data.loading import Rows, load_dataset
from xlgen.data.text import tidy
from xlgen.model import Captions, Dataset, Feature, columns_of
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
    options = dict(options)
    outcomes = None if isinstance(options.get("target"), str) else options.pop("target", None)
    given = recipe.check_options(options)
    stored: Recipe = {}
    files: tuple[Path, ...] = ()
    if isinstance(source, str | os.PathLike):
        path = _locate(source)
        stored = recipe.load(path) if path.suffix.lower() == ".toml" else {"data": path}
        files = (path, stored.get("data", path))
    lang = (stored | given).get("lang", "en")
    chosen = stored | stored.get(lang, {}) | given | {"lang": lang}
    label = ""
    if "data" in chosen:
        source = chosen["data"]
    elif files:
        source, label = Rows(chosen["columns"], chosen["rows"]), files[0].name
    table = load_dataset(source, _choices(chosen, outcomes), label=label)
    data = _translated(_encoded(table), chosen.get("names", {}))
    title = chosen.get("title") or words_in(lang)("lesson.title", target=data.outcome)
    captions = Captions(tidy(title), chosen.get("credit", "")[:2000], tidy(chosen.get("unit")))
    return Source(files[0].stem if files else "model", chosen, data, captions, files)


def _locate(source: str | os.PathLike[str]) -> Path:
    path = Path(source)
    is_bare_name = isinstance(source, str) and path.name == source and not path.suffix
    if is_bare_name and (source in recipe.examples() or not os.path.isfile(path)):  # noqa: PTH113
        return recipe.example(path.name)
    return path


def _choices(chosen: Recipe, outcomes: Any) -> Any:
    unset = ("features", "positive", "tab", "encoding", "decimal", "count", "trials", "header")
    defaults: dict[str, Any] = dict.fromkeys((*unset, "missing", "predict"))
    defaults |= {"exclude": (), "keep": (), "categorical": (), "reference": {}}
    target = chosen.get("target") if outcomes is None else outcomes
    return SimpleNamespace(**defaults | chosen | {"target": target})


def _encoded(table: dataset.Dataset) -> Dataset:
    """The complete rows as a model matrix, with one row for each sample."""
    rows, target, counter = np.flatnonzero(table.used), table.target, table.counter
    counts = counter.cells[rows].astype(int) if counter else np.ones(len(rows), int)
    limits.require(counts.sum(), limits.DATA_ROWS, "data rows", "Use a sample of them.")
    rows = np.repeat(rows, counts)
    if target.levels:
        t = target.cells[rows] == target.levels[1]
    else:
        t = np.concatenate([np.arange(count) for count in counts]) < target.cells[rows]
    features, columns = [], []
    for field in table.features:
        levels = list(field.levels[: field.width + 1])
        levels.sort(key=lambda level: level != field.levels[field.reference])
        features.append(Feature(field.name, tuple(map(tidy, levels))))
        columns += [field.cells[rows] == level for level in levels[1:]] or [field.cells[rows]]
    x, used = np.column_stack(columns).astype(float), tuple(features)
    positive = tidy(target.levels[1]) if target.levels else "1"
    return Dataset(x, t.astype(float), used, columns_of(used), target.name, positive, table.notes)


def _translated(data: Dataset, names: Mapping[str, object]) -> Dataset:
    features = tuple(f._replace(name=tidy(names.get(f.name, f.name))) for f in data.features)
    return replace(
        data,
        features=features,
        columns=columns_of(features),
        target=tidy(names.get(data.target, data.target)),
    )
