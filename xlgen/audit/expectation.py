"""What a workbook should hold, given its current inputs. A bad input is refused by its cell."""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations

import numpy as np

from xlgen import limits, sheets
from xlgen.audit import blank
from xlgen.book import Book
from xlgen.errors import XlgenError
from xlgen.rules import COUNT, NUMBER, Choice, as_text
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import Restored
from xlgen.saved.package import deletion
from xlgen.saved.restore import require_seal, restore
from xlgen.words import words_in
from xlgen.workings import plain
from xlgen.workings.blank import with_stand_ins
from xlgen.workings.encoding import Mark
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.samples import Samples
from xlgen.workings.table_faults import BESIDE


class Expectation:
    """A workbook described again, from its current inputs."""

    def __init__(self, cells: NamedCells, followed: NamedCells | None) -> None:
        """The inputs come from `cells`. Each result is worked out from the `followed` results
        before it, or with None by the engine alone."""
        self.cells, self.restored = cells, restore(cells)
        require_seal(cells, self.restored.manifest)
        self.restored.witness.followed = followed
        self._require(self.restored.deleted)
        if "compare" in self.restored.plan.sheets and not self.restored.log:
            raise deletion("log_n")
        # Values that follow from a wrong cell can be anything, overflow included.
        with np.errstate(all="ignore"):
            self.book = sheets.describe(_checked_book(self.restored))
        self._require(self.restored.witness.deleted)
        self._require_inputs_apart()

    def _require_inputs_apart(self) -> None:
        homes = filter(None, map(self.restored.witness.home, self.book.entered))
        areas = {name: self.cells.package.area(name) for name in homes}
        for first, second in combinations(areas, 2):
            if areas[first].overlaps(areas[second]):
                raise XlgenError(
                    f"{first} and {second} share the cell {areas[first].place()}, because one was "
                    "cut and pasted onto the other. Undo that, or build the workbook again."
                )

    def _require(self, deleted: Collection[str]) -> None:
        if deleted:
            raise deletion(min(deleted))


def _checked_book(restored: Restored) -> Book:
    plan, whole = restored.plan, restored.data
    if plan.is_homework:
        return Book(plan, whole, restored.witness, words=restored.witness.words)
    for field, home in zip(whole.fields, restored.homes, strict=True):
        if field.role == "feature" and not home and not field.filled.any():
            raise XlgenError(
                "an input's column of the Data sheet has been deleted. To go on without it, run "
                "xlgen build on this workbook."
            )
    fields = tuple(replace(field, cells=field.cells[: plan.room]) for field in whole.fields)
    data = replace(whole, fields=fields, lines=whole.lines[: plan.room])
    book = plain.simplify(Book(plan, data, restored.witness, restored.log, restored.witness.words))
    if plan.is_blank:
        blank.require_sound_table(with_stand_ins(book), restored.witness.cells)
        return book
    rows, as_saved = book.ask(Rows), dict(zip(fields, whole.fields, strict=True))
    _require_values_under_headings(restored)
    is_bad = rows.values.marks.any(axis=1) if plan.plain else rows.kind.expected == Kind.BAD
    for row in np.flatnonzero(is_bad).tolist():
        field = rows.values.fields[int((rows.values.marks[row] == Mark.BAD).argmax())]
        rule = (
            Choice(field.levels) if field.levels else NUMBER if field.role == "feature" else COUNT
        )
        wanted = words_in("en").rule(rule)
        if field is data.target and rows.values.counter_role == "trials":
            wanted = "a whole number from 0 to the row's trials"
        raise restored.bad_value(as_saved[field], row, wanted)
    off = [f for f, use in zip(data.features, rows.switches, strict=True) if not use]
    for field in dict.fromkeys(rows.values.fields):
        beyond = np.flatnonzero(as_saved[field].filled[plan.room :])
        if beyond.size and field not in off:
            place = restored.place(as_saved[field], plan.room + int(beyond[0])).place()
            raise XlgenError(
                f"{place} lies below the table's {plan.room:,} rows. Clear it, or give it room "
                "with xlgen build on this workbook and --room 100."
            )
    if plan.rows and not plan.plain and rows.kind.expected.max() > Kind.EMPTY:
        for field in data.features:
            if field not in off and not field.filled.any():
                raise XlgenError(
                    f"the column '{field.name}' of the Data sheet is empty. Put its values back, "
                    "or set its switch to 0."
                )
    samples = book.ask(Samples)
    limits.require(
        int(samples.per_row.values.sum()), limits.SAMPLES, "samples", "Reduce the counts."
    )
    if book.log and book.log.samples.max() > samples.size:
        raise XlgenError("the log names a sample that the Data sheet no longer has.")
    return book


def _require_values_under_headings(restored: Restored) -> None:
    cells, names = restored.witness.cells, restored.witness.cells.package.names
    if not restored.manifest.is_current or BESIDE not in names:
        return
    top = names["data_corner"]._replace(column=names[BESIDE].column)
    heading, *below = cells.values.read(top._replace(height=restored.plan.room + 1)).ravel()
    filled = [row for row, cell in enumerate(below, 1) if cell is not None]
    if filled and not as_text(heading):
        raise XlgenError(
            f"{top.cell(filled[0], 0).place()} lies beside the table, under no heading. Paste the "
            "rows in line with the headings, or give that column a heading."
        )
