"""What is known of each body as a row of numbers, so that all can be judged in one go."""

import math
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...geometry import Floats
from ..components import Body, BodyType, Collider
from .corners import Points


class Trait:
    """The columns of a body's row of traits.

    These and `Mover`'s are plain ints, since numpy is slow to take in the member of an enum.
    """

    CENTER_X = 0
    CENTER_Y = 1
    """These two are its centre of mass, in its own frame."""
    THICKNESS = 2
    """This is about half of its least width."""
    REACH = 3
    """No corner of a convex body is farther than this from its centre of mass."""
    LEVER = 4
    """This is about how far its outline moves as it turns by a radian. It is 0 for a disc."""
    HALF_WIDTH = 5
    HALF_HEIGHT = 6
    """These two are 0 unless it is a box."""
    MASS = 7
    """This is infinite unless it is dynamic."""
    MOVER = 8
    IMPACT_SPEED = 9
    """A contact that closes faster than this is an impact, even below the usual speed."""
    RADIUS = 10
    """No point of a body that can move is farther than this from its centre of mass."""
    AREA = 11
    GYRATION = 12
    GRAVITY_SCALE = 13
    DRAG = 14
    COUNT = 15


class Mover:
    """What moves a body. Up to `GAME` it is fixed, and from `PHYSICS` on we may correct it."""

    NOTHING = 0
    """It is static."""
    GAME = 1
    """It is kinematic."""
    HOST = 2
    """It is dynamic, and the host's own."""
    PHYSICS = 3
    """It is dynamic, and ours."""
    RUBBLE = 4
    """It is dynamic and ours, and is what is left of something."""


class PieceTraits(NamedTuple):
    """What destruction tells the physics of a body that can break."""

    is_rubble: bool
    """This is true for what has broken off, and for an original that has been destroyed."""
    break_speed: float | None


HOSTS_TRAITS = np.array([0, 0, math.inf, 0, 0, 0, 0, math.inf, Mover.HOST, math.inf, 0, 0, 0, 1, 0])
"""These are assumed of a host's body until it is looked at."""
DEBRIS_REACH = 40.0
"""Rubble whose reach is under this many pixels is debris."""
_DYNAMIC = BodyType.DYNAMIC
_STATIC = BodyType.STATIC
"""A module's name is quicker to look up than an enum's member."""


def is_debris(traits: Floats, pixel: float) -> NDArray[np.bool_]:
    """Marks small rubble. There is much of it, and nobody sees two such pass through each other."""
    is_small: NDArray[np.bool_] = traits[:, Trait.REACH] < DEBRIS_REACH * pixel
    return is_small & np.equal(traits[:, Trait.MOVER], Mover.RUBBLE)


def as_points(table: Floats, column: int = 0) -> Points:
    """Returns a view of a table's column and the next one as the x and y of points."""
    return table[:, column : column + 2].view(np.complex128)[:, 0]


def centers_of(states: Floats, traits: Floats) -> Points:
    """Returns bodies' centres of mass in the world. `states` are rows like `Poses.world`'s."""
    return np.asarray(as_points(states) + as_points(traits) * np.exp(1j * states[:, 2]))


def traits_of(body: Body, collider: Collider, piece: PieceTraits | None) -> tuple[float, ...]:
    """Returns a body's row of traits."""
    body_type = body.type
    mass = body.mass or 1.0
    mover = Mover.RUBBLE if piece and piece.is_rubble else Mover.PHYSICS
    if body_type is not _DYNAMIC:
        mass = math.inf
        mover = Mover.NOTHING if body_type is _STATIC else Mover.GAME
    elif body.adopted:
        mover = Mover.HOST
    impact_speed = math.inf if piece is None or piece.break_speed is None else piece.break_speed
    x, y = center = collider.center
    spread = math.sqrt(collider.gyration)
    thickness = collider.area / spread / 5.5  # that of a bar of this area and spread, near enough
    reach = 3 * spread
    is_disc = collider.radius and not collider.stem
    lever = 0.0 if is_disc else 2 * spread
    half_width, half_height = _half_size(collider)
    radius = 0.0
    if collider.radius:
        radius = collider.radius + collider.stem
    elif body_type is _STATIC:
        radius = reach  # which spares a look at every corner of a terrain
    elif collider.parts:
        radius = max(map(math.dist, chain.from_iterable(collider.parts), repeat(center)))
    return (
        x,
        y,
        thickness,
        reach,
        lever,
        half_width,
        half_height,
        mass,
        mover,
        impact_speed,
        radius,
        collider.area,
        collider.gyration,
        body.gravity_scale,
        body.drag,
    )


def _half_size(collider: Collider) -> tuple[float, float]:
    """Returns half of the width and the height of a box, or zeros for any other collider."""
    if len(collider.parts) == 1:
        (corners,) = collider.parts
        if len(corners) == 4:
            (left, top), _, (right, bottom), _ = corners
            width = abs(right - left)
            height = abs(bottom - top)
            if math.isclose(width * height, collider.area, rel_tol=1e-3):
                return width / 2, height / 2
    return 0.0, 0.0
