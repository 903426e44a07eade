"""What a workbook should hold, given its current inputs. A bad input is refused by its cell."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from xlgen import limits, sheets
from xlgen.book import Book
from xlgen.errors import XlgenError
from xlgen.rules import COUNT, NUMBER, Choice
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import Restored
from xlgen.saved.package import deletion
from xlgen.saved.restore import require_seal, restore
from xlgen.words import words_in
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.samples import Samples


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
    book = Book(plan, data, restored.witness, restored.log, restored.witness.words)
    rows, as_saved = book.ask(Rows), dict(zip(fields, whole.fields, strict=True))
    for row in np.flatnonzero(rows.kind.expected == Kind.BAD).tolist():
        field = rows.value_fields[int(rows.gap.expected[row]) - 1]
        rule = (
            Choice(field.levels) if field.levels else NUMBER if field.role == "feature" else COUNT
        )
        wanted = words_in("en").rule(rule)
        if field is data.target and rows.has_trials:
            wanted = "a whole number from 0 to the row's trials"
        raise restored.bad_value(as_saved[field], row, wanted)
    off = [f for f, use in zip(data.features, rows.switches, strict=True) if not use]
    for field in dict.fromkeys(rows.value_fields):
        beyond = np.flatnonzero(as_saved[field].filled[plan.room :])
        if beyond.size and field not in off:
            place = restored.place(as_saved[field], plan.room + int(beyond[0])).place()
            raise XlgenError(
                f"{place} lies below the table's {plan.room:,} rows. Clear it, or give it room "
                "with xlgen build on this workbook."
            )
    samples = book.ask(Samples)
    limits.require(
        int(samples.per_row.values.sum()), limits.SAMPLES, "samples", "Reduce the counts."
    )
    if book.log and book.log.samples.max() > samples.size:
        raise XlgenError("the log names a sample that the Data sheet no longer has.")
    return book
