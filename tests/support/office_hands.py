"""Works a LibreOffice window as a user does. It runs under a Python that has `uno`, and obeys
one call per line of JSON on its standard input. `office.py` is the other end."""

import json
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager, suppress
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException
from com.sun.star.sheet import TableFilterField
from com.sun.star.sheet.FilterOperator import EQUAL
from com.sun.star.sheet.FormulaResult import ERROR

NO_QUESTIONS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Input">
<prop oor:name="ReplaceCellsWarning"><value>false</value></prop></item></oor:items>"""


def properties(**values):
    return tuple(PropertyValue(name, 0, value, 0) for name, value in values.items())


AS_XLSX = properties(FilterName="Calc MS Excel 2007 XML")


def draw(book, cells):
    """Paint some cells, and give the picture's size."""
    view = book.CurrentController
    view.select(cells)
    picture = view.Transferable
    flavor = next(each for each in picture.TransferDataFlavors if each.MimeType == "image/png")
    return len(picture.getTransferData(flavor))


class Hands:
    """A place is a defined name, or a sheet and its cells, as in Data!E6:F9."""

    def __init__(self, context):
        create = context.ServiceManager.createInstanceWithContext
        self.desktop = create("com.sun.star.frame.Desktop", context)
        self._dispatcher = create("com.sun.star.frame.DispatchHelper", context)
        self._book = None
        self._other = self.desktop.loadComponentFromURL("private:factory/scalc", "_blank", 0, ())

    def _cells(self, place):
        sheet, _, address = place.rpartition("!")
        if not sheet:
            return self._book.NamedRanges.getByName(place).ReferredCells
        return self._book.Sheets.getByName(sheet).getCellRangeByName(address)

    def _command(self, book, cells, command, **arguments):
        view = book.CurrentController
        view.select(cells)
        self._dispatcher.executeDispatch(
            view.Frame, f".uno:{command}", "", 0, properties(**arguments)
        )

    def open(self, path):
        if self._book:
            self._book.close(True)
        self._book = self.desktop.loadComponentFromURL(Path(path).as_uri(), "_blank", 0, ())

    def paint(self, place):
        """Draw a cell and its label, as a window would. A headless one never does."""
        cell = self._cells(place)
        right, row = cell.RangeAddress.StartColumn, cell.RangeAddress.StartRow
        beside = cell.Spreadsheet.getCellRangeByPosition(max(right - 1, 0), row, right, row)
        return draw(self._book, beside)

    def save(self, path):
        self._book.storeToURL(Path(path).as_uri(), AS_XLSX)

    def recalculate(self, path, target):
        """Save a recalculated copy of a workbook, and leave the open one as it is."""
        hidden = properties(Hidden=True)
        book = self.desktop.loadComponentFromURL(Path(path).as_uri(), "_blank", 0, hidden)
        book.calculateAll()
        book.storeToURL(Path(target).as_uri(), AS_XLSX)
        book.close(True)

    def do(self, place, command, arguments=None):
        """Select some cells, and choose from a menu or a toolbar."""
        self._command(self._book, self._cells(place), command, **arguments or {})

    def put(self, place, rows):
        """Set values from a cell on, past any validation. None empties a cell."""
        self._fill(self._cells(place), rows)

    def _fill(self, corner, rows):
        at = corner.RangeAddress
        left, top = at.StartColumn, at.StartRow
        cells = corner.Spreadsheet.getCellRangeByPosition(
            left, top, left + len(rows[0]) - 1, top + len(rows) - 1
        )
        cells.setDataArray([["" if cell is None else cell for cell in row] for row in rows])
        return cells

    def paste(self, place, rows):
        """Copy a table in another workbook, and paste it here, formats and all."""
        cells = self._fill(self._other.Sheets.getByIndex(0).getCellByPosition(0, 0), rows)
        self._command(self._other, cells, "Copy")
        self.do(place, "Paste")

    def calculate_automatically(self, on):
        self._book.enableAutomaticCalculation(on)

    def delete_sheet(self, title):
        # By the menu's command. In 25.2, `removeByName` can crash on the conditional formats.
        index = self._book.Sheets.ElementNames.index(title) + 1
        self.do(f"{title}!A1", "Remove", {"Index": index})

    def add_sheet(self, title):
        self._book.Sheets.insertNewByName(title, self._book.Sheets.Count)

    def formula(self, place, text):
        self._cells(place).Formula = text

    def filter(self, column, text):
        """Show the rows that have a text in a column, from 0, of the filtered table; or all."""
        ranges = self._book.getPropertyValue("UnnamedDatabaseRanges")
        table = ranges.getByTable(self._cells("data_corner").RangeAddress.Sheet)
        field = TableFilterField(Field=column, Operator=EQUAL, StringValue=text)
        table.FilterDescriptor.setFilterFields([field] if text else [])
        table.refresh()

    def visible_rows(self, place):
        spans = self._cells(place).queryVisibleCells().RangeAddresses
        return [row + 1 for span in spans for row in range(span.StartRow, span.EndRow + 1)]

    def read(self, place):
        """Rows of values, with None for an error."""
        return self._cells(place).DataArray

    def where(self, place):
        """The sheet, and the first row and column from 1."""
        cells = self._cells(place)
        at = cells.RangeAddress
        return cells.Spreadsheet.Name, at.StartRow + 1, at.StartColumn + 1

    def errors(self):
        """For each run of error cells: its address, and what its first cell shows."""
        return [
            (cells.AbsoluteName, cells.getCellByPosition(0, 0).String)
            for sheet in self._book.Sheets
            for cells in sheet.queryFormulaCells(ERROR)
        ]


def connect(address):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext(
        "com.sun.star.bridge.UnoUrlResolver", local
    )
    for _ in range(1200):
        with suppress(NoConnectException):
            return resolver.resolve(f"uno:{address};StarOffice.ComponentContext")
        time.sleep(0.1)
    raise SystemExit("LibreOffice did not start.")


def serve(hands):
    for line in sys.stdin:
        name, arguments = json.loads(line)
        try:
            answer = {"value": getattr(hands, name)(*arguments)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), flush=True)


@contextmanager
def started(program):
    with tempfile.TemporaryDirectory() as profile:
        Path(profile, "user").mkdir()
        Path(profile, "user", "registrymodifications.xcu").write_text(NO_QUESTIONS)
        address = f"pipe,name={Path(profile).name};urp"
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", f"--accept={address};"]
        command = [program, "--headless", "--norestore", *options]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL):
            hands = Hands(connect(address))
            try:
                yield hands
            finally:
                with suppress(DisposedException):
                    hands.desktop.terminate()


if __name__ == "__main__":
    with started(sys.argv[1]) as own:
        serve(own)
