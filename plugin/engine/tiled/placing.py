"""Turns a map's layers and objects into entities, written as a scene file would have them."""

import functools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pytiled_parser import ImageLayer, LayerGroup, ObjectLayer, TileLayer, tiled_object

from ...ecs import App, Settings
from ...ecs.catalog import Sources
from ...ecs.scene import Expander, as_mapping, as_names, merge
from ...psr import Problem, SceneError, Vec2
from ...psr.names import composed, spelled
from ...psr.scalars import Boolean
from ...psr.source import Text
from ...systems.geometry import Geometry, moved
from ...systems.images import Images
from ...systems.images.tile_image import FLIP_X, FLIP_Y
from ...systems.physics import Physics
from .figures import Tiles, flags_of, outline
from .reader import Notes, ParsedMap, Placed, as_written, near_miss, overrides, reading, table, text
from .tile_layers import TileGrid

_MOST_CHUNKS = 5000


def read_map(app: App, path: Path, sources: Sources) -> Mapping[str, Any]:
    """The map's own properties `include` and `settings.*` are those of a scene file."""
    parsed = ParsedMap(path, sources)
    top: dict[str, Any] = {"entities": functools.partial(_place, app, parsed, sources)}
    for name, value in parsed.properties.items():
        if name == "include":
            top[name] = [text(each.strip(), value.mark) for each in value.split(",")]
        elif name.startswith("settings."):
            top.setdefault("settings", {})[text(name[9:], value.mark)] = as_written(value, {})
    return top


def _place(
    app: App,
    parsed: ParsedMap,
    sources: Sources,
    expander: Expander,
    settings: Settings,
    problems: list[Problem],
) -> Mapping[str, Any]:
    with reading(parsed.path, None):
        return _Placer(app, parsed, sources, expander, settings, problems).entities()


@dataclass(frozen=True)
class _Layer:
    """A layer, with what the groups around it add."""

    own: Any = None
    offset: Vec2 = Vec2()
    tint: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    visible: bool = True
    scrolls: bool = False
    class_: str = ""
    properties: dict[str, Text] = field(default_factory=dict)
    depth: int = 0
    """Its `sprite.layer`."""


class _Placer:
    def __init__(
        self,
        app: App,
        parsed: ParsedMap,
        sources: Sources,
        expander: Expander,
        settings: Settings,
        problems: list[Problem],
    ) -> None:
        physics = app.service(Physics)
        self._app, self._map, self._sources = app, parsed, sources
        self._expander, self._problems = expander, problems
        self._tiles = Tiles(parsed)
        self._components = app.registered()["components"]
        self._unit = 1 / physics.scale_for(settings)
        self._sign = -1 if physics.is_y_up(settings) else 1
        self._names: dict[str, str] = {}
        """Of entities, by the ids of objects."""

    def entities(self) -> Mapping[str, Any]:
        layers = list(self._flattened(self._map.layers, _Layer()))
        fronts = [at for at, layer in enumerate(layers) if isinstance(layer.own, ObjectLayer)]
        front = max(fronts, default=len(layers))
        things: list[tuple[_Layer, Placed | None]] = []
        for at, layer in enumerate(layers):
            layer = replace(layer, depth=at - front)
            is_objects = isinstance(layer.own, ObjectLayer)
            things += [(layer, each) for each in (self._objects(layer) if is_objects else [None])]
        entities: dict[str, Any] = {}
        for name, (layer, placed) in zip(self._name_all(things), things, strict=True):
            notes = placed.notes if placed else self._map.notes(layer.own)
            try:
                with reading(self._map.path, notes):
                    written = self._object(layer, placed) if placed else self._layer(layer, notes)
                entities[text(name, notes.mark)] = table(written, notes.mark)
            except SceneError as error:
                self._problems += error.within(name, text("", notes.mark))
        return entities

    def _flattened(self, layers: list[Any], outer: _Layer) -> Iterator[_Layer]:
        for own in layers:
            notes = self._map.notes(own)
            with reading(self._map.path, notes):
                tint = np.divide(own.tint_color or (255,) * 4, 255) * (1, 1, 1, own.opacity)
                layer = _Layer(
                    own,
                    outer.offset + own.offset,
                    tuple(tint * outer.tint),
                    outer.visible and own.visible,
                    outer.scrolls or tuple(own.parallax_factor) != (1, 1),
                    own.class_ or outer.class_,
                    outer.properties | notes.properties,
                )
            is_group = isinstance(own, LayerGroup)
            yield from self._flattened(own.layers or [], layer) if is_group else [layer]

    def _objects(self, layer: _Layer) -> list[Placed]:
        """In the order of drawing, which is that of the entities' ids."""
        objects = list(map(self._map.placed, layer.own.tiled_objects))
        if layer.own.draw_order != "index":
            objects.sort(key=lambda each: each.own.coordinates.y)
        return objects

    def _name_all(self, things: list[tuple[_Layer, Placed | None]]) -> list[str]:
        """A name that is missing, or that several share, gets Tiled's id."""
        owns = [placed.own if placed else layer.own for layer, placed in things]
        wanted = [own.name.replace("/", "_").strip(". ") for own in owns]
        first_spellings = {composed(name): name for name in reversed(wanted)}
        wanted = [first_spellings[composed(name)] for name in wanted]
        counts = Counter(wanted)
        names: dict[str, None] = {}
        for own, name, (_, placed) in zip(owns, wanted, things, strict=True):
            if not name or counts[name] > 1:
                name = f"{name or ('object' if placed else 'layer')}_{own.id}"
                while name in counts or name in names:
                    name += "_"
            names[name] = None
            if placed:
                self._names[str(own.id)] = name
        return list(names)

    def _transform(self, point: Vec2, angle: float = 0.0) -> dict[str, Any]:
        y = point.y if self._sign > 0 else self._map.height - point.y
        return {"position": Vec2(point.x, y) * self._unit, "angle": angle * self._sign}

    def _shape(self, figure: Geometry) -> dict[str, Any]:
        scale = (self._unit, self._unit * self._sign)
        outer, *holes = (
            (np.array(ring.coords[:-1]) * scale).tolist() for ring in shapely.get_rings(figure)
        )
        return {"polygon": outer, "holes": holes}

    def _looks(self, layer: _Layer, scale: Vec2 | None = None, /, **sprite: Any) -> dict[str, Any]:
        tint = [round(min(max(each, 0), 1) * 255) for each in layer.tint]
        sprite |= {"scale": (scale or Vec2(1, 1)) * self._unit}
        sprite |= {"tint": tint} if tint != [255] * 4 else {}
        return {name: value for name, value in sprite.items() if value is not None}

    def _classified(
        self, class_: str, properties: Mapping[str, Text], notes: Notes
    ) -> tuple[dict[str, Any], Mapping[str, Any]]:
        """What its class and its properties say, and all that it then inherits or is given."""
        written: dict[str, Any] = {}
        prefabs = self._expander.names("prefabs")
        if spelled(class_, prefabs) in prefabs or (class_ and near_miss(class_, prefabs)):
            written["prefab"] = text(class_, notes.mark)
        inherited = self._expander.expand("prefabs", written)
        written |= overrides(properties, inherited, self._components, self._names)
        if class_:
            written["tags"] = [class_, *as_names(written.get("tags"))]
        return written, self._expander.expand("prefabs", written)

    def _object(self, layer: _Layer, placed: Placed) -> Mapping[str, Any]:
        own, notes = placed.own, placed.notes
        class_, properties, base = own.class_, notes.properties, {}
        middle = Vec2(*own.size) / 2
        if isinstance(own, tiled_object.Tile):
            tile, flags = self._tiles.get(own.gid, placed.tilesets, notes), flags_of(own.gid)
            class_ = class_ or tile.class_
            properties = (tile.notes.properties if tile.notes else {}) | properties
            size = Vec2(own.size.width or tile.size.x, own.size.height or tile.size.y)
            scale = Vec2(size.x / tile.size.x, size.y / tile.size.y)
            middle = Vec2(
                *(
                    (0.5 - np.array(tile.alignment)) * size + np.multiply(tile.offset, scale)
                ).tolist()
            )
            base["sprite"] = self._looks(
                layer,
                scale,
                image=tile.file,
                region=None if tile.is_whole_image else tile.region,
                color_key=tile.color_key,
                flip_x=bool(flags & FLIP_X),
                flip_y=bool(flags & FLIP_Y),
            )
            if tile.solid is not None:
                solid = tile.flipped(tile.solid, flags & (FLIP_X | FLIP_Y))
                solid = solid if solid.geom_type == "Polygon" else solid.convex_hull
                base["shape"] = self._shape(shapely.transform(solid, lambda xy: xy * scale))
        elif (figure := outline(own)) is None:
            middle = Vec2()
        elif isinstance(own, tiled_object.Rectangle):
            base["shape"] = {"box": Vec2(*own.size) * self._unit}
        elif isinstance(own, tiled_object.Ellipse) and own.size.width == own.size.height:
            base["shape"] = {"circle": middle.x * self._unit}
        else:
            middle = Vec2(*np.reshape(figure.bounds, (2, 2)).mean(axis=0).tolist())
            base["shape"] = self._shape(moved(figure, -middle))
        point = layer.offset + own.coordinates + middle.rotated(own.rotation)
        base["transform"] = self._transform(point, own.rotation)
        written, whole = self._classified(
            class_ or layer.class_, layer.properties | properties, notes
        )
        if (
            "sprite" in base
            and "destructible" in whole
            and "shape" in whole.keys() - written.keys()
        ):
            written["remove"] = ["shape", *as_names(written.get("remove"))]  # it breaks as drawn
        is_drawn = "sprite" in base or not whole.keys().isdisjoint(
            ("sprite", "body", "destructible")
        )
        has_sprite = "sprite" in base or "sprite" in whole
        if not (layer.visible and own.visible) or (not is_drawn and "shape" in base):
            base.setdefault("sprite", {})["visible"] = False
        elif layer.depth and (
            has_sprite or (is_drawn and "sensor" not in as_mapping(whole.get("body")))
        ):
            base.setdefault("sprite", {})
        if "sprite" in base and "layer" not in as_mapping(whole.get("sprite")):
            base["sprite"]["layer"] = layer.depth
        return self._over(base, written)

    def _over(self, base: Mapping[str, Any], written: Mapping[str, Any]) -> Mapping[str, Any]:
        alternatives = self._expander.alternatives
        return {
            **base,
            **{k: merge(base.get(k), own, alternatives.get(k, ())) for k, own in written.items()},
        }

    def _layer(self, layer: _Layer, notes: Notes) -> Mapping[str, Any]:
        properties = dict(layer.properties)
        said = properties.pop("solid", None)
        is_solid = not layer.scrolls if said is None else Boolean().parse(said)
        written, whole = self._classified(layer.class_, properties, notes)
        looks: dict[str, Any] = {"layer": layer.depth, "visible": layer.visible}
        if isinstance(layer.own, ImageLayer):
            return self._over(self._image_layer(layer, notes, looks), written)
        own: TileLayer = layer.own
        grid = TileGrid(own, self._map, self._tiles)
        if len(grid) and "destructible" in whole:
            middle, picture = next(grid.pictures(whole=True))
            terrain = {
                "anchor": "bottom",
                "islands": "stay",
                "chunks": min(len(grid), _MOST_CHUNKS),
            }
            given = as_mapping(whole["destructible"])
            base = {
                "transform": self._transform(layer.offset + middle),
                "sprite": self._looks(layer, image=picture, **looks),
                "destructible": {k: value for k, value in terrain.items() if k not in given},
            }
            return self._over(base, written)
        children = {}
        for number, (middle, picture) in enumerate(grid.pictures(False) if len(grid) else (), 1):
            base = {
                "transform": self._transform(layer.offset + middle),
                "sprite": self._looks(layer, image=picture, **looks),
            }
            children[f"picture_{number}"] = self._over(base, {"sprite": written.get("sprite", {})})
        for number, island in enumerate(grid.islands() if len(grid) and is_solid else (), 1):
            corner = Vec2(*island.bounds[:2])
            base = {
                "transform": self._transform(layer.offset + corner),
                "shape": self._shape(moved(island, -corner)),
                "body": {"type": "static"},
            }
            solid = {**self._over(base, written), "sprite": {"visible": False}}
            children[f"solid_{number}"] = table(solid, notes.mark)
        return {"children": {name: table(child, notes.mark) for name, child in children.items()}}

    def _image_layer(self, layer: _Layer, notes: Notes, looks: dict[str, Any]) -> dict[str, Any]:
        file, key = self._tiles.file(layer.own.image, notes), layer.own.transparent_color
        path = self._sources.find(self._map.path.parent, file)
        height, width, _ = self._app.service(Images).pixels(path.name, path.parent).rgba.shape
        return {
            "transform": self._transform(layer.offset + Vec2(width, height) / 2),
            "sprite": self._looks(layer, image=file, color_key=key and list(key), **looks),
        }
