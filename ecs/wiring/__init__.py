"""This package puts fields and parts to work: writes, links, observers and the order of updates."""

from .field_writer import FieldWriter as FieldWriter, set_fields as set_fields
from .inspection import FieldInfo as FieldInfo, inspect as inspect
from .link_data import (
    WrittenLink as WrittenLink,
    connect as connect,
    decode_links as decode_links,
    split_link as split_link,
    without_links as without_links,
)
from .links import Links as Links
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
from .scaling import Scaling as Scaling
from .subsystems import Subsystems as Subsystems
