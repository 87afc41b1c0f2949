"""What a tile's own class and properties make of it in a tile layer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...ecs.scene import as_mapping, as_names
from ...psr.source import show
from .overrides import SURFACE_FIELDS, nearest
from .reader import Tile
from .translator import STATIC, Translator, as_flag

_MERGEABLE_KEYS = {"body", "shape", "sprite", "destructible", "tags", "map_properties"}
"""A tile with any other key needs an entity for each of its cells."""

Role = Literal["picture", "island", "breakable", "entity"]
"""A tile is only drawn, or merges with its solid neighbours, or breaks alone, or is an entity."""


@dataclass
class TileKind:
    """What one tile of a tileset becomes in one layer."""

    role: Role
    written: Mapping[str, Any]
    """These are the layer's keys, with the tile's own merged over them."""
    is_fixed: bool = True
    """If so, a cell that is an entity gets a static body that fills it."""
    is_plain: bool = False
    """If so, the tile says nothing that sets it apart from the rest of its layer."""


def kind_of(
    translator: Translator, tile: Tile, layer_keys: Mapping[str, Any], is_solid: bool
) -> TileKind:
    """Returns what a tile becomes in a layer that has these keys, and is solid or not.

    Raises `SceneError`.
    """
    properties = dict(tile.properties)
    if is_solid:
        is_solid = as_flag(properties.pop("solid", None)) is not False
    tile_keys, expanded = translator.read_keys(
        tile.class_, properties, tile.mark, STATIC, shares_all=True
    )
    if "destructible" not in expanded and as_flag(properties.get("breakable")):
        tile_keys["destructible"] = {}
        expanded = translator.expanded(tile_keys)
    if tile_keys.keys() <= {"map_properties"}:  # the game's own notes do not cut up an island
        return TileKind("island" if is_solid else "picture", layer_keys, is_plain=True)

    written = translator.merged(layer_keys, tile_keys)
    for key in tile_keys.keys() & layer_keys.keys() & {"prefab", "tags"}:
        written[key] = as_names(layer_keys[key]) + as_names(tile_keys[key])

    body = as_mapping(expanded.get("body"))
    is_sensor = bool(as_flag(body.get("sensor")))
    is_driven = "subsystems" in expanded or translator.stock_name("mover") in expanded
    needs_entity = bool(expanded.keys() - _MERGEABLE_KEYS) or "sprite" in tile_keys
    if is_driven or body.get("type", "static") != "static":
        return TileKind("entity", written, is_fixed=False)
    if is_sensor and ("prefab" in tile_keys or needs_entity):
        return TileKind("entity", written, is_fixed="shape" not in expanded)
    if needs_entity and (is_solid or expanded.keys().isdisjoint(("body", "destructible"))):
        return TileKind("entity", written, is_fixed=is_solid)
    if not (is_solid or is_sensor):
        return TileKind("picture", written)
    return TileKind("breakable" if "destructible" in expanded else "island", written)


def note_use(translator: Translator, tile: Tile, kind: TileKind) -> None:
    """Notes which of a tile's class and properties reach an entity from a layer."""
    if kind.role != "picture" and not kind.is_plain:
        translator.unused.use(tile.class_, tile.properties)
        return
    # A flag that says what is so anyway has not been ignored.
    actual_flags = {"solid": kind.role != "picture", "breakable": False}
    reason = "its tile is only drawn; make the tile and its layer `solid`, or place it as an object"
    translator.unused.drop(tile.class_, {}, reason)
    for name, value in tile.properties.items():
        if name in actual_flags and as_flag(value) is actual_flags[name]:
            translator.unused.use(None, {name: value})
        elif kind.role == "picture":
            translator.unused.drop(None, {name: value}, reason)
        else:
            translator.unused.drop(None, {name: value}, _why_not_kept(name, value))


def _why_not_kept(name: str, value: str) -> str:
    """Says why a property of a plain solid tile has no effect, and what to do about it."""
    near = nearest(name, ("solid", "breakable", *SURFACE_FIELDS))
    if near == name:
        return f"{show(value)} is no value for it; correct that, or give the tile a class"
    advice = f"did you mean '{near}'?" if near else "give the tile a class"
    return f"its tile has no island to itself; {advice}"
