"""Compares every formula cell with the engine, and finds the one at the root of any trouble."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen import sheets
from xlgen.arrays import Ints
from xlgen.audit.documented import DOCUMENTED
from xlgen.audit.expectation import Expectation
from xlgen.manifest import fingerprint
from xlgen.parts import encoding
from xlgen.results import close
from xlgen.saved.cells import NamedCells
from xlgen.saved.values import as_floats, is_blank
from xlgen.xlsx.dependencies import dependencies
from xlgen.xlsx.description import Area, Block, Cells
from xlgen.xlsx.resolve import Resolver, names_used

_Mask = NDArray[np.bool_]
# Numbers inside a sentence are rounded for display, and checked in cells of their own.
# Some programs lose the spaces at either end of a text on saving.
_IGNORED_IN_TEXT = re.compile(r"-?\d+[.,]\d+| ")
# A result whose workings cannot be followed step by step gets this much more room.
_UNFOLLOWED = 1000
# An AUC from many rows is promised only so far; this scale comes to 0.001.
_AUC_SCALE, _EXACT_AUC_ROWS = 1e7, 2000


@dataclass(frozen=True)
class Mismatch:
    cell: str
    # The defined name that the cell belongs to.
    name: str
    expected: float | str
    actual: float | str | None
    # "value", "typed_over", "stored" or "not_live"; see docs/reference/verification.md.
    kind: str


class _Found(NamedTuple):
    """Where a block's cells are in the workbook, and what they hold."""

    area: Area
    rows: Ints
    columns: Ints
    cells: Cells


class _Finding(NamedTuple):
    block: Block
    found: _Found
    # The bad cells of each kind, the most telling first.
    kinds: dict[str, _Mask]

    @property
    def bad(self) -> _Mask:
        return np.asarray(np.any(list(self.kinds.values()), axis=0))


class Audit(Expectation):
    """One pass over one set of values. With `needs_formulas`, a constant is wrong in itself."""

    def __init__(self, cells: NamedCells, needs_formulas: bool = False) -> None:
        super().__init__(cells)
        self._needs_formulas = needs_formulas
        with np.errstate(all="ignore"):
            described = sheets.in_order(self.book)
            self._resolver = Resolver(described)
            self._all = {b.name: b for sheet in described for b in sheet.blocks if b.formula}
            known = self.restored.manifest.blocks
            self.changed = {name for name, b in self._all.items() if fingerprint(b) not in known}
            self.blocks = list(self._checkable())
            self._findings = [f for b in self.blocks if (f := self._check(b)).bad.any()]
        self.checked = sum(block.values.size for block in self.blocks)
        self.wrong = sum(int(finding.bad.sum()) for finding in self._findings)

    @cached_property
    def _upstream(self) -> Callable[[str], set[str]]:
        return dependencies(self._all, self._resolver)

    def _checkable(self) -> Iterator[Block]:
        """The blocks that this release still writes as the workbook has them, and beyond those
        the documented results."""
        if not self.changed:
            yield from self._all.values()
            return
        intact = {name for name in self._all if not self._upstream(name) & self.changed}
        yield from (self._all[name] for name in intact)
        held = DOCUMENTED & self.cells.package.names.keys() & self._resolver.areas.keys()
        for name in sorted(held - self.restored.outdated):
            if self._upstream(name) & self.changed:
                block = self._all.get(name) or self._gathered(name)
                scale = _UNFOLLOWED * (np.abs(as_floats(block.values)) + block.scale)
                is_rough = name.endswith("_auc") and self.study.plan.room > _EXACT_AUC_ROWS
                yield replace(block, scale=_AUC_SCALE if is_rough else scale)

    def _gathered(self, name: str) -> Block:
        """A name that covers part of a block, or several."""
        area = self._resolver.areas[name]
        parts = [block for block in self._all.values() if block.area.overlaps(area)]
        values, scales = np.empty((2, area.height, area.width))
        for part in parts:
            offset = [[[part.area.row - area.row]], [[part.area.column - area.column]]]
            rows, columns = np.indices(part.values.shape) + offset
            inside = (rows >= 0) & (rows < area.height) & (columns >= 0) & (columns < area.width)
            values[rows[inside], columns[inside]] = part.values[inside]
            scales[rows[inside], columns[inside]] = np.broadcast_to(part.scale, inside.shape)[
                inside
            ]
        return Block(
            area, values, parts[0].style, name, name, scale=scales, otherwise=parts[0].otherwise
        )

    def _find(self, block: Block) -> _Found:
        cells = self.cells
        if block.under:
            area = cells.package.area(block.under).cell(1, 0)._replace(height=block.area.height)
            return _Found(area, np.arange(area.height), np.arange(1), cells.values.read(area))
        area = cells.package.area(block.name)
        own = cells.required(block.name, block.values.size)
        typed = cells.raw(block.name)
        return _Found(area, *own, typed if typed.size == block.values.size else typed[np.ix_(*own)])

    def _check(self, block: Block) -> _Finding:
        found, expected = self._find(block), block.values
        actual = found.cells.reshape(expected.shape)
        whole = not block.under and found.cells.size == self.cells.raw(block.name).size
        numbers = (
            self.cells.numbers(block.name).reshape(expected.shape) if whole else as_floats(actual)
        )
        wrong = ~close(numbers, as_floats(expected), block.scale)
        if actual.dtype == object:
            wrong &= actual != expected
            if block.under:
                wrong &= ~is_blank(actual)
            for k, j in np.argwhere(wrong).tolist():
                wrong[k, j] = not _same_text(_wanted(block, k, j), actual[k, j], block.scale)
        kinds = {"value": wrong}
        if self._needs_formulas:
            scan = self.cells.package.scan(found.area.sheet)
            frozen = _among(scan.frozen, found).reshape(wrong.shape)
            for k, j in np.argwhere(frozen).tolist():
                frozen[k, j] = any(names_used(block.template(k // (block.array_rows or 1), j)))
            typed_over = _among(scan.constants, found).reshape(wrong.shape)
            kinds = {"typed_over": typed_over, "value": wrong, "not_live": frozen}
        return _Finding(block, found, kinds)

    def verdict(self, kind: str) -> tuple[Mismatch | None, int]:
        """The first bad cell, as a fault of one kind, and the number of bad cells."""
        mismatch = self.first_mismatch()
        return mismatch and replace(mismatch, kind=kind), self.wrong

    def first_mismatch(self) -> Mismatch | None:
        """The bad cell that depends on no other: furthest upstream, then earliest in its table."""
        if not self._findings:
            return None

        def rank(finding: _Finding) -> tuple[int, bool, int, int]:
            block, row = finding.block, int(finding.bad.any(axis=1).argmax())
            # Within a loop of blocks, a cell with no live formula cannot have been misled.
            misled = not any(bad.any() for kind, bad in finding.kinds.items() if kind != "value")
            band = row // (block.array_rows or 1)
            return (
                len(self._upstream(block.name) & self._all.keys()),
                misled,
                band,
                block.area.column,
            )

        block, found, kinds = finding = min(self._findings, key=rank)
        k, j = np.argwhere(finding.bad)[0].tolist()
        return Mismatch(
            found.area.cell(int(found.rows[k]), int(found.columns[j])).place(),
            block.name,
            _wanted(block, k, j),
            found.cells[k].tolist()[j],
            next(kind for kind, bad in kinds.items() if bad[k, j]),
        )


def _wanted(block: Block, k: int, j: int) -> float | str:
    value = block.values[k, j]
    if isinstance(value, str):
        return value
    stand_in = block.stand_in(k, j)
    return float(value) if np.isfinite(value) else "#N/A" if stand_in is None else stand_in


def _same_text(expected: object, actual: object, scale: object) -> bool:
    """With an infinite scale, any text will do."""
    if not (isinstance(expected, str) and isinstance(actual, str)):
        return False
    if expected == actual or scale is np.inf or {expected, actual} == encoding.EMPTY_SIGNS:
        return True
    return _IGNORED_IN_TEXT.sub("", expected) == _IGNORED_IN_TEXT.sub("", actual)


def _among(listed: NDArray[np.int64], found: _Found) -> _Mask:
    """Which of a block's cells are in a list of rows and columns."""
    area = found.area
    mask = np.zeros((area.height, area.width), dtype=bool)
    first, last = np.searchsorted(listed[:, 0], [area.row, area.last_row + 1])
    rows, columns = (listed[first:last] - (area.row, area.column)).T
    inside = (columns >= 0) & (columns < area.width)
    mask[rows[inside], columns[inside]] = True
    return mask[np.ix_(found.rows, found.columns)]
