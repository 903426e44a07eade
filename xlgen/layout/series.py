"""Ways of putting a chart's series together."""

from xlgen.layout.page import Named
from xlgen.xlsx.description import Lettering, Part, Series, Side


def layered(*series: Series) -> tuple[Series, ...]:
    """Series from the bottom layer to the top one.

    Excel draws the last series on top and LibreOffice the first, so each is listed at both ends.
    """
    copies = (each._replace(label="", live_label=None, beside=None) for each in series[:0:-1])
    return (*copies, *series)


def row_of(points: Named, row: int | None = None) -> Series:
    """The points in a block whose columns are across and up, or the point in one of its rows."""
    return Series(Part(points.name, row, 0), Part(points.name, row, 1))


def text_at(point: Series, text: str | Part, side: Side, lettering: Lettering) -> Series:
    """A text beside an unseen point. Unlike a title or a legend, it can follow a cell."""
    label, live = (text, None) if isinstance(text, str) else ("", text)
    return Series(point.x, point.y, label, line=None, live_label=live)._replace(
        beside=side, lettering=lettering
    )
