"""Measures shards. Each is drawn within its outline, and has the ellipse that fits its matter."""

import enum
import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..geometry import Floats, Ints
from ..physics import Points

MOST_CORNERS = 12
"""Every outline has this many corners, of which the last may repeat."""
_OUTLINE_STEPS = 32767
_HALF_AXIS = 1.7
"""Half an axis is this many standard deviations of the area, which is about right for a box."""
AREA_OF_HALF_AXES = 12.5 / _HALF_AXIS**2
"""The product of a shard's two half axes, times this, is its area to within a few percent."""
_SMALLEST = 1e-9
_FARTHEST_CORNER = math.sqrt(8) / _HALF_AXIS
"""A convex shape lies within its ellipse grown by this factor. A triangle needs all of it."""


class Form(enum.IntEnum):
    """The columns of a shard's row of measures."""

    X = 0
    Y = 1
    """These two are its centre of mass, in its picture's frame."""
    REACH = 2
    """No corner of its outline is farther than this from there."""
    LONG = 3
    SHORT = 4
    """These two are half the axes of its ellipse."""
    AXIS = 5
    """The long axis has this angle in the picture, in radians."""
    MASS = 6


class Forms(NamedTuple):
    """The shapes of some shards. Each array has a row for each."""

    measures: NDArray[np.float32]
    """Its columns are those of `Form`. As they are measured, the mass is the area."""
    outlines: NDArray[np.int16]
    """These are the x and y of each corner, from the centre, in steps of a share of the reach."""

    @property
    def centers(self) -> Points:
        """These are the centres of mass, in the picture's frame."""
        return np.asarray(self.measures[:, Form.X] + 1j * self.measures[:, Form.Y], complex)

    def corners(self, row: int) -> Floats:
        """Returns the x and y of one outline's corners, from its centre."""
        return np.asarray(
            self.outlines[row] * (self.measures.item(row, Form.REACH) / _OUTLINE_STEPS)
        )

    def solid_reaches(self, rows: Ints) -> Floats:
        """Returns a bound on how far the `solid_corners` of some shards are from their centres."""
        measures = self.measures.take(rows, axis=0).astype(float)
        by_ellipse = measures[:, Form.LONG] * _FARTHEST_CORNER
        return np.asarray(np.minimum(measures[:, Form.REACH], by_ellipse))

    def solid_corners(self, rows: Ints) -> Points:
        """Returns a row of corners for each of some shards, with which it meets the ground.

        They are those of its outline, but one that lies far out in a transparent part is pulled in.
        """
        measures = self.measures.take(rows, axis=0).astype(float)
        reach, long, short, axis = measures.T[Form.REACH : Form.MASS, :, None]
        steps = self.outlines.take(rows, axis=0).astype(float).view(complex)[..., 0]
        corners = steps * (reach / _OUTLINE_STEPS)
        aligned = corners * np.exp(-1j * axis)
        remoteness = np.hypot(aligned.real / (long + _SMALLEST), aligned.imag / (short + _SMALLEST))
        return np.asarray(corners / np.maximum(remoteness / _FARTHEST_CORNER, 1))

    def select(self, rows: Ints | NDArray[np.bool_] | list[int]) -> "Forms":
        """Returns a copy of some of the rows."""
        return Forms(self.measures[rows], self.outlines[rows])


def padded_outline(ring: Floats) -> list[complex]:
    """Returns a ring of points as `MOST_CORNERS` corners. One that has more is simplified."""
    if len(ring) > MOST_CORNERS:
        line = shapely.linestrings(np.vstack([ring, ring[:1]]))
        tolerance = line.length / 500
        while len(ring) > MOST_CORNERS:
            ring = shapely.get_coordinates(line.simplify(tolerance, preserve_topology=False))[:-1]
            tolerance *= 1.5
    corners = [complex(x, y) for x, y in ring.tolist()]
    return corners + corners[-1:] * (MOST_CORNERS - len(corners))


def forms_of_outlines(outlines: Points) -> Forms:
    """Returns the forms of shards that fill their outlines, of which each row is one."""
    origins = outlines[:, 0]
    a = outlines[:, 1:-1] - origins[:, None]
    b = outlines[:, 2:] - origins[:, None]
    # Each outline is a fan of triangles from its first corner, to `a` and on to `b`.
    triangles = (a.conj() * b).imag / 2
    is_degenerate = triangles.sum(axis=1) < abs(triangles).sum(axis=1) / 1000
    triangles[is_degenerate] = abs(triangles[is_degenerate])  # or its middle could be anywhere
    areas = np.maximum(triangles.sum(axis=1), _SMALLEST**2)
    shares = triangles / areas[:, None]
    means = (shares * (a + b)).sum(axis=1) / 3
    spreads = (shares * (a * a.conj() + a * b.conj() + b * b.conj()).real).sum(axis=1) / 6
    squares = (shares * (a * a + a * b + b * b)).sum(axis=1) / 6
    return _forms(outlines, areas, origins + means, spreads - abs(means) ** 2, squares - means**2)


def forms_of_pixels(outlines: Points, pixels: Points, owners: Ints, pixel_area: float) -> Forms:
    """Returns the forms of shards that are only those pixels of which they are the `owners`.

    An outline that has no pixel is left out.
    """
    counts = np.bincount(owners, minlength=len(outlines))

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(owners, values, len(outlines)) / np.maximum(counts, 1))

    centers = mean(pixels.real) + 1j * mean(pixels.imag)
    arms = pixels - centers[owners]
    squares = arms * arms
    spreads = mean(np.abs(squares)) + pixel_area / 6
    mean_squares = mean(squares.real) + 1j * mean(squares.imag)
    areas = counts * np.float64(pixel_area)
    return _forms(outlines, areas, centers, spreads, mean_squares).select(counts > 0)


def _forms(
    outlines: Points, areas: Floats, centers: Points, spreads: Floats, squares: Points
) -> Forms:
    """Packs the forms. For points z about a centre, a spread is the mean |z|², and a square z²."""
    corners = outlines - centers[:, None]
    reaches = np.maximum(abs(corners).max(axis=1), _SMALLEST)
    stretches = abs(squares)
    measures = np.empty((len(outlines), len(Form)), np.float32)
    measures[:, Form.X] = centers.real
    measures[:, Form.Y] = centers.imag
    measures[:, Form.REACH] = reaches
    measures[:, Form.LONG] = _HALF_AXIS * np.sqrt(np.maximum(spreads + stretches, 0) / 2)
    measures[:, Form.SHORT] = _HALF_AXIS * np.sqrt(np.maximum(spreads - stretches, 0) / 2)
    measures[:, Form.AXIS] = np.angle(squares) / 2
    measures[:, Form.MASS] = areas
    steps = (corners * (_OUTLINE_STEPS / reaches[:, None])).view(float).round()
    return Forms(measures, steps.astype(np.int16).reshape(-1, MOST_CORNERS, 2))
