"""Light bodies under heavy ones. pymunk's solver lets those sink, even through a floor."""

from typing import NamedTuple

import numpy as np
import pymunk

from ...geometry import Floats
from ..space import Bodies, BodyStates, Mover, Rigid, Trait, is_debris
from .neighbourhood import tolerated_depths

_HEAVIER = 8
"""Between masses that differ less, the solver holds."""
_SLOW = 60.0
"""In px/s. Debris that is faster may yet squirt out."""


def relieve(bodies: Bodies, states: BodyStates, pixel: float) -> list[int]:
    """Lifts what has been pressed into something fixed. Returns the debris with no room left."""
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
