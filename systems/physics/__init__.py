"""Rigid bodies and joints, on pymunk."""

from .body_arrays import BodyArrays as BodyArrays
from .characters import Character as Character, Stance as Stance
from .components import (
    ALL_LAYERS as ALL_LAYERS,
    BURST_LAYER as BURST_LAYER,
    HEAVIEST as HEAVIEST,
    LIGHTEST as LIGHTEST,
    PLACEMENT as PLACEMENT,
    Body as Body,
    BodyType as BodyType,
    Collider as Collider,
    Follower as Follower,
    Joint as Joint,
    JointChange as JointChange,
    JointEvent as JointEvent,
    JointType as JointType,
    Layers as Layers,
    Part as Part,
    Shape as Shape,
    collider_of_outline as collider_of_outline,
    outline_of as outline_of,
)
from .contacts import (
    CollisionBeginEvent as CollisionBeginEvent,
    CollisionEndEvent as CollisionEndEvent,
    Forces as Forces,
    Impact as Impact,
    Load as Load,
    Rebound as Rebound,
    SolvedStep as SolvedStep,
)
from .influences import Influence as Influence, LooseThings as LooseThings, Outlines as Outlines
from .movers import RectMove as RectMove
from .plugin import physics_plugin as physics_plugin
from .service import (
    Physics as Physics,
)
from .space import (
    ConstraintMovedEvent as ConstraintMovedEvent,
    Corners as Corners,
    Mover as Mover,
    PieceTraits as PieceTraits,
    Points as Points,
    RayHit as RayHit,
    RemovedFromSpaceEvent as RemovedFromSpaceEvent,
    Rigid as Rigid,
    StaticMatter as StaticMatter,
    Trait as Trait,
    center_of_mass as center_of_mass,
    centers_of as centers_of,
    corners_of as corners_of,
    frame_of as frame_of,
    is_ghost as is_ghost,
    new_body as new_body,
    ring_of as ring_of,
    state_of as state_of,
    world_points as world_points,
    write_state as write_state,
)
from .stepping import (
    IMPACT_SPEED as IMPACT_SPEED,
    SettledEvent as SettledEvent,
    lift_out_of_walls as lift_out_of_walls,
)
from .store import SpaceReplacedEvent as SpaceReplacedEvent
