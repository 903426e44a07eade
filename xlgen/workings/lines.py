"""The model as people list it: a line for each input, and beneath a category one for each level.

Summary and Calculator know the inputs only through this table, which they read with INDEX.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from xlgen.book import Book
from xlgen.inputs import USE_INPUT, reference_input
from xlgen.layout.page import Calc, Named
from xlgen.rules import as_text
from xlgen.workings.design import Design
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.terms import Terms


class Line(IntEnum):
    """A line's kind. Those from NUMBER on are in the model."""

    UNUSED = 0
    SWITCHED_OFF = 1
    NUMBER = 2
    CATEGORY = 3
    REFERENCE = 4
    LEVEL = 5


class _Cell(NamedTuple):
    formula: str
    value: Any


def _constant(value: int) -> _Cell:
    return _Cell(str(int(value)), value)


def _named(cell: Named) -> _Cell:
    return _Cell(cell.name, cell.number)


class _Row(NamedTuple):
    # The input that it belongs to, from 1.
    feature: _Cell = _constant(0)
    kind: _Cell = _constant(Line.UNUSED)
    label: _Cell = _Cell('""', "")
    # Its model column, from 1. A category's own line has its first, and a reference level has 0.
    term: _Cell = _constant(0)
    # Among the training samples.
    samples: _Cell = _constant(0)
    events: _Cell = _constant(0)


class Lines:
    """The last line is always unused, so that a lookup that finds nothing can point at it."""

    def __init__(self, book: Book) -> None:
        self._book, self._samples, self._rows = book, book.ask(Samples), book.ask(Rows)
        rows = [row for i in range(book.plan.features) for row in self._of_feature(i)]
        self.feature, self.kind, self.label, self.term, self.samples, self.events = (
            self._column(key, cells)
            for key, cells in zip(_Row._fields, zip(*rows, _Row(), strict=True), strict=True)
        )

    def _column(self, key: str, cells: tuple[_Cell, ...]) -> Calc:
        section, (formulas, values) = self._book.section("lines"), zip(*cells, strict=True)
        if key == "label":
            return section.add(Calc("line_label", formulas, np.array(values, dtype=object)))
        return section.calc(f"line_{key}", formulas, values)

    def _kind(self, i: int, kind: _Cell) -> _Cell:
        """A bad switch or reference level stops the fit, but leaves the lines in place."""
        on, switches = self._rows.on, self._book.checked(USE_INPUT)
        idle = f"IF([{switches}({i + 1})]=0,{Line.SWITCHED_OFF},{Line.UNUSED})"
        why = Line.UNUSED if switches.values[i] else Line.SWITCHED_OFF
        return _Cell(
            f"IF(IFERROR([{on}({i + 1})],1)=1,{kind.formula},{idle})",
            kind.value if on.values[i] else why,
        )

    def _of_feature(self, i: int) -> list[_Row]:
        book, field = self._book, self._book.data.features[i]
        first = next(j for j, term in enumerate(self._rows.terms, 1) if term.feature == i)
        own = _Row(
            _constant(i + 1),
            self._kind(i, _constant(Line.CATEGORY if field.levels else Line.NUMBER)),
            _Cell(*book.ask(Names).features[i]),
            _constant(first),
            _named(self._samples.count),
            _named(self._samples.positives),
        )
        levels = range(1, field.width + 2) if field.levels else ()
        return [own, *(self._of_level(i, level, own) for level in levels)]

    def _of_level(self, i: int, level: int, category: _Row) -> _Row:
        field, first = self._book.data.features[i], category.term.value
        reference = f"IFERROR({reference_input(i + 1, field).name}_checked,1)"
        is_reference = level == field.reference + 1
        # A category's terms are its levels in order, passing over the reference.
        place = first + level - 1
        term = 0 if is_reference else place - (level > field.reference + 1)

        def count(by_term: Calc, total: _Cell) -> _Cell:
            others = f"[{by_term}({first + 1}:{first + field.width})]"
            rest = total.value - by_term.values[first : first + field.width].sum()
            return _Cell(
                f"IF([line_term]=0,{total.formula}-SUM({others}),INDEX({by_term},[line_term]+1))",
                rest if is_reference else by_term.values[term],
            )

        samples, events = self._book.ask(_counts_by_term)
        kind = _Cell(
            f"IF([line_term]=0,{Line.REFERENCE},{Line.LEVEL})",
            Line.REFERENCE if is_reference else Line.LEVEL,
        )
        return _Row(
            category.feature,
            self._kind(i, kind),
            _Cell(f"TRIM([levels_{i + 1}({level})])", as_text(field.levels[level - 1])),
            _Cell(f"IF({reference}={level},0,{place}-IF({reference}<{level},1,0))", term),
            count(samples, category.samples),
            count(events, category.events),
        )


def _counts_by_term(book: Book) -> tuple[Calc, Calc]:
    """The training samples, and the events, at each level that has a term. The intercept comes
    first, and a number's term has 0."""
    design, samples, gram = book.ask(Design), book.ask(Samples), book.ask(Terms).gram
    is_level = [False, *(bool(term.level) for term in book.ask(Rows).terms)]
    centres, ones = np.append(0, design.centre.values), samples.training.ones

    def column(name: str, centred_sum: str, sums: np.ndarray, total: Calc) -> Calc:
        # The design's columns are centred, so each sum gets its centre back.
        cells = [
            f"{centred_sum.format(j=j + 1)}+[{design.centre}(1,{j})]*{total}" if each else "0"
            for j, each in enumerate(is_level)
        ]
        return book.section("lines").calc(name, cells, (sums + centres * total.number) * is_level)

    events = f"SUMPRODUCT({ones},[{design.matrix}(:,{{j}})])"
    return (
        column("term_samples", f"[{gram}(1,{{j}})]", gram.values[0], samples.count),
        column("term_events", events, ones.values @ design.matrix.values, samples.positives),
    )


def looked_up(name: str, column: Calc, places: Calc, skip: int = 0) -> Calc:
    """A column's cells at some places, which count from 1 after the `skip` first cells."""
    formula = f"INDEX({column},[{places}]{f'+{skip}' if skip else ''})"
    return Calc(name, formula, column.values[places.values.astype(int) - 1 + skip])
