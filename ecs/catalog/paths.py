"""Resolves paths, `entity[/child...][/subsystem]/owner.field`, from the innermost scope out.

An owner is anything that has fields: a component, a part or a repository.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING
from typing import Any, NamedTuple

from ...psr import Field, Kind, SceneError
from ...psr.containers import Fixed, Keyed, Many, Nullable, Vector
from ...psr.errors import FollowOnProblem, suggest, unknown
from ...psr.fields import Declaration
from ...psr.names import spellings
from ...psr.source import show
from ..world import World, fields_of
from .catalog import Catalog
from .unresolved import Unresolved

_MAX_DIGITS = 19
"""A longer run of digits is taken for a name, since no id or index is that large."""


class Address(NamedTuple):
    """A resolved path. With no owner it is a scope: a subsystem, an entity or the world."""

    entity: int | None = None
    subsystem: str | None = None
    owner: str | None = None
    fields: tuple[str, ...] = ()


class Resolver:
    """Turns paths into addresses in one world, and addresses into the objects there."""

    def __init__(
        self, world: World, catalog: Catalog, pending: Mapping[int, dict[type, Any]] | None = None
    ) -> None:
        self.world = world
        self.catalog = catalog
        self._pending = {} if pending is None else pending
        """A plan is about to attach these components, so they count as there already."""
        self.unresolved = Unresolved(catalog.components.get)

    def component(self, entity: int, cls: type) -> Any:
        """Returns an entity's component of a class, pending or attached, or else None."""
        found = self._pending.get(entity, {}).get(cls)
        return self.world.record(entity).components.get(cls) if found is None else found

    def component_types(self, entity: int) -> list[type]:
        """Returns the classes of an entity's attached and pending components."""
        return [*self.world.record(entity).components, *self._pending.get(entity, ())]

    def owner(self, address: Address) -> Any:
        """Returns the component, part or repository at an address, or None if it is not there."""
        name = address.owner or ""
        if address.entity is None:
            return self.world.repositories.get(name)
        record = self.world.records.get(address.entity)
        if record is None:
            return None
        if address.subsystem is not None:
            subsystem = record.subsystems.get(address.subsystem)
            if subsystem is None:
                return None
            return subsystem.parts.get(name, subsystem.repositories.get(name))
        if record.repositories is not None and name in record.repositories:
            return record.repositories[name]
        entry = self.catalog.components.get(name)
        return None if entry is None else self.component(record.id, entry.cls)

    def owner_names(self, scope: Address) -> list[str]:
        """Returns the names of the components, parts and repositories directly in a scope."""
        if scope.entity is None:
            return list(self.world.repositories)
        record = self.world.record(scope.entity)
        if scope.subsystem is not None:
            subsystem = record.subsystems[scope.subsystem]
            return [*subsystem.parts, *subsystem.repositories]
        entries = map(self.catalog.components.of, self.component_types(record.id))
        component_names = [entry.name for entry in entries if entry]
        return [*component_names, *(record.repositories or ())]

    def entity(self, path: str, inside: int | None = None) -> int:
        """Returns the id of the entity at a path, which is looked up from `inside` outward.

        Raises `SceneError` unless the path names an entity.
        """
        found = self._walk(path, path.split("/"), Address(inside), entities_only=True).entity
        if found is None:
            raise SceneError.at(path, f"{show(path)} is the world, not an entity")
        return found

    def resolve(self, path: str, scope: Address = Address()) -> Address:  # noqa: B008
        """Returns the address of a path, which is looked up from `scope` outward.

        Raises `SceneError`, which says where the path went wrong. Its fields are not checked here.
        """
        if not isinstance(path, str):
            raise SceneError(f"a path is text such as 'crate/body.mass', not {show(path)}")
        *segments, last = path.split("/")
        name, *fields = last.split(".")
        if not name or self._is_entity_with_dots(path, scope):  # no name means `.` or `..`
            name = last
            fields = []
        found = self._walk(
            path, [*segments, name], scope, entities_only=False, to_owner=bool(fields)
        )
        return found._replace(fields=tuple(fields))

    def field(self, path: str) -> Address:
        """Returns the address of a path. Raises `SceneError` unless it ends in a field."""
        address = self.resolve(path)
        if not address.fields:
            raise SceneError(f"'{path}' names no field; a path ends in owner.field")
        return address

    def holds_first_name(self, entity: int, path: str, names_an_entity: bool) -> bool:
        """Returns whether a path's first name is found in this entity, with no search outward."""
        name, slash, _ = path.partition("/")
        is_last = not slash
        if is_last and not names_an_entity:
            name = name.partition(".")[0]
        return self._step(Address(entity), name, is_last, names_an_entity) is not None

    def _is_entity_with_dots(self, path: str, scope: Address) -> bool:
        """Returns whether the dots in a path are part of an entity's name, and mark no fields."""
        if "." not in path:
            return False
        for outer in self.outward(Address(scope.entity)):
            entity = outer.entity
            for name in path.split("/"):
                entity = self.world.child(entity, name)
                if entity is None:
                    break
            if entity is not None:
                return True
        return False

    def _walk(
        self,
        path: str,
        segments: list[str],
        scope: Address,
        entities_only: bool,
        to_owner: bool = False,
    ) -> Address:
        """Follows a path's names. Only the first is searched for outward from `scope`.

        With `to_owner` the last name must be an owner's, since fields follow it.
        """
        scopes = list(self.outward(scope))
        if segments[0] == "" and len(segments) > 1:  # a leading slash starts at the world
            scopes = [Address()]
            segments = segments[1:]
        for index, name in enumerate(segments):
            is_last = index == len(segments) - 1
            needs_owner = is_last and to_owner
            for outer in scopes:
                found = self._step(outer, name, is_last, entities_only)
                if found is not None and (found.owner is not None or not needs_owner):
                    break
            else:
                raise self._not_found_error(path, name, scopes, entities_only)
            scopes = [found]
        return scopes[0]

    def outward(self, scope: Address) -> Iterator[Address]:
        """Yields a scope, and then each one that encloses it, ending with the world."""
        if scope.subsystem is not None:
            yield scope
        for record in self.world.lineage(scope.entity):
            yield Address(record.id)
        yield Address()

    def _step(
        self, scope: Address, name: str, is_last: bool, entities_only: bool
    ) -> Address | None:
        """Returns what a name, in any of its spellings, leads to directly inside a scope."""
        for spelling in spellings(name):
            found = self._step_as_spelled(scope, spelling, is_last, entities_only)
            if found is not None:
                return found
        return None

    def _step_as_spelled(
        self, scope: Address, name: str, is_last: bool, entities_only: bool
    ) -> Address | None:
        """Tries a name as an owner's, a child's, an entity's id and a subsystem's, in turn."""
        if name in (".", ".."):
            here, *enclosing = self.outward(scope)
            if name == ".":
                return here
            return enclosing[0] if enclosing else None
        if is_last and not entities_only and self.owner(scope._replace(owner=name)) is not None:
            return scope._replace(owner=str(name))
        if scope.subsystem is not None:
            return None
        child = self.world.child(scope.entity, name)
        if child is not None:
            return Address(child)
        if _is_number(name) and int(name) in self.world.records:
            record = self.world.records[int(name)]
            return Address(record.id) if scope.entity in (None, record.parent) else None
        if entities_only or not scope.entity:
            return None
        if name in self.world.record(scope.entity).subsystems:
            return Address(scope.entity, str(name))
        return None

    def _not_found_error(
        self, path: str, name: str, scopes: list[Address], entities_only: bool
    ) -> SceneError:
        """Returns the error for a name that is in none of the scopes, with a suggestion."""
        if error := self.follow_on_error(name, scopes):
            return error
        known: list[str] = []
        for scope in scopes:
            if scope.subsystem is None:
                known += self.world.child_names(scope.entity)
            if not entities_only:
                known += self.owner_names(scope)
                if scope.entity is not None and scope.subsystem is None:
                    known += self.world.record(scope.entity).subsystems
        what = "no entity is" if entities_only else "nothing is"
        where = "" if name == path else f" in {show(path)}"
        message = f"{what} named {show(name)}{where}{suggest(name, set(known))}"
        return SceneError.at(path, message).dangling()

    def follow_on_error(self, missing: str, scopes: Iterable[Address]) -> SceneError | None:
        """Returns a silent error if a name may be missing only through another mistake."""
        if any(self.unresolved.may_lack(scope[:2], missing) for scope in scopes):
            return SceneError(FollowOnProblem(f"'{missing}' has a mistake in it"))
        return None

    def label(self, address: Address) -> str:
        """Returns an address as a path."""
        entity = None if address.entity is None else self.world.label(address.entity)
        scope = "/".join(filter(None, (entity, address.subsystem, address.owner)))
        return ".".join((scope, *address.fields))


def _is_number(name: str) -> bool:
    return name.isdecimal() and len(name) <= _MAX_DIGITS


def descend(owner: Any, names: tuple[str, ...]) -> tuple[Field, Any]:
    """Returns the field and the value at a path of field names, list indices and dict keys.

    Raises `SceneError` if the path is empty or leads nowhere.
    """
    field = None
    value = owner
    for name in names:
        field, value = _member(field, value, name)
    if field is None:
        raise SceneError(f"the path names no field{suggest('', fields_of(owner))}")
    return field, value


def _member(field: Field | None, value: Any, name: str) -> tuple[Field, Any]:
    """Takes one step into `value`, whose own field is `field`, or None for an owner."""
    if dataclasses.is_dataclass(value):
        fields = fields_of(value)
        if name not in fields:
            raise unknown("field", name, fields)
        member = fields[name]
        if field is not None:  # a port group's members are ports too
            declared = dataclasses.replace(member.declaration, role=field.declaration.role)
            inherited = field.default if isinstance(field.default, dict) else {}
            default = inherited.get(name, member.default)
            member = Field(name, member.kind, declared, default)
        return member, getattr(value, name)
    if field is None:
        raise SceneError(f"{type(value).__name__} is not a dataclass, so it has no fields")
    kind = _container_kind(field)
    key = _member_key(field, name)
    try:
        if isinstance(kind, Fixed) and isinstance(key, int):
            default = field.default[key] if isinstance(field.default, list) else 0
            return Field(name, kind.items[key], field.declaration, default), value[key]
        if isinstance(kind, Many | Keyed):
            return Field(name, kind.item, Declaration(field.declaration.role), MISSING), value[key]
    except (LookupError, TypeError):
        pass
    raise SceneError(f"'{field.name}' has no '{name}' in it")


def _container_kind(field: Field) -> Kind:
    return field.kind.inner if isinstance(field.kind, Nullable) else field.kind


def _member_key(field: Field, name: str) -> Any:
    """Returns the key or the index that a name in a path stands for, in a field's container."""
    kind = _container_kind(field)
    if isinstance(kind, Keyed):
        return kind.key.parse(name)
    if isinstance(kind, Vector) and name in ("x", "y"):
        return "xy".index(name)
    return int(name) if _is_number(name) else name


def assign(owner: Any, names: tuple[str, ...], value: Any) -> Any:
    """Returns the value that the owner's field `names[0]` needs for the path to hold `value`.

    Each container on the way is copied, so nothing is changed.
    """
    if len(names) == 1:
        return value
    field, container = descend(owner, names[:-1])
    if dataclasses.is_dataclass(container):
        changed = field.kind.copy(container)
        object.__setattr__(changed, names[-1], value)
    else:
        changed = dict(container) if isinstance(container, dict) else list(container)
        changed[_member_key(field, names[-1])] = value
        changed = field.kind.decode(field.kind.encode(changed))
    return assign(owner, names[:-1], changed)
