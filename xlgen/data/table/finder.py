"""Finds the table in a file: its tab, its header, its body, and what is none of these."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import islice, zip_longest
from pathlib import Path

from xlgen.data.advice import option
from xlgen.data.files.formats import read_grids
from xlgen.data.files.grid import Grid, Row, require_size
from xlgen.data.table import JOINER, Table
from xlgen.data.table.asides import find_asides
from xlgen.data.table.header import Start, find_start, header_rows, joined_names
from xlgen.data.table.ranges import cropped, range_advice, rows_above_block
from xlgen.data.text import fold, is_filled, tidy
from xlgen.dataset import Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe

# More than these lie between a table and a stray value, and are no part of its layout.
_MOST_EMPTY_COLUMNS = 50


def read_table(path: Path, recipe: Recipe, wanted: Collection[str], is_main: bool) -> Table:
    """The table in a file. A row that holds one of the `wanted` names is taken as its header.

    --tab and --range apply to the main table, and not to the rows to predict.
    """
    tab, cell_range = (recipe.tab, recipe.range) if is_main else (None, None)
    least_columns = 2 if is_main else min(len(wanted), 2)
    keys = {fold(part) for name in wanted for part in (name, name.rpartition(JOINER)[2])}
    grids = read_grids(path, tab, recipe.encoding, keys if least_columns == 1 else ())
    if cell_range:
        grids = [cropped(grid, cell_range) if isinstance(grid, Grid) else grid for grid in grids]
    unread = [grid for grid in grids if isinstance(grid, XlgenError)]
    found = [
        (grid, start)
        for grid in grids
        if isinstance(grid, Grid)
        and (start := find_start(grid, keys, recipe.header, least_columns))
    ]
    named = [(grid, start) for grid, start in found if start.is_named]
    if unread and not named:
        raise unread[0]
    if not found:
        where = f" in {cell_range}" if cell_range else ""
        raise XlgenError(
            f"{path.name} holds no table{where}: it needs at least two columns, "
            "separated in a text file by commas, semicolons, tabs, bars or spaces."
        )
    (grid, start), *rivals = named or found
    if rivals:
        titles = [each.label[len(path.name) + 2 : -1] for each, _ in named or found]
        advice = "Save the one to read in a file of its own."
        if is_main:
            advice = f"Choose one, for example with {option('--tab', titles[0])}"
        raise XlgenError(
            f"More than one tab of {path.name} holds a table: {listing(titles)}. {advice}"
        )
    return _table(grid, start)


def _table(grid: Grid, start: Start) -> Table:
    first, line = grid.rows[start.position], grid.lines[start.position]
    if start.is_header is None:
        raise XlgenError(
            f"{grid.label}, line {line} could name the columns or be a sample: "
            f"{listing(map(tidy, first), 6)}. Say which, with --header or --no-header"
        )
    head = (
        header_rows(grid, start.position)
        if start.is_header
        else range(start.position, start.position)
    )
    headings, line, top = [grid.rows[i] for i in head], grid.lines[head.start], head.stop
    body = [i for i in range(top, len(grid.rows)) if any(map(is_filled, grid.rows[i]))]
    require_size(grid.label, len(body), 0)
    asides = find_asides(headings, [grid.rows[i] for i in body])
    rows = [grid.rows[i] for k, i in enumerate(body) if k not in asides]
    lines = [grid.lines[i] for k, i in enumerate(body) if k not in asides]
    if not rows:
        raise XlgenError(f"{grid.label} has a header but no rows of data.")
    names = joined_names(headings) or [""] * len(first)
    if grid.delimiter:
        names = _aligned(grid, names, rows, lines, line, start.is_header)
    positions = _positions_in_use(names, rows)
    # An empty column keeps its place, so that more rows of the same file can be pasted. In a
    # workbook the table starts at its own left edge.
    edge = 0 if grid.delimiter else positions[0]
    end = max(positions[-1] + 1, len(first) if grid.delimiter and not start.is_header else 0)
    if end - edge <= len(positions) + _MOST_EMPTY_COLUMNS:
        positions = list(range(edge, end))
    require_size(grid.label, len(rows), len(rows) * len(positions))
    if not start.is_header:
        names = [f"c{j - edge + 1}" for j in range(positions[-1] + 1)]
    names += [""] * (positions[-1] + 1 - len(names))

    notes = [Note("encoding", {"encoding": grid.guess})] if grid.guess else []
    if not start.is_header:
        notes.append(Note("no_header", {"columns": listing(names[j] for j in positions)}))
    if above := sum(any(map(is_filled, row)) for row in grid.rows[: head.start]):
        notes.append(Note("above_header", {"count": above, "line": line}))
    if len(head) > 1:
        notes.append(Note("joined_header", {"first": line, "last": grid.lines[top - 1]}))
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
        corner=(line, grid.left + edge),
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
    grid: Grid, names: list[str], rows: Sequence[Row], lines: list[int], top: int, has_header: bool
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
    for position, (line, row) in enumerate(zip(lines, rows, strict=True)):
        too_long = len(row) > width and any(map(is_filled, row[width:]))
        if too_long or (len(row) < width and grid.delimiter == " "):
            end = rows_above_block(lines, position)
            advice = range_advice((top, grid.left), width, lines[end - 1]) if end else ""
            raise XlgenError(
                f"{grid.label}, line {line}: {len(row)} fields, "
                f"but the {'header' if has_header else 'first row'} has {width}. "
                f"Put quotes round a value that contains {grid.delimiter!r}, "
                f"and NA for a missing one.{advice}"
            )
    return names
