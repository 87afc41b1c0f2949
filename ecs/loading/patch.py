"""Takes running entities from one description to another, touching only what differs."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...psr import Plain, Record, SceneError
from ...psr.plain import imprint
from ..catalog import Address, Catalog, Current
from ..lifecycle import Lifecycle, Planner, Resetter
from ..wiring import Absent, FieldWriter, Links, Subsystems, without_links
from ..world import Transform, World
from .progress import Progress


def differ(a: Plain, b: Plain) -> bool:
    return a is not b and imprint(a) != imprint(b)


def _changed_keys(old: Plain, new: Plain) -> list[str]:
    return [k for k in {**old, **new} if k not in old or k not in new or differ(old[k], new[k])]


@dataclass(eq=False)
class Patch:
    """Tell it of every change, and then `finish` it."""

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
        self.plan = self._planner.plan()
        self.plan.forgives_absence = True
        self._edits: list[tuple[Address, Record, Plain, Plain]] = []
        self._to_rebuild: set[int] = set()
        self._progress = Progress(self._current.world)

    def add(self, name: str | None, parent: int | None, entity: int = 0) -> int:
        """An entity that `describe` is to fill."""
        self.added.append(self.plan.create(name, parent, entity).id)
        return self.added[-1]

    def describe(self, entity: int, new: Plain) -> None:
        record = self._current.world.records[entity]
        old, record.origin = record.origin, new
        if old is None:
            self.plan.build(entity, new)
            return
        keys = _changed_keys(
            *({k: own[k] for k in own.keys() - {"children"}} for own in (old, new))
        )
        if any(self._needs_rebuilding(entity, key, old, new) for key in keys):
            self._to_rebuild.add(entity)
            # A reset builds all the rest from the new description, but these two outlast it.
            keys = [key for key in keys if key in ("tags", "repositories")]
        for key in sorted(keys):
            before, after = old.get(key), new.get(key)
            if key == "tags":
                tags = record.tags.difference(before or ()).union(after or ())
                self._current.world.set_tags(record, tags)
            elif key == "subsystems":
                self._patch_subsystems(entity, before or {}, after or {})
            elif key == "repositories":
                self.repositories(entity, before or {}, after or {})
            elif entry := self._catalog.components.get(key):
                self._component(entity, key, entry.record, before, after)

    def _needs_rebuilding(self, entity: int, key: str, old: Plain, new: Plain) -> bool:
        """A component that comes or goes with others, or that others need, takes a fresh start."""
        catalog = self._catalog
        entry = catalog.components.get(key)
        if entry is None or entry.cls is Transform or (key in old) == (key in new):
            return False
        present = self._current.world.records[entity].components
        is_implied = any(entry.cls in catalog.implied.get(cls, ()) for cls in present)
        return not is_implied and not set(catalog.implied[entry.cls]) <= {Transform}

    def _component(self, entity: int, name: str, record: Record, old: Plain, new: Plain) -> None:
        address = Address(entity, None, name)
        if self._current.resolver.owner(address) is None:  # new, or it was lost in play
            if new is not None:
                self.plan.build(entity, {name: new})
            return
        if new is None and record.cls is not Transform:
            with contextlib.suppress(SceneError):  # another needs it, so it takes its defaults
                self._lifecycle.remove_component(entity, record.cls)
                return
        self._edits.append((address, record, old or {}, new or {}))

    def repositories(self, entity: int | None, old: Plain, new: Plain) -> None:
        manager = self._current.world.manager(entity)
        for name in _changed_keys(old, new):
            before, after = old.get(name, {}), new.get(name, {})
            if name in manager and before.get("type") == after.get("type"):
                record = self._catalog.repositories.named(after["type"]).record
                self._edits.append((Address(entity, None, name), record, before, after))
                continue
            if name in manager and before:
                gone = manager[name]
                manager.remove(name)
                self._subsystems.release([gone])
                self._links.entity_changed(entity)
            if after:
                self.plan.build(entity, {"repositories": {name: after}})

    def _patch_subsystems(self, entity: int, old: Plain, new: Plain) -> None:
        running = self._current.world.records[entity].subsystems
        for name in _changed_keys(old, new):
            before, after = old.get(name, {}), new.get(name, {})
            if name in running and name in new and self._wiring(before) == self._wiring(after):
                for part in _changed_keys(before, after):
                    if part == "enabled":
                        self._subsystems.enable(running[name], after.get(part, True))
                    else:
                        record = self._catalog.parts.named(after[part]["type"]).record
                        address = Address(entity, name, part)
                        self._edits.append((address, record, before[part], after[part]))
                continue
            if name in running:
                self._progress.keep_subsystem(running[name])
                self._subsystems.stop([running[name]])
            if name in new:
                self.plan.build(entity, {"subsystems": {name: after}})

    def _wiring(self, parts: Plain) -> list[Any]:
        """What cannot change in a running subsystem: its parts, and their repositories' names."""
        wiring = []
        for name, data in parts.items():
            if name != "enabled":
                fields = self._catalog.parts.named(data["type"]).record.fields
                wiring.append((name, {k: v for k, v in data.items() if k not in fields}))
        return wiring

    def finish(self, bases: dict[int, object]) -> None:
        """`bases` is what `built_from` gave before anything changed."""
        # Links wait until the end: a field that is set may add the port that one of them names.
        links, self.plan.wanted_links = self.plan.wanted_links, {}
        self.plan.forget(Absent(self._current.world))
        self.plan.check()
        self._lifecycle.commit(self.plan)
        for subsystem in self.plan.subsystems:
            self._progress.give_to_subsystem(subsystem)
        self.plan = self._planner.plan()
        self.plan.forgives_absence, self.plan.wanted_links = True, links
        self._edit_all()
        self._rebuild(bases)
        self.plan.check()
        self._lifecycle.commit(self.plan)

    def _rebuild(self, bases: dict[int, object]) -> None:
        seen: set[int] = set()
        while due := sorted((self._to_rebuild | self._outdated(bases)) - seen):
            seen.update(due)
            for entity in filter(self._may_rebuild, due):
                self.rebuilt.append(entity)
                if entity in self._current.world.records:
                    self._reset(entity)

    def _reset(self, entity: int) -> None:
        world = self._current.world
        progress = Progress(world)
        for record in world.subtree(entity):
            progress.keep_entity(record)
        self._resetter.reset(entity)
        for record in world.subtree(entity):
            progress.give_to_entity(record)

    def _may_rebuild(self, entity: int) -> bool:
        """Not one that was not edited itself, and whose description needs what has gone in play."""
        try:
            if entity not in self._to_rebuild and entity in self._current.world.records:
                self._resetter.rehearse(entity)
        except SceneError:
            return False
        return True

    def _outdated(self, bases: dict[int, object]) -> set[int]:
        now = built_from(self._catalog, self._current.world, bases)
        return {entity for entity, basis in now.items() if basis != bases[entity]}

    def _edit_all(self) -> None:
        for address, record, old, new in self._edits:
            try:
                self._edit(address, record, old, new)
            except SceneError:
                if address.entity is None:
                    raise
                self._to_rebuild.add(address.entity)

    def _edit(self, address: Address, record: Record, old: Plain, new: Plain) -> None:
        old_links: dict[Address, list[str]] = {}
        new_links: dict[Address, list[str]] = {}
        old, new = (
            without_links(record, {k: data[k] for k in data if k in record.fields}, address, links)
            for data, links in ((old, old_links), (new, new_links))
        )
        unlinked = old_links.keys() - new_links.keys()
        for target in unlinked:
            self._links.remove(target)
        fresh = record.forget(record.decode(new), Absent(self._current.world))
        names = {*_changed_keys(old, new), *(target.fields[0] for target in unlinked)}
        # Those with values first, so that a shape is never without an outline.
        for name in sorted(names, key=lambda name: (getattr(fresh, name) is None, name)):
            target = address._replace(fields=(name,))
            if target not in new_links:
                self._writer.write(target, getattr(fresh, name))
                self.edited.append((address.entity, address.owner or "", name))
        for target, paths in new_links.items():
            if paths != old_links.get(target):
                self.plan.wanted_links[target] = paths


def built_from(catalog: Catalog, world: World, entities: Iterable[int]) -> dict[int, object]:
    watches = [watch for watch in catalog.watches if watch.built_from]
    records = filter(None, map(world.records.get, entities))
    return {
        record.id: [
            basis
            for watch in watches
            if watch.built_from and watch.cls in record.components
            if (basis := watch.built_from(record.id, record.components[watch.cls])) is not None
        ]
        for record in records
        if record.origin is not None
    }
