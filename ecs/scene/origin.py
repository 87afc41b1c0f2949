"""Which files the running world came from, and what they declared."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from ...psr import Plain, SceneError
from ...psr.files import tidy
from ..catalog import Catalog, Current, Sources, Stamp, saved_since, stamp_of


class SceneOrigin:
    """A store. It is not hashed, since a scene is the same under any file name."""

    def __init__(self, catalog: Catalog, current: Current) -> None:
        self.data: Plain = None
        """As `plan_scene` gives it, or None for a world that was not loaded. Never mutated."""
        self.saved_files: list[Path] = []
        """Those that the latest load found to have changed."""
        self._catalog, self._current = catalog, current
        self._stamps: dict[Path, Stamp] = {}

    def file_names(self) -> list[str]:
        """From the root: the scene's files, and the images, sounds and assets that it names."""
        scene = self.data["files"] if self.data else ()
        return sorted({*self._current.definitions.files, *scene})

    def files_read(self) -> list[Path]:
        return [self._current.definitions.root / name for name in self.file_names()]

    def stamps(self, root: Path) -> dict[Path, Stamp]:
        """Of the world's files, as they were when they were read."""
        paths = [tidy(root / name) for name in (self.data["files"] if self.data else ())]
        for path in paths:  # after a restore, there may be some that this engine never read
            if path not in self._stamps:
                self._stamps[path] = stamp_of(path)
        return {path: self._stamps[path] for path in paths}

    @contextlib.contextmanager
    def refreshing_files(self, sources: Sources) -> Iterator[Callable[[], None]]:
        """Plugins read again what they hold of saved files, and go back if the block fails.

        The function that it gives raises for any such file that is unreadable and still needed.
        """
        saved = {path: stamp_of(path) for path in saved_since(self._stamps)}
        unreadable: dict[Path, SceneError] = {}

        def verify() -> None:
            errors = [error for path, error in unreadable.items() if path in sources.stamps]
            if errors:
                raise SceneError(*(problem for error in errors for problem in error.problems))

        with contextlib.ExitStack() as undo:
            for path in saved:
                for refresh in self._catalog.file_caches:
                    try:
                        undo.callback(refresh(path) or (lambda: None))
                    except SceneError as error:
                        unreadable[path] = error
            self.saved_files = list(saved)
            yield verify
            undo.pop_all()
        self._stamps |= sources.stamps | {p: s for p, s in saved.items() if p not in unreadable}

    def save(self) -> Plain:
        return self.data

    def prepare(self, data: Plain) -> Callable[[], None]:
        return lambda: setattr(self, "data", data)

    def clear(self) -> None:
        self.data = None
