"""Which pasted column is the target, and which column and level each model column stands for.

The inputs are the other columns, in order, whether they are used or not. So a switch or a value on
Calculator stays with its column when another's role changes.
"""

import numpy as np

from xlgen.book import CODES, Book
from xlgen.dataset import KNOWN_PAIRS
from xlgen.inputs import USE_INPUT, Input
from xlgen.layout.page import Calc, Entry
from xlgen.rules import Choice, as_text
from xlgen.workings.blank import keys
from xlgen.workings.blank.columns import Columns, Role
from xlgen.workings.workarounds import are_numbers
from xlgen.xlsx.resolve import quote

# The trial values suit the table of `audit/blank.py`.
TARGET = Input("target_column", Choice((), "pasted_heading"), None, "outcome", free=True)
EVENT = Input("event_label", Choice((), "target_labels"), None, "left", free=True)
_TRIAL_REFERENCES = {3: "south"}
# No level has this number.
NO_LEVEL = 99


def live_choice(name: str, feature: int, trial: object, label: str) -> Input:
    """An input whose drop-down lists a feature's levels."""
    return Input(name, Choice((), f"references_{feature}"), None, trial, free=True, label=label)


class Target:
    def __init__(self, book: Book) -> None:
        self._book, self._columns, self._section = book, book.ask(Columns), book.section("target")
        self._find_column()
        self._find_event()

    def _find_column(self) -> None:
        columns, calc = self._columns, self._section.calc
        self.entry = entry = self._book.entry(TARGET)
        typed = as_text(entry.values).lower()
        self.is_chosen = calc("target_is_chosen", f'IF(TRIM({entry})="",0,1)', bool(typed))
        has_two = (columns.level_count.values == 2) & (columns.role.values != Role.IGNORE)
        # 1 for each column that could be meant.
        self.candidates = candidates = calc(
            "target_candidate",
            f"IF({self.is_chosen}=1,1*EXACT(LOWER([{columns.names}]),LOWER(TRIM({entry}))),"
            f"([{columns.level_count}]=2)*([{columns.role}]<>{Role.IGNORE}))",
            [name.lower() == typed for name in columns.names.values] if typed else has_two,
        )
        # The first column stands in while there is none.
        self.column = calc(
            "target_place", f"IFERROR(MATCH(1,{candidates},0),1)", candidates.values.argmax() + 1
        )
        self.index = int(self.column.number) - 1
        self.heading = columns.name(self.column, self.column.number)

    def _of_levels(self, block: Calc, level: object) -> str:
        return f"INDEX({block},{level},{self.column})"

    def _find_event(self) -> None:
        """By default it is the later label, which for a known pair is the positive one."""
        columns, section, j, of = self._columns, self._section, self.index, self._of_levels
        self.event_entry = entry = self._book.entry(EVENT)
        typed = keys.key_of(entry.values)
        key = section.add(Calc("event_key", keys.key_formula(entry), [typed]))
        later = f"IF({of(columns.order, 1)}>{of(columns.order, 2)},1,2)"
        default = 1 if columns.order.values[0, j] > columns.order.values[1, j] else 2
        # Its level's number, or 0 if the chosen label is not the target's.
        self.event = event = section.calc(
            "event_level",
            f'IF({key}="",{later},{columns.level_formula(key, str(self.column), 0)})',
            default if typed == "" else columns.levels[j].get(as_text(typed), 0),
        )
        both = [1, 0] if event.number == 1 else [0, 1]
        levels = section.calc(
            "target_level", [f"IF({event}=1,2,1)", f"IF({event}=1,1,2)"], np.add(both, 1)
        )
        # For t = 0 and t = 1.
        self.labels = section.add(
            Calc("levels_target", of(columns.labels, f"[{levels}]"), columns.labels.values[both, j])
        )
        offered = Calc("target_labels", of(columns.labels, "[k]"), columns.labels.values[:2, j])
        section.add(offered)
        own = columns.level_keys.values[both, j]
        by_level = f"INDEX({columns.by_level},{self.column})=1"
        # What the event's cells hold among the codes.
        self.code = section.calc(
            "event_code",
            f"IF({by_level},[{levels}(2)],N({of(columns.level_keys, f'[{levels}(2)]')}))",
            both[1] + 1 if columns.by_level.values[j] else 0 if isinstance(own[1], str) else own[1],
            magnitude=0,
        )
        pairs = [keys.as_list(map(keys.key_of, pair)) for pair in KNOWN_PAIRS]
        known = "|".join(pairs)
        pair = [of(columns.level_keys, f"[{levels}({t})]") for t in (1, 2)]
        is_known = keys.place_formula(keys.both_formula(*pair), quote(known))
        # 1 if nothing but their order says which label is the event.
        self.event_is_guessed = section.calc(
            "event_is_guessed",
            f'IF(AND({key}="",{is_known}=0),1,0)',
            typed == "" and keys.as_list(own) not in pairs,
        )


def references(book: Book) -> list[Entry]:
    """A cell for each input's reference level. An empty one means the first level."""
    return [
        book.entry(
            live_choice(f"reference_level_{i}", i, _TRIAL_REFERENCES.get(i), "inputs.reference")
        )
        for i in range(1, book.plan.features + 1)
    ]


class Model:
    def __init__(self, book: Book) -> None:
        self._book, self._columns, self._target = book, book.ask(Columns), book.ask(Target)
        self._section = book.section("features")
        self._choose_features()
        self._rank_levels()
        self._list_levels()
        self._choose_references()
        self._lay_out_terms()

    def of_feature(self, name: str, by_column: Calc) -> Calc:
        values = by_column.values[self.column.values.astype(int) - 1]
        return self._section.calc(name, f"INDEX({by_column},[{self.column}])", values)

    def _choose_features(self) -> None:
        book, calc, target = self._book, self._section.calc, self._target.column
        numbers = np.arange(1, book.plan.features + 1)
        self.column = calc(
            "feature_column", f"[k]+IF([k]<{target},0,1)", numbers + (numbers >= target.number)
        )
        self.indexes = self.column.values.astype(int) - 1
        self.role = role = self.of_feature("feature_role", self._columns.role)
        switches = book.checked(USE_INPUT)
        # A bad switch stops the results through `data_fault`, and leaves the names in place.
        self.on = on = calc(
            "feature_on",
            f"IF([{role}]<={Role.CATEGORY},IFERROR([{switches}],1),0)",
            (role.values <= Role.CATEGORY) * np.array(switches.values),
        )
        self.is_category = calc(
            "feature_is_category",
            f"IF([{role}]={Role.CATEGORY},[{on}],0)",
            (role.values == Role.CATEGORY) * on.values,
        )
        # 1 for each pasted column that the model reads.
        self.is_read = calc(
            "pasted_is_read",
            f"IF([k]={target},1,INDEX({on},[k]-IF([k]>{target},1,0)))",
            np.insert(on.values, self._target.index, 1),
        )

    def _rank_levels(self) -> None:
        """Only a level that some sample has gets a rank, and so a term or the reference's place."""
        book, columns, section = self._book, self._columns, self._book.section("levels")
        codes, read, size = columns.codes, self.is_read, len(columns.level_numbers.values)
        is_sample = ~np.isnan(codes.values) @ read.values == read.values.sum()
        is_complete = f"1*(MMULT(1*{are_numbers(codes)},{read})=SUM({read}))"
        sample = book.section("pasted_keys", CODES).calc(
            "row_is_sample",
            f"IF(SUM({self.is_category})=0,0*row_number,{is_complete})",
            is_sample & self.is_category.values.any(),
            array="whole",
        )
        counts = np.zeros((size, len(columns.numbers)))
        for j in self.indexes[self.is_category.values == 1]:
            counts[:, j] = np.bincount(codes.values[is_sample, j].astype(int) - 1, minlength=size)
        target = self._target.column
        is_wanted = f"[{read}(j)]*[{columns.by_level}(j)]*([j]<>{target})=1"
        frequency = f"FREQUENCY(IF({sample}=1,[{codes}(:,j)],{NO_LEVEL}),{columns.level_numbers})"
        # Gnumeric wants both branches of one size.
        zeros = f"0*FREQUENCY({columns.level_numbers},{columns.level_numbers})"
        formula = f"IF({is_wanted},{frequency},{zeros})"
        samples = section.calc("level_samples", formula, counts, array="columns")
        order, is_seen = columns.order, samples.values > 0
        self.rank = rank = section.calc(
            "level_rank",
            f"IF([{samples}]=0,0,SUMPRODUCT(([{samples}(:,j)]>0)*([{order}(:,j)]<=[{order}])))",
            is_seen * (is_seen[:, None] & (order.values[:, None] <= order.values)).sum(axis=0),
        )
        seen = section.calc("pasted_seen", f"MAX([{rank}(:,k)])", rank.values.max(axis=0))
        self.levels = self.of_feature("feature_levels", seen)
        self.is_unseen = (columns.level_rows.values > 0) & ~is_seen & is_seen.any(axis=0)
        is_unseen = f"([{columns.level_rows}(:,k)]>0)*([{rank}(:,k)]=0)"
        # The levels that have no rank, as the bits of a number.
        self.unseen = section.calc(
            "pasted_unseen",
            f"IF([{seen}]=0,0,SUMPRODUCT({is_unseen}*2^{columns.level_numbers}))",
            2.0**columns.level_numbers.values @ self.is_unseen,
        )
        has_rank = rank.values == columns.level_numbers.values[:, None, None]
        # The number of the level that has rank k.
        self._ranked = section.calc(
            "level_ranked",
            f"IF([k]>[{seen}(j)],{NO_LEVEL},MATCH([k],[{rank}(:,j)],0))",
            np.where(has_rank.any(axis=1), has_rank.argmax(axis=1) + 1, NO_LEVEL),
        )

    def _list_levels(self) -> None:
        """Each input's levels in order, as its drop-downs offer them."""
        labels, section = self._columns.labels, self._book.section("levels")
        levels = self._ranked.values[:, self.indexes].astype(int)
        own = labels.values[np.where(levels == NO_LEVEL, 0, levels - 1), self.indexes]
        column = f"[{self.column}(j)]"
        label = f"INDEX({labels},INDEX({self._ranked},[k],{column}),{column})"
        formula = f'IF([k]>[{self.levels}(j)],"",{label})'
        self.labels = section.add(
            Calc("ranked_label", formula, np.where(levels == NO_LEVEL, "", own))
        )
        area = section.area(self.labels)
        for i in range(area.width):
            section.page.name(f"references_{i + 1}", area.moved(i)._replace(width=1))

    def _choose_references(self) -> None:
        columns, section, entries = self._columns, self._section, self._book.ask(references)
        typed = [keys.key_of(entry.values) for entry in entries]
        key = section.add(Calc("reference_key", list(map(keys.key_formula, entries)), typed))
        levels = [
            columns.levels[j].get(as_text(k)) for j, k in zip(self.indexes, typed, strict=True)
        ]
        ranks = [
            self.rank.values[level - 1, j] if level else 0
            for j, level in zip(self.indexes, levels, strict=True)
        ]
        level = columns.level_formula(f"[{key}]", f"[{self.column}]", "NA()")
        rank = f"IFERROR(INDEX({self.rank},{level},[{self.column}]),0)"
        # Its rank, or 0 if no sample has the chosen level.
        self.reference = section.calc(
            "feature_reference",
            f'IF(OR([{key}]="",[{self.levels}]=0),1,{rank})',
            np.where((np.array(typed, dtype=object) == "") | (self.levels.values == 0), 1, ranks),
        )

    def _lay_out_terms(self) -> None:
        """A category has a term for each level but the reference. With one level it has a term
        of zeros, which the fit reports as constant."""
        book, calc, levels = self._book, self._section.calc, self.levels
        self.width = width = calc(
            "feature_width",
            f"[{self.on}]*MAX([{levels}]-1,1)",
            self.on.values * np.maximum(levels.values - 1, 1),
        )
        ends = np.cumsum(width.values)
        self.end = end = calc("feature_end", f"[feature_end(k-1)]+[{width}]", ends, start=0)
        calc, terms = book.section("term_sources").calc, np.array(book.columns)
        is_used = terms <= ends[-1]
        # The input of each term, from 1. It is 0 for a spare term.
        self.feature = feature = calc(
            "term_feature",
            f"IF([k]>MAX({end}),0,SUMPRODUCT(({end}<[k])*1)+1)",
            is_used * (np.searchsorted(ends, terms) + 1),
        )
        own = np.maximum(feature.values.astype(int) - 1, 0)

        def of_term(name: str, formula: str, values: np.ndarray) -> Calc:
            return calc(name, f"IF([{feature}]=0,0,{formula})", is_used * values)

        def its(cells: Calc) -> str:
            return f"INDEX({cells},[{feature}])"

        self.term_column = column = of_term("term_column", its(self.column), self.indexes[own] + 1)
        self.term_unseen = of_term(
            "term_unseen", f"INDEX({self.unseen},[{column}])", self.unseen.values[self.indexes[own]]
        )
        place = f"([k]-{its(end)}+{its(width)})"
        places = terms - ends[own] + width.values[own]
        self.term_rank = rank = of_term(
            "term_rank",
            f"{its(self.is_category)}*({place}+IF({place}<{its(self.reference)},0,1))",
            self.is_category.values[own] * (places + (places >= self.reference.values[own])),
        )
        ranks = rank.values.astype(int)
        # The number of the level that it marks, or 0 for a number.
        self.term_level = calc(
            "term_level",
            f"IF([{rank}]=0,0,INDEX({self._ranked},[{rank}],[{column}]))",
            (ranks > 0) * self._ranked.values[ranks - 1, self.indexes[own]],
        )
        # With the intercept first, as the Fit sheet lists the terms.
        flags = ["0", *(f"SIGN([{rank}({j})])" for j in terms)]
        self.is_level = calc("term_is_level", flags, np.append(0, ranks > 0))
