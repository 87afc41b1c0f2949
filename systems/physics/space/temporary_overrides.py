"""Short-lived exceptions to a body's filter and friction."""

from collections.abc import Iterable

from .bodies import Bodies
from .rigid import Rigid, apply_friction

_FIRST_GROUP = 0x5AD0_0000
"""Far from the small numbers that a host's own groups have."""


class TemporaryOverrides:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._state = bodies.state

    def let_pass(self, entities: Iterable[int], until: int) -> None:
        rigids = [self._bodies.by_entity[e] for e in entities]
        group = next(filter(None, (rigid.component.group or rigid.group for rigid in rigids)), 0)
        if not group:
            self._state.groups_made += 1
            group = _FIRST_GROUP + self._state.groups_made % 0x10_0000
        for rigid in rigids:
            if rigid.component.group != group:
                self._grant(rigid, "group", group, until)

    def lubricate(self, entities: Iterable[int], friction: float, until: int) -> None:
        for entity in entities:
            rigid = self._bodies.by_entity[entity]
            self._grant(rigid, "friction", min(friction, rigid.component.friction or 0.0), until)

    def _grant(self, rigid: Rigid, attribute: str, value: float, until: int) -> None:
        _, before = self._state.overrides.get((rigid.entity, attribute), (None, 0))
        self._state.overrides[rigid.entity, attribute] = (value, max(until, before))
        if getattr(rigid, attribute) != value:
            self._set(rigid, attribute, value)

    def _set(self, rigid: Rigid, attribute: str, value: float | None) -> None:
        setattr(rigid, attribute, value)
        if attribute == "friction":
            apply_friction(rigid, rigid.shapes.values())
        else:
            self._bodies.apply_surface(rigid)

    def reapply(self, rigid: Rigid) -> None:
        """After a restore."""
        for attribute in ("group", "friction"):
            if allowance := self._state.overrides.get((rigid.entity, attribute)):
                self._grant(rigid, attribute, *allowance)

    def expire(self, tick: int) -> None:
        for entity, attribute in [
            key for key, (_, until) in self._state.overrides.items() if until <= tick
        ]:
            del self._state.overrides[entity, attribute]
            if rigid := self._bodies.by_entity.get(entity):
                self._set(rigid, attribute, 0 if attribute == "group" else None)
