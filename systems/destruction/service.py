"""`engine.destruction`: queued damage, and the three phases that turn it into pieces."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...ecs import App, Box, Transform
from ...psr import Plain, Point, SceneError, Vec2, record_of
from .. import fracture
from ..fracture import ActorGraph, Family
from ..physics import Collider, Physics
from .blasting import Explosion, blast, push
from .blows import Blow, Blows
from .breakable import Breakable
from .crushing import crush
from .destructible import Piece
from .events import Cause, SplitEvent
from .inventory import Inventory
from .scattering import Scatter, undo_bounce
from .splitting import Splitter
from .wounds import Wound, process


class Destruction:
    def __init__(self, app: App) -> None:
        self.splits = 0
        """Since tick 0."""
        self._app = app
        self._physics = app.service(Physics)
        self._inventory = Inventory(app)
        self._explosions: list[Explosion] = []
        self._shatters: list[int] = []
        self._blows = Blows()
        self._damaged: set[int] = set()
        self._pushes: list[Explosion] = []
        self._news: list[tuple[Breakable, Any]] = []
        self._wounds: list[Wound] = []
        self._watchers: list[Callable[[int, Breakable, Box, bool], object]] = []

    def on_damage(self, watcher: Callable[[int, Breakable, Box, bool], object]) -> None:
        """For drawing: tells of each piece that has cracked or lost chunks, the box in its asset's
        frame where that was, and whether chunks were replaced there."""
        self._watchers.append(watcher)

    def explode(
        self, point: Point, radius: float, damage: float = 1.0, impulse: float = 0.0
    ) -> None:
        """Queues damage and a push that fall off toward `radius`. Raises `SceneError`."""
        given = {"point": point, "radius": radius, "damage": damage, "impulse": impulse}
        self._explosions.append(record_of(Explosion).parse(given))

    def shatter(self, entity: int) -> None:
        """Queues the breaking of every bond of a destructible or a piece."""
        self._piece(entity)
        self._shatters.append(entity)

    def pieces(self, entity: int) -> list[int]:
        """The living entities that came from the same destructible, that one included."""
        piece = self._app.try_component(entity, Piece)
        breakable = self._inventory.breakables.get(entity if piece is None else piece.source)
        return sorted(breakable.entities.values()) if breakable else []

    def family(self, entity: int) -> Family:
        """The toolkit's family behind a destructible or a piece, to read."""
        return self.breakable(entity).family

    def breakable(self, entity: int) -> Breakable:
        return self._inventory.breakables[self._piece(entity).source]

    def _piece(self, entity: int) -> Piece:
        piece = self._app.try_component(entity, Piece)
        if piece is None:
            raise SceneError(f"entity '{self._app.path(entity)}' is not destructible")
        return piece

    def _record(self, entity: int, piece: Piece, blow: Blow | None) -> None:
        if blow is not None:
            self._blows.record(entity, blow)
            self._damaged.add(piece.source)

    def deal_damage(self, app: App, _: float) -> None:
        breakables = self._inventory.breakables
        for impact in self._physics.impacts:
            pieces = [app.try_component(entity, Piece) for entity in impact.entities]
            energy = impact.energy / (2 if all(pieces) else 1)
            for side, (entity, piece) in enumerate(zip(impact.entities, pieces, strict=True)):
                if entity is not None and piece is not None:
                    self._record(
                        entity, piece, crush(breakables[piece.source], piece, impact, side, energy)
                    )
        self._pushes, self._explosions = self._explosions, []
        for explosion in self._pushes:
            near = self._physics.near(explosion.point, explosion.radius) if explosion.damage else []
            for body, nearest, _distance in near:
                entity = self._physics.entity_of(body)
                if entity is not None and (piece := app.try_component(entity, Piece)):
                    self._record(
                        entity,
                        piece,
                        blast(explosion, breakables[piece.source], piece, body, nearest),
                    )
        shatters, self._shatters = self._shatters, []
        for entity in shatters:
            if piece := app.try_component(entity, Piece):
                self._record(entity, piece, self._shatter(entity, piece))

    def _shatter(self, entity: int, piece: Piece) -> Blow:
        breakable = self._inventory.breakables[piece.source]
        family = breakable.family
        actor = family.actor(piece.actor)
        bonds = ActorGraph(actor).intact_bonds()
        energies = breakable.bond_energies(bonds) * family.bond_healths[bonds]
        family.damage_bonds(bonds, family.bond_healths[bonds])
        family.separate()
        if actor.size == 1 and not actor.anchored:
            family.damage_chunk(actor.chunks[0], family.chunk_health(actor.chunks[0]))
        return Blow(
            Cause.SHATTER, self._middle(entity), float(energies[np.isfinite(energies)].sum())
        )

    def _middle(self, entity: int) -> Vec2:
        center = self._app.component(entity, Collider).center
        return self._app.component(entity, Transform).to_world(center)

    def fracture(self, _: App, __: float) -> None:
        damaged, self._damaged = sorted(self._damaged), set()
        for breakable in filter(None, map(self._inventory.breakables.get, damaged)):
            wounds, events = process(breakable)
            self._wounds += wounds
            self._news += [(breakable, event) for event in events]

    def make_pieces(self, _: App, __: float) -> None:
        news, self._news = self._news, []
        blows, self._blows = self._blows, Blows()
        wounds, self._wounds = self._wounds, []
        for wound in wounds:
            wound.throw_debris(self._app)
        if news:
            self._apply(news, blows)
        for wound in wounds:
            for watcher in self._watchers:
                watcher(wound.entity, wound.breakable, wound.box, wound.regrown)
        for explosion in self._pushes:
            if explosion.impulse:
                push(explosion, self._physics)
        self._pushes = []

    def part_regions(self, entity: int) -> None:
        """Regions that are jointed, not bonded, are bodies of their own from the start."""
        breakable = self.breakable(entity)
        if breakable.family.asset.joints and not self._app.restoring:
            breakable.family.separate()
            self._apply([(breakable, event) for event in breakable.family.process()], None)

    def _apply(self, news: list[tuple[Breakable, Any]], blows: Blows | None) -> None:
        splitters = [
            (breakable, split, Splitter(self._app, breakable, split))
            for breakable, split in news
            if isinstance(split, fracture.SplitEvent) and split.parent.index in breakable.entities
        ]
        strikes = {}
        for breakable, split, splitter in splitters:
            blow = blows.get(splitter.entity) if blows else None
            for strike in blow.strikes if blow else ():
                if _gave_way(breakable, split, strike.chunk) and id(strike.impact) not in strikes:
                    strikes[id(strike.impact)] = strike
                    undo_bounce(strike)
        for breakable, split, splitter in splitters:
            position = self._middle(splitter.entity)
            pieces = splitter.apply()
            if blows is None or not pieces:
                continue
            blow = blows.get(splitter.entity) or Blow(Cause.OTHER, position, 0.0)
            if blow.cause in (Cause.IMPACT, Cause.EXPLOSION):
                scatter = Scatter(self._app, breakable, pieces)
                for strike in blow.strikes:
                    if strikes.get(id(strike.impact)) is strike:
                        scatter.follow_through(strike)
                scatter.unwedge()
            self.splits += 1
            material = breakable.material_name(
                split.children[-1].chunks[0] if len(pieces) > 1 else 0
            )
            self._app.emit(
                SplitEvent(
                    breakable.source,
                    splitter.entity,
                    tuple(pieces),
                    blow.position,
                    material,
                    blow.cause,
                    blow.energy,
                    blow.by,
                )
            )
        joints = self._inventory.joints
        joints.follow(
            ((b, e) for b, e in news if isinstance(e, fracture.JointEvent)), blows is None
        )
        for _, _, splitter in splitters:
            joints.settle_dormant(splitter.entity)

    def save(self) -> Plain:
        return {
            "splits": self.splits,
            "explosions": [record_of(Explosion).encode(each) for each in self._explosions],
            "shatters": list(self._shatters),
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        explosions = [record_of(Explosion).decode(each) for each in data["explosions"]]

        def commit() -> None:
            self.splits, self._explosions = data["splits"], explosions
            self._shatters = list(data["shatters"])

        return commit

    def clear(self) -> None:
        self.splits, self._explosions, self._shatters = 0, [], []


def _gave_way(breakable: Breakable, split: fracture.SplitEvent, chunk: int) -> bool:
    """Whether the chunk that was struck is no longer part of the main body, or that came free."""
    if split.remainder is None or split.remainder.size == 1:
        return True
    came_free = split.parent.anchored and not split.remainder.anchored
    return came_free or breakable.family.actor_indices[chunk] != split.remainder.index
