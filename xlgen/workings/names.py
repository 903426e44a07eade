"""The names of Data's columns, levels and terms. They follow what the user types."""

import numpy as np

from xlgen.book import Book
from xlgen.dataset import Field
from xlgen.inputs import reference_input
from xlgen.layout import phrases
from xlgen.layout.page import FIRST_ROW, Calc, Fixed, Phrase
from xlgen.rules import as_text
from xlgen.workings import encoding
from xlgen.xlsx.resolve import quote

# An empty row above Data's headings is what tells a program where the table starts.
HEADING_ROW = FIRST_ROW + 2


def below_headings(book: Book, column: str, heading_row: str = "data_top") -> str:
    """The table's cells in a whole column of Data, by position. ironcalc cannot work this range
    out, so `saved/package.py` gives it the plain address."""
    return f"INDEX({column},{heading_row}+1,1):INDEX({column},{heading_row}+{book.plan.room},1)"


def below_the_room(book: Book, column: str) -> str:
    """The rest of such a column, in the same way."""
    return f"INDEX({column},data_top+{book.plan.room + 1},1):INDEX({column},ROWS({column}),1)"


class Names:
    def __init__(self, book: Book) -> None:
        self._book, self._section, data = book, book.section("names"), book.data
        row = book.witness.row_of("data_corner", HEADING_ROW)
        self.heading_row = self._section.add(Calc("data_top", "ROW(data_corner)", row))
        # The columns that the model reads, and where each stands on Data, from 1.
        self.fields = [*data.features, data.target, *filter(None, [data.counter])]
        self.places = [data.fields.index(field) + 1 for field in self.fields]
        read = [f'INDEX(data_column_{i},{self.heading_row})&""' for i in self.places]
        self._section.add(Calc("column_heading", read, [field.name for field in self.fields]))
        self.features = [self.heading(field) for field in data.features]
        for tag, field in (*enumerate(data.features, 1), (encoding.TARGET, data.target)):
            if field.levels:
                self._list_levels(tag, field)
        self.terms = self._name_terms()

    def heading(self, field: Field) -> Phrase:
        return Phrase(f"[column_heading({self.fields.index(field) + 1})]", field.name)

    @property
    def outcome(self) -> Phrase:
        """What the model gives the probability of."""
        target = self._book.data.target
        if not target.levels or target.levels[1] == 1:
            return self.heading(target)
        label = Phrase("[levels_target(2)]", as_text(target.levels[1]))
        return phrases.joined(self.heading(target), phrases.fixed(" = "), label)

    @property
    def terms_with_intercept(self) -> list[Phrase]:
        return [self._book.say("term.intercept"), *self.terms]

    def weight_labels(self, name: str) -> Calc:
        """Each weight's symbol, with its input's name unless that is just x1, x2 and so on."""
        labels = [
            phrases.when(
                f"EXACT({term.formula},{quote(f'x{j}')})",
                term.text == f"x{j}",
                phrases.fixed(f"w{j}"),
                phrases.joined(phrases.fixed(f"w{j}  "), term),
            )
            for j, term in enumerate(self.terms, 1)
        ]
        return phrases.column(name, [*labels, self._book.say("term.bias")])

    def _list_levels(self, tag: object, field: Field) -> None:
        section = self._section
        listed = section.add(Fixed(f"levels_{tag}", list(field.levels)))
        with_terms = section.area(listed)._replace(height=len(field.levels) - field.unseen)
        section.page.name(f"references_{tag}", with_terms)
        formula = encoding.key_formula(field, f"[{listed}]")
        keys = encoding.level_keys(field, field.levels)
        section.add(Calc(f"keys_{tag}", formula, keys, magnitude=np.inf))

    def _name_terms(self) -> list[Phrase]:
        features = self._book.data.features
        terms, texts = encoding.terms_of(features), encoding.term_names(features)
        levels, names = [], []
        for j, term in enumerate(terms, 1):
            heading, number = self.features[term.feature].formula, term.feature + 1
            if term.level:
                # A category's terms are its levels in order, passing over the reference.
                position = sum(other.feature == term.feature for other in terms[:j])
                reference = f"{reference_input(number, features[term.feature]).name}_checked"
                levels.append(f"{position}+IF({reference}>{position},0,1)")
                label = f"TRIM(INDEX(levels_{number},[term_level({j})]))"
                names.append(f'{heading}&" = "&IFERROR({label},"?")')
            else:
                levels.append("0")
                names.append(heading)
        self._section.add(Calc("term_name", names, texts))
        self._section.add(Calc("term_level", levels, [term.level for term in terms]))
        return [Phrase(f"[term_name({j})]", text) for j, text in enumerate(texts, 1)]
