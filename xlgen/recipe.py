"""Recipes: every choice that goes into a workbook, from TOML, the command line or Python."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple, Self, cast

from xlgen import inputs, limits
from xlgen.errors import XlgenError, listing, suggestion
from xlgen.rules import Choice, Interval, one_to
from xlgen.version import RECIPE_FORMAT
from xlgen.words import LANGUAGES, words_in

# `data = "example:penguins.csv"` names a file that ships with xlgen.
EXAMPLE_PREFIX = "example:"
CAPTIONS = ("title", "credit", "unit")
Kind = Interval | Choice | type
_RECIPE_BYTES = 20_000_000
_KINDS = {str: "a text", bool: "true or false", dict: "a table", list: "a list"}


class Key(NamedTuple):
    """What a recipe key takes. With `help`, the command line has it as an option."""

    kind: Kind
    is_list: bool = False
    metavar: str = ""
    help: str = ""
    # Whether only a recipe file may set it.
    in_file: bool = False


def _key(kind: Kind, metavar: str = "", help: str = "", default: Any = None) -> Any:
    return field(default=default, metadata={"key": Key(kind, metavar == "A,B", metavar, help)})


def _in_file(kind: Kind, is_list: bool = False) -> Any:
    return field(default=None, metadata={"key": Key(kind, is_list, in_file=True)})


@dataclass(frozen=True)
class Recipe:
    """None means not given."""

    lang: str | None = _key(
        Choice(LANGUAGES), help="the language of the workbook and its report (default: en)"
    )
    sheets: tuple[str, ...] | None = _key(
        str, "A,B", "the sheets, in the order of their tabs (default: fit,lesson,sgd,batch)"
    )
    steps: int | None = _key(
        one_to(limits.STEPS), "K", "the number of updates (default: found by trial)"
    )
    batch_steps: int | None = _key(one_to(limits.BATCH_STEPS))
    scale: bool | None = _key(bool, help="standardise the inputs (default: on)")
    room: int | None = _key(
        Interval(0, limits.DATA_ROWS, whole=True),
        "ROWS",
        "the spare rows on Data, or 0 for a fixed table "
        "(default: the larger of 250 and a quarter of the table)",
    )

    # A column's name or, in Python, the target values themselves.
    target: Any = _key(object, "COL", "the column to predict")
    features: tuple[str, ...] | None = _key(
        str, "A,B", "the input columns, in the model's order (default: every usable column)"
    )
    exclude: tuple[str, ...] = _key(str, "A,B", "columns to leave out", ())
    keep: tuple[str, ...] = _key(str, "A,B", "columns to show on the Data sheet but not use", ())
    categorical: tuple[str, ...] = _key(str, "A,B", "columns to use as categories", ())
    reference: Mapping[str, str] = field(
        default_factory=dict,
        metadata={
            "key": Key(
                dict, False, "COL=LEVEL", "a category's reference level; repeat it for others"
            )
        },
    )
    positive: object = _key(
        object, "VALUE", "the target's value that counts as 1 (default: found from the labels)"
    )
    count: str | None = _key(str, "COL", "the column that says how many samples a row stands for")
    trials: str | None = _key(str, "COL", "the column of trials, if the target counts successes")
    failures: str | None = _key(
        str, "COL", "the column of failures, if the target counts successes"
    )
    # A file or, in Python, a table.
    predict: Any = _key(object, "FILE", "rows to predict, which join the Data sheet")
    header: bool | None = _key(
        bool, help="whether the file's first row names its columns (default: found from the rows)"
    )
    missing: tuple[str, ...] | None = _key(
        str, "A,B", "the texts that mean a missing value; COL=TEXT adds one for a single column"
    )
    tab: str | None = _key(
        str, "NAME", "the tab to read in a workbook (default: the one with the target)"
    )
    range: str | None = _key(str, "A1:D25", "the part of the tab or the text file to read")
    encoding: str | None = _key(
        str, "NAME", "a text file's encoding, such as cp932 (default: detected)"
    )
    decimal: str | None = _key(
        Choice((".", ",")), "CHAR", "the decimal mark (default: found from the numbers)"
    )

    title: str | None = _key(str)
    credit: str | None = _key(str)
    unit: str | None = _key(str)

    format: int | None = _in_file(one_to(RECIPE_FORMAT))
    data: Path | None = _in_file(str)
    columns: tuple[str, ...] | None = _in_file(str, is_list=True)
    rows: tuple[list[object], ...] | None = _in_file(list, is_list=True)
    en: Mapping[str, Any] | None = _in_file(dict)
    ja: Mapping[str, Any] | None = _in_file(dict)

    # The values of `inputs.SETTINGS`, by their names in the workbook.
    settings: Mapping[str, Any] = field(default_factory=dict)

    def translation(self, lang: str) -> Mapping[str, Any]:
        return getattr(self, lang) or {}

    def updated(self, values: Mapping[str, Any], in_file: bool = False) -> Self:
        """This recipe with some keys checked and set."""
        known = {name: key for name, key in KEYS.items() if in_file or not key.in_file}
        given = _checked(values, known)
        if given.get("eta") == 0:
            raise XlgenError("eta must be a number above 0, not 0.")
        settings = {each.name: given.pop(each.key) for each in inputs.SETTINGS if each.key in given}
        if "reference" in given:
            given["reference"] = {**self.reference, **given["reference"]}
        kept = dict(self.settings)
        if kept.get(inputs.SHOWN_STEP.name, 0) > given.get("steps", limits.STEPS):
            # A shorter run opens on its own middle update.
            del kept[inputs.SHOWN_STEP.name]
        return replace(self, **given, settings={**kept, **settings})


_FIELDS: tuple[Field[Any], ...] = fields(Recipe)
KEYS: dict[str, Key] = {
    **{
        each.key: Key(cast(Kind, each.rule), bool(each.size), "X", each.help)
        for each in inputs.SETTINGS
        if each.key
    },
    **{each.name: each.metadata["key"] for each in _FIELDS if each.metadata},
}
_TRANSLATED = {**dict.fromkeys(CAPTIONS, Key(str)), "names": Key(dict)}


def _checked(values: Mapping[str, Any], known: Mapping[str, Key]) -> dict[str, Any]:
    checked = {}
    for name, value in values.items():
        if name not in known:
            hint = suggestion(name, known) or f" The keys are: {listing(known, 60)}."
            raise XlgenError(f"Unknown key '{name}'.{hint}")
        if value is None:
            continue
        kind = known[name].kind
        if known[name].is_list:
            checked[name] = tuple(_single(name, kind, each) for each in _items(name, value))
        else:
            checked[name] = _single(name, kind, _pairs(value) if name == "reference" else value)
    return checked


def _items(name: str, value: Any) -> Iterable[Any]:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if isinstance(value, Mapping) or not isinstance(value, Iterable):
        raise _refusal(name, value, "a list")
    # A code for a missing value is often a number.
    return [str(each) for each in value] if name == "missing" else value


def _pairs(value: Any) -> Any:
    """COL=LEVEL, or a list of those, as a table."""
    if isinstance(value, Mapping):
        return {str(column): str(level) for column, level in value.items()}
    texts = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(text, str) and "=" in text for text in texts):
        raise _refusal("reference", value, "a column and a level, as in rank=4")
    return dict(text.split("=", 1) for text in texts)


def _single(name: str, kind: Kind, value: Any) -> Any:
    if isinstance(kind, Choice):
        text, options = str(value).strip().lower(), list(map(str, kind.options))
        if text not in options:
            refusal = _refusal(name, value, f"one of {listing(map(repr, options))}")
            raise XlgenError(f"{refusal}{suggestion(text, options)}")
        return text
    if isinstance(kind, Interval):
        if isinstance(value, Real) and not isinstance(value, bool):
            value = int(value) if isinstance(value, Integral) else float(value)
        if not kind.admits(value):
            raise _refusal(name, value, words_in("en").rule(kind))
        return int(value) if kind.whole else float(value)
    if not isinstance(value, kind):
        raise _refusal(name, value, _KINDS[kind])
    return value


def _refusal(name: str, value: object, expected: str) -> XlgenError:
    # Python refuses to print an integer of thousands of digits.
    huge = isinstance(value, int) and abs(value) > 10**60
    return XlgenError(f"{name} must be {expected}, not {'that large' if huge else repr(value)}.")


def load(path: Path) -> Recipe:
    """Read and check a recipe file. The files that it names become paths."""
    try:
        limits.require(
            path.stat().st_size, _RECIPE_BYTES, "bytes", "Put the data in a file of their own."
        )
        written = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(written.get("format"), int) and written["format"] > RECIPE_FORMAT:
            raise XlgenError("It is in a newer format. Upgrade xlgen.")
        recipe = Recipe().updated(written, in_file=True)
        _checked({k: written.get(k) for k in ("target", "predict")}, _TEXTS)
        for lang in LANGUAGES:
            _checked(recipe.translation(lang), _TRANSLATED)
        _check_samples(recipe)
    except OSError as error:
        raise XlgenError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise XlgenError(
            f"{path.name} is not UTF-8 text, as TOML must be. Save it as UTF-8."
        ) from error
    except RecursionError as error:
        raise XlgenError(f"{path.name}: its lists or tables are nested too deeply.") from error
    except (ValueError, XlgenError) as error:
        raise XlgenError(f"{path.name}: {error}") from error

    def located(name: str | None) -> Path | None:
        folder = _templates() if str(name).startswith(EXAMPLE_PREFIX) else path.parent
        return folder / name.removeprefix(EXAMPLE_PREFIX) if name else None

    return replace(recipe, data=located(written.get("data")), predict=located(recipe.predict))


# In a file, these cannot be tables in memory.
_TEXTS = dict.fromkeys(("target", "predict"), Key(str))


def _check_samples(recipe: Recipe) -> None:
    given = [each is not None for each in (recipe.data or None, recipe.columns, recipe.rows)]
    is_blank = given == [False, False, True] and not recipe.rows
    if given not in ([True, False, False], [False, True, True]) and not is_blank:
        raise XlgenError('Give the samples either as data = "FILE", or as columns and rows.')
    width = len(recipe.columns or ())
    for number, row in enumerate(recipe.rows or (), 1):
        if len(row) != width:
            raise XlgenError(
                f"Row {number} of rows has {len(row)} values, but there are {width} columns."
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
