"""From scene files to a running world, and hot reload."""

from .keeping import copy_kept_repositories as copy_kept_repositories
from .patch import Patch as Patch
from .reload_events import ReloadEvent as ReloadEvent, ReloadFailedEvent as ReloadFailedEvent
from .reloader import Reloader as Reloader
from .scene_planner import (
    ScenePlanner as ScenePlanner,
    make_expander as make_expander,
    read_definitions as read_definitions,
)
from .watcher import Watcher as Watcher
