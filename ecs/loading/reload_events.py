"""What is heard of a reload."""

from dataclasses import dataclass
from pathlib import Path

from ...psr import ShardkitError


@dataclass(frozen=True)
class ReloadEvent:
    """The running world has been brought in line with its scene's files."""

    added: tuple[int, ...]
    removed: tuple[int, ...]
    rebuilt: tuple[int, ...]
    """These could not take a change as they were, and were reset."""
    edited: tuple[tuple[int | None, str, str], ...]
    """Each field that was set: its entity, its component, part or repository, and its name."""
    definitions: tuple[tuple[str, str], ...]
    """The section and the name of each prefab, material and so on that changed."""
    files: tuple[Path, ...]
    """Those that had been saved."""


@dataclass(frozen=True)
class ReloadFailedEvent:
    """A file was saved with a mistake in it. The world is as it was."""

    error: ShardkitError
