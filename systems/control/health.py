"""Hit points."""

from dataclasses import dataclass

from ...ecs import Actuator
from ...psr import EntityRef, creates, derived, input_port, output_port, param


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
    entity: int
    by: int | None


@dataclass
class Health(Actuator):
    """Loses points to `damage` and to each `HurtEvent`, and dies once when they are gone."""

    maximum: float = param(100.0, above=0)
    despawn: bool = param(False, "The entity goes in the tick after its death.")
    damage: float = input_port(0.0, unit="1/s", min=0)
    heal: float = input_port(0.0, unit="1/s", min=0)
    alive: bool = output_port(True)
    vitals: Vitals = creates("../vitals")

    def seed(self) -> None:
        self.vitals.points = self.vitals.maximum = self.maximum

    def init(self) -> None:
        self.listen(HurtEvent, lambda hurt: self._change(-hurt.amount, hurt.by), entity=self.entity)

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
