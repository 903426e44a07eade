"""Times LibreOffice: `edit_delay.py NAME,NAME BOOK...` prints a line of JSON per book, with the
seconds to load it, to open it as far as its first screen, and to edit each named input. Run it
with a Python that has `uno`."""

import json
import random
import statistics
import sys
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from office_hands import draw, properties, started

PASTED_ROWS = 300
FIRST_SCREEN = "A1:T35"
EDITS = {
    "eta": [0.011, 0.022],
    "data_x": [0.5, 0.25],
    "shown_step": [5, 6],
    "seed": [5, 6],
    "threshold": [0.4, 0.6],
    "holdout": [0.2, 0.3],
    "penalty": [1, 2],
}


def after_edit(book: Any, name: str, values: list[float]) -> float:
    """The median time until every cell that depends on a name is up to date."""
    cells, times = book.NamedRanges.getByName(name).ReferredCells, []
    cell = cells.getCellByPosition(cells.Columns.Count - 1, 0)
    # The last edit puts the cell back as it was.
    for value in (*values, cell.Value):
        start = time.perf_counter()
        cell.Value = value
        book.calculate()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def paste_samples(book: Any, rows: int) -> None:
    """Fill the blank workbook: a target, and then inputs."""
    table, generator = book.NamedRanges.getByName("data_rows").ReferredCells, random.Random(1)
    width = table.Columns.Count
    inputs = [[generator.gauss(0, 1) for _ in range(width - 1)] for _ in range(rows)]
    samples = tuple((float(generator.gauss(0, 3) < sum(x)), *x) for x in inputs)
    table.getCellRangeByPosition(0, 0, width - 1, rows - 1).DataArray = samples


def timed(desktop: Any, path: Path, names: list[str]) -> dict[str, float]:
    start, hidden = time.perf_counter(), properties(Hidden=True)
    book = desktop.loadComponentFromURL(path.resolve().as_uri(), "_blank", 0, hidden)
    seconds = {"load": time.perf_counter() - start}
    # Some formulas are worked out only now, and the user waits for those too.
    draw(book, book.Sheets.getByIndex(0).getCellRangeByName(FIRST_SCREEN))
    if book.NamedRanges.hasByName("arrays_read"):
        # A window's banner asks for this cell, which a picture of it need not.
        book.NamedRanges.getByName("arrays_read").ReferredCells.getCellByPosition(0, 0).getValue()
    seconds["open"] = time.perf_counter() - start
    if path.stem == "blank":
        paste_samples(book, PASTED_ROWS)
    book.calculateAll()
    for name in names:
        if book.NamedRanges.hasByName(name):
            seconds[name] = after_edit(book, name, EDITS[name])
    book.close(True)
    return seconds


def main() -> None:
    with started("soffice") as hands:
        for path in sys.argv[2:]:
            print(json.dumps(timed(hands.desktop, Path(path), sys.argv[1].split(","))))


if __name__ == "__main__":
    main()
