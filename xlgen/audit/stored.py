"""Checks the values stored in a file, which previews show and other programs read."""

from dataclasses import dataclass

import numpy as np

from xlgen.audit.comparison import Audit
from xlgen.book import BY_ROW, NEWTON
from xlgen.results import close
from xlgen.saved.cells import NamedCells
from xlgen.saved.package import Package
from xlgen.saved.values import Values, as_floats, is_blank
from xlgen.xlsx.description import Area, Cells


@dataclass(frozen=True)
class _Filled:
    """Stored values, and recalculated ones where the program that saved the file stored none."""

    stored: Values
    live: Values

    def last_row(self, sheet: str) -> int:
        return self.live.last_row(sheet)

    def read(self, area: Area) -> Cells:
        cells = self.stored.read(area)
        if cells.dtype != object or not (gaps := is_blank(cells)).any():
            return cells
        # What is left of an array whose first cell lost its value is of no use either.
        fresh = self.live.read(area)
        return fresh if (gaps & ~is_blank(fresh)).any() else cells


def unseen_workings(package: Package) -> set[str]:
    """The hidden sheets whose stored values nobody sees: all that is shown of them stands on other
    sheets. They are half of a long table's file, and Newton's path there varies with rounding."""
    marks = (package.names.get(f"{key}_workings") for key in (*BY_ROW, NEWTON))
    return {area.sheet for area in marks if area}


def stale_values(audit: Audit, stored: Values) -> Audit | None:
    """An audit of the stored values, which previews show, if they fail one."""
    cells = NamedCells(audit.cells.package, _Filled(stored, audit.cells.values))
    skipped = unseen_workings(cells.package)
    for block, fresh, *_ in audit.findings:
        if fresh.area.sheet in skipped:
            continue
        kept = audit.find(block, cells).cells
        differs = kept != fresh.cells
        scale = np.broadcast_to(block.magnitude, block.values.shape).reshape(kept.shape)[differs]
        if not close(as_floats(kept[differs]), as_floats(fresh.cells[differs]), 1e-3 + scale).all():
            # They may differ and still be right, since each program rounds in its own way.
            second = Audit(audit.cells, cells)
            return second if second.wrong else None
    return None
