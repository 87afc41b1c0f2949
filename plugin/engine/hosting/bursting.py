"""`Engine.burst`: a picture flies to pieces, which fade."""

from collections.abc import Mapping
from typing import Any

from ...ecs import App
from ...psr import Point, SceneError, record_of
from ...systems.destruction import Destruction, Rubble
from ...systems.destruction.model import Shatter
from ...systems.images import is_rect
from ...systems.physics import BURST_LAYER
from .pictures import middle_of, rect_of_thing, sprite_fields

_APART = {"categories": [BURST_LAYER], "mask": {"except": [BURST_LAYER]}}
_RUBBLE = {"lifetime": 1.5, "fade": 0.6}


def burst(
    app: App, image: Any, center: Point | None, speed: float, given: Mapping[str, Any]
) -> int:
    if hasattr(image, "image"):
        image, center = image.image, rect_of_thing(image) if center is None else center
    if center is None:
        raise SceneError("burst needs a center, unless it is given a Sprite")
    record_of(Shatter).parse({"speed": speed})
    rubble = given.get("rubble", {})
    if isinstance(rubble, Rubble):
        rubble = {name: own for name, own in vars(rubble).items() if own is not None}
    if not isinstance(rubble, Mapping):
        record_of(Rubble).parse(rubble)
    with app.batch():
        entity = app.spawn(
            transform={"position": middle_of(center) if is_rect(center) else center},
            sprite=sprite_fields(app, image),
            body=_APART,
            destructible={**given, "rubble": {**_RUBBLE, **(rubble or {})}},
        )
        app.service(Destruction).shatter(entity, speed or 1e-9)
    return entity
