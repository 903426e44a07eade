"""Hides the blank workbook's spare terms and inputs, wherever a sheet lists them."""

from xlgen.book import Book
from xlgen.layout import theme
from xlgen.workings.blank.columns import Role
from xlgen.xlsx.description import Area, Highlight, Style

_HIDDEN = theme.INVISIBLE._replace(number_format=";;;")
# For each sheet's lists of terms: the names of the first and the last column, and how many rows
# stand above the first term.
_LISTS = (
    ("fit_terms", "fit_note", 1),
    ("report_terms", "fit_sgd", 1),
    ("report_terms", "fit_score", 1),
    ("weight_labels", "final_original", 0),
    ("weight_labels", "final_w", 0),
    ("shown_x", "shown_products", 0),
    ("shown_change", "shown_after", 0),
)


def hide(book: Book) -> None:
    """Call this once every sheet is described. Formulas cannot hide rows, so these are left
    white. SGD's spare columns are greyed, since a gap would look like the end of its table."""
    for page in book.pages.values():
        areas = {block.name: block.area for block in page.sheet.blocks}
        found = []
        for first, last, above in _LISTS:
            if {first, last} <= areas.keys():
                rows = areas[first].through(areas[last])
                rows = rows._replace(row=rows.row + above, height=book.inputs)
                is_spare = f"ROW()-ROW([{first}({above + 1},1)])>=terms_in_use"
                found.append(Highlight(rows, is_spare, _HIDDEN))
        if labels := areas.get("feature_labels"):
            role = "INDEX(feature_role,ROW()-ROW([feature_labels(1,1)])+1)"
            found.append(Highlight(labels._replace(width=3), f"{role}={Role.EMPTY}", _HIDDEN))
            found.append(Highlight(labels.moved(1), f"{role}>{Role.CATEGORY}", _HIDDEN))
            found.append(Highlight(labels.moved(2), f"{role}<>{Role.CATEGORY}", _HIDDEN))
        for name in filter(areas.get, ("sgd_x", "sgd_w")):
            found += _greyed(areas[name])
        # LibreOffice applies only the first format that holds.
        page.sheet.highlights[:0] = found


def _greyed(block: Area) -> list[Highlight]:
    faint = Style("C5CBD1", theme.PLAIN.light)
    return [
        Highlight(block.moved(j)._replace(width=1), f"terms_in_use<={j}", faint)
        for j in range(block.width)
    ]
