"""A kind says how values of one declared type are read, saved and restored."""

from collections.abc import Callable, Container
from typing import Any

from .errors import SceneError
from .plain import Plain


class Reading:
    """What a value is read against. This base knows no world; the scene loader extends it."""

    allows_links = False
    """Whether `{from: path}` may stand for a field's value."""
    partial = False
    """Whether required fields may be missing, as in a prefab."""
    allows_state = False
    """Whether outputs and state may be given, as in a checkpoint."""
    saw_link = False

    def entity(self, value: object, requires: type | None) -> Plain:
        """The id that a name or id refers to."""
        raise SceneError.at(value, "an entity cannot be named here")

    def check_path(self, path: str, check: Callable[[Any], object] | None = None) -> None:
        """Asks that a path leads to a field once all entities are there, or with no `check` to an
        entity. `check` gets the field's declaration, and may raise `SceneError`."""

    def definition(self, section: str, name: str) -> str:
        """Checks that `name` is defined in a section of the scene, such as `materials`."""
        return str(name)

    def file(self, path: str) -> str:
        """The path as it is stored, after checking that the file is there."""
        return str(path)


class Kind:
    """Subclass it, and annotate a field `Annotated[YourType, YourKind()]`, to add a value type."""

    holds_entities = False
    immutable = True

    def describe(self) -> str:
        """What is expected, for messages and the reference: "a number"."""
        raise NotImplementedError

    def schema(self) -> dict[str, Any]:
        """JSON Schema of how it is written in a file. By default anything passes."""
        return {}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Validates text from a file, a Python value or plain data, and gives plain data.

        Raises `SceneError`.
        """
        raise NotImplementedError

    def decode(self, data: Plain) -> Any:
        """The value that valid plain data stands for. It shares nothing mutable with `data`."""
        return data

    def restore(self, data: Plain) -> Any:
        """As `decode`, for what `encode` gave: no constructor may change or refuse it."""
        return self.decode(data)

    def encode(self, value: Any) -> Plain:
        """Plain data that shares nothing mutable with `value`."""
        return value

    def forget(self, value: Any, gone: Container[int]) -> Any:
        """`value` with its references to despawned entities set to None, in place if it can."""
        return value

    def parse(self, value: Any, reading: Reading | None = None) -> Any:
        """Validates and decodes in one go."""
        return self.decode(self.read(value, reading or Reading()))

    def copy(self, value: Any) -> Any:
        """A value that shares nothing mutable with `value`."""
        return value if self.immutable else self.decode(self.encode(value))


class Summary(Kind):
    """For a value that a store saves: the inspector shows what `summarize` gives."""

    def __init__(self, noun: str, summarize: Callable[[Any], Plain]) -> None:
        self._noun, self._summarize = noun, summarize

    def describe(self) -> str:
        """Its noun."""
        return self._noun

    def encode(self, value: Any) -> Plain:
        """Its summary."""
        return self._summarize(value)
