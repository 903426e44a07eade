"""Turns the symbols in formula templates into addresses.

Functions are upper case and symbols lower case. In a block named `sgd_y`, the symbol `z` means
`sgd_z` or `z`, of which just one may exist. With k and j the row and column within the block:

    eta           a whole named area, written as its defined name
    [z]           the matching cell of z; a single row or column is repeated, as in NumPy
    [w(k-1)]      the cell above that
    [w(k,2)]      a row and a column: each is k, j, a number from 1, or : for all
    [k], [j]      those numbers themselves

An area several times as tall as the block matches it band by band.
"""

import re
from collections.abc import Iterable, Iterator

from xlgen.xlsx.description import Area, Block, Sheet

_TOKEN = re.compile(r'"[^"]*"|\[(\w+)(?:\(([^),]+)(?:,([^)]+))?\))?\]|\b([a-z][a-z0-9_]*)\b')
_DIFFERS_BY_ROW = re.compile(r"\[k\]|,k\)\]")
_RELATIVE_CELL = re.compile(r"(?<![$\w])[A-Z]{1,3}\d+\b")
_LONGEST_STRING = 250


def quote(text: str) -> str:
    """A text as a formula expression, in pieces short enough for Excel."""
    pieces = [text[at : at + _LONGEST_STRING] for at in range(0, len(text) or 1, _LONGEST_STRING)]
    return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


class Resolver:
    """Knows where every name in a workbook lies."""

    def __init__(self, sheets: Iterable[Sheet]) -> None:
        self.areas: dict[str, Area] = {}
        for sheet in sheets:
            named = [(block.name, block.area) for block in sheet.blocks if block.name]
            for name, area in [*named, *sheet.spans.items()]:
                if self.areas.setdefault(name, area) is not area:
                    raise ValueError(f"the name {name} is defined twice")

    def formula(self, block: Block, k: int, j: int) -> str:
        """The formula in row (or band) k and column j of a block, counted from 0."""
        template = block.formula if isinstance(block.formula, str) else block.formula[k]
        bands = block.area.height // (block.array_rows or 1)
        return self._expand(template, block.area.sheet, block.name, bands, k, j)

    def fills_down(self, block: Block) -> bool:
        """Whether the first row's formulas, copied down, give every other row's."""
        template = block.formula
        if not isinstance(template, str) or block.array_rows or _DIFFERS_BY_ROW.search(template):
            return False
        return all(
            self.areas[name].height <= block.area.height
            for name, row in self.names_used(block)
            if row in ("k", "k-1")
        )

    def condition(self, template: str, area: Area) -> str:
        """A conditional format's test, in which `@` is the cell under test."""
        first_cell = area._replace(height=1, width=1).address()
        test = self._expand(template, area.sheet, "", area.height, 0, 0)
        # The test is shifted across the area, but the cells that it names must stay in column.
        return _RELATIVE_CELL.sub(r"$\g<0>", test).replace("@", first_cell)

    def _expand(self, template: str, sheet: str, owner: str, bands: int, k: int, j: int) -> str:
        known: dict[str, str] = {}

        def meaning(token: re.Match[str]) -> str:
            symbol, row, column, whole = token.groups()
            if whole:
                return self._full_name(whole, owner)
            if symbol in ("k", "j"):
                return str((k if symbol == "k" else j) + 1)
            if not symbol:
                return token[0]
            target = self.areas[self._full_name(symbol, owner)]
            return _select(target, row or "k", column or "j", bands, k, j, sheet)

        return _TOKEN.sub(lambda t: known.get(t[0]) or known.setdefault(t[0], meaning(t)), template)

    def names_used(self, block: Block) -> Iterator[tuple[str, str]]:
        """The names that a block's formulas refer to, each with its row index."""
        for template in [block.formula] if isinstance(block.formula, str) else block.formula:
            for symbol, row, _, whole in _TOKEN.findall(template):
                if (symbol or whole) not in ("", "k", "j"):
                    yield (
                        self._full_name(symbol or whole, block.name),
                        row or ("k" if symbol else ":"),
                    )

    def _full_name(self, symbol: str, owner: str) -> str:
        short_for = f"{owner.partition('_')[0]}_{symbol}"
        known = [name for name in (short_for, symbol) if name in self.areas]
        if len(known) != 1:
            trouble = "ambiguous" if known else "unknown"
            raise ValueError(f"{trouble} symbol {symbol} in {owner or 'a condition'}")
        return known[0]


def _select(target: Area, row: str, column: str, bands: int, k: int, j: int, home: str) -> str:
    def pick(index: str, size: int) -> tuple[int, int]:
        if index == ":":
            return 0, size
        position = {"k": k, "j": j}[index] if index in ("k", "j") else int(index) - 1
        if size > 1 and not 0 <= position < size:
            raise ValueError(f"index {index} lies outside {target}")
        return (position if size > 1 else 0), 1

    moves_down = row == "k-1" or (row == "k" and (target.height > 1 or bands == 1))
    if moves_down:
        height, remainder = divmod(target.height, bands)
        if remainder:
            raise ValueError(f"{target} does not match {bands} rows")
        top = (k - (row == "k-1")) * height
    else:
        top, height = pick(row, target.height)
    left, width = pick(column, target.width)
    area = Area(target.sheet, target.row + top, target.column + left, height, width)
    address = area.address(fix_rows=not moves_down, fix_columns=not moves_down)
    return address if area.sheet == home else f"'{area.sheet}'!{address}"
