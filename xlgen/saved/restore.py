"""A saved workbook's plan, and its table as it now stands."""

from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from xlgen import limits, manifest, sheets
from xlgen.dataset import Dataset, Field
from xlgen.errors import XlgenError
from xlgen.manifest import Manifest
from xlgen.parts import encoding, settings
from xlgen.plan import Log, Plan
from xlgen.rules import NUMBER, Interval, one_to
from xlgen.saved.cells import CellWitness, NamedCells, refusal
from xlgen.saved.package import Package
from xlgen.saved.values import as_floats, is_blank
from xlgen.words import words_in
from xlgen.xlsx.description import Area, Cells

_BESIDE_THE_TABLE = (
    "data_corner",
    "data_state_heading",
    "data_probability_heading",
    "data_class_heading",
)


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    witness: CellWitness
    # Every row down to the last that holds anything, even beyond the room. Cells are as typed.
    data: Dataset
    # Where each field's first cell is, unless its column is deleted or held in another form.
    homes: list[Area | None]
    log: Log | None
    # Documented results that meant something else in its format.
    outdated: frozenset[str] = field(default_factory=frozenset)

    @property
    def plan(self) -> Plan:
        return self.manifest.plan

    def bad_value(self, column: Field, row: int, wanted: str) -> XlgenError:
        return refusal(self.place(column, row), column.name, column.cells[row], wanted)

    def place(self, column: Field, row: int) -> Area:
        # Format 1's categories and target have no home, and are checked as they are migrated.
        home = self.homes[self.data.fields.index(column)] or next(filter(None, self.homes), None)
        return (home or Area("Data", 1, 1)).cell(row, 0)


def require_manifest(package: Package) -> None:
    if manifest.NAME not in package.names:
        raise XlgenError(
            f"it was not made by xlgen, or its About sheet is gone ({manifest.NAME} is missing)."
        )


def restore(cells: NamedCells) -> Restored:
    record = manifest.read(cells.raw(manifest.NAME).ravel().tolist())
    if record["format"] == 1:
        from xlgen.saved import format1

        return format1.migrate(record, cells)
    described = manifest.decode(record, sheets.known())
    witness, plan = CellWitness(cells, described, {}), described.plan
    corner = cells.package.names.get("data_corner")
    if not corner:
        raise XlgenError("the heading row or the first column of the Data sheet has been deleted.")
    rows = max(cells.values.last_row(corner.sheet) - corner.row, plan.room)
    limits.require(rows, 2 * limits.DATA_ROWS, "rows on the Data sheet", "Delete the unused ones.")
    fields, feature = [], 0
    homes: list[Area | None] = []
    for i, shape in enumerate(plan.columns, 1):
        whole = cells.package.names.get(f"data_column_{i}")
        if not whole and shape.role not in ("feature", "kept"):
            raise XlgenError(f"the {shape.role} column of the Data sheet has been deleted.")
        feature += shape.role == "feature"
        listed = f"levels_{feature if shape.role == 'feature' else encoding.TARGET}"
        levels = tuple(cells.cells(listed, shape.levels).ravel().tolist()) if shape.levels else ()
        top = corner._replace(column=whole.column) if whole else None
        heading = cells.values.read(top)[0, 0] if top else ""
        body = column_under(cells, top, rows) if top else np.full(rows, np.nan)
        column = Field(heading_text(heading), shape.role, body, levels, unseen=shape.unseen)
        if levels and shape.role == "feature":
            chosen = witness.typed(settings.reference_input(feature, column))
            column = replace(column, reference=levels.index(chosen))
        fields.append(column)
        homes.append(top.cell(1, 0) if top else None)
    lines = as_floats(cells.values.read(corner.cell(1, 0)._replace(height=rows))).ravel()
    return Restored(described, witness, Dataset(tuple(fields), lines), homes, read_log(cells, plan))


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


def heading_text(cell: object) -> str:
    """As a formula that joins it to a text would write it."""
    if isinstance(cell, bool | int | float):
        return str(cell).upper() if isinstance(cell, bool) else f"{cell:.15g}"
    return str(cell or "")


def column_under(cells: NamedCells, top: Area, rows: int) -> Cells:
    """Floats with NaN for an empty cell, if there are only numbers; and otherwise objects."""
    typed = cells.values.read(top.cell(1, 0)._replace(height=rows)).ravel()
    numbers = as_floats(typed)
    return numbers if (np.isnan(numbers) == is_blank(typed)).all() else typed


def read_log(cells: NamedCells, plan: Plan) -> Log | None:
    if "compare" not in plan.sheets:
        return None

    def checked(name: str, width: int, rule: Interval, gaps: bool = False) -> Cells:
        # A row may lack its weights, so the sample numbers say which rows are the log's.
        rows, _ = cells.required("log_n", plan.steps)
        typed = cells.raw(name)
        if len(typed) <= rows[-1] or typed.shape[1] != width:
            cells.required(name, plan.steps * width)
        values = as_floats(typed[rows])
        good = (values >= rule.low) & (values <= rule.high) & ((values % 1 == 0) | (not rule.whole))
        for row, column in np.argwhere(~(good | (gaps & is_blank(typed[rows])))).tolist():
            place = cells.package.area(name).cell(int(rows[row]), column)
            raise refusal(place, name, typed[rows[row], column], words_in("en").rule(rule))
        return values

    samples = checked("log_n", 1, one_to(limits.SAMPLES)).ravel().astype(np.int64)
    size = plan.inputs + 1
    return Log(
        samples, checked("log_weights", size, NUMBER, True), checked("log_allowed", size, NUMBER)
    )
