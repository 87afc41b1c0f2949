"""The pymunk Space: the bodies and constraints in it, and questions about them."""

from .adopted_bodies import AdoptedBodies as AdoptedBodies
from .bodies import Bodies as Bodies, is_debris_body as is_debris_body, is_ghost as is_ghost
from .body_index import (
    BodyIndex as BodyIndex,
    BodyStates as BodyStates,
    center_of_mass as center_of_mass,
    world_points as world_points,
)
from .corners import Points as Points, core_of as core_of, corners_of as corners_of
from .host_original import (
    HostOriginal as HostOriginal,
    body_fields as body_fields,
    shape_fields as shape_fields,
)
from .joints import JointLoadStore as JointLoadStore, Joints as Joints
from .one_way import ONE_WAY as ONE_WAY
from .physics_state import PhysicsState as PhysicsState, load_state as load_state
from .pymunk_internals import (
    NO_CONTACTS as NO_CONTACTS,
    BodyMemory as BodyMemory,
    ContactBatch as ContactBatch,
    Contacts as Contacts,
    Press as Press,
    new_body as new_body,
    presses_on as presses_on,
    shapes_touching as shapes_touching,
    state_of as state_of,
    write_state as write_state,
)
from .queries import (
    Queries as Queries,
    RayHit as RayHit,
    rigid_of as rigid_of,
    shapes_in as shapes_in,
)
from .rigid import (
    Rigid as Rigid,
    apply_friction_and_elasticity as apply_friction_and_elasticity,
    inertia as inertia,
    nudge as nudge,
)
from .space_changer import (
    ConstraintMovedEvent as ConstraintMovedEvent,
    RemovedFromSpaceEvent as RemovedFromSpaceEvent,
)
from .space_settings import SpaceSettings as SpaceSettings
from .static_matter import (
    Corners as Corners,
    StaticMatter as StaticMatter,
    frame_of as frame_of,
    ring_of as ring_of,
    shapes_revision as shapes_revision,
)
from .temporary_overrides import TemporaryOverrides as TemporaryOverrides
from .traits import (
    DEBRIS_REACH as DEBRIS_REACH,
    HOSTS_TRAITS as HOSTS_TRAITS,
    Mover as Mover,
    PieceTraits as PieceTraits,
    Trait as Trait,
    as_points as as_points,
    centers_of as centers_of,
    is_debris as is_debris,
)
