"""The index of all destructibles in the world."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ....ecs import App
from ....psr.fields import state
from ....psr.kinds import Summary
from ...fracture import Family
from ...fracture.engine_families import EngineRegistry
from ...materials import Material
from ...physics import Physics, PieceTraits
from .breakable import Breakable
from .destructible import Destructible, Piece


@dataclass
class Families:
    """The world's `shardkit_destructibles`, which shows the index to paths and the inspector."""

    breakables: dict[int, Annotated[Breakable, Summary("a family", Breakable.summary)]] = state(
        {}, "It maps the id of each original destructible to its pieces and its integrity."
    )


class Destructibles:
    """Finds the `Breakable` behind an entity, and makes new ones."""

    def __init__(self, app: App) -> None:
        self.repository = Families()
        self.breakables = self.repository.breakables
        """It maps the id of each original to its `Breakable`, while any piece of that is left."""
        self.inherited: list[type] = []
        """A new piece gets a copy of its parent's component of each of these classes."""
        self._app = app
        self._physics = app.service(Physics)
        self._pixel = 0.0
        self.registry = self.new_registry()
        """The toolkit's registry has every family in the index."""

    def new_registry(self) -> EngineRegistry:
        """Returns an empty registry for a new world.

        No recorded call stands for damage that a host queues on a family, so a recording is told
        to start afresh when that happens.
        """
        return EngineRegistry(self._app.poses.journal.cut)

    def of(self, entity: int) -> Breakable:
        """Returns the `Breakable` that an entity is a piece of."""
        return self.breakables[self._app.component(entity, Piece).source]

    def new_breakable(self, source: int, family: Family, settings: Destructible) -> Breakable:
        """Returns a `Breakable` that is not in the index yet."""
        pixel = 1 / self._physics.pixels_per_unit
        return Breakable(source, family, settings, self.materials_of(family, settings), pixel)

    def materials_of(self, family: Family, settings: Destructible) -> list[Material]:
        """Returns the present definitions of a family's materials."""
        names = [name or settings.material or "" for name in family.structure.materials]
        return [self._physics.material(name) for name in names]

    def refresh_materials(self, breakable: Breakable) -> None:
        """Brings up to date a `Breakable` that has been given another family or material."""
        breakable.use_materials(self.materials_of(breakable.family, breakable.settings))
        breakable.measure_chunks()

    def follow_scale(self, *_: object) -> None:
        """Tells every destructible if the game has changed `pixels_per_unit`."""
        pixel = 1 / self._physics.pixels_per_unit
        if pixel != self._pixel:
            self._pixel = pixel
            for breakable in self.breakables.values():
                breakable.pixel = pixel

    def tell_physics(self, pieces: list[tuple[int, Piece]]) -> None:
        """Tells the physics which bodies are rubble, and at what speed each of them breaks."""
        traits = {}
        for source, has_left in {(piece.source, e != piece.source) for e, piece in pieces}:
            settings = self.breakables[source].settings
            is_rubble = has_left or settings.destroyed
            traits[source, has_left] = PieceTraits(is_rubble, settings.break_speed)
        notes = ((entity, traits[piece.source, entity != piece.source]) for entity, piece in pieces)
        self._physics.core.note_pieces(notes)


def tags_of(app: App, entity: int | None) -> frozenset[str]:
    """Returns an entity's tags. A piece has those of its original too."""
    return frozenset(tag for _, tags in names_and_tags(app, entity) for tag in tags)


def names_and_tags(
    app: App, entity: int | None
) -> Iterator[tuple[str | None, frozenset[str] | tuple[str, ...]]]:
    """Yields the name and the tags of an entity, and of its original even if that has gone."""
    if entity and app.exists(entity):
        yield app.name(entity), app.tags(entity)
    piece = app.try_component(entity, Piece)
    if piece is None:
        return
    if app.exists(piece.source):
        yield app.name(piece.source), app.tags(piece.source)
        return
    breakable = app.service(Destructibles).breakables.get(piece.source)
    if breakable is not None and breakable.names is not None:
        yield breakable.names
