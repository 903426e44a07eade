"""Everything in a workbook but its cells, built by openpyxl."""

import io
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.utils import get_column_letter
from openpyxl.utils.indexed_list import IndexedList
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from xlgen.rules import Choice, Interval, Text
from xlgen.xlsx import charts
from xlgen.xlsx.description import Area, Block, Highlight, Sheet, Style
from xlgen.xlsx.resolve import Resolver, quote

_PIXELS_PER_CHARACTER = 7
_A4 = 9
# Beyond the ids that openpyxl gives to cells' formats.
_CONDITIONAL_FORMAT_ID = 400
# Wider tables print across several pages and stay legible.
_PIXELS_PER_PAGE = 1900
# Print titles make LibreOffice draw page breaks, for the wrong paper, on every sheet. A fill hides
# them, so every column is white, and so is a screenful of columns to the right.
_PAPER = PatternFill("solid", fgColor="FFFFFFFF")
_MARGIN_COLUMNS, _MARGIN_WIDTH = 20, 9.14
_ROWS_PER_SCREEN = 25


def build_skeleton(
    sheets: Sequence[Sheet], resolver: Resolver, title: str
) -> tuple[io.BytesIO, dict[Style, int]]:
    """A saved package with empty sheets, and the id that it gave each style."""
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.title, book.properties.creator = title, "xlgen"
    book.views[0].tabRatio = 800
    # On the theme's scheme, Japanese Excel would swap this font and so widen every column.
    plain = _font("000000", 11, False, False)
    book._fonts = IndexedList([plain])  # type: ignore[attr-defined]
    book._named_styles["Normal"].font = plain  # type: ignore[attr-defined]
    blocks = {block.name: block for sheet in sheets for block in sheet.blocks}
    style_ids: dict[Style, int] = {}
    format_ids: dict[str, int] = defaultdict(count(_CONDITIONAL_FORMAT_ID).__next__)
    for sheet in sheets:
        page = book.create_sheet(sheet.title)
        _lay_out(page, sheet)
        _set_up_printing(page, sheet)
        for block in sheet.blocks:
            if block.style not in style_ids:
                style_ids[block.style] = _register(page, block.style)
            if block.rule:
                page.add_data_validation(_validation(block))
        if sheet.formula_warning:
            page.add_data_validation(_formula_guard(sheet))
        for highlight in sheet.highlights:
            format_id = format_ids[highlight.style.number_format]
            rule = _rule(highlight, resolver, format_id)
            page.conditional_formatting.add(highlight.area.address(), rule)
        for chart in sheet.charts:
            page.add_chart(charts.draw(chart, sheet, blocks))
    for name, area in sorted(resolver.areas.items()):
        book.defined_names[name] = DefinedName(name, attr_text=area.absolute())
    saved = io.BytesIO()
    book.save(saved)
    return saved, style_ids


def _lay_out(page: Worksheet, sheet: Sheet) -> None:
    page.sheet_properties.tabColor = sheet.tab_color
    page.sheet_view.showGridLines = False
    # A fixed default spares LibreOffice measuring every row after each recalculation.
    page.sheet_format.customHeight = True
    for column, pixels in sheet.widths.items():
        dimension = page.column_dimensions[get_column_letter(column)]
        dimension.width = round(pixels / _PIXELS_PER_CHARACTER, 2) or 10
        dimension.hidden, dimension.fill = not pixels, _PAPER
    beyond = max(sheet.widths) + 1
    margin = page.column_dimensions[get_column_letter(beyond)]
    margin.min, margin.max, margin.fill = beyond, beyond + _MARGIN_COLUMNS - 1, _PAPER
    margin.width = _MARGIN_WIDTH
    for area in sheet.merges:
        page.merged_cells.add(area.address())
    rows, columns = sheet.frozen
    if sheet.filtered:
        page.auto_filter.ref = sheet.filtered.address()
    page.freeze_panes = Area(sheet.title, rows + 1, columns + 1).address()
    if opened := sheet.selected or next((b.area for b in sheet.blocks if b.rule), None):
        selection = page.sheet_view.selection[-1]
        selection.activeCell = selection.sqref = opened._replace(height=1, width=1).address()
        if page.sheet_view.pane and opened.row > _ROWS_PER_SCREEN:
            page.sheet_view.pane.topLeftCell = Area("", opened.row - 5, columns + 1).address()


def _set_up_printing(page: Worksheet, sheet: Sheet) -> None:
    page.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    page.page_setup.orientation, page.page_setup.paperSize = "landscape", _A4
    last = sheet.last_printed
    width = sum(sheet.widths.get(c, 0) for c in range(1, last.last_column + 1)) if last else 0
    page.page_setup.fitToWidth = (width or sum(sheet.widths.values())) // _PIXELS_PER_PAGE + 1
    page.page_setup.fitToHeight = int(sheet.one_page)
    page.page_margins = PageMargins(left=0.4, right=0.4, top=0.5, bottom=0.7, footer=0.3)
    page.oddFooter.center.text = "&A  &P / &N"  # type: ignore[union-attr]
    page.oddFooter.left.text = sheet.print_note  # type: ignore[union-attr]
    if not sheet.prints:
        # A file cannot exclude a visible sheet from printing, but an empty cell prints nothing.
        page.print_area = Area("", 1, max(sheet.widths) + _MARGIN_COLUMNS).address()
        return
    if last:
        page.print_area = Area("", 1, 1).through(last).address()
    rows, columns = sheet.frozen
    if rows:
        page.print_title_rows = f"1:{rows}"
    if columns:
        page.print_title_cols = f"A:{get_column_letter(columns)}"


def _register(page: Worksheet, style: Style) -> int:
    cell = Cell(page, row=1, column=1)
    cell.font = _font(style.color, style.size, style.bold, style.italic)
    cell.number_format = style.number_format
    cell.alignment = Alignment(
        horizontal=style.align,
        vertical="center",
        wrap_text=style.fit == "wrap",
        shrink_to_fit=style.fit == "shrink",
    )
    cell.fill = PatternFill("solid", fgColor=f"FF{style.fill}") if style.fill else _PAPER
    if style.border:
        cell.border = _box(style.border)
    return cell.style_id


@cache
def _font(color: str, size: float, bold: bool, italic: bool) -> Font:
    return Font(name="Calibri", family=2, color=f"FF{color}", size=size, b=bold, i=italic)


@cache
def _box(color: str) -> Border:
    side = Side("thin", color=f"FF{color}")
    return Border(left=side, right=side, top=side, bottom=side)


def _validation(block: Block) -> DataValidation:
    validation = DataValidation(
        sqref=block.area.address(),
        allow_blank=True,
        showErrorMessage=True,
        error=block.rule_message,
    )
    match block.rule:
        case Choice(options, source):
            validation.type = "list"
            validation.formula1 = source or quote(",".join(map(str, options)))
        case Text(longest):
            validation.type, validation.operator = "textLength", "lessThanOrEqual"
            validation.formula1 = str(longest)
        case Interval(low, high, whole):
            validation.type = "whole" if whole else "decimal"
            validation.operator, validation.imeMode = "between", "off"
            validation.formula1, validation.formula2 = f"{low:.15G}", f"{high:.15G}"
    return validation


def _formula_guard(sheet: Sheet) -> DataValidation:
    """Asks before anything is typed over a formula. Filling and pasting go on as ever."""
    return DataValidation(
        sqref=" ".join(block.area.address() for block in sheet.blocks if block.formula),
        type="custom",
        formula1="1=0",
        errorStyle="warning",
        showErrorMessage=True,
        error=sheet.formula_warning,
    )


def _rule(highlight: Highlight, resolver: Resolver, format_id: int) -> Rule:
    style, area = highlight.style, highlight.area
    change = DifferentialStyle()
    if style.number_format != "General":
        change.numFmt = NumberFormat(format_id, style.number_format)
    else:
        change.font = Font(color=f"FF{style.color}", b=style.bold)
    if style.fill:
        change.fill = PatternFill("solid", bgColor=f"FF{style.fill}")
    condition = resolver.condition(highlight.condition, area)
    return Rule(type="expression", formula=[condition], dxf=change)
