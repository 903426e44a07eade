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
    """One of a few values. `source` names the cells that list them, if any do."""

    options: tuple[str | float, ...]
    source: str = ""

    def position(self, value: object) -> int | None:
        """Where a value stands among the options. Case counts only where it tells two apart."""
        texts = [as_text(option) for option in self.options]
        typed = as_text(value)
        if ignores_case(self.options):
            texts, typed = [text.lower() for text in texts], typed.lower()
        return texts.index(typed) if typed in texts else None

    def admits(self, value: object) -> bool:
        return self.position(value) is not None


@dataclass(frozen=True)
class Text:
    """Anything, up to a number of characters."""

    longest: int

    def admits(self, value: object) -> bool:
        return len(str(value)) <= self.longest


Rule = Interval | Choice | Text

NUMBER = Interval(-limits.MAGNITUDE, limits.MAGNITUDE)
COUNT = Interval(0, limits.SAMPLES, whole=True)


def one_to(most: int) -> Interval:
    return Interval(1, most, whole=True)


def as_text(value: object) -> str:
    """A cell as a spreadsheet's TRIM gives it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value + 0:.15g}"
    return " ".join(filter(None, str("" if value is None else value).split(" ")))


def ignores_case(options: tuple[str | float, ...]) -> bool:
    return len({as_text(option).lower() for option in options}) == len(options)
