"""Plays a recording: by showing its frames, or by simulating its calls again."""

from .replay import Replay as Replay, files_read_by as files_read_by
