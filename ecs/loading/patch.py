"""`Patch`, which takes running entities from one description to another."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...psr import Plain, Record, SceneError
from ...psr.plain import imprint
from ..catalog import Address, Catalog, Current
from ..lifecycle import Lifecycle, Plan, Planner, Resetter
from ..wiring import Absent, FieldWriter, Links, Subsystems, without_links
from ..world import Subsystem, Transform, World
from .progress import Progress


def differ(a: Plain, b: Plain) -> bool:
    """Returns whether two pieces of plain data have different contents."""
    return a is not b and imprint(a) != imprint(b)


def _changed_keys(old: Plain, new: Plain) -> list[str]:
    """Returns the keys that were added, were removed or have another value."""
    return [
        key
        for key in {**old, **new}
        if key not in old or key not in new or differ(old[key], new[key])
    ]


def _without_children(description: Plain) -> Plain:
    return {key: value for key, value in description.items() if key != "children"}


class _Edit(NamedTuple):
    """A component, a part or a repository that stays, with its old and its new description."""

    address: Address
    record: Record
    old: Plain
    new: Plain


@dataclass(eq=False)
class Patch:
    """The changes of one reload, which touch only what differs between old and new descriptions.

    Tell it of every change with `add_entity`, `describe` and `change_repositories`, and then call
    `finish`. Afterward `added`, `edited` and `rebuilt` hold what `ReloadEvent` reports.
    """

    _catalog: Catalog
    _current: Current
    _writer: FieldWriter
    _links: Links
    _subsystems: Subsystems
    _planner: Planner
    _lifecycle: Lifecycle
    _resetter: Resetter

    def __post_init__(self) -> None:
        self.added: list[int] = []
        self.edited: list[tuple[int | None, str, str]] = []
        self.rebuilt: list[int] = []
        self.plan = self._new_plan()
        self._edits: list[_Edit] = []
        self._to_rebuild: set[int] = set()
        self._progress = Progress(self._current.world)

    def _new_plan(self) -> Plan:
        plan = self._planner.plan()
        plan.allows_missing_targets = True
        return plan

    def add_entity(self, name: str | None, parent: int | None, entity: int = 0) -> int:
        """Adds an empty entity for `describe` to fill, and returns its id."""
        record = self.plan.create(name, parent, entity)
        self.added.append(record.id)
        return record.id

    def describe(self, entity: int, new: Plain) -> None:
        """Gives an entity a new description, and notes how that differs from its old one."""
        record = self._current.world.records[entity]
        old = record.origin
        record.origin = new
        if old is None:
            self.plan.build(entity, new)
            return
        keys = _changed_keys(_without_children(old), _without_children(new))
        if any(self._needs_rebuilding(entity, key, old, new) for key in keys):
            self._to_rebuild.add(entity)
            # A reset builds all the rest from the new description, but these two outlast it.
            keys = [key for key in keys if key in ("tags", "repositories")]
        for key in sorted(keys):
            before = old.get(key)
            after = new.get(key)
            if key == "tags":
                tags = record.tags.difference(before or ()).union(after or ())
                self._current.world.set_tags(record, tags)
            elif key == "subsystems":
                self._change_subsystems(entity, before or {}, after or {})
            elif key == "repositories":
                self.change_repositories(entity, before or {}, after or {})
            elif entry := self._catalog.components.get(key):
                self._change_component(entity, key, entry.record, before, after)

    def _needs_rebuilding(self, entity: int, key: str, old: Plain, new: Plain) -> bool:
        """Returns whether a changed key can only take effect by resetting the entity.

        That is so for a component that is added or removed and implies others than a transform,
        unless it is itself implied by one that is there.
        """
        catalog = self._catalog
        entry = catalog.components.get(key)
        comes_or_goes = (key in old) != (key in new)
        if entry is None or entry.cls is Transform or not comes_or_goes:
            return False
        present = self._current.world.records[entity].components
        is_implied = any(entry.cls in catalog.implied.get(cls, ()) for cls in present)
        implies_others = any(cls is not Transform for cls in catalog.implied[entry.cls])
        return implies_others and not is_implied

    def _change_component(
        self, entity: int, name: str, record: Record, old: Plain, new: Plain
    ) -> None:
        """Adds, removes or edits a component. `old` or `new` is None if it is not described."""
        address = Address(entity, None, name)
        if self._current.resolver.owner(address) is None:  # It is new, or was removed in play.
            if new is not None:
                self.plan.build(entity, {name: new})
            return
        if new is None and record.cls is not Transform:
            # If another component needs it, it stays and goes back to its defaults.
            with contextlib.suppress(SceneError):
                self._lifecycle.remove_component(entity, record.cls)
                return
        self._edits.append(_Edit(address, record, old or {}, new or {}))

    def change_repositories(self, entity: int | None, old: Plain, new: Plain) -> None:
        """Adds, removes and edits the repositories of an entity, or of the world if it is None."""
        manager = self._current.world.manager(entity)
        for name in _changed_keys(old, new):
            before = old.get(name, {})
            after = new.get(name, {})
            if name in manager and before.get("type") == after.get("type"):
                record = self._catalog.repositories.named(after["type"]).record
                self._edits.append(_Edit(Address(entity, None, name), record, before, after))
                continue
            if name in manager and before:
                gone = manager[name]
                manager.remove(name)
                self._subsystems.release([gone])
                self._links.entity_changed(entity)
            if after:
                self.plan.build(entity, {"repositories": {name: after}})

    def _change_subsystems(self, entity: int, old: Plain, new: Plain) -> None:
        """Edits each changed subsystem in place if it can, and otherwise builds it again."""
        running = self._current.world.records[entity].subsystems
        for name in _changed_keys(old, new):
            before = old.get(name, {})
            after = new.get(name, {})
            if name in running and name in new and self._wiring(before) == self._wiring(after):
                self._change_parts(running[name], before, after)
                continue
            if name in running:
                self._progress.keep_subsystem(running[name])
                self._subsystems.stop([running[name]])
            if name in new:
                self.plan.build(entity, {"subsystems": {name: after}})

    def _change_parts(self, subsystem: Subsystem, old: Plain, new: Plain) -> None:
        for name in _changed_keys(old, new):
            if name == "enabled":
                self._subsystems.enable(subsystem, new.get(name, True))
            else:
                record = self._catalog.parts.named(new[name]["type"]).record
                address = Address(subsystem.entity, subsystem.name, name)
                self._edits.append(_Edit(address, record, old[name], new[name]))

    def _wiring(self, parts: Plain) -> list[Any]:
        """Returns what a running subsystem cannot change: its parts' types and repository names."""
        wiring = []
        for name, data in parts.items():
            if name != "enabled":
                fields = self._catalog.parts.named(data["type"]).record.fields
                fixed = {key: value for key, value in data.items() if key not in fields}
                wiring.append((name, fixed))
        return wiring

    def finish(self, old_inputs: dict[int, object]) -> None:
        """Starts the new things, sets the changed fields, resets what needs it and adds the links.

        `old_inputs` is what `build_inputs` returned before anything changed. Raises `SceneError`.
        """
        # Links wait until the end: a field that is set may add the port that one of them names.
        links = self.plan.wanted_links
        self.plan.wanted_links = {}
        self.plan.forget(Absent(self._current.world))
        self.plan.check()
        self._lifecycle.commit(self.plan)
        for subsystem in self.plan.subsystems:
            self._progress.give_to_subsystem(subsystem)

        self.plan = self._new_plan()
        self.plan.wanted_links = links
        self._apply_edits()
        self._rebuild(old_inputs)
        self.plan.check()
        self._lifecycle.commit(self.plan)

    def _rebuild(self, old_inputs: dict[int, object]) -> None:
        """Resets entities until none is outdated, since resetting one may outdate another."""
        seen: set[int] = set()
        while True:
            outdated = self._to_rebuild | self._with_changed_inputs(old_inputs)
            due = sorted(outdated - seen)
            if not due:
                return
            seen.update(due)
            for entity in due:
                if self._may_rebuild(entity):
                    self.rebuilt.append(entity)
                    if entity in self._current.world.records:
                        self._reset(entity)

    def _reset(self, entity: int) -> None:
        """Resets an entity, and gives it and its descendants their progress back."""
        world = self._current.world
        progress = Progress(world)
        for record in world.subtree(entity):
            progress.keep_entity(record)
        self._resetter.reset(entity)
        for record in world.subtree(entity):
            progress.give_to_entity(record)

    def _may_rebuild(self, entity: int) -> bool:
        """Returns whether an outdated entity should be reset.

        One that was not edited itself is left alone if its description needs something that has
        gone in play.
        """
        try:
            if entity not in self._to_rebuild and entity in self._current.world.records:
                self._resetter.rehearse(entity)
        except SceneError:
            return False
        return True

    def _with_changed_inputs(self, old_inputs: dict[int, object]) -> set[int]:
        new_inputs = build_inputs(self._catalog, self._current.world, old_inputs)
        return {entity for entity, inputs in new_inputs.items() if inputs != old_inputs[entity]}

    def _apply_edits(self) -> None:
        """Sets the changed fields. An entity that refuses a change is marked to be reset."""
        for edit in self._edits:
            try:
                self._apply_edit(edit)
            except SceneError:
                if edit.address.entity is None:
                    raise
                self._to_rebuild.add(edit.address.entity)

    def _apply_edit(self, edit: _Edit) -> None:
        address = edit.address
        record = edit.record
        old, old_links = _split_values_and_links(record, edit.old, address)
        new, new_links = _split_values_and_links(record, edit.new, address)
        unlinked = old_links.keys() - new_links.keys()
        for target in unlinked:
            self._links.remove(target)
        fresh = record.forget(record.decode(new), Absent(self._current.world))
        names = {*_changed_keys(old, new), *(target.fields[0] for target in unlinked)}
        # Fields are set before others are cleared, so that a shape is never without an outline.
        for name in sorted(names, key=lambda name: (getattr(fresh, name) is None, name)):
            target = address._replace(fields=(name,))
            if target not in new_links:
                self._writer.write(target, getattr(fresh, name))
                self.edited.append((address.entity, address.owner or "", name))
        for target, paths in new_links.items():
            if paths != old_links.get(target):
                self.plan.wanted_links[target] = paths


def _split_values_and_links(
    record: Record, data: Plain, address: Address
) -> tuple[Plain, dict[Address, list[str]]]:
    """Returns the values in a description's fields, and the paths that its linked fields follow."""
    links: dict[Address, list[str]] = {}
    fields = {key: value for key, value in data.items() if key in record.fields}
    values = without_links(record, fields, address, links)
    return values, links


def build_inputs(catalog: Catalog, world: World, entities: Iterable[int]) -> dict[int, object]:
    """Returns what the plugins' `built_from` hooks say of each entity that can be reset."""
    hooks = [(watch.cls, watch.built_from) for watch in catalog.watches if watch.built_from]
    inputs: dict[int, object] = {}
    for entity in entities:
        record = world.records.get(entity)
        if record is None or record.origin is None:
            continue
        components = record.components
        answers = [hook(entity, components[cls]) for cls, hook in hooks if cls in components]
        inputs[entity] = [answer for answer in answers if answer is not None]
    return inputs
