"""The forces and impulses that a game puts on bodies."""

from typing import Protocol

import pymunk

from ....psr import Point
from ..components import BodyType
from . import arguments
from .physics_state import PhysicsState
from .rigid import Rigid


class _Bodies(Protocol):
    by_row: dict[int, Rigid]
    by_entity: dict[int, Rigid]
    state: PhysicsState

    def velocity(self, row: int) -> tuple[float, float, float]: ...
    def set_velocity(self, row: int, velocity: tuple[float, float, float]) -> None: ...


class Pushes:
    def __init__(self, bodies: _Bodies) -> None:
        self._bodies = bodies

    def _torque_of(self, rigid: Rigid, push: Point, at: Point | None) -> float:
        if at is None:
            return 0.0
        center = rigid.body.local_to_world(rigid.collider.center)
        return (arguments.point("at", at) - center).cross(push)

    def apply_force(self, row: int, force: Point, at: Point | None, torque: float = 0.0) -> None:
        rigid, force = self._bodies.by_row[row], arguments.strength("force", force)
        torque = arguments.number("torque", torque) + self._torque_of(rigid, force, at)
        x, y, turning = self._bodies.state.forces.get(rigid.entity, (0.0, 0.0, 0.0))
        self._bodies.state.forces[rigid.entity] = [x + force[0], y + force[1], turning + torque]
        if at is not None and rigid.piece:
            push = [*rigid.body.world_to_local(arguments.point("at", at)), *force]
            self._bodies.state.pushes[rigid.entity] = [
                *self._bodies.state.pushes.get(rigid.entity, ())[-31:],
                push,
            ]

    def apply_impulse(self, row: int, impulse: Point, at: Point | None) -> None:
        rigid, impulse = self._bodies.by_row[row], arguments.strength("impulse", impulse)
        turning = self._torque_of(rigid, impulse, at)
        if rigid.component.type is BodyType.DYNAMIC:
            (x, y, spin), mass = self._bodies.velocity(row), rigid.body.mass
            spin += turning / rigid.body.moment
            self._bodies.set_velocity(row, (x + impulse[0] / mass, y + impulse[1] / mass, spin))

    def exert_forces(self) -> None:
        """pymunk forgets forces after each step, so this runs before every substep."""
        for entity, (x, y, torque) in self._bodies.state.acting.items():
            rigid = self._bodies.by_entity.get(entity)
            if rigid and rigid.body.body_type == pymunk.Body.DYNAMIC:
                rigid.body.force += (x, y)
                rigid.body.torque += torque
