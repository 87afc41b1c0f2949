"""Where the simulation has got to, and whether it is being restored or reloaded."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from .schedule import Phase


@dataclass(eq=False)
class Status:
    tick: int = 0
    phase: Phase | None = None
    """None between ticks."""
    restoring: bool = False
    reloading: bool = False
    """True while edits to the scene's files are applied, which are no events of the game."""

    @contextlib.contextmanager
    def reloading_now(self) -> Iterator[None]:
        """Marks the `with` block as a reload."""
        self.reloading = True
        try:
            yield
        finally:
            self.reloading = False

    @contextlib.contextmanager
    def restoring_as(self, restoring: bool) -> Iterator[None]:
        """While it is restoring, hooks build their caches and work out no state."""
        before, self.restoring = self.restoring, restoring
        try:
            yield
        finally:
            self.restoring = before
