"""Makes a mistyped assignment, such as `explosive.fuze = 1`, an error and not a new attribute."""

import inspect
from typing import Any, TypeVar

from .errors import unknown

C = TypeVar("C", bound=type)


def fixed_fields(cls: C) -> C:
    """Has a class raise `SceneError`, with a suggestion, at an assignment to a name that it lacks.

    Its names are those that it or a base defines or annotates. Private names, and all those of a
    subclass, stay free.
    """
    annotated = {name for base in cls.__mro__ for name in inspect.get_annotations(base)}
    known = frozenset({*dir(cls), *annotated})
    assign: Any = cls.__setattr__

    def assign_if_known(self: object, name: str, value: object) -> None:
        if name not in known and type(self) is cls and name[:1] != "_" and name not in vars(self):
            public = (name for name in known if name[0] != "_")
            settable = [name for name in public if not inspect.isroutine(getattr(cls, name, None))]
            raise unknown("field", name, settable)
        assign(self, name, value)

    cls.__setattr__ = assign_if_known  # type: ignore[assignment]
    return cls
