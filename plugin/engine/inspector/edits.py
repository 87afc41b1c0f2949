"""What has been tuned: undo, redo, and its export as part of a scene file."""

from dataclasses import dataclass
from typing import Any

import yaml

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.catalog import Address
from ...ecs.wiring import DECLARED
from ...psr import Plain, ShardkitError
from ...psr.plain import imprint
from .texts import written


@dataclass
class _Edit:
    path: str
    before: Any
    after: Any


class Edits:
    def __init__(self, app: App) -> None:
        self._app = app
        self._done: list[_Edit] = []
        self._undone: list[_Edit] = []
        self._open: _Edit | None = None

    def _value(self, path: str) -> Any:
        info = self._app.inspect(path)[0]
        return info.kind.copy(info.value)

    def set(self, path: str, value: Any) -> None:
        """Until `finish`, further changes of one field are one edit. Raises `SceneError`."""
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
        self._open = None

    def undo(self) -> None:
        """Raises `SceneError` if its field has gone, and then forgets that edit."""
        self.finish()
        if self._done:
            edit = self._done.pop()
            self._app.set(edit.path, edit.before)
            self._undone.append(edit)

    def redo(self) -> None:
        if self._undone:
            edit = self._undone.pop()
            self._app.set(edit.path, edit.after)
            self._done.append(edit)

    def as_yaml(self) -> str:
        scene: Plain = {}
        left_out = []
        for path, value in {edit.path: edit.after for edit in self._done}.items():
            try:
                keys = self._keys(core_of(self._app).current.resolver.resolve(path))
                data = written(self._app, self._app.inspect(path)[0].kind, value)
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

    def _keys(self, address: Address) -> list[str] | None:
        """None for a field of a nameless entity, or of a repository that a part owns."""
        world, owner = core_of(self._app).current.world, address.owner or ""
        keys: list[str] = []
        for record in reversed(list(world.lineage(address.entity))):
            if record.name is None:
                return None
            keys += ["children" if keys else "entities", record.name]
        if address.entity is not None and address.subsystem is not None:
            is_part = owner in self._app.subsystem(address.entity, address.subsystem).parts
            return (
                [*keys, "subsystems", address.subsystem, owner, *address.fields]
                if is_part
                else None
            )
        manager = world.manager(address.entity)
        if owner in manager and (address.entity, owner) != (None, "settings"):
            if manager.creator(owner) != DECLARED:
                return None
            keys.append("repositories")
        return [*keys, owner, *address.fields]
