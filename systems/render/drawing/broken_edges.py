"""Says which pieces show their broken edges: those that have left their place in the original.

That follows from the world as it is, and not from what has been drawn, so that a loaded game and a
mirror agree with the game.
"""

import numpy as np
from numpy.typing import NDArray

from ....ecs import App
from ...destruction import Destructibles, Piece
from ...geometry import Floats, Ints
from ...physics import Physics

_APART = 1.5
"""A piece has left its place once it is this many pixels from it."""

PLACE = np.dtype(
    [
        ("source", np.int64),  # the original's entity, which one of its pieces has kept
        ("source_row", np.int64),
        ("origin", complex),  # in the frame of that entity
    ]
)
"""The type of a record that says where a piece belongs."""


def place_of(app: App, piece: Piece) -> tuple[int, int, complex]:
    """Returns where a piece belongs, as a record of `PLACE`."""
    return piece.source, app.poses.row_of.get(piece.source, 0), complex(*piece.origin)


def has_lost_matter(app: App, entity: int) -> bool:
    """Returns whether an original is less than whole."""
    whole_area, _ = app.service(Destructibles).of(entity).whole
    return app.service(Physics).collider(entity).area < whole_area * 0.999


def out_of_place(
    app: App, poses: Floats, rows: Ints, places: NDArray[np.void], radii: Floats
) -> NDArray[np.bool_]:
    """Returns, for some rows of the poses, whether each piece has left its place.

    The piece that kept the entity is in its place while another lies with it. `radii` are in the
    world's units.
    """
    source_rows = places["source_row"]
    x, y, angle = poses.take(rows, axis=0).T
    source_x, source_y, source_angle = poses.take(source_rows, axis=0).T
    home = places["origin"] * np.exp(1j * source_angle)
    distances = np.hypot(x - source_x - home.real, y - source_y - home.imag)
    distances += np.abs(angle - source_angle) * radii
    is_near = distances < _APART / app.service(Physics).pixels_per_unit
    source_exists = app.poses.entity.take(source_rows) == places["source"]  # rows are reused
    is_near &= source_exists & (rows != source_rows)
    is_in_place = np.zeros(len(poses), bool)
    is_in_place[rows[is_near]] = is_in_place[source_rows[is_near]] = True
    return ~is_in_place.take(rows)
