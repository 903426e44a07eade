"""Has LibreOffice work out every array formula before the first edit.

It loads their cells as still to be worked out, but trusts the stored values of the cells that read
them. An edit's effect stops at a cell that is already waiting, so those readers would go stale.
One cell here reads all the arrays, and a conditional format that never applies reads that cell as
soon as a banner or an input is on screen.
"""

from xlgen.layout import theme
from xlgen.layout.page import BANNER_ROW, Calc
from xlgen.parts.book import Book


def probe(book: Book) -> Calc:
    """Call this once every array formula has been placed."""
    pages = book.pages.values()
    arrays = [b.name for page in pages for b in page.sheet.blocks if b.array_rows or b.array_cells]
    content = Calc("arrays_read", f"0*COUNT({','.join(arrays)})", 0, array_rows=1)
    for page in pages:
        # A frozen banner is always on screen. The format on Data's cells would also make
        # LibreOffice work an edit out twice.
        scrolls = page.sheet.frozen[0] < BANNER_ROW
        inputs = [block.area for block in page.sheet.blocks if block.rule and scrolls]
        for area in (page.area(BANNER_ROW, 1), *inputs):
            page.highlight(area, f"{content}>0", theme.ALERT)
    return content
