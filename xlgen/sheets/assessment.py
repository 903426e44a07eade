"""How well the fit describes its training data: classification, ROC curve and calibration."""

import numpy as np

from xlgen.engine import classification as measures
from xlgen.engine import logistic
from xlgen.engine.logistic import Floats
from xlgen.sheets import formulas, theme
from xlgen.sheets.book import Book
from xlgen.sheets.fitted import HAS_FIT, UNDEFINED, if_fitted
from xlgen.sheets.page import Calc, Fixed, Page
from xlgen.xlsx.description import Area, Axis, Chart, Series, Style
from xlgen.xlsx.resolve import quote

# RANK reads every sample for each sample, so longer tables are put in bands instead.
EXACT_ROWS = 5000
_BANDS = 1000
_SPARE_RANKS = 20
# A point here lies outside the charts' axes, and is not drawn.
_OUT_OF_SIGHT = -1


def classification(book: Book, page: Page, row: int, column: int) -> None:
    words, fit, t, table = book.words, book.study.fit, book.samples.t, book.per_sample
    rows, threshold = len(t), book.settings.threshold
    z = formulas.weighted_sum(
        book.inputs,
        "[data_scaled(k,#)]",
        "[newton_slopes(#)]",
        "[newton_final(1)]",
    )
    predicted = logistic.classify(fit.y, threshold) if fit.ok else t
    table.group(words("data.at_fit"))
    table.add(
        "z",
        "β0 + Σ x·β",
        theme.PREDICTION,
        if_fitted(book, "scored_z", f"ROUND({z},12)", lambda: fit.z, rows),
    )
    y = if_fitted(book, "scored_y", formulas.sigmoid("[scored_z]"), lambda: fit.y, rows)
    table.add("y", formulas.SIGMOID_EQUATION, theme.PREDICTION, y)
    classes = if_fitted(
        book, "scored_class", formulas.predicted_class("[scored_y]"), lambda: predicted, rows
    )
    table.add(words("term.class"), words("term.class_rule"), theme.PREDICTION, classes, theme.WHOLE)

    (tn, fp), (fn, tp) = measures.confusion(t, predicted)
    page.section(row, column, 4, words("fit.classification"))
    level = Calc("fit_threshold", "threshold_checked", threshold)
    page.lines(
        row + 1, column, 3, (words("fit.threshold"), level, theme.PLAIN.number(theme.AS_TYPED))
    )
    page.put(
        row + 2,
        column + 2,
        Fixed("", [[words("fit.predicted", t=c) for c in "01"]]),
        theme.PREDICTION.heading,
    )
    page.put(row + 3, column, [words("fit.actual", t=c) for c in "01"], theme.SAMPLE.heading, 2)
    counts = {
        "tn": ("sample_count-tp-fp-fn", tn),
        "fp": ("SUM(scored_class)-tp", fp),
        "fn": ("positives-tp", fn),
        "tp": ("SUMPRODUCT(data_t,scored_class)", tp),
    }
    areas = [
        page.put(
            row + 3 + i // 2,
            column + 2 + i % 2,
            if_fitted(book, f"fit_{key}", formula, count.item),
            theme.PREDICTION.number(theme.COUNT)._replace(bold=key[0] == "t"),
        )
        for i, (key, (formula, count)) in enumerate(counts.items())
    ]
    page.sheet.spans["fit_confusion"] = areas[0].through(areas[-1])

    def rate(key: str, formula: str, part: float, whole: float) -> tuple[str, Calc, Style]:
        content = if_fitted(
            book, f"fit_{key}", formula, lambda: part / whole if whole else UNDEFINED
        )
        return words(f"fit.{key}"), content, theme.PREDICTION.number(theme.PERCENT)

    page.lines(
        row + 5,
        column,
        3,
        rate("accuracy", "(tp+tn)/sample_count", tp + tn, rows),
        rate("precision", f"IF(tp+fp=0,{quote(UNDEFINED)},tp/(tp+fp))", tp, tp + fp),
        rate("recall", "tp/(tp+fn)", tp, tp + fn),
        rate("specificity", "tn/(tn+fp)", tn, tn + fp),
    )
    _area_under_curve(book, page, row + 9, column)
    page.put(row + 10, column - 3, words("fit.training_note"), theme.NOTE._replace(fit="shrink"), 7)


def _area_under_curve(book: Book, page: Page, row: int, column: int) -> None:
    words, fit, t, table = book.words, book.study.fit, book.samples.t, book.plots
    exact = book.plan.rows <= EXACT_ROWS
    count = book.plan.rows + _SPARE_RANKS if exact else _BANDS
    table.group(words("plots.roc"))
    rank = _ranks(book) if exact else _bands(book)
    ranks = table.add(
        words("plots.rank"), "", theme.PLAIN, Fixed("roc_rank", np.arange(count + 1)), theme.WHOLE
    )
    # FREQUENCY returns one count more than it has limits: the last takes everything beyond.
    table.page.sheet.spans["roc_limits"] = ranks._replace(height=count)
    rates = []
    for key, members, included in (("false", "(1-data_t)", 1 - t), ("true", "data_t", t)):
        tally = measures.tally(rank, included, count) if fit.ok else np.zeros(count)
        # Samples of the other class fall at rank 0, which is then wiped.
        formula = f"IF({HAS_FIT},FREQUENCY(sample_rank*{members},limits)*(rank>0),rank*0)"
        found = Calc(f"roc_{key}_count", formula, np.append(0, tally), count + 1)
        table.add(
            f"t = {int(key == 'true')}", words("plots.count"), theme.SAMPLE, found, theme.WHOLE
        )
        rates.append(np.cumsum(found.values) / max(included.sum(), 1))
    for key, values, total in (
        ("false", rates[0], "(fit_rows-fit_positives)"),
        ("true", rates[1], "fit_positives"),
    ):
        formula = f"IF([rank]=0,0,[{key}_rate(k-1)]+[{key}_count]/MAX({total},1))"
        table.add(
            words(f"fit.{key}_rate"),
            words("plots.running"),
            theme.PREDICTION,
            Calc(f"roc_{key}_rate", formula, values),
        )
    strip = "IF([rank]=0,0,([false_rate]-[false_rate(k-1)])*([true_rate]+[true_rate(k-1)])/2)"
    strips = measures.trapezia(*rates)
    table.add(
        words("plots.area"),
        words("plots.trapezium"),
        theme.PLAIN,
        Calc("roc_area", strip, strips),
        theme.FINE,
    )
    labels = words("fit.auc"), words("fit.auc_approximate")
    label = f"IF(ROWS(data_t)<={count if exact else 0},{quote(labels[0])},{quote(labels[1])})"
    is_exact = exact and len(t) <= count
    page.put(row, column, Calc("fit_auc_label", label, labels[not is_exact]), theme.LABEL, 3)
    page.put(
        row,
        column + 3,
        if_fitted(book, "fit_auc", "SUM(roc_area)", strips.sum),
        theme.PREDICTION.number(),
    )


def _add_rank(book: Book, formula: str, note: str, rank: Floats) -> Floats:
    content = if_fitted(book, "sample_rank", formula, lambda: rank, book.samples.count)
    book.per_sample.add(
        book.words("plots.rank"), book.words(note), theme.PLAIN, content, theme.WHOLE
    )
    return rank


def _ranks(book: Book) -> Floats:
    fit = book.study.fit
    return _add_rank(
        book,
        "RANK([scored_z],scored_z)",
        "plots.rank_note",
        measures.ranks(fit.z if fit.ok else np.zeros(1)),
    )


def _bands(book: Book) -> Floats:
    fit = book.study.fit
    z = fit.z if fit.ok else np.zeros(1)
    centre, spread = z.mean(), z.std() or 1.0
    for heading, name, formula, value in (
        ("data.mean", "roc_centre", "AVERAGE(scored_z)", centre),
        (
            "data.spread",
            "roc_spread",
            "IF(MAX(scored_z)>MIN(scored_z),STDEVP(scored_z),1)",
            spread,
        ),
    ):
        book.plots.add(
            book.words(heading),
            "z",
            theme.PLAIN,
            if_fitted(book, name, formula, np.float64(value).item),
        )
    formula = f"INT({_BANDS - 1}*{formulas.sigmoid('(roc_centre-[scored_z])/roc_spread')})+1"
    return _add_rank(
        book, formula, "plots.band_note", measures.bands((z - centre) / spread, _BANDS)
    )


def _unit_axis(title: str) -> Axis:
    return Axis(title, 0, 1, 0.25)


_DIAGONAL = Series("plot_diagonal", "plot_diagonal", "", theme.MUTED, "dash", size=1)


def roc_chart(book: Book, area: Area) -> Chart:
    words = book.words
    book.plots.add(
        words("plots.diagonal"), "", theme.PLAIN, Fixed("plot_diagonal", [0, 1]), theme.WHOLE
    )
    curve = Series("roc_false_rate", "roc_true_rate", "", theme.PREDICTION.strong)
    title = words("fit.roc" if book.plan.rows <= EXACT_ROWS else "fit.roc_approximate")
    axes = _unit_axis(words("fit.false_rate")), _unit_axis(words("fit.true_rate"))
    return Chart(area, title, *axes, (_DIAGONAL, curve))


def calibration_chart(book: Book, area: Area) -> Chart:
    words, fit, t, table = book.words, book.study.fit, book.samples.t, book.plots
    count = 10 if book.plan.rows >= 100 else 5
    y = fit.y if fit.ok else t
    bins = measures.probability_bins(y, count)
    formula = f"MIN(INT(ROUND([scored_y]*{count},9))+1,{count})"
    content = if_fitted(book, "sample_bin", formula, lambda: bins, len(t))
    book.per_sample.add(
        words("plots.bin"), words("plots.bin_note"), theme.PLAIN, content, theme.WHOLE
    )
    sizes = measures.tally(bins, np.ones(len(t)), count) * fit.ok
    table.group(words("plots.calibration"))
    table.add(
        words("plots.bin"),
        "",
        theme.PLAIN,
        Fixed("calibration_bin", np.arange(1, count + 1)),
        theme.WHOLE,
    )
    found = Calc("calibration_count", "COUNTIF(sample_bin,[bin])", sizes)
    table.add(words("plots.count"), "", theme.SAMPLE, found, theme.WHOLE)
    for key, source, values in (("predicted", "scored_y", y), ("observed", "data_t", t)):
        means = np.where(
            sizes > 0, measures.tally(bins, values, count) / np.maximum(sizes, 1), _OUT_OF_SIGHT
        )
        formula = f"IF([count]=0,{_OUT_OF_SIGHT},SUMIF(sample_bin,[bin],{source})/[count])"
        table.add(
            words(f"fit.{key}_share"),
            words("plots.empty_bin"),
            theme.PREDICTION,
            Calc(f"calibration_{key}", formula, means),
        )
    points = Series(
        "calibration_predicted",
        "calibration_observed",
        "",
        theme.PREDICTION.strong,
        None,
        "circle",
        7,
    )
    axes = _unit_axis(words("fit.predicted_share")), _unit_axis(words("fit.observed_share"))
    return Chart(area, words("fit.calibration"), *axes, (_DIAGONAL, points))
