"""Checks the values stored in a file, which previews show and other programs read."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xlgen.audit.comparison import Audit
from xlgen.book import BY_ROW, NEWTON
from xlgen.results import UNFOLLOWED, close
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
    if not (differing := set(_differing(audit, cells))):
        return None
    # They may differ and still be right, since each program rounds in its own way. The other blocks
    # agree with the recalculation, so they are right even if two programs had a hand in them.
    second = Audit(audit.cells, cells)
    wrong = {finding.block.name for finding in second.findings if finding.bad.any()}
    return second if wrong & differing else None


def _differing(audit: Audit, stored: NamedCells) -> Iterator[str]:
    """The blocks whose stored values are not those of the recalculation."""
    skipped = unseen_workings(stored.package)
    for block, fresh, *_ in audit.findings:
        if fresh.area.sheet in skipped:
            continue
        kept = audit.find(block, stored).cells
        unequal = kept != fresh.cells
        then, now = as_floats(kept[unequal]), as_floats(fresh.cells[unequal])
        terms = np.broadcast_to(block.magnitude, block.values.shape).reshape(kept.shape)[unequal]
        if not close(then, now, UNFOLLOWED * (np.abs(now) + terms + 1e-3)).all():
            yield block.name
