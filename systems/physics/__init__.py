"""Rigid bodies and joints, on pymunk."""

from .components import (
    LIGHTEST as LIGHTEST,
    PLACEMENT as PLACEMENT,
    Body as Body,
    BodyType as BodyType,
    Collider as Collider,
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
    Impact as Impact,
)
from .plugin import physics_plugin as physics_plugin
from .service import Physics as Physics, SpaceReplacedEvent as SpaceReplacedEvent
from .space import (
    ConstraintMovedEvent as ConstraintMovedEvent,
    RayHit as RayHit,
    body_or_ground as body_or_ground,
    center_of_mass as center_of_mass,
    world_points as world_points,
)
from .stepping import SettledEvent as SettledEvent
