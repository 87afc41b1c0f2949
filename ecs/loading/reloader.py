"""One reload: the whole scene is planned again on the side, and what differs is patched in."""

from collections.abc import Callable
from dataclasses import dataclass

from ...psr import Plain, SceneError
from ..catalog import Catalog, Current, Definitions, Sources
from ..lifecycle import Lifecycle, Plan
from ..scene import SceneOrigin
from ..state import Restorer, SnapshotTaker
from ..tick import EventBus, Journal, Operations, Status
from .patch import Patch, built_from, differ
from .prefab_instances import PrefabInstances
from .progress import start_reload_hooks
from .reload_events import ReloadEvent
from .scene_planner import ScenePlanner


@dataclass(eq=False)
class Reloader:
    _catalog: Catalog
    _current: Current
    _journal: Journal
    _status: Status
    _operations: Operations
    _events: EventBus
    _origin: SceneOrigin
    _lifecycle: Lifecycle
    _taker: SnapshotTaker
    _restorer: Restorer
    _scenes: ScenePlanner
    _new_patch: Callable[[], Patch]

    def reload(self, sources: Sources) -> None:
        """Raises `ShardkitError`, and then nothing has changed."""
        earlier = self._origin.data
        if earlier is None:
            raise SceneError("there is no scene to reload: this world was not loaded from a file")
        bases = built_from(self._catalog, self._current.world, self._current.world.records)
        before = None
        with self._operations.begin():
            mark = self._events.mark()
            try:
                with self._origin.refreshing_files(sources) as verify:
                    path = self._current.definitions.root / earlier["file"]
                    plan, origin = self._scenes.plan_scene(path, sources, earlier)
                    verify()
                    before = self._taker.take()
                    with self._status.reloading_now():
                        self._events.queue(self._apply(plan, origin, bases))
            except Exception:
                if before is not None:  # a refusal that only the running world could show
                    self._events.drop_since(mark)
                    self._restorer.restore(before)
                raise

    def _apply(self, plan: Plan, origin: Plain, bases: dict[int, object]) -> ReloadEvent:
        world, definitions = self._current.world, self._current.definitions
        records, earlier = world.records, self._origin.data
        known = {row[0] for row in earlier["entities"]}
        gone_in_play = known - records.keys()
        removed = sorted(known - plan.world.records.keys())
        world.next_id = plan.world.next_id
        plan.definitions.files |= definitions.files
        self._journal.cut_always()
        finish_reload_hooks = start_reload_hooks(self._catalog, world)
        self._current.definitions, self._origin.data = plan.definitions, origin
        self._lifecycle.despawn([entity for entity in removed if entity in records])
        patch = self._new_patch()
        # A new joint on something that has been destroyed would have gone with it.
        stranded = {
            own for own, _, needed, _ in plan.reading.requirements if needed in gone_in_play
        }
        for record in plan.new:
            is_due = all(record.id not in others for others in (records, gone_in_play, stranded))
            if is_due and (record.parent is None or record.parent in records):
                patch.add(record.name, record.parent, record.id)
        for record in plan.new:
            if record.id in records:
                patch.describe(record.id, record.origin)
        always = {name: {"type": name} for name in self._catalog.world_repositories}
        patch.repositories(None, always | earlier["repositories"], always | origin["repositories"])
        instances = PrefabInstances(self._catalog, self._current, patch, definitions)
        instances.update()
        self._lifecycle.despawn([entity for entity in instances.removed if entity in records])
        patch.finish(bases)
        finish_reload_hooks()
        return ReloadEvent(
            tuple(patch.added),
            (*removed, *instances.removed),
            tuple(patch.rebuilt),
            tuple(patch.edited),
            _changed(definitions, self._current.definitions),
            tuple(self._origin.saved_files),
        )


def _changed(old: Definitions, new: Definitions) -> tuple[tuple[str, str], ...]:
    return tuple(
        (section, name)
        for section, entries in new.sections.items()
        for name, entry in entries.items()
        if differ(old.sections.get(section, {}).get(name), entry)
    )
