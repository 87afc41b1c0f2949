"""From a round of the toolkit's events to pieces, joints, dust and the game's own events."""

from collections.abc import Callable
from itertools import chain, islice

import numpy as np

from ....ecs import App, Box
from ....psr import Vec2
from ... import fracture
from ...geometry import Ints
from ...physics import Body, Collider, Physics, lift_out_of_walls
from ..debris import PieceDamage, process
from ..families import DestructibleIndex
from ..model import (
    Breakable,
    Cause,
    DamageCause,
    DamageCauses,
    DamageQueue,
    DestroyedEvent,
    Piece,
    Shatter,
    SplitEvent,
    Strike,
)
from .flinging import fling
from .part_sharing import Crater
from .scattering import Scatter, undo_bounces
from .splitting import Splitter


class Breaker:
    def __init__(self, app: App, destructibles: DestructibleIndex, queue: DamageQueue) -> None:
        self._queue = queue
        self.watchers: list[Callable[[PieceDamage], object]] = []
        self.ways_out: dict[int, Vec2] = {}
        """For each piece that a blow has just freed, the way out of the hole that it lies in."""
        self._app = app
        self._destructibles = destructibles
        self._piece_damage: list[PieceDamage] = []
        self._splits: list[tuple[Breakable, fracture.SplitEvent]] = []
        self._joint_news: list[tuple[Breakable, fracture.JointEvent]] = []
        self._parted: list[int] = []
        self._regrown: dict[Breakable, None] = {}
        self._announced: list[SplitEvent] = []

    def process(self, breakable: Breakable, cut: Box | None = None) -> None:
        self._app.mark_changed(breakable.source)
        piece_damage, events = process(breakable, cut)
        self._piece_damage += piece_damage
        for event in events:
            if isinstance(event, fracture.SplitEvent):
                self._splits.append((breakable, event))
            else:
                self._joint_news.append((breakable, event))

    def apply(self, causes: DamageCauses, crater: Crater | None = None) -> None:
        """Makes the pieces of all that has been processed. With no blow, nothing is announced."""
        # A game's own system may have despawned something since it was processed.
        piece_damage = [
            damaged for damaged in self._piece_damage if self._app.has(damaged.entity, Piece)
        ]
        splits = [pair for pair in self._splits if _is_still_there(*pair)]
        self._piece_damage, self._splits = [], []
        for damaged in piece_damage:
            damaged.throw_debris(self._destructibles.dust)
        splitters = [(own, split, Splitter(self._app, own, split)) for own, split in splits]
        strikes: dict[int, Strike] = {}
        for breakable, split, splitter in splitters:
            for strike in causes[splitter.entity].strikes if splitter.entity in causes else ():
                if strike.has_snapped or _gave_way(breakable, split, strike.chunk):
                    strikes.setdefault(id(strike.impact), strike)
        if strikes:
            undo_bounces(
                self._app, [own for cause in causes.values() for own in cause.strikes], strikes
            )
        materials, batches = [], []
        for breakable, split, splitter in splitters:
            blow = causes.get(splitter.entity)
            # Asked first, since the family is released if nothing is left of it.
            materials.append((blow and blow.material) or _material_freed(breakable, split))
            if blow and blow.strikes:
                lift_out_of_walls(self._app.service(Physics).body(splitter.entity), breakable.pixel)
            batches.append(splitter.part(blow.cause if blow else None, crater))
        spawned = iter(self._app.spawn_built(chain(*batches)) if any(batches) else ())
        broken_of = {own.entity: own.broken for own in reversed(piece_damage)}
        for (breakable, split, splitter), material, batch in zip(
            splitters, materials, batches, strict=True
        ):
            blow, pieces = (
                causes.get(splitter.entity),
                splitter.finish([*islice(spawned, len(batch))]),
            )
            self._parted.append(splitter.entity)
            if blow is not None:
                broken = broken_of.get(splitter.entity)
                self._scatter(breakable, pieces, blow, strikes, broken, split.parent.anchored)
                self._announce(breakable, split, splitter.entity, pieces, blow, material)
        for own in filter(None, map(self._destructibles.breakables.get, causes)):
            if own.settings.destroyed:
                self._turn_to_rubble(own)
        for damaged in piece_damage:
            breakable = damaged.breakable
            self._destructibles.structures.hurt(breakable.source, damaged.changes_graph)
            if damaged.changes_graph:
                self._destructibles.loose.watch(damaged.entity)
            is_counted = damaged.entity == breakable.source or breakable.settings.islands == "stay"
            if is_counted and damaged.entity in causes:
                self._assess(breakable, causes[damaged.entity])
            self.show(damaged)

    def take_regrown(self) -> list[Breakable]:
        """Those that have had chunks replaced since the last call."""
        regrown, self._regrown = self._regrown, {}
        return list(regrown)

    def show(self, damaged: PieceDamage) -> None:
        if damaged.regrown is not None:
            self._regrown[damaged.breakable] = None
        for watcher in self.watchers:
            watcher(damaged)

    def move_joints(self, quietly: bool = False) -> None:
        """Once all of a tick's splits have their entities."""
        news, self._joint_news = self._joint_news, []
        parted, self._parted = self._parted, []
        self._destructibles.joints.follow(news, quietly)
        for entity in parted:
            self._destructibles.joints.settle_dormant(entity)

    def _scatter(
        self,
        breakable: Breakable,
        pieces: list[int],
        blow: DamageCause,
        strikes: dict[int, Strike],
        broken: Ints | None,
        was_anchored: bool,
    ) -> None:
        if pieces and blow.cause in (Cause.IMPACT, Cause.EXPLOSION, Cause.STRESS):
            scatter = Scatter(self._app, breakable, pieces)
            for strike in blow.strikes:
                if strikes.get(id(strike.impact)) is strike and not strike.has_snapped:
                    scatter.follow_through(strike)
            scatter.unwedge()
            if blow.cause is Cause.STRESS and was_anchored:
                scatter.tip_over(broken)
            self.ways_out.update(dict.fromkeys(pieces[1:], scatter.way_out))

    def _announce(
        self,
        breakable: Breakable,
        split: fracture.SplitEvent,
        entity: int,
        pieces: list[int],
        blow: DamageCause,
        material: str,
    ) -> None:
        came_free = split.parent.anchored and not any(child.anchored for child in split.children)
        if len(split.children) > 1 or (pieces and came_free):
            self._queue.splits += 1
            how = blow.position, material, blow.cause, blow.energy, blow.by
            event = SplitEvent(breakable.source, entity, tuple(pieces), *how)
            self._announced.append(event)
            self._app.emit(event)

    def fling(self, order: Shatter) -> None:
        """Once its split has been applied."""
        splits = (own for own in self._announced if own.entity == order.entity)
        for split in islice(splits, 1):
            fling(self._app, split.pieces, order.speed)

    def strike_the_gone(self) -> None:
        """A crater or the cap may have taken pieces since, and nobody has heard the events yet."""
        while self._announced:
            event = self._announced.pop()
            object.__setattr__(event, "pieces", tuple(filter(self._app.exists, event.pieces)))

    def soundness(self, breakable: Breakable) -> float:
        """Of what still counts as the original."""
        app, own = self._app, breakable.settings
        standing, kept = {}, app.try_component(breakable.source, Piece)
        if own.islands == "stay":
            pieces = breakable.entities.items()
            standing = {actor: e for actor, e in pieces if app.component(e, Body).type == "static"}
        if kept is not None and breakable.entities.get(kept.actor) == breakable.source:
            standing[kept.actor] = breakable.source
        area = sum(app.component(entity, Collider).area for entity in standing.values())
        return breakable.soundness(list(standing), area) if standing else 0.0

    def _assess(self, breakable: Breakable, blow: DamageCause) -> None:
        own = breakable.settings
        own.integrity = min(own.integrity, self.soundness(breakable))
        if own.integrity <= own.destroyed_at:
            self.destroy(breakable, blow)

    def destroy(self, breakable: Breakable, blow: DamageCause) -> None:
        app, own, source = self._app, breakable.settings, breakable.source
        if own.destroyed:
            return
        own.destroyed = True
        app.mark_changed(source)
        app.emit(DestroyedEvent(source, blow.position, own.material or "", blow.cause, blow.by))
        self._turn_to_rubble(breakable)

    def _turn_to_rubble(self, breakable: Breakable) -> None:
        """What is left of a destroyed original is rubble too, from when it is loose."""
        app, source, rubble = self._app, breakable.source, breakable.settings.rubble
        body, piece = app.try_component(source, Body), app.try_component(source, Piece)
        if not (body and piece and body.type == "dynamic"):
            return
        for name, value in rubble.body_fields.items():
            if getattr(body, name) != value:
                setattr(body, name, value)
        if rubble.tags is not None:
            app.set_tags(source, rubble.tags)
        if piece.expires is None:
            piece.expires = rubble.expiry(app)
            app.mark_changed(source)
            self._destructibles.cleanup.add(source, piece)
        self._destructibles.tell_physics([(source, piece)])


def _material_freed(breakable: Breakable, split: fracture.SplitEvent) -> str:
    """That of which the most has come off."""
    freed = split.children[1:] or split.children
    if len(breakable.materials) == 1 or not freed:
        return breakable.material_name(0)
    return breakable.main_material(np.concatenate([actor.chunk_array for actor in freed]))


def _gave_way(breakable: Breakable, split: fracture.SplitEvent, chunk: int) -> bool:
    """Whether the chunk that was struck is no longer part of the main body, or that came free."""
    if split.remainder is None or split.remainder.size == 1:
        return True
    came_free = split.parent.anchored and not split.remainder.anchored
    return came_free or breakable.family.actor_indices[chunk] != split.remainder.index


def _is_still_there(breakable: Breakable, split: fracture.SplitEvent) -> bool:
    if split.parent.index in breakable.entities:
        return True
    for child in split.children:
        if child.alive:
            child.release()
    return False
