"""A table's cells as they were saved, by column, with the places that messages name."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from xlgen.data.advice import option
from xlgen.data.text import fold, tidy
from xlgen.dataset import COUNTER_ROLES, Note
from xlgen.errors import XlgenError, listing, suggestion

# Stands between the parts of a heading that was on several rows.
JOINER = " / "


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
    # Where it starts in its file, if it has one: the line, and the column from 0.
    corner: tuple[int, int] | None = None
    # Whether xlgen made the names up.
    headerless: bool = False
    # How many lines below the header were judged to be no samples.
    skipped: int = 0
    hidden: frozenset[str] = frozenset()
    # The columns that a data frame declares to be categories, each with its order if it has one.
    declared: dict[str, Sequence[object]] = field(default_factory=dict)
    # The columns that repeat an earlier one, heading and all.
    copies: frozenset[str] = frozenset()
    # From --missing: the texts that replace the default ones, and those added for one column.
    missing: tuple[str, ...] | None = None
    missing_in: dict[str, tuple[str, ...]] = field(default_factory=dict)
    decimal: str | None = None

    def place(self, row: int, column: int) -> str:
        return f"{self.label}, {self.row_word} {self.lines[row]}, column '{self.names[column]}'"

    def matches(self, name: str) -> list[int]:
        """The columns with a name, or else with that name as a part of a joined heading.

        Case counts only where two names differ in nothing else.
        """
        if not (name := tidy(name)) or name in self.names:
            return [self.names.index(name)] if name else []
        folded, part = list(map(fold, self.names)), f"{JOINER}{fold(name)}{JOINER}"
        whole = [i for i, own in enumerate(folded) if own == fold(name)]
        return whole or [i for i, own in enumerate(folded) if part in f"{JOINER}{own}{JOINER}"]

    def position(self, name: str) -> int | None:
        return found[0] if len(found := self.matches(name)) == 1 else None

    def find(self, name: str, flag: str) -> int:
        if len(found := self.matches(name)) == 1:
            return found[0]
        if found:
            # The other options hold more than this one name, so they cannot be offered whole.
            is_whole = flag in ("--target", *(f"--{role}" for role in COUNTER_ROLES))
            offers = (
                option(flag, self.names[i]) if is_whole else repr(self.names[i]) for i in found
            )
            raise XlgenError(
                f"{flag}: {self.label} has {len(found)} columns called '{tidy(name)}'. "
                f"Choose one, with {' or '.join(offers)}"
            )
        known = "It has no header, so its columns are" if self.headerless else "Its columns are"
        is_guess = any(note.key == "no_header" for note in self.notes)
        advice = " If its first row does name them, pass --header" * is_guess
        raise XlgenError(
            f"{flag}: {self.label} has no column '{tidy(name)}'.{suggestion(name, self.names)} "
            f"{known}: {listing(filter(None, self.names), 40)}.{advice}"
        )

    @property
    def cut_names(self) -> dict[tuple[str, ...], int]:
        """The names that hold commas, in the pieces that a list option cuts them into."""
        pieces = (tuple(map(fold, name.split(","))) for name in self.names)
        return {parts: index for index, parts in enumerate(pieces) if len(parts) > 1}

    def find_all(self, names: Sequence[str], flag: str) -> list[int]:
        """The columns in a list, in which a name that holds commas may have been cut at them."""
        with_commas = self.cut_names
        found, rest = [], list(names)
        while rest:
            whole = [
                parts for parts in with_commas if parts == tuple(map(fold, rest[: len(parts)]))
            ]
            parts = max(whole, key=len, default=())
            found.append(with_commas[parts] if parts else self.find(rest[0], flag))
            del rest[: len(parts) or 1]
        return list(dict.fromkeys(found))


def with_distinct_names(table: Table, wanted: Sequence[str]) -> Table:
    """Number the columns that share a name. A `wanted` name may be shared only by copies."""
    names, notes, copies, hidden = list(table.names), list(table.notes), set(), set(table.hidden)
    first: dict[str, Sequence[object]] = {}
    taken, numbers = set(names), dict.fromkeys(names, 1)
    for index, (name, cells) in enumerate(zip(table.names, table.columns, strict=True)):
        if not name or name not in first:
            first[name] = cells
            continue
        while names[index] in taken:
            numbers[name] += 1
            names[index] = f"{name} ({numbers[name]})"
        taken.add(names[index])
        if name in hidden:
            hidden.add(names[index])
        if list(cells) == list(first[name]):
            copies.add(names[index])
        elif fold(name) in map(fold, wanted):
            raise XlgenError(f"{table.label} has two different columns named '{name}'. Rename one.")
        else:
            notes.append(Note("renamed", {"column": name, "name": names[index]}))
    return replace(
        table, names=names, notes=tuple(notes), copies=frozenset(copies), hidden=frozenset(hidden)
    )


def with_missing(table: Table, entries: Sequence[str] | None) -> Table:
    """Sort the entries of --missing into those for every column and those of the form COL=TEXT."""
    general: list[str] = []
    own: dict[str, tuple[str, ...]] = {}
    for entry in entries or ():
        name, _, text = entry.rpartition("=")
        if not name:
            general.append(entry)
            continue
        # The list was cut at its commas, and so was a name that holds some.
        for start in range(len(general)):
            whole = [*general[start:], name]
            if tuple(map(fold, whole)) in table.cut_names:
                name, general = table.names[table.find_all(whole, "--missing")[0]], general[:start]
                break
        name = table.names[table.find(name, "--missing")]
        own[name] = (*own.get(name, ()), text)
    keeps_defaults = entries is None or (own and not general)
    return replace(table, missing=None if keeps_defaults else tuple(general), missing_in=own)
