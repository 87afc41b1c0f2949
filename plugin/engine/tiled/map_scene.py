"""Turns a map's layers and objects into named entities, as a scene file would have them."""

import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...ecs import App, Settings
from ...ecs.catalog import Sources
from ...ecs.scene import Expander
from ...psr import Problem, SceneError, Vec2, record_of
from ...psr.errors import LimitError
from ...psr.names import composed
from ...psr.source import show
from ...systems.images import Images
from .objects import PlacedObject
from .overrides import as_written, nearest
from .reader import Layer, Map, MapObject, Node, table, text
from .tile_layers import TileLayer
from .translator import Translator, as_flag

_MOST_UNDERSCORES = 200
"""A name that is taken gets up to this many underscores, and after that a number."""
_BEYOND = 8192
"""An image repeats for this many pixels past what the map holds, which is more than a screen."""
_FARTHEST = 1e6


class _Origin(NamedTuple):
    """What one entity is made from: an object in its layer, or else a whole layer."""

    layer: Layer
    map_object: MapObject | None

    @property
    def node(self) -> Node:
        """The part of the file that describes it."""
        return (self.map_object or self.layer).node


def read_map(app: App, path: Path, sources: Sources) -> Mapping[str, Any]:
    """Returns a map as the top level of a scene. Raises `SceneError`.

    The map's properties `include` and `settings.*` mean what they do in a scene file. Its
    `entities` are a function, which is called once the scene's prefabs and settings are known.
    """
    tiled_map = Map(path, sources, app.service(Images))

    def place(expander: Expander, settings: Settings, problems: list[Problem]) -> Any:
        return _entities(Translator(app, tiled_map, sources, expander, settings), problems)

    scene: dict[str, Any] = {"entities": place}
    for name, value in tiled_map.properties.items():
        if name == "include":
            scene[name] = [text(file.strip(), value.mark) for file in value.split(",")]
        elif name.startswith("settings."):
            field = text(name.removeprefix("settings."), value.mark)
            scene.setdefault("settings", {})[field] = as_written(value, {})
        elif name != "solid_layers":
            message = f"the map's property {show(name)} has no effect"
            tiled_map.warn(value.mark, f"{message}; {_advice_on(name)}")
    if class_ := tiled_map.node.get("class"):
        message = f"the map's class {show(class_)} has no effect; give it to an object"
        tiled_map.warn(tiled_map.node.mark, message)
    return scene


def _advice_on(name: str) -> str:
    """Suggests what to do about a property of the map that is not read."""
    settings = [f"settings.{field}" for field in record_of(Settings).fields]
    near = nearest(name, ["include", "solid_layers", *settings])
    if f"settings.{name}" in settings:
        near = f"settings.{name}"
    return f"did you mean '{near}'?" if near else "give it to an object, for its map_properties"


def _entities(translator: Translator, problems: list[Problem]) -> Mapping[str, Any]:
    """Returns the keys of each of the map's entities, by name. Mistakes go to `problems`."""
    origins = _origins_in(translator.map)
    named = dict(zip(_unique_names(origins), origins, strict=True))
    translator.overrides.names = {
        origin.node.get("id"): name for name, origin in named.items() if origin.map_object
    }
    entities: dict[str, Any] = {}
    for name, origin in named.items():
        mark = origin.node.mark
        try:
            entities[text(name, mark)] = table(_entity(translator, origin), mark)
        except LimitError as error:
            raise LimitError(*error.within(name, text("", mark))) from None
        except SceneError as error:
            problems += error.within(name, text("", mark))
    layer_names = [name for name, origin in named.items() if not origin.map_object]
    _add_background(translator, entities, layer_names)
    translator.unused.report(translator.map.warn)
    return entities


def _origins_in(tiled_map: Map) -> list[_Origin]:
    origins = []
    for layer in tiled_map.layers:
        if layer.node.tag == "objectgroup":
            origins += [_Origin(layer, map_object) for map_object in layer.objects]
        else:
            origins.append(_Origin(layer, None))
    return origins


def _entity(translator: Translator, origin: _Origin) -> Mapping[str, Any]:
    if origin.map_object is not None:
        return PlacedObject(translator, origin.layer, origin.map_object).entity()
    if origin.node.tag == "imagelayer":
        return image_layer_entity(translator, origin.layer)
    return TileLayer(translator, origin.layer).entity()


def _unique_names(origins: list[_Origin]) -> list[str]:
    """Returns a name for each. A name that is missing, or that several share, gets Tiled's id."""
    wanted = [origin.node.get("name").replace("/", "_").strip(". ") for origin in origins]
    # Names that differ only in how an accent is stored count as one.
    first_spellings = {composed(name): name for name in reversed(wanted)}
    wanted = [first_spellings[composed(name)] for name in wanted]
    counts = Counter(wanted)
    tries = Counter[str]()
    names: dict[str, None] = {}
    for origin, name in zip(origins, wanted, strict=True):
        if not name or counts[name] > 1:
            stem = _name_with_id(origin, name)
            name = stem
            while name in counts or name in names:
                tries[stem] += 1
                count = tries[stem]
                name = stem + ("_" * count if count <= _MOST_UNDERSCORES else f"_{count}")
        names[name] = None
    return list(names)


def _name_with_id(origin: _Origin, name: str) -> str:
    # Early maps have no ids. Stored scenes may refer to names that end in these two stand-ins.
    if origin.map_object:
        return f"{name or 'object'}_{origin.node.get('id') or '0'}"
    return f"{name or 'layer'}_{origin.node.get('id') or 'None'}"


def _add_background(translator: Translator, entities: dict[str, Any], layers: list[str]) -> None:
    """Gives the map's background colour to an entity, as a `background` component.

    It goes on the first layer that cannot break, so that most maps need no further entity.
    """
    root = translator.map.node
    color = root.color("backgroundcolor")
    if color is None or color[3] == 0:
        return
    for name in layers:
        if name in entities and entities[name].keys().isdisjoint(("prefab", "destructible")):
            break
    else:
        name = "background"
        while name in entities:
            name += "_"
        entities[text(name, root.mark)] = table({}, root.mark)
    entities[name].setdefault(translator.stock_name("background"), {"color": color})


def image_layer_entity(translator: Translator, layer: Layer) -> dict[str, Any]:
    """Returns the keys of the entity for an image layer. Raises `SceneError`."""
    node = layer.node
    base = translator.parallax(layer)
    properties = {name: value for name, value in layer.properties.items() if name != "solid"}
    translator.unused.use(layer.class_, properties)
    if as_flag(layer.properties.get("solid")):
        reason = "an image layer is only drawn; give it `body.type` static instead"
        translator.unused.drop(None, {"solid": layer.properties["solid"]}, reason)
    picture = translator.map.picture(node.all("image")[0])
    if picture is not None:
        fields = {
            "image": picture.file,
            "color_key": picture.color_key,
            "layer": layer.depth,
            "visible": layer.visible,
        }
        base["sprite"] = translator.sprite(fields, layer.tint)
    size = picture.size if picture else Vec2()
    base["transform"] = translator.transform(layer.offset + size / 2)
    written, expanded = translator.read_keys(layer.class_, properties, node.mark, base)
    if picture and (node.flag("repeatx") or node.flag("repeaty")):
        if expanded.keys() & {"shape", "body", "destructible"}:
            message = "an image layer with a shape or a body does not repeat"
            translator.map.warn(node.mark, f"{message}; give the body to an object instead")
        else:
            box = _repeated_size(translator.map, layer, size) * translator.unit
            base["shape"] = {"box": box.tolist()}
            base["sprite"]["tile"] = True
    return translator.merged(base, written)


def _repeated_size(tiled_map: Map, layer: Layer, size: Vec2) -> np.ndarray:
    """Returns the size of a box that a repeating image fills, with one copy in its middle."""
    reach = _reach(tiled_map, layer)
    copies = [1, 1]
    for axis, flag in enumerate(("repeatx", "repeaty")):
        if layer.node.flag(flag):
            copies[axis] += 2 * math.ceil(reach / size[axis])
    return np.array([size.x * copies[0], size.y * copies[1]])


def _reach(tiled_map: Map, image_layer: Layer) -> float:
    """Returns how far from the image a view of any part of the map may look."""
    coordinates = [*tiled_map.size, *tiled_map.node.pair("parallaxoriginx", "parallaxoriginy")]
    for layer in tiled_map.layers:
        coordinates.append(np.abs(layer.cells).max(initial=0) * max(tiled_map.cell))
        for map_object in layer.objects:
            coordinates.extend(map_object.position)
    farthest = max(map(abs, coordinates)) * (1 + max(map(abs, image_layer.parallax)))
    return float(min(farthest + image_layer.offset.length + _BEYOND, _FARTHEST))
