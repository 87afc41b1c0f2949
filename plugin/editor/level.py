"""`Level`: the scene that is being edited, at rest, with its history."""

import contextlib
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..ecs import Transform
from ..ecs.app import core_of
from ..engine import Engine
from ..engine.scene_text import Changes, Entries, Names, SceneFiles, Texts, merge_texts
from ..psr import Problem, SceneError, ShardkitError
from ..psr.files import tidy
from .writer import Writer

Plugins = Iterable[Callable[[Any], object]]


class _Step(NamedTuple):
    """One edit that can be taken back."""

    before: Texts
    after: Texts
    """These two have the files that it changed."""
    selection: list[Names]
    """This was selected before it."""


class Level:
    """Holds a scene's edited texts, and an engine that shows them and never ticks."""

    def __init__(self, path: Path, plugins: Plugins) -> None:
        """Raises `ShardkitError` if the file cannot be read. Any other mistake is in `problems`."""
        if not tidy(path).parent.is_dir():
            raise ShardkitError(f"{path}: there is no folder {tidy(path).parent}")
        self.plugins = list(plugins)
        self.engine = Engine(plugins=self.plugins)
        self.files = SceneFiles(self.engine, tidy(path))
        self.problems: list[Problem] = []
        """While there are any, the last text that loaded is shown, and edits are refused."""
        self.warnings: list[str] = []
        """These were new at the latest load."""
        self.selection: list[Names] = []
        self.version = 0
        """It goes up whenever what the engine shows has changed."""
        self.load_seconds = 0.0
        self._known_warnings: set[str] = set()
        self._entities: dict[Names, int] = {}
        self._names: dict[int, Names] = {}
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self.files.open(self.files.path)
        self.show()

    # Entities, whose ids change with each load.

    @property
    def placed(self) -> dict[int, Names]:
        """It has the names of each entity that the files describe."""
        return self._names

    @property
    def selected(self) -> list[int]:
        """These are the selected entities that exist."""
        return [self._entities[names] for names in self.selection if names in self._entities]

    def select(self, entities: Iterable[int]) -> None:
        """Selects some entities, and no others."""
        self.selection = [self._names[entity] for entity in entities if entity in self._names]

    def outermost(self, entities: Iterable[int]) -> list[int]:
        """Returns those of some entities that do not descend from another of them."""
        given = dict.fromkeys(entities)
        search = self.engine.search
        return [each for each in given if given.keys().isdisjoint(search(each, where="up")[1:])]

    # Loading.

    def load_into(self, engine: Engine) -> list[str]:
        """Loads the edited scene into an engine, and returns the warnings. Raises `SceneError`."""
        with self.files.in_place_of_disk(engine), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            engine.load_scene(self.files.path)
        return [str(warning.message) for warning in caught]

    def _load(self) -> None:
        began = time.perf_counter()
        said = self.load_into(self.engine)
        self.load_seconds = time.perf_counter() - began
        # A warning starts with its line, which edits above it change.
        texts = dict.fromkeys(text.split(": ", 1)[-1] for text in said)
        self.warnings = [text for text in texts if text not in self._known_warnings]
        self._known_warnings = set(texts)
        entries = Entries(self.engine, Changes(self.files))
        placed = (entity for entity, _, _ in core_of(self.engine).origin.data["entities"])
        self._names = {entity: entries.names_of(entity) for entity in placed}
        self._entities = {names: entity for entity, names in self._names.items()}
        self.problems = []
        self.version += 1

    def show(self) -> None:
        """Loads texts that have changed in any way, or else notes their `problems`."""
        try:
            self.files.find()
            self._load()
        except SceneError as error:
            self.problems = error.problems

    # Editing.

    @contextlib.contextmanager
    def editing(self, refusal: str = "") -> Iterator[Writer]:
        """Gives a writer, and makes its edit at the end of the `with` block.

        Raises `ShardkitError` if the scene would then not load, and nothing has changed.
        Its message starts with `refusal`.
        """
        if self.problems:
            raise ShardkitError("the file has mistakes; mend them in a text editor first")
        before = dict(self.files.texts)
        selection = self.selection
        writer = Writer(self.engine, self.files)
        try:
            yield writer
            writer.changes.apply()
            if self.files.texts != before:
                self._follow(writer, refusal)
        except BaseException:
            self.files.texts = before
            self.selection = selection
            raise
        if changed := {
            path: text for path, text in before.items() if self.files.texts[path] != text
        }:
            after = {path: self.files.texts[path] for path in changed}
            self._done.append(_Step(changed, after, selection))
            self._undone.clear()

    def _follow(self, writer: Writer, refusal: str) -> None:
        """Has the engine show an edit that has been written."""
        if writer.poses is not None:
            for entity, (position, angle) in writer.poses.items():
                transform = self.engine.component(entity, Transform)
                transform.position = position
                transform.angle = angle
            self.version += 1
            return
        try:
            self._load()
        except SceneError as error:  # Its lines are those of a text that the user will never see.
            problems = SceneError(
                *(Problem(each.message, None, each.path) for each in error.problems)
            )
            raise ShardkitError(f"{refusal}: {problems}" if refusal else str(problems)) from None

    @property
    def steps(self) -> int:
        """This many edits can be undone."""
        return len(self._done)

    def join_steps(self, start: int) -> None:
        """Makes one step of all the edits since there were `start` of them."""
        steps = self._done[start:]
        if len(steps) > 1:
            before = {path: text for step in reversed(steps) for path, text in step.before.items()}
            after = {path: text for step in steps for path, text in step.after.items()}
            self._done[start:] = [_Step(before, after, steps[0].selection)]

    def take_texts(self, texts: Texts) -> None:
        """Replaces the texts of some files, as an edit that can be undone."""
        before = {path: self.files.texts[path] for path in texts}
        self._done.append(_Step(before, texts, self.selection))
        self._undone.clear()
        self.files.texts |= texts
        self.show()

    def undo(self) -> None:
        """Takes the last edit back. Raises `ShardkitError` if there is none, or it cannot."""
        self._reverse(self._done, self._undone, "undo")

    def redo(self) -> None:
        """Makes the last undone edit again. Raises as `undo` does."""
        self._reverse(self._undone, self._done, "redo")

    def _reverse(self, source: list[_Step], target: list[_Step], verb: str) -> None:
        if not source:
            raise ShardkitError(f"there is nothing to {verb}")
        step = source.pop()
        present = {path: self.files.texts[path] for path in step.after}
        reversed_texts = {}
        for path, text in present.items():  # A text editor may have changed other lines since.
            reversed_texts[path], clashed = merge_texts(step.after[path], step.before[path], text)
            if clashed:
                raise ShardkitError(f"cannot {verb} that: {path.name} has been changed there since")
        target.append(_Step(present, reversed_texts, self.selection))
        self.selection = step.selection
        self.files.texts |= reversed_texts
        self.show()
