"""The methods of `App` that save and restore the world, and migrate older saves."""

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


class SavingMethods:
    """A base class of `App`, with its methods for snapshots, checkpoints and migrations."""

    _core: Core

    def snapshot(self) -> Snapshot:
        """Returns a copy in memory of all simulated state, which `restore` can go back to.

        Taking it changes nothing. Raises `CheckpointError` in the middle of a tick, or if a
        component's class is not registered.
        """
        return self._core.taker.take()

    def state_hash(self) -> str:
        """Returns a digest of all simulated state, which is equal for equal worlds.

        Raises `CheckpointError` in the middle of a tick, or if a component's class is not
        registered.
        """
        return self.snapshot().digest()

    def save(self, path: str | os.PathLike[str], sync: bool = False, *, data: Plain = None) -> None:
        """Writes the world to a checkpoint file.

        `data` is the host's own plain data, which `checkpoint_info` reads back. With `sync`, this
        run goes on exactly as a restore of the file will. In a listener, the save waits until the
        tick has ended. Raises `CheckpointError` if the world cannot be saved or the file cannot be
        written, and then an earlier file at that path is unharmed.
        """
        self._save(path, sync, data, None)

    def _save(self, path: object, sync: bool, data: Plain, thumbnail: Plain) -> None:
        """Does the work of `save`. `Engine` also passes a thumbnail."""
        core = self._core
        file = as_path(path)
        if not core.operations.is_idle:
            # The host may change `data` while the save waits for the tick's end. If it cannot be
            # copied, writing it will say why more clearly.
            with contextlib.suppress(Exception):
                data = copy.deepcopy(data)

        def save() -> None:
            if core.operations.closed:
                raise CheckpointError(f"{file}: this engine is closed")
            with collector_paused():
                with as_checkpoint_error(file):
                    if sync:
                        self._refuse_if_unrepeatable()
                    snapshot = core.taker.take()
                core.checkpoints.write(snapshot, file, data, thumbnail)
                if sync:
                    core.restorer.restore_in_place(snapshot)

        core.operations.when_idle(save)

    def _refuse_if_unrepeatable(self) -> None:
        for reason in self._core.catalog.reasons_unrepeatable():
            raise CheckpointError(f"this run cannot be made to repeat: {reason}")

    def restore(
        self,
        source: Snapshot | str | os.PathLike[str],
        *,
        root: str | os.PathLike[str] | None = None,
    ) -> None:
        """Replaces the world with the one in a checkpoint file or a snapshot.

        `root` is the folder of the saved scene, for when that has moved and cannot be found. In a
        listener, the restore waits until the tick has ended. Raises `CheckpointError` if the source
        cannot be restored, and then nothing has changed.
        """
        core = self._core
        folder = None if root is None else as_path(root)
        file = None if isinstance(source, Snapshot) else as_path(source)

        def restore() -> None:
            with collector_paused():
                if isinstance(source, Snapshot):
                    core.restorer.restore(Snapshot(source.data, folder or source.root))
                elif file is not None:
                    snapshot, data = core.checkpoints.read(file, folder)
                    core.restorer.restore_untrusted(
                        snapshot, data, lambda: as_checkpoint_error(file)
                    )

        core.operations.when_idle(restore)

    @staticmethod
    def checkpoint_info(path: str | os.PathLike[str]) -> CheckpointInfo:
        """Returns a checkpoint's time and the host's data, without reading its world.

        Raises `CheckpointError` if the file is not a readable checkpoint.
        """
        return read_info(as_path(path))

    def keep_keyframes(self, every: int = 15, budget: int = 64 * 2**20) -> Timeline:
        """Starts keeping snapshots in memory, and returns a `Timeline` that rewinds to them.

        `every` is the number of ticks between them. When they take more than `budget` bytes, the
        oldest are dropped. Raises `ShardkitError` if `every` is not a whole number from 1 up.
        """
        return Timeline(cast("App", self), every, budget)

    def add_migration(
        self,
        owner: object,
        version: int,
        hook: Callable[[Plain], Plain] | None = None,
        *,
        rename: Mapping[str, str | None] | None = None,
    ) -> None:
        """Gives a registered class or store a new version, and says how to upgrade older data.

        `rename` maps old fields and ports to their new names, or to None to drop them, and links
        follow. `hook` is then called with the plain data, and either changes it or returns new
        data. Raises `ShardkitError` if `owner` is not registered, or already has that version.
        """
        categories = owners_by_category(self._core.catalog).values()
        if not any(owner is known for owners in categories for known in owners.values()):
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
        """Says what a saved component, part or repository of an obsolete type becomes when loaded.

        `category` is `component`, `part` or `repository`, and `name` is the obsolete type. `by` is
        the name of the new type, or a function. The function gets the saved thing's name and data,
        and returns its replacements by name, written as in a scene file.

        A link to an old field moves to the first replacement that has a field of that name, or to
        where `redirect` says, as in `{"old": "type.field"}`. Raises `SceneError` for an unknown
        category.
        """
        category = Choice(CATEGORIES).parse(category)
        moves = dict(redirect or {})
        hook = _type_renamer(category, by, moves) if isinstance(by, str) else by
        self._core.catalog.migrations.replacements[category, name] = Replacement(hook, moves)


def _type_renamer(category: str, new_type: str, moves: Mapping[str, str | None]) -> Replacer:
    """Returns a replacer that gives saved data another type, and renames or drops its fields."""

    def replace(name: str, data: Plain) -> Mapping[str, Plain]:
        fields = {}
        for old_field, value in data.items():
            new_field = old_field
            if old_field in moves:
                destination = moves[old_field] or ""
                new_field = destination.rpartition(".")[2]
            if new_field:
                fields[new_field] = value
        if category == "component":
            return {str(new_type): fields}
        return {name: {"type": new_type, **fields}}

    return replace
