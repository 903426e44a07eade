"""Student numbers, and the seed that each one gives."""

import re
from string import ascii_uppercase, digits

from xlgen.engine.order import MIX_MODULUS

LONGEST = 20
_PLAIN = f"{digits}{ascii_uppercase}- "
_WIDE = "".join(chr(ord(letter) + 0xFEE0) for letter in _PLAIN[:-1]) + "\u3000"
# The same characters four times over, so that case and width make no difference.
ALPHABET = _PLAIN + _PLAIN.lower() + _WIDE + _WIDE.lower()
KINDS = len(_PLAIN)
# Codes from here on are a hyphen or a space, or the end of the text, and are passed over.
IGNORED = _PLAIN.index("-")
FORBIDDEN = KINDS


def from_number(number: float) -> str:
    """A numeric cell's digits. A fraction, or more digits than a cell keeps, is not valid."""
    return f"{number:.0f}" if number % 1 == 0 and abs(number) < 1e15 else "?"


def codes(typed: str) -> list[int]:
    """A code for each of the places that a student number may fill."""
    return [
        ALPHABET.index(letter) % KINDS if letter in ALPHABET else FORBIDDEN
        for letter in typed[:LONGEST].ljust(LONGEST, "-")
    ]


def is_valid(typed: str) -> bool:
    found = codes(typed)
    return len(typed) <= LONGEST and max(found) < FORBIDDEN and min(found) < IGNORED


def base(typed: str) -> int:
    """Digits alone are read as a decimal number, whether the cell holds a number or a text."""
    return IGNORED if any(len(digits) <= code < IGNORED for code in codes(typed)) else len(digits)


def running_seeds(typed: str) -> list[int]:
    """The seed as it stands after each place."""
    seeds, radix = [0], base(typed)
    for code in codes(typed):
        seeds.append((seeds[-1] * radix + code) % MIX_MODULUS if code < IGNORED else seeds[-1])
    return seeds[1:]


def canonical(typed: str) -> str:
    """The one spelling shared by all the ways to type a valid student number."""
    plain = "".join(_PLAIN[code] for code in codes(typed) if code < IGNORED)
    return re.sub(r"^0+(?=\d+$)", "", plain)
