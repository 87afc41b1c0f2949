"""`Reloader`, which applies the changes in a scene's files to the running world."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...psr import Plain, SceneError
from ..catalog import Catalog, Current, Definitions, Sources
from ..lifecycle import Lifecycle, Plan
from ..scene import SceneOrigin
from ..state import Restorer, SnapshotTaker
from ..tick import CoreJournal, EventBus, Operations, Status
from .patch import Patch, build_inputs, differ
from .prefab_instances import PrefabInstances
from .progress import start_reload_hooks
from .scene_planner import ScenePlanner


@dataclass(frozen=True)
class ReloadEvent:
    """The running world has been brought in line with its scene's files."""

    added: tuple[int, ...]
    """The entities that were spawned because they are new in the files."""
    removed: tuple[int, ...]
    """The entities that are no longer in the files, and are now gone."""
    rebuilt: tuple[int, ...]
    """The entities that could not take a change while running, and were reset."""
    edited: tuple[tuple[int | None, str, str], ...]
    """Each field that was set: its entity, its component, part or repository, and its name."""
    definitions: tuple[tuple[str, str], ...]
    """The section and the name of each prefab, material or other definition that changed."""
    files: tuple[Path, ...]
    """The files that had been saved since they were last read."""


@dataclass(eq=False)
class Reloader:
    """Plans the whole scene again as a separate world, and patches in what differs."""

    _catalog: Catalog
    _current: Current
    _journal: CoreJournal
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
        """Reloads the scene, notes the files that it reads in `sources`, and sends a `ReloadEvent`.

        Raises `ShardkitError`, and then nothing has changed.
        """
        earlier = self._origin.data
        if earlier is None:
            raise SceneError("there is no scene to reload: this world was not loaded from a file")
        inputs = build_inputs(self._catalog, self._current.world, self._current.world.records)
        old_entities = {entity for entity, _, _ in earlier["entities"]}
        snapshot = None
        with self._operations.begin():
            mark = self._events.mark()
            try:
                with self._origin.refreshing_files(sources) as check_readable:
                    path = self._current.definitions.root / earlier["file"]
                    plan, origin = self._scenes.plan_scene(path, sources, earlier)
                    check_readable()
                    self._check_names_are_free(plan, old_entities, earlier["file"])
                    snapshot = self._taker.take()
                    with self._status.reloading_now():
                        self._events.queue(self._apply(plan, origin, inputs, old_entities))
            except Exception:
                if snapshot is not None:  # Only the running world could show this mistake.
                    self._events.drop_since(mark)
                    self._restorer.restore(snapshot)
                raise

    def _check_names_are_free(self, plan: Plan, old_entities: set[int], file: str) -> None:
        """Raises `SceneError` if a new entity has the name of one that the game has spawned.

        To find that out later would take a restore, which drops a host's constraints on pieces.
        """
        world = self._current.world
        for record in plan.new:
            if record.name is None or record.id in old_entities:
                continue
            namesake = world.child(record.parent, record.name)
            if namesake is not None and namesake not in old_entities:
                raise SceneError(
                    f"{file}: there is already an entity named "
                    f"'{world.label(namesake)}', which the game has spawned"
                )

    def _apply(
        self, plan: Plan, origin: Plain, inputs: dict[int, object], old_entities: set[int]
    ) -> ReloadEvent:
        """Patches the running world to match the planned one, and returns what changed."""
        world = self._current.world
        old_definitions = self._current.definitions
        old_origin = self._origin.data
        gone_in_play = old_entities - world.records.keys()
        removed = sorted(old_entities - plan.world.records.keys())

        world.next_id = plan.world.next_id
        plan.definitions.files |= old_definitions.files
        self._journal.cut_always()
        finish_reload_hooks = start_reload_hooks(self._catalog, world)
        self._current.definitions = plan.definitions
        self._origin.data = origin
        self._despawn_if_present(removed)

        patch = self._new_patch()
        self._patch_entities(patch, plan, gone_in_play)
        # Every world has the plugins' repositories, whether or not its files mention them.
        defaults = {name: {"type": name} for name in self._catalog.world_repositories}
        patch.change_repositories(
            None, defaults | old_origin["repositories"], defaults | origin["repositories"]
        )
        instances = PrefabInstances(self._catalog, self._current, patch, old_definitions)
        instances.update()
        self._despawn_if_present(instances.removed)
        patch.finish(inputs)
        finish_reload_hooks()
        return ReloadEvent(
            added=tuple(patch.added),
            removed=(*removed, *instances.removed),
            rebuilt=tuple(patch.rebuilt),
            edited=tuple(patch.edited),
            definitions=_changed_definitions(old_definitions, self._current.definitions),
            files=tuple(self._origin.saved_files),
        )

    def _despawn_if_present(self, entities: list[int]) -> None:
        records = self._current.world.records
        self._lifecycle.despawn([entity for entity in entities if entity in records])

    def _patch_entities(self, patch: Patch, plan: Plan, gone_in_play: set[int]) -> None:
        """Adds the scene's new entities, and gives all of its entities their new descriptions."""
        records = self._current.world.records
        # A new joint on something that has been destroyed would have gone with it.
        stranded = {
            requirement.asker
            for requirement in plan.reading.requirements
            if requirement.entity in gone_in_play
        }
        for record in plan.new:
            if record.id in records or record.id in gone_in_play or record.id in stranded:
                continue
            if record.parent is None or record.parent in records:
                patch.add_entity(record.name, record.parent, record.id)
        for record in plan.new:
            if record.id in records:
                patch.describe(record.id, record.origin)


def _changed_definitions(old: Definitions, new: Definitions) -> tuple[tuple[str, str], ...]:
    """Returns the section and the name of each entry that is new or has changed."""
    return tuple(
        (section, name)
        for section, entries in new.sections.items()
        for name, entry in entries.items()
        if differ(old.sections.get(section, {}).get(name), entry)
    )
