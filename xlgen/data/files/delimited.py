"""Reads a text file into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

from xlgen.data.files.grid import Grid, require_size
from xlgen.data.text import fold
from xlgen.errors import XlgenError

_ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252"]
# Where two would do, the one that is rarer within a cell comes first.
_DELIMITERS = "\t;|, "
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_ONE_CELL = re.compile(r'(?m)^(?:"((?:[^"\n]|"")*+)"[,;\t]*|([^;\t\n]*+)(?<!")[;\t]*)$')
_SAMPLED_LINES, _SAMPLED_CHARACTERS = 60, 500_000


def decoded(name: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding if that is a guess."""
    if encoding:
        try:
            return content.decode(encoding), ""
        except (LookupError, ValueError) as error:
            raise XlgenError(f"Cannot read {name} with --encoding {encoding}: {error}.") from error
    from charset_normalizer import from_bytes

    # The defaults suit prose: long chunks drown a few words in digits, and ○ and × count as noise.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, chunk_size=256, threshold=100)
    # Its own `best()` garbles short UTF-8 tables, such as one with μg or € in a heading.
    best = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if best is None:
        raise XlgenError(
            f"{name} is not text in UTF-8, UTF-16, Shift JIS or Windows-1252. "
            "Name its encoding with --encoding, or save it as CSV UTF-8 or xlsx."
        )
    return str(best), "" if best.encoding.startswith("utf") else best.encoding


def split(name: str, text: str, lone: Collection[str] = ()) -> Grid:
    """A first line that is one of the folded names in `lone` heads a table of one column."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    # DOS ends a file with Ctrl+Z.
    text = text.removesuffix("\x1a")
    if stated := _SEPARATOR_LINE.match(text):
        delimiter, text = stated[1], text[stated.end() - 1 :]
    elif fold(text.lstrip().partition("\n")[0]).strip('"') in lone:
        delimiter = "\t"
    else:
        text = text if lone else _unwrapped(text)
        delimiter = _delimiter(text)
    if delimiter == " ":
        text = "\n".join(line.strip(" ") for line in text.split("\n"))
    bare_lines = len(re.findall(rf"\n[{re.escape(delimiter)} ]*(?=\n)", text))
    require_size(name, text.count("\n") - bare_lines, text.count(delimiter))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    lines, line = [], 1
    # In sentences, a space follows each comma. Between cells it does so only in some files.
    is_padded = f"{delimiter} " in text.partition("\n")[0]
    between = re.compile(re.escape(delimiter) + "(?! )" * (not is_padded))
    try:
        for row in reader:
            # A stray quote makes one cell of the rows that follow, which would silently vanish.
            spans_lines = reader.line_num > line and delimiter != " "
            if spans_lines and _swallows_rows(row, between, rows[-5:]):
                raise XlgenError(f"{name}, line {line}: a quote is opened and not closed on it.")
            if any(row):
                rows.append(row)
                lines.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "A quote is left open." if reader.line_num > line else "This is not a table."
        raise XlgenError(
            f"{name}, line {line}: a cell runs past {csv.field_size_limit():,} characters. {cause}"
        ) from error
    return Grid(name, rows, lines, delimiter)


def _swallows_rows(row: list[str], between: re.Pattern[str], above: list[list[str]]) -> bool:
    width = max(map(len, above), default=2)
    for cell in row:
        first, *rest = cell.split("\n")
        whole_rows = [line for line in rest if len(between.findall(line)) >= max(width - 1, 1)]
        if whole_rows and (between.search(first) or len(whole_rows) > 1):
            return True
    return False


def _delimiter(text: str) -> str:
    """The character that cuts the most lines into one number of cells. csv.Sniffer does the same,
    but gives up where a tenth of the lines are titles, remarks or short rows."""
    unquoted = re.sub(r'"[^"]*"', "x", text[:_SAMPLED_CHARACTERS])
    sample = "\n".join(islice(filter(str.strip, unquoted.split("\n")), _SAMPLED_LINES))
    # Spaces that only pad a cell separate nothing.
    padding = r"(?m)^ | $| (?=[,;\t|])|(?<=[,;\t|]) "
    lines = re.sub(padding, "", re.sub(" +", " ", sample)).split("\n")

    def agreeing_lines(delimiter: str) -> int:
        widths = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(widths.values(), default=0)

    return max(_DELIMITERS, key=agreeing_lines)


def _unwrapped(text: str) -> str:
    """Undo what Excel saves after it has opened a file with the wrong delimiter: each line is one
    cell, in quotes or followed by empty cells."""
    first = text.partition("\n")[0]
    is_marked = first.startswith('"') or first.endswith((";", "\t"))
    if not is_marked or not all(map(_ONE_CELL.fullmatch, text.split("\n"))):
        return text
    return _ONE_CELL.sub(lambda line: line[2] or (line[1] or "").replace('""', '"'), text)
