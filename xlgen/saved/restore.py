"""A saved workbook's plan, and its table as it now stands."""

from dataclasses import replace
from itertools import count

import numpy as np

from xlgen import limits, manifest
from xlgen.dataset import Dataset, Field
from xlgen.errors import XlgenError
from xlgen.inputs import reference_input
from xlgen.saved import format1
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import Restored, column_under, heading_text, read_log, with_todays_sheets
from xlgen.saved.package import Package
from xlgen.saved.values import as_floats
from xlgen.saved.witness import CellWitness
from xlgen.workings import encoding
from xlgen.xlsx.description import Area

# By format: today's names for which its workbooks have another name, or None if they hold
# something else under that name.
_RENAMED: dict[int, dict[str, str | None]] = {2: {}}
# Format 2's marking rule agrees with today's on answers that are right or missing.
_MARKED_BY_ANOTHER_RULE = [
    f"exercise_{name}" for name in ("banner", "code", "hints", "marks", "repeats", "score")
]
_BESIDE_THE_TABLE = (
    "data_corner",
    "data_state_heading",
    "data_probability_heading",
    "data_class_heading",
)


def require_manifest(package: Package) -> None:
    if manifest.NAME not in package.names:
        raise XlgenError(
            f"it was not made by xlgen, or its About sheet is gone ({manifest.NAME} is missing)."
        )


def _record(cells: NamedCells) -> manifest.Record:
    return manifest.read(cells.raw(manifest.NAME).ravel().tolist())


def require_seal(cells: NamedCells, recorded: manifest.Manifest) -> None:
    """Refuse a manifest that has been changed, if only to claim a format that had no seal."""
    seals = [name for name in cells.package.names if name.startswith(manifest.SEAL)]
    if (seals or recorded.format > 2) and manifest.seal(_record(cells)) not in seals:
        raise manifest.changed()


def restore(cells: NamedCells) -> Restored:
    record = _record(cells)
    if record["format"] == 1:
        return format1.migrate(record, cells)
    described = with_todays_sheets(manifest.decode(record))
    witness, plan = (
        CellWitness(cells, described, _RENAMED.get(described.format, {})),
        described.plan,
    )
    if plan.is_homework:
        return Restored(described, witness, Dataset.empty(), [], None)
    if described.format == 2 and _has_wrong_answers(cells):
        witness.renamed |= dict.fromkeys(_MARKED_BY_ANOTHER_RULE)
    corner = cells.package.names.get("data_corner")
    if not corner:
        raise XlgenError("the heading row or the first column of the Data sheet has been deleted.")
    rows = max(cells.values.last_row(corner.sheet) - corner.row, plan.room)
    limits.require(rows, 2 * limits.DATA_ROWS, "rows on the Data sheet", "Delete the unused ones.")
    fields = []
    features = sorted((c.order, i) for i, c in enumerate(plan.columns, 1) if c.role == "feature")
    numbers = {i: number for number, (_, i) in enumerate(features, 1)}
    homes: list[Area | None] = []
    for i, shape in enumerate(plan.columns, 1):
        whole = cells.package.names.get(f"data_column_{i}")
        if not whole and shape.role not in ("feature", "kept", "unused"):
            raise XlgenError(f"the {shape.role} column of the Data sheet has been deleted.")
        feature = numbers.get(i, 0)
        listed = f"levels_{feature if shape.role == 'feature' else encoding.TARGET}"
        levels = tuple(cells.cells(listed, shape.levels).ravel().tolist()) if shape.levels else ()
        top = corner._replace(column=whole.column) if whole else None
        heading = cells.values.read(top)[0, 0] if top else ""
        body = column_under(cells, top, rows) if top else np.full(rows, np.nan)
        column = Field(
            heading_text(heading), shape.role, body, levels, unseen=shape.unseen, order=shape.order
        )
        if levels and shape.role == "feature":
            chosen = witness.typed(reference_input(feature, column))
            column = replace(column, reference=levels.index(chosen))
        fields.append(column)
        homes.append(top.cell(1, 0) if top else None)
    lines = as_floats(cells.values.read(corner.cell(1, 0)._replace(height=rows))).ravel()
    return Restored(described, witness, Dataset(tuple(fields), lines), homes, read_log(cells, plan))


def _has_wrong_answers(cells: NamedCells) -> bool:
    """By the workbook's own codes, in which 0 is a missing answer and 1 a right one."""
    is_marked = "exercise_code" in cells.package.names
    return is_marked and bool((cells.numbers("exercise_code") > 1).any())


def added_columns(cells: NamedCells, restored: Restored) -> list[Field]:
    """Columns that the user has inserted in the table, or started right beside it."""
    names = cells.package.names
    if "data_corner" not in names:
        return []
    corner, rows = names["data_corner"], len(restored.data.lines)
    own = {area.column for area in filter(None, restored.homes)}
    own |= {names[name].column for name in _BESIDE_THE_TABLE if name in names}
    fields = []
    for column in count(1):
        if column in own:
            continue
        top = corner._replace(column=column)
        heading = heading_text(cells.values.read(top)[0, 0])
        if not heading and column > max(own):
            break
        added = Field(heading, "kept", column_under(cells, top, rows))
        fields += [added] * bool(added.filled.any())
    return fields
