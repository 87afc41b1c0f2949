"""Fields and parts at work: writes, links, observers, and the order of updates."""

from .field_writer import FieldWriter as FieldWriter, set_fields as set_fields
from .inspection import FieldInfo as FieldInfo, inspect as inspect
from .links import (
    Links as Links,
    connect as connect,
    decode_links as decode_links,
    without_links as without_links,
)
from .observers import Observers as Observers
from .references import Absent as Absent, forget as forget, forget_in_all as forget_in_all
from .repositories import (
    DECLARED as DECLARED,
    STORED as STORED,
    created_by as created_by,
    find_repository as find_repository,
    look_up as look_up,
    register_created as register_created,
    repository_fields as repository_fields,
    repository_path as repository_path,
    unregister_created as unregister_created,
)
from .scaling import Scaling as Scaling, WrittenLink as WrittenLink, split_link as split_link
from .subsystems import Subsystems as Subsystems
