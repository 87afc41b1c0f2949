"""The edits made in the inspector, with undo and redo."""

from dataclasses import dataclass
from typing import Any

from ...ecs import App
from ...psr.plain import imprint
from .tuning import Tuning


@dataclass
class _Edit:
    """One change of a field, with copies of its value before and after."""

    path: str
    before: Any
    after: Any


class Edits:
    """Sets fields, and keeps the history for undo and redo."""

    def __init__(self, app: App) -> None:
        self.tuning = Tuning(app)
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
        self.tuning.set(path, value)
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
            self.tuning.set(edit.path, edit.before)
            self._undone.append(edit)

    def redo(self) -> None:
        """Makes the last undone edit again. Raises `SceneError` if its field has gone."""
        self.finish()
        if self._undone:
            edit = self._undone.pop()
            self.tuning.set(edit.path, edit.after)
            self._done.append(edit)
