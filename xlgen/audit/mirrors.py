"""Spares ironcalc its slowest work on a long table.

It finds a cell by searching that cell's row, and rows are long on the Rows sheet. So the columns
that many formulas pass over are mirrored in short rows, each by one live array formula, and their
names are pointed at the mirrors. Only the copy in memory has them, and no value changes.
"""

from xlgen.saved.package import Package
from xlgen.xlsx.description import LAST_ROW, Area

DESIGN = "row_design"
# Each group shares its rows.
_MOST_READ = (
    (DESIGN,),
    ("row_count", "row_ones", "row_undecided", "row_undecided_ones", "fitted_z", "fitted_key"),
    ("trained_z", "shown_every_z", "row_held", "row_held_ones", "row_kind"),
)
_LEAST_ROWS = 2000
# Clear of any whole column that a user's own formula may read.
_FIRST_COLUMN = 16_000


def planned(package: Package) -> dict[str, Area]:
    """Where each name's mirror lies: at the very foot of its sheet."""
    names, mirrors = package.names, {}
    if DESIGN not in names or not _LEAST_ROWS <= names[DESIGN].height < LAST_ROW // 5:
        return {}
    design = names[DESIGN]
    for i, group in enumerate(_MOST_READ, 1):
        row, column = LAST_ROW - i * design.height, _FIRST_COLUMN
        for name in group:
            own = names.get(name)
            if own and (own.sheet, own.height) == (design.sheet, design.height):
                mirrors[name] = own._replace(row=row, column=column)
                column += own.width
    return mirrors


def moved(package: Package) -> dict[str, Area]:
    """The mirrors by their names, and the design's columns by their addresses."""
    mirrors = planned(package)
    if not mirrors:
        return {}
    own, mirror = package.names[DESIGN], mirrors[DESIGN]

    def column(area: Area, j: int) -> Area:
        return area._replace(column=area.column + j, width=1)

    return mirrors | {column(own, j).absolute(): column(mirror, j) for j in range(own.width)}
