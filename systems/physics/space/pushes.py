"""The forces and impulses that a game puts on bodies."""

import pymunk

from ....ecs import LARGEST
from ....psr import Point
from ..components import BodyType
from . import arguments
from .pose_sync import PoseSync
from .rigid import Rigid

_MOST_PUSHES = 32


class Pushes:
    """Carries out `Body.apply_force`, `apply_torque` and `apply_impulse`."""

    def __init__(self, bodies: PoseSync) -> None:
        self._bodies = bodies

    def apply_force(self, row: int, force: Point, at: Point | None, torque: float = 0.0) -> None:
        """Adds to what pushes a body during the next tick. Raises `SceneError` for a bad number."""
        state = self._bodies.state
        rigid = self._bodies.by_row[row]
        force = arguments.strength("force", force)
        torque = arguments.number("torque", torque) + _torque_of(rigid, force, at)
        x, y, old_torque = state.forces.get(rigid.entity, (0.0, 0.0, 0.0))
        state.forces[rigid.entity] = [x + force[0], y + force[1], old_torque + torque]
        if at is not None and rigid.piece:  # where it acts matters for the stress in the body
            push = [*rigid.body.world_to_local(arguments.point("at", at)), *force]
            state.pushes[rigid.entity] = [*state.pushes.get(rigid.entity, ()), push][-_MOST_PUSHES:]

    def apply_impulse(self, row: int, impulse: Point, at: Point | None) -> None:
        """Changes a dynamic body's velocity at once. Raises `SceneError` for a bad number."""
        rigid = self._bodies.by_row[row]
        impulse = arguments.strength("impulse", impulse)
        turning = _torque_of(rigid, impulse, at)
        if rigid.component.type is BodyType.DYNAMIC:
            x, y, spin = self._bodies.velocity(row)
            mass = rigid.body.mass
            spin += turning / rigid.body.moment
            x += impulse[0] / mass
            y += impulse[1] / mass
            self._bodies.set_velocity(row, _limited(x), _limited(y))
            self._bodies.set_spin(row, _limited(spin))

    def exert_forces(self) -> None:
        """Gives pymunk the running tick's forces. It forgets them after every step."""
        for entity, (x, y, torque) in self._bodies.state.acting.items():
            rigid = self._bodies.by_entity.get(entity)
            if rigid and rigid.body.body_type == pymunk.Body.DYNAMIC:
                rigid.body.force += (x, y)
                rigid.body.torque += torque


def _limited(speed: float) -> float:
    return min(max(speed, -LARGEST), LARGEST)


def _torque_of(rigid: Rigid, push: Point, at: Point | None) -> float:
    if at is None:
        return 0.0
    center = rigid.body.local_to_world(rigid.collider.center)
    return (arguments.point("at", at) - center).cross(push)
