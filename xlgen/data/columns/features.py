"""The input columns: which are used, and why the others are not."""

from collections import defaultdict

import numpy as np

from xlgen.arrays import Mask
from xlgen.data.advice import option
from xlgen.data.columns import counts, selection
from xlgen.data.columns.column import SourceColumn
from xlgen.data.columns.fields import read_feature, refuse_units
from xlgen.data.columns.roles import Named
from xlgen.dataset import Field, Note
from xlgen.errors import XlgenError, listing
from xlgen.recipe import Recipe


class Inputs:
    """The features, by their positions in the table. Those that the user named always stay."""

    def __init__(
        self,
        columns: list[SourceColumn],
        named: Named,
        recipe: Recipe,
        target: Field,
        counter: Field | None,
    ) -> None:
        self._columns, self._named, self._recipe = columns, named, recipe
        # The other columns, by the reason for leaving them out.
        self._skipped: dict[str, list[int]] = defaultdict(list)
        self.fields: dict[int, Field] = {}
        self._notes: dict[int, list[Note]] = {}
        for index in self._choose(is_grouped=counter is not None):
            read = read_feature(columns[index], recipe, index in named.categorical)
            self.fields[index], self._notes[index] = read
            if not read[0].filled.any():
                raise XlgenError(
                    f"{columns[index].table.label}, column '{read[0].name}' has no values. If it "
                    "holds formulas, open the file and save it."
                )
        labelled = target.filled
        if counter is None:
            self._refuse_uncounted()
            self._drop_row_numbers(labelled)
        elif named.counts_successes:
            trials = counter.cells + target.cells * (counter.role == "failures")
            for index, field in self._unasked():
                if not field.levels and counts.restates_outcome(field.cells, target.cells, trials):
                    self._drop(index, "restates_target")
        # Dropped first, so that their gaps cost no rows.
        self._drop_constant(labelled)
        complete = np.all([labelled, *(field.filled for field in self.fields.values())], axis=0)
        self._drop_constant(complete)
        if not self.fields:
            raise self._nothing_left()

    def _choose(self, is_grouped: bool) -> list[int]:
        named = self._named
        if named.excluded:
            self._skipped["excluded"] = list(named.excluded)
        chosen = list(named.features or ())
        for column in self._columns:
            is_spacer = not column.name and column.is_empty
            if column.index in named.taken or column.index in chosen or is_spacer:
                continue
            if named.features is not None:
                self._skipped["not_chosen"].append(column.index)
            elif column.index in named.categorical or not (why := selection.reason_to_skip(column)):
                chosen.append(column.index)
            else:
                if why == "identifier" and not column.is_numeric:
                    refuse_units(column, self._recipe)
                self._skipped[why].append(column.index)
        groups = self._skipped.get("identifier", [])
        if (
            is_grouped
            and not chosen
            and len(groups) == 1
            and not self._columns[groups[0]].is_numeric
        ):
            # One row for each group: its name is all that there is to predict from.
            return self._skipped.pop("identifier")
        return chosen

    def _unasked(self) -> list[tuple[int, Field]]:
        if self._named.features is not None:
            return []
        return [each for each in self.fields.items() if each[0] not in self._named.categorical]

    def _drop(self, index: int, why: str) -> None:
        self._skipped[why].append(index)
        del self.fields[index]

    def _refuse_uncounted(self) -> None:
        named = self._named
        if not counts.could_be_counts(self._columns[named.target], self._columns):
            return
        others = [
            column
            for column in self._columns
            if column.index in self.fields
            or (column.index != named.target and not self._is_label(column))
        ]
        settled = {*(named.features or ()), *named.excluded, *named.kept, *named.categorical}
        features = [field.name for field in self.fields.values()]
        counts.refuse_uncounted(self._columns[named.target], others, settled, features)

    def _is_label(self, column: SourceColumn) -> bool:
        return selection.reason_to_skip(column) not in (None, "hidden")

    def _drop_constant(self, rows: Mask) -> None:
        for index, field in self._unasked() if rows.sum() > 1 else ():
            cells = field.cells[rows & field.filled]
            if not (cells != cells[:1]).any():
                self._drop(index, "constant")

    def _drop_row_numbers(self, labelled: Mask) -> None:
        for index, field in self._unasked():
            if field.levels or len(self.fields) == 1:
                continue
            # Rows to predict may be numbered too, or not.
            verdicts = [
                selection.counts_rows(c, index == 0) for c in (field.cells, field.cells[labelled])
            ]
            if True in verdicts:
                self._drop(index, "row_number")
            elif None in verdicts:
                inputs = option("--features", *(each.name for each in self.fields.values()))
                raise XlgenError(
                    f"{self._columns[index].table.label}, column '{field.name}' goes up by 1 from "
                    f"row to row. Pass {option('--exclude', *self._recipe.exclude, field.name)} "
                    f"if it numbers the rows, or {inputs} if it is an input."
                )

    def _name(self, index: int) -> str:
        return self._columns[index].name or f"#{index + 1}"

    def _nothing_left(self) -> XlgenError:
        left_out = listing(
            f"{self._name(index)} ({why.replace('_', ' ')})"
            for why, indexes in self._skipped.items()
            for index in indexes
        )
        advice = f" Left out: {left_out}. To use one, name it in --features" if left_out else ""
        label = self._columns[0].table.label
        return XlgenError(f"{label} has no column to predict from.{advice}")

    @property
    def notes(self) -> list[Note]:
        left_out = [
            Note(why, {"columns": listing(map(self._name, indexes), 100)})
            for why, indexes in self._skipped.items()
        ]
        return [*left_out, *(note for index in self.fields for note in self._notes[index])]
