"""Reads one column of a table: what is missing in it, what kind it is, and its numbers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import cast

import numpy as np

from xlgen import limits
from xlgen.arrays import Floats, Ints
from xlgen.data import numerals
from xlgen.data.advice import option
from xlgen.data.table import Table
from xlgen.data.text import ERROR_CELL, could_be_missing, fold, narrow, tidy
from xlgen.dataset import MISSING_AMONG_NUMBERS, MISSING_TEXTS, Level
from xlgen.errors import XlgenError

_PLAIN_CHARACTERS = re.compile(r"[0-9eE.,+\-\n]*")
# A mark that cannot separate thousands.
_SURE_MARK = re.compile(r"[.,](?!\d{3}$)|(?:^[-+]?0?|\d{4})[.,]", re.MULTILINE)
_SAMPLED_TEXTS = 2000
DATE = "date"
_TOP_BAND = re.compile(r"\d+ ?(\+|以上|or more)")
# A scale or a count with up to this many values may end in a band, as 0, 1, 2, 3+ does.
_SHORT_SCALE = 10


class UnreadableCell(XlgenError):
    """A cell is not of its column's kind, so its row may be no part of the table."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


class SourceColumn:
    """Everything is worked out once for each distinct cell, or for all at once in NumPy."""

    def __init__(self, table: Table, index: int) -> None:
        self.table, self.index = table, index
        self.name, self.cells = table.names[index], table.columns[index]
        # Known once the numbers are read: their unit, and the mark taken to separate thousands.
        self.unit = self.thousands = ""

    @cached_property
    def _kinds(self) -> set[type]:
        return set(map(type, self.cells))

    @cached_property
    def _given_missing(self) -> dict[str, Level]:
        """What --missing lists for this column, by its folded text. A code is a float."""
        texts = (*(self.table.missing or ()), *self.table.missing_in.get(self.name, ()))
        codes = {text: numerals.parse(fold(text), ".") for text in filter(None, texts)}
        return {fold(text): tidy(text) if code is None else code for text, code in codes.items()}

    @cached_property
    def _missing_numbers(self) -> list[float]:
        return [code for code in self._given_missing.values() if isinstance(code, float)]

    def missing(self, among_numbers: bool = False) -> tuple[Level, ...]:
        """The texts and codes that count as missing in this column."""
        defaults = MISSING_TEXTS + MISSING_AMONG_NUMBERS * among_numbers
        return (*(defaults if self.table.missing is None else ()), *self._given_missing.values())

    @cached_property
    def _joined(self) -> str:
        """The texts, one on each line, with the usual words for "missing" left blank."""
        if str not in self._kinds or not self._kinds <= {str, type(None)}:
            return ""
        if len(self._kinds) == 1:
            joined = "\n".join(cast(Sequence[str], self.cells))
            if _PLAIN_CHARACTERS.fullmatch(joined):
                return joined
        blank = {None, *self.missing()}
        return "\n".join(["" if cell in blank else cast(str, cell) for cell in self.cells])

    @cached_property
    def _plain_marks(self) -> str:
        return "".join(mark for mark in ".," if mark in self._joined)

    @cached_property
    def plain(self) -> Floats | None:
        """The whole column at once, if it holds only machine-written numbers and blanks."""
        cells = self.cells
        if not self._kinds <= {int, float, type(None)}:
            if not self._joined or not _PLAIN_CHARACTERS.fullmatch(self._joined):
                return None
            if len(self._plain_marks) > 1:
                return None
            cells = [cell or "nan" for cell in self._joined.replace(",", ".").split("\n")]
        try:
            return np.array(cells, dtype=float) if len(cells) == len(self.cells) else None
        except (ValueError, OverflowError):
            return None

    @cached_property
    def _coded(self) -> tuple[list[object], Ints]:
        # In a dict, True would pass for 1.
        keys = (
            list(zip(map(type, self.cells), self.cells, strict=True))
            if bool in self._kinds
            else self.cells
        )
        distinct = dict(zip(keys, self.cells, strict=True))
        position = {key: i for i, key in enumerate(distinct)}
        codes = np.fromiter(map(position.__getitem__, keys), np.int64, len(keys))
        return list(distinct.values()), codes

    @property
    def distinct(self) -> list[object]:
        """The different cells, in the order of their first rows."""
        return self._coded[0]

    @property
    def codes(self) -> Ints:
        """Each row's position in `distinct`."""
        return self._coded[1]

    @cached_property
    def written(self) -> list[str]:
        """Each distinct cell tidied, or "" if it is missing."""
        texts = ["" if cell != cell else tidy(cell) for cell in self.distinct]
        return ["" if self._is_missing(narrow(text)) else text for text in texts]

    def _is_missing(self, text: str) -> bool:
        if text[:1] in "#eE" and ERROR_CELL.fullmatch(text):
            return True
        if self.table.missing is None and text in MISSING_TEXTS:
            return True
        return text.casefold() in self._given_missing or (
            bool(self._missing_numbers) and numerals.parse(text, ".") in self._missing_numbers
        )

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each folded text occurs, but for those that stand for no number."""
        counts: Counter[str] = Counter()
        for text, count in zip(self._number_texts, np.bincount(self.codes).tolist(), strict=True):
            counts[text] += count
        del counts[""]
        return counts

    @cached_property
    def _number_texts(self) -> list[str]:
        blank = MISSING_AMONG_NUMBERS if self.table.missing is None else ()
        return ["" if text in blank else text.casefold() for text in map(narrow, self.written)]

    @cached_property
    def is_empty(self) -> bool:
        if self.plain is not None:
            return bool(np.isnan(self.plain).all())
        return not any(self.written)

    @cached_property
    def is_date(self) -> bool:
        if self.plain is not None:
            return False
        sampled = list(self.counts)[:_SAMPLED_TEXTS]
        return sum(map(numerals.looks_like_date, sampled)) > 0.8 * len(sampled)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether this is meant as numbers, even if some cells are not."""
        if self.name in self.table.declared:
            return False
        if self.plain is not None:
            return True
        texts = list(self.counts)[:_SAMPLED_TEXTS]
        if len(texts) <= _SHORT_SCALE and any(map(_TOP_BAND.fullmatch, texts)):
            return False
        numeric = list(filter(numerals.is_meant_as_number, texts))
        most_cells = 2 * sum(map(self.counts.__getitem__, numeric)) >= sum(
            map(self.counts.__getitem__, texts)
        )
        return bool(numeric) and (most_cells or len(numeric) > len(texts) / 2)

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark that most of this column's own numbers prove, if any do."""
        if self.plain is not None:
            return (
                self._plain_marks if self._plain_marks and _SURE_MARK.search(self._joined) else None
            )
        typed = [text for _, text in self._typed() if "." in text or "," in text]
        shown = Counter(numerals.marks_shown(typed[:_SAMPLED_TEXTS]))
        return shown.most_common(1)[0][0] if shown else None

    def _typed(self) -> list[tuple[int, str]]:
        """The distinct cells that were saved as text, each with its code."""
        pairs = enumerate(zip(self.distinct, self._number_texts, strict=True))
        return [(code, text) for code, (cell, text) in pairs if text and isinstance(cell, str)]

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark to read this column with, or None if that is in doubt."""
        if mark := self.table.decimal or self.decimal_mark:
            return mark
        if self.plain is not None and not self._plain_marks:
            return "."
        if not any(numerals.is_ambiguous(text) for _, text in self._typed()):
            return "."
        others = (SourceColumn(self.table, index) for index in range(len(self.table.names)))
        marks = {other.decimal_mark for other in others if other.is_numeric} - {None}
        if len(marks) == 1:
            return marks.pop()
        has_commas = any("," in text for text in self.counts)
        return None if marks and has_commas else self.table.implied_decimal

    def numbers(
        self,
        decimal: str | None = None,
        rows: Ints | None = None,
        finite: bool = True,
        advice: str = "",
    ) -> Floats:
        """The column as numbers, NaN where missing. Anything else in it is an error."""
        mark = "." if self.is_date else decimal or self.mark
        if mark is None:
            raise self._ambiguity()
        if self.plain is not None and self._plain_marks in ("", mark):
            values = self.plain.copy()
        else:
            codes = self.codes if rows is None else self.codes[rows]
            known = np.full(len(self.distinct), np.nan)
            for code in np.flatnonzero(np.bincount(codes)).tolist():
                known[code] = self._number(code, mark, finite, advice)
            values = known[self.codes]
            self.unit = DATE if self.is_date else self._single_unit(known)
            other = "," if mark == "." else "."
            if not self.is_date and any(other in text for _, text in self._typed()):
                self.thousands = other
        values[np.isin(values, self._missing_numbers)] = np.nan
        too_large = np.flatnonzero(np.abs(values) > limits.MAGNITUDE)
        if finite and too_large.size:
            raise self.fault(too_large[0], f"is beyond ±{limits.MAGNITUDE:g}. Correct it.")
        return values if rows is None else values[rows]

    def _number(self, code: int, mark: str, finite: bool, advice: str) -> float:
        cell, text = self.distinct[code], self._number_texts[code]
        if not text or (not finite and text.lstrip("+-") in ("inf", "infinity", "nan")):
            return np.nan
        if isinstance(cell, int | float) and not isinstance(cell, bool) and abs(cell) < 1e300:
            return float(cell)
        value = numerals.day_number(text) if self.is_date else numerals.parse(text, mark)
        if value is not None:
            return value
        if self.is_date:
            complaint = "is not a date in the form 2024-01-31. Correct it."
        elif numerals.looks_numeric(text):
            complaint = f"does not use the decimal mark '{mark}'. Correct it, or set --decimal"
        elif numerals.is_meant_as_number(text):
            complaint = (
                f"holds a power, a fraction or a footnote mark. Write it plainly{advice or '.'}"
            )
        elif finite and (could_be_missing(cell) or not any(map(str.isdigit, text))):
            pairs = zip(self.written, self._number_texts, strict=True)
            words = [word for word, key in pairs if key and not any(map(str.isdigit, key))]
            missing = missing_option(self.table, {self.name: words[:_SHORT_SCALE] or [tidy(cell)]})
            complaint = f"is not a number. Pass {missing} if that means missing. "
            complaint += f"Otherwise correct it{advice or '.'}"
        else:
            complaint = f"is not a number. Correct it{advice or '.'}"
        row = self.first_row(code)
        raise UnreadableCell(str(self.fault(row, complaint)), row)

    def _single_unit(self, values: Floats) -> str:
        """The sign that the numbers share. Dollars beside euros, or 12% beside 15, are an error."""
        units: dict[str, int] = {}
        for code, (cell, text) in enumerate(zip(self.distinct, self._number_texts, strict=True)):
            # Nought is the same in any unit, and a workbook stores 12% as 0.12.
            if abs(values[code]) > (0 if isinstance(cell, str) else 1):
                units.setdefault(numerals.unit(text), code)
        if "%" not in units:
            units.pop("", None)
        if len(units) > 1:
            first, second, *_ = units.values()
            complaint = f"is in another unit than '{self.written[first]}'. Write all in one unit."
            raise self.fault(self.first_row(second), complaint)
        return next(iter(units), "")

    def _ambiguity(self) -> XlgenError:
        doubtful = [each for each in self._typed() if numerals.is_ambiguous(each[1])]
        # 1,250 makes the point better than 1,000 does.
        code, text = min(doubtful, key=lambda each: each[1].endswith("000"))
        low, high = sorted((numerals.parse(text, mark) or 0 for mark in ".,"), key=abs)
        advice = "Say which mark is the decimal one, with --decimal , or --decimal ."
        return self.fault(self.first_row(code), f"could be {low:g} or {high:g}. {advice}")

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))

    def fault(self, row: int, complaint: str) -> XlgenError:
        place = self.table.place(row, self.index)
        return XlgenError(f"{place}: '{tidy(self.cells[row])}' {complaint}")

    def read_as_missing(self) -> list[str]:
        """The texts and codes in this column that stand for a missing value."""
        if self.plain is not None and not self._missing_numbers:
            gaps = (self.cells[row] for row in np.flatnonzero(np.isnan(self.plain)).tolist())
            return list(dict.fromkeys(tidy(cell) for cell in gaps if cell == cell and tidy(cell)))
        texts = self._number_texts if self.is_numeric else self.written
        pairs = zip(self.distinct, texts, strict=True)
        return [tidy(cell) for cell, text in pairs if not text and cell == cell and tidy(cell)]


def missing_option(table: Table, added: Mapping[str, Sequence[str]]) -> str:
    """The --missing in force, with texts added for some columns."""
    own = (*table.missing_in.items(), *added.items())
    entries = [f"{name}={text}" for name, texts in own for text in texts]
    # An empty list cannot stand beside other entries, so an error value takes its place.
    general = ("#N/A",) if table.missing == () and entries else table.missing or ()
    return option("--missing", *general, *entries)
