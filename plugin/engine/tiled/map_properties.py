"""The component that holds a map's own properties."""

from dataclasses import dataclass

from ...psr import fixed_fields, param


@fixed_fields
@dataclass
class MapProperties:
    """The custom properties of a Tiled object or layer that are for the game itself."""

    values: dict[str, str] = param(
        {}, "It has each property as text, by name. A member of a class is named `class.member`."
    )
