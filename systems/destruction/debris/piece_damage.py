"""What one round of damage did to each piece, for its dust and for drawing it again."""

from dataclasses import dataclass, field

import numpy as np

from ....ecs import Box
from ... import fracture
from ...fracture import WORLD, engine_families
from ...fracture.actor import joined_chunks
from ...fracture.events import Event, ListenerEvent
from ...geometry import Floats, Ints
from ..model import Breakable
from .dust import Dust


@dataclass
class PieceDamage:
    """What one round of damage did to one piece. See `Destruction.on_damage`."""

    entity: int
    breakable: Breakable
    chunks: list[Ints] = field(default_factory=list)
    """Those that have cracked or left."""
    broken: Ints | None = None
    regrown: Box | None = None
    """Around the chunks that were replaced, in the asset's frame."""
    box: Box | None = None
    """Around all that looks different."""

    @property
    def changes_graph(self) -> bool:
        """Whether any bond has broken or any chunk has been replaced."""
        return self.regrown is not None or self.broken is None or len(self.broken) > 0

    def throw_debris(self, dust: Dust) -> None:
        """Before the split is applied, while the piece's frame is still the bonds'."""
        if self.broken is not None and len(self.broken):
            dust.along_bonds(self.breakable, self.broken, self.entity)


def _around(boxes: Floats) -> Box:
    (left, top, _, _), (_, _, right, bottom) = (
        np.minimum.reduce(boxes).tolist(),
        np.maximum.reduce(boxes).tolist(),
    )
    return left, top, right, bottom


def process(breakable: Breakable, cut: Box | None) -> tuple[list[PieceDamage], list[Event]]:
    """`cut` is around what a cut took away, which may be far less than the chunks it was in."""
    family = breakable.family
    piece_damage: dict[int, PieceDamage] = {}

    def damage_of(actor: fracture.Actor) -> PieceDamage:
        return piece_damage.setdefault(
            actor.index, PieceDamage(breakable.entities[actor.index], breakable)
        )

    def hear(event: ListenerEvent) -> None:
        if isinstance(event, fracture.FractureResults) and len(event.bonds):
            damaged, far = damage_of(event.actor), family.bonds.b[event.bonds]
            damaged.chunks += [family.bonds.a[event.bonds], far[far != WORLD]]
            damaged.broken = event.bonds[event.bond_health <= 0]
        elif isinstance(event, fracture.SplitEvent):
            damaged = damage_of(event.parent)
            left = event.children if event.remainder is None else event.children[1:]
            if left:
                damaged.chunks.append(joined_chunks(left))
            if event.retired:
                damaged.regrown = _around(family.chunks.bounds[list(event.retired)])

    family.add_listener(hear)
    try:
        events = engine_families.process(family)
    finally:
        family.remove_listener(hear)
    for damaged in piece_damage.values():
        boxes = [cut or damaged.regrown] if damaged.regrown else []
        if any(map(len, damaged.chunks)):
            boxes.append(_around(family.chunks.bounds.take(np.concatenate(damaged.chunks), axis=0)))
        damaged.box = _around(np.array(boxes)) if len(boxes) > 1 else next(iter(boxes), None)
    return list(piece_damage.values()), events
