"""The `explosive` component: shells, grenades and powder kegs."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ....ecs import LARGEST, App, Handle, Phase, Transform
from ....psr import EntityRef, Vec2, param, state
from ...destruction import BlastEvent, DestroyedEvent, Destruction
from ...images import Color
from ...particles import Particles, ParticleSystem, throw_effect
from ...physics import CollisionBeginEvent, Physics
from .despawned_components import DespawnedComponents
from .health import DeathEvent

_CHAIN_DELAY = 0.12
_FIRE = (Color(255, 246, 200), Color(255, 160, 40), Color(150, 50, 20), Color(60, 56, 54))


@dataclass
class Explosive:
    """It goes off once, and its entity goes with it unless that is destructible."""

    radius: float = param(60.0, unit="px", above=0, max=LARGEST / 4)
    damage: float = param(1.0, min=0, max=1e18)
    impulse: float = param(400.0, min=-1e18, max=1e18)
    carve: float = param(
        0.0, "The radius of the crater that it digs.", unit="px", min=0, max=LARGEST / 4
    )
    shielded: bool = param(False, "What is behind another body is spared.")
    on: tuple[Literal["contact", "broken", "blast"], ...] | None = param(
        None,
        "What sets it off. By default all, but not `contact` if it has a fuse or can break.",
    )
    fuse: float | None = param(None, "It goes off when this has run down.", unit="s", min=0)
    shooter: EntityRef = param(None, "Who is to blame. A gun fills it in.")
    grace: float = param(0.3, "For this long, touching its shooter does nothing.", unit="s", min=0)
    spent: bool = state(False)


@dataclass(frozen=True)
class _Fireball:
    point: Vec2
    radius: float


class Explosives:
    def __init__(self, app: App) -> None:
        self._app = app
        self._despawned = DespawnedComponents(app, Explosive)
        self._count = 0
        self._contacts: Handle | None = None
        app.watch(Explosive, added=self._added, removed=self._removed)
        app.add_system(self._burn_fuses, Phase.ACTUATORS, name="fuses")
        app.on(DestroyedEvent, self._broken)
        app.on(DeathEvent, self._died)
        app.on(BlastEvent, self._blasted)
        app.register_event("fireball", _Fireball)
        app.on(_Fireball, lambda event: self._flash(event.point, event.radius), local=True)

    def _added(self, *_: object) -> None:
        self._count += 1
        # Contacts cost something to follow, so only while there is an explosive.
        self._contacts = self._contacts or self._app.on(CollisionBeginEvent, self._touched)

    def _removed(self, *_: object) -> None:
        self._count -= 1

    def _burn_fuses(self, app: App, dt: float) -> None:
        if self._contacts and not self._count:
            self._contacts.disconnect()
            self._contacts = None
        for entity, explosive, own in app.query(Explosive, Transform) if self._count else ():
            explosive.grace = max(explosive.grace - dt, 0.0)
            if explosive.fuse is not None and not explosive.spent:
                explosive.fuse = max(explosive.fuse - dt, 0.0)
                if explosive.fuse < 1e-9:
                    self._go_off(entity, explosive, own.world_position)

    def _responds_to(self, entity: int, explosive: Explosive, trigger: str) -> bool:
        if explosive.on is not None:
            return trigger in explosive.on
        can_break = bool(self._app.service(Destruction).pieces(entity))
        return trigger != "contact" or (explosive.fuse is None and not can_break)

    def _touched(self, event: CollisionBeginEvent) -> None:
        for entity, other in () if event.sensor else (event.entities, event.entities[::-1]):
            explosive = self._app.try_component(entity, Explosive)
            if (
                entity is None
                or explosive is None
                or not self._responds_to(entity, explosive, "contact")
            ):
                continue
            shooter = explosive.shooter
            if not (
                explosive.grace and shooter and other in self._app.search(shooter, where="root")
            ):
                self._go_off(entity, explosive, event.point)

    def _broken(self, event: DestroyedEvent) -> None:
        if event.cause != "lost":
            self._died(event)

    def _died(self, event: DestroyedEvent | DeathEvent) -> None:
        if found := self._despawned.find(event.entity):
            explosive, position = found
            if self._responds_to(event.entity, explosive, "broken"):
                self._go_off(event.entity, explosive, position, event.by)

    def _blasted(self, event: BlastEvent) -> None:
        explosive = self._app.try_component(event.entity, Explosive)
        if explosive and event.damage > 0.1 and self._responds_to(event.entity, explosive, "blast"):
            explosive.fuse = min(
                _CHAIN_DELAY, math.inf if explosive.fuse is None else explosive.fuse
            )
            explosive.shooter = explosive.shooter or (
                event.by if self._app.exists(event.by) else None
            )

    def _go_off(
        self, entity: int, explosive: Explosive, point: Vec2, by: int | None = None
    ) -> None:
        if explosive.spent:
            return
        explosive.spent, by = True, explosive.shooter or by or entity
        destruction = self._app.service(Destruction)
        point = Vec2(*np.clip(point, -LARGEST, LARGEST).tolist())
        tags = self._app.tags(entity) if self._app.exists(entity) else ()
        size = explosive.radius, explosive.damage, explosive.impulse
        destruction.explode(point, *size, shielded=explosive.shielded, by=by, tags=tags)
        if explosive.carve:
            destruction.carve(point, explosive.carve, by=by, tags=tags)
        self._app.emit(_Fireball(point, explosive.radius))
        if self._app.exists(entity) and entity in destruction.pieces(entity):
            destruction.shatter(entity, by=by)
        elif self._app.exists(entity):
            self._app.despawn(entity)

    def _flash(self, point: Vec2, radius: float) -> None:
        particles = self._app.service(Particles)
        if particles.enabled:
            size = min(radius / 2, 200 / self._app.service(Physics).pixels_per_unit)
            style = ParticleSystem(
                lifetime=0.45,
                lifetime_spread=0.5,
                colors=_FIRE,
                alphas=(1, 0.7, 0),
                sizes=(size * 0.6, size),
                size_spread=0.4,
                draw="discs",
                gravity=-0.1,
                cap=1000,
            )
            speeds = self._app.random("particles").standard_normal((28, 2)) * radius * 3.2
            throw_effect(self._app, style, np.tile(point, (28, 1)), speeds, drag=9)
