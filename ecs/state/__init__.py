"""The world as plain data, and back: snapshots, checkpoints and their migrations."""

from .archive import (
    MAX_BYTES as MAX_BYTES,
    RECORDING_MARK as RECORDING_MARK,
    describe_error as describe_error,
    is_archive as is_archive,
    reading_archive as reading_archive,
)
from .changed_rows import ChangedRows as ChangedRows, KeptRow as KeptRow
from .checkpoints import (
    CheckpointInfo as CheckpointInfo,
    Checkpoints as Checkpoints,
    as_checkpoint_error as as_checkpoint_error,
    as_path as as_path,
    directions_to as directions_to,
    find_root as find_root,
    read_info as read_info,
)
from .restore import (
    Restorer as Restorer,
    check_definitions as check_definitions,
    check_loaded as check_loaded,
)
from .row_watcher import RowWatcher as RowWatcher
from .rows import (
    EMPTY_ROW as EMPTY_ROW,
    PRIVATE as PRIVATE,
    WORLD_ROW as WORLD_ROW,
    Keys as Keys,
    RowReader as RowReader,
    has_transform as has_transform,
)
from .snapshot import Snapshot as Snapshot, SnapshotTaker as SnapshotTaker, with_rows as with_rows
from .upgrader import (
    Owner as Owner,
    Upgrader as Upgrader,
    describe_types as describe_types,
    owners_by_category as owners_by_category,
    record_in as record_in,
)
from .validation import (
    RowChecker as RowChecker,
    SavedReading as SavedReading,
    SavedWorld as SavedWorld,
    check_value as check_value,
    validate_definitions as validate_definitions,
)
