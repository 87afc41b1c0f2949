"""What a tile's own class and properties make of it in a tile layer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ...ecs.scene import as_mapping, as_names
from ...psr.source import show
from .overrides import SURFACE_FIELDS, nearest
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
    is_plain: bool = False
    """Whether the tile says nothing that sets it apart from the rest of its layer."""


def kind_of(terms: Translator, tile: Tile, layers: Mapping[str, Any], is_solid: bool) -> TileKind:
    """`layers` is what its layer says. Raises `SceneError`."""
    properties = dict(tile.properties)
    is_solid = is_solid and truth(properties.pop("solid", None)) is not False
    own, whole = terms.classified(tile.class_, properties, tile.mark, STATIC, shares_all=True)
    if "destructible" not in whole and truth(properties.get("breakable")):
        own["destructible"] = {}
        whole = terms.expanded(own)
    if own.keys() <= {"map_properties"}:  # the game's own notes do not cut up an island
        return TileKind("island" if is_solid else "picture", layers, is_plain=True)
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


def note_use(terms: Translator, tile: Tile, kind: TileKind) -> None:
    """Notes which of a tile's class and properties reach an entity from a layer."""
    if kind.role != "picture" and not kind.is_plain:
        terms.unused.use(tile.class_, tile.properties)
        return
    holds = {"solid": kind.role != "picture", "breakable": False}
    reason = "its tile is only drawn; make the tile and its layer `solid`, or place it as an object"
    terms.unused.drop(tile.class_, {}, reason)
    for name, value in tile.properties.items():
        if name in holds and truth(value) is holds[name]:
            terms.unused.use(None, {name: value})
        elif kind.role == "picture":
            terms.unused.drop(None, {name: value}, reason)
        else:
            terms.unused.drop(None, {name: value}, _why_not_kept(name, value))


def _why_not_kept(name: str, value: str) -> str:
    """Says why a property of a plain solid tile has no effect, and what to do about it."""
    near = nearest(name, ("solid", "breakable", *SURFACE_FIELDS))
    if near == name:
        return f"{show(value)} is no value for it; correct that, or give the tile a class"
    advice = f"did you mean '{near}'?" if near else "give the tile a class"
    return f"its tile has no island to itself; {advice}"
