"""The fit's status for a reader of Summary: what is wrong, and what to do about it."""

import numpy as np

from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Phrase
from xlgen.workings import alerts, status
from xlgen.workings.fit import Fit
from xlgen.workings.lines import Line, Lines
from xlgen.workings.samples import Samples
from xlgen.workings.terms import Status

# With fewer samples of the rarer class than this for each term, odds ratios are biased and their
# intervals too narrow. The usual rule asks for 10, and simulations find few problems from 5.
_EVENTS_PER_TERM = 5
# A reference level is small if it has fewer than this of its rarer class, and another level has
# more than so many times as many. Every comparison with it is then far less precise than need be.
_FEW_IN_REFERENCE, _TIMES_AS_MANY = 10, 4


def warnings(book: Book) -> Phrase:
    """Empty if there is nothing to act on."""
    fit, say = book.ask(Fit), book.say
    separated = status.naming_the_separator(book, "advice.separated_by", "advice.separated")
    own = {
        Status.OK: phrases.NOTHING,
        Status.PARTIAL: phrases.joined(
            say("advice.partial"),
            status.if_decided(book, "advice.decides"),
            phrases.when(f"{fit.unbounded}>0", fit.unbounded.number, say("advice.unbounded")),
        ),
        Status.SEPARATED: separated,
    }
    texts = [own.get(each) or say(f"advice.{each.name.lower()}") for each in Status]
    cautions = phrases.joined(
        phrases.when(f"{fit.testable}=0", not fit.testable.number, say("advice.penalised")),
        # With few events in all, every reference level is small.
        phrases.either(_few_events(book), _small_reference(book)),
        status.if_collinear(book, "advice.collinear"),
    )
    text = phrases.joined(
        book.ask(alerts.doubts),
        phrases.chosen(str(fit.code), fit.status, texts),
        phrases.when(f"{fit.exists}=1", fit.ok, cautions),
    )
    found = book.section("advice").add(
        phrases.with_figures("advice", Phrase(f"TRIM({text.formula})", " ".join(text.text.split())))
    )
    return Phrase(found.name, found.values[0])


def _few_events(book: Book) -> Phrase:
    fit, samples = book.ask(Fit), book.ask(Samples)
    n, events = samples.count, samples.positives
    return phrases.when(
        f"{fit.testable}*{_EVENTS_PER_TERM}*{fit.degrees}>MIN({events},{n}-{events})",
        fit.testable.number * _EVENTS_PER_TERM * fit.degrees.number
        > min(events.number, n.number - events.number),
        book.say("advice.few_events", least=_EVENTS_PER_TERM),
    )


def _small_reference(book: Book) -> Phrase:
    """Names the first category whose reference level is small."""
    lines, calc = book.ask(Lines), book.section("advice").calc
    n, events, feature, kind = lines.samples, lines.events, lines.feature, lines.kind
    rarer = calc(
        "line_rarer",
        f"MIN([{events}],[{n}]-[{events}])",
        np.minimum(events.values, n.values - events.values),
    )
    larger = f"({feature}=[{feature}])*({kind}={Line.LEVEL})*({rarer}>{_TIMES_AS_MANY}*[{rarer}])"
    is_larger = (feature.values == feature.values[:, None]) & (kind.values == Line.LEVEL)
    is_larger &= rarer.values > _TIMES_AS_MANY * rarer.values[:, None]
    small = calc(
        "line_is_small",
        f"IF(AND([{kind}]={Line.REFERENCE},[{rarer}]<{_FEW_IN_REFERENCE}),"
        f"SIGN(SUMPRODUCT({larger})),0)",
        (kind.values == Line.REFERENCE)
        & (rarer.values < _FEW_IN_REFERENCE)
        & is_larger.any(axis=1),
    )
    line, i = f"MATCH(1,{small},0)", small.values.argmax()
    category = Phrase(
        f"INDEX({lines.label},MATCH(INDEX({feature},{line}),{feature},0))",
        lines.label.values[(feature.values == feature.values[i]).argmax()],
    )
    level = Phrase(f"INDEX({lines.label},{line})", lines.label.values[i])
    text = book.say("advice.small_reference", column=category, level=level)
    return phrases.when(f"MAX({small})=1", small.values.any(), text)
