"""Streams a sheet's `<sheetData>`, with a stored value beside every formula.

A run of rows with the same columns is one template, filled a chunk at a time with a single
join. Nothing here runs once per cell on a long numeric table.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import count, pairwise, repeat

import numpy as np
import orjson
from openpyxl.utils import get_column_letter

from xlgen.xlsx.description import Block, Cells, Sheet, Style
from xlgen.xlsx.resolve import Resolver

POINTS_PER_PIXEL = 0.75
_CHUNK_CELLS = 30_000
# Excel holds 32,767 UTF-16 units in a cell, and a character can take two.
_LONGEST_TEXT = 16_000
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# Excel would read a literal _x0041_ as the letter A.
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")

# Text that every row shares, or one text per row.
Piece = str | list[str]


def stream_rows(
    sheet: Sheet,
    resolver: Resolver,
    style_ids: Mapping[Style, int],
    advance: Callable[[int], None],
) -> Iterator[bytes]:
    """The sheet's rows as XML. `advance` hears how many cells each chunk held."""
    shared_ids = count()
    columns = [
        _Column(block, j, resolver, style_ids[block.style], shared_ids)
        for block in sheet.blocks
        for j in range(block.area.width)
    ]
    columns.sort(key=lambda column: column.number)
    edges = {edge for column in columns for edge in column.edges()}
    edges.update(row + offset for row in sheet.heights for offset in (0, 1))
    for top, bottom in pairwise(sorted(edges)):
        present = [column for column in columns if column.top <= top < column.bottom]
        if len({column.number for column in present}) < len(present):
            raise ValueError(f"blocks overlap in row {top} of {sheet.title}")
        chunk_rows = _CHUNK_CELLS // (len(present) + 1) + 1
        for first in range(top, bottom, chunk_rows):
            rows = range(first, min(first + chunk_rows, bottom))
            numbers = _number_texts(np.arange(rows.start, rows.stop))
            pieces: list[Piece] = ['<row r="', numbers, f'"{_height(sheet.heights.get(top))}>']
            for column in present:
                pieces += [f'<c r="{column.letter}', numbers, *column.pieces(rows)]
            yield _interleave([*pieces, "</row>"], len(rows))
            advance(len(rows) * len(present))


class _Column:
    """One column of one block."""

    def __init__(
        self, block: Block, j: int, resolver: Resolver, style_id: int, shared_ids: Iterator[int]
    ) -> None:
        self.block, self.j, self.resolver = block, j, resolver
        self.number = block.area.column + j
        self.area = block.area._replace(column=self.number, width=1)
        self.letter = get_column_letter(self.number)
        self.top, self.bottom = block.area.row, block.area.last_row + 1
        self.style = f'" s="{style_id}"'
        shared = block.formula and block.area.height > 1 and resolver.fills_down(block, j)
        self.shared_id = next(shared_ids) if shared else None

    def edges(self) -> tuple[int, ...]:
        """The rows at which this column's XML changes form."""
        is_led = self.shared_id is not None or self.block.array_rows == self.block.area.height
        return self.top, self.top + is_led, self.bottom

    def pieces(self, rows: range) -> list[Piece]:
        """What follows the row number in each cell."""
        offsets = range(rows.start - self.top, rows.stop - self.top)
        values = self.block.values[offsets.start : offsets.stop, self.j]
        formulas = self._formulas(offsets)
        if values.dtype != object and np.isfinite(values).all():
            return [f"{self.style}>", formulas, "<v>", _number_texts(values), "</v></c>"]
        cells = values.tolist()
        if values.dtype != object:
            for i in np.flatnonzero(~np.isfinite(values)).tolist():
                cells[i] = self.block.stand_in(offsets[i], self.j)
        each = repeat(formulas) if isinstance(formulas, str) else formulas
        return [list(map(cache(self._cell), each, cells))]

    def _formulas(self, offsets: range) -> Piece:
        block = self.block
        if not block.formula or (block.array_rows and self.j and not block.array_columns):
            return ""
        if self.shared_id is not None or block.array_rows == block.area.height:
            return self._formula(offsets[0])
        return list(map(self._formula, offsets))

    def _formula(self, offset: int) -> str:
        block, own, attributes = self.block, self.area, ""
        if self.shared_id is not None:
            if offset:
                return f'<f t="shared" si="{self.shared_id}"/>'
            attributes = f' t="shared" ref="{own.address()}" si="{self.shared_id}"'
        elif block.array_rows:
            if offset % block.array_rows:
                return ""
            across = own if block.array_columns else block.area
            extent = across._replace(row=self.top + offset, height=block.array_rows)
            attributes = f' t="array" ref="{extent.address()}"'
        formula = self.resolver.formula(block, offset // (block.array_rows or 1), self.j)
        return f"<f{attributes}>{_escape(formula)}</f>"

    def _cell(self, formula: str, value: float | str | None) -> str:
        if not isinstance(value, str):
            if value is not None and math.isfinite(value):
                return f"{self.style}>{formula}<v>{float(value)!r}</v></c>"
            if self.block.formula:
                return f'{self.style} t="e">{formula}<v>#N/A</v></c>'
            return f"{self.style}/>"
        text = _escape(_LOOKS_ESCAPED.sub("_x005F_", _NOT_IN_XML.sub("", value[:_LONGEST_TEXT])))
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
    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    return text.decode()[1:-1].split(",")


def _height(pixels: int | None) -> str:
    if pixels is None:
        return ""
    return f' ht="{pixels * POINTS_PER_PIXEL}" customHeight="1"' if pixels else ' hidden="1"'


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
