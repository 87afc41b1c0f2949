"""What one round of damage did to each piece, for its dust and for drawing it again."""

from dataclasses import dataclass, field

import numpy as np

from ...ecs import App, Box
from .. import fracture
from ..fracture import WORLD
from ..fracture.events import Event, ListenerEvent
from ..geometry import Ints
from ..images import Images, Sprite
from ..physics import Physics
from .breakable import Breakable
from .destructible import Piece
from .dust import throw_along_bonds


@dataclass
class Wound:
    entity: int
    breakable: Breakable
    chunks: list[Ints] = field(default_factory=list)
    """Those that have cracked, left or been replaced."""
    broken: Ints | None = None
    regrown: bool = False

    @property
    def box(self) -> Box:
        bounds = self.breakable.family.chunks.bounds[np.concatenate(self.chunks)]
        return (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())

    def throw_debris(self, app: App) -> None:
        """Before the split is applied, while the piece's frame is still the bonds'."""
        piece, sprite = (
            app.try_component(self.entity, Piece),
            app.try_component(self.entity, Sprite),
        )
        if piece is not None and self.broken is not None and len(self.broken):
            body = app.service(Physics).body(self.entity)
            color = app.service(Images).color(sprite, app.root) if sprite else None
            throw_along_bonds(app, self.breakable, self.broken, body, piece.origin, color)


def process(breakable: Breakable) -> tuple[list[Wound], list[Event]]:
    family = breakable.family
    wounds: dict[int, Wound] = {}

    def wound_of(actor: fracture.Actor) -> Wound:
        return wounds.setdefault(actor.index, Wound(breakable.entities[actor.index], breakable))

    def hear(event: ListenerEvent) -> None:
        if isinstance(event, fracture.FractureResults) and len(event.bonds):
            wound, far = wound_of(event.actor), family.bonds.b[event.bonds]
            wound.chunks += [family.bonds.a[event.bonds], far[far != WORLD]]
            wound.broken = event.bonds[event.bond_health <= 0]
        elif isinstance(event, fracture.SplitEvent):
            wound = wound_of(event.parent)
            left = event.children if event.remainder is None else event.children[1:]
            wound.chunks += [np.array(event.retired, np.int64), *(a.chunk_array for a in left)]
            wound.regrown = bool(event.retired)

    family.add_listener(hear)
    try:
        events = family.process()
    finally:
        family.remove_listener(hear)
    return [wound for wound in wounds.values() if any(map(len, wound.chunks))], events
