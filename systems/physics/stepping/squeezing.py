"""Light bodies under heavy ones. pymunk's solver lets those sink, even through a floor."""

from typing import NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray

from ...geometry import Floats, Ints
from ..space import Bodies, BodyStates, Mover, Points, Rigid, Trait, is_debris, nudge
from .neighbourhood import tolerated_depths

_HEAVIER = 8
"""Between masses that differ less, the solver holds."""
_SLOW = 60.0
"""In px/s. Debris that is faster may yet squirt out."""


class Overlaps(NamedTuple):
    """The contacts in which one of our bodies is deeper than it should be."""

    ids: Ints
    places: Ints
    normals: Points
    depths: Floats
    is_deep: NDArray[np.bool_]
    """For each of the two bodies."""
    traits: Floats


def may_be_squeezed(states: BodyStates) -> bool:
    masses = states.trait(Trait.MASS, np.nan)
    lightest = np.fmin.reduce(masses, initial=np.inf)
    has_hosts = len(states.body_index.hosts) > 1  # beside the Space's own static body
    return lightest < np.inf and (
        has_hosts or (masses[masses < np.inf] > _HEAVIER * lightest).any()
    )


def deep_overlaps(bodies: Bodies, states: BodyStates, pixel: float) -> Overlaps | None:
    thinnest = states.trait(Trait.THICKNESS, np.inf).min(initial=np.inf)
    least = min(max(float(tolerated_depths(thinnest, pixel)), pixel / 4), pixel)
    ids, normals, depths = bodies.reader.overlaps(bodies.space, least)
    if not len(ids):
        return None
    places = states.body_index.places(ids)
    traits = states.traits_at(places.ravel()).reshape(-1, 2, len(Trait))
    is_deep = depths[:, None] > tolerated_depths(traits[..., Trait.THICKNESS], pixel)
    is_deep &= (traits[..., Trait.MOVER] >= Mover.PHYSICS) & (places >= 0)
    return Overlaps(ids, places, normals, depths, is_deep, traits) if is_deep.any() else None


def relieve(bodies: Bodies, states: BodyStates, overlaps: Overlaps, pixel: float) -> list[int]:
    """Lifts what has been pressed into something fixed. Returns the debris with no room left."""
    ids, places, normals, depths, is_deep, traits = overlaps
    masses = traits[..., Trait.MASS]
    is_pressed = masses[:, ::-1] > _HEAVIER * masses
    is_by_loose = is_pressed & (traits[:, ::-1, Trait.MOVER] >= Mover.HOST)
    crushed = []
    for place in sorted({*places[is_deep & is_pressed].tolist()} & {*places[is_by_loose].tolist()}):
        rigid = bodies.by_row[int(states.body_index.rows[place])]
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
        bodies.pull(rigid.row)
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
        nudge(rigid.body, (floor.x * excess, floor.y * excess))
    return False
