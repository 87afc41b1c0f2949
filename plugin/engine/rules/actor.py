"""Carries out one rule's actions."""

import contextlib
from typing import Any, NamedTuple

import numpy as np

from ...ecs import LARGEST, App, Transform
from ...ecs.app import core_of
from ...ecs.catalog import Address, descend
from ...ecs.wiring import Scaling
from ...psr import Kind, Plain, SceneError, ShardkitError, Vec2
from ...psr.containers import Vector
from ...psr.errors import warn
from ...psr.links import LINK_KEY, is_link, read_scaling
from ...psr.records import Field
from ...psr.scalars import Integer, Number
from ...systems.audio import SoundEvent
from ...systems.control import HurtEvent
from ...systems.control.combat.fireball import Fireball
from ...systems.destruction import Destruction, Piece
from ...systems.fire import Fire
from ...systems.physics import Body, Physics
from ...systems.render import ShakeEvent
from .chains import extended, passed_on
from .kinds import amount_of, inner_kind, kind_of, plain
from .paths import RulePaths
from .rule import Chain, Firing, Rules, Spawn

_SHATTER_SPEED = 150.0
"""The pieces of what a rule shatters fly apart at this speed, in px/s."""
_LARGEST_SUM = 1e300


class _FoundField(NamedTuple):
    """The field that a path in a rule leads to, and its present value."""

    address: Address
    field: Field
    value: Any


class Actor:
    """Does what a rule says, through the same calls that a game would make."""

    def __init__(self, app: App, paths: RulePaths) -> None:
        self.is_leaving = False
        """Whether a rule has asked for another level, which comes at the tick's end."""
        self.written: list[Address] = []
        """The latest `act` has set or added to these fields."""
        self.cause = Chain()
        """This chain leads to any rules that the present action sets off."""
        self._app = app
        self._core = core_of(app)
        self._paths = paths

    def _field(self, firing: Firing, path: str) -> _FoundField | None:
        """Returns the field that a path names, or None if that has gone."""
        address = self._paths.field(path, firing.scopes, firing.other)
        if address is None:
            return None
        owner = self._core.current.resolver.owner(address)
        return _FoundField(address, *descend(owner, address.fields))

    def may_fire(self, firing: Firing) -> bool:
        """Whether the rule's `only_if` and `unless` allow it now."""
        rule = firing.rule
        if rule.only_if and not self._is_on(firing, rule.only_if):
            return False
        return not (rule.unless and self._is_on(firing, rule.unless))

    def _is_on(self, firing: Firing, path: str) -> bool:
        source = self._source(firing, path)
        if source is None:
            return False
        _, value = source
        return bool(value)

    def _source(self, firing: Firing, path: str) -> tuple[Kind, Any] | None:
        """Returns a field's kind and value, or what it held last if it went with the entity."""
        if found := self._field(firing, path):
            return found.field.kind, found.value
        if path in firing.last_values:
            return kind_of(firing.last_values[path]), firing.last_values[path]
        return None

    def last_values(self, entity: int, rules: Rules) -> dict[str, Plain]:
        """Returns the present value of each field that the rules of a departing entity read."""
        values = {}
        for rule in rules.items:
            firing = Firing(rule, entity, scopes=rules.scopes)
            for path in rule.read_paths():
                with contextlib.suppress(SceneError):  # which is told if the rule fires
                    if path in rules.scopes and (found := self._field(firing, path)):
                        values[path] = plain(found.field.kind.encode(found.value))
        return values

    def _target(self, firing: Firing, path: str | None) -> int | None:
        return self._paths.entity(path, firing.scopes, firing.other) if path else None

    def act(self, firing: Firing) -> None:
        """Does a rule's actions in order.

        Raises `SceneError` if the world refuses one, and then the later ones are left undone.
        """
        self.written = []
        try:
            self._act(firing)
        finally:
            self.cause = Chain()

    def _act(self, firing: Firing) -> None:
        app = self._app
        rule = firing.rule
        destruction = app.service(Destruction)
        physics = app.service(Physics)
        by = firing.entity if app.exists(firing.entity) else None
        if target := self._target(firing, rule.respawn):
            self.cause = extended(firing, f"respawn {target}")
            app.reset(target)
        for path, value in rule.set.items():
            self._write(firing, path, value, adds=False)
        for path, amount in rule.add.items():
            self._write(firing, path, amount, adds=True)
        if rule.hurt and firing.other is not None:
            app.emit(HurtEvent(firing.other, rule.hurt, by))
        place = physics.middle(firing.entity) if app.has(by, Transform) else firing.place
        if rule.spawn:
            self.cause = extended(firing, f"spawn {rule.spawn.prefab}")
            self._spawn(rule.spawn, place)
        if blast := rule.explode:
            destruction.explode(place, blast.radius, blast.damage, blast.impulse, by=by)
            app.emit(Fireball(place, blast.radius))
        if rule.ignite:
            app.service(Fire).ignite(place, rule.ignite, by=by)
        if rule.douse:
            app.service(Fire).douse(place, rule.douse)
        if target := self._target(firing, rule.shatter):
            self._shatter(target, rule.shatter, by)
        if rule.sound:
            app.emit(SoundEvent(rule.sound))
        if rule.shake:
            app.emit(ShakeEvent(rule.shake))
        if target := self._target(firing, rule.despawn):
            self.cause = passed_on(firing)
            app.despawn(target)
        if rule.level:
            self._leave_for(rule.level)
        elif rule.restart:
            self._restart()

    def _restart(self) -> None:
        scene_file = (self._core.origin.data or {}).get("file")
        if not scene_file:
            raise SceneError("restart needs a world that was loaded from a scene file")
        self._leave_for(scene_file)

    def _shatter(self, target: int, path: str | None, by: int | None) -> None:
        app = self._app
        if app.has(target, Piece):
            speed = _SHATTER_SPEED / app.service(Physics).pixels_per_unit
            app.service(Destruction).shatter(target, speed, by=by)
        elif path not in (".", "other"):  # `.` was warned of at load, and `other` varies
            warn(f"a rule cannot shatter '{path}'; give that `destructible`, or use `despawn`")

    def _write(self, firing: Firing, path: str, given: Any, adds: bool) -> None:
        """Sets a field or adds to it. `given` is a value, or a link to another field."""
        if (found := self._field(firing, path)) is None:
            return
        address, field, present = found
        kind = amount_of(inner_kind(field)) if adds else inner_kind(field)
        if is_link(given):
            if (source := self._source(firing, given[LINK_KEY])) is None:
                return
            scaling = Scaling.of(read_scaling(given, kind))
            source_kind, value = source
            given = scaling.converter(source_kind, kind)(value) if scaling else value
            if isinstance(given, bool) and isinstance(kind, Number):
                given = float(given)
        if adds:
            given = _sum(inner_kind(field), present, kind.parse(given))
        self._core.writer.edit(address, given)
        self.written.append(address)

    def _spawn(self, spawn: Spawn, place: Vec2) -> None:
        app = self._app
        position = np.clip(place + spawn.offset, -LARGEST, LARGEST).tolist()
        for _ in range(spawn.count):
            entity = app.spawn(spawn.prefab, transform={"position": position})
            if not spawn.speed:
                continue
            if body := app.try_component(entity, Body):
                body.velocity += Vec2(spawn.speed, 0).rotated(app.random("rules").uniform(0, 360))
            else:
                warn(f"a rule's spawn.speed has no effect on '{spawn.prefab}'; give it a `body`")

    def _leave_for(self, name: str) -> None:
        """Loads another scene at the tick's end. Of several in one tick, the first counts."""
        path = self._app.root / name

        def leave() -> None:
            self.is_leaving = False
            try:
                self._core.journal.within(False, self._app.load_scene, path)
            except ShardkitError as error:
                warn(f"the level stays: {error}")

        if not self.is_leaving:
            self.is_leaving = True
            self._core.operations.when_idle(leave)


def _sum(kind: Any, present: Any, amount: Any) -> Any:
    """Returns a field's value plus an amount, kept within the field's range."""
    if isinstance(kind, Vector):
        vector = present or (0, 0)
        return [_sum(kind.items[axis], vector[axis], amount[axis]) for axis in (0, 1)]
    if not isinstance(kind, Number):
        raise SceneError(f"cannot add to {kind.describe()}")
    total = max(-_LARGEST_SUM, min((present or 0) + amount, _LARGEST_SUM))
    return kind.clamp(round(total) if isinstance(kind, Integer) else total)
