"""From a round of the toolkit's events to pieces, joints, dust and the game's own events."""

from collections.abc import Callable

from ...ecs import App, Box
from ...psr import Vec2
from .. import fracture
from ..physics import Body, Collider
from .blows import Blow, Blows, Strike
from .breakable import Breakable
from .destructible import Piece
from .events import Cause, DestroyedEvent, SplitEvent
from .inventory import Inventory
from .scattering import Scatter, tip_over, undo_bounce
from .splitting import Splitter
from .wounds import Wound, process


class Breaker:
    def __init__(self, app: App, inventory: Inventory) -> None:
        self.splits = 0
        self.watchers: list[Callable[[Wound], object]] = []
        self.ways_out: dict[int, Vec2] = {}
        """For each piece that a blow has just freed, the way out of the hole that it lies in."""
        self._app = app
        self._inventory = inventory
        self._wounds: list[Wound] = []
        self._splits: list[tuple[Breakable, fracture.SplitEvent]] = []
        self._joint_news: list[tuple[Breakable, fracture.JointEvent]] = []
        self._parted: list[int] = []
        self._announced: list[SplitEvent] = []

    def process(self, breakable: Breakable, cut: Box | None = None) -> None:
        self._app.mark_changed(breakable.source)
        wounds, events = process(breakable, cut)
        self._wounds += wounds
        for event in events:
            if isinstance(event, fracture.SplitEvent):
                self._splits.append((breakable, event))
            else:
                self._joint_news.append((breakable, event))

    def apply(self, blows: Blows) -> None:
        """Makes the pieces of all that has been processed. With no blow, nothing is announced."""
        # A game's own system may have despawned something since it was processed.
        wounds = [wound for wound in self._wounds if self._app.has(wound.entity, Piece)]
        splits = [pair for pair in self._splits if _is_still_there(*pair)]
        self._wounds, self._splits = [], []
        for wound in wounds:
            wound.throw_debris(self._inventory.dust)
        splitters = [(own, split, Splitter(self._app, own, split)) for own, split in splits]
        strikes: dict[int, Strike] = {}
        for breakable, split, splitter in splitters:
            for strike in blows[splitter.entity].strikes if splitter.entity in blows else ():
                if _gave_way(breakable, split, strike.chunk) and id(strike.impact) not in strikes:
                    strikes[id(strike.impact)] = strike
                    undo_bounce(strike)
        for breakable, split, splitter in splitters:
            blow = blows.get(splitter.entity)
            # Asked first, since the family is released if nothing is left of it.
            last = int(split.children[-1].chunk_array[0]) if split.children else 0
            material = breakable.material_name(last)
            pieces = splitter.apply(
                is_cut=blow is not None and blow.cause in (Cause.SLICE, Cause.CARVE)
            )
            self._parted.append(splitter.entity)
            if blow is not None:
                self._scatter(breakable, pieces, blow, strikes)
                if blow.cause is Cause.STRESS and pieces:
                    broken = next(wound.broken for wound in wounds if wound.entity == pieces[0])
                    tip_over(self._app, breakable, pieces, broken)
                self._announce(breakable, split, splitter.entity, pieces, blow, material)
        for wound in wounds:
            breakable = wound.breakable
            self._inventory.straining.hurt(breakable.source, wound.changes_graph)
            if wound.entity == breakable.source and wound.entity in blows:
                self._assess(breakable, blows[wound.entity])
            for watcher in self.watchers:
                watcher(wound)

    def move_joints(self, quietly: bool = False) -> None:
        """Once all of a tick's splits have their entities."""
        news, self._joint_news = self._joint_news, []
        parted, self._parted = self._parted, []
        self._inventory.joints.follow(news, quietly)
        for entity in parted:
            self._inventory.joints.settle_dormant(entity)

    def _scatter(
        self, breakable: Breakable, pieces: list[int], blow: Blow, strikes: dict[int, Strike]
    ) -> None:
        if pieces and blow.cause in (Cause.IMPACT, Cause.EXPLOSION, Cause.STRESS):
            scatter = Scatter(self._app, breakable, pieces)
            for strike in blow.strikes:
                if strikes.get(id(strike.impact)) is strike:
                    scatter.follow_through(strike)
            scatter.unwedge()
            self.ways_out.update(dict.fromkeys(pieces[1:], scatter.way_out))

    def _announce(
        self,
        breakable: Breakable,
        split: fracture.SplitEvent,
        entity: int,
        pieces: list[int],
        blow: Blow,
        material: str,
    ) -> None:
        came_free = split.parent.anchored and not any(child.anchored for child in split.children)
        if len(split.children) > 1 or (pieces and came_free):
            self.splits += 1
            event = SplitEvent(
                breakable.source,
                entity,
                tuple(pieces),
                blow.position,
                material,
                blow.cause,
                blow.energy,
                blow.by,
            )
            self._announced.append(event)
            self._app.emit(event)

    def strike_the_gone(self) -> None:
        """A crater or the cap may have taken pieces since, and nobody has heard the events yet."""
        while self._announced:
            event = self._announced.pop()
            object.__setattr__(event, "pieces", tuple(filter(self._app.exists, event.pieces)))

    def _assess(self, breakable: Breakable, blow: Blow) -> None:
        app, own = self._app, breakable.settings
        piece, collider = (
            app.try_component(breakable.source, Piece),
            app.try_component(breakable.source, Collider),
        )
        left = breakable.soundness(piece.actor, collider.area) if piece and collider else 0.0
        own.integrity = min(own.integrity, left)
        if own.integrity <= own.destroyed_at:
            self.destroy(breakable, blow)

    def destroy(self, breakable: Breakable, blow: Blow) -> None:
        app, own, source = self._app, breakable.settings, breakable.source
        if own.destroyed:
            return
        own.destroyed = True
        app.mark_changed(source)
        app.emit(DestroyedEvent(source, blow.position, own.material or "", blow.cause, blow.by))
        body, piece = app.try_component(source, Body), app.try_component(source, Piece)
        if body and piece and body.type == "dynamic":  # what is left of it is rubble too
            for name, bits in own.rubble.layers.items():
                setattr(body, name, bits)
            piece.expires = own.rubble.expiry(app)
            self._inventory.tidying.add(source, piece)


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
