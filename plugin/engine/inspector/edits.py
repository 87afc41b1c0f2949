"""The edits made in the inspector: undo, redo, and their export as part of a scene file."""

from dataclasses import dataclass
from typing import Any

import yaml

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.catalog import Address
from ...ecs.wiring import DECLARED
from ...psr import Plain, ShardkitError
from ...psr.plain import imprint
from .field_text import to_scene_data


@dataclass
class _Edit:
    """One change of a field, with copies of its value before and after."""

    path: str
    before: Any
    after: Any


class Edits:
    """Sets fields, and keeps the history for undo, redo and export."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._done: list[_Edit] = []
        self._undone: list[_Edit] = []
        self._open: _Edit | None = None

    def _value(self, path: str) -> Any:
        """Returns a copy of the field's present value."""
        info = self._app.inspect(path)[0]
        return info.kind.copy(info.value)

    def set(self, path: str, value: Any) -> None:
        """Sets a field. Until `finish`, further changes of that field are part of the same edit.

        Raises `SceneError` if the value is refused.
        """
        before = self._value(path)
        self._app.set(path, value)
        after = self._value(path)
        if self._open is not None and self._open.path == path:
            self._open.after = after
        elif imprint(after) != imprint(before):
            self._open = _Edit(path, before, after)
            self._done.append(self._open)
            self._undone.clear()

    def finish(self) -> None:
        """Ends the current edit, so that the next change is undone separately."""
        self._open = None

    def undo(self) -> None:
        """Takes the last edit back. If its field has gone, forgets it and raises `SceneError`."""
        self.finish()
        if self._done:
            edit = self._done.pop()
            self._app.set(edit.path, edit.before)
            self._undone.append(edit)

    def redo(self) -> None:
        """Makes the last undone edit again. Raises `SceneError` if its field has gone."""
        self.finish()
        if self._undone:
            edit = self._undone.pop()
            self._app.set(edit.path, edit.after)
            self._done.append(edit)

    def as_yaml(self) -> str:
        """Returns the edited fields as scene YAML. One that no scene can set becomes a comment."""
        scene: Plain = {}
        left_out = []
        latest_values = {edit.path: edit.after for edit in self._done}
        for path, value in latest_values.items():
            try:
                keys = self._scene_keys(core_of(self._app).current.resolver.resolve(path))
                data = to_scene_data(self._app, self._app.inspect(path)[0].kind, value)
            except ShardkitError:  # its entity has gone
                keys = None
            if keys is None:
                left_out.append(f"# Not a scene's to set: {ascii(path)[1:-1]}\n")
                continue
            table = scene
            for key in keys[:-1]:
                table = table.setdefault(key, {})
            table[keys[-1]] = data
        text = yaml.safe_dump(scene, sort_keys=False, allow_unicode=True, default_flow_style=None)
        return "".join(left_out) + text

    def _scene_keys(self, address: Address) -> list[str] | None:
        """Returns the keys that lead to a field in a scene file, or None if none do.

        A scene cannot name a field of a nameless entity, or of a repository that a part owns.
        """
        world = core_of(self._app).current.world
        owner = address.owner or ""
        keys: list[str] = []
        for record in reversed(list(world.lineage(address.entity))):
            if record.name is None:
                return None
            keys += ["children" if keys else "entities", record.name]
        if address.entity is not None and address.subsystem is not None:
            if owner not in self._app.subsystem(address.entity, address.subsystem).parts:
                return None
            return [*keys, "subsystems", address.subsystem, owner, *address.fields]
        manager = world.manager(address.entity)
        is_settings = address.entity is None and owner == "settings"  # which has its own section
        if owner in manager and not is_settings:
            if manager.creator(owner) != DECLARED:
                return None
            keys.append("repositories")
        return [*keys, owner, *address.fields]
