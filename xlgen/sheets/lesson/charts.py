"""Lesson's two charts: the model over the samples, and the error along the run."""

import numpy as np

from xlgen.book import Book
from xlgen.engine.axes import round_up
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed
from xlgen.layout.series import layered, row_of, text_at
from xlgen.sheets.panels.chart_labels import HALO_TEXT, KeyEntry, key_above, titles_at
from xlgen.workings import model_chart
from xlgen.workings.axes import TICKS, DataAxes, axis_titles
from xlgen.workings.learning_curve import ErrorChart, LearningCurve
from xlgen.workings.model_chart import AFTER, BEFORE, LEVELS, Z_REACH, LevelLines, Points
from xlgen.workings.names import Names
from xlgen.xlsx.description import Area, Axis, Chart, Lettering, Marker, Part, Series

_MARGINS = (62, 18, 40, 46)
_CLASS_MARKERS: tuple[Marker, Marker] = ("circle", "triangle")
# A curve through more points than this gets a thin line.
_MANY_POINTS = 600
# Tints of the classes' colours, one for each of LEVELS.
_LEVEL_COLORS = ("0072B2", "3D94C4", "73B1D5", "A6CEE4", "F0C7A6", "E8A673", "DF853D", "D55E00")
_BEFORE_COLOR, _AFTER_COLOR = "7B8794", theme.PREDICTION.strong
_FRAME = Axis("", -1, 1, 2, numbered=False, gridlines=False)


def model(book: Book, area: Area) -> Chart:
    points, d = book.ask(Points), book.inputs
    size = 11 if book.plan.rows <= model_chart.FEW_SAMPLES else 5
    classes = [
        Series(Part(points.all.name, column=0), Part(points.by_class.name, column=t))._replace(
            color=theme.CLASS_COLORS[t], line=None, marker=marker, size=size
        )
        for t, marker in enumerate(_CLASS_MARKERS)
    ]
    halo = row_of(points.current)._replace(
        color=theme.HALO, line=None, marker="circle", size=size + 9
    )
    lines, labels = _plane(book) if d == 2 else (_curves(book), [])
    across = Axis(book.words("lesson.z_axis"), -Z_REACH, Z_REACH, 2) if d > 2 else _FRAME
    up = _FRAME if d == 2 else Axis(book.words("term.probability"), 0, 1, 0.25)
    labels += _key(book, across, up)
    if d <= 2:
        labels += _data_axes(book, bottom=-1 if d == 2 else 0)
    return Chart(area, "", across, up, (*layered(*lines, halo, *classes), *labels), _MARGINS)


def _curves(book: Book) -> list[Series]:
    lines = [row_of(book.ask(model_chart.threshold_line))._replace(color=theme.MUTED, size=0.75)]
    if book.inputs > 2:
        z, y = book.ask(model_chart.sigmoid_curve)
        return [*lines, Series(z.name, y.name, "", _AFTER_COLOR, size=3)]
    x, y = book.ask(model_chart.curves)
    before = Series(x.name, Part(y.name, column=0), "", _BEFORE_COLOR, size=1.5)
    after = Series(x.name, Part(y.name, column=1), "", _AFTER_COLOR, size=3)
    return [*lines, before, after]


def _plane(book: Book) -> tuple[list[Series], list[Series]]:
    """The lines of equal probability, and their labels."""
    levels = book.ask(LevelLines)

    def line(row: int, color: str, size: float) -> Series:
        return Series(Part(levels.u.name, row), Part(levels.v.name, row), "", color, size=size)

    def label(row: int, lettering: Lettering) -> Series:
        text = Part(levels.labels.name, row)
        return text_at(row_of(levels.label_places, row), text, "ctr", lettering)

    lines = [line(row, color, 1.25) for row, color in enumerate(_LEVEL_COLORS)]
    labels = [
        label(row, Lettering(theme.CLASS_COLORS[level > 0.5], boxed=True))
        for row, level in enumerate(LEVELS)
    ]
    for row, color, size in ((BEFORE, _BEFORE_COLOR, 1.5), (AFTER, _AFTER_COLOR, 3)):
        lines.append(line(row, color, size))
        labels.append(label(row, Lettering(color, bold=True, boxed=True)))
    return lines, labels


def _key(book: Book, across: Axis, up: Axis) -> list[Series]:
    key = book.ask(model_chart.key)
    colors = (*theme.CLASS_COLORS, HALO_TEXT)
    entries: list[KeyEntry] = [(Part(key.name, row), color) for row, color in enumerate(colors)]
    if book.inputs == 1:
        entries += [
            (f"━ {book.words(f'lesson.{moment}')}", color)
            for moment, color in (("before", _BEFORE_COLOR), ("after", _AFTER_COLOR))
        ]
    return key_above(book, "plot_key_places", across, up, entries)


def _data_axes(book: Book, bottom: float) -> list[Series]:
    """The numbers and the title of each axis that follows the data."""
    section, frame = book.section("model_chart"), book.ask(DataAxes)
    middles = section.add(Fixed("plot_middles", np.array([(0, bottom), (-1, 0)])))
    titles = axis_titles(section, "plot_titles", *book.ask(Names).terms)
    labels = titles_at(middles, titles)
    for i in range(TICKS):
        for j in range(book.inputs):
            place, edge = Part(frame.places.name, i, j), Part(middles.name, j, 1 - j)
            point = Series(edge, place) if j else Series(place, edge)
            number = text_at(point, Part(frame.labels.name, i, j), "l" if j else "b", Lettering())
            labels.append(number._replace(marker="plus", color=_BEFORE_COLOR, size=4))
    return labels


def error(book: Book, area: Area) -> Chart:
    words, steps = book.words, book.plan.steps
    curve, marks = book.ask(LearningCurve), book.ask(ErrorChart)
    colors = theme.ERROR.strong, theme.CHANGE.strong, theme.MUTED

    def line(errors: Calc, color: str) -> Series:
        is_dense = len(curve.k.values) > _MANY_POINTS
        return Series(curve.k.name, errors.name, "", color, size=0.75 if is_dense else 2)

    series = layered(
        row_of(marks.line)._replace(color=theme.HALO, size=1.5),
        *([row_of(marks.lowest)._replace(color=colors[2], size=1.25)] if marks.lowest else []),
        *([line(curve.held_error, colors[1])] if curve.held_error else []),
        line(curve.error, colors[0]),
        row_of(marks.points)._replace(color=theme.INK, line=None, marker="diamond", size=10),
    )
    key = (
        text_at(
            row_of(marks.key_places, row),
            Part(marks.key.name, row),
            "t",
            Lettering(color, bold=True),
        )
        for row, color in enumerate(colors[: len(marks.key.values)])
    )
    unit = max(1, float(round_up(np.array(steps / 5), (1, 2, 5, 10))))
    across = Axis(words("lesson.k_axis"), 0, steps, unit, theme.COUNT)
    return Chart(area, "", across, Axis(words("term.mean_error"), 0), (*series, *key), _MARGINS)
