"""What a host has put on a pymunk body or shape, beside the fields that `Body` knows of."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pymunk

_OURS = pymunk.Body, pymunk.Poly, pymunk.Circle, pymunk.Segment
_BODY_KEYS, _SHAPE_KEYS = (len(vars(own)) for own in (pymunk.Body(1, 1), pymunk.Circle(None, 1)))
_PYMUNKS = {
    *("_body", "_space", "_constraints", "_shapes", "_data_handle", "_shape", "_h"),
    *("_constraint", "_a", "_b", "_is_remade", "_velocity_func", "_position_func"),
    *("_force_func", "_torque_func", "_pre_solve_func", "_post_solve_func"),
}


def attributes_of(thing: object) -> dict[str, Any]:
    """Those that pymunk has not put there itself."""
    return {name: own for name, own in vars(thing).items() if name not in _PYMUNKS}


@dataclass(frozen=True)
class Extras:
    """To be put on what takes the place of a body, or of its shapes."""

    cls: type
    attributes: dict[str, Any]
    settings: dict[str, Any]
    """pymunk's properties."""

    def put_on(self, things: Iterable[Any]) -> None:
        for thing in things:
            if issubclass(self.cls, type(thing)):
                thing.__class__ = self.cls
            vars(thing).update(self.attributes)
            for name, value in self.settings.items():
                setattr(thing, name, value)


def body_extras(body: pymunk.Body) -> Extras | None:
    if type(body) is pymunk.Body and len(vars(body)) == _BODY_KEYS:
        return None
    functions = {name: getattr(body, name) for name in ("velocity_func", "position_func")}
    return Extras(type(body), attributes_of(body), functions)


def shape_extras(shapes: Iterable[pymunk.Shape]) -> Extras | None:
    """Where they differ, the last has its way."""
    attributes, last = dict[str, Any](), None
    for last in shapes:
        if len(vars(last)) > _SHAPE_KEYS:
            attributes |= attributes_of(last)
    if last is None or not (attributes or any(last.surface_velocity) or type(last) not in _OURS):
        return None
    return Extras(type(last), attributes, {"surface_velocity": last.surface_velocity})
