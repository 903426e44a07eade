"""One colour per role, and the styles built from them."""

from typing import NamedTuple

from xlgen.xlsx.description import Style

INK, MUTED = "1F2933", "5F6B76"
# What fits across a window of 1366 x 768 in LibreOffice, which draws columns a tenth wider.
SCREEN_PIXELS = 1140
# The usual height of a row. Unless it is set, LibreOffice makes a row of Japanese text taller.
ROW_PIXELS = 20

DECIMALS = "0.0000"
FINE = "0.000000"
WHOLE = "0"
COUNT = "#,##0"
PERCENT = "0.0%"
SCIENTIFIC = "0.00E+00"
AS_TYPED = "General"


class Role(NamedTuple):
    strong: str
    light: str

    @property
    def heading(self) -> Style:
        return Style("FFFFFF", self.strong, "FFFFFF", bold=True, align="center", fit="shrink")

    @property
    def equation(self) -> Style:
        return Style(self.strong, self.light, "FFFFFF", size=10, align="center", fit="wrap")

    def number(self, number_format: str = DECIMALS) -> Style:
        # Shrinking keeps a weight that has blown up from turning into ###.
        return Style(
            INK, self.light, "FFFFFF", number_format=number_format, align="right", fit="shrink"
        )

    @property
    def word(self) -> Style:
        return self.number(AS_TYPED)._replace(align="center")


SAMPLE = Role("0B5C99", "E4F0FA")
PREDICTION = Role("6B4C9A", "EFEAF7")
ERROR = Role("B3470B", "FCECDF")
CHANGE = Role("0A7357", "E2F4EC")
WEIGHT = Role("323F4B", "E4E7EB")
PLAIN = Role("616E7C", "F5F7FA")

# Okabe and Ito's blue and vermilion. The classes also differ in shape.
CLASS_COLORS = ("0072B2", "D55E00")
HALO = "F5C211"

TEXT = Style()
LABEL = Style(fit="shrink")
PROSE = Style(fit="wrap")
TITLE = Style(size=16, bold=True, fit="shrink")
NOTE = Style(MUTED, size=10)
WRAPPED_NOTE = NOTE._replace(fit="wrap")
FOOTNOTE = WRAPPED_NOTE._replace(size=9, at_top=True)
SECTION = Style("FFFFFF", WEIGHT.strong, bold=True, fit="shrink")
INPUT = Style("0000CC", "FFF8D6", "E0C65A", align="right", fit="shrink")
# The text format stops a program from reading a category such as 1-2 as a date.
TEXT_INPUT = INPUT._replace(number_format="@")

ALERT = Style("FFFFFF", "B71C1C", bold=True)
CAUTION = Style("7A4100", "FFE2B8", bold=True)
GOOD = Style("0A5C36", "D3F0DF", bold=True)
# For a conditional format that hides a cell with its border.
INVISIBLE = Style("FFFFFF", "FFFFFF", "FFFFFF")
CURRENT = Style("000000", "FFD966", bold=True)
