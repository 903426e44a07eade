"""What there is to say about the fit, on its sheet and in the terminal."""

import numpy as np

from xlgen.layout.page import Fixed, Phrase
from xlgen.parts import phrases
from xlgen.parts.book import Book
from xlgen.results import Result
from xlgen.study.fitting import Status

HIGH_INFLATION = 100
# SGD counts as far from the lowest mean error beyond this share of it.
FAR = 0.1


def message(book: Book) -> Phrase:
    """OK, or which terms have no estimate, or why there is no fit and what to try."""
    fit = book.study.fit
    most = fit.decided.values.max()
    decider = Phrase(
        f"INDEX(newton_terms,{fit.decider}+1)",
        book.terms[int(fit.decider.number) - 1].text,
    )
    decides = book.say(
        "status.decides", column=decider, samples=phrases.whole(Fixed(f"MAX({fit.decided})", most))
    )
    partial = phrases.joined(
        book.say("status.partial", count=phrases.whole(fit.lacking)),
        phrases.when(f"MAX({fit.decided})>0", most, decides),
        phrases.when(f"{fit.unbounded}>0", fit.unbounded.number, book.say("status.unbounded")),
    )
    texts = [
        partial if each == Status.PARTIAL else book.say(f"status.{each.name.lower()}")
        for each in Status
    ]
    return phrases.chosen(str(fit.code), fit.status, texts)


def _sgd_excess(book: Book) -> Result:
    fit, ended = book.study.fit, book.study.training.mean_error.number
    lowest = fit.lowest_error.number if fit.testable.number else np.nan
    return book.result(
        "fit_sgd_excess",
        ended / lowest - 1,
        np.divide(book.study.training.mean_error.scale, lowest),
    )


def sgd_excess(book: Book) -> Result:
    """The share by which SGD's mean error exceeds the lowest."""
    return book.part(_sgd_excess)


def sgd_is_far(book: Book) -> Phrase:
    excess = sgd_excess(book)
    far = f"IF(ISNUMBER({excess}),{excess}>{FAR},FALSE)"
    return phrases.when(far, excess.number > FAR, book.say("status.far"))


def collinearity(book: Book) -> Phrase:
    fit = book.study.fit
    vif, highest = fit.inflation, fit.inflation.values.max()
    culprit = Phrase(
        f"INDEX(newton_terms,{fit.most_inflated}+1)",
        book.terms[int(fit.most_inflated.number) - 1].text,
    )
    high = f"IF({fit.exists}=1,MAX({vif})>{HIGH_INFLATION},FALSE)"
    return phrases.when(
        high, fit.ok and highest > HIGH_INFLATION, book.say("status.collinear", column=culprit)
    )


def remarks(book: Book) -> Phrase:
    fit = book.study.fit
    penalised = f"{fit.exists}>{fit.testable}"
    return phrases.joined(
        collinearity(book),
        phrases.when(penalised, fit.ok and fit.penalty, book.say("status.penalised")),
        sgd_is_far(book),
    )
