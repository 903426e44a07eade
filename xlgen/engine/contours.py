"""Contours of a convex error over two weights, found along rays from a point inside them all.

A symmetric matrix [[p, q], [q, r]] is given as its three entries. A contour is held as 1 / distance
along each ray, which varies smoothly and is 0 where the contour is open.
"""

import numpy as np

from xlgen.arrays import Floats

# A step changes z by at most about this much, as a root mean square.
LONGEST_STEP = 2


def newton_step(gradient: Floats, hessian: Floats) -> Floats:
    (g1, g2), (p, q, r) = gradient, hessian
    return np.asarray(np.array([q * g2 - r * g1, q * g1 - p * g2]) / (p * r - q * q))


def damped(step: Floats, gram: Floats) -> Floats:
    """In the metric of the inputs' Gram matrix, a step's length is its effect on z."""
    (a, b), (p, q, r) = step, gram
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


def inverse_radius(linear: Floats, quadratic: Floats, height: Floats) -> Floats:
    """1 / r, where linear * r + quadratic * r² reaches the height."""
    root = np.sqrt(linear**2 + 4 * np.maximum(quadratic, 0) * height)
    return np.asarray((linear + root) / (2 * height))
