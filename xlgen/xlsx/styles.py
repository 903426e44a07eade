"""Gives a workbook's styles their ids.

openpyxl finds a font or a fill in its lists by hashing every attribute, which takes longer than
writing the cells that use it. So each is looked up once.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.cell_style import StyleArray
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.utils.indexed_list import IndexedList

from xlgen.xlsx.description import Style

# Beyond the ids that openpyxl gives to cells' formats.
_CONDITIONAL_FORMAT_ID = 400
_WHITE = "FFFFFF"


class Styles:
    def __init__(self, book: Any) -> None:
        """`book` is a new Workbook, whose lists of styles openpyxl keeps private."""
        self._book = book
        # On the theme's scheme, Japanese Excel would swap this font and so widen every column.
        plain = _font("000000", 11, False, False)
        self._book._fonts = IndexedList([plain])
        self._book._named_styles["Normal"].font = plain
        self._scratch = Cell(book.worksheets[0], row=1, column=1)
        self._id = cache(self._listed)
        self._number_formats: dict[str, int] = {}
        self.cell_id, self.highlight_id = cache(self._cell_id), cache(self._highlight_id)
        # Print titles make LibreOffice draw page breaks, for the wrong paper, on every sheet. A
        # fill hides them, so every column is white.
        self.paper = StyleArray()
        self.paper.fillId = self._id("_fills", _fill, _WHITE)

    def _listed(self, among: str, make: Callable[..., object], *details: object) -> int:
        return int(getattr(self._book, among).add(make(*details)))

    def _cell_id(self, style: Style) -> int:
        ids = self._scratch._style = StyleArray()  # type: ignore[attr-defined]
        ids.fontId = self._id("_fonts", _font, style.color, style.size, style.bold, style.italic)
        ids.alignmentId = self._id("_alignments", _alignment, style.align, style.fit, style.at_top)
        ids.fillId = self._id("_fills", _fill, style.fill or _WHITE)
        ids.borderId = self._id("_borders", _box, style.border) if style.border else 0
        self._scratch.number_format = style.number_format
        return self._scratch.style_id

    def _highlight_id(self, style: Style) -> int:
        change, formats = DifferentialStyle(), self._number_formats
        if style.number_format != "General":
            number = formats.setdefault(style.number_format, _CONDITIONAL_FORMAT_ID + len(formats))
            change.numFmt = NumberFormat(number, style.number_format)
        else:
            change.font = Font(color=f"FF{style.color}", b=style.bold)
        if style.fill:
            change.fill = PatternFill("solid", bgColor=f"FF{style.fill}")
        if style.border == _WHITE:
            # LibreOffice would save a white line here as a black one, so the line is removed.
            change.border = Border(left=Side(), right=Side(), top=Side(), bottom=Side())
        elif style.border:
            change.border = _box(style.border)
        return int(self._book._differential_styles.add(change))


def _font(color: str, size: float, bold: bool, italic: bool) -> Font:
    return Font(name="Calibri", family=2, color=f"FF{color}", size=size, b=bold, i=italic)


def _alignment(align: Any, fit: str, at_top: bool) -> Alignment:
    vertical: Any = "top" if at_top else "center"
    return Alignment(align, vertical, wrap_text=fit == "wrap", shrink_to_fit=fit == "shrink")


def _fill(color: str) -> PatternFill:
    return PatternFill("solid", fgColor=f"FF{color}")


def _box(color: str) -> Border:
    side = Side("thin", color=f"FF{color}")
    return Border(left=side, right=side, top=side, bottom=side)
