"""Times LibreOffice: `edit_delay.py BOOK...` prints, per book, the seconds for a full
recalculation, for a new eta and for a new shown step. Run it with a Python that has `uno`."""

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
    cell, times = book.NamedRanges.getByName(name).ReferredCells.getCellByPosition(0, 0), []
    for value in values:
        start = time.perf_counter()
        cell.Value = value
        book.calculate()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as profile:
        address = f"pipe,name={Path(profile).name};urp"
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", f"--accept={address};"]
        with subprocess.Popen(["soffice", "--headless", "--norestore", *options]):
            desktop = connect(address)
            try:
                for path in sys.argv[1:]:
                    hidden = (PropertyValue("Hidden", 0, True, 0),)
                    book = desktop.loadComponentFromURL(
                        Path(path).resolve().as_uri(), "_blank", 0, hidden
                    )
                    start = time.perf_counter()
                    book.calculateAll()
                    full = time.perf_counter() - start
                    print(
                        full,
                        after_edit(book, "eta", [0.011, 0.022, 0.033]),
                        after_edit(book, "shown_step", [5, 6, 7]),
                    )
                    book.close(True)
            finally:
                with suppress(DisposedException):
                    desktop.terminate()


if __name__ == "__main__":
    main()
