"""Checks that a file's families, pieces and destructibles are those of one world."""

import math

from ....ecs.state import SavedWorld
from ....psr import CheckpointError, Plain, record_of
from ...fracture import Asset
from ...fracture.asset_file import check_geometry
from ...fracture.family_data import check_family
from ...geometry import Polygons
from ..model import Destructible, Graft, MarksByPiece, Piece
from .assets import Assets, check_joint_types


def validate_destructibles(data: Plain, saved: SavedWorld, known: Assets) -> None:
    """Raises `CheckpointError`, or whatever data of the wrong form leads to."""
    assets = {key: known.restored(key, own) for key, own in data["assets"].items()}
    for asset in assets.values():
        check_joint_types(asset)
        if saved.is_edited:
            check_geometry(asset.structure.polygons)
        for name in filter(None, asset.materials):
            saved.reading.definition("materials", name)
    actors: list[tuple[int, int]] = []
    for own in data["breakables"]:
        family, (area, bonding) = own["family"], own["whole"]
        check_family(assets[own["asset"]], family)
        for name in family.get("fillings", ()):
            saved.reading.definition("materials", name)
        MarksByPiece().load(own)
        if not math.isfinite(own.get("soil_owed", 0)):
            raise CheckpointError("a destructible's soil is not a number")
        if saved.is_edited and "grown" in family:
            check_geometry(Polygons(**family["grown"]["polygons"]))
        if "grafts" in own:
            _check_grafts(assets[own["asset"]], own)
        if type(own["source"]) is not int or not (0 < area < math.inf and 0 <= bonding < math.inf):
            raise CheckpointError("a destructible's id or its first size is not valid")
        actors += [(own["source"], actor) for actor in set(family["actors"].tolist()) - {-1}]
    settings = [own["settings"] for own in data["breakables"]]
    for own in settings:
        saved.check_fields("component 'destructible'", record_of(Destructible), own)
    originals, pieces = saved.components(Destructible), saved.components(Piece)
    for own in (*settings, *originals.values()):
        saved.reading.definition("materials", own["material"])
    if sorted(actors) != sorted((own["source"], own["actor"]) for own in pieces.values()):
        raise CheckpointError("its pieces are not those of its destructibles")
    if any(pieces[entity]["source"] != entity for entity in originals):
        raise CheckpointError("a destructible is a piece of another")
    if not all(type(chunk) is int for _, chunks in data["joints"] for chunk in chunks):
        raise CheckpointError("a joint is on a chunk that is not there")


def _check_grafts(asset: Asset, saved: Plain) -> None:
    grafts, stones = list(map(record_of(Graft).parse, saved["grafts"])), saved["stones"]
    materials = len(asset.materials) + len(saved["family"].get("fillings", ()))
    if len(grafts) != materials or stones.shape != (len(asset.chunks),):
        raise CheckpointError("what a fused thing was made of does not fit its chunks")
    if stones.dtype.kind != "i" or any(
        own.sprite and isinstance(own.sprite.image, str) for own in grafts
    ):
        raise CheckpointError("what a fused thing was made of is not valid")
