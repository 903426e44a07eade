"""What is checked in a workbook that another release wrote.

Its workings are ignored. On the sheets that people read, every name that this release also works
out is compared, on whichever sheet it now stands. The remaining formulas there are named as
unchecked.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from xlgen.arrays import Ints
from xlgen.audit.expectation import Expectation
from xlgen.results import UNFOLLOWED
from xlgen.rules import as_text
from xlgen.saved.package import Package
from xlgen.saved.values import as_floats
from xlgen.workings.encoding import term_names
from xlgen.xlsx.description import Area, Block

# Beyond this many rows, each release's AUC may be 0.001 off. The magnitude comes to twice that.
_EXACT_AUC_ROWS, _AUC_MAGNITUDE = 1000, 2e7
# How the names of the blocks that list the model's terms end.
_TERM_LISTS = ("_terms", "_labels", "_names", "data_class")


def shared_blocks(
    expected: Expectation, blocks: Mapping[str, Block], areas: Mapping[str, Area]
) -> Iterator[Block]:
    """Today's values for the results that the workbook shows, in the shapes that it has them.
    `blocks` are today's formulas, and `areas` all of today's names."""
    cells, witness = expected.cells, expected.restored.witness
    rows, taken = expected.restored.plan.room, list[Area]()
    for name in (*blocks, *sorted(areas.keys() - blocks.keys())):
        block = blocks.get(name)
        if block and block.under:
            # Data's own columns are found by their headings, and have a row for each of Data's.
            if witness.counterpart(block.under):
                yield _with_wider_tolerance(block, rows)
        elif own := witness.counterpart(name):
            area = cells.package.area(own)
            if block is None and not any(map(area.overlaps, taken)):
                block = _part_of_a_block(name, areas[name], blocks.values())
            if block and not cells.own(own, block.values.size):
                block = _resized(block, area, own in expected.restored.excerpts)
            if block:
                taken.append(area)
                yield _with_wider_tolerance(block, rows)


def _with_wider_tolerance(block: Block, rows: int) -> Block:
    if rows > _EXACT_AUC_ROWS and block.name.endswith("_auc"):
        return replace(block, magnitude=_AUC_MAGNITUDE)
    size = np.nan_to_num(np.abs(as_floats(block.values))) + block.magnitude
    return replace(block, magnitude=UNFOLLOWED * size)


def _part_of_a_block(name: str, area: Area, blocks: Iterable[Block]) -> Block | None:
    last = area.cell(area.height - 1, area.width - 1)
    for block in blocks:
        if block.area.overlaps(area.cell(0, 0)) and block.area.overlaps(last):
            top, left = area.row - block.area.row, area.column - block.area.column
            rows, columns = np.arange(area.height) + top, np.arange(area.width) + left
            return replace(_picked(block, rows, columns), name=name)
    return None


def _resized(block: Block, area: Area, is_excerpt: bool) -> Block | None:
    """A list that ends in blank rows, made as long as the workbook's. Any other change of shape
    may be a change of meaning."""
    height, width = block.values.shape
    spare = as_floats(block.values[min(area.height, height - 1) :])
    ends_blank = block.stand_in(height - 1, 0) == "" and np.isnan(spare).all()
    if width != area.width or not (ends_blank or is_excerpt):
        return None
    return _picked(block, np.minimum(np.arange(area.height), height - 1), np.arange(width))


def _picked(block: Block, rows: Ints, columns: Ints) -> Block:
    def pick(detail: Any) -> Any:
        return np.broadcast_to(detail, block.values.shape)[np.ix_(rows, columns)]

    otherwise = (
        pick(block.otherwise) if isinstance(block.otherwise, np.ndarray) else block.otherwise
    )
    return replace(
        block, values=pick(block.values), magnitude=pick(block.magnitude), otherwise=otherwise
    )


class TermNames:
    """Finds the user's own names within a label, whose other words may have changed."""

    def __init__(self, expected: Expectation) -> None:
        data = expected.restored.data
        names = {*term_names(data.features), *(field.name for field in data.features)}
        names |= set(map(as_text, data.target.levels))
        longest_first = sorted(filter(None, names), key=len, reverse=True)
        self._pattern = re.compile(
            rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)", re.ASCII
        )

    def agree(self, block: Block, wanted: str, found: str) -> bool | None:
        """Whether a label names the right term. None if it is not one that names a term."""
        names = self._pattern.findall(wanted) if block.name.endswith(_TERM_LISTS) else []
        return max(names, key=len) in self._pattern.findall(found) if names else None


class Coverage(NamedTuple):
    # How many formula cells were not checked, and the names of those that people read.
    skipped: int
    unchecked: tuple[str, ...]


def coverage(package: Package, workings: Collection[str], checked: Sequence[Area]) -> Coverage:
    """A visible cell goes by the smallest name that covers it, or else by its address."""
    by_size = sorted(package.names.items(), key=lambda named: named[1].height * named[1].width)
    skipped, names = 0, []
    for title in package.own_titles:
        left = package.formula_cells(title)
        for area in checked:
            if area.sheet == title:
                left = _outside(left, area)
        skipped += len(left)
        if title in workings:
            continue
        left = left[~np.isin(left[:, 1], package.hidden_columns(title))]
        for name, area in by_size:
            if area.sheet == title and len(rest := _outside(left, area)) < len(left):
                names.append(name)
                left = rest
        for column in set(left[:, 1].tolist()):
            rows = left[left[:, 1] == column, 0].tolist()
            names.append(Area(title, min(rows), column, max(rows) - min(rows) + 1).place())
    return Coverage(skipped, tuple(names))


def _outside(cells: Ints, area: Area) -> Ints:
    first, last = (area.row, area.column), (area.last_row, area.last_column)
    return cells[((cells < first) | (cells > last)).any(axis=1)]
