"""Links: an input or any other field that takes its value from other fields."""

from collections.abc import Callable, Iterable
from dataclasses import MISSING, dataclass
from operator import attrgetter
from typing import Any, Protocol

from ...psr import Field, Plain, Record, Role, SceneError, record_of
from ...psr.errors import warn
from ...psr.links import is_link
from ...psr.plain import imprint
from ...psr.scalars import Boolean, Number
from ..catalog import Address, Current, Resolver, as_follow_on, assign, descend
from ..tick import Operations
from ..world import Controller, Part, fields_of, is_running
from .conversions import converter, link_fits, may_be_silent
from .field_writer import FieldWriter
from .ordering import sources_first
from .scaling import Scaling, WrittenLink, scaling_of, split_link, with_scaling


class _Gate(Protocol):
    """What says whether a source counts just now. A controller is one."""

    @property
    def active(self) -> bool: ...
    @property
    def priority(self) -> int: ...


class _UnlessNone:
    def __init__(self, controller: Controller | None, read: Callable[[], Any]) -> None:
        self._controller = controller
        self._read = read

    @property
    def active(self) -> bool:
        return getattr(self._controller, "active", True) and self._read() is not None

    @property
    def priority(self) -> int:
        return getattr(self._controller, "priority", 0)


Source = tuple[_Gate | None, Callable[[], Any]]


def connect(resolver: Resolver, target: Address, paths: Iterable[str]) -> tuple[Address, ...]:
    """Resolves a link's paths from its target outward, and checks the types."""
    wanted, _ = descend(resolver.owner(target), target.fields)
    if wanted.declaration.role is Role.OUTPUT:
        raise SceneError(f"'{resolver.label(target)}' is an output, and cannot follow anything")
    if wanted.declaration.role is Role.INPUT and wanted.default is MISSING:
        raise SceneError(f"'{resolver.label(target)}' has no default to rest at")
    sources = []
    for path in paths:
        source = resolver.resolve(path, Address(target.entity, target.subsystem))
        try:
            if not source.fields:
                raise SceneError("it names no field; a path ends in owner.field")
            given, _ = descend(resolver.owner(source), source.fields)
        except SceneError as error:
            if resolver.unresolved.is_in_doubt(
                source[:2], source.owner
            ):  # its ports may be missing
                raise SceneError(*map(as_follow_on, error.problems)) from None
            raise SceneError.at(path, f"in '{path}': {error}") from None
        if scaling := scaling_of(paths):
            try:
                scaling.converter(given.kind, wanted.kind)
            except SceneError as error:
                raise SceneError.at(path, f"'{path}' {error}") from None
        elif not link_fits(given.kind, wanted.kind):
            message = f"'{path}' gives {given.kind.describe()}, not {wanted.kind.describe()}"
            raise SceneError.at(path, message)
        sources.append(source)
    return with_scaling(sources, scaling_of(paths))


def without_links(
    record: Record, data: Plain, owner: Address, links: dict[Address, list[str]]
) -> Plain:
    """A description's own values. Its links, as the paths that were written, go into `links`."""
    values = {}
    for name, value in data.items():
        if type(value) is dict:
            kind = record.fields[name].kind
            target = owner._replace(fields=(*owner.fields, name))
            if is_link(value):
                links[target] = WrittenLink(value)
                continue
            if isinstance(kind := getattr(kind, "inner", kind), Record):
                value = without_links(kind, value, target, links)
        values[name] = value
    return values


def _winner(sources: list[Source]) -> Callable[[], Any] | None:
    best, best_priority = None, 0
    for controller, read in sources:
        if controller is None or controller.active:
            priority = 0 if controller is None else controller.priority
            if best is None or priority > best_priority:
                best, best_priority = read, priority
    return best


@dataclass(eq=False)
class Links:
    """Links are kept as addresses, so one outlasts the removal and return of either end."""

    _current: Current
    _operations: Operations
    _writer: FieldWriter
    _rewire: Callable[[int | None], None]

    def __post_init__(self) -> None:
        self.on_change: Callable[[int | None], object] | None = None
        """For another keeper of addresses, which is told as `entity_changed` is."""
        self.clear()

    def clear(self) -> None:
        self._sources: dict[Address, tuple[Address, ...]] = {}
        self._of_owner: dict[Address, dict[Address, None]] = {}
        self._involving: dict[int | None, set[Address]] = {}
        self._compiled: dict[Address, Callable[[], None]] = {}
        self._following: set[Address] = set()
        self._refusing: set[Address] = set()
        """Those that have been warned of."""
        self._followers: list[Address] | None = []

    def add(self, target: Address, sources: tuple[Address, ...]) -> None:
        self.remove(target)
        self._sources[target] = sources
        self._of_owner.setdefault(target._replace(fields=()), {})[target] = None
        for address in (target, *sources):
            self._involving.setdefault(address.entity, set()).add(target)
        field, _ = descend(self._current.resolver.owner(target), target.fields[:1])
        if field.declaration.role is not Role.INPUT or target.subsystem is None:
            self._following.add(target)
            self._followers = None
        self._rewire(target.entity)

    def add_and_follow(self, target: Address, sources: tuple[Address, ...]) -> None:
        """Raises `SceneError` if the field refuses their value, and then is linked as it was."""
        before = self.sources(target)
        self.add(target, sources)
        try:
            if target in self._following:
                self.puller(target)()
        except SceneError:
            self.add(target, before) if before else self.remove(target)
            raise

    def remove(self, target: Address) -> bool:
        sources = self._sources.pop(target, None)
        if sources is None:
            return False
        owner = target._replace(fields=())
        del self._of_owner[owner][target]
        if not self._of_owner[owner]:
            del self._of_owner[owner]
        for address in (target, *sources):
            self._involving.get(address.entity, set()).discard(target)
        self._compiled.pop(target, None)
        self._refusing.discard(target)
        if target in self._following:
            self._following.remove(target)
            self._followers = None
        self._rewire(target.entity)
        return True

    def sources(self, target: Address) -> tuple[Address, ...]:
        return self._sources.get(target, ())

    def entity_changed(self, entity: int | None) -> None:
        """Something on the entity came, went, or was switched on or off."""
        if self.on_change is not None:
            self.on_change(entity)
        if entity not in self._involving:
            return
        for target in list(self._involving[entity]):
            if self._current.resolver.owner(target) is None:
                self.remove(target)
            self._compiled.pop(target, None)
            self._rewire(target.entity)
        if entity not in self._current.world.records:
            self._involving.pop(entity, None)

    def inputs_of(self, owner: Address) -> list[Address]:
        return [t for t in self._of_owner.get(owner, ()) if t not in self._following]

    def puller(self, target: Address) -> Callable[[], None]:
        """A function that moves the link's value along once."""
        if target not in self._compiled:
            owner = self._current.resolver.owner(target)
            field, _ = descend(owner, target.fields)
            scaling = scaling_of(self._sources[target])
            sources = [s for a in self._sources[target] if (s := self._source(a, field, scaling))]
            build = self._follower if target in self._following else self._input
            self._compiled[target] = build(target, owner, field, sources)
        return self._compiled[target]

    def plain_wire(self, target: Address) -> tuple[Controller, str, str, Any] | None:
        """For an input that takes one controller's output as it is, which needs no function."""
        (source, *others), resolver = self._sources[target], self._current.resolver
        owner = None if scaling_of(self._sources[target]) else resolver.owner(source)
        if others or len(target.fields + source.fields) > 2 or not isinstance(owner, Controller):
            return None
        wanted = fields_of(resolver.owner(target))[target.fields[0]]
        given = fields_of(owner).get(source.fields[0])
        if given is None or not is_running(owner) or type(given.kind) is not type(wanted.kind):
            return None
        if type(wanted.kind) not in (Number, Boolean) or converter(given.kind, wanted.kind):
            return None
        return owner, given.name, wanted.name, wanted.kind.decode(wanted.default)

    def _source(self, address: Address, wanted: Field, scaling: Scaling | None) -> Source | None:
        owner = self._current.resolver.owner(address)
        if owner is None or (isinstance(owner, Part) and not is_running(owner)):
            return None
        try:
            field, _ = descend(owner, address.fields)
            if not (scaling or link_fits(field.kind, wanted.kind)):
                return None
            convert = (scaling.converter if scaling else converter)(field.kind, wanted.kind)
        except SceneError:  # the owner came back as another type
            return None
        get: Callable[[Any], Any] = attrgetter(address.fields[0])
        if len(address.fields) > 1:
            get = lambda holder: descend(holder, address.fields)[1]  # noqa: E731
        read = (lambda: get(owner)) if convert is None else (lambda: convert(get(owner)))
        controller = owner if isinstance(owner, Controller) else None
        if may_be_silent(field.kind, wanted.kind):
            return _UnlessNone(controller, lambda: get(owner)), read
        return controller, read

    @staticmethod
    def _input(
        target: Address, part: Any, field: Field, sources: list[Source]
    ) -> Callable[[], None]:
        name = target.fields[0]

        def rest() -> Any:
            return field.kind.decode(field.default)

        if len(sources) == 1 and len(target.fields) == 1:
            controller, read = sources[0]
            if controller is None:
                return lambda: setattr(part, name, read())
            return lambda: setattr(part, name, read() if controller.active else rest())
        return lambda: setattr(
            part, name, assign(part, target.fields, (_winner(sources) or rest)())
        )

    def _follower(
        self, target: Address, owner: Any, field: Field, sources: list[Source]
    ) -> Callable[[], None]:
        def follow() -> None:
            if (read := _winner(sources)) is not None:
                value = read()
                if imprint(value) != imprint(descend(owner, target.fields)[1]):
                    self._writer.write(target, value)

        return follow

    def follow(self, only: Iterable[Address] | None = None, is_strict: bool = False) -> None:
        """Brings the linked fields that are not inputs up to date, sources first.

        One that refuses its value keeps the old one, with a warning; or, if strict, raises.
        """
        if not self._following:
            return
        if self._followers is None and only is None:
            self._followers = self._in_order(self._following)
        due = self._followers if only is None else self._in_order(self._following & set(only))
        for target in due or ():
            try:
                if target in self._sources:
                    self.puller(target)()
                    self._refusing.discard(target)
            except SceneError as error:
                if is_strict:
                    raise
                if target not in self._refusing:
                    self._refusing.add(target)
                    self._operations.guard(warn, f"a linked field keeps its value: {error}")
            except Exception as error:
                label = self._current.resolver.label(target)
                error.add_note(f"while {label!r} followed its source")
                self._operations.fail(error)

    def _in_order(self, targets: set[Address]) -> list[Address]:
        def upstream(target: Address) -> Iterable[Address]:
            for source in self._sources[target]:
                owner = self._current.resolver.owner(source)
                derived = owner is not None and source.fields[0] in record_of(type(owner)).derived
                for other in self._of_owner.get(source._replace(fields=()), ()):
                    if other in targets and (derived or other.fields[0] == source.fields[0]):
                        yield other

        return sources_first(sorted(targets, key=_sort_key), upstream)

    def save(self) -> Plain:
        return [
            [_encode(address) for address in (target, *self._sources[target])]
            + [own._asdict() for own in [scaling_of(self._sources[target])] if own]
            for target in sorted(self._sources, key=_sort_key)
        ]


def _sort_key(address: Address) -> tuple[Any, ...]:
    return address.entity or 0, address.subsystem or "", address.owner, address.fields


def _encode(address: Address) -> Plain:
    return [*address[:3], list(address.fields)]


def decode_links(data: Plain) -> dict[Address, tuple[Address, ...]]:
    links = {}
    for ends, rest in map(split_link, data):
        target, *sources = (Address(e, s, owner, tuple(fields)) for e, s, owner, fields in ends)
        links[target] = with_scaling(sources, Scaling.of(rest[0]) if rest else None)
    return links
