"""Where the simulation has got to, and whether it is being restored."""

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

    @contextlib.contextmanager
    def restoring_as(self, restoring: bool) -> Iterator[None]:
        """While it is restoring, hooks build their caches and work out no state."""
        before, self.restoring = self.restoring, restoring
        try:
            yield
        finally:
            self.restoring = before
