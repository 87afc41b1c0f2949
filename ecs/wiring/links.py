"""A link makes one field, its target, take its value from other fields, its sources.

A part's linked input is filled just before that part updates. Any other linked field is a
follower, and catches up once a tick.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...psr import Plain, Role, SceneError, record_of
from ...psr.errors import warn
from ...psr.scalars import Boolean, Number
from ..catalog import Address, Current, descend
from ..tick import Operations
from ..world import Controller, fields_of, is_running
from .conversions import converter
from .field_writer import FieldWriter
from .link_data import encode_links, sort_key
from .ordering import sources_first
from .pullers import Puller, follower_puller, input_puller, source_at
from .scaling import scaling_of


class Wire(NamedTuple):
    """A link that takes one controller's output as it is, and so needs no puller."""

    source: Controller
    output_name: str
    input_name: str
    resting_value: Any


@dataclass(eq=False)
class Links:
    """Holds the running world's links, and moves values along them.

    Links are kept as addresses, so one outlasts the removal and return of either end.
    """

    _current: Current
    _operations: Operations
    _writer: FieldWriter
    _rewire: Callable[[int | None], None]
    """It is told of each entity whose parts' links have changed."""

    def __post_init__(self) -> None:
        self.on_change: Callable[[int | None], object] | None = None
        """Another keeper of addresses may set this, to hear of each `entity_changed`."""
        self.clear()

    def clear(self) -> None:
        """Drops every link."""
        self._sources: dict[Address, tuple[Address, ...]] = {}
        """This gives the sources of each target."""
        self._targets_by_owner: dict[Address, dict[Address, None]] = {}
        self._targets_by_entity: dict[int | None, set[Address]] = {}
        """A target is listed here under the entity of each end of its link."""
        self._pullers: dict[Address, Puller] = {}
        self._followers: set[Address] = set()
        self._follower_order: list[Address] | None = []
        """This is None when the followers have changed, until it is needed again."""
        self._refusing: set[Address] = set()
        """These followers refuse their source's value, and have been warned of once."""

    def add(self, target: Address, sources: tuple[Address, ...]) -> None:
        """Links a target to its sources, in place of any link that it had."""
        self.remove(target)
        self._sources[target] = sources
        self._targets_by_owner.setdefault(target._replace(fields=()), {})[target] = None
        for address in (target, *sources):
            self._targets_by_entity.setdefault(address.entity, set()).add(target)
        field, _ = descend(self._current.resolver.owner(target), target.fields[:1])
        is_input_of_part = field.declaration.role is Role.INPUT and target.subsystem is not None
        if not is_input_of_part:
            self._followers.add(target)
            self._follower_order = None
        self._rewire(target.entity)

    def add_and_follow(self, target: Address, sources: tuple[Address, ...]) -> None:
        """Adds a link, and brings a follower up to date at once.

        Raises `SceneError` if the field refuses the value, and is then linked as it was before.
        """
        before = self.sources(target)
        self.add(target, sources)
        try:
            if target in self._followers:
                self.puller(target)()
        except SceneError:
            if before:
                self.add(target, before)
            else:
                self.remove(target)
            raise

    def remove(self, target: Address) -> bool:
        """Unlinks a target, and returns whether it was linked."""
        sources = self._sources.pop(target, None)
        if sources is None:
            return False
        owner = target._replace(fields=())
        del self._targets_by_owner[owner][target]
        if not self._targets_by_owner[owner]:
            del self._targets_by_owner[owner]
        for address in (target, *sources):
            self._targets_by_entity.get(address.entity, set()).discard(target)
        self._pullers.pop(target, None)
        self._refusing.discard(target)
        if target in self._followers:
            self._followers.remove(target)
            self._follower_order = None
        self._rewire(target.entity)
        return True

    def sources(self, target: Address) -> tuple[Address, ...]:
        """Returns a target's sources, which are none if it is not linked."""
        return self._sources.get(target, ())

    def entity_changed(self, entity: int | None) -> None:
        """Renews an entity's links, after something on it came, went, or was switched on or off."""
        if self.on_change is not None:
            self.on_change(entity)
        if entity not in self._targets_by_entity:
            return
        for target in list(self._targets_by_entity[entity]):
            if self._current.resolver.owner(target) is None:
                self.remove(target)
            self._pullers.pop(target, None)
            self._rewire(target.entity)
        if entity not in self._current.world.records:
            self._targets_by_entity.pop(entity, None)

    def inputs_of(self, owner: Address) -> list[Address]:
        """Returns a part's linked inputs."""
        targets = self._targets_by_owner.get(owner, ())
        return [target for target in targets if target not in self._followers]

    def puller(self, target: Address) -> Puller:
        """Returns a function that moves the link's value along once."""
        if target not in self._pullers:
            self._pullers[target] = self._build_puller(target)
        return self._pullers[target]

    def _build_puller(self, target: Address) -> Puller:
        resolver = self._current.resolver
        owner = resolver.owner(target)
        field, _ = descend(owner, target.fields)
        addresses = self._sources[target]
        scaling = scaling_of(addresses)
        found = (source_at(resolver, address, field, scaling) for address in addresses)
        sources = [source for source in found if source is not None]
        if target in self._followers:
            return follower_puller(self._writer, target, owner, sources)
        return input_puller(target, owner, field, sources)

    def plain_wire(self, target: Address) -> Wire | None:
        """Returns an input's link as a `Wire`, or None if it is too complex for that."""
        sources = self._sources[target]
        source = sources[0]
        joins_whole_fields = len(target.fields) == 1 and len(source.fields) == 1
        if len(sources) > 1 or scaling_of(sources) or not joins_whole_fields:
            return None
        resolver = self._current.resolver
        controller = resolver.owner(source)
        if not isinstance(controller, Controller) or not is_running(controller):
            return None
        wanted = fields_of(resolver.owner(target))[target.fields[0]]
        given = fields_of(controller).get(source.fields[0])
        if given is None or type(given.kind) is not type(wanted.kind):
            return None
        if type(wanted.kind) not in (Number, Boolean) or converter(given.kind, wanted.kind):
            return None
        return Wire(controller, given.name, wanted.name, wanted.kind.decode(wanted.default))

    def follow(self, only: Iterable[Address] | None = None, is_strict: bool = False) -> None:
        """Brings the followers up to date, sources first, or just those among `only`.

        One that refuses its value keeps the old one, with a warning. If `is_strict`, the refusal
        is raised as a `SceneError` instead.
        """
        if not self._followers:
            return
        for target in self._followers_in_order(only):
            try:
                if target in self._sources:  # an earlier one's hook may have unlinked it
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

    def _followers_in_order(self, only: Iterable[Address] | None) -> list[Address]:
        if only is not None:
            return self._sorted_sources_first(self._followers & set(only))
        if self._follower_order is None:
            self._follower_order = self._sorted_sources_first(self._followers)
        return self._follower_order

    def _sorted_sources_first(self, targets: set[Address]) -> list[Address]:
        def upstream(target: Address) -> Iterable[Address]:
            """Yields those of `targets` that the sources of this one depend on."""
            for source in self._sources[target]:
                name = source.fields[0]
                owner = self._current.resolver.owner(source)
                # A derived value may depend on any of its owner's fields.
                is_derived = owner is not None and name in record_of(type(owner)).derived
                for other in self._targets_by_owner.get(source._replace(fields=()), ()):
                    if other in targets and (is_derived or other.fields[0] == name):
                        yield other

        return sources_first(sorted(targets, key=sort_key), upstream)

    def save(self) -> Plain:
        """Returns every link as plain data, for a snapshot."""
        return encode_links(self._sources)
