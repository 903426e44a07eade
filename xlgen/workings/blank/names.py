"""The names of the pasted table's inputs, terms and classes."""

import numpy as np

from xlgen.book import Book
from xlgen.dataset import Field
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Phrase
from xlgen.rules import as_text
from xlgen.workings.blank.columns import Columns, Role
from xlgen.workings.blank.model import NO_LEVEL, Model, Target
from xlgen.workings.classes import Classes
from xlgen.workings.names import HEADING_ROW, Names

_IS = phrases.fixed(" = ")


def _cells(column: Calc) -> list[Phrase]:
    return [Phrase(f"[{column}({i})]", text) for i, text in enumerate(column.values, 1)]


class PastedNames(Names):
    """A spare term and an empty column have the empty text for a name."""

    def __init__(self, book: Book) -> None:
        self._book, section = book, book.section("names")
        columns, model, target = book.ask(Columns), book.ask(Model), book.ask(Target)
        row = book.witness.row_of("data_corner", HEADING_ROW)
        self.heading_row = section.add(Calc("data_top", "ROW(data_corner)", row))
        # One for each model column, and then the target. Any may turn out to have unseen levels.
        self.fields = [Field("", "feature", np.empty(0), unseen=1) for _ in book.columns]
        self.fields.append(Field("", "target", np.empty(0)))
        sources = enumerate(model.term_column.values, 1)
        headings = [columns.name(f"[{model.term_column}({j})]", column) for j, column in sources]
        has_target = f"MAX({target.candidates})=1", target.candidates.values.any()
        headings.append(phrases.when(*has_target, target.heading, phrases.fixed("t")))
        self._headings = _cells(section.add(phrases.column("column_heading", headings)))
        features = [
            phrases.when(
                f"[{model.role}]<{Role.EMPTY}",
                role < Role.EMPTY,
                columns.name(f"[{model.column}]", column),
            )
            for role, column in zip(model.role.values, model.column.values, strict=True)
        ]
        self.features = _cells(section.add(phrases.column("feature_name", features)))
        self.terms = _cells(section.add(phrases.column("term_name", self._name_each_term())))

    def _name_each_term(self) -> list[Phrase]:
        model, labels, names = self._book.ask(Model), self._book.ask(Columns).labels, []
        level, column = model.term_level, model.term_column
        for j, (k, c) in enumerate(zip(level.values, column.values, strict=True)):
            has_level = 0 < k < NO_LEVEL
            text = as_text(labels.values[int(k) - 1, int(c) - 1]) if has_level else ""
            own = phrases.joined(_IS, Phrase(f"INDEX({labels},[{level}],[{column}])", text))
            suffix = phrases.when(f"AND([{level}]>0,[{level}]<{NO_LEVEL})", has_level, own)
            names.append(phrases.joined(self._headings[j], suffix))
        return names

    def heading(self, field: Field) -> Phrase:
        return self._headings[self.fields.index(field)]

    @property
    def outcome(self) -> Phrase:
        label = self._book.ask(Target).labels
        is_plain = f'OR([{label}(2)]=1,[{label}(2)]="")', label.values[1] in (1, "")
        heading = self._headings[-1]
        return phrases.when(*is_plain, heading, named_classes(self._book).event)


def named_classes(book: Book) -> Classes:
    names, labels = book.ask(Names), book.ask(Target).labels
    heading, own, whole = names.heading(names.fields[-1]), [], []
    for t, label in enumerate(labels.values):
        cell = f"[{labels}({t + 1})]"
        text = phrases.either(Phrase(f'{cell}&""', as_text(label)), phrases.fixed(str(t)))
        whole.append(phrases.joined(heading, _IS, text))
        is_word = isinstance(label, str) and label
        own.append(phrases.when(f'OR(ISNUMBER({cell}),{cell}="")', not is_word, whole[t], text))
    return Classes((own[0], own[1]), whole[1])
