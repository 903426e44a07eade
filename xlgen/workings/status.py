"""What there is to say about the fit, on its sheet and in the terminal."""

import numpy as np

from xlgen.book import NEWTON, Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.workings import guards, scores
from xlgen.workings.decided_rows import DecidedRows
from xlgen.workings.fit import Fit, State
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
    fit = book.ask(Fit)
    partial = phrases.joined(
        book.say("status.partial", count=phrases.whole(fit.lacking)),
        if_decided(book, "status.decides"),
        phrases.when(f"{fit.unbounded}>0", fit.unbounded.number, book.say("status.unbounded")),
    )
    separated = naming_the_separator(book, "status.separated_by", "status.separated")
    own = {Status.PARTIAL: partial, Status.SEPARATED: separated}
    texts = [own.get(each) or book.say(f"status.{each.name.lower()}") for each in Status]
    return phrases.chosen(str(fit.code), fit.status, texts)


def term_notes(book: Book) -> Calc:
    """Why each term has no estimate, for the Fit sheet to place."""
    states, unmarked = book.ask(Fit).states, (State.ESTIMATED, State.NO_FIT)
    notes = [
        phrases.NOTHING if each in unmarked else book.say(f"fit.is_{each.name.lower()}")
        for each in State
    ]
    return phrases.column(
        "fit_note", [phrases.chosen(f"[{states}]", state, notes) for state in states.values]
    )


def _decider(book: Book) -> Phrase:
    return _last_term_near_the_top(book, "newton_decider", book.ask(DecidedRows).samples, share=1)


def if_decided(book: Book, key: str) -> Phrase:
    """A text that names the term which alone decides the most samples, if any does."""
    decided = book.ask(DecidedRows).samples
    most = Fixed(f"MAX({decided})", decided.values.max())
    text = book.say(key, column=book.ask(_decider), samples=phrases.whole(most))
    return phrases.when(f"{most}>0", most.values, text)


def separating_features(book: Book) -> list[str]:
    """The features that each separate the classes alone, unless no other would be left."""
    flags = book.ask(DecidedRows).separating.values
    if book.ask(Fit).status != Status.SEPARATED or flags.all():
        return []
    names = book.ask(Names)
    return [names.heading(names.fields[i]).text for i in np.flatnonzero(flags)]


def naming_the_separator(book: Book, key: str, otherwise: str) -> Phrase:
    """The text under `key` if one column alone separates the classes, and else the other."""
    flags, names = book.ask(DecidedRows).separating, book.ask(Names)
    heading = names.heading(names.fields[flags.values.argmax()])
    first = Phrase(f"INDEX(column_heading,MATCH(1,{flags},0))", heading.text)
    if len(flags.values) == 1:
        return book.say(otherwise)
    return phrases.when(
        f"AND(MAX({flags})=1,MIN({flags})=0)",
        separating_features(book),
        book.say(key, column=first),
        book.say(otherwise),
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
    return guards.given(
        book,
        fit.testable,
        "fit_sgd_excess",
        f"{ended}/{fit.lowest_error}-1",
        ended.number / lowest - 1,
        magnitude=np.divide(ended.magnitude, lowest),
    )


def _most_inflated(book: Book) -> Phrase:
    vif = book.ask(Terms).inflation
    return _last_term_near_the_top(book, "newton_most_inflated", vif, _NEARLY_AS_HIGH)


def if_collinear(book: Book, key: str) -> Phrase:
    """A text that names the term which the others nearly repeat, if there is one."""
    fit, vif = book.ask(Fit), book.ask(Terms).inflation
    return phrases.when(
        f"IF({fit.exists}=1,MAX({vif})>{HIGH_INFLATION},FALSE)",
        fit.ok and vif.values.max() > HIGH_INFLATION,
        book.say(key, column=book.ask(_most_inflated)),
    )


def remarks(book: Book) -> Phrase:
    fit = book.ask(Fit)
    found = [
        if_collinear(book, "status.collinear"),
        phrases.when(
            f"{fit.exists}>{fit.testable}", fit.ok and fit.penalty, book.say("status.penalised")
        ),
    ]
    if book.plan.shows("sgd"):
        excess = book.ask(sgd_excess)
        far = f"IF(ISNUMBER({excess}),{excess}>{_FAR_ABOVE},FALSE)"
        found.append(phrases.when(far, excess.number > _FAR_ABOVE, book.say("status.far")))
    return phrases.joined(*found)
