"""The pasted table's model as people list it. See `workings/lines.py`."""

import numpy as np

from xlgen.arrays import Floats
from xlgen.book import Book
from xlgen.layout.page import Calc, Named
from xlgen.rules import as_text
from xlgen.workings import formulas
from xlgen.workings.blank.columns import Role
from xlgen.workings.blank.model import Model
from xlgen.workings.design import Design
from xlgen.workings.lines import Line, Lines, counts_by_term
from xlgen.workings.names import Names
from xlgen.workings.samples import Samples


class PastedLines(Lines):
    def __init__(self, book: Book) -> None:
        self._book, self._model, self._section = book, book.ask(Model), book.section("lines")
        model, calc, features = self._model, self._section.calc, book.plan.features
        sizes = 1 + model.levels.values
        end = calc("line_end", f"[line_end(k-1)]+1+[{model.levels}]", np.cumsum(sizes), start=0)
        # Every input may be a category, with a line of its own and one for its reference level.
        lines = np.arange(1, 2 * features + book.inputs + 2)
        self._is_used = is_used = (lines <= end.values[-1]) & (lines < lines[-1])
        self.feature = calc(
            "line_feature",
            f"IF([k]>MIN(MAX({end}),{lines[-1] - 1}),0,SUMPRODUCT(({end}<[k])*1)+1)",
            is_used * (np.searchsorted(end.values, lines) + 1),
        )
        self._own = own = np.maximum(self.feature.values.astype(int) - 1, 0)
        its, reference = self._its, model.reference.values[own]
        # Its level's rank, or 0 on an input's own line.
        self._rank = rank = self._of_line(
            "line_rank",
            f"[k]-{its(end)}+{its(model.levels)}",
            lines - end.values[own] + model.levels.values[own],
        )
        self.kind = self._kinds()
        first = f"{its(model.end)}-{its(model.width)}"
        place = f"MAX([{rank}],1)-IF([{rank}]>{its(model.reference)},1,0)"
        places = np.maximum(rank.values, 1) - (rank.values > reference)
        terms = (model.end.values - model.width.values)[own] + places
        # There may be too many terms, which stops the fit.
        self.term = self._of_line(
            "line_term",
            f"IF(OR([{self.kind}]<{Line.NUMBER},[{self.kind}]={Line.REFERENCE}),0,"
            f"MIN({first}+{place},{book.inputs}))",
            np.minimum(terms, book.inputs)
            * ((self.kind.values >= Line.NUMBER) & (self.kind.values != Line.REFERENCE)),
        )
        self.label = self._section.add(self._labels())
        samples = book.ask(Samples)
        (count, ones), (of_samples, of_events) = samples.training, book.ask(counts_by_term)
        self.samples = self._counts("samples", count, samples.count, of_samples)
        self.events = self._counts("events", ones, samples.positives, of_events)

    def _its(self, by_feature: object) -> str:
        return f"INDEX({by_feature},[{self.feature}])"

    def _of_line(self, name: str, formula: str, values: Floats) -> Calc:
        guarded = f"IF([{self.feature}]=0,0,{formula})"
        return self._section.calc(name, guarded, self._is_used * values)

    def _kinds(self) -> Calc:
        model, own, rank, its = self._model, self._own, self._rank, self._its
        rules = {
            Line.UNUSED: (f"{its(model.role)}={Role.EMPTY}", model.role.values[own] == Role.EMPTY),
            Line.SWITCHED_OFF: (f"{its(model.on)}=0", model.on.values[own] == 0),
            Line.NUMBER: (f"{its(model.is_category)}=0", model.is_category.values[own] == 0),
            Line.CATEGORY: (f"[{rank}]=0", rank.values == 0),
            Line.REFERENCE: (
                f"[{rank}]={its(model.reference)}",
                rank.values == model.reference.values[own],
            ),
        }
        return self._of_line(
            "line_kind",
            formulas.first_that_holds({k: test for k, (test, _) in rules.items()}, Line.LEVEL),
            np.select([holds for _, holds in rules.values()], list(rules), Line.LEVEL),
        )

    def _labels(self) -> Calc:
        labels, names = self._model.labels, self._book.ask(Names).features
        texts = [
            "" if not is_used else as_text(labels.values[k - 1, i]) if k else names[i].text
            for is_used, i, k in zip(
                self._is_used, self._own, self._rank.values.astype(int), strict=True
            )
        ]
        level = f'INDEX({labels},[{self._rank}],[{self.feature}])&""'
        formula = f"IF([{self._rank}]=0,{self._its('feature_name')},{level})"
        return Calc("line_label", f'IF([{self.feature}]=0,"",{formula})', np.array(texts, object))

    def _counts(self, key: str, weights: Named, total: Calc, of_numbers: Calc) -> Calc:
        """A reference level has what its category's terms leave."""
        model, design, level = self._model, self._book.ask(Design), self._model.term_level
        # The design's columns are centred, so each sum gets its centre back.
        centred = f"SUMPRODUCT({weights},[{design.centred}(:,k)])"
        sums = weights.values @ design.centred.values + design.centre.values[0] * total.number
        by_term = self._section.calc(
            f"term_level_{key}",
            f"IF([{level}]=0,0,{centred}+[{design.centre}(1,k)]*{total})",
            np.where(level.values > 0, sums, 0),
        )
        others = f"SUMPRODUCT(({model.feature}=[{self.feature}])*{by_term})"
        rest = (
            total.number - (self.feature.values[:, None] == model.feature.values) @ by_term.values
        )
        kind, terms = self.kind, self.term.values.astype(int)
        return self._of_line(
            f"line_{key}",
            f"IF([{kind}]={Line.LEVEL},INDEX({by_term},[{self.term}]),"
            f"IF([{kind}]={Line.NUMBER},INDEX({of_numbers},[{self.term}]+1),"
            f"{total}-IF([{kind}]={Line.REFERENCE},{others},0)))",
            np.select(
                [kind.values == each for each in (Line.LEVEL, Line.NUMBER, Line.REFERENCE)],
                [by_term.values[terms - 1], of_numbers.values[terms], rest],
                total.number,
            ),
        )
