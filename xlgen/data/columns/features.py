"""The input columns: which are used, and why the others are not."""

from collections import defaultdict

import numpy as np

from xlgen import limits
from xlgen.arrays import Mask
from xlgen.data.advice import option
from xlgen.data.columns import codes, counts, leaks, selection
from xlgen.data.columns.column import SourceColumn
from xlgen.data.columns.fields import read_feature, refuse_units
from xlgen.data.columns.roles import Named
from xlgen.dataset import Dataset, Field, Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe


class Features:
    """The features, by their positions in the table. Those that the user named always stay."""

    def __init__(
        self, columns: list[SourceColumn], named: Named, recipe: Recipe, outcome: Dataset
    ) -> None:
        """`outcome` holds the target, and the column of counts if there is one."""
        self._columns, self._named, self._recipe = columns, named, recipe
        self._label = columns[0].table.label
        # The other columns, by the reason for leaving them out, which is a key under [note].
        self._skipped: dict[str, list[int]] = defaultdict(list)
        self.fields: dict[int, Field] = {}
        self._notes: dict[int, list[Note]] = {}
        for index in self._choose(outcome):
            field, notes = read_feature(columns[index], recipe, index in named.categorical)
            self.fields[index], self._notes[index] = field, notes
            if not field.filled.any():
                raise XlgenError(
                    f"{self._label}, column '{field.name}' has no values. "
                    "If it holds formulas, open the file and save it."
                )
        target = outcome.target
        labelled = target.filled
        if outcome.counter is None:
            self._refuse_uncounted()
            self._drop_row_numbers(labelled)
        if named.counts_successes:
            for index, field in self._unasked_numbers():
                if leaks.restates_successes(field.cells, target.cells, outcome.samples):
                    self._drop(index, "restates_target")
        else:
            self._refuse_workings(target)
        # Dropped first, so that their gaps cost no rows.
        self._drop_constant(labelled)
        complete = np.all([labelled, *(field.filled for field in self.fields.values())], axis=0)
        self._drop_constant(complete)
        if not self.fields:
            raise self._nothing_left()
        self._refuse_doubtful_identifiers()
        codes.refuse_codes(
            (columns[index], field.cells, codes.far_codes(field.cells))
            for index, field in self.fields.items()
            if not field.levels
        )

    def _choose(self, outcome: Dataset) -> list[int]:
        named, samples = self._named, float(np.nansum(outcome.samples))
        if named.excluded:
            self._skipped["excluded"] = list(named.excluded)
        chosen = list(named.features or ())
        for column in self._columns:
            is_spacer = not column.name and column.is_empty
            if column.index in named.taken or column.index in chosen or is_spacer:
                continue
            if named.features is not None:
                self._skipped["not_chosen"].append(column.index)
            elif column.index in named.categorical:
                chosen.append(column.index)
            elif why := selection.reason_to_skip(column, samples):
                if why in ("identifier", "many_levels") and not column.is_numeric:
                    refuse_units(column, self._recipe)
                self._skipped[why].append(column.index)
            else:
                chosen.append(column.index)
        groups = [i for i in self._skipped.get("identifier", ()) if not self._columns[i].is_numeric]
        if outcome.counter and not chosen and len(groups) == 1:
            # One row for each group: its name is all that there is to predict from.
            self._skipped["identifier"].remove(groups[0])
            return groups
        return chosen

    def _unasked(self) -> list[tuple[int, Field]]:
        if self._named.features is not None:
            return []
        return [each for each in self.fields.items() if each[0] not in self._named.categorical]

    def _unasked_numbers(self) -> list[tuple[int, Field]]:
        return [(index, field) for index, field in self._unasked() if not field.levels]

    def _drop(self, index: int, why: str) -> None:
        self._skipped[why].append(index)
        del self.fields[index]

    def _option_to_use(self, *indexes: int) -> str:
        """The option that makes some columns inputs, beside those that are."""
        if indexes and not any(self._columns[index].is_numeric for index in indexes):
            return option("--categorical", *self._recipe.categorical, *map(self._name, indexes))
        return option("--features", *map(self._name, sorted({*self.fields, *indexes})))

    def _question(self, indexes: list[int], doubt: str) -> XlgenError:
        """Ask whether to leave out some columns that are inputs so far."""
        names = list(map(self._name, indexes))
        exclude = option("--exclude", *self._recipe.exclude, *names)
        noun, pronoun = ("column", "it") if len(names) == 1 else ("columns", "them")
        return XlgenError(
            f"{self._label}, {noun} {listing(map(repr, names))}: {doubt}. Pass {exclude} to leave "
            f"{pronoun} out, or {self._option_to_use()} to use {pronoun}."
        )

    def _refuse_uncounted(self) -> None:
        named, target = self._named, self._columns[self._named.target]
        if not counts.could_be_counts(target, self._columns):
            return
        others = [
            column
            for column in self._columns
            if column.index in self.fields
            or (column is not target and selection.reason_to_skip(column) in (None, "hidden"))
        ]
        settled = {*(named.features or ()), *named.excluded, *named.kept, *named.categorical}
        features = [field.name for field in self.fields.values()]
        counts.refuse_uncounted(target, others, settled, features)

    def _refuse_workings(self, target: Field) -> None:
        numbers = {index: field.cells for index, field in self._unasked_numbers()}
        if found := leaks.model_workings(numbers, target):
            names = list(map(self._name, found))
            raise XlgenError(
                f"{self._label}, columns {listing(map(repr, names))}: they hold an earlier model's "
                "results, which give the target away. "
                f"Leave them out with {option('--exclude', *self._recipe.exclude, *names)}"
            )

    def _refuse_doubtful_identifiers(self) -> None:
        numbers = self._unasked_numbers()
        if found := [i for i, _ in numbers if selection.could_be_identifier(self._columns[i])]:
            doubt = "long whole numbers that hardly repeat may be record numbers, or amounts"
            raise self._question(found, doubt)

    def _drop_constant(self, rows: Mask) -> None:
        for index, field in self._unasked() if rows.sum() > 1 else ():
            cells = field.cells[rows & field.filled]
            if not (cells != cells[:1]).any():
                self._drop(index, "constant")

    def _drop_row_numbers(self, labelled: Mask) -> None:
        for index, field in self._unasked_numbers():
            if len(self.fields) == 1:
                break
            # Rows to predict may be numbered too, or not.
            verdicts = [
                selection.counts_rows(cells, index == 0)
                for cells in (field.cells, field.cells[labelled])
            ]
            if True in verdicts:
                self._drop(index, "row_number")
            elif None in verdicts:
                raise self._question([index], "it goes up by 1, so it may only number the rows")

    def _name(self, index: int) -> str:
        return self._columns[index].name or f"#{index + 1}"

    def _nothing_left(self) -> XlgenError:
        left_out = listing(
            f"{self._name(index)} ({why.replace('_', ' ')})"
            for why, indexes in self._skipped.items()
            for index in indexes
        )
        advice = f" Left out: {left_out}. To use one, name it in --features" if left_out else ""
        return XlgenError(f"{self._label} has no column to predict from.{advice}")

    def _way_back(self, indexes: list[int]) -> list[Note]:
        """Offer the column with the fewest values, if the model has room for it."""
        room = limits.MODEL_COLUMNS - sum(field.width for field in self.fields.values())
        for column in sorted((self._columns[i] for i in indexes), key=lambda c: len(c.distinct)):
            are_numbers = column.plain is not None or all(map(str.isdigit, column.counts))
            are_levels = not column.is_numeric and len(column.counts) <= room
            if len(column.distinct) > 1 and (are_numbers or are_levels):
                offer = self._option_to_use(column.index)
                return [Note("way_back", {"column": column.name, "option": offer})]
        return []

    @property
    def notes(self) -> list[Note]:
        notes = []
        for why, indexes in self._skipped.items():
            if indexes:
                notes.append(Note(why, {"columns": listing(map(self._name, indexes), 100)}))
            if why in ("identifier", "many_levels"):
                notes += self._way_back(indexes)
        return [*notes, *(note for index in self.fields for note in self._notes[index])]
