"""Keeps a level in step with what a text editor does to its files."""

from pathlib import Path

from ..ecs.app import core_of
from ..ecs.catalog import Stamp, stamp_of
from ..engine.scene_text import Stored, Texts, merge_texts
from ..psr import SceneError, ShardkitError
from ..psr.files import is_file
from .entities import free_name
from .level import Level

_SECONDS_BETWEEN_LOOKS = 0.15


def rescue(level: Level) -> list[Path]:
    """Writes each unsaved text into a new file beside its own, and returns those files."""
    rescued = []
    for path, text in level.files.unsaved.items():
        taken = {other.stem for other in path.parent.iterdir()}
        rescued.append(path.with_stem(free_name(f"{path.stem}_unsaved", taken)))
        rescued[-1].write_bytes(text.encode())
    return rescued


class Disk:
    """Merges a saved file into the level's edits, or holds it back as a `conflict`."""

    def __init__(self, level: Level) -> None:
        self.conflict: dict[Path, Stored] = {}
        """These files have changed where the edits have. Call `keep_edits` or `take_files`."""
        self._level = level
        self._taken = self._stamps()
        self._last_seen = self._taken
        self._until_look = 0.0

    def _stamps(self) -> dict[Path, Stamp]:
        """Returns the stamps of all that the scene reads, pictures and maps too."""
        level = self._level
        paths = {*level.files.stored, *core_of(level.engine).origin.stamps(level.engine.root)}
        paths |= {Path(problem.place.file) for problem in level.problems if problem.place}
        return {path: stamp_of(path) for path in paths}

    def poll(self, dt: float) -> None:
        """Looks at the files if it is time to. One must be the same at two looks to be read."""
        self._until_look -= dt
        if self._until_look <= 0:
            self._until_look = _SECONDS_BETWEEN_LOOKS
            earlier, self._last_seen = self._last_seen, self._stamps()
            if earlier == self._last_seen and earlier != self._taken:
                self.catch_up()

    def catch_up(self) -> None:
        """Takes in whatever has been saved since the last look."""
        level = self._level
        earlier, self._taken = self._taken, self._stamps()
        try:
            saved = self._saved_files()
        except SceneError as error:
            level.problems = error.problems
            return
        self.conflict = {}
        merged, clashed = self._merged(saved)
        if clashed or (
            level.files.unsaved and not level.files.would_load(merged) and self._is_sound(saved)
        ):
            self.conflict = saved
        elif saved:
            self._accept(saved)
            level.files.texts |= merged
            level.show()
        elif level.problems or any(
            earlier.get(path, now) != now for path, now in self._taken.items()
        ):
            level.show()

    def _saved_files(self) -> dict[Path, Stored]:
        """Returns the files whose text has changed. The text of one that has gone is kept."""
        files = self._level.files
        saved = {}
        for path, known in files.stored.items():
            if not is_file(path):
                files.stored[path] = known._replace(text="")
            elif (stored := Stored.read(path)) != known:
                saved[path] = stored
        return saved

    def _merged(self, saved: dict[Path, Stored]) -> tuple[Texts, bool]:
        files = self._level.files
        merges = {
            path: merge_texts(files.stored[path].text, files.texts[path], stored.text)
            for path, stored in saved.items()
        }
        texts = {path: text for path, (text, _) in merges.items()}
        return texts, any(clashed for _, clashed in merges.values())

    def _is_sound(self, saved: dict[Path, Stored]) -> bool:
        """Returns whether some files have changed, and the scene on disk loads by itself."""
        on_disk = self._level.files.stored | saved
        texts = {path: each.text for path, each in on_disk.items()}
        return bool(saved) and self._level.files.would_load(texts)

    def _accept(self, saved: dict[Path, Stored]) -> None:
        self._level.files.stored |= saved
        self.conflict = {}

    def keep_edits(self) -> None:
        """Ends a conflict in favour of the edits. What else the files have changed is kept."""
        merged, _ = self._merged(self.conflict)
        self._accept(self.conflict)
        if self._level.files.would_load(merged):
            self._level.files.texts |= merged
        self._level.show()

    def take_files(self) -> None:
        """Ends a conflict by dropping the unsaved edits, which `undo` brings back."""
        self.keep_edits()
        stored = self._level.files.stored
        self._level.take_texts({path: each.text for path, each in stored.items()})

    def save(self) -> list[Path]:
        """Writes the edits, and returns the files. Raises `ShardkitError`, and then writes none."""
        if self._stamps() != self._taken:
            self.catch_up()
        if self.conflict:
            raise ShardkitError("nothing is saved yet, since the file has changed meanwhile")
        paths = self._level.files.save()
        self._taken |= {path: stamp_of(path) for path in paths}
        return paths
