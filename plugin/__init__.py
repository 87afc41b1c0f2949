"""shardkit: an entity-component-system plugin for pygame in which things break.

Names are imported on first use, so that the fracture toolkit loads neither pygame nor pymunk.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .ecs import (
        LARGEST,
        Actuator,
        App,
        Canvas,
        Change,
        Controller,
        DespawnEvent,
        Draft,
        FieldInfo,
        Handle,
        Live,
        Part,
        PartError,
        Phase,
        RestoreEvent,
        Settings,
        Snapshot,
        SpawnEvent,
        Store,
        Subsystem,
        TickBeginEvent,
        TickEndEvent,
        Transform,
    )
    from .engine import Engine
    from .psr import (
        REQUIRED,
        CheckpointError,
        EntityRef,
        Kind,
        Plain,
        Point,
        PrefabName,
        Reading,
        RepositoryManager,
        Role,
        SceneError,
        ShardkitError,
        Vec2,
        cache,
        creates,
        derived,
        input_port,
        output_port,
        param,
        record_of,
        state,
        unknown,
        uses,
    )
    from .systems.control import (
        Armoury,
        Brood,
        Clock,
        DeathEvent,
        DriveCommand,
        Drivetrain,
        FireEvent,
        FuelTank,
        HurtEvent,
        Input,
        Occupancy,
        TriggerEvent,
        Vitals,
        Weapon,
    )
    from .systems.destruction import (
        Cause,
        CutEvent,
        DestroyedEvent,
        Destructible,
        Destruction,
        Piece,
        Rubble,
        SplitEvent,
        Stress,
    )
    from .systems.images import Color, Sprite
    from .systems.materials import Material
    from .systems.particles import Cloud, Emitter, Force, Particles, ParticleSystem
    from .systems.physics import (
        Body,
        BodyType,
        Collider,
        CollisionBeginEvent,
        CollisionEndEvent,
        Joint,
        JointChange,
        JointEvent,
        JointType,
        Physics,
        Shape,
        SpaceReplacedEvent,
    )
    from .systems.render import Camera, Overlay, Renderer

__all__ = [
    "LARGEST",
    "REQUIRED",
    "Actuator",
    "App",
    "Armoury",
    "Body",
    "BodyType",
    "Brood",
    "Camera",
    "Canvas",
    "Cause",
    "Change",
    "CheckpointError",
    "Clock",
    "Cloud",
    "Collider",
    "CollisionBeginEvent",
    "CollisionEndEvent",
    "Color",
    "Controller",
    "CutEvent",
    "DeathEvent",
    "DespawnEvent",
    "DestroyedEvent",
    "Destructible",
    "Destruction",
    "Draft",
    "DriveCommand",
    "Drivetrain",
    "Emitter",
    "Engine",
    "EntityRef",
    "FieldInfo",
    "FireEvent",
    "Force",
    "FuelTank",
    "Handle",
    "HurtEvent",
    "Input",
    "Joint",
    "JointChange",
    "JointEvent",
    "JointType",
    "Kind",
    "Live",
    "Material",
    "Occupancy",
    "Overlay",
    "Part",
    "PartError",
    "ParticleSystem",
    "Particles",
    "Phase",
    "Physics",
    "Piece",
    "Plain",
    "Point",
    "PrefabName",
    "Reading",
    "Renderer",
    "RepositoryManager",
    "RestoreEvent",
    "Role",
    "Rubble",
    "SceneError",
    "Settings",
    "Shape",
    "ShardkitError",
    "Snapshot",
    "SpaceReplacedEvent",
    "SpawnEvent",
    "SplitEvent",
    "Sprite",
    "Store",
    "Stress",
    "Subsystem",
    "TickBeginEvent",
    "TickEndEvent",
    "Transform",
    "TriggerEvent",
    "Vec2",
    "Vitals",
    "Weapon",
    "cache",
    "creates",
    "derived",
    "input_port",
    "output_port",
    "param",
    "record_of",
    "state",
    "unknown",
    "uses",
]

_HOMES = (
    ".psr",
    ".ecs",
    ".systems.images",
    ".systems.materials",
    ".systems.physics",
    ".systems.destruction",
    ".systems.control",
    ".systems.render",
    ".systems.particles",
    ".engine",
)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # or a type checker would accept any misspelled name

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            module = importlib.import_module(home, __name__)
            if name in module.__all__:
                globals()[name] = getattr(module, name)
                return globals()[name]
        raise AttributeError(f"module 'shardkit' has no attribute '{name}'")
