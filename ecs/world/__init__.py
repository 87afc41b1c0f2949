"""This package holds what exists: entities, components, poses, parts and random streams."""

from .entity_records import (
    Changes as Changes,
    EntityRecord as EntityRecord,
    World as World,
    check_name as check_name,
)
from .esper_context import (
    ABSENT as ABSENT,
    EsperContext as EsperContext,
    ForeignChanges as ForeignChanges,
    Processor as Processor,
)
from .frozen_data import Frozen as Frozen, freeze as freeze, thaw as thaw
from .part_loops import (
    Loop as Loop,
    update_linked as update_linked,
    update_unlinked as update_unlinked,
    update_wired as update_wired,
)
from .parts import (
    PORT_TYPES as PORT_TYPES,
    RESERVED_FIELDS as RESERVED_FIELDS,
    Actuator as Actuator,
    Canvas as Canvas,
    Controller as Controller,
    Part as Part,
    PartError as PartError,
    PartHost as PartHost,
    Subsystem as Subsystem,
    add_port as add_port,
    added_ports as added_ports,
    call_part as call_part,
    describe_part as describe_part,
    fields_of as fields_of,
    is_excused as is_excused,
    is_running as is_running,
    join_subsystem as join_subsystem,
    membership as membership,
    set_enabled as set_enabled,
    set_running as set_running,
)
from .poses import (
    OVERFLOWING as OVERFLOWING,
    Driver as Driver,
    Poses as Poses,
    PoseTable as PoseTable,
)
from .random_streams import RandomStreams as RandomStreams
from .settings import LARGEST as LARGEST, Bounds as Bounds, Settings as Settings
from .storage import Storage as Storage
from .transform import (
    Transform as Transform,
    bind_transforms as bind_transforms,
    unbind_transform as unbind_transform,
)
from .views import (
    Live as Live,
    View as View,
    columns as columns,
    entity_of as entity_of,
    refuse_stale_write as refuse_stale_write,
)
