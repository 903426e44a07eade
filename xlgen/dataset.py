"""The user's table as it stands on the Data sheet: read and checked, but not yet encoded."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgen.arrays import Floats, Mask

# A "kept" column is shown but not used. An "unused" one keeps its heading and place, and no values.
Role = Literal["feature", "target", "count", "trials", "failures", "kept", "unused"]
# The roles of a column that says how many samples a row stands for. Each is also an option.
COUNTER_ROLES: tuple[Role, ...] = ("count", "trials", "failures")
# As the user wrote it. A level that is a number written plainly stays a number.
Level = str | float

# The texts that mean "no value" by default. Their case counts: Na is sodium, and Nan is a name.
MISSING_TEXTS = (
    *("NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NAN", "NaT"),
    *("NULL", "null", "Null", "<NA>", "?", ".", "欠損", "k.A.", "k.a."),
)
DASHES = ("-", "--", "–", "—", "―", "−", "ー")
# These mean "no value" among numbers only, since each could be a category's level.
MISSING_AMONG_NUMBERS = (*DASHES, "None", "Na", "Nan", "missing", "Missing", "MISSING", "不明")
_PAIRS = (
    "0 1; -1 1; - +; false true; f t; no yes; n y; fail pass; failed passed; failure success; "
    "negative positive; falsch wahr; nein ja; 不合格 合格; 否 合; いいえ はい; 偽 真; 無 有; "
    "なし あり; 無し 有り; なし 有り; 無し あり; ない ある; 非該当 該当; "
    " 陰性 陽性; 失敗 成功; 不可 可; × ○; × 〇; × ◯; ✕ ○"
)
# Each is (negative, positive).
KNOWN_PAIRS = [tuple(pair.split()) for pair in _PAIRS.split("; ")]


def with_next_lines(lines: Floats) -> Floats:
    """Rows that have no line number get the next ones."""
    gaps = np.isnan(lines)
    return np.where(gaps, np.nanmax(lines, initial=0) + np.cumsum(gaps), lines)


class Note(NamedTuple):
    """A remark for the user: its key in a section of the catalogues, and its fields."""

    key: str
    fields: dict[str, object]


@dataclass(eq=False, repr=False)
class Field:
    """One column of the table."""

    # Empty for a column with no heading.
    name: str
    role: Role
    # Numbers: floats, with NaN where empty. Levels and kept texts: objects, with None where empty.
    cells: NDArray[Any]
    # A category's levels, in order; or the target's label for t = 0 and its label for t = 1.
    # Empty for numbers, and for a target that counts successes.
    levels: tuple[Level, ...] = ()
    # Which of a category's levels the others are compared with.
    reference: int = 0
    # How many of the last levels occur in no sample. They get no model column.
    unseen: int = 0
    # What counts as missing in this column, besides an empty cell and an error such as #N/A:
    # texts, and codes such as 999 as floats. The cells hold none of them.
    missing: tuple[Level, ...] = ()
    # Where --features puts a feature among the model's inputs. Equal ones keep the table's order.
    order: int = 0

    @property
    def filled(self) -> Mask:
        if self.cells.dtype == object:
            return np.array([cell is not None for cell in self.cells.tolist()], dtype=bool)
        return np.asarray(~np.isnan(self.cells))

    def with_usual_missing(self) -> "Field":
        """For a column that was not read from a file, and so has no list of its own."""
        return replace(self, missing=MISSING_TEXTS + MISSING_AMONG_NUMBERS * (not self.levels))

    @property
    def width(self) -> int:
        """A feature's number of model columns."""
        return len(self.levels) - self.unseen - 1 if self.levels else 1


@dataclass(eq=False, repr=False)
class Dataset:
    """Every row that could be a sample, incomplete ones and those to predict included."""

    # Every column of the source, in its order.
    fields: tuple[Field, ...]
    # Each row's line in its source file; NaN where it has none.
    lines: NDArray[Any]
    notes: tuple[Note, ...] = ()

    @classmethod
    def empty(cls, notes: tuple[Note, ...] = ()) -> "Dataset":
        """A homework workbook has no table."""
        return cls((), np.empty(0), notes)

    @property
    def features(self) -> list[Field]:
        """The inputs, in the model's order."""
        features = (field for field in self.fields if field.role == "feature")
        return sorted(features, key=lambda field: field.order)

    @property
    def target(self) -> Field:
        return next(field for field in self.fields if field.role == "target")

    @property
    def counter(self) -> Field | None:
        """The column that says how many samples each row stands for, if one does."""
        return next((field for field in self.fields if field.role in COUNTER_ROLES), None)

    @property
    def samples(self) -> Floats:
        """How many samples each row stands for, or NaN if its count is missing."""
        if (counter := self.counter) is None:
            return np.ones(len(self.lines))
        return counter.cells + self.target.cells if counter.role == "failures" else counter.cells

    @property
    def complete(self) -> Mask:
        """The rows that have every input. A wholly empty column, as in a blank book, is none."""
        filled = [rows for field in self.features if (rows := field.filled).any()]
        return np.asarray(np.all(filled, axis=0)) if filled else np.zeros(len(self.lines), bool)

    @property
    def used(self) -> Mask:
        """The complete rows that also have a target, and a count if the table has counts."""
        return self.complete & self.target.filled & (self.counter or self.target).filled
