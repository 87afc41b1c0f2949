"""The entity-component-system: entities, subsystems, events, scenes and snapshots."""

from .app import App
from .catalog import Box, Store
from .checkpoint.files import CheckpointInfo
from .draft import Draft
from .events import DespawnEvent, Handle, RestoreEvent, SpawnEvent, TickBeginEvent, TickEndEvent
from .inspection import FieldInfo
from .observers import Change
from .parts import Actuator, Canvas, Controller, Part, PartError, Subsystem
from .poses import Poses
from .reload.events import ReloadEvent, ReloadFailedEvent
from .schedule import Phase
from .settings import LARGEST, Settings
from .snapshot import Snapshot
from .timeline import Timeline
from .transform import Transform
from .views import Live, columns

__all__ = [
    "LARGEST",
    "Actuator",
    "App",
    "Box",
    "Canvas",
    "Change",
    "CheckpointInfo",
    "Controller",
    "DespawnEvent",
    "Draft",
    "FieldInfo",
    "Handle",
    "Live",
    "Part",
    "PartError",
    "Phase",
    "Poses",
    "ReloadEvent",
    "ReloadFailedEvent",
    "RestoreEvent",
    "Settings",
    "Snapshot",
    "SpawnEvent",
    "Store",
    "Subsystem",
    "TickBeginEvent",
    "TickEndEvent",
    "Timeline",
    "Transform",
    "columns",
]
