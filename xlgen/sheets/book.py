"""A workbook under construction: what every sheet module is handed."""

from functools import cached_property

from xlgen.model import Captions
from xlgen.sheets import theme
from xlgen.sheets.page import FIRST_ROW, Page
from xlgen.sheets.table import Table
from xlgen.study import Study
from xlgen.words import words_in


class Book:
    def __init__(self, study: Study, captions: Captions) -> None:
        self.study, self.captions = study, captions
        self.plan, self.settings, self.samples = study.plan, study.settings, study.samples
        self.data, self.witness = study.samples.data, study.samples.witness
        self.words = words_in(study.plan.lang)
        self.inputs = study.plan.inputs
        self.pages: dict[str, Page] = {}

    def page(self, key: str, role: theme.Role = theme.PLAIN) -> Page:
        self.pages[key] = Page(key, self.words, role)
        return self.pages[key]

    @cached_property
    def per_sample(self) -> Table:
        """The Data sheet's table. Columns with a row per sample all go here, so that inserting
        or deleting a sample moves them together."""
        lead = 2 if self.standardises else 0
        return Table(self.page("data", theme.SAMPLE), FIRST_ROW + 1, lead=lead)

    @cached_property
    def plots(self) -> Table:
        """The sheet that holds the points behind every chart."""
        page = self.page("plots")
        page.open(across=12)
        page.sheet.frozen = (FIRST_ROW + 2, 0)
        return Table(page, FIRST_ROW + 1)

    @property
    def standardises(self) -> bool:
        return self.plan.scale or "fit" in self.plan.sheets

    def numbered(self, pattern: str) -> list[str]:
        """A text for each input, with {j} its number and {name} its name."""
        return [pattern.format(j=j, name=name) for j, name in enumerate(self.data.columns, 1)]

    @property
    def weight_symbols(self) -> list[str]:
        return [*self.numbered("w{j}"), "b"]

    @property
    def weight_labels(self) -> list[str]:
        named = zip(self.numbered("x{j}"), self.data.columns, self.numbered("w{j}"), strict=True)
        labels = [w if name == x else f"{w}  {name}" for x, name, w in named]
        return [*labels, self.words("term.bias")]

    @property
    def x_format(self) -> str:
        return theme.DECIMALS if self.plan.scale else theme.AS_TYPED

    @property
    def sum_equation(self) -> str:
        terms = self.numbered("x{j}·w{j}")
        return "+".join([*terms, "b"]) if len(terms) <= 2 else "Σ x·w + b"
