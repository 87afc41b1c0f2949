"""Paths: `entity[/child...][/subsystem]/owner.field`, resolved from the innermost scope out."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING
from typing import Any, NamedTuple

from ...psr import Field, SceneError
from ...psr.containers import Fixed, Keyed, Many, Nullable, Vector
from ...psr.errors import FollowOnProblem, suggest, unknown
from ...psr.fields import Declaration
from ...psr.names import spellings
from ...psr.source import show
from ..world import World, fields_of
from .catalog import Catalog
from .unresolved import Unresolved


class Address(NamedTuple):
    """A resolved path. With no owner it is a scope: a subsystem, an entity or the world."""

    entity: int | None = None
    subsystem: str | None = None
    owner: str | None = None
    fields: tuple[str, ...] = ()


class Resolver:
    def __init__(
        self, world: World, catalog: Catalog, pending: Mapping[int, dict[type, Any]] | None = None
    ) -> None:
        self.world = world
        self.catalog = catalog
        self._pending = {} if pending is None else pending
        """Components that a plan is about to attach."""
        self.unresolved = Unresolved(catalog.components.get)

    def component(self, entity: int, cls: type) -> Any:
        found = self._pending.get(entity, {}).get(cls)
        return self.world.record(entity).components.get(cls) if found is None else found

    def component_types(self, entity: int) -> list[type]:
        return [*self.world.record(entity).components, *self._pending.get(entity, ())]

    def owner(self, address: Address) -> Any:
        """The component, part or repository at an address, or None if it is not there."""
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
        return entry and self.component(record.id, entry.cls)

    def owner_names(self, scope: Address) -> list[str]:
        if scope.entity is None:
            return list(self.world.repositories)
        record = self.world.record(scope.entity)
        if scope.subsystem is not None:
            subsystem = record.subsystems[scope.subsystem]
            return [*subsystem.parts, *subsystem.repositories]
        entries = map(self.catalog.components.of, self.component_types(record.id))
        return [*(entry.name for entry in entries if entry), *(record.repositories or ())]

    def entity(self, path: str, inside: int | None = None) -> int:
        """Raises `SceneError` unless the path names an entity."""
        found = self._walk(path, path.split("/"), Address(inside), entities_only=True).entity
        if found is None:
            raise SceneError.at(path, f"{show(path)} is the world, not an entity")
        return found

    def resolve(self, path: str, scope: Address = Address()) -> Address:  # noqa: B008
        """Raises `SceneError`, which says where the path went wrong."""
        if not isinstance(path, str):
            raise SceneError(f"a path is text such as 'crate/body.mass', not {show(path)}")
        *segments, last = path.split("/")
        name, *fields = last.split(".")
        if not name or self._names_an_entity(path, scope):
            name, fields = last, []
        found = self._walk(
            path, [*segments, name], scope, entities_only=False, to_owner=bool(fields)
        )
        return found._replace(fields=tuple(fields))

    def field(self, path: str) -> Address:
        """As `resolve`, for a path that must end in a field."""
        address = self.resolve(path)
        if not address.fields:
            raise SceneError(f"'{path}' names no field; a path ends in owner.field")
        return address

    def holds_first_name(self, entity: int, path: str, names_an_entity: bool) -> bool:
        """Whether the first name of a path is found in this entity, with no search outward."""
        name, has_more, _ = path.partition("/")
        if not (has_more or names_an_entity):
            name = name.partition(".")[0]
        return any(
            self._step(Address(entity), spelling, not has_more, names_an_entity) is not None
            for spelling in spellings(name)
        )

    def _names_an_entity(self, path: str, scope: Address) -> bool:
        """An entity's name may have dots in it."""
        if "." not in path:
            return False
        for outer in self.outward(Address(scope.entity)):
            entity = outer.entity
            if all(entity := self.world.child(entity, name) for name in path.split("/")):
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
        scopes = list(self.outward(scope))
        if segments[0] == "" and len(segments) > 1:
            scopes, segments = [Address()], segments[1:]
        for index, name in enumerate(segments):
            last = index == len(segments) - 1
            for outer in scopes:
                steps = (self._step(outer, each, last, entities_only) for each in spellings(name))
                found = next((step for step in steps if step is not None), None)
                if found is not None and not (last and to_owner and found.owner is None):
                    break
            else:
                raise self._dead_end(path, name, scopes, entities_only)
            scopes = [found]
        return scopes[0]

    def outward(self, scope: Address) -> Iterator[Address]:
        if scope.subsystem is not None:
            yield scope
        for record in self.world.lineage(scope.entity):
            yield Address(record.id)
        yield Address()

    def _step(self, scope: Address, name: str, last: bool, entities_only: bool) -> Address | None:
        if name in (".", ".."):
            return [*self.outward(scope), None][len(name) - 1]
        if last and not entities_only and self.owner(scope._replace(owner=name)) is not None:
            return scope._replace(owner=str(name))
        if scope.subsystem is not None:
            return None
        if (child := self.world.child(scope.entity, name)) is not None:
            return Address(child)
        if name.isdecimal() and len(name) < 20 and int(name) in self.world.records:
            record = self.world.records[int(name)]
            return Address(record.id) if scope.entity in (None, record.parent) else None
        if (
            not entities_only
            and scope.entity
            and name in self.world.record(scope.entity).subsystems
        ):
            return Address(scope.entity, str(name))
        return None

    def _dead_end(
        self, path: str, name: str, scopes: list[Address], entities_only: bool
    ) -> SceneError:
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
        """A silent error, if a name may be missing only because of another mistake."""
        if any(self.unresolved.may_lack(scope[:2], missing) for scope in scopes):
            return SceneError(FollowOnProblem(f"'{missing}' has a mistake in it"))
        return None

    def label(self, address: Address) -> str:
        entity = None if address.entity is None else self.world.label(address.entity)
        scope = "/".join(filter(None, (entity, address.subsystem, address.owner)))
        return ".".join((scope, *address.fields))


def descend(owner: Any, names: tuple[str, ...]) -> tuple[Field, Any]:
    """The declaration and the value at a path of fields, list indices and dict keys."""
    field, value = None, owner
    for name in names:
        field, value = _member(field, value, name)
    if field is None:
        raise SceneError(f"the path names no field{suggest('', fields_of(owner))}")
    return field, value


def _member(field: Field | None, value: Any, name: str) -> tuple[Field, Any]:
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
    kind = field.kind.inner if isinstance(field.kind, Nullable) else field.kind
    key = member_key(field, name)
    try:
        if isinstance(kind, Fixed) and isinstance(key, int):
            default = field.default[key] if isinstance(field.default, list) else 0
            return Field(name, kind.items[key], field.declaration, default), value[key]
        if isinstance(kind, Many | Keyed):
            return Field(name, kind.item, Declaration(field.declaration.role), MISSING), value[key]
    except (LookupError, TypeError):
        pass
    raise SceneError(f"'{field.name}' has no '{name}' in it")


def member_key(field: Field, name: str) -> Any:
    kind = field.kind.inner if isinstance(field.kind, Nullable) else field.kind
    if isinstance(kind, Keyed):
        return kind.key.parse(name)
    if isinstance(kind, Vector) and name in ("x", "y"):
        return "xy".index(name)
    return int(name) if name.isdecimal() and len(name) < 20 else name


def assign(owner: Any, names: tuple[str, ...], value: Any) -> Any:
    """What the first of `names` is to become for the last to be `value`. Nothing is changed."""
    if len(names) == 1:
        return value
    field, container = descend(owner, names[:-1])
    if dataclasses.is_dataclass(container):
        changed = field.kind.copy(container)
        object.__setattr__(changed, names[-1], value)
    else:
        changed = dict(container) if isinstance(container, dict) else list(container)
        changed[member_key(field, names[-1])] = value
        changed = field.kind.decode(field.kind.encode(changed))
    return assign(owner, names[:-1], changed)
