"""The fields that have been tuned in a running game, and how they get into its scene's files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.catalog import Stamp, saved_since, stamp_of
from ...psr import Kind, Plain, ShardkitError
from ...psr.files import tidy
from ...psr.plain import imprint
from ...systems.destruction import Piece
from ..scene_text import Changes, Entries, FieldKeys, Keys, Names, SceneFiles, field_data
from ..scene_text.spelling import means_the_same

_NAME_IN_A_REPEAT = re.compile(r"\d+(-\d+)?")


@dataclass
class _Field:
    """One tuned field. Where it belongs is noted at its first edit, since its entity may go."""

    kind: Kind
    first: Plain
    """This is its data from before the first edit."""
    saved: Plain
    """This is its data as of the last save, or else its first."""
    data: Plain = None
    names: Names = ()
    field_keys: FieldKeys | None = None
    keys: Keys = ()
    """These lead to it from the top of a scene file. There are none if no scene can set it."""
    written: Any = None
    """This was written there when the files were last looked at."""
    refusal: str = ""
    """This is the reason why it cannot be saved."""
    was_refused: bool = False


class Tuning:
    """Sets fields, and writes those that differ into the scene's files or into an export."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._by_scene: dict[Path | None, dict[str, _Field]] = {}
        self._files: SceneFiles | None = None
        self._stamps: dict[Path, Stamp] = {}
        self._warning = ""

    @property
    def _scene(self) -> Path | None:
        """This is the running world's scene file, if it has one."""
        core = core_of(self._app)
        origin = core.origin.data
        return tidy(core.current.definitions.root / origin["file"]) if origin else None

    @property
    def _fields(self) -> dict[str, _Field]:
        """These are the tuned fields of the running level, by their paths."""
        return self._by_scene.setdefault(self._scene, {})

    def _read_files(self, scene: Path) -> SceneFiles:
        """Returns the scene's files as they are on disk. Raises `SceneError` if they are broken."""
        if self._files is None or self._files.path != scene or saved_since(self._stamps):
            files = SceneFiles(self._app, scene)
            files.find()
            self._files = files
            self._stamps = {path: stamp_of(path) for path in files.in_order}
        return self._files

    def _data_at(self, path: str) -> tuple[Kind, Plain]:
        info = self._app.inspect(path)[0]
        return info.kind, field_data(self._app, info.kind, info.value)

    def set(self, path: str, value: Any) -> None:
        """Sets a field. Raises `SceneError` if the value is refused."""
        kind, before = self._data_at(path)
        self._app.set(path, value)
        if path not in self._fields:
            self._fields[path] = _Field(kind, first=before, saved=before)
        field = self._fields[path]
        field.data = self._data_at(path)[1]
        if not field.keys:
            self._locate(path, field)
            self._warning = field.refusal

    def _locate(self, path: str, field: _Field) -> None:
        """Notes where a field belongs, or why it belongs nowhere."""
        address = core_of(self._app).current.resolver.resolve(path)
        scene = self._scene
        try:
            field.field_keys = FieldKeys.of(self._app, address)
            within = (*field.field_keys.owner, *field.field_keys.names)
            if scene is None:
                field.keys = (*self._keys_by_names(address.entity), *within)
                return
            changes = Changes(self._read_files(scene))
            entries = Entries(self._app, changes)
            field.names = () if address.entity is None else entries.names_of(address.entity)
            field.keys = (*(entries.at(field.names).keys if field.names else ()), *within)
            field.written = changes.get(field.keys)
            field.refusal = ""
        except ShardkitError as error:
            field.refusal = str(error)

    def _keys_by_names(self, entity: int | None) -> Keys:
        """Returns the keys that an entity of a world with no file would have in one."""
        keys: Keys = ()
        for record in reversed(list(core_of(self._app).current.world.lineage(entity))):
            if record.name is None or (keys and _NAME_IN_A_REPEAT.fullmatch(record.name)):
                raise ShardkitError("its entity has no name that a scene could give it")
            keys += ("children" if keys else "entities", record.name)
        return keys

    def take_warning(self) -> str:
        """Returns, once, why the latest edit cannot be saved."""
        warning, self._warning = self._warning, ""
        return warning

    def as_yaml(self) -> str:
        """Returns the tuned fields as scene YAML. One that no scene can set becomes a comment."""
        scene: Plain = {}
        comments = []
        for path, field in self._fields.items():
            if imprint(field.data) == imprint(field.first):
                continue
            if not field.keys:
                comments.append(f"# Not a scene's to set: {ascii(path)[1:-1]}\n")
                continue
            table = scene
            for key in field.keys[:-1]:
                table = table.setdefault(str(key), {})
            table[field.keys[-1]] = field.data
        if count := self._count_spawned():
            comments.append(
                f"# Left out: {count} spawned in play; `shardkit edit` places things.\n"
            )
        text = yaml.safe_dump(scene, sort_keys=False, allow_unicode=True, default_flow_style=None)
        return "".join(comments) + text

    def _count_spawned(self) -> int:
        """Returns how many things have been added to the scene in play, without counting rubble."""
        app = self._app
        origin = core_of(app).origin.data
        if not origin:
            return 0
        spawned = set(app.entities()) - {entity for entity, _, _ in origin["entities"]}
        rubble = {entity for entity, piece in app.query(Piece) if piece.source != entity}
        return sum(app.parent(entity) is None for entity in spawned - rubble)

    def save(self) -> list[Path]:
        """Does the work of `Inspector.save`."""
        scene = self._scene
        if scene is None:
            raise ShardkitError("this world was not loaded from a scene file; use `export`")
        if core_of(self._app).catalog.unsaved_texts:
            raise ShardkitError("the editor is only trying the level; go back, and change it there")
        self._files = None  # A save that fails must leave no edited text behind.
        files = self._read_files(scene)
        self._files = None
        changes = Changes(files)
        entries = Entries(self._app, changes)
        unsaved = {
            path: field
            for path, field in self._fields.items()
            if imprint(field.data) != imprint(field.saved)
        }
        objections = {}
        for path, field in unsaved.items():
            objection = self._write(field, changes, entries)
            if objection and not field.was_refused:
                objections[path] = objection
                field.was_refused = True
        if objections:
            lines = [f"{path}: {objection}" for path, objection in objections.items()]
            raise ShardkitError("\n".join(lines))
        changes.apply()
        paths = files.save()
        for field in unsaved.values():
            field.saved = field.written = field.data
            field.was_refused = False
        return paths

    def _write(self, field: _Field, changes: Changes, entries: Entries) -> str:
        """Writes a field if it can be written, and returns what the user must know of it first."""
        if field.refusal or field.field_keys is None:
            return f"{field.refusal}; save again to leave it out"
        on_disk = changes.get(field.keys)
        try:
            entries.write(field.names, field.field_keys, field.data, field.kind)
        except ShardkitError as error:
            return f"{error}; save again to leave it out"
        if means_the_same(on_disk, field.written) or means_the_same(on_disk, field.data):
            return ""
        return "it has been changed in the file too; save again to write over that"
