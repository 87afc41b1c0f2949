"""A world as a full state and then differences, which mirrors and recordings are both made of."""

from .deltas import delta as delta
from .pose_table import PoseTable as PoseTable, steps_per_unit as steps_per_unit
from .replica import (
    FIRST_LOCAL_ID as FIRST_LOCAL_ID,
    ChangedTable as ChangedTable,
    Replica as Replica,
    Tables as Tables,
    source_of as source_of,
    whole_number as whole_number,
)
from .tracker import Tracker as Tracker
from .wire import (
    HEARTBEAT as HEARTBEAT,
    REPLY_LIMIT as REPLY_LIMIT,
    STATE_LIMIT as STATE_LIMIT,
    MirrorError as MirrorError,
    Topic as Topic,
    as_mirror_error as as_mirror_error,
    pack_body as pack_body,
    pack_message as pack_message,
    unpack_body as unpack_body,
    unpack_message as unpack_message,
)
