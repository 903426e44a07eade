"""Turns the names in formula templates into addresses.

This is the only notation that templates have. Functions are upper case and names are lower case.
With k and j the row and column within the block:

    eta           a whole named area, written as its defined name if it has one
    [sgd_z]       the matching cell; a single row or column is repeated, as in NumPy
    [sgd_w(k-1)]  the cell above that; and (:k-1) is all such cells so far
    [sgd_w(k,2)]  a row and a column: each is k, j, a number from 1, a run such as 2:5, or : for all
    [k], [j]      those numbers themselves

An area several times as tall as the block matches it band by band. In a conditional format,
@ is the cell under test.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import starmap

from xlgen.xlsx.description import Area, Block, Sheet

_TOKEN = re.compile(r'"[^"]*"|\[(\w+)(?:\(([^),]+)(?:,([^)]+))?\))?\]|\b([a-z][a-z0-9_]*)\b')
_DIFFERS_BY_ROW = re.compile(r"\[k\]|,k\)\]|\(:k-1")
_RELATIVE_CELL = re.compile(r"(?<![$\w])[A-Z]{1,3}\d+\b")
_LONGEST_STRING = 250


def quote(text: str) -> str:
    """A text as a formula expression, in pieces short enough for Excel."""
    pieces = [text[at : at + _LONGEST_STRING] for at in range(0, len(text) or 1, _LONGEST_STRING)]
    return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


def names_used(*templates: str) -> Iterator[tuple[str, str]]:
    """The names that templates refer to, each with its row index."""
    for template in templates:
        for name, row, _, whole in _TOKEN.findall(template):
            if (name or whole) not in ("", "k", "j"):
                yield name or whole, row or ("k" if name else ":")


def names_spelled(*templates: str) -> set[str]:
    """The names that stand in templates for a whole area, with no brackets."""
    return {whole for template in templates for *_, whole in _TOKEN.findall(template) if whole}


class Resolver:
    """Knows where every name in a workbook lies."""

    def __init__(self, sheets: Iterable[Sheet]) -> None:
        self.areas: dict[str, Area] = {}
        self.unnamed: set[str] = set()
        self._parsed = cache(self._parse)
        for sheet in sheets:
            self.unnamed.update(sheet.unnamed)
            named = [(block.name, block.area) for block in sheet.blocks if block.name]
            for name, area in [*named, *sheet.spans.items()]:
                if name in self.areas:
                    raise ValueError(f"the name {name} is defined twice")
                self.areas[name] = area

    def formula(self, block: Block, k: int, j: int) -> str:
        """The formula in row (or band) k and column j of a block, counted from 0."""
        bands = block.area.height // (block.array_rows or 1)
        return self._expand(block.template(k, j), block.area.sheet, bands, k, j)

    def fills_down(self, block: Block, j: int) -> bool:
        """Whether a column's first formula may be shared with the rows below it."""
        if block.array_rows or not (block.by_column or isinstance(block.formula, str)):
            return False
        template = block.template(0, j)
        moving = [self._area(name) for name, row in names_used(template) if row in ("k", "k-1")]
        # Excel does not shift a shared formula's references to another sheet.
        return not _DIFFERS_BY_ROW.search(template) and all(
            area.height == 1 or (area.height, area.sheet) == (block.area.height, block.area.sheet)
            for area in moving
        )

    def condition(self, template: str, area: Area) -> str:
        """A conditional format's test, in which `@` is the cell under test."""
        first_cell = area._replace(height=1, width=1).address()
        test = self._expand(template, area.sheet, area.height, 0, 0)
        # The test is shifted across the area, but the cells that it names must stay in column.
        return _RELATIVE_CELL.sub(r"$\g<0>", test).replace("@", first_cell)

    def _area(self, name: str) -> Area:
        if name not in self.areas:
            raise ValueError(f"a formula refers to {name}, which no sheet defines")
        return self.areas[name]

    def _expand(self, template: str, sheet: str, bands: int, k: int, j: int) -> str:
        def meaning(name: str, row: str, column: str) -> str:
            if name in ("k", "j"):
                return str((k if name == "k" else j) + 1)
            return _select(self._area(name), row, column, bands, k, j, sheet)

        form, symbols = self._parsed(template)
        return form.format(*starmap(meaning, symbols))

    def _parse(self, template: str) -> tuple[str, list[tuple[str, str, str]]]:
        """A format with a field for each bracketed symbol, and those symbols, each once."""
        symbols: dict[tuple[str, str, str], int] = {}

        def field(token: re.Match[str]) -> str:
            name, row, column, whole = token.groups("")
            if whole in self.unnamed:
                name, row, column = whole, ":", ":"
            elif whole:
                self._area(whole)
            symbol = name, row or "k", column or "j"
            return f"{{{symbols.setdefault(symbol, len(symbols))}}}" if name else token[0]

        return _TOKEN.sub(field, template.replace("{", "{{").replace("}", "}}")), list(symbols)


def _run(index: str, size: int, k: int, j: int) -> tuple[int, int]:
    """Where the rows or columns that an index picks begin, from 0, and how many they are."""
    if index in (":", ":k-1"):
        return (0, size) if index == ":" else (-1, k + 1)
    first, _, last = index.partition(":")
    start = k if first == "k" else j if first == "j" else int(first) - 1
    end = int(last) - 1 if last else start
    if size > 1 and not 0 <= start <= end < size:
        raise ValueError(f"index {index} lies outside {size} rows or columns")
    return (start if size > 1 else 0), end - start + 1


def _select(target: Area, row: str, column: str, bands: int, k: int, j: int, home: str) -> str:
    moves_down = row == "k-1" or (row == "k" and (target.height > 1 or bands == 1))
    if moves_down:
        height, remainder = divmod(target.height, bands)
        if remainder:
            raise ValueError(f"{target} does not match {bands} rows")
        top = (k - (row == "k-1")) * height
    else:
        top, height = _run(row, target.height, k, j)
    left, width = _run(column, target.width, k, j)
    area = Area(target.sheet, target.row + top, target.column + left, height, width)
    address = area.address(fix_rows=not moves_down, fix_columns=not moves_down)
    return address if area.sheet == home else f"'{area.sheet}'!{address}"
