"""What a host has put on a pymunk body or shape, beside the fields that `Body` knows of.

A host may use subclasses, or set attributes such as `body.color`. Pieces get these too.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pymunk

from .pymunk_internals import BODY_ATTRIBUTE_COUNT, PYMUNK_ATTRIBUTES, SHAPE_ATTRIBUTE_COUNT

REMADE_MARK = "_is_remade"
"""We put this attribute on each copy that we make of a host's constraint."""
_NOT_THE_HOSTS = PYMUNK_ATTRIBUTES | {REMADE_MARK}
_PLAIN_SHAPES = pymunk.Poly, pymunk.Circle, pymunk.Segment


def attributes_of(thing: object) -> dict[str, Any]:
    """Returns the attributes that the host has put on a pymunk object."""
    return {name: value for name, value in vars(thing).items() if name not in _NOT_THE_HOSTS}


@dataclass(frozen=True)
class Extras:
    """A host's additions to a pymunk object, to be put on those that take its place."""

    cls: type
    attributes: dict[str, Any]
    settings: dict[str, Any]
    """These are values for pymunk's own properties."""

    def put_on(self, things: Iterable[Any]) -> None:
        """Gives objects the attributes and the settings, and the class if it suits them."""
        for thing in things:
            if issubclass(self.cls, type(thing)):
                thing.__class__ = self.cls
            vars(thing).update(self.attributes)
            for name, value in self.settings.items():
                setattr(thing, name, value)


def body_extras(body: pymunk.Body) -> Extras | None:
    """Returns what the host has added to a body, or None if nothing."""
    if type(body) is pymunk.Body and len(vars(body)) == BODY_ATTRIBUTE_COUNT:
        return None
    functions = {name: getattr(body, name) for name in ("velocity_func", "position_func")}
    return Extras(type(body), attributes_of(body), functions)


def shape_extras(shapes: Iterable[pymunk.Shape]) -> Extras | None:
    """Returns what the host has added to shapes, or None. Where they differ, the last one wins."""
    attributes: dict[str, Any] = {}
    last = None
    for shape in shapes:
        last = shape
        if len(vars(shape)) > SHAPE_ATTRIBUTE_COUNT:
            attributes |= attributes_of(shape)
    if last is None:
        return None
    if not attributes and not any(last.surface_velocity) and type(last) in _PLAIN_SHAPES:
        return None
    return Extras(type(last), attributes, {"surface_velocity": last.surface_velocity})
