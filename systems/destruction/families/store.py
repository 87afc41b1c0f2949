"""Puts all destructibles into a snapshot, checks those of a file, and brings them back."""

import math
from collections.abc import Callable

from ....ecs import App
from ....ecs.state import SavedWorld
from ....psr import CheckpointError, Plain, record_of
from ...fracture import Asset, load_family
from ...fracture.asset_file import check_geometry
from ...fracture.engine_families import queue_saved, save_queued
from ...fracture.family_data import LivingChunks, check_family
from ...geometry import Polygons
from ..damage import LooseStress
from ..dust import Dust
from ..model import Breakable, Destructible, Destructibles, Graft, MarksByPiece, Piece
from ..rubble import RubbleCleanup
from .assets import Assets, check_joint_types
from .joint_tracker import JointTracker


class DestructibleStore:
    """The store of every family, with its asset and the chunks that its joints are on."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._destructibles = app.service(Destructibles)
        self._assets = app.service(Assets)
        self._joints = app.service(JointTracker)

    def save(self) -> Plain:
        """Returns them all as plain data. Chunks that cuts have made and retired are left out."""
        breakables = [breakable for _, breakable in sorted(self._destructibles.breakables.items())]
        living = {breakable.source: LivingChunks(breakable.family) for breakable in breakables}
        assets = {breakable.family.asset.id: breakable.family.asset for breakable in breakables}
        return {
            "assets": {key: asset.to_data() for key, asset in assets.items()},
            "breakables": [_saved(breakable, living[breakable.source]) for breakable in breakables],
            "joints": self._joints.save(living),
        }

    def _assets_in(self, data: Plain) -> dict[str, Asset]:
        return {key: self._assets.restored(key, saved) for key, saved in data["assets"].items()}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        destructibles = self._destructibles
        registry = destructibles.new_registry()
        assets = self._assets_in(data)
        loaded = []
        for saved in data["breakables"]:
            family = load_family(assets[saved["asset"]], saved["family"], registry)
            self._app.poses.journal.within(False, queue_saved, family, saved.get("queued", ()))
            loaded.append((saved, family, record_of(Destructible).decode(saved["settings"])))

        def commit() -> None:
            destructibles.registry = registry
            for saved, family, settings in loaded:
                breakable = destructibles.new_breakable(saved["source"], family, settings)
                destructibles.breakables[breakable.source] = breakable
                breakable.load(saved)
            self._joints.restored_chunks = dict(data["joints"])

        return commit

    def clear(self) -> None:
        """Forgets every destructible, and all that was waiting to happen to one."""
        self._destructibles.breakables.clear()
        self._destructibles.registry = self._destructibles.new_registry()
        self._joints.clear()
        self._app.service(RubbleCleanup).clear()
        self._app.service(Dust).clear()
        self._app.service(LooseStress).clear()

    def validate_saved(self, data: Plain, world: SavedWorld) -> None:
        """Checks that a file's families, pieces and destructibles are those of one world.

        Raises `CheckpointError`, or whatever data of the wrong form leads to.
        """
        assets = self._assets_in(data)
        for asset in assets.values():
            _check_asset(asset, world)
        for saved in data["breakables"]:
            _check_breakable(saved, assets[saved["asset"]], world)
        _check_components(data["breakables"], world)
        if not all(type(chunk) is int for _, chunks in data["joints"] for chunk in chunks):
            raise CheckpointError("a joint is on a chunk that is not there")


def _saved(breakable: Breakable, living: LivingChunks) -> Plain:
    saved = breakable.save(living.save())
    if queued := save_queued(breakable.family, living):
        saved["queued"] = queued
    return saved


def _check_asset(asset: Asset, world: SavedWorld) -> None:
    check_joint_types(asset)
    if world.is_edited:
        check_geometry(asset.structure.polygons)
    for material in filter(None, asset.materials):
        world.reading.definition("materials", material)


def _check_breakable(saved: Plain, asset: Asset, world: SavedWorld) -> None:
    family = saved["family"]
    area, bonding = saved["whole"]
    check_family(asset, family)
    for material in family.get("fillings", ()):
        world.reading.definition("materials", material)
    MarksByPiece().load(saved)
    if not math.isfinite(saved.get("soil_owed", 0)):
        raise CheckpointError("a destructible's soil is not a number")
    if world.is_edited and "grown" in family:
        check_geometry(Polygons(**family["grown"]["polygons"]))
    if "grafts" in saved:
        _check_grafts(saved, asset)
    if type(saved["source"]) is not int or not (0 < area < math.inf and 0 <= bonding < math.inf):
        raise CheckpointError("a destructible's id or its first size is not valid")


def _check_grafts(saved: Plain, asset: Asset) -> None:
    grafts = list(map(record_of(Graft).parse, saved["grafts"]))
    stones = saved["stones"]
    material_count = len(asset.materials) + len(saved["family"].get("fillings", ()))
    if len(grafts) != material_count or stones.shape != (len(asset.chunks),):
        raise CheckpointError("what a fused thing was made of does not fit its chunks")
    names_a_file = any(graft.sprite and isinstance(graft.sprite.image, str) for graft in grafts)
    if stones.dtype.kind != "i" or names_a_file:
        raise CheckpointError("what a fused thing was made of is not valid")


def _check_components(breakables: list[Plain], world: SavedWorld) -> None:
    """Checks the entities' `destructible` and `piece` components against the families."""
    all_settings = [saved["settings"] for saved in breakables]
    for settings in all_settings:
        world.check_fields("component 'destructible'", record_of(Destructible), settings)
    originals = world.components(Destructible)
    pieces = world.components(Piece)
    for settings in (*all_settings, *originals.values()):
        world.reading.definition("materials", settings["material"])
    actors = [
        (saved["source"], actor)
        for saved in breakables
        for actor in set(saved["family"]["actors"].tolist()) - {-1}
    ]
    if sorted(actors) != sorted((piece["source"], piece["actor"]) for piece in pieces.values()):
        raise CheckpointError("its pieces are not those of its destructibles")
    if any(pieces[entity]["source"] != entity for entity in originals):
        raise CheckpointError("a destructible is a piece of another")
