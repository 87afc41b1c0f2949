"""The `drop` component: loot."""

from dataclasses import dataclass

from ....ecs import LARGEST, App
from ....psr import REQUIRED, PrefabName, SceneError, Vec2, fixed_fields, param, state
from ....psr.errors import warn
from ...destruction import DestroyedEvent
from ...physics import Body
from .despawned_components import DespawnedComponents
from .health import DeathEvent


@fixed_fields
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
    despawned = DespawnedComponents(app, Drop)

    def drop(event: DestroyedEvent | DeathEvent) -> None:
        found = despawned.find(event.entity)
        if found is None or found[0].dropped or getattr(event, "cause", None) == "lost":
            return
        (loot, position), random = found, app.random("drops")
        loot.dropped = True
        for roll, turn in random.random((loot.count, 2)).tolist():
            if roll < loot.chance:
                try:
                    spawned = app.spawn(loot.prefab, transform={"position": position})
                    if (body := app.try_component(spawned, Body)) is not None:
                        body.velocity += Vec2(loot.speed, 0).rotated(turn * 360)
                except SceneError as error:  # it may name an entity that has gone
                    warn(f"{loot.prefab!r} could not be dropped: {error}")

    app.on(DestroyedEvent, drop)
    app.on(DeathEvent, drop)
