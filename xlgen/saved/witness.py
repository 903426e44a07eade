"""Gives the engine a saved workbook's inputs, and the results that it may follow."""

from collections.abc import Mapping
from string import Formatter
from typing import Any

import numpy as np

from xlgen import manifest
from xlgen.arrays import Floats, Ints
from xlgen.book import HIDDEN_SHEETS
from xlgen.inputs import HOLDOUT, Input
from xlgen.manifest import Manifest
from xlgen.results import Witness
from xlgen.rules import Choice, Interval
from xlgen.saved.cells import NamedCells, refusal
from xlgen.saved.values import as_floats
from xlgen.words import Words, words_in

# One name from each sheet of workings. They find the sheets even after those are renamed.
_ON_WORKINGS = (
    *(f"{key}_{end}" for key in HIDDEN_SHEETS for end in ("banner", "workings")),
    manifest.NAME,
)


class CellWitness(Witness):
    """`renamed` maps a name of this release to the one under which the workbook holds the same
    input or result, or to None if the workbook's cells of that name mean something else."""

    def __init__(
        self, cells: NamedCells, recorded: Manifest, renamed: Mapping[str, str | None]
    ) -> None:
        super().__init__({})
        self.cells, self._recorded, self.renamed = cells, recorded, dict(renamed)
        self._names = names = cells.package.names
        # The results that the engine follows. With None, it works alone.
        self.followed: NamedCells | None = cells
        # Of the inputs asked for so far, those that it was built with and no longer has.
        self.deleted: set[str] = set()
        self.words = _worded_as(recorded)
        # Another release's workings may mean anything, so they are neither followed nor checked.
        workings = () if recorded.is_current or recorded.plan.is_homework else _ON_WORKINGS
        self.ignored_sheets = {names[name].sheet for name in workings if name in names}

    def home(self, name: str) -> str | None:
        """The name under which the workbook holds an input. With None, it takes its default."""
        own = self.renamed.get(name, name)
        if not own or not self._recorded.had_input(own):
            return None
        if own not in self._names:
            self.deleted.add(own)
            return None
        return own

    def counterpart(self, name: str) -> str | None:
        """The name under which the workbook holds a result with today's meaning, if it does."""
        own = self.renamed.get(name, name)
        area = self._names.get(own or "")
        return own if area and area.sheet not in self.ignored_sheets else None

    def offers(self, name: str) -> bool:
        return self.home(name) is not None

    def typed(self, cell: Input) -> Any:
        name = self.home(cell.name)
        if name is None:
            return super().typed(cell)
        size, rule = cell.size or 1, cell.worded(self.words)
        found = self.cells.cells(name, size)
        values = [float(v) if type(v) is int else v for v in found.ravel().tolist()]
        for i, value in enumerate(values):
            if cell.free:
                continue
            if not rule.admits(value):
                place = self.cells.places(name, size)[i]
                raise refusal(place, name, value, words_in("en").rule(rule))
            if isinstance(rule, Choice) and isinstance(cell.rule, Choice):
                values[i] = cell.rule.options[rule.position(value) or 0]
            elif isinstance(rule, Interval) and rule.whole:
                values[i] = int(value)
        return values if cell.size else values[0]

    def seen(self, name: str, size: int) -> Floats | None:
        own = self.counterpart(name)
        return self.followed.sized(own, size) if self.followed and own else None

    def training_split(self, rows: int) -> tuple[Floats, Floats] | None:
        if self._recorded.format != 2 or not self.typed(HOLDOUT):
            return None
        count, ones = (
            np.nan_to_num(as_floats(self.cells.cells(name, rows))).ravel()
            for name in ("row_count", "row_ones")
        )
        return count, ones

    def listed(self, name: str) -> Floats | None:
        is_other = not self._recorded.is_current and self.counterpart(name)
        return self.cells.numbers(name).ravel() if is_other else None

    def positions(self, name: str, counts: Ints) -> Ints:
        filled = np.flatnonzero(~np.isnan(self.cells.numbers(name) if name in self._names else []))
        return filled[counts] + 1 if len(filled) > counts.max() else counts + 1

    def largest(self, name: str) -> float:
        return float(np.nanmax(self.cells.numbers(name), initial=0)) if name in self._names else 0

    def filled(self, column: str, at_build: int) -> int:
        if column not in self._names:
            return at_build
        area, values = self._names[column], self.cells.values
        cells = values.read(area._replace(height=values.last_row(area.sheet), width=1))
        return sum(cell not in (None, "") for cell in cells.ravel().tolist())

    def lines(self, at_build: Floats) -> Floats:
        if "data_corner" not in self._names:
            return at_build
        column = self._names["data_corner"].cell(1, 0)._replace(height=len(at_build))
        return as_floats(self.cells.values.read(column)).ravel()

    def row_of(self, name: str, at_build: int) -> int:
        return self._names[name].row if name in self._names else at_build


def _worded_as(recorded: Manifest) -> Words:
    """Today's texts, or the workbook's own where today's code can still fill in their fields."""

    def fields(text: str) -> set[tuple[str | None, str | None]]:
        return {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name}

    words = words_in(recorded.plan.lang)
    if recorded.is_current:
        return words
    texts = recorded.wording.items()
    return words.reworded(
        {key: text for key, text in texts if fields(text) <= fields(words.texts.get(key, ""))}
    )
