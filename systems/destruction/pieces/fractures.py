"""The two values that a hit passes on: what has come apart, and what making its pieces led to."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ....ecs import App, Box
from ....psr import Vec2
from ... import fracture
from ...fracture import WORLD, engine_families
from ...fracture.actor import joined_chunks
from ...fracture.events import ListenerEvent
from ...geometry import box_around_all
from ..model import Breakable, PieceDamage, SplitEvent
from .shard_maker import NewShard


@dataclass
class Fractures:
    """What the toolkit made of the damage that was queued. No entity has changed yet."""

    damage: list[PieceDamage] = field(default_factory=list)
    splits: list[tuple[Breakable, fracture.SplitEvent]] = field(default_factory=list)
    joint_events: list[tuple[Breakable, fracture.JointEvent]] = field(default_factory=list)


@dataclass
class Outcome:
    """What is still to be done once pieces have been made. All of a tick's rounds add to one."""

    joint_events: list[tuple[Breakable, fracture.JointEvent]] = field(default_factory=list)
    """The joints have yet to follow these."""
    parted: list[int] = field(default_factory=list)
    """These entities have split, so the joints within them may have to move too."""
    ways_out: dict[int, Vec2] = field(default_factory=dict)
    """Each piece that a blow has freed gets out of its hole this way."""
    regrown: dict[Breakable, None] = field(default_factory=dict)
    """These have had chunks replaced, and may be worth compacting."""
    split_events: list[SplitEvent] = field(default_factory=list)
    """These wait for the listeners."""
    shards: list[NewShard] = field(default_factory=list)
    """These may still be flung, and are then added to the table of shards."""


def find_fractures(app: App, breakables: Iterable[Breakable], cut: Box | None = None) -> Fractures:
    """Has the toolkit carry out the damage that is queued on some families.

    `cut` lies around what a cut took away, which may be far less than the chunks that it was in.
    """
    fractures = Fractures()
    for breakable in breakables:
        app.mark_changed(breakable.source)
        log = _DamageLog(breakable)
        breakable.family.add_listener(log.hear)
        try:
            events = engine_families.process(breakable.family)
        finally:
            breakable.family.remove_listener(log.hear)
        fractures.damage += log.finish(cut)
        for event in events:
            if isinstance(event, fracture.SplitEvent):
                fractures.splits.append((breakable, event))
            else:
                fractures.joint_events.append((breakable, event))
    return fractures


class _DamageLog:
    """Listens to one family while it is processed, and writes down what happens to each piece."""

    def __init__(self, breakable: Breakable) -> None:
        self._breakable = breakable
        self._by_actor: dict[int, PieceDamage] = {}

    def _damage_of(self, actor: fracture.Actor) -> PieceDamage:
        if actor.index not in self._by_actor:
            entity = self._breakable.entities[actor.index]
            self._by_actor[actor.index] = PieceDamage(entity, self._breakable)
        return self._by_actor[actor.index]

    def hear(self, event: ListenerEvent) -> None:
        """Notes the chunks that one of the toolkit's events has cracked, freed or replaced."""
        family = self._breakable.family
        if isinstance(event, fracture.FractureResults) and len(event.bonds):
            damage = self._damage_of(event.actor)
            far_ends = family.bonds.b[event.bonds]
            damage.chunks += [family.bonds.a[event.bonds], far_ends[far_ends != WORLD]]
            damage.broken = event.bonds[event.bond_health <= 0]
        elif isinstance(event, fracture.SplitEvent):
            damage = self._damage_of(event.parent)
            leaving = event.children if event.remainder is None else event.children[1:]
            if leaving:
                damage.chunks.append(joined_chunks(leaving))
            if event.retired:
                damage.regrown = box_around_all(family.chunks.bounds[list(event.retired)])

    def finish(self, cut: Box | None) -> list[PieceDamage]:
        """Returns the damage to each piece, with the box in which it looks different."""
        bounds = self._breakable.family.chunks.bounds
        for damage in self._by_actor.values():
            boxes = []
            if damage.regrown:
                boxes.append(cut or damage.regrown)
            if any(map(len, damage.chunks)):
                boxes.append(box_around_all(bounds.take(np.concatenate(damage.chunks), axis=0)))
            if boxes:
                damage.box = boxes[0] if len(boxes) == 1 else box_around_all(np.array(boxes))
        return list(self._by_actor.values())
