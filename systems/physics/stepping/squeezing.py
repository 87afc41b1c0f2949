"""Light bodies under heavy ones. pymunk's solver lets those sink, even through a floor."""

from typing import NamedTuple

import numpy as np
import pymunk

from ...geometry import Floats
from ..space import Bodies, BodyStates, Mover, Rigid, Trait, centers_of, is_debris
from .neighbourhood import tolerated_depths

_HEAVIER = 8
"""Between masses that differ less, the solver holds."""
_SLOW = 60.0
"""In px/s. Debris that is faster may yet squirt out."""
_LONGEST_SHOVE = 20.0
"""Pixels. A body that is farther from where it should be was put there by a host."""


def undo_shoves_into_walls(
    bodies: Bodies, before: BodyStates, after: BodyStates, dt: float, pixel: float
) -> list[int]:
    """pymunk parts bodies that overlap by a hidden velocity, which no sweep can foresee.

    Returns the rows that it put back.
    """
    was, now = before.states, after.states
    if before.body_index is not after.body_index:
        if not len(was):
            return []
        was = was.take(before.body_index.places(after.body_index.ids), axis=0)
    off_x, off_y = (now[:, at] - was[:, at] - was[:, 3 + at] * dt for at in (0, 1))
    off = np.abs(off_x) + np.abs(off_y)
    places = np.flatnonzero((off > pixel / 4) & (off < _LONGEST_SHOVE * pixel))
    if not len(places):
        return []
    traits, was, now = after.traits_at(places), was[places], now[places]
    starts, ends = (centers_of(own, traits) for own in (was, now))
    starts += (was[:, 3] + 1j * was[:, 4]) * dt
    is_shoved = (np.abs(ends - starts) > traits[:, Trait.THICKNESS] / 4) & (
        traits[:, Trait.MOVER] >= Mover.PHYSICS
    )
    rows, undone = after.body_index.rows[places[is_shoved]].tolist(), []
    for row, start, end in zip(
        rows, starts[is_shoved].tolist(), ends[is_shoved].tolist(), strict=True
    ):
        rigid = bodies.by_row[row]
        if _meets_a_wall(bodies.space, rigid, start, end, bodies.traits[row, Trait.THICKNESS] / 2):
            rigid.body.position += (start - end).real, (start - end).imag
            undone.append(row)
    return undone


def _meets_a_wall(
    space: pymunk.Space, rigid: Rigid, start: complex, end: complex, margin: float
) -> bool:
    """Whether its centre has crossed into one, or has come on to within `margin` of one."""
    if not rigid.shapes or rigid.component.sensor:
        return False
    own, way = next(iter(rigid.shapes.values())).filter, end - start
    first, last = (start.real, start.imag), (end.real, end.imag)
    met = [hit.shape for hit in space.segment_query(first, last, 0, own) if hit.alpha > 0]
    near = space.point_query(last, margin, own)
    met += [hit.shape for hit in near if hit.gradient.dot((way.real, way.imag)) < 0]
    walls = (shape.body for shape in met if not shape.sensor)
    return any(body and body.body_type == pymunk.Body.STATIC for body in walls)


def relieve(bodies: Bodies, states: BodyStates, put_back: list[int], pixel: float) -> list[int]:
    """Lifts what has been pressed into something fixed. Returns the debris with no room left.

    The contacts of the rows in `put_back` are those of a place where they no longer are.
    """
    masses = states.trait(Trait.MASS, np.nan)
    lightest = np.fmin.reduce(masses, initial=np.inf)
    has_hosts = len(states.body_index.ours) < len(masses)
    if lightest == np.inf or not (
        has_hosts or (masses[masses < np.inf] > _HEAVIER * lightest).any()
    ):
        return []
    ids, normals, depths = bodies.reader.overlaps(bodies.space, pixel / 4)
    places = states.body_index.places(ids)
    traits = states.traits_at(places.ravel()).reshape(-1, 2, len(Trait))
    is_deep = depths[:, None] > tolerated_depths(traits[..., Trait.THICKNESS], pixel)
    is_deep &= (traits[..., Trait.MOVER] >= Mover.PHYSICS) & (places >= 0)
    is_deep &= traits[:, ::-1, Trait.MASS] > _HEAVIER * traits[..., Trait.MASS]
    crushed = []
    for place in np.unique(places[is_deep]).tolist():
        rigid = bodies.by_row[int(states.body_index.rows[place])]
        if rigid.row in put_back:
            continue
        rows, sides = np.nonzero(places == place)
        ways_out = (normals[rows] * np.where(sides, 1, -1)).tolist()
        others = map(bodies.with_id, ids[rows, 1 - sides].tolist())
        presses = [
            _Press(depth, way.real, way.imag, other.body_type != pymunk.Body.DYNAMIC)
            for depth, way, other in zip(depths[rows].tolist(), ways_out, others, strict=True)
            if other is not None and other.mass > _HEAVIER * rigid.body.mass
        ]
        if _relieve(rigid, presses, bodies.traits[[rigid.row]], pixel):
            crushed.append(rigid.entity)
    return sorted(crushed)


class _Press(NamedTuple):
    depth: float
    x: float
    y: float
    """The way out."""
    is_fixed: bool


def _relieve(rigid: Rigid, presses: list[_Press], traits: Floats, pixel: float) -> bool:
    """Whether it is crushed."""
    if not (loose := [each for each in presses if not each.is_fixed]):
        return False
    weight, thickness = max(loose), float(traits[0, Trait.THICKNESS])
    opposed = [each for each in presses if each.x * weight.x + each.y * weight.y < -0.5]
    is_slow = rigid.body.velocity.length < _SLOW * pixel
    if (
        opposed
        and is_slow
        and is_debris(traits, pixel)[0]
        and weight.depth + max(opposed).depth > 1.5 * thickness
    ):
        return True
    floor = max((each for each in presses if each.is_fixed), default=None)
    excess = (
        floor.depth - float(tolerated_depths(traits[:, Trait.THICKNESS], pixel)[0]) if floor else 0
    )
    if floor and excess > 0:
        rigid.body.position += floor.x * excess, floor.y * excess
    return False
