"""Works out what SOURCE is, and reads its recipe and its data."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from xlgen import recipe as recipes
from xlgen.data.loader import load_dataset
from xlgen.data.table.frames import Rows
from xlgen.data.text import tidy
from xlgen.dataset import Dataset, Field, Note
from xlgen.errors import XlgenError, listing
from xlgen.homework.problems import HOMEWORK
from xlgen.plan import HOMEWORK_ALONE, Log
from xlgen.recipe import CAPTIONS, Recipe
from xlgen.results import Witness
from xlgen.words import LANGUAGES

_LONGEST_CREDIT = 2000
# The blank workbook's room. Every edit pays for all of it, whether it is used or not.
PASTED_COLUMNS, PASTED_TERMS = 20, 24


@dataclass(eq=False, repr=False)
class Source:
    # The default output file's name.
    name: str
    recipe: Recipe
    data: Dataset
    # The files that were read, which the output must never replace.
    files: tuple[Path, ...] = ()
    captions: dict[str, dict[str, str]] = field(default_factory=dict)
    # The workbook that is being built again, if one is, and its log.
    earlier: Witness | None = None
    log: Log | None = None
    # The name of the problems that homework is to set.
    problems: str = HOMEWORK.name
    # As in Plan.
    term_room: int = 0

    @property
    def lang(self) -> str:
        return self.recipe.lang or "en"


def load_source(source: Any, options: Mapping[str, Any]) -> Source:
    """SOURCE is an example's name, a recipe, a data file, a workbook of xlgen's, a table in
    memory, or (X, y)."""
    given, stored, label = Recipe().updated(options), Recipe(), ""
    files = [Path(given.predict)] if isinstance(given.predict, str | os.PathLike) else []
    opening: tuple[Note, ...] = ()
    path = _locate(source) if isinstance(source, str | os.PathLike) else None
    if path and path.suffix.lower() == ".xlsx" and not given.range:
        from xlgen.saved import rebuild

        again = rebuild.load(path, options, given.tab)
        if isinstance(again, Rows):
            source, label, opening = again, path.name, (Note("table_alone", {"source": path.name}),)
        elif again:
            captions = _captions(Recipe(), given, again.captions)
            return replace(again, files=(path, *files), captions=captions)
    if path and path.suffix.lower() == ".toml":
        stored, label = recipes.load(path), path.name
        source = stored.data or Rows(stored.columns or (), stored.rows or ())
        files += filter(None, [stored.data, stored.predict])
    sheets, notes = stored_sheets(stored.sheets or (), given)
    recipe = replace(stored, sheets=sheets or None).updated(options)
    is_blank = stored.rows == () and stored.columns is None
    if is_blank:
        data = room_to_paste(recipe)
    elif stored.rows == ():
        data = _without_rows(recipe)
    else:
        data = load_dataset(
            path if path and not label else source, recipe, label=label * (not stored.data)
        )
    names = recipe.translation(recipe.lang or "en").get("names", {})
    fields = tuple(replace(f, name=tidy(names.get(f.name, f.name))) for f in data.fields)
    # The notes on reading use the names that the columns had in the table.
    renamed = [f"{f.name} → {names[f.name]}" for f in data.fields if f.name in names]
    notes += [Note("translated", {"columns": listing(renamed, 100)})] * bool(renamed)
    name, files = (path.stem, [path, *files]) if path else ("model", files)
    data = replace(data, fields=fields, notes=(*opening, *data.notes, *notes))
    captions = _captions(stored, given, {})
    return Source(name, recipe, data, tuple(files), captions, term_room=PASTED_TERMS * is_blank)


def stored_sheets(sheets: tuple[str, ...], given: Recipe) -> tuple[tuple[str, ...], list[Note]]:
    """Those of a recipe or a workbook. In xlgen 0.2.0, Homework could stand among other sheets.
    Exercise now takes its place there, and sets the same problems as it did."""
    keys = [name.strip().lower() for name in sheets]
    if "homework" not in keys or given.sheets:
        return sheets, []
    # Every workbook of 0.2.0 had these three, whether they were chosen or not.
    if set(keys) <= {"homework", "sgd", "data", "about"}:
        return HOMEWORK_ALONE, []
    return tuple(key.replace("homework", "exercise") for key in keys), [Note("now_exercise", {})]


def _locate(source: str | os.PathLike[str]) -> Path:
    path = Path(source)
    is_bare_name = isinstance(source, str) and path.name == source and not path.suffix
    if is_bare_name and (source in recipes.examples() or not os.path.isfile(path)):  # noqa: PTH113
        return recipes.example(path.name)
    return path


def room_to_paste(recipe: Recipe) -> Dataset:
    """The blank workbook's columns. One will be the target, and the others inputs."""
    if recipe.target is not None:
        raise XlgenError("The blank workbook's target is chosen on its Data sheet, so name none.")
    inputs = (Field("", "feature", np.empty(0)) for _ in range(PASTED_COLUMNS - 1))
    return Dataset((Field("", "target", np.empty(0)), *inputs), np.empty(0))


def _without_rows(recipe: Recipe) -> Dataset:
    """A recipe's columns with no rows yet: numbers, and a target of 0 and 1."""
    names = recipe.columns or ()
    if recipe.target not in names or len(names) < 2 or recipe.target not in (names[0], names[-1]):
        raise XlgenError("With no rows, the target must be the first or last of the columns.")
    fields = [
        Field(name, "target", np.empty(0, dtype=object), (0.0, 1.0))
        if name == recipe.target
        else Field(name, "feature", np.empty(0))
        for name in names
    ]
    return Dataset(tuple(field.with_usual_missing() for field in fields), np.empty(0))


def _captions(
    stored: Recipe, given: Recipe, earlier: Mapping[str, Mapping[str, str]]
) -> dict[str, dict[str, str]]:
    """In every language, so that the workbook can be built again in another."""

    def caption(lang: str, key: str) -> str:
        layers = (getattr(given, key), stored.translation(lang).get(key), getattr(stored, key))
        kept = earlier.get(lang) or next(iter(earlier.values()), {})
        text = next((each for each in layers if each is not None), kept.get(key, ""))
        return str(text)[:_LONGEST_CREDIT] if key == "credit" else tidy(text)

    return {lang: {key: caption(lang, key) for key in CAPTIONS} for lang in LANGUAGES}
