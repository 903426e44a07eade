"""Other values for every input, to catch a formula that is right only by luck."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from xlgen.audit import blank
from xlgen.audit.expectation import Expectation
from xlgen.dataset import Field
from xlgen.workings.design import Design
from xlgen.workings.rows import Rows
from xlgen.xlsx.description import Area

Edit = tuple[Area, float | str | None]
_ROWS_RETYPED, _ROWS_ADDED = 60, 30


def trial_edits(expected: Expectation, apart: bool) -> list[list[Edit]]:
    """Sets of edits, each to be made on top of the last. An input whose trial value switches
    results off would hide whether those are live, so with `apart` it waits its turn."""
    witness = expected.restored.witness
    data = [] if expected.restored.plan.is_homework else list(_other_data(expected))
    found: list[list[Edit]] = [data, [], []]
    for cell, value, _ in expected.book.entered.values():
        if witness.home(cell.name) == cell.name:
            # Switching off the only feature leaves nothing else to try.
            turn = (cell.drastic + (cell.drastic and cell.size == 1)) * apart
            others = cell.trial if isinstance(cell.trial, tuple) else (cell.trial,)
            places = expected.cells.places(cell.name, cell.size or 1)
            for place, now, other in zip(places, value if cell.size else [value], cycle(others)):
                typed = cell.default if other == now else other
                found[turn].append((place, cell.shown(typed, witness.words)))
    return [edits for edits in found if edits]


def _other_data(expected: Expectation) -> Iterator[Edit]:
    """New samples over some rows and in spare ones, with a gap here and there, and new headings."""
    restored, rows = expected.restored, expected.book.ask(Rows)
    if restored.plan.is_blank:
        yield from blank.other_table(restored)
        return
    filled = np.flatnonzero(rows.complete.values).max(initial=-1) + 1
    retyped = np.linspace(0, filled - 1, min(filled, _ROWS_RETYPED)).astype(int).tolist()
    added = range(filled, min(filled + _ROWS_ADDED, restored.plan.room))
    generator = np.random.default_rng(0)
    for field, home in zip(expected.book.data.fields, restored.homes, strict=True):
        is_unused = field.role in ("kept", "unused") or (filled and not field.filled.any())
        if home is None or is_unused:
            continue
        chosen = [*retyped, *added]
        values = _values(expected, field, generator, len(chosen))
        for row, value in zip(chosen, values, strict=True):
            gap = row in added and generator.random() < 0.2 / len(rows.values.fields)
            yield home.cell(row, 0), None if gap else value
        if added and field.role == "target":
            yield home.cell(added[-1], 0), None
        if "data_headings" in expected.cells.package.names:
            yield home.cell(-1, 0), f"{field.name}*"


def _values(
    expected: Expectation, field: Field, generator: np.random.Generator, size: int
) -> list[float | str]:
    if field.levels:
        seen = len(field.levels) - field.unseen
        return [field.levels[i] for i in generator.integers(seen, size=size)]
    if field.role == "feature":
        j, design = expected.book.ask(Rows).value_column(field) - 1, expected.book.ask(Design)
        mean, spread = design.mean.values[0, j], design.spread.values[0, j]
        return list(np.clip(generator.normal(mean, spread, size), -1e50, 1e50).tolist())
    low, high = (0, 3) if field.role == "target" else (2, 6)
    return list(generator.integers(low, high, size).astype(float).tolist())
