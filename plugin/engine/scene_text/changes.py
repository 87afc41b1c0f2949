"""Gathers changes to the data of a scene's files, so that they are made together or not at all."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...psr import ShardkitError
from ...psr.errors import reason_of
from ...psr.files import writable_target
from ...psr.names import spelled
from .files import SceneFiles
from .rewriting import rewritten

Keys = tuple[Any, ...]
"""The keys that lead from the top of a scene file to a value. A list's is an index."""


class Changes:
    """The data of a scene's files, as some changes leave it. `apply` turns those into text."""

    def __init__(self, files: SceneFiles) -> None:
        self.files = files
        self._wanted: dict[Path, dict[str, Any]] = {}
        self._copies: dict[int, object] = {}
        """These mappings and lists, by their ids, are copies that may be changed in place."""

    def file_of(self, keys: Keys) -> Path:
        """Returns the file whose entry, such as an entity, the keys lead into, or the main one."""
        for path in reversed(self.files.in_order):
            if self.has(keys[:2], path):
                return path
        return self.files.path

    def has(self, keys: Keys, path: Path | None = None) -> bool:
        """Returns whether anything is written at the keys."""
        holder = self.get(keys[:-1], path or self.file_of(keys))
        return isinstance(holder, Mapping) and spelled(keys[-1], holder) in holder

    def get(self, keys: Keys, path: Path | None = None) -> Any:
        """Returns the data that is written at the keys, or None. It must not be changed."""
        path = path or self.file_of(keys)
        data: Any = self._wanted[path] if path in self._wanted else self.files.layout(path).data
        for key in keys:
            if isinstance(key, int):
                data = data[key]
            else:
                data = data.get(spelled(key, data)) if isinstance(data, Mapping) else None
        return data

    def put(self, keys: Keys, data: Any, path: Path | None = None) -> None:
        """Writes data at the keys. A new key comes last in its mapping."""
        holder = self._holder(keys, path)
        holder[_key_in(holder, keys[-1])] = data

    def insert(self, keys: Keys, data: Any, after: str | None, path: Path | None = None) -> None:
        """Writes data under a new key, which follows the key `after`, or with None comes first."""
        holder = self._holder(keys, path)
        pairs = list(holder.items())
        place = 0 if after is None else list(holder).index(spelled(after, holder)) + 1
        holder.clear()
        holder.update([*pairs[:place], (keys[-1], data), *pairs[place:]])

    def delete(self, keys: Keys, path: Path | None = None) -> None:
        """Removes the last of the keys with its value, if it is written."""
        if self.has(keys, path):
            holder = self._holder(keys, path)
            del holder[spelled(keys[-1], holder)]

    def _holder(self, keys: Keys, path: Path | None) -> Any:
        """Returns the mapping or list for the last of the keys, as a copy that may be changed."""
        path = path or self.file_of(keys)
        if path not in self._wanted:
            self._check_writable(path)
            self._wanted[path] = dict(self.files.layout(path).data)
        holder: Any = self._wanted[path]
        for given in keys[:-1]:
            key = _key_in(holder, given)
            inner = holder[key] if isinstance(key, int) else holder.get(key)
            if id(inner) not in self._copies:
                inner = holder[key] = inner.copy() if isinstance(inner, dict | list) else {}
                self._copies[id(inner)] = inner
            holder = inner
        return holder

    def _check_writable(self, path: Path) -> None:
        if path not in self.files.in_order:
            raise ShardkitError(f"{path.name} is not YAML; edit a scene that includes it")
        try:
            writable_target(path)
        except OSError as error:
            raise ShardkitError(f"{path}: cannot write the file: {reason_of(error)}") from None

    def apply(self) -> None:
        """Changes the files' texts. Raises `SceneError` if it cannot, and then changes none."""
        layouts = {
            path: rewritten(self.files.layout(path), wanted, str(path))
            for path, wanted in self._wanted.items()
        }
        self.files.take(layouts)
        self._wanted = {}
        self._copies = {}


def _key_in(holder: Any, key: Any) -> Any:
    """Returns a key in the Unicode form that a mapping has it in, or a list's index as it is."""
    return key if isinstance(key, int) else spelled(key, holder)
