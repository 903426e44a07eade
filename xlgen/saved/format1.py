"""The migration of a format-1 workbook, through the names that were documented for it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from xlgen import manifest
from xlgen.dataset import Dataset, Field, Level
from xlgen.errors import XlgenError
from xlgen.manifest import Manifest
from xlgen.plan import shapes_of
from xlgen.saved import format1_notes
from xlgen.saved.cells import NamedCells, refusal
from xlgen.saved.contents import (
    Restored,
    column_under,
    heading_text,
    lacks_fit,
    read_log,
    with_todays_sheets,
)
from xlgen.saved.format1_notes import Notes
from xlgen.saved.values import as_floats
from xlgen.saved.witness import CellWitness
from xlgen.xlsx.description import Area, Cells

# Each sheet's inputs. Fit also has a new case.
_INPUTS = {
    "sgd": "eta seed threshold sample_order initial_w initial_b",
    "lesson": "shown_step",
    "batch": "nudge_size",
    "fit": "confidence",
    "concepts": "odds_p odds_logit function_l function_rate function_x0 function_x quantile_p "
    "distribution_mu distribution_s distribution_a distribution_b",
    "exercise": "student_number exercise_answers exercise_tolerance show_key",
}
# Today's names, and format 1's for the same thing.
_RENAMED = {
    "batch_eta": "eta",
    "threshold_checked": "fit_threshold",
    "row_one": "data_one",
    "trained_z": "sample_z",
    "fitted_z": "scored_z",
    "row_probability": "scored_y",
    "fitted_class": "scored_class",
    # Lesson listed the first samples under the final weights, whichever update it showed.
    "trained_y": "listed_y",
    "trained_class": "listed_class",
    "listed_class": None,
    # The gradient was checked at other weights, and with a step of its own for each input.
    **{f"nudge_{key}": None for key in ("h", "up", "down", "slope", "gradient")},
    # Guessed answers no longer earn marks.
    **{f"exercise_{key}": None for key in ("code", "hints", "marks", "score")},
}
_SHOWN_WITHOUT_A_FIT = {"fit_rows", "fit_positives", "fit_critical"}


class _Column(NamedTuple):
    """A model column, or the target, as format 1's Data sheet held it."""

    name: str
    cells: Cells
    home: Area


class _Feature(NamedTuple):
    field: Field
    # None for a category, which the workbook holds as columns of 0 and 1.
    home: Area | None
    # The name of its cell in the new case, if it has one.
    new_case: str | None


def migrate(record: Mapping[str, Any], cells: NamedCells) -> Restored:
    try:
        plan = {key: record[key] for key in ("lang", "sheets", "steps", "batch_steps", "scale")}
        level_counts = [int(count) for count in record["levels"]]
        inputs = " ".join(_INPUTS.get(key, "") for key in record["sheets"]).split()
    except (ValueError, TypeError, KeyError) as error:
        raise manifest.changed() from error
    notes, built_rows = format1_notes.read(cells), cells.package.area("data_t").height
    widths = [max(count - 1, 1) for count in level_counts]
    *columns, target = _columns(cells, sum(widths))
    groups = [
        columns[end - width : end] for width, end in zip(widths, accumulate(widths), strict=True)
    ]
    features = list(_features(cells, groups, level_counts, notes))
    fields = (*(each.field for each in features), _target(target, notes.labels))
    data = Dataset(fields, np.full(len(target.cells), np.nan))

    plan |= {"rows": built_rows, "room": built_rows, "columns": shapes_of(data)}
    plan["captions"] = {str(plan["lang"]): _captions(cells) | {"credit": notes.credit}}
    inputs += [f"new_case_{i}" for i in range(1, len(level_counts) + 1) if "confidence" in inputs]
    described = with_todays_sheets(
        Manifest(1, manifest.checked_plan(plan), inputs.__contains__, {})
    )
    renamed = _RENAMED | {f"new_case_{i}": each.new_case for i, each in enumerate(features, 1)}
    renamed |= dict.fromkeys(_outdated(cells, all(each.new_case for each in features)))
    names = cells.package.names
    if {"batch_start_w", "batch_start_b"} <= names.keys():
        names["batch_start"] = names["batch_start_w"].through(names["batch_start_b"])
    return Restored(
        described,
        CellWitness(cells, described, renamed),
        data,
        [*(each.home for each in features), None],
        read_log(cells, described.plan),
        excerpts=("listed_y", "listed_class"),
    )


def _columns(cells: NamedCells, count: int) -> list[_Column]:
    """The model columns and then the target, down to the last row that holds anything."""
    x, t = cells.package.area("data_x"), cells.package.area("data_t")
    heading_row = cells.package.area("data_names").row
    rows = max(cells.values.last_row(t.sheet) - t.row + 1, t.height)

    def column(home: Area) -> _Column:
        heading = heading_text(cells.values.read(home._replace(row=heading_row))[0, 0])
        return _Column(heading, column_under(cells, home.cell(-1, 0), rows), home)

    columns = [column(x.cell(0, j)) for j in range(x.width)]
    if len(columns) > count:
        columns = [each for each in columns if each.name]
    if len(columns) != count:
        raise XlgenError(
            f"{x.place()} should hold the {count} columns of inputs that it was built with. "
            "Move any column of your own to the right of the target."
        )
    return [*columns, column(t.cell(0, 0))]


def _features(
    cells: NamedCells, groups: list[list[_Column]], level_counts: list[int], notes: Notes
) -> Iterator[_Feature]:
    names = [group[0].name.partition(" = ")[0] for group in groups]
    categories = [i for i, count in enumerate(level_counts) if count]
    told = notes.reference_levels([names[i] for i in categories])
    references = dict(zip(categories, told, strict=True))
    for i, group in enumerate(groups):
        case, listed = f"new_case_{i + 1}", f"levels_{i + 1}"
        if i in references:
            # Only a workbook with a Fit sheet lists the levels.
            texts = [references[i], *(each.name.partition(" = ")[2] or each.name for each in group)]
            if listed in cells.package.names:
                texts = list(map(heading_text, cells.cells(listed, len(texts)).ravel().tolist()))
            if category := _category(names[i], format1_notes.as_levels(texts), group):
                yield _Feature(category, None, case)
                continue
        for each in group:
            field = Field(each.name, "feature", each.cells)
            yield _Feature(field, each.home, None if i in references else case)


def _category(name: str, levels: tuple[Level, ...], group: list[_Column]) -> Field | None:
    """Columns of 0 and 1 as the category that they stood for, if they still spell one."""
    filled = np.any([Field(name, "feature", each.cells).filled for each in group], axis=0)
    flags = np.column_stack([as_floats(each.cells) for each in group])[filled]
    if not np.isin(flags, (0, 1)).all() or (flags.sum(axis=1) > 1).any():
        return None
    typed = np.full(len(filled), None)
    typed[filled] = np.array(levels, dtype=object)[flags.astype(int) @ np.arange(1, len(levels))]
    return Field(name, "feature", typed, levels) if len(set(levels)) == len(levels) else None


def _target(column: _Column, labels: tuple[Level, ...]) -> Field:
    field, t = Field(column.name, "target", column.cells, labels), as_floats(column.cells)
    for row in np.flatnonzero(field.filled & ~np.isin(t, (0, 1))).tolist():
        raise refusal(column.home.cell(row, 0), "data_t", column.cells[row], "0 or 1")
    typed = np.array([*labels, None], dtype=object)[np.nan_to_num(t, nan=2).astype(int)]
    return replace(field, cells=typed)


def _captions(cells: NamedCells) -> dict[str, str]:
    eta = cells.package.names.get("eta")
    title = cells.values.read(Area(eta.sheet, 1, 1))[0, 0] if eta else ""
    is_own = not re.match("Logistic regression: |ロジスティック回帰：", str(title))
    has_unit = "fitted_unit" in cells.package.names
    unit = heading_text(cells.raw("fitted_unit")[0, 0]).strip() if has_unit else ""
    return {"title": heading_text(title) * is_own, "unit": unit}


def _outdated(cells: NamedCells, has_whole_case: bool) -> list[str]:
    """The results that today's cannot be compared with."""
    prefixes: tuple[str, ...] = () if has_whole_case else ("case_",)
    # Format 1 gave no fit at all wherever some term had no estimate.
    if lacks_fit(cells):
        prefixes += ("fit_", "case_", "fitted_", "row_probability")
    names = {*cells.package.names, *_RENAMED} - _SHOWN_WITHOUT_A_FIT
    return [name for name in names if name.startswith(prefixes)]
