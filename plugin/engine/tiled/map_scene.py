"""Turns a map's layers and objects into named entities, as a scene file would have them."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...ecs import App, Settings
from ...ecs.catalog import Sources
from ...ecs.scene import Expander
from ...psr import Problem, SceneError, record_of
from ...psr.errors import LimitError
from ...psr.names import composed
from ...psr.source import show
from ...systems.images import Images
from .image_layers import image_layer_entity
from .objects import object_entity
from .overrides import as_written, nearest
from .reader import Layer, Map, MapObject, table, text
from .tile_layers import TileLayer
from .translator import Translator

_MOST_UNDERSCORES = 200
_Thing = tuple[Layer, MapObject | None]


def read_map(app: App, path: Path, sources: Sources) -> Mapping[str, Any]:
    """The map's own properties `include` and `settings.*` are those of a scene file."""
    holder = Map(path, sources, app.service(Images))

    def place(expander: Expander, settings: Settings, problems: list[Problem]) -> Any:
        return _entities(Translator(app, holder, sources, expander, settings), problems)

    top: dict[str, Any] = {"entities": place}
    for name, value in holder.properties.items():
        if name == "include":
            top[name] = [text(each.strip(), value.mark) for each in value.split(",")]
        elif name.startswith("settings."):
            top.setdefault("settings", {})[text(name[9:], value.mark)] = as_written(value, {})
        elif name != "solid_layers":
            message = f"the map's property {show(name)} has no effect"
            holder.warn(value.mark, f"{message}; {_advice_on(name)}")
    if class_ := holder.node.get("class"):
        message = f"the map's class {show(class_)} has no effect; give it to an object"
        holder.warn(holder.node.mark, message)
    return top


def _advice_on(name: str) -> str:
    """Suggests what to do about a property of the map that is not read."""
    settings = [f"settings.{field}" for field in record_of(Settings).fields]
    near = nearest(name, ["include", "solid_layers", *settings])
    if f"settings.{name}" in settings:
        near = f"settings.{name}"
    return f"did you mean '{near}'?" if near else "give it to an object, for its map_properties"


def _entities(terms: Translator, problems: list[Problem]) -> Mapping[str, Any]:
    things: list[_Thing] = []
    for layer in terms.map.layers:
        is_objects = layer.node.tag == "objectgroup"
        things += [(layer, own) for own in layer.objects] if is_objects else [(layer, None)]
    named = dict(zip(_names(things), things, strict=True))
    terms.overrides.names = {own.node.get("id"): name for name, (_, own) in named.items() if own}
    entities: dict[str, Any] = {}
    for name, (layer, own) in named.items():
        mark = (own or layer).node.mark
        try:
            entities[text(name, mark)] = table(_entity(terms, layer, own), mark)
        except LimitError as error:
            raise LimitError(*error.within(name, text("", mark))) from None
        except SceneError as error:
            problems += error.within(name, text("", mark))
    _add_background(terms, entities, [name for name, (_, own) in named.items() if not own])
    terms.unused.report(terms.map.warn)
    return entities


def _entity(terms: Translator, layer: Layer, own: MapObject | None) -> Mapping[str, Any]:
    if own is not None:
        return object_entity(terms, layer, own)
    if layer.node.tag == "imagelayer":
        return image_layer_entity(terms, layer)
    return TileLayer(terms, layer).entity()


def _names(things: list[_Thing]) -> list[str]:
    """A name that is missing, or that several share, gets Tiled's id."""
    nodes = [(own or layer).node for layer, own in things]
    wanted = [node.get("name").replace("/", "_").strip(". ") for node in nodes]
    first_spellings = {composed(name): name for name in reversed(wanted)}
    wanted = [first_spellings[composed(name)] for name in wanted]
    counts, tries = Counter(wanted), Counter[str]()
    names: dict[str, None] = {}
    for node, name, (_, own) in zip(nodes, wanted, things, strict=True):
        if not name or counts[name] > 1:
            # Early maps have no ids. These stand-ins are in released names.
            number = node.get("id") or ("0" if own else "None")
            stem = name = f"{name or ('object' if own else 'layer')}_{number}"
            while name in counts or name in names:
                tries[stem] = count = tries[stem] + 1
                name = stem + ("_" * count if count <= _MOST_UNDERSCORES else f"_{count}")
        names[name] = None
    return list(names)


def _add_background(terms: Translator, entities: dict[str, Any], layers: list[str]) -> None:
    """A layer that lasts holds it, so that most maps need no entity for their colour."""
    root = terms.map.node
    if (color := root.color("backgroundcolor")) is None or not color[3]:
        return
    lasting = (
        k for k in layers if k in entities and not entities[k].keys() & {"prefab", "destructible"}
    )
    if (name := next(lasting, None)) is None:
        name = "background"
        while name in entities:
            name += "_"
        entities[text(name, root.mark)] = table({}, root.mark)
    entities[name].setdefault(terms.stock("background"), {"color": color})
