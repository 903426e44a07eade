"""Takes a workbook of xlgen's, of any format, as the source of a new one."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from xlgen import inputs, manifest, sheets
from xlgen.commands.build.sources import Source
from xlgen.data.loading import revise_dataset
from xlgen.data.text import fold, tidy
from xlgen.dataset import Dataset, Field, Note
from xlgen.errors import XlgenError
from xlgen.recipe import Recipe
from xlgen.rules import as_text
from xlgen.saved.cells import NamedCells, refusal
from xlgen.saved.package import Package
from xlgen.saved.restore import Restored, restore
from xlgen.saved.values import Stored, open_within_limits
from xlgen.study import encoding
from xlgen.study.encoding import Mark


def load(path: Path, options: Mapping[str, Any]) -> Source | None:
    """None if the file is not one of xlgen's, and so is read as any other table."""
    try:
        package = Package(path)
    except XlgenError:
        return None
    if manifest.NAME not in package.names:
        return None
    try:
        with open_within_limits(path) as book:
            stored = Stored(book)
            restored = restore(NamedCells(package, stored))
            # Inputs are read as the sheets ask for them. The long tables hold none.
            long = {
                package.area(n).sheet
                for n in ("sgd_z", "row_x", "newton_beta")
                if n in package.names
            }
            stored.whole([title for title in package.own_titles if title not in long])
            return _source(path, restored, options)
    except XlgenError as error:
        raise XlgenError(f"Cannot build {path} again: {error}") from error


def _source(path: Path, restored: Restored, options: Mapping[str, Any]) -> Source:
    plan, given = restored.plan, Recipe().updated(options)
    switches = restored.witness.typed(inputs.USE_INPUT.within(plan))
    off = [field for field, use in zip(restored.data.features, switches, strict=True) if not use]
    before = _cleaned(restored, given, off)
    data = revise_dataset(before, given, label=path.name) if len(before.lines) else before
    notes = [Note("rebuilt", {"source": path.name}), *data.notes]

    # Inputs that belong to a feature follow it by its name.
    old = {field.name: i for i, field in enumerate(restored.data.features)}
    kept = [old.get(field.name) for field in data.features]
    settings: dict[str, Any] = {"use_input": [1 if i is None else switches[i] for i in kept]}
    witness = restored.witness
    witness.renamed |= {
        f"new_case_{new + 1}": None
        if i is None
        else witness.renamed.get(f"new_case_{i + 1}", f"new_case_{i + 1}")
        for new, i in enumerate(kept)
    }
    same_terms = encoding.term_names(data.features) == encoding.term_names(before.features)
    if not same_terms and inputs.INITIAL_W.name not in given.settings:
        notes += [Note("start_reset", {})] * any(witness.typed(inputs.INITIAL_W.within(plan)))
        witness.renamed[inputs.INITIAL_W.name] = None
    if restored.log and (given.steps or plan.steps) != plan.steps:
        raise XlgenError("its updates are those of the log that it holds. Leave out --steps.")
    shown = inputs.SHOWN_STEP
    if shown.name not in given.settings:
        step = witness.typed(shown.within(plan))
        if step == plan.steps or step > (given.steps or plan.steps):
            witness.renamed[shown.name] = None

    chosen = tuple(key for key in plan.sheets if sheets.tab(key).choosable)
    recipe = Recipe(
        lang=plan.lang,
        sheets=chosen,
        steps=plan.steps,
        batch_steps=plan.batch_steps if "batch" in chosen else None,
        scale=plan.scale,
        settings=settings,
    ).updated(options)
    if given.room is None and plan.room > plan.rows:
        recipe = replace(recipe, room=plan.room - plan.rows)
    data = replace(data, notes=tuple(notes))
    return Source(f"{path.stem}-rebuilt", recipe, data, (), plan.captions, witness, restored.log)


def _cleaned(restored: Restored, given: Recipe, off: list[Field]) -> Dataset:
    """The table without its empty rows, and with each level in its listed spelling."""
    named = {fold(name) for name in (*given.exclude, *given.keep, *given.categorical)}
    fields = []
    for number, field in enumerate(restored.data.fields, 1):
        cells, role = field.cells, field.role
        if field.levels:
            keys = encoding.levels(field, cells).keys
            listed = dict(zip(encoding.level_keys(field, field.levels), field.levels, strict=True))
            typed = [c if isinstance(c, float) else as_text(c) for c in cells.tolist()]
            spelt = [
                listed.get(key, c) if key else None for key, c in zip(keys, typed, strict=True)
            ]
            cells = np.array(spelt, dtype=object)
        elif role != "kept":
            cells, marks = encoding.numbers(cells)
            for row in np.flatnonzero(marks == Mark.BAD)[:1].tolist():
                if field not in off and fold(field.name) not in named:
                    raise refusal(
                        restored.place(field, row), field.name, field.cells[row], "a number"
                    )
                cells, role = field.cells, "kept"
        fields.append(replace(field, name=tidy(field.name) or f"c{number}", role=role, cells=cells))
    rows = np.any([field.filled for field in fields], axis=0)
    return Dataset(
        tuple(replace(f, cells=f.cells[rows]) for f in fields), restored.data.lines[rows]
    )
