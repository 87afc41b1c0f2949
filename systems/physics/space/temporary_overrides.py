"""Short-lived exceptions to a body's collision group and friction."""

from collections.abc import Iterable

from ..components import group_of
from .bodies import Bodies
from .rigid import Rigid, apply_friction_and_elasticity

_FIRST_GROUP = 0x5AD0_0000
"""This is far from the small numbers that a host's own groups have."""
_GROUP_COUNT = 0x10_0000


class TemporaryOverrides:
    """Carries out `Physics.let_pass` and `lubricate`, and undoes them when their time is up."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._state = bodies.state

    def let_pass(self, entities: Iterable[int], until: int) -> None:
        """Puts bodies in one group until a tick. That is a group that one of them has, if any."""
        rigids = [self._bodies.by_entity[entity] for entity in entities]
        groups = (group_of(rigid.component) or rigid.group for rigid in rigids)
        group = next(filter(None, groups), 0)
        if not group:
            self._state.groups_made += 1
            group = _FIRST_GROUP + self._state.groups_made % _GROUP_COUNT
        for rigid in rigids:
            if group_of(rigid.component) != group:
                self._override(rigid, "group", group, until)

    def lubricate(self, entities: Iterable[int], friction: float, until: int) -> None:
        """Limits the friction of bodies until a tick."""
        for entity in entities:
            rigid = self._bodies.by_entity[entity]
            self._override(rigid, "friction", min(friction, rigid.component.friction or 0.0), until)

    def reapply(self, rigid: Rigid) -> None:
        """Gives its saved overrides to a body that a restore has built."""
        for attribute in ("group", "friction"):
            if override := self._state.overrides.get((rigid.entity, attribute)):
                self._override(rigid, attribute, *override)

    def expire(self, tick: int) -> None:
        """Undoes the overrides that last until this tick."""
        overrides = self._state.overrides
        if not overrides:
            return
        expired = [key for key, (_, until) in overrides.items() if until <= tick]
        for entity, attribute in expired:
            del overrides[entity, attribute]
            if rigid := self._bodies.by_entity.get(entity):
                self._set(rigid, attribute, 0 if attribute == "group" else None)

    def _override(self, rigid: Rigid, attribute: str, value: float, until: int) -> None:
        _, old_until = self._state.overrides.get((rigid.entity, attribute), (None, 0))
        self._state.overrides[rigid.entity, attribute] = (value, max(until, old_until))
        if getattr(rigid, attribute) != value:
            self._set(rigid, attribute, value)

    def _set(self, rigid: Rigid, attribute: str, value: float | None) -> None:
        setattr(rigid, attribute, value)
        if attribute == "friction":
            apply_friction_and_elasticity(rigid, rigid.shapes.values())
        else:
            self._bodies.apply_surface(rigid)
