"""A saved workbook's plan, and its table as it now stands."""

from dataclasses import replace

import numpy as np

from xlgen import manifest
from xlgen.dataset import Dataset, Field
from xlgen.errors import XlgenError
from xlgen.inputs import reference_input
from xlgen.saved import format1, format2
from xlgen.saved.blank import require_its_columns
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import Restored, read_log, with_todays_sheets
from xlgen.saved.data_sheet import DataSheet
from xlgen.saved.package import Package
from xlgen.saved.witness import CellWitness
from xlgen.workings import encoding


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
    """It needs only the Data and About sheets. The result says what else is missing."""
    record, names = _record(cells), cells.package.names
    if record["format"] == 1:
        return format1.migrate(record, cells)
    recorded = with_todays_sheets(manifest.decode(record))
    witness = CellWitness(cells, recorded, format2.renamed(cells) if recorded.format == 2 else {})
    if recorded.plan.is_homework:
        return Restored(recorded, witness, Dataset.empty(), [], None)
    if recorded.plan.is_blank:
        require_its_columns(cells, recorded.plan)
    plan, sheet = recorded.plan, DataSheet(cells, recorded.plan.room)
    features = sorted((c.order, i) for i, c in enumerate(plan.columns, 1) if c.role == "feature")
    numbers = {i: number for number, (_, i) in enumerate(features, 1)}
    fields, deleted = [], []
    for i, shape in enumerate(plan.columns, 1):
        top = sheet.tops.get(i)
        if not top and shape.role not in ("feature", "kept", "unused"):
            raise XlgenError(f"the {shape.role} column of the Data sheet has been deleted.")
        column = sheet.column(top) if top else Field("", "kept", np.full(sheet.rows, np.nan))
        column = replace(column, role=shape.role, unseen=shape.unseen, order=shape.order)
        column.missing = tuple(shape.missing)
        if shape.levels:
            listed = f"levels_{numbers.get(i, encoding.TARGET)}"
            if listed in names:
                column.levels = tuple(cells.cells(listed, shape.levels).ravel().tolist())
            elif recorded.levels:
                column.levels = tuple(recorded.levels[i - 1])
            else:
                column.levels = tuple(format2.levels_on_data(cells, shape, top, column.cells))
                column.unseen = 0
            deleted += [listed] * (listed not in names)
        if column.levels and i in numbers:
            chosen = witness.typed(reference_input(numbers[i], column))
            column.reference = column.levels.index(chosen)
        fields.append(column)
    homes = [top and top.cell(1, 0) for top in map(sheet.tops.get, range(1, len(fields) + 1))]
    data = Dataset(tuple(fields), sheet.lines)
    return Restored(recorded, witness, data, homes, read_log(cells, plan), deleted=tuple(deleted))
