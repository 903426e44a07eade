"""Streams a sheet's `<sheetData>`, with a stored value beside every formula.

A run of rows with the same long columns is one template, filled a chunk at a time with a single
join. Nothing here runs once per cell on a long numeric table.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import count, groupby, pairwise, repeat

import numpy as np
import orjson

from xlgen.addresses import column_letters
from xlgen.xlsx.description import Area, Block, Cells, Sheet, Style
from xlgen.xlsx.resolve import Resolver

POINTS_PER_PIXEL = 0.75
_CHUNK_CELLS = 30_000
_SHORT_ROWS = 200
# On opening, LibreOffice measures every cell of a sheet unless each row states its height. A sheet
# with more rows than this states the default one.
_MOST_ROWS_MEASURED, _ROW_PIXELS = 1000, 20
# For fewer cells than this, NumPy and a cache cost more than they save.
_FEW = 8
# Excel holds 32,767 UTF-16 units in a cell, and a character can take two.
_LONGEST_TEXT = 16_000
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# Excel would read a literal _x0041_ as the letter A, and LibreOffice even _x41_.
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{1,4}_)")

# Text that every row shares, or one text per row.
Piece = str | list[str]


def stream_rows(
    sheet: Sheet,
    resolver: Resolver,
    style_ids: Mapping[Style, int],
    may_share: bool,
    advance: Callable[[int], None],
) -> Iterator[bytes]:
    """The sheet's rows as XML. Unless it `may_share` them, every cell spells its formula out.
    `advance` hears how many cells each chunk held."""
    shared_ids = count() if may_share else None
    columns = [
        _Strip(block, j, resolver, style_ids[block.style], shared_ids)
        for block in sheet.blocks
        for j in range(block.area.width)
    ]
    columns.sort(key=lambda column: (column.number, column.top))
    for above, below in pairwise(columns):
        if above.number == below.number and above.bottom > below.top:
            raise ValueError(f"blocks overlap in row {below.top} of {sheet.title}")
    # Only a long column sets a run apart. Short ones are many, and would make runs of single rows.
    edges = {edge for c in columns if c.bottom - c.top > _SHORT_ROWS for edge in (c.top, c.bottom)}
    edges |= {1, max([*(c.bottom for c in columns), *(row + 1 for row in sheet.heights)])}
    usual = _ROW_PIXELS if max(edges) > _MOST_ROWS_MEASURED else None
    for top, bottom in pairwise(sorted(edges)):
        while top < bottom:
            columns = [column for column in columns if column.bottom > top]
            present = [column for column in columns if column.top < bottom]
            width = len({column.number for column in present})
            rows = range(top, min(top + _CHUNK_CELLS // (width + 1) + 1, bottom))
            yield _chunk(rows, present, sheet.heights, usual)
            advance(sum(len(column.among(rows)) for column in present))
            top = rows.stop


def _chunk(
    rows: range, columns: list["_Strip"], heights: Mapping[int, int], usual: int | None
) -> bytes:
    numbers = _number_texts(np.arange(rows.start, rows.stop))
    is_plain = not any(row in rows for row in heights)
    sizes = _height(usual) if is_plain else [_height(heights.get(row, usual)) for row in rows]
    pieces: list[Piece] = ['<row r="', numbers, '"', sizes, ">"]
    for _, stacked in groupby(columns, lambda column: column.number):
        cells: list[str] = []
        for column in stacked:
            own = column.among(rows)
            if own == rows:
                pieces += [column.opening, numbers, *column.pieces(rows)]
            elif own:
                parts = (repeat(p) if isinstance(p, str) else p for p in column.pieces(own))
                cells += [""] * (own.start - rows.start - len(cells))
                cells += map("".join, zip(repeat(column.opening), map(str, own), *parts))
        if cells:
            pieces.append(cells + [""] * (len(rows) - len(cells)))
    return _interleave([*pieces, "</row>"], len(rows))


class _Strip:
    """One column of one block."""

    def __init__(
        self,
        block: Block,
        j: int,
        resolver: Resolver,
        style_id: int,
        shared_ids: Iterator[int] | None,
    ) -> None:
        self.block, self.j, self.resolver = block, j, resolver
        self.number = block.area.column + j
        self.opening = f'<c r="{column_letters(self.number)}'
        self.top, self.bottom = block.area.row, block.area.last_row + 1
        self.style = f'" s="{style_id}"'
        shared = block.formula and block.area.height > 1 and resolver.fills_down(block, j)
        self.shared_id = next(shared_ids) if shared and shared_ids else None

    def among(self, rows: range) -> range:
        return range(max(rows.start, self.top), min(rows.stop, self.bottom))

    def pieces(self, rows: range) -> list[Piece]:
        """What follows the row number in each cell."""
        offsets = range(rows.start - self.top, rows.stop - self.top)
        values = self.block.values[offsets.start : offsets.stop, self.j]
        formulas = self._formulas(offsets)
        each = [formulas] * len(values) if isinstance(formulas, str) else formulas
        many = len(values) > _FEW
        if values.dtype == object:
            return [list(map(cache(self._cell) if many else self._cell, each, values.tolist()))]
        if not many:
            numbered = zip(offsets, values.tolist(), strict=True)
            shown = (x if math.isfinite(x) else self.block.stand_in(k, self.j) for k, x in numbered)
            return [list(map(self._cell, each, shown))]
        values = np.ascontiguousarray(values)
        if not (gaps := np.flatnonzero(~np.isfinite(values)).tolist()):
            return [f"{self.style}>", formulas, "<v>", _number_texts(values), "</v></c>"]
        texts = zip(each, _number_texts(np.nan_to_num(values)), strict=True)
        cells = [f"{self.style}>{formula}<v>{text}</v></c>" for formula, text in texts]
        in_gap = cache(self._cell)
        for i in gaps:
            cells[i] = in_gap(each[i], self.block.stand_in(offsets[i], self.j))
        return [cells]

    def _formulas(self, offsets: range) -> Piece:
        block = self.block
        if not block.formula or (block.array_rows and self.j and not block.array_columns):
            return ""
        if self.shared_id is None and not 1 < block.array_rows == block.area.height:
            return list(map(self._formula, offsets))
        # One formula serves the column, and only its first cell spells that out.
        rest = self._formula(1)
        return rest if offsets[0] else [self._formula(0), *[rest] * (len(offsets) - 1)]

    def _formula(self, offset: int) -> str:
        block, attributes = self.block, ""
        if self.shared_id is not None:
            if offset:
                return f'<f t="shared" si="{self.shared_id}"/>'
            attributes = f' t="shared" ref="{self._area().address()}" si="{self.shared_id}"'
        elif block.array_rows:
            if offset % block.array_rows:
                return ""
            across = self._area() if block.array_columns else block.area
            extent = across._replace(row=self.top + offset, height=block.array_rows)
            attributes = f' t="array" ref="{extent.address()}"'
        formula = self.resolver.formula(block, offset // (block.array_rows or 1), self.j)
        return f"<f{attributes}>{escape(formula)}</f>"

    def _area(self) -> Area:
        return self.block.area._replace(column=self.number, width=1)

    def _cell(self, formula: str, value: float | str | None) -> str:
        if not isinstance(value, str):
            if value is not None and math.isfinite(value):
                return f"{self.style}>{formula}<v>{float(value)!r}</v></c>"
            if self.block.formula:
                return f'{self.style} t="e">{formula}<v>#N/A</v></c>'
            return f"{self.style}/>"
        text = escape(_LOOKS_ESCAPED.sub("_x005F_", _NOT_IN_XML.sub("", value[:_LONGEST_TEXT])))
        if self.block.formula:
            return f'{self.style} t="str">{formula}<v>{text}</v></c>'
        return f'{self.style} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _interleave(pieces: list[Piece], rows: int) -> bytes:
    merged: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, str) and merged and isinstance(merged[-1], str):
            merged[-1] += piece
        else:
            merged.append(piece)
    texts = [piece if isinstance(piece, str) else "" for piece in merged] * rows
    for position, piece in enumerate(merged):
        if isinstance(piece, list):
            texts[position :: len(merged)] = piece
    return "".join(texts).encode()


def _number_texts(values: Cells) -> list[str]:
    """The shortest text that reads back as each number."""
    if values[0] % 1 == 0 and np.abs(values).max() < 2**53:
        whole = values.astype(np.int64)
        values = whole if (whole == values).all() else values
    text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)
    return text.decode()[1:-1].split(",")


def _height(pixels: int | None) -> str:
    if pixels is None:
        return ""
    return f' ht="{pixels * POINTS_PER_PIXEL}" customHeight="1"' if pixels else ' hidden="1"'


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
