"""What a sheet's module declares about itself, under the name TAB."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xlgen.book import Book
from xlgen.plan import Plan

# The places just before and just after the sheet that needs a tab.
BEFORE, AFTER = -1, 0


class Tab(NamedTuple):
    describe: Callable[[Book], None]
    # The sheets that hold the inputs and results that it stands on.
    needs: Callable[[Plan], Sequence[str]] = lambda _: ("sgd",)
    # About how many cells it takes with its workings, so that a workbook that would be too large
    # is refused before any work.
    cells: Callable[[Plan], int] = lambda _: 1000
    # Whether --sheets may name it.
    choosable: bool = True
    # Where it stands among the tabs that were not chosen.
    place: int = 1
