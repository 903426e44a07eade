"""Takes a workbook of xlgen's, of any format, as the source of a new one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from xlgen import inputs, manifest, sheets
from xlgen.data.revision import revise_dataset
from xlgen.data.table.frames import Rows
from xlgen.data.text import fold, tidy
from xlgen.dataset import Dataset, Field, Note, Role
from xlgen.errors import XlgenError, listing
from xlgen.homework.problems import HOMEWORK
from xlgen.plan import HOMEWORK_ALONE, Log
from xlgen.recipe import Recipe
from xlgen.rules import Choice
from xlgen.saved.blank import with_fixed_columns
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import Restored, as_written
from xlgen.saved.data_sheet import DataSheet, numbered, table_alone
from xlgen.saved.package import Package
from xlgen.saved.restore import restore
from xlgen.saved.values import Stored, open_within_limits
from xlgen.saved.witness import CellWitness
from xlgen.source import Source, room_to_paste, stored_sheets
from xlgen.words import words_in
from xlgen.workings import encoding, problem
from xlgen.workings.encoding import Mark


def load(path: Path, options: Mapping[str, Any], tab: str | None) -> Source | Rows | None:
    """The whole workbook; or only its table, if `tab` is its Data sheet or About is gone.
    None if the file, or that tab, is to be read like any other."""
    try:
        package = Package(path)
    except XlgenError:
        return None
    try:
        if table := table_alone(package, tab):
            return table
        if manifest.NAME not in package.names or (tab and not _is_first_format_data(package, tab)):
            return None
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


def _is_first_format_data(package: Package, tab: str) -> bool:
    """Format 1 has no names for single columns, so only its manifest tells which are the user's."""
    return "data_x" in package.names and fold(package.names["data_x"].sheet) == fold(tab)


def _source(path: Path, restored: Restored, options: Mapping[str, Any]) -> Source:
    plan, given, witness = restored.plan, Recipe().updated(options), restored.witness
    chosen = tuple(key for key in plan.sheets if plan.shows(key) and sheets.tab(key).choosable)
    chosen, about_sheets = stored_sheets(chosen, given)
    if plan.is_homework or sheets.checked(given.sheets or chosen) == HOMEWORK_ALONE:
        return _homework(path, restored, Recipe(lang=plan.lang, sheets=chosen).updated(options))
    had_rows = bool(plan.rows)
    if plan.is_blank:
        if not any(field.filled.any() for field in restored.data.fields):
            return _still_blank(path, restored, chosen, options)
        restored, ignored = with_fixed_columns(restored)
        plan, given = restored.plan, _keeping(given, ignored)
    switches = witness.typed(inputs.USE_INPUT.within(plan))
    before, computed = _table(restored, given, switches)
    data = revise_dataset(
        _without_empty_columns(before, restored, had_rows), given, label=path.name
    )
    notes = [Note("rebuilt", {"source": path.name}), *data.notes, *about_sheets]
    if "compare" in plan.sheets and not restored.log:
        # The order may be that of the log, which is gone.
        witness.renamed[inputs.ORDER.name] = None
        witness.deleted.add(inputs.ORDER.name)
    notes += _defaults_note(restored, given)

    # The saved features, under the names that they have now.
    saved = zip(restored.data.fields, before.fields, strict=False)
    earlier = [replace(old, name=new.name) for old, new in saved if old.role == "feature"]
    earlier.sort(key=lambda field: field.order)
    settings = {inputs.USE_INPUT.name: _follow_features(witness, earlier, data.features, switches)}
    same_terms = encoding.term_names(data.features) == encoding.term_names(earlier)
    same_terms &= sum(field.width for field in earlier) == plan.inputs
    if not same_terms and inputs.INITIAL_W.name not in given.settings:
        notes += [Note("start_reset", {})] * any(witness.typed(inputs.INITIAL_W.within(plan)))
        witness.renamed[inputs.INITIAL_W.name] = None
    steps, shown = given.steps or plan.steps, inputs.SHOWN_STEP
    if restored.log:
        _require_same_run(restored.log, steps, data, earlier)
    if shown.name not in given.settings and witness.typed(shown.within(plan)) > steps:
        witness.renamed[shown.name] = None

    recipe = Recipe(
        lang=plan.lang,
        sheets=chosen,
        steps=plan.steps,
        batch_steps=plan.batch_steps if "batch" in chosen else None,
        scale=plan.scale,
        # Format 1 had no spare rows, though nobody had asked for a fixed table.
        room=plan.room - plan.rows if restored.manifest.format > 1 else None,
        settings=settings,
    ).updated(options)
    notes += _formula_notes(data, computed, "fit" in (recipe.sheets or ()))
    data = replace(data, notes=tuple(notes))
    return Source(f"{path.stem}-rebuilt", recipe, data, (), plan.captions, witness, restored.log)


def _still_blank(
    path: Path, restored: Restored, chosen: tuple[str, ...], options: Mapping[str, Any]
) -> Source:
    plan, name = restored.plan, f"{path.stem}-rebuilt"
    recipe = Recipe(
        lang=plan.lang, sheets=chosen, steps=plan.steps, scale=plan.scale, room=plan.room
    ).updated(options)
    data = room_to_paste(recipe)
    return Source(name, recipe, data, (), plan.captions, restored.witness, term_room=plan.term_room)


def _keeping(given: Recipe, ignored: list[str]) -> Recipe:
    """What the blank workbook ignored is kept, unless an option gives it another role."""
    others = (given.target, given.count, given.trials, given.failures, *(given.features or ()))
    named = {fold(str(name)) for name in (*others, *given.exclude, *given.categorical) if name}
    return replace(given, keep=(*given.keep, *(n for n in ignored if fold(n) not in named)))


def _homework(path: Path, restored: Restored, recipe: Recipe) -> Source:
    """Homework keeps its student number and its answers, and with them the problem that it set."""
    earlier = restored.witness if "homework" in restored.plan.sheets else None
    has_answers = earlier and any(each is not None for each in earlier.typed(problem.ANSWERS))
    problems = restored.plan.problems if has_answers else HOMEWORK.name
    notes = [Note("kept_problem", {})] * (problems != HOMEWORK.name)
    data = Dataset.empty((*notes, *_defaults_note(restored, recipe)))
    return Source(f"{path.stem}-rebuilt", recipe, data, earlier=earlier, problems=problems)


def _defaults_note(restored: Restored, given: Recipe) -> list[Note]:
    """The deleted inputs must be known before the sheets ask for them, since About lists them."""
    witness, plan, package = restored.witness, restored.plan, restored.witness.cells.package
    checked = (name.removesuffix("_checked") for name in package.names)
    cases = (f"new_case_{i}" for i in range(1, plan.features + 1))
    for name in (*package.broken_names, *checked, *cases):
        witness.home(name)
    names = sorted(witness.deleted - set(given.settings))
    return [Note("defaults_taken", {"names": listing(names, 100)})] if names else []


def _formula_notes(data: Dataset, computed: list[str], has_new_case: bool) -> list[Note]:
    carried = [f for f in data.fields if f.name in computed and f.role != "unused"]
    terms = [field for field in carried if field.role == "feature" and has_new_case]
    return [
        Note(key, {"columns": listing((field.name for field in fields), 100)})
        for key, fields in (("became_values", carried), ("unrelated_in_case", terms))
        if fields
    ]


def _follow_features(
    witness: CellWitness, earlier: list[Field], features: list[Field], switches: list[int]
) -> list[int]:
    """Has each feature's cell in the new case follow it, by its name. Returns their switches."""
    places = {field.name: i for i, field in enumerate(earlier)}
    cases = [witness.home(f"new_case_{i}") for i in range(1, len(earlier) + 1)]
    followed = []
    for number, field in enumerate(features, 1):
        i = places.get(field.name)
        followed.append(1 if i is None else switches[i])
        is_alike = i is not None and bool(earlier[i].levels) == bool(field.levels)
        witness.renamed[f"new_case_{number}"] = cases[i or 0] if is_alike else None
    return followed


def _require_same_run(log: Log, steps: int, data: Dataset, earlier: list[Field]) -> None:
    samples = data.samples[data.used].sum()
    if steps != len(log.samples):
        raise XlgenError("its updates are those of the log that it holds. Leave out --steps.")
    if [each.width for each in data.features] != [each.width for each in earlier]:
        raise XlgenError("the log that it holds has weights for other columns. Run xlgen compare.")
    if log.samples.max() > samples:
        raise XlgenError("the log names a sample that the Data sheet no longer has.")


def _table(restored: Restored, given: Recipe, switches: list[int]) -> tuple[Dataset, list[str]]:
    """The saved fields and then the user's own, each with a name of its own, and no empty rows.
    Also the names of those that hold formulas."""
    named = {fold(name) for name in (*given.exclude, *given.keep, *given.categorical)}
    off = [field for field, use in zip(restored.data.features, switches, strict=True) if not use]
    fields: dict[str, Field] = {}
    computed = []
    for number, (field, has_formulas) in enumerate(_columns(restored), 1):
        name = tidy(field.name) or f"c{number}"
        while fold(name) in fields:
            name += f" ({number})"
        if has_formulas and field.role != "unused" and not field.filled.any():
            raise XlgenError(
                f"the formulas in its column '{name}' were saved without values. Open it in a "
                "spreadsheet program, and save it there."
            )
        computed += [name] * has_formulas
        is_retargeted = field.role == "target" and fold(given.target or name) != fold(name)
        is_spared = field in off or fold(name) in named or is_retargeted
        heading = "" if field.role == "unused" and not tidy(field.name) else name
        if restored.manifest.format < 3 and field.role not in ("kept", "unused"):
            # Earlier formats did not record what counts as missing.
            field.missing = field.with_usual_missing().missing
        fields[fold(name)] = replace(_cleaned(restored, field, is_spared), name=heading)
    rows = np.any([field.filled for field in fields.values()], axis=0)
    filled = tuple(replace(field, cells=field.cells[rows]) for field in fields.values())
    return Dataset(filled, numbered(restored.data.lines[rows])), computed


def _columns(restored: Restored) -> Iterator[tuple[Field, bool]]:
    """Each column of the table, and whether the user has put formulas in it."""
    cells = restored.witness.cells
    columns = list(zip(restored.data.fields, restored.homes, strict=True))
    if restored.manifest.format > 1:
        sheet = DataSheet(cells, restored.plan.room)
        columns += [(sheet.column(top), top.cell(1, 0)) for top in sheet.added()]
    formulas = cache(cells.package.formulas)
    for field, home in columns:
        rows, places = formulas(home.sheet).T if home else np.empty((2, 0))
        yield field, bool(home and ((rows >= home.row) & (places == home.column)).any())


def _cleaned(restored: Restored, field: Field, is_spared: bool) -> Field:
    """Levels in their listed spelling. A bad value is refused, unless its column `is_spared`."""
    if field.levels:
        found = encoding.levels(field, field.cells)
        bad, wanted = found.numbers.marks == Mark.BAD, words_in("en").rule(Choice(field.levels))
        listed = dict(zip(encoding.level_keys(field, field.levels), field.levels, strict=True))
        written = as_written(field.cells, encoding.trimmed)
        spelt = map({**listed, "": None}.get, found.keys, written)
        cleaned = replace(field, cells=np.array(list(spelt), dtype=object))
        # In a category, anything else is a new level.
        is_spared |= field.role == "feature"
    else:
        numbers, marks = encoding.numbers(field, field.cells)
        bad, wanted = marks == Mark.BAD, "a number"
        cleaned = replace(field, cells=numbers)
        if bad.any():
            role: Role = "unused" if field.role == "unused" else "kept"
            cleaned = Field(field.name, role, np.array(as_written(field.cells, str), dtype=object))
        is_spared |= field.role in ("kept", "unused")
    if bad.any() and not is_spared:
        raise restored.bad_value(field, int(bad.argmax()), wanted)
    return cleaned


def _without_empty_columns(data: Dataset, restored: Restored, had_rows: bool) -> Dataset:
    """Deleted columns go, as do the blank workbook's spare ones once it has been filled. Any
    other emptied input keeps its place as an unused column."""
    if not any(field.filled.any() for field in data.features):
        return data
    placed = [field for field, home in zip(data.fields, restored.homes, strict=False) if home]
    fields = []
    for field in data.fields:
        is_needed = field in (data.target, data.counter) or field.filled.any()
        if is_needed or (field in placed and field.role != "feature"):
            fields.append(field)
        elif field in placed and had_rows:
            fields.append(Field(field.name, "unused", np.full(len(data.lines), np.nan)))
    return replace(data, fields=tuple(fields))
