"""Where the running world came from: the game's code, and the files of a scene."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from ...psr import Plain, SceneError
from ...psr.files import tidy
from ..catalog import Catalog, Current, Sources, Stamp, saved_since, stamp_of


class CodeDefinitions:
    """The definitions and settings that a game gives in Python. They outlast every scene."""

    def __init__(self) -> None:
        self.sections: dict[str, dict[str, Plain]] = {"prefabs": {}, "subsystems": {}}
        """The entries, by section and then by name."""
        self.folders: dict[tuple[str, str], Path] = {}
        """The folder that an entry's file paths start from, by its section and name."""
        self.settings: Plain = {}
        """The settings that a scene has unless its file gives others."""


class SceneOrigin:
    """Remembers which files the running world was loaded from, and what they declared.

    It is a store, so that a restored world can still be reloaded. It is not hashed, since a scene
    is the same under any file name.
    """

    def __init__(self, catalog: Catalog, current: Current) -> None:
        self.data: Plain = None
        """What `plan_scene` says of the scene's files, entities and repositories.

        It is None for a world that was not loaded. It is replaced, and never changed in place.
        """
        self.saved_files: list[Path] = []
        """The files that the latest load found to have changed since they were read."""
        self._catalog = catalog
        self._current = current
        self._stamps: dict[Path, Stamp] = {}

    def file_names(self) -> list[str]:
        """Returns the scene's files, and the assets that it names, relative to the root folder."""
        scene = self.data["files"] if self.data else ()
        return sorted({*self._current.definitions.files, *scene})

    def files_read(self) -> list[Path]:
        """Returns the full path of each of `file_names`."""
        return [self._current.definitions.root / name for name in self.file_names()]

    def stamps(self, root: Path) -> dict[Path, Stamp]:
        """Returns the stamp that each of the world's files had when it was read."""
        if not self.data:
            return {}
        paths = [tidy(root / name) for name in self.data["files"]]
        for path in paths:  # After a restore, there may be some that this engine never read.
            if path not in self._stamps:
                self._stamps[path] = stamp_of(path)
        return {path: self._stamps[path] for path in paths}

    @contextlib.contextmanager
    def refreshing_files(self, sources: Sources) -> Iterator[Callable[[], None]]:
        """Has plugins read again the files that they cache, and undoes that if the block fails.

        It yields a function to call once `sources` is filled. That raises `SceneError` if a plugin
        could not read a file that the scene still uses.
        """
        saved = {path: stamp_of(path) for path in saved_since(self._stamps)}
        unreadable: dict[Path, SceneError] = {}

        def check_readable() -> None:
            errors = [error for path, error in unreadable.items() if path in sources.stamps]
            if errors:
                raise SceneError(*(problem for error in errors for problem in error.problems))

        with contextlib.ExitStack() as undo:
            for path in saved:
                for refresh in self._catalog.file_caches:
                    try:
                        undo_refresh = refresh(path)
                    except SceneError as error:
                        unreadable[path] = error
                    else:
                        if undo_refresh:
                            undo.callback(undo_refresh)
            self.saved_files = list(saved)
            yield check_readable
            undo.pop_all()  # The block succeeded, so nothing is undone.
        refreshed = {path: stamp for path, stamp in saved.items() if path not in unreadable}
        self._stamps |= sources.stamps | refreshed

    def save(self) -> Plain:
        """Returns `data`, for a snapshot."""
        return self.data

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Returns a function that puts back the `data` from a snapshot."""
        return lambda: setattr(self, "data", data)

    def clear(self) -> None:
        """Forgets the scene, when its world is torn down."""
        self.data = None
