"""The `spawner` part, which spawns a prefab at intervals."""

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
    """Holds what a spawner has spawned, and when it may spawn again."""

    cooldown: float = param(0.0, "The spawner can spawn again after this long.", unit="s", min=0)
    total: int = param(0, "The spawner has spawned this many entities.", min=0)
    alive: list[EntityRef] = param([], "These spawned entities are still there.")


@fixed_fields
@dataclass
class Spawner(Actuator):
    """Spawns a prefab at its entity, at intervals, while `spawn` is on."""

    prefab: PrefabName = param(REQUIRED, "The spawner spawns this prefab.")
    interval: float = param(1.0, "The spawner waits this long between spawns.", unit="s", min=0)
    limit: int | None = param(
        None, "The spawner stops after this many in all. By default it never stops.", min=0
    )
    max_alive: int = param(
        100, "The spawner waits while this many of its entities are there.", min=1
    )
    at: Vec2 = param(
        Vec2(),
        "New entities appear at this point, in the frame of the spawner's entity.",
        unit="px",
    )
    scatter: Vec2 = param(
        Vec2(),
        "The point strays at random by up to this much in x and in y, either way.",
        unit="px",
        min=0,
    )
    velocity: Vec2 | None = param(
        None,
        "New entities start with this velocity, in the frame of the spawner's entity. By default "
        "they keep the prefab's.",
        unit="px/s",
    )
    spawn: bool = input_port(True, "The spawner works only while this is true.")
    latest: EntityRef = output_port(None, "This is the entity that was spawned last.")
    brood: Brood = creates("brood", "This repository holds the cooldown and the spawned entities.")

    def reinit(self, field: str) -> None:
        """Cuts the current wait short when `interval` is lowered."""
        if field == "interval":
            self.brood.cooldown = min(self.brood.cooldown, self.interval)

    def update(self, dt: float) -> None:
        """Spawns the prefab if the wait is over and the limits allow it."""
        brood = self.brood
        brood.cooldown = max(brood.cooldown - dt, 0.0)
        brood.alive = [entity for entity in brood.alive if entity is not None]
        has_room = len(brood.alive) < self.max_alive
        is_under_limit = self.limit is None or brood.total < self.limit
        if self.spawn and brood.cooldown < 1e-9 and has_room and is_under_limit:
            self.latest = self.app.spawn(self.prefab, **self._overrides())
            brood.alive.append(self.latest)
            brood.cooldown = self.interval
            brood.total += 1

    def _overrides(self) -> dict[str, Any]:
        """Returns the keywords for `spawn` that place the next entity and set it moving."""
        transform = self.app.try_component(self.entity, Transform) or Transform()
        at = self.at
        if any(self.scatter):
            at += (self.app.random("spawners").uniform(-1, 1, 2) * self.scatter).tolist()
        overrides: dict[str, Any] = {"transform": {"position": transform.to_world(at)}}
        if self.velocity is not None:
            overrides["body"] = {"velocity": self.velocity.rotated(transform.world_angle)}
        return overrides
