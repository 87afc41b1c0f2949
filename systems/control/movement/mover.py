"""The `mover` component: lifts and patrols."""

from dataclasses import dataclass
from typing import Literal

from ....ecs import LARGEST, App, Draft, Phase, Transform
from ....psr import Vec2, param, state
from ...physics import Body, BodyType


@dataclass
class Mover:
    """Takes its body along a path, whatever is in the way, and carries what rides on it.

    The body becomes kinematic.
    """

    path: tuple[Vec2, ...] = param(
        (), "Its stops, from where it starts.", unit="px", min=-LARGEST / 4, max=LARGEST / 4
    )
    speed: float = param(80.0, unit="px/s", min=0, max=1e6)
    wait: float = param(0.0, "At each stop, and at the start.", unit="s", min=0)
    then: Literal["back", "loop", "stop"] = param("back", "After the last stop.")
    running: bool = param(True, "While false, it stands still.")
    faces_left: bool = state(False, "Whether it last moved toward -x.")
    leg: int = state(0, "How many stops it has reached.", min=0)
    offset: Vec2 = state(Vec2(), "From where it started.", unit="px")
    waited: float = state(0.0, unit="s", min=0)

    def goal(self) -> Vec2 | None:
        """Its next stop, or None once it has stopped for good."""
        stops = [*self.path, *(self.path[-2::-1] if self.then == "back" else ()), Vec2()]
        is_done = not self.path or (self.then == "stop" and self.leg >= len(self.path))
        return None if is_done else stops[self.leg % len(stops)]


def _advance(mover: Mover, dt: float) -> Vec2:
    """Its move in this tick."""
    if not mover.running or (goal := mover.goal()) is None:
        return Vec2()
    if mover.waited < mover.wait - 1e-9:
        mover.waited += dt
        return Vec2()
    move = goal - mover.offset
    if move.length > mover.speed * dt + 1e-9:
        move = move.normalized() * (mover.speed * dt)
        mover.offset += move
    else:
        mover.offset, mover.leg, mover.waited = goal, mover.leg + 1, 0.0
    mover.faces_left = move.x < 0 if abs(move.x) > 1e-9 else mover.faces_left
    return move


def add_movers(app: App) -> None:
    def make_kinematic(draft: Draft, _: Mover) -> None:
        if (body := draft.get(Body)) and app.try_component(draft.entity, Body) is not body:
            body.type = BodyType.KINEMATIC

    def move(app: App, dt: float) -> None:
        for _, mover, body in app.query(Mover, Body):
            if body.type != "kinematic":
                continue
            if (velocity := _advance(mover, dt) / dt) != body.velocity:
                body.velocity = velocity

    app.register_component("mover", Mover, implies=(Body, Transform))
    app.watch(Mover, check=make_kinematic, order=-70)
    app.add_system(move, Phase.CONTROLLERS, name="movers")
