"""Times LibreOffice: `edit_delay.py NAME,NAME BOOK...` prints a line of JSON per book, with the
seconds to load it, to open it as far as its first screen, and to edit each named input. A blank
workbook is first filled from the CSV file of the same name. Run it with a Python that has `uno`."""

import csv
import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from office_hands import draw, properties, started

FIRST_SCREEN = "A1:T35"
EDITS = {
    "eta": [0.011, 0.022],
    "data_x": [0.5, 0.25],
    "shown_step": [5, 6],
    "seed": [5, 6],
    "threshold": [0.4, 0.6],
    "holdout": [0.2, 0.3],
    "penalty": [1, 2],
    "confidence": [0.9, 0.99],
    "new_case_2": [3, 4],
}


def after_edit(book: Any, name: str, values: list[float]) -> float:
    """The median time until every cell that depends on a name is up to date."""
    cells, times = book.NamedRanges.getByName(name).ReferredCells, []
    first_row = cells.getCellRangeByPosition(0, 0, cells.Columns.Count - 1, 0).DataArray[0]
    # The last number, since the blank workbook has spare columns, and may have labels.
    last = max((j for j, value in enumerate(first_row) if isinstance(value, float)), default=0)
    cell = cells.getCellByPosition(last, 0)
    # The last edit puts the cell back as it was.
    for value in (*values, cell.Value):
        start = time.perf_counter()
        cell.Value = value
        book.calculate()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def paste_samples(book: Any, table: Path) -> float:
    """Fill the blank workbook from a file whose target is t, and return the time that it takes."""

    def typed(text: str) -> float | str:
        try:
            return float(text)
        except ValueError:
            return text

    rows = [tuple(map(typed, row)) for row in csv.reader(table.read_text().splitlines())]
    headings = book.NamedRanges.getByName("data_headings").ReferredCells
    left, top = headings.RangeAddress.StartColumn, headings.RangeAddress.StartRow
    right, bottom = left + len(rows[0]) - 1, top + len(rows) - 1
    book.NamedRanges.getByName("target_column").ReferredCells.getCellByPosition(0, 0).String = "t"
    start = time.perf_counter()
    headings.Spreadsheet.getCellRangeByPosition(left, top, right, bottom).DataArray = rows
    book.calculate()
    return time.perf_counter() - start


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
    if book.NamedRanges.hasByName("target_column"):
        seconds["paste"] = paste_samples(book, path.with_suffix(".csv"))
    book.calculateAll()
    for name in names:
        # data_x is defined only where the inputs stand side by side.
        own = "data_rows" if name == "data_x" and not book.NamedRanges.hasByName(name) else name
        if book.NamedRanges.hasByName(own):
            seconds[name] = after_edit(book, own, EDITS[name])
    book.close(True)
    return seconds


def main() -> None:
    with started("soffice") as hands:
        for path in sys.argv[2:]:
            print(json.dumps(timed(hands.desktop, Path(path), sys.argv[1].split(","))))


if __name__ == "__main__":
    main()
