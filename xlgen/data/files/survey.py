"""What calamine does not tell about a sheet: how far its values reach, and what is hidden.

Calamine holds a sheet as a full rectangle and aborts the process if memory runs out, so the reach
must be known before it starts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import dirname, join, normpath
from xml.etree.ElementTree import fromstring
from xml.parsers import expat
from zipfile import ZipFile

from xlgen.addresses import column_number

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d+)"')
_FILLED_CELL = re.compile(rb'c\s(?:[^<>]*\s)?r="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>(?!\s*</)')
_HIDDEN = re.compile(rb'<(?:\w+:)?(col|row)(\s[^<>]*\b(?:hidden="(?:1|true)"|width="0")[^<>]*)>')
_ATTRIBUTE = re.compile(rb'\s(min|max|r)="(\d+)"')
_CHUNK, _OVERLAP = 1 << 22, 1000
_SURVEYED_ANYWAY = 1 << 20

# The top left cell and the bottom right one, each as (row, column).
Merge = tuple[tuple[int, int], tuple[int, int]]


@dataclass
class Survey:
    """Rows and columns count from 0."""

    # From A1 to the furthest value.
    height: int = 0
    width: int = 0
    filled: int = 0
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)

    def reach(self, height: int, width: int, cells: int = 1) -> None:
        self.height, self.width = max(self.height, height), max(self.width, width)
        self.filled += cells


def xlsx_parts(package: ZipFile) -> dict[str, str]:
    """Each sheet's part, by its title."""
    book = next((name for name in package.namelist() if name.endswith("workbook.xml")), None)
    if book is None:
        return {}
    folder = dirname(book)
    links = fromstring(package.read(join(folder, "_rels/workbook.xml.rels")))
    targets = {link.get("Id"): normpath(join(folder, link.get("Target", ""))) for link in links}
    return {
        sheet.attrib["name"]: targets[value].lstrip("/")
        for sheet in fromstring(package.read(book)).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _chunks(package: ZipFile, part: str) -> Iterator[bytes]:
    """Pieces that overlap, so that each tag is whole in one of them."""
    with package.open(part) as content:
        chunk = b""
        while fresh := content.read(_CHUNK):
            chunk = chunk[-_OVERLAP:] + fresh
            yield chunk


def xlsx_reach(package: ZipFile, part: str, most_cells: int) -> Survey:
    survey, size = Survey(), package.getinfo(part).file_size
    with package.open(part) as content:
        stated = _DIMENSION.search(content.read(2000))
    # The stated size counts formatted cells too, but spares a large, dense sheet a second pass.
    if stated and size > _SURVEYED_ANYWAY:
        height, width = int(stated[2]), column_number(stated[1].decode())
        if height * width <= min(size // 4, most_cells):
            return Survey(height, width, height * width)
    for chunk in _chunks(package, part):
        if cells := _FILLED_CELL.findall(chunk):
            letters, rows = map(set, zip(*cells, strict=True))
            width = max(column_number(each.decode()) for each in letters)
            survey.reach(max(map(int, rows)), width, len(cells))
    return survey


def xlsx_hidden(package: ZipFile, part: str) -> Survey:
    survey = Survey()
    for chunk in _chunks(package, part):
        is_worth_it = b' hidden="1' in chunk or b' hidden="t' in chunk or b' width="0"' in chunk
        for tag, attributes in _HIDDEN.findall(chunk) if is_worth_it else ():
            given = {key: int(value) for key, value in _ATTRIBUTE.findall(attributes)}
            if tag == b"col":
                survey.hidden_columns.append(range(given[b"min"] - 1, given[b"max"]))
            elif b"r" in given:
                survey.hidden_rows.append(range(given[b"r"] - 1, given[b"r"]))
    return survey


def ods_surveys(package: ZipFile) -> dict[str, Survey]:
    surveys: dict[str, Survey] = {}
    survey, rows, column, declared = Survey(), range(0), 0, 0

    def start(tag: str, given: dict[str, str]) -> None:
        nonlocal survey, rows, column, declared
        if tag in ("table:table-cell", "table:covered-table-cell"):
            repeated = int(given.get("table:number-columns-repeated", 1))
            if "office:value-type" in given:
                survey.reach(rows.stop, column + repeated)
                down = int(given.get("table:number-rows-spanned", 1)) - 1
                across = int(given.get("table:number-columns-spanned", 1)) - 1
                if down or across:
                    corner = (rows.start + down, column + across)
                    survey.merges.append(((rows.start, column), corner))
            column += repeated
            return
        is_hidden = given.get("table:visibility", "visible") != "visible"
        if tag == "table:table-row":
            rows = range(rows.stop, rows.stop + int(given.get("table:number-rows-repeated", 1)))
            survey.hidden_rows += [rows] * is_hidden
            column = 0
        elif tag == "table:table-column":
            columns = range(declared, declared + int(given.get("table:number-columns-repeated", 1)))
            survey.hidden_columns += [columns] * is_hidden
            declared = columns.stop
        elif tag == "table:table":
            survey, rows, declared = Survey(), range(0), 0
            surveys[given.get("table:name", "")] = survey

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with package.open("content.xml") as content:
        parser.ParseFile(content)
    return surveys
