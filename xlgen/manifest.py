"""What a workbook records about itself, so that any later release can describe it again.

A field that is added to `Plan` needs a default that describes the workbooks written without it.
"""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, get_args

from xlgen import limits
from xlgen.dataset import Dataset, Level, Role
from xlgen.errors import XlgenError
from xlgen.homework.problems import SETS
from xlgen.plan import Plan, Shape
from xlgen.version import WORKBOOK_FORMAT, __version__
from xlgen.words import LANGUAGES

NAME = "xlgen_manifest"
# The manifest's cells have a second name, which starts like this and ends in a checksum.
SEAL = "xlgen_seal_"
_CELL_CHARACTERS = 8000

Record = Mapping[str, Any]


class Manifest(NamedTuple):
    format: int
    plan: Plan
    # Whether it was built with an input of this name.
    had_input: Callable[[str], bool]
    # The texts that its formulas hold, by their keys in the catalogue.
    wording: Mapping[str, str]
    # Each column's levels, from format 3 on. They stand in if the sheet that lists them is gone.
    levels: Sequence[Sequence[Level]] = ()
    # Whether this release wrote it.
    is_current: bool = False


def record_of(
    plan: Plan, inputs: Iterable[str], wording: Mapping[str, str], data: Dataset
) -> Record:
    return {
        "format": WORKBOOK_FORMAT,
        "release": __version__,
        "plan": asdict(plan),
        "inputs": sorted(inputs),
        "wording": wording,
        "levels": [field.levels for field in data.fields],
    }


def as_cells(record: Record) -> list[str]:
    """The record, in pieces that fit a cell."""
    text = json.dumps(record, separators=(",", ":"), ensure_ascii=False)
    pieces = [text[at : at + _CELL_CHARACTERS] for at in range(0, len(text), _CELL_CHARACTERS)]
    # Between bars, since some programs trim the spaces from a text on saving.
    return [f"|{piece}|" for piece in pieces]


def seal(record: Record) -> str:
    """The record decides what `verify` checks, so a name outside it shows any change to it.
    Free texts are left out, since a program may alter them on saving."""
    plan = record.get("plan", {}) | {"captions": None}
    sealed = [plan, *map(record.get, ("format", "release", "inputs"))]
    return SEAL + checksum(json.dumps(sealed))


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def read(cells: Iterable[object]) -> Record:
    """The record of any format that this release knows."""
    try:
        text = "".join(str(cell).removeprefix("|").removesuffix("|") for cell in cells if cell)
        record: Record = json.loads(text)
        if record["format"] > WORKBOOK_FORMAT:
            raise XlgenError("a newer xlgen wrote it. Upgrade xlgen to read it.")
    except (ValueError, TypeError, KeyError) as error:
        raise changed() from error
    return record


def decode(record: Record) -> Manifest:
    """A record of format 2 or later."""
    try:
        plan, wording = checked_plan(record["plan"]), dict(record["wording"])
        if record["format"] == 2:
            # It lists its inputs by their names' checksums.
            listed = record["blocks"].split(",")
            return Manifest(2, plan, lambda name: checksum(name) in listed, wording)
        inputs, levels = set(record["inputs"]), list(map(list, record["levels"]))
        is_current = record["release"] == __version__
        return Manifest(record["format"], plan, inputs.__contains__, wording, levels, is_current)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise changed() from error


def checked_plan(written: Record) -> Plan:
    columns = tuple(Shape(*column) for column in written["columns"])
    tabs = {key: tuple(written.get(key, ())) for key in ("sheets", "hidden")}
    plan = Plan(**{**written, **tabs, "columns": columns})
    counts = (plan.steps, plan.batch_steps, plan.room, plan.inputs)
    bounds = (limits.STEPS, limits.BATCH_STEPS, 2 * limits.DATA_ROWS, limits.MODEL_COLUMNS)
    has_model = {"target"} <= {column.role for column in columns} <= set(get_args(Role)) and all(
        type(n) is int and 0 < n <= top for n, top in zip(counts, bounds, strict=True)
    )
    if plan.lang in LANGUAGES and plan.problems in SETS and (has_model or plan.is_homework):
        return plan
    raise changed()


def changed() -> XlgenError:
    return XlgenError(f"the cell named {NAME}, on the About sheet, has been changed.")
