"""Has LibreOffice work out every array formula and shared formula before the first edit.

It loads their cells as still to be worked out, but trusts the stored values of the cells that read
them. An edit's effect stops at a cell that is already waiting, so those readers would go stale.
One cell here reads them all, and a conditional format that never applies reads that cell as soon as
a banner or an input's label is on screen.
"""

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.layout.page import BANNER_ROW, Calc
from xlgen.xlsx.description import Block

# Excel allows a function 255, and each category has several arrays.
_MOST_ARGUMENTS = 250


def wake_arrays(book: Book) -> None:
    """Call this once every other formula has been placed."""
    waiting = [b.name for sheet in book.placed() for b in sheet.blocks if _is_waiting(b)]
    if not waiting:
        return
    groups = (waiting[at : at + _MOST_ARGUMENTS] for at in range(0, len(waiting), _MOST_ARGUMENTS))
    counts = [f"0*COUNT({','.join(group)})" for group in groups]
    content = Calc("arrays_read", counts, [0] * len(counts), array="rows")
    book.section("alerts").add(content)
    for page in book.pages.values():
        # A frozen banner is always on screen. On an input's own cell, the format would make
        # LibreOffice work each edit out twice, so it goes on the label to the left.
        scrolls = page.sheet.frozen[0] < BANNER_ROW
        labels = [
            block.area._replace(column=block.area.column - 1, width=1)
            for block in page.sheet.blocks
            if block.rule and scrolls and block.area.column > 1
        ]
        banner = page.area(BANNER_ROW, 1)._replace(width=max(page.sheet.widths))
        for area in (banner, *labels):
            page.highlight(area, f"SUM({content})>0", theme.ALERT)


def _is_waiting(block: Block) -> bool:
    return bool(block.formula and (block.array_rows or _may_be_shared(block)))


def _may_be_shared(block: Block) -> bool:
    """The formulas among Data's rows are left out, since users delete those."""
    is_filled_down = block.area.height > 1 and (block.by_column or isinstance(block.formula, str))
    return is_filled_down and not (block.array_rows or block.under)
