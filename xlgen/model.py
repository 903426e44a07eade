"""What a workbook is made from: its data, its fixed plan and its live settings."""

from dataclasses import dataclass
from typing import NamedTuple

from xlgen.dataset import Note as Note
from xlgen.engine.logistic import Floats, Ints

SHEETS = ("lesson", "sgd", "fit", "batch", "concepts", "exercise", "homework")
ORDERS = ("sequential", "random")
# The third order of a workbook made by `compare`.
LOGGED_ORDER = "log"


class Feature(NamedTuple):
    """One column of the user's table. A category has levels; the first is the reference."""

    name: str
    levels: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [f"{self.name} = {level}" for level in self.levels[1:]] or [self.name]


@dataclass(frozen=True)
class Dataset:
    x: Floats
    t: Floats
    features: tuple[Feature, ...]
    # The headings of x, which users may retype in the workbook.
    columns: list[str]
    target: str = "t"
    # The target's value that counts as 1.
    positive: str = "1"
    notes: tuple[Note, ...] = ()

    @property
    def outcome(self) -> str:
        """What the model gives the probability of."""
        return f"{self.target} = {self.positive}"


def columns_of(features: tuple[Feature, ...]) -> list[str]:
    return [name for feature in features for name in feature.columns]


def reference_note(features: tuple[Feature, ...]) -> Note | None:
    levels = [f"{feature.name} = {feature.levels[0]}" for feature in features if feature.levels]
    return Note("references", {"levels": ", ".join(levels)}) if levels else None


@dataclass(frozen=True)
class Plan:
    """What fixes a workbook's shape. It is stored in the workbook, for `verify`."""

    lang: str
    sheets: tuple[str, ...]
    steps: int
    batch_steps: int
    scale: bool
    # The number of samples at build time; users may insert or delete some later.
    rows: int
    # For each feature, its number of levels, or 0 if it is numeric.
    levels: tuple[int, ...]

    @property
    def inputs(self) -> int:
        return sum(max(count - 1, 1) for count in self.levels)

    @property
    def orders(self) -> tuple[str, ...]:
        return (*ORDERS, LOGGED_ORDER) if "compare" in self.sheets else ORDERS


@dataclass(frozen=True)
class Settings:
    """The inputs that can be changed in the spreadsheet."""

    eta: float
    order: str
    seed: int
    threshold: float
    shown_step: int
    start: Floats


@dataclass(frozen=True)
class Log:
    """Another program's run: each update's sample and weights, and how far those may be off."""

    samples: Ints
    # NaN for an update that was not logged.
    weights: Floats
    allowed: Floats
    # The cause of its first wrong step, in words.
    finding: str = ""


@dataclass(frozen=True)
class Captions:
    """A recipe's own words for its workbook."""

    title: str = "xlgen"
    credit: str = ""
    unit: str = ""
