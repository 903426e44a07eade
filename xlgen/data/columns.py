"""Reads one column of a table as numbers, as categories or as dates."""

import datetime
import re
from collections import Counter
from functools import cached_property
from typing import cast

import numpy as np

from xlgen import limits
from xlgen.data import numbers
from xlgen.data.table import Table
from xlgen.data.text import DASHES, fold, is_missing, tidy
from xlgen.engine.logistic import Floats, Ints
from xlgen.errors import XlgenError

_PLAIN_CHARACTERS = re.compile(r"[0-9eE.+\-\n]*")
_COULD_BE_THOUSANDS = re.compile(r"(?m)^[-+]?[1-9]\d{0,2}\.\d{3}$")
_NO_NUMBER = DASHES | {"none", "missing", "nat", "なし", "不明"}
_TIME = r"([ t]\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年](\d\d?)[-/.月](\d\d?)日?{_TIME}")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"{_YEAR_FIRST.pattern}|\d\d?([-/.])\d\d?\5\d\d(\d\d)?{_TIME}|\d\d?:\d\d(:\d\d)?( ?[ap]m)?"
    rf"|\d\d?[- ]{_MONTH}([- ]\d+)?|{_MONTH} \d\d?, \d{{4}}"
    rf"|\d\d?月\d\d?日|\d{{4}}[-/年]\d\d?月?|nat"
)
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_SAMPLED_TEXTS = 2000


class Column:
    def __init__(self, table: Table, index: int) -> None:
        self.table, self.index = table, index
        self.name, self.cells = table.names[index], table.columns[index]
        self.read_commas_as_thousands = False

    @cached_property
    def _plain(self) -> Floats | None:
        """The whole column at once, if it holds only machine-written numbers and blanks."""
        kinds = set(map(type, self.cells))
        cells = self.cells
        if kinds == {str}:
            joined = "\n".join(cast(list[str], cells))
            doubtful = not self.table.implied_decimal and _COULD_BE_THOUSANDS.search(joined)
            if doubtful or not _PLAIN_CHARACTERS.fullmatch(joined):
                return None
            cells = [cell or "nan" for cell in cells]
        elif not kinds <= {int, float, type(None)}:
            return None
        try:
            return np.array(cells, dtype=float)
        except (ValueError, OverflowError):
            return None

    @cached_property
    def texts(self) -> list[str]:
        """Each cell folded, or "" where it is missing."""
        typed = list(zip(map(type, self.cells), map(str, self.cells), strict=True))
        folded = {
            key: fold(cell) for key, cell in dict(zip(typed, self.cells, strict=True)).items()
        }
        kept = {key: "" if is_missing(text) else text for key, text in folded.items()}
        return [kept[key] for key in typed]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(filter(None, self.texts))

    @cached_property
    def is_empty(self) -> bool:
        return bool(np.isnan(self._plain).all()) if self._plain is not None else not self.counts

    @cached_property
    def is_date(self) -> bool:
        if self._plain is not None:
            return False
        sampled = list(self.counts)[:_SAMPLED_TEXTS]
        return sum(bool(_DATE.fullmatch(text)) for text in sampled) > 0.8 * len(sampled)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether this is meant as numbers, even if some cells are not."""
        if self._plain is not None:
            return True
        texts = [text for text in list(self.counts)[:_SAMPLED_TEXTS] if text not in _NO_NUMBER]
        numeric = [text for text in texts if numbers.looks_numeric(text)]
        most_cells = 2 * sum(map(self.counts.__getitem__, numeric)) >= sum(
            map(self.counts.__getitem__, texts)
        )
        return bool(numeric) and (most_cells or len(numeric) > len(texts) / 2)

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark that most of this column's own numbers prove, if any do."""
        written = (
            text for text, cell in zip(self.texts, self.cells, strict=True) if isinstance(cell, str)
        )
        if self._plain is not None:
            return (
                "." if any(isinstance(cell, str) and "." in cell for cell in self.cells) else None
            )
        shown = Counter(numbers.marks_shown(list(dict.fromkeys(written))[:_SAMPLED_TEXTS]))
        return shown.most_common(1)[0][0] if shown else None

    def numbers(self, decimal: str | None, rows: Ints, finite: bool = True) -> Floats:
        """The given rows as numbers, NaN where missing. Anything else in them is an error."""
        if self._plain is not None and (decimal != "," or self.decimal_mark is None):
            values = self._plain[rows]
        elif self.is_date:
            values = np.array([self._day_number(row) for row in rows.tolist()])
        else:
            mark = decimal or self.decimal_mark or self._mark_of_table()
            if mark is None:
                raise self._ambiguity()
            self.read_commas_as_thousands = mark == "." and any("," in text for text in self.counts)
            known: dict[str, float] = {}
            values = np.array([self._number(row, mark, known, finite) for row in rows.tolist()])
        too_large = np.flatnonzero(np.abs(values) > limits.MAGNITUDE)
        if finite and too_large.size:
            raise self._fault(rows[too_large[0]], f"is beyond ±{limits.MAGNITUDE:g}. Correct it.")
        return values

    def _mark_of_table(self) -> str | None:
        if self.table.implied_decimal and not any("," in text for text in self.counts):
            return self.table.implied_decimal
        if not any(map(numbers.is_ambiguous, self.counts)):
            return "."
        others = (Column(self.table, index) for index in range(len(self.table.names)))
        marks = {other.decimal_mark for other in others if other.is_numeric} - {None}
        return marks.pop() if len(marks) == 1 else None if marks else self.table.implied_decimal

    def _number(self, row: int, mark: str, known: dict[str, float], finite: bool) -> float:
        cell, text = self.cells[row], self.texts[row]
        if isinstance(cell, int | float) and not isinstance(cell, bool) and abs(cell) < 1e300:
            return float(cell)
        if text not in known:
            known[text] = self._parse(row, mark, finite)
        return known[text]

    def _parse(self, row: int, mark: str, finite: bool) -> float:
        text = self.texts[row]
        if (
            not text
            or text in _NO_NUMBER
            or (not finite and text.lstrip("+-") in ("inf", "infinity", "nan"))
        ):
            return np.nan
        value = numbers.parse(text, mark)
        if value is not None:
            return value
        if numbers.looks_numeric(text):
            raise self._fault(
                row, f"does not use the decimal mark '{mark}'. Correct it, or set --decimal."
            )
        advice = (
            "Correct it, leave the column out with --features, "
            "or name it in --categorical if it holds categories."
        )
        raise self._fault(row, f"is not a number. {advice if finite else 'Correct it.'}")

    def _ambiguity(self) -> XlgenError:
        doubtful = [text for text in self.counts if numbers.is_ambiguous(text)]
        # 1,250 makes the point better than 1,000 does.
        text = next((text for text in doubtful if not text.endswith("000")), doubtful[0])
        low, high = sorted((numbers.parse(text, mark) or 0 for mark in ".,"), key=abs)
        advice = "Say which mark is the decimal one, with --decimal , or --decimal ."
        return self._fault(self.texts.index(text), f"could be {low:g} or {high:g}. {advice}")

    def _day_number(self, row: int) -> float:
        """A date as Excel counts it."""
        if self.texts[row] in ("", "nat"):
            return np.nan
        parts = _YEAR_FIRST.fullmatch(self.texts[row])
        try:
            year, month, day = map(int, parts.groups()[:3] if parts else ())
            return (datetime.date(year, month, day) - _EXCEL_EPOCH).days
        except ValueError:
            raise self._fault(row, "is not a date in the form 2024-01-31.") from None

    def _fault(self, row: int, complaint: str) -> XlgenError:
        return XlgenError(
            f"{self.table.place(row, self.index)}: '{tidy(self.cells[row])}' {complaint}"
        )

    def categories(self, rows: Ints) -> tuple[Ints, list[str]]:
        """Each row's level, or -1 where it is missing; and the levels, sorted, as mostly spelt."""
        texts = [self.texts[row] for row in rows.tolist()]
        mark = self.decimal_mark or "."

        def key(text: str) -> tuple[bool, float, str]:
            """2 and 2.0 are one level, as are `yes` and `yes.`; numbers sort by value."""
            value = numbers.parse(text, mark)
            return (True, 0, text.rstrip(".。")) if value is None else (False, value, "")

        keys = {text: key(text) for text in set(texts) - {""}}
        position = {key: i for i, key in enumerate(sorted(set(keys.values())))}
        levels = {text: position[key] for text, key in keys.items()}
        codes = [levels.get(text, -1) for text in texts]
        spellings = Counter(zip(codes, (self.cells[row] for row in rows.tolist()), strict=True))
        spelt = {code: cell for (code, cell), _ in reversed(spellings.most_common())}
        return np.array(codes, dtype=np.int64), [tidy(spelt[i]) for i in range(len(position))]
