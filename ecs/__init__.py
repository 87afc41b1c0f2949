"""The entity-component-system: entities, subsystems, events, scenes and snapshots."""

from .app import App, Timeline
from .catalog import Box, Draft, Store
from .loading import ReloadEvent, ReloadFailedEvent
from .state import CheckpointInfo, Snapshot
from .tick import (
    Change,
    DespawnEvent,
    Handle,
    Phase,
    RestoreEvent,
    SpawnEvent,
    TickBeginEvent,
    TickEndEvent,
)
from .wiring import FieldInfo
from .world import (
    LARGEST,
    Actuator,
    Canvas,
    Controller,
    Live,
    Part,
    PartError,
    Poses,
    Settings,
    Subsystem,
    Transform,
    columns,
)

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
