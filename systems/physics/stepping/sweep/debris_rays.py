"""Keeps fast debris out of what is solid, by one ray from its centre: there is a lot of it.

pymunk pushes a body back out on the side where its centre is, so only that must not cross.
"""

import cmath

import pymunk

from ...space import ONE_WAY, Bodies, Rigid, Trait, is_debris_body
from .overshoots import SKIN

_MOST_RAYS = 4
"""Sliding along one wall may lead into another."""


def allowed_move(
    bodies: Bodies, rigid: Rigid, center: complex, move: complex, dt: float, pixel: float
) -> complex | None:
    """Returns as much of a move as the body may make, or None if a ray is not enough to tell."""
    if not rigid.shapes or rigid.component.sensor:
        return None
    start = center.real, center.imag
    shape_filter = next(iter(rigid.shapes.values())).filter
    thickness = bodies.traits.item(rigid.row, Trait.THICKNESS)
    for _ in range(_MOST_RAYS):
        end = center + move + cmath.rect(thickness, cmath.phase(move))
        hits = [
            hit
            for hit in bodies.space.segment_query(start, (end.real, end.imag), 0, shape_filter)
            if hit.alpha > 0 and not is_debris_body(bodies, hit.shape.body, pixel)
        ]
        if not hits:
            return move
        if (
            bodies.changer.has_handlers
            or len(rigid.body.constraints)
            or any(hit.shape.sensor or hit.shape.collision_type == ONE_WAY for hit in hits)
        ):
            return None
        skin = min(SKIN * pixel, thickness / 4)
        wanted = move
        for hit in sorted(hits, key=lambda hit: hit.alpha):
            move = _move_ending_at(hit, rigid, center, move, dt, skin)
        if move == wanted:
            return move
    return 0j


def _move_ending_at(
    hit: pymunk.SegmentQueryInfo,
    rigid: Rigid,
    center: complex,
    move: complex,
    dt: float,
    skin: float,
) -> complex:
    """Returns a move that ends just inside a surface, or slides along it if the body is there."""
    outward = complex(*hit.normal)
    other = hit.shape.body
    if other is None or not outward:
        return move
    surface_move = complex(*other.velocity_at_world_point(hit.point)) * dt
    approach = ((surface_move - move) / outward).real
    height = ((center - complex(*hit.point)) / outward).real
    room = height - _extent(rigid, -outward, dt) + skin
    if approach <= max(room, 0) + skin / 8:
        return move
    if room > skin / 8:
        return surface_move + (move - surface_move) * (room / approach)
    return move + outward * approach


def _extent(rigid: Rigid, direction: complex, dt: float) -> float:
    """Returns how far a body will reach from its centre in a direction, at the step's end."""
    body = rigid.body
    center = complex(*rigid.collider.center)
    turning = cmath.rect(1, body.angle + body.angular_velocity * dt) / direction
    corners = (complex(*corner) for part in rigid.shapes for corner in part)
    reaches = (((corner - center) * turning).real for corner in corners)
    return max(reaches, default=rigid.collider.radius)
