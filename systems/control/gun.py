"""A gun, and the repository in which it keeps its ammunition."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ...ecs import LARGEST, Actuator, Canvas, Transform
from ...psr import REQUIRED, PrefabName, Vec2, creates, input_port, output_port, param, uses
from ..physics import Body, Physics
from .explosive import Explosive


@dataclass
class Weapon:
    """One gun's state."""

    ammo: int = param(0, "Shots left.", min=0)
    cooldown: float = param(0.0, "Until it can fire again.", unit="s", min=0)
    shots: int = param(0, "Fired so far.", min=0)


@dataclass
class Armoury:
    """Ammunition that several guns draw on once their own is gone."""

    ammo: int = param(0, "Shots left.", min=0)


@dataclass(frozen=True)
class FireEvent:
    entity: int
    subsystem: str
    projectile: int
    position: Vec2
    velocity: Vec2


@dataclass
class Gun(Actuator):
    """Fires a prefab along `aim` while `fire` is on, as fast as it reloads."""

    projectile: PrefabName = param(REQUIRED, "The prefab that it fires.")
    speed: float = param(1000.0, unit="px/s", above=0, max=LARGEST)
    reload: float = param(1.0, "Between shots.", unit="s", min=0)
    ammo: int = param(10, "What it starts with.", min=0)
    mount: Vec2 = param(Vec2(), "Where it pivots, in the entity's frame.", unit="px")
    barrel: float = param(0.0, "From the mount to where a shot appears.", unit="px", min=0)
    spread: float = param(0.0, "The most that a shot strays, either way.", unit="°", min=0, max=180)
    aim: float = input_port(0.0, "In the world, from +x toward +y.", unit="°")
    fire: bool = input_port(False)
    power: float = input_port(1.0, "A share of `speed`.", min=0, max=1)
    fired: bool = output_port(False, "True for the tick of each shot.")
    weapon: Weapon = creates("weapon")
    armoury: Armoury | None = uses(None, "Drawn on when its own ammunition is gone.")

    def can_create(self, components: Iterable[type]) -> str | None:
        return None if Transform in components else "a gun needs an entity with a transform"

    def seed(self) -> None:
        self.weapon.ammo = self.ammo

    @property
    def pivot(self) -> Vec2:
        return self.component(Transform).to_world(self.mount)

    def update(self, dt: float) -> None:
        weapon = self.weapon
        weapon.cooldown = max(weapon.cooldown - dt, 0.0)
        supply = weapon if weapon.ammo > 0 else self.armoury
        self.fired = False
        if self.fire and weapon.cooldown < 1e-9 and supply is not None and supply.ammo > 0:
            self._shoot()
            supply.ammo -= 1
            weapon.shots += 1
            weapon.cooldown, self.fired = self.reload, True

    def _shoot(self) -> None:
        app, aim = self.app, self.aim
        if self.spread:
            aim += app.random("guns").uniform(-self.spread, self.spread)
        heading = Vec2(1, 0).rotated(aim)
        position, velocity = self.pivot + heading * self.barrel, heading * (self.speed * self.power)
        shot = app.spawn(
            self.projectile,
            transform={"position": position, "angle": aim},
            body={"velocity": velocity},
        )
        if explosive := app.try_component(shot, Explosive):
            explosive.shooter = self.entity
        # It starts inside its shooter, or beside it, and must get clear.
        carriers = app.search(self.entity, Body, where="root")
        left, top, right, bottom = (carriers and app.bounds(carriers[0])) or (0, 0, 0, 0)
        clear = 0.25 + math.hypot(right - left, bottom - top) / self.speed
        app.service(Physics).let_pass([*carriers, shot], clear)
        app.emit(FireEvent(self.entity, self.subsystem.name, shot, position, velocity))

    def debug_draw(self, canvas: Canvas) -> None:
        canvas.line(self.pivot, self.pivot + Vec2(max(self.barrel, 40), 0).rotated(self.aim))
