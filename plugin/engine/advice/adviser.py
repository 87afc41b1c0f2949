"""Looks over what is loaded, spawned and set, and warns of what will have no effect.

It warns and never refuses, since the game may yet do what gives the thing its effect.
"""

import difflib
import functools
import warnings
from collections.abc import Iterator
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from ...ecs import App, Order, Phase, Settings
from ...ecs.app import core_of
from ...ecs.catalog import Address, descend
from ...ecs.lifecycle import Plan
from ...psr import Problem, Role, SceneError, record_of
from ...psr.errors import warn
from ...systems.control.combat.armament import Armament
from ...systems.control.movement.thruster import Thruster
from ...systems.destruction import DamageQueue
from ..rules.kinds import is_others
from ..rules.rule import Rules
from .conditions import Surroundings
from .idle_fields import IdleField, Keys, has_conditions, idle_fields
from .tags import TagLedger, tags_asked_by, tags_given_by

_MOST_WARNINGS = 1000
_LIKENESS = 0.85
_TICKS_BETWEEN_LOOKS = 120
"""The settings, and the tags that are still waited for, are looked at this often."""
_STARTING_VALUES = {"ammo": (Armament, "weapon.ammo"), "fuel": (Thruster, "tank.fuel")}
"""These parameters only fill a repository when their part starts. Each has the field it fills."""
_SWITCHES = ("paused", "time_scale", "max_catch_up")


class Adviser:
    """Warns once of each mistake, however many entities have it."""

    def __init__(self, app: App) -> None:
        self._core = core_of(app)
        self._damage_queue = app.service(DamageQueue)
        self._tags = TagLedger(self._core.current)
        self._told: set[object] = set()
        self._edited: dict[Address, None] = {}
        """These fields are looked at in the next tick, since another edit may give them effect."""
        self._set_by_rules: set[str] = set()
        """This has the last part of each path that a rule writes, such as `body.type`."""
        self._next_look = 0
        if app.simulates:
            self._core.planner.review = self._review_plan
            self._core.writer.on_edit = self._note_edit
            app.add_system(self._review_tick, Phase.DAMAGE, order=Order.JUST_BEFORE, name="advice")

    def warn_of_all_unknown_tags(self) -> None:
        """Warns of every tag that is waited for and absent, even if the game may give it later."""
        for problem in self._tags.unmet(only_slips=False):
            self._tell(problem)

    def _tell(self, problem: Problem) -> None:
        """Warns of a problem, unless it has been told already."""
        mistake = problem.place or problem.path[-1:], problem.message
        if mistake not in self._told and len(self._told) < _MOST_WARNINGS:
            warn(str(problem))
            self._told.add(mistake)

    def _review_plan(self, plan: Plan) -> None:
        """Looks over the entities that a load or a spawn is about to make."""
        for entity in filter(None, plan.problems.written):
            if rules := plan.components.get(entity, {}).get(Rules):
                self._review_rules(plan, entity, rules)
        for entity in filter(None, plan.problems.written):
            record = plan.world.records[entity]
            self._tags.note_tags(record.tags)
            if record.name:
                self._tags.note_name(record.name)
            given = plan.as_given.get(entity)
            if isinstance(given, dict) and isinstance(given.get("prefab"), str):
                self._tags.note_prefab_in_use(given["prefab"])
            around = Surroundings(entity, plan.world, plan.resolver, plan.definitions)
            for address, owner in _described_owners(plan, entity):
                if has_conditions(owner):
                    self._review_fields(plan, address, owner, around)
                self._tags.note_tags(tags_given_by(owner))
                for keys, tag in tags_asked_by(owner):
                    self._tags.wait_for(tag, _located(plan, address, keys))
                    self._next_look = 0

    def _review_rules(self, plan: Plan, entity: int, rules: Rules) -> None:
        """Notes what some rules write, and warns of a mistyped component of the other entity."""
        components = [entry.name for entry in plan.catalog.components]
        for index, rule in enumerate(rules.items):
            self._set_by_rules.update(path.rpartition("/")[2] for path in (*rule.set, *rule.add))
            for path in filter(is_others, rule.field_paths()):
                name = path.partition("/")[2].partition(".")[0]
                alike = difflib.get_close_matches(name, components, 1, _LIKENESS)
                if alike and name not in components:
                    where = _located(plan, Address(entity, None, "rules"), (str(index),))
                    message = f"'{path}' names no component; did you mean '{alike[0]}'?"
                    self._tell(replace(where, message=message))

    def _is_set_by_a_rule(self, address: Address, keys: Keys) -> bool:
        return ".".join((address.owner or "", *keys)) in self._set_by_rules

    def _review_fields(
        self, plan: Plan, address: Address, owner: Any, around: Surroundings
    ) -> None:
        def is_linked(keys: Keys) -> bool:
            return bool(plan.wanted_links) and address._replace(fields=keys) in plan.wanted_links

        is_set_later = functools.partial(self._is_set_by_a_rule, address)
        mistakes = set()
        for idle in idle_fields(owner, around, is_linked, is_set_later):
            mistake = idle.keys[:-1], idle.message
            if mistake in mistakes:
                continue  # one cause may leave several fields idle
            mistakes.add(mistake)
            problem = replace(_located(plan, address, idle.keys), message=idle.message)
            is_stock = problem.place and Path(problem.place.file) in plan.catalog.stock_libraries
            if not (is_stock or _is_left_from_a_prefab(plan, address, idle)):
                self._tell(problem)

    def _note_edit(self, address: Address) -> None:
        self._edited[address] = None

    def _review_tick(self, app: App, _: float) -> None:
        for word in self._damage_queue.names_aimed_at():
            if word in self._told:
                continue
            if message := self._tags.why_unknown(word):
                self._told.add(word)
                self._tell(Problem(message, path=("only",)))
        if self._edited:
            edited = self._edited
            self._edited = {}
            for address in edited:
                self._review_edit(address)
        self._next_look -= 1
        if self._next_look < 0:
            self._next_look = _TICKS_BETWEEN_LOOKS
            self._review_edit(Address(None, None, "settings", ("wrap",)))
            for tag in self._core.events.tags_listened_for():
                self._tags.wait_for(tag, Problem("", path=("on", "tag")))
            for problem in self._tags.unmet(only_slips=True):
                self._tell(problem)

    def _review_edit(self, address: Address) -> None:
        resolver = self._core.current.resolver
        if (owner := resolver.owner(address)) is None:
            return
        for message in self._why_edit_is_idle(address, owner):
            holder = resolver.label(address._replace(fields=()))
            self._tell(Problem(message, path=(holder, *address.fields)))
        for keys, tag in tags_asked_by(owner):
            if keys[0] == address.fields[0]:
                self._tags.wait_for(tag, Problem("", path=(resolver.label(address),)))

    def _why_edit_is_idle(self, address: Address, owner: Any) -> Iterator[str]:
        """Yields each reason why an edit to a field will have no effect."""
        current = self._core.current
        links = self._core.links
        name = address.fields[0]

        def is_linked(keys: Keys) -> bool:
            return bool(links.sources(address._replace(fields=keys)))

        if name in _STARTING_VALUES and isinstance(owner, _STARTING_VALUES[name][0]):
            yield f"is only what it starts with; set `{_STARTING_VALUES[name][1]}`"
        elif is_linked(address.fields):
            yield "follows a link, which undoes what is set; call `link` with no sources first"
        elif address.subsystem and _is_stock(owner) and _role_of(owner, name) is Role.OUTPUT:
            yield "is an output, which its part writes anew; set the part's inputs instead"
        elif has_conditions(owner):
            around = Surroundings(
                address.entity, current.world, current.resolver, current.definitions
            )
            is_set_later = functools.partial(self._is_set_by_a_rule, address)
            idle = idle_fields(owner, around, is_linked, is_set_later, only=name)
            yield from (field.message for field in idle if field.keys[:1] == (name,))


def _is_stock(part: object) -> bool:
    """Returns whether a part is ours. A game's part may read its own outputs back."""
    return type(part).__module__.startswith("shardkit.")


def _role_of(owner: Any, name: str) -> Role | None:
    try:
        return descend(owner, (name,))[0].declaration.role
    except SceneError:  # a port that has gone since
        return None


def _described_owners(plan: Plan, entity: int) -> Iterator[tuple[Address, Any]]:
    """Yields the components and parts that a plan has made from an entity's description."""
    for cls, component in plan.components.get(entity, {}).items():
        yield Address(entity, None, plan.catalog.component_name(cls)), component
    for name in plan.problems.written[entity].get("subsystems", ()):
        for part_name, part in plan.world.records[entity].subsystems[name].parts.items():
            yield Address(entity, name, part_name), part


def _keys_to(address: Address) -> Keys:
    above = ("subsystems", address.subsystem) if address.subsystem else ()
    return (*above, address.owner or "")


def _located(plan: Plan, address: Address, keys: Keys) -> Problem:
    if keys[:1] == ("items",):  # rules are written as a bare list
        keys = keys[1:]
    return plan.problems.located(Problem(""), address.entity, *_keys_to(address), *keys)


def _is_left_from_a_prefab(plan: Plan, address: Address, idle: IdleField) -> bool:
    """Returns whether a field is idle only since the entity overrode another of its prefab's.

    For example, an entity that overrides `pattern` has made no mistake in inheriting `sites`.
    """
    if not idle.keys:
        return False
    given: Any = plan.as_given.get(address.entity or 0)
    for key in (*_keys_to(address), *idle.keys[:-1]):
        given = given.get(key) if isinstance(given, dict) else None
    return isinstance(given, dict) and idle.keys[-1] not in given and idle.decided_by in given


def warn_of_mistyped_attribute(engine: object, name: str) -> None:
    """Warns if a new attribute of an engine looks like a slip for a setting or a switch.

    A game may keep its own things on an engine, so only slips count.
    """
    is_a_games_subclass = not type(engine).__module__.startswith("shardkit.")
    if name in vars(engine) or name in _SWITCHES or is_a_games_subclass:
        return
    if name in record_of(Settings).fields:
        warn(f"engine.{name} has no effect; set engine.settings.{name}")
    elif alike := difflib.get_close_matches(name, _SWITCHES, 1, _LIKENESS):
        warn(f"engine.{name} has no effect; did you mean engine.{alike[0]}?")


@functools.cache
def _both_are_installed() -> bool:
    try:
        return bool(metadata.version("pygame") and metadata.version("pygame-ce"))
    except metadata.PackageNotFoundError:
        return False


def warn_of_two_pygames() -> None:
    """Warns if pygame and pygame-ce are both installed, and says how to repair that."""
    if _both_are_installed():
        warnings.warn(
            "pygame and pygame-ce are both installed, and have overwritten each other. To keep "
            "pygame-ce: pip uninstall -y pygame && pip install --force-reinstall pygame-ce",
            RuntimeWarning,
            stacklevel=3,
        )
