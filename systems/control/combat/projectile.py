"""The `projectile` component: a shot that harms what it hits, and is gone."""

from dataclasses import dataclass

from ....ecs import LARGEST, App, Handle, Order, Phase
from ....psr import EntityRef, Vec2, fixed_fields, param
from ...destruction import Destruction, Piece, TileGrid
from ...physics import Body, CollisionBeginEvent
from .health import HurtEvent


@fixed_fields
@dataclass
class Projectile:
    """It goes at its first touch of anything solid but its shooter. It may be a sensor."""

    harm: float = param(25.0, "The points that it takes from a `health`.", min=0)
    energy: float = param(
        0.0, "Of a hit on what can break, beside its own impact.", min=0, max=1e24
    )
    carve: float = param(0.0, "The radius of a hole in that.", unit="px", min=0, max=LARGEST / 4)
    shooter: EntityRef = param(None, "Who is to blame. A gun fills it in.")


class Projectiles:
    def __init__(self, app: App) -> None:
        self._app = app
        self._contacts: Handle | None = None
        app.register_component("projectile", Projectile, implies=(Body,))
        app.watch(Projectile, added=self._listen)
        app.add_system(self._stop_listening, Phase.INPUT, name="projectiles")

    def _listen(self, *_: object) -> None:
        """Contacts cost something to follow, so only while there is a projectile."""
        self._contacts = self._contacts or self._app.on(
            CollisionBeginEvent, self._touched, order=Order.JUST_AFTER
        )

    def _stop_listening(self, app: App, _: float) -> None:
        if self._contacts and not any(app.query(Projectile)):
            self._contacts.disconnect()
            self._contacts = None

    def _touched(self, event: CollisionBeginEvent) -> None:
        app = self._app
        for entity, other, way in (
            (event.a, event.b, event.normal),
            (event.b, event.a, -event.normal),
        ):
            shot, body = app.try_component(entity, Projectile), app.try_component(other, Body)
            if (
                entity is None
                or shot is None
                or app.has(other, Projectile)
                or (body and body.sensor)
            ):
                continue
            if not (shot.shooter and other in app.search(shot.shooter, where="root")):
                self._strike(entity, shot, other, event.point, way)

    def _strike(
        self, entity: int, shot: Projectile, other: int | None, at: Vec2, way: Vec2
    ) -> None:
        app, destruction, by = self._app, self._app.service(Destruction), shot.shooter or entity
        if other is not None:
            app.emit(HurtEvent(other, shot.harm, by))
        # An undamaged tile is no entity yet, so the damage cannot be addressed to it.
        is_map = app.has(other, Body) and app.has(app.parent(other or 0), TileGrid)
        only = other if app.has(other, Piece) else None
        if only or is_map:
            at += (
                app.component(other or 0, Body).velocity / app.settings.tick_rate
            )  # by the next tick
            tags = app.tags(entity)
            if shot.energy:
                destruction.hit(at, shot.energy, way, only=only, by=by, tags=tags)
            if shot.carve >= 1e-4:
                destruction.carve(at, shot.carve, only=only, by=by, tags=tags)
        app.despawn(entity)
