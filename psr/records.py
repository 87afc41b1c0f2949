"""The kind of a dataclass, and of each of its fields, worked out from their annotations."""

import dataclasses
import enum
import functools
import inspect
import sys
import types
import typing
from collections import ChainMap
from collections.abc import Callable, Container, Mapping
from dataclasses import MISSING, dataclass
from typing import Annotated, Any, Literal

import numpy as np

from .containers import Array, Fixed, Keyed, Many, Nullable, Vector
from .errors import MAX_PROBLEMS, Problem, SceneError, ShardkitError, expected, unknown
from .fields import Declaration, Derived, Role, declaration_of
from .kinds import Kind, Reading
from .links import LINK_KEY, check_link_keys, is_link, read_paths, read_scaling
from .plain import Plain
from .scalars import Boolean, Choice, Integer, Number, Reference, String
from .source import is_null, key_in, place_of
from .vector import Vec2

_UNWRITABLE = {Role.OUTPUT: "an output", Role.STATE: "kept by the game"}


@dataclass(frozen=True)
class Field:
    """Everything that is known of one field."""

    name: str
    kind: Kind
    declaration: Declaration
    default: Plain
    """As plain data, or `MISSING` where the field is required."""


class Record(Kind):
    """A dataclass. Its plain data is a dict; a key that is left out takes the field's default."""

    immutable = False

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def hint(self, name: str) -> Any:
        """One field at a time, so that the type of a cache need not be importable."""
        base = next(each for each in self.cls.__mro__ if name in inspect.get_annotations(each))
        holder = types.SimpleNamespace(__annotations__={name: inspect.get_annotations(base)[name]})
        names = getattr(sys.modules.get(base.__module__), "__dict__", {})
        try:
            return typing.get_type_hints(holder, names, {base.__name__: base}, True)[name]
        except NameError as error:
            raise ShardkitError(f"its type cannot be found in its module: {error}") from None

    @functools.cached_property
    def fields(self) -> dict[str, Field]:
        """The fields that hold values: not caches, repositories or derived values."""
        found = {}
        for field in dataclasses.fields(self.cls):
            declared = declaration_of(field)
            if declared.role in (Role.CACHE, Role.CREATES, Role.USES):
                continue
            try:
                kind = kind_of(self.hint(field.name), declared)
            except ShardkitError as error:
                raise ShardkitError(f"{self.cls.__name__}.{field.name}: {error}") from None
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if default is not MISSING:
                default = kind.encode(default)
            found[field.name] = Field(field.name, kind, declared, default)
        return found

    @functools.cached_property
    def derived(self) -> dict[str, Field]:
        members = ChainMap(*(dict(vars(base)) for base in self.cls.__mro__[:-1]))
        return {
            name: Field(
                name,
                kind_of(typing.get_type_hints(value.compute, include_extras=True).get("return")),
                Declaration(Role.OUTPUT, inspect.getdoc(value.compute) or ""),
                MISSING,
            )
            for name, value in sorted(members.items())
            if isinstance(value, Derived)
        }

    @functools.cached_property
    def repositories(self) -> dict[str, tuple[type, Declaration]]:
        """The `creates` and `uses` fields, each with the class of its repository."""
        return {
            field.name: (_without_none(self.hint(field.name)), declared)
            for field in dataclasses.fields(self.cls)
            if (declared := declaration_of(field)).role in (Role.CREATES, Role.USES)
        }

    @functools.cached_property
    def holds_entities(self) -> bool:  # type: ignore[override]
        vars(self)["holds_entities"] = True  # the answer for a type that contains itself
        return any(field.kind.holds_entities for field in self.fields.values())

    @functools.cached_property
    def direct_references(self) -> list[str] | None:
        """The names of the entity reference fields, or None if some references lie deeper."""
        holding = [field for field in self.fields.values() if field.kind.holds_entities]
        direct = [field.name for field in holding if isinstance(field.kind, Reference)]
        return direct if len(direct) == len(holding) else None

    @functools.cached_property
    def is_shareable(self) -> bool:
        """Whether a copy of a new one's attributes is as good as another new one."""
        is_view = getattr(self.cls, "__shardkit_view__", False) and not hasattr(
            self.cls, "__slots__"
        )
        has_no_cache = len(self.fields) == len(dataclasses.fields(self.cls))
        return is_view and has_no_cache and all(f.kind.immutable for f in self.fields.values())

    @functools.cached_property
    def sent_fields(self) -> dict[str, Field]:
        """Those that mirrors are sent."""
        saved = {name: own for name, own in self.fields.items() if own.declaration.saved}
        return {name: own for name, own in saved.items() if not own.declaration.local}

    @functools.cached_property
    def _required(self) -> list[str]:
        return [name for name, field in self.fields.items() if field.default is MISSING]

    @functools.cached_property
    def _saved(self) -> list[tuple[str, Any, Any, Plain]]:
        """Each with its encoder, and its default both ways if that is a single value."""
        saved = {n: f for n, f in self.fields.items() if f.declaration.saved}
        single = {n for n, f in saved.items() if isinstance(f.default, str | float | int | None)}
        given = {f.name: f.default for f in dataclasses.fields(self.cls) if f.name in single}
        return [(n, f.kind.encode, given.get(n, MISSING), f.default) for n, f in saved.items()]

    def describe(self) -> str:
        return "a mapping of " + ", ".join(self.fields) if self.fields else "an empty mapping"

    @property
    def shorthand(self) -> str | None:
        """The field that a value stands for, if it is written in the place of the mapping."""
        return getattr(self.cls, "__shardkit_shorthand__", None)

    @property
    def about(self) -> str:
        """Its docstring, unless dataclasses made that up."""
        text = inspect.getdoc(self.cls) or ""
        return "" if text.startswith(f"{self.cls.__name__}(") else text

    def schema(self) -> dict[str, Any]:
        """A reference, since a type may contain itself. The scene's schema defines it."""
        return {"$ref": self}

    def read(self, value: Any, reading: Reading) -> Plain:
        from_code = isinstance(value, self.cls)
        if self.shorthand and not (from_code or is_null(value) or isinstance(value, Mapping)):
            value = {self.shorthand: value}
        if from_code:
            value = {name: getattr(value, name) for name in self.fields}
        elif not isinstance(value, dict | Mapping):
            if not is_null(value):
                raise expected(self.describe(), value)
            value = {}
        data: dict[str, Plain] = {}
        problems: list[Problem] = []
        for key, item in value.items():
            field = self.fields.get(key)
            if len(problems) >= MAX_PROBLEMS:
                break
            if field is None:
                problems += unknown("field", key, [*self.fields, *self.repositories]).problems
                continue
            try:
                data[field.name] = self._read_field(field, item, reading, from_code)
            except SceneError as error:
                problems += error.within(key)
        if not reading.partial:
            problems += [
                Problem(f"'{name}' is required", place_of(value))
                for name in self._required
                if name not in value
            ]
        if problems:
            is_whole = all(name in data for name in self._required)
            raise SceneError.salvaging(data if is_whole else None, problems)
        return data

    @staticmethod
    def _read_field(field: Field, item: Any, reading: Reading, from_code: bool) -> Plain:
        """Returns the plain data of one field's value, or of the link that stands in for it."""
        if not (from_code or reading.allows_state) and field.declaration.role in _UNWRITABLE:
            raise SceneError(f"is {_UNWRITABLE[field.declaration.role]}, and cannot be set here")
        if not (reading.allows_links and is_link(item)):
            if isinstance(item, dict):
                check_link_keys(item, field.kind)
            return field.kind.read(item, reading)
        paths = read_paths(item, reading)
        if field.default is MISSING:
            raise SceneError.at(item, "has no default, so it cannot follow another field")
        reading.saw_link = True
        return {LINK_KEY: paths} | read_scaling(item, field.kind)

    def decode(self, data: Plain) -> Any:
        """Raises `SceneError` if the class's own `__post_init__` raises `ValueError`."""
        decoders = self._decoders
        values = {name: decoders[name](item) for name, item in data.items()}
        try:
            return self._construct(values)
        except ValueError as error:
            raise SceneError(str(error)) from None

    def restore(self, data: Plain) -> Any:
        restorers = self._restorers
        values = {name: restorers[name](item) for name, item in data.items()}
        if not self._has_own_say:
            return self._construct(values)
        try:
            made = self._construct(dict(values))
        except ValueError:
            made = object.__new__(self.cls)
            values = _defaults(self.cls) | values
        for name, item in values.items():
            object.__setattr__(made, name, item)
        return made

    @functools.cached_property
    def is_checked(self) -> bool:
        """Whether its values always obey its declarations, so that saved ones must too."""
        return bool(getattr(self.cls, "__shardkit_checked__", False))

    @functools.cached_property
    def _has_own_say(self) -> bool:
        return hasattr(self.cls, "__post_init__") and not self.is_checked

    @functools.cached_property
    def _restorers(self) -> dict[str, Callable[[Plain], Any]]:
        return {name: field.kind.restore for name, field in self.fields.items()}

    @functools.cached_property
    def _decoders(self) -> dict[str, Callable[[Plain], Any]]:
        def over_default(field: Field) -> Callable[[Plain], Any]:
            return lambda item: field.kind.decode(field.default | item)

        return {
            name: over_default(field)
            if isinstance(field.kind, Record) and field.default is not MISSING
            else field.kind.decode
            for name, field in self.fields.items()
        }

    @functools.cached_property
    def _construct(self) -> Callable[[dict[str, Any]], Any]:
        cls, fields = self.cls, dataclasses.fields(self.cls)
        late = [field.name for field in fields if not field.init]
        defaults = {field.name: field.default for field in fields}
        post_init = getattr(cls, "__post_init__", None)

        def by_init(values: dict[str, Any]) -> Any:
            rest = [(name, values.pop(name)) for name in late if name in values]
            made = cls(**values)
            for name, item in rest:
                object.__setattr__(made, name, item)
            return made

        def directly(values: dict[str, Any]) -> Any:
            made: Any = object.__new__(cls)
            made.__dict__.update(defaults | values)
            if post_init:
                post_init(made)
            return made

        # A class that checks each assignment would check again all that has just been read.
        is_view = getattr(cls, "__shardkit_view__", False) and "__slots__" not in vars(cls)
        is_generated = inspect.getfile(cls.__init__).startswith("<") if is_view else False  # type: ignore[misc]
        has_defaults = all(default is not MISSING for default in defaults.values())
        return directly if is_generated and has_defaults and not late else by_init

    def encode(self, value: Any) -> Plain:
        return {
            name: plain if (own := getattr(value, name)) is default else encode(own)
            for name, encode, default, plain in self._saved
        }

    def forget(self, value: Any, gone: Container[int]) -> Any:
        for name, field in self.fields.items():
            if field.kind.holds_entities:
                object.__setattr__(value, name, field.kind.forget(getattr(value, name), gone))
        return value

    def locate(self, error: SceneError, written: object) -> SceneError:
        """An error from `decode`, pointed at the field that its message starts with."""
        keys = written if isinstance(written, dict) else ()
        word = str(error).split(maxsplit=1)[0].strip("':")
        place = place_of(key_in(keys, word), written)
        return SceneError(*(dataclasses.replace(p, place=p.place or place) for p in error.problems))


def _defaults(cls: type) -> dict[str, Any]:
    return {
        field.name: field.default if field.default_factory is MISSING else field.default_factory()
        for field in dataclasses.fields(cls)
    }


def record_of(cls: type) -> Record:
    """The one `Record` of a dataclass."""
    # Kept on the class: a global cache would keep the game's whole module alive past the point
    # at which pymunk can still free a Space.
    record: Record | None = vars(cls).get("__shardkit_record__")
    if record is None:
        record = cls.__shardkit_record__ = Record(cls)  # type: ignore[attr-defined]
    return record


def _without_none(annotation: Any) -> Any:
    if typing.get_origin(annotation) in (types.UnionType, typing.Union):
        others = [arg for arg in typing.get_args(annotation) if arg is not types.NoneType]
        if len(others) == 1:
            return others[0]
    return annotation


def kind_of(annotation: Any, limits: Declaration | None = None) -> Kind:
    """Raises `ShardkitError` for a type that cannot be saved."""
    limits = limits or Declaration()
    origin, args = typing.get_origin(annotation), typing.get_args(annotation)
    if hasattr(origin or annotation, "__value__"):  # made by a `type` statement
        value = (origin or annotation).__value__
        return kind_of(value[args] if args else value, limits)
    if origin is Annotated:
        own = next((extra for extra in args[1:] if isinstance(extra, Kind)), None)
        if isinstance(own, Reference) and limits.requires:
            return Reference(limits.requires)
        return own or kind_of(args[0], limits)
    if (inner := _without_none(annotation)) is not annotation:
        return Nullable(kind_of(inner, limits))
    if origin is Literal:
        return Choice(args)
    if origin is list or (origin is tuple and args[1:] == (...,)):
        return Many(kind_of(args[0], limits), origin)
    if origin is tuple:
        return Fixed([kind_of(arg, limits) for arg in args])
    if origin is dict and isinstance(key := kind_of(args[0]), String | Integer | Choice):
        return Keyed(key, kind_of(args[1], limits))
    if np.ndarray in (origin, annotation):
        scalar = typing.get_args(args[1])[0] if args else Any
        return Array(None if scalar is Any else np.dtype(scalar), Number(limits))
    if origin is None and isinstance(annotation, type) and (kind := _of_class(annotation, limits)):
        return kind
    raise ShardkitError(
        f"the type {getattr(annotation, '__name__', annotation)} cannot be saved; use numbers, "
        "text, enums, Vec2, Color, EntityRef, dataclasses, arrays, or typed lists and dicts of "
        "these, or declare the field with cache()"
    )


def _of_class(cls: type, limits: Declaration) -> Kind | None:
    if isinstance(own := getattr(cls, "__shardkit_kind__", None), Kind):
        return own
    if issubclass(cls, enum.Enum):
        return Choice(list(cls))
    if dataclasses.is_dataclass(cls):
        return record_of(cls)
    number = Number(limits)
    simple: dict[type, Kind] = {
        bool: Boolean(),
        int: Integer(limits),
        float: number,
        str: String(),
        Vec2: Vector(number),
    }
    return simple.get(cls)
