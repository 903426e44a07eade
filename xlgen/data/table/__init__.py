"""A table's cells as they were saved, by column, with the places that messages name."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from xlgen.data.text import fold, tidy
from xlgen.dataset import Note
from xlgen.errors import XlgenError, listing, suggestion


@dataclass(eq=False, repr=False)
class Table:
    label: str
    # An unnamed column has the name "".
    names: list[str]
    columns: list[Sequence[object]]
    lines: Sequence[int]
    # The decimal mark that the file's form implies, where its numbers leave the question open.
    implied_decimal: str | None
    notes: tuple[Note, ...] = ()
    row_word: str = "line"
    # Whether xlgen made the names up.
    headerless: bool = False
    # How many lines below the header were judged to be no samples.
    skipped: int = 0
    hidden: frozenset[str] = frozenset()
    # The columns that a data frame declares to be categories, each with its order if it has one.
    declared: dict[str, Sequence[object]] = field(default_factory=dict)
    # The user's own texts for a missing value, and decimal mark.
    missing: tuple[str, ...] | None = None
    decimal: str | None = None

    def place(self, row: int, column: int) -> str:
        return f"{self.label}, {self.row_word} {self.lines[row]}, column '{self.names[column]}'"

    def position(self, name: str) -> int | None:
        """The column with a name. Case counts only where two names differ in nothing else."""
        if (name := tidy(name)) and name in self.names:
            return self.names.index(name)
        matches = [i for i, own in enumerate(self.names) if own and fold(own) == fold(name)]
        return matches[0] if len(matches) == 1 else None

    def find(self, name: str, option: str) -> int:
        if (index := self.position(name)) is not None:
            return index
        known = "It has no header, so its columns are" if self.headerless else "Its columns are"
        is_guess = any(note.key == "no_header" for note in self.notes)
        advice = " If its first row does name them, pass --header" * is_guess
        raise XlgenError(
            f"{option}: {self.label} has no column '{tidy(name)}'.{suggestion(name, self.names)} "
            f"{known}: {listing(filter(None, self.names), 40)}.{advice}"
        )

    def find_all(self, names: Sequence[str], option: str) -> list[int]:
        """The columns in a list, in which a name that holds commas may have been cut at them."""
        with_commas = {
            tuple(fold(part) for part in own.split(",")): i
            for i, own in enumerate(self.names)
            if "," in own
        }
        found, rest = [], list(names)
        while rest:
            whole = [
                parts for parts in with_commas if parts == tuple(map(fold, rest[: len(parts)]))
            ]
            parts = max(whole, key=len, default=())
            found.append(with_commas[parts] if parts else self.find(rest[0], option))
            del rest[: len(parts) or 1]
        return list(dict.fromkeys(found))


def with_distinct_names(table: Table, vital: Sequence[str]) -> Table:
    """Number the columns that share a name, and drop those that are plain copies."""
    if len(set(table.names)) == len(table.names):
        return table
    names: list[str] = []
    columns: list[Sequence[object]] = []
    first: dict[str, Sequence[object]] = {}
    notes, taken, hidden = list(table.notes), set(table.names), set(table.hidden)
    numbers = dict.fromkeys(taken, 1)
    for name, cells in zip(table.names, table.columns, strict=True):
        renamed = name
        if name and name in first:
            if list(cells) == list(first[name]):
                notes.append(Note("copy", {"column": name}))
                continue
            if fold(name) in map(fold, vital):
                raise XlgenError(
                    f"{table.label} has two different columns named '{name}'. Rename one."
                )
            while renamed in taken:
                numbers[name] += 1
                renamed = f"{name} ({numbers[name]})"
            taken.add(renamed)
            hidden |= {renamed} if name in hidden else set()
            notes.append(Note("renamed", {"column": name, "name": renamed}))
        first.setdefault(name, cells)
        names.append(renamed)
        columns.append(cells)
    changed = replace(table, names=names, columns=columns)
    return replace(changed, notes=tuple(notes), hidden=frozenset(hidden))
