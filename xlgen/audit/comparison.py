"""Compares every formula cell with the engine, and finds the one at the root of any trouble."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen.arrays import Ints
from xlgen.audit import earlier
from xlgen.audit.expectation import Expectation
from xlgen.results import close
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import lacks_fit
from xlgen.saved.values import as_floats, is_blank
from xlgen.xlsx.dependencies import dependencies
from xlgen.xlsx.description import Area, Block, Cells
from xlgen.xlsx.resolve import Resolver, names_used

_Mask = NDArray[np.bool_]
# Numbers inside a sentence are rounded for display, and checked in cells of their own.
# Some programs lose the spaces at either end of a text on saving.
_IGNORED_IN_TEXT = re.compile(r"-?\d+[.,]\d+| ")
# In a text with a magnitude of 0 every digit counts, and only the locale's separators may differ.
_SEPARATOR = re.compile(r"(?<=\d)[.,'’\s](?=\d)")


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

    name: str
    area: Area
    rows: Ints
    columns: Ints
    cells: Cells


class _Finding(NamedTuple):
    block: Block
    found: _Found
    # The bad cells of each kind, the most telling first.
    kinds: dict[str, _Mask]
    # The cells that hold another release's own words, which cannot be judged.
    reworded: _Mask

    @property
    def bad(self) -> _Mask:
        return np.asarray(np.any(list(self.kinds.values()), axis=0))


class Audit(Expectation):
    """One pass over a workbook's `results`, by default those beside the inputs in `cells`.
    With `needs_formulas`, a constant is wrong in itself."""

    def __init__(
        self, cells: NamedCells, results: NamedCells | None = None, needs_formulas: bool = False
    ) -> None:
        self.results, self._needs_formulas = results or cells, needs_formulas
        super().__init__(cells, self.results)
        self.is_current = self.restored.manifest.is_current
        with np.errstate(all="ignore"):
            described = self.book.sheets()
            self._resolver = Resolver(described)
            self._all = {b.name: b for sheet in described for b in sheet.blocks if b.formula}
            blocks = self._all.values() if self.is_current else self._shared_blocks()
            self.findings = list(map(self._check, blocks))
        self._faults = [finding for finding in self.findings if finding.bad.any()]
        self.checked = sum(int((~finding.reworded).sum()) for finding in self.findings)
        self.wrong = sum(int(finding.bad.sum()) for finding in self._faults)

    @cached_property
    def _upstream(self) -> Callable[[str], set[str]]:
        return dependencies(self._all, self._resolver)

    def _shared_blocks(self) -> Iterable[Block]:
        blocks = earlier.shared_blocks(self, self._all, self._resolver.areas)
        if not lacks_fit(self.cells) or np.isnan(self._all["fit_coef"].values).all():
            return blocks
        # This release finds a fit where that one gave up, so nothing that follows from it agrees.
        newton = self.book.pages["newton"].sheet.names
        return (block for block in blocks if self._upstream(block.name).isdisjoint(newton))

    def coverage(self) -> earlier.Coverage:
        if self.is_current:
            return earlier.Coverage(0, ())
        package, ignored = self.cells.package, self.restored.witness.ignored_sheets
        areas = [finding.found.area for finding in self.findings]
        skipped, names = earlier.coverage(package, ignored, areas)
        reworded = {each.found.name: int(each.reworded.sum()) for each in self.findings}
        unchecked = {*names, *filter(reworded.get, reworded)}
        return earlier.Coverage(skipped + sum(reworded.values()), tuple(sorted(unchecked)))

    def find(self, block: Block, cells: NamedCells) -> _Found:
        if block.under:
            area = cells.package.area(block.under).cell(1, 0)._replace(height=block.area.height)
            rows, columns = np.arange(area.height), np.arange(1)
            return _Found(block.name, area, rows, columns, cells.values.read(area))
        name = self.restored.witness.counterpart(block.name) or block.name
        own, typed = cells.required(name, block.values.size), cells.raw(name)
        if typed.size != block.values.size:
            typed = typed[np.ix_(*own)]
        return _Found(name, cells.package.area(name), *own, typed)

    def _check(self, block: Block) -> _Finding:
        found, expected = self.find(block, self.results), block.values
        actual = found.cells.reshape(expected.shape)
        known = None if block.under else self.results.sized(found.name, expected.size)
        numbers = as_floats(actual) if known is None else known.reshape(expected.shape)
        wrong = ~close(numbers, as_floats(expected), block.magnitude)
        reworded = np.zeros(wrong.shape, dtype=bool)
        if actual.dtype == object:
            wrong &= actual != expected
            if block.under:
                wrong &= ~is_blank(actual)
            for k, j in np.argwhere(wrong).tolist():
                agrees = self._texts_agree(block, _wanted(block, k, j), actual[k, j])
                wrong[k, j], reworded[k, j] = agrees is False, agrees is None
        kinds = {"value": wrong}
        if self._needs_formulas:
            scan = self.cells.package.scan(found.area.sheet)
            typed_over = _among(scan.constants, found).reshape(wrong.shape)
            frozen = _among(scan.frozen, found).reshape(wrong.shape)
            if not self.is_current:
                # Another release may have written constants here. The trial finds stuck ones.
                frozen[:] = False
                typed_over &= wrong | (not typed_over.all())
            for k, j in np.argwhere(frozen).tolist():
                frozen[k, j] = any(names_used(block.template(k // (block.array_rows or 1), j)))
            kinds = {"typed_over": typed_over, "value": wrong, "not_live": frozen}
        return _Finding(block, found, kinds, reworded)

    def _texts_agree(self, block: Block, wanted: object, actual: object) -> bool | None:
        """None if the difference may be one of wording between releases."""
        if not (isinstance(wanted, str) and isinstance(actual, str)):
            return False
        # With an infinite scale, any text will do.
        if wanted == actual or block.magnitude is np.inf:
            return True
        if np.any(block.magnitude):
            if _IGNORED_IN_TEXT.sub("", wanted) == _IGNORED_IN_TEXT.sub("", actual):
                return True
        elif _SEPARATOR.sub(".", wanted).split() == _SEPARATOR.sub(".", actual).split():
            return True
        return False if self.is_current else self._term_names.agree(block, wanted, actual)

    @cached_property
    def _term_names(self) -> earlier.TermNames:
        return earlier.TermNames(self)

    def verdict(self, kind: str) -> tuple[Mismatch | None, int]:
        """The first bad cell, as a fault of one kind, and the number of bad cells."""
        mismatch = self.first_mismatch()
        return mismatch and replace(mismatch, kind=kind), self.wrong

    def first_mismatch(self) -> Mismatch | None:
        """The bad cell that depends on no other: furthest upstream, then earliest in its table."""
        if not self._faults:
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

        block, found, kinds, _ = finding = min(self._faults, key=rank)
        k, j = np.argwhere(finding.bad)[0].tolist()
        return Mismatch(
            found.area.cell(int(found.rows[k]), int(found.columns[j])).place(),
            found.name,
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


def _among(listed: NDArray[np.int64], found: _Found) -> _Mask:
    """Which of a block's cells are in a list of rows and columns."""
    area = found.area
    mask = np.zeros((area.height, area.width), dtype=bool)
    first, last = np.searchsorted(listed[:, 0], [area.row, area.last_row + 1])
    rows, columns = (listed[first:last] - (area.row, area.column)).T
    inside = (columns >= 0) & (columns < area.width)
    mask[rows[inside], columns[inside]] = True
    return mask[np.ix_(found.rows, found.columns)]
