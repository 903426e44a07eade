"""Reads a log that is a table under a header, with any other lines around and within it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from xlgen.data.text import fold
from xlgen.logs.text.columns import LogColumn, ParsedLog, number
from xlgen.logs.text.labels import Vocabulary

_DELIMITERS = "\t;,| "
_HEADER_WITHIN, _BODY_WITHIN = 1000, 6
_DECIMAL = re.compile(r"\d\.\d")


class _Header(NamedTuple):
    known_names: int
    line: int
    delimiter: str
    labels: list[str]
    # The columns that hold numbers in the first rows.
    numeric: list[int]


def read_table(label: str, lines: list[str], vocabulary: Vocabulary) -> ParsedLog | None:
    header = max(_headers(lines, vocabulary), default=None, key=lambda each: each[:2])
    if header is None:
        return None
    rows, numbers, width = [], [], len(header.labels)
    first, last = header.numeric[0], header.numeric[-1]
    for at, line in enumerate(lines[header.line + 1 :], header.line + 2):
        row = _fields(line, header.delimiter, width)
        is_plain = len(row) == width and row[first][-1:].isdigit() and row[last][-1:].isdigit()
        if is_plain or _is_record(row, header):
            rows.append(row)
            numbers.append(at)
    if not rows:
        return None
    cells = zip_longest(*rows, fillvalue="")
    return ParsedLog(label, list(map(LogColumn, header.labels, cells)), numbers)


def _fields(line: str, delimiter: str, width: int = 0) -> list[str]:
    if '"' in line and len(line) < csv.field_size_limit():
        fields = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
    else:
        fields = line.split() if delimiter == " " else line.split(delimiter)
    while len(fields) > width and not fields[-1].strip():
        fields.pop()
    return fields


def _is_record(row: list[str], header: _Header) -> bool:
    """A row with one bad cell is kept, so that the cell is reported and no update goes missing."""
    width = len(header.labels)
    if len(row) > width or (len(row) < width and header.delimiter == " "):
        return False
    numbers = sum(number(row[j]) is not None for j in header.numeric if j < len(row))
    return numbers > len(header.numeric) / 2 or (
        numbers > 0 and len(row) == width and numbers == sum(map(bool, map(str.strip, row)))
    )


def _headers(lines: list[str], vocabulary: Vocabulary) -> Iterator[_Header]:
    for at, line in enumerate(lines[:_HEADER_WITHIN]):
        if _DECIMAL.search(line):
            continue
        for delimiter in _DELIMITERS:
            fields = _fields(line.lstrip("#%/ "), delimiter) if delimiter in line else []
            labels = [fold(field) for field in fields]
            # pandas numbers the columns of an array that has no names.
            counted = [label for label in labels if label]
            if not at and len(counted) > 1 and counted == list(map(str, range(len(counted)))):
                labels = [""] * len(labels)
            if len(labels) > 1 and all(number(label) is None for label in labels):
                following = filter(str.strip, lines[at + 1 : at + 1 + 3 * _BODY_WITHIN])
                rows = [
                    _fields(each, delimiter, len(labels))
                    for each in islice(following, _BODY_WITHIN)
                ]
                if header := _over(rows, at, delimiter, labels, vocabulary):
                    yield header


def _over(
    rows: list[list[str]], at: int, delimiter: str, labels: list[str], vocabulary: Vocabulary
) -> _Header | None:
    """The header that some labels make, if the rows beneath them suit it."""
    known = sum(bool(vocabulary.role(label)) for label in labels)
    # R and pandas print row names with no heading above them.
    for heads in (labels, ["", *labels])[: 1 + (known > 1)]:
        alike = [row for row in rows if len(row) == len(heads)]
        numeric = [j for j in range(len(heads)) if any(number(row[j]) is not None for row in alike)]
        # Any sentence splits at its spaces, so words that mean nothing need a body of numbers.
        least = 2 if known > 1 and delimiter != " " else len(heads) * (0.75 if known > 1 else 1)
        if len(numeric) >= max(least, 2) and 2 * len(alike) >= len(rows):
            return _Header(known, at, delimiter, heads, numeric)
    return None
