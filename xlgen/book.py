"""A workbook under construction: what every sheet and every working is handed."""

from collections.abc import Callable, Collection, Iterator, Sequence
from string import Formatter
from typing import Any, NamedTuple, TypeVar, Unpack

from numpy.typing import ArrayLike

from xlgen.dataset import Dataset
from xlgen.inputs import Input
from xlgen.layout import index, phrases, theme
from xlgen.layout.page import FIRST_ROW, Calc, Details, Entry, Fixed, Named, Page, Phrase
from xlgen.layout.section import Section, side_by_side
from xlgen.plan import Log, Plan
from xlgen.results import Witness
from xlgen.rules import Choice, Rule
from xlgen.words import Words, words_in
from xlgen.xlsx.description import Area, Sheet, Style

T = TypeVar("T")
# These hidden sheets have a row for each row of Data. They are many so that each is narrow:
# ironcalc finds a cell by searching that cell's row, and that search is much of `verify`'s time.
BY_ROW = "codes", "values", "rows", "samples", "design", "predictions"
CODES, VALUES, ROWS, SAMPLES, DESIGN, PREDICTIONS = BY_ROW
# Newton holds the fit, and Plots all the rest. A plain workbook has only Plots.
NEWTON, PLOTS = "newton", "plots"
HIDDEN_SHEETS = (*BY_ROW, NEWTON, PLOTS)
PRINTED_ROWS = 50


class Entered(NamedTuple):
    """An input that some sheet has placed."""

    cell: Input
    value: Any
    label: Phrase


class Book:
    def __init__(
        self,
        plan: Plan,
        data: Dataset,
        witness: Witness,
        log: Log | None = None,
        words: Words | None = None,
    ) -> None:
        self.plan, self.data, self.witness, self.log = plan, data, witness, log
        self.words = words or words_in(plan.lang)
        # The number of model columns.
        self.inputs = plan.inputs
        self.result = witness.result
        self.pages: dict[str, Page] = {}
        self.entered: dict[str, Entered] = {}
        # The texts that formulas hold. The workbook records them, for `verify`.
        self.wording: dict[str, str] = {}
        # What to make in place of some workings, when those are asked for.
        self.stand_ins: dict[Callable[..., Any], Callable[..., Any]] = {}
        self._workings: dict[Callable[..., Any], Any] = {}
        self._sections: dict[str, dict[str, Section]] = {key: {} for key in HIDDEN_SHEETS}
        self._unnamed: set[str] = set()

    def has(self, sheet: str) -> bool:
        return sheet in self.plan.sheets

    def ask(self, working: Callable[["Book"], T]) -> T:
        """A working, which is made the first time that anything asks for it."""
        if working not in self._workings:
            self._workings[working] = self.stand_ins.get(working, working)(self)
        return self._workings[working]  # type: ignore[no-any-return]

    def was_asked(self, working: Callable[["Book"], Any]) -> bool:
        return working in self._workings

    def calc(
        self, name: str, formula: str | Sequence[str], values: ArrayLike, **details: Unpack[Details]
    ) -> Calc:
        """Formula cells that later values stand on, for the caller to place."""
        return Calc.witnessed(self.witness, name, formula, values, **details)

    def section(self, key: str, sheet: str = PLOTS, start_rows: int = 1) -> Section:
        """The part of a hidden sheet that is titled `section.<key>` in the catalogues."""
        sheet = PLOTS if self.plan.plain else sheet
        sections = self._sections[sheet]
        if key not in sections:
            page = Page(self.words(f"{sheet}.tab"), theme.PLAIN, self.words.lang == "ja")
            title = self.words(f"section.{key}")
            sections[key] = Section(page, title, self.witness, self._note, start_rows)
        return sections[key]

    def _note(self, name: str) -> str:
        return self.words.texts.get(f"working.{name}", "")

    def page(self, key: str, role: theme.Role = theme.PLAIN) -> Page:
        page = self.pages[key] = Page(self.words(f"{key}.tab"), role, self.words.lang == "ja")
        page.sheet.formula_warning = self.words("rule.formula")
        return page

    @property
    def hidden(self) -> list[str]:
        """The hidden sheets that hold something so far."""
        return [key for key, own in self._sections.items() if any(s.width for s in own.values())]

    def define_fewer_names(self, public: Collection[str]) -> None:
        """Call this once every block has been placed, and before the workings are laid out."""
        section = self.section("index")
        visible = [page.sheet for page in self.pages.values()]
        hidden = [sheet for sheet in self.placed() if sheet not in visible]
        self._unnamed, entries = index.leave_unnamed(visible, hidden, public)
        section.add(entries)

    def lay_out_workings(self) -> None:
        """Put the sections on their sheets. Nothing can be added to them afterwards."""
        for key in self.hidden:
            page = self.page(key)
            page.put(1, 1, self.words(f"{key}.title"), theme.TITLE._replace(fit="overflow"))
            # A later release knows a sheet of workings by this name.
            page.put(2, 1, Fixed(f"{key}_workings", self.words(f"{key}.subtitle")), theme.NOTE)
            side_by_side(self._sections[key].values(), page)
            page.sheet.frozen, page.sheet.hidden = (FIRST_ROW + 2, 0), True
        for page in self.pages.values():
            page.sheet.unnamed = sorted(self._unnamed.intersection(page.sheet.names))

    def sheets(self) -> list[Sheet]:
        """In the order of their tabs."""
        return [self.pages[key].sheet for key in (*self.plan.sheets, *self.hidden)]

    def placed(self) -> Iterator[Sheet]:
        """Whatever holds cells, before the workings are laid out."""
        yield from (page.sheet for page in self.pages.values())
        for sections in self._sections.values():
            yield from (section.page.sheet for section in sections.values())

    def print_top(self, key: str, last: Area) -> None:
        """Print a table only as far as some columns' cells, and a long one only at its top."""
        sheet = self.pages[key].sheet
        sheet.last_printed = last._replace(height=min(last.height, PRINTED_ROWS))
        sheet.print_note = self.words("printing.excerpt", rows=sheet.last_printed.height)

    def text_key(self, key: str) -> str:
        """A fixed table has texts of its own wherever the usual ones speak of adding rows, and
        the blank workbook wherever they advise a command."""
        own = f"{key}_fixed" if self.plan.is_fixed else f"blank.{key.replace('.', '_')}"
        has_own = (self.plan.is_fixed or self.plan.is_blank) and own in self.words.texts
        return own if has_own else key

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

    def typed(self, cell: Input) -> Any:
        """An input's value, or its list of values."""
        return self.witness.typed(cell.within(self.plan))

    def checked(self, cell: Input) -> Named:
        """The input if it is valid, and #N/A if not. A choice gives its number, from 1."""
        value, rule = self.typed(cell), cell.within(self.plan).rule
        code = rule.options.index(value) + 1 if isinstance(rule, Choice) else value
        return Named(f"{cell.name}_checked", code)

    def shown_rule(self, cell: Input) -> Rule:
        return cell.worded(lambda key: self.say(key).text)

    def label(self, cell: Input) -> Phrase:
        return self.say(cell.within(self.plan).label or f"input.{cell.name}", steps=self.plan.steps)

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

    @property
    def columns(self) -> range:
        """The model columns' numbers, from 1."""
        return range(1, self.inputs + 1)

    def numbered(self, pattern: str) -> list[str]:
        """A label for each model column, with {j} its number."""
        return [pattern.format(j=j) for j in self.columns]

    @property
    def weight_symbols(self) -> list[str]:
        return [*self.numbered("w{j}"), "b"]

    @property
    def x_format(self) -> str:
        return theme.DECIMALS if self.plan.scale else theme.AS_TYPED

    @property
    def sum_equation(self) -> str:
        terms = self.numbered("x{j}·w{j}")
        return "+".join([*terms, "b"]) if len(terms) <= 2 else "Σ x·w + b"
