"""Families as an authority describes them, and as a mirror keeps them in step."""

from collections.abc import Callable
from dataclasses import dataclass

from ....ecs import App, Box, Order, Phase
from ....psr import Plain, record_of
from ...fracture import Asset, load_family
from ...fracture.family_data import advance_family, save_as_it_stands
from ..debris import PieceDamage, Puff
from ..model import Destructible, Piece
from .destructible_index import DestructibleIndex


@dataclass(frozen=True)
class _MirroredDamage:
    """What drawing needs of a `PieceDamage`."""

    entity: int
    source: int
    regrown: Box | None
    box: Box | None


class MirroredFamilies:
    def __init__(
        self,
        app: App,
        destructibles: DestructibleIndex,
        watchers: list[Callable[[PieceDamage], object]],
    ) -> None:
        self._app = app
        self._destructibles = destructibles
        self._watchers = watchers
        app.register_event("scar", _MirroredDamage)
        app.register_event("puff", Puff)
        if app.simulates:
            watchers.append(self._announce)
        else:
            app.on(_MirroredDamage, self._show, order=Order.DESTRUCTION_CATCHES_UP, local=True)
            app.on(Puff, destructibles.dust.add, local=True)
            app.add_system(
                destructibles.dust.throw,
                Phase.INPUT,
                order=Order.JUST_BEFORE,
                name="dust",
                local=True,
            )

    def _announce(self, damaged: PieceDamage) -> None:
        self._app.mark_changed(damaged.entity)
        self._app.emit(
            _MirroredDamage(damaged.entity, damaged.breakable.source, damaged.regrown, damaged.box)
        )

    def _show(self, scar: _MirroredDamage) -> None:
        if breakable := self._destructibles.breakables.get(scar.source):
            for watcher in self._watchers:
                watcher(PieceDamage(scar.entity, breakable, regrown=scar.regrown, box=scar.box))

    @property
    def sources(self) -> list[int]:
        return list(self._destructibles.breakables)

    def describe(self, source: int) -> tuple[Plain, Asset] | None:
        """None if nothing is left of it. A reset gives it another `serial`."""
        breakable = self._destructibles.breakables.get(source)
        if breakable is None:
            return None
        saved = breakable.save(save_as_it_stands(breakable.family)) | {
            "serial": breakable.family.id
        }
        saved["family"]["joints"] = []  # a mirror needs only those that have become entities
        return saved, breakable.family.asset

    def follow(self, source: int, saved: Plain, asset: Asset) -> None:
        """Call it once pieces have gone or changed, and before new ones come."""
        destructibles = self._destructibles
        if (breakable := destructibles.breakables.get(source)) is None:
            family = load_family(asset, saved["family"], destructibles.registry)
            settings = record_of(Destructible).decode(saved["settings"])
            breakable = destructibles.breakables[source] = destructibles.breakable(
                source, family, settings
            )
        elif breakable.family.asset.id != asset.id:  # something has been fused to it
            breakable.family.release()
            breakable.family = load_family(asset, saved["family"], destructibles.registry)
            breakable.grafts = []
            destructibles.take_in(breakable)
        else:
            advance_family(breakable.family, saved["family"])
        breakable.load(saved)
        if len(breakable.materials) != len(breakable.family.structure.materials):
            destructibles.take_in(breakable)
        pieces = breakable.entities.values()
        breakable.entities = {self._app.component(each, Piece).actor: each for each in pieces}

    def check(self, source: int) -> None:
        """Raises `FractureError` if a piece has no actor."""
        breakable = self._destructibles.breakables[source]
        for actor in breakable.entities:
            breakable.family.actor(actor)
