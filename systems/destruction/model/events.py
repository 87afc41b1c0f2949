"""What a game hears of destruction, and what those who draw or mirror a piece hear."""

import enum
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from ....ecs import Box
from ....psr import Plain, Vec2
from ....psr.scalars import String
from ...geometry import Ints, Ring
from .breakable import Breakable


class Cause(enum.StrEnum):
    """Says what did the damage."""

    IMPACT = "impact"
    EXPLOSION = "explosion"
    SHATTER = "shatter"
    SLICE = "slice"
    CARVE = "carve"
    STRESS = "stress"
    LOST = "lost"
    """It left the world's bounds."""
    UNDERMINED = "undermined"
    """What its anchors stood on has gone."""
    FIRE = "fire"


_STOCK_CAUSES = {cause.value: cause for cause in Cause}


class _CauseKind(String):
    """The kind of a field that holds a `Cause`, or the word that a plugin has for its own."""

    def decode(self, data: Plain) -> Any:
        """Returns the stock cause that a word stands for, or else the word."""
        return _STOCK_CAUSES.get(data, data)

    def encode(self, value: Any) -> Plain:
        """Returns a cause as plain text."""
        return str(value)


AnyCause = Annotated[Cause | str, _CauseKind()]


@dataclass(frozen=True)
class SplitEvent:
    """Something has come apart, or come loose from its anchors."""

    source: int
    """This is the original destructible."""
    entity: int
    """This piece split. Its anchored or heaviest part is still that entity."""
    pieces: tuple[int, ...]
    """These parts are still there at the end of the tick, `entity` first."""
    position: Vec2
    material: str
    cause: AnyCause
    strength: float
    """The broken bonds could take this much energy, as a material's `toughness` counts it."""
    by: int | None = None
    """This entity struck it."""

    @property
    def entities(self) -> tuple[int, ...]:
        """A listener's `entity` or `tag` may match either of these."""
        return self.source, self.entity


@dataclass(frozen=True)
class CutEvent:
    """A slice, a crater or `remove_chunks` has gone into something, even if that stays whole."""

    source: int
    entity: int
    position: Vec2
    material: str
    cause: AnyCause
    strength: float
    by: int | None = None
    removed: dict[str, float] = field(default_factory=dict, hash=False)
    """It took this area of each material. A slice takes none."""

    @property
    def entities(self) -> tuple[int, ...]:
        """A listener's `entity` or `tag` may match either of these."""
        return self.source, self.entity


@dataclass(frozen=True)
class FillEvent:
    """A fill, a repair or a pile of soil has added matter to something."""

    source: int
    entity: int
    position: Vec2
    added: dict[str, float] = field(hash=False)
    """This area of each material is new."""
    by: int | None = None

    @property
    def entities(self) -> tuple[int, ...]:
        """A listener's `entity` or `tag` may match either of these."""
        return self.source, self.entity


@dataclass(frozen=True)
class BuriedEvent:
    """New matter has come up against a body that is not rubble, above its middle."""

    entity: int | None
    """It is None for a host's own body."""
    source: int
    """The matter belongs to this original destructible."""
    position: Vec2
    """This is the body's middle."""
    by: int | None = None


@dataclass(frozen=True)
class DestroyedEvent:
    """An original's integrity has fallen to its `destroyed_at`. It is sent once."""

    entity: int
    position: Vec2
    material: str
    cause: AnyCause
    by: int | None = None


@dataclass(frozen=True)
class UnmountedEvent:
    """A child has lost the matter that it was on, and is no longer that thing's child."""

    entity: int
    """This is the child."""
    parent: int
    """It was on this entity."""
    position: Vec2
    falls: bool
    """It has a body now. If not, it is despawned once the listeners have heard of it."""
    by: int | None = None


@dataclass(frozen=True)
class ExplosionEvent:
    """An explosion has gone off. `by` is the entity to blame."""

    position: Vec2
    radius: float
    by: int | None


@dataclass(frozen=True)
class BlastEvent:
    """An explosion has reached an entity that has a body and is not rubble."""

    entity: int
    damage: float
    """This much of the explosion's damage is left at the entity."""
    by: int | None


@dataclass
class PieceDamage:
    """What one round of damage did to one piece. `DamageWatchers` reports these."""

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
    hole: Ring | None = None
    """If it has lost only what was in one plain hole, this is that hole, in its own frame."""
    is_cut: bool = False
    """It is true if a slice or a crater replaced the chunks, and so no matter has come."""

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
