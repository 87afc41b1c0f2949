"""The lowest layer: field declarations, plain data, errors and repository managers.

`psr` stands for process state repository, the full name of a repository.
"""

from .errors import (
    CheckpointError as CheckpointError,
    Problem as Problem,
    SceneError as SceneError,
    ShardkitError as ShardkitError,
    unknown as unknown,
)
from .fields import (
    REQUIRED as REQUIRED,
    Converted as Converted,
    Role as Role,
    cache as cache,
    converted_param as converted_param,
    creates as creates,
    derived as derived,
    fixed_fields as fixed_fields,
    input_port as input_port,
    output_port as output_port,
    param as param,
    state as state,
    uses as uses,
)
from .kinds import Kind as Kind, Reading as Reading
from .manager import RepositoryManager as RepositoryManager
from .plain import Plain as Plain
from .records import Field as Field, Record as Record, kind_of as kind_of, record_of as record_of
from .scalars import EntityRef as EntityRef, PrefabName as PrefabName
from .vector import Point as Point, Vec2 as Vec2
