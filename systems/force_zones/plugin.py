"""Registers `force_zone`, and gives the physics the influence of all the zones."""

import cmath
import math

import numpy as np
import shapely
from numpy.typing import NDArray

from ...ecs import App, Draft, Transform
from ...psr.errors import warn
from ..destruction import Destructible, Destruction
from ..geometry import Ints
from ..images import Sprite
from ..particles import Cloud, Force
from ..physics import Body, Influence, LooseThings, Physics, Points, Shape
from .zone import ForceZone


class _Zones(Influence):
    """Adds up the forces of all the zones. It has no state but their components."""

    def __init__(self, app: App) -> None:
        self.is_active = False
        self._app = app
        self._zones: dict[int, ForceZone] = {}

    def add(self, entity: int, zone: ForceZone) -> None:
        """Takes note of a zone that has come."""
        self._zones = dict(sorted((self._zones | {entity: zone}).items()))
        self.is_active = True

    def remove(self, entity: int, _: ForceZone) -> None:
        """Forgets a zone that has gone."""
        self._zones.pop(entity, None)
        self.is_active = bool(self._zones)

    @property
    def has_gravity(self) -> bool:  # type: ignore[override]
        """It is true if any zone counts as gravity."""
        return any(zone.gravity and zone.enabled for zone in self._zones.values())

    def revision(self) -> object:
        """Returns all that the zones' effects depend on."""
        return [self._revision_of(entity, zone) for entity, zone in self._zones.items()]

    def _revision_of(self, entity: int, zone: ForceZone) -> object:
        app = self._app
        forces = self._forces_of(entity)
        if not all(force.is_steady for force in forces):
            return app.tick
        transform = app.component(entity, Transform)
        values = [(type(each), *vars(each).values()) for each in (zone, *forces)]
        tagged = zone.tag and app.tagged(zone.tag)
        shape = self._shape_of(entity)
        outline = shape and shape.geometry()
        return values, transform.world_position, transform.world_angle, outline, tagged

    def pull(self, things: LooseThings, dt: float) -> None:
        """Adds the forces of the zones that count as gravity."""
        for entity, zone in self._zones.items():
            if zone.enabled and zone.gravity:
                things.gravities += self._accelerations(entity, zone, things, dt)

    def push(self, things: LooseThings, dt: float) -> None:
        """Adds the forces of the other zones."""
        for entity, zone in self._zones.items():
            if zone.enabled and not zone.gravity:
                things.accelerations += self._accelerations(entity, zone, things, dt)

    def _forces_of(self, entity: int) -> list[Force]:
        return [each for each in self._app.components(entity) if isinstance(each, Force)]

    def _accelerations(
        self, entity: int, zone: ForceZone, things: LooseThings, dt: float
    ) -> Points | float:
        """Returns what one zone does to each thing. Its forces take the things for particles."""
        place = self._app.component(entity, Transform)
        is_reached = self._are_reached(entity, zone, place, things)
        if not is_reached.any():
            return 0.0
        positions = things.positions.copy()
        velocities = things.velocities.copy()
        ages = np.zeros((3, len(positions)))
        cloud = Cloud(positions.real, positions.imag, velocities.real, velocities.imag, *ages)  # type: ignore[arg-type]
        for force in self._forces_of(entity):
            force.apply(cloud, place, self._app.tick / self._app.settings.tick_rate, dt)
        return np.where(is_reached, (velocities - things.velocities) * (1 / dt), 0)

    def _are_reached(
        self, entity: int, zone: ForceZone, place: Transform, things: LooseThings
    ) -> NDArray[np.bool_]:
        # A zone does not move its own body, though a planet does weigh on itself.
        is_reached: NDArray[np.bool_] = things.entities != (entity if things.outlines_of else -1)
        if zone.tag is not None:
            is_reached &= np.isin(things.entities, self._with_tag(zone.tag))
        if (shape := self._shape_of(entity)) is not None:
            turn = cmath.rect(1, -math.radians(place.world_angle))
            middles = (things.positions - complex(*place.world_position)) * turn
            is_in = _are_in(shape, middles)
            if things.outlines_of and not zone.gravity and not is_in.all():
                is_in[_reaching_in(shape, things, middles, turn, is_reached & ~is_in)] = True
            is_reached &= is_in
        return is_reached

    def _with_tag(self, tag: str) -> list[int]:
        app = self._app
        tagged = app.tagged(tag)
        originals = (entity for entity in tagged if app.has(entity, Destructible))
        pieces_of = app.service(Destruction).pieces
        return tagged + [piece for original in originals for piece in pieces_of(original)]

    def _shape_of(self, entity: int) -> Shape | None:
        """Returns the shape within which a zone acts, or None if it acts everywhere."""
        shape = self._app.try_component(entity, Shape)
        body = self._app.try_component(entity, Body)
        is_solid = body is not None and not body.sensor
        return None if shape is None or shape.is_traced or is_solid else shape


def _reaching_in(
    shape: Shape, bodies: LooseThings, middles: Points, turn: complex, is_asked: NDArray[np.bool_]
) -> Ints:
    """Returns those of some bodies that have a corner in a shape, as a boat has in a current."""
    left, top, right, bottom = shape.geometry().bounds
    beyond_x = np.maximum(left - middles.real, middles.real - right)
    beyond_y = np.maximum(top - middles.imag, middles.imag - bottom)
    rows = np.flatnonzero(is_asked & (np.maximum(beyond_x, beyond_y) < bodies.radii))
    if not (len(rows) and bodies.outlines_of):
        return rows
    outlines = bodies.outlines_of(rows)
    owners = rows.repeat(outlines.counts)
    corners = middles[owners] + outlines.starts * np.exp(1j * bodies.angles[owners]) * turn
    return owners[_are_in(shape, corners)]


def _are_in(shape: Shape, points: Points) -> NDArray[np.bool_]:
    """Returns which points of a shape's own frame lie in it."""
    if shape.box and not shape.holes:
        return (abs(points.real) <= shape.box.x / 2) & (abs(points.imag) <= shape.box.y / 2)
    if shape.circle and not shape.holes:
        return np.asarray(abs(points) <= shape.circle)
    outline = shape.geometry()
    shapely.prepare(outline)
    return np.asarray(shapely.intersects_xy(outline, points.real, points.imag))


def force_zones_plugin(app: App) -> None:
    """Registers `force_zone`. It needs `destruction_plugin` first."""

    def check(draft: Draft, _: ForceZone) -> None:
        if not any(draft.get(cls) for cls in app.component_types(Force)):
            warn("a force_zone has no effect without a force, such as `directional` or `attractor`")
        if draft.get(Shape) and not (draft.get(Sprite) or draft.get(Body)):
            draft.add(Sprite(visible=False))  # Its shape is a place, and not a thing to draw.

    zones = _Zones(app)
    app.register_component("force_zone", ForceZone, implies=(Transform,))
    app.watch(ForceZone, check=check, added=zones.add, removed=zones.remove)
    app.service(Physics).add_influence(zones)
