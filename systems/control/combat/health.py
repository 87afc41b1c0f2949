"""Hit points."""

import math
from dataclasses import dataclass

from ....ecs import Actuator
from ....psr import EntityRef, creates, derived, fixed_fields, input_port, output_port, param
from ...destruction import BlastEvent
from ...physics import Impact, Physics


@fixed_fields
@dataclass
class Vitals:
    """An entity's hit points. It is in the entity's own manager: `tank/vitals.points`."""

    points: float = param(100.0, min=0)
    maximum: float = param(100.0, above=0)
    dead: bool = param(False)
    hurt_by: EntityRef = param(None, "The last to hurt it.")

    @derived("points", "maximum")
    def fraction(self) -> float:
        """From 0 to 1."""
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
    """Loses points to blasts, falls, blows, `damage` and each `HurtEvent`. It dies once."""

    maximum: float = param(100.0, above=0)
    despawn: bool = param(False, "The entity goes in the tick after its death.")
    blast_harm: float = param(100.0, "Lost in the middle of an explosion of damage 1.", min=0)
    safe_speed: float = param(
        600.0, "A fall or blow that changes its speed less does no harm.", unit="px/s", above=0
    )
    fall_harm: float = param(100.0, "Lost at twice the safe speed.", min=0)
    damage: float = input_port(0.0, unit="1/s", min=0)
    heal: float = input_port(0.0, unit="1/s", min=0)
    alive: bool = output_port(True)
    vitals: Vitals = creates("../vitals")

    def seed(self) -> None:
        self.vitals.points = self.vitals.maximum = self.maximum

    def init(self) -> None:
        self.listen(HurtEvent, lambda hurt: self._change(-hurt.amount, hurt.by), entity=self.entity)
        self.listen(
            BlastEvent,
            lambda hit: self._change(-hit.damage * self.blast_harm, hit.by),
            entity=self.entity,
        )
        self.listen(Impact, self._struck, entity=self.entity)

    def _struck(self, impact: Impact) -> None:
        side = impact.entities.index(self.entity)
        own, other = impact.bodies[side], impact.bodies[1 - side]
        jolt = min(impact.speed, impact.impulse.length / own.mass)
        safe = self.safe_speed / self.app.service(Physics).pixels_per_unit
        if jolt > safe:
            # The ground is not to blame for a fall; whoever hurt it last, and so threw it, is.
            by = impact.entities[1 - side] if other.mass < math.inf else self.vitals.hurt_by
            self._change(-self.fall_harm * (jolt / safe - 1), by)

    def reinit(self, field: str) -> None:
        self.vitals.maximum = self.maximum

    def update(self, dt: float) -> None:
        if self.vitals.dead and self.despawn:
            self.app.despawn(self.entity)
        else:
            self._change((self.heal - self.damage) * dt, None)

    def _change(self, points: float, by: int | None) -> None:
        vitals = self.vitals
        if not vitals.dead:
            vitals.points = max(0.0, min(vitals.points + points, vitals.maximum))
            if points < 0:
                vitals.hurt_by = by if self.app.exists(by) else None
            if vitals.points <= 1e-9:
                vitals.points, vitals.dead = 0.0, True
                self.app.emit(DeathEvent(self.entity, by))
        self.alive = not vitals.dead
