"""What a workbook records about itself, so that any later release can describe it again."""

import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, NamedTuple, get_args

from xlgen import limits
from xlgen.dataset import Role
from xlgen.errors import XlgenError
from xlgen.plan import Plan, Shape
from xlgen.version import WORKBOOK_FORMAT
from xlgen.words import LANGUAGES
from xlgen.xlsx.description import Block, Sheet

NAME = "xlgen_manifest"
_CELL_CHARACTERS = 8000


class Manifest(NamedTuple):
    plan: Plan
    # The texts that its formulas hold, by their keys in the catalogue.
    wording: Mapping[str, str]
    # A fingerprint for each input and each block of formulas that it was built with.
    blocks: frozenset[str]


def fingerprint(block: Block | str) -> str:
    """Of an input's name, or of all that decides what a block's formulas give."""
    if not isinstance(block, str):
        block = repr((block.name, block.formula, block.values.shape, block.array_rows))
    return f"{zlib.crc32(block.encode()):08x}"


def encode(
    plan: Plan, wording: Mapping[str, str], sheets: Iterable[Sheet], inputs: Iterable[str]
) -> list[str]:
    """The record, in pieces that fit a cell."""
    blocks = [block for sheet in sheets for block in sheet.blocks if block.formula]
    record = {
        "format": WORKBOOK_FORMAT,
        "plan": asdict(plan),
        "wording": wording,
        "blocks": ",".join(sorted([*map(fingerprint, blocks), *map(fingerprint, inputs)])),
    }

    text = json.dumps(record, separators=(",", ":"), ensure_ascii=False)
    pieces = [text[at : at + _CELL_CHARACTERS] for at in range(0, len(text), _CELL_CHARACTERS)]
    # Between bars, since some programs trim the spaces from a text on saving.
    return [f"|{piece}|" for piece in pieces]


def read(cells: Iterable[object]) -> dict[str, Any]:
    """The record of any format that this release knows."""
    try:
        text = "".join(str(cell).removeprefix("|").removesuffix("|") for cell in cells if cell)
        record: dict[str, Any] = json.loads(text)
        if record["format"] > WORKBOOK_FORMAT:
            raise XlgenError("a newer xlgen wrote it. Upgrade xlgen to read it.")
    except (ValueError, TypeError, KeyError) as error:
        raise changed() from error
    return record


def decode(record: Mapping[str, Any], sheets: Iterable[str]) -> Manifest:
    """`sheets` are those that this release has."""
    try:
        written = record["plan"]
        columns = tuple(Shape(*column) for column in written["columns"])
        plan = Plan(**written | {"sheets": tuple(written["sheets"]), "columns": columns})
        counts = (plan.steps, plan.batch_steps, plan.room, plan.inputs)
        bounds = (limits.STEPS, limits.BATCH_STEPS, 2 * limits.DATA_ROWS, limits.MODEL_COLUMNS)
        if (
            plan.lang in LANGUAGES
            and {"sgd"} <= set(plan.sheets) <= set(sheets)
            and {"target"} <= {column.role for column in columns} <= set(get_args(Role))
            and all(type(n) is int and 0 < n <= top for n, top in zip(counts, bounds, strict=True))
        ):
            return Manifest(plan, dict(record["wording"]), frozenset(record["blocks"].split(",")))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise changed() from error
    raise changed()


def changed() -> XlgenError:
    return XlgenError(f"the cell named {NAME}, on the About sheet, has been changed.")
