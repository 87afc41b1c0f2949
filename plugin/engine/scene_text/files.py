"""A scene's own YAML files: what they hold on disk, what they hold as edited, and saving."""

import contextlib
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.catalog import Sources
from ...ecs.scene import Document, decode_text, read_bytes
from ...psr import Problem, SceneError, ShardkitError
from ...psr.errors import reason_of
from ...psr.files import is_file, replacing
from .layout import Layout

Texts = Mapping[Path, str]
"""The text of each of some files."""

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


class Stored(NamedTuple):
    """What a file holds on disk."""

    text: str = ""
    encoding: str = "utf-8"
    prefix: bytes = b""
    """This is the byte order mark, if it has one."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads a file, of which a missing one is empty. Raises `SceneError` if it cannot."""
        raw = read_bytes(path) if is_file(path) else b""
        text = decode_text(raw, str(path))
        for encoding in _ENCODINGS:
            prefix = raw.removesuffix(text.encode(encoding))
            if not prefix.decode(encoding, "replace").strip("\N{BYTE ORDER MARK}"):
                return cls(text, encoding, prefix)
        raise AssertionError("`decode_text` knows no other encoding")


class SceneFiles:
    """Holds the texts of a scene's files while they are edited. Libraries are not among them."""

    def __init__(self, app: App, path: Path) -> None:
        """`path` is the tidy path of the scene's main file. Call `find` to read the files."""
        self.path = path
        self.stored: dict[Path, Stored] = {}
        self.texts: dict[Path, str] = {}
        """These are the texts as edited, of any file that the scene has had."""
        self.in_order: list[Path] = []
        """These are the files that it has now. A later one's entries replace earlier ones."""
        self._app = app
        self._layouts: dict[Path, Layout] = {}

    @property
    def unsaved(self) -> Texts:
        """These are the texts that differ from what is on disk."""
        return {path: text for path, text in self.texts.items() if text != self.stored[path].text}

    def find(self) -> None:
        """Finds which files the scene has, and reads the new ones. Raises `SceneError`."""
        core = core_of(self._app)
        with self.in_place_of_disk(self._app):
            document = Document(self.path, core.catalog, Sources(), core.in_code.sections)
        if document.problems:
            raise SceneError(*document.problems)
        libraries = set(core.catalog.libraries.values()) - {self.path}
        self.in_order = [path for path in document.yaml_files if path not in libraries]
        for path in self.in_order:
            self.open(path)

    def open(self, path: Path) -> None:
        """Reads a file, unless that has been done. Raises `SceneError` if it cannot be read."""
        if path not in self.stored:
            self.stored[path] = Stored.read(path)
            self.texts[path] = self.stored[path].text

    def layout(self, path: Path) -> Layout:
        """Returns the layout of a file's text as edited."""
        if path not in self._layouts or self._layouts[path].text != self.texts[path]:
            self._layouts[path] = Layout(self.texts[path])
        return self._layouts[path]

    def take(self, layouts: Mapping[Path, Layout]) -> None:
        """Makes some layouts' texts the edited texts of their files."""
        self._layouts |= layouts
        self.texts |= {path: layout.text for path, layout in layouts.items()}

    def texts_to_load(self) -> Texts:
        """Returns what a load must read in place of the disk. A blank file is an empty level."""
        texts = {path: text for path, text in self.texts.items() if text or self.stored[path].text}
        lines = self.texts.get(self.path, "a scene").splitlines()
        if not any(line.partition("#")[0].strip("-. \t") for line in lines):
            texts[self.path] = "entities: {}"
        return texts

    @contextlib.contextmanager
    def in_place_of_disk(self, app: App) -> Iterator[None]:
        """Has an app's loads read the edited texts, for the length of a `with` block."""
        catalog = core_of(app).catalog
        earlier = catalog.unsaved_texts
        catalog.unsaved_texts = dict(self.texts_to_load())
        try:
            yield
        finally:
            catalog.unsaved_texts = earlier

    def problems(self) -> list[Problem]:
        """Returns what would keep the edited scene from loading."""
        try:
            with self.in_place_of_disk(self._app), warnings.catch_warnings(action="ignore"):
                core_of(self._app).scenes.plan_scene(self.path, Sources())
        except SceneError as error:
            return error.problems
        return []

    def would_load(self, texts: Texts) -> bool:
        """Returns whether the scene would load if some of its files had other texts."""
        edited, self.texts = self.texts, self.texts | dict(texts)
        try:
            return not self.problems()
        finally:
            self.texts = edited

    def save(self) -> list[Path]:
        """Checks that the edited scene loads, writes the files that differ, and returns those.

        Raises `ShardkitError` if it does not load or cannot be written, and then no file changes.
        """
        unsaved = self.unsaved
        if not unsaved:
            return []
        if problems := self.problems():
            raise SceneError("nothing is saved, since the scene would not load", *problems)
        path = self.path
        try:
            # Each file is written in full beside the old one, before any takes its place.
            with contextlib.ExitStack() as replacements:
                for path, text in unsaved.items():
                    _, encoding, prefix = self.stored[path]
                    file = replacements.enter_context(replacing(path))
                    file.write(prefix + text.encode(encoding))
                    file.flush()
        except OSError as error:
            raise ShardkitError(f"{path}: cannot write the file: {reason_of(error)}") from None
        for path, text in unsaved.items():
            self.stored[path] = self.stored[path]._replace(text=text)
        return list(unsaved)
