"""The dynamic bodies in an area as arrays, for a plugin that pushes many of them at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...psr import SceneError
from ..geometry import Floats, Ints
from .components import BodyType
from .space import Bodies, Trait, centers_of

_STRONGEST = 1e30


class BodyArrays(NamedTuple):
    """Copies of the state of some dynamic bodies. Each array has a row for each of them."""

    entities: Ints
    positions: Floats
    """Each row has the x and the y of a centre of mass, in the world."""
    velocities: Floats
    masses: Floats
    areas: Floats
    asleep: NDArray[np.bool_]
    """It is true for a body that has come to rest, and that the physics has stopped moving."""


def arrays_of(bodies: Bodies, entities: list[int]) -> BodyArrays:
    """Returns the arrays of the dynamic ones among some entities that have bodies."""
    rigids = [bodies.by_entity[entity] for entity in entities]
    rigids = [rigid for rigid in rigids if rigid.component.type is BodyType.DYNAMIC]
    rows = [rigid.row for rigid in rigids]
    states = bodies.poses.world[rows]
    traits = bodies.traits[rows]
    centers = centers_of(states, traits)
    return BodyArrays(
        np.array([rigid.entity for rigid in rigids], np.int64),
        np.column_stack([centers.real, centers.imag]),
        states[:, 3:5],
        traits[:, Trait.MASS],
        np.array([rigid.collider.area for rigid in rigids], float),
        np.array([rigid.body.is_sleeping for rigid in rigids], bool),
    )


def add_forces(bodies: Bodies, entities: ArrayLike, forces: ArrayLike, wake: bool) -> None:
    """Adds a force to each of some bodies for the next tick. Raises `SceneError` for bad rows."""
    try:
        ids = np.asarray(entities, np.int64).reshape(-1)
        rows = np.broadcast_to(np.asarray(forces, float).reshape(-1, 2), (len(ids), 2))
    except (TypeError, ValueError, OverflowError):
        raise SceneError("apply_forces takes ids, and one [x, y] or one for each id") from None
    if not (np.abs(rows) <= _STRONGEST).all():
        raise SceneError(f"forces: every number must be finite, and at most {_STRONGEST:g}")
    waiting = bodies.state.forces
    for entity, (x, y) in zip(ids.tolist(), rows.tolist(), strict=True):
        rigid = bodies.by_entity.get(entity)
        if rigid is not None and (x or y) and (wake or not rigid.body.is_sleeping):
            x_before, y_before, torque = waiting.get(entity, (0.0, 0.0, 0.0))
            waiting[entity] = [x_before + x, y_before + y, torque]
