"""The regression table as journals print it. Lines that are not in the model take no row."""

import numpy as np

from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Named, Phrase
from xlgen.workings import formulas, guards
from xlgen.workings.covariance import Covariance
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit, State
from xlgen.workings.lines import Line, Lines, looked_up
from xlgen.workings.odds_ratios import OddsRatios, critical_z
from xlgen.workings.samples import Samples

# One unit is too small a step to read if an input's standard deviation is in the hundreds or
# above. It is too large if that is in the hundredths or below, and the input spans less than 1.
_LARGE_POWER, _SMALL_POWER = 2, -2
# A step beyond this power of ten, either way, is written with an exponent.
_LONGEST_STEP = 9
# Journals print two decimals. An interval that is narrow gets more, up to the second figure.
_DECIMALS, _MOST_DECIMALS = 2, 7
# An odds ratio beyond these is only said to be so. They lie just short of where rounding would
# reach the round number, and no tidy table gives exactly these ratios.
_SMALLEST, _LARGEST = 0.000_999_5, 999.4999
# Below this, two decimals would leave a single figure.
_SMALL = 0.099_499
# Far beyond what is printed, and far short of overflow.
_LARGEST_LOG = 20
# Keeps an exact power of ten on the same side of INT in every program.
_NUDGE = 1e-9


class RegressionTable:
    """Each column has a row for every line that could be shown. The spare rows are blank."""

    def __init__(self, book: Book) -> None:
        self._book, self._lines = book, book.ask(Lines)
        self._section = book.section("regression_table")
        self._pick_lines()
        self._estimate()
        # The rest are for Summary to place.
        self.labels = self._labels()
        self.samples = self._count("summary_samples", self._lines.samples)
        self.events = self._count("summary_events", self._lines.events)
        self.odds_ratios = self._odds_ratios()
        p = looked_up("summary_p", self._by_term(book.ask(OddsRatios).p), self._term, skip=1)
        shown = np.where(self.estimated.values, p.values, np.nan)
        self.p = guards.only_if(book, f"[{self.estimated}]=1", p.name, p.formula, shown)

    def _by_term(self, column: Calc) -> Calc:
        """A copy of a column on Fit, in which positions hold even if a row is inserted there."""
        copy = Calc(f"table_{column}", f"[{column}]", column.values, otherwise="")
        return self._section.add(copy)

    def _pick_lines(self) -> None:
        section, lines = self._section, self._lines
        last = len(lines.kind.values)
        self.row = row = section.add(Fixed("table_row", np.arange(1, last)))
        so_far = section.calc(
            "line_so_far",
            f"[line_so_far(k-1)]+IF([{lines.kind}]>={Line.NUMBER},1,0)",
            np.cumsum(lines.kind.values >= Line.NUMBER),
            start=0,
        )
        self.length = section.calc("table_length", f"MAX({so_far})", so_far.values[-1])
        self._line = section.calc(
            "table_line",
            f"MIN(SUMPRODUCT(({so_far}<[{row}])*1)+1,{last})",
            np.minimum(np.searchsorted(so_far.values, row.values) + 1, last),
        )
        self.kind = section.add(looked_up("table_kind", lines.kind, self._line), Fixed("", 0))
        self._term = section.add(looked_up("table_term", lines.term, self._line))
        starts_input = f"IF(OR([{self.kind}]={Line.NUMBER},[{self.kind}]={Line.CATEGORY}),1,0)"
        # Counts the inputs, so that every other one can be shaded.
        inputs = section.calc(
            "table_input",
            f"[table_input(k-1)]+{starts_input}",
            np.cumsum(np.isin(self.kind.values, (Line.NUMBER, Line.CATEGORY))),
            start=0,
        )
        # For conditional formats, which count rows from the table's heading.
        self.kinds_from_heading = section.with_start("table_kinds", self.kind)
        self.inputs_from_heading = section.with_start("table_inputs", inputs)

    def _estimate(self) -> None:
        """Each line's log odds ratio for one step of its input, and its interval's half-width."""
        book, section, kind, term = self._book, self._section, self.kind, self._term
        fit, critical = book.ask(Fit), book.ask(critical_z)
        self._state = state = section.add(looked_up("table_state", fit.states, term, skip=1))
        self.estimated = estimated = section.calc(
            "table_estimated",
            f"IF(AND(OR([{kind}]={Line.NUMBER},[{kind}]={Line.LEVEL}),"
            f"[{state}]={State.ESTIMATED}),1,0)",
            np.isin(kind.values, (Line.NUMBER, Line.LEVEL)) & (state.values == State.ESTIMATED),
        )
        own = looked_up("", self._powers_of_ten(), term, skip=1)
        self._power = power = section.calc(
            "table_power",
            f"IF(AND([{kind}]={Line.NUMBER},[{estimated}]=1),{own.formula},0)",
            np.where((kind.values == Line.NUMBER) & (estimated.values == 1), own.values, 0),
        )
        b = looked_up("", self._by_term(fit.coefficients), term, skip=1)
        se = looked_up("", self._by_term(book.ask(Covariance).standard_errors), term, skip=1)
        steps = estimated.values * 10**power.values
        self.log_ratio = section.calc(
            "table_log_ratio",
            f"IF([{estimated}]=1,{b.formula}*10^[{power}],0)",
            np.nan_to_num(b.values) * steps,
        )
        self.margin = section.calc(
            "table_margin",
            f"IF([{estimated}]*{fit.testable}=1,{critical}*{se.formula}*10^[{power}],0)",
            critical.number * np.nan_to_num(se.values) * steps,
        )

    def _powers_of_ten(self) -> Calc:
        """The step in which each term is reported, as a power of ten. The intercept comes first."""
        design = self._book.ask(Design)
        spread, low, high = design.spread, design.low, design.high

        def power(j: int) -> str:
            own = f"INT(LOG10([{spread}(1,{j})])+{_NUDGE:G})"
            is_narrow = f"[{high}(1,{j})]-[{low}(1,{j})]<{1 - _NUDGE}"
            return f"IF(OR({own}>={_LARGE_POWER},AND({own}<={_SMALL_POWER},{is_narrow})),{own},0)"

        own = np.floor(np.log10(spread.values[0]) + _NUDGE)
        is_narrow = (high.values - low.values)[0] < 1 - _NUDGE
        return self._section.calc(
            "term_power",
            ["0", *map(power, self._book.columns)],
            np.append(0, own * ((own >= _LARGE_POWER) | ((own <= _SMALL_POWER) & is_narrow))),
        )

    def _labels(self) -> Calc:
        label, power = looked_up("", self._lines.label, self._line), f"[{self._power}]"

        counted, total = (
            looked_up("", self._lines.samples, self._line),
            self._book.ask(Samples).count,
        )
        is_indicator = f"IFERROR(AND([{self.kind}]={Line.NUMBER},{counted.formula}<{total}),FALSE)"
        indicators = (self.kind.values == Line.NUMBER) & (counted.values < total.number)

        def labelled(text: str, exponent: float, indicates: bool) -> Phrase:
            name = Phrase(str(label.formula), text)
            against_0 = self._book.say("summary.indicator", name=name)
            step = phrases.when(
                f"ABS({power})>{_LONGEST_STEP}",
                abs(exponent) > _LONGEST_STEP,
                Phrase(f'"1E"&{power}', f"1E{exponent:.0f}"),
                Phrase(
                    f"FIXED(10^{power},MAX(-{power},0))",
                    f"{10**exponent:,.{max(-int(exponent), 0)}f}",
                ),
            )
            per_step = self._book.say("summary.per", name=name, step=step)
            per_unit = phrases.when(is_indicator, indicates, against_0, name)
            return phrases.when(f"{power}=0", not exponent, per_unit, per_step)

        rows = map(labelled, label.values, self._power.values, indicators)
        return phrases.with_figures("summary_labels", *rows)

    def _count(self, name: str, column: Calc) -> Calc:
        kind, count = self.kind, looked_up(name, column, self._line)
        is_counted = (kind.values != Line.UNUSED) & (kind.values != Line.CATEGORY)
        # A fault in the table leaves no count.
        counted = f"AND([{kind}]<>{Line.UNUSED},[{kind}]<>{Line.CATEGORY},data_fault=0)"
        values = np.where(is_counted, count.values, np.nan)
        return guards.only_if(self._book, counted, name, count.formula, values)

    def _ratio(self, name: str, sign: int) -> Calc:
        log, most = f"[{self.log_ratio}]{sign:+}*[{self.margin}]", _LARGEST_LOG
        return self._section.calc(
            name,
            f"EXP({formulas.clamp(log, -most, most)})",
            np.exp(np.clip(self.log_ratio.values + sign * self.margin.values, -most, most)),
        )

    def _decimals(self, ratio: Calc, low: Calc, high: Calc) -> Calc:
        """Enough to tell the limits apart or, with no interval, to tell the ratio from 1."""
        width = self._section.calc(
            "table_width",
            f"IF([{self.margin}]>0,[{high}]-[{low}],ABS([{ratio}]-1))",
            np.where(self.margin.values > 0, high.values - low.values, np.abs(ratio.values - 1)),
        )
        wanted = f"1-INT(LOG10([{width}])+{_NUDGE:G})"
        is_wide = (width.values > _NUDGE) & (high.values > _SMALLEST)
        figures = 1 - np.floor(np.log10(np.where(is_wide, width.values, 1)) + _NUDGE)
        places = self._section.calc(
            "table_places",
            f"IF(AND([{width}]>{_NUDGE:G},[{high}]>{_SMALLEST}),"
            f"{formulas.clamp(wanted, _DECIMALS, _MOST_DECIMALS)},{_DECIMALS})",
            np.clip(figures, _DECIMALS, _MOST_DECIMALS),
        )
        # A limit that reads as 1.00 would not say on which side of 1 it lies, so it gets one more.
        nearest = np.minimum(np.abs(low.values - 1), np.abs(high.values - 1))
        return self._section.calc(
            "table_decimals",
            f"[{places}]+IF(AND([{self.margin}]>0,"
            f"MIN(ABS([{low}]-1),ABS([{high}]-1))*10^[{places}]<0.5),1,0)",
            places.values + ((self.margin.values > 0) & (nearest * 10**places.values < 0.5)),
        )

    def _odds_ratios(self) -> Calc:
        """Such as "0.51 (0.27 to 0.95)", or why the line has no estimate."""
        say, fit = self._book.say, self._book.ask(Fit)
        numbers = [
            self._ratio(f"table_{key}", sign)
            for key, sign in (("odds", 0), ("low", -1), ("high", 1))
        ]
        decimals = self._decimals(*numbers)
        reasons = {
            State.CONSTANT: say("summary.is_constant"),
            State.REDUNDANT: say("summary.is_redundant"),
            State.UNDETERMINED: say("summary.is_separated"),
            State.UNBOUNDED: say("summary.is_separated"),
        }

        def text(i: int) -> Phrase:
            ratio, low, high = (_printed(_cell(each, i), _cell(decimals, i)) for each in numbers)
            interval = say("summary.interval", ratio=ratio, low=low, high=high)
            estimate = phrases.when(f"{fit.testable}=1", fit.testable.number, interval, ratio)
            by_state = [
                (reasons | {State.ESTIMATED: estimate}).get(s, phrases.NOTHING) for s in State
            ]
            kind = _cell(self.kind, i)
            return phrases.when(
                f"OR({kind}={Line.NUMBER},{kind}={Line.LEVEL})",
                kind.number in (Line.NUMBER, Line.LEVEL),
                phrases.chosen(f"[{self._state}]", self._state.values[i], by_state),
                phrases.when(
                    f"AND({kind}={Line.REFERENCE},{fit.exists}=1)",
                    kind.number == Line.REFERENCE and fit.ok,
                    say("summary.reference"),
                ),
            )

        return phrases.with_figures("summary_odds_ratios", *map(text, range(len(self.row.values))))


def _cell(column: Calc, i: int) -> Named:
    """The cell in a formula's own row, which is row i."""
    return Named(f"[{column}]", column.values[i])


def _printed(ratio: Named, decimals: Named) -> Phrase:
    places = Named(
        f"MAX({decimals},IF({ratio}<{_SMALL},{_DECIMALS + 1},0))",
        max(decimals.number, (_DECIMALS + 1) * (ratio.number < _SMALL)),
    )
    shown = phrases.when(
        f"{ratio}>{_LARGEST}",
        ratio.number > _LARGEST,
        phrases.fixed(f">{_LARGEST:.0f}"),
        phrases.decimal(ratio, places),
    )
    tiny = Phrase(f'"<"&FIXED({_SMALLEST},3)', f"<{_SMALLEST:.3f}")
    return phrases.when(f"{ratio}<{_SMALLEST}", ratio.number < _SMALLEST, tiny, shown)
