"""One reload: the whole scene is planned again on the side, and what differs is patched in."""

from typing import TYPE_CHECKING

from ...psr import Plain, SceneError
from .. import lifecycle, restoring, snapshot
from ..plan import Plan
from ..scene.definitions import Definitions
from ..scene.loading import plan_scene
from ..scene.sources import Sources
from .events import ReloadEvent
from .offspring import Offspring
from .patch import Patch, built_from, differ

if TYPE_CHECKING:
    from ..core import Core


def reload(core: "Core", sources: Sources) -> None:
    """Raises `ShardkitError`, and then nothing has changed."""
    earlier = core.origin.data
    if earlier is None:
        raise SceneError("there is no scene to reload: this world was not loaded from a file")
    bases = built_from(core, core.world.records)
    before = None
    with core.operation():
        mark = core.events.mark()
        try:
            with core.origin.reading_afresh(sources) as verify:
                path = core.definitions.root / earlier["file"]
                plan, origin = plan_scene(core, path, sources, earlier)
                verify()
                before = snapshot.take(core)
                core.events.queue(_apply(core, plan, origin, bases))
        except Exception:
            if before is not None:  # a refusal that only the running world could show
                core.events.drop_since(mark)
                restoring.restore(core, before)
            raise


def _apply(core: "Core", plan: Plan, origin: Plain, bases: dict[int, object]) -> ReloadEvent:
    records, earlier, definitions = core.world.records, core.origin.data, core.definitions
    known = {row[0] for row in earlier["entities"]}
    gone_in_play = known - records.keys()
    removed = sorted(known - plan.world.records.keys())
    core.world.next_id = plan.world.next_id
    plan.definitions.files |= definitions.files
    core.note_cut()
    core.definitions, core.origin.data = plan.definitions, origin
    lifecycle.despawn(core, [entity for entity in removed if entity in records])
    patch = Patch(core)
    # A new joint on something that has been destroyed would have gone with it.
    stranded = {own for own, _, needed, _ in plan.reading.requirements if needed in gone_in_play}
    for record in plan.new:
        is_due = all(record.id not in others for others in (records, gone_in_play, stranded))
        if is_due and (record.parent is None or record.parent in records):
            patch.add(record.name, record.parent, record.id)
    for record in plan.new:
        if record.id in records:
            patch.describe(record.id, record.origin)
    patch.repositories(None, earlier["repositories"], origin["repositories"])
    offspring = Offspring(core, patch, definitions)
    offspring.update()
    lifecycle.despawn(core, [entity for entity in offspring.removed if entity in records])
    patch.finish(bases)
    return ReloadEvent(
        tuple(patch.added),
        (*removed, *offspring.removed),
        tuple(patch.rebuilt),
        tuple(patch.edited),
        _changed(definitions, core.definitions),
        tuple(core.origin.saved_files),
    )


def _changed(old: Definitions, new: Definitions) -> tuple[tuple[str, str], ...]:
    return tuple(
        (section, name)
        for section, entries in new.sections.items()
        for name, entry in entries.items()
        if differ(old.sections.get(section, {}).get(name), entry)
    )
