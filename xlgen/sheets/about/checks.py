"""The cells that find bad inputs, and the counts that everything else stands on."""

from typing import Any

import numpy as np

from xlgen import inputs
from xlgen.engine import holdout, order
from xlgen.layout import theme
from xlgen.layout.page import Calc, Phrase, admitted
from xlgen.layout.panel import Panel
from xlgen.parts import encoding, formulas, lookup, phrases, row_states
from xlgen.parts.book import ALERT, NOTICE, Book, Entered
from xlgen.rules import Choice, Interval
from xlgen.sheets.about import waking
from xlgen.study.rows import Kind
from xlgen.words import rule_wording
from xlgen.xlsx.resolve import quote

_STYLE = theme.PLAIN.number(theme.AS_TYPED)


def describe(book: Book, panel: Panel) -> None:
    words, page = book.words, panel.page

    def line(label: str, content: Calc) -> int:
        page.put(panel.row, 1, label, theme.LABEL)
        top, panel.row = panel.row, page.put(panel.row, 2, content, _STYLE).last_row + 1
        return top

    panel.heading(words("about.checks"))
    for content in _counts(book):
        line(words(f"checks.{content}"), content)
    # Each input's message falls back on the one before, so the last shows whichever there is.
    message = '""'
    for entered in reversed(book.entered.values()):
        if not entered.cell.free:
            checked = _checked(book, entered)
            key, fields = rule_wording(book.shown_rule(entered.cell))
            complaint = book.say("input.invalid", name=entered.label, rule=book.say(key, **fields))
            valid = f"COUNT({checked})={entered.cell.size or 1}"
            found = Calc(
                f"{entered.cell.name}_alert", f"IF({valid},{message},{complaint.formula})", ""
            )
            page.put(line(entered.label.text, checked), 3, found, theme.NOTE)
            message = found.name
    first = phrases.either(Phrase(message, ""), row_states.problem(book))
    line(words("checks.alert"), first.named(ALERT))
    line(words("checks.notice"), book.notice.named(NOTICE))
    line(words("checks.arrays_read"), waking.probe(book))


def _checked(book: Book, entered: Entered) -> Calc:
    """Each fails only the results that depend on its input."""
    cell, rule, value = entered.cell, book.shown_rule(entered.cell), entered.value
    if isinstance(rule, Interval):
        own = f"[{cell.name}]" if cell.size else cell.name
        formula = f"IF({admitted(own, rule)},{own},NA())"
    else:
        assert isinstance(rule, Choice) and isinstance(cell.rule, Choice)
        numbers = range(1, len(rule.options) + 1)
        listed = [f"[{rule.source}({i})]" for i in numbers] if rule.source else None
        keys = [encoding.level_key(rule.options, each) for each in listed or _quoted(rule.options)]
        typed = encoding.level_key(rule.options, cell.name)
        formula = encoding.which(typed, keys, "NA()")
        value = cell.rule.options.index(value) + 1
    return Calc(f"{cell.name}_checked", formula, value, scale=0)


def _quoted(options: tuple[Any, ...]) -> list[str]:
    return [quote(option) for option in options]


def _counts(book: Book) -> list[Calc]:
    rows, seed, share = book.rows, book.checked(inputs.SEED), book.checked(inputs.HOLDOUT)
    (count, ones), (held, held_ones) = rows.training, rows.held
    left_out = "+".join(
        formulas.count_equal(rows.kind, kind) for kind in (Kind.INCOMPLETE, Kind.UNSEEN)
    )
    fields = dict.fromkeys(rows.value_fields)
    headings = "&".join(f"[column_heading({i})]" for i in range(1, len(fields) + 1))
    # Whatever looks up a sample needs N first, so that total is always worked out from its top.
    in_order = f"+0*MAX({lookup.PLACE})" if lookup.is_indexed(book) else ""
    return [
        Calc("data_top", "ROW(data_corner)", book.data_top),
        Calc("all_headings", f"LEN({headings})*0", 0),
        row_states.fault(book),
        Calc(
            "terms_off",
            f"{book.inputs}-SUM({rows.term_on})",
            book.inputs - rows.term_on.values.sum(),
        ),
        Calc.of(rows.incomplete, left_out),
        Calc(
            "rows_labelled",
            formulas.count_equal(rows.kind, Kind.LABELLED),
            (rows.kind.values == Kind.LABELLED).sum(),
        ),
        Calc(
            "rows_idle",
            f"SUMPRODUCT(({rows.kind}>{Kind.EMPTY})*({count}=0))",
            ((rows.kind.values > Kind.EMPTY) & (count.values == 0)).sum(),
        ),
        Calc.of(rows.count, f"IF(data_fault=0,SUM({count}){in_order},NA())"),
        Calc.of(rows.divisor, f"MAX({rows.count},1)"),
        Calc.of(rows.positives, f"SUM({ones})"),
        Calc.of(rows.held_count, f"SUM({held})"),
        Calc.of(rows.held_positives, f"SUM({held_ones})"),
        Calc(
            "holdout_parts",
            f"INT({share}*{holdout.WHOLE}+{holdout.ROUNDING})",
            holdout.parts(share.values),
        ),
        Calc(
            "seed_mixed",
            formulas.mixed_seed(seed, "seed_mixed"),
            np.array(order.mixed(int(seed.values))),
            scale=0,
        ),
    ]
