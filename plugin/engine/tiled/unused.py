"""Tells of the classes and the properties in a map that reach no entity."""

from collections.abc import Mapping

from ...psr.source import Place, Text, place_of, show
from .reader import Warnings

_Key = tuple[Place | None, str]
"""A class or a property is known by its place in a file, and by how a warning refers to it."""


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
