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

from .construction import Constructor, constructor_of, default_of, is_view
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
    """Holds everything that is known of one field."""

    name: str
    kind: Kind
    declaration: Declaration
    default: Plain
    """This is the default as plain data, or `MISSING` where the field is required."""


class Record(Kind):
    """The kind of a dataclass.

    Its plain data is a dict, and a key that is left out takes the field's default.
    """

    immutable = False

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def hint(self, name: str) -> Any:
        """Returns a field's type. Raises `ShardkitError` if its annotation names what is not there.

        Fields are resolved one at a time, so that the type of a cache need not be importable.
        """
        base = next(cls for cls in self.cls.__mro__ if name in inspect.get_annotations(cls))
        holder = types.SimpleNamespace(__annotations__={name: inspect.get_annotations(base)[name]})
        module_names = getattr(sys.modules.get(base.__module__), "__dict__", {})
        try:
            hints = typing.get_type_hints(
                holder, module_names, {base.__name__: base}, include_extras=True
            )
        except NameError as error:
            raise ShardkitError(f"its type cannot be found in its module: {error}") from None
        return hints[name]

    @functools.cached_property
    def fields(self) -> dict[str, Field]:
        """Returns the fields that hold values: not caches, repositories or derived values.

        Raises `ShardkitError` for a field whose type cannot be saved.
        """
        found = {}
        for field in dataclasses.fields(self.cls):
            declared = declaration_of(field)
            if declared.role in (Role.CACHE, Role.CREATES, Role.USES):
                continue
            try:
                kind = kind_of(self.hint(field.name), declared)
            except ShardkitError as error:
                raise ShardkitError(f"{self.cls.__name__}.{field.name}: {error}") from None
            default = default_of(field)
            if default is not MISSING:
                default = kind.encode(default)
            found[field.name] = Field(field.name, kind, declared, default)
        return found

    @functools.cached_property
    def derived(self) -> dict[str, Field]:
        """Returns the `@derived` values, each as an output field."""
        members = ChainMap(*(dict(vars(base)) for base in self.cls.__mro__[:-1]))
        found = {}
        for name, member in sorted(members.items()):
            if isinstance(member, Derived):
                hints = typing.get_type_hints(member.compute, include_extras=True)
                declared = Declaration(Role.OUTPUT, inspect.getdoc(member.compute) or "")
                found[name] = Field(name, kind_of(hints.get("return")), declared, MISSING)
        return found

    @functools.cached_property
    def repositories(self) -> dict[str, tuple[type, Declaration]]:
        """Returns the `creates` and `uses` fields, each with the class of its repository."""
        found = {}
        for field in dataclasses.fields(self.cls):
            declared = declaration_of(field)
            if declared.role in (Role.CREATES, Role.USES):
                found[field.name] = (_without_none(self.hint(field.name)), declared)
        return found

    @functools.cached_property
    def holds_entities(self) -> bool:  # type: ignore[override]
        """Returns whether any field, at any depth, may refer to an entity."""
        vars(self)["holds_entities"] = True  # the answer for a type that contains itself
        return any(field.kind.holds_entities for field in self.fields.values())

    @functools.cached_property
    def direct_references(self) -> list[str] | None:
        """Returns the names of the fields that refer to an entity, or None if some lie deeper."""
        holding = [field for field in self.fields.values() if field.kind.holds_entities]
        direct = [field.name for field in holding if isinstance(field.kind, Reference)]
        return direct if len(direct) == len(holding) else None

    @functools.cached_property
    def is_shareable(self) -> bool:
        """Returns whether copying a new instance's attributes is as good as making another."""
        if not is_view(self.cls) or hasattr(self.cls, "__slots__"):
            return False
        has_no_cache = len(self.fields) == len(dataclasses.fields(self.cls))
        return has_no_cache and all(field.kind.immutable for field in self.fields.values())

    @functools.cached_property
    def sent_fields(self) -> dict[str, Field]:
        """Returns the fields that mirrors are sent: those that are saved and not local."""
        return {
            name: field
            for name, field in self.fields.items()
            if field.declaration.saved and not field.declaration.local
        }

    @functools.cached_property
    def _required(self) -> list[str]:
        return [name for name, field in self.fields.items() if field.default is MISSING]

    @functools.cached_property
    def _saved(self) -> list[tuple[str, Callable[[Any], Plain], Any, Plain]]:
        """Lists each saved field's name, encoder, default and encoded default.

        The default is `MISSING` unless its plain data is a single value, which can be shared.
        """
        defaults = {field.name: field.default for field in dataclasses.fields(self.cls)}
        saved: list[tuple[str, Callable[[Any], Plain], Any, Plain]] = []
        for name, field in self.fields.items():
            if field.declaration.saved:
                is_single = isinstance(field.default, str | float | int | None)
                default = defaults[name] if is_single else MISSING
                saved.append((name, field.kind.encode, default, field.default))
        return saved

    def describe(self) -> str:
        """Returns words that ask for a mapping, and list its fields."""
        return "a mapping of " + ", ".join(self.fields) if self.fields else "an empty mapping"

    @property
    def shorthand(self) -> str | None:
        """Returns the field that a lone value stands for, in place of the whole mapping."""
        return getattr(self.cls, "__shardkit_shorthand__", None)

    @property
    def about(self) -> str:
        """Returns the class's docstring, or "" if `dataclasses` made that up."""
        text = inspect.getdoc(self.cls) or ""
        return "" if text.startswith(f"{self.cls.__name__}(") else text

    def schema(self) -> dict[str, Any]:
        """Returns a reference for the scene's schema to define, as a type may contain itself."""
        return {"$ref": self}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the plain data of the fields that a mapping or an instance gives.

        Raises `SceneError` with all the problems, and with what could be read in spite of them.
        """
        from_code = isinstance(value, self.cls)
        if from_code:
            value = {name: getattr(value, name) for name in self.fields}
        elif not isinstance(value, dict | Mapping):
            value = self._expand(value)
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

    def _expand(self, value: Any) -> dict[str, Any]:
        """Returns the mapping that a null or a shorthand value stands for."""
        if is_null(value):
            return {}
        if self.shorthand:
            return {self.shorthand: value}
        raise expected(self.describe(), value)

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
        """Returns a new instance. Raises `SceneError` if `__post_init__` raises `ValueError`."""
        decoders = self._decoders
        values = {name: decoders[name](item) for name, item in data.items()}
        try:
            return self._construct(values)
        except ValueError as error:
            raise SceneError(str(error)) from None

    def restore(self, data: Plain) -> Any:
        """Returns an instance with exactly the saved values, whatever `__post_init__` does."""
        restorers = self._restorers
        values = {name: restorers[name](item) for name, item in data.items()}
        if not self._may_alter_saved_values:
            return self._construct(values)
        try:
            instance = self._construct(dict(values))
        except ValueError:
            instance = object.__new__(self.cls)
            defaults = {field.name: default_of(field) for field in dataclasses.fields(self.cls)}
            values = defaults | values
        for name, value in values.items():
            object.__setattr__(instance, name, value)
        return instance

    @functools.cached_property
    def is_checked(self) -> bool:
        """Returns whether its values always obey its declarations, so saved ones must too."""
        return bool(getattr(self.cls, "__shardkit_checked__", False))

    @functools.cached_property
    def _may_alter_saved_values(self) -> bool:
        return hasattr(self.cls, "__post_init__") and not self.is_checked

    @functools.cached_property
    def _restorers(self) -> dict[str, Callable[[Plain], Any]]:
        return {name: field.kind.restore for name, field in self.fields.items()}

    @functools.cached_property
    def _decoders(self) -> dict[str, Callable[[Plain], Any]]:
        return {name: _decoder_of(field) for name, field in self.fields.items()}

    @functools.cached_property
    def _construct(self) -> Constructor:
        return constructor_of(self.cls)

    def encode(self, value: Any) -> Plain:
        """Returns a dict of the plain data of every saved field."""
        data = {}
        for name, encode, default, encoded_default in self._saved:
            item = getattr(value, name)
            data[name] = encoded_default if item is default else encode(item)
        return data

    def forget(self, value: Any, gone: Container[int]) -> Any:
        """Clears the references to entities in `gone`, in place, and returns the instance."""
        for name, field in self.fields.items():
            if field.kind.holds_entities:
                object.__setattr__(value, name, field.kind.forget(getattr(value, name), gone))
        return value

    def locate(self, error: SceneError, written: object) -> SceneError:
        """Returns an error from `decode`, pointed at the field that its message starts with."""
        keys = written if isinstance(written, dict) else ()
        first_word = str(error).split(maxsplit=1)[0].strip("':")
        place = place_of(key_in(keys, first_word), written)
        placed = (
            dataclasses.replace(problem, place=problem.place or place) for problem in error.problems
        )
        return SceneError(*placed)


def _decoder_of(field: Field) -> Callable[[Plain], Any]:
    """Returns a field's decoder. A nested record's data is laid over the field's own default."""
    if isinstance(field.kind, Record) and field.default is not MISSING:
        return lambda data: field.kind.decode(field.default | data)
    return field.kind.decode


def record_of(cls: type) -> Record:
    """Returns the one `Record` of a dataclass."""
    # Kept on the class: a global cache would keep the game's whole module alive past the point
    # at which pymunk can still free a Space.
    record: Record | None = vars(cls).get("__shardkit_record__")
    if record is None:
        record = cls.__shardkit_record__ = Record(cls)  # type: ignore[attr-defined]
    return record


def _without_none(annotation: Any) -> Any:
    """Returns `X` for `X | None`, and any other annotation as it is."""
    if typing.get_origin(annotation) in (types.UnionType, typing.Union):
        others = [arg for arg in typing.get_args(annotation) if arg is not types.NoneType]
        if len(others) == 1:
            return others[0]
    return annotation


def kind_of(annotation: Any, limits: Declaration | None = None) -> Kind:
    """Returns the kind for a type annotation. Raises `ShardkitError` if it cannot be saved."""
    limits = limits or Declaration()
    origin = typing.get_origin(annotation)
    args = typing.get_args(annotation)
    if hasattr(origin or annotation, "__value__"):  # made by a `type` statement
        value = (origin or annotation).__value__
        return kind_of(value[args] if args else value, limits)
    if origin is Annotated:
        stated = next((extra for extra in args[1:] if isinstance(extra, Kind)), None)
        if isinstance(stated, Reference) and limits.requires:
            return Reference(limits.requires)
        return stated or kind_of(args[0], limits)
    inner = _without_none(annotation)
    if inner is not annotation:
        return Nullable(kind_of(inner, limits))
    if origin is Literal:
        return Choice(args)
    if origin is list or (origin is tuple and args[1:] == (...,)):
        return Many(kind_of(args[0], limits), origin)
    if origin is tuple:
        return Fixed([kind_of(arg, limits) for arg in args])
    if origin is dict:
        key = kind_of(args[0])
        if isinstance(key, String | Integer | Choice):
            return Keyed(key, kind_of(args[1], limits))
    if np.ndarray in (origin, annotation):
        scalar = typing.get_args(args[1])[0] if args else Any  # from ndarray[shape, dtype[scalar]]
        return Array(None if scalar is Any else np.dtype(scalar), Number(limits))
    if origin is None and isinstance(annotation, type):
        kind = _kind_of_class(annotation, limits)
        if kind:
            return kind
    raise ShardkitError(
        f"the type {getattr(annotation, '__name__', annotation)} cannot be saved; use numbers, "
        "text, enums, Vec2, Color, EntityRef, dataclasses, arrays, or typed lists and dicts of "
        "these, or declare the field with cache()"
    )


def _kind_of_class(cls: type, limits: Declaration) -> Kind | None:
    stated = getattr(cls, "__shardkit_kind__", None)
    if isinstance(stated, Kind):
        return stated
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
