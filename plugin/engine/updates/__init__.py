"""A world as a full state and then differences, which mirrors and recordings are both made of."""

from .deltas import LONG as LONG, delta as delta
from .errors import MirrorError as MirrorError, refusing_malformed as refusing_malformed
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
    Topic as Topic,
    opened as opened,
    pack_body as pack_body,
    sealed as sealed,
    unpack_body as unpack_body,
)
