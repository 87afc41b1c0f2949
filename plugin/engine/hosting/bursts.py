"""`Engine.burst`: a picture flies to pieces, which fade."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...ecs import LARGEST, App
from ...ecs.tick import recorded
from ...psr import Point, SceneError, ShardkitError, Vec2, param, record_of
from ...systems.destruction import Burster, Destructible, Rubble
from ...systems.images import Sprite, is_rect
from .arguments import middle_of, refuse_misplaced, sprite_fields

_RUBBLE = {"lifetime": 1.5, "fade": 0.6}


@dataclass
class _Flight:
    center: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    speed: float = param(0.0, min=0, max=LARGEST / 10)


class Bursts:
    def __init__(self, app: App) -> None:
        self._app = app

    @recorded
    def burst(
        self, image: Any, center: Point | None, speed: float, given: Mapping[str, Any]
    ) -> int:
        app = self._app
        if not app.simulates:
            raise ShardkitError("a mirror breaks nothing by itself: call this on the authority")
        fields = sprite_fields(app, image)
        if center is None:
            raise SceneError("burst needs a center, unless it is given a Sprite")
        place = middle_of(center) if is_rect(center) else center
        flight = record_of(_Flight).parse({"center": place, "speed": speed})
        refuse_misplaced(given, record_of(Destructible).fields, rubble=Rubble)
        rubble = given.get("rubble") or {}
        if isinstance(rubble, Rubble):
            rubble = {name: own for name, own in vars(rubble).items() if own is not None}
        rubble = {**_RUBBLE, **rubble} if isinstance(rubble, Mapping) else rubble
        own = record_of(Destructible).parse({**given, "rubble": rubble})
        return app.service(Burster).burst(
            record_of(Sprite).parse(fields), flight.center, flight.speed, own
        )
