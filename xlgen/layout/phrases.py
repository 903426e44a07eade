"""Texts that formulas put together, each with what it reads now."""

from collections.abc import Sequence

from xlgen.layout.page import Calc, Named, Phrase
from xlgen.results import Result
from xlgen.xlsx.resolve import quote

NOTHING = Phrase('""', "")
# Programs round a number such as 1.125 in different ways. Times this, it goes up in all of them.
_TIES_UP = 1.000_000_001


def fixed(text: str) -> Phrase:
    return Phrase(quote(text), text)


def live(formula: str) -> Phrase:
    """A part of a message that a sound workbook never shows, so it has no text now."""
    return Phrase(formula, "")


def whole(cell: Result | Named) -> Phrase:
    """A whole number. Separators are left out, since they follow the reader's locale."""
    return Phrase(f'{cell}&""', f"{float(cell.values):.0f}")


def count(cell: Named) -> Phrase:
    """A whole number, with the separators of the reader's locale."""
    return Phrase(f"FIXED({cell},0)", f"{cell.number:,.0f}")


def decimal(cell: Named, places: Named) -> Phrase:
    """FIXED writes the reader's decimal mark, where TEXT would need a format for each locale."""
    return Phrase(
        f"FIXED({cell}*{_TIES_UP},{places},TRUE)", f"{cell.number * _TIES_UP:.{places.number:.0f}f}"
    )


def short_percent(cell: Named) -> Phrase:
    """A share that the user typed, with no zeros after its last digit."""
    return Phrase(
        f'ROUND(100*{cell}*{_TIES_UP},2)&"%"', f"{round(100 * cell.number * _TIES_UP, 2):g}%"
    )


def joined(*pieces: Phrase) -> Phrase:
    formula = "&".join(piece.formula for piece in pieces if piece != NOTHING)
    return Phrase(formula or '""', "".join(piece.text for piece in pieces))


def when(condition: str, holds: object, phrase: Phrase, other: Phrase = NOTHING) -> Phrase:
    return Phrase(
        f"IF({condition},{phrase.formula},{other.formula})", (phrase if holds else other).text
    )


def either(phrase: Phrase, other: Phrase) -> Phrase:
    """The first, unless it is empty."""
    return other if phrase == NOTHING else when(f'{phrase.formula}<>""', phrase.text, phrase, other)


def chosen(index: str, now: float, options: Sequence[Phrase]) -> Phrase:
    """One of some phrases, counted from 0."""
    formula = f"CHOOSE({index}+1,{','.join(option.formula for option in options)})"
    return Phrase(formula, options[int(now)].text)


def column(name: str, phrases: Sequence[Phrase]) -> Calc:
    return Calc(name, [each.formula for each in phrases], [each.text for each in phrases])


def with_figures(name: str, *phrases: Phrase) -> Calc:
    """One formula filled down a column, in whose texts `verify` checks every digit."""
    return Calc(name, phrases[0].formula, [each.text for each in phrases], magnitude=0)


def row(name: str, phrases: Sequence[Phrase]) -> Calc:
    formulas, texts = zip(*phrases, strict=True)
    return Calc(name, formulas, [texts], by_column=True)
