"""The conversions that every layer and object of a map needs to become an entity."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...ecs import App, Settings
from ...ecs.app import core_of
from ...ecs.catalog import Sources
from ...ecs.scene import Expander, as_names, merge
from ...psr import SceneError, Vec2
from ...psr.errors import suggest
from ...psr.names import composed, spelled
from ...psr.scalars import Boolean
from ...psr.source import Mark, Place, Text, place_of, show
from ...systems.geometry import Geometry
from ...systems.physics import Physics
from .overrides import Overrides, nearest
from .reader import Layer, Map, MapObject, Warnings, text

_Key = tuple[Place | None, str]
"""A class or a property is known by its place in a file, and by how a warning refers to it."""
STATIC = {"body": {"type": "static"}}
_MOST_PARALLAX = 100


class Unused:
    """Collects the classes and properties that have no effect, to warn of them at the end.

    A group's properties, or a tile's, apply in many places, and one use of each is enough.
    """

    def __init__(self) -> None:
        self._used: set[_Key] = set()
        self._dropped: dict[_Key, tuple[Text, str]] = {}
        """Each has its value and the reason why it was first dropped."""

    def use(self, class_: Text | None, properties: Mapping[str, Text]) -> None:
        """Notes that these have reached an entity."""
        self._used.update(_labelled(class_, properties))

    def drop(self, class_: Text | None, properties: Mapping[str, Text], reason: str) -> None:
        """Notes that these have no effect in one place. `reason` ends with what to do about it."""
        for key, value in _labelled(class_, properties).items():
            self._dropped.setdefault(key, (value, reason))

    def report(self, warn: Warnings) -> None:
        """Warns of each class and property that was dropped somewhere and used nowhere."""
        for (place, label), (value, reason) in self._dropped.items():
            if (place, label) not in self._used:
                warn(value.mark, f"{label} has no effect, since {reason}")


def _labelled(class_: Text | None, properties: Mapping[str, Text]) -> dict[_Key, Text]:
    labels = {f"the class {show(class_)}": class_} if class_ else {}
    labels |= {f"the property {show(name)}": value for name, value in properties.items()}
    return {(place_of(value), label): value for label, value in labels.items()}


def as_flag(value: Any) -> bool | None:
    """Returns a property's value as a flag, or None if it is not one and may be the game's own."""
    try:
        return bool(Boolean().parse({"0": False, "1": True}.get(str(value), value)))
    except SceneError:
        return None


class EntityKeys(NamedTuple):
    """The keys of an entity that a class and some properties stand for."""

    written: dict[str, Any]
    """These are the keys as a scene file would have them."""
    expanded: Mapping[str, Any]
    """These also have all that the entity inherits from its prefabs."""


class Translator:
    """Turns Tiled's pixels, classes and properties into a scene's units and keys, for one map."""

    def __init__(
        self, app: App, tiled_map: Map, sources: Sources, expander: Expander, settings: Settings
    ) -> None:
        physics = app.service(Physics)
        catalog = core_of(app).catalog
        self.map = tiled_map
        self.unit = 1 / physics.core.settings.scale_for(settings)
        """One of Tiled's pixels is this long in the world."""
        self.y_up = physics.is_y_up(settings)
        self.stock_name = catalog.components.stock_name
        """It returns what a stock component is called, since the game may have taken its name."""
        self.overrides = Overrides(catalog, expander, sources, tiled_map, self._mover_fields)
        self.unused = Unused()
        self._expander = expander
        self._prefabs = expander.names("prefabs")
        self._tag_classes: set[str] = set()
        """These classes have been found to name no prefab."""
        self._solid_layers = self._read_solid_layers()

    def _read_solid_layers(self) -> set[str] | None:
        """Returns the names in the map's property `solid_layers`, or None if it has none."""
        listed = self.map.properties.get("solid_layers")
        if listed is None:
            return None
        names = {composed(name.strip(' "')) for name in listed.strip("[] ").split(",")} - {""}
        known = {composed(name) for layer in self.map.layers for name in layer.names}
        for name in sorted(names - known):
            message = f"solid_layers names '{name}', which is no layer of the map"
            self.map.warn(listed.mark, message + suggest(name, known))
        return names

    def is_named_solid(self, layer: Layer) -> bool | None:
        """Returns whether `solid_layers` names a layer or its group, or None if it is not set."""
        if self._solid_layers is None:
            return None
        return not self._solid_layers.isdisjoint(map(composed, layer.names))

    def vector(self, pixels: Vec2) -> Vec2:
        """Returns an offset in Tiled's pixels as one in the world."""
        return Vec2(pixels.x, -pixels.y if self.y_up else pixels.y) * self.unit

    def transform(self, point: Vec2, angle: float = 0.0) -> dict[str, Any]:
        """Returns the fields of the `transform` for a point of the map and a clockwise angle."""
        if self.y_up:
            point = Vec2(point.x, self.map.size.y - point.y)
            angle = -angle
        return {"position": point * self.unit, "angle": angle}

    def shape(self, figure: Geometry) -> dict[str, Any]:
        """Returns the fields of the `shape` for a polygon in Tiled's pixels."""
        scale = self.vector(Vec2(1, 1))
        outer, *holes = (
            (np.array(ring.coords[:-1]) * scale).tolist() for ring in shapely.get_rings(figure)
        )
        return {"polygon": outer, "holes": holes}

    def sprite(
        self, fields: Mapping[str, Any], tint: tuple[float, ...], scale: Vec2 | None = None
    ) -> dict[str, Any]:
        """Returns a sprite's fields with a scale and a tint added. `tint` goes from 0 to 1."""
        sprite = {**fields, "scale": (scale or Vec2(1, 1)) * self.unit}
        color = [round(min(max(channel, 0), 1) * 255) for channel in tint]
        if color != [255] * 4:
            sprite["tint"] = color
        return {name: value for name, value in sprite.items() if value is not None}

    def parallax(self, layer: Layer) -> dict[str, Any]:
        """Returns a layer's `parallax` under its key, or no keys if it scrolls with the world."""
        if layer.parallax == (1, 1):
            return {}
        origin = self.transform(self.map.node.pair("parallaxoriginx", "parallaxoriginy"))
        factor = np.clip(layer.parallax, -_MOST_PARALLAX, _MOST_PARALLAX).tolist()
        if factor != list(layer.parallax):
            message = f"parallax stops at a factor of {_MOST_PARALLAX}; choose a smaller one"
            self.map.warn(layer.node.mark, message)
        return {self.stock_name("parallax"): {"factor": factor, "origin": origin["position"]}}

    def _mover_fields(self, line: MapObject) -> dict[str, Any]:
        """Returns the fields of a mover that follows a line, from the line's first point."""
        points = line.points
        if len(points) < 2:
            raise SceneError("it names an object that is no polyline or polygon")
        start = points[0]
        path = [self.vector((point - start).rotated(line.rotation)) for point in points[1:]]
        if line.form.tag == "polygon":
            return {"path": path, "then": "loop"}
        return {"path": path}

    def is_prefab(self, class_: str) -> bool:
        """Returns whether a class is the name of a prefab."""
        return spelled(class_, self._prefabs) in self._prefabs

    def read_keys(
        self,
        class_: str | None,
        properties: Mapping[str, Text],
        mark: Mark,
        base: Mapping[str, Any],
        shares_all: bool = False,
    ) -> EntityKeys:
        """Returns the keys that a class and some properties stand for. Raises `SceneError`.

        The class is a tag, and also the prefab if there is one of that name. `base` has the keys
        that the result will be merged over. `shares_all` is passed to `Overrides.read`.
        """
        prefab = self._prefab_key(class_, mark) if class_ else {}
        overrides = self.overrides.read(
            properties,
            inherited=self.expanded(prefab),
            complete=lambda keys: self.expanded(self.merged(base, prefab | dict(keys))),
            has_body="body" in base,
            shares_all=shares_all,
        )
        written = prefab | overrides
        if class_:
            written["tags"] = [str(class_), *as_names(written.get("tags"))]
        return EntityKeys(written, self.expanded(written))

    def _prefab_key(self, class_: str, mark: Mark) -> dict[str, Any]:
        """Returns the key `prefab` for a class, or no keys if there is no such prefab."""
        if self.is_prefab(class_):
            return {"prefab": text(class_, mark)}
        if class_ not in self._tag_classes:
            self._tag_classes.add(class_)
            if near := nearest(class_, self._prefabs):
                self.map.warn(mark, f"the class '{class_}' is only a tag; did you mean '{near}'?")
        return {}

    def expanded(self, written: Mapping[str, Any]) -> Mapping[str, Any]:
        """Returns an entity's keys together with all that it inherits from its prefabs."""
        return self._expander.expand("prefabs", written)

    def merged(self, base: Mapping[str, Any], written: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the keys of `base`, with those of `written` merged over them field by field."""
        keys = dict(base)
        for key, value in written.items():
            keys[key] = merge(base.get(key), value, self._expander.alternatives.get(key, ()))
        return keys
