"""Times LibreOffice: `edit_delay.py NAME,NAME BOOK...` prints a line of JSON per book, with the
seconds to open it and to edit each named input. Run it with a Python that has `uno`."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException

PASTED_ROWS = 300
EDITS = {
    "eta": [0.011, 0.022],
    "data_x": [0.5, 0.25],
    "shown_step": [5, 6],
    "seed": [5, 6],
    "threshold": [0.4, 0.6],
    "holdout": [0.2, 0.3],
    "penalty": [1, 2],
}


def connect(address: str) -> Any:
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext(
        "com.sun.star.bridge.UnoUrlResolver", local
    )
    for _ in range(300):
        with suppress(NoConnectException):
            office = resolver.resolve(f"uno:{address};StarOffice.ComponentContext")
            return office.ServiceManager.createInstanceWithContext(
                "com.sun.star.frame.Desktop", office
            )
        time.sleep(0.1)
    raise SystemExit("LibreOffice did not start.")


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
    start, hidden = time.perf_counter(), (PropertyValue("Hidden", 0, True, 0),)
    book = desktop.loadComponentFromURL(path.resolve().as_uri(), "_blank", 0, hidden)
    if book.NamedRanges.hasByName("arrays_read"):
        # In a window, drawing the first sheet asks for this cell, and the user waits for that too.
        book.NamedRanges.getByName("arrays_read").ReferredCells.getCellByPosition(0, 0).getValue()
    seconds = {"open": time.perf_counter() - start}
    if path.stem == "blank":
        paste_samples(book, PASTED_ROWS)
    book.calculateAll()
    for name in names:
        if book.NamedRanges.hasByName(name):
            seconds[name] = after_edit(book, name, EDITS[name])
    book.close(True)
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as profile:
        address = f"pipe,name={Path(profile).name};urp"
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", f"--accept={address};"]
        with subprocess.Popen(["soffice", "--headless", "--norestore", *options]):
            desktop = connect(address)
            try:
                for path in sys.argv[2:]:
                    print(json.dumps(timed(desktop, Path(path), sys.argv[1].split(","))))
            finally:
                with suppress(DisposedException):
                    desktop.terminate()


if __name__ == "__main__":
    main()
