"""Reads a workbook's tabs into grids."""

from pathlib import Path

from xlgen import limits
from xlgen.data.files.grid import Grid
from xlgen.data.files.survey import Merge
from xlgen.data.files.workbook import TooLarge, Workbook
from xlgen.data.text import fold, is_filled, tidy
from xlgen.errors import XlgenError, listing, suggestion

# One stray cell can make a rectangle of gigabytes out of a small table.
_LEAST_SHARE_FILLED = 0.02


def read_tabs(path: Path, tab: str | None) -> list[Grid | XlgenError]:
    """A tab that is too large gives its error, which matters only if no other has the table."""
    grids: list[Grid | XlgenError] = []
    try:
        book = Workbook(path, limits.INPUT_BYTES, limits.TABLE_CELLS, _LEAST_SHARE_FILLED)
        with book:
            for title in book.visible_titles if tab is None else [_title(book.titles, tab)]:
                try:
                    grids.append(_grid(book, f"{path.name} [{tidy(title)}]", title))
                except TooLarge as error:
                    grids.append(XlgenError(f"Cannot read {path.name}: {error}"))
    except XlgenError as error:
        raise XlgenError(f"Cannot read {path.name}: {error}") from error
    return grids


def _title(titles: list[str], tab: str) -> str:
    matches = [title for title in titles if fold(title) == fold(tab)]
    if not matches:
        raise XlgenError(
            f"it has no tab '{tab}'.{suggestion(tab, titles)} "
            f"Its tabs are: {listing(map(tidy, titles))}."
        )
    return tab if tab in matches else matches[0]


def _grid(book: Workbook, label: str, title: str) -> Grid:
    rows, survey = book.surveyed_rows(title)
    width = len(rows[0]) if rows else 0
    # Taken first, so that a merged cell makes no sample of an empty row.
    lines = [line for line, row in enumerate(rows, 1) if row.count(None) < width]
    _spread(rows, survey.merges)
    lines = [line for line in lines if any(map(is_filled, rows[line - 1]))]
    return Grid(
        label,
        [rows[line - 1] for line in lines],
        lines,
        hidden_columns=frozenset(j for span in survey.hidden_columns for j in span[:width]),
        hidden_lines=frozenset(i + 1 for span in survey.hidden_rows for i in span[: len(rows)]),
    )


def _spread(rows: list[list[object]], merges: list[Merge]) -> None:
    """Give each cell of a merged range the range's value."""
    for (top, left), (bottom, right) in merges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        first = rows[top]
        # A title or a remark that is merged across the table stays one cell.
        is_alone = first.count(None) == len(first) - 1
        stop = left + 1 if is_alone else min(right + 1, len(first))
        for row in rows[top : bottom + 1]:
            row[left:stop] = [first[left]] * (stop - left)
