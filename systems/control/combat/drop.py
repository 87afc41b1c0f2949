"""The `drop` component, which leaves loot behind."""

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

    prefab: PrefabName = param(REQUIRED, "This prefab is dropped.")
    count: int = param(1, "At most this many copies are dropped.", min=0, max=1000)
    chance: float = param(1.0, "Each copy is dropped with this probability.", min=0, max=1)
    speed: float = param(
        0.0,
        "Each copy flies off at this speed, in a random direction.",
        unit="px/s",
        min=0,
        max=LARGEST,
    )
    dropped: bool = state(False, "It is true once the loot has been dropped.")


def _spawn_loot(app: App, drop: Drop, position: Vec2) -> None:
    for roll, turns in app.random("drops").random((drop.count, 2)).tolist():
        if roll >= drop.chance:
            continue
        try:
            loot = app.spawn(drop.prefab, transform={"position": position})
            body = app.try_component(loot, Body)
            if body is not None:
                body.velocity += Vec2(drop.speed, 0).rotated(turns * 360)
        except SceneError as error:  # the prefab may name an entity that has gone
            warn(f"{drop.prefab!r} could not be dropped: {error}")


def add_drops(app: App) -> None:
    """Adds the listeners that drop an entity's loot when it is destroyed or dies."""
    despawned = DespawnedComponents(app, Drop)

    def drop_loot(event: DestroyedEvent | DeathEvent) -> None:
        found = despawned.find(event.entity)
        is_lost = isinstance(event, DestroyedEvent) and event.cause == "lost"
        if found is None or is_lost:
            return
        drop, position = found
        if not drop.dropped:
            drop.dropped = True
            _spawn_loot(app, drop, position)

    app.on(DestroyedEvent, drop_loot)
    app.on(DeathEvent, drop_loot)
