"""Tells those who draw or mirror a piece that it looks different."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ....ecs import Box
from ...geometry import Ints
from ..model import Breakable


@dataclass
class PieceDamage:
    """What one round of damage did to one piece. `Destruction.on_damage` reports these."""

    entity: int
    breakable: Breakable
    chunks: list[Ints] = field(default_factory=list)
    """These chunks have cracked or left."""
    broken: Ints | None = None
    """These bonds have broken."""
    regrown: Box | None = None
    """This box, in the asset's frame, lies around the chunks that were replaced."""
    box: Box | None = None
    """This box lies around all that looks different."""

    @property
    def changes_graph(self) -> bool:
        """It is true if any bond has broken or any chunk has been replaced."""
        return self.regrown is not None or self.broken is None or len(self.broken) > 0


class DamageWatchers:
    """The functions that want to hear of each `PieceDamage`."""

    def __init__(self) -> None:
        self._watchers: list[Callable[[PieceDamage], object]] = []

    def add(self, watcher: Callable[[PieceDamage], object]) -> None:
        """Has a function called for all later damage."""
        self._watchers.append(watcher)

    def tell(self, damage: PieceDamage) -> None:
        """Calls them all."""
        for watcher in self._watchers:
            watcher(damage)
