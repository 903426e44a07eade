"""The input columns: which are used, and how they become model columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from xlgen import limits
from xlgen.data import selection
from xlgen.data.columns import Column
from xlgen.data.table import Table
from xlgen.engine.logistic import Floats, Ints
from xlgen.errors import XlgenError, listing
from xlgen.model import Feature, Note, columns_of

Mask = NDArray[np.bool_]


class Inputs:
    """The columns in use, read at `rows`. Those that the user named are never left out."""

    def __init__(
        self,
        table: Table,
        target: int,
        rows: Ints,
        features: Sequence[str] | None,
        categorical: Sequence[str],
        decimal: str | None,
    ) -> None:
        self._table, self._rows, self._decimal = table, rows, decimal
        self._automatic = features is None
        self._categories = {table.find(name, "--categorical") for name in categorical}
        # The names of the other columns, by the reason for leaving them out.
        self._skipped: dict[str, list[str]] = defaultdict(list)
        # Numbers, or a category's codes. NaN where missing.
        self.values = {column: self._read(column) for column in self._choose(target, features)}
        # Dropped first, so that their gaps cost no rows.
        self._drop_constant(np.ones(len(rows), dtype=bool))
        self._drop_row_numbers()

    def _choose(self, target: int, features: Sequence[str] | None) -> list[Column]:
        table, names = self._table, self._table.names
        named = [table.find(name, "--features") for name in features or ()]
        if target in named or target in self._categories:
            raise XlgenError(f"'{names[target]}' is the target, so it cannot also be an input.")
        if not self._automatic and (stray := self._categories - set(named)):
            raise XlgenError(f"'{names[min(stray)]}' is in --categorical but not in --features.")
        chosen = [Column(table, index) for index in dict.fromkeys(named)]
        for index in sorted(set(range(len(names))) - {target, *named}):
            column = Column(table, index)
            if not self._automatic:
                self._skip(column, "not_chosen")
            elif index not in self._categories and (why := selection.reason_to_skip(column)):
                self._skip(column, why)
            else:
                chosen.append(column)
        return chosen

    def _read(self, column: Column) -> Floats:
        if column.index not in self._categories and (column.is_numeric or column.is_date):
            return column.numbers(self._decimal, self._rows)
        self._categories.add(column.index)
        codes, _ = column.categories(self._rows)
        return np.where(codes < 0, np.nan, codes)

    def _skip(self, column: Column, why: str) -> None:
        self._skipped[why].append(column.name or f"#{column.index + 1}")

    @property
    def _numeric(self) -> list[Column]:
        return [column for column in self.values if column.index not in self._categories]

    def _drop_constant(self, kept: Mask) -> None:
        for column, values in list(self.values.items()) if self._automatic else ():
            if not np.fmin.reduce(values[kept]) < np.fmax.reduce(values[kept]):
                self._skip(column, "constant")
                del self.values[column]

    def _drop_row_numbers(self) -> None:
        # Rows with no outcome leave gaps in a count.
        gaps = self._rows - np.arange(len(self._rows))
        for column in self._numeric if self._automatic else ():
            counts = selection.is_row_number(self.values[column] - gaps, column.index == 0)
            if counts and len(self.values) > 1:
                self._skip(column, "row_number")
                del self.values[column]

    def complete(self) -> Mask:
        """Which rows have a value in every column."""
        missing = [np.isnan(values) for values in self.values.values()]
        return np.asarray(~np.any(missing or [self._rows < 0], axis=0))

    def encode(self, kept: Mask) -> tuple[Floats, tuple[Feature, ...]]:
        """Numbers as they are, and an indicator for each level of a category but the first."""
        self._drop_constant(kept)
        if not self.values:
            raise self._nothing_left()
        numeric = self._numeric
        coded = {c: c.categories(self._rows[kept]) for c in self.values if c not in numeric}
        features = tuple(
            Feature(c.name, tuple(coded[c][1]) if c in coded else ()) for c in self.values
        )
        _require_usable(features)
        blocks = [
            values[kept, None] if c in numeric else coded[c][0][:, None] == range(1, len(f.levels))
            for (c, values), f in zip(self.values.items(), features, strict=True)
        ]
        return np.hstack(blocks, dtype=float), features

    def _nothing_left(self) -> XlgenError:
        left_out = listing(
            f"{name} ({why.replace('_', ' ')})"
            for why, names in self._skipped.items()
            for name in names
        )
        advice = f" Left out: {left_out}. Name one in --features to use it." if left_out else ""
        return XlgenError(f"{self._table.label} has no column to predict from.{advice}")

    def left_out(self) -> list[Note]:
        return [Note(why, {"columns": listing(names, 30)}) for why, names in self._skipped.items()]

    def readings(self) -> Iterator[Note]:
        """How numbers were read, where another reading was possible."""
        if dated := [column.name for column in self._numeric if column.is_date]:
            yield Note("day_numbers", {"columns": listing(dated)})
        grouped = [column.name for column in self._numeric if column.read_commas_as_thousands]
        if grouped and not self._decimal:
            yield Note("thousands", {"columns": listing(grouped)})


def _require_usable(features: tuple[Feature, ...]) -> None:
    for name, levels in features:
        if len(levels) == 1:
            raise XlgenError(f"'{name}' is always {levels[0]}. Take it out of --features.")
    widest = max(features, key=lambda feature: len(feature.levels))
    remedy = f"'{widest.name}' alone has {len(widest.levels):,} categories. " * bool(widest.levels)
    remedy += "Choose fewer with --features."
    limits.require(len(columns_of(features)), limits.MODEL_COLUMNS, "model columns", remedy)
