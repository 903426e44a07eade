"""Everything in a workbook but its cells and their names, built by openpyxl."""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.formatting.rule import Rule
from openpyxl.worksheet.cell_range import MultiCellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from xlgen.addresses import column_letters
from xlgen.rules import Choice, Interval, Text
from xlgen.xlsx import charts
from xlgen.xlsx.description import Area, Block, Sheet, Style
from xlgen.xlsx.resolve import Resolver, quote
from xlgen.xlsx.styles import Styles

_PIXELS_PER_CHARACTER = 7
_A4 = 9
# Wider tables print across several pages and stay legible.
_PIXELS_PER_PAGE = 1900
# A screenful of columns to the right is as white as the rest.
_MARGIN_COLUMNS, _MARGIN_WIDTH = 20, 9.14
_ROWS_PER_SCREEN = 25


def build_skeleton(
    sheets: Sequence[Sheet], resolver: Resolver, title: str
) -> tuple[io.BytesIO, dict[Style, int]]:
    """A saved package with empty sheets, and the id that it gave each style."""
    book = Workbook()
    styles = Styles(book)
    book.remove(book.worksheets[0])
    book.properties.title, book.properties.creator = title, "xlgen"
    book.views[0].tabRatio = 800
    blocks = {block.name: block for sheet in sheets for block in sheet.blocks}
    for sheet in sheets:
        page = book.create_sheet(sheet.title)
        _size_columns(page, sheet, styles)
        _lay_out(page, sheet)
        # LibreOffice prints even a hidden sheet if it has a print area.
        if not sheet.hidden:
            _set_up_printing(page, sheet)
        for block in sheet.blocks:
            if block.rule:
                page.add_data_validation(_validation(block))
        if sheet.formula_warning:
            page.add_data_validation(_formula_guard(sheet))
        for area, condition, style in sheet.highlights:
            test = resolver.condition(condition, area)
            rule = Rule("expression", styles.highlight_id(style), formula=[test])
            page.conditional_formatting.add(area.address(), rule)
        for chart in sheet.charts:
            page.add_chart(charts.draw(chart, sheet, blocks))
    style_ids = {b.style: styles.cell_id(b.style) for sheet in sheets for b in sheet.blocks}
    saved = io.BytesIO()
    # Unlike `book.save`, this does not compress what is about to be read again.
    ExcelWriter(book, ZipFile(saved, "w")).save()
    return saved, style_ids


def _size_columns(page: Worksheet, sheet: Sheet, styles: Styles) -> None:
    def size(first: int, last: int, width: float, hidden: bool = False) -> None:
        dimension = page.column_dimensions[column_letters(first)]
        dimension.min, dimension.max, dimension.width, dimension.hidden = first, last, width, hidden
        dimension._style = styles.paper  # type: ignore[attr-defined]

    beyond = max(sheet.widths) + 1
    for pixels, run in groupby(range(1, beyond), sheet.widths.get):
        if pixels is not None:
            alike = list(run)
            size(alike[0], alike[-1], round(pixels / _PIXELS_PER_CHARACTER, 2) or 10, not pixels)
    size(beyond, beyond + _MARGIN_COLUMNS - 1, _MARGIN_WIDTH)


def _lay_out(page: Worksheet, sheet: Sheet) -> None:
    page.sheet_properties.tabColor = sheet.tab_color
    if sheet.hidden:
        page.sheet_state = "hidden"
    page.sheet_view.showGridLines = False
    # A fixed default spares LibreOffice measuring every row after each recalculation.
    page.sheet_format.customHeight = True
    page.merged_cells = MultiCellRange(" ".join(area.address() for area in sheet.merges))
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
    page.page_setup.orientation = "portrait" if sheet.portrait else "landscape"
    page.page_setup.paperSize = _A4
    last = sheet.last_printed
    width = sum(sheet.widths.get(c, 0) for c in range(1, last.last_column + 1)) if last else 0
    page.page_setup.fitToWidth = (width or sum(sheet.widths.values())) // _PIXELS_PER_PAGE + 1
    page.page_setup.fitToHeight = int(sheet.one_page)
    page.page_margins = PageMargins(left=0.4, right=0.4, top=0.5, bottom=0.7, footer=0.3)
    page.oddFooter.center.text = "&A  &P / &N"  # type: ignore[union-attr]
    page.oddFooter.left.text = sheet.print_note  # type: ignore[union-attr]
    if last:
        page.print_area = Area("", 1, 1).through(last).address()
    rows, columns = sheet.frozen
    if rows:
        page.print_title_rows = f"1:{rows}"
    if columns:
        page.print_title_cols = f"A:{column_letters(columns)}"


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
            # A list that formulas fill is only an offer, and formulas check what is entered.
            validation.showErrorMessage = bool(options)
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
    areas = _joined([block.area for block in sheet.blocks if block.formula])
    return DataValidation(
        sqref=" ".join(area.address() for area in areas),
        type="custom",
        formula1="1=0",
        errorStyle="warning",
        showErrorMessage=True,
        error=sheet.formula_warning,
    )


def _joined(areas: list[Area]) -> Iterator[Area]:
    """Those that stand side by side become one."""
    ordered = sorted(areas, key=lambda area: (area.row, area.height, area.column))
    run, *rest = ordered
    for area in rest:
        if (area.row, area.height, area.column) == (run.row, run.height, run.last_column + 1):
            run = run.through(area)
        else:
            yield run
            run = area
    yield run
