"""What Calculator shows beside each input of the case: its name, its range and a hint."""

from enum import IntEnum

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc
from xlgen.workings import formulas, guards
from xlgen.workings.case import Case
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit
from xlgen.workings.lines import Line, Lines, looked_up

# Of the 15 digits that a spreadsheet shows.
_KEPT_DIGITS = 13


class Hint(IntEnum):
    """What Calculator says beside an input. Those from OUTSIDE on call for attention."""

    UNUSED = 0
    SWITCHED_OFF = 1
    NUMBER = 2
    CATEGORY = 3
    OUTSIDE = 4
    NO_NUMBER = 5
    NO_LEVEL = 6


class CaseInputs:
    """A row for each input. Calculator places its label, its range and its hint."""

    def __init__(self, book: Book) -> None:
        self._book, self._section, lines = book, book.section("case"), book.ask(Lines)
        section, design = self._section, book.ask(Design)
        numbers = np.arange(1, book.plan.features + 1)
        line = section.calc(
            "case_line",
            f"IFERROR(MATCH([k],{lines.feature},0),ROWS({lines.feature}))",
            (lines.feature.values == numbers[:, None]).argmax(axis=1) + 1,
        )
        self._kind = kind = section.add(looked_up("case_kind", lines.kind, line))
        self._term = section.add(looked_up("case_term", lines.term, line))
        label = looked_up("calculator_labels", lines.label, line)
        self.labels = Calc(
            label.name,
            f'IF([{kind}]={Line.UNUSED},"",{label.formula})',
            np.where(kind.values == Line.UNUSED, "", label.values),
        )
        self.lowest = self._extreme("lowest", design.low)
        self.highest = self._extreme("highest", design.high)
        self.hint = self._choose_hints()
        # For conditional formats, which count rows from the heading.
        self.hints_from_heading = section.with_start("case_hints", self.hint)
        # A missing level needs the same words as any other, and only gets a colour.
        keys = {each: each.name.lower() for each in Hint} | {Hint.NO_LEVEL: "category"}
        silent = (Hint.UNUSED, Hint.NUMBER)
        texts = [
            phrases.NOTHING if each in silent else book.say(book.text_key(f"hint.{keys[each]}"))
            for each in Hint
        ]
        hints = [phrases.chosen(f"[{self.hint}]", hint, texts) for hint in self.hint.values]
        self.hints = phrases.column("calculator_hints", hints)

    def _by_input(
        self, name: str, template: str, values: Floats, sizes: Floats | float = 1
    ) -> Calc:
        """Lists something of each term, after a 0 for the intercept, and looks up each input's."""
        by_term = self._section.calc(
            f"case_term_{name}",
            ["0", *(template.format(j=j) for j in self._book.columns)],
            np.append(0, values),
            magnitude=np.append(1, np.broadcast_to(sizes, values.shape)),
        )
        return looked_up(f"calculator_{name}", by_term, self._term, skip=1)

    def _extreme(self, name: str, centred: Calc) -> Calc:
        """Adding the centre back leaves noise in the last digits, so they are rounded away."""
        book, kind = self._book, self._kind
        fit, centre = book.ask(Fit), book.ask(Design).centre
        offset, middle = (f"[{each}(1,{{j}})]" for each in (centred, centre))
        places = f"{_KEPT_DIGITS - 1}-INT(LOG10(MAX(ABS({offset}),ABS({middle}),1E-15)))"
        sizes = np.maximum(np.abs(centred.values), np.abs(centre.values)).clip(1e-15)
        decimals = _KEPT_DIGITS - 1 - np.floor(np.log10(sizes)).astype(int)
        exact = centred.values + centre.values
        rounded = np.array([list(map(round, exact[0].tolist(), decimals[0].tolist()))])
        own = self._by_input(name, f"ROUND({offset}+{middle},{places})", rounded, sizes)
        return guards.only_if(
            book,
            f"AND([{kind}]={Line.NUMBER},{fit.exists}=1)",
            own.name,
            own.formula,
            np.where((kind.values == Line.NUMBER) & fit.ok, own.values, np.nan),
        )

    def _choose_hints(self) -> Calc:
        case, design, kind = self._book.ask(Case), self._book.ask(Design), self._kind
        missing = self._by_input(
            "missing", f"IF(ISNUMBER([{case.x}(1,{{j}})]),0,1)", np.isnan(case.x.values)
        )
        beyond = design.beyond_formula(f"[{case.centred}(1,{{j}})]", "{j}")
        outside = self._by_input(
            "outside",
            f"IF({case.known}=1,{beyond},0)",
            case.known.number * design.beyond(case.centred.values),
        )
        is_number, is_missing = kind.values == Line.NUMBER, missing.values == 1
        tests = {
            Hint.UNUSED: (f"[{kind}]={Line.UNUSED}", kind.values == Line.UNUSED),
            Hint.SWITCHED_OFF: (f"[{kind}]={Line.SWITCHED_OFF}", kind.values == Line.SWITCHED_OFF),
            Hint.NO_LEVEL: (
                f"AND([{kind}]={Line.CATEGORY},{missing.formula}=1)",
                ~is_number & is_missing,
            ),
            Hint.CATEGORY: (f"[{kind}]={Line.CATEGORY}", ~is_number),
            Hint.NO_NUMBER: (f"{missing.formula}=1", is_missing),
            Hint.OUTSIDE: (f"{outside.formula}=1", outside.values == 1),
        }
        return self._section.calc(
            "case_hint",
            formulas.first_that_holds(
                {hint: test for hint, (test, _) in tests.items()}, Hint.NUMBER
            ),
            np.select([holds for _, holds in tests.values()], list(tests), Hint.NUMBER),
            start=0,
        )
