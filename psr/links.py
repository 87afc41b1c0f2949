"""Reads a link, `{from: path, scale: 2, offset: 1}`, which a file may give in place of a value."""

from collections.abc import Mapping
from typing import Any

from .containers import Many, Vector, is_sequence
from .errors import SceneError, expected, unknown, within
from .kinds import Kind, Reading
from .plain import Plain
from .scalars import Number, String

LINK_KEY = "from"
"""The key under which a link gives the path, or the paths, that it follows."""
_SCALING_KEYS = ("scale", "offset")
_LINK_KEYS = {LINK_KEY, *_SCALING_KEYS}


def is_link(value: object) -> bool:
    """Returns whether a value is a mapping with `from`, and with no key that a link lacks."""
    return isinstance(value, dict) and LINK_KEY in value and value.keys() <= _LINK_KEYS


def check_link_keys(value: object, target: Kind) -> None:
    """Raises `SceneError` for what looks like a link to a number or a vector, but has a stray key.

    For a field of any other kind, a mapping with `from` in it may be an ordinary value.
    """
    if not (isinstance(value, dict) and LINK_KEY in value):
        return
    stray_keys = value.keys() - _LINK_KEYS
    if stray_keys and isinstance(getattr(target, "inner", target), Number | Vector):
        raise unknown("key of a link", min(stray_keys), _LINK_KEYS)


def read_paths(link: Mapping[str, Any], reading: Reading) -> list[str]:
    """Returns a link's paths. Raises `SceneError` unless it has one or more."""
    paths = link[LINK_KEY]
    if not Many(String()).read(paths, reading):
        raise expected("a path or a list of paths", paths)
    # The paths stay as they came, so that an error about a dangling one can still point at it.
    return [paths] if isinstance(paths, str) else list(paths)


def read_scaling(link: Mapping[str, Any], target: Kind) -> Plain:
    """Returns a dict of the `scale` and the `offset`, as far as the link gives them.

    If the linked field is a vector, each may be a vector too. Raises `SceneError` if the field
    is neither that nor a number.
    """
    target = getattr(target, "inner", target)
    data = {}
    for key in _SCALING_KEYS:
        if key not in link:
            continue
        with within(key):
            if not isinstance(target, Number | Vector):
                message = f"is for numbers, and this field is {target.describe()}"
                raise SceneError.at(link[key], message)
            is_pair = isinstance(target, Vector) and is_sequence(link[key])
            kind = Vector(Number()) if is_pair else Number()
            data[key] = kind.read(link[key], Reading())
    return data
