"""What every part of a map needs to be written in a scene's terms."""

from collections.abc import Mapping
from typing import Any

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
from ...psr.source import Mark, Text
from ...systems.geometry import Geometry
from ...systems.physics import Physics
from .overrides import Overrides, nearest
from .reader import Layer, Map, MapObject, text
from .unused import Unused

STATIC = {"body": {"type": "static"}}
_MOST_PARALLAX = 100


def truth(value: Any) -> bool | None:
    """None for what is not a flag, which may be the game's own."""
    try:
        return bool(Boolean().parse({"0": False, "1": True}.get(str(value), value)))
    except SceneError:
        return None


class Translator:
    def __init__(
        self, app: App, holder: Map, sources: Sources, expander: Expander, settings: Settings
    ) -> None:
        physics, catalog = app.service(Physics), core_of(app).catalog
        self.map = holder
        self.unit = 1 / physics.core.settings.scale_for(settings)
        """The size of a pixel."""
        self.y_up = physics.is_y_up(settings)
        self.stock = catalog.components.stock_name
        self.overrides = Overrides(catalog, expander, sources, holder, self._route)
        self.unused = Unused()
        self._expander = expander
        self._prefabs = expander.names("prefabs")
        self._classes: set[str] = set()
        self._solid_layers = self._named_solid()

    def _named_solid(self) -> set[str] | None:
        if (said := self.map.properties.get("solid_layers")) is None:
            return None
        names = {composed(name.strip(' "')) for name in said.strip("[] ").split(",")} - {""}
        known = {composed(name) for layer in self.map.layers for name in layer.names}
        for name in sorted(names - known):
            message = f"solid_layers names '{name}', which is no layer of the map"
            self.map.warn(said.mark, message + suggest(name, known))
        return names

    def is_named_solid(self, layer: Layer) -> bool | None:
        """None if the map does not name its solid layers."""
        names = self._solid_layers
        return None if names is None else not names.isdisjoint(map(composed, layer.names))

    def vector(self, pixels: Vec2) -> Vec2:
        return Vec2(pixels.x, -pixels.y if self.y_up else pixels.y) * self.unit

    def transform(self, point: Vec2, angle: float = 0.0) -> dict[str, Any]:
        y = self.map.size.y - point.y if self.y_up else point.y
        return {"position": Vec2(point.x, y) * self.unit, "angle": -angle if self.y_up else angle}

    def shape(self, figure: Geometry) -> dict[str, Any]:
        scale = self.vector(Vec2(1, 1))
        outer, *holes = (
            (np.array(ring.coords[:-1]) * scale).tolist() for ring in shapely.get_rings(figure)
        )
        return {"polygon": outer, "holes": holes}

    def sprite(
        self, fields: Mapping[str, Any], tint: tuple[float, ...], scale: Vec2 | None = None
    ) -> dict[str, Any]:
        color = [round(min(max(each, 0), 1) * 255) for each in tint]
        sprite = {**fields, "scale": (scale or Vec2(1, 1)) * self.unit}
        sprite |= {"tint": color} if color != [255] * 4 else {}
        return {name: value for name, value in sprite.items() if value is not None}

    def parallax(self, layer: Layer) -> dict[str, Any]:
        """The component, or nothing for a layer that scrolls with the world."""
        if layer.parallax == (1, 1):
            return {}
        origin = self.transform(self.map.node.pair("parallaxoriginx", "parallaxoriginy"))
        factor = np.clip(layer.parallax, -_MOST_PARALLAX, _MOST_PARALLAX).tolist()
        if factor != list(layer.parallax):
            message = f"parallax stops at a factor of {_MOST_PARALLAX}; choose a smaller one"
            self.map.warn(layer.node.mark, message)
        return {self.stock("parallax"): {"factor": factor, "origin": origin["position"]}}

    def _route(self, line: MapObject) -> dict[str, Any]:
        """A mover's fields. The line's first point stands for where the mover starts."""
        if len(points := line.points) < 2:
            raise SceneError("it names an object that is no polyline or polygon")
        path = [self.vector((each - points[0]).rotated(line.rotation)) for each in points[1:]]
        return {"path": path} | ({"then": "loop"} if line.form.tag == "polygon" else {})

    def is_prefab(self, class_: str) -> bool:
        return spelled(class_, self._prefabs) in self._prefabs

    def classified(
        self,
        class_: str | None,
        properties: Mapping[str, Text],
        mark: Mark,
        base: Mapping[str, Any],
        shares_all: bool = False,
    ) -> tuple[dict[str, Any], Mapping[str, Any]]:
        """What its class and its properties say, and all that it then inherits or is given.

        `base` is what those will be put over. Raises `SceneError`.
        """
        prefab: dict[str, Any] = {}
        if class_ and self.is_prefab(class_):
            prefab["prefab"] = text(class_, mark)
        elif class_ and class_ not in self._classes:
            self._classes.add(class_)
            if near := nearest(class_, self._prefabs):
                self.map.warn(mark, f"the class '{class_}' is only a tag; did you mean '{near}'?")
        written = prefab | self.overrides.of(
            properties,
            self.expanded(prefab),
            lambda own: self.expanded(self.over(base, prefab | dict(own))),
            "body" in base,
            shares_all,
        )
        if class_:
            written["tags"] = [str(class_), *as_names(written.get("tags"))]
        return written, self.expanded(written)

    def expanded(self, written: Mapping[str, Any]) -> Mapping[str, Any]:
        return self._expander.expand("prefabs", written)

    def over(self, base: Mapping[str, Any], written: Mapping[str, Any]) -> dict[str, Any]:
        alternatives = self._expander.alternatives
        return {
            **base,
            **{k: merge(base.get(k), own, alternatives.get(k, ())) for k, own in written.items()},
        }
