"""What a gun and a cutter share: a mount, a trigger, and ammunition."""

from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Actuator, Canvas, Transform
from ....psr import EntityRef, Vec2, creates, fixed_fields, input_port, output_port, param, uses


@fixed_fields
@dataclass
class Weapon:
    """One gun's or cutter's state."""

    ammo: int = param(0, "Shots left.", min=0)
    cooldown: float = param(0.0, "Until it can fire again.", unit="s", min=0)
    shots: int = param(0, "Fired so far.", min=0)


@fixed_fields
@dataclass
class Armoury:
    """Ammunition that several guns draw on once their own is gone."""

    ammo: int = param(0, "Shots left.", min=0)


@dataclass(kw_only=True)
class Armament(Actuator):
    reload: float = param(1.0, "Between shots.", unit="s", min=0)
    ammo: int = param(10, "What it starts with.", min=0)
    mount: Vec2 = param(Vec2(), "Where it pivots, in the entity's frame.", unit="px")
    barrel: float = param(0.0, "From the mount to where a shot appears.", unit="px", min=0)
    turns: EntityRef = param(None, "Its picture, which is turned to `aim`.", requires=Transform)
    aim: float = input_port(0.0, "In the world, from +x toward +y.", unit="°")
    fire: bool = input_port(False)
    fired: bool = output_port(False, "True for the tick of each shot.")
    weapon: Weapon = creates("weapon")
    armoury: Armoury | None = uses(None, "Drawn on when its own ammunition is gone.")

    def can_create(self, components: Iterable[type]) -> str | None:
        name = type(self).__name__.lower()
        return None if Transform in components else f"a {name} needs an entity with a transform"

    def seed(self) -> None:
        self.weapon.ammo = self.ammo

    def reinit(self, field: str) -> None:
        if field == "reload":
            self.weapon.cooldown = min(self.weapon.cooldown, self.reload)

    @property
    def pivot(self) -> Vec2:
        """Where its mount is in the world."""
        return self.component(Transform).to_world(self.mount)

    @property
    def rounds(self) -> int:
        """What it can still fire, its armoury's too."""
        return self.weapon.ammo + (self.armoury.ammo if self.armoury else 0)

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
        picture = self.app.try_component(self.turns, Transform)
        if picture and abs(turn := (self.aim - picture.world_angle + 180) % 360 - 180) > 0.01:
            picture.angle += turn

    def _shoot(self) -> None:
        raise NotImplementedError

    def debug_draw(self, canvas: Canvas) -> None:
        canvas.line(self.pivot, self.pivot + Vec2(max(self.barrel, 40), 0).rotated(self.aim))
