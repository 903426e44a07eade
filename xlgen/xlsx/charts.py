"""Native scatter charts, with their points stored so that previews can draw them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

from openpyxl.chart import ScatterChart
from openpyxl.chart.axis import ChartLines, NumericAxis
from openpyxl.chart.data_source import (
    AxDataSource,
    NumData,
    NumDataSource,
    NumFmt,
    NumRef,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
    RichTextProperties,
)

from xlgen.xlsx.description import Area, Axis, Block, Chart, Lettering, Part, Series, Sheet
from xlgen.xlsx.rows import escape

_ROW_PIXELS = 20
_EMU_PER_POINT = 12_700
# A quarter turn, in sixty-thousandths of a degree.
_UPWARDS = -90 * 60_000
_INK, _AXIS, _GRID = "1F2933", "9AA5B1", "E4E7EB"
_NO_POINTS_YET = re.compile(r"<f>([^<]+)</f><numCache>.*?(?=</numCache>)")


def draw(chart: Chart, sheet: Sheet, blocks: Mapping[str, Block]) -> ScatterChart:
    def reference(name: str | Part) -> NumRef:
        area, values = _cells(name, blocks)
        return NumRef(area.absolute(), NumData(formatCode="General", ptCount=len(values)))

    drawn = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    if chart.title:
        drawn.title = _title(chart.title, size=11, bold=True)
    drawn.roundedCorners = False
    drawn.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=_line(_GRID, 0.75))
    _set_axis(cast(NumericAxis, drawn.x_axis), chart.x)
    _set_axis(drawn.y_axis, chart.y)
    drawn.x_axis.axPos = "b"
    for series in chart.series:
        drawn.series.append(_series(series, reference(series.x), reference(series.y)))
        _label(drawn.series[-1], series, blocks)
        if series.bars:
            drawn.series[-1].errBars = _bars(series.color, *map(reference, series.bars))
    unlisted = [
        LegendEntry(i, delete=True)
        for i, s in enumerate(chart.series)
        if s.beside or not (s.label or s.live_label)
    ]
    legend = Legend(legendPos="b", legendEntry=unlisted, overlay=False, txPr=_text_style(10))
    drawn.legend = legend if len(unlisted) < len(chart.series) else None
    area = chart.area
    drawn.layout = _plot_area(chart, sheet, has_legend=drawn.legend is not None)
    if chart.transparent:
        _make_transparent(drawn)
    drawn.anchor = TwoCellAnchor(
        _from=AnchorMarker(col=area.column - 1, row=area.row - 1),
        to=AnchorMarker(col=area.last_column, row=area.last_row),
    )
    return drawn


def _make_transparent(drawn: ScatterChart) -> None:
    clear = GraphicalProperties(noFill=True, ln=LineProperties(noFill=True))
    drawn.graphical_properties = drawn.plot_area.spPr = clear
    for axis in (drawn.x_axis, drawn.y_axis):
        axis.spPr = clear
        _set_to_none(axis, "majorTickMark")
        _set_to_none(axis, "minorTickMark")


def _bars(color: str, left: NumRef, right: NumRef) -> ErrorBars:
    return ErrorBars(
        errDir="x",
        errValType="cust",
        noEndCap=True,
        minus=NumDataSource(numRef=left),
        plus=NumDataSource(numRef=right),
        spPr=GraphicalProperties(ln=_line(color, 1.5)),
    )


def plotted_values(sheets: Sequence[Sheet]) -> dict[str, list[float]]:
    """What every chart draws, by the address of its cells as the XML has it."""
    blocks = {block.name: block for sheet in sheets for block in sheet.blocks}
    every = (series for sheet in sheets for chart in sheet.charts for series in chart.series)
    drawn = (named for series in every for named in (series.x, series.y, *(series.bars or ())))
    plotted = (_cells(named, blocks) for named in drawn)
    return {escape(area.absolute()): cells for area, cells in plotted}


def with_points(saved: bytes, values: Mapping[str, list[float]]) -> bytes:
    """A chart as openpyxl saved it, with its points put in. openpyxl makes an object of each."""

    def filled(empty: re.Match[str]) -> str:
        points = enumerate(values[empty[1]])
        shown = (f'<pt idx="{i}"><v>{v!r}</v></pt>' for i, v in points if math.isfinite(v))
        return empty[0] + "".join(shown)

    return _NO_POINTS_YET.sub(filled, saved.decode()).encode()


def _cells(named: str | Part, blocks: Mapping[str, Block]) -> tuple[Area, list[Any]]:
    name, row, column = Part(named) if isinstance(named, str) else named
    area, values = blocks[name].area, blocks[name].values
    if row is not None:
        area, values = area._replace(row=area.row + row, height=1), values[[row]]
    if column is not None:
        area, values = area._replace(column=area.column + column, width=1), values[:, [column]]
    return area, values.ravel().tolist()


def _label(drawn: XYSeries, series: Series, blocks: Mapping[str, Block]) -> None:
    if series.live_label:
        area, (value,) = _cells(series.live_label, blocks)
        text = value if isinstance(value, str) else f"{value:.10g}"
        stored = StrData(ptCount=1, pt=[StrVal(idx=0, v=text)])
        drawn.tx = SeriesLabel(strRef=StrRef(f=area.absolute(), strCache=stored))
    else:
        drawn.tx = SeriesLabel(v=series.label or " ")
    if series.beside:
        drawn.dLbls = DataLabelList(
            dLblPos=series.beside,
            txPr=_lettered(series.lettering),
            spPr=GraphicalProperties(solidFill="FFFFFF") if series.lettering.boxed else None,
            showSerName=True,
            showVal=False,
            showCatName=False,
            showLegendKey=False,
            showPercent=False,
            showBubbleSize=False,
        )


def _plot_area(chart: Chart, sheet: Sheet, has_legend: bool) -> Layout:
    """Fixed margins in pixels: left to itself, the plot shrinks and shifts with its labels."""
    area = chart.area
    width = sum(sheet.widths[column] for column in range(area.column, area.last_column + 1))
    height = sum(sheet.heights.get(row, _ROW_PIXELS) for row in range(area.row, area.last_row + 1))
    usual = 60, 18, 46 if chart.title else 12, 78 if has_legend else 48
    left, right, top, bottom = chart.margins or usual
    return Layout(
        ManualLayout(
            layoutTarget="inner",
            xMode="edge",
            yMode="edge",
            x=left / width,
            y=top / height,
            w=1 - (left + right) / width,
            h=1 - (top + bottom) / height,
        )
    )


def _series(series: Series, x: NumRef, y: NumRef) -> XYSeries:
    marker = Marker(symbol=series.marker or "none")
    if series.marker:
        marker.size = round(series.size)
        marker.spPr = GraphicalProperties(solidFill=series.color, ln=_line(series.color, 0.5))
    line = LineProperties(noFill=True)
    if series.line:
        line = _line(series.color, series.size)
        line.prstDash = series.line
    return XYSeries(
        xVal=AxDataSource(numRef=x),
        yVal=NumDataSource(numRef=y),
        spPr=GraphicalProperties(ln=line),
        marker=marker,
        smooth=False,
    )


def _set_axis(drawn: NumericAxis, axis: Axis) -> None:
    if axis.title:
        drawn.title = _title(axis.title, size=10, bold=False)
    # openpyxl's default makes Excel hide the axis.
    drawn.delete = False
    drawn.scaling.min, drawn.scaling.max, drawn.majorUnit = axis.low, axis.high, axis.unit
    drawn.scaling.logBase = 10 if axis.logarithmic else None
    drawn.crosses = "min"
    drawn.tickLblPos = "low"
    if not axis.numbered:
        _set_to_none(drawn, "tickLblPos")
    drawn.numFmt = NumFmt(formatCode=axis.number_format, sourceLinked=False)
    gridlines = ChartLines(GraphicalProperties(ln=_line(_GRID, 0.5)))
    drawn.majorGridlines = gridlines if axis.gridlines else None
    drawn.spPr = GraphicalProperties(ln=_line(_AXIS, 0.75))
    drawn.txPr = _text_style(10)


def _set_to_none(element: object, attribute: str) -> None:
    """openpyxl takes the value "none" for no value at all, which leaves the default in force."""
    vars(element)[attribute] = "none"


def _line(color: str, points: float) -> LineProperties:
    return LineProperties(solidFill=color, w=round(points * _EMU_PER_POINT))


def _font(size: int, bold: bool = False) -> CharacterProperties:
    return CharacterProperties(sz=size * 100, b=bold, solidFill=_INK)


def _text_style(size: int) -> RichText:
    return RichText(p=[Paragraph(pPr=ParagraphProperties(defRPr=_font(size)), r=[])])


def _lettered(lettering: Lettering) -> RichText:
    font = CharacterProperties(sz=lettering.size * 100, b=lettering.bold, solidFill=lettering.color)
    body = RichTextProperties(rot=_UPWARDS * lettering.turned, vert="horz")
    _set_to_none(body, "wrap")
    return RichText(bodyPr=body, p=[Paragraph(pPr=ParagraphProperties(defRPr=font), r=[])])


def _title(text: str, size: int, bold: bool) -> Title:
    run = RegularTextRun(rPr=_font(size, bold), t=text)
    return Title(tx=Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False)
