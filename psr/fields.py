"""Field declarations: the one place from which reading, saving and inspection all follow."""

import copy
import dataclasses
import enum
import inspect
from collections.abc import Callable
from dataclasses import MISSING, dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, Self, TypedDict, TypeVar, Unpack, overload

from .errors import unknown
from .plain import imprint

T = TypeVar("T")
Given = TypeVar("Given")
C = TypeVar("C", bound=type)
_KEY = "shardkit"


class Role(enum.StrEnum):
    """A field's role says who may write it, and whether it is saved."""

    PARAMETER = "parameter"
    INPUT = "input"
    OUTPUT = "output"
    STATE = "state"
    CACHE = "cache"
    CREATES = "creates"
    USES = "uses"


@dataclass(frozen=True)
class Declaration:
    """Holds what `param`, `state` and the other declaring functions say of a field.

    `Number` and `Integer` take their range from one. `param` explains the attributes.
    """

    role: Role = Role.PARAMETER
    description: str = ""
    unit: str = ""
    min: float | None = None
    max: float | None = None
    above: float | None = None
    requires: type | None = None
    saved: bool = True
    local: bool = False
    repository: str | None = None
    """For a `creates` or `uses` field, this is the repository's default name."""


class Limits(TypedDict, total=False):
    """The keywords that any field may state beside its default and its description."""

    unit: str
    min: float
    max: float
    above: float
    requires: type
    saved: bool
    local: bool


REQUIRED: Any = MISSING
"""Stands in place of a default, for a field that must be given."""


def declaration_of(field: "dataclasses.Field[Any]") -> Declaration:
    """Returns a field's declaration. An undeclared one is a parameter, or state if `init=False`."""
    implicit = Declaration() if field.init else Declaration(Role.STATE)
    declared: Declaration = field.metadata.get(_KEY, implicit)
    return declared


def _declare(default: Any, declaration: Declaration, **options: Any) -> Any:
    """Returns a dataclass field that carries the declaration in its metadata."""
    is_mutable = default is not MISSING and type(default).__hash__ is None
    if is_mutable:
        options["default_factory"] = lambda: copy.deepcopy(default)
    else:
        options["default"] = default
    return dataclasses.field(metadata={_KEY: declaration}, **options)


def param(default: T, description: str = "", **limits: Unpack[Limits]) -> T:
    """Declares a field that a scene file may set. A mutable default is copied per instance.

    `min` and `max` are inclusive and `above` is exclusive; on a vector or list they bound each
    number. `requires` names the component that a referenced entity must have. `saved=False`
    leaves the field out of snapshots, for a view onto state that is saved elsewhere.
    `local=True` keeps it from mirrors, where it starts at its default.
    """
    return _declare(default, Declaration(Role.PARAMETER, description, **limits))  # type: ignore[no-any-return]


class Converted(Generic[T, Given]):
    """Annotates a field of a `Live` component that takes more types than it holds.

    To a type checker, a `Converted[Vec2, Point]` takes any `Point` and gives a `Vec2`. While the
    program runs, the annotation is just `Vec2`. Declare such a field with `converted_param`.
    """

    if TYPE_CHECKING:

        def __get__(self, owner: object, cls: type | None = None) -> T: ...
        def __set__(self, owner: object, value: T | Given) -> None: ...

    else:

        def __class_getitem__(cls, types):
            return types[0]


def converted_param(default: object, description: str = "", **limits: Unpack[Limits]) -> Any:
    """Declares a field as `param` does, where the field's annotation is `Converted`."""
    return param(default, description, **limits)


def input_port(default: T, description: str = "", **limits: Unpack[Limits]) -> T:
    """Declares a signal that a part reads.

    A linked input rests at `default` while no source is active.
    """
    return _declare(default, Declaration(Role.INPUT, description, **limits))  # type: ignore[no-any-return]


def output_port(default: T, description: str = "", **limits: Unpack[Limits]) -> T:
    """Declares a signal that a part writes."""
    return _declare(default, Declaration(Role.OUTPUT, description, **limits))  # type: ignore[no-any-return]


def state(default: T, description: str = "", **limits: Unpack[Limits]) -> T:
    """Declares a field that is saved, but that only code writes: a scene file may not."""
    return _declare(default, Declaration(Role.STATE, description, **limits))  # type: ignore[no-any-return]


def cache(default: T) -> T:
    """Declares an attribute of any type that is never read from a file, saved or shown."""
    hidden = {"init": False, "repr": False, "compare": False}
    return _declare(default, Declaration(Role.CACHE), **hidden)  # type: ignore[no-any-return]


def _repository(role: Role, name: str | None, description: str) -> Any:
    declaration = Declaration(role, description, repository=name)
    return _declare(None, declaration, init=False, repr=False, compare=False)


def creates(name: str, description: str = "") -> Any:
    """Declares a repository that this part owns. A scene may give it another name.

    `weapon` is in the subsystem's manager, `../weapon` in the entity's, `/weapon` in the world's.
    """
    return _repository(Role.CREATES, name, description)


def uses(name: str | None, description: str = "") -> Any:
    """Declares a repository that something else owns, by name or path. None makes it optional."""
    return _repository(Role.USES, name, description)


class Derived(Generic[T]):
    """A read-only value that is computed again only when one of its sources has changed."""

    def __init__(self, compute: Callable[[Any], T], sources: tuple[str, ...]) -> None:
        self.compute = compute
        self.sources = sources
        self.__doc__ = compute.__doc__
        self._memo = f"_derived_{compute.__name__}"

    @overload
    def __get__(self, owner: None, cls: type) -> Self: ...
    @overload
    def __get__(self, owner: object, cls: type) -> T: ...
    def __get__(self, owner: object, cls: type) -> T | Self:
        if owner is None:
            return self
        current = imprint([attrgetter(path)(owner) for path in self.sources])
        # The memo is the imprint of the sources, and the value that was computed from them.
        memo: tuple[Any, T] | None = vars(owner).get(self._memo)
        if memo is None or memo[0] != current:
            memo = vars(owner)[self._memo] = (current, self.compute(owner))
        return memo[1]


def derived(*sources: str) -> Callable[[Callable[[Any], T]], Derived[T]]:
    """Makes a method a field that can be read and linked to. `sources` are attribute paths."""
    return lambda compute: Derived(compute, sources)


def fixed_fields(cls: C) -> C:
    """Makes a mistyped assignment, such as `explosive.fuze = 1`, raise `SceneError`.

    The names that may be assigned are those that the class or a base defines or annotates. Private
    names stay free, and so do all names on an instance of a subclass.
    """
    annotated = {name for base in cls.__mro__ for name in inspect.get_annotations(base)}
    known = frozenset({*dir(cls), *annotated})
    assign: Any = cls.__setattr__

    def settable_names() -> list[str]:
        public = (name for name in known if not name.startswith("_"))
        return [name for name in public if not inspect.isroutine(getattr(cls, name, None))]

    def assign_if_known(self: object, name: str, value: object) -> None:
        if name not in known and type(self) is cls and name[:1] != "_" and name not in vars(self):
            raise unknown("field", name, settable_names())
        assign(self, name, value)

    cls.__setattr__ = assign_if_known  # type: ignore[assignment]
    return cls
