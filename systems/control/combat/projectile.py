"""The `projectile` component: a shot that harms what it hits, and is gone."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from ....ecs import LARGEST, App, Handle, Order, Phase
from ....psr import EntityRef, Vec2, fixed_fields, param
from ...destruction import Destruction, Piece, TileGrid
from ...physics import Body, CollisionBeginEvent
from .health import HurtEvent

if TYPE_CHECKING:
    from .... import keywords


@fixed_fields
@dataclass
class Projectile:
    """Makes its entity a shot, which harms the first solid thing that it touches and is gone.

    It ignores its shooter. Its body may be a sensor.
    """

    harm: float = param(25.0, "The entity that it hits loses this many points of `health`.", min=0)
    energy: float = param(
        0.0,
        "It hits a destructible with this much energy, in addition to its own impact.",
        min=0,
        max=1e24,
    )
    carve: float = param(
        0.0,
        "It digs a hole of this radius in a destructible that it hits.",
        unit="px",
        min=0,
        max=LARGEST / 4,
    )
    shooter: EntityRef = param(None, "This entity is blamed for the damage. A gun fills it in.")

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(
            self, *values: object, **fields: Unpack["keywords.ProjectileFields"]
        ) -> None: ...


class ProjectileSystem:
    """Registers the `projectile` component, and makes each projectile strike what it touches."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._contacts: Handle | None = None
        app.register_component("projectile", Projectile, implies=(Body,))
        app.watch(Projectile, added=self._listen)
        app.add_system(self._stop_listening, Phase.INPUT, name="projectiles")

    def _listen(self, *_: object) -> None:
        # Following contacts takes time, so it is done only while there is a projectile.
        if self._contacts is None:
            self._contacts = self._app.on(
                CollisionBeginEvent, self._on_contact, order=Order.JUST_AFTER
            )

    def _stop_listening(self, app: App, _: float) -> None:
        if self._contacts and not any(app.query(Projectile)):
            self._contacts.disconnect()
            self._contacts = None

    def _on_contact(self, event: CollisionBeginEvent) -> None:
        app = self._app
        for entity, other, direction in (
            (event.a, event.b, event.normal),
            (event.b, event.a, -event.normal),
        ):
            shot = app.try_component(entity, Projectile)
            if entity is None or shot is None or app.has(other, Projectile):
                continue
            other_body = app.try_component(other, Body)
            if other_body is not None and other_body.sensor:
                continue
            if shot.shooter and other in app.search(shot.shooter, where="root"):
                continue
            self._strike(entity, shot, other, event.point, direction)

    def _strike(
        self, entity: int, shot: Projectile, victim: int | None, point: Vec2, direction: Vec2
    ) -> None:
        """Harms and damages the victim, and despawns the shot."""
        app = self._app
        by = shot.shooter or entity
        if victim is not None:
            app.emit(HurtEvent(victim, shot.harm, by))
            is_tile_map = app.has(victim, Body) and app.has(app.parent(victim), TileGrid)
            # An undamaged tile is no entity yet, so the damage cannot be addressed to it.
            only = victim if app.has(victim, Piece) else None
            if only or is_tile_map:
                # The damage is done in the next tick, when the victim will have moved on.
                point += app.component(victim, Body).velocity / app.settings.tick_rate
                destruction = app.service(Destruction)
                tags = app.tags(entity)
                if shot.energy:
                    destruction.hit(point, shot.energy, direction, only=only, by=by, tags=tags)
                if shot.carve >= 1e-4:
                    destruction.carve(point, shot.carve, only=only, by=by, tags=tags)
        app.despawn(entity)
