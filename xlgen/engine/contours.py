"""Contours of a convex error over two weights, found along rays from a point inside them all.

A metric is the three entries p, q, r of the symmetric matrix [[p, q], [q, r]]. A contour is held
as its nearness, 1 / distance, along each ray: that varies smoothly, and is 0 where it is open.
"""

import numpy as np

from xlgen.arrays import Floats

# A step changes z by at most about this much, as a root mean square.
LONGEST_STEP = 2
# The chart's units are these times a power of ten.
ROUND_UNITS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def newton_step(gradient: Floats, metric: Floats) -> Floats:
    (g1, g2), (p, q, r) = gradient, metric
    return np.asarray(np.array([q * g2 - r * g1, q * g1 - p * g2]) / (p * r - q * q))


def damped(step: Floats, products: Floats) -> Floats:
    """`products` is the metric in which a step's length is its effect on z."""
    (a, b), (p, q, r) = step, products
    square = abs(p * a * a + 2 * q * a * b + r * b * b)
    return np.asarray(step / np.sqrt(1 + square / LONGEST_STEP**2))


def whitening(metric: Floats) -> Floats:
    """The matrix that turns a circle's points, as rows, into those at distance 1 in the metric."""
    p, q, r = metric
    along = 1 / np.sqrt(r - q * q / p)
    return np.array([[1 / np.sqrt(p), 0], [-q / p * along, along]])


def circle(points: int) -> Floats:
    angles = 2 * np.pi * np.arange(points) / points
    return np.round(np.column_stack([np.cos(angles), np.sin(angles)]), 12)


def spline(rays: int, points: int) -> Floats:
    """Catmull-Rom weights that spread a value per ray over more points, the first one twice."""
    at = np.arange(points + 1)[:, None] * rays / points
    gap = np.abs((at - np.arange(rays) + rays / 2) % rays - rays / 2)
    near, far = (1.5 * gap - 2.5) * gap**2 + 1, ((2.5 - 0.5 * gap) * gap - 4) * gap + 2
    return np.asarray(np.select([gap < 1, gap < 2], [near, far]).round(12))


def nearness(slope: Floats, bend: Floats, rise: Floats) -> Floats:
    """1 / r, where slope * r + bend * r² reaches the rise."""
    return np.asarray((slope + np.sqrt(slope**2 + 4 * np.maximum(bend, 0) * rise)) / (2 * rise))


def round_up(size: Floats) -> Floats:
    power = 10 ** np.floor(np.log10(size))
    units = np.array(ROUND_UNITS)
    return np.asarray(power * units[np.searchsorted(units, size / power, side="right").clip(1, 9)])
