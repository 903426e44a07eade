"""Reads a workbook's tabs into grids."""

from pathlib import Path

from xlgen import limits
from xlgen.data.grid import Grid, require_size
from xlgen.data.text import is_filled
from xlgen.errors import XlgenError, listing, suggestion
from xlgen.xlsx import reading


def read_tabs(path: Path, tab: str | None, most_rows: int) -> list[Grid | XlgenError]:
    try:
        with reading.Workbook(path, limits.INPUT_BYTES, limits.TABLE_CELLS) as book:
            if tab is not None and tab not in book.titles:
                raise XlgenError(
                    f"it has no tab '{tab}'.{suggestion(tab, book.titles)} "
                    f"Its tabs are: {listing(book.titles)}."
                )
            tabs = {title: book.rows(title) for title in ([tab] if tab else book.visible_titles)}
    except XlgenError as error:
        raise XlgenError(f"Cannot read {path.name}: {error}") from error
    grids: list[Grid | XlgenError] = []
    for title, rows in tabs.items():
        lines = [line for line, row in enumerate(rows, 1) if any(map(is_filled, row))]
        require_size(path.name, len(lines), 0, most_rows)
        grids.append(Grid(f"{path.name} [{title}]", [rows[line - 1] for line in lines], lines))
    return grids
