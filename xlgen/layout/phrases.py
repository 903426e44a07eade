"""Texts that formulas put together, each with what it reads now."""

from collections.abc import Sequence

from xlgen.layout.page import Calc, Named, Phrase
from xlgen.results import Result
from xlgen.xlsx.resolve import quote

NOTHING = Phrase('""', "")


def fixed(text: str) -> Phrase:
    return Phrase(quote(text), text)


def whole(cell: Result | Named) -> Phrase:
    """A whole number. Separators are left out, since they follow the reader's locale."""
    return Phrase(f'{cell}&""', f"{float(cell.values):.0f}")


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


def row(name: str, phrases: Sequence[Phrase]) -> Calc:
    formulas, texts = zip(*phrases, strict=True)
    return Calc(name, formulas, [texts], by_column=True)
