"""Checks the values stored in a file, which previews show and other programs read."""

from dataclasses import dataclass

import numpy as np

from xlgen.audit.comparison import Audit
from xlgen.results import close
from xlgen.saved.cells import NamedCells
from xlgen.saved.values import Values, as_floats, is_blank
from xlgen.xlsx.description import Area, Block, Cells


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


def stale_values(audit: Audit, stored: Values) -> Audit | None:
    """An audit of the stored values, which previews show, if they fail one."""
    cells = NamedCells(audit.cells.package, _Filled(stored, audit.cells.values))

    def same(block: Block) -> bool:
        kept, fresh = cells.raw(block.name), audit.cells.raw(block.name)
        differs = kept != fresh
        scale = (
            np.broadcast_to(block.scale, kept.shape)[differs]
            if kept.shape == block.values.shape
            else 0
        )
        return bool(close(as_floats(kept[differs]), as_floats(fresh[differs]), 1e-3 + scale).all())

    if all(same(block) for block in audit.blocks if block.name in cells.package.names):
        return None
    # They may differ and still be right: the program that stored them rounded in its own way.
    second = Audit(cells)
    return second if second.wrong else None
