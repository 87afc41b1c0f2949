"""Components that are more than data: a write to one takes effect, or is refused, at once."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..psr import SceneError, record_of

C = TypeVar("C", bound=type)


class Column:
    """A field that lives in an array while its component is in a world.

    The class has `_get_<name>` and `_set_<name>`, and a `_row` that is -1 outside a world.
    """

    def __init__(self, cls: type, name: str) -> None:
        self._name = name
        self._kind = record_of(cls).fields[name].kind
        self._get = getattr(cls, f"_get_{name}")
        self._set = getattr(cls, f"_set_{name}")

    def __get__(self, view: Any, cls: type) -> Any:
        if view is None:
            return self
        return self._get(view) if view._row >= 0 else vars(view)[self._name]

    def __set__(self, view: Any, value: Any) -> None:
        try:
            value = self._kind.parse(value)
        except SceneError as error:
            raise SceneError(*error.within(self._name)) from None
        if view._row >= 0:
            self._set(view, value)
        else:
            vars(view)[self._name] = value


def columns(*names: str) -> Callable[[C], C]:
    """Turns fields of a dataclass into `Column`s."""

    def install(cls: C) -> C:
        for name in names:
            setattr(cls, name, Column(cls, name))
        return cls

    return install


class Live:
    """A base for components: assigning to a field is the same as `set` on its path."""

    _edit: Callable[[str, Any], None] | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        if self._edit is None or name not in record_of(type(self)).fields:
            super().__setattr__(name, value)
        else:
            self._edit(name, value)
