"""What fixes a workbook's shape. The workbook records it, so that it can be described again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xlgen.arrays import Floats, Ints
from xlgen.dataset import Dataset, Level, Role

HOMEWORK_ALONE = ("homework",)


class Shape(NamedTuple):
    """A column of the Data sheet: its role, its levels, and how many of those have no term."""

    role: Role
    levels: int = 0
    unseen: int = 0
    # As in Field.
    order: int = 0
    missing: Sequence[Level] = ()

    @property
    def terms(self) -> int:
        return max(self.levels - self.unseen - 1, 1) if self.role == "feature" else 0


@dataclass(frozen=True)
class Plan:
    lang: str
    # The sheets that were asked for, and those that they need.
    sheets: tuple[str, ...]
    steps: int
    batch_steps: int
    scale: bool
    # The Data sheet's rows: those filled at the build, and all of them.
    rows: int
    room: int
    columns: tuple[Shape, ...]
    # A recipe's title, credit and unit, by language.
    captions: dict[str, dict[str, str]] = field(default_factory=dict)
    # The name of the problems that a Homework sheet sets. In xlgen 0.2.0 they were the exercise's.
    problems: str = "exercise"
    # Those of the sheets that were not asked for, and that this workbook's reader has no use for.
    hidden: tuple[str, ...] = ()
    # Whether SGD reads Data itself, with no spare rows, switches or hold-out.
    plain: bool = False
    # In the blank workbook, the room for model columns. Formulas give them to the pasted columns,
    # whose roles in `columns` mean nothing.
    term_room: int = 0

    @property
    def is_blank(self) -> bool:
        return bool(self.term_room)

    @property
    def is_fixed(self) -> bool:
        """Whether Data has no spare rows."""
        return 0 < self.rows == self.room

    @property
    def is_homework(self) -> bool:
        """Whether the workbook is the Homework sheet alone, with no table and no model."""
        return self.sheets == HOMEWORK_ALONE

    @property
    def inputs(self) -> int:
        """The number of model columns."""
        return self.term_room or sum(column.terms for column in self.columns)

    @property
    def features(self) -> int:
        return sum(column.role == "feature" for column in self.columns)

    def shows(self, sheet: str) -> bool:
        return sheet in self.sheets and sheet not in self.hidden

    def caption(self, key: str) -> str:
        return self.captions.get(self.lang, {}).get(key, "")


def homework_plan(lang: str, problems: str) -> Plan:
    return Plan(lang, HOMEWORK_ALONE, 0, 0, False, 0, 0, (), problems=problems)


def shapes_of(data: Dataset) -> tuple[Shape, ...]:
    return tuple(
        Shape(each.role, len(each.levels), each.unseen, each.order, each.missing)
        for each in data.fields
    )


@dataclass(frozen=True)
class Log:
    """Another program's run: each update's sample and weights, and how far those may be off."""

    samples: Ints
    # NaN for an update that was not logged.
    weights: Floats
    # NaN for a logged row that cannot be checked, such as the first after a gap.
    allowed: Floats
    # What was found wrong with it, in words.
    finding: str = ""
