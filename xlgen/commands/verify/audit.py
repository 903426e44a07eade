"""Compares every formula cell with the engine, and finds the one at the root of any trouble."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen import sheets
from xlgen.commands.verify.cells import NamedCells, as_floats, close
from xlgen.commands.verify.restore import restore_study
from xlgen.engine.logistic import Floats
from xlgen.manifest import Manifest
from xlgen.model import Captions
from xlgen.xlsx.dependencies import dependencies
from xlgen.xlsx.description import Area, Block, Cells
from xlgen.xlsx.resolve import Resolver

_Mask = NDArray[np.bool_]
# Numbers inside a sentence are rounded for display, and checked in cells of their own.
# Some programs lose the spaces at either end of a text on saving.
_IGNORED_IN_TEXT = re.compile(r"-?\d+[.,]\d+| ")


@dataclass(frozen=True)
class Mismatch:
    cell: str
    # The defined name that the cell belongs to.
    name: str
    expected: float | str
    actual: float | str | None
    # "value", "typed_over", "stored" or "not_live"; docs/verification.md explains them.
    kind: str


class _Finding(NamedTuple):
    block: Block
    bad: _Mask
    expected: Cells
    typed_over: _Mask


class Audit:
    """One pass over one set of values. With `needs_formulas`, a constant is wrong in itself."""

    def __init__(
        self,
        manifest: Manifest,
        cells: NamedCells,
        needs_formulas: bool = False,
    ) -> None:
        self.cells, self._same_wording = cells, manifest.same_wording
        self._needs_formulas = needs_formulas
        # Values that follow from a wrong cell can be anything, overflow included.
        with np.errstate(all="ignore"):
            self.study = restore_study(manifest.plan, cells)
            described = sheets.describe(self.study, Captions())
            self._resolver = Resolver(described)
            self.blocks = {b.name: b for sheet in described for b in sheet.blocks if b.formula}
            self._expected = dict(self._followed())
            self._findings = [f for b in self.blocks.values() if (f := self._check(b)).bad.any()]
        self.checked = sum(block.values.size for block in self.blocks.values())
        self.wrong = sum(int(finding.bad.sum()) for finding in self._findings)

    def _followed(self) -> Iterator[tuple[str, tuple[Floats, Floats]]]:
        """What the engine expected of each block that it followed, alone or within a span."""
        areas = self._resolver.areas
        for name, recorded in self.cells.expected.items():
            span = areas[name]
            for block in [self.blocks[name]] if name in self.blocks else self.blocks.values():
                if window := _window(block.area, span):
                    values, scales = (
                        part.reshape(span.height, span.width)[window] for part in recorded
                    )
                    yield block.name, (values, scales)

    def _check(self, block: Block) -> _Finding:
        expected, scale = self._expected.get(block.name, (block.values, np.asarray(block.scale)))
        if scale.ndim == 1 and block.area.width == 1:
            scale = scale[:, None]
        actual = self.cells.cells(block.name, expected.size).reshape(expected.shape)
        bad = ~close(as_floats(actual), as_floats(expected), scale)
        if actual.dtype == object or expected.dtype == object:
            for position in zip(*np.nonzero(bad), strict=True):
                bad[position] = not self._same_text(expected[position], actual[position])
        typed_over = self._typed_over(block)
        return _Finding(block, bad | typed_over, expected, typed_over)

    def _same_text(self, expected: object, actual: object) -> bool:
        if not isinstance(expected, str):
            return expected != expected and actual == "#N/A"
        if not isinstance(actual, str):
            return False
        if expected and not self._same_wording:
            return bool(actual) and not actual.startswith("#")
        return _IGNORED_IN_TEXT.sub("", expected) == _IGNORED_IN_TEXT.sub("", actual)

    def _typed_over(self, block: Block) -> _Mask:
        area = self.cells.package.area(block.name)
        mask = np.zeros((area.height, area.width), dtype=bool)
        if self._needs_formulas:
            constants = self.cells.package.constants(area.sheet)
            first, last = np.searchsorted(constants[:, 0], [area.row, area.last_row + 1])
            rows, columns = (constants[first:last] - (area.row, area.column)).T
            inside = (columns >= 0) & (columns < area.width)
            mask[rows[inside], columns[inside]] = True
        return mask[self.cells.rows(block.name, block.values.size)].reshape(block.values.shape)

    def first_mismatch(self) -> Mismatch | None:
        """The bad cell that depends on no other: furthest upstream, then earliest in its table."""
        if not self._findings:
            return None
        upstream = dependencies(self.blocks, self._resolver)

        def rank(finding: _Finding) -> tuple[int, int, int]:
            block, row = finding.block, int(finding.bad.any(axis=1).argmax())
            return len(upstream(block.name)), row // (block.array_rows or 1), block.area.column

        block, bad, expected, typed_over = min(self._findings, key=rank)
        row, column = np.argwhere(bad)[0].tolist()
        own_row = self.cells.rows(block.name, bad.size)[row]
        wanted = expected[row].tolist()[column]
        return Mismatch(
            self.cells.place(block.name, own_row, column),
            block.name,
            "#N/A" if wanted != wanted else wanted,
            self.cells.raw(block.name)[own_row].tolist()[column],
            "typed_over" if typed_over[row, column] else "value",
        )


def _window(inner: Area, outer: Area) -> tuple[slice, slice] | None:
    """Where one area lies within another, if it does."""
    top, left = inner.row - outer.row, inner.column - outer.column
    fits = inner.last_row <= outer.last_row and inner.last_column <= outer.last_column
    if inner.sheet != outer.sheet or top < 0 or left < 0 or not fits:
        return None
    return slice(top, top + inner.height), slice(left, left + inner.width)
