"""The `explosive` component: shells, grenades and powder kegs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from ....ecs import LARGEST, App, Handle, Phase, Transform
from ....psr import EntityRef, SceneError, Vec2, fixed_fields, param, state
from ....psr.errors import warn
from ...destruction import BlastEvent, DestroyedEvent, Destructible, Destruction, Piece
from ...materials import MaterialName
from ...physics import Body, CollisionBeginEvent, Physics
from .despawned_components import DespawnedComponents
from .fireball import LARGEST_SCORCH, Fireball, show_fireball, soot_image
from .health import DeathEvent

if TYPE_CHECKING:
    from .... import keywords

_CHAIN_DELAY = 0.12
"""An explosive goes off this many seconds after a blast reaches it."""
_CHAIN_DAMAGE = 0.1
"""A blast must do more damage than this to set an explosive off."""
_SOOT_VARIANTS = 4


@fixed_fields
@dataclass
class Explosive:
    """Makes its entity explode, once.

    The entity is then shattered if it can be, or else despawned.
    """

    radius: float = param(60.0, "The blast reaches this far.", unit="px", above=0, max=LARGEST / 4)
    damage: float = param(
        1.0,
        "The blast does this much damage at its middle, as in `destruction.explode`.",
        min=0,
        max=1e18,
    )
    impulse: float = param(
        400.0,
        "The blast pushes bodies away this hard. A negative value pulls them in.",
        min=-1e18,
        max=1e18,
    )
    carve: float = param(
        0.0, "The explosion digs a crater of this radius.", unit="px", min=0, max=LARGEST / 4
    )
    shielded: bool = param(False, "If this is true, the blast spares what is behind another body.")
    on: tuple[Literal["contact", "broken", "blast", "fire"], ...] | None = param(
        None,
        "These things set it off. By default all four do, but not `contact` if it has a fuse or "
        "can break.",
    )
    fuse: float | None = param(None, "It goes off when this time has run down.", unit="s", min=0)
    shooter: EntityRef = param(None, "This entity is blamed for the damage. A gun fills it in.")
    grace: float = param(0.3, "For this long, touching its shooter does nothing.", unit="s", min=0)
    spent: bool = state(False, "It is true once the explosive has gone off.")
    power: float | None = param(
        None, "A material of greater `hardness` is spared. By default none is.", min=0
    )
    scorch: float = param(
        0.0, "The explosion leaves soot within this radius.", unit="px", min=0, max=LARGEST
    )
    fill: float = param(
        0.0, "The explosion adds a ball of matter of this radius.", unit="px", min=0, max=1e4
    )
    material: MaterialName | None = param(
        None,
        "The ball that `fill` adds is made of this. By default it is of the ground's material.",
    )
    into: EntityRef = param(
        None,
        "This entity gets the ball that `fill` adds. By default the nearest static destructible "
        "does.",
    )
    burnt: float = state(0.0, "The fuse has been burning for this long.", unit="s", min=0)
    ignite: float = param(
        0.0,
        "The explosion lights what burns within this radius.",
        unit="px",
        min=0,
        max=LARGEST / 4,
    )

    if TYPE_CHECKING:  # `spawn` converts the values, so they may be written as in a scene.

        def __init__(
            self, *values: object, **fields: Unpack["keywords.ExplosiveFields"]
        ) -> None: ...


@dataclass(frozen=True)
class FlameEvent:
    """An explosive with `ignite` has gone off. The fire lights what is within its radius."""

    position: Vec2
    radius: float
    by: int | None = None


def _keep_burnt_fuse(_: int, before: Explosive) -> Callable[[Explosive], None]:
    """Returns a reload hook that shortens a newly written fuse by what has burnt already."""
    left = before.fuse
    burnt = before.burnt
    was_burning = not before.spent

    def subtract_burnt(explosive: Explosive) -> None:
        is_written = explosive is not before or explosive.fuse != left
        if is_written and was_burning and explosive.fuse is not None:
            explosive.fuse = max(explosive.fuse - burnt, 0.0)
            explosive.burnt = burnt

    return subtract_burnt


class ExplosiveSystem:
    """Burns fuses, and sets explosives off when they are touched, broken or caught in a blast."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._despawned = DespawnedComponents(app, Explosive)
        self._contacts: Handle | None = None
        app.watch(Explosive, added=self._listen, edited=self._listen, reloading=_keep_burnt_fuse)
        app.add_system(self._burn_fuses, Phase.ACTUATORS, name="fuses")
        app.on(DestroyedEvent, self._on_destroyed)
        app.on(DeathEvent, self._on_broken_or_dead)
        app.on(BlastEvent, self._on_blast)
        app.register_event("fireball", Fireball)
        app.on(Fireball, lambda event: show_fireball(app, event), local=True)

    def _listen(self, entity: int, explosive: Explosive, *_: object) -> None:
        """Starts to follow contacts, if an explosive may need them."""
        if self._contacts is None and self._may_need_contacts(entity, explosive):
            self._contacts = self._app.on(CollisionBeginEvent, self._on_contact)

    def _may_need_contacts(self, entity: int, explosive: Explosive) -> bool:
        """Returns false for what no touch sets off, such as a keg. It errs toward true."""
        if explosive.on is not None:
            return "contact" in explosive.on
        piece = self._app.try_component(entity, Piece)
        return explosive.fuse is None and (piece is None or piece.source != entity)

    def _burn_fuses(self, app: App, dt: float) -> None:
        # Following contacts takes time, so it is done only while an explosive needs them.
        rows = (row[:2] for row in app.query(Explosive, Transform))
        needy = next((row for row in rows if self._may_need_contacts(*row)), None)
        if needy:
            self._listen(*needy)
        elif self._contacts is not None:
            self._contacts.disconnect()
            self._contacts = None
        for entity, explosive, transform in app.query(Explosive, Transform):
            if explosive.grace:
                explosive.grace = max(explosive.grace - dt, 0.0)
            if explosive.fuse is not None and not explosive.spent:
                explosive.fuse = max(explosive.fuse - dt, 0.0)
                explosive.burnt += dt
                if explosive.fuse < 1e-9:
                    self._explode(entity, explosive, transform.world_position)

    def _responds_to(self, entity: int, explosive: Explosive, trigger: str) -> bool:
        """Returns whether the trigger, one of the words in `Explosive.on`, sets it off."""
        if explosive.on is not None:
            return trigger in explosive.on
        can_break = bool(self._app.service(Destruction).pieces(entity))
        return trigger != "contact" or (explosive.fuse is None and not can_break)

    def _on_contact(self, event: CollisionBeginEvent) -> None:
        if event.sensor:
            return
        for entity, other in (event.entities, event.entities[::-1]):
            explosive = self._app.try_component(entity, Explosive)
            if entity is None or explosive is None:
                continue
            if not self._responds_to(entity, explosive, "contact"):
                continue
            spared = explosive.shooter if explosive.grace else None
            if spared and other in self._app.search(spared, where="root"):
                continue
            self._explode(entity, explosive, event.point)

    def _on_destroyed(self, event: DestroyedEvent) -> None:
        if event.cause != "lost":
            self._on_broken_or_dead(event)

    def _on_broken_or_dead(self, event: DestroyedEvent | DeathEvent) -> None:
        if found := self._despawned.find(event.entity):
            explosive, position = found
            if self._responds_to(event.entity, explosive, "broken"):
                self._explode(event.entity, explosive, position, event.by)

    def _on_blast(self, event: BlastEvent) -> None:
        """Lights a short fuse, so that a chain of explosions is seen to travel."""
        explosive = self._app.try_component(event.entity, Explosive)
        if explosive is None or event.damage <= _CHAIN_DAMAGE:
            return
        if not self._responds_to(event.entity, explosive, "blast"):
            return
        if explosive.fuse is None or explosive.fuse > _CHAIN_DELAY:
            explosive.fuse = _CHAIN_DELAY
        if not explosive.shooter and self._app.exists(event.by):
            explosive.shooter = event.by

    def _explode(
        self, entity: int, explosive: Explosive, point: Vec2, by: int | None = None
    ) -> None:
        """Sets the explosive off at the point, unless it is spent. Its entity may be gone."""
        if explosive.spent:
            return
        explosive.spent = True
        by = explosive.shooter or by or entity
        destruction = self._app.service(Destruction)
        point = Vec2(*np.clip(point, -LARGEST, LARGEST).tolist())
        tags = self._app.tags(entity) if self._app.exists(entity) else ()
        destruction.explode(
            point,
            explosive.radius,
            explosive.damage,
            explosive.impulse,
            shielded=explosive.shielded,
            by=by,
            tags=tags,
            power=explosive.power,
        )
        if explosive.carve:
            destruction.carve(point, explosive.carve, by=by, tags=tags, power=explosive.power)
        if explosive.ignite:
            self._app.emit(FlameEvent(point, explosive.ignite, by))
        if explosive.scorch:
            self._scorch(point, explosive.scorch)
        if explosive.fill:
            self._fill(explosive, point, by)
        if explosive.damage or not explosive.fill:
            self._app.emit(Fireball(point, explosive.radius))
        if not self._app.exists(entity):
            return
        if entity in destruction.pieces(entity):
            destruction.shatter(entity, by=by)
        else:
            self._app.despawn(entity)

    def _fill(self, explosive: Explosive, point: Vec2, by: int) -> None:
        """Adds the explosive's ball of matter to the ground."""
        app = self._app
        destruction = app.service(Destruction)
        into = explosive.into if explosive.into is not None else self._ground_near(point)
        if into is not None and app.has(into, Piece):
            area = {"circle": explosive.fill, "at": point}
            try:
                destruction.fill(area, into, explosive.material, by=by)
            except SceneError as error:  # the ball may be too large for the ground's chunks
                warn(f"an explosive could not fill: {error}")

    def _ground_near(self, point: Vec2) -> int | None:
        """Returns the static destructible whose bounds are nearest. The largest wins a tie."""
        app = self._app
        ranked = []
        for entity, _, body in app.query(Destructible, Body):
            box = app.bounds(entity) if body.type == "static" else None
            if box:
                outside = np.maximum(np.subtract(box[:2], point), np.subtract(point, box[2:]))
                distance = math.hypot(*np.maximum(outside, 0))
                area = app.service(Physics).collider(entity).area
                ranked.append((distance, -area, entity))
        if not ranked:
            return None
        _, _, nearest = min(ranked)
        return nearest

    def _scorch(self, point: Vec2, radius: float) -> None:
        """Paints soot around the point."""
        physics = self._app.service(Physics)
        pixels = min(math.ceil(radius * physics.pixels_per_unit), LARGEST_SCORCH)
        half = pixels / physics.pixels_per_unit
        top_left = point - (half, -half if physics.is_y_up(self._app.settings) else half)
        image: Any = soot_image(pixels, self._app.tick % _SOOT_VARIANTS)
        self._app.service(Destruction).paint(image, np.clip(top_left, -LARGEST, LARGEST).tolist())
