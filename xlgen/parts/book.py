"""A workbook under construction: what every sheet module is handed."""

from collections.abc import Callable, Sequence
from functools import cached_property
from string import Formatter
from typing import Any, NamedTuple, TypeVar

from xlgen.inputs import Input
from xlgen.layout import theme
from xlgen.layout.page import FIRST_ROW, Calc, Entry, Named, Page, Phrase
from xlgen.layout.table import Table
from xlgen.parts import phrases
from xlgen.plan import Plan
from xlgen.rules import Choice, Rule, as_text
from xlgen.study import Study
from xlgen.study.encoding import term_names
from xlgen.words import Words
from xlgen.xlsx.description import Area, Style
from xlgen.xlsx.resolve import quote

T = TypeVar("T")
# About defines these: the message for a bad input, and that for a table with no samples.
ALERT, NOTICE = "alert", "notice"
PRINTED_ROWS = 50
# An empty row above Data's headings is what tells a program where the table starts.
DATA_HEADINGS = FIRST_ROW + 2


class Tab(NamedTuple):
    """What a module in `sheets/` declares, under the name TAB."""

    describe: Callable[["Book"], None]
    # The sheets that it stands on. They are described first.
    needs: Callable[[Plan], Sequence[str]] = lambda _: ("sgd",)
    # About how many cells it takes, so that a workbook too large is refused before any work.
    cells: Callable[[Plan], int] = lambda _: 1000
    # Whether --sheets may name it.
    choosable: bool = True
    # Where it stands among the tabs that were not chosen; 0 is beside the sheet that needs it.
    place: int = 1
    # A sheet that must never share a workbook with it.
    excludes: str = ""


class Entered(NamedTuple):
    cell: Input
    value: Any
    label: Phrase


class Book:
    def __init__(self, study: Study, words: Words) -> None:
        self.study, self.words = study, words
        self.plan, self.data, self.witness = study.plan, study.data, study.witness
        self.rows, self.samples, self.inputs = study.rows, study.samples, study.plan.inputs
        self.result = study.witness.result
        self.pages: dict[str, Page] = {}
        # The tables of workings, by sheet, to which any sheet may add columns.
        self.tables: dict[str, Table] = {}
        self.entered: dict[str, Entered] = {}
        # The texts that formulas hold. The workbook records them, for `verify`.
        self.wording: dict[str, str] = {}
        self._parts: dict[Callable[..., Any], Any] = {}

    def has(self, sheet: str) -> bool:
        return sheet in self.plan.sheets

    def part(self, describe: Callable[["Book"], T]) -> T:
        """Workings that several sheets use, described the first time that one asks."""
        if describe not in self._parts:
            self._parts[describe] = describe(self)
        return self._parts[describe]  # type: ignore[no-any-return]

    def page(self, key: str, role: theme.Role = theme.PLAIN) -> Page:
        page = self.pages[key] = Page(self.words(f"{key}.tab"), role, self.words.lang == "ja")
        page.sheet.formula_warning = self.words("rule.formula")
        return page

    def open(
        self,
        key: str,
        across: int,
        title: str | Phrase = "",
        remark: Phrase = phrases.NOTHING,
        left: int = 1,
    ) -> None:
        """A page's title and banner. The banner shows an alert, a notice, a remark of the page's
        own or its subtitle: the first that there is."""
        page = self.pages[key]
        heading = title.named(f"{key}_title") if isinstance(title, Phrase) else title
        page.put(1, left, heading or self.words(f"{key}.title"), theme.TITLE, across)
        shown = subtitle = self.say(f"{key}.subtitle")
        for phrase in (remark, Phrase(NOTICE, self.notice.text), Phrase(ALERT, "")):
            shown = phrases.either(phrase, shown)
        area = page.put(
            2, left, shown.named(f"{key}_banner"), theme.NOTE._replace(fit="shrink"), across
        )
        page.highlight(area, f'{ALERT}<>""', theme.ALERT)
        page.highlight(area, f'AND({ALERT}="",@<>{subtitle.formula})', theme.CAUTION)
        page.sheet.heights[1] = 28

    def print_top(self, key: str, last: Area) -> None:
        """Print a table only as far as some columns' cells, and a long one only at its top."""
        sheet = self.pages[key].sheet
        sheet.last_printed = last._replace(height=min(last.height, PRINTED_ROWS))
        sheet.print_note = self.words("printing.excerpt", rows=sheet.last_printed.height)

    @cached_property
    def notice(self) -> Phrase:
        empty = f"IF(ISNUMBER({self.rows.count}),{self.rows.count}=0,FALSE)"
        advice = self.say("data.no_samples" if self.plan.rows else "data.begin")
        return phrases.when(empty, not self.samples.count, advice)

    def say(self, key: str, /, **fields: object) -> Phrase:
        """A text from the catalogue for a formula to give. Fields that are phrases stay live."""
        text = self.wording[key] = self.words.texts[key]
        pieces: list[Phrase] = []
        for literal, name, spec, _ in Formatter().parse(text):
            field = fields[name] if name else ""
            if isinstance(field, Phrase):
                pieces += [phrases.fixed(literal), field]
            else:
                pieces.append(phrases.fixed(literal + format(field, spec or "")))
        return phrases.joined(*pieces)

    def shown_rule(self, cell: Input) -> Rule:
        return cell.worded(lambda key: self.say(key).text)

    def label(self, cell: Input) -> Phrase:
        return self.say(cell.label or f"input.{cell.name}", steps=self.plan.steps)

    def entry(self, cell: Input, value: Any = None, label: Phrase | None = None) -> Entry:
        """An input's cells, to be placed once. This also gets it an alert and a trial."""
        cell = cell.within(self.plan)
        value = self.witness.typed(cell) if value is None else value
        self.entered[cell.name] = Entered(cell, value, label or self.label(cell))
        rule = self.shown_rule(cell)
        message = self.words("rule.enter", rule=self.words.rule(rule))
        return Entry(cell.name, cell.shown(value, self.words), rule, message)

    def line(self, cell: Input, style: Style = theme.INPUT) -> tuple[str, Any]:
        """An input as a panel's line."""
        return self.label(cell).text, (self.entry(cell), style)

    def checked(self, cell: Input) -> Named:
        """The input if it is valid, and #N/A if not. A choice gives its number, from 1."""
        value, rule = self.study.typed(cell), cell.within(self.plan).rule
        code = rule.options.index(value) + 1 if isinstance(rule, Choice) else value
        return Named(f"{cell.name}_checked", code)

    @property
    def data_top(self) -> int:
        """The row of the Data sheet's headings."""
        return self.witness.row_of("data_corner", DATA_HEADINGS)

    def numbered(self, pattern: str) -> list[str]:
        """A text for each model column, with {j} its number."""
        return [pattern.format(j=j) for j in range(1, self.inputs + 1)]

    @cached_property
    def terms(self) -> list[Phrase]:
        """The model columns' names, which follow the headings and reference levels."""
        names = term_names(self.data.features)
        return [Phrase(f"[term_name({j})]", name) for j, name in enumerate(names, 1)]

    @cached_property
    def features(self) -> list[Phrase]:
        named = enumerate(self.data.features, 1)
        return [Phrase(f"[column_heading({i})]", field.name) for i, field in named]

    @cached_property
    def outcome(self) -> Phrase:
        """What the model gives the probability of."""
        target = self.data.target
        heading = Phrase(f"[column_heading({len(self.features) + 1})]", target.name)
        if not target.levels or target.levels[1] == 1:
            return heading
        label = Phrase("[levels_target(2)]", as_text(target.levels[1]))
        return phrases.joined(heading, phrases.fixed(" = "), label)

    @property
    def weight_symbols(self) -> list[str]:
        return [*self.numbered("w{j}"), "b"]

    def weight_labels(self, name: str) -> Calc:
        """Each weight's symbol, with its input's name unless that is just x1, x2 and so on."""
        labels = [
            phrases.when(
                f"EXACT({term.formula},{quote(x)})",
                term.text == x,
                phrases.fixed(w),
                phrases.joined(phrases.fixed(f"{w}  "), term),
            )
            for term, x, w in zip(
                self.terms, self.numbered("x{j}"), self.numbered("w{j}"), strict=True
            )
        ]
        return phrases.column(name, [*labels, self.say("term.bias")])

    @property
    def x_format(self) -> str:
        return theme.DECIMALS if self.plan.scale else theme.AS_TYPED

    @property
    def sum_equation(self) -> str:
        terms = self.numbered("x{j}·w{j}")
        return "+".join([*terms, "b"]) if len(terms) <= 2 else "Σ x·w + b"
