"""Each Data row's state, as a place in a list of texts."""

import numpy as np

from xlgen.arrays import Ints
from xlgen.book import ROWS, Book
from xlgen.layout import phrases
from xlgen.layout.page import Fixed
from xlgen.workings import encoding
from xlgen.workings.design import Design
from xlgen.workings.encoding import Mark
from xlgen.workings.names import Names
from xlgen.workings.rows import Kind, Rows
from xlgen.workings.samples import Samples
from xlgen.workings.workarounds import count_equal
from xlgen.xlsx.description import Cells

# The list starts with the empty text. The next four go by whether a row has held-out samples, and
# whether it has others. The texts about gaps come last.
_STATES = ("no_samples", "used", "held_out", "partly_held", "to_predict", "outside")
_LABELLED, _TO_PREDICT, _GAPS = 2, 6, 8
# From the least serious to the most.
_GAP_KINDS = {Mark.EMPTY: "missing", Mark.UNSEEN: "unseen", Mark.BAD: "bad"}


class RowStates:
    def __init__(self, book: Book) -> None:
        self._book, self._rows, self._samples = book, book.ask(Rows), book.ask(Samples)
        headings = list(map(book.ask(Names).heading, self._rows.values.fields))
        texts = [phrases.NOTHING, *(book.say(f"state.{key}") for key in _STATES)]
        for key in _GAP_KINDS.values():
            texts += [book.say(f"state.{key}", column=heading) for heading in reversed(headings)]
        self.texts = book.section("names").add(phrases.column("state_text", texts))

        kind, count, held = self._rows.kind, self._samples.training.count, self._samples.held.count
        (outside, is_outside), (gap, worst_gap) = self._outside(), self._worst_gap()
        by_kind = {
            f"={Kind.EMPTY}": "1",
            f"={Kind.LABELLED}": f"{_LABELLED}+SIGN({count})+2*SIGN({held})",
            f"={Kind.TO_PREDICT}": f"{_TO_PREDICT}+{outside}",
            f">{Kind.TO_PREDICT}": f"{_GAPS}+{gap}",
        }
        labelled = _LABELLED + (count.values > 0) + 2 * (held.values > 0)
        options = [np.ones_like(labelled), labelled, _TO_PREDICT + is_outside, _GAPS + worst_gap]
        self.place = book.section("states", ROWS).calc(
            "row_state",
            "+".join(f"({kind}{test})*({place})" for test, place in by_kind.items()),
            np.choose(kind.values.astype(int) - 1, options, mode="clip"),
            array="whole",
        )

    @property
    def in_words(self) -> Cells:
        texts = np.array(self.texts.values, dtype=object)
        return np.asarray(texts[self.place.values.astype(int) - 1])

    def _outside(self) -> tuple[str, Ints]:
        """Whether a row to predict has an input beyond the training data's."""
        design, kind, samples = self._book.ask(Design), self._rows.kind, self._samples
        asked = (kind.values == Kind.TO_PREDICT) & bool(samples.size)
        found = np.zeros(len(asked), dtype=int)
        found[asked] = design.outside(design.centred.values[asked]) > 0
        is_needed = f"IFERROR({samples.count}*{count_equal(kind, Kind.TO_PREDICT)},0)>0"
        beyond = f"MMULT({design.beyond_formula(design.centred)},TRANSPOSE({design.spread}))"
        return f"IF({is_needed},SIGN({beyond}),0)", found

    def _worst_gap(self) -> tuple[str, Ints]:
        """The place, from 0, of the text about the first column with the most serious kind of gap.

        Each gap weighs 4 to the power of its text's place. So the heaviest is more than all the
        others together, and the logarithm of a row's total gives its place.
        """
        rows, marks = self._rows, self._rows.values.marks
        width, span = marks.shape[1], rows.values.span
        powers = np.arange(width)[::-1]
        weight = self._book.section("columns").add(Fixed("gap_weight", 4.0**powers))
        totals = [f"MMULT(1*({span}={encoding.EMPTY}),{weight})"]
        if any(field.unseen for field in rows.values.fields):
            totals.append(f"4^{width}*MMULT(1*({span}={encoding.UNSEEN}),{weight})")
        bad = f"IF(MAX({rows.kind})>={Kind.FLAGGED},{rows.bad_formula(weight)},0)"
        totals.append(f"4^{2 * width}*{bad}")
        # The two fractions keep the logarithm away from 0 and from whole numbers.
        place = f"INT(LN({'+'.join(totals)}+0.25)/LN(4)+0.25)"
        seriousness = np.zeros(len(Mark), dtype=int)
        seriousness[list(_GAP_KINDS)] = range(len(_GAP_KINDS))
        gappy, worst = rows.kind.values > Kind.TO_PREDICT, np.zeros(len(marks), dtype=int)
        own = marks[gappy]
        worst[gappy] = ((seriousness[own] * width + powers) * (own != Mark.NONE)).max(axis=1)
        return f"IF(MAX({rows.kind})>{Kind.TO_PREDICT},{place},0)", worst
