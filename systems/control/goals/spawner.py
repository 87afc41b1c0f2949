"""A source of entities."""

from dataclasses import dataclass
from typing import Any

from ....ecs import Actuator, Transform
from ....psr import (
    REQUIRED,
    EntityRef,
    PrefabName,
    Vec2,
    creates,
    fixed_fields,
    input_port,
    output_port,
    param,
)


@fixed_fields
@dataclass
class Brood:
    """A spawner's state."""

    cooldown: float = param(0.0, "Until the next.", unit="s", min=0)
    total: int = param(0, "Spawned so far.", min=0)
    alive: list[EntityRef] = param([])


@fixed_fields
@dataclass
class Spawner(Actuator):
    """Spawns a prefab at its entity, at intervals, while `spawn` is on."""

    prefab: PrefabName = param(REQUIRED)
    interval: float = param(1.0, unit="s", min=0)
    limit: int | None = param(None, "In all.", min=0)
    max_alive: int = param(100, "It waits while this many are there.", min=1)
    at: Vec2 = param(Vec2(), "In the entity's frame.", unit="px")
    scatter: Vec2 = param(Vec2(), "The most that x and y stray, either way.", unit="px", min=0)
    velocity: Vec2 | None = param(
        None, "In the entity's frame; by default the prefab's.", unit="px/s"
    )
    spawn: bool = input_port(True)
    latest: EntityRef = output_port(None)
    brood: Brood = creates("brood")

    def reinit(self, field: str) -> None:
        if field == "interval":
            self.brood.cooldown = min(self.brood.cooldown, self.interval)

    def update(self, dt: float) -> None:
        brood = self.brood
        brood.cooldown = max(brood.cooldown - dt, 0.0)
        brood.alive = [entity for entity in brood.alive if entity is not None]
        has_room = len(brood.alive) < self.max_alive and (
            self.limit is None or brood.total < self.limit
        )
        if self.spawn and brood.cooldown < 1e-9 and has_room:
            self.latest = self.app.spawn(self.prefab, **self._placing())
            brood.alive.append(self.latest)
            brood.cooldown, brood.total = self.interval, brood.total + 1

    def _placing(self) -> dict[str, Any]:
        own, at = self.app.try_component(self.entity, Transform) or Transform(), self.at
        if any(self.scatter):
            at += (self.app.random("spawners").uniform(-1, 1, 2) * self.scatter).tolist()
        placing: dict[str, Any] = {"transform": {"position": own.to_world(at)}}
        if self.velocity is not None:
            placing["body"] = {"velocity": self.velocity.rotated(own.world_angle)}
        return placing
