"""Recipes: every choice that goes into a workbook, from TOML, the command line or Python."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypedDict, cast

from xlgen import limits, rules
from xlgen.errors import XlgenError, listing, suggestion
from xlgen.model import ORDERS, SHEETS
from xlgen.version import RECIPE_FORMAT
from xlgen.words import LANGUAGES, words_in

# `data = "example:penguins.csv"` names a file that ships with xlgen.
EXAMPLE_PREFIX = "example:"
_RECIPE_BYTES = 20_000_000


class Options(TypedDict, total=False):
    """The keywords of `build` and `compare`. Each is also a recipe key; None means not given."""

    eta: float | None
    steps: int | None
    order: str | None
    seed: int | None
    threshold: float | None
    initial_w: Sequence[float] | None
    initial_b: float | None
    shown_step: int | None
    batch_steps: int | None
    lang: str | None
    sheets: Sequence[str] | None
    scale: bool | None
    # A column's name or, in Python, the target values themselves.
    target: Any
    features: Sequence[str] | None
    categorical: Sequence[str] | None
    exclude: Sequence[str] | None
    keep: Sequence[str] | None
    count: str | None
    trials: str | None
    header: bool | None
    missing: Sequence[str] | None
    reference: Mapping[str, str] | None
    predict: Any
    positive: object
    tab: str | None
    encoding: str | None
    decimal: str | None
    title: str | None
    credit: str | None
    unit: str | None


# A checked recipe: the keys of Options that were given, and those that name its data.
Recipe = dict[str, Any]
_Check = Callable[[str, Any], Any]


def _refuse(key: str, value: object, expected: str) -> XlgenError:
    return XlgenError(f"{key} must be {expected}, not {value!r}.")


def _number(rule: rules.Interval) -> _Check:
    def check(key: str, value: Any) -> float:
        if isinstance(value, Real) and not isinstance(value, bool):
            value = int(value) if isinstance(value, Integral) else float(value)
        if not rule.admits(value):
            raise _refuse(key, value, words_in("en").rule(rule))
        return int(value) if rule.whole else float(value)

    return check


def _eta(key: str, value: Any) -> float:
    if not isinstance(value, Real) or not float(value) > 0:
        raise _refuse(key, value, "a number above 0")
    return cast(float, _number(rules.ETA)(key, value))


def _of_type(kind: Any, expected: str) -> _Check:
    def check(key: str, value: Any) -> Any:
        if not isinstance(value, kind):
            raise _refuse(key, value, expected)
        return value

    return check


def _one_of(*options: str) -> _Check:
    def check(key: str, value: Any) -> str:
        text = str(value).strip().lower()
        if text not in options:
            refusal = _refuse(key, value, f"one of {listing(map(repr, options))}")
            raise XlgenError(f"{refusal}{suggestion(text, options)}")
        return text

    return check


def _list_of(item: _Check) -> _Check:
    def check(key: str, value: Any) -> list[Any]:
        if isinstance(value, str):
            value = [part.strip() for part in value.split(",") if part.strip()]
        if isinstance(value, Mapping) or not hasattr(value, "__iter__"):
            raise _refuse(key, value, "a list")
        return [item(key, each) for each in value]

    return check


def _translation(key: str, value: Any) -> dict[str, Any]:
    names = _of_type(dict, "a table of column names")
    checks = {"title": _text, "credit": _text, "unit": _text, "names": names}
    return _checked(_of_type(dict, "a table")(key, value), checks)


def _references(key: str, value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    return {name: level for name, _, level in (each.partition("=") for each in value)}


_text = _of_type(str, "a text")
_OPTION_CHECKS: dict[str, _Check] = {
    "eta": _eta,
    "steps": _number(rules.step_within(limits.STEPS)),
    "order": _one_of(*ORDERS),
    "seed": _number(rules.SEED),
    "threshold": _number(rules.THRESHOLD),
    "initial_w": _list_of(_number(rules.NUMBER)),
    "initial_b": _number(rules.NUMBER),
    "shown_step": _number(rules.step_within(limits.STEPS)),
    "batch_steps": _number(rules.step_within(limits.BATCH_STEPS)),
    "lang": _one_of(*LANGUAGES),
    "sheets": _list_of(_one_of(*SHEETS)),
    "scale": _of_type(bool, "true or false"),
    "target": _text,
    "features": _list_of(_text),
    "categorical": _list_of(_text),
    **dict.fromkeys(("exclude", "keep", "missing"), _list_of(_text)),
    **dict.fromkeys(("count", "trials"), _text),
    "header": _of_type(bool, "true or false"),
    "reference": _references,
    "predict": lambda _, value: value,
    "positive": lambda _, value: value,
    "decimal": _one_of(".", ","),
    **dict.fromkeys(("tab", "encoding", "title", "credit", "unit"), _text),
}
_FILE_CHECKS: dict[str, _Check] = {
    **_OPTION_CHECKS,
    "format": _number(rules.step_within(RECIPE_FORMAT)),
    "data": _text,
    "columns": _list_of(_text),
    "rows": _list_of(_of_type(list, "a list of rows, each a list")),
    **dict.fromkeys(LANGUAGES, _translation),
}


def _checked(values: Mapping[str, Any], checks: Mapping[str, _Check]) -> Recipe:
    for key in values:
        if key not in checks:
            hint = suggestion(key, checks) or f" The keys are: {listing(checks, 40)}."
            raise XlgenError(f"Unknown key '{key}'.{hint}")
    return {key: checks[key](key, value) for key, value in values.items() if value is not None}


def check_options(options: Mapping[str, Any]) -> Recipe:
    return _checked(options, _OPTION_CHECKS)


def load(path: Path) -> Recipe:
    """Read and check a recipe file. Its `data` becomes a path."""
    try:
        limits.require(
            path.stat().st_size, _RECIPE_BYTES, "bytes", "Put the data in a file of their own."
        )
        written = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(written.get("format"), int) and written["format"] > RECIPE_FORMAT:
            raise XlgenError("It is in a newer format. Upgrade xlgen.")
        recipe = _checked(written, _FILE_CHECKS)
        _check_data_keys(recipe)
    except OSError as error:
        raise XlgenError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise XlgenError(
            f"{path.name} is not UTF-8 text, as TOML must be. Save it as UTF-8."
        ) from error
    except (tomllib.TOMLDecodeError, XlgenError) as error:
        raise XlgenError(f"{path.name}: {error}") from error
    if name := recipe.get("data"):
        folder = _templates() if name.startswith(EXAMPLE_PREFIX) else path.parent
        recipe["data"] = folder / name.removeprefix(EXAMPLE_PREFIX)
    return recipe


def _check_data_keys(recipe: Recipe) -> None:
    if (
        recipe.keys() & {"data", "columns", "rows"} not in ({"data"}, {"columns", "rows"})
        or recipe.get("data") == ""
    ):
        raise XlgenError('Give the samples either as data = "FILE", or as columns and rows.')
    for number, row in enumerate(recipe.get("rows", ()), 1):
        if len(row) != len(recipe["columns"]):
            raise XlgenError(
                f"Row {number} of rows has {len(row)} values, "
                f"but there are {len(recipe['columns'])} columns."
            )


def _templates() -> Path:
    """The built-in recipes: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return (
        package / "templates" if (package / "templates").is_dir() else package.parent / "templates"
    )


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_templates().glob("*.toml"))}


def example(name: str) -> Path:
    known = examples()
    if name not in known:
        raise XlgenError(
            f"There is no file or example named '{name}'.{suggestion(name, known)} "
            f"The examples are: {listing(known)}."
        )
    return known[name]
