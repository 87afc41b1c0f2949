"""Turns scene files into a running world, and keeps it in step with them by hot reload."""

from .definitions import make_expander as make_expander, read_definitions as read_definitions
from .patch import Patch as Patch
from .reloader import Reloader as Reloader, ReloadEvent as ReloadEvent
from .scene_planner import (
    ScenePlanner as ScenePlanner,
    copy_kept_repositories as copy_kept_repositories,
)
from .watcher import ReloadFailedEvent as ReloadFailedEvent, Watcher as Watcher
