"""Carries out one rule's actions."""

import contextlib
from typing import Any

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
from ...systems.physics import Body, Physics
from ...systems.render import ShakeEvent
from .chains import extended, passed_on
from .kinds import amount_of, inner_kind, kind_of, plain
from .paths import RulePaths
from .rule import Chain, Firing, Rules, Spawn

_SHATTER_SPEED = 150.0
"""In px/s."""


class Actor:
    """Does what a rule says, through the same calls that a game would make."""

    def __init__(self, app: App, paths: RulePaths) -> None:
        self.is_leaving = False
        """Whether a rule has asked for another level, which comes at the tick's end."""
        self.written: list[Address] = []
        """The fields that the latest `act` has set or added to."""
        self.cause = Chain()
        """What leads to the rules that the action in hand sets off."""
        self._app, self._core, self._paths = app, core_of(app), paths

    def _field(self, firing: Firing, path: str) -> tuple[Address, Field, Any] | None:
        """Returns the address, the declaration and the value, or None if the field has gone."""
        if (address := self._paths.field(path, firing.scopes, firing.other)) is None:
            return None
        return address, *descend(self._core.current.resolver.owner(address), address.fields)

    def may_fire(self, firing: Firing) -> bool:
        """Whether the rule's `only_if` and `unless` allow it now."""
        rule = firing.rule
        if rule.only_if and not self._is_on(firing, rule.only_if):
            return False
        return not (rule.unless and self._is_on(firing, rule.unless))

    def _is_on(self, firing: Firing, path: str) -> bool:
        found = self._source(firing, path)
        return bool(found and found[1])

    def _source(self, firing: Firing, path: str) -> tuple[Kind, Any] | None:
        """Returns a field's kind and value, or what it held last if it went with the entity."""
        if found := self._field(firing, path):
            return found[1].kind, found[2]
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
                        values[path] = plain(found[1].kind.encode(found[2]))
        return values

    def _target(self, firing: Firing, path: str | None) -> int | None:
        return self._paths.entity(path, firing.scopes, firing.other) if path else None

    def act(self, firing: Firing) -> None:
        """Raises `SceneError` if the world refuses an action, and then the later ones are left."""
        self.written = []
        try:
            self._act(firing)
        finally:
            self.cause = Chain()

    def _act(self, firing: Firing) -> None:
        app, rule = self._app, firing.rule
        destruction, physics = app.service(Destruction), app.service(Physics)
        by = firing.entity if app.exists(firing.entity) else None
        if target := self._target(firing, rule.respawn):
            self.cause = extended(firing, f"respawn {target}")
            app.reset(target)
        for writes, adds in ((rule.set, False), (rule.add, True)):
            for path, given in writes.items():
                self._write(firing, path, given, adds)
        if rule.hurt and firing.other is not None:
            app.emit(HurtEvent(firing.other, rule.hurt, by))
        place = physics.middle(firing.entity) if app.has(by, Transform) else firing.place
        if rule.spawn:
            self.cause = extended(firing, f"spawn {rule.spawn.prefab}")
            self._spawn(rule.spawn, place)
        if blast := rule.explode:
            destruction.explode(place, blast.radius, blast.damage, blast.impulse, by=by)
            app.emit(Fireball(place, blast.radius))
        if target := self._target(firing, rule.shatter):
            self._shatter(target, rule.shatter, by)
        if rule.sound:
            app.emit(SoundEvent(rule.sound))
        if rule.shake:
            app.emit(ShakeEvent(rule.shake))
        if target := self._target(firing, rule.despawn):
            self.cause = passed_on(firing)
            app.despawn(target)
        if name := rule.level or (rule.restart and (self._core.origin.data or {}).get("file")):
            self._leave_for(name)
        elif rule.restart:
            raise SceneError("restart needs a world that was loaded from a scene file")

    def _shatter(self, target: int, path: str | None, by: int | None) -> None:
        app = self._app
        if app.has(target, Piece):
            speed = _SHATTER_SPEED / app.service(Physics).pixels_per_unit
            app.service(Destruction).shatter(target, speed, by=by)
        elif path not in (".", "other"):  # the first was told at its load, and the second varies
            warn(f"a rule cannot shatter '{path}'; give that `destructible`, or use `despawn`")

    def _write(self, firing: Firing, path: str, given: Any, adds: bool) -> None:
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
            given = float(given) if isinstance(given, bool) and isinstance(kind, Number) else given
        if adds:
            given = _sum(inner_kind(field), present, kind.parse(given))
        self._core.writer.edit(address, given)
        self.written.append(address)

    def _spawn(self, spawn: Spawn, place: Vec2) -> None:
        app, at = self._app, np.clip(place + spawn.offset, -LARGEST, LARGEST).tolist()
        for _ in range(spawn.count):
            made = app.spawn(spawn.prefab, transform={"position": at})
            if not spawn.speed:
                continue
            if body := app.try_component(made, Body):
                body.velocity += Vec2(spawn.speed, 0).rotated(app.random("rules").uniform(0, 360))
            else:
                warn(f"a rule's spawn.speed has no effect on '{spawn.prefab}'; give it a `body`")

    def _leave_for(self, name: str) -> None:
        """At the tick's end. Of several in one tick, the first counts."""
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
    if isinstance(kind, Vector):
        return [_sum(kind.items[at], (present or (0, 0))[at], amount[at]) for at in (0, 1)]
    if not isinstance(kind, Number):
        raise SceneError(f"cannot add to {kind.describe()}")
    total = max(-1e300, min((present or 0) + amount, 1e300))
    return kind.clamp(round(total) if isinstance(kind, Integer) else total)
