"""From scene files to a running world, and hot reload."""

from .keeping import carry_over as carry_over
from .load import (
    ScenePlanner as ScenePlanner,
    expander_over as expander_over,
    read_definitions as read_definitions,
)
from .patch import Patch as Patch
from .reload_events import ReloadEvent as ReloadEvent, ReloadFailedEvent as ReloadFailedEvent
from .reloading import Reloader as Reloader
from .watcher import Watcher as Watcher
