"""Reads a filled blank workbook as an ordinary one, whose target and levels are fixed."""

from dataclasses import replace

import numpy as np

from xlgen.book import Book
from xlgen.data.columns.levels import in_order
from xlgen.data.text import fold
from xlgen.dataset import MISSING_AMONG_NUMBERS, MISSING_TEXTS, Dataset, Field, Level
from xlgen.errors import XlgenError, listing
from xlgen.plan import Plan, shapes_of
from xlgen.rules import as_text
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import Restored
from xlgen.workings import blank
from xlgen.workings.blank import keys
from xlgen.workings.blank.columns import ROLES, Columns, Role
from xlgen.workings.blank.model import Model, Target
from xlgen.workings.blank.values import typed_case


def require_its_columns(cells: NamedCells, plan: Plan) -> None:
    """Roles, switches and the case go by a column's place, so they no longer fit once it shifts."""
    if cells.package.area(ROLES.name).width != len(plan.columns):
        raise XlgenError(
            "a column of its Data sheet has been inserted or deleted. Undo that, or build from its "
            f"table alone, with --tab {cells.package.area(ROLES.name).sheet} and --target."
        )


def with_fixed_columns(restored: Restored) -> tuple[Restored, list[str]]:
    """Also the headings of the ignored columns. They stay among the features here, so that each
    switch and each value on Calculator keeps its number. Rows and levels have no limit."""
    plan = replace(restored.plan, room=len(restored.data.lines))
    book = blank.with_stand_ins(
        Book(plan, restored.data, restored.witness, None, restored.witness.words)
    )
    columns, target, model = book.ask(Columns), book.ask(Target), book.ask(Model)
    fields = [_field(columns, j) for j in range(len(restored.data.fields))]
    fields[target.index] = _target(book)
    # The ignored columns are passed on by name, so no two may share one.
    for number, field in enumerate(fields, 1):
        if fold(field.name) in (fold(other.name) for other in fields[: number - 1]):
            field.name += f" ({number})"
    for i, (j, case) in enumerate(zip(model.indexes, book.ask(typed_case), strict=True)):
        chosen = model.labels.values[int(model.reference.values[i]) - 1, i]
        if chosen in fields[j].levels:
            fields[j].reference = fields[j].levels.index(chosen)
        if case.values is None:
            restored.witness.renamed[case.name] = None
    is_ignored = (model.role.values > Role.CATEGORY) & (model.role.values < Role.EMPTY)
    data = Dataset(tuple(fields), restored.data.lines)
    # The start weights keep their number, and so the plan keeps its model columns.
    plan = replace(plan, columns=shapes_of(data), rows=plan.room)
    fixed = replace(restored, manifest=restored.manifest._replace(plan=plan), data=data)
    return fixed, [fields[j].name for j in model.indexes[is_ignored]]


def _spelt(columns: Columns, j: int) -> np.ndarray:
    """A column's cells, with each level as its first row spells it."""
    first: dict[str, Level | None] = {"": None, keys.ERROR: None}
    return np.array(
        [
            first.setdefault(as_text(key), as_text(cell) if isinstance(key, str) else key)
            for key, cell in zip(columns.keys[j], columns.typed[j], strict=True)
        ],
        dtype=object,
    )


def _field(columns: Columns, j: int) -> Field:
    name, role = columns.names.values[j], columns.role.values[j]
    if role == Role.CATEGORY:
        cells = _spelt(columns, j)
        levels = tuple(in_order(set(cells.tolist()) - {None}))
        return Field(name, "feature", cells, levels, missing=MISSING_TEXTS)
    typed = [
        None if key in keys.GAPS_AMONG_NUMBERS else cell if isinstance(key, str) else key
        for key, cell in zip(columns.keys[j], columns.typed[j], strict=True)
    ]
    missing = (*MISSING_TEXTS, *MISSING_AMONG_NUMBERS)
    return Field(name, "feature", np.array(typed, dtype=object), missing=missing)


def _target(book: Book) -> Field:
    columns, target = book.ask(Columns), book.ask(Target)
    name, labels = target.heading.text, columns.labels.values[:, target.index]
    if target.candidates.values.sum() != 1 and (
        target.is_chosen.number or not target.candidates.values.any()
    ):
        raise XlgenError("it has no target. Choose one at the top of its Data sheet.")
    if (count := int(columns.level_count.values[target.index])) != 2 or not target.event.number:
        raise XlgenError(
            f"its target '{name}' holds {listing(map(as_text, labels[:count]))}. It needs two "
            "labels, one of which is the event. Correct that on its Data sheet."
        )
    cells = _spelt(columns, target.index)
    if not columns.by_level.values[target.index]:
        cells[[key in keys.GAPS_AMONG_NUMBERS for key in columns.keys[target.index]]] = None
    return Field(name, "target", cells, tuple(target.labels.values), missing=MISSING_TEXTS)
