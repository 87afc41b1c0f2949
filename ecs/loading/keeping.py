"""`settings.keep`: repositories that a level takes over from the one before it."""

from collections.abc import Iterable
from typing import Any

from ...psr import SceneError, record_of, unknown
from ..lifecycle import Plan
from ..scene import as_names
from ..wiring import DECLARED, set_fields
from ..world import World


class _Everything:
    def __contains__(self, _: object) -> bool:
        return True


def _may_be_kept(world: World) -> list[str]:
    own = world.repositories
    return [name for name in own if own.creator(name) == DECLARED and name != "settings"]


def check_kept(plan: Plan, written: Iterable[Any]) -> None:
    known = _may_be_kept(plan.world)
    for name in as_names(written) if plan.world.repositories["settings"].keep else ():
        if name not in known and not plan.unresolved:
            error: SceneError = unknown("entry of `repositories`", name, known)
            plan.problems.add(SceneError(*error.within("keep")).within("settings"))


def copy_kept_repositories(old: World, new: World) -> None:
    """The old world's entities are about to go, so references to them become None."""
    for name in new.repositories["settings"].keep:
        before, own = old.repositories.get(name), new.repositories.get(name)
        if own is not None and type(before) is type(own):
            record = record_of(type(own))
            copied = record.forget(record.restore(record.encode(before)), _Everything())
            set_fields(own, {field: getattr(copied, field) for field in record.fields})
