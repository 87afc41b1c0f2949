"""Components that are more than data: a write to one takes effect, or is refused, at once."""

import copy
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar

from ...psr import Reading, SceneError, record_of, unknown
from ...psr.errors import GoneError
from ..tick import CoreJournal, recorded

C = TypeVar("C", bound=type)

_NO_NAMES = Reading()
"""A column holds numbers, so one reading that knows of no names serves them all."""


def refuse_stale_write(_entity: int, name: str, _value: object) -> NoReturn:
    """Raises `GoneError`. It becomes the `_edit` of a view that has left its entity."""
    raise GoneError(
        f"cannot set '{name}': this component has left its entity, by a despawn, a reset, a level "
        "change or a restore; ask the engine for it again"
    )


class View:
    """The base of components whose fields are tied to the running world.

    A copy of one is a plain value that belongs to no entity.
    """

    __shardkit_view__ = True
    __shardkit_checked__ = True
    """A checkpoint's values for it are held to their ranges."""
    _edit: Callable[[int, str, Any], None] | None = None
    """Once the view is on an entity, this takes the entity, a field's name and a new value."""
    _journal: CoreJournal | None = None
    _entity = 0

    @recorded
    def _assign(self, name: str, value: Any) -> None:
        """Assigns to a field, as a call that the journal can log or put off."""
        if name not in record_of(type(self)).fields:
            raise unknown("field", name, record_of(type(self)).fields)
        setattr(self, name, value)

    def _is_intercepted(self) -> bool:
        return self._journal is not None and self._journal.intercepts

    def __copy__(self) -> Self:
        copied = object.__new__(type(self))
        vars(copied).update({name: getattr(self, name) for name in record_of(type(self)).fields})
        return copied

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        copied = self.__copy__()
        vars(copied).update(copy.deepcopy(vars(copied), memo))
        return copied


def entity_of(view: View) -> int:
    """Returns the entity that a view is on, or was on last."""
    return view._entity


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
        if view._is_intercepted():
            view._assign(self._name, value)
            return
        try:
            value = self._kind.parse(value, _NO_NAMES)
        except SceneError as error:
            raise SceneError(*error.within(self._name)) from None
        if view._row >= 0:
            self._set(view, value)
        elif view._edit is refuse_stale_write:
            refuse_stale_write(0, self._name, value)
        else:
            vars(view)[self._name] = value


def columns(*names: str) -> Callable[[C], C]:
    """Returns a class decorator that turns these fields of a dataclass into `Column`s."""

    def install(cls: C) -> C:
        for name in names:
            setattr(cls, name, Column(cls, name))
        return cls

    return install


class Live(View):
    """A base for components: assigning to a field is the same as `set` on its path."""

    _direct_fields: Collection[str] = ()
    """These are `Column`s that are not saved, and that no other field depends on. While no hook
    watches one, an assignment goes straight to it."""
    _note_edit: Callable[[int, str], None] | None = None
    """This takes the entity and the name of a direct field that the host has assigned to."""
    _noted_fields: tuple[str, ...] = ()
    """Each field is noted only once, since a game may assign to it in every tick."""

    def _set_directly(self, name: str, value: Any) -> bool:
        """Assigns to a direct field. Returns False if it must take the usual way after all."""
        if self._note_edit is None or self._journal is None or self._journal.intercepts:
            return False
        if self._edit is refuse_stale_write:
            return False
        try:
            object.__setattr__(self, name, value)
        except SceneError:
            return False  # the usual way refuses it too, and names the entity
        if name not in self._noted_fields and self._journal.outside:
            self._noted_fields += (name,)
            self._note_edit(self._entity, name)
        return True

    def _set_attribute(self, name: str, value: Any) -> None:
        if name in self._direct_fields and self._set_directly(name, value):
            return
        fields = record_of(type(self)).fields
        if self._edit is not None and name in fields:
            if self._is_intercepted():
                self._assign(name, value)
            else:
                self._edit(self._entity, name, value)
        elif name in fields or name.startswith("_") or hasattr(self, name):
            super().__setattr__(name, value)
        elif self._edit is None and not type(self).__module__.startswith("shardkit."):
            super().__setattr__(name, value)  # a game's own class may be setting itself up
        else:
            raise unknown("field", name, fields)

    # A type checker that saw this would take it to mean that any attribute may be set.
    if not TYPE_CHECKING:
        __setattr__ = _set_attribute
