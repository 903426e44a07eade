"""Checks on the fit's terms, for the Report sheet to place."""

import numpy as np

from xlgen.book import Book
from xlgen.engine import inference, logistic
from xlgen.layout import phrases
from xlgen.layout.page import Calc
from xlgen.workings import formulas, guards, matrices
from xlgen.workings.covariance import Covariance
from xlgen.workings.design import Design
from xlgen.workings.fit import Fit, State
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples
from xlgen.workings.sgd import Sgd
from xlgen.workings.terms import Terms


class CategoryTests:
    """For each category, Wald's test that all its estimated coefficients are 0."""

    def __init__(self, book: Book) -> None:
        fit, covariance, terms = book.ask(Fit), book.ask(Covariance).matrix, book.ask(Rows).terms
        categories = [i for i, field in enumerate(book.data.features) if field.levels]
        names = [book.ask(Names).features[i] for i in categories]
        self.names = phrases.column("category_name", names)
        counts, tests, degrees, statistics = [], [], [], []
        for i in categories:
            own = [j for j, term in enumerate(terms, 1) if term.feature == i]
            run = f"{own[0] + 1}:{own[-1] + 1}"
            estimated = f"([{fit.states}({run})]={State.ESTIMATED})"
            b = f"([{fit.beta}({run})]*{estimated})"
            # A term with no estimate gets a row and a column of the identity.
            matrix = (
                f"[{covariance}({run},{run})]*{estimated}*TRANSPOSE({estimated})"
                f"+[{matrices.IDENTITY}({run},{run})]*(1-{estimated})"
            )
            counts.append(f"SUMPRODUCT({estimated}*1)")
            tests.append(f"SUM(MMULT(MINVERSE({matrix}),{b})*{b})")
            used = [j for j in own if fit.estimated[j] and fit.testable.number]
            degrees.append(len(used))
            among = covariance.values[np.ix_(used, used)]
            statistics.append(inference.wald(fit.beta.values[used], among) if used else (np.nan, 1))

        self.degrees = guards.given(book, fit.testable, "category_df", counts, degrees)
        some = f"IF({fit.testable}=1,[{self.degrees}]>0,FALSE)"
        values, magnitudes = np.transpose(statistics)
        statistic = guards.only_if(
            book, some, "category_wald", tests, values, magnitude=magnitudes, array="rows"
        )
        self.chi_square = book.section("diagnostics").add(statistic).copy("category_chi_square")
        self.p = guards.only_if(
            book,
            some,
            "category_p",
            f"CHIDIST([{self.chi_square}],[{self.degrees}])",
            [
                inference.chi_square_tail(x, df) if df else np.nan
                for x, df in zip(statistic.values, degrees, strict=True)
            ],
            magnitude=guards.DISTRIBUTION,
        )


def score(book: Book) -> Calc:
    """Σ(t − y)·x for each term, which is 0 at a fit with no penalty."""
    fit, design = book.ask(Fit), book.ask(Design)
    count, ones = book.ask(Samples).training
    residual = ones.values - count.values * logistic.sigmoid(fit.z.values)
    x = np.column_stack([design.matrix.values[:, 0], np.nan_to_num(book.ask(Rows).x.values)])
    sizes = count.values @ (np.abs(x) + np.abs(design.matrix.values))
    residuals = f"TRANSPOSE({ones}-{count}*{formulas.sigmoids(fit.z)})"
    centred = book.section("diagnostics").calc(
        "newton_centred_score",
        f"IF({fit.exists}=1,TRANSPOSE(MMULT({residuals},{design.matrix})),{fit.beta}*0)",
        residual @ design.matrix.values * fit.ok,
        magnitude=sizes,
        array="whole",
    )
    slopes = [f"[{centred}]+[{centred}(1)]*[{design.centre}(1,{j})]" for j in book.columns]
    cells = [f"[{centred}]", *slopes]
    return guards.given(book, fit.exists, "fit_score", cells, residual @ x, magnitude=sizes)


def variance_inflation(book: Book) -> Calc:
    """Blank for the intercept and for a redundant term."""
    vif = book.ask(Terms).inflation
    cells = ['""', *(f'IF([{vif}({j})]>0,[{vif}({j})],"")' for j in book.columns)]
    values = np.append(np.nan, np.where(vif.values > 0, vif.values, np.nan))
    return guards.given(book, book.ask(Fit).exists, "fit_vif", cells, values)


def sgd_coefficients(book: Book) -> Calc:
    """SGD's final weights in the data's units, with the bias first."""
    weights = "final_original" if book.plan.scale else "final_weights"
    values, magnitudes = book.ask(Design).in_data_units(book.ask(Sgd).final)
    cells = [f"[{weights}({j})]" for j in (book.inputs + 1, *book.columns)]
    return Calc("fit_sgd", cells, np.roll(values, 1), magnitude=np.roll(magnitudes, 1))
