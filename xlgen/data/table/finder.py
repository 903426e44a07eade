"""Finds the table in a file: its tab, its header, its body, and what is none of these."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import islice, zip_longest
from pathlib import Path

from xlgen.data.advice import option
from xlgen.data.files.formats import read_grids
from xlgen.data.files.grid import Grid, Row, require_size
from xlgen.data.table import Table
from xlgen.data.table.asides import find_asides
from xlgen.data.table.header import Start, find_start
from xlgen.data.text import fold, is_filled, tidy
from xlgen.dataset import Note
from xlgen.errors import XlgenError, listing

# More than these lie between a table and a stray value, and are no part of its layout.
_MOST_EMPTY_COLUMNS = 50


def read_table(
    path: Path,
    wanted: Collection[str],
    tab: str | None,
    encoding: str | None,
    most_rows: int,
    *,
    header: bool | None = None,
    least_columns: int = 2,
    offers_tab: bool = False,
) -> Table:
    """The table in a file. A row that holds one of the `wanted` names is taken as its header."""
    keys = {fold(name) for name in wanted}
    grids = read_grids(path, tab, encoding, most_rows, keys if least_columns == 1 else ())
    unread = [grid for grid in grids if isinstance(grid, XlgenError)]
    found = [
        (grid, start)
        for grid in grids
        if isinstance(grid, Grid) and (start := find_start(grid, keys, header, least_columns))
    ]
    named = [(grid, start) for grid, start in found if start.is_named]
    if unread and not named:
        raise unread[0]
    if not found:
        raise XlgenError(
            f"{path.name} holds no table: it needs at least two columns, "
            "separated in a text file by commas, semicolons, tabs, bars or spaces."
        )
    (grid, start), *rivals = named or found
    if rivals:
        titles = [each.label[len(path.name) + 2 : -1] for each, _ in named or found]
        advice = "Save the one to read in a file of its own."
        if offers_tab:
            advice = f"Choose one, for example with {option('--tab', titles[0])}"
        raise XlgenError(
            f"More than one tab of {path.name} holds a table: {listing(titles)}. {advice}"
        )
    return _table(grid, start, most_rows)


def _table(grid: Grid, start: Start, most_rows: int) -> Table:
    first, line = grid.rows[start.position], grid.lines[start.position]
    if start.is_header is None:
        raise XlgenError(
            f"{grid.label}, line {line} could name the columns or be a sample: "
            f"{listing(map(tidy, first), 6)}. Say which, with --header or --no-header"
        )
    top = start.position + start.is_header
    body = [i for i in range(top, len(grid.rows)) if any(map(is_filled, grid.rows[i]))]
    require_size(grid.label, len(body), 0, most_rows)
    asides = find_asides(first if start.is_header else (), [grid.rows[i] for i in body])
    rows = [grid.rows[i] for k, i in enumerate(body) if k not in asides]
    lines = [grid.lines[i] for k, i in enumerate(body) if k not in asides]
    if not rows:
        raise XlgenError(f"{grid.label} has a header but no rows of data.")
    names = [tidy(cell) if start.is_header else "" for cell in first]
    if grid.delimiter:
        names = _aligned(grid, names, rows, lines, start.is_header)
    positions = _positions_in_use(names, rows)
    # An empty column keeps its place, so that more rows of the same file can be pasted. In a
    # workbook the table starts at its own left edge.
    edge = 0 if grid.delimiter else positions[0]
    end = max(positions[-1] + 1, len(first) if grid.delimiter and not start.is_header else 0)
    if end - edge <= len(positions) + _MOST_EMPTY_COLUMNS:
        positions = list(range(edge, end))
    require_size(grid.label, len(rows), len(rows) * len(positions), most_rows)
    if not start.is_header:
        names = [f"c{j - edge + 1}" for j in range(positions[-1] + 1)]
    names += [""] * (positions[-1] + 1 - len(names))

    notes = [Note("encoding", {"encoding": grid.guess})] if grid.guess else []
    if not start.is_header:
        notes.append(Note("no_header", {"columns": listing(names[j] for j in positions)}))
    if above := sum(any(map(is_filled, row)) for row in grid.rows[: start.position]):
        notes.append(Note("above_header", {"count": above, "line": line}))
    if asides:
        skipped = (grid.lines[body[k]] for k in sorted(asides))
        notes.append(Note("not_samples", {"lines": listing(skipped, 30)}))
    if hidden := sorted(grid.hidden_lines.intersection(lines)):
        notes.append(Note("hidden_rows", {"count": len(hidden), "lines": listing(hidden)}))
    return Table(
        grid.label,
        [names[j] for j in positions],
        _columns(rows, positions),
        lines,
        implied_decimal="." if grid.delimiter in (",", " ") else None,
        notes=tuple(notes),
        row_word="line" if grid.delimiter else "row",
        headerless=not start.is_header,
        skipped=len(asides),
        hidden=frozenset(names[j] for j in positions if j in grid.hidden_columns),
    )


def _positions_in_use(names: list[str], rows: Sequence[Row]) -> list[int]:
    """Where there is a name or a value. One long row must not widen all the others."""
    used = {j for j, name in enumerate(names) if name}
    unused = [j for j in range(max(map(len, rows))) if j not in used]
    for row in rows:
        reach = bisect_left(unused, len(row))
        if reach and (filled := {j for j in unused[:reach] if is_filled(row[j])}):
            used |= filled
            unused = [j for j in unused if j not in filled]
    return sorted(used)


def _columns(rows: Sequence[Row], positions: list[int]) -> list[Sequence[object]]:
    if positions[-1] >= 2 * len(positions):
        return [[row[j] if j < len(row) else None for row in rows] for j in positions]
    columns = list(islice(zip_longest(*rows), positions[-1] + 1))
    empty = (None,) * len(rows)
    return [columns[j] if j < len(columns) else empty for j in positions]


def _aligned(
    grid: Grid, names: list[str], rows: Sequence[Row], lines: list[int], has_header: bool
) -> list[str]:
    """Check that each line has the first one's number of fields, and return the names."""
    width = len(names)
    # R writes row names with no heading above them.
    if (
        has_header
        and all(len(row) == width + 1 for row in rows)
        and any(is_filled(row[-1]) for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    ):
        return ["", *names]
    for line, row in zip(lines, rows, strict=True):
        too_long = len(row) > width and any(map(is_filled, row[width:]))
        if too_long or (len(row) < width and grid.delimiter == " "):
            raise XlgenError(
                f"{grid.label}, line {line}: {len(row)} fields, "
                f"but the {'header' if has_header else 'first row'} has {width}. "
                f"Put quotes round a value that contains {grid.delimiter!r}, "
                "and NA for a missing one."
            )
    return names
