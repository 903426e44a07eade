"""Keeps a workbook's defined names to those that its reader can use.

`verify` still has to find the other blocks after rows or columns have been inserted. So each of
them gets a cell in an index, whose formula refers to the block and shows its name. Spreadsheet
programs keep that reference up to date, just as they do a defined name.
"""

from collections.abc import Collection, Iterator, Sequence

from xlgen.layout.page import Calc
from xlgen.rules import Choice
from xlgen.xlsx.description import Sheet
from xlgen.xlsx.resolve import names_spelled


def leave_unnamed(
    visible: Sequence[Sheet], hidden: Sequence[Sheet], public: Collection[str]
) -> tuple[set[str], Calc]:
    """The names to leave undefined, and the index of those that are blocks.

    A name stays if it is `public`, if a visible sheet spells it, or if it stands for anything on
    a visible sheet but a block of formulas.
    """
    optional = {name for sheet in hidden for name in sheet.names}
    optional |= {block.name for sheet in visible for block in sheet.blocks if block.formula}
    unnamed = optional.difference(public, *map(_spelled, visible))
    # A block under a heading is found from that heading.
    blocks = (block for sheet in (*visible, *hidden) for block in sheet.blocks if not block.under)
    listed = [block.name for block in blocks if block.name in unnamed]
    entries = [f'IF(ROWS({name})>0,"{name}")' for name in listed]
    return unnamed, Calc("block_index", entries, listed)


def _spelled(sheet: Sheet) -> Iterator[str]:
    templates = [template for block in sheet.blocks for template in block.templates]
    templates += [highlight.condition for highlight in sheet.highlights]
    yield from names_spelled(*templates)
    yield from (block.rule.source for block in sheet.blocks if isinstance(block.rule, Choice))
