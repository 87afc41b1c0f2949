"""A kind says how values of one declared type are read, saved and restored."""

from collections.abc import Callable, Container
from typing import Any

from .errors import SceneError
from .plain import Plain


class Reading:
    """The context in which a value is read: what is allowed there, and what names mean.

    This base knows no world. The scene loader extends it.
    """

    allows_links = False
    """While it is true, `{from: path}` may stand for a field's value."""
    partial = False
    """While it is true, required fields may be missing, as in a prefab."""
    allows_state = False
    """While it is true, outputs and state may be given, as in a checkpoint."""
    saw_link = False
    """It becomes true once a link has been read."""

    def entity(self, value: object, requires: type | None) -> Plain:
        """Returns the id that a name or an id refers to. Raises `SceneError` if none.

        `requires` is a component class that the entity must have.
        """
        raise SceneError.at(value, "an entity cannot be named here")

    def check_path(self, path: str, check: Callable[[Any], object] | None = None) -> None:
        """Asks for a path to be checked later, once all entities are there.

        With no `check` it must lead to an entity. Otherwise it must lead to a field, and `check`
        gets that field's declaration and may raise `SceneError`.
        """

    def definition(self, section: str, name: str) -> str:
        """Returns `name`, after checking that a section such as `materials` defines it."""
        return str(name)

    def file(self, path: str) -> str:
        """Returns the path as it is stored, after checking that the file is there."""
        return str(path)


class Kind:
    """Reads, saves and restores the values of one type.

    To add a value type, subclass it and annotate a field `Annotated[YourType, YourKind()]`.
    """

    holds_entities = False
    """It is true if a value may refer to entities, so that `forget` has work to do."""
    immutable = True
    """It is true if a value can be shared, and so need never be copied."""

    def describe(self) -> str:
        """Returns what is expected, such as "a number", for messages and the reference."""
        raise NotImplementedError

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of how a file writes the value. By default anything passes."""
        return {}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Checks text from a file, a Python value or plain data, and returns plain data.

        Raises `SceneError` if it is not valid.
        """
        raise NotImplementedError

    def decode(self, data: Plain) -> Any:
        """Returns the value that valid plain data stands for, sharing nothing mutable with it."""
        return data

    def restore(self, data: Plain) -> Any:
        """Decodes what `encode` gave, and lets no constructor change or refuse it."""
        return self.decode(data)

    def encode(self, value: Any) -> Plain:
        """Returns plain data that shares nothing mutable with `value`."""
        return value

    def forget(self, value: Any, gone: Container[int]) -> Any:
        """Returns `value` with None for each entity in `gone`, changed in place if it can be."""
        return value

    def parse(self, value: Any, reading: Reading | None = None) -> Any:
        """Reads and decodes in one go, and returns the value. Raises `SceneError`."""
        return self.decode(self.read(value, reading or Reading()))

    def copy(self, value: Any) -> Any:
        """Returns an equal value that shares nothing mutable with `value`."""
        return value if self.immutable else self.decode(self.encode(value))


class Summary(Kind):
    """The kind of a value that a store saves. The inspector shows what `summarize` returns."""

    def __init__(self, noun: str, summarize: Callable[[Any], Plain]) -> None:
        self._noun = noun
        self._summarize = summarize

    def describe(self) -> str:
        """Returns the noun that it was given."""
        return self._noun

    def encode(self, value: Any) -> Plain:
        """Returns the value's summary, from which the value cannot be decoded."""
        return self._summarize(value)
