"""The pymunk Space: the bodies and constraints in it, and questions about them."""

from .adoption import (
    HostOriginal as HostOriginal,
    body_fields as body_fields,
    shape_fields as shape_fields,
)
from .batches import NO_CONTACTS as NO_CONTACTS, Contacts as Contacts, Points as Points
from .bodies import Bodies as Bodies, is_ghost as is_ghost
from .body_index import (
    BodyIndex as BodyIndex,
    BodyStates as BodyStates,
    center_of_mass as center_of_mass,
    state_of as state_of,
    world_points as world_points,
)
from .corners import corners_of as corners_of
from .host_events import (
    ConstraintMovedEvent as ConstraintMovedEvent,
    RemovedFromSpaceEvent as RemovedFromSpaceEvent,
)
from .joint_loads import JointLoadStore as JointLoadStore
from .joints import Joints as Joints
from .lending import Lending as Lending
from .one_way import ONE_WAY as ONE_WAY
from .own_space import forget_contacts as forget_contacts, own_space as own_space
from .physics_state import PhysicsState as PhysicsState, load_state as load_state
from .queries import (
    Queries as Queries,
    RayHit as RayHit,
    rigid_of as rigid_of,
    shapes_in as shapes_in,
)
from .rigid import Rigid as Rigid, nudge as nudge
from .space_settings import SpaceSettings as SpaceSettings
from .temporary_overrides import TemporaryOverrides as TemporaryOverrides
from .traits import (
    DEBRIS_REACH as DEBRIS_REACH,
    HOSTS_TRAITS as HOSTS_TRAITS,
    Mover as Mover,
    PieceTraits as PieceTraits,
    Trait as Trait,
    centers_of as centers_of,
    is_debris as is_debris,
)
