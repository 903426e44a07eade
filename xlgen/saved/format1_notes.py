"""What a format-1 workbook tells only in words on its About sheet: labels, levels and credit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from xlgen import manifest
from xlgen.data.columns.levels import plain_number
from xlgen.dataset import Level
from xlgen.saved.cells import NamedCells
from xlgen.xlsx.description import Area

_READ = r"Read .*: [\d,]+ of [\d,]+ rows used\.|.* を読み込み、.* 行を使いました。"
_LABELS = (
    r"Target .*: the positive class \(t = 1\) is (.*) \([\d,]+ of the rows\), "
    r"and t = 0 is (.*) \([\d,]+\)\."
    r"|正解は「.*」列で、t = 1（陽性）が「(.*)」の [\d,]+ 件、t = 0 が「(.*)」の [\d,]+ 件です。"
)
_REFERENCES = (
    r"Categories are compared with these reference levels: (.*)\.|カテゴリの比較の基準：(.*)"
)
_FIRST_NOTE, _MOST_NOTES = 5, 40


class Notes(NamedTuple):
    credit: str
    # For t = 0 and t = 1.
    labels: tuple[Level, ...]
    # As "column = level, column = level".
    references: str

    def reference_levels(self, names: list[str]) -> list[str]:
        """One for each category, in order; a dash if the note does not give them."""
        # The note has the file's names, which a recipe or the user may have changed on Data.
        for columns in (map(re.escape, names), [".*?"] * len(names)):
            pattern = ", ".join(f"{column} = (.*?)" for column in columns)
            if found := re.fullmatch(pattern, self.references):
                return list(found.groups())
        return ["–"] * len(names)


def read(cells: NamedCells) -> Notes:
    about = Area(cells.package.area(manifest.NAME).sheet, _FIRST_NOTE, 1, _MOST_NOTES)
    texts = [str(cell or "") for cell in cells.values.read(about).ravel()]

    def fields(pattern: str) -> list[str]:
        found = next(filter(None, (re.fullmatch(pattern, text) for text in texts)), None)
        return [each for each in found.groups() if each is not None] if found else []

    return Notes(
        texts[0] if re.fullmatch(_READ, texts[1]) else "",
        as_levels(reversed(fields(_LABELS) or ["1", "0"])),
        "".join(fields(_REFERENCES)),
    )


def as_levels(texts: Iterable[str]) -> tuple[Level, ...]:
    """Format 1 wrote every label as a text, numbers included."""
    return tuple(text if (n := plain_number(text, ".")) is None else n for text in texts)
