"""Writes a table of formulas with one peer library: `peers.py PEER CELLS OUTPUT`.

The values and formulas come ready-made, so a peer is timed on writing alone.
"""

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Cells(NamedTuple):
    first_row: int
    # For each column: "" for constants, or its formula with {0} for the row and {1} for the last.
    formulas: list[str]
    values: Any

    def rows(self) -> Iterator[tuple[int, list[float]]]:
        for start in range(0, len(self.values), 1000):
            yield from enumerate(self.values[start : start + 1000].tolist(), self.first_row + start)


def write_xlsxwriter(cells: Cells, output: str) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(output, {"constant_memory": True}) as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": "0.0000"})
        for row, values in cells.rows():
            for column, (formula, value) in enumerate(zip(cells.formulas, values, strict=True)):
                if formula:
                    sheet.write_formula(row - 1, column, formula.format(row, row - 1), style, value)
                else:
                    sheet.write_number(row - 1, column, value, style)


def write_openpyxl(cells: Cells, output: str) -> None:
    """It can store no values beside formulas, and is spared the styles too."""
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row, values in cells.rows():
        pairs = zip(cells.formulas, values, strict=True)
        sheet.append([formula.format(row, row - 1) or value for formula, value in pairs])
    book.save(output)


def write_jetxl(cells: Cells, output: str) -> None:
    import jetxl
    import pyarrow

    table = pyarrow.table({f"c{j}": column for j, column in enumerate(cells.values.T)})
    live = [(column, formula[1:]) for column, formula in enumerate(cells.formulas) if formula]
    # Its rows count from 1, below a header row.
    shift = cells.first_row - 2
    formulas = [
        (row - shift, column, formula.format(row, row - 1), repr(values[column]))
        for row, values in cells.rows()
        for column, formula in live
    ]
    jetxl.write_sheet_arrow(table, output, formulas=formulas)


PEERS = {"XlsxWriter": write_xlsxwriter, "openpyxl": write_openpyxl, "jetxl": write_jetxl}

if __name__ == "__main__":
    peer, source, output = sys.argv[1:]
    PEERS[peer](Cells(*pickle.loads(Path(source).read_bytes())), output)
