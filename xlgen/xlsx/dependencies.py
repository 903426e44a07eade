"""Which named cells a block of formulas depends on."""

from collections.abc import Callable, Mapping
from functools import cache

from xlgen.xlsx.description import Area, Block
from xlgen.xlsx.resolve import Resolver, names_used


def dependencies(blocks: Mapping[str, Block], resolver: Resolver) -> Callable[[str], set[str]]:
    """For a formula block, every name that it stands on, itself included."""

    def within(area: Area) -> set[str]:
        return {name for name, block in blocks.items() if block.area.overlaps(area)}

    @cache
    def direct(name: str) -> set[str]:
        if name not in blocks:
            return within(resolver.areas[name])
        used = set()
        for other, row in names_used(*blocks[name].templates):
            used.add(other)
            if row.endswith("k-1"):
                # A recurrence also stands on the start values above the columns that it reads.
                area = resolver.areas[other]
                used |= within(area._replace(row=area.row - 1, height=1))
        return used

    def reach(name: str) -> set[str]:
        found, frontier = {name}, [name]
        while frontier:
            new = direct(frontier.pop()) - found
            found |= new
            frontier += new
        return found

    return reach
