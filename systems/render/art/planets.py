"""Finds the point that a thing's gravity leads to, so that its grass can grow all round."""

import numpy as np

from ....ecs import App, Transform
from ....psr import Vec2
from ...destruction import Breakable, Piece
from ...physics import Body, Physics

_AROUND = np.exp(1j * np.linspace(0, 2 * np.pi, 8, endpoint=False))
_FAR = 100
"""Gravity that is the same all over a thing leads to a point this many of its sizes away."""


def middle_of_gravity(app: App, breakable: Breakable) -> Vec2 | None:
    """Returns where the lines of gravity around a static original meet, in its asset's frame.

    It returns None if that thing has only the world's gravity.
    """
    physics = app.service(Physics)
    source = breakable.source
    is_ground = app.has(source, Piece) and app.component(source, Body).type == "static"
    if not (is_ground and physics.core.influences.has_gravity):
        return None
    left, top, right, bottom = breakable.family.asset.bounds
    middle = complex(left + right, top + bottom) / 2
    size = max(right - left, bottom - top)
    transform = app.component(source, Transform)
    turn = np.exp(1j * np.radians(transform.world_angle))
    shift = complex(*transform.to_world(-app.component(source, Piece).origin))
    offsets = _AROUND * size / 2
    gravities = physics.gravities_at((middle + offsets) * turn + shift)
    if (gravities == complex(*app.settings.gravity)).all() or not np.isfinite(gravities).all():
        return None
    downs = gravities / turn / np.maximum(abs(gravities), 1e-30)
    # The point that is nearest to all the lines has no offset across any of them.
    across = np.column_stack([-downs.imag, downs.real])
    (x, y), _, rank, _ = np.linalg.lstsq(across, (offsets * downs.conj()).imag, rcond=1 / _FAR)
    found = middle + (complex(x, y) if rank == 2 else downs.mean() * size * _FAR)
    pixel = breakable.pixel
    return Vec2(round(found.real / pixel) * pixel, round(found.imag / pixel) * pixel)
