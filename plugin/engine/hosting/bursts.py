"""`Engine.burst`: a picture flies to pieces, which fade."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pygame

from ...ecs import LARGEST, App
from ...ecs.tick import recorded
from ...psr import Point, SceneError, ShardkitError, Vec2, param, record_of
from ...psr.errors import warn
from ...systems.destruction import (
    Burster,
    Cause,
    DestroyedEvent,
    Destructible,
    PictureBurster,
    Rubble,
)
from ...systems.images import Images, Pixels, Sprite, is_rect
from ...systems.physics import Physics
from .arguments import middle_of, refuse_misplaced, sprite_fields
from .pictures import is_blank, pixels_to_break

_FADING_RUBBLE = {"lifetime": 1.5, "fade": 0.6}
_FIELDS_OF_SHARDS = {
    *("material", "rubble", "pattern", "chunks", "seed"),
    *("sites", "clusters", "angle", "jitter", "labels"),
}
_RUBBLE_FIELDS_OF_SHARDS = {"lifetime", "fade", "smallest", "drag", "shards"}
"""Any field but these two sets' means something only to an entity."""


@dataclass
class _Flight:
    """Declares some arguments of `burst` as fields, so that they are checked as fields are."""

    center: Vec2 = param(Vec2(), "The picture's middle is here.", min=-LARGEST, max=LARGEST)
    speed: float = param(0.0, "The pieces fly apart at this speed.", min=0, max=LARGEST / 10)
    velocity: Vec2 = param(Vec2(), "They all move on so.", min=-LARGEST / 10, max=LARGEST / 10)
    layer: int = param(0, "They are drawn on this layer.", min=-1_000_000, max=1_000_000)


class Bursts:
    """The service behind `Engine.burst`. It is a service so that its calls can be recorded."""

    def __init__(self, app: App) -> None:
        self._app = app

    @recorded
    def burst(
        self,
        image: Any,
        center: Point | None,
        speed: float,
        given: Mapping[str, Any],
        velocity: Point = (0, 0),
        layer: int = 0,
    ) -> int:
        """Spawns a picture, bursts it, and returns its entity.

        `given` has the fields of `destructible`. Raises `SceneError` if an argument is wrong, and
        `ShardkitError` on a mirror.
        """
        app = self._app
        if not app.simulates:
            raise ShardkitError("a mirror breaks nothing by itself: call this on the authority")
        if isinstance(image, pygame.Surface):
            image = pixels_to_break(image)
        is_empty = isinstance(image, Pixels) and not image.rgba.size
        fields = {} if is_empty else sprite_fields(app, image)
        if center is None:
            raise SceneError("burst needs a center, unless it is given a Sprite")
        place = middle_of(center) if is_rect(center) else center
        flight = record_of(_Flight).parse(
            {"center": place, "speed": speed, "velocity": velocity, "layer": layer}
        )
        refuse_misplaced(given, record_of(Destructible).fields, rubble=Rubble)
        destructible = record_of(Destructible).parse({**given, "rubble": _rubble_fields(given)})
        if is_empty or is_blank(app.service(Images).pixels(image, app.root)):
            return self._burst_into_nothing(flight.center, destructible.material or "wood")
        sprite = record_of(Sprite).parse({**fields, "layer": flight.layer})
        is_all_shards = destructible.rubble.shards == math.inf
        if is_all_shards and (unheeded := _fields_for_entities(given, _rubble_fields(given))):
            warn(f"a burst's {unheeded[0]} does nothing to shards; leave out rubble.shards")
        burster = app.service(PictureBurster) if is_all_shards else app.service(Burster)
        return burster.burst(sprite, flight.center, flight.speed, flight.velocity, destructible)

    def _burst_into_nothing(self, center: Vec2, material: str) -> int:
        app = self._app
        app.service(Physics).material(material)  # This refuses an unknown one.
        with app.batch():
            source = app.reserve_id()
            app.emit(DestroyedEvent(source, center, material, Cause.SHATTER))
        return source


def with_default_shards(destructible: Mapping[str, Any]) -> Mapping[str, Any]:
    """Returns a burst's keywords, which ask for shards unless they need entities.

    It is decided before the call is recorded, so the bursts of an older recording stay entities.
    """
    rubble = _rubble_fields(destructible)
    if not isinstance(rubble, Mapping) or rubble.get("shards") is not None:
        return destructible
    if _fields_for_entities(destructible, rubble):
        return destructible
    return {**destructible, "rubble": {**rubble, "shards": math.inf}}


def _fields_for_entities(destructible: Mapping[str, Any], rubble: Mapping[str, Any]) -> list[str]:
    """Returns the names of those of a burst's fields that mean nothing to a shard."""
    given = {name for name, value in destructible.items() if value is not None}
    of_rubble = {name for name, value in rubble.items() if value is not None and value is not False}
    unheeded = (f"rubble.{name}" for name in of_rubble - _RUBBLE_FIELDS_OF_SHARDS)
    return sorted([*given - _FIELDS_OF_SHARDS, *unheeded])


def _rubble_fields(destructible: Mapping[str, Any]) -> Any:
    """Returns the `rubble` of a burst, which fades unless the game says otherwise."""
    rubble = destructible.get("rubble") or {}
    if isinstance(rubble, Rubble):
        rubble = {name: value for name, value in vars(rubble).items() if value is not None}
    if isinstance(rubble, Mapping):
        return {**_FADING_RUBBLE, **rubble}
    return rubble  # it is a mistake, which parsing reports
