"""What there is to say about the fit, on its sheet and in the terminal."""

import numpy as np

from xlgen.book import NEWTON, Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.workings import guards, scores
from xlgen.workings.decided_rows import DecidedRows
from xlgen.workings.fit import Fit
from xlgen.workings.names import Names
from xlgen.workings.terms import Status, Terms

# A variance inflation factor above this gets a remark.
HIGH_INFLATION = 100
# Two inputs that repeat each other have factors about equal, and the later is the one to name. So
# any factor within this share of the highest counts as the highest. It is not a round number,
# which factors from a tidy table could meet exactly.
_NEARLY_AS_HIGH = 0.71
# SGD counts as far from the lowest mean error beyond this share of it.
_FAR_ABOVE = 0.1


def message(book: Book) -> Phrase:
    """OK, or which terms have no estimate, or why there is no fit and what to try."""
    fit, decided = book.ask(Fit), book.ask(DecidedRows).samples
    most = Fixed(f"MAX({decided})", decided.values.max())
    decider = _last_term_near_the_top(book, "newton_decider", decided, share=1)
    decides = book.say("status.decides", column=decider, samples=phrases.whole(most))
    partial = phrases.joined(
        book.say("status.partial", count=phrases.whole(fit.lacking)),
        phrases.when(f"{most}>0", most.values, decides),
        phrases.when(f"{fit.unbounded}>0", fit.unbounded.number, book.say("status.unbounded")),
    )
    own = {Status.PARTIAL: partial, Status.SEPARATED: _separated(book)}
    texts = [own.get(each) or book.say(f"status.{each.name.lower()}") for each in Status]
    return phrases.chosen(str(fit.code), fit.status, texts)


def separating_features(book: Book) -> list[str]:
    """The features that each separate the classes alone, unless no other would be left."""
    flags = book.ask(DecidedRows).separating.values
    if book.ask(Fit).status != Status.SEPARATED or flags.all():
        return []
    return [field.name for field, flag in zip(book.data.features, flags, strict=True) if flag]


def _separated(book: Book) -> Phrase:
    flags, names = book.ask(DecidedRows).separating, book.ask(Names)
    first = Phrase(
        f"INDEX(column_heading,MATCH(1,{flags},0))", names.features[flags.values.argmax()].text
    )
    if len(flags.values) == 1:
        return book.say("status.separated")
    return phrases.when(
        f"AND(MAX({flags})=1,MIN({flags})=0)",
        separating_features(book),
        book.say("status.separated_by", column=first),
        book.say("status.separated"),
    )


def _last_term_near_the_top(book: Book, name: str, sizes: Calc, share: float) -> Phrase:
    j = book.ask(_input_numbers)
    last = book.section("verdict", NEWTON).calc(
        name,
        f"MAX(({sizes}>={share}*MAX({sizes}))*{j})",
        np.max((sizes.values >= share * sizes.values.max()) * j.values),
        array="whole",
    )
    term = book.ask(Names).terms[int(last.number) - 1]
    return Phrase(f"INDEX({book.ask(Terms).names},{last}+1)", term.text)


def _input_numbers(book: Book) -> Fixed:
    return book.section("verdict", NEWTON).add(Fixed("newton_j", np.array(book.columns)))


def sgd_excess(book: Book) -> Calc:
    """The share by which SGD's mean error exceeds the lowest, for the Fit sheet to place."""
    fit, ended = book.ask(Fit), book.ask(scores.final).mean_error
    lowest = fit.lowest_error.number if fit.testable.number else np.nan
    excess = book.result(
        "fit_sgd_excess", ended.number / lowest - 1, np.divide(ended.magnitude, lowest)
    )
    return guards.only_if(f"{fit.testable}=1", excess, f"{ended}/{fit.lowest_error}-1")


def remarks(book: Book) -> Phrase:
    fit, vif, excess = book.ask(Fit), book.ask(Terms).inflation, book.ask(sgd_excess)
    culprit = _last_term_near_the_top(book, "newton_most_inflated", vif, _NEARLY_AS_HIGH)
    return phrases.joined(
        phrases.when(
            f"IF({fit.exists}=1,MAX({vif})>{HIGH_INFLATION},FALSE)",
            fit.ok and vif.values.max() > HIGH_INFLATION,
            book.say("status.collinear", column=culprit),
        ),
        phrases.when(
            f"{fit.exists}>{fit.testable}", fit.ok and fit.penalty, book.say("status.penalised")
        ),
        phrases.when(
            f"IF(ISNUMBER({excess}),{excess}>{_FAR_ABOVE},FALSE)",
            excess.number > _FAR_ABOVE,
            book.say("status.far"),
        ),
    )
