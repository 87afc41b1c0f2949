"""What a gun and a cutter share: a mount, a trigger, and ammunition."""

from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Actuator, App, Canvas, Transform
from ....psr import EntityRef, Vec2, creates, fixed_fields, input_port, output_port, param, uses
from ...destruction import SplitEvent
from .health import Vitals


@fixed_fields
@dataclass
class Weapon:
    """Holds the ammunition and the cooldown of one gun or cutter."""

    ammo: int = param(0, "The weapon has this many shots left.", min=0)
    cooldown: float = param(0.0, "The weapon can fire again after this long.", unit="s", min=0)
    shots: int = param(0, "The weapon has fired this many shots.", min=0)


@fixed_fields
@dataclass
class Armoury:
    """Holds ammunition that several guns draw on once their own is gone."""

    ammo: int = param(0, "The armoury has this many shots left.", min=0)


@dataclass(kw_only=True)
class Armament(Actuator):
    """The base of `Gun` and `Cutter`. It reloads and spends ammunition, and a subclass shoots."""

    reload: float = param(1.0, "The weapon waits this long between shots.", unit="s", min=0)
    ammo: int = param(10, "The weapon starts with this many shots.", min=0)
    mount: Vec2 = param(
        Vec2(), "The weapon pivots at this point, in the entity's frame.", unit="px"
    )
    barrel: float = param(0.0, "A shot appears this far from the mount.", unit="px", min=0)
    turns: EntityRef = param(
        None,
        "This entity, usually a picture of the barrel, is turned to follow `aim`.",
        requires=Transform,
    )
    relative: bool = param(
        False, "If this is true, `aim` is in the entity's frame, and so turns with what carries it."
    )
    aim: float = input_port(
        0.0,
        "The weapon points at this angle, from +x toward +y. It is in the world unless `relative`.",
        unit="°",
    )
    fire: bool = input_port(False, "The weapon shoots while this is true, as fast as it reloads.")
    fired: bool = output_port(False, "It is true for the tick of each shot.")
    weapon: Weapon = creates("weapon", "This repository holds the ammunition and the cooldown.")
    armoury: Armoury | None = uses(
        None, "The weapon draws on this repository when its own ammunition is gone."
    )

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns a complaint if the entity has no transform, or else None."""
        name = type(self).__name__.lower()
        return None if Transform in components else f"a {name} needs an entity with a transform"

    def seed(self) -> None:
        """Loads the weapon with its starting ammunition."""
        self.weapon.ammo = self.ammo

    def reinit(self, field: str) -> None:
        """Cuts the current cooldown short when `reload` is lowered."""
        if field == "reload":
            self.weapon.cooldown = min(self.weapon.cooldown, self.reload)

    @property
    def pivot(self) -> Vec2:
        """The position of the mount in the world."""
        return self.component(Transform).to_world(self.mount)

    @property
    def zero_aim(self) -> float:
        """The angle in the world at which an `aim` of 0 points."""
        if not self.relative:
            return 0.0
        # An entity that turns itself to its aim cannot also be what the aim is measured from.
        frame = self.app.parent(self.entity) if self.turns == self.entity else self.entity
        return (self.app.try_component(frame, Transform) or Transform()).world_angle

    @property
    def world_aim(self) -> float:
        """The angle in the world at which it points."""
        return self.zero_aim + self.aim

    @property
    def rounds(self) -> int:
        """The number of shots that it can still fire, including its armoury's."""
        return self.weapon.ammo + (self.armoury.ammo if self.armoury else 0)

    def update(self, dt: float) -> None:
        """Shoots if `fire` is on and the weapon is ready, and turns the picture to `aim`."""
        weapon = self.weapon
        if weapon.cooldown:
            weapon.cooldown = max(weapon.cooldown - dt, 0.0)
        supply = weapon if weapon.ammo > 0 else self.armoury
        self.fired = False
        is_triggered = self.fire and weapon.cooldown < 1e-9
        may_fire = is_triggered and not _has_died(self.app, self.entity)
        if may_fire and supply is not None and supply.ammo > 0:
            self._shoot()
            supply.ammo -= 1
            weapon.shots += 1
            weapon.cooldown = self.reload
            self.fired = True
        picture = self.app.try_component(self.turns, Transform)
        if picture is not None:
            shortest_turn = (self.world_aim - picture.world_angle + 180) % 360 - 180
            if abs(shortest_turn) > 0.01:
                picture.angle += shortest_turn

    def _shoot(self) -> None:
        """Makes one shot. `update` accounts for the ammunition and the cooldown."""
        raise NotImplementedError

    def debug_draw(self, canvas: Canvas) -> None:
        """Draws a line from the mount along `aim`."""
        canvas.line(self.pivot, self.pivot + Vec2(max(self.barrel, 40), 0).rotated(self.world_aim))


def _has_died(app: App, entity: int) -> bool:
    """Returns whether an entity has died, or anything that it is a child of."""
    return any(
        isinstance(vitals, Vitals) and vitals.dead
        for holder in app.search(entity, Vitals, where="up")
        for vitals in app.repositories(holder).values()
    )


def disarm_pieces_of_the_dead(app: App, event: SplitEvent) -> None:
    """Disables the weapons that leave a dead hull on its pieces, which have no health to lose."""
    carrying = [piece for piece in event.pieces[1:] if app.exists(piece) and app.children(piece)]
    if not (carrying and app.exists(event.entity) and _has_died(app, event.entity)):
        return
    for piece in carrying:
        for entity in app.search(piece):
            for subsystem in app.subsystems(entity):
                if any(isinstance(part, Armament) for part in subsystem.parts.values()):
                    app.enable_subsystem(entity, subsystem.name, False)
