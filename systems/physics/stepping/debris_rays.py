"""Keeps fast debris out of what is solid, by one ray from its centre: there is a lot of it.

pymunk pushes a body back out on the side where its centre is, so only that must not cross.
"""

import cmath

import pymunk

from ..space import DEBRIS_REACH, ONE_WAY, Bodies, Mover, Rigid, Trait
from .holding import SKIN

_TURNS = 4
"""Sliding along one wall may lead into another."""


def allowed_move(
    bodies: Bodies, rigid: Rigid, center: complex, move: complex, dt: float, pixel: float
) -> complex | None:
    """As much of a move as it may make. None if that takes more than a ray to tell."""
    if not rigid.shapes or rigid.component.sensor:
        return None
    space, body, start = bodies.space, rigid.body, (center.real, center.imag)
    own = next(iter(rigid.shapes.values())).filter
    thickness = bodies.traits.item(rigid.row, Trait.THICKNESS)
    for _ in range(_TURNS):
        end = center + move + cmath.rect(thickness, cmath.phase(move))
        hits = [
            hit
            for hit in space.segment_query(start, (end.real, end.imag), 0, own)
            if hit.alpha > 0 and not is_a_shard(bodies, hit.shape.body, pixel)
        ]
        if not hits:
            return move
        if (
            bodies.changer.has_handlers
            or len(body.constraints)
            or any(hit.shape.sensor or hit.shape.collision_type == ONE_WAY for hit in hits)
        ):
            return None
        skin, wanted = min(SKIN * pixel, thickness / 4), move
        for hit in sorted(hits, key=lambda each: each.alpha):
            move = _ending_at(hit, rigid, center, move, dt, skin)
        if move == wanted:
            return move
    return 0j


def _ending_at(
    hit: pymunk.SegmentQueryInfo,
    rigid: Rigid,
    center: complex,
    move: complex,
    dt: float,
    skin: float,
) -> complex:
    """A move that ends just inside a surface, or that slides along it if it is there already."""
    out, other = complex(*hit.normal), hit.shape.body
    if other is None or not out:
        return move
    drift = complex(*other.velocity_at_world_point(hit.point)) * dt
    fall = ((drift - move) / out).real
    room = ((center - complex(*hit.point)) / out).real - _extent(rigid, -out, dt) + skin
    if fall <= max(room, 0) + skin / 8:
        return move
    return drift + (move - drift) * (room / fall) if room > skin / 8 else move + out * fall


def is_a_shard(bodies: Bodies, body: pymunk.Body | None, pixel: float) -> bool:
    """As `is_debris`, for one body."""
    rigid, trait = bodies.by_body.get(body), bodies.traits.item  # type: ignore[arg-type]
    return (
        rigid is not None
        and trait(rigid.row, Trait.MOVER) == Mover.RUBBLE
        and trait(rigid.row, Trait.REACH) < DEBRIS_REACH * pixel
    )


def _extent(rigid: Rigid, way: complex, dt: float) -> float:
    """How far it will reach from its centre, at the step's end."""
    body, center = rigid.body, complex(*rigid.collider.center)
    way = cmath.rect(1, body.angle + body.angular_velocity * dt) / way
    corners = (complex(*corner) for part in rigid.shapes for corner in part)
    return max((((own - center) * way).real for own in corners), default=rigid.collider.radius)
