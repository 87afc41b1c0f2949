"""Families as an authority describes them, and as a mirror keeps them in step."""

from collections.abc import Callable
from dataclasses import dataclass

from ...ecs import App, Box, Phase
from ...psr import Plain, record_of
from ..fracture import Asset, load_family, save_family
from ..fracture.family_data import advance_family
from .destructible import Destructible, Piece
from .dust import Puff
from .inventory import Inventory
from .wounds import Wound


@dataclass(frozen=True)
class _Scar:
    """What drawing needs of a `Wound`."""

    entity: int
    source: int
    regrown: Box | None
    box: Box | None


class MirroredFamilies:
    def __init__(
        self, app: App, inventory: Inventory, watchers: list[Callable[[Wound], object]]
    ) -> None:
        self._app = app
        self._inventory = inventory
        self._watchers = watchers
        app.register_event("scar", _Scar)
        app.register_event("puff", Puff)
        if app.simulates:
            watchers.append(self._announce)
        else:
            app.on(_Scar, self._show, order=-100, local=True)
            app.on(Puff, inventory.dust.add, local=True)
            app.add_system(
                lambda *_: inventory.dust.throw(), Phase.INPUT, order=-1, name="dust", local=True
            )

    def _announce(self, wound: Wound) -> None:
        self._app.mark_changed(wound.entity)
        self._app.emit(_Scar(wound.entity, wound.breakable.source, wound.regrown, wound.box))

    def _show(self, scar: _Scar) -> None:
        if breakable := self._inventory.breakables.get(scar.source):
            for watcher in self._watchers:
                watcher(Wound(scar.entity, breakable, regrown=scar.regrown, box=scar.box))

    @property
    def sources(self) -> list[int]:
        return list(self._inventory.breakables)

    def describe(self, source: int) -> tuple[Plain, Asset] | None:
        """None if nothing is left of it. A reset gives it another `serial`."""
        breakable = self._inventory.breakables.get(source)
        if breakable is None:
            return None
        saved = breakable.save(save_family(breakable.family)) | {"serial": breakable.family.id}
        saved["family"]["joints"] = []  # a mirror needs only those that have become entities
        return saved, breakable.family.asset

    def follow(self, source: int, saved: Plain, asset: Asset) -> None:
        """Call it once pieces have gone or changed, and before new ones come."""
        inventory = self._inventory
        if (breakable := inventory.breakables.get(source)) is None:
            family = load_family(asset, saved["family"], inventory.registry)
            settings = record_of(Destructible).decode(saved["settings"])
            breakable = inventory.breakables[source] = inventory.breakable(source, family, settings)
        else:
            advance_family(breakable.family, saved["family"])
        breakable.whole = tuple(saved["whole"])
        pieces = breakable.entities.values()
        breakable.entities = {self._app.component(each, Piece).actor: each for each in pieces}

    def check(self, source: int) -> None:
        """Raises `FractureError` if a piece has no actor."""
        breakable = self._inventory.breakables[source]
        for actor in breakable.entities:
            breakable.family.actor(actor)
