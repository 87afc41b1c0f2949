"""The `health` part, which gives an entity hit points."""

import math
from dataclasses import dataclass

import numpy as np

from ....ecs import Actuator
from ....psr import EntityRef, creates, derived, fixed_fields, input_port, output_port, param
from ...destruction import BlastEvent
from ...physics import Body, Impact, Physics

_SOUNDINGS_A_SECOND = 6


@fixed_fields
@dataclass
class Vitals:
    """Holds an entity's hit points. It belongs to the entity itself: `tank/vitals.points`."""

    points: float = param(100.0, "The entity has this many hit points left.", min=0)
    maximum: float = param(100.0, "The entity can have at most this many hit points.", above=0)
    dead: bool = param(False, "It is true once the points have run out.")
    hurt_by: EntityRef = param(None, "This entity was the last to do it harm.")

    @derived("points", "maximum")
    def fraction(self) -> float:
        """This share of the maximum is left, from 0 to 1."""
        return self.points / self.maximum


@dataclass(frozen=True)
class HurtEvent:
    """Emit it to hurt an entity that has a `health` part."""

    entity: int
    amount: float
    by: int | None = None


@dataclass(frozen=True)
class DeathEvent:
    """An entity's `health` has run out. `by` is the entity that dealt the last harm."""

    entity: int
    by: int | None


@fixed_fields
@dataclass
class Health(Actuator):
    """Loses points to blasts, falls, blows, fire, water, `damage` and a `HurtEvent`."""

    maximum: float = param(
        100.0, "The entity starts with this many hit points, and heals no further.", above=0
    )
    despawn: bool = param(
        False, "If this is true, the entity is despawned in the tick after its death."
    )
    blast_harm: float = param(
        100.0, "The entity loses this many points in the middle of an explosion of damage 1.", min=0
    )
    safe_speed: float = param(
        600.0,
        "A fall or blow does no harm if it changes the entity's speed by less than this.",
        unit="px/s",
        above=0,
    )
    fall_harm: float = param(
        100.0, "The entity loses this many points in a fall or blow at twice the safe speed.", min=0
    )
    damage: float = input_port(
        0.0, "The entity loses this many points each second.", unit="1/s", min=0
    )
    heal: float = input_port(
        0.0, "The entity regains this many points each second.", unit="1/s", min=0
    )
    alive: bool = output_port(True, "It is true until the entity dies.")
    vitals: Vitals = creates("../vitals", "This repository holds the hit points.")
    fire_harm: float = param(
        30.0,
        "The entity loses this many points each second in flames.",
        unit="1/s",
        min=0,
        max=1e18,
    )
    water_harm: float = param(
        0.0,
        "The entity loses this many points each second while its middle is under water.",
        unit="1/s",
        min=0,
        max=1e18,
    )

    def seed(self) -> None:
        """Starts the entity at full health."""
        self.vitals.points = self.vitals.maximum = self.maximum

    def init(self) -> None:
        """Listens for the events that hurt the entity."""
        self.listen(
            HurtEvent, lambda hurt: self._add_points(-hurt.amount, hurt.by), entity=self.entity
        )
        self.listen(
            BlastEvent,
            lambda hit: self._add_points(-hit.damage * self.blast_harm, hit.by),
            entity=self.entity,
        )
        self.listen(Impact, self._on_impact, entity=self.entity)

    def _on_impact(self, impact: Impact) -> None:
        side = impact.entities.index(self.entity)
        body = impact.bodies[side]
        other_body = impact.bodies[1 - side]
        speed_change = min(impact.speed, impact.impulse.length / body.mass)
        safe_speed = self.safe_speed / self.app.service(Physics).pixels_per_unit
        if speed_change > safe_speed:
            # The ground is not to blame for a fall; whoever hurt it last, and so threw it, is.
            by = impact.entities[1 - side] if other_body.mass < math.inf else self.vitals.hurt_by
            self._add_points(-self.fall_harm * (speed_change / safe_speed - 1), by)

    def reinit(self, field: str) -> None:
        """Passes a new `maximum` on to the repository."""
        self.vitals.maximum = self.maximum

    def update(self, dt: float) -> None:
        """Applies `damage` and `heal`, or despawns the entity if it is dead and should go."""
        if self.vitals.dead and self.despawn:
            self.app.despawn(self.entity)
        else:
            self._add_points((self.heal - self.damage) * dt, None)
            if self.water_harm:
                self._drown(dt)

    def _drown(self, dt: float) -> None:
        ticks = max(round(1 / dt / _SOUNDINGS_A_SECOND), 1)
        if (self.app.tick + self.entity) % ticks == 0 and self._is_under_water():
            self._add_points(-self.water_harm * ticks * dt, None)

    def _is_under_water(self) -> bool:
        physics = self.app.service(Physics)
        if not (physics.is_influenced and self.app.has(self.entity, Body)):
            return False
        return bool(physics.depths_at(np.array([complex(*physics.middle(self.entity))])).item())

    def _add_points(self, points: float, by: int | None) -> None:
        """Heals the entity, or hurts it if `points` is negative. Emits `DeathEvent` at 0."""
        vitals = self.vitals
        if not vitals.dead:
            vitals.points = max(0.0, min(vitals.points + points, vitals.maximum))
            if points < 0:
                vitals.hurt_by = by if self.app.exists(by) else None
            if vitals.points <= 1e-9:
                vitals.points = 0.0
                vitals.dead = True
                self.app.emit(DeathEvent(self.entity, by))
        self.alive = not vitals.dead
