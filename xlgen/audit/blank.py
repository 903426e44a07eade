"""What `verify` does differently for the blank workbook."""

from collections.abc import Iterator

import numpy as np

from xlgen.book import Book
from xlgen.errors import XlgenError
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import Restored
from xlgen.workings.alerts import ALERT
from xlgen.workings.blank.columns import Columns
from xlgen.workings.blank.faults import FAULT
from xlgen.workings.blank.model import Model, Target
from xlgen.xlsx.description import Area

_ROWS = 70


def require_sound_table(book: Book, cells: NamedCells) -> None:
    """The workbook's own message says what is wrong with a table, and how to mend it. If the
    workbook has misread the table, a formula is to blame, and the audit goes on to find it."""
    if not cells.numbers(FAULT)[0, 0] > 0:
        return
    columns, target, model = book.ask(Columns), book.ask(Target), book.ask(Model)
    readings = (columns.level_count, columns.role, target.column, target.event, model.width)
    if all((cells.numbers(each.name).ravel() == each.expected).all() for each in readings):
        raise XlgenError(str(cells.raw(ALERT)[0, 0]))


def other_table(restored: Restored) -> Iterator[tuple[Area, float | str | None]]:
    """Replaces the table by one with a column of each kind. The trial values of the blank
    workbook's inputs refer to it."""
    generator = np.random.default_rng(0)

    def drawn(*options: float | str | None) -> list[float | str | None]:
        """The first two rows have the first two options, however little room there is."""
        return [options[i] for i in (0, 1, *generator.integers(len(options), size=_ROWS - 2))]

    table = {
        "case": np.arange(1.0, _ROWS + 1).tolist(),
        "dose": generator.normal(size=_ROWS).tolist(),
        "region": drawn("South", "North", "south ", "West", "North", "West"),
        "outcome": drawn("stayed", "left", *["stayed", "left"] * 5, None),
        "age": drawn(*np.arange(30.0, 60).tolist(), None, "NA"),
        "grade": drawn(3.0, 1.0, 2.0),
        "remark": [f"note {i}" for i in range(_ROWS)],
    }
    # A level that no sample has.
    table["region"][-1], table["outcome"][-1] = "East", None
    columns = [[heading, *cells] for heading, cells in table.items()]
    for j, (field, home) in enumerate(zip(restored.data.fields, restored.homes, strict=True)):
        new = dict(enumerate(columns[j][: restored.plan.room + 1] if j < len(columns) else [], -1))
        old = dict.fromkeys([-1, *np.flatnonzero(field.filled).tolist()])
        if home:
            yield from ((home.cell(row, 0), value) for row, value in (old | new).items())
