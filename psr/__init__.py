"""Process state repositories, field declarations and the plain-data codec."""

from .errors import CheckpointError, Problem, SceneError, ShardkitError, unknown
from .fields import (
    REQUIRED,
    Role,
    cache,
    creates,
    derived,
    input_port,
    output_port,
    param,
    state,
    uses,
)
from .kinds import Kind, Reading
from .manager import RepositoryManager
from .plain import Plain
from .records import Field, Record, kind_of, record_of
from .scalars import EntityRef, PrefabName
from .vector import Point, Vec2

__all__ = [
    "REQUIRED",
    "CheckpointError",
    "EntityRef",
    "Field",
    "Kind",
    "Plain",
    "Point",
    "PrefabName",
    "Problem",
    "Reading",
    "Record",
    "RepositoryManager",
    "Role",
    "SceneError",
    "ShardkitError",
    "Vec2",
    "cache",
    "creates",
    "derived",
    "input_port",
    "kind_of",
    "output_port",
    "param",
    "record_of",
    "state",
    "unknown",
    "uses",
]
