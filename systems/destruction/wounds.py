"""What one round of damage did to each piece, for its dust and for drawing it again."""

from dataclasses import dataclass, field

import numpy as np

from ...ecs import App, Box
from .. import fracture
from ..fracture import WORLD
from ..fracture.events import Event, ListenerEvent
from ..geometry import Ints
from .breakable import Breakable
from .dust import throw_along_bonds


@dataclass
class Wound:
    entity: int
    breakable: Breakable
    chunks: list[Ints] = field(default_factory=list)
    """Those that have cracked, left or been replaced."""
    broken: Ints | None = None
    regrown: bool = False
    box: Box = (0, 0, 0, 0)
    """Around `chunks`, in the asset's frame."""

    @property
    def changes_graph(self) -> bool:
        return self.regrown or self.broken is None or len(self.broken) > 0

    def throw_debris(self, app: App) -> None:
        """Before the split is applied, while the piece's frame is still the bonds'."""
        if self.broken is not None and len(self.broken):
            throw_along_bonds(app, self.breakable, self.broken, self.entity)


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
    real = [wound for wound in wounds.values() if any(map(len, wound.chunks))]
    for wound in real:
        bounds = family.chunks.bounds[np.concatenate(wound.chunks)]
        wound.box = (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())
    return real, events
