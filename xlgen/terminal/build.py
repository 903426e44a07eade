"""Words `build`'s result for the terminal."""

import math
import shlex
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from xlgen.commands.build import BuildResult, FitResult
from xlgen.terminal import text_width
from xlgen.words import Words, words_in


def built(result: BuildResult) -> str:
    """A workbook that opens on the fit leads with it. SGD is left out if its sheet is hidden."""
    words = words_in(result.lang)
    wrote = words("built.wrote", path=result.path, sheets=", ".join(result.sheets))
    if not result.steps:
        return "\n\n".join([*result.notes, wrote])
    leads = result.sheets[0] in (words(f"{key}.tab") for key in ("summary", "calculator", "fit"))
    sgd = "\n".join(_sgd(result, words, brief=leads)) if words("sgd.tab") in result.sheets else ""
    fit = "\n".join(_fit(result, result.fit, words)) if result.fit else ""
    parts = ((fit, sgd) if leads else (sgd, fit)) if result.rows else (words("blank.begin"),)
    return "\n\n".join(filter(None, ["\n".join(result.notes), *parts, wrote]))


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Names to the left, and numbers to the right. A row of two cells in a wider table holds a
    name and a remark, which takes no part in the columns."""
    full = [row if len(row) == len(rows[0]) else row[:1] for row in rows]
    widths = [max(map(text_width, column)) for column in zip_longest(*full, fillvalue="")]
    for name, *cells in rows:
        if len(cells) == len(widths) - 1:
            pairs = zip(cells, widths[1:], strict=True)
            cells = [" " * (width - text_width(cell)) + cell for cell, width in pairs]
        yield "  ".join(["", name + " " * (widths[0] - text_width(name)), *cells]).rstrip()


def _sgd(result: BuildResult, words: Words, brief: bool) -> Iterator[str]:
    yield words(
        "built.sgd_scaled" if result.scaled else "built.sgd",
        steps=result.steps,
        eta=result.eta,
        order=words(f"sample_order.{result.order}"),
    )
    if not (brief and result.fit and result.fit.coefficients):
        columns = {words("built.weight"): [*result.weights, result.bias]}
        if result.scaled:
            columns[words("built.original")] = [*result.original_weights, result.original_bias]
        names = [*(f"w{j}  {name}" for j, name in enumerate(result.columns, 1)), words("term.bias")]
        rows = zip(names, *columns.values(), strict=True)
        cells = ([name, *(f"{value:.9g}" for value in values)] for name, *values in rows)
        yield from _table([["", *columns], *cells])
    yield words("built.mean_error", error=result.mean_error)


def _odds_ratios(*ratios: float) -> list[str]:
    """A ratio and its limits, with the digits that it takes to tell them from 1."""
    farthest = max((abs(ratio - 1) for ratio in ratios if math.isfinite(ratio)), default=0)
    digits = min(4 - math.floor(math.log10(farthest) + 1), 15) if 0 < farthest < 0.1 else 4
    return [
        ""
        if math.isnan(ratio)
        else "∞"
        if math.isinf(ratio)
        else f"{ratio:#.{digits}g}".rstrip(".")
        for ratio in ratios
    ]


def _terms(result: BuildResult, fit: FitResult, words: Words) -> Iterator[list[str]]:
    interval = words("built.interval", level=100 * (fit.confidence or 0))
    yield [
        *(words(f"fit.{key}") for key in ("term", "coef", "se", "odds")),
        interval,
        words("fit.p"),
    ]
    for j, name in enumerate([words("term.intercept"), *result.columns]):
        if fit.reasons[j]:
            yield [name, words(f"fit.is_{fit.reasons[j]}")]
            continue
        ratio, low, high = _odds_ratios(fit.odds_ratios[j], fit.odds_low[j], fit.odds_high[j])
        b, se = f"{fit.coefficients[j]:.7g}", fit.standard_errors[j]
        if math.isnan(se):
            yield [name, b, "", ratio, "", ""]
        else:
            limits = words("built.limits", low=low, high=high)
            yield [name, b, f"{se:.7g}", ratio, limits, f"{fit.p_values[j]:.3g}"]


def _fit(result: BuildResult, fit: FitResult, words: Words) -> Iterator[str]:
    yield words("built.fit", status=fit.status)
    if fit.separating:
        yield words("built.exclude", option=f"--exclude {shlex.quote(','.join(fit.separating))}")
    if fit.log_likelihood is None:
        return
    yield from _table(list(_terms(result, fit, words)))
    mean = -fit.log_likelihood / result.rows
    yield words("built.training", samples=result.rows, error=mean, auc=fit.auc)
    if fit.test_error is not None:
        auc = "–" if fit.test_auc is None else f"{fit.test_auc:.4f}"
        yield words("built.held_out", error=fit.test_error, accuracy=fit.test_accuracy, auc=auc)
    if fit.remarks:
        yield fit.remarks
