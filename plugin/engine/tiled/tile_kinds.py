"""What a tile's own class and properties make of it in a tile layer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...ecs.scene import as_mapping, as_names
from .reader import Tile
from .translator import STATIC, Translator, truth

_MERGED = {"body", "shape", "sprite", "destructible", "tags", "map_properties"}
"""A tile with any other key needs an entity for each of its cells."""

Role = Literal["picture", "island", "breakable", "entity"]


@dataclass
class TileKind:
    role: Role
    written: Mapping[str, Any]
    """What its layer says, and over that what it says."""
    is_fixed: bool = True
    """Whether it gets a static body that fills it."""


def kind_of(terms: Translator, tile: Tile, layers: Mapping[str, Any], is_solid: bool) -> TileKind:
    """`layers` is what its layer says. Raises `SceneError`."""
    properties = dict(tile.properties)
    is_solid = is_solid and truth(properties.pop("solid", None)) is not False
    own, whole = terms.classified(tile.class_, properties, tile.mark, STATIC, shares_all=True)
    if "destructible" not in whole and truth(properties.get("breakable")):
        own["destructible"] = {}
        whole = terms.expanded(own)
    if own.keys() <= {"map_properties"}:  # the game's own notes do not cut up an island
        return TileKind("island" if is_solid else "picture", layers)
    written = terms.over(layers, own)
    for key in own.keys() & layers.keys() & {"prefab", "tags"}:
        written[key] = as_names(layers[key]) + as_names(own[key])
    body = as_mapping(whole.get("body"))
    is_sensor = bool(truth(body.get("sensor")))
    moves = body.get("type", "static") != "static" or bool(
        whole.keys() & {"subsystems", terms.stock("mover")}
    )
    is_more = bool(whole.keys() - _MERGED) or "sprite" in own
    if moves or (is_sensor and ("prefab" in own or is_more)):
        return TileKind("entity", written, not moves and "shape" not in whole)
    if is_more and (is_solid or whole.keys().isdisjoint(("body", "destructible"))):
        return TileKind("entity", written, is_solid)
    if not (is_solid or is_sensor):
        return TileKind("picture", written)
    return TileKind("breakable" if "destructible" in whole else "island", written)
