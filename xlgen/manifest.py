"""What a workbook records about itself, so that `verify` can rebuild its description."""

import json
from dataclasses import asdict
from typing import NamedTuple

from xlgen import limits
from xlgen.errors import XlgenError
from xlgen.model import SHEETS, Plan
from xlgen.version import WORKBOOK_FORMAT
from xlgen.words import LANGUAGES, words_in

NAME = "xlgen_manifest"


class Manifest(NamedTuple):
    plan: Plan
    # False if the catalogue has been reworded since, so that messages cannot be compared.
    same_wording: bool


def encode(plan: Plan) -> str:
    record = {"format": WORKBOOK_FORMAT, "wording": words_in(plan.lang).digest, **asdict(plan)}
    return json.dumps(record, separators=(",", ":"))


def decode(text: object) -> Manifest:
    try:
        record = json.loads(str(text))
        if record.pop("format") > WORKBOOK_FORMAT:
            raise XlgenError("a newer xlgen wrote it. Upgrade xlgen to verify it.")
        wording = record.pop("wording")
        plan = Plan(**record | {key: tuple(record[key]) for key in ("sheets", "levels")})
        counts = (plan.steps, plan.batch_steps, plan.rows, plan.inputs)
        bounds = (limits.STEPS, limits.BATCH_STEPS, limits.DATA_ROWS, limits.MODEL_COLUMNS)
        sound = (
            plan.lang in LANGUAGES
            and {"sgd"} <= set(plan.sheets) <= {*SHEETS, "compare"}
            and all(
                type(n) is int and 0 < n <= most for n, most in zip(counts, bounds, strict=True)
            )
        )
    except (ValueError, TypeError, KeyError, AttributeError):
        sound = False
    if not sound:
        raise XlgenError(f"the cell named {NAME}, on the About sheet, has been changed.")
    return Manifest(plan, wording == words_in(plan.lang).digest)
