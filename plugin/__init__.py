"""shardkit: an entity-component-system plugin for pygame in which things break.

Names are imported on first use, so that the fracture toolkit loads neither pygame nor pymunk.
"""

import gc
import importlib
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from .ecs import (
        LARGEST as LARGEST,
        Actuator as Actuator,
        App as App,
        Canvas as Canvas,
        Change as Change,
        CheckpointInfo as CheckpointInfo,
        Controller as Controller,
        DespawnEvent as DespawnEvent,
        Draft as Draft,
        FieldInfo as FieldInfo,
        Handle as Handle,
        Live as Live,
        Part as Part,
        PartError as PartError,
        Phase as Phase,
        ReloadEvent as ReloadEvent,
        ReloadFailedEvent as ReloadFailedEvent,
        RestoreEvent as RestoreEvent,
        Settings as Settings,
        Snapshot as Snapshot,
        SpawnEvent as SpawnEvent,
        Store as Store,
        Subsystem as Subsystem,
        TickBeginEvent as TickBeginEvent,
        TickEndEvent as TickEndEvent,
        Timeline as Timeline,
        Transform as Transform,
    )
    from .engine import (
        Authority as Authority,
        Difference as Difference,
        Engine as Engine,
        GifWriter as GifWriter,
        Inspector as Inspector,
        Mirror as Mirror,
        MirrorError as MirrorError,
        PoseWriter as PoseWriter,
        Recorder as Recorder,
        Replay as Replay,
    )
    from .engine.hosting import HandedOverEvent as HandedOverEvent
    from .engine.tiled import MapProperties as MapProperties
    from .psr import (
        REQUIRED as REQUIRED,
        CheckpointError as CheckpointError,
        EntityRef as EntityRef,
        Kind as Kind,
        Plain as Plain,
        Point as Point,
        PrefabName as PrefabName,
        Reading as Reading,
        RepositoryManager as RepositoryManager,
        Role as Role,
        SceneError as SceneError,
        ShardkitError as ShardkitError,
        Vec2 as Vec2,
        cache as cache,
        creates as creates,
        derived as derived,
        input_port as input_port,
        output_port as output_port,
        param as param,
        record_of as record_of,
        state as state,
        unknown as unknown,
        uses as uses,
    )
    from .systems.animation import Animation as Animation
    from .systems.audio import Audio as Audio, SoundEvent as SoundEvent
    from .systems.control import (
        AnyPad as AnyPad,
        Armoury as Armoury,
        BeamEvent as BeamEvent,
        Brood as Brood,
        Clock as Clock,
        Cutter as Cutter,
        DeathEvent as DeathEvent,
        DriveCommand as DriveCommand,
        Drivetrain as Drivetrain,
        Drop as Drop,
        Explosive as Explosive,
        FireEvent as FireEvent,
        Footing as Footing,
        FuelTank as FuelTank,
        Gun as Gun,
        HurtEvent as HurtEvent,
        Input as Input,
        Lifetime as Lifetime,
        Match as Match,
        MatchEvent as MatchEvent,
        Mover as Mover,
        Occupancy as Occupancy,
        Projectile as Projectile,
        Referee as Referee,
        TriggerEvent as TriggerEvent,
        Vitals as Vitals,
        Weapon as Weapon,
        key_of as key_of,
    )
    from .systems.destruction import (
        BlastEvent as BlastEvent,
        BuriedEvent as BuriedEvent,
        Cause as Cause,
        CutEvent as CutEvent,
        DestroyedEvent as DestroyedEvent,
        Destructible as Destructible,
        Destruction as Destruction,
        ExplosionEvent as ExplosionEvent,
        FillEvent as FillEvent,
        Piece as Piece,
        Rubble as Rubble,
        SplitEvent as SplitEvent,
        Stress as Stress,
        TileBrokenEvent as TileBrokenEvent,
        UnmountedEvent as UnmountedEvent,
    )
    from .systems.fire import Alight as Alight, Fire as Fire, IgnitedEvent as IgnitedEvent
    from .systems.force_zones import ForceZone as ForceZone
    from .systems.images import Color as Color, Sprite as Sprite
    from .systems.materials import Material as Material
    from .systems.particles import (
        Cloud as Cloud,
        Emitter as Emitter,
        Force as Force,
        Particles as Particles,
        ParticleSystem as ParticleSystem,
    )
    from .systems.physics import (
        Body as Body,
        BodyType as BodyType,
        Collider as Collider,
        CollisionBeginEvent as CollisionBeginEvent,
        CollisionEndEvent as CollisionEndEvent,
        ConstraintMovedEvent as ConstraintMovedEvent,
        Impact as Impact,
        Joint as Joint,
        JointChange as JointChange,
        JointEvent as JointEvent,
        JointType as JointType,
        Physics as Physics,
        RayHit as RayHit,
        RectMove as RectMove,
        RemovedFromSpaceEvent as RemovedFromSpaceEvent,
        SettledEvent as SettledEvent,
        Shape as Shape,
        SpaceReplacedEvent as SpaceReplacedEvent,
    )
    from .systems.render import (
        Bar as Bar,
        Camera as Camera,
        Overlay as Overlay,
        Renderer as Renderer,
        ShakeEvent as ShakeEvent,
        Text as Text,
    )
    from .systems.shards import Shards as Shards
    from .systems.water import SplashEvent as SplashEvent, Water as Water, Waters as Waters

# Type checkers read the imports above. At run time, `__getattr__` finds the same names here.
_NAMES_BY_MODULE = {
    ".ecs": "LARGEST Actuator App Canvas Change CheckpointInfo Controller "
    "DespawnEvent Draft FieldInfo Handle Live Part PartError Phase "
    "ReloadEvent ReloadFailedEvent RestoreEvent Settings Snapshot "
    "SpawnEvent Store Subsystem TickBeginEvent TickEndEvent Timeline "
    "Transform",
    ".engine": "Authority Difference Engine GifWriter Inspector Mirror MirrorError "
    "PoseWriter Recorder Replay",
    ".engine.tiled": "MapProperties",
    ".psr": "REQUIRED CheckpointError EntityRef Kind Plain Point PrefabName Reading "
    "RepositoryManager Role SceneError ShardkitError Vec2 cache creates "
    "derived input_port output_port param record_of state unknown uses",
    ".systems.audio": "Audio SoundEvent",
    ".systems.control": "AnyPad key_of "
    "Armoury BeamEvent Brood Clock Cutter DeathEvent DriveCommand "
    "Drivetrain Drop Explosive FireEvent Footing FuelTank Gun HurtEvent "
    "Input Lifetime Match MatchEvent Mover Occupancy Projectile Referee "
    "TriggerEvent Vitals Weapon",
    ".systems.destruction": "BlastEvent BuriedEvent Cause CutEvent DestroyedEvent Destructible "
    "Destruction ExplosionEvent FillEvent Piece Rubble SplitEvent Stress "
    "TileBrokenEvent UnmountedEvent",
    ".systems.images": "Color Sprite",
    ".systems.materials": "Material",
    ".systems.particles": "Cloud Emitter Force Particles ParticleSystem",
    ".systems.physics": "Body BodyType Collider CollisionBeginEvent CollisionEndEvent "
    "ConstraintMovedEvent Impact Joint JointChange JointEvent JointType "
    "Physics RayHit RectMove RemovedFromSpaceEvent SettledEvent Shape "
    "SpaceReplacedEvent",
    ".engine.hosting": "HandedOverEvent",
    ".systems.animation": "Animation",
    ".systems.render": "Bar Camera Overlay Renderer ShakeEvent Text",
    ".systems.shards": "Shards",
    ".systems.fire": "Alight Fire IgnitedEvent",
    ".systems.force_zones": "ForceZone",
    ".systems.water": "SplashEvent Water Waters",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

# A type checker that saw `__getattr__` would accept any misspelled name.
if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> object:
        """Imports a public name on its first use, and keeps it for later ones."""
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'shardkit' has no attribute '{name}'")
        was_collecting = gc.isenabled()
        gc.disable()  # Importing makes no garbage, and collections would take a fifth of its time.
        try:
            module = importlib.import_module(_MODULE_OF[name], __name__)
            globals()[name] = getattr(module, name)
        finally:
            if was_collecting:
                gc.enable()
        return globals()[name]
