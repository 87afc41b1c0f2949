"""The `keep` setting, which names repositories that a level takes over from the one before it."""

from typing import Any

from ...psr import SceneError, record_of, unknown
from ..lifecycle import Plan
from ..scene import as_names
from ..wiring import DECLARED, set_fields
from ..world import World


class _EveryEntity:
    """A container that holds every id."""

    def __contains__(self, _: object) -> bool:
        return True


def check_kept_names(plan: Plan, written_settings: Any) -> None:
    """Adds a problem for each name in `keep` that is not one of the world's repositories."""
    manager = plan.world.repositories
    if not manager["settings"].keep:
        return
    known = [name for name in manager if manager.creator(name) == DECLARED and name != "settings"]
    for name in as_names(written_settings["keep"]):
        if name not in known and not plan.unresolved:
            error: SceneError = unknown("entry of `repositories`", name, known)
            plan.problems.add(SceneError(*error.within("keep")).within("settings"))


def copy_kept_repositories(old: World, new: World) -> None:
    """Copies the values of the repositories that the new world keeps from the old one.

    The old world's entities are about to go, so references to them become None.
    """
    for name in new.repositories["settings"].keep:
        source = old.repositories.get(name)
        target = new.repositories.get(name)
        if target is not None and type(source) is type(target):
            record = record_of(type(target))
            copied = record.restore(record.encode(source))
            copied = record.forget(copied, _EveryEntity())
            set_fields(target, {field: getattr(copied, field) for field in record.fields})
