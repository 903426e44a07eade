"""Mends what can be judged only once the target is known: repeated names, and a row of sums."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlgen.data import selection
from xlgen.data.columns import Column
from xlgen.data.table import Table
from xlgen.data.text import fold
from xlgen.errors import XlgenError
from xlgen.model import Note


def mended(table: Table, target: str) -> Table:
    return _without_sum_row(_with_distinct_names(table, target), target)


def _with_distinct_names(table: Table, target: str) -> Table:
    """Number the columns that share a name, and drop those that are plain copies."""
    names: list[str] = []
    columns: list[Sequence[object]] = []
    notes = list(table.notes)
    for name, cells in zip(table.names, table.columns, strict=True):
        taken = [fold(each) for each in names]
        if name and fold(name) in taken:
            if list(cells) == list(columns[taken.index(fold(name))]):
                notes.append(Note("copy", {"column": name}))
                continue
            if fold(name) == fold(target):
                raise XlgenError(
                    f"{table.label} has two different columns named '{name}'. Rename one."
                )
            numbered = (f"{name} ({i})" for i in range(2, len(taken) + 3))
            renamed = next(each for each in numbered if fold(each) not in taken)
            notes.append(Note("renamed", {"column": name, "name": renamed}))
            name = renamed
        names.append(name)
        columns.append(cells)
    return replace(table, names=names, columns=columns, notes=tuple(notes))


def _without_sum_row(table: Table, target: str) -> Table:
    """Drop an unlabelled last row whose target is the sum of the 0s and 1s above it."""
    *above, last = Column(table, table.find(target, "--target")).texts
    if not set(above) <= {"0", "1", ""} or last in ("0", "1") or last != str(above.count("1")):
        return table
    others = (Column(table, i) for i, name in enumerate(table.names) if fold(name) != fold(target))
    rows = np.arange(len(table.lines))
    sums = [
        c.numbers(None, rows) for c in others if c.is_numeric and not selection.reason_to_skip(c)
    ]
    if not any(np.isclose(np.nansum(cells[:-1]), cells[-1]) for cells in sums):
        return table
    note = Note("not_samples", {"lines": table.lines[-1]})
    columns = [cells[:-1] for cells in table.columns]
    return replace(table, columns=columns, lines=table.lines[:-1], notes=(*table.notes, note))
