"""The side of `App` that saves, restores and migrates."""

import contextlib
import copy
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, cast

from ...psr import CheckpointError, Plain, ShardkitError
from ...psr.scalars import Choice
from ..catalog import CATEGORIES, Replacement, Replacer, Step
from ..state import (
    CheckpointInfo,
    Snapshot,
    as_checkpoint_error,
    as_path,
    owners_by_category,
    read_info,
)
from ..tick import collector_paused
from .core import Core
from .timeline import Timeline

if TYPE_CHECKING:
    from .app import App


class Saving:
    _core: Core

    def snapshot(self) -> Snapshot:
        """All simulated state, in memory.

        Taking it changes nothing. Raises `CheckpointError` in mid-tick, or for a component that is
        not registered.
        """
        return self._core.taker.take()

    def state_hash(self) -> str:
        """A digest of all simulated state, which is equal for equal worlds.

        Raises `CheckpointError` as `snapshot` does.
        """
        return self.snapshot().digest()

    def save(self, path: str | os.PathLike[str], sync: bool = False, *, data: Plain = None) -> None:
        """Writes a checkpoint. Raises `CheckpointError`, and then an earlier file is as it was.

        `data` is the host's own plain data. With `sync`, this run goes on exactly as a load of the
        file will. In a listener, it waits for the tick's end.
        """
        self._save(path, sync, data, None)

    def _save(self, path: object, sync: bool, data: Plain, thumbnail: Plain) -> None:
        core, file = self._core, as_path(path)
        with contextlib.suppress(Exception):  # which writing it will say more clearly
            data = data if core.operations.is_idle else copy.deepcopy(data)

        def save() -> None:
            if core.operations.closed:
                raise CheckpointError(f"{file}: this engine is closed")
            with collector_paused():
                with as_checkpoint_error(file):
                    for reason in core.catalog.reasons_unrepeatable() if sync else ():
                        raise CheckpointError(f"this run cannot be made to repeat: {reason}")
                    taken = core.taker.take()
                core.checkpoints.write(taken, file, data, thumbnail)
                if sync:
                    core.restorer.restore_in_place(taken)

        core.operations.when_idle(save)

    def restore(
        self,
        source: Snapshot | str | os.PathLike[str],
        *,
        root: str | os.PathLike[str] | None = None,
    ) -> None:
        """Goes to a checkpoint or a snapshot. Raises `CheckpointError`, and then nothing changed.

        `root` is the folder of the saved scene, if that cannot be found again by itself.
        """
        core, folder = self._core, None if root is None else as_path(root)
        file = None if isinstance(source, Snapshot) else as_path(source)

        def restore() -> None:
            with collector_paused():
                if isinstance(source, Snapshot):
                    core.restorer.restore(Snapshot(source.data, folder or source.root))
                elif file is not None:
                    taken, data = core.checkpoints.read(file, folder)
                    core.restorer.restore_untrusted(taken, data, lambda: as_checkpoint_error(file))

        core.operations.when_idle(restore)

    @staticmethod
    def checkpoint_info(path: str | os.PathLike[str]) -> CheckpointInfo:
        """A checkpoint's time and the host's data, without its world. Raises `CheckpointError`."""
        return read_info(as_path(path))

    def keep_keyframes(self, every: int = 15, budget: int = 64 * 2**20) -> Timeline:
        """Keeps one `every` so many ticks from now on. Past `budget` bytes, the oldest go."""
        return Timeline(cast("App", self), every, budget)

    def add_migration(
        self,
        owner: object,
        version: int,
        hook: Callable[[Plain], Plain] | None = None,
        *,
        rename: Mapping[str, str | None] | None = None,
    ) -> None:
        """Gives a registered class or store that version, and says how older data gets there.

        `rename` maps old fields and ports to new names, or to None to drop them; links follow. Then
        `hook` gets the plain data, and changes it or returns it anew. Raises `ShardkitError` if the
        owner is not registered, or has that version already.
        """
        known = owners_by_category(self._core.catalog).values()
        if not any(owner is each for owners in known for each in owners.values()):
            raise ShardkitError(f"register {owner!r} before adding a migration for it")
        self._core.catalog.migrations.add(owner, version, Step(dict(rename or {}), hook))

    def replace_type(
        self,
        category: str,
        name: str,
        by: str | Replacer,
        *,
        redirect: Mapping[str, str | None] | None = None,
    ) -> None:
        """Says what a saved `component`, `part` or `repository` of an obsolete type becomes.

        `by` is a type's name, or a function of its name and data that gives the new ones by name,
        as a scene file would. Links follow a field to the first that has one of its name, or as
        `redirect` says: `{"old": "type.field"}`.
        """
        category, moves = Choice(CATEGORIES).parse(category), dict(redirect or {})

        def renamed(own: str, data: Plain) -> Mapping[str, Plain]:
            names = {old: new and new.rpartition(".")[2] for old, new in moves.items()}
            fields = {new: value for key, value in data.items() if (new := names.get(key, key))}
            return {str(by): fields} if category == "component" else {own: {"type": by, **fields}}

        hook = renamed if isinstance(by, str) else by
        self._core.catalog.migrations.replacements[category, name] = Replacement(hook, moves)
