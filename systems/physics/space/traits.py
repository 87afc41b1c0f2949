"""What is known of each body as a row of numbers, so that all can be judged in one go."""

import enum
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...geometry import Floats
from ..components import Body, BodyType, Collider
from .batches import Points


class Trait(enum.IntEnum):
    """The columns."""

    CENTER_X = 0
    CENTER_Y = 1
    """Of mass, in its own frame."""
    THICKNESS = 2
    """About half of its least width."""
    REACH = 3
    """No corner of a convex body is farther from its centre of mass."""
    LEVER = 4
    """About how far its outline moves as it turns by a radian: 0 for a disc."""
    HALF_WIDTH = 5
    HALF_HEIGHT = 6
    """0 unless it is a box."""
    MASS = 7
    """Infinite unless it is dynamic."""
    MOVER = 8
    IMPACT_SPEED = 9
    """A contact that closes faster is an impact, even below the usual speed."""


class Mover(enum.IntEnum):
    """What moves a body."""

    NOTHING = 0
    GAME = 1
    """It is kinematic."""
    HOST = 2
    """It is dynamic, and the host's own."""
    PHYSICS = 3
    RUBBLE = 4
    """As `PHYSICS`, for what has broken off."""


class PieceTraits(NamedTuple):
    """What destruction tells the physics of a body that can break."""

    is_rubble: bool
    break_speed: float | None
    is_remnant: bool = False
    """Whether it is an original that has been destroyed."""


DEBRIS_REACH = 40.0


def is_debris(traits: Floats, pixel: float) -> NDArray[np.bool_]:
    """Small rubble. There is much of it, and nobody sees two such pass through each other."""
    is_small: NDArray[np.bool_] = traits[:, Trait.REACH] < DEBRIS_REACH * pixel
    return is_small & np.equal(traits[:, Trait.MOVER], Mover.RUBBLE)


def centers_of(states: Floats, traits: Floats) -> Points:
    """Of mass, in the world. `states` are in the layout of `Poses.world`."""
    own = traits[:, Trait.CENTER_X] + 1j * traits[:, Trait.CENTER_Y]
    return np.asarray(states[:, 0] + 1j * states[:, 1] + own * np.exp(1j * states[:, 2]))


_PHYSICS, _RUBBLE = float(Mover.PHYSICS), float(Mover.RUBBLE)


def traits_of(body: Body, collider: Collider, piece: PieceTraits | None) -> tuple[float, ...]:
    spread, is_disc = math.sqrt(collider.gyration), collider.radius and not collider.stem
    mass, mover = body.mass or 1.0, _RUBBLE if piece and piece.is_rubble else _PHYSICS
    if body.type != "dynamic":
        mass, mover = math.inf, Mover.NOTHING if body.type is BodyType.STATIC else Mover.GAME
    elif body.adopted:
        mover = Mover.HOST
    (x, y), (width, height) = collider.center, _half_size(collider)
    thickness = collider.area / spread / 5.5  # that of a bar of this area and spread, near enough
    speed = math.inf if piece is None or piece.break_speed is None else piece.break_speed
    return (
        x,
        y,
        thickness,
        3 * spread,
        0.0 if is_disc else 2 * spread,
        width,
        height,
        mass,
        mover,
        speed,
    )


def _half_size(collider: Collider) -> tuple[float, float]:
    if len(collider.parts) == 1 and len(corners := next(iter(collider.parts))) == 4:
        (left, top), _, (right, bottom), _ = corners
        width, height = abs(right - left), abs(bottom - top)
        if math.isclose(width * height, collider.area, rel_tol=1e-3):
            return width / 2, height / 2
    return 0.0, 0.0


HOSTS_TRAITS = np.array([0, 0, math.inf, 0, 0, 0, 0, math.inf, Mover.HOST, math.inf])
"""What is assumed of a host's body until it is asked."""
