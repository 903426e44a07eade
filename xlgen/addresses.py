"""Columns' letters and cells' addresses.

openpyxl has these functions too, but importing it would add a fifth to a small `verify`.
"""

import re
from functools import cache

_CORNER = re.compile(r"\$?([A-Z]{1,3})?\$?(\d+)?")


@cache
def column_letters(number: int) -> str:
    """A for 1, Z for 26, AA for 27."""
    rest, last = divmod(number - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


def column_number(letters: str) -> int:
    return sum(26**i * (ord(letter) - ord("A") + 1) for i, letter in enumerate(reversed(letters)))


def corner(address: str) -> tuple[int, int]:
    """The row and the column of an address such as $B$7. Each is 0 if the address lacks it."""
    found = _CORNER.fullmatch(address)
    if not found:
        raise ValueError(f"{address} is not a cell's address")
    return int(found[2] or 0), column_number(found[1] or "")
