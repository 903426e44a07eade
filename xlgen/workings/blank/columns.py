"""Each pasted column by itself: its keys, its levels, and what it is taken for.

Nothing here reads a second column, so an edit in one leaves the others alone. Each level costs one
pass over the rows.
"""

import re
from enum import IntEnum

import numpy as np

from xlgen.book import CODES, Book
from xlgen.dataset import KNOWN_PAIRS, Level
from xlgen.inputs import Input
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.limits import MAGNITUDE
from xlgen.rules import Choice, as_text
from xlgen.workings import encoding, formulas
from xlgen.workings.blank import keys
from xlgen.workings.encoding import BAD, EMPTY, Coded, Mark
from xlgen.workings.names import HEADING_ROW
from xlgen.workings.values import padded
from xlgen.workings.workarounds import are_numbers


class Role(IntEnum):
    """The first three are those that a user can choose. The later ones are ignored too."""

    NUMBER = 1
    CATEGORY = 2
    IGNORE = 3
    IDENTIFIER = 4
    FREE_TEXT = 5
    ONE_VALUE = 6
    EMPTY = 7


CHOOSABLE = (Role.NUMBER, Role.CATEGORY, Role.IGNORE)
ROLES = Input(
    "data_roles",
    Choice((), "role_words"),
    None,
    # For the table of `audit/blank.py`.
    (None, None, None, None, None, "category", *[None] * 14),
    size=1,
    free=True,
    label="blank.roles",
    shaped=lambda plan: {"size": len(plan.columns)},
)
# A column of numbers may hold this many texts, or one in so many cells, which are then flagged.
_TYPOS, _CELLS_PER_TYPO = 2, 10
# More texts than this are free text if they fill fewer than so many rows each, on average.
_FEW_LEVELS, _ROWS_PER_LEVEL = 5, 3
# Fewer consecutive numbers than this may well be doses or years.
_NUMBERED_ROWS = 10
# How an identifier's heading ends. A bar stands at each end of the heading.
_ID_ENDINGS = ("ID|", "Id|", "_id|", " id|", ".id|", "|id|", "|No|", "|No.|", "|rownames|", "番号|")
# Enough to tell whether a column of numbers has just two values.
_LEVELS_OF_NUMBERS = 3
# Such a level comes first among up to three. The alphabet puts the shorter ones first anyway.
_ABSENCES = tuple(
    dict.fromkeys(no for no, _ in KNOWN_PAIRS if not re.fullmatch(r"-?\d|[a-z]|false", no))
)


class Columns:
    """A column's statistics run down the sheet, and its levels stand in a column of a block."""

    def __init__(self, book: Book) -> None:
        self._book, self._section = book, book.section("pasted")
        self.numbers = np.arange(1, len(book.data.fields) + 1)
        # One more than a model could hold, to show that there are too many.
        self.level_numbers = book.section("levels").add(
            Fixed("level_number", np.arange(1, book.inputs + 3))
        )
        self._read()
        self._read_roles()
        self._count_numbers()
        self._find_levels()
        self._order_levels()
        self._encode()
        self._guess_roles()

    def cells(self, number: int) -> str:
        """Read by position, as `names.below_headings` does."""
        column, room = f"data_column_{number}", self._book.plan.room
        return f"INDEX({column},pasted_top+1,1):INDEX({column},pasted_top+{room},1)"

    def _read(self) -> None:
        book, section, fields = self._book, self._section, self._book.data.fields
        # The named columns start below the cells that show their roles, which depend on them.
        above = book.witness.row_of("data_above", HEADING_ROW - 1)
        top = book.witness.row_of("data_corner", HEADING_ROW) - above + 1
        section.add(Calc("pasted_top", "ROW(data_corner)-ROW(data_above)+1", top))
        read = [f'TRIM(INDEX(data_column_{c},pasted_top,1)&"")' for c in self.numbers]
        self.headings = section.add(Calc("pasted_heading", read, [as_text(f.name) for f in fields]))
        names = [text or f"c{c}" for c, text in enumerate(self.headings.values, 1)]
        named = f'IF([{self.headings}]="","c"&[k],[{self.headings}])'
        self.names = section.add(Calc("pasted_name", named, names))

        self.typed = [padded(field.cells, book.plan.room).tolist() for field in fields]
        self.keys = [list(map(keys.key_of, column)) for column in self.typed]
        table = np.array(self.keys, dtype=object).T
        self._values = np.array(
            [[np.nan if isinstance(key, str) else key for key in own] for own in self.keys]
        ).T
        cells = list(map(self.cells, self.numbers.tolist()))
        # It only chooses the quicker of two formulas, so `verify` accepts either answer.
        tests = [f"IF(COUNT({each})=COUNTA({each}),1,0)" for each in cells]
        section.add(Calc("pasted_is_plain", tests, np.ones(len(cells)), magnitude=np.inf))
        templates = [
            f'IF([pasted_is_plain(j)]=1,IF({are_numbers(each)},{each},""),{keys.key_formula(each)})'
            for each in cells
        ]
        book.section("pasted_keys", CODES).add(
            Calc(
                "row_keys",
                templates,
                self._values,
                magnitude=0,
                by_column=True,
                array="columns",
                otherwise=table,
            )
        )

    def _read_roles(self) -> None:
        """0 where the guess stands, and -1 for a word that is no role. English works everywhere."""
        book, english = self._book, [role.name.lower() for role in CHOOSABLE]
        own = [book.say(f"blank.{name}").text for name in english]
        self._section.add(Fixed("role_words", own))
        self.roles_entry = entry = book.entry(ROLES)
        known = {"": 0} | {text: i for each in (english, own) for i, text in enumerate(each, 1)}
        typed = f"LOWER(TRIM([{entry}(1,k)]))"
        tests = {
            i: f'OR({typed}="{name}",{typed}=[role_words({i})])'
            for i, name in enumerate(english, 1)
        }
        self.chosen = self._section.calc(
            "pasted_chosen",
            f"IFERROR({formulas.first_that_holds({0: f'LEN({typed})=0', **tests}, -1)},-1)",
            [known.get(as_text(cell).lower(), -1) for cell in entry.values],
        )

    def _count_numbers(self) -> None:
        calc, own = self._section.calc, "[row_keys(:,k)]"
        self._count = n = calc("pasted_numbers", f"COUNT({own})", (~np.isnan(self._values)).sum(0))
        no_texts = (*keys.GAPS_AMONG_NUMBERS, keys.ERROR)
        others = f"SUM(1*({keys.place_formula(own, keys.listed(no_texts))}=0))"
        texts = calc(
            "pasted_texts",
            f"IF([pasted_is_plain]=1,0,{others}-[{n}])",
            [sum(isinstance(k, str) and k not in no_texts for k in each) for each in self.keys],
            array="rows",
        )
        typos = np.maximum(_TYPOS, (n.values + texts.values) // _CELLS_PER_TYPO)
        most = f"MAX({_TYPOS},INT(([{n}]+[{texts}])/{_CELLS_PER_TYPO}))"
        chosen = self.chosen.values
        is_numeric = (n.values > texts.values) & (texts.values <= typos)
        tests = {
            0: f"[{self.chosen}]={Role.NUMBER}",
            1: f"OR([{self.chosen}]={Role.CATEGORY},[{n}]<=[{texts}],[{texts}]>{most})",
        }
        # 1 if its cells are read as levels, and 0 if as numbers.
        self.by_level = calc(
            "pasted_by_level",
            formulas.first_that_holds(tests, 0),
            (chosen != Role.NUMBER) & ((chosen == Role.CATEGORY) | ~is_numeric),
        )

    def _find_levels(self) -> None:
        """Each level is the first key that is not yet in the column's list."""
        section, by_level = self._book.section("levels"), self.by_level
        shape = len(self.level_numbers.values), len(self.numbers)
        rows = np.zeros(shape)
        found, labels, lists = (np.full(shape, "", dtype=object) for _ in range(3))
        no_levels = [(*keys.GAPS_AMONG_NUMBERS, keys.ERROR), ("", keys.ERROR)]
        starts = [no_levels[int(flag)] for flag in by_level.values]
        # Each column's levels as texts, with their numbers from 1.
        self.levels: list[dict[str, int]] = [{} for _ in starts]
        for j, (own, start, levels) in enumerate(zip(self.keys, starts, self.levels, strict=True)):
            lists[:, j] = keys.as_list(start)
            for row, key in enumerate(own):
                if (k := len(levels)) == (shape[0] if by_level.values[j] else _LEVELS_OF_NUMBERS):
                    break
                if key not in start and as_text(key) not in levels:
                    levels[as_text(key)] = k + 1
                    rows[k, j], found[k, j] = row + 1, key
                    labels[k, j] = as_text(self.typed[j][row]) if isinstance(key, str) else key
                    lists[k:, j] += keys.item(k + 1, key)

        is_new = keys.place_formula("[row_keys(:,j)]", "[level_list(k-1)]")
        goes_on = f"AND([level_row(k-1)]>0,OR([k]<={_LEVELS_OF_NUMBERS},[{by_level}(j)]=1))"
        self.level_rows = section.calc(
            "level_row",
            f"IF({goes_on},IFERROR(MATCH(0,{is_new},0),0),0)",
            rows,
            start=np.ones((1, shape[1])),
            array="cells",
        )
        key = 'IF([level_row]=0,"",INDEX([row_keys(:,j)],[level_row],1))'
        self.level_keys = section.add(Calc("level_key", key, found))
        start_formula = f"IF([{by_level}(j)]=1,{','.join(map(keys.listed, reversed(no_levels)))})"
        longer = f'[level_list(k-1)]&IF([level_row]=0,"",{keys.item_formula("[k]", "[level_key]")})'
        # Programs write a few numbers in their own ways.
        section.add(
            Calc("level_list", longer, lists, magnitude=np.inf),
            Calc("level_start", start_formula, [list(map(keys.as_list, starts))]),
        )
        as_typed = [
            "IF(OR([level_row]=0,ISNUMBER([level_key])),[level_key],"
            f"TRIM(INDEX(data_column_{c},pasted_top+[level_row],1)))"
            for c in self.numbers
        ]
        self.labels = section.add(Calc("level_label", as_typed, labels, by_column=True))
        self.level_count = self._section.calc(
            "pasted_levels", "SUMPRODUCT(([level_row(:,k)]>0)*1)", (rows > 0).sum(axis=0)
        )

    def level_formula(self, key: object, column: str, otherwise: object) -> str:
        """The number of a key's level in a column."""
        whole_list = f"INDEX(level_list,{len(self.level_numbers.values)},{column})"
        return keys.number_formula(key, whole_list, otherwise)

    def _order_levels(self) -> None:
        """Sorting by these puts numbers first, and then texts in the program's own order."""
        rows, count, base = self.level_rows, self.level_count, len(self.level_numbers.values) + 1
        order, magnitude = np.zeros(rows.values.shape), np.ones(rows.values.shape)
        seen = self._book.witness.seen("level_order", order.size)
        for j, n in enumerate(count.values.astype(int).tolist()):
            own = self.level_keys.values[:n, j].tolist()
            ranked = sorted(map(_sort_key, own))
            for k, key in enumerate(own):
                is_first = n <= 3 and key in _ABSENCES
                order[k, j] = (0 if is_first else 1 + ranked.index(_sort_key(key))) * base + k + 1
            # Programs agree on the order of plain words alone. For the rest, theirs is followed.
            is_plain = all(re.fullmatch("[a-z0-9]+", k) for k in own if isinstance(k, str))
            if not is_plain and seen is not None:
                is_sound = seen.reshape(order.shape)[:n, j] % base == np.arange(1, n + 1)
                magnitude[:n, j] = np.where(is_sound, np.inf, 1)
        is_absence = f"{keys.place_formula('[level_key]', keys.listed(_ABSENCES))}>0"
        before = f"SUMPRODUCT(([{rows}(:,j)]>0)*([level_key(:,j)]<[level_key]))"
        self.order = self._book.section("levels").calc(
            "level_order",
            f"IF([{rows}]=0,0,IF(AND([{count}(j)]<=3,{is_absence}),0,1+{before})*{base}+[k])",
            order,
            magnitude=magnitude,
        )

    def coded(self, column: int, own: list[Level]) -> Coded:
        """Some keys of a column, from 0, as their numbers or their levels' numbers."""
        if self.by_level.values[column]:
            gaps: tuple[Level, ...] = ("",)
            values = [self.levels[column].get(as_text(key), np.nan) for key in own]
        else:
            gaps = keys.GAPS_AMONG_NUMBERS
            values = [np.nan if isinstance(key, str) else key for key in own]
        marks = np.array([Mark.EMPTY if key in gaps else Mark.NONE for key in own], dtype=int)
        return Coded(np.array(values, dtype=float), marks).admitting(np.abs(values) <= MAGNITUDE)

    def code_formula(self, key: str, column: str) -> str:
        """For one key, in a column that a formula chooses."""
        by_level = f"INDEX({self.by_level},{column})"
        return _code_formula(key, by_level, self.level_formula(key, column, BAD), "FALSE")

    def _encode(self) -> None:
        coded = [self.coded(j, own) for j, own in enumerate(self.keys)]
        self.table = Coded(*(np.column_stack(each) for each in zip(*coded, strict=True)))
        own_list = f"[level_list({len(self.level_numbers.values)},j)]"
        level = keys.number_formula("[row_keys]", own_list, BAD)
        formula = _code_formula(
            "[row_keys]", f"[{self.by_level}(j)]", level, "[pasted_is_plain(j)]=1"
        )
        self.codes = self._book.section("pasted_keys", CODES).calc(
            "row_codes",
            formula,
            self.table.values,
            magnitude=0,
            otherwise=encoding.signs(self.table),
            array="columns",
        )

    def codes_formula(self, column: object) -> str:
        """The codes of a column that a formula chooses. Gnumeric's INDEX gives no whole column."""
        return f"CHOOSE({column},{','.join(f'[{self.codes}(:,{c})]' for c in self.numbers)})"

    def _numbers_the_rows(self) -> Calc:
        """Whether the first column holds consecutive whole numbers, in any order."""
        own, n = "[row_keys(:,1)]", f"[{self._count}(1)]"
        values = self._values[~np.isnan(self._values[:, 0]), 0]
        low, size = values.min(initial=np.inf), len(values)
        holds = size >= _NUMBERED_ROWS and low % 1 == 0 and values.max() - low + 1 == size
        tests = [
            f"{n}>={_NUMBERED_ROWS}",
            f"MIN({own})=INT(MIN({own}))",
            f"MAX({own})-MIN({own})+1={n}",
            f"2*SUM({own})={n}*(MIN({own})+MAX({own}))",
        ]
        holds = holds and 2 * values.sum() == size * (low + values.max())
        return self._section.calc("pasted_is_numbered", f"IF(AND({','.join(tests)}),1,0)", holds)

    def _guess_roles(self) -> None:
        calc, count, chosen = self._section.calc, self.level_count, self.chosen
        numbered, by_level = self._numbers_the_rows(), self.by_level.values == 1
        found = (f'IFERROR(FIND("{end}","|"&[{self.headings}]&"|"),0)' for end in _ID_ENDINGS)
        is_id = calc(
            "pasted_is_id",
            f"IF(AND([{count}]>2,{'+'.join(found)}+([k]=1)*{numbered}>0),1,0)",
            (count.values > 2)
            & np.logical_or(
                [any(end in f"|{text}|" for end in _ID_ENDINGS) for text in self.headings.values],
                (self.numbers == 1) & bool(numbered.number),
            ),
        )
        # The rows that the levels found so far account for.
        rows, n = (~np.isnan(self.table.values)).sum(axis=0), count.values
        covered = f"COUNT([{self.codes}(:,k)])"
        rules = {
            Role.EMPTY: (
                f"IF([{count}]>0,FALSE,SUMPRODUCT(([{self.codes}(:,k)]={BAD})*1)=0)",
                (n == 0) & (self.table.marks != Mark.BAD).all(axis=0),
            ),
            f"[{chosen}]": (f"[{chosen}]>0", chosen.values > 0),
            Role.IDENTIFIER: (f"[{is_id}]=1", is_id.values == 1),
            Role.NUMBER: (f"[{self.by_level}]=0", ~by_level),
            Role.ONE_VALUE: (f"[{count}]=1", n == 1),
            Role.FREE_TEXT: (
                f"IF([{count}]>{_FEW_LEVELS},{covered}<{_ROWS_PER_LEVEL}*[{count}],"
                f"AND([{count}]>2,{covered}=[{count}]))",
                np.where(n > _FEW_LEVELS, rows < _ROWS_PER_LEVEL * n, (n > 2) & (rows == n)),
            ),
        }
        roles = [role if isinstance(role, Role) else chosen.values for role in rules]
        self.role = calc(
            "pasted_role",
            formulas.first_that_holds({k: test for k, (test, _) in rules.items()}, Role.CATEGORY),
            np.select([holds for _, holds in rules.values()], roles, Role.CATEGORY),
        )

    def name(self, column: object, now: float) -> Phrase:
        """A column's heading. Column 0 has none."""
        named = Phrase(f"INDEX({self.names},{column})", self.names.values[int(now) - 1])
        return phrases.when(f"{column}>0", now, named)


def _code_formula(key: str, by_level: str, level: str, is_plain: str) -> str:
    """A plain column has no text, and needs no search for those that mean "missing"."""
    is_gap = keys.place_formula(key, keys.listed(keys.GAPS_AMONG_NUMBERS))
    text = f"IF({is_plain},{EMPTY},IF({is_gap},{EMPTY},{BAD}))"
    number = f"IF({are_numbers(key)},IF(ABS({key})<={MAGNITUDE:G},{key},{BAD}),{text})"
    return f'IF({by_level}=1,IF({key}="",{EMPTY},{level}),{number})'


def _sort_key(key: Level) -> tuple[bool, Level]:
    return (True, key.lower()) if isinstance(key, str) else (False, key)
