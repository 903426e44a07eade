"""Where a format-2 workbook differs from today's."""

from collections import Counter

from xlgen.data.columns.levels import in_order
from xlgen.dataset import Level
from xlgen.plan import Shape
from xlgen.rules import as_text
from xlgen.saved.cells import NamedCells
from xlgen.saved.contents import as_written
from xlgen.saved.format1_notes import as_levels
from xlgen.xlsx.description import Area, Cells

# Today's names for which it has another name, or None if it holds something else under that name.
_RENAMED: dict[str, str | None] = {}
# Its marking rule agrees with today's on answers that are right or missing.
_MARKED_BY_ANOTHER_RULE = [
    f"exercise_{name}" for name in ("banner", "code", "hints", "marks", "repeats", "score")
]
# Above the target's heading stands this and the label, unless the labels are 0 and 1.
_POSITIVE = "t = 1: "
# Fills the place of a level that no row has any longer.
_UNKNOWN = "–"


def renamed(cells: NamedCells) -> dict[str, str | None]:
    # In its own codes, 0 is a missing answer and 1 a right one.
    is_marked = "exercise_code" in cells.package.names
    has_wrong_answers = is_marked and (cells.numbers("exercise_code") > 1).any()
    return _RENAMED | dict.fromkeys(_MARKED_BY_ANOTHER_RULE if has_wrong_answers else ())


def levels_on_data(cells: NamedCells, shape: Shape, top: Area | None, body: Cells) -> list[Level]:
    """A column's levels, as Data shows them. Only the Plots sheet listed them."""
    counts = Counter(cell for cell in as_written(body, as_text) if cell is not None)
    found = [level for level, _ in counts.most_common()]
    if top and shape.role == "target":
        above = cells.values.read(top._replace(row=1, height=top.row)).ravel().tolist()
        told = [t.removeprefix(_POSITIVE) for t in map(as_text, above) if t.startswith(_POSITIVE)]
        if not told:
            return [0.0, 1.0]
        others = [level for level in found if as_text(level).lower() != told[0].lower()]
        same = [level for level in found if as_text(level) == told[0]]
        return [(*others, _UNKNOWN)[0], (*same, *as_levels(told))[0]]
    if len(found) > shape.levels:
        # The sheet took another case for the same level. The commonest spelling stays.
        found = list({as_text(level).lower(): level for level in reversed(found)}.values())
    return [*in_order(found), *[_UNKNOWN] * (len(found) < 2)]
