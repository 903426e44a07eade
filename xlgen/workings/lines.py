"""The model as people list it: a line for each input, and beneath a category one for each level.

Summary and Calculator know the inputs only through this table, which they read with INDEX.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.inputs import USE_INPUT, reference_input
from xlgen.layout.page import Calc
from xlgen.rules import as_text
from xlgen.workings.design import Design
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples

# Far above the rounding of a sum of zeros and ones, and far below any real value between them.
_ROUNDING = 1e-6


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


class _Row(NamedTuple):
    # The input that it belongs to, from 1.
    feature: _Cell = _constant(0)
    kind: _Cell = _constant(Line.UNUSED)
    label: _Cell = _Cell('""', "")
    # Its model column, from 1. A category's own line has its first, and a reference level has 0.
    term: _Cell = _constant(0)
    # Among the training samples. A number that is always 0 or 1 counts those in which it is 1.
    samples: _Cell = _constant(0)
    events: _Cell = _constant(0)


class Lines:
    """The last line is always unused, so that a lookup that finds nothing can point at it."""

    def __init__(self, book: Book) -> None:
        self._book, self._rows = book, book.ask(Rows)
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
        # A category counts every sample, as the intercept does.
        place = 0 if field.levels else first
        own = _Row(
            _constant(i + 1),
            self._kind(i, _constant(Line.CATEGORY if field.levels else Line.NUMBER)),
            _Cell(*book.ask(Names).features[i]),
            _constant(first),
            *(
                _Cell(f"[{each}({place + 1})]", each.values[place])
                for each in book.ask(counts_by_term)
            ),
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

        samples, events = self._book.ask(counts_by_term)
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


def _indicators(book: Book) -> Calc:
    """1 for each term that is 0 in some training samples and 1 in all the others."""
    design, gram, n = book.ask(Design), book.ask(Design).gram, book.ask(Samples).count

    def test(j: int) -> str:
        c, low, high = (f"[{each}(1,{j})]" for each in (design.centre, design.low, design.high))
        # Σx(1 − x), from the centred sums. Between 0 and 1, only those two values add nothing.
        between = f"{c}*(1-{c})*{n}+(1-2*{c})*[{gram}(1,{j + 1})]-[{gram}({j + 1},{j + 1})]"
        return f"IF(MAX(ABS({low}+{c}),ABS({high}+{c}-1),ABS({between}))<{_ROUNDING:G},1,0)"

    c, sums, squares = design.centre.values[0], gram.values[0, 1:], np.diag(gram.values)[1:]
    between = c * (1 - c) * n.number + (1 - 2 * c) * sums - squares
    gaps = np.abs([design.low.values[0] + c, design.high.values[0] + c - 1, between])
    return book.section("lines").calc(
        "term_is_indicator", list(map(test, book.columns)), gaps.max(axis=0) < _ROUNDING
    )


def counts_by_term(book: Book) -> tuple[Calc, Calc]:
    """The training samples, and the events, in which a level's term or an indicator is 1. The
    intercept comes first. It counts them all, as does any other number."""
    design, samples, indicators = book.ask(Design), book.ask(Samples), _indicators(book)
    gram, positive_sums = design.gram, design.positive_sums
    is_level = np.array([bool(term.level) for term in book.ask(Rows).terms])

    def column(name: str, centred_sum: str, centred_sums: Floats, total: Calc) -> Calc:
        cells = [total.name]
        for j in book.columns:
            # The design's columns are centred, so each sum gets its centre back.
            own = f"{centred_sum.format(j=j + 1)}+[{design.centre}(1,{j})]*{total}"
            cells.append(own if is_level[j - 1] else f"IF([{indicators}({j})]=1,{own},{total})")
        sums = centred_sums[1:] + design.centre.values[0] * total.number
        counts = np.where(is_level | (indicators.values == 1), sums, total.number)
        return book.section("lines").calc(name, cells, np.append(total.number, counts))

    return (
        column("term_samples", f"[{gram}(1,{{j}})]", gram.values[0], samples.count),
        column("term_events", f"[{positive_sums}({{j}})]", positive_sums.values, samples.positives),
    )


def looked_up(name: str, column: Calc, places: Calc, skip: int = 0) -> Calc:
    """A column's cells at some places, which count from 1 after the `skip` first cells."""
    formula = f"INDEX({column},[{places}]{f'+{skip}' if skip else ''})"
    return Calc(name, formula, column.values[places.values.astype(int) - 1 + skip])
