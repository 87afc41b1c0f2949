"""The `drop` component: loot."""

from dataclasses import dataclass
from typing import Any

from ...ecs import LARGEST, App
from ...psr import REQUIRED, PrefabName, Vec2, param, state
from ..destruction import DestroyedEvent
from ..physics import Body
from .departed import Departed
from .health import DeathEvent
from .spawning import spawn_or_warn


@dataclass
class Drop:
    """Spawns a prefab where its entity is destroyed or dies, once."""

    prefab: PrefabName = param(REQUIRED)
    count: int = param(1, min=0, max=1000)
    chance: float = param(1.0, "For each.", min=0, max=1)
    speed: float = param(
        0.0, "With which each flies off, some way or other.", unit="px/s", min=0, max=LARGEST
    )
    dropped: bool = state(False)


def add_dropping(app: App) -> None:
    departed = Departed(app, Drop)

    def drop(event: DestroyedEvent | DeathEvent) -> None:
        found = departed.find(event.entity)
        if found is None or found[0].dropped or getattr(event, "cause", None) == "lost":
            return
        (loot, position), random = found, app.random("drops")
        loot.dropped = True
        for roll, turn in random.random((loot.count, 2)).tolist():
            if roll < loot.chance:
                placing: dict[str, Any] = {"transform": {"position": position}}
                body = app.try_component(spawn_or_warn(app, loot.prefab, **placing), Body)
                if body is not None:
                    body.velocity += Vec2(loot.speed, 0).rotated(turn * 360)

    app.on(DestroyedEvent, drop)
    app.on(DeathEvent, drop)
