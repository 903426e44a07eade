"""What is read back from a saved workbook, and the readers that all formats share."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from xlgen import limits, sheets
from xlgen.dataset import Dataset, Field, Level
from xlgen.errors import XlgenError
from xlgen.manifest import Manifest, changed
from xlgen.plan import Log, Plan
from xlgen.rules import NUMBER, Interval, as_text, one_to
from xlgen.saved.cells import NamedCells, refusal
from xlgen.saved.values import as_floats, is_blank
from xlgen.saved.witness import CellWitness
from xlgen.words import words_in
from xlgen.xlsx.description import Area, Cells


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    witness: CellWitness
    # Every row down to the last that holds anything, even beyond the room. Cells are as typed.
    data: Dataset
    # Where each field's first cell is, unless its column is deleted or held in another form.
    homes: list[Area | None]
    log: Log | None
    # Its names that hold only the first rows of what their counterparts hold today.
    excerpts: tuple[str, ...] = ()
    # The names of the lists of levels that have been deleted.
    deleted: tuple[str, ...] = ()

    @property
    def plan(self) -> Plan:
        return self.manifest.plan

    def bad_value(self, column: Field, row: int, wanted: str) -> XlgenError:
        return refusal(self.place(column, row), column.name, column.cells[row], wanted)

    def place(self, column: Field, row: int) -> Area:
        # Format 1's categories and target have no home, and are checked as they are migrated.
        home = self.homes[self.data.fields.index(column)] or next(filter(None, self.homes), None)
        return (home or Area("Data", 1, 1)).cell(row, 0)


def with_todays_sheets(recorded: Manifest) -> Manifest:
    """Another release's workbook is described with the sheets that its choices bring today."""
    if recorded.is_current or recorded.plan.is_homework:
        if not set(recorded.plan.sheets) <= set(sheets.known()):
            raise changed()
        return recorded
    kept = {"compare", *sheets.choosable()}
    chosen = tuple(key for key in recorded.plan.sheets if key in kept and recorded.plan.shows(key))
    return recorded._replace(plan=sheets.with_needs(replace(recorded.plan, sheets=chosen)))


def lacks_fit(cells: NamedCells) -> bool:
    """Whether the workbook has a Fit sheet, and says there that it found no fit."""
    if not {"fit_coef", "fit_status"} <= cells.package.names.keys():
        return False
    return cells.raw("fit_status")[0, 0] != "OK" and bool(np.isnan(cells.numbers("fit_coef")).all())


def heading_text(cell: object) -> str:
    """As a formula that joins it to a text would write it."""
    if isinstance(cell, bool | int | float):
        return str(cell).upper() if isinstance(cell, bool) else f"{cell:.15g}"
    return str(cell or "")


def as_written(cells: Cells, text: Callable[[str], str]) -> list[Level | None]:
    """Each cell as a number, as None if it is empty, or as what `text` makes of it."""

    def written(cell: object) -> Level | None:
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            return None if np.isnan(cell) else float(cell)
        return (text(cell) if isinstance(cell, str) else as_text(cell)) or None

    return list(map(written, cells.tolist()))


def column_under(cells: NamedCells, top: Area, rows: int) -> Cells:
    """Floats with NaN for an empty cell, if there are only numbers; and otherwise objects."""
    typed = cells.values.read(top.cell(1, 0)._replace(height=rows)).ravel()
    numbers = as_floats(typed)
    return numbers if (np.isnan(numbers) == is_blank(typed)).all() else typed


def read_log(cells: NamedCells, plan: Plan) -> Log | None:
    if "compare" not in plan.sheets or "log_n" not in cells.package.names:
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
        samples,
        checked("log_weights", size, NUMBER, True),
        checked("log_allowed", size, NUMBER, True),
    )
