"""What an input may hold. One rule serves the recipe, the cell's validation and `verify`."""

from dataclasses import dataclass

from xlgen import limits


@dataclass(frozen=True)
class Interval:
    """A number from `low` to `high`, both included."""

    low: float
    high: float
    whole: bool = False

    def admits(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        return self.low <= value <= self.high and (not self.whole or value == int(value))


@dataclass(frozen=True)
class Choice:
    """One of a few texts. `source` names the cells that list them, if any do."""

    options: tuple[str, ...]
    source: str = ""

    def admits(self, value: object) -> bool:
        return str(value).casefold() in (option.casefold() for option in self.options)


@dataclass(frozen=True)
class Text:
    """Anything, up to a number of characters."""

    longest: int

    def admits(self, value: object) -> bool:
        return len(str(value)) <= self.longest


Rule = Interval | Choice | Text

NUMBER = Interval(-limits.MAGNITUDE, limits.MAGNITUDE)
ETA = Interval(0, 1_000_000)
# The generator's first product must stay exact in every spreadsheet program.
SEED = Interval(0, 999_999_999, whole=True)
THRESHOLD = Interval(0, 1)
TARGET = Interval(0, 1, whole=True)
TOLERANCE = Interval(0.000001, 0.1)
PROBABILITY = Interval(0.000001, 0.999999)


def step_within(steps: int) -> Interval:
    return Interval(1, steps, whole=True)
