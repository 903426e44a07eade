"""A workbook kept open in ironcalc, to type into and read again and again at little cost."""

import numpy as np
from books import names

from xlgen.audit.engines import IronCalc
from xlgen.saved.package import Package
from xlgen.xlsx.description import Area


class OpenBook:
    def __init__(self, path):
        self.names, self._engine = names(path), IronCalc(Package(path))
        self._is_recalculated = False

    def type(self, **values):
        """Into named cells. A dict picks cells by (row, column)."""
        cells = {}
        for name, value in values.items():
            sheet, (left, top, _, _) = self.names[name]
            for (i, j), typed in (value if isinstance(value, dict) else {(0, 0): value}).items():
                cells[sheet, top + i, left + j] = typed
        return self.type_at(cells)

    def type_at(self, cells):
        for at, typed in cells.items():
            self._engine.write(Area(*at), typed)
        self._engine.recalculate()
        self._is_recalculated = True
        return self

    def read(self, sheet, top, left, height, width):
        if not self._is_recalculated:
            self.type()
        cells = self._engine.read(Area(sheet, top, left, height, width)).astype(object)
        cells[np.equal(cells, None) | (cells != cells)] = ""
        return cells

    def __getitem__(self, name):
        sheet, (left, top, right, bottom) = self.names[name]
        return self.read(sheet, top, left, bottom - top + 1, right - left + 1).squeeze().tolist()

    def errors(self, *sheets):
        cells = (cell for sheet in sheets for cell in self.read(sheet, 1, 1, 60, 150).flat)
        return [cell for cell in cells if isinstance(cell, str) and cell.startswith("#")]
