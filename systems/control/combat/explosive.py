"""The `explosive` component: shells, grenades and powder kegs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ....ecs import LARGEST, App, Handle, Phase, Transform
from ....psr import EntityRef, SceneError, Vec2, fixed_fields, param, state
from ....psr.errors import warn
from ...destruction import BlastEvent, DestroyedEvent, Destructible, Destruction, Piece
from ...materials import MaterialName
from ...physics import Body, CollisionBeginEvent, Physics
from .despawned_components import DespawnedComponents
from .fireball import LARGEST_SCORCH, Fireball, show, soot
from .health import DeathEvent

_CHAIN_DELAY = 0.12


@fixed_fields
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
    power: float | None = param(None, "A material of greater `hardness` is spared.", min=0)
    scorch: float = param(
        0.0, "The radius of the soot that it leaves.", unit="px", min=0, max=LARGEST
    )
    fill: float = param(
        0.0, "The radius of the ball of matter that it adds.", unit="px", min=0, max=1e4
    )
    material: MaterialName | None = param(None, "Of that ball. By default the ground's own.")
    into: EntityRef = param(None, "What gets that ball. By default the nearest fixed destructible.")
    burnt: float = state(0.0, "How long its fuse has been burning.", unit="s", min=0)


def _keep_burnt_fuse(_: int, before: Explosive) -> Callable[[Explosive], None]:
    """A fuse that a reload writes is shorter by what has burnt already."""
    left, burnt, was_burning = before.fuse, before.burnt, not before.spent

    def subtract_burnt(explosive: Explosive) -> None:
        is_written = explosive is not before or explosive.fuse != left
        if is_written and was_burning and explosive.fuse is not None:
            explosive.fuse = max(explosive.fuse - burnt, 0.0)
            explosive.burnt = burnt

    return subtract_burnt


class Explosives:
    def __init__(self, app: App) -> None:
        self._app = app
        self._despawned = DespawnedComponents(app, Explosive)
        self._count = 0
        self._contacts: Handle | None = None
        app.watch(Explosive, added=self._added, removed=self._removed, reloading=_keep_burnt_fuse)
        app.add_system(self._burn_fuses, Phase.ACTUATORS, name="fuses")
        app.on(DestroyedEvent, self._broken)
        app.on(DeathEvent, self._died)
        app.on(BlastEvent, self._blasted)
        app.register_event("fireball", Fireball)
        app.on(Fireball, lambda event: show(app, event), local=True)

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
                explosive.burnt += dt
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
        power = explosive.power
        destruction.explode(
            point, *size, shielded=explosive.shielded, by=by, tags=tags, power=power
        )
        if explosive.carve:
            destruction.carve(point, explosive.carve, by=by, tags=tags, power=power)
        if explosive.scorch:
            self._scorch(point, explosive.scorch)
        if explosive.fill:
            self._fill(explosive, point, by)
        if explosive.damage or not explosive.fill:
            self._app.emit(Fireball(point, explosive.radius))
        if self._app.exists(entity) and entity in destruction.pieces(entity):
            destruction.shatter(entity, by=by)
        elif self._app.exists(entity):
            self._app.despawn(entity)

    def _fill(self, explosive: Explosive, point: Vec2, by: int) -> None:
        app, destruction = self._app, self._app.service(Destruction)
        into = explosive.into if explosive.into is not None else self._ground_near(point)
        if into is not None and app.has(into, Piece):
            area = {"circle": explosive.fill, "at": point}
            try:
                destruction.fill(area, into, explosive.material, by=by)
            except SceneError as error:  # it may be too large for that one's chunks
                warn(f"an explosive could not fill: {error}")

    def _ground_near(self, point: Vec2) -> int | None:
        """The nearest original that is fixed, by its bounds."""
        app, gaps = self._app, []
        for entity, _, body in app.query(Destructible, Body):
            if body.type == "static" and (box := app.bounds(entity)):
                off = np.maximum(np.subtract(box[:2], point), np.subtract(point, box[2:]))
                area = app.service(Physics).collider(entity).area
                gaps.append((math.hypot(*np.maximum(off, 0)), -area, entity))
        return min(gaps)[2] if gaps else None

    def _scorch(self, point: Vec2, radius: float) -> None:
        physics = self._app.service(Physics)
        pixels = min(math.ceil(radius * physics.pixels_per_unit), LARGEST_SCORCH)
        half = pixels / physics.pixels_per_unit
        corner = point - (half, -half if physics.is_y_up(self._app.settings) else half)
        image: Any = soot(pixels, self._app.tick % 4)
        self._app.service(Destruction).paint(image, np.clip(corner, -LARGEST, LARGEST).tolist())
