"""An authority describes its families here, and a mirror keeps its own in step with them."""

from dataclasses import dataclass

from ....ecs import App, Box, Order, Phase
from ....psr import Plain, record_of
from ...fracture import Asset, load_family
from ...fracture.family_data import advance_family, save_as_it_stands
from ..dust import Dust, Puff
from ..model import DamageWatchers, Destructible, Destructibles, Piece, PieceDamage


@dataclass(frozen=True)
class _Scar:
    """The event that tells a mirror as much of a `PieceDamage` as drawing needs."""

    entity: int
    source: int
    regrown: Box | None
    box: Box | None


class MirroredFamilies:
    """Both ends of the mirroring of families, of their damage and of their dust."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._destructibles = app.service(Destructibles)
        self._watchers = app.service(DamageWatchers)
        app.register_event("scar", _Scar)
        app.register_event("puff", Puff)
        if app.simulates:
            self._watchers.add(self._announce)
        else:
            dust = app.service(Dust)
            app.on(_Scar, self._show, order=Order.DESTRUCTION_CATCHES_UP, local=True)
            app.on(Puff, dust.add, local=True)
            app.add_system(
                dust.throw, Phase.INPUT, order=Order.JUST_BEFORE, name="dust", local=True
            )

    def _announce(self, damage: PieceDamage) -> None:
        self._app.mark_changed(damage.entity)
        self._app.emit(_Scar(damage.entity, damage.breakable.source, damage.regrown, damage.box))

    def _show(self, scar: _Scar) -> None:
        if breakable := self._destructibles.breakables.get(scar.source):
            damage = PieceDamage(scar.entity, breakable, regrown=scar.regrown, box=scar.box)
            self._watchers.tell(damage)

    @property
    def sources(self) -> list[int]:
        """These are the ids of all originals of which anything is left."""
        return list(self._destructibles.breakables)

    def describe(self, source: int) -> tuple[Plain, Asset] | None:
        """Returns a family as plain data, and its asset, or None if nothing is left of it."""
        breakable = self._destructibles.breakables.get(source)
        if breakable is None:
            return None
        saved = breakable.save(save_as_it_stands(breakable.family))
        saved["serial"] = breakable.family.id  # A reset gives the same source a new id.
        saved["family"]["joints"] = []  # A mirror needs only those that have become entities.
        return saved, breakable.family.asset

    def follow(self, source: int, saved: Plain, asset: Asset) -> None:
        """Makes a mirror's family what `describe` gave.

        Call it after pieces have gone or changed, and before new ones come.
        """
        destructibles = self._destructibles
        breakable = destructibles.breakables.get(source)
        if breakable is None:
            family = load_family(asset, saved["family"], destructibles.registry)
            settings = record_of(Destructible).decode(saved["settings"])
            breakable = destructibles.new_breakable(source, family, settings)
            destructibles.breakables[source] = breakable
        elif breakable.family.asset.id != asset.id:  # Something has been fused to it.
            breakable.family.release()
            breakable.family = load_family(asset, saved["family"], destructibles.registry)
            breakable.grafts = []
            destructibles.refresh_materials(breakable)
        else:
            advance_family(breakable.family, saved["family"])
        breakable.load(saved)
        if len(breakable.materials) != len(breakable.family.structure.materials):
            destructibles.refresh_materials(breakable)
        breakable.entities = {
            self._app.component(entity, Piece).actor: entity
            for entity in breakable.entities.values()
        }

    def check(self, source: int) -> None:
        """Raises `FractureError` if one of a family's pieces has no actor."""
        breakable = self._destructibles.breakables[source]
        for actor in breakable.entities:
            breakable.family.actor(actor)  # This raises if it is missing.
