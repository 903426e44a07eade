"""The migration of a format-1 workbook, through the names that were documented for it."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from xlgen import manifest, sheets
from xlgen.dataset import Dataset, Field
from xlgen.plan import Plan, shapes_of
from xlgen.saved.cells import CellWitness, NamedCells
from xlgen.saved.restore import Restored, column_under, heading_text, read_log
from xlgen.saved.values import as_floats, is_blank
from xlgen.xlsx.description import Area, Cells

# What each sheet must still define. The rest of its documented names are checked if they are there.
_REQUIRED = {
    "sgd": "eta seed threshold sample_order initial_w initial_b final_w final_b mean_error "
    "sgd_n sgd_z sgd_y sgd_loglik sgd_error sgd_w sgd_b",
    "lesson": "shown_step shown_after accuracy",
    "batch": "nudge_size batch_w batch_b batch_error batch_gradient",
    "fit": "confidence fit_status fit_coef fit_se fit_auc case_probability",
}
# Guessed answers no longer earn marks.
_REMARKED = ("exercise_marks", "exercise_score")
# Names that the format gave no home were only told in notes on About.
_LABELS = re.compile(
    r"Target .*: the positive class \(t = 1\) is (.*) \([\d,]+ of the rows\), and t = 0 is (.*) \("
    r"|正解の列は.*t = 1 は (.*)（[\d,]+ 行）、t = 0 は (.*)（"
)
_ABOUT_ROWS = 40


def migrate(record: Mapping[str, Any], cells: NamedCells) -> Restored:
    area = cells.package.area
    x, t, about = area("data_x"), area("data_t"), area(manifest.NAME)
    rows = max(cells.values.last_row(t.sheet) - t.row + 1, t.height)
    headings = cells.raw("data_names")[0]
    named = np.flatnonzero(~is_blank(headings)).tolist()
    homes = [Area(x.sheet, x.row, area("data_names").column + j) for j in named]
    columns = [column_under(cells, home.cell(-1, 0), rows) for home in homes]
    names = [heading_text(headings[j]) for j in named]
    notes = [str(c) for c in cells.values.read(Area(about.sheet, 1, 1, _ABOUT_ROWS)).ravel()]
    fields: list[tuple[Field, Area | None]] = []
    renamed: dict[str, str | None] = {"batch_eta": "eta"}
    try:
        for i, count in enumerate(record["levels"], 1):
            own = slice(0, max(count - 1, 1))
            category = count and _category(cells, i, names[own], columns[own], notes)
            parts: list[tuple[Field, Area | None]]
            if category:
                parts = [(category, None)]
            else:
                parts = [
                    (Field(n, "feature", c), h)
                    for n, c, h in zip(names[own], columns[own], homes[own], strict=True)
                ]
            for each in parts:
                fields.append(each)
                renamed[f"new_case_{len(fields)}"] = (
                    f"new_case_{i}" if category or not count else None
                )
            del names[own], columns[own], homes[own]
        (name,), (column,) = names, columns
        fields.append((_target(name, column, notes), None))
        data = Dataset(tuple(field for field, _ in fields), np.full(rows, np.nan))
        plan = {key: record[key] for key in ("lang", "sheets", "steps", "batch_steps", "scale")}
        plan |= {"rows": t.height, "room": t.height, "columns": shapes_of(data)}
        plan["captions"] = {record["lang"]: _captions(cells)}
        required = " ".join(_REQUIRED.get(key, "") for key in record["sheets"]).split()
    except (ValueError, TypeError, KeyError) as error:
        raise manifest.changed() from error
    for name in required:
        area(name)
    described = manifest.decode({"plan": plan, "wording": {}, "blocks": ""}, sheets.known())
    described = described._replace(plan=sheets.with_needs(described.plan))
    witness = CellWitness(cells, described, renamed)
    outdated = _outdated(cells, described.plan, None in renamed.values())
    return Restored(
        described,
        witness,
        data,
        [home for _, home in fields],
        read_log(cells, described.plan),
        outdated,
    )


def _category(
    cells: NamedCells, number: int, names: list[str], columns: list[Cells], notes: list[str]
) -> Field | None:
    """Columns of 0 and 1 as the category that they stood for, if they still spell one."""
    flags = np.column_stack([as_floats(column) for column in columns])
    filled = ~np.column_stack(
        [is_blank(c) if c.dtype == object else np.isnan(c) for c in columns]
    ).all(axis=1)
    if not np.isin(flags[filled], (0, 1)).all() or (flags[filled].sum(axis=1) > 1).any():
        return None
    name = names[0].partition(" = ")[0]
    if f"levels_{number}" in cells.package.names:
        levels = cells.cells(f"levels_{number}", len(names) + 1).ravel().tolist()
    else:
        told = re.search(
            rf"(?:: |：|, ){re.escape(name)} = (.*?)(?:, [^,]+ = |[.。]$)", _references(notes)
        )
        levels = [told[1] if told else "–", *(each.partition(" = ")[2] or each for each in names)]
    chosen = np.nan_to_num(flags) @ np.arange(1, len(levels))
    typed = np.where(filled, np.array(levels, dtype=object)[chosen.astype(int)], np.array(None))
    return Field(name, "feature", typed, tuple(levels)) if len(set(levels)) == len(levels) else None


def _references(notes: list[str]) -> str:
    return next((note for note in notes if re.match("Categories are compared|.*基準", note)), "")


def _target(name: str, column: Cells, notes: list[str]) -> Field:
    told = next(filter(None, map(_LABELS.match, notes)), None)
    positive, negative = filter(None, told.groups()) if told else ("1", "0")
    labels = (0.0, 1.0) if positive in ("1", negative) else (negative, positive)
    typed = [
        {0: labels[0], 1: labels[1]}.get(cell, cell) if cell == cell else None
        for cell in column.tolist()
    ]
    return Field(name, "target", np.array(typed, dtype=object), labels)


def _captions(cells: NamedCells) -> dict[str, str]:
    title = cells.values.read(Area(cells.package.area("eta").sheet, 1, 1))[0, 0]
    is_own = not re.match("Logistic regression: |ロジスティック回帰：", str(title))
    has_unit = "fitted_unit" in cells.package.names
    unit = heading_text(cells.raw("fitted_unit")[0, 0]).strip() if has_unit else ""
    return {"title": heading_text(title) * is_own, "unit": unit}


def _outdated(cells: NamedCells, plan: Plan, case_changed: bool) -> frozenset[str]:
    """Format 1 gave no fit at all wherever some term had no estimate."""
    gone = ("case_",) * case_changed
    if "fit" in plan.sheets:
        said_so = cells.raw("fit_status")[0, 0] != "OK"
        gone += ("fit_", "case_", "fitted_") * bool(
            said_so and np.isnan(cells.numbers("fit_coef")).all()
        )
    return frozenset([*_REMARKED, *(name for name in cells.package.names if name.startswith(gone))])
