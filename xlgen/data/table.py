"""Finds the table among a file's rows: its header, its body, and what is neither."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from xlgen.data.files import Grid, read_grids
from xlgen.data.numbers import looks_numeric
from xlgen.data.text import fold, tidy
from xlgen.errors import XlgenError, listing, suggestion
from xlgen.model import Note

_HEADER_WITHIN = 60
_SUMMARY_ROWS = 4
_TOTAL = re.compile(
    r"((grand )?totals?|sum|average|mean|summe|gesamt(summe|ergebnis)?|insgesamt|mittelwert"
    r"|durchschnitt|合計|総計|総合計|計|平均)\s*(\(.*\))?:?"
)
_SUBTOTAL = re.compile(r"sub-?total|zwischensumme|小計", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    label: str
    # An unnamed column has the name "".
    names: list[str]
    columns: list[Sequence[object]]
    lines: Sequence[int]
    # The decimal mark that the file's form implies, where its numbers leave the question open.
    implied_decimal: str | None
    notes: tuple[Note, ...] = ()
    row_word: str = "line"

    def place(self, row: int, column: int) -> str:
        return f"{self.label}, {self.row_word} {self.lines[row]}, column '{self.names[column]}'"

    def find(self, name: str, option: str) -> int:
        """The column with a name, whatever its case."""
        matches = [i for i, own in enumerate(self.names) if own and fold(own) == fold(name)]
        exact = [i for i in matches if self.names[i] == tidy(name)]
        if not matches:
            raise XlgenError(
                f"{option}: {self.label} has no column '{tidy(name)}'."
                f"{suggestion(name, self.names)} "
                f"Its columns are: {listing(filter(None, self.names), 40)}."
            )
        return (exact or matches)[0]


def read_table(
    path: Path, wanted: Collection[str], tab: str | None, encoding: str | None, most_rows: int
) -> Table:
    """The table in a file. A row that holds one of the `wanted` names is taken as its header."""
    keys = {fold(name) for name in wanted}
    found = [
        (grid, *header)
        for grid in read_grids(path, tab, encoding, most_rows)
        if (header := _header(grid, keys))
    ]
    found = [each for each in found if each[2]] or found
    if not found:
        raise XlgenError(
            f"{path.name} holds no table: it needs a header row with at least two column names."
        )
    if len(found) > 1:
        labels = listing(grid.label for grid, *_ in found)
        raise XlgenError(f"More than one tab holds a table: {labels}. Choose one with --tab.")
    return _body(*found[0][:2])


def _is_filled(cell: object) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def _header(grid: Grid, keys: set[str]) -> tuple[int, bool] | None:
    """The header's position, and whether it holds a wanted name."""
    candidates = []
    for position, row in enumerate(grid.rows[:_HEADER_WITHIN]):
        cells = [fold(cell) for cell in row if _is_filled(cell)]
        if len(cells) > 1:
            words = sum(not looks_numeric(cell) for cell in cells)
            candidates.append((position, len(cells), words, not keys.isdisjoint(cells)))
    if not candidates:
        return None
    usual = Counter(filled for _, filled, _, _ in candidates).most_common(1)[0][0]
    # Titles and export details are narrower than the table; an index column has no name.
    wide = [c for c in candidates if c[1] >= usual - 1]
    named = [c for c in candidates if c[3]]
    position, _, _, holds = (
        next(iter(c for c in wide if c[3]), named[0])
        if named
        else max(wide[:5], key=lambda c: c[2])
    )
    return position, holds


def _body(grid: Grid, header_at: int) -> Table:
    header = list(grid.rows[header_at])
    body = [
        (line, row)
        for line, row in zip(grid.lines[header_at + 1 :], grid.rows[header_at + 1 :], strict=True)
        if any(map(_is_filled, row))
    ]
    names = [tidy(cell) for cell in header]
    if all(looks_numeric(fold(name)) for name in names if name):
        raise XlgenError(
            f"{grid.label}, line {grid.lines[header_at]}: the table starts with numbers. "
            "Add a first row that names the columns."
        )
    notes = [Note("encoding", {"encoding": grid.guess})] if grid.guess else []
    if above := sum(any(map(_is_filled, row)) for row in grid.rows[:header_at]):
        notes.append(Note("above_header", {"count": above, "line": grid.lines[header_at]}))
    if skipped := _not_samples(body, header):
        body = [(line, row) for line, row in body if line not in skipped]
        notes.append(Note("not_samples", {"lines": listing(sorted(skipped))}))
    if not body:
        raise XlgenError(f"{grid.label} has a header but no rows of data.")
    if grid.delimiter:
        names = _aligned(grid, names, body)
    lines, rows = zip(*body, strict=True)
    columns: list[Sequence[object]] = list(zip_longest(*rows))
    columns += [[None] * len(rows)] * (len(names) - len(columns))
    names += [""] * (len(columns) - len(names))
    kept = [i for i, name in enumerate(names) if name or any(map(_is_filled, columns[i]))]
    return Table(
        grid.label,
        [names[i] for i in kept],
        [columns[i] for i in kept],
        lines,
        implied_decimal="." if grid.delimiter in (",", " ") else None,
        notes=tuple(notes),
        row_word="line" if grid.delimiter else "row",
    )


def _not_samples(body: list[tuple[int, Sequence[object]]], header: list[object]) -> set[int]:
    """The lines that repeat the header, add up other lines, or remark on the table."""
    firsts = [next(filter(_is_filled, row)) for _, row in body]
    skipped = {
        line
        for (line, row), first in zip(body, firsts, strict=True)
        if row == header or (isinstance(first, str) and _SUBTOTAL.match(first.strip()))
    }
    for position in reversed(range(len(body))[-_SUMMARY_ROWS:]):
        (line, row), first = body[position], firsts[position]
        # A word that also labels earlier rows is a category, such as a grade of "average".
        is_total = _TOTAL.fullmatch(fold(first)) and firsts.index(first) == position
        is_remark = (
            sum(map(_is_filled, row)) == 1 and len(tidy(first).split()) + ("`" in str(first)) > 1
        )
        if not (is_total or is_remark):
            break
        skipped.add(line)
    return skipped


def _aligned(grid: Grid, names: list[str], body: list[tuple[int, Sequence[object]]]) -> list[str]:
    """Check that each line has the header's number of fields, and return the names."""
    width = len(names)
    is_indexed = all(len(row) == width + 1 and _is_filled(row[-1]) for _, row in body)
    # R writes row names with no heading above them.
    if is_indexed and len({row[0] for _, row in body}) == len(body):
        return ["", *names]
    for line, row in body:
        too_long = len(row) > width and any(map(_is_filled, row[width:]))
        if too_long or (len(row) < width and grid.delimiter == " "):
            raise XlgenError(
                f"{grid.label}, line {line}: {len(row)} fields, but the header has {width}. "
                f"Put quotes round a value that contains {grid.delimiter!r}, "
                "and NA for a missing one."
            )
    return names
